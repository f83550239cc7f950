//! Entities moving from element to element.

use super::agenda::{Keyed, Offer, Step};
use super::entity::EntityId;
use super::gate::Move;
use super::unit::UnitId;
use super::{Engine, Event, Fate, Leaving, NONE, Observer, Outcome, Role};
use crate::model::{ElementId, Kind, Routing, Visit, VisitId};

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    /// An entity has finished where it is, on `unit` or on none.
    pub(super) fn send_on(&mut self, entity: EntityId, unit: UnitId) {
        self.offer(entity, unit, &self.model.visit(self.entities[entity].visit).to);
    }

    /// A move that begins now.
    pub(super) fn new_move(
        &mut self,
        entity: EntityId,
        unit: UnitId,
        targets: &'m [VisitId],
    ) -> Move<'m> {
        Move {
            stamp: self.entities.stamp(entity),
            unit,
            targets,
            ticket: self.tickets.issue(),
            since: self.now,
        }
    }

    pub(super) fn offer(&mut self, entity: EntityId, unit: UnitId, routing: &'m Routing) {
        let ticket = self.tickets.issue();
        self.agenda
            .mark(Step::Moves)
            .offers
            .push_last(Keyed(ticket, Offer::Ready(entity, unit, routing)));
    }

    /// Moves entities, the longest blocked first, until none can. Only then is overflow taken.
    #[inline(always)]
    pub(super) fn make_moves(&mut self) -> Outcome {
        if self.agenda.take(Step::Moves) { self.make_all_moves() } else { Ok(()) }
    }

    fn make_all_moves(&mut self) -> Outcome {
        loop {
            match self.agenda.offers.pop() {
                Some(Keyed(ticket, Offer::Ready(entity, unit, routing))) => {
                    let targets = self.route(routing, entity)?;
                    self.try_move(Move {
                        stamp: self.entities.stamp(entity),
                        unit,
                        targets,
                        ticket,
                        since: self.now,
                    })?;
                }
                Some(Keyed(_, Offer::Again(blocked))) if self.is_stranded(blocked) => {}
                Some(Keyed(_, Offer::Again(blocked))) => self.try_move(blocked)?,
                Some(Keyed(ticket, Offer::Wake(gate))) => self.open_gate(gate as usize, ticket)?,
                None => match self.agenda.overflows.pop() {
                    Some(Keyed(_, blocked))
                        if !self.entities.is_current(blocked.stamp)
                            || self.is_stranded(blocked) => {}
                    Some(Keyed(_, blocked)) => drop(self.overflow(blocked, true)?),
                    None => break,
                },
            }
            self.count_step()?;
        }
        self.agenda.take(Step::Moves);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn place_for(&self, mover: Move) -> Option<VisitId> {
        let from = self.units.get(mover.unit as usize).map_or(NONE, |unit| unit.element);
        self.first_with_room(mover.targets, mover.stamp.entity, from)
    }

    #[inline(always)]
    fn try_move(&mut self, mover: Move<'m>) -> Outcome {
        if let Some(target) = self.place_for(mover) {
            return self.pass(mover.stamp.entity, mover.unit, target);
        }
        self.hold_up(mover);
        Ok(())
    }

    #[inline(never)]
    pub(super) fn pass(&mut self, entity: EntityId, unit: UnitId, target: VisitId) -> Outcome {
        self.depart(entity, unit)?;
        self.enter_inline(entity, target)
    }

    /// Passes an entity on from its element.
    #[inline(always)]
    fn depart(&mut self, entity: EntityId, unit: UnitId) -> Outcome {
        let visit = self.model.visit(self.entities[entity].visit);
        let element = visit.element;
        if PLAIN {
            self.leave(entity, element, Leaving::Passed);
            if unit != NONE {
                self.vacate(unit);
            }
            return Ok(());
        }
        match &self.model.element(element).kind {
            // One who reneged has left already.
            Kind::Station(_) if unit == NONE => return Ok(()),
            Kind::Station(_) => {
                self.leave(entity, element, Leaving::Passed);
                self.units[unit].aboard -= 1;
                if self.units[unit].aboard == 0 {
                    self.vacate(unit);
                }
            }
            kind => {
                self.leave(entity, element, Leaving::Passed);
                match kind {
                    Kind::Conveyor(conveyor) => self.unload_belt(element, conveyor),
                    Kind::Assemble(assembly) => self.assemble(element, assembly, true)?,
                    _ => {}
                }
            }
        }
        self.release(entity, &visit.release);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn leave(&mut self, entity: EntityId, element: ElementId, how: Leaving) {
        self.node(element).inside -= 1;
        self.observer
            .observe(self.now, Event::Left { entity: &self.entities[entity], element, how });
    }

    /// Counts an entity in at a visit, without yet doing what the element does.
    #[inline(always)]
    pub(super) fn admit(&mut self, entity: EntityId, id: VisitId) -> Outcome<Role> {
        let (visit, element) = (self.model.visit(id), self.element_of(id));
        let (record, node) = (&mut self.entities[entity], &mut self.nodes[element]);
        let (role, is_measured) = (node.role, node.is_measured);
        record.visit = id;
        if role == Role::Sink {
            self.observer.observe(self.now, Event::Sunk { entity: record, element })
        } else {
            node.inside += 1;
            self.observer.observe(self.now, Event::Entered { entity: record, element });
        }
        if !PLAIN {
            record.step = visit.step.unwrap_or(record.step);
            if !visit.set.is_empty() && !matches!(self.model.element(element).kind, Kind::Join) {
                self.assign(&visit.set, entity, element)?;
            }
        }
        if is_measured {
            self.take_measures(entity, element)?;
        }
        Ok(role)
    }

    #[inline(never)]
    pub(super) fn enter(&mut self, entity: EntityId, visit: VisitId) -> Outcome {
        self.enter_inline(entity, visit)
    }

    #[inline(always)]
    fn enter_inline(&mut self, entity: EntityId, id: VisitId) -> Outcome {
        let visit = self.model.visit(id);
        let role = self.admit(entity, id)?;
        self.receive(entity, visit, role)
    }

    /// Does what an element does with an entity that it has admitted.
    #[inline(always)]
    pub(super) fn receive(&mut self, entity: EntityId, visit: &Visit, role: Role) -> Outcome {
        match role {
            Role::Station => self.queue_up(entity, visit),
            Role::Sink => self.terminate(entity, visit.element, Fate::Completed),
            Role::Other => self.enter_other(entity, visit),
        }
    }

    #[inline(never)]
    fn enter_other(&mut self, entity: EntityId, visit: &Visit) -> Outcome {
        let element = visit.element;
        match &self.model.element(element).kind {
            Kind::Delay => self.delay(entity, element),
            _ if PLAIN => unreachable!("a plain model has no other elements"),
            Kind::Conveyor(conveyor) => self.load_belt(entity, element, conveyor),
            Kind::Pack(_) => self.queue_up(entity, visit),
            Kind::Unpack => self.unpack(entity, element),
            Kind::Split(split) => self.split(entity, element, split),
            Kind::Join => self.join(entity, element),
            Kind::Assemble(assembly) => self.add_part(entity, element, assembly),
            _ => unreachable!("loading refuses a source or a resource as a destination"),
        }
    }

    /// Takes an entity out of the model.
    #[inline(always)]
    pub(super) fn terminate(
        &mut self,
        entity: EntityId,
        element: ElementId,
        fate: Fate,
    ) -> Outcome {
        if !PLAIN {
            return self.terminate_with_kin(entity, element, fate);
        }
        let event = Event::Terminated {
            entity: &self.entities[entity],
            attributes: &[],
            element,
            fate,
            is_from_source: true,
        };
        self.observer.observe(self.now, event);
        self.entities.remove(entity);
        Ok(())
    }
}
