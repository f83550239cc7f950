//! How things stand among stations and resources that are tied together.
//!
//! A station's requests stay listed until something changes there, so those that only wait cost little.

use super::asking::Asking;
use super::requests::Request;
use super::{Node, Role};
use crate::model::{Claim, Contest, ElementId, Model};

/// What a contest knows of one of its stations.
#[derive(Clone, Copy)]
pub struct Rival {
    /// It is among the contest's unsettled stations.
    pub is_unsettled: bool,
    /// Its requests in the contest's list are up to date.
    pub is_listed: bool,
    /// It has some in that list.
    pub has_requests: bool,
    /// Its waiting jobs are up to date in the shortages.
    pub is_counted: bool,
}

impl Rival {
    pub const UNKNOWN: Self =
        Self { is_unsettled: true, is_listed: false, has_requests: false, is_counted: false };
}

pub struct Standing<'m> {
    pub contest: &'m Contest,
    pub is_called: bool,
    pub asking: Asking<'m>,
    /// Some stalled efforts were asking when the shortages were last reported.
    pub had_asks: bool,
    /// The best first.
    pub requests: Vec<Request<'m>>,
    /// The units that the best requests cannot get, each with the place of its request.
    pub held_back: Vec<(Claim, usize)>,
    /// The stations that may have to be listed or counted anew, in the order of the model.
    pub unsettled: Vec<ElementId>,
    /// It [is simple](Contest::is_simple), and has no task whose room depends on what is held back.
    pub holds_nothing_back: bool,
    /// While this resource has no idle unit, the requests need not be listed.
    pub indispensable: Option<ElementId>,
    /// A change can matter only to those who ask, since no task's room depends on it.
    may_be_quiet: bool,
    /// Every change at a station calls for a look at it.
    is_wary: bool,
}

impl<'m> Standing<'m> {
    pub fn new(contest: &'m Contest, model: &Model) -> Self {
        let may_be_quiet = model.allows_short_cuts && contest.limited_tasks.is_empty();
        let holds_nothing_back = may_be_quiet && contest.is_simple;
        let mut stations =
            contest.stations.iter().filter_map(|&id| model.element(id).kind.station());
        let is_wary = !(may_be_quiet && stations.all(|station| station.has_stable_requests));
        Self {
            contest,
            is_called: false,
            asking: Asking::default(),
            had_asks: false,
            requests: Vec::new(),
            held_back: Vec::new(),
            unsettled: Vec::new(),
            holds_nothing_back,
            indispensable: contest.indispensable.filter(|_| holds_nothing_back && !is_wary),
            may_be_quiet,
            is_wary,
        }
    }

    /// Nothing is known of any station at first.
    pub fn begin(&mut self) {
        (self.is_called, self.had_asks) = (false, false);
        self.asking.clear();
        self.requests.clear();
        self.held_back.clear();
        self.unsettled.clone_from(&self.contest.stations);
    }

    /// Takes note of a change at a station or a resource, and says whether the requests need another look.
    #[inline(always)]
    pub fn is_stirred_by(&mut self, id: ElementId, node: &mut Node) -> bool {
        if node.role != Role::Station {
            return !self.is_quiet();
        }
        // One that has just lost its work may have been holding others back.
        let Rival { is_unsettled, has_requests, .. } = node.rival;
        let matters = is_unsettled || has_requests || self.is_wary || node.could_start();
        if matters {
            self.forget(id, node);
        }
        matters
    }

    #[inline(always)]
    pub fn forget(&mut self, id: ElementId, node: &mut Node) {
        (node.rival.is_listed, node.rival.is_counted) = (false, false);
        if !std::mem::replace(&mut node.rival.is_unsettled, true) {
            let mut place = self.unsettled.len();
            self.unsettled.push(id);
            while place > 0 && self.unsettled[place - 1] > id {
                self.unsettled.swap(place - 1, place);
                place -= 1;
            }
        }
    }

    /// Whether a station may have work for a server.
    #[inline(always)]
    pub fn may_ask(&self, node: &Node) -> bool {
        node.could_start() && (self.is_wary || !node.is_outranked())
    }

    /// Nobody asks for anything, or is waiting to hear of a freed unit.
    #[inline(always)]
    pub fn is_quiet(&self) -> bool {
        self.requests.is_empty()
            && self.unsettled.is_empty()
            && !self.had_asks
            && self.asking.is_empty()
            && self.may_be_quiet
    }

    #[inline(always)]
    pub fn holds_back(&self, resource: ElementId) -> bool {
        self.held_back.iter().any(|(claim, _)| claim.resource == resource)
    }

    /// Each claim that holds others back, with its request.
    pub fn unmet(&self) -> impl Iterator<Item = (Claim, Request<'m>)> {
        self.held_back.iter().map(|&(claim, place)| (claim, self.requests[place]))
    }
}
