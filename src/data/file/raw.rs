//! The cells of a file as text, without its empty rows.
//!
//! Only where each row starts is kept, and a cell is found when it is asked for: on a large log,
//! filling memory with the place of every cell would take longer than reading the times.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use rayon::prelude::*;

/// How many rows are looked at to learn a file's form.
pub const SAMPLE_ROWS: usize = 200;
pub const MOST_BYTES: usize = 1 << 30;
pub const TOO_LARGE: &str =
    "it is past the limit of 1 GiB; keep only the columns and rows that you need";

// Control characters that give a form to cells that are pushed one by one.
const CELL_END: u8 = 0x1f;
const ROW_END: u8 = 0x1e;

/// What a workbook stores in a cell. Each is the control character that starts the cell's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stored {
    /// No decimal mark applies to it.
    Number = 0x02,
    Duration = 0x03,
    TimeOfDay = 0x04,
}

impl Stored {
    const ALL: [Self; 3] = [Self::Number, Self::Duration, Self::TimeOfDay];
}

#[derive(Debug)]
pub struct RawTable {
    text: String,
    cell_end: u8,
    row_end: u8,
    starts: Vec<u32>,
    /// (row, its number in the file), wherever the numbers jump.
    jumps: Vec<(usize, u32)>,
    /// The start of the unfinished row, and its cells so far.
    unfinished: (usize, usize),
    /// What separated the file's cells. None for a workbook.
    pub separator: Option<u8>,
}

#[derive(Clone, Copy, Default)]
pub struct Cell<'a>(Option<Stored>, &'a str);

impl Cell<'_> {
    pub fn is_empty(self) -> bool {
        self.1.is_empty()
    }
}

impl RawTable {
    pub fn new(separator: Option<u8>) -> Self {
        Self {
            text: String::new(),
            cell_end: CELL_END,
            row_end: ROW_END,
            starts: Vec::new(),
            jumps: Vec::new(),
            unfinished: (0, 0),
            separator,
        }
    }

    /// Text with no quotation marks needs no parsing and no copy.
    pub fn of_plain_text(text: String, separator: u8) -> Self {
        let mut raw = Self { cell_end: separator, row_end: b'\n', ..Self::new(Some(separator)) };
        let (mut start, mut number) = (0, 1);
        each_line_end(text.as_bytes(), |end| {
            if !is_empty_row(&text[start..end], separator) {
                raw.add_row(start, number);
            }
            (start, number) = (end + 1, number + 1);
        });
        Self { text, ..raw }
    }

    pub fn push(&mut self, cell: &str) {
        self.start_cell();
        let is_reserved = |byte| matches!(byte, CELL_END | ROW_END | 0x02..=0x04);
        if cell.bytes().fold(false, |found, byte| found | (byte < b' ')) {
            self.text.push_str(&cell.replace(|c| u8::try_from(c).is_ok_and(is_reserved), " "));
        } else {
            self.text.push_str(cell);
        }
    }

    pub fn push_stored(&mut self, stored: Stored, cell: &str) {
        self.start_cell();
        self.text.push(char::from(stored as u8));
        self.text.push_str(cell);
    }

    fn start_cell(&mut self) {
        if self.pushed() > 0 {
            self.text.push(CELL_END.into());
        }
        self.unfinished.1 += 1;
    }

    /// How many cells the unfinished row has.
    pub fn pushed(&self) -> usize {
        self.unfinished.1
    }

    /// Ends the row that users know by `number`.
    pub fn end_row(&mut self, number: u32) -> Result<()> {
        ensure!(self.text.len() <= MOST_BYTES, TOO_LARGE);
        let start = self.unfinished.0;
        if is_empty_row(&self.text[start..], CELL_END) {
            self.text.truncate(start);
        } else {
            self.text.push(ROW_END.into());
            self.add_row(start, number);
        }
        self.unfinished = (self.text.len(), 0);
        Ok(())
    }

    #[inline]
    fn add_row(&mut self, start: usize, number: u32) {
        let row = self.len();
        if self.jumps.last().is_none_or(|&(from, first)| first + (row - from) as u32 != number) {
            self.jumps.push((row, number));
        }
        self.starts.push(start as u32);
    }

    /// Each cell of the first row as a row of its own.
    pub fn first_row_as_column(&self) -> Result<Self> {
        let mut column = Self::new(self.separator);
        for cell in self.filled(0) {
            column.push(cell);
            column.end_row(self.number(0))?;
        }
        Ok(column)
    }

    /// A copy with the same rows. `edit` is given each in turn, as `width` cells or more, and may
    /// put any cell that it has been given in another's place.
    pub fn edited<'a>(
        &'a self,
        width: usize,
        mut edit: impl FnMut(usize, &mut [Cell<'a>]),
    ) -> Result<Self> {
        let (mut copy, mut cells) = (Self::new(self.separator), Vec::new());
        for row in 0..self.len() {
            cells.clear();
            cells.extend(self.untrimmed(row).map(|cell| Cell(self.marked(cell), trimmed(cell))));
            cells.resize(width.max(cells.len()), Cell::default());
            edit(row, &mut cells);
            for &Cell(stored, text) in &cells {
                match stored {
                    Some(stored) => copy.push_stored(stored, text),
                    None => copy.push(text),
                }
            }
            copy.end_row(self.number(row))?;
        }
        Ok(copy)
    }

    pub fn len(&self) -> usize {
        self.starts.len()
    }

    /// The row's number in the file, from 1.
    pub fn number(&self, row: usize) -> u32 {
        let (from, first) = self.jumps[self.jumps.partition_point(|jump| jump.0 <= row) - 1];
        first + (row - from) as u32
    }

    pub fn follows_empty_row(&self, row: usize) -> bool {
        row > 0 && self.number(row) > self.number(row - 1) + 1
    }

    #[inline]
    fn line(&self, row: usize) -> &str {
        let start = self.starts[row] as usize;
        let next_follows = self.jumps.len() == 1 && row + 1 < self.len();
        if next_follows {
            return &self.text[start..self.starts[row + 1] as usize - 1];
        }
        let rest = &self.text[start..];
        &rest[..memchr::memchr(self.row_end, rest.as_bytes()).unwrap_or(rest.len())]
    }

    #[inline]
    fn untrimmed(&self, row: usize) -> impl Iterator<Item = &str> {
        let line = self.line(row);
        let mut start = 0;
        let ends = memchr::memchr_iter(self.cell_end, line.as_bytes()).chain([line.len()]);
        ends.map(move |end| &line[std::mem::replace(&mut start, end + 1)..end])
    }

    pub fn cells(&self, row: usize) -> impl Iterator<Item = &str> {
        self.untrimmed(row).map(trimmed)
    }

    /// The cells of a row that are not empty.
    pub fn filled(&self, row: usize) -> impl Iterator<Item = &str> {
        self.cells(row).filter(|cell| !cell.is_empty())
    }

    /// Empty beyond the row's end.
    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> &str {
        // Cells are short, so a plain loop beats a vector search.
        let line = self.line(row);
        let mut ends =
            line.bytes().enumerate().filter(|&(_, byte)| byte == self.cell_end).map(|(end, _)| end);
        let start = if column == 0 { Some(0) } else { ends.nth(column - 1).map(|end| end + 1) };
        start.map_or("", |start| trimmed(&line[start..ends.next().unwrap_or(line.len())]))
    }

    #[inline]
    pub fn width(&self, row: usize) -> usize {
        1 + memchr::memchr_iter(self.cell_end, self.line(row).as_bytes()).count()
    }

    /// That of the widest row.
    pub fn widest(&self) -> usize {
        match memchr::memchr(self.cell_end, self.text.as_bytes()) {
            None => 1,
            Some(_) => {
                (0..self.len()).into_par_iter().map(|row| self.width(row)).max().unwrap_or(1)
            }
        }
    }

    /// The width without the empty cells at the end.
    pub fn filled_width(&self, row: usize) -> usize {
        (1..)
            .zip(self.cells(row))
            .filter(|(_, cell)| !cell.is_empty())
            .last()
            .map_or(0, |last| last.0)
    }

    #[inline]
    pub fn stored(&self, row: usize, column: usize) -> Option<Stored> {
        self.separator.is_none().then(|| self.marked(self.untrimmed(row).nth(column)?))?
    }

    fn marked(&self, cell: &str) -> Option<Stored> {
        let mark = cell.bytes().next().filter(|_| self.separator.is_none())?;
        Stored::ALL.into_iter().find(|&stored| stored as u8 == mark)
    }

    /// Whether some bytes could not be decoded.
    pub fn is_garbled(&self) -> bool {
        memchr::memmem::find(self.text.as_bytes(), "\u{fffd}".as_bytes()).is_some()
    }
}

/// The most frequent item, the larger of equals, and how often it occurs.
pub fn commonest(items: impl Iterator<Item = usize>) -> (usize, usize) {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count).unwrap_or_default()
}

/// Visits the place of each LF, and then the end. Lines are too short for `memchr` to get up speed,
/// so this marks the LFs of 64 bytes at a time.
#[inline(always)]
fn each_line_end(bytes: &[u8], mut visit: impl FnMut(usize)) {
    for (index, block) in bytes.chunks(64).enumerate() {
        let mut flags = [0; 64];
        flags.iter_mut().zip(block).for_each(|(flag, &byte)| *flag = u8::from(byte == b'\n'));
        // The product gathers eight flags into its top byte.
        let gather =
            |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let mut marks =
            flags.as_chunks().0.iter().rev().fold(0, |marks, eight| marks << 8 | gather(eight));
        while marks != 0 {
            visit(64 * index + marks.trailing_zeros() as usize);
            marks &= marks - 1;
        }
    }
    visit(bytes.len());
}

pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || c.is_control() || matches!(c, '\u{feff}' | '\u{200b}')
}

#[inline]
fn is_empty_row(line: &str, cell_end: u8) -> bool {
    !line.as_bytes().first().is_some_and(u8::is_ascii_digit)
        && line.chars().all(|c| c == char::from(cell_end) || is_blank(c))
}

#[inline]
fn trimmed(cell: &str) -> &str {
    match cell.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => cell,
        _ => cell.trim_matches(is_blank),
    }
}
