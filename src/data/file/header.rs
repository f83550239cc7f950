//! Telling a header from the titles above it and the data below it.

use std::cmp::Reverse;
use std::ops::Range;

use super::raw::{RawTable, SAMPLE_ROWS, commonest};
use crate::data::cell::label::is_label;
use crate::data::cell::time::is_value;

/// How many rows may stand above a header that is found unaided.
const MOST_TITLE_ROWS: usize = 30;

const MISSING: [&str; 9] = ["n/a", "na", "nan", "null", "none", "inf", "-", "--", "?"];

/// The header's row, if there is one, and the first row of data.
pub fn find(raw: &RawTable, is_design: bool) -> (Option<usize>, usize) {
    Opening::of(raw, is_design).header_and_first_row()
}

/// Whether the row gives the columns' units, or only underlines their names.
pub fn is_units(raw: &RawTable, row: usize) -> bool {
    let is_unit = |cell: &str| {
        let bracketed = cell.starts_with(['(', '[']) && cell.ends_with([')', ']']);
        (bracketed && !cell.contains(char::is_numeric))
            || (cell.len() > 1 || matches!(cell, "s" | "h" | "d")) && is_label(cell)
    };
    let above_value = |&column: &usize| row + 1 < raw.len() && is_value(raw.cell(row + 1, column));
    let names_unit =
        (0..raw.width(row)).filter(above_value).any(|column| is_unit(raw.cell(row, column)));
    let only_dashes =
        raw.width(row) > 1 && raw.filled(row).all(|cell| cell.trim_matches('-').is_empty());
    only_dashes || names_unit && !raw.filled(row).any(is_value)
}

/// Whether a row below a header is its second line: it has only words, some of them above values,
/// and its first cell is empty, as under a name that spans both lines.
pub fn is_second_line(raw: &RawTable, row: usize) -> bool {
    let first = raw.cells(row - 1).position(|cell| !cell.is_empty()).unwrap_or(0);
    let names_values = |(column, cell): (usize, &str)| {
        !cell.is_empty() && !is_missing(cell) && is_value(raw.cell(row + 1, column))
    };
    row + 1 < raw.len()
        && !raw.follows_empty_row(row)
        && raw.cell(row, first).is_empty()
        && raw.filled(row).all(|cell| !is_value(cell) && !is_mistyped(cell))
        && raw.cells(row).enumerate().any(names_values)
}

/// Whether a row above a header has a word for each of its columns too.
pub fn is_first_line(raw: &RawTable, row: usize) -> bool {
    let is_word = |cell: &str| !is_value(cell) && !cell.ends_with(':');
    let is_filled = |cell: &str| !cell.is_empty();
    !raw.follows_empty_row(row + 1)
        && raw.filled(row).all(is_word)
        && raw.cells(row).map(is_filled).eq(raw.cells(row + 1).map(is_filled))
}

pub fn is_missing(cell: &str) -> bool {
    MISSING.contains(&cell.to_lowercase().as_str())
        || cell.starts_with('#') && (cell.ends_with(['!', '?']) || cell == "#N/A")
}

fn is_mistyped(cell: &str) -> bool {
    cell.matches(char::is_numeric).count() > cell.matches(char::is_alphabetic).count()
}

/// The first rows of a raw table, and what its data look like.
struct Opening<'a> {
    raw: &'a RawTable,
    /// The rows among which a header may be.
    top: Range<usize>,
    /// The columns that mostly hold numbers or times.
    value_columns: Vec<usize>,
    /// How many cells a row of data usually fills.
    usual: usize,
    is_design: bool,
}

impl<'a> Opening<'a> {
    fn of(raw: &'a RawTable, is_design: bool) -> Self {
        let end = raw.len().min(SAMPLE_ROWS);
        let later = || end / 2..end;
        let mostly_values = |&column: &usize| {
            let cells = later().map(|row| raw.cell(row, column)).filter(|cell| !cell.is_empty());
            let (values, others): (Vec<_>, Vec<_>) = cells.partition(|cell| is_value(cell));
            !values.is_empty() && values.len() >= others.len()
        };
        let width = later().map(|row| raw.width(row)).max().unwrap_or(0);
        Self {
            raw,
            is_design,
            top: 0..end.min(MOST_TITLE_ROWS + 1),
            value_columns: (0..width).filter(mostly_values).collect(),
            usual: commonest(later().map(|row| raw.filled(row).count())).0,
        }
    }

    fn header_and_first_row(&self) -> (Option<usize>, usize) {
        let header = if self.value_columns.is_empty() {
            let full = self.top.clone().find(|&row| self.filled(row) >= self.usual);
            Some(full.unwrap_or(0))
        } else {
            self.header_above_values()
        };
        let is_title = |&row: &usize| {
            self.is_remark(row) || self.usual > 1 && self.filled(row) == 1 && !self.has_values(row)
        };
        let titles = || self.top.clone().take_while(is_title).count();
        (header, header.map_or_else(titles, |header| header + 1))
    }

    fn header_above_values(&self) -> Option<usize> {
        let above =
            self.top.clone().take_while(|&row| !self.has_values(row) || self.is_detail(row));
        let mut rows: Vec<usize> = above.filter(|&row| self.may_be_header(row)).collect();
        if let [.., before, last] = rows[..]
            && before + 1 == last
            && self.filled(before) >= self.filled(last)
            && is_units(self.raw, last)
        {
            rows.pop();
        }
        let apart = (0..=*rows.last()?).rfind(|&row| self.raw.follows_empty_row(row));
        rows.retain(|&row| row >= apart.unwrap_or(0));
        match self.usual {
            // In a list only its place tells a header from a title.
            1 => rows.into_iter().max_by_key(|&row| (!self.mentions_number(row), row)),
            // Words in two columns of values are no row of data, so the row above names groups.
            _ if self.value_columns.len() > 1 && !self.is_design => {
                rows.into_iter().max_by_key(|&row| (self.filled(row), row))
            }
            _ => rows.into_iter().max_by_key(|&row| (self.filled(row), Reverse(row))),
        }
    }

    fn filled(&self, row: usize) -> usize {
        self.raw.filled(row).count()
    }

    fn first_cell(&self, row: usize) -> &str {
        self.raw.filled(row).next().unwrap_or_default()
    }

    fn has_values(&self, row: usize) -> bool {
        self.value_columns.iter().any(|&column| is_value(self.raw.cell(row, column)))
    }

    fn has_plain_number(&self, row: usize) -> bool {
        self.raw.filled(row).any(|cell| cell.replace(',', ".").parse::<f64>().is_ok())
    }

    fn mentions_number(&self, row: usize) -> bool {
        self.raw.filled(row).flat_map(str::split_whitespace).any(is_value)
    }

    fn is_remark(&self, row: usize) -> bool {
        let first = self.first_cell(row);
        first.starts_with("# ") && self.filled(row) == 1
            || first.ends_with(':') && self.filled(row) == 2
    }

    fn may_be_header(&self, row: usize) -> bool {
        let mut cells = self.value_columns.iter().map(|&column| self.raw.cell(row, column));
        // Beside other names, `M10` is a code.
        let is_mistyped = |cell: &str| {
            is_mistyped(cell) && (self.usual == 1 || !cell.starts_with(char::is_alphabetic))
        };
        // A lone word in the first column is a title, unless the table has no other column.
        let lone = self.usual > 1 && self.raw.filled_width(row) == 1;
        2 * self.filled(row) >= self.usual
            && !lone
            && !self.is_remark(row)
            && !cells.any(|cell| is_value(cell) || is_missing(cell) || is_mistyped(cell))
    }

    /// A line such as `Exported, 2026-03-02` above the table.
    fn is_detail(&self, row: usize) -> bool {
        let header_follows = (row + 1..self.top.end.min(row + 8)).any(|below| {
            self.raw.follows_empty_row(below)
                && self.may_be_header(below)
                && self.filled(below) >= self.usual
                && !self.mentions_number(below)
                && below + 1 < self.raw.len()
                && self.has_values(below + 1)
        });
        let under_header = row > 0 && self.may_be_header(row - 1);
        let labelled = self.filled(row) == 2 && !is_value(self.first_cell(row));
        self.is_remark(row)
            || labelled
                && (self.usual != 2
                    || header_follows && !(under_header && self.has_plain_number(row)))
    }
}
