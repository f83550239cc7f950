use crate::timeline::{Timeline, timeline};

/// Entities come at 0, 1, 2 and 3; the first keeps the server until 4.
#[track_caller]
fn four_jobs(priorities: &str, keys: &str) -> Timeline {
    timeline(&format!(
        "station.a = {{ {keys}, to = 'exit' }}
         [source.s]
         times = [0, 1, 2, 3]
         set.priority = {{ kind = 'sequence', values = {priorities} }}
         set.size = {{ kind = 'sequence', values = [4, 3, 1, 2] }}
         to = 'a'"
    ))
}

#[test]
fn smaller_priorities_go_first() {
    four_jobs("[9, 2, 1, 1]", "time = 4").exits("4 16 8 12");
    timeline(
        "type.rush.priority = -1
         source.s = { times = [0, 0], type = { in_turn = ['plain', 'rush'] }, to = 'a' }
         station.a = { time = 1, to = 'exit' }",
    )
    .exits("2 1");
}

#[test]
fn order_applies_within_a_priority() {
    four_jobs("[0]", "time = 4, order = 'lifo'").exits("4 16 12 8");
    four_jobs("[0, 0, 0, 1]", "time = 4, order = 'lifo'").exits("4 12 8 16");
    four_jobs("[0]", "time = 4, order = 'size'").exits("4 16 8 12");
    four_jobs("[0, 0, 1, 0]", "time = 4, order = 'size'").exits("4 12 16 8");
    four_jobs("[0]", "time = 4, order = 'size < 3'").exits("4 8 12 16");
}

#[test]
fn an_order_by_step_time_draws_once_on_joining() {
    four_jobs("[0]", "time = { kind = 'sequence', values = [4, 3, 1, 2] }, order = 'step_time'")
        .exits("4 10 5 7");
}

#[test]
fn an_order_that_reads_the_clock_is_evaluated_at_each_choice() {
    // The smallest at 4, and the largest at 8.
    four_jobs("[0]", "time = 4, order = 'if(now < 6, size, -size)'").exits("4 12 8 16");
    four_jobs("[0]", "time = 4, order = 'age'").exits("4 16 12 8");
}

#[test]
fn patience_runs_only_in_the_queue() {
    four_jobs("[0]", "time = 4, patience = 2.5").exits("4 lost@3.5 8 lost@5.5").figures(&[
        ("a.reneged", 2.0),
        ("system.lost", 2.0),
        ("a.wait_mean", 1.0),
        ("a.queue_mean", 7.0 / 8.0),
    ]);
    four_jobs("[0]", "time = 4, patience = 'if(size == 1, 0, inf)'").exits("4 8 lost@2 12");
}

#[test]
fn one_who_reneges_frees_a_place_and_goes_on() {
    timeline(
        "source.s = { times = [0, 0, 1], when_full = 'wait', to = 'a' }
         station.a = { time = 5, queue = 1, patience = 3, renege_to = 'd', to = 'exit' }
         delay.d = { time = 1, to = 'exit' }",
    )
    .times("a", "entered", "0 0 3")
    .exits("5 4 10")
    .figures(&[("a.reneged", 1.0), ("system.lost", 0.0)]);
}

#[test]
fn a_victim_waits_at_the_head_of_its_priority() {
    // The third takes over from 2 to 6.
    four_jobs("[1, 1, 0, 1]", "time = 4, preempt = 'resume'")
        .exits("8 12 6 16")
        .column("total_wait", "4 7 0 9")
        .figures(&[("a.wait_mean", 4.0), ("a.entered", 4.0), ("a.completed", 4.0)]);
    four_jobs("[1, 1, 0, 1]", "time = 4, preempt = 'restart'").exits("10 14 6 18");
    four_jobs("[1, 1, 0, 1]", "time = 4, preempt = 'resume', order = 'lifo'").exits("8 16 6 12");
    four_jobs("[1, 1, 0, 1]", "time = 4, preempt = 'resume', order = 'size'").exits("8 16 6 12");
}

#[test]
fn the_victim_is_the_worst_and_then_the_latest_started() {
    four_jobs("[2, 2, 1, 0]", "time = 10, servers = 3, preempt = 'resume'").exits("10 18 12 13");
}

#[test]
fn pre_emptions_nest() {
    four_jobs("[3, 2, 1, 0]", "time = 4, preempt = 'resume'").exits("16 13 10 7");
}

#[test]
fn a_job_that_has_begun_does_not_renege() {
    timeline(
        "source.s = { times = [0, 1], set = { priority = '-now' }, to = 'a' }
         station.a = { time = 4, patience = 2, preempt = 'resume', to = 'exit' }",
    )
    .exits("8 5");
}

#[test]
fn a_finished_job_is_not_pre_empted() {
    timeline(
        "source.s = { times = [0, 1, 3], set = { priority = '-(now > 2)' }, to = 'a' }
         station.a = { time = 1, preempt = 'restart', to = 'b' }
         station.b = { time = 5, queue = 0, to = 'exit' }",
    )
    .times("a", "finished", "1 2 7")
    .exits("6 11 16");
}

#[test]
fn a_victim_waits_outside_the_queue_limit() {
    // The victim waits from 1, so the one place is still free at 2, but not at 3.
    four_jobs("[1, 0, 1, 1]", "time = 4, queue = 1, preempt = 'resume'").exits("8 5 12 lost@3");
}

#[test]
fn an_order_sees_the_wait_in_progress() {
    // At 4 the waits are 3, 2 and 1, so `size * wait` is 9, 2 and 2. At 7 the others' are 5 and 8.
    for wait in ["wait", "total_wait"] {
        four_jobs("[0]", &format!("time = 'size', order = '-size * {wait}'")).exits("4 7 10 9");
    }
}

#[test]
fn those_still_inside_show_their_waits_so_far() {
    timeline(
        "run.until = 12
         source.s = { times = [0, 0, 0], to = 'mill' }
         station.mill = { time = 10, to = 'exit' }",
    )
    .column("total_wait", "0 10 12");
    // Members have waited with their load, and an original as long as its slowest part.
    timeline(
        "run.until = 12
         source.s = { times = [0, 2], to = 'box' }
         pack.box = { size = 2, to = 'cut' }
         split.cut.into = [{ count = 2, to = 'mill' }]
         station.mill = { time = 20, to = 'exit' }",
    )
    .column("total_wait", "12 10");
}
