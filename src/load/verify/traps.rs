//! Places that entities could never leave.

use super::Verifier;
use crate::model::{Claim, ElementId, Interrupted, Kind, Staffing, Visit};
use crate::text;

impl Verifier<'_, '_> {
    /// Batches and assemblies that could never be completed.
    pub(super) fn gathering(&mut self, id: ElementId) {
        let element = self.model.element(id);
        match &element.kind {
            _ if element.types.is_empty() => {}
            Kind::Station(station) => {
                for Claim { resource, units } in self.model.holds_of_smallest_batch(id) {
                    let resource = self.model.element(resource);
                    let size = resource.kind.staffing().map_or(0, Staffing::size);
                    if units > size {
                        let complaint = format!(
                            "can never start: each member holds its own `{}`, which makes {units}, and there are {size}",
                            resource.name
                        );
                        let help = "raise the resource's `count`, or `pack` the members and let the load hold it";
                        self.report(id, "batch", complaint, help);
                    }
                }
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
                let help = "add a `[split]` before it; `[assemble]` combines entities from different sources";
                self.report(id, "", "is a join, but nothing is ever split", help);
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
    pub(super) fn ways_out(&mut self) {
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
        let is_able = self.model.leading_to(test);
        let in_use = self
            .model
            .each_element()
            .filter(|(_, element)| !element.types.is_empty() && element.kind.source().is_none());
        in_use.map(|(id, _)| id).filter(|&id| !is_able[id as usize]).collect()
    }
}
