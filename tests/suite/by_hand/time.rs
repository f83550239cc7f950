use crate::support::{run_text, statistics};
use crate::timeline::timeline;

#[test]
fn a_departure_makes_room_for_an_arrival_of_the_same_instant() {
    timeline(
        "source.s = { every = 2, limit = 3, to = 'a' }
         station.a = { time = 2, queue = 0, to = 'exit' }",
    )
    .exits("4 6 8")
    .figures(&[("system.wip_max", 1.0), ("a.queue_max", 0.0), ("a.waited", 0.0)]);
}

#[test]
fn a_finished_entity_takes_a_place_before_a_source_does() {
    timeline(
        "source.direct = { times = [2], to = 'b' }
         source.s = { times = [0], to = 'a' }
         station.a = { time = 2, to = 'b' }
         station.b = { time = 1, queue = 0, to = 'exit' }",
    )
    .exits("3 lost@2");
}

#[test]
fn capacity_changes_before_sources_act() {
    timeline(
        "source.s = { times = [5, 10], to = 'a' }
         station.a = { time = 1, queue = 0, servers = { block = 5, counts = [0, 1, 0, 1] }, to = 'exit' }",
    )
    .exits("6 lost@10");
}

#[test]
fn sources_act_in_file_order() {
    timeline(
        "source.z = { times = [4], to = 'a' }
         source.b = { every = 4, limit = 1, to = 'a' }
         station.a = { time = 1, queue = 0, to = 'exit' }",
    )
    .figures(&[("z.lost", 0.0), ("b.lost", 1.0)]);
}

#[test]
fn a_server_chooses_after_all_the_arrivals_of_its_instant() {
    timeline(
        "source.s = { times = [0, 1], to = 'a' }
         source.urgent = { times = [3], set = { priority = -1 }, to = 'a' }
         station.a = { time = 3, to = 'exit' }",
    )
    .exits("3 9 6");
}

#[test]
fn the_longest_idle_server_is_used() {
    // Server 2 is idle from 1, server 3 from 2 and server 1 from 3.
    timeline(
        "source.s = { times = [0, 0, 0, 5, 6, 7], to = 'a' }
         station.a = { servers = 3, time = { kind = 'sequence', values = [3, 1, 2] }, to = 'exit' }",
    )
    .traced("a", "started", "server", "1 2 3 2 3 1");
}

#[test]
fn service_wins_against_patience_that_ends_in_the_same_instant() {
    timeline(
        "source.s = { times = [0, 0, 0], to = 'a' }
         station.a = { time = 3, patience = 3, to = 'exit' }",
    )
    .exits("3 6 lost@3");
}

#[test]
fn steps_of_no_time_leave_no_mark_on_maxima() {
    timeline(
        "source.s = { times = [1, 1, 1], to = 'a' }
         station.a = { time = 0, to = 'd' }
         delay.d = { time = 0, to = 'exit' }",
    )
    .exits("1 1 1")
    .figures(&[
        ("a.queue_max", 0.0),
        ("a.waited", 0.0),
        ("d.inside_max", 0.0),
        ("system.wip_max", 0.0),
    ]);
}

#[test]
fn decimal_constants_count_what_whole_numbers_count() {
    let models = [
        "source.s = { every = 'u1', to = 'a' }
         station.a = { time = 'u2', queue = 1, to = 'b' }
         station.b = { time = 'u3', queue = 0, to = 'exit' }",
        "source.s = { every = 'u2', to = 'a' }
         station.a = { time = 'u3', patience = 'u7', breakdown = { uptime = 'u7', repair = 'u1' }, to = 'exit' }",
        "source.s = { every = 'u3', type = { in_turn = ['x', 'x', 'y'] }, to = 'a' }
         [station.a]
         time = 'u2'
         queue = 1
         setup = { time = 'u1' }
         servers = { block = 'u7', counts = [1, 0, 2], repeat = true }
         at_close = 'suspend'
         to = 'exit'",
        "source.s = { every = 'u2', to = 'belt' }
         conveyor.belt = { length = 'u7', spacing = 'u1', speed = 1, to = 'a' }
         station.a = { time = 'u7', queue = 2, batch = { min = 3, max = 3, timeout = 'u3' }, to = 'exit' }",
        "source.s = { every = 'u3', to = 'a' }
         source.t = { every = 'u7', set = { priority = -1 }, to = 'a' }
         station.a = { time = 'u3', queue = 1, preempt = 'resume', to = 'exit' }",
        "source.s = { every = 'u1 + u2', to = 'a' }
         station.a = { time = 'u3', queue = 0, to = 'exit' }",
    ];
    for model in models {
        let run = |point, until| {
            let params = [1, 2, 3, 7].map(|n| format!("u{n} = {point}{n}")).join(", ");
            statistics(&format!("params = {{ {params} }}\n{model}"), until)
        };
        let (whole, tenths) = (run("", "--until 100000"), run("0.", "--until 10000"));
        for path in ["system.arrived", "system.completed", "system.lost", "a.waited", "a.queue_max"]
        {
            assert_eq!(tenths.mean(path), whole.mean(path), "{path} of\n{model}");
        }
    }
}

#[test]
fn decimal_constants_tie_as_written_after_a_random_arrival() {
    let groups = "source.s = { every = { kind = 'uniform', min = 100, max = 200 }, batch = 4, limit = 4000, to = 'a' }";
    // The fourth of each group starts just as its patience ends.
    let patient = "station.a = { time = 0.1, patience = 0.3, to = 'exit' }";
    statistics(&format!("{groups}\n{patient}"), "").assert_exactly(&[("system.lost", 0.0)]);
    // Each reaches b just as the one before it leaves.
    let paced = "station.a = { time = 0.3, to = 'b' }
         station.b = { time = 0.1, setup = { time = 0.2, when = 'now' }, to = 'exit' }";
    statistics(&format!("{groups}\n{paced}"), "").assert_exactly(&[("b.queue_max", 0.0)]);
}

#[test]
fn an_age_made_of_constants_compares_as_written() {
    for every in ["0.7", "{ kind = 'exp', mean = 10 }"] {
        for (first, second, sum) in [(0.1, 0.2, 0.3), (5.0, 0.0, 5.0)] {
            let model = format!(
                "source.s = {{ every = {every}, limit = 1000, to = 'a' }}
                 delay.a = {{ time = {first}, to = 'b' }}
                 delay.b = {{ time = {second}, to = 'exit' }}
                 measure.on_time = {{ at = 'exit', value = 'age == {sum}' }}"
            );
            statistics(&model, "").assert_exactly(&[("on_time.mean", 1.0)]);
        }
    }
}

#[test]
fn durations_that_are_no_decimal_of_the_unit_do_not_drift() {
    // 490 minutes a day make 49 parts.
    let model = "time_unit = 'd'
         calendar.c = { open = ['08:00-16:10'] }
         source.s = { saturated = true, to = 'a' }
         station.a = { time = '10min', calendar = 'c', to = 'exit' }";
    statistics(model, "--until 1000")
        .assert_exactly(&[("a.completed", 49_000.0), ("a.overtime", 0.0)]);
}

#[test]
fn the_warm_up_resets_statistics_and_leaves_the_state() {
    // Service runs 0-4, 4-8, 8-12 and 12-16. What happens at 4 is left out, and at 12 is in.
    timeline(
        "run = { warmup = 4, until = 12 }
         source.s = { times = [0, 1, 4, 6], to = 'a' }
         station.a = { time = 4, to = 'exit' }",
    )
    .figures(&[
        ("system.arrived", 1.0),
        ("system.completed", 2.0),
        ("system.inside", 1.0),
        ("system.throughput", 0.25),
        ("system.time_mean", 7.5),
        ("system.wip_mean", 18.0 / 8.0),
        ("a.wait_mean", 5.0),
        ("a.queue_mean", 10.0 / 8.0),
        ("a.utilization", 1.0),
    ]);
}

#[test]
fn the_warm_up_resets_maxima() {
    timeline(
        "run = { warmup = 2.5, until = 10 }
         source.s = { times = [0, 0, 0, 0], to = 'a' }
         station.a = { time = 1, to = 'exit' }",
    )
    .figures(&[("a.queue_max", 1.0), ("system.wip_max", 2.0)]);
}

#[test]
fn without_until_the_run_ends_with_the_last_entity() {
    timeline(
        "source.s = { times = [1], to = 'a' }
         station.a = { time = 2, patience = 50, breakdown = { clock = 'calendar', uptime = 9, repair = 1 }, to = 'exit' }",
    )
    .figures(&[("system.end_time", 3.0), ("a.breakdowns", 0.0)]);
}

#[test]
fn entities_that_can_never_move_fail_the_run() {
    for stuck in [
        "batch = { min = 3, max = 3 }",
        "servers = { block = 1, counts = [1, 0] }",
        "batch = { min = 3, max = 3 }, breakdown = { clock = 'calendar', uptime = 3, repair = 1 }",
        "batch = { min = 3, max = 3 }, servers = { block = 1, counts = [1, 0], repeat = true }",
    ] {
        let model = format!(
            "source.s = {{ times = [0, 0], to = 'oven' }}
             station.oven = {{ time = 2, {stuck}, to = 'exit' }}"
        );
        run_text(&model, "").assert_fails(1, &["oven"]);
    }
}

#[test]
fn until_and_warmup_may_be_clock_times() {
    let model = "time_unit = 'min'
         run = { start = 'Fri 22:00', warmup = '23:00', until = 'Sat 01:30' }
         source.s = { every = 10, to = 'exit' }";
    timeline(model).figures(&[("system.end_time", 210.0), ("system.arrived", 15.0)]);
    run_text(model, "--until 22:00").assert_fails(2, &["is when the run starts", "1d"]);
}

#[test]
fn an_alarm_that_was_called_off_still_brings_in_the_rest_of_its_instant() {
    // The work ends one place after 2, which is the same instant as the patience that no longer counts.
    timeline(
        "run.until = 2
         source.s = { times = [0], to = 'a' }
         station.a = { time = 'sqrt(2) * sqrt(2 + now)', patience = 2, to = 'exit' }",
    )
    .figures(&[("system.completed", 1.0)]);
}
