//! Maximum-likelihood estimates, for each form of distribution that is tried.
//!
//! A bound is found as its gap from the nearest value, by following the slope of the likelihood
//! with the other parameters at their best.

use std::borrow::Cow;

use super::sample::{Sample, resolution};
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
                let ([a, b], gap) = unbounded::from_bound(self.family, self.shifted, &sample);
                ([a, b, 0.0, 0.0], sample.min - gap)
            }
        };
        let negative = signed && self.family == Family::Normal;
        Some(Arguments { numbers, shift, negative, ..Arguments::default() })
    }
}
