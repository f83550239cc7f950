//! The density and distribution function of what a fitted distribution really draws.

use std::f64::consts::TAU;

use libm::{expm1, lgamma, log, pow};

use super::special::{beta_cdf, gamma_cdf, log_beta, normal_cdf};
use crate::random::{Distribution, Law};

pub fn cdf(distribution: &Distribution, x: f64) -> f64 {
    let (least, most) = distribution.bounds();
    if x <= least || x >= most {
        return f64::from(x >= most);
    }
    let x = x - distribution.shift;
    match distribution.law {
        Law::Uniform { min, max } => (x - min) / (max - min),
        Law::Exp { mean } => -expm1(-x / mean),
        Law::Erlang { mean, k } => gamma_cdf(k.into(), x * f64::from(k) / mean),
        Law::Gamma { shape, scale } => gamma_cdf(shape, x / scale),
        Law::Weibull { shape, scale } => -expm1(-pow(x / scale, shape)),
        Law::Lognormal { mu, sigma } => normal_cdf((log(x) - mu) / sigma),
        Law::Normal { mean, sd, negative } => {
            1.0 - normal_cdf((mean - x) / sd) / kept_share(mean, sd, negative)
        }
        Law::Tri { min, mode, max } if x < mode => {
            (x - min) / (max - min) * (x - min) / (mode - min)
        }
        Law::Tri { min, mode, max } => 1.0 - (max - x) / (max - min) * (max - x) / (max - mode),
        Law::Beta { alpha, beta, min, max } => beta_cdf(alpha, beta, (x - min) / (max - min)),
        _ => f64::NAN,
    }
}

/// The logarithm of the density, with its constant part worked out once.
pub fn log_density(distribution: &Distribution) -> impl Fn(f64) -> f64 + use<> {
    let (least, most) = distribution.bounds();
    let shift = distribution.shift;
    let law = match distribution.law {
        Law::Erlang { mean, k } => Law::Gamma { shape: k.into(), scale: mean / f64::from(k) },
        ref law => law.clone(),
    };
    let constant = match law {
        Law::Uniform { min, max } => log(max - min),
        Law::Exp { mean } => log(mean),
        Law::Gamma { shape, scale } => lgamma(shape) + log(scale),
        Law::Weibull { shape, scale } => log(scale / shape),
        Law::Lognormal { sigma, .. } => log(sigma * TAU.sqrt()),
        Law::Normal { mean, sd, negative } => log(sd * TAU.sqrt() * kept_share(mean, sd, negative)),
        Law::Tri { min, max, .. } => log((max - min) / 2.0),
        Law::Beta { alpha, beta, min, max } => log_beta(alpha, beta) + log(max - min),
        _ => f64::NAN,
    };
    // The logarithm of a power, in which 0⁰ is 1.
    let power = |base: f64, exponent: f64| if exponent == 0.0 { 0.0 } else { exponent * log(base) };
    let bell = |z: f64| -0.5 * z * z;
    move |x| {
        if x < least || x > most {
            return f64::NEG_INFINITY;
        }
        let x = x - shift;
        -constant
            + match law {
                Law::Exp { mean } => -x / mean,
                Law::Gamma { shape, scale } => power(x / scale, shape - 1.0) - x / scale,
                Law::Weibull { shape, scale } => {
                    power(x / scale, shape - 1.0) - pow(x / scale, shape)
                }
                Law::Lognormal { .. } if x == 0.0 => f64::NEG_INFINITY,
                Law::Lognormal { mu, sigma } => bell((log(x) - mu) / sigma) - log(x),
                Law::Normal { mean, sd, .. } => bell((x - mean) / sd),
                Law::Tri { min, mode, .. } if x < mode => log((x - min) / (mode - min)),
                Law::Tri { mode, max, .. } if x > mode => log((max - x) / (max - mode)),
                Law::Beta { alpha, beta, min, max } => {
                    power((x - min) / (max - min), alpha - 1.0)
                        + power((max - x) / (max - min), beta - 1.0)
                }
                _ => 0.0,
            }
    }
}

/// The share of a normal's draws that are not drawn again.
fn kept_share(mean: f64, sd: f64, negative: bool) -> f64 {
    if negative { 1.0 } else { normal_cdf(mean / sd) }
}

pub fn quantile(distribution: &Distribution, p: f64) -> f64 {
    let (least, most) = distribution.bounds();
    if p <= 0.0 || p >= 1.0 {
        return if p <= 0.0 { least } else { most };
    }
    // By Chebyshev's inequality, the quantile is no further than this from the mean.
    let (mean, reach) = (distribution.mean(), distribution.sd() / p.min(1.0 - p).sqrt());
    let (mut low, mut high) = (least.max(mean - reach), most.min(mean + reach).min(f64::MAX));
    for _ in 0..200 {
        let middle = low + (high - low) / 2.0;
        if middle <= low || middle >= high {
            break;
        }
        *(if cdf(distribution, middle) < p { &mut low } else { &mut high }) = middle;
    }
    high
}
