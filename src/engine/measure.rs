//! Working out the measures that observe an entity as it enters an element.

use super::entity::{EntityId, Stamp, Tie};
use super::fault::Purpose;
use super::{Engine, Event, NONE, Observer, Outcome};
use crate::model::ElementId;

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    #[inline(always)]
    pub(super) fn measure(&mut self, entity: EntityId, element: ElementId) -> Outcome {
        if self.node(element).is_measured { self.take_measures(entity, element) } else { Ok(()) }
    }

    #[inline(never)]
    pub(super) fn take_measures(&mut self, entity: EntityId, element: ElementId) -> Outcome {
        let model = self.model;
        let entering = self.nodes[element].is_shared.then(|| self.entities.stamp(entity));
        for &measure in &model.element(element).measures {
            if self.entities.is_load(entity) && !model.measures[measure as usize].sees_loads {
                self.measure_members(entity, measure, entering)?;
            } else {
                self.take_measure(entity, measure, entering)?;
            }
        }
        Ok(())
    }

    /// If the one who is `entering` may yet move over to another station, it keeps the value until it cannot.
    #[inline(always)]
    fn take_measure(&mut self, entity: EntityId, measure: u32, entering: Option<Stamp>) -> Outcome {
        let definition = &self.model.measures[measure as usize];
        let purpose = Purpose(NONE, &definition.name);
        let value = self.evaluate(&definition.value, entity, purpose)?;
        if !value.is_finite() {
            return Err(self.out_of_range(purpose, entity, value, "finite"));
        }
        let entity = &self.entities[entity];
        match entering.and_then(|stamp| self.sharing.sharer(stamp)) {
            Some(sharer) => sharer.measured.push((*entity, measure, value)),
            None => self.observer.observe(self.now, Event::Measured { entity, measure, value }),
        }
        Ok(())
    }

    /// Each member is seen through a copy that has been through all that its load has.
    #[inline(never)]
    fn measure_members(
        &mut self,
        outermost: EntityId,
        measure: u32,
        entering: Option<Stamp>,
    ) -> Outcome {
        let mut loads = vec![(outermost, outermost)];
        while let Some((load, seen_as)) = loads.pop() {
            let members: Vec<_> = self.entities.tied_to(load, Tie::Member).collect();
            let first_wait = members.last().map(|&first| self.entities[first].wait);
            // A new load has its first member's `wait`, and no `total_wait`.
            let carrier = self.entities[seen_as];
            let has_waited = carrier.total_wait > 0.0 || Some(carrier.wait) != first_wait;
            for &member in members.iter().rev() {
                let origin = self.entities.kin.get(member).origin;
                let copy = self.entities.copy(member, origin).ok_or_else(|| self.too_many())?;
                self.entities.inherit(copy, member);
                self.entities.inherit(copy, seen_as);
                let record = &mut self.entities[copy];
                record.total_wait = self.grid.add(record.total_wait, carrier.total_wait);
                record.wait = if has_waited { carrier.wait } else { record.wait };
                record.visit = carrier.visit;
                if self.entities.is_load(member) {
                    loads.push((member, copy));
                } else {
                    self.take_measure(copy, measure, entering)?;
                    self.discard(copy);
                }
            }
            if seen_as != outermost {
                self.discard(seen_as);
            }
        }
        Ok(())
    }

    fn discard(&mut self, copy: EntityId) {
        self.entities.remove(copy);
        self.entities.forget(copy);
    }
}
