//! The cells of a file as text, packed into one string. Empty rows are left out.

use anyhow::{Result, ensure};

pub const MOST_BYTES: usize = 1 << 30;
const MOST_CELLS: usize = 100_000_000;
const MOST_COLUMNS: usize = 16_384;

#[derive(Debug)]
pub struct Grid {
    text: String,
    /// Cell `i` is `text[edges[i]..edges[i + 1]]`.
    edges: Vec<u32>,
    /// Row `r` has the cells `first_cells[r]..first_cells[r + 1]`.
    first_cells: Vec<u32>,
    numbers: Vec<u32>,
    /// The cells that a workbook stores as numbers, to which no decimal mark applies.
    stored_numbers: Vec<u32>,
    /// None for a workbook.
    pub separator: Option<u8>,
}

impl Grid {
    pub fn new(separator: Option<u8>) -> Self {
        Self {
            text: String::new(),
            edges: vec![0],
            first_cells: vec![0],
            numbers: Vec::new(),
            stored_numbers: Vec::new(),
            separator,
        }
    }

    pub fn push(&mut self, cell: &str) {
        let blank =
            |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\x1a' | '\0');
        self.text.push_str(cell.trim_matches(blank));
        self.edges.push(self.text.len() as u32);
    }

    pub fn push_number(&mut self, number: f64) {
        self.stored_numbers.push(self.edges.len() as u32 - 1);
        self.push(&crate::text::exact(number));
    }

    /// How many cells the unfinished row has.
    pub fn pushed(&self) -> usize {
        self.edges.len() - 1 - self.first_cells[self.len()] as usize
    }

    /// Ends the row that users know by `number`.
    pub fn end_row(&mut self, number: u32) -> Result<()> {
        let first = self.first_cells[self.len()] as usize;
        if self.edges[first] as usize == self.text.len() {
            self.edges.truncate(first + 1);
            return Ok(());
        }
        ensure!(
            self.edges.len() <= MOST_CELLS && self.text.len() <= MOST_BYTES,
            "it is past the limit of 100 million cells or 1 GiB of text; keep only the columns and rows that you need"
        );
        ensure!(
            self.pushed() <= MOST_COLUMNS,
            "row {number} is past the limit of {MOST_COLUMNS} columns; put each value of a list on its own line"
        );
        self.first_cells.push(self.edges.len() as u32 - 1);
        self.numbers.push(number);
        Ok(())
    }

    /// Makes each cell of the only row a row of its own.
    pub fn turn_row_into_column(&mut self) {
        let cells = self.filled_width(0);
        self.first_cells = (0..=cells as u32).collect();
        self.numbers = vec![self.numbers[0]; cells];
    }

    pub fn len(&self) -> usize {
        self.numbers.len()
    }

    /// The row's number in the file, from 1.
    pub fn number(&self, row: usize) -> u32 {
        self.numbers[row]
    }

    pub fn follows_empty_row(&self, row: usize) -> bool {
        row > 0 && self.numbers[row] > self.numbers[row - 1] + 1
    }

    pub fn width(&self, row: usize) -> usize {
        (self.first_cells[row + 1] - self.first_cells[row]) as usize
    }

    /// The width without the empty cells at the end.
    pub fn filled_width(&self, row: usize) -> usize {
        (0..self.width(row))
            .rposition(|column| !self.cell(row, column).is_empty())
            .map_or(0, |c| c + 1)
    }

    /// Empty beyond the row's end.
    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> &str {
        if column >= self.width(row) {
            return "";
        }
        let cell = self.first_cells[row] as usize + column;
        &self.text[self.edges[cell] as usize..self.edges[cell + 1] as usize]
    }

    /// The cells of a row that are not empty.
    pub fn filled(&self, row: usize) -> impl Iterator<Item = &str> {
        (0..self.width(row))
            .map(move |column| self.cell(row, column))
            .filter(|cell| !cell.is_empty())
    }

    pub fn is_stored_number(&self, row: usize, column: usize) -> bool {
        let cell = self.first_cells[row] + column as u32;
        column < self.width(row) && self.stored_numbers.binary_search(&cell).is_ok()
    }
}
