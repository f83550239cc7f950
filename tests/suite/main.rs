//! The integration tests, as one program so that they link once.

mod support;

mod arrivals;
mod bottleneck;
mod by_hand;
mod cautions;
mod check;
mod coverage;
mod data;
mod decisions;
#[cfg(unix)]
mod desk;
mod distributions;
mod exports;
#[cfg(unix)]
mod faults;
mod figures;
mod fit;
mod generated;
#[cfg(unix)]
mod journals;
#[cfg(target_os = "linux")]
mod limits;
mod load_bounds;
mod manual;
mod mistakes;
mod model_files;
mod names;
mod published;
mod report;
mod sample;
#[cfg(target_os = "linux")]
mod shared_data;
#[cfg(unix)]
mod slurm;
#[cfg(target_os = "linux")]
mod streams;
mod studies;
mod stumbles;
mod summary;
mod theory;
mod timeline;
mod traps;
