//! Entities moving from element to element, or being blocked.

use super::agenda::{Keyed, Offer, Step};
use super::entity::EntityId;
use super::fault::Purpose;
use super::gate::Move;
use super::unit::UnitId;
use super::{Engine, Event, Fate, Happening, Leaving, NONE, Observer, Outcome, Role};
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
            ticket: self.ticket(),
            since: self.now,
        }
    }

    pub(super) fn offer(&mut self, entity: EntityId, unit: UnitId, routing: &'m Routing) {
        let ticket = self.ticket();
        self.agenda
            .mark(Step::Moves)
            .offers
            .push(Keyed(ticket, Offer::Ready(entity, unit, routing)));
    }

    /// There may be room at an element now.
    #[inline(always)]
    pub(super) fn wake(&mut self, element: ElementId) {
        if self.node(element).may_be_awaited {
            self.wake_waiters(element);
        }
    }

    #[inline(never)]
    fn wake_waiters(&mut self, element: ElementId) {
        self.wake_gate(element as usize);
        if let Some(bins) = &self.nodes[element as usize].bins {
            bins.gates().for_each(|gate| self.wake_gate(gate));
        }
        let element = self.model.element(element);
        if !element.feeders.is_empty() && element.kind.station().is_none() {
            element.feeders.iter().for_each(|&source| self.prompt_source(source));
        }
    }

    #[inline]
    fn wake_gate(&mut self, gate: usize) {
        if let Some(first) = self.gates[gate].first(&self.entities) {
            self.agenda
                .mark(Step::Moves)
                .offers
                .push(Keyed(first.ticket, Offer::Wake(gate as u32)));
        }
    }

    /// As [`send_on`](Self::send_on), when no other move is waiting to be made before this one.
    #[inline(always)]
    pub(super) fn move_first(&mut self, entity: EntityId, unit: UnitId) -> Outcome {
        let visit = self.model.visit(self.entities[entity].visit);
        let targets = self.route(&visit.to, entity)?;
        match self.first_with_room(targets, entity, visit.element) {
            Some(target) => self.pass(entity, unit, target),
            None => {
                let mover = self.new_move(entity, unit, targets);
                self.hold_up(mover);
                Ok(())
            }
        }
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

    fn open_gate(&mut self, gate: usize, ticket: u64) -> Outcome {
        let Some(first) = self.first_at_gate(gate) else { return Ok(()) };
        if first.ticket == ticket {
            let place = self.place_for(first).map(|target| (first, target));
            let Some((mover, target)) = place.or_else(|| self.overtaker(gate)) else {
                return Ok(());
            };
            self.entities.move_on(mover.stamp.entity);
            self.pass(mover.stamp.entity, mover.unit, target)?;
        }
        self.wake_gate(gate);
        Ok(())
    }

    /// One further back at a gate who fits where the first does not: a full belt's own head, or one
    /// who asks a task for other resources.
    fn overtaker(&self, gate: usize) -> Option<(Move<'m>, VisitId)> {
        let id = gate as ElementId;
        let is_choosy = match &self.model.elements.get(gate).filter(|_| !PLAIN)?.kind {
            Kind::Conveyor(_) => self.model.flows_from(id).any(|flow| flow.to == id),
            Kind::Station(station) => station.is_task && station.lanes.len() > 1,
            _ => false,
        };
        let is_free =
            |mover: &&Move| self.units.get(mover.unit as usize).is_none_or(|unit| !unit.is_down);
        let mut blocked =
            is_choosy.then(|| self.gates[gate].iter(&self.entities).filter(is_free))?;
        blocked.find_map(|&mover| Some((mover, self.place_for(mover)?)))
    }

    /// The longest blocked that is free to move.
    #[inline(always)]
    pub(super) fn first_at_gate(&mut self, gate: usize) -> Option<Move<'m>> {
        loop {
            let first = self.gates[gate].first(&self.entities)?;
            if !self.is_stranded(first) {
                return Some(first);
            }
        }
    }

    /// Sets aside an entity on a broken server until the repair ends, and says whether it did.
    #[inline(always)]
    fn is_stranded(&mut self, blocked: Move<'m>) -> bool {
        let is_down = self.units.get(blocked.unit as usize).is_some_and(|unit| unit.is_down);
        if is_down {
            let entity = blocked.stamp.entity;
            self.entities.move_on(entity);
            let stamp = self.entities.stamp(entity);
            self.wear_mut(blocked.unit).stranded.push(Move { stamp, ..blocked });
        }
        is_down
    }

    #[inline(always)]
    fn place_for(&self, mover: Move) -> Option<VisitId> {
        let from = self.units.get(mover.unit as usize).map_or(NONE, |unit| unit.element);
        self.first_with_room(mover.targets, mover.stamp.entity, from)
    }

    pub(super) fn try_move(&mut self, mover: Move<'m>) -> Outcome {
        if let Some(target) = self.place_for(mover) {
            return self.pass(mover.stamp.entity, mover.unit, target);
        }
        self.hold_up(mover);
        Ok(())
    }

    /// Blocks an entity, until there is room or its turn comes to overflow.
    #[inline]
    pub(super) fn hold_up(&mut self, mover: Move<'m>) {
        self.block(mover);
        if mover.targets.iter().any(|&target| self.model.visit(target).overflow.is_some()) {
            self.agenda.mark(Step::Moves).overflows.push(Keyed(mover.ticket, mover));
        }
    }

    #[inline(always)]
    fn block(&mut self, mover: Move<'m>) {
        let entity = mover.stamp.entity;
        for &target in mover.targets {
            let gate = self.gate_of(target, entity);
            self.gates[gate].add(mover, &self.entities);
            self.node(self.element_of(target)).may_be_awaited = true;
        }
        self.note(
            Happening::Blocked,
            entity,
            self.element_of(self.entities[entity].visit),
            mover.unit,
        );
    }

    /// Follows the overflows from targets that are all full, and says whether the entity got in.
    /// If not, and it `waits`, it does so for the last, or for any of those that overflow in a circle.
    pub(super) fn overflow(&mut self, mut mover: Move<'m>, waits: bool) -> Outcome<bool> {
        let (model, entity) = (self.model, mover.stamp.entity);
        self.entities.move_on(entity);
        mover.stamp = self.entities.stamp(entity);
        let mut tried = Vec::new();
        while let Some(routing) =
            mover.targets.iter().find_map(|&target| model.visit(target).overflow.as_ref())
        {
            tried.push(mover);
            // It goes elsewhere instead, so a step of its route is behind it.
            let step = mover.targets.iter().find_map(|&target| model.visit(target).step);
            self.entities[entity].step = step.unwrap_or(self.entities[entity].step);
            mover.targets = self.route(routing, entity)?;
            if let Some(target) = self.place_for(mover) {
                return self.pass(mover.stamp.entity, mover.unit, target).map(|()| true);
            }
            if let Some(circle) = tried.iter().position(|earlier| earlier.targets == mover.targets)
            {
                tried[circle + 1..].iter().filter(|_| waits).for_each(|&other| self.block(other));
                break;
            }
        }
        if waits {
            self.block(mover);
        }
        Ok(false)
    }

    #[inline(never)]
    fn pass(&mut self, entity: EntityId, unit: UnitId, target: VisitId) -> Outcome {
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
                self.units[unit as usize].aboard -= 1;
                if self.units[unit as usize].aboard == 0 {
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
        if !visit.release.is_empty() {
            self.release(entity, &visit.release);
        }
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
    pub(super) fn admit(&mut self, entity: EntityId, id: VisitId) -> Outcome<ElementId> {
        let element = self.element_of(id);
        let record = &mut self.entities[entity];
        record.visit = id;
        match &mut self.nodes[element as usize] {
            node if node.role == Role::Sink => {
                self.observer.observe(self.now, Event::Sunk { entity: record, element })
            }
            node => {
                node.inside += 1;
                self.observer.observe(self.now, Event::Entered { entity: record, element });
            }
        }
        if !PLAIN {
            let visit = self.model.visit(id);
            record.step = visit.step.unwrap_or(record.step);
            if !visit.set.is_empty() && !matches!(self.model.element(element).kind, Kind::Join) {
                self.assign(&visit.set, entity, element)?;
            }
        }
        self.measure(entity, element)?;
        Ok(element)
    }

    #[inline(always)]
    pub(super) fn measure(&mut self, entity: EntityId, element: ElementId) -> Outcome {
        if self.node(element).is_measured { self.take_measures(entity, element) } else { Ok(()) }
    }

    #[inline(never)]
    fn take_measures(&mut self, entity: EntityId, element: ElementId) -> Outcome {
        let model = self.model;
        for &measure in &model.element(element).measures {
            let definition = &model.measures[measure as usize];
            let purpose = Purpose(NONE, &definition.name);
            let value = self.evaluate(&definition.value, entity, purpose)?;
            if !value.is_finite() {
                return Err(self.out_of_range(purpose, entity, value, "finite"));
            }
            self.observer.observe(
                self.now,
                Event::Measured { entity: &self.entities[entity], measure, value },
            );
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn enter(&mut self, entity: EntityId, visit: VisitId) -> Outcome {
        self.enter_inline(entity, visit)
    }

    #[inline(always)]
    fn enter_inline(&mut self, entity: EntityId, id: VisitId) -> Outcome {
        let visit = self.model.visit(id);
        let kind = &self.model.element(visit.element).kind;
        let element = self.admit(entity, id)?;
        match kind {
            Kind::Station(station) => self.queue_up(entity, visit, Some(station)),
            Kind::Sink => self.terminate(entity, element, Fate::Completed),
            _ => self.enter_other(entity, visit, kind),
        }
    }

    #[inline(never)]
    fn enter_other(&mut self, entity: EntityId, visit: &Visit, kind: &'m Kind) -> Outcome {
        let element = visit.element;
        match kind {
            Kind::Delay => self.delay(entity, element),
            _ if PLAIN => unreachable!("a plain model has no other elements"),
            Kind::Conveyor(conveyor) => self.load_belt(entity, element, conveyor),
            Kind::Pack(_) => self.queue_up(entity, visit, None),
            Kind::Unpack => self.unpack(entity, element),
            Kind::Split(split) => self.split(entity, element, split),
            Kind::Join => self.join(entity, element),
            Kind::Assemble(assembly) => self.add_part(entity, element, assembly),
            _ => unreachable!("loading refuses a source or a resource as a destination"),
        }
    }

    #[inline(never)]
    pub(super) fn delay(&mut self, entity: EntityId, element: ElementId) -> Outcome {
        let upcoming = self.nodes[element as usize].time.take(&mut self.draws);
        let time = upcoming.map_or_else(|| self.time_of_visit(entity), Ok)?;
        let (due, ticket) = (self.grid.add(self.now, time), self.ticket());
        if due < self.calendar.time_of(self.delay_slot) {
            self.calendar.set(self.delay_slot, due);
        }
        self.delays.push(due, ticket, entity);
        Ok(())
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
