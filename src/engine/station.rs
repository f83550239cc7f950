//! Servers choosing, starting and ending work.

use super::agenda::Step;
use super::effort::EffortId;
use super::entity::EntityId;
use super::fault::Purpose;
use super::queue::{DISPLACED, Entry};
use super::ranked::ordered;
use super::unit::{Activity, Job, Unit, UnitId};
use super::{Engine, Happening, NONE, Observer, Outcome};
use crate::expr::Expr;
use crate::model::{ElementId, Interrupted, Need, SetupTime, Station, Visit, VisitId};

/// A start that a station could make, if the resources are there.
#[derive(Clone, Copy)]
pub struct Start {
    pub station: ElementId,
    /// Idle, or the one to pre-empt.
    pub server: UnitId,
    pub entity: EntityId,
    pub visit: VisitId,
    pub from: Waiter,
}

#[derive(Clone, Copy)]
pub enum Waiter {
    Queue(Entry),
    /// The entity that a saturated source would make next.
    Source(ElementId),
}

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    /// Puts an element on the agenda to choose work, if it may have any.
    #[inline(always)]
    pub(super) fn call(&mut self, id: ElementId) {
        let node = &mut self.nodes[id as usize];
        if !PLAIN && node.contest != NONE {
            let contest = node.contest;
            return self.call_contest(contest);
        }
        if node.could_start() && !std::mem::replace(&mut node.is_called, true) {
            let ticket =
                node.idle.front().map_or(u64::MAX, |&unit| self.units[unit as usize].ticket);
            self.agenda.mark(Step::Choices).stations.push((ticket, id));
        }
    }

    /// Lets one server of a station that needs no resources choose.
    #[inline(always)]
    pub(super) fn answer_call(&mut self, id: ElementId) -> Outcome {
        let node = &mut self.nodes[id as usize];
        node.is_called = false;
        let has_started = if PLAIN {
            self.serve_plainly(id)?
        } else if node.serves_in_order && !node.idle.is_empty() {
            let first = node.queue.first(0, &self.entities);
            match (first, if node.is_fed { self.first_offer(id) } else { None }) {
                (None, None) => false,
                (Some(entry), None) => self.seat(id, entry, &[]).map(|()| true)?,
                (None, Some(source)) if self.model.element(id).feeders.len() == 1 => {
                    self.feed(source, id).map(|()| true)?
                }
                _ => self.make_best_start(id)?,
            }
        } else {
            self.make_best_start(id)?
        };
        if has_started {
            self.call(id);
            self.count_step()?;
        }
        Ok(())
    }

    #[inline(never)]
    fn make_best_start(&mut self, id: ElementId) -> Outcome<bool> {
        Ok(self.list_starts(id)? && self.start(self.agenda.starts[0], &[]).map(|()| true)?)
    }

    /// Whether a station could make any starts. If so they are on the agenda, in its own order: at
    /// most one for each lane and saturated source.
    #[inline(always)]
    pub(super) fn list_starts(&mut self, id: ElementId) -> Outcome<bool> {
        let node = &self.nodes[id as usize];
        if !if node.idle.is_empty() { node.makes_way } else { node.has_work() } {
            return Ok(false);
        }
        self.agenda.starts.clear();
        self.find_starts(id)?;
        Ok(!self.agenda.starts.is_empty())
    }

    #[inline(never)]
    fn find_starts(&mut self, id: ElementId) -> Outcome {
        let element = self.model.element(id);
        let Some(station) = element.kind.station() else { return Ok(()) };
        if station.is_task && self.node(id).idle.is_empty() {
            self.add_unit(id, &[]);
        }
        let idle = self.node(id).idle.front().copied();
        let Some(server) = idle.or_else(|| self.victims(id, station).max().map(|(.., unit)| unit))
        else {
            return Ok(());
        };
        let to_beat = if idle.is_some() {
            u64::MAX
        } else {
            ordered(self.units[server as usize].job.effort.priority)
        };
        self.rerank(id, station, server)?;
        for lane in 0..station.lanes.len() as u32 {
            if let Some(entry) = self.nodes[id as usize]
                .queue
                .first(lane, &self.entities)
                .filter(|entry| entry.priority < to_beat)
            {
                let entity = entry.stamp.entity;
                self.agenda.starts.push(Start {
                    station: id,
                    server,
                    entity,
                    visit: self.entities[entity].visit,
                    from: Waiter::Queue(entry),
                });
            }
        }
        // One who has come in for the empty server keeps that place.
        let node = &self.nodes[id as usize];
        let has_place = node.queue.waiting == 0
            || node.has_room() && !station.is_task
            || node.queue.waiting < node.places
            || station.batch.is_some();
        for &source in element.feeders.iter().filter(|_| idle.is_some() && has_place) {
            if let Some((entity, visit)) = self.offered_by(source, id) {
                self.agenda.starts.push(Start {
                    station: id,
                    server,
                    entity,
                    visit,
                    from: Waiter::Source(source),
                });
            }
        }
        if self.agenda.starts.len() > 1 {
            self.agenda.starts.sort_by_key(|start| match start.from {
                Waiter::Queue(entry) => (entry.priority, false, Some(entry)),
                Waiter::Source(_) => {
                    (ordered(self.entities.priority.get(start.entity)), true, None)
                }
            });
        }
        Ok(())
    }

    /// The servers that could be pre-empted. The greatest has the worst priority and started last.
    fn victims(
        &self,
        id: ElementId,
        station: &Station,
    ) -> impl Iterator<Item = (u64, u64, UnitId)> {
        let units = if station.staffing.preempt.is_some() {
            &self.nodes[id as usize].units[..]
        } else {
            &[]
        };
        let units = units
            .iter()
            .map(|&id| (id, &self.units[id as usize]))
            .filter(|(_, unit)| unit.has_unfinished_work() && unit.is_available());
        units.map(|(id, unit)| (ordered(unit.job.effort.priority), unit.ticket, id))
    }

    /// Whether a station whose waiting places are full has room all the same, for one who could start at once.
    pub(super) fn station_has_room(
        &self,
        visit: VisitId,
        station: &Station,
        entity: EntityId,
    ) -> bool {
        let id = self.element_of(visit);
        let node = &self.nodes[id as usize];
        let servers = if station.is_task {
            self.task_openings(visit)
        } else {
            let priority = ordered(self.entities.priority.get(entity));
            let worse =
                self.victims(id, station).filter(|victim| victim.0 > priority).count() as u32;
            (node.idle.len() as u32).saturating_sub(node.queue.displaced) + worse
        };
        node.queue.waiting < node.places + servers
    }

    /// How many jobs a station is about to start, and how many entities those are.
    pub(super) fn about_to_start(&self, id: ElementId, station: &Station) -> (u32, u32) {
        let node = &self.nodes[id as usize];
        let jobs = if station.competes {
            self.forecast_grants(id, &mut Vec::new())
        } else {
            let jobs =
                (0..station.lanes.len() as u32).map(|lane| node.queue.jobs_in(lane)).sum::<u32>();
            if station.is_task { jobs } else { jobs.min(node.idle.len() as u32) }
        };
        let most = station.batch.as_ref().map_or(1, |batch| batch.max);
        (jobs, jobs.saturating_mul(most).min(node.queue.waiting + node.queue.displaced))
    }

    /// What must be taken together with the server: any units to hold, and the needs of the first stage.
    pub(super) fn needs_to_start(&mut self, start: Start, needs: &mut Vec<&'m Need>) -> Outcome {
        let visit = self.model.visit(start.visit);
        let is_new = !matches!(start.from, Waiter::Queue(entry) if entry.rank == DISPLACED);
        if is_new && visit.setup.is_none() {
            needs.extend(&visit.needs);
            return Ok(());
        }
        let sets_up = match (self.change_over(start.entity, start.visit, start.server), start.from)
        {
            // One that is not made yet may lack the attributes that give its family.
            (Err(_), Waiter::Source(_)) => self.units[start.server as usize].family.is_none(),
            (change, _) => change?.is_some(),
        };
        needs
            .extend(visit.needs.iter().filter(|need| if need.is_held { is_new } else { !sets_up }));
        needs.extend(visit.setup.iter().filter(|_| sets_up).flat_map(|setup| &setup.needs));
        Ok(())
    }

    /// Whether the entity has yet to be made, or the server to be emptied.
    pub(super) fn needs_preparing(&self, start: Start) -> bool {
        matches!(start.from, Waiter::Source(_)) || !self.units[start.server as usize].is_idle
    }

    /// Makes a start with the units set aside for its needs, or else prepares it for the next look at the station.
    pub(super) fn start(&mut self, start: Start, grants: &[(&'m Need, UnitId)]) -> Outcome {
        let station = start.station;
        let entry = match start.from {
            Waiter::Queue(entry) => entry,
            Waiter::Source(source) => return self.feed(source, station),
        };
        if self.needs_preparing(start) {
            return self.displace(start.server);
        }
        self.seat(station, entry, grants)
    }

    /// Gives a lane's first entry, with the rest of its batch, to the longest idle server.
    #[inline(always)]
    fn seat(&mut self, station: ElementId, entry: Entry, grants: &[(&'m Need, UnitId)]) -> Outcome {
        let (id, entity) = (self.take_idle(station).unwrap_or(NONE), entry.stamp.entity);
        let (visit_id, priority) =
            (self.entities[entity].visit, self.entities.priority.get(entity));
        let visit = self.model.visit(visit_id);
        let unit = self.unit(id);
        (
            unit.job.entity,
            unit.job.effort.priority,
            unit.job.effort.since,
            unit.job.effort.length,
        ) = (entity, priority, entry.joined(), None);
        let node = &mut self.nodes[station as usize];
        if node.queue.groups.is_none() && entry.rank != DISPLACED {
            let is_task = node.makes_way && self.model.element(station).kind.is_task();
            node.queue.take_alone(visit.lane);
            self.leave_queue(entry, station, id);
            if is_task {
                self.wake(station);
            }
        } else {
            self.seat_batch_or_displaced(station, visit.lane, entry, id);
        }
        if !grants.is_empty() {
            self.lend(EffortId::Job(id), entity, grants);
        }
        if visit.setup.is_some() || entry.rank == DISPLACED {
            return self.set_up_or_go_on(id, visit_id);
        }
        self.begin_work(id, entity, visit)
    }

    #[inline(never)]
    fn seat_batch_or_displaced(&mut self, station: ElementId, lane: u32, entry: Entry, id: UnitId) {
        let mut riders = std::mem::take(&mut self.units[id as usize].job.riders);
        self.take_from_queue(station, lane, entry, id, &mut riders);
        self.units[id as usize].job.riders = riders;
        if entry.rank == DISPLACED {
            self.reinstate(entry.stamp.entity, id);
        }
        self.wake(station);
    }

    #[inline(never)]
    fn set_up_or_go_on(&mut self, id: UnitId, visit: VisitId) -> Outcome {
        let entity = self.units[id as usize].job.entity;
        match self.change_over(entity, visit, id)? {
            Some((family, time)) => {
                let length = self.time(time, entity, Purpose(self.element_of(visit), "setup"))?;
                let unit = self.unit(id);
                (unit.activity, unit.family) = (Activity::Setup, Some(family));
                unit.job.work_left =
                    unit.job.effort.length.map(|length| (length, unit.job.effort.left));
                (unit.job.effort.length, unit.job.effort.left) = (Some(length), length);
            }
            None => self.unit(id).activity = Activity::Work,
        }
        self.proceed(EffortId::Job(id))
    }

    /// Draws the length of a server's work, and runs it.
    #[inline(always)]
    pub(super) fn begin_work(&mut self, id: UnitId, entity: EntityId, visit: &Visit) -> Outcome {
        self.units[id as usize].activity = Activity::Work;
        let length = self.service_time(entity, visit)?;
        self.units[id as usize].job.effort.length = Some(length);
        self.run_job(id, Activity::Work, length);
        self.note_job(Happening::WorkBegan, id);
        Ok(())
    }

    /// The family that a server would have to be set up for to take an entity, and how long that takes.
    pub(super) fn change_over(
        &mut self,
        entity: EntityId,
        visit: VisitId,
        server: UnitId,
    ) -> Outcome<Option<(f64, &'m Expr)>> {
        let model = self.model;
        let visit = model.visit(visit);
        let Some(setup) = &visit.setup else { return Ok(None) };
        let purpose = Purpose(visit.element, "setup");
        let family =
            self.evaluate(visit.family.as_ref().unwrap_or(&setup.when), entity, purpose)? + 0.0;
        let last = self.units[server as usize].set_up_for();
        match &setup.time {
            SetupTime::Any(time) => Ok((last != Some(family)).then_some((family, time))),
            SetupTime::Matrix(times) => {
                match times.get(&(last.map(f64::to_bits), family.to_bits())) {
                    Some(time) if last == Some(family) && time.constant() == Some(0.0) => Ok(None),
                    Some(time) => Ok(Some((family, time))),
                    None if last == Some(family) => Ok(None),
                    None => {
                        let (from, to) = (
                            last.map_or("start".to_owned(), |last| model.spell(last)),
                            model.spell(family),
                        );
                        Err(self.fault_in(purpose, entity, &format!("has no time for a change from `{from}` to `{to}`; add it to the `matrix`")))
                    }
                }
            }
        }
    }

    /// The time of an entity's visit, which was drawn already if its queue's order needed it.
    #[inline(always)]
    pub(super) fn service_time(&mut self, entity: EntityId, visit: &Visit) -> Outcome<f64> {
        let drawn =
            self.entities.waiting.existing(entity).and_then(|waiting| waiting.step_time.take());
        let purpose = Purpose(visit.element, "time");
        match (drawn, &visit.time) {
            (Some(time), _) => Ok(time),
            (None, Some(time)) => self.time(time, entity, purpose),
            (None, None) => Err(self.fault_in(purpose, entity, "is missing")),
        }
    }

    #[inline(never)]
    pub(super) fn time_at(&mut self, visit: VisitId, entity: EntityId) -> Outcome<f64> {
        self.service_time(entity, self.model.visit(visit))
    }

    /// Puts a server's job back at the head of the queue.
    fn displace(&mut self, id: UnitId) -> Outcome {
        let station = self.units[id as usize].element;
        let how = self.model.element(station).kind.staffing().and_then(|staffing| staffing.preempt);
        self.interrupt(EffortId::Job(id), how.unwrap_or(Interrupted::Resume))?;
        self.stop_asking(EffortId::Job(id));
        self.note_job(Happening::Displaced, id);
        let now = self.now;
        let unit = self.unit(id);
        let mut job = Job {
            entity: unit.job.entity,
            riders: std::mem::take(&mut unit.job.riders),
            ..Job::default()
        };
        job.work_left = unit.job.effort.length.map(|length| (length, unit.job.effort.left));
        if unit.activity == Activity::Setup {
            (unit.family, job.work_left) = (None, unit.job.work_left);
        }
        job.effort.began = now;
        let (priority, since) = (unit.job.effort.priority, unit.job.effort.since);
        let entry = Entry {
            rank: DISPLACED,
            ..Entry::new(job.entity, &self.entities, priority, 0.0, since)
        };
        self.nodes[station as usize].queue.push(
            self.model.visit(self.entities[job.entity].visit).lane,
            entry,
            &self.entities,
        );
        job.entities().for_each(|entity| self.report_queued(entity, station, 1));
        self.displaced.insert(job.entity, job);
        self.vacate(id);
        Ok(())
    }

    /// Gives a server what is left of a job that was pre-empted.
    fn reinstate(&mut self, leader: EntityId, id: UnitId) {
        let Some(old) = self.displaced.remove(&leader) else { return };
        let station = self.units[id as usize].element;
        old.riders.iter().for_each(|&rider| self.report_queued(rider, station, -1));
        old.entities().for_each(|entity| self.add_wait(entity, old.effort.began));
        let job = &mut self.units[id as usize].job;
        job.riders = old.riders;
        job.take_up(old.work_left);
        self.note_job(Happening::Reinstated, id);
    }

    /// Counts the time since `since` as waiting, without its being the entity's latest wait.
    pub(super) fn add_wait(&mut self, entity: EntityId, since: f64) {
        let total = &mut self.entities[entity].total_wait;
        *total = self.grid.add(*total, self.grid.sub(self.now, since));
    }

    /// A server's set-up or work is due to end. With `IS_ALONE`, no other is.
    #[inline(always)]
    pub(super) fn end_work<const IS_ALONE: bool>(&mut self, id: UnitId) -> Outcome {
        self.stop_unit(id, true);
        let unit = &mut self.units[id as usize];
        let (element, entity, parts) = (unit.element, unit.job.entity, 1 + unit.job.riders.len());
        if entity == NONE {
            return self.belt_arrives(element);
        } else if unit.activity == Activity::Setup {
            self.end_setup(id);
            return Ok(());
        }
        unit.aboard = parts as u32;
        if unit.job.effort.borrowed.is_empty() {
        } else if self.model.element(element).kind.is_task() {
            self.rest_borrowed(id);
        } else {
            self.give_back(EffortId::Job(id), true);
        }
        self.units[id as usize].activity = Activity::Done;
        self.add_parts(id, parts);
        self.note_job(Happening::WorkEnded, id);
        if IS_ALONE && parts == 1 && !self.agenda.has(Step::Moves) {
            return self.move_first(entity, id);
        }
        self.send_on(entity, id);
        (1..parts)
            .for_each(|rider| self.send_on(self.units[id as usize].job.riders[rider - 1], id));
        Ok(())
    }

    #[inline(never)]
    fn end_setup(&mut self, id: UnitId) {
        let unit = &mut self.units[id as usize];
        unit.activity = Activity::Work;
        let work_left = unit.job.work_left.take();
        unit.job.take_up(work_left);
        self.note_job(Happening::SetupEnded, id);
        self.give_back(EffortId::Job(id), true);
        self.review(id);
    }

    /// A further unit, which is off shift unless it is a task's.
    pub(super) fn add_unit(
        &mut self,
        element: ElementId,
        modes: &'m [crate::model::Breakdown],
    ) -> UnitId {
        let id = self.units.len() as UnitId;
        self.node(element).units.push(id);
        self.units.push(Unit::new(
            element,
            self.nodes[element as usize].units.len() as u32,
            modes,
            self.now,
        ));
        self.units[id as usize].only_target = super::only_target(self.model, element);
        self.calendar.extend_to(self.first_unit_slot + id);
        if self.model.element(element).kind.is_task() {
            let unit = &mut self.units[id as usize];
            (unit.is_on_shift, unit.is_idle) = (true, true);
            self.node(element).idle.push_back(id);
        }
        id
    }
}
