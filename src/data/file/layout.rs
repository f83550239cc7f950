//! Where in a raw table the header and the data are.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::{Result, anyhow, bail, ensure};

use super::codes::{self, Verdict};
use super::header::{self, is_first_line, is_second_line, is_units};
use super::raw::{RawTable, SAMPLE_ROWS, commonest};
use crate::data::Settings;
use crate::data::cell::key::composed;
use crate::data::cell::time::is_value;

/// Finding a cell takes longer the wider its row is.
const MOST_COLUMNS: usize = 1000;

#[derive(Debug)]
pub struct Layout {
    /// One row, or two.
    pub header: Range<usize>,
    pub units: Option<usize>,
    pub rows: Range<usize>,
    /// Those of the rows that are not data after all, in order.
    pub subtotals: Vec<usize>,
    /// The raw table's columns that have a name or a value.
    pub columns: Vec<usize>,
    /// Tells of each row that is neither header nor data.
    pub notes: Vec<String>,
}

/// What stands above a column's data. Any of it may be empty.
#[derive(Debug)]
pub struct Heading {
    /// Its name in the file.
    pub written: String,
    /// What the first line of a header of two says of it, and of the columns beside it.
    pub group: String,
    /// Its cell in a row of units.
    pub unit: String,
}

impl Layout {
    pub fn find(raw: &RawTable, settings: &Settings) -> Result<Self> {
        ensure!(raw.len() > 0, "it is empty");
        let widest = raw.widest();
        ensure!(
            widest <= MOST_COLUMNS,
            "it is past the limit of 1,000 columns; keep only those that you need"
        );
        let (header, first) = match settings.header {
            None => found_header(raw, settings)?,
            Some(0) => (None, 0),
            Some(number) => {
                let row = (0..raw.len()).find(|&row| raw.number(row) == number);
                let row =
                    row.ok_or_else(|| anyhow!("row {number} is empty, so it is no header"))?;
                (Some(row), row + 1)
            }
        };
        let mut layout = Self {
            header: header.unwrap_or(first)..first,
            units: None,
            rows: first..raw.len(),
            subtotals: Vec::new(),
            columns: Vec::new(),
            notes: Vec::new(),
        };
        ensure!(header.is_none() || first < raw.len(), "it has a header but no rows of data");
        ensure!(first < raw.len(), "it has no rows of data");
        if settings.header.is_none() {
            if !settings.is_design {
                layout.take_second_line(raw);
            }
            layout.note_opening(raw);
        }
        layout.take_units(raw);
        // A table that was copied from Markdown ends in its fence.
        if layout.rows.len() > 1 && raw.cell(raw.len() - 1, 0) == "```" {
            layout.rows.end -= 1;
        }
        layout.leave_out_totals(raw, settings.is_design);

        layout.check_widths(raw, widest, settings)?;
        let mut used = vec![false; widest];
        for row in layout.header.clone().chain(layout.rows.clone()) {
            used.iter_mut().zip(raw.cells(row)).for_each(|(used, cell)| *used |= !cell.is_empty());
            if !used.contains(&false) {
                break;
            }
        }
        layout.columns = (0..widest).filter(|&column| used[column]).collect();
        Ok(layout)
    }

    pub fn headings(&self, raw: &RawTable) -> Vec<Heading> {
        let text = |row: Option<usize>, column| {
            let words = row.map_or("", |row| raw.cell(row, column)).split_whitespace();
            composed(words.collect::<Vec<_>>().join(" "))
        };
        let (last, first) = (self.header.clone().last(), self.header.clone().rev().nth(1));
        let has_groups = self.columns.iter().any(|&column| text(first, column).is_empty());
        // Two full rows are not joined, unless the second alone cannot tell the columns apart.
        let lowers: Vec<_> = self.columns.iter().map(|&column| text(last, column)).collect();
        let has_groups = has_groups
            || lowers.iter().filter(|it| !it.is_empty()).collect::<HashSet<_>>().len()
                == lowers.len();
        let mut group = String::new();
        let heading = |&column: &usize| {
            let (upper, lower) = (text(first, column), text(last, column));
            if !upper.is_empty() {
                group.clone_from(&upper);
            }
            let is_grouped = has_groups && !lower.is_empty();
            Heading {
                written: if is_grouped { lower } else { format!("{upper} {lower}").trim().into() },
                group: if is_grouped { group.clone() } else { upper },
                unit: text(self.units, column),
            }
        };
        self.columns.iter().map(heading).collect()
    }

    fn take_second_line(&mut self, raw: &RawTable) {
        let Range { start: top, end: next } = self.header;
        if self.header.is_empty() {
            return;
        }
        if is_second_line(raw, next) && !is_units(raw, next) {
            (self.header.end, self.rows.start) = (next + 1, next + 1);
        } else if top > 0
            && raw.filled(top - 1).count() > 1
            && (is_second_line(raw, top) || is_first_line(raw, top - 1))
        {
            self.header.start -= 1;
        }
    }

    fn note_opening(&mut self, raw: &RawTable) {
        let (top, number) = (self.header.start, raw.number(self.header.start));
        if top > 0 {
            self.notes.push(format!("what stands above row {number} is taken as a title"));
        }
        let remark = match (self.header.len(), &raw.filled(top).collect::<Vec<_>>()[..]) {
            (2, _) => format!("rows {number} and {} are taken as the header", number + 1),
            // It may as well be a mistyped first value.
            (1, [name]) if name.split_whitespace().any(is_value) => {
                format!("row {number} (`{name}`) is taken as the header")
            }
            (1, names) if names.iter().any(|name| is_value(name)) => {
                format!("row {number} is taken as the header, so its numbers are names")
            }
            _ => return,
        };
        self.notes.push(remark);
    }

    fn take_units(&mut self, raw: &RawTable) {
        if !self.header.is_empty() && self.rows.len() > 1 && is_units(raw, self.rows.start) {
            self.notes.push(format!("row {} is taken as units", raw.number(self.rows.start)));
            self.units = Some(self.rows.start);
            self.rows.start += 1;
        }
    }

    /// In text, a surplus cell means that the cells before it may be in the wrong columns.
    fn check_widths(&self, raw: &RawTable, widest: usize, settings: &Settings) -> Result<()> {
        let usual = || commonest(self.rows.clone().take(SAMPLE_ROWS).map(|row| raw.width(row))).0;
        let width = self.header.clone().map(|row| raw.width(row)).max().unwrap_or_else(usual);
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

/// The header's row, if there is one, and the first row of data.
fn found_header(raw: &RawTable, settings: &Settings) -> Result<(Option<usize>, usize)> {
    let (header, first) = header::find(raw, settings.is_design);
    let filled = |row| raw.filled(row).count();
    // Words that name fewer columns than there are may be a title.
    if first == raw.len() || header.is_some_and(|header| filled(header) + 1 >= filled(first)) {
        return Ok((header, first));
    }
    match codes::judge(raw, first) {
        Verdict::Data => Ok((header, first)),
        Verdict::Header => Ok((Some(first), first + 1)),
        Verdict::Doubtful => {
            let number = |row| raw.number(row).to_string();
            let cells = raw.filled(first).take(4).collect::<Vec<_>>().join(", ");
            bail!(
                "row {} (`{cells}`) may be a header of numbered names, or data; {}",
                number(first),
                settings.ask("header", &number(first), &header.map_or("none".into(), number))
            )
        }
    }
}
