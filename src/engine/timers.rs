//! When each entity in a delay is due: a radix heap, whose cost hardly grows with the crowd.
//!
//! A timer's bucket is set by the highest digit in which its time differs from the last one taken.
//! Only the soonest few are kept sorted.

use super::entity::EntityId;

const DIGIT_BITS: u32 = 6;
const DIGITS: usize = 1 << DIGIT_BITS;
const LEVELS: usize = 11;
/// Up to this many are sorted rather than spread over finer buckets.
const FEW: usize = 16;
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

#[derive(Default)]
pub struct Timers {
    /// The latest first. None is later than any timer in a bucket.
    soon: Vec<Timer>,
    /// No timer is earlier.
    base: u64,
    buckets: [Option<Box<[Bucket; DIGITS]>>; LEVELS],
    /// A bit for each bucket that holds timers, and one for each level that has such a bucket.
    occupied: [u64; LEVELS],
    levels: u32,
}

impl Timers {
    /// `time` is no earlier, but for rounding, than any that was taken.
    #[inline]
    pub fn push(&mut self, time: f64, ticket: u64, entity: EntityId) {
        let timer = Timer { time: time.to_bits().max(self.base), ticket, entity };
        let is_few = self.levels == 0 && self.soon.len() < FEW;
        if !is_few && self.soon.first().is_none_or(|latest| timer.time >= latest.time) {
            return self.file(timer);
        }
        self.insert_soon(timer);
        if self.soon.len() > 2 * FEW {
            let latest = self.soon.remove(0);
            self.file(latest);
        }
    }

    pub fn clear(&mut self) {
        let mut soon = std::mem::take(&mut self.soon);
        soon.clear();
        *self = Self { soon, ..Self::default() };
    }

    /// Infinite if there are none.
    #[inline]
    pub fn next_time(&self) -> f64 {
        let in_buckets = || {
            self.first_bucket()
                .and_then(|(level, digit)| Some(self.buckets[level].as_ref()?[digit].soonest))
        };
        f64::from_bits(
            self.soon.last().map(|timer| timer.time).or_else(in_buckets).unwrap_or(NEVER),
        )
    }

    /// One of the soonest. Timers for the same time come in no particular order.
    /// `foresee` hears of entities shortly before they are due.
    #[inline]
    pub fn pop(&mut self, foresee: impl Fn(EntityId)) -> Option<Timer> {
        while self.soon.is_empty() {
            self.open_first_bucket(&foresee)?;
        }
        self.soon.pop()
    }

    #[inline]
    fn insert_soon(&mut self, timer: Timer) {
        let later = self.soon.iter().filter(|other| other.time > timer.time).count();
        self.soon.insert(later, timer);
    }

    #[inline(always)]
    fn file(&mut self, timer: Timer) {
        self.file_at(((timer.time ^ self.base) | 1).ilog2() / DIGIT_BITS, &[timer]);
    }

    #[inline(always)]
    fn file_at(&mut self, level: u32, timers: &[Timer]) {
        let empty = || Box::new([const { Bucket { timers: Vec::new(), soonest: NEVER } }; DIGITS]);
        let (buckets, mut occupied) = (self.buckets[level as usize].get_or_insert_with(empty), 0);
        for timer in timers {
            let digit = (timer.time >> (level * DIGIT_BITS)) as usize % DIGITS;
            let bucket = &mut buckets[digit];
            bucket.timers.push(*timer);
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
    fn open_first_bucket(&mut self, foresee: &impl Fn(EntityId)) -> Option<()> {
        let (level, digit) = self.first_bucket()?;
        self.occupied[level] &= self.occupied[level] - 1;
        self.levels &= !(u32::from(self.occupied[level] == 0) << level);
        let bucket = &mut self.buckets[level].as_mut()?[digit];
        self.base = std::mem::replace(&mut bucket.soonest, NEVER);
        let mut timers = std::mem::take(&mut bucket.timers);
        if timers.len() <= DIGITS * FEW {
            timers.iter().for_each(|timer| foresee(timer.entity));
        }
        if level == 0 {
            // These all have one time, and there may be any number of them.
            self.soon.extend(&timers);
        } else if timers.len() <= FEW {
            self.sort_into_soon(&timers);
        } else {
            self.file_at(level as u32 - 1, &timers);
        }
        // Large buckets are used in turn, so keeping all their room would multiply the memory.
        if timers.capacity() <= 16 * FEW {
            timers.clear();
            self.buckets[level].as_mut()?[digit].timers = timers;
        }
        Some(())
    }

    /// Sorts by counting how many are later than each, which takes no branches.
    fn sort_into_soon(&mut self, timers: &[Timer]) {
        self.soon.extend(timers);
        for (index, timer) in timers.iter().enumerate() {
            let is_later = |&(other, rival): &(usize, &Timer)| {
                rival.time + u64::from(other > index) > timer.time
            };
            self.soon[timers.iter().enumerate().filter(is_later).count()] = *timer;
        }
    }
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
                let length =
                    [0.0, 1.0, stream.uniform(), 1e6 * stream.uniform(), 1e-9 * stream.uniform()]
                        [round % 5];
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
