//! Summaries of numbers. Nothing here knows about simulation.

mod histogram;
mod level;
mod mser;
mod spread;
mod tally;

pub use histogram::bin_width;
pub use level::Level;
pub use mser::mser5;
pub use spread::{Interval, Spread, t_quantile};
pub use tally::Tally;
