//! One queue for the stations of a `first_free`, where their own are unlimited.
//!
//! An entity that can start at none waits at the first, and moves over if another can start it sooner.

use super::entity::EntityId;
use super::queue::Entry;
use super::ranked::ordered;
use super::shared_queue::Sharer;
use super::{Engine, Event, Leaving, NONE, Observer, Outcome, Role};
use crate::model::{Order, VisitId};

/// An entity in a shared queue, and the place in its list of the target that it could move to.
#[derive(Clone, Copy)]
struct Transfer {
    queue: usize,
    entry: Entry,
    to: usize,
}

/// Who goes first among those at different stations, whose ranks cannot be compared.
fn seniority(entry: Entry) -> (u64, u64, u64) {
    (entry.priority, entry.joined, entry.number)
}

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    /// The first target that is free, or else the one to wait at. It is sure to have room.
    #[inline(never)]
    pub(super) fn first_free(&mut self, targets: &'m [VisitId], entity: EntityId) -> &'m [VisitId] {
        let is_unlimited = |&visit: &VisitId| self.model.has_unlimited_queue(visit);
        let queue = self.sharing.queue_of(targets);
        let free = targets.iter().position(|visit| match is_unlimited(visit) {
            true => !self.sharing.has_backlog(queue) && self.can_start_at_once(*visit, entity),
            false => self.has_room(*visit, entity, NONE),
        });
        let place = free.or_else(|| targets.iter().position(is_unlimited)).unwrap_or(0);
        // Even one that was free may lose its resources to a better request.
        self.share(entity, queue, place, free.is_none());
        &targets[place..=place]
    }

    /// Lets an entity that is about to enter a target move over from there, if its queue is unlimited.
    fn share(
        &mut self,
        entity: EntityId,
        queue: usize,
        place: usize,
        found_busy: bool,
    ) -> Option<&mut Sharer> {
        let target = self.sharing.queues[queue].targets[place];
        self.model.has_unlimited_queue(target).then(|| {
            let sharer = self.sharing.expect(self.entities.stamp(entity), queue, place, found_busy);
            let set = self.model.visit(target).set.iter();
            sharer.overwritten =
                set.map(|(target, _)| self.entities.save(entity, *target)).collect();
            sharer
        })
    }

    /// An entity leaves a station's queue, so if it could have moved over, its entering now counts.
    #[inline(never)]
    pub(super) fn stop_sharing(&mut self, entity: EntityId) {
        let sharer = self.sharing.leave(entity);
        for (entity, measure, value) in sharer.iter().flat_map(|sharer| &sharer.measured) {
            let (measure, value) = (*measure, *value);
            self.observer.observe(self.now, Event::Measured { entity, measure, value });
        }
    }

    /// Moves entities to where they can start, and says whether it moved any.
    #[inline(always)]
    pub(super) fn move_over(&mut self) -> Outcome<bool> {
        if PLAIN || self.sharing.is_at_rest() { Ok(false) } else { self.make_transfers() }
    }

    #[inline(never)]
    fn make_transfers(&mut self) -> Outcome<bool> {
        let mut has_moved = false;
        while let Some(transfer) = self.best_transfer()? {
            // The rest of its batch may be behind those of other batches.
            let (leader, queue) = (transfer.entry.stamp.entity, transfer.queue);
            let own = &self.nodes[self.element_of(self.entities[leader].visit)].queue;
            let batch = own.groups.iter().flat_map(|it| it.batch_of(leader, &self.entities).0);
            let batch: Vec<_> = batch.filter(|&member| member != leader).collect();
            self.transfer(transfer)?;
            for member in batch {
                let place = self.sharing.place_of(member, &self.entities);
                let Some((_, entry)) = place.filter(|place| place.0 == queue) else { continue };
                let target = self.sharing.queues[queue].targets[transfer.to];
                if self.nodes[self.element_of(target)].queue.groups.is_none()
                    || !self.can_start_at_once(target, member)
                {
                    break;
                }
                self.transfer(Transfer { entry, ..transfer })?;
            }
            has_moved = true;
        }
        Ok(has_moved)
    }

    fn transfer(&mut self, Transfer { queue, entry, to }: Transfer) -> Outcome {
        let (entity, target) = (entry.stamp.entity, self.sharing.queues[queue].targets[to]);
        let before = self.sharing.leave(entity).expect("it is in a shared queue");
        self.withdraw(entity, Leaving::MovedOver);
        before.overwritten.into_iter().for_each(|saved| self.entities.restore(entity, saved));
        if let Some(sharer) = self.share(entity, queue, to, false) {
            sharer.gives_up_at = before.gives_up_at;
        }
        let (visit, role) = (self.model.visit(target), self.admit(entity, target)?);
        if role == Role::Station {
            self.queue_up_since(entity, visit, entry.joined())?;
        } else {
            self.entities[entity].end_wait(self.now, entry.joined());
            self.receive(entity, visit, role)?;
        }
        self.count_step()
    }

    fn best_transfer(&mut self) -> Outcome<Option<Transfer>> {
        let Self { sharing, nodes, model, .. } = self;
        sharing.settle(|visit| {
            let node = &nodes[model.visit(visit).element];
            node.role != Role::Station || node.servers_to_offer() > 0
        });
        let (mut best, mut nth) = (None, 0);
        while let Some(queue) = self.sharing.nth_active(nth) {
            for place in 0..self.sharing.queues[queue].targets.len() {
                let Some(entry) = self.first_sharer(queue, place)? else { continue };
                if best.is_none_or(|best: Transfer| seniority(entry) < seniority(best.entry))
                    && let Some(to) = self.better_target(queue, place, entry)
                {
                    best = Some(Transfer { queue, entry, to });
                }
            }
            nth += 1;
        }
        Ok(best)
    }

    /// Of those in a shared queue who wait at one target, in that station's order.
    fn first_sharer(&mut self, queue: usize, place: usize) -> Outcome<Option<Entry>> {
        let shared = &self.sharing.queues[queue];
        let Some(&first) = shared.lines[place].first() else { return Ok(None) };
        let id = self.element_of(shared.targets[place]);
        let station = self.model.element(id).kind.station();
        let station = station.filter(|station| station.order.rank_at_each_choice().is_some());
        let (Some(station), Some(&server)) = (station, self.nodes[id].units.first()) else {
            return Ok(Some(first));
        };
        self.rerank(id, station, self.nodes[id].idle.front().copied().unwrap_or(server))?;
        let reranked = |&entry: &Entry| Entry {
            rank: ordered(self.entities.waiting.get(entry.stamp.entity).rank),
            ..entry
        };
        Ok(self.sharing.queues[queue].lines[place].iter().map(reranked).min())
    }

    /// The place in the list of a target that would start an entity sooner than the one it is at.
    fn better_target(&self, queue: usize, place: usize, entry: Entry) -> Option<usize> {
        let (targets, entity) = (self.sharing.queues[queue].targets, entry.stamp.entity);
        let own = targets[place];
        if self.is_about_to_start(own) {
            return None;
        }
        // Batches that are filling beside idle servers gather at the first of them.
        let is_filling = self.nodes[self.element_of(own)].queue.groups.is_some()
            && self.can_start_at_once(own, entity);
        targets[..if is_filling { place } else { targets.len() }].iter().position(|&other| {
            self.element_of(other) != self.element_of(own)
                && (self.can_start_at_once(other, entity) || self.would_go_first(other, entry))
        })
    }

    /// Whether a station is about to start one whom an entry from elsewhere should go before.
    fn would_go_first(&self, visit: VisitId, entry: Entry) -> bool {
        let id = self.element_of(visit);
        let (node, Some(station)) = (&self.nodes[id], self.model.element(id).kind.station()) else {
            return false;
        };
        if node.servers_to_offer() == 0 || station.batch.is_some() || node.queue.displaced > 0 {
            return false;
        }
        let lanes = 0..station.lanes.len() as u32;
        let head = lanes.filter_map(|lane| node.queue.starters(lane, &self.entities).next()).min();
        head.is_some_and(|head| match station.order {
            Order::Fifo => seniority(entry) < seniority(head),
            _ => entry.priority < head.priority,
        }) && self.has_room(visit, entry.stamp.entity, NONE)
            && self.is_about_to_start(visit)
    }
}
