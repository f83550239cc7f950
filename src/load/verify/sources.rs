//! Sources that would never stop, or would bring too many at once.

use super::{MOST_EVENTS, Verifier};
use crate::expr::Expr;
use crate::model::{Arrivals, ElementId, Forecast, Kind, Source, UNLIMITED};

impl Verifier<'_, '_> {
    pub(super) fn source(&mut self, id: ElementId, source: &Source) {
        if source.is_endless() && self.model.run.until.is_none() {
            self.report(
                id,
                "",
                "never stops, so the run would never end",
                "add `until` under `[run]`, or give the source a `limit` or a `stop`",
            );
        }
        if let (Some(start), Some(stop)) = (&source.start, &source.stop)
            && start.constant().zip(stop.constant()).is_some_and(|(start, stop)| stop < start)
        {
            self.report(
                id,
                "stop",
                "is before `start`",
                "both are times in the run, counted from 0",
            );
        }
        let has_limit =
            source.limit.as_ref().is_some_and(|limit| limit.constant() != Some(f64::INFINITY));
        match &source.arrivals {
            Arrivals::Every(gap) if !has_limit && self.mean(gap) == Some(0.0) => {
                self.report(
                    id,
                    "every",
                    "is 0, so entities would arrive without end at one instant",
                    "add a `limit`, or use `saturated = true`",
                );
            }
            Arrivals::Every(gap)
                if source.is_endless()
                    && self.mean(gap).is_some_and(|gap| self.is_too_often(gap)) =>
            {
                self.report(
                    id,
                    "every",
                    "gives over a trillion arrivals before `until`",
                    "check the units of both",
                );
            }
            Arrivals::Counts(schedule, _) | Arrivals::Rates { schedule, .. }
                if schedule.repeat && self.is_too_often(schedule.block) =>
            {
                self.report(
                    id,
                    "schedule",
                    "has over a trillion blocks before `until`",
                    "check the units of `block` and `until`",
                );
            }
            Arrivals::Rates { schedule, per } if !has_limit => {
                let span = schedule.block.min(self.model.run.until.unwrap_or(f64::INFINITY));
                if schedule
                    .amounts
                    .iter()
                    .filter_map(Expr::constant)
                    .any(|rate| rate / per * span > MOST_EVENTS)
                {
                    self.report(
                        id,
                        "schedule",
                        "gives over a trillion arrivals",
                        "check the units of `rates` and `per`",
                    );
                }
            }
            Arrivals::Saturated => self.saturated(id),
            _ => {}
        }
    }

    fn saturated(&mut self, id: ElementId) {
        for &entity_type in &self.model.element(id).types {
            for exit in
                (Forecast { model: self.model, entity_type }).exits(&self.model.visit(id).to, 0)
            {
                let Some(visit) =
                    exit.to.map(|visit| self.model.visit(visit)).filter(|_| exit.is_certain)
                else {
                    return self.report(
                        id,
                        "to",
                        "depends on an entity that is made only once its destination is free",
                        "choose by type, by chance or with `first_free`",
                    );
                };
                let is_limited = match &self.model.element(visit.element).kind {
                    Kind::Station(station) => !station.is_task || !visit.needs.is_empty(),
                    Kind::Assemble(assembly) => assembly
                        .parts
                        .iter()
                        .any(|part| part.entity_type == entity_type && part.queue != UNLIMITED),
                    kind => kind.can_be_full(),
                };
                if !is_limited {
                    let complaint = format!(
                        "feeds {}, which could take unlimited entities at once",
                        self.model.describe(visit.element)
                    );
                    self.report(
                        id,
                        "saturated",
                        complaint,
                        "send them to a station, a conveyor or a task with `needs`, or use `every`",
                    );
                }
            }
        }
    }
}
