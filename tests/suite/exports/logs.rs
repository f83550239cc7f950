//! `fit` on logs: pairs of rows, gaps, closed hours and groups.

use super::{Folder, fitted, numbers, on};

const PAIRED: &str = "--time at --case job --lifecycle event";

fn events(rows: &str) -> String {
    let row = |row: &str| row.trim().replace(' ', ",").replace('@', "2026-03-02 ") + "\n";
    "job,step,event,at\n".to_owned() + &rows.split(';').map(row).collect::<String>()
}

fn listed(data: &str, flags: &str) -> String {
    on(data, &format!("fit f.csv --unit min --format toml {flags}")).output().to_owned()
}

#[test]
fn starts_and_ends_are_paired_in_any_order() {
    let log = events(
        "1 saw start @08:00; 1 saw end @08:10; 2 saw start @08:15; 3 saw start @08:20; 2 saw end @08:27;
         3 saw end @08:28; 4 saw start @09:00; 4 saw end @09:15",
    );
    let (header, rows) = log.split_once('\n').unwrap();
    let reversed = format!("{header}\n{}", rows.lines().rev().collect::<Vec<_>>().join("\n"));
    let respelt = log.replace("start", "TRACK_IN").replace("end", "Complete");
    for log in [&log, &reversed, &respelt] {
        assert!(listed(log, PAIRED).contains("values = [8, 10, 12, 15]"), "{log}");
    }
    let own_words = log.replace("start", "10").replace("end", "20");
    on(&own_words, &format!("fit f.csv {PAIRED}")).assert_fails(2, &["row 2", "--states"]);
    assert_eq!(fitted(own_words, &format!("{PAIRED} --states 10,20")), [(4, 11.25)]);
}

#[test]
fn steps_side_by_side_pauses_and_ties_are_told_apart() {
    let log = events(
        "1 saw start @08:00; 1 wash start @08:05; 1 wash end @08:06; 1 saw suspend @08:10; 1 saw resume @08:40;
         1 saw start @08:45; 1 saw end @08:45; 1 saw end @08:49; 2 saw end @09:00; 2 saw start @09:00",
    );
    assert!(listed(&log, PAIRED).contains("values = [0, 1, 4, 15]"));
    on(log.replace("step", "what"), &format!("fit f.csv {PAIRED}"))
        .assert_fails(2, &["row 3", "starts again", "`--case job,COLUMN`"]);
    assert_eq!(
        fitted(log.replace("step", "what"), "--time at --case job,what --lifecycle event"),
        [(4, 5.0)]
    );
}

#[test]
fn rows_with_no_partner_are_left_out_with_a_caution() {
    let log = events(
        "1 a end @08:00; 2 a start @08:01; 2 a end @08:04; 3 a start @08:05; 4 a start @08:06; 4 a abort @08:07",
    );
    assert_eq!(fitted(&log, PAIRED), [(1, 3.0)]);
    let cautions = on(&log, &format!("fit f.csv {PAIRED}")).stderr;
    for phrase in ["no start (1, such as row 2)", "no end (1, such as row 5)", "aborted (1"] {
        assert!(cautions.contains(phrase), "{cautions}");
    }
    on(events("1 a end @08:00"), &format!("fit f.csv {PAIRED}"))
        .assert_fails(2, &["nothing to fit"]);
}

#[test]
fn times_of_day_give_gaps_and_not_durations() {
    let times = ["08:00:00", "08:20:00", "09:00:00", "09:10:00", "10:00:00"];
    let log = format!("day,time\n{}", times.map(|time| format!("2026-03-02,{time}\n")).concat());
    on(&log, "fit f.csv --column time").assert_fails(2, &["`--gaps`"]);
    assert!(
        listed(&log, "--column time --gaps")
            .contains("every = { kind = \"empirical\", values = [10, 20, 40, 50] }")
    );
    assert_eq!(fitted(&log, "--column time --colons h:mm"), [(5, 534.0)]);
    assert_eq!(fitted("time\n0:01:00\n0:02:00\n0:03:00\n0:04:00\n0:05:00\n", ""), [(5, 3.0)]);

    let two_days = log + "2026-03-03,10:30:00\n";
    on(&two_days, "fit f.csv --time time --gaps").assert_fails(2, &["`--date day`"]);
    assert_eq!(fitted(&two_days, "--time time --gaps --date day"), [(5, 26.5 * 60.0 / 5.0)]);
    assert_eq!(fitted("at\n23:50\n00:10\n", "--gaps"), [(1, 20.0)]);
    assert_eq!(
        fitted("down,up\n10,12\n50,55\n20,25\n", "--start down --end up --gaps"),
        [(2, 16.5)]
    );
}

#[test]
fn closed_hours_are_taken_out_or_pointed_at() {
    let log = "began,ended
2026-03-02 08:00,2026-03-02 10:00
2026-03-02 11:00,2026-03-02 13:00
2026-03-02 15:00,2026-03-03 09:00
2026-03-04 09:00,2026-03-04 11:00
2026-03-05 13:00,2026-03-05 15:00
2026-03-06 15:30,2026-03-09 09:30
";
    let between = "--start began --end ended";
    let open = format!("{between} --open 'Mon-Fri 08:00-16:00'");
    assert!(listed(log, &open).contains("kind = \"const\", value = 120"));
    assert_eq!(fitted(log, &format!("{open} --closed 12:00-12:30")), [(6, 115.0)]);
    // From 13:00 to 15:00, from 09:00 on Tuesday to 09:00 on Wednesday, and so on.
    assert_eq!(
        fitted(log, &format!("{open} --gaps")),
        [(5, (1.0 + 2.0 + 8.0 + 10.0 + 8.5) * 12.0)]
    );
    assert!(
        on(log, &format!("fit f.csv {between}"))
            .stderr
            .contains("(2 of 6) span the hours from 15:30 to 08:00")
    );

    let around_the_clock: String = (0..48)
        .map(|hour| format!("{},{}\n", 1_772_400_000 + hour * 3600, 1_772_430_000 + hour * 3600))
        .collect();
    let finished = on(around_the_clock, "fit f.csv --start 1 --end 2 --epoch unix --separator ,");
    assert!(!finished.output().is_empty() && !finished.stderr.contains("span the hours"));
    // The night on which the clocks go forward has 7 hours.
    let night = "began,ended\n2026-03-28T22:00+01:00,2026-03-29T06:00+02:00\n";
    assert_eq!(fitted(night, &format!("{between} --open 22:00-06:00")), [(1, 420.0)]);
}

#[test]
fn every_groups_fit_is_ready_to_paste() {
    let log = "machine,part,took (min)\nsaw,\"a \"\"b\"\"\",4\nsaw,c,6\nSaw,C,6\ndrill,c,9\n";
    assert_eq!(fitted(log, "--column took --by machine,part"), [(1, 9.0), (1, 4.0), (2, 6.0)]);
    let pasted = on(log, "fit f.csv --column took --by machine --by part --format toml");
    let model = r#"time_unit = 's'
        source.s = { times = [0], type = 'x' }
        delay.d = {}
        type.x.route = [{ at = 'd', time = 'drill/c' }, { at = 'd', time = 'saw/a "b"' }, { at = 'd', time = "'saw/c' * 2" }]
        "#;
    let folder = Folder::with(&[("m.toml", &format!("{model}{}", pasted.output()))]);
    assert_eq!(numbers(&folder.entities(), "exit"), [25.0 * 60.0]);
}

#[test]
fn a_start_and_an_end_may_each_have_a_column_of_dates() {
    let rows = "2026-03-06,22:00,2026-03-09,01:00\n2026-03-09,08:00,2026-03-09,09:00\n";
    let named = format!("Start date,Start time,End date,End time\n{rows}");
    assert_eq!(fitted(named, "--start start_time --end end_time"), [(2, 26.0 * 60.0)]);
    assert_eq!(
        fitted(format!("a,b,c,d\n{rows}"), "--start b --end d --date a,c"),
        [(2, 26.0 * 60.0)]
    );
}
