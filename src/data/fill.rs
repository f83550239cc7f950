//! Values that hold for more than their own cell: merged cells, and those written only once for
//! several rows.

use std::ops::RangeInclusive;

use anyhow::Result;

use super::Column;
use super::file::layout::Layout;
use super::file::raw::{Cell, RawTable};

#[derive(Clone, Debug)]
pub struct Merge {
    /// As the sheet numbers them.
    pub rows: RangeInclusive<u32>,
    /// Among the raw table's.
    pub columns: RangeInclusive<usize>,
}

/// Gives each merged cell's value to its whole range. The layout is found first, so that a wide
/// title is no header, and rows and columns that only widen others stay out.
pub fn merged(raw: &RawTable, layout: &Layout, mut merges: Vec<Merge>) -> Result<RawTable> {
    merges.sort_by_key(|merge| *merge.rows.start());
    let mut merges = merges.into_iter().peekable();
    let width = layout.columns.last().map_or(0, |last| last + 1);
    // For each column, the cell that covers it and the last row that it does so in.
    let mut covers = vec![(Cell::default(), 0); width];
    raw.edited(width, |row, cells| {
        let number = raw.number(row);
        while let Some(Merge { rows, columns }) = merges.next_if(|it| *it.rows.start() <= number) {
            let (first, last) = columns.into_inner();
            let is_filled = *rows.start() == number && first < width && !cells[first].is_empty();
            if is_filled && (row >= layout.rows.start || Some(row) == layout.units) {
                covers[first..=last.clamp(first, width - 1)].fill((cells[first], *rows.end()));
            }
        }
        for (cell, &(cover, last)) in cells.iter_mut().zip(&covers) {
            *cell = if number <= last { cover } else { *cell };
        }
    })
}

/// Gives each empty cell in these of the raw table's columns the value above it.
pub fn downward(raw: &RawTable, layout: &Layout, places: &[usize]) -> Result<RawTable> {
    let mut above = vec![Cell::default(); places.len()];
    raw.edited(places.iter().max().map_or(0, |last| last + 1), |row, cells| {
        for (above, &place) in above.iter_mut().zip(places).filter(|_| layout.rows.contains(&row)) {
            *above = if cells[place].is_empty() { *above } else { cells[place] };
            cells[place] = *above;
        }
    })
}

impl Column<'_> {
    /// Makes sure that rows are not parted in silence from the label above them. `first` is the
    /// first empty cell below a label that matters, and so many labels show a pattern.
    pub(super) fn check_empty_labels(&self, first: Option<usize>, fewest: usize) -> Result<()> {
        let Some(first) = first.filter(|_| !self.table.settings().keeps_empty) else {
            return Ok(());
        };
        // Labels that are written once begin in the first row, and each differs from the last.
        let labels = || self.in_whole_file().filter(|cell| !cell.is_empty());
        if self.in_whole_file().next() != Some("")
            && labels().nth(fewest - 1).is_some()
            && labels().zip(labels().skip(1)).all(|(one, next)| one != next)
        {
            return Err(self.empty_below_label(first));
        }
        self.table.note(format!(
            "empty cells in column `{}`, such as that in row {}, are taken as empty; if they stand \
             for the value above, add {}",
            self.name(),
            self.table.row_number(first),
            self.table.settings().spell("fill", self.name())
        ));
        Ok(())
    }

    pub fn empty_below_label(&self, index: usize) -> anyhow::Error {
        let [above, none] = [self.name(), "none"].map(|it| self.table.settings().spell("fill", it));
        let problem = format!(
            "the cell is empty, and may stand for the value above it, as a merged cell does; \
             add {above} if it does, or {none} if not"
        );
        self.error(index, problem)
    }
}
