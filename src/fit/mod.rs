//! From measurements to a model's values: distributions for times, schedules for arrivals.

pub mod arrivals;
mod bounded;
mod candidate;
mod cautions;
mod closed_hours;
mod curve;
mod estimate;
mod goodness;
mod lifecycle;
mod measurements;
mod numerics;
mod paste;
mod ranking;
mod sample;
mod spans;
mod special;
mod unbounded;

pub use candidate::Candidate;
pub use estimate::Form;
pub use goodness::Bootstrap;
pub use lifecycle::Lifecycle;
pub use measurements::Measurements;
pub use paste::{Listed, Pasted};
pub use ranking::Fit;
pub use spans::Spans;
