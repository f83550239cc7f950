//! Taking a server or a resource's unit from work of a worse priority.

use super::effort::EffortId;
use super::entity::EntityId;
use super::queue::{DISPLACED, Entry};
use super::ranked::ordered;
use super::unit::{Activity, Job, UnitId, User};
use super::{Engine, Event, Happening, Observer, Outcome};
use crate::model::{ElementId, Interrupted};

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    pub(super) fn preemption(&self, element: ElementId) -> Option<Interrupted> {
        self.model.element(element).kind.staffing()?.preempt
    }

    #[inline(always)]
    fn open_to_preemption(&self, element: ElementId, priority: u64) -> &[UnitId] {
        let node = &self.nodes[element];
        if node.preempts && priority < node.worst_priority { &node.units } else { &[] }
    }

    /// For work that is about to start at a station, or with a resource.
    #[inline(always)]
    pub(super) fn note_priority(&mut self, element: ElementId, priority: impl Fn(&Self) -> f64) {
        if self.node(element).preempts {
            let (priority, node) = (ordered(priority(self)), self.node(element));
            node.worst_priority = node.worst_priority.max(priority);
        }
    }

    /// The user of each unit that a priority could take. The greatest is the worst that started last.
    #[inline(always)]
    pub(super) fn users_to_preempt(
        &self,
        resource: ElementId,
        priority: u64,
    ) -> impl Iterator<Item = (u64, u64, EffortId)> {
        let units = self.open_to_preemption(resource, priority);
        units.iter().map(|&unit| &self.units[unit]).filter_map(move |unit| {
            let User::Effort(id) = unit.user else { return None };
            let (effort, theirs) = (self.effort(id), ordered(self.effort(id).priority));
            (effort.is_running && unit.is_available() && theirs > priority).then_some((
                theirs,
                unit.ticket,
                id,
            ))
        })
    }

    /// The servers that a priority could take. The greatest has the worst priority and started last.
    pub(super) fn servers_to_preempt(
        &self,
        id: ElementId,
        priority: u64,
    ) -> impl Iterator<Item = (u64, u64, UnitId)> {
        let units = self.open_to_preemption(id, priority).iter().map(|&id| (id, &self.units[id]));
        units
            .filter(|(_, unit)| unit.has_unfinished_work() && unit.is_available())
            .map(|(id, unit)| (ordered(unit.job.effort.priority), unit.ticket, id))
            .filter(move |&(theirs, ..)| theirs > priority)
    }

    /// The server that a station would pre-empt, unless it is plain that none who waits could.
    pub(super) fn server_to_preempt(&mut self, id: ElementId) -> Option<UnitId> {
        const BEST_OF_ALL: u64 = 0;
        let node = &mut self.nodes[id];
        let best = match node.has_one_head {
            true => node.queue.first(0, &self.entities)?.priority,
            false => BEST_OF_ALL,
        };
        self.servers_to_preempt(id, best).max().map(|(.., unit)| unit)
    }

    /// Puts a server's job back at the head of the queue.
    pub(super) fn displace(&mut self, id: UnitId) -> Outcome {
        let station = self.units[id].element;
        let how = self.preemption(station);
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
            ..Entry::new(job.entity, &self.entities[job.entity], priority, 0.0, since)
        };
        self.nodes[station].queue.push(
            self.model.visit(self.entities[job.entity].visit).lane_if_displaced,
            entry,
            &self.entities,
        );
        for entity in job.entities().map(|entity| &self.entities[entity]) {
            self.observer.observe(self.now, Event::Queued { entity, element: station, change: 1 });
        }
        self.displaced.insert(job.entity, job);
        self.vacate(id);
        Ok(())
    }

    /// Gives a server what is left of a job that was pre-empted.
    pub(super) fn reinstate(&mut self, leader: EntityId, id: UnitId) {
        let Some(old) = self.displaced.remove(&leader) else { return };
        let station = self.units[id].element;
        old.riders.iter().for_each(|&rider| self.report_dequeued(rider, station));
        old.entities().for_each(|entity| self.add_wait(entity, old.effort.began));
        let job = &mut self.units[id].job;
        job.riders = old.riders;
        job.take_up(old.work_left);
        self.note_job(Happening::Reinstated, id);
    }
}
