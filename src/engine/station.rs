//! Servers starting and ending work.

use super::agenda::Step;
use super::effort::EffortId;
use super::entity::EntityId;
use super::fault::Purpose;
use super::queue::{DISPLACED, Entry};
use super::unit::{Activity, UnitId};
use super::{Engine, Happening, NONE, Observer, Outcome};
use crate::model::{ElementId, Need, Visit};

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    /// Gives a lane's first entry, with the rest of its batch, to the longest idle server.
    #[inline(always)]
    pub(super) fn seat(
        &mut self,
        station: ElementId,
        entry: Entry,
        grants: &[(&'m Need, UnitId)],
    ) -> Outcome {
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

    /// Draws the length of a server's work, and runs it.
    #[inline(always)]
    fn begin_work(&mut self, id: UnitId, entity: EntityId, visit: &Visit) -> Outcome {
        self.units[id as usize].activity = Activity::Work;
        let length = self.service_time(entity, visit)?;
        self.units[id as usize].job.effort.length = Some(length);
        self.run_job(id, Activity::Work, length);
        self.note_job(Happening::WorkBegan, id);
        Ok(())
    }

    /// The time of an entity's visit, which was drawn already if its queue's order needed it.
    #[inline(always)]
    fn service_time(&mut self, entity: EntityId, visit: &Visit) -> Outcome<f64> {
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
    pub(super) fn time_of_visit(&mut self, entity: EntityId) -> Outcome<f64> {
        self.service_time(entity, self.model.visit(self.entities[entity].visit))
    }

    /// A server's set-up or work is due to end. With `IS_ALONE`, no other is.
    #[inline(always)]
    pub(super) fn end_work<const IS_ALONE: bool>(&mut self, id: UnitId) -> Outcome {
        self.stop_unit(id, true);
        let unit = &mut self.units[id as usize];
        let (element, entity, parts) = (unit.element, unit.job.entity, 1 + unit.job.riders.len());
        if entity == NONE {
            // A belt's work is for no entity of its own.
            return self.belt_arrives(element);
        } else if unit.activity == Activity::Setup {
            self.end_setup(id);
            return Ok(());
        }
        unit.aboard = parts as u32;
        if !unit.job.effort.borrowed.is_empty() {
            match self.model.element(element).kind.is_task() {
                true => self.rest_borrowed(id),
                false => self.give_back(EffortId::Job(id), true),
            }
        }
        self.units[id as usize].activity = Activity::Done;
        self.add_parts(id, parts);
        self.note_job(Happening::WorkEnded, id);
        if IS_ALONE && parts == 1 && !self.agenda.has(Step::Moves) {
            return self.move_first(entity, id);
        }
        (0..parts).for_each(|member| self.send_on(self.units[id as usize].job.member(member), id));
        Ok(())
    }
}
