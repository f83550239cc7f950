//! Plants whose bottleneck can be worked out on paper.

use crate::support::{flowsim, flowsim_reading, run_text};

/// The summary and the words of `check`.
fn verdicts(elements: &str) -> [String; 2] {
    let model = format!("run = {{ until = 21000, warmup = 1000 }}\n{elements}");
    let commands =
        [run_text(&model, "--summary"), flowsim_reading("check - --format table", &model)];
    commands.map(|command| command.output().to_owned())
}

#[track_caller]
fn assert_names(elements: &str, name: &str) -> [String; 2] {
    let verdicts = verdicts(elements);
    for verdict in &verdicts {
        assert!(verdict.contains(&format!("bottleneck is `{name}`")), "{verdict}");
    }
    verdicts
}

const SATURATED: &str = "source.in = { saturated = true, to = 'a' }";

#[test]
fn a_belt_that_blocks_one_station_and_starves_another() {
    // It takes one entity in 10.
    let line = "station = { a = { time = 5, to = 'belt' }, b = { time = 8, to = 'exit' } }
        conveyor.belt = { length = 10, speed = 0.1, spacing = 1, to = 'b' }";
    let [summary, _] = assert_names(&format!("{SATURATED}\n{line}"), "belt");
    assert!(
        summary.contains("carrying 100 % of what it can") && !summary.contains("weak"),
        "{summary}"
    );
}

#[test]
fn a_study_that_does_not_describe_its_plant_still_names_one() {
    for (folder, name) in [("belt", "belt"), ("run", "desk")] {
        let merged = flowsim(&format!("merge tests/format-1/{folder} --summary"));
        assert!(
            merged.output().contains(&format!("The bottleneck is `{name}`")),
            "{}",
            merged.stdout
        );
        assert!(merged.stdout.contains("an earlier flowsim"));
    }
}

#[test]
fn a_station_that_is_mostly_setting_up() {
    let [_, check] = assert_names(
        "source.in = { saturated = true, type.in_turn = ['x', 'y'], to = 'press' }
        station.press = { setup.time = 6, time = 4, to = 'paint' }
        station.paint = { time = 7, to = 'exit' }",
        "press",
    );
    assert!(check.contains(" 70 %") && !check.contains("instead"), "{check}");
}

#[test]
fn the_slower_of_two_stations_that_are_never_idle() {
    // The longer queue is at `a`, but all that it did faster would wait for `b`.
    let line = "source.in = { every = 1, to = 'a' }
        station = { a = { time = 2, to = 'b' }, b = { time = 2.3, to = 'exit' } }";
    assert_names(line, "b");
}

#[test]
fn not_an_overloaded_branch_that_few_take() {
    // A faster `a` adds a tenth of 0.9, and a faster `mend` a tenth of 0.05.
    let line = "station.a = { time = 1, to.chance = { exit = 0.9, mend = 0.1 } }
        station.mend = { time = 20, to = 'exit' }";
    assert_names(&format!("{SATURATED}\n{line}"), "a");
}

#[test]
fn not_an_oven_that_runs_half_empty() {
    let line = "station.a = { time = 1, to = 'oven' }
        station.oven = { time = 5, batch.max = 10, to = 'exit' }";
    assert_names(&format!("{SATURATED}\n{line}"), "a");
}

#[test]
fn an_operator_only_where_there_are_too_few() {
    let line = |count: u32| {
        format!(
            "{SATURATED}\nresource.operator.count = {count}
            station.a = {{ time = 3, needs = 'operator', to = 'b' }}
            station.b = {{ time = 2, needs = 'operator', queue = 1, to = 'exit' }}"
        )
    };
    assert_names(&line(1), "operator");
    assert_names(&line(2), "a");
}

#[test]
fn pallets_only_where_there_are_too_few() {
    // A round takes 12, so it takes four pallets to keep `b` busy. With more, all are still in use.
    let line = |count: u32| {
        format!(
            "{SATURATED}\nresource.pallet.count = {count}
            station = {{ a = {{ time = 1, hold = 'pallet', to = 'b' }}, b = {{ time = 3, to = 'c' }} }}
            delay.c = {{ time = 8, release = 'pallet', to = 'exit' }}"
        )
    };
    assert_names(&line(2), "pallet");
    assert_names(&line(8), "b");
}

#[test]
fn the_slowest_station_of_a_loop_with_no_exit() {
    let line = "source.in = { population = 6, to = 'a' }
        station = { a = { time = 2, to = 'b' }, b = { time = 3, to = 'a' } }";
    assert_names(line, "b");
}

#[test]
fn where_all_keep_up_it_is_what_saves_most_time() {
    // Nobody waits. A tenth off saves 9 at `soak`, and under 1 at the busier `a`.
    let line = "source.in = { every = 10, to = 'a' }
        station = { a = { time = 8, to = 'soak' }, soak = { time = 100, servers = 16, to = 'exit' } }";
    for verdict in assert_names(line, "soak") {
        assert!(verdict.contains("would save the most time in system"), "{verdict}");
    }
}

#[test]
fn the_resources_of_tasks_and_of_a_choice() {
    // An M/M/3 queue at 80 % saves 13 of its 50, and an M/M/1 queue at 50 % saves 1.7 of its 10.
    let line = |needs: &str, resources: &str| {
        format!(
            "source.in = {{ every = {{ kind = 'exp', mean = 10 }}, to = 'see' }}
            task.see = {{ time = {{ kind = 'exp', mean = 24 }}, {needs}, to = 'pay' }}
            station.pay = {{ time = {{ kind = 'exp', mean = 5 }}, to = 'exit' }}
            resource = {{ {resources} }}"
        )
    };
    for verdict in assert_names(&line("needs = 'doctor'", "doctor.count = 3"), "doctor") {
        assert!(!verdict.contains("weak") && !verdict.contains("instead"), "{verdict}");
    }
    assert_names(&line("needs.any = ['doctor', 'aide']", "doctor.count = 2, aide = {}"), "doctor");
}

#[test]
fn a_station_that_a_daily_rush_swamps() {
    // `a` is 45 % loaded, but a queue of 100 builds up in each rush. That of `b` is under 2.
    let lines = "source.rush = { schedule = { block = 200, rates = [1.5, 0.1, 0.1, 0.1], per = 1, repeat = true }, to = 'a' }
        source.even = { every = { kind = 'exp', mean = 10 }, to = 'b' }
        station = { a = { time = 1, to = 'exit' }, b = { time = { kind = 'exp', mean = 7 }, to = 'exit' } }";
    assert_names(lines, "a");
}

#[test]
fn a_tie_is_said_to_be_one() {
    let line = "station = { a = { time = 2, to = 'b' }, b = { time = 2, to = 'exit' } }";
    let [summary, check] = verdicts(&format!("{SATURATED}\n{line}"));
    assert!(
        summary.contains("The evidence is weak: speeding up `b` may pay as much."),
        "{summary}"
    );
    assert!(check.contains("bottlenecks are `a` and `b`"), "{check}");
}

/// An order comes every 10 and passes `a`. It takes two parts from `b`, and goes on to `d`.
fn assembly_to_order([a, b, d]: [f64; 3], places: &str) -> String {
    format!(
        "source.orders = {{ every = {{ kind = 'exp', mean = 10 }}, type = 'x', to = 'a' }}
        source.parts = {{ saturated = true, type = 'y', to = 'b' }}
        station.a = {{ time = {{ kind = 'exp', mean = {a} }}, to = 'm' }}
        station.b = {{ time = {b}, to = 'm' }}
        assemble.m = {{ parts = {{ x = 1, y = 2 }}, makes = 'z', {places} to = 'd' }}
        station.d = {{ time = {{ kind = 'exp', mean = {d} }}, to = 'exit' }}"
    )
}

#[test]
fn not_a_saturated_parts_line_that_keeps_up_with_the_orders() {
    // As M/M/1 queues, a tenth off 8 saves 13, and a tenth off 4 saves 1. Parts are in stock.
    for (times, name) in [([8.0, 3.0, 4.0], "a"), ([4.0, 3.0, 8.0], "d")] {
        for places in ["queue = 6,", ""] {
            for verdict in assert_names(&assembly_to_order(times, places), name) {
                assert!(!verdict.contains("add most to the throughput"), "{verdict}");
            }
        }
    }
}

#[test]
fn whatever_cannot_keep_up_with_the_orders() {
    // Each in turn takes 12 for a product, and the others take 8 at most.
    for (times, name) in [([12.0, 3.0, 8.0], "a"), ([8.0, 6.0, 8.0], "b"), ([8.0, 3.0, 12.0], "d")]
    {
        assert_names(&assembly_to_order(times, "queue = 6,"), name);
    }
}

#[test]
fn a_parts_line_that_only_just_keeps_up_with_the_orders() {
    // As M/D/1 at 95 %, orders wait 90 for their parts, and 27 if `b` is faster. `a` saves 1.
    assert_names(&assembly_to_order([4.0, 4.75, 2.0], "queue = 6,"), "b");
}
