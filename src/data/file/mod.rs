//! From a file's bytes to its rows, and which of them are the header and the data.

mod codes;
pub mod delimited;
mod header;
pub mod layout;
pub mod raw;
mod separator;
mod totals;
pub mod workbook;
