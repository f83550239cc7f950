//! Situations in which users of other simulators got wrong or misleading results.

use std::collections::HashSet;

use crate::support::{flowsim, flowsim_reading, rows, run_text, statistics};
use crate::timeline::timeline;

#[test]
fn an_arrival_at_exactly_until_happens() {
    timeline(
        "run.until = 24
         source.s = { every = 1, to = 'a' }
         station.a = { time = 0.5, to = 'exit' }",
    )
    .figures(&[("system.arrived", 24.0), ("system.completed", 23.0), ("system.inside", 1.0)]);
}

#[test]
fn a_gap_of_zero_with_no_limit_is_an_error() {
    run_text("source.door = { every = 0, to = 'exit' }", "--until 1")
        .assert_fails(2, &["every", "limit"]);
}

#[test]
fn a_loop_of_zero_time_steps_is_an_error() {
    let model = "source.s = { times = [0], to = 'ping' }
         delay.ping = { time = 0, to = 'pong' }
         station.pong = { time = 0, to = 'ping' }";
    run_text(model, "--until 1").assert_fails(2, &["ping", "pong"]);
}

#[test]
fn repeating_hourly_rates_with_zeros_keep_to_their_hour() {
    let model = "time_unit = 'h'
         source.s = { schedule = { block = 1, rates = [0, 60, 0], per = '1h', repeat = true }, to = 'exit' }
         measure.in_second_hour = { at = 'exit', value = 'floor(now % 3) == 1' }";
    let figures = statistics(model, "--until 30 -n 100");
    figures.assert_agrees("system.arrived", 600.0, 0.0);
    figures.assert_exactly(&[("in_second_hour.mean", 1.0)]);
}

const TWO_STREAMS: &str = "
    distribution.u = { kind = 'uniform', min = 0, max = 1 }
    source.s = { times = [0], set = { x = 'u', y = 'u' }, to = 'exit' }
    measure = { x = { at = 'exit', value = 'x' }, y = { at = 'exit', value = 'y' } }
    scenario.again.s.times = [1]";

#[test]
fn with_seed_zero_streams_and_replications_differ_in_each_run_of_a_sweep() {
    let sweep = flowsim_reading("sweep - --seed 0 -n 2 --per-replication -", TWO_STREAMS);
    let rows = rows(sweep.output());
    let draws = |scenario: &str| -> HashSet<&String> {
        let means =
            rows.iter().filter(|row| row["scenario"] == scenario && row["metric"] == "mean");
        means.map(|row| &row["value"]).collect()
    };
    assert_eq!(draws("base").len(), 4);
    assert_eq!(draws("base"), draws("again"), "scenarios have common random numbers");
}

#[test]
fn a_relative_precision_on_a_figure_at_or_near_zero_stops_and_says_why() {
    for value in ["0", "{ kind = 'uniform', min = -1, max = 1 }"] {
        let model = format!(
            "source.s = {{ times = [0], to = 'exit' }}
             measure.m = {{ at = 'exit', value = {value} }}"
        );
        let stderr = statistics(&model, "--precision 1% --on m.mean").stderr;
        assert!(stderr.contains("m.mean") && stderr.contains(" 0"), "{stderr}");
    }
}

fn three_jobs(time: u32, counts: &str) -> String {
    format!(
        "source.s = {{ times = [0, 0, 0], to = 'a' }}
         station.a = {{ time = {time}, servers = {{ block = 10, counts = {counts} }}, to = 'exit' }}"
    )
}

#[test]
fn no_job_starts_as_the_shift_closes() {
    timeline(&three_jobs(10, "[1, 0, 1]")).exits("10 30 40");
}

#[test]
fn a_roster_may_start_with_zero_or_always_be_zero() {
    timeline(&three_jobs(10, "[0, 1]")).exits("20 30 40").figures(&[("a.utilization", 1.0)]);
    let never = statistics(&three_jobs(10, "[0]"), "--until 50");
    assert_eq!(never.cell("a.utilization", "mean"), None);
    never.assert_exactly(&[("system.inside", 3.0)]);
}

#[test]
fn a_shift_of_one_that_follows_another_in_mid_job_never_runs_two_jobs() {
    timeline(&three_jobs(7, "[1, 1, 1]")).exits("7 14 21");
    timeline(&three_jobs(25, "[1, 0, 1]")).exits("25 50 75");
}

#[test]
fn blocked_time_is_not_utilization() {
    // It works 0-2, and then for 1 from each of 11, 21, ... 991.
    timeline(
        "run.until = 1000
         source.s = { saturated = true, to = 'a' }
         station.a = { time = 1, to = 'b' }
         station.b = { time = 10, queue = 0, to = 'exit' }",
    )
    .figures(&[("a.utilization", 0.101), ("a.share_blocked", 0.899)]);
}

#[test]
fn a_breakdown_or_a_shift_s_end_meets_a_blocked_a_starved_or_an_interrupted_server() {
    let absences = [
        "breakdown = { clock = 'calendar', uptime = { kind = 'sequence', values = [5, 100] }, repair = 5 }",
        "servers = { block = 5, counts = [1, 0, 1] }, at_close = 'suspend'",
    ];
    for absence in absences.into_iter().map(String::from).chain([absences.join(", ")]) {
        let away_from_5_to_10 = |source: &str| {
            timeline(&format!(
                "source.s = {{ {source}, to = 'a' }}
                 station.a = {{ time = 2, preempt = 'resume', {absence}, to = 'b' }}
                 station.b = {{ time = 9, queue = 0, to = 'exit' }}"
            ))
        };
        away_from_5_to_10("times = [0, 0]").times("a", "finished", "2 4").exits("11 20");
        away_from_5_to_10("times = [6]").exits("21");
        // The first has 1.5 left and is pre-empted; the second has 1 left at 5.
        away_from_5_to_10("times = [3.5, 4], set = { priority = '-now' }")
            .times("a", "finished", "11 12.5")
            .exits("29 20")
            .figures(&[("a.share_busy", 4.0 / 29.0)]);
    }
}

#[test]
fn two_stations_finish_at_one_instant_and_want_one_place() {
    timeline(
        "source.s = { times = [0, 0], to = { in_turn = ['a', 'b'] } }
         station.a = { time = 2, to = 'c' }
         station.b = { time = 2, to = 'c' }
         station.c = { time = 3, queue = 0, to = 'exit' }",
    )
    .exits("5 8")
    .times("b", "finished", "2")
    .shares("b", "busy=2 blocked=3 idle=3");
}

#[test]
fn a_job_pre_empted_at_a_station_with_no_queue_waits_and_resumes() {
    timeline(
        "source.s = { times = [0, 1], set = { priority = '-now' }, to = 'a' }
         station.a = { time = 4, queue = 0, preempt = 'resume', to = 'exit' }",
    )
    .exits("8 5");
}

#[test]
fn a_job_is_pre_empted_from_one_resource_while_it_holds_another() {
    timeline(
        "resource = { doctor = { preempt = 'resume' }, bed = {} }
         source.s = { times = [0], to = 'treat' }
         source.t = { times = [1], set = { priority = -1 }, to = 'consult' }
         task.treat = { time = 4, needs = 'doctor', hold = 'bed', to = 'exit' }
         task.consult = { time = 2, needs = 'doctor', to = 'exit' }
         run.until = 10",
    )
    .exits("6 3")
    .shares("doctor", "busy=6 idle=4")
    .shares("bed", "busy=6 idle=4");
}

#[test]
fn a_request_for_more_units_than_there_ever_are_is_refused_on_loading() {
    for count in ["1", "{ block = 5, counts = [0, 1] }"] {
        let model = format!(
            "resource.crane = {{ count = {count} }}
             source.s = {{ times = [0], to = 'lift' }}
             task.lift = {{ time = 1, needs = {{ crane = 2 }}, to = 'exit' }}"
        );
        run_text(&model, "").assert_fails(2, &["crane"]);
    }
}

#[test]
fn a_request_for_seven_units_is_not_starved_by_requests_for_one() {
    timeline(
        "resource.crew = { count = 7 }
         source.small = { times = [0, 1, 2, 3, 4], to = 'one' }
         source.large = { times = [1.5], to = 'seven' }
         task.one = { time = 3, needs = 'crew', to = 'exit' }
         task.seven = { time = 2, needs = { crew = 7 }, to = 'exit' }",
    )
    .exits("3 4 6 9 9 9");
}

#[test]
fn an_entity_that_is_scrapped_or_reneges_frees_its_card() {
    let model = |keys| {
        format!(
            "resource.card = {{ count = 2 }}
             source.s = {{ times = [0, 0, 0], to = 'take' }}
             task.take = {{ hold = 'card', to = 'a' }}
             station.a = {{ time = 5, {keys}, release = 'card', to = 'exit' }}"
        )
    };
    timeline(&model("patience = 3")).exits("5 lost@3 10").times("a", "entered", "0 0 3");
    timeline(&model("breakdown = { uptime = 3, repair = 1, part = 'scrap' }"))
        .exits("scrapped@3 scrapped@7 scrapped@11")
        .times("a", "entered", "0 0 3");
}

#[test]
fn shortest_does_not_choose_a_closed_station() {
    timeline(
        "source.s = { times = [0, 0, 0], to = { shortest = ['closed', 'open'] } }
         station.closed = { time = 1, servers = { block = 50, counts = [0, 1] }, to = 'exit' }
         station.open = { time = 2, to = 'exit' }",
    )
    .exits("2 4 6");
}

#[test]
fn two_full_stations_that_feed_each_other_are_a_deadlock() {
    let model = "source.s = { every = { kind = 'exp', mean = 1 }, to = 'wash' }
         station.wash = { time = 1, queue = 2, to = 'rinse' }
         station.rinse = { time = 2, queue = 2, to = { chance = { wash = 0.5, exit = 0.5 } } }";
    run_text(model, "--until 100000").assert_fails(1, &["deadlock", "wash", "rinse"]);
}

#[test]
fn a_long_job_that_spans_the_warm_up_counts_as_busy_from_its_end() {
    timeline(
        "run = { warmup = 10, until = 20 }
         source.s = { times = [1], to = 'a' }
         station.a = { time = 15, to = 'exit' }",
    )
    .figures(&[("a.utilization", 0.6)]);
}

#[test]
fn a_key_that_has_no_effect_where_it_stands_is_an_error() {
    run_text("source.s = { schedule = { block = 1, counts = [1], per = 1 }, to = 'exit' }", "")
        .assert_fails(2, &["per"]);
}

#[test]
fn a_normal_time_with_a_wide_spread_shows_the_mean_really_drawn() {
    // N(1, 1) above 0 has the mean 1 + φ(1) / Φ(1) = 1.2876.
    let summary = flowsim("sample normal --mean 1 --sd 1 --summary");
    assert!(summary.output().contains("1.287"), "{}", summary.stdout);
    let model = "source.s = { every = 2, to = 'a' }
         station.a = { time = { kind = 'normal', mean = 1, sd = 1 }, to = 'exit' }";
    let figures = statistics(model, "--warmup 100 --until 2000 -n 30");
    figures.assert_agrees("a.utilization", 1.2876 / 2.0, 0.0);
    assert!(figures.stderr.contains("1.288"), "{}", figures.stderr);
}
