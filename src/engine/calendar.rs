//! The next event, from a winner tree with a fixed slot for each source and unit.
//!
//! Mispredicted branches are the main cost of an event loop, and this tree takes none. Times are
//! never negative, so their bits order as they do.

use std::hint::select_unpredictable;

#[derive(Clone, Copy)]
struct Entry {
    time: u64,
    slot: u64,
}

const NEVER: u64 = f64::INFINITY.to_bits();

pub struct Calendar {
    /// Node 1 is the root, and the second half holds the slots.
    tree: Box<[Entry]>,
}

impl Calendar {
    pub fn new(slots: u32) -> Self {
        let leaves = u64::from(slots).next_power_of_two().max(2);
        Self {
            tree: (0..2 * leaves).map(|node| Entry { time: NEVER, slot: node % leaves }).collect(),
        }
    }

    /// Makes sure that there is such a slot.
    pub fn extend_to(&mut self, slot: u32) {
        let leaves = self.tree.len() / 2;
        if slot as usize >= leaves {
            let old = std::mem::replace(self, Self::new(slot + 1));
            old.tree[leaves..]
                .iter()
                .for_each(|entry| self.set(entry.slot as u32, f64::from_bits(entry.time)));
        }
    }

    /// The time of the next event, infinite if there is none, and its slot.
    #[inline(always)]
    pub fn next(&self) -> (f64, u32) {
        (f64::from_bits(self.tree[1].time), self.tree[1].slot as u32)
    }

    #[inline(always)]
    pub fn clear(&mut self, slot: u32) {
        self.set(slot, f64::INFINITY);
    }

    #[inline(always)]
    pub fn set(&mut self, slot: u32, time: f64) {
        let tree = &mut *self.tree;
        let mut node = tree.len() / 2 + slot as usize;
        let (mut time, mut slot) = (time.to_bits(), u64::from(slot));
        tree[node].time = time;
        loop {
            let rival = tree[node ^ 1];
            let loses = rival.time < time;
            time = select_unpredictable(loses, rival.time, time);
            slot = select_unpredictable(loses, rival.slot, slot);
            node /= 2;
            tree[node] = Entry { time, slot };
            if node <= 1 {
                return;
            }
        }
    }
}
