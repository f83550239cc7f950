//! Figures for each period of a run, from time 0.

use crate::grid::tidy;
use crate::metrics::Totals;
use crate::model::{Kind, Model};
use crate::stats::Moments;

/// A series holds at most this many values for one replication.
pub const MOST_VALUES: f64 = 1e7;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trend {
    Queue,
    Wip,
    Utilization,
    Wait,
    Throughput,
}

impl Trend {
    pub fn name(self) -> &'static str {
        ["queue", "wip", "utilization", "wait", "throughput"][self as usize]
    }

    fn over(self, totals: Totals, length: f64) -> f64 {
        match self {
            Self::Queue => totals.queue / length,
            Self::Wip => totals.inside / length,
            Self::Utilization => totals.busy / totals.staffed,
            Self::Wait => totals.wait / totals.waits,
            Self::Throughput => totals.completed / length,
        }
    }
}

pub const SYSTEM_LINES: [Trend; 3] = [Trend::Wip, Trend::Wait, Trend::Throughput];

/// What a model's series follows: the system first, whose index is past the last element's.
pub fn lines(model: &Model) -> Vec<(usize, Trend)> {
    use Trend::*;
    let mut lines = SYSTEM_LINES.map(|trend| (model.elements.len(), trend)).to_vec();
    for (index, element) in model.elements.iter().enumerate() {
        let trends: &[Trend] = match &element.kind {
            Kind::Station(station) if station.is_task => &[Queue, Wip, Wait, Throughput],
            Kind::Station(_) => &[Queue, Wip, Utilization, Wait, Throughput],
            Kind::Resource(_) => &[Queue, Utilization, Wait],
            Kind::Source(_) => &[],
            Kind::Sink if element.types.is_empty() => &[],
            Kind::Sink => &[Throughput],
            _ => &[Wip, Throughput],
        };
        lines.extend(trends.iter().map(|&trend| (index, trend)));
    }
    lines
}

/// When a period ends, counted from 1.
pub fn period_end(period: usize, every: f64, until: Option<f64>) -> f64 {
    let (end, until) = (tidy(period as f64 * every), until.unwrap_or(f64::INFINITY));
    // No sliver of a last period is left over from rounding.
    if end > until - every * 1e-9 { until } else { end }
}

pub struct Periods {
    lines: Vec<(usize, Trend)>,
    every: f64,
    until: Option<f64>,
    closed: usize,
    began: f64,
    before: Vec<Totals>,
}

impl Periods {
    pub fn new(model: &Model, every: f64, only_system: bool) -> Self {
        let mut lines = lines(model);
        lines.truncate(if only_system { SYSTEM_LINES.len() } else { usize::MAX });
        Self {
            lines,
            every,
            until: model.run.until,
            closed: 0,
            began: 0.0,
            before: vec![Totals::default(); model.elements.len() + 1],
        }
    }

    pub fn next_end(&self) -> f64 {
        period_end(self.closed + 1, self.every, self.until)
    }

    /// With no `until`, a series can turn out too long only as it grows.
    pub fn is_too_long(&self) -> bool {
        self.until.is_none() && (self.closed * self.lines.len()) as f64 > MOST_VALUES
    }

    /// A run that empties within a period is empty for the rest of it.
    pub fn close(&mut self, now: f64, totals: Vec<Totals>, series: &mut Vec<f64>) {
        let length = self.next_end().max(now) - self.began;
        let values = self
            .lines
            .iter()
            .map(|&(index, trend)| trend.over(totals[index].since(self.before[index]), length));
        series
            .extend(values.map(|value| if value.is_finite() { value.max(0.0) } else { f64::NAN }));
        (self.closed, self.began, self.before) = (self.closed + 1, now, totals);
    }
}

/// A period's figure across `replications`, of which those that had emptied by then count as empty.
pub fn with_ended_runs(mut value: Moments, metric: &str, replications: u64) -> Moments {
    if ![Trend::Utilization, Trend::Wait].map(Trend::name).contains(&metric) {
        (value.count()..replications).for_each(|_| value.add(0.0));
    }
    value
}
