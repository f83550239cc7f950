//! The short cuts that a plain model allows.
//!
//! Its stations serve first come, first served, with nothing to ask for. And when an event is alone
//! in its instant, the steps that follow from it can be taken as they arise, with no agenda.
//! The steps themselves are the general ones, and so is the outcome. Each function here looks up
//! what it needs once, since looking things up is most of the cost of an event.

use std::hint::cold_path;

use super::agenda::{Alarm, Keyed, Offer, Step};
use super::entity::{Entity, EntityId};
use super::queue::Entry;
use super::unit::{Activity, UnitId};
use super::{Engine, Event, Fate, Happening, Leaving, NONE, Node, Observer, Outcome, Role};
use crate::model::ElementId;

/// What is left to do for an entity that has come into an element.
enum Reception {
    Queued,
    Sunk,
    /// It can start at a station, or begin a delay.
    Begins,
}

impl Node<'_> {
    /// Nobody waits while a server is idle, so an entity either begins or goes last in the queue.
    #[inline(always)]
    fn receive(
        &mut self,
        element: ElementId,
        id: EntityId,
        entity: &mut Entity,
        now: f64,
        observer: &mut impl Observer,
    ) -> Reception {
        if self.role == Role::Sink {
            observer.observe(now, Event::Sunk { entity, element });
            observer.observe(
                now,
                Event::Terminated {
                    entity,
                    attributes: &[],
                    element,
                    fate: Fate::Completed,
                    is_from_source: true,
                },
            );
            return Reception::Sunk;
        }
        let mut observer = observer.at(element);
        entity.visit = element;
        self.inside += 1;
        observer.observe(now, Event::Entered { entity, element });
        if !(self.idle.is_empty() && self.role == Role::Station) {
            return Reception::Begins;
        }
        observer.observe(now, Event::Queued { entity, element, change: 1 });
        self.queue.push_last(Entry::first_come(entity.stamp(id), entity.number, now));
        Reception::Queued
    }
}

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    #[inline(always)]
    pub(super) fn make_lone_arrival(&mut self, source: ElementId, now: f64) -> Outcome {
        let supply = &mut self.sources[source as usize];
        let target = supply.only_target;
        if supply.allowance <= supply.in_reserve {
            cold_path();
            self.collect(source);
            return Ok(());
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
        self.observer.observe(now, Event::Arrived { entity, source });
        let Some(node) = self.nodes.get_mut(target as usize).filter(|node| node.has_room()) else {
            return self.route_arrival(source, id);
        };
        let reception = node.receive(target, id, entity, now, &mut self.observer);
        self.follow_up(reception, id, target, now)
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

    #[inline(always)]
    pub(super) fn end_lone_work(&mut self, server: UnitId, now: f64) -> Outcome {
        let unit = &mut self.units[server as usize];
        let (element, id, target) = (unit.element, unit.job.entity, unit.only_target);
        let (entity, mut observer) = (&mut self.entities[id], self.observer.at(element));
        unit.account_for_work(now, &mut observer);
        observer.observe(
            now,
            Event::Happened {
                happening: Happening::WorkEnded,
                entity: Some(entity),
                element,
                server: Some(unit.number),
            },
        );
        let is_failing = unit.finish(now, self.grid, 1);
        let node = match self.nodes.get_mut(target as usize) {
            Some(node) if node.has_room() && !is_failing => node,
            _ => {
                cold_path();
                drop(observer);
                return self.route_from_server(id, element, server, is_failing);
            }
        };
        observer.observe(now, Event::Left { entity, element, how: Leaving::Passed });
        drop(observer);
        let reception = node.receive(target, id, entity, now, &mut self.observer);
        self.follow_up(reception, id, target, now)?;
        self.take_next::<true>(server, element, now)
    }

    #[inline(never)]
    fn route_from_server(
        &mut self,
        entity: EntityId,
        station: ElementId,
        server: UnitId,
        is_failing: bool,
    ) -> Outcome {
        if is_failing {
            self.ring(Alarm::Inspect(server));
            self.send_on(entity, server);
        } else if self.send_on_at_once(entity, station, server)? {
            return self.take_next::<true>(server, station, self.now);
        }
        self.calendar.clear(self.first_unit_slot + server);
        Ok(())
    }

    /// Says whether the entity has gone. The place that it had is left to the caller to free.
    #[inline(always)]
    pub(super) fn send_on_at_once(
        &mut self,
        entity: EntityId,
        from: ElementId,
        unit: UnitId,
    ) -> Outcome<bool> {
        let targets = self.route(&self.model.visit(from).to, entity)?;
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
    fn move_at_once(&mut self, id: EntityId, from: ElementId, to: ElementId) -> Outcome {
        self.observer.observe(
            self.now,
            Event::Left { entity: &self.entities[id], element: from, how: Leaving::Passed },
        );
        self.enter_at_once(id, to)
    }

    #[inline(always)]
    fn enter_at_once(&mut self, id: EntityId, element: ElementId) -> Outcome {
        self.measure(id, element)?;
        let reception = self.nodes[element as usize].receive(
            element,
            id,
            &mut self.entities[id],
            self.now,
            &mut self.observer,
        );
        self.follow_up(reception, id, element, self.now)
    }

    #[inline(always)]
    fn follow_up(
        &mut self,
        reception: Reception,
        entity: EntityId,
        element: ElementId,
        now: f64,
    ) -> Outcome {
        match reception {
            Reception::Queued => {}
            Reception::Sunk => self.entities.remove(entity),
            Reception::Begins => match self.take_idle(element) {
                Some(unit) => self.start_plainly(entity, element, unit, None, now)?,
                None => self.delay(entity, element)?,
            },
        }
        Ok(())
    }

    /// Gives a server whose entity has left the next in the queue, if there is one. With `IS_FIRST`,
    /// its work has only just ended, and what follows from the freed place is done too.
    #[inline(always)]
    fn take_next<const IS_FIRST: bool>(
        &mut self,
        unit: UnitId,
        station: ElementId,
        now: f64,
    ) -> Outcome {
        let node = &mut self.nodes[station as usize];
        let is_awaited = node.may_be_awaited;
        node.inside -= 1;
        if let Some(entry) = node.queue.pop_plain() {
            let time = node.time.take(&mut self.draws);
            self.start_for(time, entry.stamp.entity, station, unit, Some(entry.joined()), now)?;
        } else {
            if IS_FIRST {
                self.calendar.clear(self.first_unit_slot + unit);
            }
            self.unit(unit).activity = Activity::Empty;
            self.list_as_idle(unit);
        }
        if IS_FIRST && is_awaited { self.refill(station) } else { Ok(()) }
    }

    /// Fills the place that has been freed at a station, and so on up a blocked line.
    #[inline(never)]
    fn refill(&mut self, mut station: ElementId) -> Outcome {
        while let Some(first) = self.first_at_gate(station as usize)
            && self.node(station).has_room()
        {
            let entity = first.stamp.entity;
            let upstream = self.entities[entity].visit;
            self.gates[station as usize].remove_first();
            self.entities.move_on(entity);
            self.move_at_once(entity, upstream, station)?;
            self.node(station).may_be_awaited = !self.gates[station as usize].is_empty()
                || !self.model.element(station).feeders.is_empty();
            if first.unit == NONE {
                self.node(upstream).inside -= 1;
                return Ok(());
            }
            self.take_next::<false>(first.unit, upstream, self.now)?;
            station = upstream;
        }
        if self.model.element(station).feeders.is_empty() {
            Ok(())
        } else {
            self.serve_plainly(station).map(drop)
        }
    }

    /// Starts the next entity on the longest idle server, and says whether there were both.
    #[inline(never)]
    pub(super) fn serve_plainly(&mut self, station: ElementId) -> Outcome<bool> {
        if self.node(station).idle.is_empty() {
            return Ok(false);
        }
        let (entity, joined) = if let Some(entry) = self.node(station).queue.pop_plain() {
            (entry.stamp.entity, Some(entry.joined()))
        } else {
            let feeders = &self.model.element(station).feeders;
            let Some(&source) =
                feeders.iter().find(|&&source| self.offered_by(source, station).is_some())
            else {
                return Ok(false);
            };
            let entity = self.bring_forth(source)?;
            self.admit(entity, station)?;
            (entity, None)
        };
        let unit = self.take_idle(station).unwrap_or(NONE);
        self.start_plainly(entity, station, unit, joined, self.now).map(|()| true)
    }

    /// `joined` is when the entity joined the queue, if it did.
    #[inline(always)]
    fn start_plainly(
        &mut self,
        id: EntityId,
        element: ElementId,
        server: UnitId,
        joined: Option<f64>,
        now: f64,
    ) -> Outcome {
        let time = self.nodes[element as usize].time.take(&mut self.draws);
        self.start_for(time, id, element, server, joined, now)
    }

    /// `time` is the length of the work, if that was at hand.
    #[inline(always)]
    fn start_for(
        &mut self,
        time: Option<f64>,
        id: EntityId,
        element: ElementId,
        server: UnitId,
        joined: Option<f64>,
        now: f64,
    ) -> Outcome {
        let (length, end) = match time {
            Some(length) => (length, now + length),
            None => {
                cold_path();
                let length = self.time_at(element, id)?;
                (length, self.grid.add(now, length))
            }
        };
        self.calendar.set(self.first_unit_slot + server, end);
        let ticket = self.ticket();
        let (entity, unit, mut observer) =
            (&mut self.entities[id], &mut self.units[server as usize], self.observer.at(element));
        entity.end_wait(now, joined.unwrap_or(now));
        if joined.is_some() {
            observer.observe(now, Event::Queued { entity, element, change: -1 });
        }
        observer.observe(now, Event::Served { entity, element, server: Some(unit.number) });
        observer.observe(
            now,
            Event::Happened {
                happening: Happening::WorkBegan,
                entity: Some(entity),
                element,
                server: Some(unit.number),
            },
        );
        unit.account(now, &mut observer);
        drop(observer);
        (unit.job.entity, unit.job.effort.length, unit.ticket) = (id, Some(length), ticket);
        let fails_at = unit.run(Activity::Work, length, now, self.grid);
        self.expect_wear(server, fails_at);
        Ok(())
    }

    /// The time of a visit to a station or a delay.
    #[inline(always)]
    pub(super) fn plain_time(&mut self, element: ElementId, entity: EntityId) -> Outcome<f64> {
        self.nodes[element as usize]
            .time
            .take(&mut self.draws)
            .map_or_else(|| self.time_at(element, entity), Ok)
    }
}
