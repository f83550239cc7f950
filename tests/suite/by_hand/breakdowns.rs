use crate::support::{rows, run_text};
use crate::timeline::{Timeline, timeline};

#[track_caller]
fn machine(times: &str, keys: &str) -> Timeline {
    timeline(&format!(
        "source.s = {{ times = {times}, to = 'a' }}
         station.a = {{ {keys}, to = 'exit' }}"
    ))
}

#[test]
fn the_busy_clock_stands_still_while_idle() {
    // 3 of work by 3, and 2 more by 12.
    machine("[0, 10]", "time = 3, breakdown = { uptime = 5, repair = 4 }")
        .times("a", "failed", "12")
        .exits("3 17")
        .shares("a", "busy=6 idle=7 down=4")
        .figures(&[("a.breakdowns", 1.0), ("a.utilization", 6.0 / 17.0)]);
}

#[test]
fn the_busy_clock_stands_still_during_set_up_and_blocking() {
    // Set-up 0-2, work 2-3 and 3-4, blocked 4-13, work 13-13.5, down to 15.5, work to 16.
    timeline(
        "source.s = { times = [0, 0, 0], to = 'a' }
         station.a = { time = 1, setup = { time = 2 }, breakdown = { uptime = 2.5, repair = 2 }, to = 'b' }
         station.b = { time = 10, queue = 0, to = 'exit' }",
    )
    .times("a", "failed", "13.5")
    .times("a", "finished", "3 4 16");
}

#[test]
fn the_calendar_clock_counts_from_the_end_of_the_last_repair() {
    machine("[6, 13]", "time = 2, breakdown = { clock = 'calendar', uptime = 5, repair = 2 }")
        .times("a", "failed", "5 12")
        .exits("9 16");
}

#[test]
fn the_open_clock_stands_still_off_shift() {
    machine(
        "[13]",
        "time = 1, servers = { block = 4, counts = [1, 0, 0, 1] }, \
         breakdown = { clock = 'open', uptime = 4.5, repair = 2 }",
    )
    .times("a", "failed", "12.5")
    .exits("15.5");
}

#[test]
fn the_parts_clock_counts_finished_parts() {
    machine("[0, 0, 0, 0, 0]", "time = 1, breakdown = { clock = 'parts', uptime = 2, repair = 5 }")
        .times("a", "failed", "2 9")
        .exits("1 2 8 9 15");
}

#[test]
fn work_in_progress_is_resumed_restarted_scrapped_or_finished() {
    let with = |part| {
        let uptime = "{ kind = 'sequence', values = [3, 100] }";
        let breakdown = format!("{{ uptime = {uptime}, repair = 2, part = '{part}' }}");
        machine("[0, 0]", &format!("time = 5, breakdown = {breakdown}"))
    };
    with("resume").exits("7 12").shares("a", "busy=10 down=2");
    with("restart").exits("10 15").shares("a", "busy=13 down=2");
    with("scrap")
        .exits("scrapped@3 10")
        .shares("a", "busy=8 down=2")
        .figures(&[("system.scrapped", 1.0), ("system.time_mean", 10.0)]);
    with("finish").exits("5 12").times("a", "failed", "5").shares("a", "busy=10 down=2");
}

#[test]
fn a_restart_repeats_the_same_length() {
    machine(
        "[0]",
        "time = { kind = 'sequence', values = [5, 1] }, breakdown = { part = 'restart', \
         uptime = { kind = 'sequence', values = [3, 100] }, repair = 2 }",
    )
    .exits("10");
}

#[test]
fn work_that_ends_as_its_machine_fails_is_done_and_gone() {
    machine("[0, 0]", "time = 3, breakdown = { uptime = 3, repair = 2, part = 'scrap' }")
        .exits("3 8");
}

#[test]
fn a_finished_part_stays_on_a_broken_server() {
    // The second is blocked from 2. There is room at 6, but a is down from 5 to 9.
    timeline(
        "source.s = { times = [0, 0], to = 'a' }
         station.b = { time = 5, queue = 0, to = 'exit' }
         [station.a]
         time = 1
         breakdown = { clock = 'calendar', uptime = 5, repair = 4, part = 'scrap' }
         to = 'b'",
    )
    .exits("6 14")
    .shares("a", "busy=2 blocked=3 down=4 idle=5");
}

#[test]
fn failures_that_overlap_are_repaired_in_turn() {
    // Down 10-14 for the first mode, and 14-17 for the second, which came at 11.
    machine(
        "[9]",
        "time = 2, breakdown = [{ clock = 'calendar', uptime = 10, repair = 4 }, \
         { clock = 'calendar', uptime = 11, repair = 3 }]",
    )
    .exits("18")
    .shares("a", "busy=2 down=7 idle=9")
    .figures(&[("a.breakdowns", 2.0)]);
}

#[test]
fn each_mode_keeps_its_own_clock() {
    // After 3, 5, 6 and 9 of work.
    machine(
        "[0]",
        "time = 9.5, breakdown = [{ uptime = 3, repair = 1 }, { uptime = 5, repair = 10 }]",
    )
    .times("a", "failed", "3 6 17 21")
    .exits("22.5");
}

#[test]
fn each_server_fails_on_its_own() {
    machine("[0, 1]", "servers = 2, time = 4, breakdown = { uptime = 3, repair = 2 }")
        .times("a", "failed", "3 4")
        .exits("6 7")
        .shares("a", "busy=8 down=4 idle=2");
}

#[test]
fn a_crew_repairs_in_order_of_failure_ahead_of_entities_unless_ranked() {
    // The fitter is busy until 5. An errand waits from 1; b fails at 2, and a at 3.
    let model = |rank| {
        format!(
            "resource.fitter = {{}}
             source.errands = {{ times = [0, 1], to = 'errand' }}
             source.s = {{ times = [0], to = 'a' }}
             source.t = {{ times = [0], to = 'b' }}
             task.errand = {{ time = 5, needs = 'fitter', to = 'exit' }}
             station.a = {{ time = 4, breakdown = {{ uptime = 3, repair = 2, needs = 'fitter' }}, to = 'exit' }}
             station.b = {{ time = 3, breakdown = {{ uptime = 2, repair = 2, needs = 'fitter' {rank} }}, to = 'exit' }}"
        )
    };
    timeline(&model("")).exits("5 10 8 14").shares("a", "busy=4 down=6 idle=4");
    timeline(&model(", priority = 1")).exits("5 8 15 12");
}

#[test]
fn a_resource_that_breaks_interrupts_the_work() {
    timeline(
        "resource.robot = { breakdown = { uptime = 3, repair = 2 } }
         source.s = { times = [0], to = 'a' }
         station.a = { time = 5, needs = 'robot', to = 'exit' }",
    )
    .exits("7")
    .shares("robot", "busy=5 down=2")
    .shares("a", "busy=5 waiting=2");
}

#[test]
fn interrupted_work_gives_back_its_needs() {
    // The operator repairs the very machine that he ran.
    timeline(
        "resource.op = {}
         source.s = { times = [0], to = 'a' }
         station.a = { time = 5, needs = 'op', breakdown = { uptime = 3, repair = 2, needs = 'op' }, to = 'exit' }",
    )
    .exits("7")
    .shares("op", "busy=7");
}

#[test]
fn modes_that_run_out_together_are_repaired_in_the_order_written_whatever_the_rounding() {
    // Every third failure of the first mode falls with one of the second, so 1 is repaired before 7.
    let model = "run.until = 3000
         source.s = { every = { kind = 'exp', mean = 3 }, to = 'a' }
         [station.a]
         time = { kind = 'exp', mean = 0.2 }
         breakdown = [{ uptime = 0.7, repair = 1 }, { uptime = 2.1, repair = 7 }]
         to = 'exit'";
    let trace = rows(run_text(model, "--trace -").output());
    let times = |event: &str| -> Vec<f64> {
        let events = trace.iter().filter(|row| row["event"] == event);
        events.map(|row| row["time"].parse().unwrap()).collect()
    };
    let repairs = times("failed").into_iter().zip(times("repaired"));
    let lengths: Vec<_> = repairs.map(|(failed, repaired)| (repaired - failed).round()).collect();
    assert!(lengths.len() > 300);
    assert!(lengths.chunks_exact(4).all(|cycle| cycle == [1.0, 1.0, 1.0, 7.0]), "{lengths:?}");
}
