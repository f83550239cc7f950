//! How often a 95 % interval holds the true value. One that is withheld counts as holding it.
//!
//! `cargo test --release coverage -- --ignored --nocapture` prints the manual's table.

use flowsim::random::{Stream, StreamId};
use rayon::prelude::*;

use crate::support::statistics;

const SEEDS: u32 = 400;
const LEAST_COVERED: f64 = 0.92;

/// A model, and some of its figures with their true values.
struct Case {
    name: &'static str,
    model: String,
    truths: Vec<(&'static str, f64)>,
}

/// A shift of 480 parts, with a 4 % chance of a failure that lasts half of it.
fn rare_failure(name: &'static str, time: &str, parts_lost_to_chance: f64) -> Case {
    let model = format!(
        "run.until = 480
         source.s = {{ saturated = true, to = 'a' }}
         station.a = {{ time = {time}, breakdown = {{ uptime = {{ kind = 'exp', mean = 12000 }}, repair = 240 }}, to = 'exit' }}"
    );
    // It is down at t if it failed in the 240 before, which it can only while it is up.
    let mut up: Vec<f64> = Vec::new();
    for step in 0..4800_usize {
        up.push(1.0 - up[step.saturating_sub(2400)..].iter().sum::<f64>() / 120_000.0);
    }
    let completed = up.iter().sum::<f64>() / 10.0 - parts_lost_to_chance;
    Case { name, model, truths: vec![("system.completed", completed)] }
}

fn steady_rare_failure() -> Case {
    // A failure leaves half a part unfinished.
    rare_failure("rare failure", "1", 0.02)
}

fn noisy_rare_failure() -> Case {
    // A renewal process falls short by (1 − cv²) ÷ 2.
    rare_failure(
        "rare failure, random times",
        "{ kind = 'uniform', min = 0.5, max = 1.5 }",
        11.0 / 24.0,
    )
}

/// M/M/1/10 at a load of 0.5, which turns away one in 2,047.
fn rare_loss() -> Case {
    let model = "run = { until = 2000, warmup = 50 }
        source.s = { every = { kind = 'exp', mean = 1 }, to = 'a' }
        station.a = { time = { kind = 'exp', mean = 0.5 }, queue = 9, to = 'exit' }
        measure.loss.final = 'system.lost / system.arrived'";
    Case { name: "rare loss", model: model.to_owned(), truths: vec![("loss.value", 1.0 / 2047.0)] }
}

/// Forty entities that take 3 on average, but for one in 500 that takes 300, in each of three ways of saying so.
fn rare_long_jobs() -> [Case; 3] {
    let delays = "delay.d = { time = { kind = 'exp', mean = 3 }, to = 'exit' }
        delay.long = { time = 300, to = 'exit' }";
    let case = |name, source: &str, rest: &str| Case {
        name,
        model: format!(
            "source.s = {{ every = {{ kind = 'exp', mean = 5 }}, limit = 40, {source} }}\n{rest}"
        ),
        truths: vec![("system.time_mean", 3.0 + 297.0 / 500.0)],
    };
    [
        case(
            "rare time",
            "to = 'd'",
            "delay.d = { to = 'e', time = { kind = 'discrete', values = [0, 297], weights = [499, 1] } }
             delay.e = { to = 'exit', time = { kind = 'exp', mean = 3 } }",
        ),
        case("rare way", "to.chance = { d = 0.998, long = 0.002 }", delays),
        case("rare type", "type.chance = { a = 0.998, b = 0.002 }, to.by_type = { a = 'd', b = 'long' }", delays),
    ]
}

/// M/M/1 at a load of 0.9, where the time in system is exponential with mean 9.
fn heavy_traffic() -> Case {
    let model = "run = { until = 5000, warmup = 1000 }
        source.s = { every = { kind = 'exp', mean = 1 }, to = 'a' }
        station.a = { time = { kind = 'exp', mean = 0.9 }, to = 'exit' }";
    let truths = vec![("system.time_mean", 9.0), ("system.time_p95", 9.0 * 20f64.ln())];
    Case { name: "heavy traffic", model: model.to_owned(), truths }
}

/// Twelve patients a quarter of an hour apart.
fn short_clinic() -> Case {
    let model = "source.s = { every = 15, limit = 12, to = 'a' }
        station.a = { time = { kind = 'lognormal', mean = 14, sd = 10 }, to = 'exit' }";
    let variance = (1.0 + 100.0 / 196.0_f64).ln();
    let truths = lindley(12, |stream| {
        let radius = (-2.0 * (1.0 - stream.uniform()).ln()).sqrt();
        let normal = radius * (std::f64::consts::TAU * stream.uniform()).cos();
        (15.0, 14.0 * (normal * variance.sqrt() - variance / 2.0).exp())
    });
    Case { name: "short clinic", model: model.to_owned(), truths }
}

/// Sixty customers at a load of 0.9, so that a day's times depend much on one another.
fn busy_day() -> Case {
    let model = "source.s = { every = { kind = 'exp', mean = 5 }, limit = 60, to = 'a' }
        station.a = { time = { kind = 'exp', mean = 4.5 }, to = 'exit' }";
    let truths = lindley(60, |stream| {
        let [gap, work] = [5.0, 4.5].map(|mean| -mean * (1.0 - stream.uniform()).ln());
        (gap, work)
    });
    Case { name: "busy day", model: model.to_owned(), truths }
}

/// By Lindley's recursion, the mean and the 95th percentile at one server that starts empty. `draw` gives a gap and a time.
fn lindley(customers: u32, draw: impl Fn(&mut Stream) -> (f64, f64)) -> Vec<(&'static str, f64)> {
    let (mut stream, mut times) = (Stream::new(StreamId::new("clinic", "truth"), 1), Vec::new());
    while times.len() < 4_800_000 {
        let mut time = 0.0_f64;
        for _ in 0..customers {
            let (gap, work) = draw(&mut stream);
            time = (time - gap).max(0.0) + work;
            times.push(time);
        }
    }
    let (mean, rank) = (times.iter().sum::<f64>() / times.len() as f64, times.len() * 95 / 100);
    let p95 = *times.select_nth_unstable_by(rank, f64::total_cmp).1;
    vec![("system.time_mean", mean), ("system.time_p95", p95)]
}

impl Case {
    /// Prints a row for each figure, and gives the least share that was covered and the most withheld.
    fn measure(&self, flags: &str) -> (f64, f64) {
        let runs: Vec<_> = (1..=SEEDS)
            .into_par_iter()
            .map(|seed| statistics(&self.model, &format!("{flags} --seed {seed} --jobs 1")))
            .collect();
        let (mut least, mut most) = (1.0_f64, 0.0_f64);
        for &(path, truth) in &self.truths {
            let ends = runs.iter().map(|run| [run.cell(path, "ci_low"), run.cell(path, "ci_high")]);
            let share = |test: &dyn Fn(&[Option<f64>; 2]) -> bool| {
                ends.clone().filter(test).count() as f64 / f64::from(SEEDS)
            };
            let covered = share(&|[low, high]| {
                low.is_none_or(|low| low <= truth) && high.is_none_or(|high| truth <= high)
            });
            let withheld = share(&|[low, _]| low.is_none());
            let open_ended = share(&|[low, high]| low.is_some() && high.is_none());
            println!(
                "| {} | `{flags}` | `{path}` | {:.1} | {:.0} | {:.0} |",
                self.name,
                100.0 * covered,
                100.0 * withheld,
                100.0 * open_ended
            );
            (least, most) = (least.min(covered), most.max(withheld));
        }
        (least, most)
    }

    /// For flags under which an interval should nearly always be given.
    #[track_caller]
    fn assert_covers(&self, flags: &str) {
        let (covered, withheld) = self.measure(flags);
        assert!(covered >= LEAST_COVERED && withheld < 0.05, "{flags}: {covered}, {withheld}");
    }
}

#[test]
fn a_rare_failure_is_covered_when_replications_are_added_until_it_is_known() {
    steady_rare_failure().assert_covers("--precision 2% --on system.completed");
}

#[test]
fn ten_replications_that_may_all_miss_a_rare_event_do_not_mislead() {
    for case in [steady_rare_failure(), noisy_rare_failure()].into_iter().chain(rare_long_jobs()) {
        assert!(case.measure("-n 10").0 >= LEAST_COVERED);
    }
}

#[test]
fn the_mean_and_the_percentile_of_a_short_clinic_are_covered() {
    short_clinic().assert_covers("-n 100");
}

#[test]
fn the_mean_and_the_percentile_of_heavy_traffic_are_covered_after_an_automatic_warm_up() {
    heavy_traffic().assert_covers("-n 10 --warmup auto");
}

#[test]
#[ignore = "takes minutes"]
fn every_way_of_running_covers() {
    let of_failures = ["-n 10", "-n 100", "--precision 0.5% --on system.completed"];
    let [rare_time, rare_way, rare_type] = rare_long_jobs();
    let of_long_jobs = ["-n 10", "-n 100", "--precision 10%"];
    let plans: [(Case, &[&str]); 9] = [
        (steady_rare_failure(), &of_failures),
        (noisy_rare_failure(), &of_failures),
        (rare_time, &of_long_jobs),
        (rare_way, &of_long_jobs),
        (rare_type, &of_long_jobs),
        (busy_day(), &["-n 10", "-n 20", "-n 50"]),
        (
            rare_loss(),
            &[
                "-n 10",
                "--precision 30% --on loss.value",
                "--batches 20 --until 20000",
                "-n 10 --warmup auto",
            ],
        ),
        (
            heavy_traffic(),
            &[
                "-n 10",
                "-n 10 --warmup auto",
                "--precision 5% --warmup auto",
                "--batches 20",
                "--batches 20 --until 20000",
                "--batches 20 --until 50000",
                "--batches 20 --until 200000",
            ],
        ),
        (
            short_clinic(),
            &["-n 10", "-n 30", "-n 100", "--precision 5%", "--precision 5% --on system.time_p95"],
        ),
    ];
    let each = plans.iter().flat_map(|(case, all)| all.iter().map(|flags| case.measure(flags).0));
    assert!(each.fold(1.0, f64::min) >= LEAST_COVERED);
}
