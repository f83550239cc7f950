//! The next event, from a winner tree with a fixed slot for each source and server.
//!
//! Mispredicted branches are the main cost of an event loop, and this tree takes none. Times are
//! never negative, so their bits order as they do.

use std::hint::select_unpredictable;

use crate::grid::is_rounding;

#[derive(Clone, Copy)]
struct Entry {
    time: u64,
    /// From the lowest bits up: how many rivals are due at the same instant, the slot, and its owner.
    slot: u64,
}

const NEVER: u64 = f64::INFINITY.to_bits();
/// Enough to count a tie on every level.
const TIE_BITS: u32 = 5;

#[derive(Clone, Copy)]
pub struct Next {
    /// Infinite if nothing is due.
    pub time: f64,
    pub slot: u32,
    /// As given to [`Calendar::set_for`].
    pub owner: u32,
    /// No other slot is due at the same instant.
    pub is_alone: bool,
}

pub struct Calendar {
    /// The nodes from 4 on. The children of node n are 2n and 2n + 1, and those without any are the slots.
    times: Box<[u64]>,
    slots: Box<[u64]>,
    /// Where slot 0 is in those. Nodes 2 and 3 count as −2 and −1, so climbing ends by running out of bounds.
    first_leaf: usize,
    /// Nodes 2, 3 and 1 are kept here instead, with no pointer to follow and no bounds to check.
    top_times: [u64; 2],
    top_slots: [u64; 2],
    root: Entry,
}

impl Entry {
    #[inline(always)]
    fn against(self, rival: Self) -> Self {
        let (gap, loses) = rival.time.overflowing_sub(self.time);
        let ties = is_rounding(gap);
        Self {
            time: select_unpredictable(loses, rival.time, self.time),
            slot: select_unpredictable(loses, rival.slot, self.slot) + u64::from(ties),
        }
    }
}

impl Calendar {
    pub fn new(slots: u32) -> Self {
        let leaves = u64::from(slots).next_power_of_two().max(2);
        let never = Entry { time: NEVER, slot: 0 };
        Self {
            times: vec![never.time; 2 * leaves as usize - 4].into(),
            slots: vec![never.slot; 2 * leaves as usize - 4].into(),
            first_leaf: (leaves as usize).wrapping_sub(4),
            top_times: [never.time; 2],
            top_slots: [never.slot; 2],
            root: never,
        }
    }

    /// Gives up its room if that is far more than for so many slots.
    pub fn clear_all(&mut self, slots: u32) {
        if self.times.len() > 8 * slots as usize {
            *self = Self::new(slots);
        }
        self.times.fill(NEVER);
        (self.top_times, self.root.time) = ([NEVER; 2], NEVER);
    }

    /// Makes sure that there is such a slot.
    pub fn extend_to(&mut self, slot: u32) {
        let leaves = self.first_leaf.wrapping_add(4);
        if slot as usize >= leaves {
            let old = std::mem::replace(self, Self::new(slot + 1));
            (0..leaves as u32).for_each(|slot| self.put(slot, old.leaf(slot)));
        }
    }

    #[inline(always)]
    pub fn time_of(&self, slot: u32) -> f64 {
        f64::from_bits(self.leaf(slot).time)
    }

    #[inline(always)]
    fn leaf(&self, slot: u32) -> Entry {
        let node = self.first_leaf.wrapping_add(slot as usize);
        match self.times.get(node) {
            Some(&time) => Entry { time, slot: self.slots[node] },
            None => self.top(node % 2),
        }
    }

    #[inline(always)]
    fn top(&self, side: usize) -> Entry {
        Entry { time: self.top_times[side], slot: self.top_slots[side] }
    }

    #[inline(always)]
    pub fn next(&self) -> Next {
        let Entry { time, slot } = self.root;
        Next {
            time: f64::from_bits(time),
            slot: (slot >> TIE_BITS) as u32,
            owner: (slot >> (32 + TIE_BITS)) as u32,
            is_alone: slot.is_multiple_of(1 << TIE_BITS),
        }
    }

    #[inline(always)]
    pub fn clear(&mut self, slot: u32) {
        self.set(slot, f64::INFINITY);
    }

    #[inline(always)]
    pub fn set(&mut self, slot: u32, time: f64) {
        self.set_for(0, slot, time);
    }

    /// With whose it is, which saves the loop from looking that up before it can go on.
    #[inline(always)]
    pub fn set_for(&mut self, owner: u32, slot: u32, time: f64) {
        self.put(
            slot,
            Entry {
                time: time.to_bits(),
                slot: (u64::from(owner) << 32 | u64::from(slot)) << TIE_BITS,
            },
        );
    }

    /// As [`set`](Self::set), for a slot that never counts as alone.
    pub fn set_among_others(&mut self, slot: u32, time: f64) {
        self.put(slot, Entry { time: time.to_bits(), slot: u64::from(slot) << TIE_BITS | 1 });
    }

    #[inline(always)]
    fn put(&mut self, slot: u32, mut winner: Entry) {
        let (times, mut node) = (&mut *self.times, self.first_leaf.wrapping_add(slot as usize));
        if node < times.len() {
            let slots = &mut self.slots[..times.len()];
            while node < times.len() {
                (times[node], slots[node]) = (winner.time, winner.slot);
                winner = winner.against(Entry { time: times[node ^ 1], slot: slots[node ^ 1] });
                node = (node / 2).wrapping_sub(2);
            }
        }
        (self.top_times[node % 2], self.top_slots[node % 2]) = (winner.time, winner.slot);
        let rival = self.top(1 - node % 2);
        self.root = winner.against(rival);
    }
}
