//! Servers starting and ending work.

use super::agenda::{Alarm, Step};
use super::effort::EffortId;
use super::entity::EntityId;
use super::fault::Purpose;
use super::queue::{DISPLACED, Entry};
use super::unit::{Activity, UnitId};
use super::{Engine, Happening, NONE, Observer, Outcome};
use crate::expr::Expr;
use crate::model::{ElementId, Need, UNLIMITED, Visit};

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    /// Gives an entry, with the rest of its batch, to the longest idle server.
    #[inline(always)]
    pub(super) fn seat(
        &mut self,
        station: ElementId,
        lane: u32,
        entry: Entry,
        needs: &[Need],
    ) -> Outcome {
        let id = self.take_server(station, entry.stamp.entity);
        let node = &mut self.nodes[station];
        if node.queue.groups.is_some() || entry.rank == DISPLACED {
            return self.seat_batch_or_displaced(id, lane, entry, needs);
        }
        node.queue.take_alone(lane, entry, &self.entities);
        if node.is_task {
            self.wake(station);
        }
        self.report_dequeued(entry.stamp.entity, station);
        self.serve(id, entry.stamp.entity, entry.joined(), needs)
    }

    #[inline(always)]
    pub(super) fn take_server(&mut self, station: ElementId, entity: EntityId) -> UnitId {
        self.note_priority(station, |engine| engine.entities.priority.get(entity));
        self.take_idle(station).unwrap_or(NONE)
    }

    /// Starts one entity, which is out of the queue that it joined at `joined`, on a server.
    /// The agenda has the claims for its `needs`.
    #[inline(always)]
    pub(super) fn serve(
        &mut self,
        id: UnitId,
        entity: EntityId,
        joined: f64,
        needs: &[Need],
    ) -> Outcome {
        let (now, priority) = (self.now, self.entities.priority.get(entity));
        let (unit, record) = (&mut self.units[id], &mut self.entities[entity]);
        let mut observer = self.observer.at(unit.element);
        unit.account(now, &mut observer);
        unit.job.take_on(entity, priority, joined);
        record.be_served(now, joined, unit.element, Some(unit.number), &mut observer);
        drop(observer);
        let (visit_id, visit) = (record.visit, self.model.visit(record.visit));
        if !needs.is_empty() {
            self.lend(EffortId::Job(id), entity, needs);
        }
        if visit.setup.is_some() {
            return self.set_up_or_go_on(id, visit_id);
        }
        self.begin_work(id, entity, visit)
    }

    #[inline(never)]
    fn seat_batch_or_displaced(
        &mut self,
        id: UnitId,
        lane: u32,
        entry: Entry,
        needs: &[Need],
    ) -> Outcome {
        let entity = entry.stamp.entity;
        self.board(id, lane, entry, UNLIMITED);
        if !needs.is_empty() {
            self.lend(EffortId::Job(id), entity, needs);
        }
        self.set_up_or_go_on(id, self.entities[entity].visit)
    }

    /// Puts on a server a job that was pre-empted, or a batch of at most `most`.
    pub(super) fn board(&mut self, id: UnitId, lane: u32, entry: Entry, most: u32) {
        let entity = entry.stamp.entity;
        let priority = self.entities.priority.get(entity);
        let unit = self.unit(id);
        unit.job.take_on(entity, priority, entry.joined());
        let (station, mut riders) = (unit.element, std::mem::take(&mut unit.job.riders));
        self.take_from_queue(station, lane, entry, id, most, &mut riders);
        self.units[id].job.riders = riders;
        if entry.rank == DISPLACED {
            self.reinstate(entity, id);
        }
        self.wake(station);
    }

    /// Draws the length of a server's work, and runs it.
    #[inline(always)]
    pub(super) fn begin_work(&mut self, id: UnitId, entity: EntityId, visit: &Visit) -> Outcome {
        self.units[id].activity = Activity::Work;
        let length = self.length_of_work(id, entity, visit)?;
        self.run_job(id, Activity::Work, length).job.effort.length = Some(length);
        self.note_job(Happening::WorkBegan, id);
        self.check_holds(id)
    }

    #[inline(always)]
    pub(super) fn length_of_work(
        &mut self,
        id: UnitId,
        entity: EntityId,
        visit: &Visit,
    ) -> Outcome<f64> {
        if PLAIN || self.units[id].job.riders.is_empty() {
            self.service_time(entity, visit)
        } else {
            self.time_of_batch(id)
        }
    }

    /// The time of an entity's visit, which was drawn already if its queue's order needed it.
    #[inline(always)]
    pub(super) fn service_time(&mut self, entity: EntityId, visit: &Visit) -> Outcome<f64> {
        self.service_time_by(entity, visit, Self::time)
    }

    #[inline(always)]
    pub(super) fn service_time_by(
        &mut self,
        entity: EntityId,
        visit: &Visit,
        work_out: impl FnOnce(&mut Self, &Expr, EntityId, Purpose) -> Outcome<f64>,
    ) -> Outcome<f64> {
        let drawn =
            self.entities.waiting.existing(entity).and_then(|waiting| waiting.step_time.take());
        let purpose = Purpose(visit.element, "time");
        match (drawn, &visit.time) {
            (Some(time), _) => Ok(time),
            (None, Some(time)) => work_out(self, time, entity, purpose),
            (None, None) => Err(self.fault_in(purpose, entity, "is missing")),
        }
    }

    #[inline(never)]
    pub(super) fn time_of_visit(&mut self, entity: EntityId) -> Outcome<f64> {
        self.service_time(entity, self.model.visit(self.entities[entity].visit))
    }

    /// A server's set-up or work is due to end. With `IS_ALONE` no other is, and an entity that has
    /// the first move of the round is returned instead of being put on the agenda.
    #[inline(always)]
    pub(super) fn end_work<const IS_ALONE: bool>(
        &mut self,
        id: UnitId,
    ) -> Outcome<Option<EntityId>> {
        let (now, unit) = (self.now, self.stop_unit(id, true));
        let (element, entity, parts) = (unit.element, unit.job.entity, 1 + unit.job.riders.len());
        if entity == NONE {
            // A belt's work is for no entity of its own.
            return self.belt_arrives(element).map(|()| None);
        } else if unit.activity == Activity::Setup {
            self.end_setup(id);
            return Ok(None);
        }
        (unit.aboard, unit.activity) = (parts as u32, Activity::Done);
        let is_failing = unit.count_parts(parts, now);
        if !unit.job.effort.borrowed.is_empty() {
            match self.node(element).is_task {
                true => self.rest_borrowed(id),
                false => self.give_back(EffortId::Job(id), true),
            }
        }
        if is_failing {
            self.ring(Alarm::Inspect(id));
        }
        self.note_job(Happening::WorkEnded, id);
        if IS_ALONE && parts == 1 && !self.agenda.has(Step::Moves) {
            return Ok(Some(entity));
        }
        (0..parts).for_each(|member| self.send_on(self.units[id].job.member(member), id));
        Ok(None)
    }
}
