//! Special functions. Those of `statrs` call the platform's logarithm, whose last bits would reach
//! the output.

use std::f64::consts::SQRT_2;

use libm::{exp, lgamma, log, log1p};

pub fn normal_cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z / SQRT_2)
}

pub fn log_beta(a: f64, b: f64) -> f64 {
    lgamma(a) + lgamma(b) - lgamma(a + b)
}

/// The first two derivatives of ln Γ, by recurrence and then the asymptotic series.
pub fn digamma_and_trigamma(mut x: f64) -> (f64, f64) {
    let (mut first, mut second) = (0.0, 0.0);
    while (0.0..10.0).contains(&x) {
        let inverse = 1.0 / x;
        (first, second, x) = (first - inverse, second + inverse * inverse, x + 1.0);
    }
    let (r, s) = (1.0 / x, 1.0 / (x * x));
    let first_tail = s * (1.0 / 12.0 - s * (1.0 / 120.0 - s * (1.0 / 252.0 - s / 240.0)));
    let second_tail = r * s * (1.0 / 6.0 - s * (1.0 / 30.0 - s * (1.0 / 42.0 - s / 30.0)));
    (first + log(x) - 0.5 * r - first_tail, second + r + 0.5 * s + second_tail)
}

/// The regularised lower incomplete gamma function.
pub fn gamma_cdf(shape: f64, x: f64) -> f64 {
    if x <= 0.0 {
        return 0.0;
    }
    if shape > 1e4 {
        // The series would be long, and Wilson and Hilferty's cube root is within 1e-6 by now.
        return normal_cdf(
            (libm::cbrt(x / shape) - 1.0 + 1.0 / (9.0 * shape)) * 3.0 * shape.sqrt(),
        );
    }
    let front = exp(shape * log(x) - x - lgamma(shape));
    if x >= shape + 1.0 {
        let term = |n: f64| (n * (shape - n), x + 2.0 * n + 1.0 - shape);
        return 1.0 - front / continued_fraction(x + 1.0 - shape, term);
    }
    let (mut term, mut sum, mut divisor) = (1.0, 1.0, shape);
    while term > 1e-15 * sum {
        divisor += 1.0;
        term *= x / divisor;
        sum += term;
    }
    front * sum / shape
}

/// The regularised incomplete beta function.
pub fn beta_cdf(a: f64, b: f64, x: f64) -> f64 {
    if x <= 0.0 || x >= 1.0 {
        return x.clamp(0.0, 1.0);
    }
    let front = exp(a * log(x) + b * log1p(-x) - log_beta(a, b));
    let tail = |a: f64, b: f64, x: f64| {
        let term = |n: f64| {
            let m = (n / 2.0).floor();
            let top = if n == 2.0 * m { m * (b - m) } else { -(a + m) * (a + b + m) };
            (top * x / ((a + n - 1.0) * (a + n)), 1.0)
        };
        front / (a * continued_fraction(1.0, term))
    };
    if x < (a + 1.0) / (a + b + 2.0) { tail(a, b, x) } else { 1.0 - tail(b, a, 1.0 - x) }
}

/// b₀ + a₁/(b₁ + a₂/(b₂ + …)) by Lentz's method, where `term(n)` is (aₙ, bₙ).
fn continued_fraction(first: f64, term: impl Fn(f64) -> (f64, f64)) -> f64 {
    let nonzero = |x: f64| if x == 0.0 { 1e-300 } else { x };
    let (mut value, mut c, mut d) = (first, first, 0.0);
    for n in 1..2000 {
        let (a, b) = term(n.into());
        (c, d) = (nonzero(b + a / c), 1.0 / nonzero(b + a * d));
        value *= c * d;
        if (c * d - 1.0).abs() < 1e-14 {
            break;
        }
    }
    value
}

#[cfg(test)]
mod tests {
    use statrs::function::{beta, gamma};

    use super::*;

    #[test]
    fn the_functions_agree_with_statrs() {
        for a in [0.05, 0.7, 1.0, 2.5, 40.0, 900.0] {
            assert!((digamma_and_trigamma(a).0 - gamma::digamma(a)).abs() < 1e-9, "{a}");
            for x in [0.01, 0.5, 0.97, 1.0, 1.04, 3.0].map(|share| share * a) {
                assert!((gamma_cdf(a, x) - gamma::gamma_lr(a, x)).abs() < 1e-10, "{a} {x}");
            }
            for (b, x) in [(0.3, 0.2), (0.3, 0.999), (2.0, 0.5), (55.0, 0.02), (55.0, 0.94)] {
                assert!((beta_cdf(a, b, x) - beta::beta_reg(a, b, x)).abs() < 1e-10, "{a} {b} {x}");
            }
        }
        assert!((gamma_cdf(2e4, 20_100.0) - gamma::gamma_lr(2e4, 20_100.0)).abs() < 1e-6);
        let trigamma_of_one = std::f64::consts::PI * std::f64::consts::PI / 6.0;
        assert!((digamma_and_trigamma(1.0).1 - trigamma_of_one).abs() < 1e-10);
    }
}
