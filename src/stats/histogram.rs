//! Counts by the top bits of a float: percentiles within 0.8 %, with no logarithm to take.

use super::bytes::{put_count, take_count};

/// Leaves the exponent and six bits, so 64 bins for each doubling.
const SHIFT: u32 = 46;
/// Bins begin a little below round numbers, so that rounding does not scatter one over two bins.
const ROUNDING: u64 = 1 << 22;

/// Bins for numbers that are not negative, over only the range that has been seen.
#[derive(Clone, Debug, Default)]
struct Magnitudes {
    /// The bin before the first. Its place counts the zeros.
    floor: usize,
    counts: Vec<u64>,
}

impl Magnitudes {
    /// Makes room for zeros and for the bins from `low` to `high`, if there are any.
    fn cover(&mut self, low: usize, high: usize) {
        self.counts.resize(self.counts.len().max(1), 0);
        if low > high {
            return;
        }
        let floor = (low & !63).saturating_sub(1);
        if self.counts.len() == 1 {
            self.floor = floor;
        } else if floor < self.floor {
            self.counts.splice(1..1, std::iter::repeat_n(0, self.floor - floor));
            self.floor = floor;
        }
        self.counts.resize(self.counts.len().max((high | 63) + 1 - self.floor), 0);
    }

    /// Zeros come and go at random among waits, so they take no branch of their own.
    #[inline(always)]
    fn extend(&mut self, values: &[f64], least_positive: f64, most: f64) {
        self.cover(bin(least_positive), bin(most));
        let (floor, counts) = (self.floor, &mut self.counts[..]);
        // Finding the places in a loop of its own lets that vectorise.
        for chunk in values.chunks(64) {
            let mut places = [0u32; 64];
            places
                .iter_mut()
                .zip(chunk)
                .for_each(|(place, &x)| *place = (bin(x) as i32 - floor as i32).max(0) as u32);
            // In eights, which the compiler unrolls.
            let (eights, rest) = places[..chunk.len()].as_chunks::<8>();
            let mut count = |&place: &u32| counts[place as usize] += 1;
            eights.iter().for_each(|eight| eight.iter().for_each(&mut count));
            rest.iter().for_each(count);
        }
    }

    fn merge(&mut self, other: &Self) {
        self.cover(other.floor + 1, (other.floor + other.counts.len()).saturating_sub(1));
        for (index, count) in other.counts.iter().enumerate() {
            self.counts[if index == 0 { 0 } else { other.floor + index - self.floor }] += count;
        }
    }

    fn write(&self, out: &mut Vec<u8>) {
        let head = [self.floor as u64, self.counts.len() as u64];
        head.iter().chain(&self.counts).for_each(|&count| put_count(count, out));
    }

    fn read(bytes: &mut &[u8]) -> Option<Self> {
        let (floor, length) = (take_count(bytes)?, take_count(bytes)?);
        let is_sound = floor.saturating_add(length) <= u64::MAX >> SHIFT;
        let counts =
            is_sound.then(|| (0..length).map(|_| take_count(bytes)).collect::<Option<_>>())??;
        Some(Self { floor: floor as usize, counts })
    }

    fn middle(&self, index: usize) -> f64 {
        let bits = ((self.floor + index) as u64) << SHIFT | 1 << (SHIFT - 1);
        if index == 0 { 0.0 } else { f64::from_bits(bits) }
    }

    fn bins(&self) -> impl DoubleEndedIterator<Item = (f64, u64)> {
        let occupied = self.counts.iter().enumerate().filter(|&(_, &count)| count > 0);
        occupied.map(|(index, &count)| (self.middle(index), count))
    }

    /// As [`Histogram::find`].
    fn find(&self, rank: u64) -> Option<(f64, [u64; 3])> {
        let mut seen = 0;
        let index = self.counts.iter().position(|count| {
            seen += count;
            seen >= rank
        })?;
        let before = if index > 1 { self.counts[index - 1] } else { 0 };
        let beside = before + self.counts.get(index + 1).unwrap_or(&0);
        Some((self.middle(index), [self.counts[index], seen, beside]))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Histogram {
    negative: Magnitudes,
    others: Magnitudes,
}

impl Histogram {
    /// `extremes` are those of the values.
    #[inline(always)]
    pub fn extend(&mut self, values: &[f64], extremes: Extremes) {
        if extremes.min >= 0.0 {
            return self.others.extend(values, extremes.least_positive, extremes.max);
        }
        for &x in values {
            let side = if x < 0.0 { &mut self.negative } else { &mut self.others };
            side.extend(&[x], if x == 0.0 { f64::INFINITY } else { x }, x);
        }
    }

    pub fn clear(&mut self) {
        self.negative.counts.clear();
        self.others.counts.clear();
    }

    pub fn merge(&mut self, other: &Self) {
        self.negative.merge(&other.negative);
        self.others.merge(&other.others);
    }

    /// The middle and the count of each occupied bin, in rising order.
    pub fn bins(&self) -> impl Iterator<Item = (f64, u64)> {
        self.negative.bins().rev().map(|(middle, count)| (-middle, count)).chain(self.others.bins())
    }

    /// Gives counts, each with how many of some sorted edges of bins are not above their bins.
    #[inline(always)]
    pub fn count_between(&self, edges: &[f64], mut give: impl FnMut(usize, u64)) {
        for (middle, count) in self.negative.bins() {
            give(edges.partition_point(|&edge| edge <= -middle), count);
        }
        let (Magnitudes { floor, counts }, mut start) = (&self.others, 0);
        for (place, &edge) in edges.iter().enumerate() {
            let end = if edge > 0.0 { bin(edge).saturating_sub(*floor).max(1) } else { 0 };
            let end = end.min(counts.len());
            give(place, counts[std::mem::replace(&mut start, end)..end].iter().sum());
        }
        give(edges.len(), counts[start..].iter().sum());
    }

    /// The middle and the count of the bin that holds a rank, the count up to its end, and that of the bins beside it.
    pub fn find(&self, rank: u64) -> Option<(f64, [u64; 3])> {
        let below: u64 = self.negative.counts.iter().sum();
        if rank > below {
            let (middle, [count, seen, beside]) = self.others.find(rank - below)?;
            return Some((middle, [count, below + seen, beside]));
        }
        let (middle, [count, seen, beside]) = self.negative.find(below + 1 - rank)?;
        Some((-middle, [count, below + count - seen, beside]))
    }

    pub fn write(&self, out: &mut Vec<u8>) {
        self.negative.write(out);
        self.others.write(out);
    }

    pub fn read(bytes: &mut &[u8]) -> Option<Self> {
        Some(Self { negative: Magnitudes::read(bytes)?, others: Magnitudes::read(bytes)? })
    }

    pub fn zeros(&self) -> u64 {
        self.others.counts.first().copied().unwrap_or(0)
    }
}

/// Of the bin that holds a number.
pub fn bin_width(x: f64) -> f64 {
    let [low, high] = bin_edges(x.abs());
    high - low
}

/// The least number in the bin that holds this one, and the least above that bin.
pub fn bin_edges(x: f64) -> [f64; 2] {
    let [near, far] = [bin(x), bin(x) + 1]
        .map(|bin| f64::from_bits(((bin as u64) << SHIFT).saturating_sub(ROUNDING)));
    if x < 0.0 { [(-far).next_up(), (-near).next_up()] } else { [near, far] }
}

/// By magnitude.
#[inline(always)]
fn bin(x: f64) -> usize {
    (x.to_bits().wrapping_add(ROUNDING) << 1 >> (SHIFT + 1)) as usize
}

#[derive(Clone, Copy, Debug)]
pub struct Extremes {
    pub min: f64,
    pub least_positive: f64,
    pub max: f64,
}

impl Default for Extremes {
    fn default() -> Self {
        Self { min: f64::INFINITY, least_positive: f64::INFINITY, max: f64::NEG_INFINITY }
    }
}

impl Extremes {
    pub fn with(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            least_positive: self.least_positive.min(other.least_positive),
            max: self.max.max(other.max),
        }
    }
}
