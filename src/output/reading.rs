//! A figure's mean, with its interval if it has one.

use super::cell::Cell;
use crate::stats::Interval;
use crate::study::estimate::Estimate;
use crate::text::rounded;

#[derive(Clone, Copy)]
pub struct Reading {
    pub mean: f64,
    pub interval: Option<Interval>,
    /// All that is known is that the figure is over `mean`.
    pub is_bound: bool,
}

impl Reading {
    pub fn of(estimate: Estimate) -> Option<Self> {
        let (interval, is_bound) = (estimate.interval(), estimate.is_bound());
        Some(Self { mean: estimate.value.or(estimate.low)?, interval, is_bound })
    }

    pub fn exact(mean: f64) -> Self {
        Self { mean, interval: None, is_bound: false }
    }

    pub fn cell(reading: Option<Self>) -> Cell {
        reading.map_or(Cell::Empty, |reading| Cell::Text(reading.to_string()))
    }

    pub fn times(self, factor: f64) -> Self {
        let scaled = |Interval { low, high }| {
            let (a, b) = (low * factor, high * factor);
            Interval { low: a.min(b), high: a.max(b) }
        };
        Self { mean: self.mean * factor, interval: self.interval.map(scaled), ..self }
    }

    /// The ends of its interval, or else its mean twice.
    pub fn ends(self) -> [f64; 2] {
        self.interval.map_or([self.mean; 2], |interval| [interval.low, interval.high])
    }

    /// The mean and the interval's longer side, to the digits that the latter justifies.
    pub fn parts(self) -> (String, Option<String>) {
        let half = self.interval.map(|interval| interval.reach(self.mean));
        match half.filter(|&half| half > 1e-9 * self.mean.abs()) {
            _ if self.is_bound => (format!("over {}", rounded(self.mean)), None),
            Some(half) if (1e-7..1e15).contains(&half) => {
                let decimals = (1.0 - libm::log10(half).floor()).max(0.0) as usize;
                (format!("{:.decimals$}", self.mean), Some(format!("{half:.decimals$}")))
            }
            half => (rounded(self.mean), half.map(rounded)),
        }
    }
}

impl std::fmt::Display for Reading {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self.parts() {
            (mean, Some(half)) => write!(f, "{mean} ± {half}"),
            (mean, None) => f.write_str(&mean),
        }
    }
}
