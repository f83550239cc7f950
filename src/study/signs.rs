//! What a replication notes besides its figures, so that its results can be judged.

use crate::metrics::Metrics;
use crate::model::{ElementId, Kind, Model, UNLIMITED};
use crate::stats::{Columns, Moments};

/// Of the quarters of a run.
const EDGES: usize = 5;

/// The elements where entities can pile up without limit.
pub fn queues(model: &Model) -> impl Iterator<Item = ElementId> {
    let is_unlimited = |kind: &Kind| match kind {
        Kind::Station(station) => station.queue == UNLIMITED,
        Kind::Source(source) => source.waits_when_full,
        Kind::Assemble(_) | Kind::Join => true,
        _ => false,
    };
    model.each_element().filter(move |(_, element)| is_unlimited(&element.kind)).map(|(id, _)| id)
}

/// Notes how many have left, and the integrals of the system's population and of each queue, at
/// the edge of a quarter of the run.
pub fn note_areas<const PLAIN: bool>(
    model: &Model,
    metrics: &Metrics<PLAIN>,
    now: f64,
    signs: &mut Vec<f64>,
) {
    if signs.is_empty() {
        signs.reserve(EDGES * (2 + model.elements.len()));
    }
    signs.extend([metrics.completed(), metrics.inside_area(model.elements.len(), now)]);
    signs.extend(queues(model).map(|id| match model.element(id).kind {
        Kind::Station(_) => metrics.queue_area(id as usize, now),
        _ => metrics.inside_area(id as usize, now),
    }));
}

/// Turns the integrals into signs, in the order in which [`Signs`] reads them.
pub fn note_end<const PLAIN: bool>(
    model: &Model,
    metrics: &Metrics<PLAIN>,
    now: f64,
    signs: &mut Vec<f64>,
) {
    if signs.is_empty() || now <= model.run.warmup {
        return signs.clear();
    }
    note_areas(model, metrics, now, signs);
    let (areas, quarter) = (std::mem::take(signs), (now - model.run.warmup) / 4.0);
    let width = areas.len() / EDGES;
    let change =
        |column: usize, nth: usize| areas[(nth + 1) * width + column] - areas[nth * width + column];
    let mean = |place: usize, nth: usize| change(1 + place, nth) / quarter;
    let is_standstill = change(0, 2) + change(0, 3) == 0.0 && mean(0, 1) > 0.0 && mean(0, 3) > 0.0;
    signs.reserve(4 * width);
    signs.extend([
        metrics.last_arrival,
        (mean(0, 2) + mean(0, 3) - mean(0, 0) - mean(0, 1)) / 4.0,
        f64::from(is_standstill),
    ]);
    signs.extend((0..width - 1).flat_map(|place| (0..4).map(move |nth| mean(place, nth))));
}

/// The signs of a scenario's replications. A run with no `until` has none.
#[derive(Clone, Copy)]
pub struct Signs<'a>(pub &'a Columns);

impl Signs<'_> {
    pub fn last_arrival(self) -> Option<f64> {
        self.0.get(0)?.mean()
    }

    /// How many more entities the second half of the run holds than the whole, on average.
    pub fn rise(self) -> Option<Moments> {
        self.0.get(1)
    }

    /// The share of replications in whose second half entities were inside but none completed.
    pub fn standstills(self) -> Option<f64> {
        self.0.get(2)?.mean()
    }

    /// The mean population in each quarter of the run.
    pub fn system_quarters(self) -> Option<[f64; 4]> {
        self.quarters(0)
    }

    /// The mean length in each quarter of the run, of the `nth` of the [`queues`].
    pub fn queue_quarters(self, nth: usize) -> Option<[f64; 4]> {
        self.quarters(1 + nth)
    }

    fn quarters(self, place: usize) -> Option<[f64; 4]> {
        let [a, b, c, d] = std::array::from_fn(|nth| self.0.get(3 + 4 * place + nth));
        Some([a?, b?, c?, d?].map(|quarter| quarter.mean().unwrap_or(0.0)))
    }
}
