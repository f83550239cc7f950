//! One cell's text: as a number, a time, a name or a unit.

pub mod clock;
pub mod compact;
pub mod date;
pub mod key;
pub mod label;
pub mod number;
mod scan;
pub mod time;
