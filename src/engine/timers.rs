//! When each entity in a delay is due: a radix heap, whose cost hardly grows with the crowd.
//!
//! A timer's bucket is set by the highest digit in which its time differs from the last one taken.
//! A bucket is sorted when its soonest is due, or else, if it is large, spread over finer ones.

use super::entity::EntityId;
use crate::simd::prefetch;

const DIGIT_BITS: u32 = 6;
const DIGITS: usize = 1 << DIGIT_BITS;
const LEVELS: usize = 11;
/// So few need no buckets.
const MOST_UNFILED: usize = 32;
/// So few are sorted by comparing each with each.
const MOST_COUNTED: usize = 8;
/// So many are sorted within the processor's cache.
const MOST_SORTED: usize = 4096;
/// More in one bin would take too long to put in order.
const MOST_IN_A_BIN: u16 = 16;
/// Large buckets are used in turn, so keeping all their room would multiply the memory.
const MOST_ROOM_KEPT: usize = 256;
/// By so many timers, fetching an entity is ahead of its use.
const FORESIGHT: usize = 16;
const NEVER: u64 = f64::INFINITY.to_bits();

#[derive(Clone, Copy)]
pub struct Timer {
    time: u64,
    pub ticket: u64,
    pub entity: EntityId,
}

struct Bucket {
    timers: Vec<Timer>,
    soonest: u64,
}

pub struct Timers {
    /// The latest first.
    soon: Vec<Timer>,
    /// Of all in the buckets.
    soonest_filed: u64,
    /// Room for sorting.
    bins: Vec<u16>,
    /// No timer is earlier.
    base: u64,
    buckets: [Option<Box<[Bucket; DIGITS]>>; LEVELS],
    /// A bit for each bucket that holds timers, and one for each level that has such a bucket.
    occupied: [u64; LEVELS],
    levels: u32,
}

impl Default for Timers {
    fn default() -> Self {
        let (soon, bins, base, buckets, occupied, levels) = Default::default();
        Self { soon, soonest_filed: NEVER, bins, base, buckets, occupied, levels }
    }
}

impl Timers {
    /// `time` is no earlier, but for rounding, than any that was taken.
    #[inline]
    pub fn push(&mut self, time: f64, ticket: u64, entity: EntityId) {
        let timer = Timer { time: time.to_bits().max(self.base), ticket, entity };
        if self.levels == 0 && self.soon.len() < MOST_UNFILED {
            let later = self.soon.iter().filter(|other| other.time > timer.time).count();
            return self.soon.insert(later, timer);
        }
        self.soonest_filed = self.soonest_filed.min(timer.time);
        self.file_at(((timer.time ^ self.base) | 1).ilog2() / DIGIT_BITS, &[timer]);
    }

    pub fn clear(&mut self) {
        let mut soon = std::mem::take(&mut self.soon);
        soon.clear();
        *self = Self { soon, ..Self::default() };
    }

    /// Infinite if there are none.
    #[inline]
    pub fn next_time(&self) -> f64 {
        f64::from_bits(self.soonest_sorted().min(self.soonest_filed))
    }

    #[inline]
    fn soonest_sorted(&self) -> u64 {
        self.soon.last().map_or(NEVER, |timer| timer.time)
    }

    /// One of the soonest. Timers for the same time come in no particular order.
    /// `foresee` hears of entities shortly before they are due.
    #[inline]
    pub fn pop(&mut self, foresee: impl Fn(EntityId)) -> Option<Timer> {
        while self.soonest_filed < self.soonest_sorted() {
            self.open_first_bucket()?;
        }
        if let Some(later) = self.soon.get(self.soon.len().wrapping_sub(FORESIGHT)) {
            foresee(later.entity);
        }
        self.soon.pop()
    }

    #[inline(always)]
    fn file_at(&mut self, level: u32, timers: &[Timer]) {
        let (buckets, mut occupied) =
            (self.buckets[level as usize].get_or_insert_with(empty_level), 0);
        for timer in timers {
            let digit = (timer.time >> (level * DIGIT_BITS)) as usize % DIGITS;
            let bucket = &mut buckets[digit];
            bucket.timers.push(*timer);
            // The processor cannot foresee so many streams of writes by itself.
            bucket.timers.spare_capacity_mut().get(4).map(prefetch);
            bucket.soonest = bucket.soonest.min(timer.time);
            occupied |= 1 << digit;
        }
        self.occupied[level as usize] |= occupied;
        self.levels |= 1 << level;
    }

    #[inline]
    fn first_bucket(&self) -> Option<(usize, usize)> {
        let level = self.levels.trailing_zeros() as usize;
        Some((level, self.occupied.get(level)?.trailing_zeros() as usize % DIGITS))
    }

    /// Moves on to the first bucket, whose soonest timer is due.
    #[inline(never)]
    fn open_first_bucket(&mut self) -> Option<()> {
        let (level, digit) = self.first_bucket()?;
        self.occupied[level] &= self.occupied[level] - 1;
        self.levels &= !(u32::from(self.occupied[level] == 0) << level);
        let bucket = &mut self.buckets[level].as_mut()?[digit];
        self.base = std::mem::replace(&mut bucket.soonest, NEVER);
        let mut timers = std::mem::take(&mut bucket.timers);
        if level == 0 {
            // These all have one time, and there may be any number of them.
            self.soon.extend(&timers);
        } else if !self.sort_into_soon(&mut timers) {
            self.file_at(level as u32 - 1, &timers);
        }
        self.soonest_filed = self
            .first_bucket()
            .and_then(|(level, digit)| Some(self.buckets[level].as_ref()?[digit].soonest))
            .unwrap_or(NEVER);
        if timers.capacity() <= MOST_ROOM_KEPT {
            timers.clear();
            self.buckets[level].as_mut()?[digit].timers = timers;
        }
        Some(())
    }

    /// Adds to a bucket those sorted earlier that it overlaps, and sorts it unless it is too large or uneven.
    #[inline(always)]
    fn sort_into_soon(&mut self, timers: &mut Vec<Timer>) -> bool {
        let latest = timers.iter().fold(0, |latest, timer| timer.time.max(latest));
        timers.extend(std::iter::from_fn(|| self.soon.pop_if(|timer| timer.time < latest)));
        match timers[..] {
            [only] => self.soon.push(only),
            _ if timers.len() <= MOST_COUNTED => sort_by_counting(timers, &mut self.soon),
            _ if timers.len() > MOST_SORTED => return false,
            _ => return sort_by_bins(timers, (self.base, latest), &mut self.bins, &mut self.soon),
        }
        true
    }
}

#[cold]
fn empty_level() -> Box<[Bucket; DIGITS]> {
    Box::new([const { Bucket { timers: Vec::new(), soonest: NEVER } }; DIGITS])
}

/// Appends timers, the latest first. Counting how many are later than each takes no branches.
fn sort_by_counting(timers: &[Timer], sorted: &mut Vec<Timer>) {
    let start = sorted.len();
    sorted.extend(timers);
    for (index, timer) in timers.iter().enumerate() {
        let is_later =
            |&(other, rival): &(usize, &Timer)| rival.time + u64::from(other > index) > timer.time;
        sorted[start + timers.iter().enumerate().filter(is_later).count()] = *timer;
    }
}

/// Appends timers, the latest first, unless they lie unevenly between the two times.
fn sort_by_bins(
    timers: &[Timer],
    (soonest, latest): (u64, u64),
    bins: &mut Vec<u16>,
    sorted: &mut Vec<Timer>,
) -> bool {
    // Two to four bins for each timer leave few to be put in order afterwards.
    let shift = ((latest - soonest) / (2 * timers.len() as u64)).max(1).ilog2();
    let bin_of = |time: u64| ((latest - time) >> shift) as usize;
    bins.clear();
    bins.resize(bin_of(soonest) + 1, 0);
    let bins = &mut bins[..];
    timers.iter().for_each(|timer| bins[bin_of(timer.time)] += 1);
    if bins.iter().fold(0, |most, &count| count.max(most)) > MOST_IN_A_BIN {
        return false;
    }
    bins.iter_mut().fold(0, |before, bin| before + std::mem::replace(bin, before));
    let start = sorted.len();
    sorted.extend(timers);
    let sorted = &mut sorted[start..];
    for timer in timers {
        let place = &mut bins[bin_of(timer.time)];
        sorted[usize::from(*place)] = *timer;
        *place += 1;
    }
    for mut place in 1..sorted.len() {
        while place > 0 && sorted[place - 1].time < sorted[place].time {
            sorted.swap(place - 1, place);
            place -= 1;
        }
    }
    true
}

#[cfg(test)]
mod tests {
    use std::cmp::Reverse;
    use std::collections::BinaryHeap;

    use super::*;
    use crate::random::{Stream, StreamId};

    #[test]
    fn times_come_out_as_from_a_binary_heap() {
        let mut stream = Stream::new(StreamId::new("1", "timers"), 1);
        let (mut timers, mut heap, mut now) = (Timers::default(), BinaryHeap::new(), 0.0);
        for round in 0..200_000 {
            let is_growing = round / 5000 % 2 == 0;
            if stream.uniform() < if is_growing { 0.7 } else { 0.3 } {
                let u = stream.uniform();
                let length = [0.0, 1.0, u, 1e6 * u, 1e-9 * u, 1e3 + 1e-7 * u][round % 6];
                timers.push(now + length, 0, 0);
                heap.push(Reverse(f64::to_bits(now + length)));
            } else if let Some(Reverse(time)) = heap.pop() {
                now = timers.next_time();
                assert_eq!(
                    (now.to_bits(), timers.pop(drop).map(|timer| timer.time)),
                    (time, Some(time))
                );
            }
        }
    }
}
