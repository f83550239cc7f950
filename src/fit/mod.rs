//! From measurements to a model's values: distributions for times, schedules for arrivals.

pub mod arrivals;
mod bounded;
mod candidate;
mod cautions;
mod curve;
mod estimate;
mod goodness;
mod measurements;
mod numerics;
mod paste;
mod ranking;
mod sample;
mod special;
mod unbounded;

pub use candidate::Candidate;
pub use estimate::Form;
pub use goodness::Bootstrap;
pub use measurements::Measurements;
pub use paste::Listed;
pub use ranking::Fit;
