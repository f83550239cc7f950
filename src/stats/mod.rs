//! Summaries of numbers. Nothing here knows about simulation.

mod bytes;
mod columns;
mod durations;
mod histogram;
mod level;
mod moments;
mod mser;
mod percentile;
mod tally;

pub use bytes::{put_floats, take_floats};
pub use columns::Columns;
pub use durations::Durations;
pub use histogram::bin_width;
pub use level::Level;
pub use moments::{Interval, Moments, autocorrelation, t_quantile};
pub use mser::mser5;
pub use percentile::{Percentile, pool};
pub use tally::{Summary, Tally};

/// A count as a float. No count is near 2⁶³, and a signed one converts in a single instruction.
#[inline(always)]
pub fn number(count: u64) -> f64 {
    count as i64 as f64
}
