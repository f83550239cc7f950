//! A quantity under several sets of assumptions at once, so that one solution gives all its bounds.

use std::ops::{Add, AddAssign, Mul};

/// Each bound comes three ways, which differ in the choices whose shares are not known: no way (or
/// every way) is taken, the ways share evenly, or they share unevenly. Where the last two agree,
/// the ways have met again and the shares do not matter.
const LEAST: usize = 0;
const MOST: usize = 3;
const LIKELY: usize = 6;
const PEAK: usize = 7;
/// Only what owes nothing to chance.
const REGULAR: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lanes([f64; 9]);

pub fn is_close(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= 1e-9 * a.abs().min(b.abs())
}

impl Lanes {
    pub const ZERO: Self = Self::exactly(0.0);
    pub const ONE: Self = Self::exactly(1.0);
    pub const UNKNOWN: Self = Self::between(0.0, 0.0, f64::INFINITY);
    /// As a factor: all of them, or fewer.
    pub const ALL_OR_FEWER: Self = Self::between(0.0, 1.0, 1.0);
    /// As a factor: as much, or more.
    pub const OR_MORE: Self = Self::between(1.0, 1.0, f64::INFINITY);

    pub const fn exactly(x: f64) -> Self {
        Self([x; 9])
    }

    pub const fn between(least: f64, likely: f64, most: f64) -> Self {
        Self([least, least, least, most, most, most, likely, likely, likely])
    }

    /// A factor that is not known, but that others may cancel, with two guesses at it.
    pub fn guessed(least: f64, [even, uneven]: [f64; 2], most: f64) -> Self {
        Self([least, even, uneven, most, even, uneven, even, even, even])
    }

    /// The shares of a choice among `ways`. No two values of `salt` give the same uneven shares.
    pub fn unknown_shares(ways: usize, salt: usize) -> impl Iterator<Item = Self> {
        let weight = move |way: usize| 0.5 + (((salt + 2) * (way + 1)) as f64).sqrt() * 97.3 % 1.0;
        let total: f64 = (0..ways).map(weight).sum();
        let least = f64::from(ways == 1);
        (0..ways)
            .map(move |way| Self::guessed(least, [1.0 / ways as f64, weight(way) / total], 1.0))
    }

    pub fn random_if(mut self, is_random: bool) -> Self {
        self.0[REGULAR] = if is_random { 0.0 } else { self.0[REGULAR] };
        self
    }

    pub fn peaking_at(mut self, peak: f64) -> Self {
        self.0[PEAK] = peak;
        self
    }

    fn bound(&self, first: usize) -> f64 {
        let (even, uneven) = (self.0[first + 1], self.0[first + 2]);
        if is_close(even, uneven) { even } else { self.0[first] }
    }

    pub fn least(&self) -> f64 {
        self.bound(LEAST)
    }

    pub fn most(&self) -> f64 {
        self.bound(MOST)
    }

    pub fn likely(&self) -> f64 {
        self.0[LIKELY]
    }

    pub fn peak(&self) -> f64 {
        self.0[PEAK]
    }

    pub fn is_exact(&self) -> bool {
        is_close(self.least(), self.most())
    }

    /// The likely value rests on a guess at the shares of some choice.
    pub fn is_guess(&self) -> bool {
        !is_close(self.0[MOST + 1], self.0[MOST + 2])
    }

    pub fn is_regular(&self) -> bool {
        is_close(self.0[REGULAR], self.likely())
    }

    pub fn map(self, change: impl Fn(f64) -> f64) -> Self {
        Self(self.0.map(change))
    }

    pub fn zip(self, other: Self, join: impl Fn(f64, f64) -> f64) -> Self {
        Self(std::array::from_fn(|lane| join(self.0[lane], other.0[lane])))
    }

    /// Whether an iteration has stopped moving.
    pub fn has_settled_at(&self, next: &Self) -> bool {
        self.0.iter().zip(next.0).all(|(&a, b)| a == b || (a - b).abs() <= 1e-13 * a)
    }
}

impl Add for Lanes {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip(other, |a, b| a + b)
    }
}

impl AddAssign for Lanes {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// None of an unbounded amount is none.
impl Mul for Lanes {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        self.zip(other, |a, b| if a == 0.0 || b == 0.0 { 0.0 } else { a * b })
    }
}

impl Mul<f64> for Lanes {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        self * Self::exactly(factor)
    }
}
