//! A station choosing whom to serve next.

use std::borrow::Cow;

use super::agenda::Step;
use super::entity::{Entities, EntityId};
use super::queue::{DISPLACED, Entry};
use super::ranked::ordered;
use super::unit::UnitId;
use super::{Engine, NONE, Observer, Outcome};
use crate::model::{ElementId, Need, VisitId, borrowed};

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

impl Start {
    #[inline(always)]
    pub fn from_queue(station: ElementId, server: UnitId, entry: Entry, all: &Entities) -> Self {
        let entity = entry.stamp.entity;
        Self { station, server, entity, visit: all[entity].visit, from: Waiter::Queue(entry) }
    }
}

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    /// Puts an element on the agenda to choose work, if it may have any. This must follow every
    /// change to a station's queue, idle servers or offers, since its contest keeps what it knew.
    #[inline(always)]
    pub(super) fn call(&mut self, id: ElementId) {
        let node = &mut self.nodes[id];
        if !PLAIN && node.is_shared {
            self.sharing.stir(id);
        }
        if !PLAIN && node.contest != NONE {
            let contest = node.contest;
            if self.contests[contest].is_stirred_by(id, node) {
                self.call_contest(contest);
            }
            return;
        }
        if node.could_start() && !std::mem::replace(&mut node.is_called, true) {
            let ticket = node.idle.front().map_or(u64::MAX, |&unit| self.units[unit].ticket);
            self.agenda.mark(Step::Choices).stations.push((ticket, id));
        }
    }

    /// Lets one server of a station that needs no resources choose.
    #[inline(always)]
    pub(super) fn answer_call(&mut self, id: ElementId) -> Outcome {
        let node = &mut self.nodes[id];
        node.is_called = false;
        let has_started = if PLAIN {
            self.serve_plainly(id)?
        } else if node.has_one_head && !node.idle.is_empty() {
            let first = node.queue.first(0, &self.entities);
            match (first, if node.is_fed { self.first_offer(id) } else { None }) {
                (None, None) => false,
                (Some(entry), None) => self.seat(id, 0, entry, &[]).map(|()| true)?,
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
    /// most one for each different request and saturated source.
    #[inline(always)]
    pub(super) fn list_starts(&mut self, id: ElementId) -> Outcome<bool> {
        self.keep_a_unit_idle(id);
        if !self.nodes[id].could_start() {
            return Ok(false);
        }
        self.agenda.starts.clear();
        self.find_starts(id)?;
        Ok(!self.agenda.starts.is_empty())
    }

    /// A task has as many as it needs.
    #[inline(always)]
    pub(super) fn keep_a_unit_idle(&mut self, id: ElementId) {
        let node = &self.nodes[id];
        if node.is_task && node.idle.is_empty() {
            self.add_unit(id, &[]);
        }
    }

    #[inline(never)]
    fn find_starts(&mut self, id: ElementId) -> Outcome {
        let element = self.model.element(id);
        let Some(station) = element.kind.station() else { return Ok(()) };
        let idle = self.node(id).idle.front().copied();
        let Some(server) = idle.or_else(|| self.server_to_preempt(id)) else {
            return Ok(());
        };
        let to_beat =
            if idle.is_some() { u64::MAX } else { ordered(self.units[server].job.effort.priority) };
        self.rerank(id, station, server)?;
        for lane in 0..station.lanes.len() as u32 {
            if let Some(entry) = self.nodes[id]
                .queue
                .first(lane, &self.entities)
                .filter(|entry| entry.priority < to_beat)
            {
                let unlike = if station.sorts_by_setup {
                    self.first_unlike(id, lane, entry, server)
                } else {
                    None
                };
                for entry in [entry].into_iter().chain(unlike.filter(|it| it.priority < to_beat)) {
                    self.agenda.starts.push(Start::from_queue(id, server, entry, &self.entities));
                }
            }
        }
        // One who has come in for the empty server keeps that place.
        let node = &self.nodes[id];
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

    #[inline(always)]
    pub(super) fn sets_up_first(&mut self, start: Start) -> Outcome<bool> {
        if self.model.visit(start.visit).setup.is_none() {
            return Ok(false);
        }
        Ok(match (self.change_over(start.entity, start.visit, start.server), start.from) {
            // One that is not made yet may lack the attributes that give its family.
            (Err(_), Waiter::Source(_)) => self.units[start.server].family.is_none(),
            (change, _) => change?.is_some(),
        })
    }

    /// What must be taken together with the server: any units to hold, and the needs of the first stage.
    #[inline(always)]
    pub(super) fn needs_to_start(&self, start: Start, sets_up: bool) -> Cow<'m, [Need]> {
        if let Some(leader) = self.pooling_leader(start) {
            return self.needs_of_batch(start, leader, sets_up).into();
        }
        let needs = self.model.visit(start.visit).needs_to_start(sets_up);
        let holds_already = matches!(start.from, Waiter::Queue(entry) if entry.rank == DISPLACED);
        Cow::Borrowed(if holds_already { borrowed(needs) } else { needs })
    }

    /// Whether the entity has yet to be made, or the server to be emptied.
    #[inline(always)]
    pub(super) fn needs_preparing(&self, start: Start) -> bool {
        matches!(start.from, Waiter::Source(_)) || !self.units[start.server].is_idle
    }

    /// Makes a start with the agenda's claims for its needs, or else prepares it for the next look at the station.
    #[inline(always)]
    pub(super) fn start(&mut self, start: Start, needs: &[Need]) -> Outcome {
        let station = start.station;
        let entry = match start.from {
            Waiter::Queue(entry) => entry,
            Waiter::Source(source) => return self.feed(source, station),
        };
        if self.needs_preparing(start) {
            return self.displace(start.server);
        }
        let visit = self.model.visit(start.visit);
        let lane = if entry.rank == DISPLACED { visit.lane_if_displaced } else { visit.lane };
        self.seat(station, lane, entry, needs)
    }
}
