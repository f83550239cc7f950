//! Maximum-likelihood estimates, for each form of distribution that is tried.
//!
//! A bound is found as its gap from the nearest value, by following the slope of the likelihood
//! with the other parameters at their best.

use std::borrow::Cow;

use super::{bounded, unbounded};
use crate::random::{Arguments, Family};

/// A family, with or without a shift.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Form {
    pub family: Family,
    pub shifted: bool,
}

impl Form {
    pub fn all() -> impl Iterator<Item = Self> {
        use Family::*;
        let from_zero = [Exp, Erlang, Gamma, Weibull, Lognormal];
        // The others have a `min` or a `mean` that does a shift's work.
        let plain = from_zero.into_iter().chain([Normal, Uniform, Tri, Pert, Beta]);
        let shifted = from_zero.map(|family| Self { family, shifted: true });
        plain.map(|family| Self { family, shifted: false }).chain(shifted)
    }

    pub fn name(self) -> String {
        format!("{}{}", self.family.name(), if self.shifted { "+shift" } else { "" })
    }

    pub fn parameter_count(self) -> usize {
        self.family.parameters().len() + usize::from(self.shifted)
    }

    /// Whether these arguments make the same distribution as a simpler form does.
    pub(super) fn is_redundant(self, arguments: &Arguments) -> bool {
        self.shifted && arguments.shift == 0.0
            || self.family == Family::Erlang && arguments.numbers[1] == 1.0
    }

    /// The values as this form is fitted to them. Where it allows no 0, a 0 stands for a time too
    /// short to record, and becomes the middle of the range that rounds to 0.
    pub(super) fn fitted_values(self, sorted: &[f64], signed: bool) -> Cow<'_, [f64]> {
        let allows_zero = matches!(self.family, Family::Exp | Family::Normal | Family::Uniform);
        if allows_zero || signed || sorted[0] > 0.0 {
            return Cow::Borrowed(sorted);
        }
        let short = resolution(sorted) / 4.0;
        sorted.iter().map(|x| x.max(short)).collect()
    }

    /// `signed` lets the distribution go below 0. `None` if the form cannot describe the values.
    pub(super) fn estimate(self, sorted: &[f64], signed: bool) -> Option<Arguments> {
        let sample = Sample::new(self.fitted_values(sorted, signed), signed)?;
        let (numbers, shift) = match self.family {
            Family::Normal => (unbounded::normal(&sample, signed), 0.0),
            Family::Uniform => ([sample.min, sample.max, 0.0, 0.0], 0.0),
            Family::Tri => (bounded::tri(&sample), 0.0),
            Family::Pert => (bounded::pert(&sample), 0.0),
            Family::Beta => (bounded::beta(&sample), 0.0),
            _ if signed && !self.shifted => return None,
            _ => {
                let ([a, b], gap) = unbounded::from_bound(self, &sample);
                ([a, b, 0.0, 0.0], sample.min - gap)
            }
        };
        let negative = signed && self.family == Family::Normal;
        Some(Arguments { numbers, shift, negative, ..Arguments::default() })
    }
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

    fn new(values: Cow<'a, [f64]>, signed: bool) -> Option<Self> {
        let (min, max) = (*values.first()?, *values.last()?);
        let mean = min + super::numerics::means(&values, |x| [x - min])[0];
        let sd = super::numerics::means(&values, |x| [(x - mean) * (x - mean)])[0].sqrt();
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
