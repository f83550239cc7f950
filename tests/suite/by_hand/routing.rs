use crate::support::{flowsim, run_text, statistics};
use crate::timeline::{Timeline, timeline};

#[test]
fn chance_takes_the_first_name_in_byte_order_whose_share_exceeds_the_draw() {
    let choices = |key: &str, [low, high]: [&'static str; 2]| {
        let draws = flowsim(&format!("sample uniform --min 0 --max 1 -n 30 --key {key}"));
        let choose = |u: &str| if u.parse::<f64>().unwrap() < 0.25 { low } else { high };
        draws.output().lines().map(choose).collect::<Vec<_>>().join(" ")
    };
    timeline(
        "sink = { a = {}, Z = {} }
         [source.s]
         every = 1
         limit = 30
         type = { chance = { y = 0.75, x = 0.25 } }
         to = { chance = { a = 0.75, Z = 0.25 } }",
    )
    .column("element", &choices("s.to", ["Z", "a"]))
    .column("type", &choices("s.type", ["x", "y"]));
}

#[track_caller]
fn slow_and_fast(times: &str, rule: &str, keys: &str) -> Timeline {
    timeline(&format!(
        "source.s = {{ times = {times}, to = 'd' }}
         delay.d = {{ time = 0, to = {{ {rule} = ['slow', 'fast'] }} }}
         station.slow = {{ time = 10, {keys} to = 'exit' }}
         station.fast = {{ time = 3, {keys} to = 'exit' }}"
    ))
}

#[test]
fn first_free_waits_for_whichever_has_room_first() {
    slow_and_fast("[0, 0, 1, 2, 20]", "first_free", "queue = 0,").exits("10 3 6 9 30");
}

#[test]
fn shortest_counts_those_waiting_and_in_service() {
    slow_and_fast("[0, 0, 1, 2, 7]", "shortest", "").exits("10 3 20 6 10");
}

#[test]
fn in_turn_keeps_its_turn_even_when_blocked() {
    slow_and_fast("[0, 0, 4, 5]", "in_turn", "queue = 0,").exits("10 3 20 8");
}

#[test]
fn the_first_rule_that_holds_decides_and_rules_nest() {
    timeline(
        "sink = { big = {}, odd = {}, left = {}, right = {} }
         [source.s]
         times = [1, 2, 3, 4, 5]
         to = [
           { if = 'now > 4', to = 'big' },
           { if = 'now > 2', to = [{ if = 'now % 2', to = 'odd' }, { to = 'exit' }] },
           { to = { in_turn = ['left', 'right'] } },
         ]",
    )
    .exits("left@1 right@2 odd@3 4 big@5");
}

#[test]
fn a_step_overrides_its_element_for_that_visit_only() {
    timeline(
        "resource.op = {}
         source.s = { times = [0], type = 'shaft' }
         station = { saw = { time = 1 }, lathe = {} }
         type.shaft.route = ['saw', { at = 'lathe', time = 12 }, { at = 'saw', time = 2, needs = 'op' }, 'saw']",
    )
    .times("saw", "finished", "1 15 16")
    .shares("op", "busy=2 idle=14");
}

#[test]
fn a_route_goes_on_after_a_detour() {
    timeline(
        "source.s = { times = [0], type = 'x' }
         type.x.route = ['a', 'b']
         station.a = { time = 1, to = 'wash' }
         delay.wash = { time = 10 }
         station.b = { time = 100 }",
    )
    .times("b", "entered", "11")
    .exits("111");
}

#[test]
fn overflow_takes_the_place_of_a_step() {
    timeline(
        "source.s = { times = [0, 0], type = 'x' }
         type.x.route = [{ at = 'a', time = 5 }, 'd']
         station.a = { queue = 0, overflow = 'spare' }
         station.spare = { time = 20 }
         delay.d = { time = 1 }",
    )
    .exits("6 21");
}

#[test]
fn shortest_passes_over_a_station_that_is_down() {
    // `a` is down from 1 to 11, so all three go to `b`, however many are there.
    timeline(
        "source.s = { times = [2, 2, 2], to = { shortest = ['a', 'b'] } }
         station.a = { time = 1, breakdown = { clock = 'calendar', uptime = 1, repair = 10 }, to = 'exit' }
         station.b = { time = 1, to = 'exit' }",
    )
    .exits("3 4 5");
}

#[test]
fn shortest_prefers_a_station_that_can_start_at_once() {
    timeline(
        "source.s = { times = [0, 1, 2, 3], to = { shortest = ['a', 'b'] } }
         station = { a = { time = 10, to = 'exit' }, b = { time = 10, servers = 3, to = 'exit' } }",
    )
    .exits("10 11 12 13");
    timeline(
        "resource.op.count = { block = 50, counts = [0, 1] }
         source.s = { times = [0], to = { shortest = ['a', 'b'] } }
         station = { a = { time = 1, needs = 'op', to = 'exit' }, b = { time = 1, to = 'exit' } }",
    )
    .exits("1");
}

fn two_desks(source: &str, keys: &str) -> Timeline {
    timeline(&format!(
        "source.s = {{ {source}, to = {{ first_free = ['a', 'b'] }} }}
         station.a = {{ time = 10, {keys} to = 'exit' }}
         station.b = {{ time = 3, to = 'exit' }}"
    ))
}

#[test]
fn first_free_among_unlimited_queues_is_whichever_can_start_first() {
    // The one who comes at 4, just as `b` is freed, does not overtake those who have waited.
    two_desks("times = [0, 1, 2, 3, 4]", "").exits("10 4 7 10 20").figures(&[
        ("b.entered", 3.0),
        ("a.entered", 2.0),
        ("b.wait_mean", 2.0),
    ]);
    two_desks("times = [0, 1, 2, 3], set.priority = '-now'", "").exits("10 4 10 7");
    two_desks("times = [0, 1, 2, 3]", "patience = 2,").exits("10 4 7 lost@5");
}

#[test]
fn first_free_among_unlimited_queues_is_one_queue_and_blocks_nobody() {
    // M/M/1 at a load of 0.5, then M/M/2 at 0.5: 1 + 4/3 in the system.
    statistics(
        "run = { until = 20000, replications = 10 }
         source.s = { every = { kind = 'exp', mean = 1 }, to = 'first' }
         station.first = { time = { kind = 'exp', mean = 0.5 }, to = { first_free = ['a', 'b'] } }
         station.a = { time = { kind = 'exp', mean = 1 }, to = 'exit' }
         station.b = { time = { kind = 'exp', mean = 1 }, to = 'exit' }",
        "",
    )
    .assert_agrees("system.time_mean", 7.0 / 3.0, 0.0);
}

#[test]
fn one_who_moves_over_is_set_and_measured_only_by_the_station_that_serves_it() {
    timeline(
        "source.s = { times = [0, 1, 2, 3], set.cost = 0, to = { first_free = ['a', 'b'] } }
         station.a = { time = 10, set.cost = 'cost + 100', to = 'exit' }
         station.b = { time = 3, set.cost = 'cost + 4', to = 'exit' }
         measure = { cost = { at = 'exit', value = 'cost' }, seen = { at = 'a', value = 1 } }",
    )
    .exits("10 4 7 10")
    .figures(&[("cost.mean", 28.0), ("seen.count", 1.0)]);
}

#[test]
fn a_freed_server_takes_the_best_of_all_who_could_come_to_it() {
    let exits = |priority: i32, expected| {
        timeline(&format!(
            "source.s = {{ times = [0, 2], to = {{ first_free = ['a', 'b'] }} }}
             source.t = {{ times = [1, 3], set.priority = {priority}, to = {{ first_free = ['b', 'a'] }} }}
             station = {{ a = {{ time = 10, to = 'exit' }}, b = {{ time = 100, to = 'exit' }} }}"
        ))
        .exits(expected);
    };
    exits(0, "10 101 20 30");
    exits(-1, "10 101 30 20");
}

fn two_ovens(source: &str, batch: &str) -> Timeline {
    timeline(&format!(
        "source.s = {{ {source}, to = {{ first_free = ['a', 'b'] }} }}
         station.a = {{ time = 10, batch = {{ {batch} }}, to = 'exit' }}
         station.b = {{ time = 4, batch = {{ {batch} }}, to = 'exit' }}"
    ))
}

#[test]
fn first_free_keeps_the_members_of_a_batch_together() {
    let in_turn = "type = { in_turn = ['x', 'y'] }";
    two_ovens(&format!("times = [0, 0, 0, 0], {in_turn}"), "min = 2, same = 'type'")
        .exits("10 4 10 4");
    // The third begins to fill a batch at `b`, and goes back to `a` when that is free too.
    two_ovens("times = [0, 0, 1, 20]", "min = 2").exits("10 10 30 30");
    // All who wait go in the next batch, and not only the first.
    two_ovens("times = [0, 1, 2, 3, 4]", "max = 3").exits("10 5 9 9 9");
    two_ovens(&format!("times = [0, 1, 2, 3, 4], {in_turn}"), "max = 3, same = 'type'")
        .exits("10 5 9 13 9");
}

#[test]
fn stations_that_are_offered_together_share_a_service_level() {
    // Two start at once, one after 2 at `b`, and one gives up at `a`.
    timeline(
        "source.s = { times = [0, 1, 2, 3], to = { first_free = ['a', 'b'] } }
         station.a = { time = 10, patience = 3, service_level = 1, to = 'exit' }
         station.b = { time = 3, service_level = 1, to = 'exit' }",
    )
    .figures(&[("a.service_level", 0.5), ("b.service_level", 0.5)]);
}

#[test]
fn an_overflow_from_a_list_counts_at_the_station_that_has_it() {
    timeline(
        "source.s = { times = [0, 1, 2], to = { first_free = ['a', 'b'] } }
         station.a = { time = 10, queue = 0, to = 'exit' }
         station.b = { time = 10, queue = 0, overflow = 'exit', service_level = 1, to = 'exit' }",
    )
    .figures(&[("b.balked", 1.0), ("b.service_level", 0.5)]);
}

#[test]
fn shortest_passes_over_a_station_whose_operators_are_off_shift() {
    timeline(
        "time_unit = 'h'
         calendar.day.open = ['08:00-16:00']
         resource.op.calendar = 'day'
         source.s = { times = [0, 0], to = { shortest = ['manual', 'auto'] } }
         station.manual = { time = 1, needs = 'op', to = 'exit' }
         station.auto = { time = 1, to = 'exit' }",
    )
    .exits("1 2");
}

#[test]
fn first_free_fills_a_limited_queue_before_an_unlimited_last_one() {
    two_desks("times = [0, 0, 0, 0, 0, 0, 0]", "queue = 1,").exits("10 20 3 6 9 12 15");
}

fn rework(cut: &str, back_to: &str, cut_keys: &str) -> String {
    format!(
        "source.s = {{ times = [0], type = 'p' }}
         type.p.route = [{cut}, 'wash', {{ at = 'test', to = {{ in_turn = ['{back_to}', 'next'] }} }}]
         station = {{ cut = {{ time = 10{cut_keys} }}, wash.time = 2, test.time = 1 }}"
    )
}

#[test]
fn a_way_back_onto_the_route_must_say_where_it_goes_on_from() {
    run_text(&rework("'cut'", "cut", ""), "")
        .assert_fails(2, &["sends type `p` to `cut`", "name = \"from_cut\"", "to = \"next\""]);
    timeline(&rework("{ at = 'cut', name = 'again' }", "again", "")).exits("26");
    timeline(&rework("'cut'", "cut", ", to = 'next'")).exits("23");
}

#[test]
fn a_source_can_put_each_type_in_at_its_own_step_of_one_name() {
    let model = |to: &str| {
        format!(
            "source.s = {{ times = [0, 100], type = {{ in_turn = ['x', 'y'] }}, to = '{to}' }}
             type.x.route = ['saw', {{ at = 'drill', name = 'here' }}, 'paint']
             type.y.route = ['saw', 'drill', {{ at = 'paint', name = 'here' }}]
             station = {{ saw.time = 10, drill.time = 10, paint.time = 10 }}"
        )
    };
    timeline(&model("here")).exits("20 110");
    run_text(&model("drill"), "").assert_fails(2, &["is on its route and has no `to`"]);
    run_text(&model("hree"), "").assert_fails(2, &["did you mean `here`?"]);
}

#[test]
fn a_step_s_name_must_be_its_own() {
    for (name, complaint) in [("wash", "name of a station"), ("next", "reserved")] {
        run_text(&rework(&format!("{{ at = 'cut', name = '{name}' }}"), "exit", ""), "")
            .assert_fails(2, &[complaint]);
    }
}
