//! Work that could never start or never end.

use std::collections::BTreeSet;

use super::Verifier;
use crate::expr::{Expr, Variable};
use crate::model::{Clock, ElementId, Interrupted, Need, Order, Timetable, Visit, assign};

impl Verifier<'_, '_> {
    pub(super) fn visit(&mut self, id: u32, visit: &Visit, held: &BTreeSet<ElementId>) {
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
        let has_choice_of = |resource| {
            visit.needs.iter().any(|need| need.options.len() > 1 && need.names(resource))
        };
        let is_using = |variable| {
            let Variable::Attribute(index) = variable else { return false };
            self.model.attributes[index as usize].using.is_some_and(has_choice_of)
        };
        if station
            .is_some_and(|station| matches!(station.order, Order::By { reads_step_time: true, .. }))
            && visit.time.as_ref().is_some_and(|time| time.reads(is_using))
        {
            let complaint = "reads `step_time`, but the `time` depends on `using(…)`, which is not known while an entity waits";
            self.report(id, "order", complaint, "order by an attribute instead");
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
        if !assign(needs, &size, &mut Vec::new()) {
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

    pub(super) fn staffing(&mut self, id: ElementId) {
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
}
