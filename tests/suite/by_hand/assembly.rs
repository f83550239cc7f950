use crate::timeline::timeline;

#[test]
fn a_join_waits_for_the_original_s_own_parts() {
    // The second order's parts overtake those of the first.
    timeline(
        "source.s = { times = [0, 1], set = { size = '3 - 2 * now' }, to = 'cut' }
         split.cut = { into = [{ count = 'size', to = 'sew' }, { to = 'paper' }] }
         delay.sew = { time = '2 * size', to = 'together' }
         station.paper = { time = 1, to = 'together' }
         join.together = { to = 'exit' }",
    )
    .exits("6 3")
    .figures(&[
        ("sew.entered", 4.0),
        ("cut.completed", 6.0),
        ("together.entered", 6.0),
        ("together.completed", 2.0),
        ("system.arrived", 2.0),
        ("system.wip_max", 2.0),
        ("system.time_mean", 4.0),
    ]);
}

#[test]
fn splits_nest() {
    timeline(
        "source.s = { times = [0], to = 'outer' }
         split.outer = { into = [{ count = 2, to = 'inner' }] }
         split.inner = { into = [{ count = 2, to = 'a' }] }
         station.a = { time = 1, to = 'inner_join' }
         join.inner_join = { to = 'b' }
         station.b = { time = 3, to = 'outer_join' }
         join.outer_join = { to = 'exit' }",
    )
    .times("b", "entered", "2 4")
    .exits("8");
}

#[test]
fn a_count_may_be_zero() {
    timeline(
        "source.s = { times = [0, 1], to = 'cut' }
         split.cut = { into = [{ count = 'now', to = 'sew' }, { to = 'together' }] }
         delay.sew = { time = 5, to = 'together' }
         join.together = { to = 'exit' }",
    )
    .exits("0 6");
}

#[test]
fn an_original_shares_the_fate_of_a_lost_part() {
    timeline(
        "source.s = { times = [0], to = 'cut' }
         split.cut = { into = [{ count = 2, to = 'a' }] }
         station.a = { time = 5, patience = 2, to = 'together' }
         join.together = { to = 'exit' }",
    )
    .figures(&[("system.lost", 1.0), ("system.completed", 0.0), ("system.inside", 0.0)]);
}

#[test]
fn an_assembly_goes_on_as_its_oldest_part() {
    timeline(
        "source.legs = { times = [1, 2, 3, 4], type = 'leg', to = 'build' }
         source.seats = { times = [0, 9], type = 'seat', to = 'build' }
         assemble.build = { parts = { seat = 1, leg = 2 }, makes = 'stool', to = 'glue' }
         station.glue = { time = { by_type = { stool = 1, else = 50 } }, to = 'exit' }",
    )
    .exits("3 consumed@2 consumed@2 10 consumed@9 consumed@9")
    .figures(&[
        ("system.consumed", 4.0),
        ("system.completed", 2.0),
        ("system.time_mean", 5.0),
        ("build.entered", 6.0),
        ("build.completed", 2.0),
        ("build.wait_mean", 14.0 / 6.0),
        ("build.inside_mean", 1.4),
    ]);
}

#[test]
fn each_part_has_a_queue_of_its_own() {
    timeline(
        "source.legs = { times = [0, 0, 0], type = 'leg', to = 'turn' }
         source.seats = { times = [10, 20, 30], type = 'seat', to = 'build' }
         station.turn = { time = 1, to = 'build' }
         assemble.build = { parts = { seat = 1, leg = 1 }, queue = { leg = 1 }, makes = 'stool', to = 'exit' }",
    )
    .times("turn", "left", "1 10 20")
    .times("exit", "completed", "10 20 30");
}

#[test]
fn each_type_of_part_waits_for_its_own_bin() {
    // At 13 the fourth seat passes the fifth leg, which has been blocked for longer.
    timeline(
        "source.legs = { times = [0, 0, 0, 1, 1], type = 'leg', when_full = 'wait', to = 'bench' }
         source.seats = { times = [3, 3, 3, 3, 3], type = 'seat', when_full = 'wait', to = 'bench' }
         assemble.bench = { parts = { leg = 1, seat = 1 }, queue = 1, to = 'press' }
         station.press = { time = 10, queue = 0, to = 'exit' }",
    )
    .times("bench", "entered", "0 3 3 3 3 3 13 13 23 23")
    .times("press", "entered", "3 13 23 33 43");
}

#[test]
fn a_load_that_is_split_and_joined_keeps_its_members() {
    timeline(
        "source.s = { every = 1, limit = 6, to = 'box' }
         pack.box = { size = 3, to = 'cut' }
         split.cut.into = [{ count = 2, type = 'part', to = 'work' }]
         station.work = { time = 1, to = 'rejoin' }
         join.rejoin.to = 'exit'",
    )
    .exits("5 5 5 8 8 8");
}

#[test]
fn parts_that_reach_a_join_in_a_load_are_there() {
    // The first tote has both parts of one order and one of the next; the second goes at 5.
    timeline(
        "source.s = { times = [0, 1, 5], to = 'cut' }
         split.cut.into = [{ count = 2, type = 'item', to = 'tote' }]
         pack.tote = { size = 3, to = 'ride' }
         delay.ride = { time = 2, to = 'rejoin' }
         join.rejoin.to = 'ship'
         station.ship = { time = 1, to = 'exit' }",
    )
    .exits("4 8 9")
    .figures(&[("ship.entered", 3.0)]);
}
