//! The short cuts that a plain model allows.
//!
//! Its stations serve first come, first served, with nothing to ask for. And when an event is alone
//! in its instant, the steps that follow from it can be taken as they arise, with no agenda.
//! The steps themselves are the general ones, and so is the outcome. Each function here looks up
//! what it needs once. With `SMOOTH`, nothing in the model breaks down or is blocked.

use std::hint::cold_path;

use super::agenda::{Keyed, Offer, Step};
use super::calendar::Next;
use super::entity::{Entity, EntityId};
use super::queue::Entry;
use super::unit::UnitId;
use super::{Engine, Event, Fate, Leaving, NONE, Node, Observer, Outcome, Role};
use crate::model::ElementId;

impl Node<'_> {
    /// Says whether an entity can begin at a station or a delay. If not it goes last in the queue,
    /// since nobody waits while a server is idle.
    #[inline(always)]
    fn receive(
        &mut self,
        element: ElementId,
        id: EntityId,
        entity: &mut Entity,
        now: f64,
        observer: &mut impl Observer,
    ) -> bool {
        let mut observer = observer.at(element);
        entity.visit = element;
        self.inside += 1;
        observer.observe(now, Event::Entered { entity, element });
        if self.role != Role::Station || !self.idle.is_empty() {
            return true;
        }
        observer.observe(now, Event::Queued { entity, element, change: 1 });
        self.queue.push_last(Entry::first_come(entity.stamp(id), entity.number, now));
        false
    }
}

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    /// Runs events up to `last` while each is alone in its instant. True if one has left steps on the agenda.
    pub(super) fn take_lone_events(&mut self, last: f64) -> Outcome<bool> {
        if self.is_smooth { self.run_alone::<true>(last) } else { self.run_alone::<false>(last) }
    }

    /// An event's slot is not cleared first, since it is usually set again at once.
    #[inline(never)]
    fn run_alone<const SMOOTH: bool>(&mut self, last: f64) -> Outcome<bool> {
        while self.agenda.steps == 0 {
            let Next { time, slot, owner, is_alone } = self.calendar.next();
            let is_new = time.to_bits() > self.horizon().to_bits();
            // Nothing that is taken alone can be due in an empty model.
            if !(is_alone
                && is_new
                && time.to_bits() <= last.to_bits()
                && self.watchdog.is_at_ease())
            {
                return Ok(false);
            }
            self.now = time;
            match slot.checked_sub(self.first_unit_slot) {
                // Most models have one source, which is then found without waiting for its slot.
                _ if slot == 0 => self.make_lone_arrival::<SMOOTH>(0, time)?,
                Some(unit) => self.end_lone_work::<SMOOTH>(unit, owner, time)?,
                None if (slot as usize) < self.sources.len() => {
                    self.make_further_arrival::<SMOOTH>(slot, time)?
                }
                None => self.end_lone_delay()?,
            }
        }
        Ok(true)
    }

    #[inline(never)]
    fn end_lone_delay(&mut self) -> Outcome {
        let Some(entity) = self.take_lone_timer() else { return Ok(()) };
        let delay = self.entities[entity].visit;
        let has_gone = self.send_on_at_once(entity, delay, NONE)?;
        self.node(delay).inside -= u32::from(has_gone);
        Ok(())
    }

    #[inline(never)]
    fn make_further_arrival<const SMOOTH: bool>(&mut self, source: ElementId, now: f64) -> Outcome {
        self.make_lone_arrival::<SMOOTH>(source, now)
    }

    #[inline(always)]
    fn make_lone_arrival<const SMOOTH: bool>(&mut self, source: ElementId, now: f64) -> Outcome {
        let supply = &mut self.sources[source];
        let target = supply.only_target;
        if supply.allowance <= supply.in_reserve {
            cold_path();
            return self.run_lone_source(source);
        }
        supply.allowance -= 1;
        if let Some(gap) = supply.gap.take(&mut self.draws) {
            self.calendar.set(source, now + gap);
        } else if !self.expect_next_arrival(source)? {
            return Ok(());
        }
        let Some((id, entity)) = self.entities.add_arrival(source, now) else {
            return Err(self.too_many());
        };
        self.observer.observe(now, Event::Created { entity });
        self.observer.observe(now, Event::Arrived { entity, source, row: None });
        let Some(node) = self
            .nodes
            .get_mut(target as usize)
            .filter(|node| node.role != Role::Sink && (SMOOTH || node.has_room()))
        else {
            return self.route_arrival(source, id);
        };
        if node.receive(target, id, entity, now, &mut self.observer) {
            self.begin_visit::<SMOOTH>(id, target, now)?;
        }
        Ok(())
    }

    /// Says whether the present arrival is the only one due. If not, it has been made with the others.
    #[cold]
    #[inline(never)]
    fn expect_next_arrival(&mut self, source: ElementId) -> Outcome<bool> {
        let next = self.next_arrival(source, self.now)?;
        if next <= self.horizon() {
            self.supply(source).allowance += 1;
            return self.make_all_arrivals(source, Some(next)).map(|()| false);
        }
        self.expect_arrival(source, next);
        Ok(true)
    }

    #[cold]
    #[inline(never)]
    fn route_arrival(&mut self, source: ElementId, entity: EntityId) -> Outcome {
        let targets = self.route(&self.model.visit(source).to, entity)?;
        match self.first_with_room(targets, entity, NONE) {
            Some(target) => self.enter_at_once(entity, target),
            None => self.find_no_room(source, entity, targets),
        }
    }

    /// Brings an entity into an element that has room, and says whether it has begun there.
    #[inline(always)]
    pub(super) fn bring_to<const SMOOTH: bool>(
        &mut self,
        element: ElementId,
        id: EntityId,
        now: f64,
    ) -> Outcome<bool> {
        let node = &mut self.nodes[element];
        if node.role == Role::Sink {
            let entity = &self.entities.remove(id);
            let (attributes, fate, is_from_source) = (&[], Fate::Completed, true);
            self.observer.observe(now, Event::Sunk { entity, element });
            self.observer.observe(
                now,
                Event::Terminated { entity, attributes, element, fate, is_from_source },
            );
            return Ok(false);
        }
        let begins = node.receive(element, id, &mut self.entities[id], now, &mut self.observer);
        if begins {
            self.begin_visit::<SMOOTH>(id, element, now)?;
        }
        Ok(begins)
    }

    /// Says whether the entity has gone. The place that it had is left to the caller to free.
    #[inline(always)]
    pub(super) fn send_on_at_once(
        &mut self,
        entity: EntityId,
        from: ElementId,
        unit: UnitId,
    ) -> Outcome<bool> {
        let targets = match self.take_upcoming_target(from) {
            Some(target) => target,
            None => self.route(&self.model.visit(from).to, entity)?,
        };
        match self.first_with_room(targets, entity, from) {
            Some(target) if target != from => {
                self.move_at_once(entity, from, target).map(|()| true)
            }
            target => {
                let mover = self.new_move(entity, unit, targets);
                match target {
                    // Going back to its own element takes a whole round.
                    Some(_) => self
                        .agenda
                        .mark(Step::Moves)
                        .offers
                        .push(Keyed(mover.ticket, Offer::Again(mover))),
                    None => self.hold_up(mover),
                }
                Ok(false)
            }
        }
    }

    #[inline(always)]
    pub(super) fn move_at_once(&mut self, id: EntityId, from: ElementId, to: ElementId) -> Outcome {
        self.observer.observe(
            self.now,
            Event::Left { entity: &self.entities[id], element: from, how: Leaving::Passed },
        );
        self.enter_at_once(id, to)
    }

    #[inline(always)]
    fn enter_at_once(&mut self, id: EntityId, element: ElementId) -> Outcome {
        self.measure(id, element)?;
        self.bring_to::<false>(element, id, self.now).map(drop)
    }

    /// Starts an entity's work on an idle server, or its delay.
    #[inline(always)]
    fn begin_visit<const SMOOTH: bool>(
        &mut self,
        entity: EntityId,
        element: ElementId,
        now: f64,
    ) -> Outcome {
        match self.take_idle(element) {
            Some(unit) => self.start_plainly::<SMOOTH>(entity, element, unit, None, now),
            None => self.delay(entity, element),
        }
    }
}
