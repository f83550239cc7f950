//! Queueing theory against the models in `models/theory`.
//!
//! A figure must be within two 95 % half-widths of the exact value. With 30 replications a right
//! simulator misses that 3 times in 10,000, so a change of streams would fail one of the 60 or so
//! comparisons here about 2 times in 100. The interval must be tight too, or agreement would be empty.

use crate::support::{Statistics, flowsim, rows};

#[track_caller]
fn assert_theory(arguments: &str, exact: &[(&str, f64)]) -> Statistics {
    let figures: Statistics = flowsim(&format!("run models/theory/{arguments}")).into();
    for &(path, value) in exact {
        figures.assert_agrees(path, value, 0.0);
        assert!(figures.half_width(path) <= 0.04 * value, "{path} is too uncertain to tell");
    }
    figures
}

/// The steady state of a birth-and-death chain.
struct Chain(Vec<f64>);

impl Chain {
    /// `ratio(n)` is the rate from n − 1 up to n, over the rate from n down.
    fn new(last: u32, ratio: impl Fn(f64) -> f64) -> Self {
        let mut weights = vec![1.0];
        for n in 1..=last {
            weights.push(weights[weights.len() - 1] * ratio(n.into()));
        }
        let total: f64 = weights.iter().sum();
        Self(weights.iter().map(|weight| weight / total).collect())
    }

    fn mean(&self, of: impl Fn(f64) -> f64) -> f64 {
        (0..).zip(&self.0).map(|(n, chance)| of(f64::from(n)) * chance).sum()
    }
}

const UNLIMITED: u32 = 1000;

/// The figures of M/M/c/K with a mean service of 1.
fn markov_queue(rate: f64, servers: f64, places: u32) -> Vec<(&'static str, f64)> {
    let chain = Chain::new(places, |n| rate / n.min(servers));
    let lost = chain.0[places as usize];
    let queue = chain.mean(|n| (n - servers).max(0.0));
    let mut figures = vec![
        ("desk.queue_mean", queue),
        ("desk.wait_mean", queue / (rate * (1.0 - lost))),
        ("desk.waited", (chain.mean(|n| (n >= servers).into()) - lost) / (1.0 - lost)),
        ("desk.utilization", chain.mean(|n| n.min(servers)) / servers),
    ];
    figures.extend((places < UNLIMITED).then_some(("lost.value", lost)));
    figures
}

#[test]
fn mm1() {
    let mut exact = markov_queue(0.7, 1.0, UNLIMITED);
    exact.push(("system.time_mean", 1.0 / 0.3));
    let figures = assert_theory("queue.toml", &exact);
    // The time in the system is exponential. Percentiles are promised to 1 %.
    let p95 = libm::log(20.0) / 0.3;
    figures.assert_agrees("system.time_p95", p95, 0.005 * p95);
}

#[test]
fn mmc() {
    assert_theory("queue.toml --scenario mmc", &markov_queue(2.1, 3.0, UNLIMITED));
}

#[test]
fn mm1k() {
    assert_theory("queue.toml --scenario mm1k", &markov_queue(1.2, 1.0, 5));
}

#[test]
fn mmck() {
    assert_theory("queue.toml --scenario mmck", &markov_queue(2.7, 3.0, 5));
}

#[test]
fn erlang_b_holds_for_any_service_time() {
    assert_theory("queue.toml --scenario erlang-b", &markov_queue(3.0, 4.0, 4));
}

#[test]
fn erlang_a() {
    let waiting = |n: f64| (n - 3.0).max(0.0);
    let chain = Chain::new(UNLIMITED, |n| 3.0 / (n.min(3.0) + waiting(n) / 2.0));
    let queue = chain.mean(waiting);
    assert_theory(
        "queue.toml --scenario erlang-a",
        &[("desk.queue_mean", queue), ("lost.value", queue / 2.0 / 3.0)],
    );
}

#[test]
fn mg1_follows_pollaczek_and_khinchine_in_either_order() {
    for (scenario, variance) in [("md1", 0.0), ("mg1", 0.64), ("lifo", 1.0)] {
        let wait = 0.7 * (1.0 + variance) / (2.0 * 0.3);
        assert_theory(&format!("queue.toml --scenario {scenario}"), &[("desk.wait_mean", wait)]);
    }
}

#[test]
fn priorities_with_and_without_pre_emption() {
    // For each class, rate × second moment ÷ 2; and the capacity left after it and those before it.
    let (urgent_residual, routine_residual) = (0.5 * 0.5 / 2.0, 0.4 * 1.0 / 2.0);
    let (after_urgent, after_both) = (0.75, 0.35);
    let residual = urgent_residual + routine_residual;
    let routine_wait = residual / (after_urgent * after_both);
    assert_theory(
        "priorities.toml",
        &[
            ("desk.urgent.wait_mean", residual / after_urgent),
            ("desk.routine.wait_mean", routine_wait),
        ],
    );
    assert_theory(
        "priorities.toml --scenario preemptive",
        &[
            ("system.urgent.time_mean", 0.5 + urgent_residual / after_urgent),
            ("system.routine.time_mean", 1.0 / after_urgent + routine_wait),
            ("desk.routine.wait_mean", routine_wait),
        ],
    );
}

#[test]
fn the_occupancy_of_unlimited_servers_is_poisson() {
    assert_theory("infinite-servers.toml", &[("stay.inside_mean", 3.0)]);
    let levels = rows(flowsim("run models/theory/infinite-servers.toml --levels -").output());
    let levels: Vec<_> = levels.iter().filter(|row| row["element"] == "stay").collect();
    assert!(levels.len() > 10);
    for (row, exact) in levels.iter().zip(Chain::new(UNLIMITED, |n| 3.0 / n).0) {
        // No stay outlasts 8, so moments further apart are independent, and the variance of a
        // share over a time T is at most 16 p (1 − p) ÷ T.
        let sd_at_most = libm::sqrt(16.0 * exact * (1.0 - exact) / (30.0 * 20_000.0));
        let ours: f64 = row["share"].parse().unwrap();
        assert!((ours - exact).abs() <= 4.0 * sd_at_most, "{row:?} is not {exact}");
    }
}

#[test]
fn jackson_network() {
    let through_a = 0.5 / (1.0 - 0.6 * 0.5);
    let inside = |load: f64, servers| Chain::new(UNLIMITED, |n| load / n.min(servers)).mean(|n| n);
    let a = inside(through_a * 0.8, 1.0);
    let b = inside(through_a * 0.6 * 2.5, 2.0);
    let c = inside(through_a * 0.4 / 0.8 * 1.5, 1.0);
    assert_theory(
        "jackson.toml",
        &[
            ("a.inside_mean", a),
            ("b.inside_mean", b),
            ("c.inside_mean", c),
            ("system.time_mean", (a + b + c) / 0.5),
        ],
    );
}

#[test]
fn closed_network_follows_mean_value_analysis() {
    let (mut throughput, mut a, mut b) = (0.0, 0.0, 0.0);
    for jobs in 1..=5 {
        let (at_a, at_b) = (1.0 + a, 1.5 * (1.0 + b));
        throughput = f64::from(jobs) / (3.0 + at_a + at_b);
        (a, b) = (throughput * at_a, throughput * at_b);
    }
    assert_theory(
        "closed-network.toml",
        &[("system.throughput", throughput), ("a.inside_mean", a), ("b.inside_mean", b)],
    );
}

#[test]
fn machine_repair() {
    let down = Chain::new(6, |n| (7.0 - n) / 10.0 / (n.min(2.0) / 4.0));
    assert_theory(
        "machine-repair.toml",
        &[
            ("machines.share_down", down.mean(|n| n) / 6.0),
            ("fitter.utilization", down.mean(|n| n.min(2.0)) / 2.0),
            ("fitter.queue_mean", down.mean(|n| (n - 2.0).max(0.0))),
            ("system.throughput", down.mean(|n| 6.0 - n) / 20.0),
        ],
    );
}

#[test]
fn fork_and_join() {
    let load = 0.5;
    assert_theory("fork-join.toml", &[("system.time_mean", (12.0 - load) / 8.0 / (1.0 - load))]);
}

#[test]
fn a_rate_schedule_s_count_in_each_block_is_poisson() {
    let means = [
        ("first.completed", 1.0),
        ("second.completed", 30.0),
        ("third.completed", 0.0),
        ("fourth.completed", 4.0),
        ("system.arrived", 35.0),
    ];
    let figures = assert_theory("rate-schedule.toml", &means);
    for (path, mean) in means {
        let sd = figures.cell(path, "sd").unwrap();
        let error_of_variance = libm::sqrt((mean + 2.0 * mean * mean) / 4000.0);
        assert!((sd * sd - mean).abs() <= 4.0 * error_of_variance, "{path} has an sd of {sd}");
    }
}
