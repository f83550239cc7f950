//! Averages, roots and peaks.

use crate::random::exact::ln;
use crate::simd::vectorised;

const LANES: usize = 32;

/// The mean of each of `terms` over the values. The order of the additions is fixed, so every
/// instruction set gives the same bits.
#[inline(always)]
pub fn means<const N: usize>(values: &[f64], terms: impl Fn(f64) -> [f64; N]) -> [f64; N] {
    let mut sums = [[0.0; LANES]; N];
    vectorised(
        #[inline(always)]
        || {
            for chunk in values.chunks(LANES) {
                for (lane, &x) in chunk.iter().enumerate() {
                    for (sum, term) in sums.iter_mut().zip(terms(x)) {
                        sum[lane % LANES] += term;
                    }
                }
            }
        },
    );
    sums.map(|lanes| lanes.iter().sum::<f64>() / values.len() as f64)
}

/// The logarithm of `argument` at each value.
#[inline(always)]
pub fn logs(values: &[f64], argument: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut logs = values.to_vec();
    vectorised(
        #[inline(always)]
        || {
            for x in &mut logs {
                *x = ln(argument(*x));
            }
        },
    );
    logs
}

/// Where `f` is 0 between two points (x, f(x)) of unlike sign, by Anderson and Björck's method.
pub fn root(
    (mut a, mut fa): (f64, f64),
    (mut b, mut fb): (f64, f64),
    tolerance: f64,
    mut f: impl FnMut(f64) -> f64,
) -> f64 {
    for _ in 0..100 {
        let secant = b - fb * (b - a) / (fb - fa);
        let inside = fa.is_finite() && fb.is_finite() && secant.is_finite();
        let x = if inside { secant } else { (a + b) / 2.0 };
        let fx = f(x);
        // A short step may only mean a lopsided bracket, so the next step must be short too.
        let next_step = fx * (x - b) / (fx - fb);
        if fx == 0.0 || (x - b).abs() <= 1e3 * tolerance && next_step.abs() <= tolerance || x == b {
            return x;
        }
        if (fx > 0.0) == (fb > 0.0) {
            fa *= if fx / fb < 1.0 { 1.0 - fx / fb } else { 0.5 };
        } else {
            (a, fa) = (b, fb);
        }
        (b, fb) = (x, fx);
    }
    b
}

/// The positive x at which a function peaks, found uphill of `start` from its `slope`. It is
/// `most` if the function rises that far, and `None` if it only rises towards 0. A slope of minus
/// infinity says that it will.
pub fn peak(start: f64, most: f64, mut slope: impl FnMut(f64) -> f64) -> Option<f64> {
    const FARTHEST_DOWN: f64 = 25.0;
    let mut on_log_scale = |log: f64| {
        let x = libm::exp(log).min(most);
        x * slope(x)
    };
    let top = libm::log(most);
    let first = libm::log(start).min(top);
    let mut here = (first, on_log_scale(first));
    let (rising, mut step) = (here.1 > 0.0, 0.25_f64);
    while here.1.is_finite() && here.0 > first - FARTHEST_DOWN {
        if rising && here.0 == top {
            return Some(most);
        }
        let log = if rising { (here.0 + step).min(top) } else { here.0 - step };
        let next = (log, on_log_scale(log));
        if next.1.is_finite() && (next.1 > 0.0) != rising {
            return Some(libm::exp(root(here, next, 1e-6, on_log_scale)).min(most));
        }
        (here, step) = (next, (3.0 * step).min(1.5));
    }
    None
}
