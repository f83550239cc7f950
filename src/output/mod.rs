//! Results as text, and the files that they go to.

pub mod bottleneck;
pub mod cell;
pub mod check;
pub mod digest;
pub mod file;
mod labels;
mod line;
pub mod log;
mod place;
pub mod plot;
pub mod reading;
pub mod rows;
pub mod search;
pub mod statistics;
pub mod summary;
pub mod table;
pub mod trace;
pub mod workbook;
