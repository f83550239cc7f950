use crate::support::run_text;
use crate::timeline::{Timeline, timeline, timeline_with};

/// The belt holds three, takes 6 from end to end, and moves one spacing in 2.
#[track_caller]
fn belt(times: &str, keys: &str, time: u32) -> Timeline {
    timeline(&format!(
        "source.s = {{ times = {times}, when_full = 'wait', to = 'belt' }}
         conveyor.belt = {{ length = 3, speed = 0.5, spacing = 1, {keys} to = 'a' }}
         station.a = {{ time = {time}, queue = 0, to = 'exit' }}"
    ))
}

#[test]
fn entities_get_on_one_spacing_apart() {
    for keys in ["", "accumulate = false,"] {
        belt("[0, 0, 0, 0]", keys, 1)
            .times("belt", "entered", "0 2 4 6")
            .exits("7 9 11 13")
            .figures(&[("belt.inside_max", 3.0), ("belt.inside_mean", 24.0 / 13.0)]);
    }
}

#[test]
fn an_accumulating_belt_closes_up_behind_a_blocked_head() {
    // The head is blocked from 8 to 16. The third rides on, and the fourth gets on.
    belt("[0, 2, 7, 11]", "", 10).times("belt", "entered", "0 2 7 11").exits("16 26 36 46");
}

#[test]
fn a_fixed_belt_stops_whole_when_its_head_is_blocked() {
    // It stands from 8 to 16, when the third has ridden for 1; that one then needs 5 more.
    belt("[0, 2, 7, 11]", "accumulate = false,", 10).times("belt", "entered", "0 2 7 17");
    // It stands from 8 to 9, which delays the third by 1.
    belt("[0, 2, 7]", "accumulate = false,", 3).times("belt", "left", "6 9 14");
    belt("[0, 2, 7]", "", 3).times("belt", "left", "6 9 13");
}

#[test]
fn a_queue_on_a_belt_leaves_one_spacing_apart() {
    timeline(
        "source.s = { times = [0], batch = 5, when_full = 'wait', to = 'belt' }
         conveyor.belt = { length = 3, speed = 0.5, spacing = 1, to = 'a' }
         station.a = { time = 0, queue = 0, servers = { block = 20, counts = [0, 1] }, to = 'exit' }",
    )
    .times("belt", "entered", "0 2 4 20 22")
    .exits("20 22 24 26 28");
}

#[test]
fn a_belt_holds_only_whole_spacings() {
    for (length, spacing, places) in [(3.9, 1.0, 3.0), (0.3, 0.1, 3.0)] {
        timeline(&format!(
            "source.s = {{ times = [0], batch = 9, when_full = 'wait', to = 'belt' }}
             conveyor.belt = {{ length = {length}, speed = 1, spacing = {spacing}, to = 'a' }}
             station.a = {{ time = 50, queue = 0, to = 'exit' }}"
        ))
        .figures(&[("belt.inside_max", places)]);
    }
}

#[test]
fn a_breakdown_stops_everything_on_the_belt() {
    for kind in ["", "accumulate = false,"] {
        let uptime = "{ kind = 'sequence', values = [3, 100] }";
        let keys = format!("{kind} breakdown = {{ uptime = {uptime}, repair = 10 }},");
        belt("[0, 2, 5]", &keys, 1).times("belt", "entered", "0 2 14").exits("17 19 21");
    }
}

#[test]
fn a_saturated_source_keeps_a_belt_full() {
    timeline(
        "source.s = { saturated = true, limit = 3, to = 'first' }
         conveyor.first = { length = 2, speed = 1, spacing = 1, to = 'second' }
         conveyor.second = { length = 4, speed = 1, spacing = 2, to = 'exit' }",
    )
    .column("arrival", "0 1 2")
    .exits("6 8 10");
}

#[test]
fn a_belt_s_busy_clock_runs_only_while_it_carries_and_its_repair_waits_for_a_crew() {
    // It carries 0-5 and 20-22; the fitter comes at 30.
    timeline(
        "resource.fitter.count = { block = 30, counts = [0, 1] }
         source.s = { times = [0, 20], to = 'belt' }
         [conveyor.belt]
         length = 5
         speed = 1
         spacing = 1
         breakdown = { uptime = 7, repair = 10, needs = 'fitter' }
         to = 'exit'",
    )
    .exits("5 43");
}

#[test]
fn the_head_of_a_full_belt_goes_round_again_past_those_who_wait_to_get_on() {
    // The first two get on at 0 and 1.5, and the third waits from then. At 2 the head must wait for
    // the entrance to clear at 2.5. The second, held up behind it, goes round at 3.5.
    let model = "source.s = { times = [0, 1.5, 1.5], when_full = 'wait', to = 'belt' }
         [conveyor.belt]
         length = 2
         speed = 1
         spacing = 1
         to = [{ if = 'now < 4', to = 'belt' }, { to = 'exit' }]";
    timeline(model).exits("4.5 5.5 6.5");
    timeline_with(model, "--until 2.2").exits("inside inside inside");
    run_text(model, "--set belt.accumulate=false").assert_fails(1, &["deadlock", "time 2 "]);
}
