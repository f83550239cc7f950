//! Values drawn a block ahead of their use.

use super::{Distribution, Stream};

const BLOCK: usize = 128;

/// Serves a distribution that has a stream to itself.
#[derive(Clone)]
pub struct Sampler<'a> {
    next: usize,
    /// Blocks grow, so that a short run draws little that it never uses.
    block_size: usize,
    distribution: &'a Distribution,
    stream: Stream,
    block: [f64; BLOCK],
}

impl<'a> Sampler<'a> {
    pub fn new(distribution: &'a Distribution, stream: Stream) -> Self {
        Self { next: BLOCK, block_size: 8, distribution, stream, block: [0.0; BLOCK] }
    }

    /// The next value, unless the block is used up.
    #[inline(always)]
    pub fn ready(&mut self) -> Option<f64> {
        let value = *self.block.get(self.next)?;
        self.next += 1;
        Some(value)
    }

    /// Draws a new block, and returns its first value.
    #[cold]
    #[inline(never)]
    pub fn refill(&mut self) -> f64 {
        self.block_size = (self.block_size * 2).min(BLOCK);
        self.next = BLOCK - self.block_size;
        self.distribution.fill(&mut self.stream, &mut self.block[self.next..]);
        self.next += 1;
        self.block[self.next - 1]
    }
}
