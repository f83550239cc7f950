//! Poisson and binomial counts: inversion for small means, Hörmann's transformed rejection
//! (PTRS and BTRS, 1993) for the rest.

use super::{Stream, draw::centred, exact::ln};

/// The rejection constants hold from this mean up.
const LARGE_MEAN: f64 = 10.0;

pub fn poisson(mean: f64, stream: &mut Stream, out: &mut [f64]) {
    if mean < LARGE_MEAN {
        let none = libm::exp(-mean);
        return out.fill_with(|| search(stream.uniform(), none, |k| mean / k));
    }
    let b = 0.931 + 2.53 * mean.sqrt();
    let hat = Hat {
        a: -0.059 + 0.02483 * b,
        b,
        centre: mean + 0.43,
        squeeze: 0.9277 - 3.6224 / (b - 2.0),
        height: 1.1239 + 1.1328 / (b - 3.4),
        most: f64::INFINITY,
    };
    let log_mean = ln(mean);
    out.fill_with(|| hat.draw(stream, |k| k * log_mean - mean - log_factorial(k)));
}

pub fn binomial(n: f64, p: f64, stream: &mut Stream, out: &mut [f64]) {
    let q = 1.0 - p;
    if p > 0.5 {
        binomial(n, q, stream, out);
        return out.iter_mut().for_each(|failures| *failures = n - *failures);
    }
    if n * p < LARGE_MEAN {
        let (none, odds) = (libm::exp(n * libm::log1p(-p)), p / q);
        return out
            .fill_with(|| search(stream.uniform(), none, |k| odds * (n - k + 1.0) / k).min(n));
    }
    let sd = (n * p * q).sqrt();
    let b = 1.15 + 2.53 * sd;
    let hat = Hat {
        a: -0.0873 + 0.0248 * b + 0.01 * p,
        b,
        centre: n * p + 0.5,
        squeeze: 0.92 - 4.2 / b,
        height: (2.83 + 5.1 / b) * sd,
        most: n,
    };
    let log_odds = ln(p / q);
    let log_weight = |k| k * log_odds - log_factorial(k) - log_factorial(n - k);
    let at_mode = log_weight(libm::floor((n + 1.0) * p));
    out.fill_with(|| hat.draw(stream, |k| log_weight(k) - at_mode));
}

/// The first count whose cumulative chance exceeds `u`; `ratio(k)` is P(k) ÷ P(k − 1).
fn search(mut u: f64, mut chance: f64, ratio: impl Fn(f64) -> f64) -> f64 {
    let mut k = 0.0;
    while u >= chance && chance > 0.0 {
        u -= chance;
        k += 1.0;
        chance *= ratio(k);
    }
    k
}

fn log_factorial(k: f64) -> f64 {
    libm::lgamma(k + 1.0)
}

/// A curve above the chances, with its constants named as in the papers.
struct Hat {
    a: f64,
    b: f64,
    centre: f64,
    squeeze: f64,
    height: f64,
    most: f64,
}

impl Hat {
    fn draw(&self, stream: &mut Stream, log_chance: impl Fn(f64) -> f64) -> f64 {
        loop {
            let (u, v) = (centred(stream.uniform()) - 0.5, centred(stream.uniform()));
            let edge = 0.5 - u.abs();
            let k = libm::floor((2.0 * self.a / edge + self.b) * u + self.centre);
            let surely_under = edge >= 0.07 && v <= self.squeeze;
            let under = || ln(v * self.height / (self.a / (edge * edge) + self.b)) <= log_chance(k);
            if (0.0..=self.most).contains(&k) && (surely_under || under()) {
                return k;
            }
        }
    }
}
