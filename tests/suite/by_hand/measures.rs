use crate::support::{rows, run_text, statistics};
use crate::timeline::timeline;

/// x is served 0-2 and 6-8, and y 2-6.
const TWO_TYPES: &str = "
    params.cost = 50
    source.s = { times = [0, 1, 2], type = { in_turn = ['x', 'y'] }, to = 'a' }
    station.a = { time = { by_type = { x = 2, y = 4 } }, to = 'exit' }
    measure.quick = { at = 'exit', value = 'age <= 5' }
    measure.clock = { at = ['a', 'exit'], value = 'now' }
    measure.total = { final = 'cost + 8 * system.wip_mean + quick.count' }";

#[test]
fn measures_observe_entities_or_the_end_of_the_run() {
    timeline(TWO_TYPES).figures(&[
        ("quick.mean", 2.0 / 3.0),
        ("quick.count", 3.0),
        ("clock.mean", 19.0 / 6.0),
        ("total.value", 66.0),
    ]);
}

#[test]
fn each_type_has_rows_of_its_own() {
    timeline(TWO_TYPES).figures(&[
        ("system.x.arrived", 2.0),
        ("system.x.time_mean", 4.0),
        ("system.y.time_mean", 5.0),
        ("system.x.time_max", 6.0),
        ("system.x.wip_mean", 1.0),
        ("system.y.throughput", 0.125),
        ("system.x.total_wait_mean", 2.0),
        ("a.x.wait_mean", 2.0),
        ("a.y.wait_mean", 1.0),
        ("a.x.waited", 0.5),
        ("exit.y.completed", 1.0),
        ("quick.x.mean", 0.5),
    ]);
}

#[test]
fn levels_give_the_share_of_time_at_each_occupancy() {
    let levels = rows(run_text(TWO_TYPES, "--levels -").output());
    let shares = levels.iter().filter(|row| row["element"] == "a").map(|row| &row["share"]);
    assert_eq!(shares.collect::<Vec<_>>(), ["0", "0.375", "0.625"]);
}

#[test]
fn percentiles_are_within_one_percent() {
    // Waits are 0 to 999, and times 1 to 1000.
    let figures = statistics(
        "source.s = { times = [0], batch = 1000, to = 'a' }
         station.a = { time = 1, to = 'exit' }
         measure.below = { at = 'exit', value = '-age' }",
        "",
    );
    for (path, exact) in [
        ("system.time_p50", 500.5),
        ("system.time_p95", 950.5),
        ("a.wait_p95", 949.5),
        ("below.p95", -50.95),
    ] {
        let ours = figures.mean(path);
        assert!((ours / exact - 1.0).abs() <= 0.01, "{path} is {ours}, not {exact}");
    }
}

#[test]
fn a_figure_with_no_observations_is_empty_and_unused_features_have_no_rows() {
    let figures = statistics(
        "source.s = { times = [0], to = 'a' }
         station.a = { time = 9, to = 'exit' }
         measure.m = { at = 'exit', value = 'age' }
         measure.f = { final = '2 * system.time_mean' }",
        "--until 5",
    );
    for path in ["system.time_mean", "system.time_p95", "exit.time_mean", "m.mean", "f.value"] {
        assert_eq!(figures.cell(path, "mean"), None, "{path}");
    }
    for path in ["a.share_down", "a.share_setup", "a.share_closed", "a.overtime", "a.reneged"] {
        assert!(!figures.has(path), "{path}");
    }
}

/// They are served 0-2, 2-4 and 4-6, after waits of 0, 2 and 1.
const THREE_JOBS: &str = "
    run = { until = 8, warmup = 1 }
    source.s = { times = [0, 0, 3], to = 'a' }
    station.a = { time = 2, to = 'exit' }";

#[test]
fn a_series_runs_through_the_warm_up_in_a_plain_model_and_in_any_other() {
    for flags in ["", "--set a.order=lifo"] {
        let series = run_text(THREE_JOBS, &format!("--series - --every 4 {flags}"));
        let series = rows(series.output());
        let line = |element: &str, metric: &str| -> Vec<_> {
            let own = series.iter().filter(|row| row["element"] == element);
            own.filter(|row| row["metric"] == metric).map(|row| row["mean"].as_str()).collect()
        };
        assert_eq!([line("system", "wip"), line("a", "wip")], [["1.75", "0.5"]; 2]);
        assert_eq!([line("system", "wait"), line("a", "wait")], [["1", "1"], ["1", ""]]);
        assert_eq!([line("a", "queue"), line("a", "utilization")], [["0.75", "0"], ["1", "0.5"]]);
        assert_eq!(
            [line("system", "throughput"), line("exit", "throughput")],
            [["0.5", "0.25"]; 2]
        );
    }
}

#[test]
fn the_system_has_levels_too() {
    let levels = rows(run_text(THREE_JOBS, "--levels - --warmup 3").output());
    let shares = levels.iter().filter(|row| row["element"] == "system").map(|row| &row["share"]);
    assert_eq!(shares.collect::<Vec<_>>(), ["0.4", "0.4", "0.2"]);
}

#[test]
fn a_resource_s_series_has_the_requests_that_wait_for_it() {
    let flags = "--series - --every 4 --set a.servers=3 --set a.needs=op --set resource.op.count=1";
    let series = rows(run_text(THREE_JOBS, flags).output());
    let first = |metric: &str| {
        let mut own = series.iter().filter(|row| row["element"] == "op");
        own.find(|row| row["metric"] == metric).map(|row| row["mean"].as_str())
    };
    assert_eq!([first("queue"), first("wait")], [Some("0.75"), Some("1")]);
}

#[test]
fn a_queue_that_grows_is_named_even_where_no_load_can_be_worked_out() {
    let model = "run.until = 4000
        source.s = { every = 1, to = 'a' }
        station.a = { time = 'if(queue(a) >= 0, 2, 0.5)', to = 'exit' }";
    run_text(model, "").assert_fails(0, &["the queue at `a` grows", "in the last"]);
}

#[test]
fn a_measure_sees_the_members_of_a_load_unless_it_asks_for_loads() {
    // Each load's members have waited 3, 2, 1 and 0.
    timeline(
        "source.s = { every = 1, limit = 12, to = 'box' }
         pack.box = { size = 4, to = 'exit' }
         measure.on_time = { at = 'exit', value = 'age <= 2' }
         measure.wait = { at = 'exit', value = 'wait' }
         measure.boxes = { at = 'exit', value = 'age', loads = true }",
    )
    .figures(&[("on_time.mean", 0.75), ("on_time.count", 12.0), ("wait.mean", 1.5)])
    .figures(&[("boxes.mean", 3.0), ("boxes.count", 3.0)]);
}

#[test]
fn members_are_measured_with_all_that_befell_their_loads() {
    // They come at 1 to 4, are boxed at 2 and 4, crated at 4, and wait for the oven until 10.
    timeline(
        "source.s = { every = 1, limit = 4, type = { in_turn = ['x', 'y'] }, set = { own = 'now', mark = 'now' }, to = 'box' }
         pack = { box = { size = 2, to = 'crate' }, crate = { size = 2, set.mark = 1, to = 'oven' } }
         station.oven = { time = 1, servers = { block = 10, counts = [0, 1] }, set.baked = 7, to = 'exit' }
         measure.own = { at = 'exit', value = 'own' }
         measure.given = { at = 'exit', value = 'baked + mark' }
         measure.last = { at = 'exit', value = 'wait' }
         measure.all = { at = 'exit', value = 'total_wait' }",
    )
    .figures(&[("own.x.mean", 2.0), ("own.y.mean", 3.0), ("given.mean", 8.0)])
    .figures(&[("last.mean", 6.0), ("all.mean", 7.5), ("system.total_wait_mean", 7.5)]);
}
