//! Users' tables (CSV, TSV, plain lists and xlsx) as typed columns.
//!
//! Bytes become a `RawTable` of text, `layout` finds the header and the data in it, and a
//! [`Column`] reads its cells as numbers or times. Every error names the place.

mod clock;
mod column;
mod date;
mod delimited;
mod habits;
mod header;
mod key;
mod layout;
mod number;
mod raw;
mod scan;
mod select;
mod settings;
mod table;
mod time;
mod workbook;

pub use column::{Column, Times};
pub use date::WEEKDAYS;
pub use select::Condition;
pub use settings::{Colons, DateOrder, DecimalMark, Epoch, Settings, Spelling};
pub use table::Table;
pub use time::{TimeKind, parse_duration};
