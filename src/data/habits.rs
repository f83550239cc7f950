//! The decimal mark and the order of dates, as a file's cells show them.

use std::sync::OnceLock;

use super::date::shown_order;
use super::layout::Layout;
use super::number::shown_mark;
use super::raw::RawTable;
use super::{DateOrder, DecimalMark};

/// How a whole column is written, worked out once for all the tables that share it.
#[derive(Debug, Default)]
pub struct Habits {
    decimal: OnceLock<Option<DecimalMark>>,
    dates: OnceLock<Option<DateOrder>>,
}

impl Habits {
    pub fn decimal_mark(&self, evidence: Evidence) -> Option<DecimalMark> {
        *self.decimal.get_or_init(|| evidence.decimal_mark())
    }

    pub fn date_order(&self, evidence: Evidence) -> Option<DateOrder> {
        *self.dates.get_or_init(|| evidence.shown(shown_order))
    }
}

/// A column in its whole file: rows that were filtered out show how it is written too.
pub struct Evidence<'a> {
    pub raw: &'a RawTable,
    pub layout: &'a Layout,
    /// Among the raw table's columns.
    pub place: usize,
}

impl Evidence<'_> {
    fn texts(&self, place: usize) -> impl Iterator<Item = &str> {
        let rows = self.layout.rows.clone();
        rows.filter(move |&row| self.raw.stored(row, place).is_none())
            .map(move |row| self.raw.cell(row, place))
    }

    /// What this column shows, or else what all other columns that show anything agree on.
    fn shown<T: PartialEq>(&self, shows: fn(&str) -> Option<T>) -> Option<T> {
        let of = |&place: &usize| self.texts(place).find_map(shows);
        of(&self.place).or_else(|| {
            let mut others = self.layout.columns.iter().filter_map(of);
            others.next().filter(|first| others.all(|other| other == *first))
        })
    }

    fn decimal_mark(&self) -> Option<DecimalMark> {
        // `1.234` is in doubt only where commas may be decimal marks.
        let separator = self.raw.separator;
        let is_number = |cell: &str| cell.starts_with(|c: char| !c.is_alphabetic());
        let commas = self.texts(self.place).any(|cell| cell.contains(',') && is_number(cell));
        if !commas && separator == Some(b',') {
            return Some(DecimalMark::Point);
        }
        let usual = (!commas && separator != Some(b';')).then_some(DecimalMark::Point);
        self.shown(shown_mark).or(usual)
    }
}
