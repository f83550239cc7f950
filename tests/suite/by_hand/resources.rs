use crate::timeline::timeline;

#[test]
fn the_server_and_its_needs_are_taken_together() {
    timeline(
        "resource.op = {}
         source.s = { times = [0], to = 'a' }
         source.t = { times = [1, 1], to = 'b' }
         station.a = { time = 4, needs = 'op', to = 'exit' }
         station.b = { time = 2, needs = 'op', patience = 4, to = 'exit' }",
    )
    .exits("4 6 lost@5")
    .shares("b", "idle=1 waiting=3 busy=2")
    .shares("op", "busy=6")
    .figures(&[("b.wait_mean", 3.0), ("b.queue_mean", 7.0 / 6.0), ("op.wait_mean", 1.5)]);
}

#[test]
fn a_resource_s_wait_leaves_out_waiting_for_the_server() {
    timeline(
        "resource.op = { count = 2 }
         source.s = { times = [0, 0], to = 'a' }
         station.a = { time = 4, needs = 'op', to = 'exit' }",
    )
    .figures(&[("op.wait_mean", 0.0), ("op.queue_mean", 0.0), ("op.utilization", 0.5)]);
}

#[test]
fn a_freed_unit_goes_by_priority_and_then_waiting_time() {
    timeline(
        "resource.op = {}
         source.s = { times = [0, 2], to = 'a' }
         source.t = { times = [1], to = 'b' }
         source.u = { times = [3], set = { priority = -1 }, to = 'c' }
         task.a = { time = 5, needs = 'op', to = 'exit' }
         station.b = { time = 5, needs = 'op', to = 'exit' }
         station.c = { time = 5, needs = 'op', to = 'exit' }",
    )
    .exits("5 15 20 10")
    .figures(&[("op.queue_mean", 24.0 / 20.0), ("op.wait_mean", 24.0 / 4.0)]);
}

#[test]
fn a_request_that_waits_for_something_else_holds_nobody_back() {
    // The second waits for the jig until 10, so the third may have the operator.
    timeline(
        "resource = { op = {}, jig = {} }
         source.s = { times = [0, 1, 2], to = { in_turn = ['a', 'b', 'c'] } }
         task.a = { time = 10, needs = 'jig', to = 'exit' }
         task.b = { time = 1, needs = ['op', 'jig'], to = 'exit' }
         task.c = { time = 3, needs = 'op', to = 'exit' }",
    )
    .exits("10 11 5")
    .shares("op", "busy=4 idle=7");
}

#[test]
fn any_takes_the_first_choice_that_is_free() {
    timeline(
        "resource = { expert = {}, trainee = {}, room = { count = 3 } }
         source.s = { times = [0, 0, 0, 20], to = 'a' }
         [task.a]
         needs = ['room', { any = ['expert', 'trainee'] }]
         time = 'if(using(expert), 2, 7)'
         to = 'exit'",
    )
    .exits("2 7 4 22");
}

#[test]
fn any_leaves_the_unit_that_the_same_request_needs_by_name() {
    timeline(
        "resource = { expert = {}, trainee = {} }
         source.s = { times = [0], to = 'a' }
         task.a = { needs = [{ any = ['expert', 'trainee'] }, 'expert'], time = 2, to = 'exit' }",
    )
    .exits("2")
    .shares("trainee", "busy=2");
}

#[test]
fn a_blocked_station_frees_its_needs_and_a_blocked_task_keeps_them() {
    let model = |kind| {
        format!(
            "resource.op = {{}}
             source.s = {{ times = [0, 0], to = 'a' }}
             {kind}.a = {{ time = 1, needs = 'op', to = 'b' }}
             station.b = {{ time = 5, queue = 0, to = 'exit' }}"
        )
    };
    timeline(&model("station")).exits("6 11").shares("op", "busy=2 idle=9");
    timeline(&model("task")).exits("6 11").times("op", "given_back", "1 6");
}

#[test]
fn a_held_unit_is_kept_until_the_releasing_element_has_passed_the_entity_on() {
    // The second finishes at b at 6, but cannot go on until 13.
    timeline(
        "resource.card = {}
         source.s = { times = [0, 0, 0], to = 'a' }
         station.a = { time = 1, hold = 'card', to = 'b' }
         station.b = { time = 2, release = 'card', to = 'c' }
         station.c = { time = 10, queue = 0, to = 'exit' }",
    )
    .times("a", "started", "0 3 13")
    .exits("13 23 33");
}

#[test]
fn leaving_the_model_frees_what_is_held() {
    timeline(
        "resource.bed = { count = 2 }
         source.s = { times = [0, 0, 0], to = 'admit' }
         task.admit = { hold = 'bed', to = 'stay' }
         delay.stay = { time = 5, to = 'exit' }",
    )
    .exits("5 5 10")
    .figures(&[("bed.utilization", 0.75), ("admit.wait_max", 5.0)]);
}

#[test]
fn a_kanban_store_swaps_one_card_for_the_next() {
    timeline(
        "resource = { first = {}, second = {} }
         source.s = { saturated = true, limit = 3, to = 'a' }
         station.a = { time = 1, hold = 'first', to = 'store' }
         task.store = { hold = 'second', release = 'first', to = 'b' }
         station.b = { time = 5, release = 'second', to = 'exit' }",
    )
    .column("arrival", "0 1 6")
    .exits("6 11 16");
}

#[test]
fn a_resource_is_pre_empted_across_elements() {
    let model = |preempt| {
        format!(
            "resource.op = {{ preempt = '{preempt}' }}
             source.s = {{ times = [0], to = 'a' }}
             source.t = {{ times = [2], set = {{ priority = -1 }}, to = 'b' }}
             station.a = {{ time = 5, needs = 'op', to = 'exit' }}
             task.b = {{ time = 3, needs = 'op', to = 'exit' }}"
        )
    };
    timeline(&model("resume")).exits("8 5").shares("a", "busy=5 waiting=3");
    timeline(&model("restart")).exits("10 5").shares("op", "busy=10");
}

#[test]
fn nobody_is_pre_empted_for_a_request_that_could_not_start() {
    timeline(
        "resource = { op = { preempt = 'restart' }, jig = {} }
         source.s = { times = [0, 0], to = { in_turn = ['a', 'b'] } }
         source.t = { times = [1], set = { priority = -1 }, to = 'c' }
         task.a = { time = 5, needs = 'op', to = 'exit' }
         task.b = { time = 8, needs = 'jig', to = 'exit' }
         task.c = { time = 1, needs = ['op', 'jig'], to = 'exit' }",
    )
    .exits("5 8 9");
}

#[test]
fn a_request_for_two_units_pre_empts_two_jobs() {
    timeline(
        "resource.op = { count = 2, preempt = 'resume' }
         source.s = { times = [0, 1], to = 'a' }
         source.t = { times = [2], set = { priority = -1 }, to = 'b' }
         task.a = { time = 5, needs = 'op', to = 'exit' }
         task.b = { time = 3, needs = { op = 2 }, to = 'exit' }",
    )
    .exits("8 9 5");
}

#[test]
fn one_whose_needs_are_free_passes_one_in_the_same_queue_whose_needs_are_not() {
    timeline(
        "resource.jig = {}
         source.s = { times = [0, 1, 2], type = { in_turn = ['x', 'y', 'z'] } }
         type.x.route = ['b']
         type.y.route = [{ at = 'a', needs = 'jig' }]
         type.z.route = ['a']
         station.a = { time = 1 }
         task.b = { time = 10, needs = 'jig' }",
    )
    .exits("10 11 3");
}

#[test]
fn two_tasks_with_no_queue_do_not_both_count_on_one_unit() {
    timeline(
        "resource.op = {}
         source.s = { times = [0, 0], to = { in_turn = ['a', 'b'] } }
         task.a = { time = 5, queue = 0, needs = 'op', to = 'exit' }
         task.b = { time = 5, queue = 0, needs = 'op', to = 'exit' }",
    )
    .exits("5 lost@0");
}

#[test]
fn one_who_is_blocked_before_a_task_passes_another_who_needs_something_else() {
    // Both tools are taken at 0. The saw is free at 3, long before the drill at 10.
    timeline(
        "resource = { drill = {}, saw = {} }
         source.s = { times = [0, 0, 1, 2], when_full = 'wait', type = { in_turn = ['a', 'b'] } }
         type.a.route = [{ at = 'bench', needs = 'drill', time = 10 }]
         type.b.route = [{ at = 'bench', needs = 'saw', time = 3 }]
         task.bench.queue = 0",
    )
    .exits("10 3 20 6");
}

#[test]
fn the_trace_says_who_takes_and_gives_back_a_unit() {
    timeline(
        "resource.op = {}
         source.s = { times = [0, 1], to = 'a' }
         station.a = { time = 2, needs = 'op', to = 'exit' }",
    )
    .traced("op", "taken", "entity", "2 3")
    .traced("op", "given_back", "entity", "2 3");
}

#[test]
fn a_task_with_no_queue_turns_away_one_who_would_take_units_that_are_being_saved_up() {
    // The large job has waited for both units since 1, and gets them at 5.
    timeline(
        "resource.op.count = 2
         source.small = { times = [0, 2], to = 'quick' }
         source.large = { times = [1], to = 'slow' }
         task.quick = { time = 5, queue = 0, needs = 'op', to = 'exit' }
         task.slow = { time = 1, needs = { op = 2 }, to = 'exit' }",
    )
    .exits("5 6 lost@2");
}

#[test]
fn one_operator_serves_very_many_stations_in_order_of_waiting() {
    // All 150 come within the first minute, the last station's first, and take a minute each.
    let station = |index: u32| {
        format!(
            "source.s{index} = {{ times = [{}], to = 'm{index}' }}
             station.m{index} = {{ time = 1, needs = 'op', to = 'exit' }}\n",
            f64::from(149 - index) / 1000.0
        )
    };
    timeline(&(0..150).map(station).chain(["resource.op = {}".to_owned()]).collect::<String>())
        .figures(&[
            ("m149.wait_mean", 0.0),
            ("m70.wait_mean", 79.0 - 0.079),
            ("m0.wait_mean", 149.0 - 0.149),
            ("m0.share_waiting", (149.0 - 0.149) / 150.0),
            ("op.queue_mean", 0.999 * 149.0 / 2.0),
        ]);
}

#[test]
fn a_release_of_some_units_leaves_the_rest_and_those_of_other_resources_held() {
    timeline(
        "resource = { space.count = 3000, cart = {} }
         source.s = { times = [0], to = 'a' }
         task.a = { hold = { space = 2000 }, time = 1, to = 'b' }
         task.b = { hold = ['cart', { space = 1000 }], time = 1, release = { space = 2500 }, to = 'c' }
         delay.c = { time = 2, release = 'cart', to = 'd' }
         delay.d = { time = 6, to = 'exit' }",
    )
    .figures(&[("space.utilization", (2000.0 + 3000.0 + 8.0 * 500.0) / 30_000.0), ("cart.utilization", 0.3)]);
}

/// `c` frees an operator at 5, when `b` has waited since 1 and `a` since 2.
fn queues_seen_at_5(operators: u32, [a, b]: [&str; 2], expected: &str) {
    let tables = [("a", a), ("b", b)]
        .map(|(name, keys)| format!("station.{name} = {{ time = 5, {keys}, to = 'exit' }}"));
    for [first, second] in [[0, 1], [1, 0]].map(|order| order.map(|index| &tables[index])) {
        timeline(&format!(
            "run.until = 5
             resource.op.count = {operators}
             source = {{ s0 = {{ times = [0], to = 'c' }}, s1 = {{ times = [1], to = 'b' }}, s2 = {{ times = [2], to = 'a' }} }}
             {first}
             {second}
             station.c = {{ time = 5, needs = {{ op = {operators} }}, to = 'look' }}
             sink.look.set.queues = '10 * queue(a) + queue(b)'
             measure.seen = {{ at = 'look', value = 'queues' }}"
        ))
        .column("queues", &format!("{expected}  "));
    }
}

#[test]
fn a_queue_s_length_leaves_out_the_grants_that_will_really_be_made() {
    queues_seen_at_5(1, ["needs = 'op'", "needs = 'op'"], "10");
    queues_seen_at_5(1, ["needs = 'op', set.priority = -1", "needs = 'op'"], "1");
    queues_seen_at_5(2, ["needs = 'op'", "needs = { op = 2 }"], "10");
    queues_seen_at_5(1, ["needs = 'op'", "setup = { time = 1, needs = 'op' }"], "10");
}

#[test]
fn one_who_was_pre_empted_with_its_card_does_not_wait_behind_one_who_lacks_a_card() {
    // The second takes the server at 1, and keeps the other card until 12. The third comes at 1.5.
    timeline(
        "resource.card.count = 2
         source.s = { times = [0, 1, 1.5], set.priority = '-min(now, 1)', to = 'm' }
         station.m = { time.kind = 'sequence', time.values = [4, 1, 1], preempt = 'resume', hold = 'card', to = 'away' }
         delay.away = { time = 10, to = 'exit' }",
    )
    .exits("15 12 23");
}
