//! The logarithm, cosine and exponential of fdlibm 5.3, which JavaScript engines use.
//!
//! `std` and the `libm` crate both differ from the first two in the last bit. Selects stand in for
//! branches so that a loop over a block of values vectorises.
#![allow(clippy::excessive_precision, reason = "the constants are spelt as fdlibm publishes them")]

use std::f64::consts::LOG2_E;

const TWO_TO_52: f64 = (1u64 << 52) as f64;
const LN2_HIGH: f64 = 6.93147180369123816490e-01;
const LN2_LOW: f64 = 1.90821492927058770002e-10;

/// Up to here, either way, an exponential is a normal number.
pub const LARGEST_POWER: f64 = 700.0;

/// The natural logarithm of a positive, normal number.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    const ODD: [f64; 4] = [
        6.666666666666735130e-01,
        2.857142874366239149e-01,
        1.818357216161805012e-01,
        1.479819860511658591e-01,
    ];
    const EVEN: [f64; 3] =
        [3.999999999940941908e-01, 2.222219843214978396e-01, 1.531383769920937332e-01];

    // x = 2^k · (1 + f), with 1 + f between √½ and √2.
    let bits = x.to_bits();
    let fraction = bits >> 32 & 0xf_ffff;
    let carry = (fraction + 0x9_5f64) & 0x10_0000;
    let k = small_integer((bits >> 52) + (carry >> 20)) - 1023.0;
    let f = f64::from_bits((fraction | (carry ^ 0x3ff0_0000)) << 32 | bits & 0xffff_ffff) - 1.0;

    let s = f / (2.0 + f);
    let z = s * s;
    let w = z * z;
    let r = z * polynomial(w, ODD) + w * polynomial(w, EVEN);
    let half_square = 0.5 * f * f;
    let near_one = f * f * (0.5 - 0.33333333333333333 * f) - k * LN2_LOW;
    let near_root_two = half_square - (s * (half_square + r) + k * LN2_LOW);
    let usual = s * (f - r) - k * LN2_LOW;
    let rest = if (fraction + 2) & 0xf_ffff < 3 {
        near_one
    } else if (0x6_147a..=0x6_b851).contains(&fraction) {
        near_root_two
    } else {
        usual
    };
    k * LN2_HIGH - (rest - f)
}

/// The same bits as `libm::exp`, within [`LARGEST_POWER`] of 0.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    const TERMS: [f64; 5] = [
        1.66666666666666019037e-01,
        -2.77777777770155933842e-03,
        6.61375632143793436117e-05,
        -1.65339022054652515390e-06,
        4.13813679705723846039e-08,
    ];
    // x = k · ln 2 + r, with r no larger than half of ln 2.
    let size = high_word(x);
    let nearest = (LOG2_E * x.abs() + 0.5).trunc();
    let steps = if size >= 0x3ff0_a2b2 { nearest } else { f64::from(size > 0x3fd6_2e42) };
    let k = steps.copysign(x);
    let (high, low) = (x - k * LN2_HIGH, k * LN2_LOW);
    let r = high - low;
    let c = r - r * r * polynomial(r * r, TERMS);
    let power_of_two = f64::from_bits((k + (TWO_TO_52 + 1023.0)).to_bits() << 52);
    let value = (1.0 + (r * c / (2.0 - c) - low + high)) * power_of_two;
    if size > 0x3e30_0000 { value } else { 1.0 + x }
}

/// The cosine, for 0 ≤ x < 2π.
#[inline(always)]
pub fn cos(x: f64) -> f64 {
    let (quadrant, y, tail) = reduce(x);
    let value = if (quadrant == 1.0) | (quadrant == 3.0) {
        sine_kernel(y, tail)
    } else {
        cosine_kernel(y, tail)
    };
    if (quadrant == 1.0) | (quadrant == 2.0) { -value } else { value }
}

/// Writes x as n·π/2 + y + tail, with |y| ≤ π/4.
#[inline(always)]
fn reduce(x: f64) -> (f64, f64, f64) {
    /// π/2 in three pieces, each with what then remains.
    const PIECES: [(f64, f64); 3] = [
        (1.57079632673412561417e+00, 6.07710050650619224932e-11),
        (6.07710050630396597660e-11, 2.02226624879595063154e-21),
        (2.02226624871116645580e-21, 8.47842766036889956997e-32),
    ];
    let high = high_word(x);
    let beyond_first = high >= 0x4002_d97c;
    let scaled = x * std::f64::consts::FRAC_2_PI + 0.5;
    let nearest =
        1.0 + f64::from(scaled >= 2.0) + f64::from(scaled >= 3.0) + f64::from(scaled >= 4.0);
    let n = if beyond_first { nearest } else { f64::from(high > 0x3fe9_21fb) };

    let cancelled = |(r, w): (f64, f64)| (high >> 20) - (high_word(r - w) >> 20);
    let refine = |(t, _): (f64, f64), (piece, rest): (f64, f64)| {
        let r = t - n * piece;
        (r, n * rest - ((t - r) - n * piece))
    };
    let first = (x - n * PIECES[0].0, n * PIECES[0].1);
    let second = refine(first, PIECES[1]);
    let third = refine(second, PIECES[2]);
    let refined = if cancelled(second) > 49 { third } else { second };
    let general = if beyond_first & (cancelled(first) > 16) { refined } else { first };
    let (r, w) = if high == 0x3ff9_21fb { (first.0 - PIECES[1].0, PIECES[1].1) } else { general };
    let y = r - w;
    (n, y, (r - y) - w)
}

#[inline(always)]
fn cosine_kernel(y: f64, tail: f64) -> f64 {
    const TERMS: [f64; 6] = [
        4.16666666666666019037e-02,
        -1.38888888888741095749e-03,
        2.48015872894767294178e-05,
        -2.75573143513906633035e-07,
        2.08757232129817482790e-09,
        -1.13596475577881948265e-11,
    ];
    let high = high_word(y);
    let z = y * y;
    let p = z * polynomial(z, TERMS);
    let quarter = f64::from_bits(((high - 0x20_0000) as u64) << 32);
    let capped = if high > 0x3fe9_0000 { 0.28125 } else { quarter };
    let q = if high < 0x3fd3_3333 { 0.0 } else { capped };
    let value = (1.0 - q) - ((0.5 * z - q) - (z * p - y * tail));
    if high < 0x3e40_0000 { 1.0 } else { value }
}

#[inline(always)]
fn sine_kernel(y: f64, tail: f64) -> f64 {
    const FIRST: f64 = -1.66666666666666324348e-01;
    const TERMS: [f64; 5] = [
        8.33333333332248946124e-03,
        -1.98412698298579493134e-04,
        2.75573137070700676789e-06,
        -2.50507602534068634195e-08,
        1.58969099521155010221e-10,
    ];
    let z = y * y;
    let v = z * y;
    let value = y - ((z * (0.5 * tail - v * polynomial(z, TERMS)) - tail) - v * FIRST);
    if high_word(y) < 0x3e40_0000 { y } else { value }
}

/// Horner's rule, lowest power first.
#[inline(always)]
fn polynomial<const N: usize>(x: f64, terms: [f64; N]) -> f64 {
    let mut sum = terms[N - 1];
    for index in (0..N - 1).rev() {
        sum = terms[index] + x * sum;
    }
    sum
}

#[inline(always)]
fn high_word(x: f64) -> i64 {
    (x.to_bits() >> 32 & 0x7fff_ffff) as i64
}

/// `n as f64` in a form that vectorises without AVX-512.
#[inline(always)]
fn small_integer(n: u64) -> f64 {
    f64::from_bits(TWO_TO_52.to_bits() | n) - TWO_TO_52
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ulps_apart(a: f64, b: f64) -> u64 {
        a.to_bits().abs_diff(b.to_bits())
    }

    #[test]
    fn cosine_is_accurate_where_reduction_cancels() {
        for quarter in 0..4 {
            for offset in [0.0, 1e-15, 1e-12, 1e-9, 1e-6, 1e-3, 0.3, 0.78, 0.79, 1.5] {
                let x = f64::from(quarter) * std::f64::consts::FRAC_PI_2 + offset;
                assert!(ulps_apart(cos(x), libm::cos(x)) <= 1, "cos({x})");
            }
        }
    }

    #[test]
    fn exponential_has_the_bits_of_libm_everywhere_and_beside_each_threshold() {
        let spread = (0..=1_000_000).map(|step| f64::from(step) * 1e-6 * LARGEST_POWER);
        let small = (0..4000).map(|step| libm::pow(0.99, f64::from(step)));
        let halves = (0..1000).map(|k| ((f64::from(k) + 0.5) / LOG2_E).to_bits());
        let edges = [0x3e30_0001u64, 0x3fd6_2e43, 0x3ff0_a2b2].map(|high| high << 32);
        let beside = halves.chain(edges).flat_map(|bits| bits - 3..=bits + 3).map(f64::from_bits);
        for x in spread.chain(small).chain(beside).flat_map(|x| [x, -x]) {
            assert_eq!(exp(x).to_bits(), libm::exp(x).to_bits(), "exp({x})");
        }
    }

    #[test]
    fn logarithm_is_accurate_on_both_sides_of_one() {
        for x in [1e-300, 2e-10, 0.5, 0.7, 1.0 - 1e-9, 1.0, 1.0 + 1e-9, 1.4, 3.0, 1e300] {
            assert!(ulps_apart(ln(x), libm::log(x)) <= 1, "ln({x})");
        }
    }
}
