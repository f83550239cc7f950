//! One table of results, written for people, as CSV or as JSON.

use std::io::{self, Write};

use comfy_table::CellAlignment;
use serde::{Serialize, Serializer};

use super::cell::Cell;
use super::rows::{Dialect, Rows};
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    Csv,
    Json,
    /// The rows for an output that becomes one.
    #[value(skip)]
    Workbook,
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    pub fn new<T: Into<String>>(columns: impl IntoIterator<Item = T>) -> Self {
        Self { columns: columns.into_iter().map(Into::into).collect(), rows: Vec::new() }
    }

    pub fn push(&mut self, row: impl IntoIterator<Item = Cell>) {
        self.rows.push(row.into_iter().collect());
    }

    pub fn write(&self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        match format {
            Format::Table => writeln!(out, "{}", self.aligned()),
            Format::Csv => write_csv(Dialect::Csv, &self.columns, &self.rows, out),
            Format::Workbook => write_csv(Dialect::Workbook, &self.columns, &self.rows, out),
            Format::Json => write_json(self, out),
        }
    }

    /// Leaves out the columns that are empty throughout.
    fn aligned(&self) -> String {
        let cells = |column: usize| self.rows.iter().map(move |row| &row[column]);
        let shown: Vec<usize> = (0..self.columns.len())
            .filter(|&column| {
                self.rows.is_empty() || cells(column).any(|cell| *cell != Cell::Empty)
            })
            .collect();
        let mut table = comfy_table::Table::new();
        table.load_style(comfy_table::presets::NOTHING);
        table.set_header(shown.iter().map(|&column| text::printable(&self.columns[column])));
        table.add_rows(
            self.rows.iter().map(|row| shown.iter().map(|&column| row[column].for_people())),
        );
        for (style, &column) in table.column_iter_mut().zip(&shown) {
            style.set_padding((0, 2));
            let is_share = |cell: &Cell| matches!(cell, Cell::Text(text) if text.ends_with(" %"));
            if cells(column)
                .any(|cell| matches!(cell, Cell::Number(_) | Cell::Exact(_)) || is_share(cell))
            {
                style.set_cell_alignment(CellAlignment::Right);
            }
        }
        table.trim_fmt()
    }
}

/// A list of objects, one for each row.
impl Serialize for Table {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Row<'a>(&'a [String], &'a [Cell]);

        impl Serialize for Row<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.0.iter().zip(self.1))
            }
        }

        serializer.collect_seq(self.rows.iter().map(|row| Row(&self.columns, row)))
    }
}

/// Takes the rows one at a time, so that they need not all be in memory.
pub fn write_csv<R: AsRef<[Cell]>>(
    dialect: Dialect,
    columns: &[String],
    cells: impl IntoIterator<Item = R>,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut rows = Rows::new(out, dialect, columns)?;
    for row in cells {
        row.as_ref().iter().try_for_each(|cell| rows.cell(cell))?;
        rows.end()?;
    }
    rows.finish().map(drop)
}

pub fn write_json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}
