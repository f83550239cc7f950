//! Those who are still in the model, and how long they have waited so far.

use super::entity::{Entities, EntityId, Origin};
use super::queue::DISPLACED;
use super::{Engine, Event, Node, Observer};
use crate::model::ElementId;

/// Each entity that has yet to be served from a queue or a bin, with where, and since when.
fn first_waits(
    nodes: &[Node],
    entities: &Entities,
) -> impl Iterator<Item = (EntityId, ElementId, f64)> {
    let occupied =
        (0..).zip(nodes).filter(|(_, node)| node.queue.waiting > 0 || node.bins.is_some());
    occupied.flat_map(|(element, node)| {
        let queued = node.queue.iter(entities).filter(|entry| entry.rank != DISPLACED);
        let queued = queued.map(|entry| (entry.stamp.entity, entry.joined()));
        let binned = node.bins.iter().flat_map(|bins| bins.waiting());
        queued.chain(binned).map(move |(entity, since)| (entity, element, since))
    })
}

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    /// Each entity that was pre-empted or is asking for resources again, and since when.
    fn later_waits(&self) -> impl Iterator<Item = (EntityId, f64)> {
        let displaced = self.displaced.values().map(|job| (job, job.effort.began));
        let asking =
            self.units.iter().filter_map(|unit| Some((&unit.job, unit.job.effort.asked?.at)));
        displaced.chain(asking).flat_map(|(job, since)| job.entities().map(move |id| (id, since)))
    }

    /// Tells the observer of the times and the waits that are not over, before figures are read.
    pub fn report_in_progress(&mut self) {
        let Self { observer, entities, nodes, now, model, .. } = self;
        for id in
            entities.present().filter(|&id| entities.is_from_source(id)).take(entities.alive())
        {
            let (entity, element) = (&entities[id], model.visit(entities[id].visit).element);
            observer.observe(*now, Event::StillInside { entity, element });
        }
        for (id, element, since) in first_waits(nodes, entities) {
            observer.observe(*now, Event::StillWaiting { entity: &entities[id], element, since });
        }
    }

    /// How many are in an element.
    pub fn inside(&self, element: ElementId) -> u32 {
        self.nodes[element].inside
    }

    /// Tells the observer of each entity from a source that is present, in order of number.
    pub(super) fn report_unfinished(&mut self) {
        let mut present: Vec<_> = self.entities.present().collect();
        let mut waits = vec![0.0; present.last().map_or(0, |&last| last as usize + 1)];
        present.iter().for_each(|&id| waits[id as usize] = self.entities[id].total_wait);
        for (id, since) in first_waits(&self.nodes, &self.entities)
            .map(|it| (it.0, it.2))
            .chain(self.later_waits())
        {
            waits[id as usize] += self.now - since;
        }
        present.sort_unstable_by_key(|&id| self.entities[id].number);
        // A load is numbered after its members, and a part after its original.
        for &id in present.iter().rev() {
            if let Some(load) = self.entities.load_of(id) {
                waits[id as usize] += waits[load as usize];
            }
            if let Origin::Part { original } = self.entities.kin.get(id).origin {
                waits[original as usize] = waits[id as usize].max(waits[original as usize]);
            }
        }
        for id in present.into_iter().filter(|&id| self.entities.is_from_source(id)) {
            let entity = &mut self.entities[id].clone();
            entity.total_wait = waits[id as usize];
            let (attributes, element) =
                (self.entities.attributes(id), self.element_of(entity.visit));
            self.observer.observe(self.now, Event::Unfinished { entity, attributes, element });
        }
    }
}
