//! Paired differences between scenarios, which common random numbers make sharp.

use super::batches;
use super::estimate::Estimate;
use super::results::Results;
use crate::stats::{Interval, Moments};

pub struct Difference {
    /// The scenario's own mean.
    pub mean: Option<f64>,
    /// From the first scenario, over the replications that both have.
    pub difference: Option<f64>,
    pub interval: Option<Interval>,
}

impl Difference {
    pub fn verdict(&self) -> &'static str {
        match self.interval {
            Some(interval) if interval.low > 0.0 => "higher",
            Some(interval) if interval.high < 0.0 => "lower",
            _ => "unclear",
        }
    }
}

/// The differences of pairs in which neither value is missing.
pub fn paired(values: &[f64], baseline: &[f64]) -> Moments {
    each_difference(values, baseline).collect()
}

fn each_difference(values: &[f64], baseline: &[f64]) -> impl Iterator<Item = f64> {
    // What differs only by rounding does not differ.
    let difference =
        |(a, b): (&f64, &f64)| if (a - b).abs() <= 1e-12 * a.abs() { 0.0 } else { a - b };
    values.iter().zip(baseline).map(difference).filter(|difference| !difference.is_nan())
}

/// The intervals hold all together at the level given, by Bonferroni's correction.
pub fn differences(results: &[Results], confidence: f64) -> Vec<Difference> {
    let each = 1.0 - (1.0 - confidence) / results.len().saturating_sub(1).max(1) as f64;
    let difference = |scenario: &Results| {
        let pairs = paired(&scenario.compared, &results[0].compared);
        let own: Moments =
            scenario.compared.iter().copied().filter(|value| !value.is_nan()).collect();
        let is_in_doubt = scenario.doubt.is_some() || results[0].doubt.is_some();
        let mut estimate = Estimate::of_mean(&pairs, each);
        if scenario.has_batches() {
            estimate = estimate.widened(batches::factor(each_difference(
                &scenario.compared,
                &results[0].compared,
            )));
        }
        let interval = estimate.interval().filter(|_| !is_in_doubt);
        Difference { mean: own.mean(), difference: pairs.mean(), interval }
    };
    results.iter().map(difference).collect()
}
