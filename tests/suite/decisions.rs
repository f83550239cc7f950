//! Searches and comparisons whose answers are known.

use std::collections::HashMap;

use crate::support::{flowsim_reading, rows};

/// Its throughput is the lesser of x/4 and y/5, and the queue at `b` grows if the first is greater.
const SATURATED: &str = "
    run = { until = 5000, warmup = 500 }
    params = { x = 1, y = 1 }
    source.s = { saturated = true, to = 'a' }
    station.a = { servers = 'x', time = 4, to = 'b' }
    station.b = { servers = 'y', time = 5, to = 'exit' }
    measure.output.final = '60 * system.throughput'
    measure.net.final = 'system.throughput - system.wip_mean / 1e6'";

fn winner(model: &str, flags: &str) -> HashMap<String, String> {
    rows(flowsim_reading(&format!("optimize - --quiet {flags}"), model).output()).remove(0)
}

fn best_line(model: &str, goal: &str) -> [String; 2] {
    let found =
        winner(model, &format!("--vary x=1..3 --vary y=1..3 -n 2 --max-replications 2 {goal}"));
    ["x", "y"].map(|name| found[name].clone())
}

#[test]
fn a_queue_that_a_saturated_source_fills_counts_only_against_a_goal_that_grows_with_it() {
    let most = |figure| best_line(SATURATED, &format!("--require 'x+y<=4' --maximize {figure}"));
    for rate in ["system.throughput", "b.completed", "output.value"] {
        assert_eq!(most(rate), ["2", "2"], "{rate}");
    }
    assert_eq!(most("net.value")[0], "1");
    assert_eq!(most("system.throughput --require 'b.wait_mean <= 1e6'")[0], "1");
    assert_eq!(
        best_line(SATURATED, "--require 'system.throughput>=0.55' --minimize x+y"),
        ["3", "3"]
    );
}

#[test]
fn arrivals_from_outside_must_be_served_beside_a_saturated_line() {
    // The desk needs three servers, whatever the line does.
    let model = format!(
        "{SATURATED}
        source.calls = {{ every = 1, to = 'desk' }}
        station.desk = {{ servers = 'y', time = 2.5, to = 'exit' }}"
    );
    assert_eq!(best_line(&model, "--require 'b.completed>=1700' --minimize x+y"), ["2", "3"]);
    assert_eq!(best_line(&model, "--require 'b.completed>=2600' --minimize x+y"), ["3", "3"]);
}

#[test]
fn a_goal_with_a_step_has_its_value_at_the_pooled_percentile() {
    // Under 5 % take the long way, so the percentile is k, right at the step.
    let model = "params.k = 1
        source.a = { every = { kind = 'exp', mean = 1 }, to.chance = { x = 0.952, y = 0.048 } }
        delay = { x = { time = 'k', to = 'exit' }, y = { time = 10, to = 'exit' } }";
    for seed in 1..=5 {
        let flags = format!("--vary k=1 --until 20 --max-replications 10 --seed {seed} --minimize");
        let objective = |goal| -> f64 {
            winner(model, &format!("{flags} '{goal}'"))["objective"].parse().unwrap()
        };
        let expected = if objective("system.time_p95") > 1.000001 { 101.0 } else { 1.0 };
        let ours = objective("if(system.time_p95 > k + 1e-6, 100, 0) + k");
        assert!((ours - expected).abs() < 1e-9, "seed {seed}: {ours}");
    }
}

#[test]
fn a_difference_allows_for_the_likeness_of_its_batches() {
    let model = "run.until = 1000
        params.k = 0
        source.s = { every = 10, to = 'd' }
        delay.d = { time = 'if(now < 500, 1, 1 + k)', to = 'exit' }";
    let compared =
        flowsim_reading("sweep - --vary k=0,1 --batches 4 --compare system.time_mean", model);
    // The differences 0, 0, 1, 1 have a variance of 1/3 and a likeness of 1/4, and t is 3.182446.
    let reach = 3.182446 * (1.0 / 3.0 / 4.0 * 1.25 / 0.75_f64).sqrt();
    for (column, expected) in [("ci_low", 0.5 - reach), ("ci_high", 0.5 + reach)] {
        let ours: f64 = rows(compared.output())[1][column].parse().unwrap();
        assert!((ours - expected).abs() < 1e-5, "{column} is {ours}, not {expected}");
    }
}
