//! Allowing for the batches of one run depending on one another.

use super::replication::Record;
use crate::stats::{Moments, autocorrelation};

const SECTIONS: usize = 20;
const PERIODS_IN_A_SECTION: usize = 32;
/// The work in progress is read over so many equal periods of a run that has batches.
pub const PERIODS: u32 = (SECTIONS * PERIODS_IN_A_SECTION) as u32;
/// A run whose sections keep more of the variance of its periods has had too few swings to go by.
const MOST_KEPT: f64 = 0.2;

pub const TOO_SHORT: &str = "no intervals are given: the run is too short for its batches to be \
    independent; run for longer, or use `-n`";

/// From the integral of the work in progress at the edges of the [`PERIODS`].
pub fn is_too_short(areas: &[f64]) -> bool {
    let sd = |periods: usize| {
        let edges: Vec<f64> = areas.iter().copied().step_by(periods).collect();
        let means: Moments =
            edges.windows(2).map(|pair| (pair[1] - pair[0]) / periods as f64).collect();
        means.sd().filter(|&sd| sd > 1e-9 * means.mean().unwrap_or(0.0)).unwrap_or(0.0)
    };
    sd(PERIODS_IN_A_SECTION) > MOST_KEPT.sqrt() * sd(1)
}

/// The [`factor`] of each figure.
pub fn widening(record: &Record, width: usize) -> Vec<f64> {
    (0..width)
        .map(|figure| factor(record.figures[figure..].iter().step_by(width).copied()))
        .collect()
}

/// What the likeness of values from batch to batch puts on the standard error of their mean.
pub fn factor(values: impl Iterator<Item = f64>) -> f64 {
    let values: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
    let likeness = autocorrelation(&values, 1).clamp(0.0, 0.9);
    ((1.0 + likeness) / (1.0 - likeness)).sqrt()
}
