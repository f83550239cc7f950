//! Whether one request can be met, and with which units.
//!
//! The options that are chosen for it wait on the agenda as its `claims`, until `lend` takes them.

use super::effort::EffortId;
use super::unit::UnitId;
use super::{Engine, NONE, Observer};
use crate::model::{Claim, ElementId, Need, assign, each_shortfall};

/// What a request could take from others.
#[derive(Clone, Copy)]
pub struct Reach {
    pub priority: u64,
    /// The server whose job it would put back in the queue, or `NONE`.
    pub displaces: UnitId,
}

impl Reach {
    /// It takes from nobody.
    pub const FREE_UNITS: Self = Self { priority: u64::MAX, displaces: NONE };
}

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    /// Tries the free units first, and only then those that the request could pre-empt. If it can be
    /// met, the agenda has a claim for each need.
    #[inline(always)]
    pub(super) fn can_meet(&mut self, contest: u32, reach: Reach, needs: &[Need]) -> bool {
        self.agenda.claims.clear();
        let standing = &self.contests[contest];
        if needs.len() > 1 && !standing.holds_nothing_back {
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
                return !standing.holds_nothing_back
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
    #[inline(never)]
    pub(super) fn hold_back(&mut self, contest: u32, place: usize, reach: Reach, needs: &[Need]) {
        let mut held_back = std::mem::take(&mut self.contests[contest].held_back);
        let is_within_reach =
            |Claim { resource, units }| self.within_reach(reach, resource, units) >= units;
        each_shortfall(needs, is_within_reach, |claim| {
            held_back.extend(self.could_ever_meet(claim).then_some((claim, place)));
        });
        self.contests[contest].held_back = held_back;
    }

    pub(super) fn could_ever_meet(&self, claim: Claim) -> bool {
        claim.units as usize <= self.nodes[claim.resource].units.len()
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
    pub(super) fn within_reach(&self, reach: Reach, resource: ElementId, enough: u32) -> u32 {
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

    /// A resource that has too few idle units for the agenda's claims, and whom to take one from.
    #[inline(always)]
    pub(super) fn first_victim(&self, reach: Reach) -> Option<(ElementId, EffortId)> {
        let mut resources = self
            .agenda
            .claims
            .iter()
            .map(|claim| claim.resource)
            .filter(|&id| self.nodes[id].preempts);
        resources.find_map(|resource| Some((resource, self.victim_at(resource, reach)?)))
    }

    #[inline(never)]
    fn victim_at(&self, resource: ElementId, reach: Reach) -> Option<EffortId> {
        let claims = self.agenda.claims.iter().filter(|claim| claim.resource == resource);
        let is_short =
            (self.nodes[resource].idle.len() as u32) < claims.map(|claim| claim.units).sum();
        let (.., victim) =
            is_short.then(|| self.users_to_preempt(resource, reach.priority).max())??;
        Some(victim)
    }
}
