//! Populations and saturated sources, whose pace the model sets.

use super::entity::{EntityId, Origin};
use super::{Engine, NONE, Observer, Outcome};
use crate::grid::end_of_instant;
use crate::model::{Arrivals, ElementId, Target, UNLIMITED, VisitId};

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    pub(super) fn replace_leaver(&mut self, source: ElementId) {
        self.supply(source).count += 1;
        self.prompt_source(source);
    }

    /// What a population or a saturated source does, at its start and whenever something changes.
    #[inline(never)]
    pub(super) fn keep_supplied(&mut self, id: ElementId) -> Outcome {
        let (now, supply) = (self.now, self.supply(id));
        if now > supply.stop {
            self.end_source(id);
            return Ok(());
        }
        if end_of_instant(now) < supply.start {
            return Ok(());
        }
        let change = supply.calendar.as_mut().map_or(f64::INFINITY, |calendar| {
            calendar.seek(end_of_instant(now));
            calendar.next_change()
        });
        let (next_look, is_saturated) = (
            change.min(supply.after_stop()),
            matches!(supply.source.arrivals, Arrivals::Saturated),
        );
        self.calendar.set(id, next_look);
        if is_saturated { self.saturate(id) } else { self.populate(id) }
    }

    fn populate(&mut self, id: ElementId) -> Outcome {
        let supply = self.supply(id);
        let wanted = if supply.is_open() {
            (std::mem::take(&mut supply.count) as u64).min(supply.allowance)
        } else {
            0
        };
        self.make_sure_of_room(wanted as usize)?;
        for _ in 0..wanted {
            let entity = self.make_entity(id, None)?;
            self.entities.kin.get_mut(entity).origin = Origin::Population(id);
            self.announce_new(entity);
            self.arrive(id, entity, None)?;
            self.count_step()?;
        }
        if self.supply(id).allowance == 0 {
            self.end_source(id);
        }
        Ok(())
    }

    /// Fills the conveyors and assemblies that have room. Stations take their own when they choose work.
    fn saturate(&mut self, id: ElementId) -> Outcome {
        if self.supply(id).next.is_none() {
            self.prepare_next(id)?;
        }
        while let Some((entity, targets)) =
            self.sources[id].next.filter(|_| self.sources[id].is_open())
        {
            let is_station = |visit: VisitId| {
                self.model.element(self.element_of(visit)).kind.station().is_some()
            };
            let Some(&target) = targets
                .iter()
                .find(|&&visit| !is_station(visit) && self.has_room(visit, entity, NONE))
            else {
                break;
            };
            self.bring_forth(id)?;
            self.enter(entity, target)?;
            self.count_step()?;
        }
        self.model.flows_from(id).for_each(|flow| self.call(flow.to));
        Ok(())
    }

    /// A saturated source must know its next entity's type and destination to tell when to make it.
    fn prepare_next(&mut self, id: ElementId) -> Outcome {
        if self.supply(id).allowance == 0 {
            self.end_source(id);
            return Ok(());
        }
        let (entity, visit) = (self.make_entity(id, None)?, self.model.visit(id));
        if !PLAIN {
            let own = visit
                .set
                .iter()
                .find(|(target, _)| *target == Target::Priority)
                .map(|(_, value)| value);
            let priority = own
                .or(self.model.types[self.entities[entity].entity_type as usize].priority.as_ref());
            self.entities
                .priority
                .set(entity, priority.and_then(|priority| priority.constant()).unwrap_or(0.0));
        }
        let targets = self.route(&visit.to, entity)?;
        self.supply(id).next = Some((entity, targets));
        Ok(())
    }

    /// The entity that a saturated source has ready for a station, and its visit there.
    #[inline(always)]
    pub(super) fn offered_by(
        &self,
        source: ElementId,
        station: ElementId,
    ) -> Option<(EntityId, VisitId)> {
        let supply = &self.sources[source];
        let (entity, targets) = supply.next.filter(|_| {
            supply.is_open() && supply.last_fed.is_none_or(|last| !self.entities.is_current(last))
        })?;
        Some((entity, *targets.iter().find(|&&visit| self.element_of(visit) == station)?))
    }

    /// The first saturated source that has an entity ready for a station.
    #[inline]
    pub(super) fn first_offer(&self, station: ElementId) -> Option<ElementId> {
        let mut feeders = self.model.element(station).feeders.iter().copied();
        feeders.find(|&source| self.offered_by(source, station).is_some())
    }

    /// Makes the entity that a saturated source has ready.
    pub(super) fn bring_forth(&mut self, source: ElementId) -> Outcome<EntityId> {
        let (entity, _) = self.supply(source).next.take().expect("the source has an entity ready");
        self.announce_new(entity);
        self.bring_in(source, entity, None)?;
        self.prepare_next(source)?;
        Ok(entity)
    }

    /// Gives a station with a free server an entity, or a batch, from a saturated source.
    pub(super) fn feed(&mut self, source: ElementId, station: ElementId) -> Outcome {
        let batch = self.model.element(station).kind.batch();
        let size =
            batch.map_or(1, |batch| if batch.max == UNLIMITED { batch.min } else { batch.max });
        for _ in 0..size.saturating_sub(self.node(station).queue.waiting).max(1) {
            let Some((entity, visit)) = self.offered_by(source, station) else { break };
            self.bring_forth(source)?;
            self.enter(entity, visit)?;
            // More are no use to a group that is overfull, and only waits for its needs.
            let groups = self.nodes[station].queue.groups.as_ref();
            let is_enough =
                groups.is_none_or(|groups| groups.size_of(entity, &self.entities) > size as usize);
            self.supply(source).last_fed = is_enough.then(|| self.entities.stamp(entity));
        }
        // The next may be for somewhere else, or come too late.
        if self.supply(source).only_target != station || !self.supply(source).stays_open() {
            self.prompt_source(source);
        }
        Ok(())
    }
}
