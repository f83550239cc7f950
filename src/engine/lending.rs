//! Units of resources going out to efforts and holders, and coming back.

use super::effort::EffortId;
use super::entity::EntityId;
use super::unit::{Activity, UnitId, User};
use super::{Engine, Happening, NONE, Observer};
use crate::model::{Claim, Need, Target};

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    /// Lends the units that the agenda claims for these needs.
    #[inline(never)]
    pub(super) fn lend(&mut self, effort: EffortId, entity: EntityId, needs: &[Need]) {
        for (index, need) in needs.iter().enumerate() {
            let Claim { resource, units } = self.agenda.claims[index];
            self.note_priority(resource, |engine| engine.effort(effort).priority);
            for _ in 0..units {
                let Some(id) = self.take_idle(resource) else { break };
                let user = if need.is_held {
                    let next = self.entities.held.get(entity);
                    self.entities.held.set(entity, id);
                    User::Holder { entity, next }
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
            if let Some(resource) = attribute.using
                && needs.iter().any(|need| need.names(resource))
            {
                let is_given = self.agenda.claims.iter().any(|claim| claim.resource == resource);
                self.entities.assign(entity, Target::Attribute(index), f64::from(is_given));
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
            // Those that it took first go first.
            let first_held = |engine: &Self| {
                let is_claimed = |&unit: &UnitId| engine.units[unit].element == claim.resource;
                engine.held_by(id).filter(is_claimed).last()
            };
            if first_held(self).is_none() {
                others.extend(self.entities.members(id));
            }
            for _ in 0..claim.units {
                let Some(unit) = first_held(self) else { break };
                self.let_go(id, unit);
            }
            holder = others.pop();
        }
        self.agenda.holders = others;
    }

    #[inline(always)]
    pub(super) fn release_all(&mut self, entity: EntityId) {
        while self.entities.held.get(entity) != NONE {
            self.let_go(entity, self.entities.held.get(entity));
        }
    }

    /// The latest first.
    fn held_by(&self, entity: EntityId) -> impl Iterator<Item = UnitId> {
        let existing = |unit| Some(unit).filter(|&unit| unit != NONE);
        std::iter::successors(existing(self.entities.held.get(entity)), move |&unit| {
            existing(self.next_held(unit))
        })
    }

    fn next_held(&self, unit: UnitId) -> UnitId {
        if let User::Holder { next, .. } = self.units[unit].user { next } else { NONE }
    }

    fn let_go(&mut self, entity: EntityId, unit: UnitId) {
        let next = self.next_held(unit);
        let later = self.held_by(entity).take_while(|&other| other != unit).last();
        match later {
            Some(later) => self.units[later].user = User::Holder { entity, next },
            None => self.entities.held.set(entity, next),
        }
        self.take_back(unit, entity, true);
    }

    #[inline(always)]
    fn take_back(&mut self, unit: UnitId, from: EntityId, is_finished: bool) {
        self.rest(unit, is_finished);
        self.note(Happening::GivenBack, from, self.units[unit].element, unit);
        self.vacate(unit);
    }
}
