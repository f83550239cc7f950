use crate::timeline::timeline;

#[test]
fn one_station_has_a_buffer_a_shift_a_crew_set_ups_an_operator_and_pre_emption() {
    // 0-1 set-up for plain; 1-2 work; 2-3 set-up for rush; 3-5 work; failed at 5, and the fitter,
    // who comes at 6, is done at 8; 8-10 work, and rush leaves; 10-11 set-up for plain; 11-12 work;
    // closed 12-24; 24-26 work, and the first leaves; 26-30 the second, which is blocked until 46.
    timeline(
        "resource = { op = {}, fitter.count = { block = 6, counts = [0, 1] } }
         type.rush.priority = -1
         source.s = { times = [0, 2, 4, 4], type = { in_turn = ['plain', 'rush', 'plain', 'plain'] }, to = 'a' }
         station.b = { time = { by_type = { rush = 1, plain = 20 } }, queue = 0, to = 'exit' }
         [station.a]
         time = 4
         queue = 1
         servers = { block = 12, counts = [1, 0, 1] }
         at_close = 'suspend'
         preempt = 'resume'
         needs = 'op'
         setup = { time = 1, needs = 'op' }
         breakdown = { uptime = { kind = 'sequence', values = [3, 100] }, repair = 2, needs = 'fitter' }
         to = 'b'",
    )
    .exits("46 11 66 lost@4")
    .shares("a", "busy=12 setup=3 down=3 closed=12 blocked=16 idle=20")
    .shares("op", "busy=15 idle=51")
    .shares("fitter", "closed=6 busy=2 idle=58")
    .figures(&[("a.utilization", 12.0 / 54.0)]);
}

#[test]
fn a_failure_and_a_closure_interrupt_a_set_up() {
    // Set-up 0-2, down 2-3, set-up 3-4, closed 4-8, set-up 8-10, work 10-11.
    timeline(
        "source.s = { times = [0], to = 'a' }
         [station.a]
         time = 1
         setup = { time = 5 }
         servers = { block = 4, counts = [1, 0, 1] }
         at_close = 'suspend'
         breakdown = { clock = 'calendar', uptime = { kind = 'sequence', values = [2, 100] }, repair = 1 }
         to = 'exit'",
    )
    .exits("11")
    .shares("a", "setup=5 down=1 closed=4 busy=1");
}

#[test]
fn a_failure_scraps_a_whole_batch_and_frees_its_operator() {
    timeline(
        "resource.op = {}
         source.s = { times = [0, 0, 1, 1], to = 'oven' }
         [station.oven]
         time = 4
         needs = 'op'
         batch = { min = 2, max = 2 }
         breakdown = { uptime = { kind = 'sequence', values = [3, 100] }, repair = 2, part = 'scrap' }
         to = 'exit'",
    )
    .exits("scrapped@3 scrapped@3 9 9")
    .shares("op", "busy=7 idle=2");
}

#[test]
fn a_whole_batch_is_pre_empted_and_resumes() {
    timeline(
        "source.s = { times = [0, 0, 1, 1], set = { priority = '-now' }, to = 'oven' }
         station.oven = { time = 4, batch = { min = 2, max = 2 }, preempt = 'resume', to = 'exit' }",
    )
    .exits("8 8 5 5");
}

#[test]
fn a_better_priority_takes_the_server_and_the_operator_with_it() {
    timeline(
        "resource.op = {}
         source.s = { times = [0, 1], set = { priority = '-now' }, to = 'a' }
         station.a = { time = 4, needs = 'op', preempt = 'resume', to = 'exit' }",
    )
    .exits("8 5");
}

#[test]
fn a_server_on_overtime_is_not_pre_empted_to_start_new_work() {
    timeline(
        "source.s = { times = [0, 6], set = { priority = '-now' }, to = 'a' }
         station.a = { time = 8, servers = { block = 5, counts = [1, 0, 1] }, preempt = 'resume', to = 'exit' }",
    )
    .exits("8 18");
}

#[test]
fn after_a_repair_the_best_priority_goes_first() {
    // Down 2-5; the urgent job came at 3.
    timeline(
        "source.s = { times = [0, 3], set = { priority = '-now' }, to = 'a' }
         [station.a]
         time = 4
         preempt = 'resume'
         breakdown = { uptime = { kind = 'sequence', values = [2, 100] }, repair = 3 }
         to = 'exit'",
    )
    .exits("11 9");
}

#[test]
fn a_repaired_machine_waits_for_the_operator_who_went_elsewhere() {
    timeline(
        "resource.op = {}
         source.s = { times = [0, 1], to = { in_turn = ['a', 'b'] } }
         station.a = { time = 3, needs = 'op', breakdown = { uptime = 2, repair = 1 }, to = 'exit' }
         station.b = { time = 5, needs = 'op', to = 'exit' }",
    )
    .exits("8 7")
    .shares("a", "busy=3 down=1 waiting=4");
}

#[test]
fn another_operator_takes_over_at_the_change_of_shift() {
    timeline(
        "resource.early = { count = { block = 3, counts = [1, 0] }, at_close = 'suspend' }
         resource.late = { count = { block = 3, counts = [0, 1] } }
         source.s = { times = [0], to = 'a' }
         station.a = { time = 5, needs = { any = ['early', 'late'] }, to = 'exit' }",
    )
    .exits("5")
    .shares("late", "closed=3 busy=2");
}

#[test]
fn pre_emption_wastes_a_set_up_for_another_family() {
    timeline(
        "source.s = { times = [0, 1], type = { in_turn = ['x', 'y'] }, set = { priority = '-now' }, to = 'a' }
         station.a = { time = 1, setup = { time = 3 }, preempt = 'resume', to = 'exit' }",
    )
    .exits("9 5");
}

#[test]
fn a_load_releases_the_cards_of_all_its_members() {
    timeline(
        "resource.card = { count = 2 }
         source.s = { times = [0, 0, 0, 0], to = 'take' }
         task.take = { hold = 'card', to = 'box' }
         pack.box = { size = 2, to = 'a' }
         station.a = { time = 1, release = 'card', to = 'd' }
         delay.d = { time = 10, to = 'exit' }",
    )
    .exits("11 11 12 12");
}

#[test]
fn unpacked_entities_go_on_by_their_own_routes() {
    timeline(
        "source.s = { times = [0, 1], type = { in_turn = ['x', 'y'] } }
         type.x.route = ['box', 'truck', 'open', 'a']
         type.y.route = ['box', 'truck', 'open', 'b']
         pack.box = { size = 2 }
         unpack.open = {}
         station = { truck.time = 1, a.time = 10, b.time = 100 }",
    )
    .exits("12 102");
}

#[test]
fn a_repair_of_low_priority_is_pre_empted() {
    // Work 0-2, repair 2-3, the errand 3-13, repair 13-16, work 16-17.
    timeline(
        "resource.fitter = { preempt = 'resume' }
         source.s = { times = [0], to = 'a' }
         source.t = { times = [3], to = 'errand' }
         station.a = { time = 3, breakdown = { uptime = 2, repair = 4, needs = 'fitter', priority = 5 }, to = 'exit' }
         task.errand = { time = 10, needs = 'fitter', to = 'exit' }",
    )
    .exits("17 13");
}

#[test]
fn a_failure_scraps_the_job_on_the_server_and_not_the_one_that_it_pre_empted() {
    timeline(
        "source.s = { times = [0, 1], set = { priority = '-now' }, to = 'a' }
         [station.a]
         time = 5
         preempt = 'resume'
         breakdown = { uptime = { kind = 'sequence', values = [3, 100] }, repair = 1, part = 'scrap' }
         to = 'exit'",
    )
    .exits("8 scrapped@3");
}

#[test]
fn once_the_worst_job_is_blocked_the_next_worst_is_preempted_for_what_it_has() {
    // Pre-empting the second frees no operator. When that has finished, at 5, the first gives way.
    timeline(
        "resource.op = {}
         source.s = { times = [0, 0, 1, 2], type = { in_turn = ['plug', 'low', 'lowest', 'high'] } }
         type.plug.route = ['full']
         type.low = { priority = 1, route = [{ at = 'a', time = 50, needs = 'op' }] }
         type.lowest = { priority = 2, route = [{ at = 'a', time = 4 }, 'full'] }
         type.high.route = [{ at = 'a', time = 1, needs = 'op' }]
         station.a = { servers = 2, preempt = 'resume' }
         station.full = { time = 70, queue = 0 }",
    )
    .exits("70 51 140 6");
}
