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
use crate::model::{ElementId, Interrupted, Kind, Need, SetupTime, Station, VisitId};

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
    #[inline]
    pub(super) fn call(&mut self, id: ElementId) {
        let (element, node) = (self.model.element(id), &mut self.nodes[id as usize]);
        match (&element.kind, element.contest) {
            (Kind::Station(station), _) if !station.competes => {
                let has_work =
                    node.queue.waiting + node.queue.displaced > 0 || !element.feeders.is_empty();
                let has_server =
                    !node.idle.is_empty() || station.is_task || station.staffing.preempt.is_some();
                if has_work && has_server && !std::mem::replace(&mut node.is_called, true) {
                    let ticket = node
                        .idle
                        .front()
                        .map_or(u64::MAX, |&unit| self.units[unit as usize].ticket);
                    self.agenda.mark(Step::Choices).stations.push((ticket, id));
                }
            }
            (_, Some(contest)) if !PLAIN => self.call_contest(contest),
            _ => {}
        }
    }

    /// Lets one server of a station that needs no resources choose.
    pub(super) fn answer_call(&mut self, id: ElementId) -> Outcome {
        self.node(id).is_called = false;
        let has_started = if PLAIN {
            self.serve_plainly(id)?
        } else {
            let mut starts = std::mem::take(&mut self.agenda.starts);
            self.possible_starts(id, &mut starts)?;
            let best = starts.drain(..).next();
            self.agenda.starts = starts;
            best.map(|start| self.start(start, &[])).transpose()?.is_some()
        };
        if has_started {
            self.call(id);
            self.count_step()?;
        }
        Ok(())
    }

    /// The starts that a station could make, in its own order: at most one for each lane and saturated source.
    pub(super) fn possible_starts(&mut self, id: ElementId, starts: &mut Vec<Start>) -> Outcome {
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
                starts.push(Start {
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
                starts.push(Start {
                    station: id,
                    server,
                    entity,
                    visit,
                    from: Waiter::Source(source),
                });
            }
        }
        if starts.len() > 1 {
            starts.sort_by_key(|start| match start.from {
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
        let (id, entity) = (self.take_idle(station).unwrap_or(NONE), entry.stamp.entity);
        let mut riders = std::mem::take(&mut self.unit(id).job.riders);
        self.take_from_queue(station, self.model.visit(start.visit).lane, entry, id, &mut riders);
        let priority = self.entities.priority.get(entity);
        let job = &mut self.units[id as usize].job;
        (job.entity, job.riders) = (entity, riders);
        (job.effort.priority, job.effort.since, job.effort.length) =
            (priority, entry.joined(), None);
        if entry.rank == DISPLACED {
            self.reinstate(entity, id);
        }
        if self
            .model
            .element(station)
            .kind
            .station()
            .is_some_and(|station| station.is_task || station.batch.is_some())
            || entry.rank == DISPLACED
        {
            self.wake(station);
        }
        self.lend(EffortId::Job(id), entity, grants);
        match self.change_over(entity, start.visit, id)? {
            Some((family, time)) => {
                let length = self.time(time, entity, Purpose(station, "setup"))?;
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
    pub(super) fn service_time(&mut self, entity: EntityId) -> Outcome<f64> {
        if !PLAIN && let Some(time) = self.entities.waiting.get(entity).step_time {
            self.entities.waiting.get_mut(entity).step_time = None;
            return Ok(time);
        }
        self.time_at(self.entities[entity].visit, entity)
    }

    #[inline(never)]
    pub(super) fn time_at(&mut self, visit: VisitId, entity: EntityId) -> Outcome<f64> {
        let (purpose, visit) = (Purpose(self.element_of(visit), "time"), self.model.visit(visit));
        match &visit.time {
            Some(time) => self.time(time, entity, purpose),
            None => Err(self.fault_in(purpose, entity, "is missing")),
        }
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

    /// A server's set-up or work is due to end.
    pub(super) fn end_work(&mut self, id: UnitId) -> Outcome {
        self.stop_unit(id, true);
        let unit = &mut self.units[id as usize];
        let (element, entity) = (unit.element, unit.job.entity);
        if !PLAIN {
            match &self.model.element(element).kind {
                Kind::Conveyor(_) => return self.belt_arrives(element),
                _ if unit.activity == Activity::Setup => {
                    unit.activity = Activity::Work;
                    let work_left = unit.job.work_left.take();
                    unit.job.take_up(work_left);
                    self.note_job(Happening::SetupEnded, id);
                    self.give_back(EffortId::Job(id), true);
                    self.review(id);
                    return Ok(());
                }
                kind => {
                    unit.aboard = 1 + unit.job.riders.len() as u32;
                    let keeps_needs = kind.station().is_some_and(|station| station.is_task);
                    if keeps_needs {
                        self.rest_borrowed(id)
                    } else {
                        self.give_back(EffortId::Job(id), true)
                    }
                }
            }
        }
        self.units[id as usize].activity = Activity::Done;
        self.add_parts(id, 1 + self.units[id as usize].job.riders.len());
        self.note_job(Happening::WorkEnded, id);
        self.send_on(entity, id);
        (0..self.units[id as usize].job.riders.len())
            .for_each(|rider| self.send_on(self.units[id as usize].job.riders[rider], id));
        Ok(())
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
        if self.model.element(element).kind.station().is_some_and(|station| station.is_task) {
            let unit = &mut self.units[id as usize];
            (unit.is_on_shift, unit.is_idle) = (true, true);
            self.node(element).idle.push_back(id);
        }
        id
    }
}
