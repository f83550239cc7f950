//! Histograms for the terminal.

use std::io::{self, Write};

use crate::text::rounded;

const MOST_BARS: f64 = 24.0;
const BAR_WIDTH: u64 = 50;

/// Counts in equal ranges with round edges.
pub struct Bars {
    start: f64,
    step: f64,
    /// Each bar stands for one number, not for a range.
    single_values: bool,
    counts: Vec<u64>,
}

impl Bars {
    /// Empty bars that cover `min` to `max`.
    pub fn new(min: f64, max: f64, whole_numbers: bool) -> Self {
        if !(min < max && (max - min).is_finite()) {
            return Self { start: min, step: 1.0, single_values: true, counts: vec![0] };
        }
        let least = ((max - min) / MOST_BARS).max(if whole_numbers { 1.0 } else { 1e-300 });
        let power = libm::pow(10.0, libm::log10(least).floor());
        let step = [1.0, 2.0, 5.0].map(|n| n * power).into_iter().find(|&step| step >= least);
        let step = step.unwrap_or(10.0 * power);
        let start = (min / step).floor() * step;
        let counts = vec![0; ((max - start) / step) as usize + 1];
        Self { start, step, single_values: whole_numbers && step == 1.0, counts }
    }

    pub fn add(&mut self, x: f64) {
        let last = self.counts.len() - 1;
        self.counts[(((x - self.start) / self.step) as usize).min(last)] += 1;
    }

    fn label(&self, bar: usize) -> String {
        let decimals = (-libm::log10(self.step).floor()).max(0.0) as usize;
        let edge = |bar: usize| format!("{:.decimals$}", self.start + bar as f64 * self.step);
        if self.single_values {
            return rounded(self.start + bar as f64);
        }
        format!("{} to {}", edge(bar), edge(bar + 1))
    }

    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let labels: Vec<_> = (0..self.counts.len()).map(|bar| self.label(bar)).collect();
        let width = labels.iter().map(String::len).max().unwrap_or(0);
        let tallest = self.counts.iter().copied().max().unwrap_or(0).max(1);
        for (label, count) in labels.iter().zip(&self.counts) {
            let bar = "█".repeat((count * BAR_WIDTH).div_ceil(tallest) as usize);
            writeln!(out, "{label:>width$} │{bar} {count}")?;
        }
        Ok(())
    }
}
