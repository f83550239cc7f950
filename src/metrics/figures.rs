//! From what was measured to the model's figures.

use super::{Account, Metrics, Usage};
use crate::engine::State;
use crate::expr::Known;
use crate::model::{ElementId, Metric, Model, Section, Sheet, Subject, TypeId};
use crate::stats::{Summary, number};

/// When the figures are read.
#[derive(Clone, Copy)]
struct Moment {
    now: f64,
    /// Since measuring began.
    elapsed: f64,
}

impl Account {
    /// `summary` is that of the times that have ended.
    #[inline(always)]
    fn figure(&mut self, metric: Metric, summary: Summary, Moment { now, elapsed }: Moment) -> f64 {
        use Metric::*;
        match metric {
            Arrived | Entered => number(self.entered),
            Completed => number(self.completed),
            Lost | Reneged => number(self.lost),
            Balked => number(self.balked),
            Scrapped => number(self.scrapped),
            Consumed => number(self.consumed),
            Inside => self.inside.value(),
            Throughput => number(self.completed) / elapsed,
            EndTime => now,
            TimeMean | WaitMean | Mean => summary.mean,
            TimeP50 => self.times.percentile(summary, 50),
            TimeP95 | WaitP95 | P95 => self.times.percentile(summary, 95),
            TimeMax | WaitMax => {
                self.times.unfinished().map_or(summary.max, |it| it.max.max(summary.max))
            }
            Waited => summary.share_nonzero,
            Count => number(summary.count),
            TotalWaitMean => self.total_wait / number(self.completed),
            WipMean | InsideMean => self.inside.area(now) / elapsed,
            WipMax | InsideMax => self.inside.max(),
            QueueMean => self.queue.area(now) / elapsed,
            QueueMax => self.queue.max(),
            _ => f64::NAN,
        }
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

/// The places that are left for figures.
type Places<'a> = std::slice::IterMut<'a, f64>;

/// `sheet` is the section's own, as a constant.
#[inline(always)]
fn write(
    sheet: Sheet,
    section: &Section,
    places: &mut Places,
    mut figure: impl FnMut(Metric) -> f64,
) {
    sheet.metrics().shared_with(section.metrics).for_each(
        #[inline(always)]
        |metric| *places.next().expect("each figure has a place") = figure(metric),
    );
}

impl<const PLAIN: bool> Metrics<'_, PLAIN> {
    /// Appends the model's figures, NaN where there is none. The engine must have accounted for its units.
    pub fn add_figures(&mut self, now: f64, values: &mut Vec<f64>) {
        let (model, first) = (self.model, values.len());
        let moment = Moment { now, elapsed: model.grid.sub(now, self.since) };
        values.resize(first + model.figures.len(), 0.0);
        let places = &mut values[first..].iter_mut();
        for section in &model.sections {
            // Each arm is compiled for its own sheet, with no choosing among metrics left to do.
            match section.sheet {
                Sheet::System => self.read_entities(Sheet::System, section, moment, places),
                Sheet::Source => self.read_entities(Sheet::Source, section, moment, places),
                Sheet::Sink => self.read_entities(Sheet::Sink, section, moment, places),
                Sheet::Station => self.read_entities(Sheet::Station, section, moment, places),
                Sheet::Transit => self.read_entities(Sheet::Transit, section, moment, places),
                Sheet::Combining => self.read_entities(Sheet::Combining, section, moment, places),
                Sheet::Measure => self.read_entities(Sheet::Measure, section, moment, places),
                Sheet::Units => self.read_units(Sheet::Units, section, now, places),
                Sheet::Requests => self.read_units(Sheet::Requests, section, now, places),
                Sheet::FinalMeasure => write(Sheet::FinalMeasure, section, places, |_| f64::NAN),
            }
        }
        crate::simd::vectorised(
            #[inline(always)]
            || {
                for value in &mut values[first..] {
                    *value = if value.is_finite() { *value } else { f64::NAN };
                }
            },
        );
    }

    #[inline(always)]
    fn read_entities(&mut self, sheet: Sheet, section: &Section, at: Moment, places: &mut Places) {
        // What an account does not count for itself.
        let supplied = match (sheet, section.subject) {
            (Sheet::System, _) => Some((Metric::Arrived, self.arrivals(section.entity_type))),
            (Sheet::Station, Subject::Element(id))
                if let meter = &self.elements[id as usize]
                    && !meter.counts_inside =>
            {
                let inside = meter.accounts.all.queue.area(at.now) + meter.usage.occupied();
                Some((Metric::InsideMean, inside / (at.now - self.since)))
            }
            _ => None,
        };
        let service_level = match (sheet, section.subject) {
            (Sheet::Station, Subject::Element(id))
                if self.elements[id as usize].has_service_level =>
            {
                self.service_level(id, section.entity_type)
            }
            _ => f64::NAN,
        };
        let account = self.account_of(section);
        let summary = account.times.ended.summary();
        write(
            sheet,
            section,
            places,
            #[inline(always)]
            |metric| match supplied {
                Some((which, value)) if which == metric => value,
                _ if metric == Metric::ServiceLevel => service_level,
                _ => account.figure(metric, summary, at),
            },
        );
    }

    #[cold]
    fn service_level(&mut self, station: ElementId, entity_type: Option<TypeId>) -> f64 {
        let (mut in_time, mut offered) = (0.0, 0.0);
        for id in self.elements[station as usize].pool.clone() {
            let account = self.account(Subject::Element(id), entity_type);
            let unserved = account.lost + account.balked + account.overdue;
            in_time += number(account.in_time);
            offered +=
                number(account.times.ended.count() + unserved) - number(account.overdue_before);
        }
        in_time / offered.max(in_time)
    }

    /// Appends the times behind the percentiles, in the order of the figures.
    pub fn write_times(&mut self, out: &mut Vec<u8>) {
        for section in self.model.sections.iter().filter(|section| section.sheet.has_percentiles())
        {
            self.account_of(section).times.write(out);
        }
    }

    #[inline(always)]
    fn account_of(&mut self, section: &Section) -> &mut Account {
        let is_only_sink = self.only_way_out.map(Subject::Element) == Some(section.subject);
        self.account(
            if is_only_sink { Subject::System } else { section.subject },
            section.entity_type,
        )
    }

    #[inline(always)]
    fn arrivals(&mut self, entity_type: Option<TypeId>) -> f64 {
        let model = self.model;
        let of_source = |(id, _)| self.account(Subject::Element(id), entity_type).entered;
        number(model.sources().map(of_source).sum())
    }

    #[inline(always)]
    fn account(&mut self, keeper: Subject, entity_type: Option<TypeId>) -> &mut Account {
        let accounts = match keeper {
            Subject::System => &mut self.system,
            Subject::Element(id) => &mut self.elements[id as usize].accounts,
            Subject::Measure(id) => &mut self.measures[id as usize],
        };
        match entity_type {
            Some(entity_type) => accounts.of_type(entity_type),
            None => &mut accounts.all,
        }
    }

    #[inline(always)]
    fn read_units(&self, sheet: Sheet, section: &Section, now: f64, places: &mut Places) {
        use Metric::*;
        let Subject::Element(id) = section.subject else { return };
        let usage = &self.elements[id as usize].usage;
        let whole: f64 = usage.spent.as_flattened().iter().sum();
        // A resource's shortage is of requests, not of idle servers.
        let is_station = self.model.element(id).kind.station().is_some();
        let starved =
            if is_station { usage.short.area(now).min(usage.time(State::Idle)) } else { 0.0 };
        write(
            sheet,
            section,
            places,
            #[inline(always)]
            |metric| match metric {
                Utilization => usage.busy() / usage.staffed(),
                Breakdowns => number(usage.failures),
                ShareBusy => usage.busy() / whole,
                ShareIdle => (usage.time(State::Idle) - starved) / whole,
                ShareBlocked => usage.time(State::Blocked) / whole,
                ShareDown => usage.time(State::Down) / whole,
                ShareSetup => usage.time(State::Setup) / whole,
                ShareWaiting => (usage.time(State::Waiting) + starved) / whole,
                ShareClosed => usage.time(State::Closed) / whole,
                Overtime => self.model.grid.snap(usage.overtime()),
                WaitMean => usage.wait_for_grants / number(usage.grants),
                QueueMean => usage.short.area(now) / (now - self.since),
                _ => f64::NAN,
            },
        );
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
