//! When a result should not be trusted.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::plan::Layout;
use super::results::Results;
use crate::expr::{Expr, Variable};
use crate::metrics::Metrics;
use crate::model::{Arrivals, ElementId, Kind, Model, Schedule, Timetable, UNLIMITED};
use crate::stats::Spread;
use crate::text::{percent, rounded};
use crate::traffic::{Estimate, Load};

/// Of the queues that grow, only so many are named.
const MOST_NAMED: usize = 5;

/// What judging a scenario's results needs to know of its model.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    pub until: Option<f64>,
    pub warmup: f64,
    /// Some source never stops.
    is_endless: bool,
    /// Some source brings entities over time, not all at once or on demand.
    is_timed: bool,
    /// Some schedule has not ended when the run does.
    outlasts_run: bool,
    /// Nothing in it changes with the time, or the run spans several of its cycles.
    is_steady: bool,
    /// The two halves of the run hold the same share of a cycle's busy times.
    halves_are_alike: bool,
    /// Another seed could give other figures.
    pub is_random: bool,
    /// The elements that can look busy long before they hold anything up: stations that serve
    /// batches, and resources that are held.
    pub seem_busy: Vec<String>,
    queues: Vec<Queue>,
    /// The elements that are offered more than they can do for good, each with its caution.
    overloads: Vec<(String, String)>,
    /// Cautions that hold whatever the runs give.
    standing: Vec<String>,
}

/// An element where entities can pile up without limit.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Queue {
    name: String,
    /// The most that it is offered, if that shows that it keeps up.
    safe_load: Option<f64>,
}

/// For an element that is offered more than it can do, for good.
pub fn no_steady_state(model: &Model, load: &Load) -> String {
    let (subject, bound) =
        (model.describe(load.element), if load.is_exact() { "" } else { "at least " });
    let queue = match &model.element(load.element).kind {
        kind if kind.can_be_full() => "the queue before it",
        Kind::Resource(_) => "the queue for it",
        _ => "its queue",
    };
    format!(
        "{subject} is offered {bound}{} of what it can do, so {queue} grows without end: there is no steady state, and the figures depend on the length of the run",
        percent(load.least)
    )
}

/// For each normal whose real mean is not the one that it states.
pub fn misleading_means(model: &Model) -> Vec<String> {
    let note = |draw: &crate::model::Draw| {
        let key = &model.streams[draw.stream as usize].key;
        Some(format!("`{key}`: {}", draw.distribution.misleading_mean()?))
    };
    let mut notes: Vec<_> = model.draws.iter().filter_map(note).collect();
    notes.dedup();
    notes
}

fn schedules(model: &Model) -> impl Iterator<Item = (ElementId, &Schedule)> {
    model.sources().filter_map(|(id, source)| match &source.arrivals {
        Arrivals::Counts(schedule, _) | Arrivals::Rates { schedule, .. } => Some((id, schedule)),
        _ => None,
    })
}

fn ends_in_first_block(model: &Model) -> Option<String> {
    let until = model.run.until?;
    let (id, _) = schedules(model)
        .find(|(_, schedule)| schedule.amounts.len() > 1 && until < schedule.block)?;
    let (until, source) = (rounded(until), model.describe(id));
    Some(format!(
        "the run ends at time {until}, within the first block of the schedule of {source}; does `until` lack a unit?"
    ))
}

fn queues(model: &Model) -> impl Iterator<Item = ElementId> {
    let is_unlimited = |kind: &Kind| match kind {
        Kind::Station(station) => station.queue == UNLIMITED,
        Kind::Source(source) => source.waits_when_full,
        Kind::Assemble(_) | Kind::Join => true,
        _ => false,
    };
    model.each_element().filter(move |(_, element)| is_unlimited(&element.kind)).map(|(id, _)| id)
}

impl Facts {
    pub fn of(model: &Model) -> Self {
        let is_timed = |arrivals: &Arrivals| {
            matches!(arrivals, Arrivals::Every(_) | Arrivals::Counts(..) | Arrivals::Rates { .. })
        };
        let is_endless = model.sources().any(|(_, source)| source.is_endless());
        let estimate = is_endless.then(|| Estimate::lasting(model));
        let loads = estimate.as_ref().map_or(&[][..], |estimate| &estimate.loads);
        let name = |id| model.element(id).name.clone();
        let queue = |id| {
            let load =
                loads.binary_search_by_key(&id, |load| load.element).ok().map(|at| &loads[at]);
            Queue {
                name: name(id),
                safe_load: load.filter(|load| load.surely_keeps_up()).map(|load| load.most),
            }
        };
        let overloads = estimate.iter().flat_map(|estimate| estimate.overloads(model));
        let batching = model.each_element().filter(|(_, element)| element.kind.batch().is_some());
        let held = model.visits.iter().flat_map(|visit| &visit.needs).filter(|need| need.is_held);
        let held = held.flat_map(|need| &need.options).map(|claim| claim.resource);
        let seem_busy: BTreeSet<_> = batching.map(|(id, _)| id).chain(held).collect();
        let cycles =
            model.run.until.map_or(0.0, |until| (until - model.run.warmup) / longest_cycle(model));
        Self {
            until: model.run.until,
            warmup: model.run.warmup,
            is_endless,
            is_timed: model
                .sources()
                .any(|(_, source)| is_timed(&source.arrivals) && source.limit.is_none()),
            outlasts_run: schedules(model).any(|(_, schedule)| {
                model.run.until.is_some_and(|until| schedule.length() >= until)
            }),
            is_steady: cycles >= 4.0,
            halves_are_alike: cycles >= 100.0
                || cycles >= 4.0 && (cycles / 2.0 - (cycles / 2.0).round()).abs() < 1e-6,
            is_random: model.is_random(),
            seem_busy: seem_busy.into_iter().map(name).collect(),
            queues: queues(model).map(queue).collect(),
            overloads: overloads
                .take(MOST_NAMED)
                .map(|load| (name(load.element), no_steady_state(model, load)))
                .collect(),
            standing: misleading_means(model)
                .into_iter()
                .chain(ends_in_first_block(model))
                .collect(),
        }
    }
}

/// 0 if nothing depends on the time, and infinite if something does without repeating.
fn longest_cycle(model: &Model) -> f64 {
    let of_timetable = |timetable: &Timetable| {
        timetable.period().unwrap_or(if timetable.varies() { f64::INFINITY } else { 0.0 })
    };
    let of_value = |value: &Expr| {
        if value.reads(|variable| variable == Variable::Now) { f64::INFINITY } else { 0.0 }
    };
    let of_sources = model.sources().flat_map(|(_, source)| {
        let own = match &source.arrivals {
            Arrivals::Counts(schedule, _) | Arrivals::Rates { schedule, .. } => schedule.length(),
            Arrivals::Every(gap) => of_value(gap),
            _ => 0.0,
        };
        source
            .calendar
            .iter()
            .map(of_timetable)
            .chain([own, source.start.as_ref().and_then(Expr::constant).unwrap_or(0.0)])
    });
    let staffings = model.elements.iter().filter_map(|element| element.kind.staffing());
    let of_shifts = staffings
        .flat_map(|staffing| staffing.calendar.iter().chain([&staffing.roster]))
        .map(of_timetable);
    of_sources.chain(of_shifts).fold(0.0, f64::max)
}

/// Notes how many have left, and the integrals of the system's population and of each queue, at
/// the edge of a quarter of the run.
pub fn note_areas<const PLAIN: bool>(
    model: &Model,
    metrics: &Metrics<PLAIN>,
    now: f64,
    signs: &mut Vec<f64>,
) {
    signs.extend([metrics.completed(), metrics.inside_area(model.elements.len(), now)]);
    signs.extend(queues(model).map(|id| match model.element(id).kind {
        Kind::Station(_) => metrics.queue_area(id as usize, now),
        _ => metrics.inside_area(id as usize, now),
    }));
}

/// Turns the integrals into signs: the last arrival, how much fuller the second half is than the whole,
/// whether that half was a standstill, then the mean in each quarter for the system and for each queue.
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
    let width = areas.len() / 5;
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

struct Judge<'a> {
    facts: &'a Facts,
    layout: &'a Layout,
    results: &'a Results,
}

pub fn cautions(facts: &Facts, layout: &Layout, results: &Results, confidence: f64) -> Vec<String> {
    let judge = Judge { facts, layout, results };
    if results.failure.is_some() {
        return facts.standing.clone();
    }
    let foreseen = facts.overloads.iter().map(|(_, caution)| caution.clone());
    let seen = (0..facts.queues.len()).filter_map(|queue| judge.growth(queue));
    let growth: Vec<_> = foreseen.chain(seen).take(MOST_NAMED).collect();
    let short_warmup = judge.short_warmup().filter(|_| growth.is_empty());
    let others = [
        short_warmup,
        judge.standstill(),
        judge.unfinished(),
        judge.early_end(),
        judge.nothing_measured(),
        judge.wide_interval(confidence),
    ];
    facts
        .standing
        .iter()
        .cloned()
        .chain(growth)
        .chain(others.into_iter().flatten())
        .chain(results.remarks.iter().cloned())
        .collect()
}

impl Judge<'_> {
    fn figure(&self, element: &str, metric: &str) -> Option<&Spread> {
        self.results
            .figures
            .get(self.layout.figures.iter().position(|names| *names == [element, "all", metric])?)
    }

    fn system(&self, metric: &str) -> Option<f64> {
        self.figure("system", metric)?.mean()
    }

    fn quarters(&self, place: usize) -> Option<[f64; 4]> {
        let quarters = self.results.signs.get(3 + 4 * place..)?.first_chunk::<4>()?;
        Some(quarters.map(|quarter| quarter.mean().unwrap_or(0.0)))
    }

    /// Steady growth makes the last quarter 7/3 of the second. Chance alone moves a queue by about the root of its arrivals.
    fn growth(&self, queue: usize) -> Option<String> {
        let [first, second, third, last] =
            self.quarters(1 + queue).filter(|_| self.facts.is_endless && self.facts.is_steady)?;
        if !(first < second && second < third && third < last && last > 1.0 + second) {
            return None;
        }
        let Queue { name, safe_load } = &self.facts.queues[queue];
        if self.facts.overloads.iter().any(|overload| overload.0 == *name) {
            return None;
        }
        let arrivals = self.figure(name, "entered").or(self.figure(name, "arrived"))?.mean()?;
        let least_ratio = 1.0 + 0.6 * (1.0 - self.facts.warmup / self.facts.until?);
        (last > least_ratio * second && last - second > 1.5 * (arrivals / f64::from(self.results.replications)).sqrt()).then(|| {
            let (first, last) = (rounded(first), rounded(last));
            let rise = format!("from {first} in the first quarter to {last} in the last");
            match safe_load {
                Some(load) => format!("the queue at `{name}` is still rising ({rise}), though its load of {} is one that it can keep up with: the run is too short for long-run figures", percent(*load)),
                None => format!("the queue at `{name}` grows without end ({rise}): there is no steady state, and the figures depend on the length of the run"),
            }
        })
    }

    fn short_warmup(&self) -> Option<String> {
        let rise = self.results.signs.get(1).filter(|rise| {
            self.facts.is_endless && self.facts.halves_are_alike && rise.count() >= 5
        })?;
        let (bias, wip) = (rise.mean()?, self.system("wip_mean")?);
        (bias.abs() > 0.02 * wip && rise.interval(0.995)?.half_width() < bias.abs()).then(|| {
            let (percent, way) = ((100.0 * bias.abs() / wip).round(), if bias > 0.0 { "more" } else { "fewer" });
            format!("the warm-up is too short for long-run figures: the second half of the run holds {percent} % {way} entities than the whole; use `--warmup auto`, or run for longer")
        })
    }

    /// Starvation, or a deadlock that the engine's search could not be sure of.
    fn standstill(&self) -> Option<String> {
        let sign =
            self.results.signs.get(2).filter(|_| self.facts.is_endless && self.facts.is_steady)?;
        let share = sign.mean().filter(|&share| share > 0.0)?;
        let when = if share < 1.0 {
            format!(" of {} of the replications", percent(share))
        } else {
            " of the run".to_owned()
        };
        Some(format!(
            "entities were inside but none completed in the second half{when}; unless the run is too short for them, they are stuck: look for resources that are never free together, or work that always restarts"
        ))
    }

    fn unfinished(&self) -> Option<String> {
        let inside = self.system("inside")?;
        let share = inside
            / (inside
                + ["completed", "lost", "scrapped", "consumed"]
                    .iter()
                    .filter_map(|way| self.system(way))
                    .sum::<f64>());
        (share > 0.1 && inside > 3.0).then(|| {
            format!("{:.0} % of the entities are still inside at the end, unfinished, and the times in system leave them out", 100.0 * share)
        })
    }

    fn early_end(&self) -> Option<String> {
        let (until, last_arrival) = (self.facts.until?, self.results.signs.first()?.mean()?);
        let [.., last_quarter] =
            self.quarters(0).filter(|_| !self.facts.is_endless && !self.facts.outlasts_run)?;
        let measured_share = (last_arrival - self.facts.warmup) / (until - self.facts.warmup);
        (measured_share < 0.5 && (self.facts.is_timed || last_quarter < 1e-9)).then(|| {
            let (last_arrival, until) = (rounded(last_arrival), rounded(until));
            format!("arrivals stop at about time {last_arrival}, long before the run does at {until}, which dilutes every figure over time; drop `until`, or give the schedule `repeat = true`")
        })
    }

    fn nothing_measured(&self) -> Option<String> {
        (self.facts.warmup > 0.0 && self.system("end_time")? <= self.facts.warmup).then(|| {
            "the model was empty before the warm-up ended, so nothing was measured".to_owned()
        })
    }

    fn wide_interval(&self, confidence: f64) -> Option<String> {
        let time = self.figure("system", "time_mean")?;
        let share = time.interval(confidence)?.half_width() / time.mean()?;
        (share > 0.15).then(|| format!("the intervals are too wide to use: `system.time_mean` is known only to ±{:.0} %; raise `-n`, or use `--precision 5%`", 100.0 * share))
    }
}
