use crate::support::run_text;
use crate::timeline::timeline;

fn jobs_x_x_y_x(keys: &str) -> String {
    format!(
        "source.s = {{ times = [0, 0, 0, 0], type = {{ in_turn = ['x', 'x', 'y'] }}, to = 'a' }}
         station.a = {{ time = 1, {keys}, to = 'exit' }}"
    )
}

#[test]
fn the_first_job_and_each_change_of_type_need_a_set_up() {
    timeline(&jobs_x_x_y_x("setup = { time = 2 }"))
        .exits("3 4 7 10")
        .shares("a", "busy=4 setup=6")
        .figures(&[("a.utilization", 0.4), ("a.wait_mean", 3.5)]);
}

#[test]
fn when_names_what_must_differ() {
    timeline(
        "source.s = { times = [0, 0, 0], set = { width = { kind = 'sequence', values = [5, 7, 7] } }, to = 'a' }
         station.a = { time = 1, setup = { time = 'width', when = 'width' }, to = 'exit' }",
    )
    .exits("6 14 15");
}

#[test]
fn a_matrix_depends_on_both_jobs() {
    timeline(&jobs_x_x_y_x(
        "setup.matrix = { start = { x = 1, y = 9 }, x = { y = 4 }, y = { x = 2 } }",
    ))
    .exits("2 3 8 11");
}

#[test]
fn a_missing_matrix_entry_is_an_error() {
    let model = jobs_x_x_y_x("setup.matrix = { start = { x = 1, y = 9 }, x = { y = 4 } }");
    let finished = run_text(&model, "");
    assert!(matches!(finished.code, Some(1 | 2)), "{}", finished.stdout);
    assert!(finished.stderr.contains("`y` to `x`"), "{}", finished.stderr);
}

#[test]
fn an_order_by_set_up_time_keeps_a_family_together() {
    timeline(&jobs_x_x_y_x("setup = { time = 2 }, order = 'setup_time'")).exits("3 4 8 5");
}

#[test]
fn each_server_remembers_its_own_last_job() {
    // At 3 the first server is set up for x, and the second for y.
    timeline(
        "source.s = { times = [0, 0, 1, 1], type = { in_turn = ['x', 'y', 'y', 'x'] }, to = 'a' }
         station.a = { servers = 2, time = 1, setup = { time = 2 }, order = 'setup_time', to = 'exit' }",
    )
    .exits("3 3 4 4");
}

#[test]
fn a_step_s_family_overrides_the_type() {
    timeline(
        "source.s = { times = [0], type = 'x' }
         type.x.route = [{ at = 'a', family = 'p' }, { at = 'a', family = 'p' }, { at = 'a', family = 'q' }]
         station.a = { time = 1, setup = { time = 2 } }",
    )
    .times("a", "finished", "3 4 7");
}

#[test]
fn a_set_up_takes_its_own_needs_and_then_the_work_asks_for_its_own() {
    // The setter comes at 1 and is done at 3; the operator comes at 6.
    timeline(
        "resource.setter = { count = { block = 1, counts = [0, 1] } }
         resource.op = { count = { block = 6, counts = [0, 1] } }
         source.s = { times = [0], to = 'a' }
         station.a = { time = 4, needs = 'op', setup = { time = 2, needs = 'setter' }, to = 'exit' }",
    )
    .exits("10")
    .shares("a", "waiting=4 setup=2 busy=4")
    .shares("setter", "closed=1 busy=2 idle=7");
}

#[test]
fn a_change_that_takes_no_time_still_changes_the_family() {
    timeline(
        "source.s = { times = [0, 0, 0], type.in_turn = ['a', 'b', 'c'], to = 'm' }
         station.m = { time = 1, setup.matrix = { start.a = 1, a = { b = 0, c = 9 }, b.c = 2 }, to = 'exit' }",
    )
    .exits("2 3 6");
}

#[test]
fn a_matrix_may_give_a_time_from_a_family_to_itself() {
    timeline(
        "source.s = { times = [0, 0], type = 'a', to = 'm' }
         station.m = { time = 1, setup.matrix = { start.a = 1, a.a = 3 }, to = 'exit' }",
    )
    .exits("2 6");
}

#[test]
fn a_server_is_busy_in_the_time_of_its_set_up_as_in_that_of_its_work() {
    timeline(
        "source.s = { times = [0], to = 'a' }
         station.a = { servers = 3, setup.time = '10 * busy(a) + 100 * free(a)', time = 'busy(a)', to = 'exit' }",
    )
    .exits("211");
}

/// Another station has the only operator until time 10.
fn behind_a_busy_operator(oven: &str) -> String {
    format!(
        "run.until = 20
         resource.op = {{}}
         source.first = {{ times = [0], type = 'x', to = 'other' }}
         station.other = {{ time = 10, needs = 'op', to = 'exit' }}
         {oven}"
    )
}

#[test]
fn a_waiting_batch_asks_for_the_resources_of_whoever_would_lead_it() {
    timeline(&behind_a_busy_operator(
        "resource.jig = {}
         resource.mould = {}
         source.s = { times = [1, 2], type = { in_turn = ['y', 'z'] } }
         type.y.route = [{ at = 'oven', needs = ['op', 'jig'] }]
         type.z.route = [{ at = 'oven', needs = ['op', 'mould'] }]
         [station.oven]
         time = 1
         batch = { min = 1, max = 2 }
         order = 'setup_time'
         needs = 'op'
         setup = { time = { by_type = { y = 3, z = 1 } }, needs = 'op' }",
    ))
    .figures(&[("jig.queue_mean", 1.0 / 20.0), ("mould.queue_mean", 8.0 / 20.0)]);
}

#[test]
fn a_missing_matrix_entry_is_an_error_though_the_job_never_gets_its_resource() {
    let model = behind_a_busy_operator(
        "source.s = { times = [1, 15], type = { in_turn = ['y', 'z'] }, to = 'oven' }
         [station.oven]
         time = 1
         needs = 'op'
         patience = 2
         setup = { needs = 'op', matrix = { start = { z = 1 }, z = { y = 1 }, y = { z = 1 } } }
         to = 'exit'",
    );
    let finished = run_text(&model, "");
    assert!(finished.stderr.contains("at time 1 "), "{}", finished.stderr);
    assert!(finished.stderr.contains("`start` to `y`"), "{}", finished.stderr);
}

#[test]
fn one_who_needs_only_a_set_up_does_not_wait_behind_one_who_is_short_of_the_operator() {
    // The third comes at 5 to a server that suits it, while the operator is busy until 14.
    timeline(
        "resource.op = {}
         source.s = { times = [0, 3, 5, 6], type = { in_turn = ['b', 'a'] }, to = 'm' }
         station.m = { servers = 2, time.by_type = { a = 10, b = 1 }, setup.time = 1, needs = 'op', to = 'exit' }",
    )
    .times("m", "setting_up", "0 3 6 14")
    .exits("2 14 25 24");
}

#[test]
fn one_who_needs_no_set_up_does_not_wait_behind_one_who_is_short_of_the_setter() {
    // The setter is away from 1 to 9.
    timeline(
        "resource.setter.count = { block = 1, counts = [1, 0, 0, 0, 0, 0, 0, 0, 0, 1] }
         source.s = { times = [0, 3, 4, 5], type = { in_turn = ['a', 'b', 'b', 'a'] }, to = 'm' }
         station.m = { time = 1, setup = { time = 1, needs = 'setter' }, to = 'exit' }",
    )
    .exits("2 11 12 6");
}
