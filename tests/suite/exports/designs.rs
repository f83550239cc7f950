//! A design is read as other tables are.

use super::{Folder, column, numbers, workbook};
use crate::support::{Finished, Statistics};

/// One job a minute from 08:00, so that their count shows how long a run is.
const DESK: &str = "time_unit = 'min'
    run = { until = '8h', start = 'Mon 08:00' }
    params.gap = 1
    source.s = { every = 'gap', limit = 1, to = 'desk' }
    source.ticks = { every = 1, to = 'counted' }
    sink.counted = {}
    station.desk = { time = { kind = 'exp', mean = 2 }, to = 'exit' }";

fn sweep(design: impl AsRef<[u8]>, flags: &str) -> Finished {
    let folder = Folder::with(&[("m.toml", DESK)]);
    folder.write("design", design);
    folder.run(&format!("sweep m.toml --quiet --design design {flags}"))
}

fn minutes_run(design: impl AsRef<[u8]>, flags: &str) -> [f64; 2] {
    let statistics = Statistics::from(sweep(design, flags));
    ["a", "b"].map(|name| statistics.mean(&format!("{name}:ticks.arrived")))
}

/// When the one job of each scenario arrives, and when it leaves.
fn job(design: impl AsRef<[u8]>, flags: &str) -> Vec<[f64; 2]> {
    let listed = sweep(design, &format!("--entities - {flags}"));
    let times = numbers(&listed, "arrival").into_iter().zip(numbers(&listed, "exit"));
    let rows = times.zip(column(&listed, "element")).filter(|row| row.1 == "exit");
    rows.map(|row| row.0.into()).collect()
}

#[test]
fn a_length_of_run_is_not_taken_for_a_time_of_day() {
    assert_eq!(
        minutes_run(include_bytes!("../../tables/duration-design.xlsx"), ""),
        [240.0, 600.0]
    );
    let saved = "scenario,run.until\na,4:00:00\nb,10:00:00\n";
    sweep(saved, "").assert_fails(2, &["`--colons clock` or `--colons h:mm`"]);
    assert_eq!(minutes_run(saved, "--colons h:mm"), [240.0, 600.0]);
    assert_eq!(minutes_run(saved, "--colons clock"), [1200.0, 120.0]);
    assert_eq!(minutes_run("scenario,run.until\na,17:00\nb,12:00\n", ""), [540.0, 240.0]);
    assert_eq!(minutes_run("scenario,run.until\na,5:00 PM\nb,9:30 am\n", ""), [540.0, 90.0]);
    assert_eq!(
        minutes_run(workbook("scenario,run.until\na,at 17\nb,at 12", &[]), ""),
        [540.0, 240.0]
    );
    sweep(workbook("scenario,run.until\na,at 4\nb,at 10", &[]), "").assert_fails(2, &["--colons"]);
}

#[test]
fn cells_mean_what_they_do_in_any_table() {
    let expected = [[8.5, 15.0], [5.5, 12.0]];
    for design in [
        "scenario;gap;desk.time\na;8,5;6,5 min\nb;5,5;390 s\n",
        "Scenario,Gap (s),desk.time (min)\na,510,6.5\nb,330,6.5\n",
        "scenario,gap,desk.time\n,min,s\na,8.5,390\nb,5.5,390\n",
        "gap,desk.time\n8.5,0:06:30\n5min 30s,6m 30s\n",
    ] {
        assert_eq!(job(design, ""), expected, "{design}");
    }
    assert_eq!(
        job(workbook("scenario,gap,desk.time\na,8.5,6.5\nb,5.5,", &["C2:C3"]), ""),
        expected
    );
    assert_eq!(job("gap,desk.time,why\n8.5,6.5,slow\n5.5,6.5,\n", "--ignore why"), expected);
}

#[test]
fn seeds_are_text() {
    let seeds = ["007", "7", "12345678901234567890", "1e3", "true"];
    let alone = seeds.map(|seed| job("scenario,gap\na,1\n", &format!("--seed {seed}"))[0]);
    assert_eq!(job(format!("scenario,run.seed\na,{}\n", seeds.join("\n,")), ""), alone);
    assert_ne!(alone[0], alone[1]);
}

#[test]
fn a_design_has_no_totals_and_one_row_of_names() {
    assert_eq!(job("scenario,gap,desk.time\nlow,1,2\naverage,2,2\n", ""), [[1.0, 3.0], [2.0, 4.0]]);
    assert_eq!(job("gap,desk.time\n,gap\n2,4\n3,5\n", ""), [[1.0, 2.0], [2.0, 6.0], [3.0, 8.0]]);
    assert_eq!(job("desk.time,unit\n1,h\n90,s\n", ""), [[1.0, 61.0], [1.0, 2.5]]);
    assert_eq!(
        job("scenario,gap,desk.time,Notes\nlow,1,2,slow one\nTotal,1,2,\n", ""),
        [[1.0, 3.0]]
    );
    sweep("Order,gap\n1,2\n", "").assert_fails(2, &["`--ignore 'order'`"]);
}
