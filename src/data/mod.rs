//! Users' tables (CSV, TSV, plain lists and xlsx) as typed columns.
//!
//! Bytes become a `Grid` of text, `layout` finds the header and the data in it, and a [`Column`]
//! reads its cells as numbers or times. Every error is a plain message that names the place.

mod column;
mod delimited;
mod grid;
mod layout;
mod number;
mod select;
mod settings;
mod table;
mod time;
mod workbook;

pub use column::{Column, Times};
pub use select::Condition;
pub use settings::{Colons, DateOrder, DecimalMark, Epoch, Settings, Spelling};
pub use table::Table;
pub use time::{TimeKind, WEEKDAYS, parse_duration};
