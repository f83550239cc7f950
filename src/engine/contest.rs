//! Settling who gets the free units of shared resources.
//!
//! The options that are chosen for a request wait on the agenda as its `claims`, until `lend` takes them.

use super::agenda::Step;
use super::choice::{Start, Waiter};
use super::effort::EffortId;
use super::entity::EntityId;
use super::queue::DISPLACED;
use super::requests::{Asker, Request};
use super::unit::UnitId;
use super::{Engine, Event, NONE, Observer, Outcome};
use crate::model::{Claim, ElementId, Interrupted, Need, Visit, assign};

/// What a request could take from others.
#[derive(Clone, Copy)]
struct Reach {
    priority: u64,
    /// The server whose job it would put back in the queue, or `NONE`.
    displaces: UnitId,
}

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
                // One that would pre-empt a server is listed anew each time.
                (Some(needs), _) => (needs, NONE),
                (None, Asker::Effort(effort)) => (self.needs_of(effort), NONE),
                (None, Asker::Start(Start { server, entity, visit, from, .. })) => {
                    let needs = self.needs_to_start(entity, visit, server, from)?;
                    self.contests[contest].requests[place].needs = Some(needs);
                    (needs, if self.units[server].is_idle { NONE } else { server })
                }
            };
            let reach = Reach { priority, displaces };
            if self.can_meet(contest, reach, needs) {
                return self.grant(contest, place, reach, needs).map(|()| true);
            } else if !self.contests[contest].is_simple {
                self.hold_back(contest, place, reach, needs);
            }
        }
        Ok(false)
    }

    /// Grants the needs of a visit that has an idle server, if they are free and nobody else asks for any.
    #[inline(never)]
    pub(super) fn grant_unopposed(&mut self, contest: u32, visit: &Visit) -> bool {
        let takes_from_nobody = Reach { priority: u64::MAX, displaces: NONE };
        let is_granted = self.contests[contest].is_quiet()
            && self.agenda.contests.is_empty()
            && visit.setup.is_none()
            && self.can_meet(contest, takes_from_nobody, &visit.needs);
        if is_granted {
            self.report_grants(self.now);
        }
        is_granted
    }

    #[inline(always)]
    fn report_grants(&mut self, asked_at: f64) {
        let wait = self.grid.sub(self.now, asked_at);
        for &Claim { resource, .. } in &self.agenda.claims {
            self.observer.observe(self.now, Event::Granted { resource, wait });
        }
    }

    /// Tries the free units first, and only then those that the request could pre-empt. If it can be
    /// met, the agenda has a claim for each need.
    #[inline(always)]
    fn can_meet(&mut self, contest: u32, reach: Reach, needs: &[Need]) -> bool {
        self.agenda.claims.clear();
        let standing = &self.contests[contest];
        if needs.len() > 1 && !standing.is_simple {
            return self.search_claims(contest, reach, needs);
        }
        // No need's choice affects another's.
        for need in needs {
            let is_free = |claim: &&Claim| {
                claim.units <= self.free_for(reach, claim.resource)
                    && !standing.holds_back(claim.resource)
            };
            let Some(&claim) = need.options.iter().find(is_free) else {
                let preempts = |claim: &Claim| self.nodes[claim.resource].preempts;
                return !standing.is_simple
                    && need.options.iter().any(preempts)
                    && self.search_claims(contest, reach, needs);
            };
            self.agenda.claims.push(claim);
        }
        true
    }

    #[inline(never)]
    fn search_claims(&mut self, contest: u32, reach: Reach, needs: &[Need]) -> bool {
        let mut claims = std::mem::take(&mut self.agenda.claims);
        let is_open = |resource| !self.contests[contest].holds_back(resource);
        let free = |resource| if is_open(resource) { self.free_for(reach, resource) } else { 0 };
        let options = || needs.iter().flat_map(|need| &need.options);
        let most = || options().fold(0u32, |sum, claim| sum.saturating_add(claim.units));
        let taken = |resource| {
            if is_open(resource) { self.within_reach(reach, resource, most()) } else { 0 }
        };
        let is_met = assign(needs, &free, &mut claims)
            || options().any(|claim| self.nodes[claim.resource].preempts)
                && assign(needs, &taken, &mut claims);
        self.agenda.claims = claims;
        is_met
    }

    /// A request that is short of a resource holds back the later ones for it.
    #[inline(always)]
    fn hold_back(&mut self, contest: u32, place: usize, reach: Reach, needs: &[Need]) {
        match needs {
            [only] => self.hold_back_if_short(contest, place, reach, only.options.iter().copied()),
            _ => self.hold_back_for_each(contest, place, reach, needs),
        }
    }

    #[inline(never)]
    fn hold_back_for_each(&mut self, contest: u32, place: usize, reach: Reach, needs: &[Need]) {
        let required = |resource| {
            let units = |need: &Need| match need.options[..] {
                [claim] if claim.resource == resource => claim.units,
                _ => 0,
            };
            needs.iter().map(units).sum::<u32>()
        };
        for need in needs {
            let wanted = need.options.iter().map(|&claim| {
                let alone = if need.options.len() == 1 { 0 } else { claim.units };
                Claim { units: required(claim.resource) + alone, ..claim }
            });
            self.hold_back_if_short(contest, place, reach, wanted);
        }
    }

    /// Any one of the `options` would do.
    #[inline(always)]
    fn hold_back_if_short(
        &mut self,
        contest: u32,
        place: usize,
        reach: Reach,
        options: impl Iterator<Item = Claim> + Clone,
    ) {
        for Claim { resource, units } in options.clone() {
            if self.within_reach(reach, resource, units) >= units {
                return;
            }
        }
        for claim in options {
            if claim.units as usize <= self.nodes[claim.resource].units.len() {
                self.contests[contest].held_back.push((claim, place));
            }
        }
    }

    /// The idle units, and those of a job that the request would put off its server.
    #[inline(always)]
    fn free_for(&self, reach: Reach, resource: ElementId) -> u32 {
        let idle = self.nodes[resource].idle.len() as u32;
        if reach.displaces == NONE { idle } else { idle + self.lent_to(reach.displaces, resource) }
    }

    #[cold]
    #[inline(never)]
    fn lent_to(&self, server: UnitId, resource: ElementId) -> u32 {
        let borrowed = self.units[server].job.effort.borrowed.iter().map(|&unit| &self.units[unit]);
        borrowed.filter(|unit| unit.element == resource && unit.is_available()).count() as u32
    }

    /// The free units and those that it could pre-empt, of which it counts no more than are `enough`.
    #[inline(always)]
    fn within_reach(&self, reach: Reach, resource: ElementId, enough: u32) -> u32 {
        let free = self.free_for(reach, resource);
        if !self.nodes[resource].preempts {
            return free;
        }
        free + self.count_victims(reach, resource, enough.saturating_sub(free))
    }

    #[inline(never)]
    fn count_victims(&self, reach: Reach, resource: ElementId, enough: u32) -> u32 {
        let victims = self.users_to_preempt(resource, reach.priority);
        let others = victims.filter(|victim| victim.2 != EffortId::Job(reach.displaces));
        others.take(enough as usize).count() as u32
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
        let may_preempt =
            self.agenda.claims.iter().any(|claim| self.nodes[claim.resource].preempts);
        if may_preempt && let Some((resource, victim)) = self.first_victim(reach) {
            if let EffortId::Job(unit) = victim {
                self.note_job(super::Happening::Preempted, unit);
            }
            return self
                .interrupt(victim, self.preemption(resource).unwrap_or(Interrupted::Resume));
        }
        let asked_at = match asker {
            Asker::Effort(effort) => self.effort(effort).asked.map_or(self.now, |asked| asked.at),
            Asker::Start(start) => self.had_server_since(start),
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

    /// A resource that has too few idle units for the agenda's claims, and whom to take one from.
    #[inline(never)]
    fn first_victim(&self, reach: Reach) -> Option<(ElementId, EffortId)> {
        let claims = &self.agenda.claims;
        let preempts = |claim: &&Claim| self.nodes[claim.resource].preempts;
        claims.iter().filter(preempts).find_map(|&Claim { resource, .. }| {
            let alike = claims.iter().filter(|other| other.resource == resource);
            let wanted: u32 = alike.map(|other| other.units).sum();
            let is_short = (self.nodes[resource].idle.len() as u32) < wanted;
            let (.., victim) =
                is_short.then(|| self.users_to_preempt(resource, reach.priority).max())??;
            Some((resource, victim))
        })
    }

    /// Waiting for a server is not waiting for a resource.
    #[inline(always)]
    fn had_server_since(&self, start: Start) -> f64 {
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
