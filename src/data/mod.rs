//! Users' tables (CSV, TSV, plain lists and xlsx) as typed columns.
//!
//! Bytes become a `RawTable` of text, `layout` finds the header and the data in it, and a
//! [`Column`] reads its cells as numbers or times. Every error names the place.

mod clock;
mod codes;
mod column;
mod compact;
mod date;
mod days;
mod delimited;
mod epoch;
mod fill;
mod habits;
mod header;
mod hours;
mod key;
mod label;
mod layout;
mod number;
mod raw;
mod scan;
mod select;
mod separator;
mod settings;
mod table;
mod time;
mod times;
mod totals;
mod unit;
mod workbook;
mod zone;

pub use clock::whole_period;
pub use column::{Column, Entry};
pub use date::{FIRST_MONDAY, WEEKDAYS};
pub use hours::{OpenHours, day_and_minute};
pub use key::{bare, composed, key, words};
pub use label::without_unit;
pub use raw::Stored;
pub use select::{Condition, write_row_key};
pub use settings::{Colons, DateOrder, DecimalMark, Epoch, Settings, Spelling};
pub use table::Table;
pub use time::{TimeKind, parse_duration};
pub use times::Times;
pub use unit::Role;
pub use zone::ClockChange;
