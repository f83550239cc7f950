//! The integration tests, as one program so that they link once.

mod support;

mod arrivals;
mod by_hand;
mod data;
mod distributions;
#[cfg(unix)]
mod faults;
mod fit;
mod generated;
#[cfg(target_os = "linux")]
mod limits;
mod mistakes;
mod model_files;
mod published;
mod sample;
mod studies;
mod theory;
mod timeline;
mod traps;
