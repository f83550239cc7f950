//! How things stand among stations and resources that are tied together.

use std::num::NonZero;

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
    /// The units that the best requests cannot get, each with whose request it is.
    pub held_back: Vec<(Claim, Request)>,
    /// A bit for each station that may be able to start work, so that the others cost nothing.
    eager: Box<[u64]>,
    eager_stations: u32,
    /// A change can matter only to those who ask, since no task's room depends on it.
    may_be_quiet: bool,
}

impl<'m> Standing<'m> {
    pub fn new(contest: &'m Contest, model: &Model) -> Self {
        Self {
            contest,
            is_called: false,
            was_short: false,
            asking: Asking::default(),
            held_back: Vec::new(),
            eager: vec![0; contest.stations.len().div_ceil(64)].into(),
            eager_stations: 0,
            may_be_quiet: model.allows_short_cuts && contest.limited_tasks.is_empty(),
        }
    }

    pub fn begin(&mut self) {
        (self.is_called, self.was_short) = (false, false);
        self.asking.clear();
        self.held_back.clear();
        (0..self.contest.stations.len() as u32).for_each(|rival| self.set_eager(rival, true));
    }

    /// Takes note of a change at a station or a resource, and says whether the requests need another look.
    #[inline(always)]
    pub fn is_stirred_by(&mut self, node: &Node) -> bool {
        if node.role != Role::Station {
            return !self.is_quiet();
        }
        if node.could_start() || !(self.may_be_quiet && self.contest.has_stable_requests) {
            self.set_eager(node.rival, true);
        }
        // One that has just lost its work may have been holding others back.
        self.is_eager(node.rival)
    }

    /// Nobody asks for anything, or is waiting to hear of a freed unit.
    #[inline(always)]
    pub fn is_quiet(&self) -> bool {
        self.eager_stations == 0 && !self.was_short && self.asking.is_empty() && self.may_be_quiet
    }

    #[inline(always)]
    pub fn holds_back(&self, resource: ElementId) -> bool {
        self.held_back.iter().any(|(claim, _)| claim.resource == resource)
    }

    /// `rival` is the station's place in the contest.
    #[inline(always)]
    pub fn set_eager(&mut self, rival: u32, is_eager: bool) {
        let (word, bit) = (&mut self.eager[rival as usize / 64], 1 << (rival % 64));
        self.eager_stations =
            self.eager_stations + u32::from(is_eager) - u32::from(*word & bit != 0);
        *word = if is_eager { *word | bit } else { *word & !bit };
    }

    #[inline(always)]
    fn is_eager(&self, rival: u32) -> bool {
        self.eager[rival as usize / 64] >> (rival % 64) & 1 == 1
    }

    /// The stations are looked at in this many groups.
    #[inline(always)]
    pub fn groups(&self) -> usize {
        self.eager.len()
    }

    /// In the order of the model.
    #[inline(always)]
    pub fn eager_in(&self, group: usize) -> impl Iterator<Item = ElementId> + use<'m> {
        let (mut bits, stations) = (self.eager[group], &self.contest.stations[64 * group..]);
        std::iter::from_fn(move || {
            let place = NonZero::new(bits)?.trailing_zeros();
            bits &= bits - 1;
            Some(stations[place as usize])
        })
    }
}
