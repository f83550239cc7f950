use crate::timeline::timeline;

#[test]
fn a_finished_entity_holds_its_server_until_there_is_room() {
    // a works 0-3, and its third part waits on it from 3 to 5.
    timeline(
        "source.s = { times = [0, 0, 0], to = 'a' }
         station.a = { time = 1, to = 'b' }
         station.b = { time = 4, queue = 1, to = 'exit' }",
    )
    .exits("5 9 13")
    .times("b", "entered", "1 2 5")
    .shares("a", "busy=3 blocked=2 idle=8")
    .figures(&[
        ("a.utilization", 3.0 / 13.0),
        ("a.inside_mean", 8.0 / 13.0),
        ("a.queue_mean", 3.0 / 13.0),
        ("b.wait_mean", 7.0 / 3.0),
        ("b.wait_max", 4.0),
        ("b.waited", 2.0 / 3.0),
    ]);
}

#[test]
fn a_freed_place_goes_to_whoever_has_been_blocked_longest() {
    timeline(
        "source.first = { times = [0], to = 'c' }
         source.second = { times = [0], to = 'a' }
         source.third = { times = [0], to = 'b' }
         source.fourth = { times = [2.5], when_full = 'wait', to = 'c' }
         station.a = { time = 3, to = 'c' }
         station.b = { time = 2, to = 'c' }
         station.c = { time = 10, queue = 0, to = 'exit' }",
    )
    .exits("10 40 20 30");
}

#[test]
fn a_whole_blocked_line_moves_in_one_instant() {
    timeline(
        "source.s = { times = [0, 0, 0], to = 'a' }
         station.a = { time = 1, to = 'b' }
         station.b = { time = 1, queue = 0, to = 'c' }
         station.c = { time = 10, queue = 0, to = 'exit' }",
    )
    .times("b", "entered", "1 2 12")
    .exits("12 22 32");
}

#[test]
fn a_blocked_entity_keeps_its_destination() {
    // At 2 the second is bound for b; by the time b is free, the rule would say otherwise.
    timeline(
        "source.s = { times = [0, 0], to = 'a' }
         station.a = { time = 1, to = [{ if = 'now < 3', to = 'b' }, { to = 'exit' }] }
         station.b = { time = 5, queue = 0, to = 'exit' }",
    )
    .exits("6 11");
}

#[test]
fn a_delay_keeps_those_who_cannot_leave() {
    timeline(
        "source.s = { times = [0, 0, 1], to = 'd' }
         delay.d = { time = 2, to = 'a' }
         station.a = { time = 3, queue = 0, to = 'exit' }",
    )
    .exits("5 8 11")
    .figures(&[("d.inside_max", 3.0), ("d.inside_mean", 14.0 / 11.0), ("d.completed", 3.0)]);
}

#[test]
fn overflow_passes_from_station_to_station() {
    timeline(
        "source.s = { times = [0, 1, 2], to = 'a' }
         station.a = { time = 5, queue = 0, overflow = 'b', to = 'exit' }
         station.b = { time = 7, queue = 0, overflow = 'away', to = 'exit' }
         sink.away = {}",
    )
    .exits("5 8 away@2")
    .figures(&[("a.entered", 1.0), ("away.completed", 1.0), ("system.completed", 3.0)]);
}

#[test]
fn stations_that_overflow_to_each_other_lose_an_arrival_when_both_are_full() {
    timeline(
        "source.s = { times = [0, 1, 2], to = 'a' }
         station.a = { time = 5, queue = 0, overflow = 'b', to = 'exit' }
         station.b = { time = 7, queue = 0, overflow = 'a', to = 'exit' }",
    )
    .exits("5 8 lost@2");
}

#[test]
fn overflow_is_taken_only_when_nothing_else_can_move() {
    // At 4 the part on a, scheduled first, finds b full; but b empties in that instant.
    timeline(
        "source.s = { times = [0], to = 'a' }
         source.t = { times = [1], to = 'b' }
         station.a = { time = 4, to = 'b' }
         station.b = { time = 3, queue = 0, overflow = 'away', to = 'exit' }
         sink.away = {}",
    )
    .exits("7 4");
}

#[test]
fn an_entity_routed_to_its_own_station_gives_up_its_place_first() {
    timeline(
        "source.s = { times = [0, 0], set = { visits = 0 }, to = 'a' }
         [station.a]
         set = { visits = 'visits + 1' }
         time = 2
         queue = 1
         to = [{ if = 'visits < 2', to = 'a' }, { to = 'exit' }]",
    )
    .exits("6 8");
}

#[test]
fn a_server_that_is_down_or_off_shift_is_no_room() {
    let model = |absence| {
        format!(
            "source.s = {{ times = [3, 4.5], to = 'a' }}
             station.a = {{ time = 1, queue = 0, {absence}, to = 'exit' }}"
        )
    };
    timeline(&model("breakdown = { clock = 'calendar', uptime = 2, repair = 2 }"))
        .exits("lost@3 5.5");
    timeline(&model("servers = { block = 2, counts = [1, 0, 1] }")).exits("lost@3 5.5");
}
