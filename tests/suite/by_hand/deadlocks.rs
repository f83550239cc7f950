use crate::support::run_text;
use crate::timeline::{timeline, timeline_with};

/// An unrelated line keeps running, so that the deadlock is of a part of the model.
#[track_caller]
fn assert_deadlock(model: &str, time: u32, names: &[&str]) {
    let model = format!("run.until = 1000\nsource.other = {{ every = 1, to = 'exit' }}\n{model}");
    let finished = run_text(&model, "");
    finished.assert_fails(1, &["deadlock", &format!("time {time}")]);
    finished.assert_fails(1, names);
}

/// One entity goes left and then right, and the other the opposite way.
fn crossing(left: &str, right: &str) -> String {
    format!(
        "source.s = {{ times = [0, 0], type = {{ in_turn = ['x', 'y'] }} }}
         type = {{ x.route = ['left', 'right'], y.route = ['right', 'left'] }}
         station.left = {{ time = 3, {left} }}
         station.right = {{ time = 7, {right} }}"
    )
}

#[test]
fn blocked_entities_never_swap_places() {
    assert_deadlock(&crossing("queue = 0", "queue = 0"), 7, &["left", "right"]);
}

#[test]
fn failures_and_shifts_do_not_hide_a_deadlock() {
    let failing = "queue = 0, breakdown = { clock = 'calendar', uptime = 20, repair = 1 }";
    let rostered = "queue = 0, servers = { block = 20, counts = [1, 0], repeat = true }";
    assert_deadlock(&crossing(failing, rostered), 7, &["left", "right"]);
}

#[test]
fn a_spare_place_or_a_server_yet_to_come_is_no_deadlock() {
    timeline(&crossing("queue = 1", "queue = 0")).exits("14 10");
    timeline(&crossing("queue = 0, servers = { block = 50, counts = [1, 2] }", "queue = 0"))
        .exits("57 53");
}

#[test]
fn overflow_is_a_way_out() {
    timeline(&crossing("queue = 0, overflow = 'exit'", "queue = 0")).exits("14 7");
}

fn opposite_holds(patience: &str) -> String {
    format!(
        "resource = {{ crane = {{}}, truck = {{}} }}
         source.s = {{ times = [0, 0], to = {{ in_turn = ['a', 'b'] }} }}
         task.a = {{ hold = 'crane', time = 2, to = 'c' }}
         task.b = {{ hold = 'truck', time = 4, to = 'd' }}
         task.c = {{ needs = 'truck', time = 1, {patience} to = 'exit' }}
         task.d = {{ needs = 'crane', time = 1, to = 'exit' }}"
    )
}

#[test]
fn resources_held_in_opposite_orders_deadlock() {
    assert_deadlock(&opposite_holds(""), 4, &["crane", "truck"]);
}

#[test]
fn patience_is_a_way_out() {
    timeline(&opposite_holds("patience = 30,")).exits("lost@32 33");
}

#[test]
fn a_blocked_task_that_keeps_what_the_next_station_needs_deadlocks() {
    assert_deadlock(
        "resource.porter = {}
         source.s = { times = [0, 0], to = 'carry' }
         task.carry = { time = 2, needs = 'porter', to = 'ward' }
         station.ward = { time = 1, queue = 0, needs = 'porter', to = 'exit' }",
        4,
        &["porter", "ward"],
    );
}

#[test]
fn a_repair_that_needs_a_unit_held_by_the_part_on_the_machine_deadlocks() {
    assert_deadlock(
        "resource.fitter = {}
         source.s = { times = [0], to = 'take' }
         task.take = { hold = 'fitter', to = 'mill' }
         station.mill = { time = 5, breakdown = { uptime = 3, repair = 1, needs = 'fitter' }, to = 'exit' }",
        3,
        &["fitter", "mill"],
    );
}

#[test]
fn a_join_whose_first_part_holds_what_the_second_needs_deadlocks() {
    assert_deadlock(
        "resource.pallet = {}
         source.s = { times = [0], to = 'cut' }
         split.cut = { into = [{ count = 2, to = 'sew' }] }
         station.sew = { time = 3, hold = 'pallet', to = 'together' }
         join.together = { to = 'exit' }",
        3,
        &["pallet", "together"],
    );
}

fn legs_then_seats(seats_go_to: &str) -> String {
    format!(
        "source.legs = {{ times = [0, 0], type = 'leg', to = 'saw' }}
         source.seats = {{ times = [5, 6], type = 'seat', to = '{seats_go_to}' }}
         station.saw = {{ time = 1, to = 'build' }}
         assemble.build = {{ parts = {{ seat = 1, leg = 1 }}, queue = {{ leg = 1 }}, makes = 'stool', to = 'exit' }}"
    )
}

#[test]
fn an_assembly_whose_missing_part_is_stuck_behind_a_spare_one_deadlocks() {
    let model = format!(
        "run.until = 1000\nsource.other = {{ every = 1, to = 'exit' }}\n{}",
        legs_then_seats("saw")
    );
    run_text(&model, "").assert_fails(1, &["deadlock", "saw", "build"]);
}

#[test]
fn an_assembly_whose_missing_part_comes_another_way_is_no_deadlock() {
    timeline(&legs_then_seats("build")).times("exit", "completed", "5 6");
}

#[test]
fn a_pack_that_needs_more_than_the_cards_allow_deadlocks_unless_it_times_out() {
    let model = |timeout| {
        format!(
            "resource.card = {{ count = 2 }}
             source.s = {{ times = [1, 3, 3], to = 'take' }}
             task.take = {{ hold = 'card', to = 'box' }}
             pack.box = {{ size = 3, {timeout} to = 'exit' }}"
        )
    };
    assert_deadlock(&model(""), 3, &["card", "box"]);
    timeline(&model("timeout = 20,")).exits("21 21 41");
}

#[test]
fn a_full_loop_with_a_conveyor_deadlocks() {
    let model = "run.until = 1000
         source.s = { every = 1, to = 'a' }
         station.a = { time = 1, queue = 0, to = [{ if = 'age < 500', to = 'belt' }, { to = 'exit' }] }
         conveyor.belt = { length = 2, speed = 0.25, spacing = 1, to = 'a' }";
    run_text(model, "").assert_fails(1, &["deadlock", "belt"]);
}

#[test]
fn a_long_wait_behind_a_slow_station_is_no_deadlock() {
    timeline(
        "source.s = { times = [0, 0, 0], when_full = 'wait', to = 'a' }
         station.a = { time = 1, queue = 0, to = { first_free = ['b'] } }
         station.b = { time = 1e6, queue = 0, to = [{ if = 'now < 0', to = 'a' }, { to = 'exit' }] }",
    )
    .exits("1000001 2000001 3000001");
}

#[test]
fn a_queue_full_of_groups_too_small_for_a_batch_deadlocks() {
    assert_deadlock(
        "source.s = { every = 1, type = { in_turn = ['x', 'y', 'z'] }, to = 'oven' }
         station.oven = { time = 1, queue = 1, batch = { min = 2, max = 2, same = 'type' }, to = 'exit' }",
        2,
        &["oven"],
    );
}

#[test]
fn a_crew_that_must_repair_itself_deadlocks_when_it_fails() {
    assert_deadlock(
        "resource.robot = { count = 2, breakdown = { uptime = 20, repair = 1, needs = 'robot' } }
         source.s = { times = [0, 0], to = 'a' }
         task.a = { time = 30, needs = 'robot', to = 'exit' }",
        20,
        &["robot"],
    );
}

#[test]
fn a_last_short_load_that_holds_every_card_is_no_deadlock() {
    timeline(
        "run.until = 10
         resource.card = { count = 2 }
         source.s = { times = [1, 2], type = { in_turn = ['x', 'y'] }, to = 'take' }
         task.take = { hold = 'card', to = 'box' }
         pack.box = { size = 2, same = 'type', to = 'exit' }",
    )
    .exits("inside inside");
}

#[test]
fn a_set_up_can_wait_for_an_operator_who_is_blocked_behind_it() {
    // The first job keeps the press busy from 2 to 12. The third is blocked until then, and the
    // fourth takes the operator next and is blocked from 13, before the second can be set up.
    let model = |types: &str| {
        format!(
            "resource.op = {{}}
             source.s = {{ times = [0, 3, 3, 3], type = {{ in_turn = {types} }}, to = 'load' }}
             task.load = {{ time = 1, needs = 'op', to = 'press' }}
             station.press = {{ queue = 1, time = 10, setup = {{ time = 1, needs = 'op' }}, to = 'exit' }}"
        )
    };
    assert_deadlock(&model("['a', 'b', 'b', 'b']"), 13, &["op", "press"]);
    timeline(&model("['a', 'a']")).exits("12 22 32 42");
}

#[test]
fn a_saturated_source_whose_next_part_has_no_room_deadlocks_an_assembly() {
    assert_deadlock(
        "source.s = { saturated = true, type = { in_turn = ['top', 'top', 'leg'] }, to = 'join' }
         assemble.join = { parts = { top = 1, leg = 1 }, queue = 1, to = 'exit' }",
        0,
        &["assemble `join`", "source `s`"],
    );
}

#[test]
fn a_holder_deadlocks_behind_a_saturated_source_that_saves_up_what_it_needs() {
    // The first keeps one of two cards. The next job, which outranks it, wants both.
    assert_deadlock(
        "resource.card.count = 2
         source.s = { saturated = true, to = 'first' }
         station.first = { time = 3, hold = { card = 2 }, release = 'card', to = 'second' }
         station.second = { time = 1, hold = 'card', set.priority = 1, to = 'exit' }",
        3,
        &["card", "second"],
    );
}

#[test]
fn a_server_that_comes_back_makes_no_room_in_a_queue_that_came_in_for_it() {
    // At 2 the holder of the card returns to find two waiting for it, one for each server.
    let rostered = "servers = { block = 5, counts = [2, 1], repeat = true }";
    let model = format!(
        "resource.card = {{}}
         source.s = {{ times = [0, 0, 1.5], to = 'press' }}
         station.press = {{ time = 1, queue = 0, hold = 'card', {rostered}, to = 'cool' }}
         delay.cool = {{ time = 1, to = 'press' }}"
    );
    for until in [102, 107] {
        run_text(&model, &format!("--until {until}")).assert_fails(1, &["deadlock", "time 2 "]);
    }
}

#[test]
fn a_standstill_that_is_no_sure_deadlock_is_cautioned() {
    let model = "run.until = 1000
         resource.fitter.count = { block = 5, counts = [1, 0], repeat = true }
         resource.crane.count = { block = 5, counts = [0, 1], repeat = true }
         source.s = { population = 2, to = 'lift' }
         task.lift = { time = 1, needs = ['fitter', 'crane'], to = 'exit' }";
    run_text(model, "").assert_fails(0, &["`lift` stands still"]);
    let working = run_text(&model.replace("[0, 1]", "[1, 0]"), "");
    assert!(working.code == Some(0) && !working.stderr.contains("still"));
}

#[test]
fn a_failure_that_will_scrap_a_stalled_job_is_a_way_out() {
    // The first is set up at 2 and wants the hoist, which the second keeps while it is blocked.
    let model = |part: &str| {
        format!(
            "resource.hoist = {{}}
             source.s = {{ times = [0, 0], to = 'lift' }}
             task.lift = {{ time = 1, needs = 'hoist', to = 'mill' }}
             [station.mill]
             queue = 0
             setup.time = 1
             needs = 'hoist'
             time = 1
             breakdown = {{ clock = 'calendar', uptime = 50, repair = 1, part = '{part}' }}
             to = 'exit'"
        )
    };
    timeline_with(&model("scrap"), "--until 40").exits("inside inside");
    timeline(&model("scrap")).exits("scrapped@50 52");
    assert_deadlock(&model("resume"), 2, &["hoist", "mill"]);
}

#[test]
fn a_roster_that_has_ended_fails_the_run_while_other_things_go_on_happening() {
    let model = "source.s = { times = [0, 20], to = 'other' }
         station.other = { time = 1, servers = { block = 1, counts = [1, 0], repeat = true }, to = 'a' }
         station.a = { time = 1, servers = { block = 10, counts = [1, 0] }, to = 'exit' }";
    run_text(model, "").assert_fails(1, &["can never move", "1 at station `a`"]);
}

#[test]
fn a_rival_that_is_short_only_while_a_shift_is_off_is_no_deadlock() {
    // From 2 to 5 the second is short of the jig and the card, and the first needs the jig again.
    let model = "resource.card = {}
         resource.jig = { count = { block = 1, counts = [1, 1, 0, 0, 0, 1] }, at_close = 'suspend' }
         source.s = { times = [0, 0], to = 'a' }
         station.a = { time = 1, hold = 'card', needs = 'jig', to = 'b' }
         station.b = { time = 2, needs = 'jig', release = 'card', to = 'exit' }";
    timeline_with(model, "--until 3").exits("inside inside");
    timeline(model).exits("6 9");
}

#[test]
fn a_part_cannot_overtake_a_blocked_head_on_its_belt() {
    // The third x reaches the end at 19, with the only y behind it.
    assert_deadlock(
        "source.s = { every = 5, type = { in_turn = ['x', 'x', 'x', 'y'] }, to = 'a' }
         conveyor.a = { length = 4, speed = 1, spacing = 1, to = 'm' }
         assemble.m = { parts = { x = 1, y = 1 }, queue = 2, to = 'exit' }",
        19,
        &["conveyor `a`", "assemble `m`"],
    );
}

#[test]
fn a_held_unit_cannot_be_repaired_by_the_crew_that_its_holder_has() {
    for kind in ["delay", "station"] {
        assert_deadlock(
            &format!(
                "resource = {{ op = {{}}, cart.breakdown = {{ uptime = 4, repair = 1, needs = 'op' }} }}
                 source.s = {{ times = [0], to = 'take' }}
                 task.take = {{ hold = ['op', 'cart'], to = 'ride' }}
                 {kind}.ride = {{ time = 10, to = 'exit' }}"
            ),
            4,
            &["`ride`", "`cart`", "`op`"],
        );
    }
}
