//! The integration tests, as one program so that they link once.

mod support;

mod arrivals;
mod check;
mod data;
mod distributions;
mod fit;
mod names;
mod report;
mod sample;
mod summary;
