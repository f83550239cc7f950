//! From measurements to a model's values: distributions for times, schedules for arrivals.

pub mod arrivals;
mod bounded;
mod cautions;
mod curve;
mod estimate;
mod goodness;
mod measurements;
mod numerics;
mod paste;
mod ranking;
mod special;
mod unbounded;

pub use estimate::Form;
pub use goodness::Bootstrap;
pub use measurements::Measurements;
pub use ranking::{Candidate, Fit, Listed};
