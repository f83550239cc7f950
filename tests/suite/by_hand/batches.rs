use crate::support::{flowsim, run_text, statistics};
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
fn the_first_whose_group_is_ready_leads_and_the_longest_gives_the_time() {
    oven(
        "times = [0, 1, 2, 3], type = { in_turn = ['x', 'y', 'y', 'x'] }, set = { size = 'now + 4' }",
        "time = 'size', batch = { min = 2, max = 4, same = 'type' }",
    )
    .exits("15 8 8 15");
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

fn plain_then_special(more: &str) -> String {
    format!(
        "source.s = {{ times = [0, 1], type = {{ in_turn = ['plain', 'special'] }} }}
         type.plain.route = [{{ at = 'oven', time = 1 }}]
         type.special.route = [{{ at = 'oven', time = 50, needs = 'expert', hold = 'tray', release = 'tray' }}]
         resource.tray = {{}}
         {more}"
    )
}

#[test]
fn a_batch_takes_the_longest_time_and_the_needs_of_all() {
    timeline(&plain_then_special("station.oven.batch.min = 2\nresource.expert = {}"))
        .exits("51 51")
        .shares("expert", "idle=1 busy=50")
        .shares("tray", "idle=1 busy=50");
}

#[test]
fn a_batch_waits_for_what_its_fewest_need_and_leaves_behind_those_who_lack_theirs() {
    let late = "resource.expert.count = { block = 10, counts = [0, 1] }";
    timeline(&plain_then_special(&format!("station.oven.batch.min = 2\n{late}"))).exits("60 60");
    let oven = "station.oven = { batch.max = 2, servers = { block = 2, counts = [0, 1] } }";
    timeline(&plain_then_special(&format!("{oven}\n{late}"))).exits("3 60");
}

#[test]
fn a_batch_asks_for_the_needs_of_all_after_a_set_up_and_after_a_failure() {
    // Set up from 1 to 3; the expert comes at 10, and is down from 40 to 45.
    timeline(&plain_then_special(
        "station.oven = { batch.min = 2, setup.time = 2 }
         resource.expert = { count = { block = 10, counts = [0, 1] }, breakdown = { uptime = 30, repair = 5 } }",
    ))
    .exits("65 65");
}

#[test]
fn each_member_holds_its_own_and_one_unit_serves_all_who_need_it() {
    // There are trays for three of the five, and each is freed as its holder leaves `cool`.
    timeline(
        "resource = { tray.count = 3, op = {} }
         source.s = { times = [0], batch = 5, to = 'oven' }
         station.oven = { time = 10, batch = { min = 2, max = 4 }, hold = 'tray', needs = 'op', to = 'cool' }
         station.cool = { time = 1, release = 'tray', to = 'exit' }",
    )
    .exits("11 12 13 23 24");
}

#[test]
fn members_with_a_choice_of_what_to_hold_each_get_their_own() {
    timeline(
        "resource = { small.count = 20, large.count = 20 }
         source.s = { times = [0], batch = 41, to = 'oven' }
         station.oven = { time = 1, batch.max = 50, hold = { any = ['small', 'large'] }, to = 'exit' }
         measure.big = { at = 'exit', value = 'using(large)' }",
    )
    .figures(&[("big.mean", 20.0 / 41.0), ("system.time_mean", 42.0 / 41.0)]);
}

#[test]
fn a_batch_whose_members_could_never_all_hold_theirs_is_refused() {
    run_text(
        "resource.tray.count = 2
         source.s = { times = [0], batch = 3, to = 'oven' }
         station.oven = { time = 1, batch.min = 3, hold = 'tray', to = 'exit' }",
        "",
    )
    .assert_fails(2, &["each member holds its own `tray`"]);
}

#[test]
fn a_saturated_source_does_not_feed_a_batch_that_only_waits_for_its_needs() {
    timeline(
        "run.until = 11
         resource.expert.count = { block = 10, counts = [0, 1] }
         source = { odd = { times = [0], type = 'special' }, raw = { saturated = true, type = 'plain' } }
         type = { plain.route = ['oven'], special.route = [{ at = 'oven', needs = 'expert' }] }
         station.oven = { time = 1, batch.min = 2 }",
    )
    .figures(&[("system.completed", 2.0)]);
}

#[test]
fn members_with_the_same_time_key_share_one_draw() {
    let draws = flowsim("sample exp --mean 1 -n 2 --key oven.time");
    let draws: Vec<f64> = draws.output().lines().map(|draw| draw.parse().unwrap()).collect();
    for (mean, longest) in [("1", 1.0), ("'size'", 4.0)] {
        oven(
            "times = [0], batch = 6, set.size = { kind = 'sequence', values = [1, 4, 2] }",
            &format!("time = {{ kind = 'exp', mean = {mean} }}, batch.min = 3"),
        )
        .figures(&[("system.end_time", longest * (draws[0] + draws[1]))]);
    }
}

#[test]
fn members_with_different_time_keys_take_the_longer_of_two_draws() {
    // The longer of two exponentials of mean 1 has mean 1.5.
    statistics(
        "run.replications = 10
         source.s = { every = 100, batch = 4, limit = 4000, type = { in_turn = ['x', 'y'] }, to = 'oven' }
         [station.oven]
         time.by_type = { x = { kind = 'exp', mean = 1 }, y = { kind = 'exp', mean = 1 } }
         batch.min = 4
         to = 'exit'",
        "",
    )
    .assert_agrees("system.time_mean", 1.5, 0.0);
}

#[test]
fn only_the_oldest_member_s_timeout_counts() {
    // The second's would run out at 2. It leads, so the oldest is not the first in the queue.
    oven(
        "times = [0, 1], set.priority = '-now'",
        "time = 1, batch = { max = 9, timeout = { kind = 'sequence', values = [10, 1] } }",
    )
    .exits("11 11");
    // When the oldest has given up, the next one's has run out already.
    oven(
        "times = [0, 1]",
        "time = 1, patience = 5, batch = { max = 9, timeout = { kind = 'sequence', values = [10, 1] } }",
    )
    .exits("lost@5 6");
}

#[test]
fn a_random_timeout_gives_loads_of_its_mean_length() {
    // One comes each minute, so a load has 1 + ⌊timeout⌋ members: 30.5 on average.
    statistics(
        "run = { until = 20000, replications = 10 }
         source.parts = { every = 1, to = 'cart' }
         pack.cart = { size = 1000, timeout = { kind = 'uniform', min = 10, max = 50 }, to = 'exit' }
         measure.size.final = 'system.completed / cart.completed'",
        "",
    )
    .assert_agrees("size.value", 30.5, 0.0);
}
