//! `flowsim arrivals`, on logs whose rates can be worked out by hand.

use serde_json::Value;

use crate::support::{flowsim, flowsim_reading, rows};

/// The printed schedule's rates, and what was said on standard error.
fn rates(flags: &str, log: &str) -> (Vec<f64>, String) {
    let finished = flowsim_reading(&format!("arrivals - {flags}"), log);
    let model: toml::Table = finished.output().parse().unwrap();
    assert_eq!(model["schedule"]["per"].as_str(), Some("1h"));
    let number =
        |rate: &toml::Value| rate.as_float().unwrap_or_else(|| rate.as_integer().unwrap() as f64);
    (model["schedule"]["rates"].as_array().unwrap().iter().map(number).collect(), finished.stderr)
}

/// Evenly spread arrivals on days of March 2026, whose 2nd is a Monday.
fn timestamps(days: &[u32], hours: std::ops::Range<u32>, an_hour: u32) -> String {
    let hours = days.iter().flat_map(|day| hours.clone().map(move |hour| (day, hour)));
    let in_hour = |(day, hour)| {
        (0..an_hour).map(move |i| format!("2026-03-{day:02} {hour:02}:{:02}\n", i * 60 / an_hour))
    };
    hours.flat_map(in_hour).collect()
}

#[test]
fn timestamps_in_any_order_give_the_mean_count_of_each_block() {
    let log = "2026-03-03 13:00\n2026-03-02 06:00\n2026-03-02 11:59:59\n2026-03-03 07:00\n";
    assert_eq!(
        flowsim_reading("arrivals - --block 6h", log).output(),
        "schedule = { block = \"6h\", rates = [0, 0.25, 0.083333, 0], per = \"1h\", repeat = true }\n"
    );
    let once = flowsim_reading("arrivals - --block 12h --cycle none", log);
    assert!(once.output().ends_with("[0.16667, 0, 0.083333, 0.083333], per = \"1h\" }\n"));
    assert!(once.stderr.contains("Monday 2026-03-02"));
}

#[test]
fn days_with_no_data_do_not_dilute_the_rates() {
    let log = timestamps(&[4, 5, 6, 9, 11, 12, 13, 16], 8..16, 6);
    let (daily, remarks) = rates("--block 8h", &log);
    assert_eq!(daily, [0.0, 6.0, 0.0]);
    assert!(remarks.contains("5 of 13") && remarks.contains("Saturday or Sunday"), "{remarks}");
    assert_eq!(rates("--block 8h --empty-days count", &log).0[1], 3.6923);
    // The week starts on Monday, as the model's clock does, though the log starts on a Wednesday.
    let (weekly, remarks) = rates("--block 1d --cycle 7d", &log);
    assert_eq!(weekly, [2.0, 0.0, 2.0, 2.0, 2.0, 0.0, 0.0]);
    assert!(remarks.contains("no data for Tue 00:00 to Wed 00:00"), "{remarks}");
}

#[test]
fn empty_days_in_a_sparse_log_are_days_with_no_arrivals() {
    let log = timestamps(&[2, 4, 5, 8, 10, 13], 9..10, 1);
    assert_eq!(rates("", &log).0[9], 0.5);
    assert_eq!(rates("--empty-days skip", &log).0[9], 1.0);
}

#[test]
fn a_log_may_begin_and_end_within_a_day() {
    let log =
        timestamps(&[2], 14..24, 30) + &timestamps(&[3], 0..24, 30) + &timestamps(&[4], 0..5, 30);
    assert_eq!(rates("", &log).0, [30.0; 24]);
}

#[test]
fn counts_cover_only_their_own_periods() {
    // The clock is local despite the `Z`; the night, a weekend and one row are absent.
    let log = "DateTime,Calls
2003-03-07T10:00:00Z,10\n2003-03-07T10:30:00Z,20\n2003-03-07T11:00:00Z,4\n2003-03-07T11:30:00Z,4
2003-03-10T10:00:00Z,100\n2003-03-10T10:30:00Z,80\n2003-03-10T11:30:00Z,1\n";
    let (rates, remarks) = rates("--time datetime --count calls", log);
    assert_eq!((&rates[9..13], rates.len()), (&[0.0, 105.0, 6.0, 0.0][..], 24));
    for phrase in [
        "no data for 00:00 to 10:00 and 12:00 to 24:00",
        "missing within a day",
        "far more than Poisson",
    ] {
        assert!(remarks.contains(phrase), "no `{phrase}` in {remarks}");
    }
    // Counts of 30 and 180 have a mean of 105 and a variance of 11,250.
    let json = flowsim_reading("arrivals - --time 1 --count 2 --format json", log);
    let blocks = &serde_json::from_str::<Value>(json.output()).unwrap()["blocks"];
    assert!((blocks[10]["dispersion"].as_f64().unwrap() - 11_250.0 / 105.0).abs() < 1e-9);
    assert_eq!((&blocks[9]["rate"], &blocks[11]["cycles"]), (&Value::Null, &1.5.into()));
}

#[test]
fn poisson_counts_draw_no_caution() {
    let counts = flowsim("sample poisson --mean 40 -n 720");
    let (rates, remarks) = rates("--count 1 --period 1h --cycle 1d", counts.output());
    assert!(rates.len() == 24 && !remarks.contains("caution"), "{remarks}");
}

#[test]
fn periods_may_be_named_or_numbered() {
    let named = "period,rate\n10PM-11PM,2.5\n11PM-12AM,2.1\n";
    assert_eq!(rates("--time period --count rate", named).0[21..], [0.0, 2.5, 2.1]);
    assert_eq!(
        rates("--time period --count rate --block 30min", named).0[44..],
        [2.5, 2.5, 2.1, 2.1]
    );
    let numbered = "week,period,count\r1,1,8\r1,2,3\r2,1,10\r2,2,5\r";
    assert_eq!(rates("--time period --count count --block 15min", numbered).0, [36.0, 16.0]);
    assert_eq!(
        rates("--time 1 --count 2 --unit h", "hour,n\n6,3\n7,4\n").0[5..9],
        [0.0, 3.0, 4.0, 0.0]
    );
    assert_eq!(rates("--block 12h", "8:00\n9:00\n24:00\n").0, [0.25, 0.0]);
    let apart = "day,at\n13/03/2026,8:10\n13/03/2026,8:20\n14/03/2026,8:30\n";
    assert_eq!(rates("--date day --time at", apart).0[8], 1.5);
}

#[test]
fn each_group_is_a_source() {
    let log = "at,door\n2026-03-02 01:00,\"a \"\"b\"\"\"\n2026-03-02 13:00,=c\n";
    let by_door = "arrivals - --time at --by door --block 12h";
    let model: toml::Table = flowsim_reading(by_door, log).output().parse().unwrap();
    assert_eq!(model["source"]["a \"b\""]["schedule"]["rates"][0].as_float(), Some(0.083333));
    let csv = flowsim_reading(&format!("{by_door} --format csv"), log);
    assert!(
        csv.output()
            .starts_with("group,start,rate,mean_count,cycles,dispersion\n'=c,00:00,0,0,1,\n")
    );
}

#[test]
fn what_cannot_be_a_schedule_is_refused() {
    for (flags, log, phrase) in [
        ("", "1\n2.5\n", "`--unit min`"),
        ("--unit h", "1\n-2\n", "row 2"),
        ("", "2026-03-02\n2026-03-03\n", "no time of day"),
        ("", "0026-03-02 10:00\n2026-03-03 10:00\n", "200 years"),
        ("--count 1 --period 50000d", "1\n2\n3\n", "200 years"),
        ("--block 7h", "8:00\n", "whole number of blocks"),
        ("--block 30", "8:00\n", "`30min`"),
        ("--block 1s --cycle 7d", "8:00\n", "100,000"),
        ("--time 1 --count 2", "8:00,3\n9:00,-1\n", "not a count"),
        ("--time 1 --count 2", "8:00,3\n", "`--period 15min`"),
    ] {
        flowsim_reading(&format!("arrivals - {flags}"), log).assert_fails(2, &[phrase]);
    }
}

#[test]
fn a_group_is_observed_when_the_whole_log_is_unless_its_own_rows_say_otherwise() {
    let tagged = |name: &str, times: String| times.replace('\n', &format!(",{name}\n"));
    let log = [
        "at,kind\n".to_owned(),
        tagged("usual", timestamps(&[2, 3, 4, 5, 6, 9, 10, 11, 12, 13], 0..24, 2)),
        tagged("rare", timestamps(&[10], 9..10, 2)),
        tagged("later", timestamps(&[11, 12, 13], 0..24, 3)),
    ];
    let schedules = |flags: &str| {
        let finished = flowsim_reading(
            &format!("arrivals - --time at --by kind --block 1d --format csv {flags}"),
            &log.concat(),
        );
        rows(finished.output())
    };
    let daily = schedules("");
    let of = |group: &str| daily.iter().find(|row| row["group"] == group).unwrap();
    let figures = ["usual", "rare", "later"]
        .map(|group| [of(group)["mean_count"].as_str(), &of(group)["cycles"]]);
    assert_eq!(figures, [["48", "10"], ["0.2", "10"], ["72", "3"]]);
    let once = schedules("--cycle none");
    let rare = once.iter().filter(|row| row["group"] == "rare");
    assert_eq!(rare.map(|row| row["mean_count"].as_str()).position(|count| count == "2"), Some(8));
}
