//! The mean, spread and range of the values that a distribution really draws.

use std::f64::consts::{SQRT_2, TAU};

use super::{Distribution, Law, draw::NORMAL_TRIES};
use crate::text::rounded;

impl Distribution {
    pub fn mean(&self) -> f64 {
        self.law.mean_and_variance().0 + self.shift
    }

    pub fn sd(&self) -> f64 {
        self.law.mean_and_variance().1.max(0.0).sqrt()
    }

    /// A normal's stated mean, if dropping its negative values raises that by over 1 %.
    pub fn stated_mean(&self) -> Option<f64> {
        let Law::Normal { mean, .. } = self.law else { return None };
        (self.law.mean_and_variance().0 - mean > 0.01 * mean.abs()).then_some(mean + self.shift)
    }

    /// Tells of both means, where they differ.
    pub fn misleading_mean(&self) -> Option<String> {
        let (stated, drawn) = (rounded(self.stated_mean()?), rounded(self.mean()));
        Some(format!(
            "this normal states a mean of {stated}, but negative values are drawn again, so its mean is {drawn}"
        ))
    }

    pub fn is_continuous(&self) -> bool {
        let counts =
            matches!(self.law, Law::Poisson { .. } | Law::Binomial { .. } | Law::Geometric { .. });
        !counts && self.law.listed_values().is_empty() && self.bounds().0 < self.bounds().1
    }

    /// As [`bounds`](Self::bounds), with the upper one finite where 32-bit uniform numbers make it so.
    pub fn practical_bounds(&self) -> (f64, f64) {
        // No unit exponential exceeds the first, and no standard normal the second.
        const EXP: f64 = 23.0;
        const NORMAL: f64 = 7.0;
        let most = match self.law {
            Law::Exp { mean } | Law::Erlang { mean, .. } => EXP * mean,
            Law::Normal { mean, sd, .. } => mean + NORMAL * sd,
            Law::Lognormal { mu, sigma } => libm::exp(mu + NORMAL * sigma),
            Law::Weibull { shape, scale } => scale * libm::pow(EXP, 1.0 / shape),
            Law::Gamma { shape, scale } => scale * (shape + 1.0) * 100.0,
            _ => return self.bounds(),
        };
        (self.bounds().0, most + self.shift)
    }

    /// No value is below the first bound or above the second.
    pub fn bounds(&self) -> (f64, f64) {
        let (least, most) = match self.law {
            Law::Uniform { min, max } | Law::Tri { min, max, .. } | Law::Beta { min, max, .. } => {
                (min, max)
            }
            Law::Normal { mean, sd: 0.0, .. } => (mean, mean),
            Law::Normal { negative: true, .. } => (f64::NEG_INFINITY, f64::INFINITY),
            Law::Poisson { mean: 0.0 } => (0.0, 0.0),
            Law::Binomial { n, .. } => (0.0, n),
            Law::Geometric { .. } => (1.0, f64::INFINITY),
            _ => {
                let listed = self.law.listed_values().iter().map(|&x| (x, x));
                listed.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, f64::INFINITY))
            }
        };
        (least + self.shift, most + self.shift)
    }
}

impl Law {
    fn mean_and_variance(&self) -> (f64, f64) {
        let square = |x: f64| x * x;
        match *self {
            Self::Const(value) => (value, 0.0),
            Self::Uniform { min, max } => ((min + max) / 2.0, square(max - min) / 12.0),
            Self::Exp { mean } => (mean, square(mean)),
            Self::Erlang { mean, k } => (mean, square(mean) / f64::from(k)),
            Self::Normal { mean, sd, negative } if negative || sd == 0.0 => (mean, square(sd)),
            Self::Normal { mean, sd, .. } => redrawn_normal(mean, sd),
            Self::Tri { min, mode, max } => (
                (min + mode + max) / 3.0,
                (square(max - min) + square(mode - min) + square(max - mode)) / 36.0,
            ),
            Self::Lognormal { mu, sigma } => {
                let mean = libm::exp(mu + square(sigma) / 2.0);
                (mean, square(mean) * libm::expm1(square(sigma)))
            }
            Self::Weibull { shape, scale } => {
                let mean = scale * libm::tgamma(1.0 + 1.0 / shape);
                (mean, square(scale) * libm::tgamma(1.0 + 2.0 / shape) - square(mean))
            }
            Self::Gamma { shape, scale } => (shape * scale, shape * square(scale)),
            Self::Beta { alpha, beta, min, max } => {
                let share = alpha / (alpha + beta);
                let variance = share * (1.0 - share) / (alpha + beta + 1.0);
                (min + (max - min) * share, square(max - min) * variance)
            }
            Self::Poisson { mean } => (mean, mean),
            Self::Binomial { n, p } => (n * p, n * p * (1.0 - p)),
            Self::Geometric { p } => (1.0 / p, (1.0 - p) / square(p)),
            Self::Discrete { ref values, ref weights } => weighted(values, weights.shares()),
            Self::Empirical(ref values) | Self::Sequence(ref values) => {
                weighted(values, std::iter::repeat(1.0))
            }
        }
    }
}

/// A normal that is drawn again while negative, and gives its mean when the tries run out.
fn redrawn_normal(mean: f64, sd: f64) -> (f64, f64) {
    let z = mean / sd;
    let kept = 0.5 * libm::erfc(-z / SQRT_2);
    let rise = libm::exp(-z * z / 2.0) / TAU.sqrt() / kept;
    let succeeds = 1.0 - libm::pow(1.0 - kept, f64::from(NORMAL_TRIES));
    let offset = succeeds * sd * rise;
    (mean + offset, succeeds * sd * sd * (1.0 - z * rise) - offset * offset)
}

fn weighted(values: &[f64], weights: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let pairs = || values.iter().zip(weights.clone()).filter(|&(_, weight)| weight > 0.0);
    let total: f64 = pairs().map(|(_, weight)| weight).sum();
    let mean = pairs().map(|(x, weight)| x * weight).sum::<f64>() / total;
    (mean, pairs().map(|(x, weight)| (x - mean) * (x - mean) * weight).sum::<f64>() / total)
}
