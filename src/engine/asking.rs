//! The stalled efforts that want resources, in lines of those that want the same.

use std::collections::{BTreeMap, BTreeSet};

use super::effort::EffortId;
use super::ranked::ordered;
use super::unit::Activity;
use super::{Engine, Observer};
use crate::model::{ElementId, Model, Need, VisitId};

/// What decides an effort's needs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Want {
    Repair { element: ElementId, mode: u32 },
    Setup(VisitId),
    Work(VisitId),
}

impl Want {
    fn needs(self, model: &Model) -> &[Need] {
        let needs = match self {
            Self::Repair { element, mode } => {
                let staffing = model.element(element).kind.staffing();
                staffing.map(|staffing| &staffing.breakdowns[mode as usize].needs)
            }
            Self::Setup(visit) => model.visit(visit).setup.as_ref().map(|setup| &setup.needs),
            Self::Work(visit) => Some(&model.visit(visit).needs),
        };
        needs.map_or(&[], Vec::as_slice)
    }
}

/// The fields are in the order in which they decide who is first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ask {
    pub priority: u64,
    /// The time's bits.
    pub since: u64,
    pub turn: u64,
    pub effort: EffortId,
}

#[derive(Default)]
pub struct Asking {
    lines: BTreeMap<Want, BTreeSet<Ask>>,
    asks: BTreeMap<EffortId, (Want, Ask)>,
    turns: u64,
}

impl Asking {
    fn add(&mut self, effort: EffortId, want: Want, priority: u64, since: f64) {
        self.turns += 1;
        let ask = Ask { priority, since: since.to_bits(), turn: self.turns, effort };
        self.lines.entry(want).or_default().insert(ask);
        self.asks.insert(effort, (want, ask));
    }

    fn remove(&mut self, effort: EffortId) {
        if let Some((want, ask)) = self.asks.remove(&effort) {
            self.lines.entry(want).or_default().remove(&ask);
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.asks.is_empty()
    }

    /// The first in each line, with the line's length. What the first cannot get, the rest cannot.
    pub fn heads(&self) -> impl Iterator<Item = (Ask, u32)> {
        // Empty lines are kept for their memory, and are not worth a look if all are empty.
        let lines = (!self.is_empty()).then(|| self.lines.values()).into_iter().flatten();
        lines.filter_map(|line| Some((*line.first()?, line.len() as u32)))
    }
}

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    fn contest_of(&self, effort: EffortId) -> Option<u32> {
        self.model.element(self.units[effort.unit() as usize].element).contest
    }

    /// What a stalled effort must borrow to go on.
    pub(super) fn needs_of(
        &self,
        effort: EffortId,
    ) -> impl Iterator<Item = &'m Need> + Clone + use<'m, O, PLAIN> {
        self.want_of(effort).needs(self.model).iter().filter(|need| !need.is_held)
    }

    fn want_of(&self, effort: EffortId) -> Want {
        let unit = &self.units[effort.unit() as usize];
        match effort {
            EffortId::Repair(id) => {
                Want::Repair { element: unit.element, mode: self.wear(id).failed[0].0 }
            }
            _ if unit.activity == Activity::Setup => {
                Want::Setup(self.entities[unit.job.entity].visit)
            }
            _ => Want::Work(self.entities[unit.job.entity].visit),
        }
    }

    pub(super) fn ask(&mut self, effort: EffortId) {
        let (now, Some(contest)) = (self.now, self.contest_of(effort)) else { return };
        if self.effort(effort).asked_at.is_none() {
            self.effort_mut(effort).asked_at = Some(now);
            let (priority, since) =
                (ordered(self.effort(effort).priority), self.effort(effort).since);
            let want = self.want_of(effort);
            self.contests[contest as usize].asking.add(effort, want, priority, since);
            self.call_contest(contest);
        }
    }

    /// Withdraws an effort's request, if it has one. A job's entities have been waiting.
    pub(super) fn stop_asking(&mut self, effort: EffortId) {
        let (Some(asked_at), Some(contest)) =
            (self.effort_mut(effort).asked_at.take(), self.contest_of(effort))
        else {
            return;
        };
        self.contests[contest as usize].asking.remove(effort);
        self.call_contest(contest);
        if let EffortId::Job(unit) = effort {
            for member in 0..=self.units[unit as usize].job.riders.len() {
                self.add_wait(self.units[unit as usize].job.member(member), asked_at);
            }
        }
    }
}
