//! How a file's columns are written: the decimal mark, the order of dates, and compact times.

use std::sync::OnceLock;

use super::cell::compact::{self, Form, Likelihood};
use super::cell::date::shown_order;
use super::cell::number::shown_mark;
use super::{Column, DateOrder, DecimalMark};

/// What a column shows in all the file's rows, worked out once for the tables that share it.
#[derive(Debug, Default)]
pub struct Habits {
    shown_mark: OnceLock<Option<DecimalMark>>,
    decimal: OnceLock<Option<DecimalMark>>,
    shown_order: OnceLock<Option<DateOrder>>,
    compact: OnceLock<Option<(Form, Likelihood)>>,
    /// Of a column of units.
    pub only_unit: OnceLock<f64>,
}

impl<'a> Column<'a> {
    pub(super) fn habits(&self) -> &'a Habits {
        &self.table.contents.habits[self.index]
    }

    /// The cells that are not stored as values.
    fn as_typed(&self) -> impl Iterator<Item = &'a str> {
        let (contents, place) = (&*self.table.contents, self.place());
        let rows = contents
            .layout
            .rows
            .clone()
            .filter(move |&row| contents.raw.stored(row, place).is_none());
        rows.map(move |row| contents.raw.cell(row, place))
    }

    fn all_columns(&self) -> impl Iterator<Item = Self> {
        (0..self.table.names().len()).map(|index| self.table.column_at(index))
    }

    /// What this column shows, or else what all other columns that show anything agree on.
    fn shown<T: Copy + PartialEq>(
        &self,
        known: fn(&Habits) -> &OnceLock<Option<T>>,
        shows: fn(&str) -> Option<T>,
    ) -> Option<T> {
        let of = |column: Self| {
            *known(column.habits()).get_or_init(|| column.as_typed().find_map(shows))
        };
        of(*self).or_else(|| {
            let mut others = self.all_columns().filter_map(of);
            others.next().filter(|first| others.all(|other| other == *first))
        })
    }

    pub(super) fn shown_order(&self) -> Option<DateOrder> {
        self.shown(|habits| &habits.shown_order, shown_order)
    }

    pub(super) fn shown_mark(&self) -> Option<DecimalMark> {
        *self.habits().decimal.get_or_init(|| {
            // `1.234` is in doubt only where commas may be decimal marks.
            let separator = self.table.contents.raw.separator;
            let is_number = |cell: &str| cell.starts_with(|c: char| !c.is_alphabetic());
            let commas = self.as_typed().any(|cell| cell.contains(',') && is_number(cell));
            if !commas && separator == Some(b',') {
                return Some(DecimalMark::Point);
            }
            let usual = (!commas && separator != Some(b';')).then_some(DecimalMark::Point);
            self.shown(|habits| &habits.shown_mark, shown_mark).or(usual)
        })
    }

    /// How its numbers would be read as times, and how likely it is that they are. `1005` is a time
    /// of day in a file that has `0855`, in whichever column.
    pub(super) fn compact_form(&self) -> Option<(Form, Likelihood)> {
        let own = |it: Self| {
            *it.habits()
                .compact
                .get_or_init(|| compact::judge(it.in_whole_file(), self.table.settings().dates))
        };
        let (form, likelihood) = own(*self)?;
        let is_sure =
            |other: (Form, _)| other.0.kind() == form.kind() && other.1 == Likelihood::Sure;
        let is_shown =
            likelihood == Likelihood::Fair && self.all_columns().filter_map(own).any(is_sure);
        Some((form, if is_shown { Likelihood::Sure } else { likelihood }))
    }
}
