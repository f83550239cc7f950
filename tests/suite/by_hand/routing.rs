use crate::support::flowsim;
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
