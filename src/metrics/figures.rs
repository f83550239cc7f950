//! From what was measured to the model's figures.

use super::{Account, Metrics, Usage};
use crate::engine::State;
use crate::expr::Known;
use crate::model::{ElementId, Figure, Kind, Metric, Model, Subject};

impl Account {
    #[inline(always)]
    fn figure(&mut self, metric: Metric, now: f64, elapsed: f64) -> Option<f64> {
        use Metric::*;
        Some(match metric {
            Arrived | Entered => self.entered as f64,
            Completed => self.completed as f64,
            Lost | Reneged => self.lost as f64,
            Scrapped => self.scrapped as f64,
            Consumed => self.consumed as f64,
            Inside => self.inside.value(),
            Throughput => self.completed as f64 / elapsed,
            EndTime => now,
            TimeMean | WaitMean | Mean => self.tally.mean()?,
            TimeP50 => self.tally.percentile(50)?,
            TimeP95 | WaitP95 | P95 => self.tally.percentile(95)?,
            TimeMax | WaitMax => self.tally.max()?,
            Waited => self.tally.share_nonzero()?,
            Count => self.tally.count() as f64,
            TotalWaitMean => self.total_wait / self.completed as f64,
            WipMean | InsideMean => self.inside.area(now) / elapsed,
            WipMax | InsideMax => self.inside.max(),
            QueueMean => self.queue.area(now) / elapsed,
            QueueMax => self.queue.max(),
            _ => return None,
        })
    }
}

impl Usage {
    fn time(&self, state: State) -> f64 {
        self.spent[0][state as usize] + self.spent[1][state as usize]
    }

    pub(super) fn busy(&self) -> f64 {
        self.time(State::Busy)
    }

    pub(super) fn occupied(&self) -> f64 {
        self.busy() + self.time(State::Blocked) + self.down_and_occupied
    }

    fn overtime(&self) -> f64 {
        self.spent[0][State::Busy as usize] + self.spent[0][State::Setup as usize]
    }

    pub(super) fn staffed(&self) -> f64 {
        self.spent[1].iter().sum::<f64>() + self.overtime()
    }
}

impl<const PLAIN: bool> Metrics<'_, PLAIN> {
    /// Appends the model's figures, NaN where there is none. The engine must have accounted for its units.
    pub fn add_figures(&mut self, now: f64, values: &mut Vec<f64>) {
        let (model, elapsed) = (self.model, self.model.grid.sub(now, self.since));
        let finite = |value: f64| if value.is_finite() { value } else { f64::NAN };
        values.reserve(model.figures.len());
        for index in 0..self.sections.len() {
            let (first, figures) = (values.len(), self.sections[index]);
            let account = self.account(figures[0]);
            let figure = |figure: &Figure| account.figure(figure.metric, now, elapsed);
            values.extend(figures.iter().map(figure).map(|value| value.map_or(f64::NAN, finite)));
            match figures[0] {
                Figure { subject: Subject::System, metric: Metric::Arrived, .. } => {
                    values[first] = self.arrivals(figures[0])
                }
                Figure { subject: Subject::Element(id), entity_type: None, .. }
                    if model.element(id).kind.staffing().is_some() =>
                {
                    for (value, figure) in values[first..].iter_mut().zip(figures) {
                        *value = self.of_units(id, figure.metric, now).map_or(*value, finite);
                    }
                }
                _ => {}
            }
        }
    }

    fn arrivals(&mut self, figure: Figure) -> f64 {
        let model = self.model;
        let of_source =
            |(id, _)| self.account(Figure { subject: Subject::Element(id), ..figure }).entered;
        model.sources().map(of_source).sum::<u64>() as f64
    }

    #[inline(always)]
    fn account(&mut self, figure: Figure) -> &mut Account {
        let accounts = match figure.subject {
            Subject::Element(id)
                if !(self.has_one_way_out
                    && self.elements[id as usize].is_sink
                    && !self.model.element(id).types.is_empty()) =>
            {
                &mut self.elements[id as usize].accounts
            }
            Subject::Measure(id) => &mut self.measures[id as usize],
            _ => &mut self.system,
        };
        match figure.entity_type {
            Some(entity_type) => accounts.of_type(entity_type),
            None => &mut accounts.all,
        }
    }

    #[inline(always)]
    fn of_units(&self, id: ElementId, metric: Metric, now: f64) -> Option<f64> {
        use Metric::*;
        let meter = &self.elements[id as usize];
        let usage = &meter.usage;
        let is_resource = matches!(self.model.element(id).kind, Kind::Resource(_));
        let share = |time: f64| time / usage.spent.as_flattened().iter().sum::<f64>();
        let starved =
            || if is_resource { 0.0 } else { usage.short.area(now).min(usage.time(State::Idle)) };
        Some(match metric {
            InsideMean if !meter.counts_inside => {
                (meter.accounts.all.queue.area(now) + usage.occupied()) / (now - self.since)
            }
            Utilization => usage.busy() / usage.staffed(),
            Breakdowns => usage.failures as f64,
            Overtime => self.model.grid.snap(usage.overtime()),
            ShareBusy => share(usage.busy()),
            ShareIdle => share(usage.time(State::Idle) - starved()),
            ShareWaiting => share(usage.time(State::Waiting) + starved()),
            ShareBlocked => share(usage.time(State::Blocked)),
            ShareDown => share(usage.time(State::Down)),
            ShareSetup => share(usage.time(State::Setup)),
            ShareClosed => share(usage.time(State::Closed)),
            WaitMean if is_resource => usage.wait_for_grants / usage.grants as f64,
            QueueMean if is_resource => usage.short.area(now) / (now - self.since),
            _ => return None,
        })
    }
}

/// Fills in the `final` measures. One that rests on a missing figure is missing too.
pub fn work_out_finals(model: &Model, drawn: &[f64], figures: &mut [f64]) {
    // The measures' figures come last.
    let first =
        model.figures.partition_point(|figure| !matches!(figure.subject, Subject::Measure(_)));
    for (index, figure) in model.figures.iter().enumerate().skip(first) {
        let (Subject::Measure(measure), Metric::Value) = (figure.subject, figure.metric) else {
            continue;
        };
        let value = model.measures[measure as usize].value.evaluate(&mut Known { drawn, figures });
        figures[index] = value.ok().filter(|value| value.is_finite()).unwrap_or(f64::NAN);
    }
}
