use crate::timeline::{Timeline, timeline};

/// One entity takes a cart at 0, and then spends 10 at `ride`.
#[track_caller]
fn ride(kind: &str, cart: &str) -> Timeline {
    timeline(&format!(
        "resource.cart = {{ {cart} }}
         source.s = {{ times = [0], to = 'take' }}
         task.take = {{ hold = 'cart', to = 'ride' }}
         {kind}.ride = {{ time = 10, to = 'exit' }}"
    ))
}

#[test]
fn a_held_unit_that_fails_stops_its_holder_s_work_or_delay() {
    for kind in ["delay", "station", "task"] {
        let failing = |part: &str| {
            let uptime = "{ kind = 'sequence', values = [4, 100] }";
            ride(kind, &format!("breakdown = {{ uptime = {uptime}, repair = 3, part = '{part}' }}"))
        };
        failing("resume").exits("13").shares("cart", "busy=10 down=3");
        failing("restart").exits("17");
        failing("scrap").exits("scrapped@4");
        failing("finish").exits("10");
    }
    ride("station", "breakdown = { uptime = 6, repair = 3 }").shares("ride", "busy=10 waiting=3");
}

#[test]
fn a_held_unit_stops_its_holder_at_closing_only_if_it_suspends() {
    let roster = "count = { block = 4, counts = [1, 0], repeat = true }";
    for kind in ["delay", "station"] {
        ride(kind, &format!("{roster}, at_close = 'suspend'"))
            .exits("18")
            .shares("cart", "busy=10 closed=8");
        ride(kind, roster).exits("10");
    }
}

#[test]
fn work_that_begins_while_a_held_unit_is_down_waits_for_it_and_lets_its_needs_go() {
    // The cart is down from 1 to 8. Its holder gets the mill at 3, and the operator is wanted at 4.
    timeline(
        "resource.op = {}
         resource.cart.breakdown = { clock = 'calendar', uptime = { kind = 'sequence', values = [1, 99] }, repair = 7 }
         source = { s = { times = [0], to = 'take' }, t = { times = [4], to = 'other' } }
         task.take = { hold = 'cart', to = 'mill' }
         station.mill = { time = 2, servers = { block = 3, counts = [0, 1] }, needs = 'op', to = 'exit' }
         station.other = { time = 1, needs = 'op', to = 'exit' }",
    )
    .exits("10 5");
}

#[test]
fn a_member_s_held_unit_stops_its_load_and_its_batch() {
    for (keys, to) in [("", "box"), ("batch.min = 2,", "oven")] {
        let pack = if to == "box" { "pack.box = { size = 2, to = 'oven' }" } else { "" };
        timeline(&format!(
            "resource.cart.breakdown = {{ uptime = 6, repair = 3 }}
             source = {{ s = {{ times = [0], to = '{to}' }}, t = {{ times = [0], to = 'take' }} }}
             task.take = {{ hold = 'cart', to = '{to}' }}
             {pack}
             station.oven = {{ time = 10, {keys} to = 'exit' }}"
        ))
        .exits("13 13");
    }
}

#[test]
fn a_machine_that_is_down_half_the_time_makes_half_as_much() {
    // Each part takes 400 of work and 400 of repairs, but the last repair comes after it has left.
    timeline(
        "run.until = 14400
         resource = { op = {}, cnc.breakdown = { uptime = 100, repair = 100 } }
         source.raw = { saturated = true, to = 'load' }
         task.load = { hold = 'cnc', needs = 'op', time = 1, to = 'cycle' }
         delay.cycle = { time = 398, to = 'unload' }
         task.unload = { needs = 'op', time = 1, release = 'cnc', to = 'exit' }",
    )
    .figures(&[("system.completed", 18.0)]);
}
