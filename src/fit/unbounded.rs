//! Estimates for the families with no upper bound.

use std::f64::consts::TAU;

use libm::{exp, expm1, lgamma, log};

use super::numerics::{logs, means, peak, root};
use super::sample::Sample;
use super::special::{digamma_and_trigamma, normal_cdf};
use crate::random::Family;
use crate::random::exact::ln;

const MOST_STAGES: f64 = 100.0;

/// The best parameters for one lower bound.
struct AtBound {
    parameters: [f64; 2],
    /// Of the mean log-likelihood, as the bound moves down.
    slope: f64,
}

/// The family's parameters, and the gap from its lower bound to the least value.
pub fn from_bound(family: Family, shifted: bool, sample: &Sample) -> ([f64; 2], f64) {
    let best = |at_bound: &mut dyn FnMut(f64) -> AtBound| {
        let gap = match shifted {
            true => peak(sample.sd, sample.room_below, |gap| at_bound(gap).slope),
            false => Some(sample.min),
        };
        let gap = gap.unwrap_or_else(|| sample.close_below());
        (at_bound(gap).parameters, gap)
    };
    match family {
        Family::Exp if shifted => ([sample.mean - sample.min, 0.0], 0.0),
        Family::Exp => ([sample.mean, 0.0], sample.min),
        Family::Lognormal => best(&mut |gap| lognormal(sample, gap)),
        Family::Weibull => {
            let mut correction = 1.0;
            best(&mut |gap| weibull(sample, gap, &mut correction))
        }
        Family::Erlang => {
            let ([shape, _], _) = best(&mut |gap| gamma(sample, gap, None));
            let [fewer, more] = [shape.floor(), shape.ceil()].map(|k| {
                let k = k.clamp(1.0, MOST_STAGES);
                let ([_, scale], gap) = best(&mut |gap| gamma(sample, gap, Some(k)));
                let [mean_log] = means(&sample.values, |x| [ln((x - sample.min + gap) / scale)]);
                ((k - 1.0) * mean_log - k - lgamma(k) - log(scale), ([k * scale, k], gap))
            });
            if fewer.0 >= more.0 { fewer.1 } else { more.1 }
        }
        _ => best(&mut |gap| gamma(sample, gap, None)),
    }
}

/// Up to a shape of 1 the density is highest at the bound, so a nearer bound is always likelier.
fn unless_spiked(shape: f64, slope: f64) -> f64 {
    if shape > 1.0 { slope } else { f64::NEG_INFINITY }
}

fn gamma(sample: &Sample, gap: f64, shape: Option<f64>) -> AtBound {
    let (min, mean) = (sample.min, sample.mean - sample.min + gap);
    let [mean_log, mean_inverse] = means(
        &sample.values,
        #[inline(always)]
        |x| {
            let ratio = (x - min + gap) / mean;
            [ln(ratio), 1.0 / ratio]
        },
    );
    let shape = shape.unwrap_or_else(|| gamma_shape(-mean_log));
    let slope = ((shape - 1.0) * mean_inverse - shape) / mean;
    AtBound { parameters: [shape, mean / shape], slope: unless_spiked(shape, slope) }
}

/// Solves ln k − ψ(k) = `spread`, by Newton's method on 1/k.
fn gamma_shape(spread: f64) -> f64 {
    let root = ((spread - 3.0) * (spread - 3.0) + 24.0 * spread).sqrt();
    let mut shape = (3.0 - spread + root) / (12.0 * spread);
    // For large shapes that first guess is better than the subtraction below.
    for _ in 0..if shape < 1e4 { 4 } else { 0 } {
        let (digamma, trigamma) = digamma_and_trigamma(shape);
        let step = (log(shape) - digamma - spread) / (shape - shape * shape * trigamma);
        shape = 1.0 / (1.0 / shape + step);
    }
    shape
}

fn lognormal(sample: &Sample, gap: f64) -> AtBound {
    let (min, centre) = (sample.min, sample.values[sample.values.len() / 2] - sample.min + gap);
    let [mu, square, inverse, log_over] = means(
        &sample.values,
        #[inline(always)]
        |x| {
            let ratio = (x - min + gap) / centre;
            let (log, inverse) = (ln(ratio), 1.0 / ratio);
            [log, log * log, inverse, log * inverse]
        },
    );
    let variance = square - mu * mu;
    let mean = centre * exp(mu + variance / 2.0);
    let slope = -(inverse + (log_over - mu * inverse) / variance) / centre;
    AtBound { parameters: [mean, mean * expm1(variance).sqrt()], slope }
}

/// `correction` is the last gap's shape over its estimate by moments, for a better first guess.
fn weibull(sample: &Sample, gap: f64, correction: &mut f64) -> AtBound {
    // As shares of the largest value, no power overflows.
    let (min, top) = (sample.min, sample.range() + gap);
    let share = |x: f64| (x - min + gap) / top;
    let logs = logs(&sample.values, share);
    let [mean_log, square] = means(&logs, |log| [log, log * log]);
    let by_moments = 1.28 / (square - mean_log * mean_log).sqrt();
    let mut shape = by_moments * *correction;
    let (mut weight, mut weighted_inverse) = (0.0, 0.0);
    for round in 0..60 {
        let mut sums = [0.0; 4];
        for (&log, &x) in logs.iter().zip(&*sample.values) {
            let power = exp(shape * log);
            let terms = [power, power * log, power * log * log, power / share(x)];
            sums = std::array::from_fn(|index| sums[index] + terms[index]);
        }
        let [first, second] = [sums[1] / sums[0], sums[2] / sums[0]];
        (weight, weighted_inverse) = (sums[0] / logs.len() as f64, sums[3] / sums[0]);
        let excess = first - mean_log - 1.0 / shape;
        let step = excess / (second - first * first + 1.0 / (shape * shape));
        if step.abs() < 1e-9 * shape || step.is_nan() || round == 59 {
            break;
        }
        shape = (shape - step).max(shape / 2.0);
    }
    *correction = shape / by_moments;
    let [mean_inverse] = means(&sample.values, |x| [1.0 / share(x)]);
    let slope = ((shape - 1.0) * mean_inverse - shape * weighted_inverse) / top;
    let scale = top * libm::pow(weight, 1.0 / shape);
    AtBound { parameters: [shape, scale], slope: unless_spiked(shape, slope) }
}

/// Unless `signed`, this is the normal that is drawn again while negative, and its estimate is the
/// one whose draws have the sample's mean and sd.
pub fn normal(sample: &Sample, signed: bool) -> [f64; 4] {
    /// So many sds above 0, no float can show what is cut off.
    const CLEAR_OF_ZERO: f64 = 9.0;
    let ratio = sample.mean / sample.sd;
    if signed || ratio >= CLEAR_OF_ZERO {
        return [sample.mean, sample.sd, 0.0, 0.0];
    }
    let rise = |z: f64| exp(-z * z / 2.0) / TAU.sqrt() / normal_cdf(z);
    let excess = |z: f64| (z + rise(z)) / (1.0 - rise(z) * (z + rise(z))).sqrt() - ratio;
    if excess(0.0) >= 0.0 {
        // A model allows no stated mean below 0.
        return [0.0, libm::hypot(sample.mean, sample.sd), 0.0, 0.0];
    }
    let z = root((0.0, excess(0.0)), (CLEAR_OF_ZERO, excess(CLEAR_OF_ZERO)), 1e-12, excess);
    let sd = sample.mean / (z + rise(z));
    [z * sd, sd, 0.0, 0.0]
}
