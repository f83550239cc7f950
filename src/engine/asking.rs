//! The stalled efforts that want resources, in lines of those that want the same.

use std::collections::{BTreeMap, BTreeSet};

use super::effort::EffortId;
use crate::model::{ElementId, VisitId};

/// What decides an effort's needs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Want {
    Repair { element: ElementId, mode: u32 },
    Setup(VisitId),
    Work(VisitId),
}

/// The fields are in the order in which they decide who is first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub priority: u64,
    /// The time's bits.
    pub since: u64,
    pub turn: u64,
    pub effort: EffortId,
}

#[derive(Default)]
pub struct Asking {
    lines: BTreeMap<Want, BTreeSet<Place>>,
    places: BTreeMap<EffortId, (Want, Place)>,
    turns: u64,
}

impl Asking {
    pub fn add(&mut self, effort: EffortId, want: Want, priority: u64, since: f64) {
        self.turns += 1;
        let place = Place { priority, since: since.to_bits(), turn: self.turns, effort };
        self.lines.entry(want).or_default().insert(place);
        self.places.insert(effort, (want, place));
    }

    pub fn remove(&mut self, effort: EffortId) {
        if let Some((want, place)) = self.places.remove(&effort) {
            self.lines.entry(want).or_default().remove(&place);
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.places.is_empty()
    }

    /// The first in each line, with the line's length. What the first cannot get, the rest cannot.
    pub fn heads(&self) -> impl Iterator<Item = (Place, u32)> {
        // Empty lines are kept for their memory, and are not worth a look if all are empty.
        let lines = (!self.is_empty()).then(|| self.lines.values()).into_iter().flatten();
        lines.filter_map(|line| Some((*line.first()?, line.len() as u32)))
    }
}
