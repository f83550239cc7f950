//! `arrivals` on exports: extra rows, rare kinds, and the days on which clocks change.

use super::{numbers, on};

#[track_caller]
fn rates(data: &str, flags: &str) -> Vec<f64> {
    let finished = on(data, &format!("arrivals f.csv --format csv {flags}"));
    super::column(&finished, "rate").iter().filter_map(|rate| rate.parse().ok()).collect()
}

#[test]
fn time_that_periods_share_counts_once() {
    let log = |rows: &str| -> String {
        let row = |row: &str| format!("2026-03-02 08:{}\n", row.replace('=', ","));
        "at,made\n".to_owned() + &rows.split(' ').map(row).collect::<String>()
    };
    for rows in [
        "00:00=10 05:00=4 07:10=0 07:40=6 10:00=10 15:00=7 18:20=3 20:00=10 25:00=10",
        "00:00=10 05:00=10 10:00=10 15:00=10 20:00=10 25:00=5 27:30=5",
        "00:00=10 04:58=10 09:58=10 14:58=10 19:58=10 24:58=10",
    ] {
        let rates =
            rates(&log(rows), "--time at --count made --period 5min --block 30min --cycle none");
        assert!(matches!(rates[..], [rate] if (rate - 120.0).abs() < 0.2), "{rows}: {rates:?}");
    }
}

/// Four common rows on each of 30 days from Monday 5 January, and the `rare` ones.
fn month(rare: &str) -> String {
    let day = |day: u32| {
        if day < 27 {
            format!("2026-01-{:02}", day + 5)
        } else {
            format!("2026-02-{:02}", day - 26)
        }
    };
    let row = |index: u32| {
        format!("{} {:02}:00,common,{}\n", day(index / 4), index % 4 * 6, index / 4 % 7)
    };
    "t,kind,weekday\n".to_owned() + &(0..120).map(row).collect::<String>() + rare
}

#[test]
fn a_rare_kind_was_observed_for_as_long_as_the_whole_file() {
    let burst: String =
        (10..22).map(|minute| format!("2026-01-20 09:{minute}:07,rare,1\n")).collect();
    for (rare, count) in
        [("2026-01-20 09:00,rare,1\nn/a,void,1\n1900-01-01,void,1\n", 1.0), (&burst, 12.0)]
    {
        let flags = "--time t --where kind=rare --block 1d --count none";
        assert_eq!(rates(&month(rare), flags), [count / 720.0]);
    }
    let mondays = "--time t --where weekday=0 --block 1d --count none";
    assert_eq!(rates(&month(""), mondays), [4.0 / 24.0]);

    let hours =
        (0..24).map(|hour| format!("2026-03-02 {hour:02}:00,common,9\n")).collect::<String>();
    let by_kind = format!("t,kind,n\n{hours}2026-03-02 03:00,rare,2\n2026-03-02 17:00,rare,1\n");
    assert_eq!(rates(&by_kind, "--time t --count n --where kind=rare --block 1d"), [3.0 / 24.0]);
}

#[test]
fn rows_that_come_like_clockwork_may_be_counts() {
    let log = "DateTime,Calls\n2003-03-03T07:00:00Z,111\n2003-03-03T07:30:00Z,113\n2003-03-03T08:00:00Z,76\n2003-03-03T08:30:00Z,80\n";
    on(log, "arrivals f.csv --time DateTime").assert_fails(2, &["every 30min", "`--count Calls`"]);
    assert_eq!(rates(log, "--time DateTime --count Calls"), [224.0, 156.0]);
    assert_eq!(rates(log, "--time DateTime --count none"), [2.0, 2.0]);
    assert_eq!(rates("at,no\n08:00,1\n08:30,2\n09:00,3\n09:30,4\n", "--time at"), [2.0, 2.0]);
}

#[test]
fn a_steady_rate_is_steady_on_the_days_when_clocks_change() {
    use jiff::{Timestamp, tz::Offset};
    for (midnight, change, [before, after]) in [
        ("2026-03-27T23:00Z", "2026-03-29T01:00Z", [1, 2]),
        ("2026-10-23T22:00Z", "2026-10-25T01:00Z", [2, 1]),
        ("2026-03-07T05:00Z", "2026-03-08T07:00Z", [-5, -4]),
        ("2026-10-31T04:00Z", "2026-11-01T06:00Z", [-4, -5]),
    ] {
        let [midnight, change] =
            [midnight, change].map(|it| it.parse::<Timestamp>().unwrap().as_second());
        let log = |step: usize, rest: &str| -> String {
            let row = |second: i64| {
                let offset = Offset::constant(if second < change { before } else { after });
                format!(
                    "{}{rest}\n",
                    Timestamp::from_second(second).unwrap().display_with_offset(offset)
                )
            };
            let end = midnight + 3600 * (72 + i64::from(before - after));
            (midnight..end).step_by(step).map(row).collect()
        };
        assert_eq!(rates(&log(900, ""), ""), [4.0; 24], "{midnight}");
        assert_eq!(rates(&log(900, ""), "--block 1d --cycle none"), [4.0; 3]);
        let counted = on(log(1800, ",2"), "arrivals f.csv --time 1 --count 2 --format csv");
        assert_eq!(numbers(&counted, "rate"), [4.0; 24]);
        assert!(!counted.stderr.contains("missing"), "{}", counted.stderr);
    }
}

#[test]
fn a_period_may_be_given_by_its_hour_its_weekday_or_its_ends() {
    let hours = "Date,Hour,Count\n2026-03-02,6,10\n2026-03-02,7,20\n";
    let schedule = on(hours, "arrivals f.csv --date date --time hour --count count");
    assert!(schedule.output().contains("rates = [0, 0, 0, 0, 0, 0, 10, 20, 0,"));
    let weekdays = "Day,Time,Count\nMon,07:00,20\nMon,08:00,40\nTue,07:00,10\n";
    assert_eq!(rates(weekdays, "--date day --time time --count count"), [20.0, 40.0, 10.0]);
    let periods = "Period,Count\n06:00-08:00,20\n08:00-11:59,40\n12:00-13:00,10\n";
    assert_eq!(rates(periods, "--time period --count count"), [10.0; 7]);
}

#[test]
fn counts_are_noticed_among_gaps_and_late_stamps_and_other_numbers_are_not() {
    for rows in [
        "08:00,4\n08:15,7\n08:45,2\n09:30,5\n09:45,9\n",
        "08:00:02,32\n08:15:03,31\n08:30:00,40\n08:45:01,28\n",
        "08:00,4\n09:00,-\n10:00,2\n11:00,5\n",
    ] {
        on(format!("at,calls\n{rows}"), "arrivals f.csv --time at")
            .assert_fails(2, &["`--count calls`"]);
    }
    let appointments = "at,age,Weight (kg)\n08:00,40,70\n08:30,71,82\n09:00,12,35\n09:30,55,90\n";
    assert_eq!(rates(appointments, "--time at"), [2.0, 2.0]);
}

#[test]
fn periods_are_as_long_as_their_ends_show_and_not_as_short_as_a_loggers_lag() {
    let ends = "start,end,calls\n08:00,08:30,5\n08:30,09:00,5\n09:00,11:00,100\n";
    assert_eq!(rates(ends, "--time start --count calls"), [10.0, 50.0, 50.0]);
    let lagged = "at,n\n2026-03-02 08:00:00,10\n2026-03-02 08:00:02,5\n2026-03-02 08:30:00,10\n2026-03-02 08:30:02,5\n";
    on(lagged, "arrivals f.csv --time at --count n").assert_fails(2, &["--period"]);
    assert_eq!(rates(lagged, "--time at --count n --period 30min"), [30.0]);

    let spell: String =
        (0..24).map(|it| format!("2026-01-{} {:02}:07,ice,1\n", 20 + it / 8, it % 8)).collect();
    assert_eq!(rates(&month(&spell), "--time t --where kind=ice --block 1d"), [24.0 / 720.0]);
}
