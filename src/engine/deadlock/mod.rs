//! Finding entities that can never move again.
//!
//! The state becomes a graph of conditions such as "this entity will move" and "that station will
//! have room". Wherever the future is open, a condition is taken to hold, so there are no false alarms.
//! A deadlock lasts, so looking now and then is enough, and it dates from its last wait's beginning.

mod graph;
mod hopes;
mod queues;
mod waiters;

use std::collections::BTreeMap;

use super::entity::EntityId;
use super::unit::UnitId;
use super::{Engine, Fault, Observer, Outcome};
use crate::model::{Claim, ElementId, Need, TypeId, VisitId};
use graph::{Condition, WaitGraph};

/// Where something waits, and since when.
type Label = (ElementId, f64);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Hope {
    Moves(EntityId),
    /// The unit will be empty and up.
    Empties(UnitId),
    IsUp(UnitId),
    /// The station will have a server to offer.
    Serves(ElementId),
    Starts(VisitId),
    Frees(Claim),
    Admits(ElementId),
    /// Another entity of the type, or of any if `NONE`, will come to the element.
    Receives(ElementId, TypeId),
    /// The element will send on another of the type.
    Sends(ElementId, TypeId),
}

struct Search<'e, 'm, O, const PLAIN: bool> {
    engine: &'e Engine<'m, O, PLAIN>,
    /// Count sources and rosters that have ended as hopeless too. Otherwise only a cycle can be.
    counts_endings: bool,
    graph: WaitGraph<Label>,
    hopes: BTreeMap<Hope, Condition>,
    undefined: Vec<(Hope, Condition)>,
    /// The conditions of the entities that wait. One may stand for many in a queue.
    waiters: Vec<Condition>,
    /// Those of them that wait for room, a server or a resource, not just for others to come.
    obstructed: Vec<Condition>,
    /// Those conditions by element and type, and by the population that their entities belong to.
    residents: BTreeMap<(ElementId, TypeId), Vec<Condition>>,
    senders: BTreeMap<ElementId, Vec<(ElementId, TypeId)>>,
    /// The entities that are blocked or stalled on each server.
    aboard: BTreeMap<UnitId, Vec<EntityId>>,
}

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    pub(super) fn find_deadlock(&self) -> Outcome {
        let search = Search::run(self, false);
        // What is left over when the sources have ended is no deadlock, unless it is in someone's way.
        let waiters = if self.open_sources > 0 { &search.waiters } else { &search.obstructed };
        let hopeless = waiters.iter().filter(|&&waiter| search.graph.is_hopeless(waiter));
        let Some((cycle, involved)) =
            hopeless.take(1).find_map(|&waiter| search.graph.cycle(waiter))
        else {
            return Ok(());
        };
        let mut elements: Vec<_> = cycle.iter().map(|label| label.0).collect();
        elements.dedup();
        elements.pop_if(|last| cycle[0].0 == *last && cycle.iter().any(|label| label.0 != *last));
        let mut names: Vec<_> =
            elements.iter().take(20).map(|&id| self.model.describe(id)).collect();
        names.extend((elements.len() > 20).then(|| format!("{} more", elements.len() - 20)));
        names.extend(names.first().cloned());
        let mut needs = self.model.visits.iter().flat_map(|visit| &visit.needs);
        let release =
            if needs.any(|need| need.is_held) { "`release` what is held sooner, " } else { "" };
        let message = format!(
            "deadlock: each waits for the next in {}; {release}add waiting places or units, or \
             limit how many can be inside",
            names.join(" → ")
        );
        Err(Box::new(Fault {
            time: involved.iter().map(|label| label.1).fold(0.0, f64::max),
            ..*self.fault(message)
        }))
    }

    pub(super) fn is_stuck(&self) -> bool {
        let search = Search::run(self, true);
        search.waiters.iter().any(|&waiter| search.graph.is_hopeless(waiter))
    }
}

impl<'e, 'm, O: Observer, const PLAIN: bool> Search<'e, 'm, O, PLAIN> {
    fn run(engine: &'e Engine<'m, O, PLAIN>, counts_endings: bool) -> Self {
        let (hopes, residents, senders, aboard) = Default::default();
        let mut search = Self {
            engine,
            counts_endings,
            graph: WaitGraph::new(),
            hopes,
            undefined: Vec::new(),
            waiters: Vec::new(),
            obstructed: Vec::new(),
            residents,
            senders,
            aboard,
        };
        search.note_waiters();
        if !search.waiters.is_empty() {
            search.note_residents();
            while let Some((hope, condition)) = search.undefined.pop() {
                search.define(hope, condition);
            }
            search.graph.solve();
        }
        search
    }

    fn hope(&mut self, hope: Hope) -> Condition {
        *self.hopes.entry(hope).or_insert_with(|| {
            let label = match hope {
                Hope::Frees(claim) => Some((claim.resource, 0.0)),
                Hope::IsUp(id) => {
                    let unit = &self.engine.units[id];
                    unit.wear.as_ref().and_then(|wear| Some((unit.element, wear.failed.first()?.1)))
                }
                Hope::Admits(element) | Hope::Serves(element) => Some((element, 0.0)),
                _ => None,
            };
            let condition = self.graph.add(label);
            self.undefined.push((hope, condition));
            condition
        })
    }

    fn require(&mut self, condition: Condition, hope: Hope) {
        let other = self.hope(hope);
        self.graph.require(condition, other);
    }

    fn require_some(
        &mut self,
        condition: Condition,
        count: u32,
        hopes: impl IntoIterator<Item = Hope>,
    ) {
        let others: Vec<_> = hopes.into_iter().map(|hope| self.hope(hope)).collect();
        self.graph.wait(condition, count, others);
    }

    fn require_needs<'n>(&mut self, condition: Condition, needs: impl Iterator<Item = &'n Need>) {
        needs.for_each(|need| {
            self.require_some(condition, 1, need.options.iter().map(|&claim| Hope::Frees(claim)))
        });
    }
}
