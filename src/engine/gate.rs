//! Those who are blocked, waiting for room at one element.

use std::collections::VecDeque;

use super::entity::{Entities, Stamp};
use super::unit::UnitId;
use crate::model::VisitId;

/// An entity that is ready to go on and has chosen where. It may wait at several gates at once.
#[derive(Clone, Copy)]
pub struct Move<'m> {
    pub stamp: Stamp,
    /// The server that it occupies, if any.
    pub unit: UnitId,
    /// Whichever has room first.
    pub targets: &'m [VisitId],
    pub ticket: u64,
    pub since: f64,
}

#[derive(Default)]
pub struct Gate<'m> {
    /// The longest blocked first.
    blocked: VecDeque<Move<'m>>,
}

impl<'m> Gate<'m> {
    #[inline]
    pub fn add(&mut self, blocked: Move<'m>, entities: &Entities) {
        if self.blocked.len() == self.blocked.capacity() {
            // Those who got in elsewhere must not pile up here.
            self.blocked.retain(|other| entities.is_current(other.stamp));
            self.blocked.reserve(self.blocked.len());
        }
        if self.blocked.back().is_none_or(|last| last.ticket <= blocked.ticket) {
            self.blocked.push_back(blocked);
        } else {
            self.blocked.insert(
                self.blocked.partition_point(|other| other.ticket <= blocked.ticket),
                blocked,
            );
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.blocked.is_empty()
    }

    #[inline(always)]
    pub fn first(&mut self, entities: &Entities) -> Option<Move<'m>> {
        while !entities.is_current(self.blocked.front()?.stamp) {
            self.blocked.pop_front();
        }
        self.blocked.front().copied()
    }

    #[inline(always)]
    pub fn remove_first(&mut self) {
        self.blocked.pop_front();
    }

    pub fn clear(&mut self) {
        self.blocked.clear();
    }

    pub fn iter(&self, entities: &Entities) -> impl Iterator<Item = &Move<'m>> {
        self.blocked.iter().filter(|blocked| entities.is_current(blocked.stamp))
    }
}
