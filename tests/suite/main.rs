//! The integration tests, as one program so that they link once.

mod support;
mod timeline;

mod arrivals;
mod by_hand;
mod data;
mod distributions;
#[cfg(unix)]
mod faults;
mod fit;
#[cfg(target_os = "linux")]
mod limits;
mod mistakes;
mod sample;
mod theory;
mod traps;
