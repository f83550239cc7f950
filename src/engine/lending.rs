//! Units of resources going out to efforts and holders, and coming back.

use super::effort::EffortId;
use super::entity::EntityId;
use super::unit::{Activity, UnitId, User};
use super::{Engine, Happening, NONE, Observer};
use crate::model::{Claim, Need, Target};

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    pub(super) fn lend(
        &mut self,
        effort: EffortId,
        entity: EntityId,
        grants: &[(&'m Need, UnitId)],
    ) {
        for &(need, unit) in grants {
            self.run_unit(unit, Activity::Work, f64::INFINITY);
            self.units[unit as usize].ticket = self.ticket();
            self.note(Happening::Taken, entity, self.units[unit as usize].element, unit);
            if need.is_held {
                self.units[unit as usize].user =
                    User::Holder { entity, next: self.entities.held.get(entity) };
                self.entities.held.set(entity, unit);
            } else {
                self.units[unit as usize].user = User::Effort(effort);
                self.effort_mut(effort).borrowed.push(unit);
            }
        }
        for (index, attribute) in (0..).zip(&self.model.attributes).filter(|_| entity != NONE) {
            if let Some(resource) = attribute
                .using
                .filter(|&resource| grants.iter().any(|(need, _)| need.names(resource)))
            {
                let is_given =
                    grants.iter().any(|&(_, unit)| self.units[unit as usize].element == resource);
                self.entities.assign(entity, Target::Attribute(index), f64::from(is_given));
            }
        }
    }

    /// Returns what an effort borrowed. `is_finished` if the units have done a whole part.
    #[inline]
    pub(super) fn give_back(&mut self, effort: EffortId, is_finished: bool) {
        if self.effort(effort).borrowed.is_empty() {
            return;
        }
        let mut borrowed = std::mem::take(&mut self.effort_mut(effort).borrowed);
        for unit in borrowed.drain(..) {
            self.take_back(unit, self.entity_of(effort), is_finished);
        }
        self.effort_mut(effort).borrowed = borrowed;
    }

    /// A task has finished, and keeps its units until its entity leaves.
    pub(super) fn rest_borrowed(&mut self, task: UnitId) {
        for index in 0..self.units[task as usize].job.effort.borrowed.len() {
            self.rest(self.units[task as usize].job.effort.borrowed[index], true);
        }
    }

    fn rest(&mut self, id: UnitId, is_finished: bool) {
        if self.units[id as usize].job.effort.is_running {
            self.stop_unit(id, false);
            self.add_parts(id, usize::from(is_finished));
        }
        self.unit(id).activity = Activity::Done;
    }

    /// Gives back units that an entity holds, or else that the members of a load do.
    #[inline]
    pub(super) fn release(&mut self, entity: EntityId, claims: &[Claim]) {
        for claim in claims {
            let mut holders = vec![entity];
            while let Some(holder) = holders.pop() {
                let held: Vec<_> = self
                    .held_by(holder)
                    .filter(|&unit| self.units[unit as usize].element == claim.resource)
                    .collect();
                held.iter()
                    .rev()
                    .take(claim.units as usize)
                    .for_each(|&unit| self.let_go(holder, unit));
                holders.extend(self.entities.members(holder).filter(|_| held.is_empty()));
            }
        }
    }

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
        if let User::Holder { next, .. } = self.units[unit as usize].user { next } else { NONE }
    }

    fn let_go(&mut self, entity: EntityId, unit: UnitId) {
        let next = self.next_held(unit);
        let later = self.held_by(entity).take_while(|&other| other != unit).last();
        match later {
            Some(later) => self.units[later as usize].user = User::Holder { entity, next },
            None => self.entities.held.set(entity, next),
        }
        self.take_back(unit, entity, true);
    }

    fn take_back(&mut self, unit: UnitId, from: EntityId, is_finished: bool) {
        self.rest(unit, is_finished);
        self.note(Happening::GivenBack, from, self.units[unit as usize].element, unit);
        self.vacate(unit);
    }
}
