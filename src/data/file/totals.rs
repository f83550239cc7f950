//! Rows that sum up others: at the end of a table, or below each group.

use super::layout::Layout;
use super::raw::{RawTable, SAMPLE_ROWS};
use crate::data::DecimalMark;
use crate::data::cell::number;

const SUMMARIES: [&str; 6] = ["total", "totals", "grand total", "sum", "summe", "gesamt"];

/// In a design, these are names of scenarios.
const AVERAGES: [&str; 2] = ["average", "mean"];

/// The words of a label such as `saw Total`.
const SUMS: [&str; 6] = ["total", "sum", "result", "summe", "gesamt", "ergebnis"];

/// Labels that can mean nothing else.
const SUBTOTALS: [&str; 3] = ["subtotal", "sub-total", "zwischensumme"];

impl Layout {
    pub fn leave_out_totals(&mut self, raw: &RawTable, is_design: bool) {
        let sample = self.rows.clone().take(SAMPLE_ROWS).chain(self.rows.clone().rev().take(3));
        if !is_design
            && sample
                .into_iter()
                .any(|row| has_word(raw, row, &SUMS) || has_word(raw, row, &SUBTOTALS))
        {
            self.find_subtotals(raw);
        }
        let label = |row: usize| {
            let first = raw.filled(row).next().unwrap_or_default();
            first.trim_end_matches(':').to_lowercase()
        };
        let is_summary = |row: &usize| {
            let label = label(*row);
            SUMMARIES.contains(&label.as_str()) || !is_design && AVERAGES.contains(&label.as_str())
        };
        let end = self.rows.end - self.rows.clone().rev().take_while(is_summary).count();
        // A word that also labels rows of data further up is a category.
        let is_category =
            |row: &usize| is_summary(row) && self.subtotals.binary_search(row).is_err();
        if end < self.rows.end
            && end > self.rows.start
            && !(self.rows.start..end).any(|row| is_category(&row))
        {
            for row in end..self.rows.end {
                let (number, label) = (raw.number(row), label(row));
                self.notes.push(format!("row {number} is left out, as a summary (`{label}`)"));
            }
            self.rows.end = end;
            self.subtotals.retain(|&row| row < end);
        }
        if let Some(&first) = self.subtotals.first() {
            let (count, number) = (self.subtotals.len(), raw.number(first));
            self.notes.push(format!("subtotals ({count}, such as row {number}) are left out"));
        }
    }

    /// A row is one if it says so, or if it says `total` and has a sum of the rows since the last.
    fn find_subtotals(&mut self, raw: &RawTable) {
        let mut sums = Sums { since: self.rows.start, ..Sums::default() };
        for row in self.rows.clone() {
            let says = |words: &[&str]| has_word(raw, row, words);
            if row > sums.since && (says(&SUBTOTALS) || says(&SUMS) && sums.are_in(raw, row)) {
                self.subtotals.push(row);
                sums = Sums { since: row + 1, ..Sums::default() };
            }
        }
    }
}

/// Of each column, with either decimal mark.
#[derive(Default)]
struct Sums {
    since: usize,
    /// How many rows have been added.
    count: usize,
    by_column: Vec<[f64; 2]>,
}

impl Sums {
    /// Whether a row has nothing but the sums of the cells above it, and their label.
    fn are_in(&mut self, raw: &RawTable, row: usize) -> bool {
        let numbers = |row| {
            let both =
                |cell| [DecimalMark::Point, DecimalMark::Comma].map(|it| number::parse(cell, it));
            raw.cells(row).map(move |cell| both(cell).map(Option::unwrap_or_default))
        };
        for above in self.since + self.count..row {
            self.by_column.resize(self.by_column.len().max(raw.width(above)), [0.0; 2]);
            for (sums, numbers) in self.by_column.iter_mut().zip(numbers(above)) {
                *sums = [sums[0] + numbers[0], sums[1] + numbers[1]];
            }
        }
        self.count = row - self.since;
        // `saw Total` is below the rows of `saw`, and `Total hip` is an operation.
        let is_of_group = |label: &str| {
            let words = label.trim_end_matches(':').split(' ');
            let rest: Vec<_> =
                words.filter(|it| !SUMS.contains(&it.to_lowercase().as_str())).collect();
            let is_named =
                raw.filled(self.since).any(|cell| cell.eq_ignore_ascii_case(&rest.join(" ")));
            if rest.is_empty() { self.count > 1 } else { is_named }
        };
        let is_sum = |own: &[f64; 2], sums: &[f64; 2]| {
            (0..2).any(|mark| (own[mark] / sums[mark] - 1.0).abs() < 1e-3)
        };
        let mut cells =
            raw.cells(row).zip(numbers(row)).zip(&self.by_column).filter(|it| !it.0.0.is_empty());
        let is_text = |own: &[f64; 2]| *own == [0.0; 2];
        numbers(row).any(|own| !is_text(&own))
            && cells.all(|((cell, own), sums)| {
                if is_text(&own) { cell == "0" || is_of_group(cell) } else { is_sum(&own, sums) }
            })
    }
}

/// Whether one of the row's first two cells begins or ends with one of the words.
fn has_word(raw: &RawTable, row: usize, words: &[&str]) -> bool {
    raw.filled(row).take(2).any(|label| {
        let mut own = label.trim_end_matches(':').split(' ');
        let ends = [own.next(), own.next_back()].into_iter().flatten();
        ends.into_iter().any(|own| words.iter().any(|word| word.eq_ignore_ascii_case(own)))
    })
}
