//! `flowsim check` where an exact load is out of reach: failures that wait, and too many ways.

use flowsim::load::{Changes, ModelFile};
use flowsim::traffic::Estimate;

use crate::support::{flowsim_reading, rows, run_text};

fn model(elements: &str) -> String {
    format!(
        "time_unit = 'min'\nrun.until = '70d'\nsource.in = {{ every = 4, to = 'a' }}\n{elements}"
    )
}

/// The least, the likely and the greatest load. An empty cell is a bound that does not exist.
#[track_caller]
fn assert_loads(elements: &str, element: &str, expected: [f64; 3]) {
    let loads = rows(flowsim_reading("check - --format csv", &model(elements)).output());
    let row = loads.iter().find(|row| row["element"] == element).unwrap();
    let ours = ["load_low", "load", "load_high"].map(|at| row[at].parse().unwrap_or(f64::INFINITY));
    let agree = |(a, b): (&f64, f64)| *a == b || (a - b).abs() < 1e-9;
    assert!(ours.iter().zip(expected).all(agree), "{ours:?}, not {expected:?}");
    assert!(!row["note"].is_empty());
}

fn station(keys: &str) -> String {
    format!("station.a = {{ time = 2, to = 'exit', {keys} }}")
}

#[test]
fn a_failure_that_waits_makes_the_later_ones_rarer() {
    // One repair after each job makes a load of 3/4. The uptime alone would give four of them.
    let finish = station("breakdown = { uptime = 0.5, repair = 1, part = 'finish' }");
    assert_loads(&finish, "a", [0.5, 1.5, 1.5]);
    assert!(!run_text(&model(&finish), "").stderr.contains("no steady state"));

    // A repair comes after every 8 parts, which lies between 6 and 6 + 4.
    let batches = station(
        "batch = { min = 4, max = 4 }, breakdown = { uptime = 6, repair = 4, clock = 'parts' }",
    );
    assert_loads(&batches, "a", [10.0, 6.0, 6.0].map(|parts| 0.125 + 1.0 / parts));

    // Each mode takes a fifth of the time, less the fifth in which it may wait for the other.
    let mode = "{ uptime = 8, repair = 2, clock = 'open' }";
    let both = station(&format!("breakdown = [{mode}, {mode}]"));
    assert_loads(&both, "a", [0.5 / 0.68, 0.5 / 0.6, 0.5 / 0.6]);
}

#[test]
fn machines_that_wait_for_a_crew_cannot_swamp_it() {
    // The machine-repair queue is finite, so it has a steady state.
    let machines = station(
        "servers = 10, breakdown = { uptime = 8, repair = 2, clock = 'open', needs = 'r' }",
    );
    let machines = format!("resource.r = {{}}\n{machines}");
    assert_loads(&machines, "r", [0.0, 2.0, 2.0]);
    assert!(!run_text(&model(&machines), "").stderr.contains("no steady state"));
}

#[test]
fn a_crew_repairs_what_fails_off_shift_too() {
    for (clock, load) in [("calendar", 0.2), ("open", 0.1)] {
        let mode = format!("{{ uptime = 8, repair = 2, clock = '{clock}', needs = 'r' }}");
        let machine = station(&format!("calendar = 'day', breakdown = {mode}"));
        let elements = format!("calendar.day.open = '00:00-12:00'\nresource.r = {{}}\n{machine}");
        assert_loads(&elements, "r", [0.0, load, load]);
    }
}

#[test]
fn packs_that_nest_in_any_order_do_not_exhaust_memory() {
    // Six deep, 14 packs make 14⁶ different loads.
    let all: String = (0..14).map(|n| format!("p{n} = 0.05, ")).collect();
    let pack = |n| format!("pack.p{n} = {{ size = 2, to.chance = {{ {all}u = 0.3 }} }}\n");
    let packs: String = (0..14).map(pack).collect();
    let elements = format!("station.a = {{ time = 2, to = 'p0' }}\nunpack.u.to = 'exit'\n{packs}");
    assert_loads(&elements, "a", [0.5, 0.5, f64::INFINITY]);
}

#[test]
fn listed_times_do_not_count_from_the_start() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "source.in = { times = [10, 30], start = 5, to = 'exit' }").unwrap();
    let model = ModelFile::read(file.path()).unwrap().load(&Changes::default()).unwrap();
    assert_eq!(Estimate::of(&model).last_arrival(), Some(30.0));
}
