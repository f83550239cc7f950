//! Values drawn a block ahead of their use.

use super::{Distribution, Stream};

/// Blocks are a multiple of this, which vectorises whole.
const GROUP: usize = 16;

/// Serves a distribution that has a stream to itself.
#[derive(Clone, Default)]
pub struct Sampler {
    next: usize,
    block: Vec<f64>,
    /// How many values have been drawn, and how many the last replication used.
    drawn: u32,
    expected: u32,
}

impl Sampler {
    /// Forgets the values drawn so far, for a new replication.
    pub fn begin(&mut self) {
        let unused = (self.block.len() - self.next) as u32;
        self.expected = std::mem::take(&mut self.drawn) - unused;
        self.next = self.block.len();
    }

    /// The next value, unless the block is used up.
    #[inline(always)]
    pub fn ready(&mut self) -> Option<f64> {
        let value = *self.block.get(self.next)?;
        self.next += 1;
        Some(value)
    }

    /// Draws a new block of no more than about `most` values, and returns its first value.
    pub fn refill(&mut self, distribution: &Distribution, stream: &mut Stream, most: usize) -> f64 {
        // A short run should draw little that it never uses.
        let wanted = self.expected.saturating_sub(self.drawn).max(self.drawn / 4) as usize;
        let is_drawn_once = (self.expected, self.drawn) == (1, 0);
        let size = if is_drawn_once { 1 } else { wanted.clamp(1, most).next_multiple_of(GROUP) };
        self.block.reserve_exact(size.saturating_sub(self.block.len()));
        self.block.resize(size, 0.0);
        distribution.fill(stream, &mut self.block);
        (self.next, self.drawn) = (1, self.drawn.saturating_add(size as u32));
        self.block[0]
    }
}
