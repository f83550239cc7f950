//! Histograms for the terminal.

use std::io::{self, Write};

use crate::text::rounded;

const MOST_BARS: f64 = 24.0;
const BAR_WIDTH: f64 = 50.0;

/// The smallest of 1, 2 or 5 times a power of ten that is at least `least`.
pub fn round_step(least: f64) -> f64 {
    let power = libm::pow(10.0, libm::log10(least).floor());
    [1.0, 2.0, 5.0]
        .map(|n| n * power)
        .into_iter()
        .find(|&step| step >= least)
        .unwrap_or(10.0 * power)
}

/// Where a histogram of values in rising order should end, if a few far outliers would otherwise
/// squeeze the rest into its first bar.
pub fn end_before_outliers(sorted: &[f64]) -> Option<f64> {
    let last = sorted.len() - 1;
    let (min, nearly_max, max) = (sorted[0], sorted[last * 99 / 100], sorted[last]);
    (min < nearly_max && max - nearly_max > nearly_max - min).then_some(nearly_max)
}

/// Counts in equal ranges with round edges.
pub struct Bars {
    start: f64,
    step: f64,
    /// Each bar stands for one number, not for a range.
    single_values: bool,
    /// The last bar takes all that lies beyond it.
    open_ended: bool,
    counts: Vec<u64>,
}

impl Bars {
    /// Empty bars that cover `min` to `max`.
    pub fn new(min: f64, max: f64, whole_numbers: bool) -> Self {
        if !(min < max && (max - min).is_finite()) {
            return Self {
                start: min,
                step: 1.0,
                single_values: true,
                open_ended: false,
                counts: vec![0],
            };
        }
        let least = ((max - min) / MOST_BARS).max(if whole_numbers { 1.0 } else { 1e-300 });
        let step = round_step(least);
        let start = (min / step).floor() * step;
        let counts = vec![0; ((max - start) / step) as usize + 1];
        Self { start, step, single_values: whole_numbers && step == 1.0, open_ended: false, counts }
    }

    /// Empty bars for values in rising order. Far outliers share the last bar.
    pub fn for_sorted(sorted: &[f64], whole_numbers: bool) -> Self {
        let early_end = end_before_outliers(sorted);
        let end = early_end.unwrap_or(sorted[sorted.len() - 1]);
        Self { open_ended: early_end.is_some(), ..Self::new(sorted[0], end, whole_numbers) }
    }

    pub fn add(&mut self, x: f64) {
        let last = self.counts.len() - 1;
        self.counts[(((x - self.start) / self.step) as usize).min(last)] += 1;
    }

    fn label(&self, bar: usize) -> String {
        let decimals = (-libm::log10(self.step).floor()).max(0.0) as usize;
        let edge = |bar: usize| format!("{:.decimals$}", self.start + bar as f64 * self.step);
        if self.open_ended && bar + 1 == self.counts.len() {
            return format!("{} or more", edge(bar));
        }
        if self.single_values {
            return rounded(self.start + bar as f64);
        }
        format!("{} to {}", edge(bar), edge(bar + 1))
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        self.draw(&[], out)
    }

    /// Marks on each bar the count that a distribution function expects.
    pub fn write_with_curve(
        &self,
        cdf: impl Fn(f64) -> f64,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let total = self.counts.iter().sum::<u64>() as f64;
        let below = |bar: usize| match self.open_ended && bar == self.counts.len() {
            true => total,
            false => total * cdf(self.start + bar as f64 * self.step),
        };
        let expected: Vec<f64> =
            (0..self.counts.len()).map(|bar| below(bar + 1) - below(bar)).collect();
        self.draw(&expected, out)
    }

    fn draw(&self, marks: &[f64], out: &mut dyn Write) -> io::Result<()> {
        let labels: Vec<_> = (0..self.counts.len()).map(|bar| self.label(bar)).collect();
        let width = labels.iter().map(String::len).max().unwrap_or(0);
        let heights = self.counts.iter().map(|&count| count as f64).chain(marks.iter().copied());
        let tallest = heights.fold(1.0, f64::max);
        let length = |height: f64| (height * BAR_WIDTH / tallest).ceil() as usize;
        for (bar, (label, &count)) in labels.iter().zip(&self.counts).enumerate() {
            let mut cells = vec!['█'; length(count as f64)];
            if let Some(&mark) = marks.get(bar).filter(|&&mark| mark >= 0.05) {
                cells.resize(cells.len().max(length(mark)), ' ');
                cells[length(mark) - 1] = '●';
            }
            writeln!(out, "{label:>width$} │{} {count}", String::from_iter(cells))?;
        }
        Ok(())
    }
}
