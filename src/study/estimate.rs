//! What a scenario's results say of each figure, and how surely.

use super::facts::Facts;
use super::layout::Layout;
use super::results::Results;
use crate::stats::{Interval, Moments, Percentile};

#[derive(Clone, Copy, Debug, Default)]
pub struct Estimate {
    /// `None` if there is no observation, or if all that is known is that it is over `low`.
    pub value: Option<f64>,
    pub low: Option<f64>,
    pub high: Option<f64>,
}

impl Estimate {
    pub fn of_mean(moments: &Moments, confidence: f64) -> Self {
        let interval = moments.interval(confidence);
        Self {
            value: moments.mean(),
            low: interval.map(|it| it.low),
            high: interval.map(|it| it.high),
        }
    }

    pub fn of_percentile(&Percentile { value, low, high, .. }: &Percentile) -> Self {
        Self { value, low, high }
    }

    /// Whether all that is known is that the figure is over `low`.
    pub fn is_bound(self) -> bool {
        self.value.is_none() && self.low.is_some()
    }

    pub fn interval(self) -> Option<Interval> {
        Some(Interval { low: self.low?, high: self.high? })
    }

    /// How far the interval's further end is from the value.
    pub fn reach(self) -> Option<f64> {
        Some(self.interval()?.reach(self.value?))
    }

    /// Whether its replications all gave the same, but for rounding.
    pub fn shows_no_chance(self) -> bool {
        self.reach().zip(self.value).is_some_and(|(reach, value)| reach <= 1e-10 * value.abs())
    }

    /// With no interval. A bound is no interval, and stays.
    pub fn withheld(self) -> Self {
        if self.is_bound() { self } else { Self { low: None, high: None, ..self } }
    }

    pub(super) fn widened(self, factor: f64) -> Self {
        let Some(value) = self.value else { return self };
        let [low, high] = [self.low, self.high].map(|end| Some(value + factor * (end? - value)));
        Self { low, high, ..self }
    }
}

/// A scenario's results, with what it takes to read them.
#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub facts: &'a Facts,
    pub layout: &'a Layout,
    pub results: &'a Results,
    pub confidence: f64,
}

impl Evidence<'_> {
    /// By the figure's place in the layout.
    pub fn estimate(self, figure: usize) -> Estimate {
        let estimate = self.as_seen(figure);
        if self.results.doubt.is_some() && self.can_vary(figure)
            || self.is_unvaried(figure, estimate)
        {
            return estimate.withheld();
        }
        self.results.widening.get(figure).map_or(estimate, |&factor| estimate.widened(factor))
    }

    /// Taking the replications at their word.
    pub(super) fn as_seen(self, figure: usize) -> Estimate {
        let own = self.results.figures.get(figure).unwrap_or_default();
        // Where there is nothing to pool, a replication's own percentile is the more exact.
        let has_several =
            self.results.has_batches() || self.facts.is_random && self.results.replications != 1;
        match self.results.percentiles.get(&figure) {
            Some(pooled) if pooled.value.is_none() || has_several => {
                Estimate::of_percentile(pooled)
            }
            _ => Estimate::of_mean(&own, self.confidence),
        }
    }

    /// Chance could move the figure, yet did not in these replications.
    pub(super) fn is_unvaried(self, figure: usize, estimate: Estimate) -> bool {
        estimate.shows_no_chance() && self.can_vary(figure)
    }

    pub(super) fn can_vary(self, figure: usize) -> bool {
        let [element, _, metric] = &self.layout.figures[figure];
        self.facts.can_vary(element, metric)
    }

    /// Of all types together.
    pub(super) fn find(self, element: &str, metric: &str) -> Option<usize> {
        self.layout.names().position(|names| names == [element, "all", metric])
    }

    pub(super) fn mean(self, element: &str, metric: &str) -> Option<f64> {
        self.results.figures.get(self.find(element, metric)?)?.mean()
    }
}
