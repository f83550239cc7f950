//! Users' tables (CSV, TSV, plain lists and xlsx) as typed columns.
//!
//! `file` turns bytes into rows and finds the header and the data among them, `cell` reads one cell,
//! and a [`Column`] settles what a cell alone leaves open. Every error names the place.

mod cell;
mod column;
mod days;
mod epoch;
mod file;
mod fill;
mod habits;
mod hours;
mod select;
mod settings;
mod table;
mod times;
mod unit;
mod zone;

pub use cell::clock::whole_period;
pub use cell::date::{FIRST_MONDAY, WEEKDAYS};
pub use cell::key::{bare, composed, key, words};
pub use cell::label::without_unit;
pub use cell::time::{DAYTIME, TimeKind, parse_duration};
pub use column::{Column, Entry};
pub use file::delimited::decode;
pub use file::raw::Stored;
pub use hours::{OpenHours, day_and_minute};
pub use select::{Condition, write_row_key};
pub use settings::{Colons, DateOrder, DecimalMark, Epoch, Settings, Spelling};
pub use table::Table;
pub use times::{Times, passes_midnight, to_microseconds};
pub use unit::Role;
pub use zone::ClockChange;
