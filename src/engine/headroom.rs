//! Finding out that memory is short while there is still time to say so.
//!
//! The growth of a queue cannot be refused, so a crowd asks for its room before it doubles.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

/// What the replications that are running may yet take, together.
static PROMISED: AtomicUsize = AtomicUsize::new(0);

#[derive(Default)]
pub struct Headroom(usize);

impl Headroom {
    /// Replaces the last request. `None` if there is not that much besides what others may take.
    pub fn ask_for(&mut self, bytes: usize) -> Option<()> {
        *self = Self(bytes);
        let total = PROMISED.fetch_add(bytes, SeqCst) + bytes;
        std::hint::black_box(&mut Vec::<u8>::new()).try_reserve_exact(total).ok()
    }
}

impl Drop for Headroom {
    fn drop(&mut self) {
        if self.0 > 0 {
            PROMISED.fetch_sub(self.0, SeqCst);
        }
    }
}
