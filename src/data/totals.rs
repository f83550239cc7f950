//! Rows that sum up others: at the end of a table, or below each group.

use super::layout::Layout;
use super::raw::{RawTable, SAMPLE_ROWS};
use super::{DecimalMark, number};

const SUMMARIES: [&str; 6] = ["total", "totals", "grand total", "sum", "summe", "gesamt"];

/// In a design, these are names of scenarios.
const AVERAGES: [&str; 2] = ["average", "mean"];

/// The words of a label such as `saw Total`.
const SUMS: [&str; 6] = ["total", "sum", "result", "summe", "gesamt", "ergebnis"];

/// Labels that can mean nothing else.
const SUBTOTALS: [&str; 3] = ["subtotal", "sub-total", "zwischensumme"];

impl Layout {
    pub(super) fn leave_out_totals(&mut self, raw: &RawTable, is_design: bool) {
        let sample = self.rows.clone().take(SAMPLE_ROWS).chain(self.rows.clone().rev().take(3));
        if sample.into_iter().any(|row| has_word(raw, row, &SUMS) || has_word(raw, row, &SUBTOTALS))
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
        let mut sums = [(DecimalMark::Point, Vec::new()), (DecimalMark::Comma, Vec::new())];
        let mut since = self.rows.start;
        for row in self.rows.clone() {
            // Below a single row, any number that it repeats would pass for a sum.
            let is_telling = || {
                let label = raw.filled(since).next().unwrap_or_default();
                row > since + 1
                    || raw.filled(row).any(|own| own.len() > label.len() && own.contains(label))
            };
            let has_sum = |(mark, sums): &(DecimalMark, Vec<f64>)| {
                let numbers = raw.cells(row).map(|cell| number::parse(cell, *mark));
                numbers
                    .zip(sums)
                    .any(|(own, &sum)| own.is_some_and(|own| (own / sum - 1.0).abs() < 1e-3))
            };
            let is_subtotal = row > since
                && (has_word(raw, row, &SUBTOTALS)
                    || has_word(raw, row, &SUMS) && is_telling() && sums.iter().any(has_sum));
            if is_subtotal {
                self.subtotals.push(row);
                since = row + 1;
            }
            for (mark, sums) in &mut sums {
                sums.resize(sums.len().max(raw.width(row)), 0.0);
                let numbers = raw.cells(row).map(|cell| number::parse(cell, *mark).unwrap_or(0.0));
                sums.iter_mut().zip(numbers).for_each(|(sum, number)| *sum += number);
                if is_subtotal {
                    sums.clear();
                }
            }
        }
    }
}

/// Whether the row's first label begins or ends with one of the words.
fn has_word(raw: &RawTable, row: usize, words: &[&str]) -> bool {
    raw.filled(row).take(2).any(|label| {
        let mut own = label.trim_end_matches(':').split(' ');
        let ends = [own.next(), own.next_back()].into_iter().flatten();
        ends.into_iter().any(|own| words.iter().any(|word| word.eq_ignore_ascii_case(own)))
    })
}
