use crate::timeline::{Timeline, timeline};

#[track_caller]
fn in_hours(model: &str) -> Timeline {
    timeline(&format!("time_unit = 'h'\n{model}"))
}

#[test]
fn work_at_closing_is_finished_as_overtime_or_suspended() {
    let model = |at_close| {
        format!(
            "run.until = 48
             calendar.day = {{ open = ['06:00-14:00'] }}
             source.s = {{ times = [0, 0], to = 'a' }}
             station.a = {{ time = 5, calendar = 'day', at_close = '{at_close}', to = 'exit' }}"
        )
    };
    in_hours(&model("finish"))
        .exits("11 16")
        .shares("a", "busy=10 idle=8 closed=30")
        .figures(&[("a.overtime", 2.0), ("a.utilization", 10.0 / 18.0)]);
    in_hours(&model("suspend"))
        .exits("11 32")
        .shares("a", "busy=10 idle=6 closed=32")
        .figures(&[("a.utilization", 10.0 / 16.0)]);
}

#[test]
fn a_calendar_has_days_nights_and_breaks() {
    // From Friday noon: open 0-1 and 1.5-2, then Saturday night 34-42, then Monday from 66.
    in_hours(
        "run.start = 'Fri 12:00'
         calendar.c = { open = ['Mon-Fri 06:00-14:00', 'Sat 22:00-06:00'], closed = ['13:00-13:30'] }
         source.s = { times = [0, 0, 0], to = 'a' }
         station.a = { time = { kind = 'sequence', values = [1.25, 1, 8] }, calendar = 'c', at_close = 'suspend', to = 'exit' }",
    )
    .exits("1.75 34.75 66.75");
}

#[test]
fn sunday_s_night_shift_is_open_as_the_week_begins() {
    in_hours(
        "calendar.c = { open = ['Sun 22:00-06:00'] }
         source.s = { times = [0, 7], to = 'a' }
         station.a = { time = 1, calendar = 'c', to = 'exit' }",
    )
    .exits("1 167");
}

#[test]
fn spans_that_touch_or_overlap_are_one() {
    in_hours(
        "calendar.c = { open = ['00:00-08:00', '08:00-16:00', '12:00-24:00'] }
         source.s = { times = [0], to = 'a' }
         station.a = { time = 200, calendar = 'c', at_close = 'suspend', to = 'exit' }",
    )
    .exits("200")
    .times("a", "interrupted", "");
}

#[test]
fn a_source_s_clock_runs_only_while_it_is_open() {
    in_hours(
        "calendar.c = { open = ['06:00-14:00'] }
         source.s = { every = 3, limit = 4, calendar = 'c', to = 'exit' }",
    )
    .exits("9 12 31 34");
}

#[test]
fn a_roster_keeps_its_last_count_or_repeats() {
    let model = |repeat| {
        format!(
            "source.s = {{ times = [0], batch = 7, to = 'a' }}
             station.a = {{ time = 2, servers = {{ block = 2, counts = [1, 2], repeat = {repeat} }}, to = 'exit' }}"
        )
    };
    timeline(&model(false)).exits("2 4 4 6 6 8 8").shares("a", "busy=14 closed=2");
    timeline(&model(true)).exits("2 4 4 6 8 8 10").figures(&[("a.utilization", 1.0)]);
}

#[test]
fn an_idle_server_goes_home_before_a_busy_one() {
    // Whichever server has the long job, nobody works overtime and it is not suspended.
    for times in ["[1, 8]", "[8, 1]"] {
        timeline(&format!(
            "source.s = {{ times = [0, 0], to = 'a' }}
             [station.a]
             time = {{ kind = 'sequence', values = {times} }}
             servers = {{ block = 5, counts = [2, 1] }}
             at_close = 'suspend'
             to = 'exit'"
        ))
        .shares("a", "busy=9 idle=4 closed=3");
    }
}

#[test]
fn a_server_on_overtime_counts_against_the_next_shift() {
    // From 5 the shift is of one: the third job starts only when both others are done.
    timeline(
        "source.s = { times = [0, 2, 3], to = 'a' }
         station.a = { time = 6, servers = { block = 5, counts = [2, 1] }, to = 'exit' }",
    )
    .exits("6 8 14")
    .figures(&[("a.overtime", 1.0), ("a.utilization", 18.0 / 20.0)]);
}

#[test]
fn a_suspended_job_goes_on_when_the_smaller_shift_has_a_server_free() {
    timeline(
        "source.s = { times = [0, 0], to = 'a' }
         station.a = { time = 6, servers = { block = 5, counts = [2, 1] }, at_close = 'suspend', to = 'exit' }",
    )
    .times("a", "finished", "6 7");
}

#[test]
fn a_resource_keeps_hours_too() {
    let model = |at_close| {
        format!(
            "resource.op = {{ count = {{ block = 4, counts = [1, 0, 1] }}, at_close = '{at_close}' }}
             source.s = {{ times = [0, 0], to = 'a' }}
             station.a = {{ time = 5, needs = 'op', to = 'exit' }}"
        )
    };
    timeline(&model("finish"))
        .exits("5 13")
        .shares("op", "busy=10 closed=3")
        .shares("a", "busy=10 waiting=3")
        .figures(&[("op.overtime", 1.0), ("op.utilization", 1.0)]);
    timeline(&model("suspend")).exits("9 14").shares("op", "busy=10 closed=4");
}

#[test]
fn repairs_go_on_while_closed_if_the_crew_is_there() {
    let model = |fitter| {
        format!(
            "resource.fitter = {{ {fitter} }}
             source.s = {{ times = [0], to = 'a' }}
             [station.a]
             time = 4
             servers = {{ block = 5, counts = [1, 0, 1] }}
             at_close = 'suspend'
             breakdown = {{ uptime = 3, repair = 4, needs = 'fitter' }}
             to = 'exit'"
        )
    };
    timeline(&model(""))
        .exits("11")
        .shares("a", "busy=4 down=4 closed=3")
        .figures(&[("a.utilization", 4.0 / 6.0)]);
    timeline(&model("count = { block = 5, counts = [1, 0, 1] }, at_close = 'suspend'"))
        .exits("13")
        .shares("a", "busy=4 down=9");
}
