//! Arithmetic in which decimal constants behave as written: 0.1 + 0.2 is 0.3, however often.
//!
//! A model's constants are fractions with a common denominator. A result within a few units in
//! the last place of a multiple of that step is replaced by it, so rounding never accumulates.

use std::collections::BTreeMap;

const TOLERANCE: f64 = 4.0 * f64::EPSILON;
const LARGEST_DENOMINATOR: u64 = 1_000_000;
const FINEST_SCALE: u64 = 1_000_000_000;

/// Constants that are added to a random time land on no grid, so two sums of them that should be
/// equal can differ in their last places. Times this many units in the last place apart are one instant.
const SAME_INSTANT: u64 = 64;

/// The last time that is the same instant as `time`, which is not negative.
#[inline(always)]
pub fn end_of_instant(time: f64) -> f64 {
    f64::from_bits(time.to_bits() + SAME_INSTANT)
}

/// How far off a sum of differences of times up to `now` may be.
#[inline(always)]
pub fn rounding_at(now: f64) -> f64 {
    now * (SAME_INSTANT as f64 * f64::EPSILON)
}

/// Whether the wrapping difference of two numbers' bits, either way round, is only rounding.
#[inline(always)]
pub fn is_rounding(gap: u64) -> bool {
    gap.wrapping_add(SAME_INSTANT) <= 2 * SAME_INSTANT
}

/// Whether two numbers differ only by rounding. Very large ones, such as quoted names, must be equal.
#[inline(always)]
pub fn is_same(a: f64, b: f64) -> bool {
    is_rounding(a.to_bits().wrapping_sub(b.to_bits())) && a.abs() < 1e12 || a == b
}

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// The bits of the number of grid points in one unit, or 0 if whole numbers are the only ones.
    scale: u64,
}

impl Grid {
    /// Plain floating-point arithmetic, in which whole numbers are exact already.
    pub const WHOLE: Self = Self { scale: 0 };

    /// The grid that holds as many of the constants as it can, the simplest first.
    pub fn of(constants: impl IntoIterator<Item = f64>) -> Self {
        let scale = by_denominator(constants).into_keys().fold(1, |scale, denominator| {
            let common = scale / gcd(scale, denominator) * denominator;
            if common <= FINEST_SCALE { common } else { scale }
        });
        if scale == 1 { Self::WHOLE } else { Self { scale: (scale as f64).to_bits() } }
    }

    /// Some of the constants, which have the same bearing on a grid as all of them.
    pub fn deciding(constants: impl IntoIterator<Item = f64>) -> Vec<f64> {
        by_denominator(constants).into_values().collect()
    }

    #[inline(always)]
    pub fn add(self, a: f64, b: f64) -> f64 {
        if self.is_whole() { a + b } else { self.snap_within(a + b, a.abs() + b.abs()) }
    }

    #[inline(always)]
    pub fn sub(self, a: f64, b: f64) -> f64 {
        self.add(a, -b)
    }

    #[inline]
    pub fn snap(self, x: f64) -> f64 {
        self.add(x, 0.0)
    }

    /// A length that was summed from differences of times up to `now`, and so has their rounding.
    #[inline]
    pub fn snap_length(self, length: f64, now: f64) -> f64 {
        Self { scale: self.scale.max(1f64.to_bits()) }
            .snap_within(length, SAME_INSTANT as f64 / 4.0 * now)
    }

    #[inline(always)]
    pub fn is_whole(self) -> bool {
        self.scale == 0
    }

    /// The remainder, which is never negative.
    pub fn rem(self, a: f64, b: f64) -> f64 {
        let remainder = self.snap_within(a.rem_euclid(b), a.abs());
        if remainder == b.abs() { 0.0 } else { remainder }
    }

    #[cold]
    #[inline]
    fn snap_within(self, x: f64, magnitude: f64) -> f64 {
        // Rounds to a whole number without a library call.
        const SHIFTER: f64 = 1.5 * (1u64 << 52) as f64;
        let scale = f64::from_bits(self.scale);
        let steps = x * scale;
        let nearest = (steps + SHIFTER) - SHIFTER;
        if (steps - nearest).abs() < magnitude * scale * TOLERANCE { nearest / scale } else { x }
    }
}

/// One of the constants for each denominator among them.
fn by_denominator(constants: impl IntoIterator<Item = f64>) -> BTreeMap<u64, f64> {
    let mut found = BTreeMap::new();
    let fractions = constants.into_iter().filter(|x| x.fract() != 0.0);
    found.extend(fractions.filter_map(|x| Some((fraction(x)?.1 as u64, x))));
    found
}

/// Removes the rounding from a computed constant: 4.1 · 60 becomes 246.
pub fn tidy(x: f64) -> f64 {
    fraction(x).map_or(x, |(p, q)| p / q)
}

/// The simplest fraction that is `x` but for rounding, by continued fractions.
fn fraction(x: f64) -> Option<(f64, f64)> {
    let (mut before, mut best, mut rest) = ((1.0, 0.0), (x.floor(), 1.0), x - x.floor());
    while best.1 <= LARGEST_DENOMINATOR as f64 {
        if (best.0 / best.1 - x).abs() <= x.abs() * TOLERANCE {
            return Some(best);
        }
        let term = (1.0 / rest).floor();
        rest = 1.0 / rest - term;
        (before, best) = (best, (term * best.0 + before.0, term * best.1 + before.1));
    }
    None
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_does_not_accumulate() {
        let grid = Grid::of([0.1, 1.0 / 3.0, std::f64::consts::PI]);
        let sum = |step: f64| (0..3_000_000).fold(0.0, |sum, _| grid.add(sum, step));
        assert_eq!((sum(0.1), sum(1.0 / 3.0)), (300_000.0, 1_000_000.0));
        assert_eq!(grid.sub(300_000.3, 300_000.1), 0.2);
        assert_eq!(grid.rem(0.3, 0.1), 0.0);
    }

    #[test]
    fn a_constant_is_found_to_be_its_simplest_fraction() {
        let fractions = [0.37, 2.675, 7.0 / 12.0].map(fraction);
        assert_eq!(fractions, [(37.0, 100.0), (107.0, 40.0), (7.0, 12.0)].map(Some));
    }

    #[test]
    fn other_numbers_are_left_alone() {
        let grid = Grid::of([0.1]);
        assert_eq!(grid.add(0.123_456_789_012, 0.1), 0.123_456_789_012 + 0.1);
        assert_eq!(grid.add(1.0, f64::INFINITY), f64::INFINITY);
        assert_eq!([4.1 * 60.0, 1e-300, f64::INFINITY].map(tidy), [246.0, 1e-300, f64::INFINITY]);
    }
}
