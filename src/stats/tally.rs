//! The count, mean, extremes and percentiles of observations, in bounded memory.

use std::cmp::Ordering;

use super::bytes::{put_count, put_floats, take_count, take_floats};
use super::histogram::{Extremes, Histogram, bin_edges};
use super::number;

/// Observations are summarised this many at a time. Percentiles of fewer are exact.
const BATCH: usize = 256;

/// The field that every observation writes comes first.
#[derive(Clone, Debug, Default)]
#[repr(C)]
pub struct Tally {
    recent: Vec<f64>,
    count: u64,
    sum: f64,
    extremes: Extremes,
    histogram: Histogram,
}

/// Each but the count is NaN if there are no observations.
#[derive(Clone, Copy)]
pub struct Summary {
    pub count: u64,
    pub mean: f64,
    pub max: f64,
    pub share_nonzero: f64,
}

/// A value, and the range that it is known to be in.
#[derive(Clone, Copy)]
pub struct Place {
    pub low: f64,
    pub value: f64,
    pub high: f64,
}

impl Place {
    pub fn exactly(value: f64) -> Self {
        Self { low: value, value, high: value }
    }
}

impl Tally {
    #[inline(always)]
    pub fn add(&mut self, x: f64) {
        if self.recent.len() == self.recent.capacity() {
            self.make_room_and_add(x)
        } else {
            self.recent.push(x)
        }
    }

    #[cold]
    #[inline(never)]
    fn make_room_and_add(&mut self, x: f64) {
        if self.recent.len() >= BATCH {
            crate::simd::vectorised(
                #[inline(always)]
                || self.absorb_recent(),
            );
        } else {
            self.recent.reserve_exact((3 * self.recent.len()).clamp(32, BATCH / 2));
        }
        self.recent.push(x);
    }

    #[inline(always)]
    fn absorb_recent(&mut self) {
        let extremes = extremes(&self.recent);
        self.count += self.recent.len() as u64;
        self.sum += sum(&self.recent);
        self.extremes = self.extremes.with(extremes);
        self.histogram.extend(&self.recent, extremes);
        self.recent.clear();
    }

    /// Forgets the observations, and keeps the room.
    pub fn clear(&mut self) {
        self.recent.clear();
        (self.count, self.sum, self.extremes) = (0, 0.0, Extremes::default());
        self.histogram.clear();
    }

    pub fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.extremes = self.extremes.with(other.extremes);
        self.histogram.merge(&other.histogram);
        other.recent.iter().for_each(|&x| self.add(x));
    }

    /// Appends it, in the form that [`absorb`](Self::absorb) reads.
    #[inline]
    pub fn write(&self, out: &mut Vec<u8>) {
        put_count(self.recent.len() as u64, out);
        put_floats(&self.recent, out);
        put_count(self.count, out);
        if self.count > 0 {
            let Extremes { min, least_positive, max } = self.extremes;
            put_floats(&[self.sum, min, least_positive, max], out);
            self.histogram.write(out);
        }
    }

    /// Takes in the observations of a tally that was written. `None` if the bytes are not one.
    pub fn absorb(&mut self, bytes: &mut &[u8]) -> Option<()> {
        take_floats(take_count(bytes)?, bytes)?.for_each(|x| self.add(x));
        let count = take_count(bytes)?;
        if count > 0 {
            let mut floats = take_floats(4, bytes)?;
            let [sum, min, least_positive, max] = [(); 4].map(|()| floats.next().unwrap_or(0.0));
            let extremes = (min <= max).then_some(Extremes { min, least_positive, max })?;
            let histogram = Histogram::read(bytes)?;
            self.merge(&Self { recent: Vec::new(), count, sum, extremes, histogram });
        }
        Some(())
    }

    /// Whether none of its observations has been put in a bin yet.
    pub fn is_exact(&self) -> bool {
        self.count == 0
    }

    /// Gives each observation, or the middle of each bin that has any.
    #[inline]
    pub fn each_value(&self, give: impl FnMut(f64)) {
        let middles = self.histogram.bins().map(|(middle, _)| middle);
        self.recent.iter().copied().chain(middles).for_each(give);
    }

    /// Gives counts of observations, each with how many of some sorted edges are not above them.
    #[inline(always)]
    pub fn count_between(&self, edges: &[f64], mut give: impl FnMut(usize, u64)) {
        let mut left = self.recent.len();
        // A pass for each edge vectorises, where a search for each observation does not.
        for (place, &edge) in edges.iter().enumerate() {
            if left == 0 {
                break;
            }
            let beyond = self.recent.iter().filter(|&&x| x >= edge).count();
            give(place, (std::mem::replace(&mut left, beyond) - beyond) as u64);
        }
        give(edges.len(), left as u64);
        if self.count > 0 {
            self.histogram.count_between(edges, give);
        }
    }

    #[inline]
    pub fn count(&self) -> u64 {
        self.count + self.recent.len() as u64
    }

    #[inline]
    pub fn sum(&self) -> f64 {
        self.sum + sum(&self.recent)
    }

    pub fn min(&self) -> Option<f64> {
        self.if_any(fold::<4>(&self.recent, self.extremes.min, |x| x, least))
    }

    pub fn max(&self) -> Option<f64> {
        self.if_any(self.summary().max)
    }

    #[inline(always)]
    pub fn summary(&self) -> Summary {
        let (sum, max, zeros) = match self.recent[..] {
            [] => (0.0, self.extremes.max, 0),
            // As is usual for a type, in a short replication.
            [only] => (0.0 + only, most(self.extremes.max, only), usize::from(only == 0.0)),
            ref values => (
                sum(values),
                fold::<4>(values, self.extremes.max, |x| x, most),
                values.iter().filter(|&&x| x == 0.0).count(),
            ),
        };
        let (count, zeros) = (self.count(), self.histogram.zeros() + zeros as u64);
        Summary {
            count,
            mean: (self.sum + sum) / number(count),
            max: if count > 0 { max } else { f64::NAN },
            share_nonzero: number(count - zeros) / number(count),
        }
    }

    /// The least value that at least `percent` % of the observations do not exceed.
    pub fn percentile(&mut self, percent: u64) -> Option<f64> {
        let value = self.percentile_given(self.summary(), percent);
        self.if_any(value)
    }

    /// As [`percentile`](Self::percentile), with its summary at hand. NaN if it has no observations.
    #[inline(always)]
    pub fn percentile_given(&mut self, summary: Summary, percent: u64) -> f64 {
        if summary.count * 100u64.saturating_sub(percent) < 100 && self.count == 0 {
            return summary.max;
        }
        self.at_rank((summary.count * percent).div_ceil(100).max(1), summary.max)
            .unwrap_or(f64::NAN)
    }

    /// Where the observation of a rank lies. The rank is counted from 1, and may have a fraction.
    pub fn locate(&mut self, rank: f64) -> Option<Place> {
        let whole = (rank.ceil() as u64).max(1);
        if self.count == 0 {
            let max = self.max().filter(|_| whole <= self.count())?;
            return self.at_rank(whole, max).map(Place::exactly);
        }
        if !self.recent.is_empty() {
            self.absorb_recent();
        }
        let (middle, [count, seen, beside]) = self.histogram.find(whole)?;
        if middle == 0.0 {
            return Some(Place::exactly(0.0));
        }
        let (Extremes { min, max, .. }, is_even) = (self.extremes, beside >= count);
        let [low, high] = bin_edges(middle).map(|edge| edge.clamp(min, max));
        let middle = middle.clamp(min, max);
        let shown = |x: f64| with_decimals(x, 6).clamp(min, max);
        let value = match is_even {
            true => {
                let part = 1.0 - (number(seen) - rank) / number(count);
                return Some(Place::exactly(shown(low + (high - low) * part)));
            }
            // One value may fill the bin, and lie anywhere in it.
            false if count > 8 => roundest(low, high).unwrap_or(middle),
            false => middle,
        };
        Some(Place { low: shown(low), value, high: shown(high) })
    }

    pub(super) fn at_rank(&mut self, rank: u64, max: f64) -> Option<f64> {
        if self.count == 0 {
            return Some(nth_largest(&self.recent, self.recent.len() + 1 - rank as usize, max));
        }
        self.locate(number(rank)).map(|place| place.value)
    }

    /// Values, each within 0.8 % of those it stands for, with their counts, in rising order.
    pub fn bins(&mut self) -> impl Iterator<Item = (f64, u64)> {
        if !self.recent.is_empty() {
            self.absorb_recent();
        }
        self.histogram
            .bins()
            .map(|(middle, count)| (middle.clamp(self.extremes.min, self.extremes.max), count))
    }

    fn if_any<T>(&self, figure: T) -> Option<T> {
        (self.count() > 0).then_some(figure)
    }
}

/// The number in a narrow range that a person is likeliest to have written, of three digits at most.
fn roundest(low: f64, high: f64) -> Option<f64> {
    let middle = low.midpoint(high);
    let in_fives = with_decimals(2.0 * middle, 1) / 2.0;
    let candidates = [with_decimals(middle, 1), in_fives, with_decimals(middle, 2)];
    candidates.into_iter().find(|x| (low..=high).contains(x))
}

/// Counted after the first digit.
fn with_decimals(x: f64, decimals: usize) -> f64 {
    let power = decimals as f64 - libm::floor(libm::log10(x.abs()));
    let scale = libm::exp10(power.abs());
    let rounded =
        if power < 0.0 { libm::round(x / scale) * scale } else { libm::round(x * scale) / scale };
    if rounded.is_finite() { rounded } else { x }
}

/// Counted from 1. `max` is the first.
fn nth_largest(values: &[f64], nth: usize, max: f64) -> f64 {
    if nth > 16 {
        let order = |a: &f64, b: &f64| b.partial_cmp(a).unwrap_or(Ordering::Equal);
        return *values.to_vec().select_nth_unstable_by(nth - 1, order).1;
    }
    // Near the top it is quicker to step down a value at a time, which vectorises and has few branches.
    let mut value = max;
    crate::simd::vectorised(
        #[inline(always)]
        || {
            let mut bound = max;
            for _ in 1..nth {
                if values.iter().filter(|&&x| x >= bound).count() >= nth {
                    break;
                }
                let if_lower = |x| if x < bound { x } else { f64::NEG_INFINITY };
                bound = fold::<8>(values, f64::NEG_INFINITY, if_lower, most);
            }
            value = bound;
        },
    );
    value
}

/// Folds in fixed lanes, which is fast and rounds alike on every machine.
#[inline(always)]
fn fold<const LANES: usize>(
    values: &[f64],
    start: f64,
    of: impl Fn(f64) -> f64,
    join: impl Fn(f64, f64) -> f64,
) -> f64 {
    let (chunks, rest) = values.as_chunks::<LANES>();
    if chunks.is_empty() {
        return rest.iter().fold(start, |all, &x| join(all, of(x)));
    }
    let mut lanes = [start; LANES];
    for chunk in chunks {
        lanes = std::array::from_fn(|lane| join(lanes[lane], of(chunk[lane])));
    }
    let pairs = lanes.as_chunks().0.iter().map(|&[a, b]| join(a, b));
    rest.iter().fold(pairs.reduce(&join).unwrap_or(start), |all, &x| join(all, of(x)))
}

#[inline(always)]
fn sum(values: &[f64]) -> f64 {
    fold::<4>(values, 0.0, |x| x, |a, b| a + b)
}

/// Plain comparisons vectorise, where `f64::min` does not.
#[inline(always)]
fn least(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

#[inline(always)]
fn most(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
fn extremes(values: &[f64]) -> Extremes {
    let min = fold::<16>(values, f64::INFINITY, |x| x, least);
    let least_positive = if min > 0.0 {
        min
    } else {
        fold::<16>(values, f64::INFINITY, |x| if x > 0.0 { x } else { f64::INFINITY }, least)
    };
    Extremes { min, least_positive, max: fold::<16>(values, f64::NEG_INFINITY, |x| x, most) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tally(values: impl Iterator<Item = i32>) -> Tally {
        let mut tally = Tally::default();
        values.for_each(|x| tally.add(f64::from(x)));
        tally
    }

    #[test]
    fn no_observations_give_no_figures() {
        let mut empty = Tally::default();
        assert_eq!([empty.min(), empty.max(), empty.percentile(50)], [None; 3]);
        assert!(empty.summary().mean.is_nan() && empty.summary().share_nonzero.is_nan());
    }

    #[test]
    fn percentiles_of_a_few_are_exact() {
        let mut few = tally((1..=20).rev());
        assert_eq!([few.percentile(50), few.percentile(95)], [Some(10.0), Some(19.0)]);
    }

    #[test]
    fn percentiles_of_a_few_are_those_of_the_sorted_values_however_they_lie() {
        let mut values =
            [0.0, 1e-300, 3.0, 3.0, -7.0, 1e300, 3f64.next_up(), f64::INFINITY, 0.0, 9.0];
        let mut few = Tally::default();
        values.iter().for_each(|&x| few.add(x));
        values.sort_by(f64::total_cmp);
        assert_eq!(
            std::array::from_fn(|tenth| few.percentile(10 * tenth as u64 + 10).unwrap()),
            values
        );
    }

    #[test]
    fn a_round_value_that_many_share_is_given_as_it_is() {
        for value in [0.25, 7.3, 10.0, 30.0, 365.0, 480.0] {
            let mut tally = tally([0, 1000].into_iter());
            (0..999)
                .for_each(|step| tally.add(f64::from(step) * 1.7 + value - f64::from(step) * 1.7));
            assert_eq!(tally.locate(500.0).unwrap().value, value);
        }
    }

    #[test]
    fn zeros_among_many_leave_the_least_of_the_others_in_its_own_bin() {
        let mut waits = tally((1..=2000).map(|x| x % 2 * x));
        assert_eq!((waits.percentile(50), waits.summary().share_nonzero), (Some(0.0), 0.5));
        assert!((waits.percentile(51).unwrap() - 39.0).abs() <= 0.39);
    }

    #[test]
    fn percentiles_of_many_are_within_one_percent_on_both_sides_of_zero() {
        let mut many = tally(-29_999..=0);
        many.merge(&tally(1..=70_000));
        for percent in 1..=100 {
            let exact = 1000.0 * percent as f64 - 30_000.0;
            assert!((many.percentile(percent).unwrap() - exact).abs() <= 0.01 * exact.abs());
        }
        assert_eq!(many.summary().mean, 20_000.5);
        assert_eq!([many.min(), many.max()], [Some(-29_999.0), Some(70_000.0)]);
        assert_eq!(many.summary().share_nonzero, 0.99999);
    }
}
