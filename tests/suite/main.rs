//! The integration tests, as one program so that they link once.

mod support;

mod arrivals;
mod data;
mod distributions;
mod fit;
mod sample;
