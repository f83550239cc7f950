//! Settling who gets the free units of shared resources.

use super::agenda::Step;
use super::asking::Asking;
use super::choice::{Start, Waiter};
use super::effort::EffortId;
use super::entity::EntityId;
use super::ranked::ordered;
use super::unit::UnitId;
use super::{Engine, Event, NONE, Observer, Outcome};
use crate::model::{Claim, ElementId, Interrupted, Need, assign};

/// How things stand among stations and resources that are tied together.
#[derive(Default)]
pub struct Standing {
    is_called: bool,
    /// The last shortages that were reported may not all have been 0.
    pub was_short: bool,
    pub asking: Asking,
    /// The units that the best requests cannot get, each with whose request it is.
    pub held_back: Vec<(Claim, Request)>,
}

#[derive(Clone, Copy)]
pub struct Request {
    priority: u64,
    /// The bits of the time since when it has waited; the most, for an entity that is not made yet.
    since: u64,
    /// Settles ties: the lower entity number, or for a saturated source the longest idle server.
    ticket: u64,
    pub asker: Asker,
}

#[derive(Clone, Copy)]
pub enum Asker {
    Effort(EffortId),
    Start(Start),
}

/// Room to work in, kept so that no event allocates.
#[derive(Default)]
pub struct Scratch<'m> {
    needs: Vec<&'m Need>,
    claims: Vec<Claim>,
    grants: Vec<(&'m Need, UnitId)>,
}

impl Request {
    pub fn goes_before(&self, priority: f64, since: f64) -> bool {
        (self.priority, self.since) < (ordered(priority), since.to_bits())
    }
}

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    #[inline(always)]
    pub(super) fn call_contest(&mut self, contest: u32) {
        if !std::mem::replace(&mut self.contests[contest as usize].is_called, true) {
            self.agenda.mark(Step::Choices).contests.push(contest);
        }
        self.wake_limited_tasks(contest);
    }

    #[inline(always)]
    fn wake_limited_tasks(&mut self, contest: u32) {
        for &task in &self.model.contests[contest as usize].limited_tasks {
            self.wake(task);
        }
    }

    /// Grants requests, the best first, until none is left that can be met.
    #[inline(never)]
    pub(super) fn arbitrate(&mut self, contest: u32) -> Outcome {
        while self.list_requests(contest)? && self.grant_best(contest)? {
            self.count_step()?;
            if self.agenda.resumptions.len() > 0 {
                // Someone was pre-empted, and must be heard before anything more is given out.
                self.agenda.contests.push(contest);
                return Ok(());
            }
        }
        self.contests[contest as usize].is_called = false;
        self.report_shortages(contest);
        self.wake_limited_tasks(contest);
        Ok(())
    }

    #[inline(never)]
    fn grant_best(&mut self, contest: u32) -> Outcome<bool> {
        let mut scratch = self.agenda.scratch.take().unwrap_or_default();
        let mut is_granted = false;
        for index in 0..self.agenda.requests.len() {
            let request = self.agenda.requests[index];
            scratch.needs.clear();
            match request.asker {
                Asker::Effort(effort) => scratch.needs.extend(self.needs_of(effort)),
                Asker::Start(start) => self.needs_to_start(start, &mut scratch.needs)?,
            }
            is_granted = self.can_meet(contest, request, &scratch.needs, &mut scratch.claims);
            if is_granted {
                self.grant(request, &mut scratch)?;
                break;
            }
            self.hold_back(contest, request, &scratch.needs);
        }
        self.agenda.scratch = Some(scratch);
        Ok(is_granted)
    }

    /// Puts the contest's requests on the agenda, the best first, and says whether there are any.
    #[inline(always)]
    fn list_requests(&mut self, contest: u32) -> Outcome<bool> {
        self.agenda.requests.clear();
        self.contests[contest as usize].held_back.clear();
        if !self.contests[contest as usize].asking.is_empty() {
            self.list_stalled(contest);
        }
        for &station in &self.model.contests[contest as usize].stations {
            if self.list_starts(station)? {
                self.rank_starts();
            }
        }
        let requests = &mut self.agenda.requests;
        requests.sort_by_key(|request| (request.priority, request.since, request.ticket));
        Ok(!requests.is_empty())
    }

    #[inline(never)]
    fn list_stalled(&mut self, contest: u32) {
        let requests = &mut self.agenda.requests;
        for (head, _) in self.contests[contest as usize].asking.heads() {
            let asker = Asker::Effort(head.effort);
            requests.push(Request {
                priority: head.priority,
                since: head.since,
                ticket: head.turn,
                asker,
            });
        }
        // Among themselves they go in the order of asking, and ahead of any start that has waited as long.
        requests.sort_unstable_by_key(|request| request.ticket);
        requests.iter_mut().for_each(|request| request.ticket = 0);
    }

    /// Makes requests of one station's starts.
    fn rank_starts(&mut self) {
        let requests = &mut self.agenda.requests;
        let mut before = (0, 0);
        for &start in &self.agenda.starts {
            let (priority, since, ticket) = match start.from {
                Waiter::Queue(entry) => (entry.priority, entry.joined().to_bits(), entry.number),
                Waiter::Source(_) => (
                    ordered(self.entities.priority.get(start.entity)),
                    u64::MAX,
                    self.units[start.server as usize].ticket,
                ),
            };
            // Whoever the station's order puts later may not overtake by having waited longer.
            let previous = requests
                .last()
                .filter(|_| (priority, since) <= before)
                .map(|previous| (previous.since, previous.ticket));
            let (since, ticket) = previous.unwrap_or((since, ticket));
            before = (priority, since);
            requests.push(Request { priority, since, ticket, asker: Asker::Start(start) });
        }
    }

    /// Tries the free units first, and only then those that the request could pre-empt.
    fn can_meet(
        &self,
        contest: u32,
        request: Request,
        needs: &[&Need],
        claims: &mut Vec<Claim>,
    ) -> bool {
        let held_back = &self.contests[contest as usize].held_back;
        let is_open = |resource| held_back.iter().all(|(other, _)| other.resource != resource);
        let may_preempt = || {
            needs
                .iter()
                .flat_map(|need| &need.options)
                .any(|claim| self.preemption(claim.resource).is_some())
        };
        claims.clear();
        assign(
            needs,
            &|resource| if is_open(resource) { self.free_for(request, resource) } else { 0 },
            claims,
        ) || may_preempt()
            && assign(
                needs,
                &|resource| {
                    if is_open(resource) { self.within_reach(request, resource) } else { 0 }
                },
                claims,
            )
    }

    /// A request that is short of a resource holds back the later ones for it.
    fn hold_back(&mut self, contest: u32, request: Request, needs: &[&Need]) {
        let required = |resource| {
            needs
                .iter()
                .filter(|need| need.options.len() == 1 && need.names(resource))
                .map(|need| need.options[0].units)
                .sum::<u32>()
        };
        for need in needs {
            let wanted = |claim: &Claim| {
                required(claim.resource) + if need.options.len() == 1 { 0 } else { claim.units }
            };
            if need
                .options
                .iter()
                .all(|claim| self.within_reach(request, claim.resource) < wanted(claim))
            {
                let size = |claim: &Claim| self.nodes[claim.resource as usize].units.len() as u32;
                let hopeful = need.options.iter().filter(|claim| wanted(claim) <= size(claim));
                self.contests[contest as usize].held_back.extend(
                    hopeful.map(|claim| (Claim { units: wanted(claim), ..*claim }, request)),
                );
            }
        }
    }

    /// The idle units, and those of a job that the request would put off its server.
    fn free_for(&self, request: Request, resource: ElementId) -> u32 {
        let borrowed =
            self.to_displace(request).map_or(&[][..], |effort| &self.effort(effort).borrowed);
        let freed = borrowed
            .iter()
            .map(|&unit| &self.units[unit as usize])
            .filter(|unit| unit.element == resource && unit.is_available());
        (self.nodes[resource as usize].idle.len() + freed.count()) as u32
    }

    fn within_reach(&self, request: Request, resource: ElementId) -> u32 {
        let others = self
            .victims_at(resource, request.priority)
            .filter(|victim| Some(victim.2) != self.to_displace(request));
        self.free_for(request, resource) + others.count() as u32
    }

    fn to_displace(&self, request: Request) -> Option<EffortId> {
        let Asker::Start(start) = request.asker else { return None };
        (!self.units[start.server as usize].is_idle).then_some(EffortId::Job(start.server))
    }

    /// Meets a request, or takes one step towards that; the requests are then looked at again.
    fn grant(
        &mut self,
        request: Request,
        Scratch { needs, claims, grants, .. }: &mut Scratch<'m>,
    ) -> Outcome {
        if let Asker::Start(start) = request.asker
            && self.needs_preparing(start)
        {
            return self.start(start, &[]);
        }
        for claim in claims.iter() {
            let wanted: u32 = claims
                .iter()
                .filter(|other| other.resource == claim.resource)
                .map(|other| other.units)
                .sum();
            if (self.nodes[claim.resource as usize].idle.len() as u32) < wanted
                && let Some((.., victim)) = self.victims_at(claim.resource, request.priority).max()
            {
                if let EffortId::Job(unit) = victim {
                    self.note_job(super::Happening::Preempted, unit);
                }
                return self.interrupt(
                    victim,
                    self.preemption(claim.resource).unwrap_or(Interrupted::Resume),
                );
            }
        }
        let asked_at = match request.asker {
            Asker::Effort(effort) => self.effort(effort).asked_at.unwrap_or(self.now),
            Asker::Start(start) => self.had_server_since(start),
        };
        grants.clear();
        for (&need, claim) in needs.iter().zip(claims.iter()) {
            grants.extend(
                (0..claim.units).filter_map(|_| Some((need, self.take_idle(claim.resource)?))),
            );
            self.observer.observe(
                self.now,
                Event::Granted {
                    resource: claim.resource,
                    wait: self.grid.sub(self.now, asked_at),
                },
            );
        }
        match request.asker {
            Asker::Start(start) => self.start(start, grants),
            Asker::Effort(effort) => {
                self.stop_asking(effort);
                self.lend(effort, self.entity_of(effort), grants);
                self.proceed(effort)
            }
        }
    }

    /// Waiting for a server is not waiting for a resource.
    fn had_server_since(&self, start: Start) -> f64 {
        let Waiter::Queue(entry) = start.from else { return self.now };
        let joined =
            self.displaced.get(&start.entity).map_or(entry.joined(), |job| job.effort.began);
        let is_task = self.model.element(start.station).kind.is_task();
        if is_task { joined } else { joined.max(self.units[start.server as usize].idle_since) }
    }

    pub(super) fn entity_of(&self, effort: EffortId) -> EntityId {
        if let EffortId::Job(unit) = effort { self.units[unit as usize].job.entity } else { NONE }
    }
}
