//! The integration tests, as one program so that they link once.

mod support;

mod distributions;
mod sample;
