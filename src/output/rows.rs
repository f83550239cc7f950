//! CSV, a row at a time.

use std::io::{self, Write};

use super::cell::Cell;

pub struct Rows<W: Write> {
    writer: csv::Writer<W>,
}

impl<W: Write> Rows<W> {
    pub fn new<T: AsRef<str>>(out: W, columns: impl IntoIterator<Item = T>) -> io::Result<Self> {
        let mut rows =
            Self { writer: csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(out) };
        columns.into_iter().try_for_each(|column| rows.text(column.as_ref()))?;
        rows.end()?;
        Ok(rows)
    }

    /// Text that a spreadsheet would run as a formula gains a leading apostrophe.
    fn text(&mut self, text: &str) -> io::Result<()> {
        if text.trim_start_matches(' ').starts_with(['=', '+', '-', '@', '\t', '\r']) {
            return self.field(&format!("'{text}"));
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

/// Cells as the start of a CSV row, each with a comma after it.
pub fn row_start<'a>(cells: impl IntoIterator<Item = &'a Cell>) -> Vec<u8> {
    let write = || -> io::Result<Vec<u8>> {
        let mut rows =
            Rows { writer: csv::WriterBuilder::new().buffer_capacity(256).from_writer(Vec::new()) };
        cells.into_iter().chain([&Cell::Empty]).try_for_each(|cell| rows.cell(cell))?;
        rows.finish()
    };
    write().expect("writing to memory does not fail")
}

/// Text as one CSV field.
pub fn field(text: &str) -> Vec<u8> {
    let mut field = row_start([&Cell::from(text)]);
    field.pop();
    field
}
