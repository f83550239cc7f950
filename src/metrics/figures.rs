//! From what was measured to the model's figures.

use super::{Account, Metrics, Usage};
use crate::engine::State;
use crate::expr::Known;
use crate::model::{Figure, Kind, Metric, Model, Subject};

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
    /// Each of the model's figures, NaN where there is none. The engine must have accounted for its units.
    pub fn figures(&mut self, now: f64) -> Vec<f64> {
        let model = self.model;
        let finite =
            |value: Option<f64>| value.filter(|value| value.is_finite()).unwrap_or(f64::NAN);
        model
            .figures
            .iter()
            .map(|&figure| {
                finite(self.of_units(figure, now).or_else(|| self.of_entities(figure, now)))
            })
            .collect()
    }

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

    fn of_entities(&mut self, figure: Figure, now: f64) -> Option<f64> {
        use Metric::*;
        if (figure.subject, figure.metric) == (Subject::System, Arrived) {
            let arrivals = self.model.sources().map(|(id, _)| {
                self.account(Figure { subject: Subject::Element(id), ..figure }).entered
            });
            return Some(arrivals.sum::<u64>() as f64);
        }
        let elapsed = self.model.grid.sub(now, self.since);
        let account = self.account(figure);
        Some(match figure.metric {
            Arrived | Entered => account.entered as f64,
            Completed => account.completed as f64,
            Lost | Reneged => account.lost as f64,
            Scrapped => account.scrapped as f64,
            Consumed => account.consumed as f64,
            Inside => account.inside.value(),
            Throughput => account.completed as f64 / elapsed,
            EndTime => now,
            TimeMean | WaitMean | Mean => account.tally.mean()?,
            TimeP50 => account.tally.percentile(50)?,
            TimeP95 | WaitP95 | P95 => account.tally.percentile(95)?,
            TimeMax | WaitMax => account.tally.max()?,
            Waited => account.tally.share_nonzero()?,
            Count => account.tally.count() as f64,
            TotalWaitMean => account.total_wait / account.completed as f64,
            WipMean | InsideMean => account.inside.area(now) / elapsed,
            WipMax | InsideMax => account.inside.max(),
            QueueMean => account.queue.area(now) / elapsed,
            QueueMax => account.queue.max(),
            _ => return None,
        })
    }

    fn of_units(&self, figure: Figure, now: f64) -> Option<f64> {
        use Metric::*;
        let Subject::Element(id) = figure.subject else { return None };
        let meter = &self.elements[id as usize];
        let usage = &meter.usage;
        let is_resource = matches!(self.model.element(id).kind, Kind::Resource(_));
        let share = |time: f64| time / usage.spent.as_flattened().iter().sum::<f64>();
        let starved =
            || if is_resource { 0.0 } else { usage.short.area(now).min(usage.time(State::Idle)) };
        Some(match figure.metric {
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
    for (index, figure) in
        model.figures.iter().enumerate().filter(|(_, figure)| figure.metric == Metric::Value)
    {
        let Subject::Measure(measure) = figure.subject else { continue };
        let value = model.measures[measure as usize].value.evaluate(&mut Known { drawn, figures });
        figures[index] = value.ok().filter(|value| value.is_finite()).unwrap_or(f64::NAN);
    }
}
