//! Values in rising order, and what every estimate needs to know of them.

use std::borrow::Cow;

use super::numerics::means;

pub fn sort(values: &mut [f64]) {
    if values.iter().all(|x| x.is_sign_positive()) {
        // The bits of such floats are in the same order, and compare faster.
        values.sort_unstable_by_key(|x| x.to_bits());
    } else {
        values.sort_unstable_by(f64::total_cmp);
    }
}

/// The stretches of equal values.
pub fn runs(sorted: &[f64]) -> impl Iterator<Item = &[f64]> {
    sorted.chunk_by(|a, b| a == b)
}

/// The smallest step between unequal values.
pub fn resolution(sorted: &[f64]) -> f64 {
    // Differences of timestamps leave steps that are only the rounding of floats.
    let noise = 1e-7 * (sorted[sorted.len() * 3 / 4] - sorted[sorted.len() / 4]);
    let steps = sorted.windows(2).map(|pair| pair[1] - pair[0]).filter(|&step| step > noise);
    steps.reduce(f64::min).unwrap_or(0.0)
}

/// Values in rising order, not all equal.
pub struct Sample<'a> {
    pub values: Cow<'a, [f64]>,
    pub min: f64,
    pub max: f64,
    pub mean: f64,
    /// Divided by n, as maximum likelihood has it.
    pub sd: f64,
    /// How far below `min` a lower bound may be.
    pub room_below: f64,
}

impl<'a> Sample<'a> {
    /// A bound this many ranges from the values is as good as none.
    const FAR: f64 = 20.0;

    pub fn new(values: Cow<'a, [f64]>, signed: bool) -> Option<Self> {
        let (min, max) = (*values.first()?, *values.last()?);
        let mean = min + means(&values, |x| [x - min])[0];
        let sd = means(&values, |x| [(x - mean) * (x - mean)])[0].sqrt();
        let room_below = if signed { Self::FAR * (max - min) } else { min };
        (sd > 0.0 && sd.is_finite()).then_some(Self { values, min, max, mean, sd, room_below })
    }

    pub fn range(&self) -> f64 {
        self.max - self.min
    }

    pub fn room_above(&self) -> f64 {
        Self::FAR * self.range()
    }

    /// The gap to use where the likelihood grows without end as the bound nears `min`: half the
    /// step to the next value.
    pub fn close_below(&self) -> f64 {
        let next = self.values[self.values.partition_point(|&x| x <= self.min)];
        ((next - self.min) / 2.0).min(self.room_below)
    }

    pub fn close_above(&self) -> f64 {
        (self.max - self.values[self.values.partition_point(|&x| x < self.max) - 1]) / 2.0
    }
}
