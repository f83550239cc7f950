//! Reading a journal whose figures are not quite those that are reported now.

use std::collections::HashMap;

use super::layout::Layout;
use super::plan::Plan;
use super::replication::Record;

/// For each scenario, the layout in a journal and the one that is wanted.
pub struct Bridge {
    stored: Plan,
    wanted: Plan,
}

impl Bridge {
    /// The plans are of one study. `None` if their series differ too, which no two releases' do.
    pub fn between(stored: &Plan, wanted: &Plan) -> Option<Self> {
        let mut scenarios = 0..wanted.scenarios.len();
        let is_alike = scenarios.all(|it| stored.layout(it).lines == wanted.layout(it).lines);
        is_alike.then(|| Self { stored: stored.clone(), wanted: wanted.clone() })
    }

    /// `None` if there is no such scenario.
    pub fn read(&self, scenario: usize, record: &Record) -> Option<Record> {
        (scenario < self.stored.scenarios.len())
            .then(|| rearranged(record, self.stored.layout(scenario), self.wanted.layout(scenario)))
    }

    pub fn to_write(&self, scenario: usize, record: &Record) -> Record {
        rearranged(record, self.wanted.layout(scenario), self.stored.layout(scenario))
    }
}

/// A figure that the record lacks has no observations.
fn rearranged(record: &Record, from: &Layout, to: &Layout) -> Record {
    let places: HashMap<_, _> = from.names().zip(0..).collect();
    let batches = record.figures.chunks(from.figures.len());
    let figures = batches.flat_map(|batch| {
        let value = |names| places.get(&names).and_then(|&place: &usize| batch.get(place).copied());
        to.names().map(move |names| value(names).unwrap_or(f64::NAN))
    });
    Record { figures: figures.collect(), durations: Vec::new(), ..record.clone() }
}
