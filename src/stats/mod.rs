//! Summaries of numbers. Nothing here knows about simulation.

mod histogram;
mod level;
mod moments;
mod mser;
mod tally;

pub use histogram::bin_width;
pub use level::Level;
pub use moments::{Interval, Moments, t_quantile};
pub use mser::mser5;
pub use tally::Tally;
