//! The one-screen summary of `run` and `sweep`.

use crate::support::{flowsim, flowsim_reading, rows, run_text};

/// `a` works 2 of every 10 and `b` 8, so nobody waits, and ten parts take 10 each.
const LINE: &str = "time_unit = 'min'
run = { until = 120, warmup = 20 }
source.in = { every = 10, to = 'a' }
station = { a = { time = 2, to = 'b' }, b = { time = 8, to = 'exit' } }";

fn squeezed(text: &str) -> Vec<String> {
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn a_run_says_how_it_did_and_where_the_bottleneck_is() {
    let lines = squeezed(run_text(LINE, "--summary").output());
    for line in [
        "throughput 0.1 per min",
        "time in system 10 min",
        "completed 10",
        "The bottleneck is `b`, busy 80 % of the time.",
    ] {
        assert!(lines.iter().any(|ours| ours == line), "no `{line}` in {lines:#?}");
    }
}

#[test]
fn only_one_run_of_a_random_model_is_said_to_lack_an_interval() {
    let says = |flags: &str| {
        run_text(LINE, &format!("--summary {flags}")).output().contains("One run has no interval")
    };
    let random = "--set 'a.time={ kind = \"exp\", mean = 2 }'";
    assert_eq!(
        [
            says(""),
            says(random),
            says(&format!("{random} -n 3")),
            says(&format!("{random} --batches 5"))
        ],
        [false, true, false, false]
    );
}

#[test]
fn a_large_model_still_fits_one_screen() {
    let run = flowsim("run models/wafer-fab.toml -n 2 --until 400d --summary");
    assert!(
        run.output().lines().count() <= 24
            && run.output().lines().all(|line| line.chars().count() <= 80),
        "{}",
        run.stdout
    );
}

#[test]
fn cards_that_are_merely_held_are_not_the_bottleneck() {
    assert!(
        flowsim("run models/packing-line.toml -n 2 --summary")
            .output()
            .contains("The bottleneck is `filler`")
    );
}

#[test]
fn a_chosen_table_has_every_figure() {
    assert_eq!(
        run_text(LINE, "--format table").output().lines().count(),
        1 + rows(run_text(LINE, "").output()).len()
    );
    assert_eq!(run_text(LINE, "--full").output(), run_text(LINE, "").output());
}

#[test]
fn a_sweep_has_a_row_for_each_scenario() {
    let lines = squeezed(flowsim_reading("sweep - --summary --vary a.time=2,9", LINE).output());
    assert_eq!(lines[2], "a.time throughput time in system work in progress bottleneck");
    assert_eq!(lines[3..5], ["2 0.1 10 1 b (80 %)", "9 0.1 17 1.7 a (90 %) or b"]);
}

#[track_caller]
fn assert_shows(model: &str, expected: &[&str]) {
    let lines = squeezed(run_text(model, "--summary").output());
    for line in expected {
        assert!(lines.iter().any(|ours| ours.starts_with(line)), "no `{line}` in {lines:#?}");
    }
}

#[test]
fn every_sink_and_every_measure_is_listed() {
    let measures: String = (1..=9).map(|n| format!("measure.m{n}.final = '{n}'\n")).collect();
    let model = format!(
        "run.until = 100.5
        source.in = {{ every = 1, to = 'a' }}
        station.a = {{ time = 0.5, to.in_turn = ['exit', 'scrap'] }}
        sink.scrap = {{}}\n{measures}"
    );
    // 50 go each way in 100.5.
    let (good, scrap) = ("throughput to exit 0.4975", "throughput to scrap 0.4975");
    assert_shows(&model, &["throughput 0.995", good, scrap, "m1 1", "m9 9"]);
    let sweep = flowsim_reading("sweep - --summary --vary a.time=0.1,0.2", &model);
    assert!(sweep.output().contains("throughput to scrap") && sweep.stdout.contains("m9"));
}

#[test]
fn a_closed_loop_has_a_throughput() {
    // Three entities take 10 for a lap, once they have spread out.
    for supply in ["population = 3", "times = [0], batch = 3"] {
        let model = format!(
            "run = {{ until = 120, warmup = 20 }}
            source.in = {{ {supply}, to = 'start' }}
            delay = {{ start = {{ time = 1, to = 'use' }}, use = {{ time = 8, to = 'mend' }} }}
            station.mend = {{ time = 2, to = 'use' }}"
        );
        assert_shows(&model, &["throughput at use 0.3 "]);
        assert!(run_text(&model, "--summary --batches 2").output().contains("use  0.3 "));
        let sweep = flowsim_reading("sweep - --summary --vary use.time=8,1", &model);
        assert!(squeezed(sweep.output()).iter().any(|line| line.starts_with("1 0.5 ")));
    }
}

#[test]
fn the_shares_in_a_row_are_all_of_the_time_on_shift() {
    // Each shift of 7 hours has 4 of work and 3 of repair, and the last repair runs on after it.
    let model = "time_unit = 'h'
        run.until = '10d'
        calendar.day.open = '08:00-15:00'
        source.in = { saturated = true, to = 'm' }
        [station.m]
        calendar = 'day'
        time = 0.5
        breakdown = { uptime = 2, repair = 2 }
        to = 'exit'";
    assert_shows(model, &["m 57.1 % ██████░░░░ 42.9 %"]);
}

#[test]
fn those_who_give_up_are_shown_wherever_they_go() {
    // The desk takes every fourth arrival, and the three between give up.
    let model = |keys: &str| {
        format!(
            "run = {{ until = 440.6, warmup = 40.6 }}
            source.in = {{ every = 1, to = 'desk' }}
            station.desk = {{ time = 4, to = 'exit', {keys} }}"
        )
    };
    for keys in ["patience = 0.5", "patience = 0.5, renege_to = 'exit'"] {
        assert_shows(&model(keys), &["reneged at desk 300 (75 %)"]);
    }
    assert_shows(&model("queue = 0"), &["balked from in 300 (75 %)"]);
    let overflowing = model("queue = 0, overflow = 'exit'");
    assert_shows(&overflowing, &["balked at desk 300 (75 %)"]);
    let in_mid_line = overflowing.replace("to = 'desk'", "to = 'walk'")
        + "\ndelay.walk = { time = 2, to = 'desk' }";
    assert_shows(&in_mid_line, &["balked at desk 300 (75 %)"]);
}
