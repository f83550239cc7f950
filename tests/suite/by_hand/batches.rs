use crate::timeline::{Timeline, timeline};

#[track_caller]
fn oven(source: &str, keys: &str) -> Timeline {
    timeline(&format!(
        "source.s = {{ {source}, to = 'oven' }}
         station.oven = {{ {keys}, to = 'exit' }}"
    ))
}

#[test]
fn a_batch_waits_for_its_minimum_and_takes_up_to_its_maximum() {
    oven("times = [0, 1, 2, 2, 3, 4, 12]", "time = 5, batch = { min = 2, max = 3 }")
        .exits("6 6 11 11 11 17 17")
        .shares("oven", "busy=15 idle=2")
        .figures(&[("oven.completed", 7.0), ("oven.wait_mean", 20.0 / 7.0)]);
}

#[test]
fn a_timeout_starts_a_short_batch() {
    oven("times = [0, 1, 4, 20]", "time = 5, batch = { min = 3, max = 3, timeout = 2 }")
        .exits("7 7 12 27");
}

#[test]
fn the_first_whose_group_is_ready_leads_and_gives_its_time() {
    oven(
        "times = [0, 1, 2, 3], type = { in_turn = ['x', 'y', 'y', 'x'] }, set = { size = 'now + 4' }",
        "time = 'size', batch = { min = 2, max = 4, same = 'type' }",
    )
    .exits("11 7 7 11");
}

#[test]
fn a_batch_fills_in_queue_order_from_those_with_the_same_value() {
    oven(
        "times = [0], batch = 5, set = { n = { kind = 'sequence', values = [1, 2, 3, 4, 5] } }",
        "time = 1, order = '-n', batch = { max = 2, same = 'n % 2' }",
    )
    .exits("3 2 1 2 1");
}

#[test]
fn same_step_keeps_visits_apart() {
    // At 2 the first is back for its second step, and the second is there for its first.
    timeline(
        "source.s = { times = [0, 1], type = 'x' }
         type.x.route = [{ at = 'oven', time = 2 }, { at = 'oven', time = 5 }]
         station.oven = { batch = { max = 4, same = 'step' } }",
    )
    .exits("9 9");
}

#[test]
fn a_batch_holds_its_server_until_the_last_member_has_left() {
    timeline(
        "source.s = { times = [0, 0, 0, 1], to = 'oven' }
         station.oven = { time = 2, batch = { max = 3 }, to = 'b' }
         station.b = { time = 3, queue = 0, to = 'exit' }",
    )
    .exits("5 8 11 14")
    .shares("oven", "busy=4 blocked=7 idle=3");
}

#[test]
fn one_who_reneges_no_longer_counts_towards_a_batch() {
    oven("times = [0, 3, 4]", "time = 1, patience = 2, batch = { min = 2, max = 2 }")
        .exits("lost@2 5 5");
}

#[test]
fn a_load_travels_as_one_and_is_unpacked() {
    timeline(
        "source.s = { times = [0, 1, 2, 3, 4], to = 'box' }
         pack.box = { size = 2, timeout = 10, to = 'truck' }
         station.truck = { time = 3, to = 'open' }
         unpack.open = { to = 'exit' }",
    )
    .exits("4 4 7 7 17")
    .figures(&[
        ("truck.completed", 3.0),
        ("box.entered", 5.0),
        ("box.completed", 3.0),
        ("box.wait_mean", 12.0 / 5.0),
        ("system.arrived", 5.0),
        ("system.wip_mean", 29.0 / 17.0),
    ]);
}

#[test]
fn a_load_that_leaves_takes_its_members_with_it() {
    timeline(
        "source.s = { times = [0, 1, 2, 3], type = { in_turn = ['x', 'y'] }, to = 'box' }
         pack.box = { size = 2, same = 'type', to = 'exit' }",
    )
    .exits("2 3 2 3")
    .figures(&[("system.completed", 4.0), ("system.time_mean", 1.0)]);
}

#[test]
fn loads_nest_and_unpack_one_layer_at_a_time() {
    timeline(
        "source.s = { times = [0, 1, 2, 3], to = 'box' }
         pack.box = { size = 2, to = 'pallet' }
         pack.pallet = { size = 2, to = 'open' }
         unpack.open = { to = 'a' }
         station.a = { time = 5, to = 'exit' }",
    )
    .exits("8 8 13 13");
}

#[test]
fn a_timeout_counts_from_the_joining_of_one_who_is_still_there() {
    // The first leaves at 2, and its timeout with it.
    oven(
        "times = [0, 1.5]",
        "time = 1, patience = { kind = 'sequence', values = [2, 9] }, batch = { min = 3, max = 3, timeout = 3 }",
    )
    .exits("lost@2 5.5");
    // The first is left out of a batch at 1, and keeps its own timeout.
    oven(
        "times = [0, 1, 1], set = { priority = '-now' }",
        "time = 1, servers = 2, batch = { min = 2, max = 2, timeout = 5 }",
    )
    .exits("6 2 2");
}
