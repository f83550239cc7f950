//! Units of resources going out to efforts and holders, and coming back.

use super::effort::EffortId;
use super::entity::{EntityId, Tie};
use super::unit::{Activity, UnitId, User};
use super::{Engine, Happening, NONE, Observer};
use crate::model::{Claim, ElementId, Need, Target};

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    /// Lends the units that the agenda claims for these needs.
    #[inline(always)]
    pub(super) fn lend(&mut self, effort: EffortId, entity: EntityId, needs: &[Need]) {
        self.lend_among(effort, entity, needs, &[]);
    }

    /// As [`lend`](Self::lend). The units of a need that has `holders` go to those, and not to `entity`.
    #[inline(never)]
    pub(super) fn lend_among(
        &mut self,
        effort: EffortId,
        entity: EntityId,
        needs: &[Need],
        holders: &[Vec<EntityId>],
    ) {
        for (index, need) in needs.iter().enumerate() {
            let Claim { resource, units } = self.agenda.claims[index];
            self.note_priority(resource, |engine| engine.effort(effort).priority);
            for nth in 0..units as usize {
                let Some(id) = self.take_idle(resource) else { break };
                let entity = holders.get(index).map_or(entity, |all| all[nth % all.len()]);
                let user = if need.is_held {
                    self.link(entity, id)
                } else {
                    self.loans(effort).push(id);
                    User::Effort(effort)
                };
                self.run_unit(id, Activity::Work, f64::INFINITY);
                let (ticket, unit) = (self.tickets.issue(), &mut self.units[id]);
                (unit.ticket, unit.user) = (ticket, user);
                self.note(Happening::Taken, entity, resource, id);
            }
        }
        for (index, attribute) in (0..).zip(&self.model.attributes).filter(|_| entity != NONE) {
            if let Some(resource) = attribute.using {
                self.note_using(effort.unit(), Target::Attribute(index), resource, needs, holders);
            }
        }
    }

    /// Sets `using(resource)` for each of a job's entities whose needs name it.
    fn note_using(
        &mut self,
        server: UnitId,
        using: Target,
        resource: ElementId,
        needs: &[Need],
        holders: &[Vec<EntityId>],
    ) {
        let named = needs.iter().enumerate().filter(|(_, need)| need.names(resource));
        // Those who were given it come last, so that one need that was met with it is enough.
        for is_given in [false, true] {
            let claims = &self.agenda.claims;
            for (index, _) in
                named.clone().filter(|it| is_given == (claims[it.0].resource == resource))
            {
                let mut note = |user| self.entities.assign(user, using, f64::from(is_given));
                match holders.get(index) {
                    Some(holders) => holders.iter().copied().for_each(&mut note),
                    None => self.units[server].job.entities().for_each(&mut note),
                }
            }
        }
    }

    /// Returns what an effort borrowed. `is_finished` if the units have done a whole part.
    #[inline(never)]
    pub(super) fn give_back(&mut self, effort: EffortId, is_finished: bool) {
        let (count, from) = (self.effort(effort).borrowed.len(), self.entity_of(effort));
        for index in 0..count {
            self.take_back(self.effort(effort).borrowed[index], from, is_finished);
        }
        self.loans(effort).clear();
    }

    /// A task has finished, and keeps its units until its entity leaves.
    pub(super) fn rest_borrowed(&mut self, task: UnitId) {
        for index in 0..self.units[task].job.effort.borrowed.len() {
            self.rest(self.units[task].job.effort.borrowed[index], true);
        }
    }

    #[inline(always)]
    fn rest(&mut self, id: UnitId, is_finished: bool) {
        let unit = self.unit(id);
        // How long it worked matters only to its wear.
        if unit.wear.is_none() {
            (unit.job.effort.is_running, unit.activity) = (false, Activity::Done);
            return;
        }
        if unit.job.effort.is_running {
            self.stop_unit(id, false);
            self.add_parts(id, usize::from(is_finished));
        }
        self.unit(id).activity = Activity::Done;
    }

    /// Gives back units that an entity holds, or else that the members of a load do.
    #[inline(always)]
    pub(super) fn release(&mut self, entity: EntityId, claims: &[Claim]) {
        for &claim in claims {
            self.release_claim(entity, claim);
        }
    }

    fn release_claim(&mut self, entity: EntityId, claim: Claim) {
        let (mut holder, mut others) = (Some(entity), std::mem::take(&mut self.agenda.holders));
        while let Some(id) = holder {
            if self.let_go(id, claim) == 0 {
                others.extend(self.entities.tied_to(id, Tie::Member));
            }
            holder = others.pop();
        }
        self.agenda.holders = others;
    }

    /// Gives back as much of a claim as the entity itself holds, and returns how many units that was.
    fn let_go(&mut self, entity: EntityId, claim: Claim) -> u32 {
        let mut held = std::mem::take(&mut self.agenda.held);
        while let Some(unit) = self.unlink_latest(entity) {
            held.push(unit);
        }
        let mut given = 0;
        // Those that it took first go first.
        while let Some(unit) = held.pop() {
            if given < claim.units && self.units[unit].element == claim.resource {
                given += 1;
                self.take_back(unit, entity, true);
            } else {
                self.units[unit].user = self.link(entity, unit);
            }
        }
        self.agenda.held = held;
        given
    }

    #[inline(always)]
    pub(super) fn release_all(&mut self, entity: EntityId) {
        while let Some(unit) = self.unlink_latest(entity) {
            self.take_back(unit, entity, true);
        }
    }

    /// Makes a unit the latest that an entity holds, and returns what its user must be.
    #[inline(always)]
    fn link(&mut self, entity: EntityId, unit: UnitId) -> User {
        let next = self.entities.held.get(entity);
        self.entities.held.set(entity, unit);
        User::Holder { entity, next }
    }

    #[inline(always)]
    fn unlink_latest(&mut self, entity: EntityId) -> Option<UnitId> {
        let unit = self.entities.held.get(entity);
        let User::Holder { next, .. } = self.units.get(unit as usize)?.user else { return None };
        self.entities.held.set(entity, next);
        Some(unit)
    }

    #[inline(always)]
    fn take_back(&mut self, unit: UnitId, from: EntityId, is_finished: bool) {
        self.rest(unit, is_finished);
        self.note(Happening::GivenBack, from, self.units[unit].element, unit);
        self.vacate(unit);
    }
}
