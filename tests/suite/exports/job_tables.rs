//! A source's table keeps every column.

use super::{Folder, column, entities, numbers};

const ORDERS: &str = "job,released,due,zone,qty
J1,2026-03-02 08:00,2026-03-02 12:00,near,10
J2,2026-03-02 08:00,2026-03-02 09:00,far,20
J3,2026-03-02 08:00,2026-03-02 10:00,NEAR ,30
";

fn mill(keys: &str) -> String {
    format!(
        "time_unit = 'min'
         source.jobs = {{ table = {{ file = 'f.csv', time = 'released' }}, to = 'mill' }}
         station.mill = {{ to = 'exit', {keys} }}"
    )
}

#[test]
fn due_dates_are_times_of_the_run_and_rows_keep_their_names() {
    let folder =
        Folder::with(&[("m.toml", &mill("time = 'qty', order = 'due'")), ("f.csv", ORDERS)]);
    let listed = folder.entities();
    assert_eq!(column(&listed, "job"), ["J2", "J3", "J1"]);
    assert_eq!(numbers(&listed, "exit"), [20.0, 50.0, 60.0]);
    assert_eq!(numbers(&listed, "due"), [60.0, 120.0, 240.0]);
    assert_eq!(column(&listed, "zone"), ["far", "NEAR", "near"]);
    let trace = folder.run("run m.toml --quiet --trace -");
    let named = column(&trace, "event").into_iter().zip(column(&trace, "job"));
    let started: Vec<_> = named.filter(|row| row.0 == "started").map(|row| row.1).collect();
    assert_eq!(started, ["J2", "J3", "J1"]);
}

#[test]
fn text_compares_in_any_case_and_is_no_number() {
    let by_zone = |time: &str| entities(&mill(&format!("servers = 3, time = \"{time}\"")), ORDERS);
    assert_eq!(numbers(&by_zone("if(zone == 'near', 1, 5)"), "exit"), [1.0, 1.0, 5.0]);
    assert!(by_zone("if(zone == 'naer', 1, 5)").stderr.contains("no row has `naer`"));
    by_zone("zone * 2").assert_fails(2, &["row 2", "`near`", "a number is needed"]);
    entities(&mill("time = 1, order = 'zone'"), ORDERS).assert_fails(2, &["a number is needed"]);
    // Set-ups before `near` and before `far`, and none between `near` and `NEAR`.
    let changes = mill("time = 1, order = 'qty % 20', setup = { time = 10, when = 'zone' }");
    let jobs = ORDERS.replace(",20\n", ",39\n");
    assert_eq!(numbers(&entities(&changes, &jobs), "exit"), [11.0, 12.0, 23.0]);
}

#[test]
fn codes_flags_and_gaps_mean_what_they_show() {
    let table = "order no,released,part,rush,due,remark
007,0,4711,TRUE,5,\"=1+1, \"\"x\"\"\"
7,0,A-12,false,,
12345678901234567890,0,0815,False,3,late
";
    let run = |time: &str| entities(&mill(&format!("servers = 3, time = \"{time}\"")), table);
    let listed = run("1");
    assert_eq!(column(&listed, "order_no"), ["007", "7", "12345678901234567890"]);
    assert_eq!(column(&listed, "remark"), ["'=1+1, \"x\"", "", "late"]);
    for (time, exits) in [
        ("if(part == '4711', 9, 1) + (part == '0815')", [1.0, 2.0, 9.0]),
        ("if(rush, 9, 1) + (order_no == '007')", [1.0, 1.0, 10.0]),
        ("if(due == '', 9, due)", [3.0, 5.0, 9.0]),
    ] {
        assert_eq!(numbers(&run(time), "exit"), exits, "{time}");
    }
    run("due").assert_fails(1, &["such as that in row 3", "never set"]);
    run("part").assert_fails(2, &["row 3", "`A-12` is not a number"]);
}

#[test]
fn a_column_in_doubt_matters_only_where_it_is_read() {
    let table = "released,due\n2026-03-02 08:00,03/04/2026\n";
    let unread = entities(&mill("time = 1"), table);
    assert_eq!(column(&unread, "due"), ["03/04/2026"]);
    assert!(unread.stderr.contains("`due` is kept as text"));
    entities(&mill("time = 1, order = 'due'"), table).assert_fails(2, &["`dates = \"dmy\"`"]);

    let clocks = "released,due\n08:30,12:00\n";
    let model = format!("run.start = '08:00'\n{}", mill("time = 1, order = 'due'"));
    entities(&model, clocks).assert_fails(2, &["`colons = \"clock\"`"]);
    let told = model.replace("time = 'released'", "time = 'released', colons = 'clock'");
    assert_eq!(numbers(&entities(&told, clocks), "due"), [240.0]);
}

#[test]
fn dates_may_be_numbers_or_stand_in_a_column_of_their_own() {
    let model = mill("time = 1");
    let compact = entities(
        &mill("time = 1, order = 'due + qty'"),
        "released,due,qty\n20260302080000,20260303,20260\n",
    );
    assert_eq!([numbers(&compact, "due"), numbers(&compact, "qty")], [[960.0], [20260.0]]);

    let days = "day,released\n2026-03-02,09:00\n2026-03-03,08:00\n";
    entities(&model, days).assert_fails(2, &["`date = \"day\"`"]);
    let dated = model.replace("time = 'released'", "time = 'released', date = 'day'");
    assert_eq!(numbers(&entities(&dated, days), "arrival"), [0.0, 23.0 * 60.0]);
}

#[test]
fn arrivals_keep_their_time_of_day_when_the_clocks_change() {
    let model = "time_unit = 'h'
        calendar.day.open = 'Mon-Fri 08:00-16:00'
        source.s = { table = { file = 'f.csv', time = 'at' }, to = 'desk' }
        station.desk = { time = '5min', calendar = 'day', to = 'exit' }";
    for (rows, arrivals) in [
        ("2026-03-27T08:00:00+01:00\n2026-03-30T08:00:00+02:00", [104.0, 176.0]),
        ("2026-10-30T08:00:00-04:00\n2026-11-02T08:00:00-05:00", [104.0, 176.0]),
        // New York's 08:00 is London's 13:00.
        ("2026-01-05T08:00:00Z\n2026-01-05T08:00:00-05:00", [8.0, 13.0]),
    ] {
        let listed = entities(model, &format!("at\n{rows}\n"));
        assert_eq!(numbers(&listed, "arrival"), arrivals, "{rows}");
        assert_eq!(numbers(&listed, "total_wait"), [0.0, 0.0]);
    }
}

#[test]
fn sources_share_one_time_0_and_parts_their_originals_name() {
    let model = "time_unit = 'h'
        source.a = { table = { file = 'f.csv', time = 'at', where = 'line=a' }, to = 'cut' }
        source.b = { times = { file = 'f.csv', column = 'at', where = 'line=b' }, to = 'exit' }
        split.cut.into = [{ count = 2, to = 'exit' }]";
    let log = "id,at,line\nx,2026-03-02 10:00,a\ny,2026-03-02 08:00,b\n";
    let folder = Folder::with(&[("m.toml", model), ("f.csv", log)]);
    assert_eq!(numbers(&folder.entities(), "arrival"), [0.0, 2.0]);
    let trace = folder.run("run m.toml --quiet --trace -");
    let named = column(&trace, "event").into_iter().zip(column(&trace, "id"));
    assert_eq!(named.filter(|row| *row == ("emerged".into(), "x".into())).count(), 2);
}

#[test]
fn each_scenario_reads_the_text_that_it_needs() {
    let model = mill("servers = 3, time = \"if(zone == 'near', 1, 4)\"")
        + "\nscenario.far.mill.time = \"if(zone == 'far', 1, 7)\"\nscenario.one.mill.time = \"if(job == 'j1', 3, 9)\"";
    let swept = Folder::with(&[("m.toml", &model), ("f.csv", ORDERS)])
        .run("sweep m.toml --quiet --entities -");
    assert_eq!(numbers(&swept, "exit"), [1.0, 1.0, 4.0, 1.0, 7.0, 7.0, 3.0, 9.0, 9.0]);
}

#[test]
fn a_comparison_that_could_never_hold_is_an_error() {
    let table = "released,size,rush\n0,1.0,Yes\n1,2.0,No\n2,n/a,No\n";
    entities(&mill("time = 'if(size == 1, 1, 2)'"), table)
        .assert_fails(2, &["`n/a` is not a number"]);
    entities(&mill("time = 'if(rush == true, 1, 2)'"), table).assert_fails(2, &["`Yes`"]);
}

#[test]
fn a_due_time_is_on_the_clock_and_the_day_of_its_row() {
    let model = format!("run.start = '00:00'\n{}", mill("time = 1, order = 'due_time'"));
    let due = |model: &str, table: &str| numbers(&entities(model, table), "due_time");
    let night = "released,due time\n2026-03-02 22:00,23:30:00\n2026-03-02 22:01,23:45:00\n2026-03-02 22:02,01:00:00\n";
    entities(&model, night).assert_fails(2, &["`colons = \"clock\"`"]);
    let told = model.replace("time = 'released'", "time = 'released', colons = 'clock'");
    assert_eq!(due(&told, night), [1410.0, 1425.0, 1500.0]);
    assert_eq!(
        due(&model, "released,due date,due time\n2026-03-02 22:00,2026-03-04,08:00\n"),
        [3360.0]
    );
    assert_eq!(
        due(&model, "released,due time\n2026-03-02T08:00+01:00,2026-03-02T09:00Z\n"),
        [600.0]
    );
    assert_eq!(
        due(&model, "released,due time\n2026-03-28T08:00+01:00,2026-03-29T08:00+02:00\n"),
        [1920.0]
    );
}

#[test]
fn an_assembly_has_the_name_of_its_part() {
    let model = "source.kits = { table = { file = 'f.csv' }, type = 'kit', to = 'x' }
        source.boxes = { times = [0], type = 'box', to = 'x' }
        assemble.x = { parts = { kit = 1, box = 1 }, makes = 'set', to = 'exit' }";
    assert_eq!(column(&entities(model, "order,time\n0042,5\n"), "order"), ["0042", "0042"]);
}
