//! The [short cuts](super::plain) for a server that ends one job and starts the next.

use std::hint::cold_path;

use super::agenda::Alarm;
use super::draws::Draws;
use super::entity::EntityId;
use super::queue::Entry;
use super::unit::{Activity, Unit, UnitId};
use super::{Engine, Event, Happening, Leaving, NONE, Node, Observer, Outcome};
use crate::model::ElementId;

/// Work whose end is on the calendar, but that has yet to be reported.
struct Scheduled {
    entity: EntityId,
    /// When the entity joined the queue, if it did.
    joined: Option<f64>,
    length: f64,
}

impl Node<'_> {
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

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    #[inline(always)]
    pub(super) fn end_lone_work<const SMOOTH: bool>(
        &mut self,
        server: UnitId,
        element: ElementId,
        now: f64,
    ) -> Outcome {
        match self.units[server].only_target {
            NONE => {
                cold_path();
                self.end_work_with_choice::<SMOOTH>(server, element, now)
            }
            target => self.end_work_for::<SMOOTH>(target, server, element, now, |_| ()),
        }
    }

    #[inline(never)]
    fn end_work_with_choice<const SMOOTH: bool>(
        &mut self,
        server: UnitId,
        element: ElementId,
        now: f64,
    ) -> Outcome {
        match self.node(element).upcoming_targets.last().copied() {
            Some(target) if target != element && !self.node(target).is_measured => {
                let take = |engine: &mut Self| _ = engine.take_upcoming_target(element);
                self.end_work_for::<SMOOTH>(target, server, element, now, take)
            }
            _ => {
                let is_failing = self.units[server].finish(now, self.grid);
                self.route_from_server(element, server, is_failing)
            }
        }
    }

    /// `settle` is called once it is certain that the entity goes straight on to the target.
    #[inline(always)]
    fn end_work_for<const SMOOTH: bool>(
        &mut self,
        target: ElementId,
        server: UnitId,
        element: ElementId,
        now: f64,
        settle: impl FnOnce(&mut Self),
    ) -> Outcome {
        // A smooth model's server is marked as stopped only if it turns out to stop.
        if !SMOOTH {
            let is_failing = self.units[server].finish(now, self.grid);
            if is_failing || !self.node(target).has_room() {
                cold_path();
                return self.route_from_server(element, server, is_failing);
            }
        }
        settle(self);
        let unit = &mut self.units[server];
        let id = unit.job.entity;
        let (entity, mut observer) = (&self.entities[id], self.observer.at(element));
        unit.report_work(entity, now, &mut observer);
        observer.observe(now, Event::Left { entity, element, how: Leaving::Passed });
        drop(observer);
        // This comes early, so that the next event is known by the time the processor gets to it.
        let Some((entry, time)) =
            self.nodes[element].hand_over(unit, self.tickets.issue(), &mut self.draws)
        else {
            self.calendar.clear(self.first_unit_slot + server);
            self.bring_to::<SMOOTH>(target, id, now)?;
            return self.go_on::<true, SMOOTH>(None, server, element, now);
        };
        let next =
            self.schedule(time, entry.stamp.entity, element, server, Some(entry.joined()), now)?;
        if self.bring_to::<SMOOTH>(target, id, now)? {
            // The leaver's work began before this server's next.
            self.units[server].ticket = self.tickets.issue();
        }
        self.go_on::<true, SMOOTH>(Some(next), server, element, now)
    }

    #[inline(never)]
    fn route_from_server(
        &mut self,
        station: ElementId,
        server: UnitId,
        is_failing: bool,
    ) -> Outcome {
        let entity = self.units[server].job.entity;
        self.units[server].report_work(&self.entities[entity], self.now, &mut self.observer);
        if is_failing {
            self.ring(Alarm::Inspect(server));
            self.send_on(entity, server);
        } else if self.send_on_at_once(entity, station, server)? {
            return self.take_next::<true>(server, station);
        }
        self.calendar.clear(self.first_unit_slot + server);
        Ok(())
    }

    /// For a server whose entity has gone.
    #[inline(always)]
    fn take_next<const IS_FIRST: bool>(&mut self, server: UnitId, station: ElementId) -> Outcome {
        let (ticket, unit) = (self.tickets.issue(), &mut self.units[server]);
        let next = match self.nodes[station].hand_over(unit, ticket, &mut self.draws) {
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
            Some(work) => self.begin_plainly::<IS_FIRST, SMOOTH>(work, station, server, now),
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
    pub(super) fn start_plainly<const SMOOTH: bool>(
        &mut self,
        id: EntityId,
        element: ElementId,
        server: UnitId,
        joined: Option<f64>,
        now: f64,
    ) -> Outcome {
        let time = self.nodes[element].time.take(&mut self.draws);
        let work = self.schedule(time, id, element, server, joined, now)?;
        let (ticket, unit) = (self.tickets.issue(), &mut self.units[server]);
        (unit.job.entity, unit.ticket) = (id, ticket);
        self.begin_plainly::<false, SMOOTH>(work, element, server, now);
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
    fn begin_plainly<const GOES_ON: bool, const SMOOTH: bool>(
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
        let unit = &mut self.units[server];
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
