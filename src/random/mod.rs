//! Keyed random streams and distributions, the same to the bit on every machine.
//!
//! Only `libm` and the functions in `exact` may feed a drawn value: the results of `std`'s
//! logarithm, cosine and powers depend on the platform.

mod counts;
mod distribution;
mod draw;
pub(crate) mod exact;
mod family;
mod moments;
mod sampler;
mod stream;

pub use distribution::{Arguments, Distribution, Invalid, Law, Weights};
pub use family::{Family, Parameter};
pub use sampler::Sampler;
pub use stream::{Stream, StreamId, distinct_ids};
