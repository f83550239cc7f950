//! Making an entity, and bringing it into the model.

use super::entity::EntityId;
use super::fault::Purpose;
use super::{Engine, Event, Fate, Fault, Leaving, NONE, Observer, Outcome};
use crate::model::{Arrivals, ElementId, TypeId, VisitId};

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    /// An entity with a type, but no number yet.
    #[inline(always)]
    pub(super) fn make_entity(&mut self, id: ElementId, row: Option<usize>) -> Outcome<EntityId> {
        let supply = self.supply(id);
        supply.allowance -= 1;
        let source = supply.source;
        let entity_type = match (&source.arrivals, row) {
            _ if PLAIN => 0,
            (Arrivals::Listed(table), Some(row)) if !table.types.is_empty() => table.types[row],
            _ => *self.choose(&source.types, NONE, Purpose(id, "type"))?,
        };
        self.entities.add(entity_type, id).ok_or_else(|| self.too_many())
    }

    pub(super) fn make_sure_of_room(&self, more: usize) -> Outcome {
        if self.entities.alive() + more <= self.entities.most() as usize {
            Ok(())
        } else {
            Err(self.past_limit())
        }
    }

    /// Why an entity could not be made.
    #[cold]
    pub(super) fn too_many(&self) -> Box<Fault> {
        let (alive, crowd) = (self.entities.alive(), self.largest_crowd());
        if alive >= self.entities.most() as usize {
            return self.past_limit();
        }
        self.fault(format!(
            "memory ran out with {alive} entities in the model{crowd}; look for an overloaded \
             station, or lower `--jobs` or `--max-entities`"
        ))
    }

    fn past_limit(&self) -> Box<Fault> {
        let (most, crowd) = (self.entities.most(), self.largest_crowd());
        self.fault(format!(
            "more than {most} entities would be in the model at once{crowd}; look for an \
             overloaded station, or raise `--max-entities`"
        ))
    }

    #[inline(always)]
    pub(super) fn announce_new(&mut self, entity: EntityId) {
        self.entities.number(entity);
        self.announce(entity);
    }

    #[inline(always)]
    pub(super) fn announce(&mut self, entity: EntityId) {
        self.observer.observe(self.now, Event::Created { entity: &self.entities[entity] });
    }

    /// Gives an entity a type's priority and attributes, and puts it at the start of the type's route.
    #[inline(always)]
    pub(super) fn take_type(
        &mut self,
        entity: EntityId,
        id: TypeId,
        element: ElementId,
    ) -> Outcome {
        let entity_type = &self.model.types[id as usize];
        (self.entities[entity].entity_type, self.entities[entity].step) = (id, 0);
        self.assign(&entity_type.set, entity, element)?;
        if let Some(priority) = &entity_type.priority {
            let priority = self.evaluate(priority, entity, Purpose(NONE, "priority"))?;
            self.entities.priority.set(entity, priority);
        }
        Ok(())
    }

    /// Starts an entity's time in the model.
    #[inline(always)]
    pub(super) fn bring_in(
        &mut self,
        source: ElementId,
        entity: EntityId,
        row: Option<usize>,
    ) -> Outcome {
        self.entities[entity].arrived = self.now;
        self.observer
            .observe(self.now, Event::Arrived { entity: &self.entities[entity], source, row });
        if PLAIN {
            return Ok(());
        }
        if let (Arrivals::Listed(table), Some(row)) = (&self.supply(source).source.arrivals, row) {
            let values = table.columns.iter().map(|(target, values)| (*target, values[row]));
            values
                .filter(|(_, value)| !value.is_nan())
                .for_each(|(target, value)| self.entities.assign(entity, target, value));
        }
        self.take_type(entity, self.entities[entity].entity_type, source)?;
        self.assign(&self.model.visit(source).set, entity, source)?;
        self.measure(entity, source)
    }

    pub(super) fn arrive(
        &mut self,
        source: ElementId,
        entity: EntityId,
        row: Option<usize>,
    ) -> Outcome {
        self.bring_in(source, entity, row)?;
        let targets = self.route(&self.model.visit(source).to, entity)?;
        match self.first_with_room(targets, entity, NONE) {
            Some(target) => self.enter(entity, target),
            None => self.find_no_room(source, entity, targets),
        }
    }

    #[inline(never)]
    pub(super) fn find_no_room(
        &mut self,
        source: ElementId,
        entity: EntityId,
        targets: &'m [VisitId],
    ) -> Outcome {
        self.emerge(entity, source);
        let waits = self.supply(source).source.waits_when_full;
        let mover = self.new_move(entity, NONE, targets);
        if self.overflow(mover, waits)? || waits {
            return Ok(());
        }
        self.leave(entity, source, Leaving::Reneged);
        self.terminate(entity, source, Fate::Lost)
    }
}
