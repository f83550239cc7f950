//! How things stand among stations and resources that are tied together.

use super::asking::Asking;
use super::requests::Request;
use super::{Node, Role};
use crate::model::{Claim, Contest, ElementId, Model};

pub struct Standing<'m> {
    pub contest: &'m Contest,
    pub is_called: bool,
    /// The last shortages that were reported may not all have been 0.
    pub was_short: bool,
    pub asking: Asking<'m>,
    /// As they were last listed, the best first.
    pub requests: Vec<Request>,
    /// The units that the best requests cannot get, each with the place of its request.
    pub held_back: Vec<(Claim, usize)>,
    /// The stations that may be able to start work, in the order of the model. The others cost nothing.
    pub eager: Vec<ElementId>,
    /// A change can matter only to those who ask, since no task's room depends on it.
    may_be_quiet: bool,
    /// Every change at a station calls for a look at it.
    is_wary: bool,
}

impl<'m> Standing<'m> {
    pub fn new(contest: &'m Contest, model: &Model) -> Self {
        let may_be_quiet = model.allows_short_cuts && contest.limited_tasks.is_empty();
        Self {
            contest,
            is_called: false,
            was_short: false,
            asking: Asking::default(),
            requests: Vec::new(),
            held_back: Vec::new(),
            eager: Vec::new(),
            may_be_quiet,
            is_wary: !(may_be_quiet && contest.has_stable_requests),
        }
    }

    /// Every station begins as eager.
    pub fn begin(&mut self) {
        (self.is_called, self.was_short) = (false, false);
        self.asking.clear();
        self.held_back.clear();
        self.eager.clone_from(&self.contest.stations);
    }

    /// Takes note of a change at a station or a resource, and says whether the requests need another look.
    #[inline(always)]
    pub fn is_stirred_by(&mut self, id: ElementId, node: &mut Node) -> bool {
        if node.role != Role::Station {
            return !self.is_quiet();
        }
        if !node.is_eager && (self.is_wary || node.could_start()) {
            node.is_eager = true;
            self.add_eager(id);
        }
        // One that has just lost its work may have been holding others back.
        node.is_eager
    }

    #[inline(always)]
    fn add_eager(&mut self, id: ElementId) {
        let mut place = self.eager.len();
        self.eager.push(id);
        while place > 0 && self.eager[place - 1] > id {
            self.eager.swap(place - 1, place);
            place -= 1;
        }
    }

    /// Whether a station that may have work for a server must be looked at again after any change.
    #[inline(always)]
    pub fn must_watch(&self, node: &Node) -> bool {
        node.could_start() && (self.is_wary || !node.is_outranked())
    }

    /// Nobody asks for anything, or is waiting to hear of a freed unit.
    #[inline(always)]
    pub fn is_quiet(&self) -> bool {
        self.eager.is_empty() && !self.was_short && self.asking.is_empty() && self.may_be_quiet
    }

    #[inline(always)]
    pub fn holds_back(&self, resource: ElementId) -> bool {
        self.held_back.iter().any(|(claim, _)| claim.resource == resource)
    }

    /// Each claim that holds others back, with its request.
    pub fn unmet(&self) -> impl Iterator<Item = (Claim, Request)> {
        self.held_back.iter().map(|&(claim, place)| (claim, self.requests[place]))
    }
}
