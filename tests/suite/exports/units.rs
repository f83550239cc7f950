//! Units that a file states, and times that look like numbers.

use super::{entities, fitted, numbers, on};

/// Each has 90 s and 120 s in the column `took`.
const IN_SECONDS: [&str; 10] = [
    "job,took (s)\na,90\nb,120\n",
    "job,Took [sec/piece]\na,90\nb,120\n",
    "job,took (ms)\na,90000\nb,120000\n",
    "job,took\n,s\na,90\nb,120\n",
    "job;took\n-;(in seconds)\na;90\nb;120\n",
    "job,took,unit\na,90,s\nb,2,min\n",
    "job,took,UoM\na,90,SEC\nb,2,MIN\n",
    "Call,Seconds,Total\njob,took,cost\na,90,1\nb,120,1\n",
    "job,took (mm:ss)\na,1:30\nb,2:00\n",
    "All times in seconds\n\njob,took\na,90\nb,120\n",
];

#[test]
fn every_reader_honours_a_stated_unit() {
    let model =
        |source: &str, rest: &str| format!("time_unit = 'min'\nsource.s = {{ {source} }}\n{rest}");
    for text in IN_SECONDS {
        assert_eq!(fitted(text, "--column took --unit min"), [(2, 1.75)], "{text}");
        let values = "{ kind = 'empirical', values = { file = 'f.csv', column = 'took' } }";
        let drawn = model(
            "every = 9, limit = 20, to = 'd'",
            &format!("delay.d = {{ time = {values}, to = 'exit' }}"),
        );
        let mut lengths: Vec<_> =
            numbers(&entities(&drawn, text), "exit").iter().map(|it| it % 9.0).collect();
        lengths.sort_by(f64::total_cmp);
        lengths.dedup();
        assert_eq!(lengths, [1.5, 2.0], "{text}");

        let route = "type.x.route = { file = 'f.csv', at = 'job', time = 'took' }\nstation = { a = {}, b = {} }";
        assert_eq!(
            numbers(&entities(&model("times = [0], type = 'x'", route), text), "exit"),
            [3.5],
            "{text}"
        );
        if !text.contains("mm:ss") {
            let listed = model("times = { file = 'f.csv', column = 'took' }, to = 'exit'", "");
            assert_eq!(numbers(&entities(&listed, text), "arrival"), [1.5, 2.0], "{text}");
        }
    }
    let schedule = on("t (h)\n0.25\n0.5\n1.5\n", "arrivals f.csv --cycle none");
    assert!(schedule.output().contains("rates = [2, 1]"));
}

#[test]
fn a_fit_keeps_the_files_unit_and_a_setting_may_not_contradict_it() {
    let pasted = on("duration_sec\n90\n90\n", "fit f.csv --format toml");
    assert!(pasted.output().contains("value = \"90s\""));
    on("t (s)\n1772582400\n", "arrivals f.csv").assert_fails(2, &["`--epoch unix`"]);
    on("t (h)\n1\n2\n", "arrivals f.csv --unit min").assert_fails(2, &["is in h", "`--unit min`"]);
    assert_eq!(fitted("time_min,time_max\n1,2\n3,4\n", "--column time_min --unit s"), [(2, 2.0)]);
}

#[test]
fn an_attribute_is_converted_only_if_it_is_surely_a_time() {
    let model = |time: &str| {
        format!(
            "time_unit = 'min'\nsource.s = {{ table = {{ file = 'f.csv' }}, to = 'd' }}\ndelay.d = {{ time = '{time}', to = 'exit' }}"
        )
    };
    let table = "time (h),Service (s),Length (m),wash_sec,qty_min\n1,90,3,30,4\n";
    for (time, exit) in
        [("service", 61.5), ("length", 63.0), ("wash_sec", 60.5), ("wash_sec / 60 * qty_min", 62.0)]
    {
        assert_eq!(numbers(&entities(&model(time), table), "exit"), [exit], "{time}");
    }
    entities(&model("wash_sec * 2"), table).assert_fails(2, &["`wash_sec / 60`"]);
    let unitless = model("service").replace("time_unit = 'min'", "");
    entities(&unitless, table).assert_fails(2, &["another unit", "time_unit"]);
    assert_eq!(numbers(&entities(&unitless, "time (s),service (s)\n5,7\n"), "exit"), [12.0]);
}

#[test]
fn compact_times_are_times_or_a_named_doubt() {
    let between = "--start a --end b --unit min";
    for rows in [
        "20260313085500,20260313090500\n20260313091000,20260313092000",
        "202603132355,202603140005\n202603130910,202603130920",
        "20260313T085500Z,20260313T090500Z\n20260313T091000+0100,20260313T082000Z",
        "20260313 0855,20260313_090500\n13.03.2026 0910,2026-03-13 09:20",
        "20260313085500.0,\"20,260,313,090,500\"\n20260313091000,20260313092000.0",
        "20260313085500+0100,20260313080500Z\n20260313091000.5-0500,20260313092000.5-0500",
        "0855,0905\n1255,1305",
        "0955,1005\n1255,1305",
        "085500,090500\n235500,000500",
    ] {
        assert_eq!(fitted(format!("a,b\n{rows}\n"), between), [(2, 10.0)], "{rows}");
    }
    for rows in [
        "855,905\n1255,1305",
        "08.55,09.05\n12.55,13.05",
        "260313085500,260313090500\n260313091000,260313092000",
    ] {
        let text = format!("a,b\n{rows}\n");
        on(&text, &format!("fit f.csv {between}"))
            .assert_fails(2, &["`--epoch compact` or `--epoch none`"]);
        assert_eq!(fitted(&text, &format!("{between} --epoch compact")), [(2, 10.0)]);
    }
    on("a,b\n2.02603E+13,2.02603E+13\n", &format!("fit f.csv {between}"))
        .assert_fails(2, &["lost digits"]);
    assert_eq!(fitted("a,b\n855,905\n", &format!("{between} --epoch none")), [(1, 50.0)]);
    assert_eq!(fitted("a,b\n100,130\n240,305\n", between), [(2, 47.5)]);
    assert_eq!(
        fitted("day,at\n20260313,2355\n20260314,5\n", "--time at --date day --gaps"),
        [(1, 10.0)]
    );
    on("at\n0855\n0910\n", "fit f.csv").assert_fails(2, &["`--gaps`", "`--epoch none`"]);
}

fn delay(time: &str) -> String {
    format!(
        "time_unit = 'min'\nsource.s = {{ table = {{ file = 'f.csv' }}, to = 'd' }}\ndelay.d = {{ time = '{time}', to = 'exit' }}"
    )
}

#[test]
fn an_expression_that_converts_a_column_is_not_converted_twice() {
    let table = "time,Took (s),Lead (days),work_days,age_days\n0,120,3,2,40\n";
    for (time, exit) in [
        ("took / 60", 2.0),
        ("(took + took) * 1s", 4.0),
        ("took + 120 / 60", 4.0),
        ("took / 60 + took / 60 + 2", 6.0),
        ("took * (1 / 60)", 2.0),
        ("took / (60 * 0.5)", 4.0),
        ("1 / (3600 / took) * 60", 2.0),
        ("took * 1.5 + 1", 4.0),
        ("2 + work_days / 4", 2.5),
        ("lead * 480", 1440.0),
        ("work_days * 480", 960.0),
        ("if(age_days > 30, 5, 2)", 5.0),
        ("if(lead > 2d, 5, 2)", 5.0),
    ] {
        assert_eq!(numbers(&entities(&delay(time), table), "exit"), [exit], "{time}");
    }
    entities(&delay("if(lead > 4, 5, 2)"), table).assert_fails(2, &["`4d`"]);
    entities(&delay("took / 48"), table).assert_fails(2, &["`took / 60`", "`(-)`"]);
}

#[test]
fn what_only_looks_like_a_unit_is_none() {
    for table in [
        "time,business_unit,n\n10,D,2\n",
        "time,n,unit\n10,2,H\n",
        "time,n,unit\n10,2,MS\n99,2,ICU\n",
        "time,N (m/s)\n10,2\n",
        "time,N (H)\n10,2\n",
        "time,n(s)\n10,2\n",
        "time,n (last 7 days)\n10,2\n",
    ] {
        assert_eq!(numbers(&entities(&delay("n"), table), "exit")[0], 12.0, "{table}");
    }
    let wards = "unit,stay\nA,12\nD,11\nD,13\n";
    assert_eq!(fitted(wards, "--column stay --where unit=D --unit min"), [(2, 12.0)]);
    for header in ["Hour(s)", "Time (std hrs)", "Time (hrs each)", "Time(h)", "Study\n\nbillhours"]
    {
        assert_eq!(fitted(format!("{header}\n1\n3\n"), "--unit min"), [(2, 120.0)], "{header}");
    }
    for header in ["took (working days)", "took (1/100 min)"] {
        on(format!("{header}\n1\n3\n"), "fit f.csv")
            .assert_fails(2, &["whose length is not known"]);
    }
}

#[test]
fn one_unit_may_be_stated_for_several_columns() {
    let model = "time_unit = 'min'
        station.saw = {}
        source.s = { times = [0], type = 'x' }
        type.x.route = { file = 'f.csv', time = 'prep + run * qty' }";
    for sheet in [
        "at,Prep,Run,Qty,Unit\nsaw,60,30,10,s\n",
        "at,Prep,Run,Unit,Qty\nsaw,60,30,s,10\n",
        "All times in seconds\n\nat,Prep,Run,Qty\nsaw,60,30,10\n",
        "at,Time in seconds,,\n,Prep,Run,Qty\nsaw,60,30,10\n",
    ] {
        assert_eq!(numbers(&entities(model, sheet), "exit"), [6.0], "{sheet}");
    }
    let folder = super::Folder::with(&[("m.toml", model)]);
    folder.write("f.csv", super::workbook("at,Prep,Run,Qty\n,s,,\nsaw,60,30,10", &["B2:C2"]));
    assert_eq!(numbers(&folder.entities(), "exit"), [6.0]);
    let unknown = "All times in seconds\n\nat,Prep,Run,Qty,Other\nsaw,60,30,10,5\n";
    entities(&model.replace("qty", "other"), unknown)
        .assert_fails(2, &["`other` may be in another unit"]);
    let mixed = model.replace(", time = 'prep + run * qty'", "");
    entities(&mixed, "at,time (s)\nsaw,120\nsaw,60*2\n").assert_fails(2, &["row 3", "`90s`"]);
}

#[test]
fn compact_times_are_judged_by_their_whole_column() {
    let log = "at,shift\n0855,day\n0930,day\n2305,night\n2350,night\n0020,night\n";
    assert_eq!(fitted(log, "--time at --gaps --by shift"), [(1, 35.0), (2, 37.5)]);
    let minutes = "op,start,end\na,500,510\nb,670,690\n";
    assert_eq!(fitted(minutes, "--start start --end end --by op"), [(1, 10.0), (1, 20.0)]);

    let exits = |table: &str| numbers(&entities(&delay("min(due - now, 9999)"), table), "exit");
    assert_eq!(exits("time,due\n0855,0930\n1010,1730\n"), [570.0, 1050.0]);
    assert_eq!(
        exits("time,due\n20260313085500,20260314\n20260313085500,99991231\n"),
        [905.0, 9999.0]
    );
}

#[test]
fn a_study_is_another_once_its_row_of_units_has_changed() {
    let folder =
        super::Folder::with(&[("m.toml", &delay("took")), ("f.csv", "time,took\nmin,s\n1,90\n")]);
    folder.run("run m.toml --quiet --out study").output();
    folder.write("f.csv", "time,took\nmin,h\n1,90\n");
    folder.run("run m.toml --quiet --out study").assert_fails(2, &["--force"]);
}

#[test]
fn digits_with_the_day_first_need_their_order() {
    let stays = "a,b\n03022026,05022026\n1032026,5032026\n";
    on(stays, "fit f.csv --start a --end b").assert_fails(2, &["`--epoch compact`"]);
    on(stays, "fit f.csv --start a --end b --epoch compact").assert_fails(2, &["`--dates dmy`"]);
    assert_eq!(fitted(stays, "--start a --end b --dates dmy --unit d"), [(2, 3.0)]);
    let decimals = "a;b\n8,55;9,05\n9,50;10,10\n11,45;12,15\n";
    on(decimals, "fit f.csv --start a --end b").assert_fails(2, &["`--epoch compact`"]);
    assert_eq!(numbers(&entities(&delay("1"), "time\n600\n1250\n"), "arrival"), [600.0, 1250.0]);
}

#[test]
fn rates_are_for_the_time_that_their_header_states() {
    let model = |per: &str| {
        format!(
            "time_unit = 'min'\nsource.s = {{ to = 'exit', schedule = {{ block = 1, per = '{per}', rates = {{ file = 'f.csv' }} }} }}"
        )
    };
    entities(&model("1min"), "Rate (calls/h)\n60\n").assert_fails(2, &["`per = 60`"]);
    entities(&model("1h"), "Rate (calls/h)\n60\n").output();
}
