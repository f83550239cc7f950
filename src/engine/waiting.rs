//! Joining a queue, and leaving it unserved.

use super::agenda::Alarm;
use super::entity::{EntityId, Waiting};
use super::fault::Purpose;
use super::queue::{DISPLACED, Entry};
use super::ranked::ordered;
use super::unit::UnitId;
use super::{Engine, Event, Fate, Leaving, NONE, Observer, Outcome, Role};
use crate::expr::{Expr, Variable};
use crate::model::{ElementId, Order, Station, Visit};

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    /// An entity joins the queue of a station, or of a pack.
    #[inline(always)]
    pub(super) fn queue_up(&mut self, entity: EntityId, visit: &Visit) -> Outcome {
        self.queue_up_since(entity, visit, self.now)
    }

    /// As [`queue_up`](Self::queue_up), for one whose wait began at `joined`.
    #[inline(always)]
    pub(super) fn queue_up_since(
        &mut self,
        entity: EntityId,
        visit: &Visit,
        joined: f64,
    ) -> Outcome {
        let (element, rank) = (visit.element, self.take_place(entity, visit, joined)?);
        let (now, priority) = (self.now, self.entities.priority.get(entity));
        let (record, node) = (&self.entities[entity], &mut self.nodes[element]);
        self.observer.observe(now, Event::Queued { entity: record, element, change: 1 });
        let entry = Entry::new(entity, record, priority, rank, joined);
        node.queue.push(visit.lane, entry, &self.entities);
        if !PLAIN && node.is_shared {
            self.sharing.join(entry);
        }
        self.look_for_work(element)
    }

    /// Works out how long an entity will stay in a queue and with whom it can go, and returns its rank.
    #[inline(always)]
    pub(super) fn take_place(
        &mut self,
        entity: EntityId,
        visit: &Visit,
        joined: f64,
    ) -> Outcome<f64> {
        self.entities.waiting.reset(entity);
        if PLAIN || self.node(visit.element).needs_no_rank {
            Ok(0.0)
        } else {
            self.work_out_place(entity, visit, joined)
        }
    }

    #[inline(never)]
    fn work_out_place(&mut self, entity: EntityId, visit: &Visit, joined: f64) -> Outcome<f64> {
        let (model, stamp, element) = (self.model, self.entities.stamp(entity), visit.element);
        let station = model.element(element).kind.station();
        let rank = match station.map(|station| &station.order) {
            None | Some(Order::Fifo) => 0.0,
            Some(Order::Lifo) => -joined,
            Some(Order::By { rank, at_each_choice, reads_step_time }) => {
                if *reads_step_time {
                    self.entities.waiting.get_mut(entity).step_time =
                        Some(self.service_time(entity, visit)?);
                }
                if *at_each_choice { 0.0 } else { self.rank(rank, entity, joined, NONE)? }
            }
        };
        let batch = model.element(element).kind.batch();
        if visit.patience.is_some() || batch.is_some() {
            let mut waiting =
                Waiting { joined, lane: visit.lane, ..self.entities.waiting.get(entity) };
            if let Some(patience) = &visit.patience {
                let time = self.time_or_never(patience, entity, Purpose(element, "patience"))?;
                let due = self.grid.add(joined, time);
                let due =
                    self.sharing.sharer(stamp).map_or(due, |it| *it.gives_up_at.get_or_insert(due));
                self.set_alarm(due, Alarm::Patience(stamp));
                waiting.is_impatient = due.is_finite();
            }
            if let Some(timeout) = batch.and_then(|batch| batch.timeout.as_ref()) {
                let time = self.time_or_never(timeout, entity, Purpose(element, "timeout"))?;
                self.set_alarm(self.grid.add(joined, time), Alarm::Timeout(stamp));
                waiting.may_time_out = time.is_finite();
            }
            if let Some(same) = batch.and_then(|batch| batch.same.as_ref()) {
                let value = self.evaluate(same, entity, Purpose(element, "same"))?;
                waiting.group = self.group_of(entity, same, value);
            }
            self.entities.waiting.set(entity, waiting);
        }
        Ok(rank)
    }

    /// From the `value` of a batch's `same`. A step is one of a type's own route.
    pub(super) fn group_of(&self, entity: EntityId, same: &Expr, value: f64) -> u64 {
        match same {
            Expr::Variable(Variable::Step) => {
                u64::from(self.entities[entity].entity_type) << 32 | value as u64
            }
            _ => ordered(value),
        }
    }

    #[inline(always)]
    fn look_for_work(&mut self, element: ElementId) -> Outcome {
        if PLAIN || self.node(element).role == Role::Station {
            self.call(element);
            return Ok(());
        }
        self.pack(element)
    }

    #[inline(always)]
    pub(super) fn report_dequeued(&mut self, entity: EntityId, element: ElementId) {
        if !PLAIN && self.nodes[element].is_shared {
            self.stop_sharing(entity);
        }
        let entity = &self.entities[entity];
        self.observer.observe(self.now, Event::Queued { entity, element, change: -1 });
    }

    /// An entity that joined at `joined` is served, by `unit` if by any.
    #[inline(always)]
    pub(super) fn end_wait(
        &mut self,
        entity: EntityId,
        element: ElementId,
        unit: UnitId,
        joined: f64,
    ) {
        self.entities[entity].end_wait(self.now, joined);
        let server = self.units.get(unit as usize).map(|unit| unit.number);
        self.observer
            .observe(self.now, Event::Served { entity: &self.entities[entity], element, server });
    }

    /// Counts the time since `since` as waiting, without its being the entity's latest wait.
    pub(super) fn add_wait(&mut self, entity: EntityId, since: f64) {
        let total = &mut self.entities[entity].total_wait;
        *total = self.grid.add(*total, self.grid.sub(self.now, since));
    }

    /// Takes an entry out of the queue with a batch of at most `most`. The others go in `riders`.
    pub(super) fn take_from_queue(
        &mut self,
        element: ElementId,
        lane: u32,
        first: Entry,
        unit: UnitId,
        most: u32,
        riders: &mut Vec<EntityId>,
    ) {
        let mut others = std::mem::take(&mut self.agenda.batch);
        self.nodes[element].queue.take(lane, first, most, &mut others, &self.entities);
        riders.extend(others.iter().map(|entry| entry.stamp.entity));
        self.leave_queue(first, element, unit);
        for entry in others.drain(..) {
            self.leave_queue(entry, element, unit);
        }
        self.agenda.batch = others;
        if let Some(groups) = &mut self.nodes[element].queue.groups {
            groups.review(first.stamp.entity, &self.entities);
        }
    }

    #[inline(always)]
    fn leave_queue(&mut self, entry: Entry, element: ElementId, unit: UnitId) {
        let (now, server) = (self.now, self.units.get(unit as usize).map(|unit| unit.number));
        self.report_dequeued(entry.stamp.entity, element);
        let entity = &mut self.entities[entry.stamp.entity];
        if entry.rank == DISPLACED {
            entity.move_on();
        } else {
            entity.be_served(now, entry.joined(), element, server, &mut self.observer);
        }
    }

    /// Ranks a queue anew for the server that is choosing, if its order depends on the moment.
    #[inline]
    pub(super) fn rerank(
        &mut self,
        element: ElementId,
        station: &Station,
        server: UnitId,
    ) -> Outcome {
        let Some(rank) = station.order.rank_at_each_choice() else { return Ok(()) };
        let family = self.units[server].set_up_for();
        let may_keep_ranks = station.has_stable_choice && self.model.allows_short_cuts;
        if may_keep_ranks && self.node(element).queue.is_ranked_for(family) {
            return Ok(());
        }
        let mut entries = std::mem::take(&mut self.agenda.batch);
        let queue = self.nodes[element].queue.iter(&self.entities);
        queue.filter(|entry| entry.rank != DISPLACED).for_each(|&entry| entries.push(entry));
        for entry in entries.drain(..) {
            let entity = entry.stamp.entity;
            self.entities.waiting.get_mut(entity).rank =
                self.rank(rank, entity, entry.joined(), server)?;
        }
        self.agenda.batch = entries;
        self.nodes[element].queue.rerank(family, &self.entities);
        Ok(())
    }

    /// Takes an entity out of a station's queue, and out of the station, unserved.
    pub(super) fn withdraw(&mut self, entity: EntityId, how: Leaving) {
        let visit = self.model.visit(self.entities[entity].visit);
        let element = visit.element;
        self.entities.move_on(entity);
        self.nodes[element].queue.withdraw(visit.lane, entity, &self.entities);
        self.report_dequeued(entity, element);
        self.entities.waiting.reset(entity);
        self.leave(entity, element, how);
        self.wake(element);
        self.call(element);
    }

    pub(super) fn renege(&mut self, entity: EntityId) -> Outcome {
        let visit = self.model.visit(self.entities[entity].visit);
        let (element, joined) = (visit.element, self.entities.waiting.get(entity).joined);
        self.entities[entity].end_wait(self.now, joined);
        self.withdraw(entity, Leaving::Reneged);
        match &visit.renege_to {
            Some(routing) => self.offer(entity, NONE, routing),
            None => self.terminate(entity, element, Fate::Lost)?,
        }
        Ok(())
    }

    pub(super) fn time_out(&mut self, entity: EntityId) -> Outcome {
        let element = self.element_of(self.entities[entity].visit);
        self.entities.waiting.get_mut(entity).has_timed_out = true;
        if let Some(groups) = &mut self.nodes[element].queue.groups {
            groups.review(entity, &self.entities);
        }
        self.look_for_work(element)
    }
}
