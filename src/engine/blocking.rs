//! Entities that find no room: they wait at a gate, or overflow.

use super::agenda::{Keyed, Offer, Step};
use super::gate::Move;
use super::{Engine, Event, Happening, NONE, Observer, Outcome, Role};
use crate::model::{ElementId, Kind, VisitId};

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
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
        let node = &mut self.nodes[element];
        if node.role == Role::Station {
            // It takes what a saturated source has when it chooses work.
            node.may_be_awaited = PLAIN && node.is_fed || !self.gates[element as usize].is_empty();
            return;
        }
        if let Some(bins) = &node.bins {
            bins.gates().for_each(|gate| self.wake_gate(gate));
        }
        self.model.element(element).feeders.iter().for_each(|&source| self.prompt_source(source));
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

    pub(super) fn open_gate(&mut self, gate: usize, ticket: u64) -> Outcome {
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
    pub(super) fn is_stranded(&mut self, blocked: Move<'m>) -> bool {
        let is_down = self.units.get(blocked.unit as usize).is_some_and(|unit| unit.is_down);
        if is_down {
            let entity = blocked.stamp.entity;
            self.entities.move_on(entity);
            let stamp = self.entities.stamp(entity);
            self.wear_mut(blocked.unit).stranded.push(Move { stamp, ..blocked });
        }
        is_down
    }

    /// Blocks an entity, until there is room or its turn comes to overflow.
    #[inline]
    pub(super) fn hold_up(&mut self, mover: Move<'m>) {
        self.block(mover);
        if !PLAIN
            && let Some(station) = self.units.get(mover.unit as usize).map(|unit| unit.element)
            && self.nodes[station].preempts
            && self.nodes[station].contest != NONE
        {
            // Another server is now the one to pre-empt, and its job may have what a better one needs.
            self.call(station);
        }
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
            self.turn_away(mover);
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
        } else if tried.iter().all(|earlier| earlier.targets != mover.targets) {
            self.turn_away(mover);
        }
        Ok(false)
    }

    /// It counts at the target whose overflow it takes, or else at the first.
    fn turn_away(&mut self, mover: Move) {
        let overflows = |&&target: &&VisitId| self.model.visit(target).overflow.is_some();
        let target = mover.targets.iter().find(overflows).unwrap_or(&mover.targets[0]);
        let (entity, element) = (&self.entities[mover.stamp.entity], self.element_of(*target));
        self.observer.observe(self.now, Event::TurnedAway { entity, element });
    }
}
