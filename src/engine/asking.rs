//! The stalled efforts that want resources, in lines of those that want the same.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::effort::EffortId;
use super::entity::EntityId;
use super::ranked::ordered;
use super::unit::{Activity, UnitId};
use super::{Engine, Observer};
use crate::model::{ElementId, Need, VisitId, borrowed};

/// What decides an effort's needs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Want {
    Repair {
        element: ElementId,
        mode: u32,
    },
    Setup(VisitId),
    Work(VisitId),
    /// The work of a batch whose members need different things.
    Batch(UnitId),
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

/// Those who want the same. What the first cannot get, the rest cannot.
struct Line<'m> {
    want: Want,
    needs: Cow<'m, [Need]>,
    asks: BTreeSet<Ask>,
}

/// The first in a line.
pub struct Head<'a> {
    pub ask: Ask,
    pub needs: &'a [Need],
    pub length: u32,
}

#[derive(Default)]
pub struct Asking<'m> {
    /// In order of what they want. None is empty.
    lines: Vec<Line<'m>>,
    /// Emptied lines' memory.
    spare: Vec<BTreeSet<Ask>>,
    turns: u64,
}

impl<'m> Asking<'m> {
    pub fn clear(&mut self) {
        self.lines.clear();
        self.turns = 0;
    }

    fn add(&mut self, want: Want, needs: Cow<'m, [Need]>, ask: Ask) {
        let index = self.find(want).unwrap_or_else(|index| {
            let asks = self.spare.pop().unwrap_or_default();
            self.lines.insert(index, Line { want, needs, asks });
            index
        });
        self.lines[index].asks.insert(ask);
    }

    fn remove(&mut self, want: Want, ask: Ask) {
        if let Ok(index) = self.find(want) {
            self.lines[index].asks.remove(&ask);
            if self.lines[index].asks.is_empty() {
                self.spare.push(self.lines.remove(index).asks);
            }
        }
    }

    fn find(&self, want: Want) -> Result<usize, usize> {
        self.lines.binary_search_by_key(&want, |line| line.want)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    #[inline(always)]
    pub fn heads(&self) -> impl Iterator<Item = Head<'_>> {
        self.lines.iter().filter_map(|line| {
            let length = line.asks.len() as u32;
            Some(Head { ask: *line.asks.first()?, needs: &line.needs, length })
        })
    }

    /// The requests of each line, in order.
    pub fn lines(&self) -> impl Iterator<Item = impl Iterator<Item = Ask>> {
        self.lines.iter().map(|line| line.asks.iter().copied())
    }
}

/// An effort's request, while it has one.
#[derive(Clone, Copy)]
pub struct Asked {
    pub at: f64,
    want: Want,
    turn: u64,
}

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    pub(super) fn contest_of(&self, effort: EffortId) -> Option<u32> {
        self.model.element(self.units[effort.unit()].element).contest
    }

    /// What a stalled effort must borrow to go on.
    pub(super) fn needs_of(&self, effort: EffortId) -> Cow<'m, [Need]> {
        let model = self.model;
        let needs = match self.want_of(effort) {
            Want::Repair { element, mode } => {
                let staffing = model.element(element).kind.staffing();
                staffing.map(|staffing| &staffing.breakdowns[mode as usize].needs)
            }
            Want::Setup(visit) => model.visit(visit).setup.as_ref().map(|setup| &setup.needs),
            Want::Work(visit) => Some(&model.visit(visit).needs),
            Want::Batch(server) => {
                return self.borrowed_by(self.units[server].job.entities()).into();
            }
        };
        Cow::Borrowed(needs.map_or(&[], |needs| borrowed(needs)))
    }

    #[inline(always)]
    fn want_of(&self, effort: EffortId) -> Want {
        let unit = &self.units[effort.unit()];
        match effort {
            EffortId::Repair(id) => {
                Want::Repair { element: unit.element, mode: self.wear(id).failed[0].0 }
            }
            _ if unit.activity == Activity::Setup => {
                Want::Setup(self.entities[unit.job.entity].visit)
            }
            _ => {
                let visit = |member: EntityId| self.entities[member].visit;
                let lane = |member| self.model.visit(visit(member)).lane;
                match unit.job.riders.iter().all(|&rider| lane(rider) == lane(unit.job.entity)) {
                    true => Want::Work(visit(unit.job.entity)),
                    false => Want::Batch(effort.unit()),
                }
            }
        }
    }

    pub(super) fn ask(&mut self, effort: EffortId) {
        let (now, Some(contest)) = (self.now, self.contest_of(effort)) else { return };
        if self.effort(effort).asked.is_none() {
            let (want, asking) = (self.want_of(effort), &mut self.contests[contest].asking);
            asking.turns += 1;
            let asked = Asked { at: now, want, turn: asking.turns };
            self.effort_mut(effort).asked = Some(asked);
            let (ask, needs) = (self.ask_of(effort, asked.turn), self.needs_of(effort));
            self.contests[contest].asking.add(want, needs, ask);
            self.call_contest(contest);
        }
    }

    pub(super) fn ask_of(&self, id: EffortId, turn: u64) -> Ask {
        let effort = self.effort(id);
        Ask { priority: ordered(effort.priority), since: effort.since.to_bits(), turn, effort: id }
    }

    /// Withdraws an effort's request, if it has one. A job's entities have been waiting.
    pub(super) fn stop_asking(&mut self, effort: EffortId) {
        let (Some(asked), Some(contest)) =
            (self.effort_mut(effort).asked.take(), self.contest_of(effort))
        else {
            return;
        };
        let ask = self.ask_of(effort, asked.turn);
        self.contests[contest].asking.remove(asked.want, ask);
        self.call_contest(contest);
        if let EffortId::Job(unit) = effort {
            for member in 0..=self.units[unit].job.riders.len() {
                self.add_wait(self.units[unit].job.member(member), asked.at);
            }
        }
    }
}
