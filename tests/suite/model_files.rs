//! Data files in models, and values that `fit` and `arrivals` print.

use std::fs;

use crate::support::{Finished, Statistics, flowsim, flowsim_reading, rows, statistics};

/// Runs a model in a folder of its own, with `data.csv` beside it.
fn run_with(model: &str, data: &str, flags: &str) -> Finished {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("model.toml"), model).unwrap();
    fs::write(folder.path().join("data.csv"), data).unwrap();
    flowsim(&format!(
        "run '{}/model.toml' --quiet {}",
        folder.path().display(),
        flags.replace("HERE", &folder.path().display().to_string())
    ))
}

fn column(finished: &Finished, name: &str) -> Vec<String> {
    rows(finished.output()).into_iter().map(|row| row[name].clone()).collect()
}

const REPLAY: &str = "
time_unit = 'min'
source.log = { table = { file = 'data.csv', time = 'arrival' }, to = 'desk' }
station.desk = { time = 'service_time', to = 'exit' }";

#[test]
fn a_recorded_day_replays_to_its_hand_worked_log_however_it_was_saved() {
    // The second waits for the first until 2.5, and the third finds the desk free.
    let log = [
        (2, "created", 0.0),
        (2, "updated", 0.0),
        (3, "created", 1.0),
        (3, "updated", 1.0),
        (2, "terminated", 2.5),
        (3, "terminated", 5.5),
        (4, "created", 9.0),
        (4, "updated", 9.0),
        (4, "terminated", 10.0),
    ];
    let log: String =
        log.map(|(entity, what, time)| format!("entity {entity} {what} at time {time}\n")).concat();
    for data in [
        "arrival,service_time\n0,2.5\n1,3\n9,1\n",
        "\u{feff}Monday's customers\r\n\r\nArrival;Service Time (min);Name\r\n9;1;Cy\r\n0;2,5;Al\r\n\r\n1;3;Bo\r\n",
        "arrival\tservice time\n0s\t150s\n1 min\t3 min\n9min\t60 s\n",
        "arrival,service_time\n00:00,0:02:30\n00:01,0:03:00\n00:09,0:01:00\n",
        "arrival,service_time\n2026-03-04 23:55:00,2.5\n2026-03-04 23:56:00,3\n2026-03-05 00:04:00,1\n",
    ] {
        assert_eq!(run_with(REPLAY, data, "--log -").output(), log, "{data}");
    }
    let windows = format!("\u{feff}{}", REPLAY.replace('\n', "\r\n"));
    assert_eq!(
        run_with(&windows, "arrival,service_time\n0,2.5\n1,3\n9,1\n", "--log -").output(),
        log
    );
}

#[test]
fn timestamps_keep_their_place_in_the_week_when_the_model_has_one() {
    // 4 March 2026 is a Wednesday.
    let data = "arrival,service_time\n2026-03-04 08:30,1\n";
    for (start, arrival) in [("Wed 08:00", "30"), ("Tue 08:00", "1470"), ("06:00", "150")] {
        assert_eq!(
            column(
                &run_with(REPLAY, data, &format!("--set 'run.start={start}' --entities -")),
                "arrival"
            ),
            [arrival]
        );
    }
}

#[test]
fn a_job_table_gives_types_and_priorities() {
    let jobs = run_with(
        REPLAY,
        "arrival,Type,priority,service_time\n0,small,1,2\n1,Big,1,2\n1,big,0,5\n",
        "--entities -",
    );
    assert_eq!(column(&jobs, "type"), ["small", "Big", "Big"]);
    assert_eq!(column(&jobs, "exit"), ["2", "7", "9"]);
}

#[test]
fn a_column_stands_for_any_list_of_numbers() {
    let model = "
        time_unit = 'min'
        source.in = { schedule = { block = 10, spread = 'even', counts = { file = 'data.csv', column = 'n', where = 'day=Mon' } }, to = 'a' }
        delay.a = { time = { kind = 'sequence', values = { file = 'data.csv', column = 3, unit = 's' } }, to = 'exit' }";
    let run =
        run_with(model, "day,n,seconds\nMon,1,30\nTue,9,60\nMon,0,90\nMon,1,120\n", "--entities -");
    assert_eq!(column(&run, "exit"), ["5.5", "26"]);
}

#[test]
fn routes_come_from_a_file_by_type_and_step() {
    let model = "
        source.in = { times = [0, 100], type = { in_turn = ['a', 'b'] } }
        type = { a.route = { file = 'data.csv' }, b.route = { file = 'data.csv' } }
        station = { saw = { time = 1 }, lathe = {} }";
    let data = "Type;Step;Station;Time\na;2;lathe;2,5\nb;1;lathe;7\na;1;saw;\n";
    assert_eq!(column(&run_with(model, data, "--entities -"), "exit"), ["3.5", "107"]);
    run_with(model, &data.replace("b;1;lathe", "b;1;lahte"), "")
        .assert_fails(2, &["row 3", "did you mean `lathe`?"]);
}

#[test]
fn a_bad_file_is_refused_with_its_row_and_the_key_that_settles_it() {
    for (data, phrases) in [
        ("arrival,service_time\n0,1\n1,2\n2,soon\n", ["row 4", "`service_time`"]),
        ("arrival,service_time\n0,1\n-1,2\n", ["row 3", "0 or more"]),
        (
            "arrival,service_time\n03/04/2026 08:00,1\n",
            ["day first or month first", "dates = \"dmy\""],
        ),
        ("arival,service_time\n0,1\n", ["no column `arrival`", "`arival`"]),
    ] {
        run_with(REPLAY, data, "").assert_fails(2, &phrases);
    }
    run_with(REPLAY, "arrival,service_time\n0,1\n", "--trace 'HERE/data.csv'")
        .assert_fails(2, &["is an input"]);
}

#[test]
fn every_value_that_fit_prints_loads_and_gives_its_mean() {
    let data = flowsim("sample gamma --shape 3 --scale 2 --shift 1 -n 300").stdout;
    let with_units: String = data.lines().map(|value| format!("{value} min\n")).collect();
    let data_mean = data.lines().map(|value| value.parse::<f64>().unwrap()).sum::<f64>() / 300.0;
    for data in [data, with_units] {
        let fits = rows(flowsim_reading("fit - --resamples 19", &data).output());
        assert!(fits.len() > 5);
        for (rank, fit) in fits.iter().enumerate() {
            let model = format!(
                "time_unit = 'min'\nsource.in = {{ times = [0], batch = 2000, to = 'a' }}\ndelay.a = {{ time = {}, to = 'exit' }}",
                fit["toml"]
            );
            let drawn = statistics(&model, "-n 20");
            assert!(
                rank > 0 || (drawn.mean("system.time_mean") / data_mean - 1.0).abs() < 0.02,
                "{}",
                fit["toml"]
            );
        }
    }
}

#[test]
fn the_schedule_that_arrivals_prints_gives_back_the_hourly_profile() {
    let hourly = [(8, 4), (9, 12), (10, 6)];
    let times = (2..=6).flat_map(|day| {
        hourly.iter().flat_map(move |&(hour, count)| {
            (0..count).map(move |nth| format!("2026-03-0{day} {hour:02}:{:02}\n", nth * 60 / count))
        })
    });
    let schedule = flowsim_reading("arrivals - --block 1h --cycle 1d", &times.collect::<String>());
    let mut model =
        format!("time_unit = 'h'\nrun.until = 24\n[source.in]\nto = 'exit'\n{}", schedule.output());
    hourly.iter().for_each(|(hour, _)| model += &format!("[measure.in{hour}]\nat = 'in'\nvalue = 'floor(now) == {hour}'\n[measure.at{hour}]\nfinal = 'in{hour}.mean * in{hour}.count'\n"));
    let day: Statistics = statistics(&model, "-n 2000");
    hourly.iter().for_each(|&(hour, count)| {
        day.assert_agrees(&format!("at{hour}.value"), count.into(), 0.0)
    });
}
