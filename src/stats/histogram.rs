//! Counts by the top bits of a float: percentiles within 0.8 %, with no logarithm to take.

/// Leaves the exponent and six bits, so 64 bins for each doubling.
const SHIFT: u32 = 46;

/// Bins for positive numbers, over only the range that has been seen.
#[derive(Clone, Debug, Default)]
struct Magnitudes {
    first: usize,
    counts: Vec<u64>,
}

impl Magnitudes {
    #[inline(always)]
    fn add(&mut self, bin: usize, count: u64) {
        match self.counts.get_mut(bin.wrapping_sub(self.first)) {
            Some(total) => *total += count,
            None => self.widen_and_add(bin, count),
        }
    }

    #[cold]
    fn widen_and_add(&mut self, bin: usize, count: u64) {
        let (start, end) = (bin & !63, (bin | 63) + 1);
        if self.counts.is_empty() {
            self.first = start;
        }
        if start < self.first {
            self.counts.splice(..0, std::iter::repeat_n(0, self.first - start));
            self.first = start;
        }
        self.counts.resize(self.counts.len().max(end - self.first), 0);
        self.counts[bin - self.first] += count;
    }

    fn bins(&self) -> impl DoubleEndedIterator<Item = (usize, u64)> {
        let bins =
            self.counts.iter().enumerate().map(|(index, &count)| (self.first + index, count));
        bins.filter(|&(_, count)| count > 0)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Histogram {
    negative: Magnitudes,
    zeros: u64,
    positive: Magnitudes,
}

impl Histogram {
    pub fn extend(&mut self, values: &[f64]) {
        // Zeros come and go at random among waits, so they are counted without a branch.
        let some_bin = values.iter().find(|&&x| x > 0.0).map(|&x| bin(x));
        let mut zeros = 0;
        for &x in values {
            zeros += u64::from(x == 0.0);
            if x < 0.0 {
                self.negative.add(bin(-x), 1);
            } else if let Some(some_bin) = some_bin {
                let bin = std::hint::select_unpredictable(x > 0.0, bin(x), some_bin);
                self.positive.add(bin, u64::from(x > 0.0));
            }
        }
        self.zeros += zeros;
    }

    pub fn merge(&mut self, other: &Self) {
        other.negative.bins().for_each(|(bin, count)| self.negative.add(bin, count));
        other.positive.bins().for_each(|(bin, count)| self.positive.add(bin, count));
        self.zeros += other.zeros;
    }

    /// The middle and the count of each occupied bin, in rising order.
    pub fn bins(&self) -> impl Iterator<Item = (f64, u64)> {
        let negative = self.negative.bins().rev().map(|(bin, count)| (-middle(bin), count));
        let zero = (self.zeros > 0).then_some((0.0, self.zeros));
        negative.chain(zero).chain(self.positive.bins().map(|(bin, count)| (middle(bin), count)))
    }

    pub fn zeros(&self) -> u64 {
        self.zeros
    }
}

fn bin(x: f64) -> usize {
    (x.to_bits() >> SHIFT) as usize
}

/// Of the bin that holds a number above 0.
pub fn bin_width(x: f64) -> f64 {
    2.0 * (middle(bin(x)) - f64::from_bits((bin(x) as u64) << SHIFT))
}

fn middle(bin: usize) -> f64 {
    f64::from_bits((bin as u64) << SHIFT | 1 << (SHIFT - 1))
}
