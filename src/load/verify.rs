//! Refusing a model that can never work.

use std::collections::HashSet;

use super::field::Field;
use super::problem::Problem;
use crate::expr::{Expr, Variable};
use crate::model::{
    Arrivals, Clock, ElementId, Forecast, Interrupted, Kind, Model, Need, Order, Source, Timetable,
    UNLIMITED, Visit, assign,
};
use crate::text;

/// No run could get through more arrivals, blocks or shifts than this.
const MOST_EVENTS: f64 = 1e12;

struct Verifier<'v, 'a> {
    model: &'v Model,
    origins: &'v [Field<'a>],
    problems: Vec<Problem>,
}

pub fn problems(model: &Model, origins: &[Field]) -> Vec<Problem> {
    let mut verifier = Verifier { model, origins, problems: Vec::new() };
    for (id, source) in model.sources() {
        verifier.source(id, source);
    }
    let held: HashSet<_> = model
        .visits
        .iter()
        .flat_map(|visit| &visit.needs)
        .filter(|need| need.is_held)
        .flat_map(|need| &need.options)
        .map(|claim| claim.resource)
        .collect();
    for (id, visit) in (0..).zip(&model.visits) {
        verifier.visit(id, visit, &held);
    }
    for (id, _) in model.each_element() {
        verifier.staffing(id);
        verifier.gathering(id);
    }
    verifier.ways_out();
    verifier.problems
}

impl Verifier<'_, '_> {
    /// Blames a key of a visit, or of its element, or else the element itself.
    fn report(
        &mut self,
        visit: u32,
        key: &str,
        complaint: impl AsRef<str>,
        help: impl Into<String>,
    ) {
        let element = &self.origins[self.model.visit(visit).element as usize];
        let field = self.origins[visit as usize].get(key).or_else(|| element.get(key));
        self.problems.push(field.as_ref().unwrap_or(element).key_problem(complaint, help));
    }

    fn mean(&self, value: &Expr) -> Option<f64> {
        if let Expr::Draw(draw) = value {
            Some(self.model.draws[*draw as usize].distribution.mean())
        } else {
            value.constant()
        }
    }

    fn is_too_often(&self, gap: f64) -> bool {
        self.model.run.until.is_some_and(|until| until / gap > MOST_EVENTS)
    }

    fn source(&mut self, id: ElementId, source: &Source) {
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

    fn visit(&mut self, id: u32, visit: &Visit, held: &HashSet<ElementId>) {
        let needs_key = if visit.needs.iter().all(|need| need.is_held) { "hold" } else { "needs" };
        let calendar = self
            .model
            .element(visit.element)
            .kind
            .staffing()
            .and_then(|staffing| staffing.calendar.as_ref());
        self.request(id, needs_key, &visit.needs, calendar);
        if let Some(setup) = &visit.setup {
            self.request(id, "setup", &setup.needs, calendar);
        }
        if let Some(claim) = visit.release.iter().find(|claim| !held.contains(&claim.resource)) {
            let name = &self.model.element(claim.resource).name;
            self.report(
                id,
                "release",
                format!("gives back `{name}`, which nothing holds"),
                format!("add `hold = \"{name}\"` earlier; `needs` gives its units back by itself"),
            );
        }
        let station = self.model.element(visit.element).kind.station();
        let is_using = |variable| matches!(variable, Variable::Attribute(index) if self.model.attributes[index as usize].using.is_some_and(|resource| visit.needs.iter().any(|need| need.options.len() > 1 && need.names(resource))));
        if station
            .is_some_and(|station| matches!(station.order, Order::By { reads_step_time: true, .. }))
            && visit.time.as_ref().is_some_and(|time| time.reads(is_using))
        {
            self.report(id, "order", "reads `step_time`, but the `time` depends on `using(…)`, which is not known while an entity waits", "order by an attribute instead");
        }
        let is_impatient = |visit: &Visit| visit.patience.is_some();
        if visit.renege_to.is_some() && !self.model.visits_to(visit.element).any(is_impatient) {
            self.report(
                id,
                "renege_to",
                "has no effect without `patience`",
                "add `patience`, or remove it",
            );
        }
        let modes = self
            .model
            .element(visit.element)
            .kind
            .staffing()
            .into_iter()
            .flat_map(|staffing| &staffing.breakdowns);
        let uptimes = modes
            .filter(|mode| mode.part == Interrupted::Restart && mode.clock != Clock::Parts)
            .filter_map(|mode| mode.uptime.constant());
        if visit
            .time
            .as_ref()
            .and_then(Expr::constant)
            .is_some_and(|time| uptimes.into_iter().any(|uptime| uptime < time))
        {
            self.report(
                id,
                "time",
                "is longer than the `uptime`, so the work would restart for ever",
                "shorten it, or let the part `resume`",
            );
        }
    }

    fn request(&mut self, id: u32, key: &str, needs: &[Need], calendar: Option<&Timetable>) {
        let staffing = |resource| self.model.element(resource).kind.staffing();
        let size = |resource| staffing(resource).map_or(0, |staffing| staffing.size());
        if !assign(&needs.iter().collect::<Vec<_>>(), &size, &mut Vec::new()) {
            let mut resources: Vec<_> =
                needs.iter().flat_map(|need| &need.options).map(|claim| claim.resource).collect();
            resources.dedup();
            let sizes: Vec<_> = resources
                .iter()
                .map(|&id| {
                    format!("`{}` never has more than {}", self.model.element(id).name, size(id))
                })
                .collect();
            return self.report(
                id,
                key,
                format!("can never be met: {}", sizes.join(", ")),
                "raise the resource's `count`, or ask for less",
            );
        }
        let required = needs
            .iter()
            .filter(|need| need.options.len() == 1)
            .filter_map(|need| staffing(need.options[0].resource)?.calendar.as_ref());
        let calendars: Vec<_> = required.chain(calendar).collect();
        let mut moments = calendars.iter().flat_map(|calendar| calendar.times());
        if calendars.len() > 1
            && !moments.any(|time| {
                calendars.iter().all(|calendar| calendar.cursor(self.model.grid).seek(time) > 0)
            })
        {
            self.report(
                id,
                key,
                "can never be met: the calendars involved are never open together",
                "make their hours overlap",
            );
        }
    }

    fn staffing(&mut self, id: ElementId) {
        let Some(staffing) = self.model.element(id).kind.staffing() else { return };
        for mode in &staffing.breakdowns {
            self.request(id, "breakdown", &mode.needs, None);
            let cycle = self
                .mean(&mode.uptime)
                .zip(self.mean(&mode.repair))
                .map(|(uptime, repair)| uptime + repair);
            if mode.clock != Clock::Parts && cycle.is_some_and(|cycle| self.is_too_often(cycle)) {
                self.report(
                    id,
                    "breakdown",
                    "gives over a trillion failures before `until`",
                    "check its units",
                );
            }
        }
        if staffing.roster.period().is_some_and(|period| self.is_too_often(period)) {
            let key = if self.origins[id as usize].has("count") { "count" } else { "servers" };
            self.report(
                id,
                key,
                "has over a trillion blocks before `until`",
                "check the units of `block` and `until`",
            );
        }
    }

    /// Batches and assemblies that could never be completed.
    fn gathering(&mut self, id: ElementId) {
        let element = self.model.element(id);
        match &element.kind {
            _ if element.types.is_empty() => {}
            Kind::Station(station) => {
                let places = station.queue + station.staffing.size();
                if station
                    .batch
                    .as_ref()
                    .is_some_and(|batch| batch.min > places && batch.timeout.is_none())
                    && element.feeders.is_empty()
                {
                    self.report(
                        id,
                        "batch",
                        format!("can never fill: only {places} can wait here"),
                        "lengthen the `queue`, lower `min`, or add a `timeout`",
                    );
                }
            }
            Kind::Assemble(assembly) => {
                let comes = |entity_type| {
                    self.model
                        .flows
                        .iter()
                        .any(|flow| flow.to == id && flow.entity_type == entity_type)
                };
                if let Some(part) = assembly.parts.iter().find(|part| !comes(part.entity_type)) {
                    self.report(
                        id,
                        "parts",
                        format!(
                            "lists `{}`, which never comes here",
                            self.model.type_name(part.entity_type)
                        ),
                        "send that type here, or remove it",
                    );
                }
            }
            Kind::Join
                if !self
                    .model
                    .elements
                    .iter()
                    .any(|other| matches!(other.kind, Kind::Split(_))) =>
            {
                self.report(id, "", "is a join, but nothing is ever split", "add a `[split]` before it; `[assemble]` combines entities from different sources");
            }
            Kind::Unpack
                if !self.model.elements.iter().any(|other| matches!(other.kind, Kind::Pack(_))) =>
            {
                self.report(
                    id,
                    "",
                    "is an unpack, but nothing is ever packed",
                    "add a `[pack]` before it; `[split]` makes parts of an entity",
                );
            }
            _ => {}
        }
    }

    /// Finds the loops that entities could never leave.
    fn ways_out(&mut self) {
        let model = self.model;
        let is_way_out = |id| {
            matches!(model.element(id).kind, Kind::Sink | Kind::Assemble(_))
                || model.visits_to(id).any(|visit| visit.patience.is_some())
        };
        let takes_time = |id| {
            let is_slow = |visit: &Visit| {
                visit.setup.is_some()
                    || visit.time.as_ref().is_some_and(|time| self.mean(time) != Some(0.0))
            };
            matches!(model.element(id).kind, Kind::Conveyor(_) | Kind::Pack(_))
                || model.visits_to(id).any(is_slow)
        };
        let scraps = |id| {
            model.element(id).kind.staffing().is_some_and(|staffing| {
                staffing.breakdowns.iter().any(|mode| mode.part == Interrupted::Scrap)
            })
        };
        let timeless = self.unable_to_reach(|id| is_way_out(id) || takes_time(id));
        let endless = self.unable_to_reach(|id| is_way_out(id) || scraps(id));
        let names =
            |ids: &[ElementId]| text::list(ids.iter().map(|&id| &model.element(id).name), "and");
        if let Some(&last) = timeless.last() {
            let complaint = format!(
                "makes a loop of zero-time steps, through {}, so the clock could never move",
                names(&timeless)
            );
            self.report(last, "to", complaint, "give a step some `time`, or the loop a way out");
        } else if let (Some(&last), None) = (endless.last(), model.run.until) {
            let complaint = format!(
                "never leads to a sink, so entities stay in {} and the run would never end",
                names(&endless)
            );
            self.report(last, "to", complaint, "send them to `exit`, or add `until` under `[run]`");
        }
    }

    /// The elements in use, sources aside, from which no flow leads to one that passes the test.
    fn unable_to_reach(&self, test: impl Fn(ElementId) -> bool) -> Vec<ElementId> {
        let mut senders = vec![Vec::new(); self.model.elements.len()];
        self.model.flows.iter().for_each(|flow| senders[flow.to as usize].push(flow.from));
        let mut pending: Vec<_> =
            self.model.each_element().map(|(id, _)| id).filter(|&id| test(id)).collect();
        let mut is_able = vec![false; senders.len()];
        while let Some(id) = pending.pop() {
            is_able[id as usize] = true;
            pending.append(&mut senders[id as usize]);
        }
        let in_use = self
            .model
            .each_element()
            .filter(|(_, element)| !element.types.is_empty() && element.kind.source().is_none());
        in_use.map(|(id, _)| id).filter(|&id| !is_able[id as usize]).collect()
    }
}
