//! The models in `models/` against their sources' figures, each with its 95 % half-width.

use crate::support::{Statistics, flowsim, rows};

fn results(arguments: &str) -> Statistics {
    flowsim(&format!("{arguments} --quiet")).into()
}

#[track_caller]
fn assert_all_agree(statistics: &Statistics, figures: &[(&str, f64, f64)]) {
    figures
        .iter()
        .for_each(|&(path, value, half_width)| statistics.assert_agrees(path, value, half_width));
}

#[test]
#[expect(clippy::approx_constant, reason = "3.14 is a wait")]
fn the_job_shop() {
    let base = results("run models/job-shop.toml -n 500");
    let stations = [
        [(0.9554, 0.0010), (3.14, 0.11), (12.54, 0.43)],
        [(0.9811, 0.0011), (17.63, 1.09), (35.38, 2.22)],
        [(0.7204, 0.0007), (0.1806, 0.0015), (0.720, 0.006)],
        [(0.9686, 0.0011), (7.62, 0.37), (21.34, 1.06)],
        [(0.7918, 0.0011), (0.938, 0.011), (1.859, 0.022)],
    ];
    for (number, figures) in (1..).zip(stations) {
        for (metric, (value, half_width)) in
            ["utilization", "wait_mean", "queue_mean"].into_iter().zip(figures)
        {
            base.assert_agrees(&format!("station{number}.{metric}"), value, half_width);
        }
    }
    base.assert_agrees("system.total_wait_mean", 17.92, 0.65);
}

#[test]
fn the_job_shops_extra_machine_belongs_at_station_2() {
    let compared = rows(
        flowsim("sweep models/job-shop.toml -n 130 --compare system.total_wait_mean").output(),
    );
    let number = |row: usize, column: &str| compared[row][column].parse::<f64>().unwrap();
    for (row, (published, half_width)) in (1..).zip([(14.49, 1.17), (10.20, 0.86), (13.20, 1.07)]) {
        // Our half-width is the smaller, so theirs bounds it.
        assert!((number(row, "mean") - published).abs() < 2.0 * half_width);
        assert_eq!(compared[row]["verdict"], "lower");
    }
    assert_eq!(compared[2]["scenario"], "extra-at-2");
    assert!(number(2, "ci_high") < number(1, "ci_low").min(number(3, "ci_low")));
}

#[test]
fn the_stool_line() {
    assert_all_agree(
        &results("sweep models/stool-line.toml -n 400"),
        &[("base:system.lost", 7.48, 0.48), ("steadier:system.lost", 0.93, 0.17)],
    );
}

#[test]
fn two_unreliable_machines() {
    let swept =
        results("sweep models/two-machines.toml --vary buffer=0,1,3,10,50 -n 20 --until 100000");
    let paths = [
        "system.throughput",
        "first.share_blocked",
        "second.share_idle",
        "first.share_down",
        "second.share_down",
    ];
    for (buffer, exact) in [
        (0, [0.431387, 0.352919, 0.411745, 0.215694, 0.196085]),
        (1, [0.473313, 0.290031, 0.354573, 0.236656, 0.215142]),
        (3, [0.520879, 0.218682, 0.289711, 0.260439, 0.236763]),
        (10, [0.590658, 0.114013, 0.194557, 0.295329, 0.268481]),
        (50, [0.656822, 0.014766, 0.104333, 0.328411, 0.298556]),
    ] {
        paths.iter().zip(exact).for_each(|(path, value)| {
            swept.assert_agrees(&format!("buffer={buffer}:{path}"), value, 0.0)
        });
    }
}

#[test]
fn the_machine_shop() {
    let shop = results("run models/machine-shop.toml -n 100");
    assert_all_agree(
        &shop,
        &[("parts_per_machine.value", 3311.8, 8.2), ("other_jobs.completed", 240.8, 4.5)],
    );
}

#[test]
fn tie_dye_shirts() {
    let shop = results("run models/tie-dye.toml -n 12000");
    let figures = [
        ("system.time_mean", 67.25, 0.51),
        ("shirts.wait_mean", 24.04, 0.49),
        ("paperwork.wait_mean", 1.49, 0.04),
        ("packing.wait_mean", 0.75, 0.03),
    ];
    assert_all_agree(&shop, &figures);
    // The runs that finish no order have no order time, rather than one of 0.
    assert!(shop.cell("system.time_mean", "replications").unwrap() < 12000.0);
}

#[test]
fn the_ring_makers_and_the_gain_from_pairing() {
    let days = results("sweep models/ring-makers.toml -n 1500");
    assert_all_agree(
        &days,
        &[("base:system.end_time", 780.2, 10.2), ("base:overtime.value", 0.111, 0.020)],
    );
    let paired = flowsim(
        "sweep models/ring-makers.toml -n 1500 --scenario shared --scenario prepared --compare system.end_time",
    );
    let [difference, high] = ["difference", "ci_high"]
        .map(|column| rows(paired.output())[1][column].parse::<f64>().unwrap());
    assert!((difference - 103.4).abs() < 2.0 * (high - difference).hypot(2.9));
    let unpaired = days
        .half_width("prepared:system.end_time")
        .hypot(days.half_width("shared:system.end_time"));
    assert!(3.0 * (high - difference) < unpaired);
}

#[test]
fn penny_fab_one() {
    let constant = results("sweep models/penny-fab.toml --vary wip=1..8");
    let random = results(
        "sweep models/penny-fab.toml --vary wip=1..8 --scenario exponential -n 20 --until 20000",
    );
    for wip in (1..=8).map(f64::from) {
        constant.assert_exactly(&[(&format!("wip={wip}:system.throughput"), (wip / 8.0).min(0.5))]);
        random.assert_agrees(
            &format!("exponential wip={wip}:system.throughput"),
            0.5 * wip / (3.0 + wip),
            0.0,
        );
    }
}

#[test]
fn dispatching_rules_exactly() {
    let rules = results("sweep models/dispatching.toml");
    for (rule, ends) in [
        ("base", [48, 56, 42, 65, 57, 61]),
        ("shortest", [47, 88, 54, 41, 49, 37]),
        ("longest", [67, 61, 49, 54, 62, 54]),
    ] {
        (1..).zip(ends).for_each(|(job, end)| {
            rules.assert_exactly(&[(&format!("{rule}:system.J{job}.time_mean"), end.into())])
        });
    }
    let setups = results("sweep models/setup-sequencing.toml");
    for (rule, figures) in [
        ("base", [54, 136, 54]),
        ("shortest-operation", [51, 118, 55]),
        ("shortest-setup", [49, 130, 38]),
    ] {
        for (path, value) in ["system.end_time", "total_flow.value", "total_tardiness.value"]
            .into_iter()
            .zip(figures)
        {
            setups.assert_exactly(&[(&format!("{rule}:{path}"), value.into())]);
        }
    }
}

#[test]
fn the_wafer_fab() {
    let fab = results("sweep models/wafer-fab.toml -n 24");
    assert_all_agree(
        &fab,
        &[
            ("base:system.time_mean", 19248.0, 92.0),
            ("fewer-setups:system.time_mean", 14497.0, 271.0),
        ],
    );
}

#[test]
fn the_trauma_centre() {
    let centre = results("run models/trauma-centre.toml -n 2000");
    #[rustfmt::skip]
    assert_all_agree(&centre, &[
        ("system.arrived", 228.97, 1.36), ("system.completed", 165.61, 0.72),
        ("triage.wait_mean", 30.42, 1.52), ("registration.wait_mean", 103.5, 2.0), ("examination.wait_mean", 25.59, 0.80),
        ("cubicle.wait_mean", 135.0, 2.2), ("stabilisation.wait_mean", 152.6, 7.0), ("trauma_cubicle.wait_mean", 17.65, 1.11),
        // The source reports the time in system for each path, not for all patients together.
        ("system.other.time_mean", 228.0, 2.1), ("system.trauma.time_mean", 291.1, 6.8),
    ]);
    assert!(centre.stderr.contains("28 % of the entities are still inside"), "{}", centre.stderr);
}

#[test]
fn the_call_centres() {
    let urgent = results("run models/urgent-care.toml -n 400");
    urgent.assert_agrees("operators.wait_mean", 3.20, 0.27);
    assert!(
        urgent.stderr.contains("`nurses`") && urgent.stderr.contains("no steady state"),
        "{}",
        urgent.stderr
    );
    let erlang = results("run models/erlang-c.toml -n 40");
    assert_all_agree(
        &erlang,
        &[
            ("desk.service_level", 0.88835, 0.0),
            ("desk.waited", 0.17413, 0.0),
            ("desk.utilization", 0.71429, 0.0),
        ],
    );
}

#[test]
fn the_golden_logs_match_byte_for_byte() {
    for name in ["schedule-even", "schedule-random", "schedule-sorted", "two-entries"] {
        let golden = std::fs::read_to_string(format!(
            "{}/tests/golden/{name}.log",
            env!("CARGO_MANIFEST_DIR")
        ))
        .unwrap();
        assert_eq!(flowsim(&format!("run tests/golden/{name}.toml --log -")).output(), golden);
        assert_eq!(flowsim(&format!("run tests/golden/{name}.toml")).stderr, golden);
    }
}

#[test]
fn a_long_log_is_cut_short_on_standard_error() {
    let log = flowsim("run models/erlang-c.toml -n 1").stderr;
    assert_eq!(log.lines().count(), 201);
    assert!(log.ends_with("`--log FILE` gives the rest\n"));
}
