//! Where in a raw table the header and the data are.

use std::ops::Range;

use anyhow::{Result, anyhow, bail, ensure};
use rayon::prelude::*;

use super::Settings;
use super::header::{self, is_units};
use super::raw::{RawTable, SAMPLE_ROWS, commonest};
use super::time::is_value;

/// Finding a cell takes longer the wider its row is.
const MOST_COLUMNS: usize = 1000;

const SUMMARIES: [&str; 8] =
    ["total", "totals", "grand total", "sum", "average", "mean", "summe", "gesamt"];

#[derive(Debug)]
pub struct Layout {
    pub header: Option<usize>,
    pub rows: Range<usize>,
    /// The raw table's columns that have a name or a value.
    pub columns: Vec<usize>,
    /// Tells of each row that is neither header nor data.
    pub notes: Vec<String>,
}

impl Layout {
    pub fn find(raw: &RawTable, settings: &Settings) -> Result<Self> {
        ensure!(raw.len() > 0, "it is empty");
        let widest = (0..raw.len()).into_par_iter().map(|row| raw.width(row)).max().unwrap_or(0);
        ensure!(
            widest <= MOST_COLUMNS,
            "it is past the limit of 1,000 columns; keep only those that you need"
        );
        let (header, first) = match settings.header {
            None => header::find(raw),
            Some(0) => (None, 0),
            Some(number) => {
                let row = (0..raw.len()).find(|&row| raw.number(row) == number);
                let row =
                    row.ok_or_else(|| anyhow!("row {number} is empty, so it is no header"))?;
                (Some(row), row + 1)
            }
        };
        let mut layout =
            Self { header, rows: first..raw.len(), columns: Vec::new(), notes: Vec::new() };
        ensure!(header.is_none() || first < raw.len(), "it has a header but no rows of data");
        ensure!(first < raw.len(), "it has no rows of data");
        let top = header.unwrap_or(first);
        if top > 0 && settings.header.is_none() {
            layout
                .notes
                .push(format!("what stands above row {} is taken as a title", raw.number(top)));
        }
        if let (Some(row), None) = (header, settings.header)
            && let [name] = raw.filled(row).collect::<Vec<_>>()[..]
            && name.split_whitespace().any(is_value)
        {
            // It may as well be a mistyped first value.
            layout.notes.push(format!("row {} (`{name}`) is taken as the header", raw.number(row)));
        }
        layout.leave_out_units_and_totals(raw);

        layout.check_widths(raw, widest, settings)?;
        let mut used = vec![false; widest];
        for row in header.into_iter().chain(layout.rows.clone()) {
            used.iter_mut().zip(raw.cells(row)).for_each(|(used, cell)| *used |= !cell.is_empty());
            if !used.contains(&false) {
                break;
            }
        }
        layout.columns = (0..widest).filter(|&column| used[column]).collect();
        Ok(layout)
    }

    fn leave_out_units_and_totals(&mut self, raw: &RawTable) {
        if self.header.is_some() && self.rows.len() > 1 && is_units(raw, self.rows.start) {
            self.notes.push(format!("row {} is taken as units", raw.number(self.rows.start)));
            self.rows.start += 1;
        }
        let label = |row: usize| {
            let first = raw.filled(row).next().unwrap_or_default();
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
                let (number, label) = (raw.number(row), label(row));
                self.notes.push(format!("row {number} is left out, as a summary (`{label}`)"));
            }
            self.rows.end = end;
        }
    }

    /// In text, a surplus cell means that the cells before it may be in the wrong columns.
    fn check_widths(&self, raw: &RawTable, widest: usize, settings: &Settings) -> Result<()> {
        let usual = || commonest(self.rows.clone().take(SAMPLE_ROWS).map(|row| raw.width(row))).0;
        let width = self.header.map_or_else(usual, |header| raw.width(header));
        let too_wide = |&row: &usize| raw.width(row) > width && raw.filled_width(row) > width;
        if widest > width
            && raw.separator.is_some()
            && let Some(row) = self.rows.clone().find(too_wide)
        {
            bail!(
                "row {} has {} cells, but the table has {width}; \
                 put quotes around a value that holds the separator, or name the header's row, as \
                 in {}",
                raw.number(row),
                raw.filled_width(row),
                settings.spell("header", &raw.number(row).to_string()),
            );
        }
        Ok(())
    }
}
