//! Settling who gets the free units of shared resources.

use std::borrow::Cow;

use super::agenda::Step;
use super::choice::{Start, Waiter};
use super::claims::Reach;
use super::effort::EffortId;
use super::entity::EntityId;
use super::queue::DISPLACED;
use super::requests::{Asker, Request};
use super::{Engine, Event, NONE, Observer, Outcome};
use crate::model::{Claim, Interrupted, Need, Visit};

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    #[inline(always)]
    pub(super) fn call_contest(&mut self, contest: u32) {
        if !std::mem::replace(&mut self.contests[contest].is_called, true) {
            self.agenda.mark(Step::Choices).contests.push(contest);
        }
        self.wake_limited_tasks(contest);
    }

    #[inline(always)]
    fn wake_limited_tasks(&mut self, contest: u32) {
        for &task in &self.contests[contest].contest.limited_tasks {
            self.wake(task);
        }
    }

    /// Grants requests, the best first, until none is left that can be met.
    #[inline(never)]
    pub(super) fn arbitrate(&mut self, contest: u32) -> Outcome {
        while !self.is_exhausted(contest)
            && self.list_requests(contest)?
            && self.grant_best(contest)?
        {
            self.count_step()?;
            if !self.agenda.resumptions.is_empty() {
                // Someone was pre-empted, and must be heard before anything more is given out.
                self.agenda.contests.push(contest);
                return Ok(());
            }
        }
        self.report_shortages(contest);
        self.contests[contest].is_called = false;
        self.wake_limited_tasks(contest);
        Ok(())
    }

    /// Whether it is plain that nothing can be granted, so that listing the requests can wait.
    #[inline(always)]
    fn is_exhausted(&self, contest: u32) -> bool {
        self.contests[contest].indispensable.is_some_and(|id| self.nodes[id].idle.is_empty())
    }

    #[inline(always)]
    fn grant_best(&mut self, contest: u32) -> Outcome<bool> {
        for place in 0..self.contests[contest].requests.len() {
            let Request { priority, needs, ref asker, .. } = self.contests[contest].requests[place];
            let (needs, displaces) = match (needs, *asker) {
                // Only `has_lasting_requests` keeps one listed, and it has an idle server.
                (Some(needs), _) => (Cow::Borrowed(needs), NONE),
                (None, Asker::Effort(effort)) => (self.needs_of(effort), NONE),
                (None, Asker::Start(start)) => {
                    let sets_up = self.sets_up_first(start)?;
                    let needs = self.needs_to_start(start, sets_up);
                    if let Cow::Borrowed(needs) = needs {
                        self.contests[contest].requests[place].needs = Some(needs);
                    }
                    (needs, if self.units[start.server].is_idle { NONE } else { start.server })
                }
            };
            let reach = Reach { priority, displaces };
            if self.can_meet(contest, reach, &needs) {
                return self.grant(contest, place, reach, &needs).map(|()| true);
            } else if !self.contests[contest].holds_nothing_back {
                self.hold_back(contest, place, reach, &needs);
            }
        }
        Ok(false)
    }

    /// Grants the needs of a visit that has an idle server, if they are free and nobody else asks for any.
    #[inline(never)]
    pub(super) fn grant_unopposed(&mut self, contest: u32, visit: &Visit) -> bool {
        let is_granted = self.contests[contest].is_quiet()
            && self.agenda.contests.is_empty()
            && visit.setup.is_none()
            && self.can_meet(contest, Reach::FREE_UNITS, &visit.needs);
        if is_granted {
            self.report_grants(self.now);
        }
        is_granted
    }

    #[inline(always)]
    pub(super) fn report_grants(&mut self, asked_at: f64) {
        let wait = self.grid.sub(self.now, asked_at);
        for &Claim { resource, .. } in &self.agenda.claims {
            self.observer.observe(self.now, Event::Granted { resource, wait });
        }
    }

    /// Meets a request, or takes one step towards that; the requests are then looked at again.
    #[inline(never)]
    fn grant(&mut self, contest: u32, place: usize, reach: Reach, needs: &[Need]) -> Outcome {
        let asker = self.contests[contest].requests[place].asker;
        if let Asker::Start(start) = asker {
            self.contests[contest].forget(start.station, &mut self.nodes[start.station]);
            if self.needs_preparing(start) {
                return self.start(start, &[]);
            }
        }
        if let Some((resource, victim)) = self.first_victim(reach) {
            if let EffortId::Job(unit) = victim {
                self.note_job(super::Happening::Preempted, unit);
            }
            return self
                .interrupt(victim, self.preemption(resource).unwrap_or(Interrupted::Resume));
        }
        let asked_at = match asker {
            Asker::Effort(effort) => self.effort(effort).asked.map_or(self.now, |asked| asked.at),
            Asker::Start(start) => match self.pooling_leader(start) {
                Some(leader) if leader.rank != DISPLACED => {
                    return self.start_batch(contest, start, leader);
                }
                _ => self.had_server_since(start),
            },
        };
        self.report_grants(asked_at);
        match asker {
            Asker::Start(start) => self.start(start, needs),
            Asker::Effort(effort) => {
                self.stop_asking(effort);
                self.lend(effort, self.entity_of(effort), needs);
                self.proceed(effort)
            }
        }
    }

    /// Waiting for a server is not waiting for a resource.
    #[inline(always)]
    pub(super) fn had_server_since(&self, start: Start) -> f64 {
        let Waiter::Queue(entry) = start.from else { return self.now };
        let displaced = (entry.rank == DISPLACED).then(|| self.displaced.get(&start.entity));
        let joined = displaced.flatten().map_or(entry.joined(), |job| job.effort.began);
        let is_task = self.nodes[start.station].is_task;
        if is_task { joined } else { joined.max(self.units[start.server].idle_since) }
    }

    pub(super) fn entity_of(&self, effort: EffortId) -> EntityId {
        if let EffortId::Job(unit) = effort { self.units[unit].job.entity } else { NONE }
    }
}
