//! Values drawn a block ahead of their use.

use super::{Distribution, Stream};

/// Blocks grow between these sizes, so that a short run draws little that it never uses.
const FIRST_BLOCK: usize = 16;
const LARGEST_BLOCK: usize = 512;

/// Serves a distribution that has a stream to itself.
#[derive(Clone, Default)]
pub struct Sampler {
    next: usize,
    block: Box<[f64]>,
}

impl Sampler {
    /// The next value, unless the block is used up.
    #[inline(always)]
    pub fn ready(&mut self) -> Option<f64> {
        let value = *self.block.get(self.next)?;
        self.next += 1;
        Some(value)
    }

    /// Draws a new block, and returns its first value.
    pub fn refill(&mut self, distribution: &Distribution, stream: &mut Stream) -> f64 {
        if self.block.len() < LARGEST_BLOCK {
            let size = (2 * self.block.len()).max(FIRST_BLOCK);
            // Not zeros, for which the allocator takes a slower way.
            self.block = vec![f64::NAN; size].into();
        }
        distribution.fill(stream, &mut self.block);
        self.next = 1;
        self.block[0]
    }
}
