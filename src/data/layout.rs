//! Where in a grid the header and the data are.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Result, anyhow, bail, ensure};
use rayon::prelude::*;

use super::Settings;
use super::grid::Grid;
use super::time::{is_value, unit_seconds};

/// How many rows are looked at to learn a file's form.
pub const SAMPLE_ROWS: usize = 200;
/// How many rows may stand above a header that is found unaided.
const MOST_TITLE_ROWS: usize = 30;

/// Finding a cell takes longer the wider its row is.
const MOST_COLUMNS: usize = 1000;

const MISSING: [&str; 9] = ["n/a", "na", "nan", "null", "none", "inf", "-", "--", "?"];
const SUMMARIES: [&str; 8] =
    ["total", "totals", "grand total", "sum", "average", "mean", "summe", "gesamt"];

#[derive(Debug)]
pub struct Layout {
    pub header: Option<usize>,
    pub rows: Range<usize>,
    /// The grid's columns that have a name or a value.
    pub columns: Vec<usize>,
    /// Tells of each row that is neither header nor data.
    pub notes: Vec<String>,
}

impl Layout {
    pub fn find(grid: &Grid, settings: &Settings) -> Result<Self> {
        ensure!(grid.len() > 0, "it is empty");
        let widest = (0..grid.len()).into_par_iter().map(|row| grid.width(row)).max().unwrap_or(0);
        ensure!(
            widest <= MOST_COLUMNS,
            "it is past the limit of 1,000 columns; keep only those that you need"
        );
        let (header, first) = match settings.header {
            None => Sample::of(grid).header_and_first_row(),
            Some(0) => (None, 0),
            Some(number) => {
                let row = (0..grid.len()).find(|&row| grid.number(row) == number);
                let row =
                    row.ok_or_else(|| anyhow!("row {number} is empty, so it is no header"))?;
                (Some(row), row + 1)
            }
        };
        let mut layout =
            Self { header, rows: first..grid.len(), columns: Vec::new(), notes: Vec::new() };
        ensure!(header.is_none() || first < grid.len(), "it has a header but no rows of data");
        ensure!(first < grid.len(), "it has no rows of data");
        let top = header.unwrap_or(first);
        if top > 0 && settings.header.is_none() {
            layout
                .notes
                .push(format!("what stands above row {} is taken as a title", grid.number(top)));
        }
        if let (Some(row), None) = (header, settings.header)
            && let [name] = grid.filled(row).collect::<Vec<_>>()[..]
            && name.split_whitespace().any(is_value)
        {
            // It may as well be a mistyped first value.
            layout
                .notes
                .push(format!("row {} (`{name}`) is taken as the header", grid.number(row)));
        }
        layout.leave_out_units_and_totals(grid);

        layout.check_widths(grid, widest, settings)?;
        let mut used = vec![false; widest];
        for row in header.into_iter().chain(layout.rows.clone()) {
            used.iter_mut().zip(grid.cells(row)).for_each(|(used, cell)| *used |= !cell.is_empty());
            if !used.contains(&false) {
                break;
            }
        }
        layout.columns = (0..widest).filter(|&column| used[column]).collect();
        Ok(layout)
    }

    fn leave_out_units_and_totals(&mut self, grid: &Grid) {
        if self.header.is_some() && self.rows.len() > 1 && is_units(grid, self.rows.start) {
            self.notes.push(format!("row {} is taken as units", grid.number(self.rows.start)));
            self.rows.start += 1;
        }
        let label = |row: usize| {
            let first = grid.filled(row).next().unwrap_or_default();
            first.trim_end_matches(':').to_lowercase()
        };
        let is_summary = |row: &usize| SUMMARIES.contains(&label(*row).as_str());
        let end = self.rows.end - self.rows.clone().rev().take_while(is_summary).count();
        // A word that also labels rows further up is a category.
        if end < self.rows.end
            && end > self.rows.start
            && !(self.rows.start..end).any(|row| is_summary(&row))
        {
            for row in end..self.rows.end {
                let (number, label) = (grid.number(row), label(row));
                self.notes.push(format!("row {number} is left out, as a summary (`{label}`)"));
            }
            self.rows.end = end;
        }
    }

    /// In text, a surplus cell means that the cells before it may be in the wrong columns.
    fn check_widths(&self, grid: &Grid, widest: usize, settings: &Settings) -> Result<()> {
        let usual = || commonest(self.rows.clone().take(SAMPLE_ROWS).map(|row| grid.width(row))).0;
        let width = self.header.map_or_else(usual, |header| grid.width(header));
        let too_wide = |&row: &usize| grid.width(row) > width && grid.filled_width(row) > width;
        if widest > width
            && grid.separator.is_some()
            && let Some(row) = self.rows.clone().find(too_wide)
        {
            bail!(
                "row {} has {} cells, but the table has {width}; put quotes around a value that holds the separator, or name the header's row, as in {}",
                grid.number(row),
                grid.filled_width(row),
                settings.spell("header", &grid.number(row).to_string()),
            );
        }
        Ok(())
    }
}

/// The most frequent item, the larger of equals, and how often it occurs.
pub fn commonest(items: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).unwrap_or_default()
}

fn is_units(grid: &Grid, row: usize) -> bool {
    let is_unit = |cell: &str| {
        let bracketed = cell.starts_with(['(', '[']) && cell.ends_with([')', ']']);
        (bracketed && !cell.contains(char::is_numeric))
            || (cell.len() > 1 || matches!(cell, "s" | "h")) && unit_seconds(cell).is_some()
    };
    let above_value =
        |&column: &usize| row + 1 < grid.len() && is_value(grid.cell(row + 1, column));
    let names_unit =
        (0..grid.width(row)).filter(above_value).any(|column| is_unit(grid.cell(row, column)));
    let only_dashes =
        grid.width(row) > 1 && grid.filled(row).all(|cell| cell.trim_matches('-').is_empty());
    only_dashes || names_unit && !grid.filled(row).any(is_value)
}

/// The first rows of a grid, and what its data look like.
struct Sample<'a> {
    grid: &'a Grid,
    /// The rows among which a header may be.
    top: Range<usize>,
    /// The columns that mostly hold numbers or times.
    value_columns: Vec<usize>,
    /// How many cells a row of data usually fills.
    usual: usize,
}

impl<'a> Sample<'a> {
    fn of(grid: &'a Grid) -> Self {
        let end = grid.len().min(SAMPLE_ROWS);
        let later = || end / 2..end;
        let mostly_values = |&column: &usize| {
            let cells = later().map(|row| grid.cell(row, column)).filter(|cell| !cell.is_empty());
            let (values, others): (Vec<_>, Vec<_>) = cells.partition(|cell| is_value(cell));
            !values.is_empty() && values.len() >= others.len()
        };
        let width = later().map(|row| grid.width(row)).max().unwrap_or(0);
        Self {
            grid,
            top: 0..end.min(MOST_TITLE_ROWS + 1),
            value_columns: (0..width).filter(mostly_values).collect(),
            usual: commonest(later().map(|row| grid.filled(row).count())).0,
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
            && is_units(self.grid, last)
        {
            rows.pop();
        }
        let apart = (0..=*rows.last()?).rfind(|&row| self.grid.follows_empty_row(row));
        rows.retain(|&row| row >= apart.unwrap_or(0));
        match self.usual {
            // In a list only its place tells a header from a title.
            1 => rows.into_iter().max_by_key(|&row| (!self.mentions_number(row), row)),
            // Words in two columns of values are no row of data, so the row above names groups.
            _ if self.value_columns.len() > 1 => {
                rows.into_iter().max_by_key(|&row| (self.filled(row), row))
            }
            _ => rows.into_iter().max_by_key(|&row| (self.filled(row), Reverse(row))),
        }
    }

    fn filled(&self, row: usize) -> usize {
        self.grid.filled(row).count()
    }

    fn first_cell(&self, row: usize) -> &str {
        self.grid.filled(row).next().unwrap_or_default()
    }

    fn has_values(&self, row: usize) -> bool {
        self.value_columns.iter().any(|&column| is_value(self.grid.cell(row, column)))
    }

    fn has_plain_number(&self, row: usize) -> bool {
        self.grid.filled(row).any(|cell| cell.replace(',', ".").parse::<f64>().is_ok())
    }

    fn mentions_number(&self, row: usize) -> bool {
        self.grid.filled(row).flat_map(str::split_whitespace).any(is_value)
    }

    fn is_remark(&self, row: usize) -> bool {
        let first = self.first_cell(row);
        first.starts_with("# ") && self.filled(row) == 1
            || first.ends_with(':') && self.filled(row) == 2
    }

    fn may_be_header(&self, row: usize) -> bool {
        let is_missing = |cell: &str| {
            MISSING.contains(&cell.to_lowercase().as_str())
                || cell.starts_with('#') && (cell.ends_with(['!', '?']) || cell == "#N/A")
        };
        let cells = self.value_columns.iter().map(|&column| self.grid.cell(row, column));
        let is_mistyped = |cell: &str| {
            cell.matches(char::is_numeric).count() > cell.matches(char::is_alphabetic).count()
        };
        // A lone word in the first column is a title, unless the table has no other column.
        let lone = self.usual > 1 && self.grid.filled_width(row) == 1;
        2 * self.filled(row) >= self.usual
            && !lone
            && !self.is_remark(row)
            && !cells
                .into_iter()
                .any(|cell| is_value(cell) || is_missing(cell) || is_mistyped(cell))
    }

    /// A line such as `Exported, 2026-03-02` above the table.
    fn is_detail(&self, row: usize) -> bool {
        let header_follows = (row + 1..self.top.end.min(row + 8)).any(|below| {
            self.grid.follows_empty_row(below)
                && self.may_be_header(below)
                && self.filled(below) >= self.usual
                && !self.mentions_number(below)
                && below + 1 < self.grid.len()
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
