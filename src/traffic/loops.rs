//! Closed loops, whose entities go round for ever.

use std::collections::BTreeSet;

use crate::model::{Arrivals, ElementId, Kind, Model};

pub struct Loop {
    pub source: ElementId,
    /// Where its laps are counted: the first element to which entities come back.
    pub head: ElementId,
}

/// One for each source that brings a limited number of entities, none of which can leave.
pub fn closed_loops(model: &Model) -> Vec<Loop> {
    let is_bounded = |id| {
        let source = model.element(id).kind.source();
        source.is_some_and(|it| !it.is_endless() || matches!(it.arrivals, Arrivals::Population(_)))
    };
    let sources: Vec<_> = model.sources().map(|(id, _)| id).filter(|&id| is_bounded(id)).collect();
    if sources.is_empty() {
        return Vec::new();
    }
    let can_leave =
        model.leading_to(|id| matches!(model.element(id).kind, Kind::Sink | Kind::Assemble(_)));
    let closed = |source| {
        let (mut seen, mut head) = (BTreeSet::new(), source);
        while seen.insert(head) {
            head = model.flows_from(head).min_by_key(|flow| flow.to == head)?.to;
        }
        Some(Loop { source, head })
    };
    sources.into_iter().filter(|&id| !can_leave[id as usize]).filter_map(closed).collect()
}
