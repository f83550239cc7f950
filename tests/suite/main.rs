//! The integration tests, as one program so that they link once.

mod support;
mod timeline;

mod by_hand;
mod distributions;
#[cfg(unix)]
mod faults;
#[cfg(target_os = "linux")]
mod limits;
mod mistakes;
mod sample;
mod theory;
mod traps;
