use crate::support::{flowsim, run_text, statistics};
use crate::timeline::{timeline, timeline_with};

#[test]
fn expressions_follow_the_rules_of_arithmetic() {
    for (expression, value) in [
        ("1 + 2 * 3 - 4 / 8", 6.5),
        ("10 - 3 - 2", 5.0),
        ("2 ^ 3 ^ 2", 512.0),
        ("-2 ^ 2", -4.0),
        ("2 ^ -1", 0.5),
        ("17 % 5", 2.0),
        ("(1 < 2) + (2 <= 2) + (3 > 4) + (1 != 1) + (2 == 2) + (1 >= 2)", 3.0),
        ("1 or 1 and 0", 1.0),
        ("not 1 > 2", 1.0),
        ("if(p > 2, 10, 20)", 10.0),
        ("min(4, p) + max(1, 2) + abs(-1)", 6.0),
        ("floor(-1.5) + ceil(1.2) + round(2.5) + sqrt(16)", 7.0),
        ("90s + 5min + 1.5h + 2d", 2976.5),
    ] {
        let model = format!(
            "time_unit = 'min'
             params.p = 3
             source.s = {{ times = [0], limit = 'p', to = 'exit' }}
             measure.m = {{ at = 'exit', value = '{expression}' }}"
        );
        assert_eq!(statistics(&model, "").mean("m.mean"), value, "{expression}");
    }
}

#[test]
fn a_named_distribution_draws_at_each_mention_of_the_chosen_branch() {
    timeline(
        "distribution.d = { kind = 'sequence', values = [1, 2, 4, 8, 16], key = 'one' }
         source.s = { times = [0, 1, 2], set = { x = 'if(now == 1, 0, d + d)' }, to = 'exit' }",
    )
    .column("x", "3 0 12");
}

#[test]
fn attributes_are_set_in_the_order_written_as_an_entity_enters() {
    timeline(
        "source.s = { times = [1, 2], set = { z = 'now * 2', b = 'z + 1' }, to = 'a' }
         station.a = { set = { z = 'z + b', seen = 'now' }, time = 'z', to = 'exit' }",
    )
    .column("seen", "1 2")
    .exits("6 15");
}

#[test]
fn a_parameter_of_a_distribution_may_read_an_attribute() {
    timeline(
        "source.s = { times = [1, 2], set = { size = 'now * 3' }, to = 'd' }
         delay.d = { time = { kind = 'uniform', min = 'size', max = 'size', shift = 1 }, to = 'exit' }",
    )
    .exits("5 9");
}

#[test]
fn values_and_destinations_may_depend_on_the_type() {
    timeline(
        r#"source.s = { times = [0, 0, 0, 0], type = { in_turn = ['x', 'y', 'z'] }, to = 'd' }
           sink.other = {}
           [delay.d]
           set = { is_y = "type == 'y'" }
           time = { by_type = { x = 1, else = 5 } }
           to = { by_type = { z = 'other', else = 'exit' } }"#,
    )
    .column("type", "x y z x")
    .column("is_y", "0 1 0 0")
    .exits("1 5 other@5 1");
}

#[test]
fn an_entity_knows_its_age_and_its_waits() {
    // The second waits 1-3 at a, and 5-8 at b.
    timeline(
        "source.s = { times = [1, 1], to = 'a' }
         station.a = { time = 2, to = 'b' }
         station.b = { time = 5, to = 'd' }
         delay.d = { set = { old = 'age', last = 'wait', sum = 'total_wait' }, time = 0, to = 'exit' }",
    )
    .column("old", "7 12")
    .column("last", "0 3")
    .column("sum", "0 5");
}

#[test]
fn expressions_see_the_state_of_elements_and_resources() {
    timeline(
        r#"resource.op = { count = 5 }
           source.s = { times = [0, 0, 0], to = 'the lathe' }
           source.probe = { times = [1], to = 'seen' }
           station.'the lathe' = { servers = 2, time = 4, needs = 'op', to = 'exit' }
           sink.seen = {}
           [measure]
           queue = { at = 'seen', value = "queue('the lathe')" }
           busy = { at = 'seen', value = "busy('the lathe')" }
           free = { at = 'seen', value = "free('the lathe')" }
           inside = { at = 'seen', value = "inside('the lathe')" }
           op_busy = { at = 'seen', value = 'busy(op)' }
           op_free = { at = 'seen', value = 'free(op)' }"#,
    )
    .figures(&[
        ("queue.mean", 1.0),
        ("busy.mean", 2.0),
        ("free.mean", 0.0),
        ("inside.mean", 3.0),
        ("op_busy.mean", 2.0),
        ("op_free.mean", 3.0),
    ]);
}

#[test]
fn queue_leaves_out_those_whom_a_free_server_is_about_to_take() {
    timeline(
        "source.s = { times = [0, 0, 0, 0], to = [{ if = 'queue(a) < 1', to = 'a' }, { to = 'exit' }] }
         station.a = { servers = 2, time = 4, to = 'exit' }",
    )
    .exits("4 4 8 0");
}

#[test]
fn a_service_time_is_worked_out_when_service_starts() {
    timeline(
        "source.s = { times = [0, 0, 0], to = 'a' }
         station.a = { time = '1 + now', to = 'exit' }",
    )
    .exits("1 3 7");
}

#[test]
fn a_draw_is_made_once_in_each_replication() {
    let model = "draw.pace = { kind = 'uniform', min = 1, max = 2, key = 'k' }
         source.s = { times = [0, 0], to = 'd' }
         delay.d = { time = 'pace', to = 'exit' }";
    for replication in ["--replication 1", "--replication 2"] {
        let pace = flowsim(&format!("sample uniform --min 1 --max 2 --key k -n 1 {replication}"));
        timeline_with(model, replication).exits(&[pace.output().trim(); 2].join(" "));
    }
}

#[test]
fn an_attribute_that_was_never_set_names_the_entity_the_element_and_the_time() {
    let model = "source.s = { times = [0], set = { size = 1 }, to = 'lathe' }
         source.t = { times = [17], to = 'lathe' }
         station.lathe = { time = 'size', to = 'exit' }";
    run_text(model, "").assert_fails(1, &["size", "entity 4", "lathe", "17"]);
}

#[test]
fn a_negative_or_endless_time_names_where_it_was_met() {
    for time in ["10 - now", "1 / (17 - now)", "sqrt(10 - now)"] {
        let model = format!(
            "source.s = {{ times = [0, 17], to = 'lathe' }}
             station.lathe = {{ time = '{time}', to = 'exit' }}"
        );
        run_text(&model, "").assert_fails(1, &["entity 3", "lathe", "17", "replication 1"]);
    }
}

#[test]
fn a_scenario_merges_tables_but_replaces_distributions_and_destinations() {
    let model = "params.n = 1
         source.s = { times = [0, 0], to = 'a' }
         station.a = { servers = 'n', time = { kind = 'uniform', min = 2, max = 2 }, to = { in_turn = ['exit'] } }
         sink.other = {}
         [scenario.changed]
         n = 2
         a = { time = { kind = 'const', value = 5 }, to = { chance = { other = 1 } }, setup = { time = 1 } }";
    timeline(model).exits("2 4");
    timeline_with(model, "--scenario changed").exits("other@6 other@6");
    timeline_with(model, "--scenario changed --set n=1").exits("other@6 other@11");
}

#[test]
fn a_time_reads_the_wait_that_has_just_ended() {
    // They wait 0, 1 and 2.5.
    for wait in ["wait", "total_wait"] {
        timeline(&format!(
            "source.s = {{ times = [0, 0, 0.5], to = 'a' }}
             station.a = {{ time = '1 + {wait}', to = 'exit' }}"
        ))
        .exits("1 3 6.5");
    }
}

#[test]
fn a_time_that_comes_to_minus_zero_is_zero() {
    timeline("source.s = { times = [0], to = 'a' }\nstation.a = { time = '-now', to = 'exit' }")
        .exits("0");
}

#[test]
fn units_that_are_about_to_be_taken_count_as_busy() {
    // The probe comes at the same instant as three jobs, which will take the expert and two trainees.
    timeline(
        "resource = { expert.count = 1, trainee.count = 5 }
         source.s = { times = [1, 1, 1], to = 'work' }
         source.probe = { times = [1], set = { taken = 'busy(trainee)', left = 'free(trainee)' }, to = 'exit' }
         task.work = { time = 2, needs.any = ['expert', 'trainee'], to = 'exit' }",
    )
    .column("taken", "   2")
    .column("left", "   3");
}

#[test]
fn expressions_see_the_places_on_a_belt() {
    timeline(
        "source.s = { times = [0, 1], to = 'belt' }
         source.probe = { times = [2], set = { on = 'busy(belt)', left = 'free(belt)', waiting = 'queue(belt)' }, to = 'exit' }
         conveyor.belt = { length = 5, speed = 1, spacing = 1, to = 'exit' }",
    )
    .column("on", "  2")
    .column("left", "  3")
    .column("waiting", "  0");
}

#[test]
fn those_who_were_pre_empted_count_in_the_queue() {
    timeline(
        "source.s = { times = [0, 1], set.priority = '-now', to = 'a' }
         source.probe = { times = [2], set.seen = 'queue(a)', to = 'exit' }
         station.a = { time = 5, preempt = 'resume', to = 'exit' }",
    )
    .column("seen", "  1");
}

#[test]
fn a_unit_that_a_job_is_about_to_take_back_is_not_free() {
    // The set-up ends at 1, and the work then needs one of the three.
    timeline(
        "resource.op.count = 3
         source.s = { times = [0], to = 'a' }
         source.probe = { times = [1], set.seen = 'free(op)', to = 'exit' }
         station.a = { setup.time = 1, time = 5, needs = 'op', to = 'exit' }",
    )
    .column("seen", " 2");
}
