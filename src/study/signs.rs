//! What a replication notes besides its figures, so that its results can be judged.

use std::cell::LazyCell;

use super::progress::Progress;
use crate::engine::Span;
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
    is_too_short_for_batches: bool,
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
    signs.push(f64::from(is_too_short_for_batches));
}

/// How long an element has held entities and passed none on, with no work under way, when the run ends.
#[derive(Clone, Copy)]
pub enum Standstill {
    /// It passed on so many before that this is no chance.
    LastQuarter,
    SecondHalf,
    Throughout,
}

const STANDSTILLS: usize = 3;
/// In the first three quarters together.
const MANY_PASSED: f64 = 60.0;

/// At each edge of a quarter: how many each element has passed on, and whether it holds any.
#[derive(Default)]
pub struct FlowWatch(Vec<(f64, bool)>);

impl FlowWatch {
    pub fn note<const PLAIN: bool>(
        &mut self,
        model: &Model,
        metrics: &Metrics<PLAIN>,
        inside: impl Fn(ElementId) -> u32,
    ) {
        self.0.reserve((EDGES * model.elements.len()).saturating_sub(self.0.len()));
        self.0.extend(
            model.each_element().map(|(id, _)| (metrics.passed_on(id as usize), inside(id) > 0)),
        );
    }

    /// Appends a 1 or a 0 for each element and [`Standstill`], as far as the last 1.
    pub fn finish<const PLAIN: bool>(
        mut self,
        model: &Model,
        metrics: &Metrics<PLAIN>,
        inside: impl Fn(ElementId) -> u32,
        spans: impl Iterator<Item = Span>,
        now: f64,
        signs: &mut Vec<f64>,
    ) {
        if signs.is_empty() {
            return;
        }
        self.note(model, metrics, &inside);
        let progress = LazyCell::new(|| Progress::of(model, &inside, spans));
        let time_of = |edge: usize| now - (now - model.run.warmup) * (4 - edge) as f64 / 4.0;
        let (first, count) = (signs.len(), model.elements.len());
        for id in 0..count {
            let edges: [_; EDGES] = std::array::from_fn(|edge| self.0[edge * count + id]);
            let is_still_from = |edge: usize| {
                edges[edge].0 == edges[4].0
                    && edges[edge.max(2)].1
                    && edges[4].1
                    && !progress.is_under_way(id as ElementId, time_of(edge.max(2)))
            };
            let was_busy = edges[3].0 - edges[0].0 >= MANY_PASSED;
            let found = [is_still_from(3) && was_busy, is_still_from(2), is_still_from(0)];
            if found.contains(&true) {
                signs.resize(first + STANDSTILLS * id, 0.0);
                signs.extend(found.map(f64::from));
            }
        }
    }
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

    /// Whether a run in batches is too short for them. The model has so many [`queues`].
    pub fn is_too_short(self, queues: usize) -> bool {
        self.0.get(Self::after_quarters(queues)).and_then(|sign| sign.mean()) == Some(1.0)
    }

    fn after_quarters(queues: usize) -> usize {
        3 + 4 * (1 + queues)
    }

    /// In how many replications an element stood still. The model has so many [`queues`].
    pub fn standstills_at(self, queues: usize, element: usize, kind: Standstill) -> f64 {
        let found =
            self.0.get(Self::after_quarters(queues) + 1 + STANDSTILLS * element + kind as usize);
        found.and_then(|found| Some((found.mean()? * found.count() as f64).round())).unwrap_or(0.0)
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
