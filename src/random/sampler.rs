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

    #[inline(always)]
    pub fn draw(&mut self) -> f64 {
        if self.next >= BLOCK {
            self.refill();
        }
        self.next += 1;
        self.block[(self.next - 1) % BLOCK]
    }

    #[cold]
    #[inline(never)]
    fn refill(&mut self) {
        self.block_size = (self.block_size * 2).min(BLOCK);
        self.next = BLOCK - self.block_size;
        self.distribution.fill(&mut self.stream, &mut self.block[self.next..]);
    }
}
