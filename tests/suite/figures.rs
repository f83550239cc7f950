//! Figures that mean what they say: percentiles, service levels, intervals, warm-ups and searches.

use crate::support::{Finished, flowsim, flowsim_reading, rows, run_text, statistics};
use crate::timeline::timeline;

/// In one replication of five, each of ten entities takes 10; in the others they take 1.
const BAD_DAYS: &str = "
    params.bad = 0.2
    draw.luck = { kind = 'uniform', min = 0, max = 1 }
    source.s = { every = 1, limit = 10, to = 'd' }
    delay.d = { time = 'if(luck < bad, 10, 1)', to = 'exit' }
    measure.own.final = 'system.time_p95'";

/// Urgent work takes 99 % of the clinic's time, so few of the 300 who wait from the start are seen.
const BACKLOG: &str = "
    run = { until = 365, replications = 20 }
    source.backlog = { times = [0], batch = 300, type = 'routine', to = 'clinic' }
    source.new = { every = { kind = 'exp', mean = 0.1 }, type = 'urgent', to = 'clinic' }
    type.routine.priority = 1
    station.clinic = { time = 0.099, to = 'exit' }";

const LONG_DELAY: &str = "
    run.until = 2000
    params.n = 200
    source.s = { every = { kind = 'exp', mean = 1 }, to = 'd' }
    delay.d = { time = 'n', to = 'exit' }";

fn optimize(model: &str, flags: &str) -> Finished {
    flowsim_reading(&format!("optimize - --quiet {flags}"), model)
}

#[test]
fn a_percentile_is_of_all_replications_entities_and_a_final_measure_reads_each_one_s_own() {
    let ours = statistics(BAD_DAYS, "-n 400");
    ours.assert_exactly(&[("system.time_p95", 10.0), ("system.time_p50", 1.0)]);
    ours.assert_agrees("own.value", 2.8, 0.0);
}

#[test]
fn a_comparison_and_a_search_go_by_the_pooled_percentile() {
    let flags = "--vary bad=0,0.2 -n 200";
    let compared = flowsim_reading(&format!("sweep - {flags} --compare system.time_p95"), BAD_DAYS);
    let difference: f64 = rows(compared.output())[1]["difference"].parse().unwrap();
    assert!((difference - 9.0).abs() < 1e-9, "{difference}");
    let found =
        optimize(BAD_DAYS, &format!("{flags} --maximize bad --require 'system.time_p95 <= 5'"));
    assert_eq!(rows(found.output())[0]["bad"], "0");
}

#[test]
fn a_percentile_allows_for_the_unfinished_and_for_ages_at_the_warm_up() {
    // Of those at risk, one of four ends at 1, and one of three at 6; the others are 7 and 8 old.
    let model = "source.s = { times = [0, 1, 2, 3], to = 'd' }
         delay.d = { time = { kind = 'sequence', values = [20, 20, 6, 1] }, to = 'exit' }";
    let ours = statistics(model, "--until 8");
    ours.assert_exactly(&[("system.time_p50", 6.0), ("system.time_max", 8.0)]);
    let bound = ["mean", "ci_low", "ci_high"].map(|column| ours.cell("system.time_p95", column));
    assert_eq!(bound, [None, Some(8.0), None]);
    // Two are over 1 old at the warm-up, so the last is one of only two at risk at that age.
    statistics(model, "--until 8 --warmup 2.5").assert_exactly(&[("system.time_p50", 1.0)]);
}

#[test]
fn a_percentile_is_right_where_most_of_those_who_come_do_not_finish() {
    // The median of an exponential time is ln 2 of its mean, however short the stretch that is seen.
    let model = "run = { until = 400, warmup = 380, replications = 20 }
         source.s = { every = { kind = 'exp', mean = 0.1 }, to = 'd' }
         delay.d = { time = { kind = 'exp', mean = 40 }, to = 'exit' }";
    for flags in ["", "--warmup 0 --until 60", "--until 40000 --batches 20"] {
        statistics(model, flags).assert_agrees("system.time_p50", 40.0 * 2f64.ln(), 0.0);
    }
}

#[test]
fn those_who_will_give_up_are_not_taken_for_slow_finishers() {
    // Only those who never queue behind the long job are served, in a time of 1.
    let ours = statistics(
        "run.until = 2000
         source.jobs = { every = 2, to = 'quick' }
         source.browsers = { every = 5, start = 1, to = 'slow' }
         station.quick = { time = 1, to = 'exit' }
         station.slow = { time = 1e6, patience = 600, to = 'exit' }",
        "",
    );
    ours.assert_exactly(&[("system.time_p95", 1.0), ("slow.wait_p95", 0.0)]);
}

#[test]
fn a_percentile_of_a_few_round_times_is_one_of_them() {
    let model = "run.until = 3000
         source.s = { every = { kind = 'exp', mean = 1 }, to = 'd' }
         delay.d = { time = { kind = 'discrete', values = [10, 30, 100], weights = [60, 39, 1] }, to = 'exit' }";
    for flags in ["-n 1", "-n 10"] {
        statistics(model, flags)
            .assert_exactly(&[("system.time_p50", 10.0), ("system.time_p95", 30.0)]);
    }
}

#[test]
fn one_who_is_overdue_counts_against_the_service_level_of_one_batch_only() {
    // One of every two starts at once, and the other never does.
    let model = "source.s = { every = 1, start = 0.25, batch = 2, to = 'a' }
         station.a = { time = 1, order = 'lifo', service_level = 0.5, to = 'exit' }";
    for flags in ["--until 100 --batches 20", "--until 100 --warmup 50"] {
        statistics(model, flags).assert_exactly(&[("a.service_level", 0.5)]);
    }
}

#[test]
fn a_backlog_that_is_never_seen_shows_in_the_percentiles_the_maxima_and_the_summary() {
    let ours = statistics(BACKLOG, "");
    for path in ["system.time_p95", "clinic.wait_p95"] {
        assert_eq!([ours.cell(path, "mean"), ours.cell(path, "ci_low")], [None, Some(365.0)]);
    }
    ours.assert_exactly(&[("clinic.wait_max", 365.0), ("system.time_max", 365.0)]);
    let summary = run_text(BACKLOG, "--summary");
    assert!(summary.output().contains("over 365"), "{}", summary.stdout);
    let left = summary.stdout.lines().find(|line| line.contains("routine")).unwrap();
    assert!(left.contains("365"), "{left}");

    let limited = |requirement: &str| {
        optimize(
            BACKLOG,
            &format!(
                "--vary clinic.servers=1,2 --minimize clinic.servers --require '{requirement}'"
            ),
        )
    };
    assert_eq!(rows(limited("system.time_p95 <= 400").output())[0]["clinic.servers"], "2");
    assert_eq!(rows(limited("system.time_p95 >= 300").output())[0]["clinic.servers"], "1");
}

#[test]
fn a_service_level_counts_all_who_were_offered() {
    // Served after 0 and 4; then one reneges, one is turned away, one is overdue and one is not yet.
    timeline(
        "run.until = 7
         source.s = { times = [0, 0, 1, 2, 4.5, 6.5], set.p = { kind = 'sequence', values = [9, 9, 2, 9, 9, 9] }, to = 'a' }
         station.a = { time = 4, queue = 2, patience = 'p', renege_to = 'exit', service_level = 2, to = 'exit' }",
    )
    .figures(&[("a.service_level", 1.0 / 5.0)]);
    timeline(
        "source.s = { times = [0.1, 0.1, 0.1, 0.1], type = { in_turn = ['x', 'y'] }, to = 'a' }
         station.a = { time = 0.1, queue = 2, overflow = 'exit', service_level.by_type = { x = 0.2, y = 0 }, to = 'exit' }",
    )
    .figures(&[("a.x.service_level", 1.0), ("a.y.service_level", 0.0), ("a.service_level", 0.5)]);
}

#[test]
fn staffing_for_a_service_level_is_not_helped_by_callers_who_hang_up() {
    let found = flowsim(
        "optimize models/erlang-c.toml --until 30h --vary agents=5..16 --minimize agents --quiet \
         --set 'desk.patience={ kind = \"exp\", mean = \"30s\" }' --require 'desk.service_level >= 0.8'",
    );
    // By the Erlang A chain, 10 agents answer 77.1 % in time, and 11 answer 83.3 %.
    assert_eq!(rows(found.output())[0]["agents"], "11");
}

#[test]
fn equal_results_have_an_interval_only_if_chance_could_not_move_them() {
    let finished = run_text(BAD_DAYS, "-n 10 --set bad=0");
    assert!(finished.stderr.contains("`system.time_mean` has no interval"), "{}", finished.stderr);
    let ours = statistics(BAD_DAYS, "-n 10 --set bad=0");
    assert_eq!(ours.cell("system.time_mean", "ci_low"), None);
    assert_eq!(ours.cell("system.lost", "ci_high"), Some(0.0));
    let fixed = statistics("source.s = { every = 1, limit = 3, to = 'exit' }", "-n 10");
    assert_eq!(fixed.cell("system.completed", "ci_low"), Some(3.0));
}

#[test]
fn an_automatic_warm_up_outlasts_a_long_delay() {
    for seed in 1..=20 {
        let finished =
            run_text(LONG_DELAY, &format!("--warmup auto -n 5 --seed {seed} --format json"));
        let described: serde_json::Value = serde_json::from_str(finished.output()).unwrap();
        assert!(described["settings"]["warmup"].as_f64().unwrap() >= 200.0, "seed {seed}");
        assert!(!finished.stderr.contains("never settles"), "seed {seed}");
    }
}

#[test]
fn a_search_warms_up_for_its_slowest_candidate() {
    let flags =
        "--vary n=1,2,3,4,200 --maximize n --require 'system.throughput>=0.95' --warmup auto";
    assert_eq!(rows(optimize(LONG_DELAY, flags).output())[0]["n"], "200");
}

#[test]
fn a_candidate_with_no_steady_state_wins_only_if_none_has_one() {
    let search = |range: &str| {
        flowsim(&format!(
            "optimize models/erlang-c.toml --until 30h --vary agents={range} --minimize agents --require 'system.throughput >= 2.9'"
        ))
    };
    // Ten agents are offered exactly what they can do.
    assert_eq!(rows(search("5..30").output())[0]["agents"], "11");
    let overloaded = search("5..9");
    assert_eq!(rows(overloaded.output())[0]["agents"], "9");
    assert!(overloaded.stderr.contains("grows without end"), "{}", overloaded.stderr);
}

#[test]
fn a_day_that_starts_empty_is_said_to_be_one_and_is_not_told_to_warm_up() {
    let day = flowsim("run models/two-clerks.toml --summary");
    assert!(
        day.output().contains("a day that starts empty") && day.stderr.is_empty(),
        "{}",
        day.stderr
    );
}

#[test]
fn an_element_that_stands_still_is_named_beside_a_healthy_line() {
    let finished = run_text(
        "run.until = 10000
         source = { ok = { every = 1, to = 'fine' }, s = { every = 5, to = 'a' } }
         station.fine = { time = 0.5, to = 'exit' }
         station.a = { time = 1, queue = 2, servers = { block = 10, counts = [1, 0], repeat = true }, needs = 'p', to = 'exit' }
         resource.p.count = { block = 10, counts = [0, 1], repeat = true }",
        "",
    );
    assert!(finished.stderr.contains("caution: `a` stands still"), "{}", finished.stderr);
}

#[test]
fn random_arrivals_wait_for_the_entrance_of_a_belt_unless_told_to_be_lost() {
    let model = "run.until = 1000
        source.s = { every = { kind = 'exp', mean = 2 }, to = 'belt' }
        conveyor.belt = { length = 10, speed = 1, spacing = 1, to = 'exit' }
        measure.loss.final = 'system.lost / system.arrived'";
    statistics(model, "").assert_exactly(&[("system.lost", 0.0)]);
    // The entrance is one server with no queue, at a load of a half.
    statistics(model, "-n 10 --set s.when_full=lose").assert_agrees("loss.value", 1.0 / 3.0, 0.0);
}

#[test]
fn priorities_that_rise_with_the_wait_agree_with_kleinrock() {
    // The waits are in the ratio 1 − ρ(1 − 1/4), and their mean is that of first come, first served.
    let ours = statistics(
        "run = { until = 200000, warmup = 5000, replications = 10 }
         source.p = { every = { kind = 'exp', mean = 11 }, type.chance = { urgent = 0.5, routine = 0.5 }, to = 'doc' }
         type = { urgent.set.rate = 4, routine.set.rate = 1 }
         station.doc = { time = { kind = 'exp', mean = 10 }, order = '-rate * wait', to = 'exit' }",
        "",
    );
    let ratio = 1.0 - 0.75 * 10.0 / 11.0;
    ours.assert_agrees("doc.routine.wait_mean", 200.0 / (1.0 + ratio), 0.0);
    ours.assert_agrees("doc.urgent.wait_mean", 200.0 * ratio / (1.0 + ratio), 0.0);
}

#[test]
fn batches_pool_their_percentiles_in_a_model_with_no_chance() {
    // Three quarters take 1 and the last quarter 10, so the batches' own percentiles average 3.25.
    statistics(
        "run.until = 800
         source.s = { every = 20, start = 5, to = 'd' }
         delay.d = { time = 'if(now < 600, 1, 10)', to = 'exit' }",
        "--batches 4",
    )
    .assert_exactly(&[("system.time_p50", 1.0), ("system.time_p95", 10.0)]);
}

#[test]
fn those_who_give_up_in_a_shared_queue_are_a_share_of_all_who_came_to_it() {
    let summary = run_text(
        "source.s = { times = [0, 1, 2, 3], to = { first_free = ['a', 'b'] } }
         station.a = { time = 10, patience = 3, to = 'exit' }
         station.b = { time = 3, to = 'exit' }",
        "--summary",
    );
    let row = summary.output().lines().find(|line| line.contains("reneged at a")).unwrap();
    assert!(row.contains("(25"), "{row}");
}
