//! One queue for the stations of a `first_free`, where their own are unlimited.
//!
//! An entity that can start at none waits at the first, and moves over if another can start it sooner.

use std::collections::VecDeque;

use super::column::Column;
use super::entity::{Entities, EntityId, Stamp};
use super::queue::Entry;
use super::{Engine, Leaving, NONE, Observer, Outcome, Role};
use crate::model::VisitId;

struct SharedQueue<'m> {
    targets: &'m [VisitId],
    /// Some have lapsed. Each is with whether it found every target busy.
    waiters: VecDeque<(Stamp, bool)>,
    after_last_sweep: usize,
}

pub struct Sharing<'m> {
    /// Those that anyone may be waiting in.
    queues: Vec<SharedQueue<'m>>,
    targets: Column<Option<(Stamp, &'m [VisitId])>>,
}

impl Default for Sharing<'_> {
    fn default() -> Self {
        Self { queues: Vec::new(), targets: Column::new(None) }
    }
}

impl<'m> Sharing<'m> {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.queues.is_empty()
    }

    /// Where else a waiting entity could go.
    pub fn targets_of(&self, entity: EntityId, entities: &Entities) -> Option<&'m [VisitId]> {
        self.targets.get(entity).filter(|it| entities.is_current(it.0)).map(|it| it.1)
    }

    pub fn waiters(&self, entities: &Entities) -> impl Iterator<Item = (EntityId, &'m [VisitId])> {
        self.queues.iter().flat_map(move |queue| {
            let current = queue.waiters.iter().filter(|waiter| entities.is_current(waiter.0));
            current.map(|waiter| (waiter.0.entity, queue.targets))
        })
    }

    /// Whether anyone found all of these busy, and so goes before a newcomer.
    fn has_backlog(&self, targets: &[VisitId], entities: &Entities) -> bool {
        let queue = self.queues.iter().find(|queue| queue.targets == targets);
        let mut latest = queue.into_iter().flat_map(|queue| queue.waiters.iter().rev());
        latest.any(|&(stamp, found_busy)| found_busy && entities.is_current(stamp))
    }

    fn add(&mut self, targets: &'m [VisitId], stamp: Stamp, found_busy: bool) {
        let known = self.queues.iter().position(|queue| queue.targets == targets);
        let index = known.unwrap_or_else(|| {
            self.queues.push(SharedQueue {
                targets,
                waiters: VecDeque::new(),
                after_last_sweep: 0,
            });
            self.queues.len() - 1
        });
        self.queues[index].waiters.push_back((stamp, found_busy));
        self.targets.set(stamp.entity, Some((stamp, targets)));
    }

    /// Forgets those who have stopped waiting, and the queues that leaves empty.
    fn sweep(&mut self, entities: &Entities) {
        self.queues.retain_mut(|SharedQueue { waiters, after_last_sweep, .. }| {
            let has_lapsed = |waiter: &mut (Stamp, bool)| !entities.is_current(waiter.0);
            while waiters
                .pop_front_if(has_lapsed)
                .or_else(|| waiters.pop_back_if(has_lapsed))
                .is_some()
            {}
            if waiters.len() > 2 * *after_last_sweep + 32 {
                waiters.retain(|waiter| entities.is_current(waiter.0));
                *after_last_sweep = waiters.len();
            }
            !waiters.is_empty()
        });
    }
}

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    /// The first target that is free, or else the one to wait at. It is sure to have room.
    #[inline(never)]
    pub(super) fn first_free(&mut self, targets: &'m [VisitId], entity: EntityId) -> &'m [VisitId] {
        let is_unlimited = |&visit: &VisitId| self.model.has_unlimited_queue(visit);
        let has_backlog = self.sharing.has_backlog(targets, &self.entities);
        let free = targets.iter().position(|visit| match is_unlimited(visit) {
            true => !has_backlog && self.can_start_at_once(*visit, entity),
            false => self.has_room(*visit, entity, NONE),
        });
        let place = free.or_else(|| targets.iter().position(is_unlimited)).unwrap_or(0);
        // Even one that was free may lose its resources to a better request.
        if is_unlimited(&targets[place]) {
            self.sharing.add(targets, self.entities.stamp(entity), free.is_none());
        }
        &targets[place..=place]
    }

    /// Once all servers have chosen, moves one entity to where it can start, and says whether it did.
    #[inline(always)]
    pub(super) fn move_one_over(&mut self) -> Outcome<bool> {
        if PLAIN || self.sharing.is_empty() { Ok(false) } else { self.find_one_to_move() }
    }

    #[inline(never)]
    fn find_one_to_move(&mut self) -> Outcome<bool> {
        self.sharing.sweep(&self.entities);
        let mut best: Option<(Entry, VisitId)> = None;
        for index in 0..self.sharing.queues.len() {
            let found = self.next_to_move(self.sharing.queues[index].targets)?;
            let rank = |(entry, _): &(Entry, _)| (entry.priority, entry.joined, entry.number);
            best = best.into_iter().chain(found).min_by_key(rank);
        }
        let Some((entry, target)) = best else { return Ok(false) };
        let entity = entry.stamp.entity;
        self.withdraw(entity, Leaving::MovedOver);
        let (visit, role) = (self.model.visit(target), self.admit(entity, target)?);
        if role == Role::Station {
            self.queue_up_since(entity, visit, entry.joined())?;
            if let Some(waiting) = self.entities.waiting.existing(entity) {
                waiting.joined = entry.joined();
            }
        } else {
            self.entities[entity].end_wait(self.now, entry.joined());
            self.receive(entity, visit, role)?;
        }
        self.count_step().map(|()| true)
    }

    /// The first who waits for any of these, and another of them that can start it.
    fn next_to_move(&mut self, targets: &'m [VisitId]) -> Outcome<Option<(Entry, VisitId)>> {
        let has_no_server = |&visit: &VisitId| {
            let node = &self.nodes[self.element_of(visit)];
            node.role == Role::Station && node.servers_to_offer() == 0
        };
        if targets.iter().all(has_no_server) {
            return Ok(None);
        }
        let mut firsts = Vec::new();
        for &visit in targets.iter().filter(|&&visit| self.model.has_unlimited_queue(visit)) {
            let id = self.element_of(visit);
            let (node, station) = (&self.nodes[id], self.model.element(id).kind.station());
            let Some(station) = station.filter(|_| node.queue.waiting > 0) else { continue };
            if let Some(&server) = node.units.first().filter(|_| node.idle.is_empty()) {
                self.rerank(id, station, server)?;
            }
            let shares = |entry: &Entry| {
                self.sharing.targets_of(entry.stamp.entity, &self.entities) == Some(targets)
            };
            let lines = self.nodes[id].queue.lines();
            let first = lines.filter_map(|line| line.sorted(&self.entities).find(shares)).min();
            // One whose batch is filling beside an idle server has nothing to gain.
            let is_filling = |entry: &Entry| {
                station.batch.is_some() && self.can_start_at_once(visit, entry.stamp.entity)
            };
            firsts.extend(first.filter(|entry| !is_filling(entry)).map(|entry| (entry, visit)));
        }
        firsts.sort_unstable_by_key(|(entry, _)| (entry.priority, entry.joined, entry.number));
        Ok(firsts.into_iter().find_map(|(entry, own)| {
            let can_start = |&&other: &&VisitId| {
                other != own && self.can_start_at_once(other, entry.stamp.entity)
            };
            Some((entry, *targets.iter().find(can_start)?))
        }))
    }
}
