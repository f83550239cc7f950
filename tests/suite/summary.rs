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
    assert_eq!(lines[3..5], ["2 0.1 10 1 b (80 %)", "9 0.1 17 1.7 a (90 %)"]);
}
