use crate::support::{flowsim, run_text};
use crate::timeline::{Timeline, timeline};

#[track_caller]
fn arrivals(keys: &str, rest: &str) -> Timeline {
    timeline(&format!("source.s = {{ {keys}, to = 'exit' }}\n{rest}"))
}

#[test]
fn the_first_arrival_is_one_gap_after_the_start_and_stop_is_inclusive() {
    arrivals("every = 3, start = 1, stop = 10", "").exits("4 7 10");
}

#[test]
fn a_limit_counts_entities_and_cuts_a_batch_short() {
    arrivals("every = 2, batch = 2, limit = 5", "").exits("2 2 4 4 6");
}

#[test]
fn a_batch_may_draw_zero() {
    arrivals("times = [1, 2, 3], batch = { kind = 'sequence', values = [2, 0, 1] }", "")
        .exits("1 1 3");
}

#[test]
fn listed_times_are_exact() {
    arrivals("times = [0, 4, 4, 4.5]", "").exits("0 4 4 4.5");
}

#[test]
fn even_counts_keep_off_the_edges_of_their_blocks() {
    let schedule = "block = 12, counts = [1, 0, 3], spread = 'even'";
    arrivals(&format!("schedule = {{ {schedule} }}"), "run.until = 99").exits("6 27 30 33");
    arrivals(&format!("schedule = {{ {schedule}, repeat = true }}"), "run.until = 60")
        .exits("6 27 30 33 42");
    arrivals(&format!("start = 100, schedule = {{ {schedule} }}"), "").exits("106 127 130 133");
}

#[test]
fn random_and_sorted_counts_take_the_same_offsets() {
    let draws = flowsim("sample uniform --min 0 --max 8 --key s.schedule -n 5");
    let mut offsets: Vec<&str> = draws.output().lines().collect();
    arrivals("schedule = { block = 8, counts = [5], spread = 'random' }", "")
        .exits(&offsets.join(" "));
    offsets.sort_unstable();
    arrivals("schedule = { block = 8, counts = [5] }", "").exits(&offsets.join(" "));
}

#[test]
fn scheduled_entities_count_from_arrival_not_creation() {
    timeline(
        "source.s = { schedule = { block = 12, counts = [2], spread = 'even' }, to = 'd' }
         delay.d = { time = 1, to = 'exit' }
         run.until = 6",
    )
    .figures(&[
        ("system.arrived", 1.0),
        ("system.inside", 0.0),
        ("system.time_mean", 1.0),
        ("system.wip_mean", 1.0 / 6.0),
    ]);
}

#[test]
fn a_saturated_source_fills_servers_but_no_queue() {
    timeline(
        "source.s = { saturated = true, start = 1, limit = 5, to = 'a' }
         station.a = { servers = 2, time = 3, to = 'exit' }",
    )
    .column("arrival", "1 1 4 4 7")
    .exits("4 4 7 7 10")
    .figures(&[("a.queue_max", 0.0)]);
}

#[test]
fn a_saturated_source_waits_for_needs_and_yields_to_waiting_requests() {
    // The visitor asks at 1, and has the operator from 3 to 5.
    timeline(
        "resource.op = {}
         source.s = { saturated = true, limit = 2, to = 'a' }
         source.visitor = { times = [1], to = 'b' }
         station.a = { time = 3, needs = 'op', to = 'exit' }
         task.b = { time = 2, needs = 'op', to = 'exit' }",
    )
    .column("arrival", "0 1 5")
    .exits("3 5 8");
}

#[test]
fn two_saturated_sources_do_not_overfill_one_station() {
    timeline(
        "source.s = { saturated = true, limit = 2, to = 'a' }
         source.t = { saturated = true, limit = 1, to = 'a' }
         station.a = { time = 3, to = 'exit' }",
    )
    .column("arrival", "0 3 6")
    .times("t", "arrived", "6");
}

#[test]
fn a_saturated_source_starts_again_after_a_repair_or_a_closure() {
    timeline(
        "source.s = { saturated = true, limit = 4, to = 'a' }
         [station.a]
         time = 2
         servers = { block = 5, counts = [1, 0, 1] }
         breakdown = { clock = 'parts', uptime = 1, repair = 1 }
         to = 'exit'",
    )
    .column("arrival", "0 3 10 13");
}

#[test]
fn a_population_waits_at_its_source_and_replaces_each_leaver() {
    timeline(
        "source.s = { population = 3, start = 1, to = 'a' }
         station.a = { time = 2, queue = 0, to = 'exit' }
         run.until = 7",
    )
    .column("arrival", "1 1 1 3 5 7")
    .exits("3 5 7 inside inside inside")
    .figures(&[("system.wip_max", 3.0), ("system.wip_mean", 18.0 / 7.0), ("system.lost", 0.0)]);
}

#[test]
fn a_population_replaces_those_who_renege() {
    timeline(
        "source.s = { population = 2, to = 'a' }
         station.a = { time = 5, patience = 2, to = 'exit' }
         run.until = 5",
    )
    .column("arrival", "0 0 2 4 5")
    .exits("5 lost@2 lost@4 inside inside");
}

#[test]
fn an_arrival_without_room_is_lost_or_waits() {
    let model = |when_full| {
        format!(
            "source.s = {{ times = [0, 1, 2], {when_full} to = 'a' }}
             station.a = {{ time = 4, queue = 1, to = 'exit' }}"
        )
    };
    timeline(&model("")).exits("4 8 lost@2").figures(&[("s.lost", 1.0), ("s.arrived", 3.0)]);
    timeline(&model("when_full = 'wait',"))
        .exits("4 8 12")
        .times("a", "entered", "0 1 4")
        .figures(&[("system.time_max", 10.0), ("system.wip_max", 3.0), ("a.queue_max", 1.0)]);
}

#[test]
fn an_endless_source_needs_an_end() {
    for endless in ["every = 1", "saturated = true", "population = 1"] {
        let model = format!(
            "source.s = {{ {endless}, to = 'a' }}
             station.a = {{ time = 1, to = 'exit' }}"
        );
        run_text(&model, "").assert_fails(2, &["until"]);
    }
}

#[test]
fn a_saturated_source_waits_for_the_needs_of_a_set_up() {
    timeline(
        "resource.setter.count = { block = 5, counts = [0, 1] }
         source.s = { saturated = true, limit = 2, to = 'a' }
         station.a = { time = 1, setup = { time = 1, needs = 'setter' }, to = 'exit' }",
    )
    .column("arrival", "5 7");
}

#[test]
fn a_saturated_source_fills_a_batch() {
    timeline(
        "source.s = { saturated = true, limit = 6, to = 'a' }
         station.a = { time = 2, batch = { min = 2, max = 3 }, to = 'exit' }",
    )
    .exits("2 2 2 4 4 4");
}

#[test]
fn arrivals_at_one_instant_all_come_before_any_starts() {
    // The second finds the one place taken, though the first will need no time.
    timeline(
        "source.s = { times = [1, 1, 2], to = 'a' }
         station.a = { time = 0, queue = 0, to = 'exit' }",
    )
    .exits("1 lost@1 2");
}
