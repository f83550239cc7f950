//! The short cuts that a plain model allows.
//!
//! Its stations serve first come, first served, with nothing to ask for. And when an event is alone
//! in its instant, the steps that follow from it can be taken as they arise, with no agenda.
//! The steps themselves are the general ones, and so is the outcome. Each function here looks up
//! what it needs once. With `SMOOTH`, nothing in the model breaks down or is blocked.

use std::hint::cold_path;

use super::agenda::{Alarm, End, Keyed, Offer, Step};
use super::calendar::Next;
use super::draws::Draws;
use super::entity::{Entity, EntityId};
use super::queue::Entry;
use super::unit::{Activity, Unit, UnitId};
use super::{Engine, Event, Fate, Happening, Leaving, NONE, Node, Observer, Outcome, Role};
use crate::model::ElementId;

/// What is left to do for an entity that has come into an element.
#[derive(Clone, Copy, PartialEq)]
enum Reception {
    Queued,
    Sunk,
    /// It can start at a station, or begin a delay.
    Begins,
}

/// Work whose end is on the calendar, but that has yet to be reported.
struct Scheduled {
    entity: EntityId,
    /// When the entity joined the queue, if it did.
    joined: Option<f64>,
    length: f64,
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
        if self.role != Role::Station || !self.idle.is_empty() {
            return Reception::Begins;
        }
        observer.observe(now, Event::Queued { entity, element, change: 1 });
        self.queue.push_last(Entry::first_come(entity.stamp(id), entity.number, now));
        Reception::Queued
    }

    /// Gives a server whose entity is leaving the next in the queue, whose time may be at hand.
    #[inline(always)]
    fn hand_over(
        &mut self,
        unit: &mut Unit,
        ticket: u64,
        draws: &mut Draws,
    ) -> Option<(Entry, Option<f64>)> {
        self.inside -= 1;
        let entry = self.queue.pop_plain()?;
        (unit.job.entity, unit.ticket) = (entry.stamp.entity, ticket);
        Some((entry, self.time.take(draws)))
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
                Some(unit) => self.end_lone_work::<SMOOTH>(unit, owner, time)?,
                None if (slot as usize) < self.sources.len() => {
                    self.make_lone_arrival::<SMOOTH>(slot, time)?
                }
                None => self.end_lone_delay(slot)?,
            }
        }
        Ok(true)
    }

    #[inline(never)]
    fn end_lone_delay(&mut self, slot: u32) -> Outcome {
        if let Some(timer) = self.delays.pop(|entity| self.entities.fetch(entity)) {
            let next = self.delays.next_time();
            if next > self.horizon() {
                self.calendar.set(slot, next);
                let delay = self.entities[timer.entity].visit;
                let has_gone = self.send_on_at_once(timer.entity, delay, NONE)?;
                self.node(delay).inside -= u32::from(has_gone);
                return Ok(());
            }
            self.agenda.mark(Step::Ends).ends.push(Keyed(timer.ticket, End::Delay(timer.entity)));
        }
        self.collect(slot);
        Ok(())
    }

    #[inline(always)]
    fn make_lone_arrival<const SMOOTH: bool>(&mut self, source: ElementId, now: f64) -> Outcome {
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
        let Some(node) =
            self.nodes.get_mut(target as usize).filter(|node| SMOOTH || node.has_room())
        else {
            return self.route_arrival(source, id);
        };
        let reception = node.receive(target, id, entity, now, &mut self.observer);
        self.follow_up::<SMOOTH>(reception, id, target, now)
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
    fn end_lone_work<const SMOOTH: bool>(
        &mut self,
        server: UnitId,
        element: ElementId,
        now: f64,
    ) -> Outcome {
        let unit = &mut self.units[server as usize];
        let (id, target) = (unit.job.entity, unit.only_target);
        // A smooth model's server is marked as stopped only if it turns out to stop.
        let is_failing = !SMOOTH && unit.finish(now, self.grid);
        let has_room = || self.nodes.get(target as usize).is_some_and(Node::has_room);
        if !if SMOOTH { target != NONE } else { has_room() && !is_failing } {
            cold_path();
            let is_failing = if SMOOTH { unit.finish(now, self.grid) } else { is_failing };
            return self.route_from_server(element, server, is_failing);
        }
        let (entity, mut observer) = (&self.entities[id], self.observer.at(element));
        unit.report_work(entity, now, &mut observer);
        observer.observe(now, Event::Left { entity, element, how: Leaving::Passed });
        drop(observer);
        // This comes early, so that the next event is known by the time the processor gets to it.
        self.tickets += 1;
        let Some((entry, time)) =
            self.nodes[element as usize].hand_over(unit, self.tickets, &mut self.draws)
        else {
            self.calendar.clear(self.first_unit_slot + server);
            self.bring_to::<SMOOTH>(target, id, now)?;
            return self.go_on::<true, SMOOTH>(None, server, element, now);
        };
        let next =
            self.schedule(time, entry.stamp.entity, element, server, Some(entry.joined()), now)?;
        if self.bring_to::<SMOOTH>(target, id, now)? == Reception::Begins {
            // The leaver's work began before this server's next.
            self.units[server as usize].ticket = self.ticket();
        }
        self.go_on::<true, SMOOTH>(Some(next), server, element, now)
    }

    /// Brings an entity into an element that has room.
    #[inline(always)]
    fn bring_to<const SMOOTH: bool>(
        &mut self,
        element: ElementId,
        id: EntityId,
        now: f64,
    ) -> Outcome<Reception> {
        let (node, entity) = (&mut self.nodes[element as usize], &mut self.entities[id]);
        let reception = node.receive(element, id, entity, now, &mut self.observer);
        self.follow_up::<SMOOTH>(reception, id, element, now).map(|()| reception)
    }

    #[inline(never)]
    fn route_from_server(
        &mut self,
        station: ElementId,
        server: UnitId,
        is_failing: bool,
    ) -> Outcome {
        let entity = self.units[server as usize].job.entity;
        self.units[server as usize].report_work(
            &self.entities[entity],
            self.now,
            &mut self.observer,
        );
        if is_failing {
            self.ring(Alarm::Inspect(server));
            self.send_on(entity, server);
        } else if self.send_on_at_once(entity, station, server)? {
            return self.take_next::<true>(server, station);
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
        self.bring_to::<false>(element, id, self.now).map(drop)
    }

    #[inline(always)]
    fn follow_up<const SMOOTH: bool>(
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
                Some(unit) => self.start_plainly::<SMOOTH>(entity, element, unit, None, now)?,
                None => self.delay(entity, element)?,
            },
        }
        Ok(())
    }

    /// For a server whose entity has gone.
    #[inline(always)]
    fn take_next<const IS_FIRST: bool>(&mut self, server: UnitId, station: ElementId) -> Outcome {
        let (ticket, unit) = (self.ticket(), &mut self.units[server as usize]);
        let next = match self.nodes[station as usize].hand_over(unit, ticket, &mut self.draws) {
            Some((entry, time)) => Some(self.schedule(
                time,
                entry.stamp.entity,
                station,
                server,
                Some(entry.joined()),
                self.now,
            )?),
            None => {
                self.calendar.clear(self.first_unit_slot + server);
                None
            }
        };
        self.go_on::<IS_FIRST, false>(next, server, station, self.now)
    }

    /// Starts that work, or leaves the server idle. With `IS_FIRST`, its last work has only just
    /// ended, and what follows from the freed place is done too.
    #[inline(always)]
    fn go_on<const IS_FIRST: bool, const SMOOTH: bool>(
        &mut self,
        next: Option<Scheduled>,
        server: UnitId,
        station: ElementId,
        now: f64,
    ) -> Outcome {
        match next {
            Some(work) => self.begin::<IS_FIRST, SMOOTH>(work, station, server, now),
            None => {
                let unit = self.unit(server);
                (unit.activity, unit.job.effort.is_running) = (Activity::Empty, false);
                self.list_as_idle(server);
            }
        }
        if IS_FIRST && !SMOOTH && self.node(station).may_be_awaited {
            self.refill(station)
        } else {
            Ok(())
        }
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
            self.take_next::<false>(first.unit, upstream)?;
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
            let Some(source) = self.first_offer(station) else { return Ok(false) };
            let entity = self.bring_forth(source)?;
            self.admit(entity, station)?;
            (entity, None)
        };
        let unit = self.take_idle(station).unwrap_or(NONE);
        self.start_plainly::<false>(entity, station, unit, joined, self.now).map(|()| true)
    }

    /// `joined` is when the entity joined the queue, if it did.
    #[inline(always)]
    fn start_plainly<const SMOOTH: bool>(
        &mut self,
        id: EntityId,
        element: ElementId,
        server: UnitId,
        joined: Option<f64>,
        now: f64,
    ) -> Outcome {
        let time = self.nodes[element as usize].time.take(&mut self.draws);
        let work = self.schedule(time, id, element, server, joined, now)?;
        let (ticket, unit) = (self.ticket(), &mut self.units[server as usize]);
        (unit.job.entity, unit.ticket) = (id, ticket);
        self.begin::<false, SMOOTH>(work, element, server, now);
        Ok(())
    }

    #[inline(always)]
    fn schedule(
        &mut self,
        time: Option<f64>,
        entity: EntityId,
        station: ElementId,
        server: UnitId,
        joined: Option<f64>,
        now: f64,
    ) -> Outcome<Scheduled> {
        let (length, end) = match time {
            Some(length) => (length, now + length),
            None => {
                cold_path();
                let length = self.time_of_visit(entity)?;
                (length, self.grid.add(now, length))
            }
        };
        self.calendar.set_for(station, self.first_unit_slot + server, end);
        Ok(Scheduled { entity, joined, length })
    }

    /// With `GOES_ON`, the server's last work was reported at this instant.
    #[inline(always)]
    fn begin<const GOES_ON: bool, const SMOOTH: bool>(
        &mut self,
        Scheduled { entity: id, joined, length }: Scheduled,
        element: ElementId,
        server: UnitId,
        now: f64,
    ) {
        let number = self.units.get(server as usize).map(|unit| unit.number);
        let (entity, mut observer) = (&mut self.entities[id], self.observer.at(element));
        entity.end_wait(now, joined.unwrap_or(now));
        if joined.is_some() {
            observer.observe(now, Event::Queued { entity, element, change: -1 });
        }
        observer.observe(now, Event::Served { entity, element, server: number });
        let (happening, entity) = (Happening::WorkBegan, Some(&*entity));
        observer.observe(now, Event::Happened { happening, entity, element, server: number });
        if SMOOTH && GOES_ON {
            return;
        }
        let unit = &mut self.units[server as usize];
        if !GOES_ON {
            unit.account(now, &mut observer);
        }
        drop(observer);
        if SMOOTH {
            // Work that nothing can interrupt needs no record of what is left.
            (unit.activity, unit.job.effort.is_running) = (Activity::Work, true);
        } else {
            unit.job.effort.length = Some(length);
            let fails_at = unit.run(Activity::Work, length, now, self.grid);
            self.expect_wear(server, fails_at);
        }
    }
}
