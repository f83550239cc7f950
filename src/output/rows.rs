//! CSV, a row at a time.

use std::borrow::Cow;
use std::io::{self, Write};

use super::cell::Cell;

/// What the rows are written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Csv,
    /// To be turned into a workbook, which must know the name `007` from a number. So all of the
    /// users' text has [`TEXT_MARK`] before it.
    Workbook,
}

pub const TEXT_MARK: char = '\'';

pub struct Rows<W: Write> {
    writer: csv::Writer<W>,
    dialect: Dialect,
}

impl<W: Write> Rows<W> {
    pub fn new<T: AsRef<str>>(
        out: W,
        dialect: Dialect,
        columns: impl IntoIterator<Item = T>,
    ) -> io::Result<Self> {
        let writer = csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(out);
        let mut rows = Self { writer, dialect };
        columns.into_iter().try_for_each(|column| rows.text(column.as_ref()))?;
        rows.end()?;
        Ok(rows)
    }

    /// Text that a spreadsheet would run as a formula gains a leading apostrophe.
    fn text(&mut self, text: &str) -> io::Result<()> {
        if self.dialect == Dialect::Workbook || is_like_formula(text) {
            return self.field(&format!("{TEXT_MARK}{text}"));
        }
        self.field(text)
    }

    pub fn cell(&mut self, cell: &Cell) -> io::Result<()> {
        match *cell {
            Cell::Text(ref text) => self.text(text),
            Cell::Number(number) | Cell::Exact(number) => {
                self.field(ryu_js::Buffer::new().format(number))
            }
            Cell::Empty => self.field(""),
        }
    }

    pub fn end(&mut self) -> io::Result<()> {
        self.writer.write_record(None::<&[u8]>).map_err(write_error)
    }

    pub fn finish(self) -> io::Result<W> {
        self.writer.into_inner().map_err(csv::IntoInnerError::into_error)
    }

    fn field(&mut self, field: &str) -> io::Result<()> {
        self.writer.write_field(field).map_err(write_error)
    }
}

/// Keeps the error's kind, by which a closed pipe is known.
fn write_error(error: csv::Error) -> io::Error {
    match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    }
}

fn is_like_formula(text: &str) -> bool {
    text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r'])
}

impl Dialect {
    /// Cells as the start of a row, each with a comma after it.
    pub fn row_start<'a>(self, cells: impl IntoIterator<Item = &'a Cell>) -> Vec<u8> {
        let write = || -> io::Result<Vec<u8>> {
            let writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new());
            let mut rows = Rows { writer, dialect: self };
            cells.into_iter().chain([&Cell::Empty]).try_for_each(|cell| rows.cell(cell))?;
            rows.finish()
        };
        write().expect("writing to memory does not fail")
    }

    /// Text as one field.
    pub fn field(self, text: &str) -> Cow<'_, [u8]> {
        // Setting a writer up takes far longer than a row does.
        let needs_quotes = text.contains([',', '"', '\n', '\r']);
        if self == Self::Csv && !needs_quotes && !is_like_formula(text) {
            return text.as_bytes().into();
        } else if !needs_quotes {
            return format!("{TEXT_MARK}{text}").into_bytes().into();
        }
        let mut field = self.row_start([&Cell::from(text)]);
        field.pop();
        field.into()
    }
}
