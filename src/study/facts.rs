//! What is known of a model before it runs, and bears on whether its results can be trusted.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::oversights;
use super::rare_outcomes::{RareOutcome, rare_outcomes};
use super::rarity::{Risk, risks};
use super::signs::queues;
use crate::expr::{Expr, Variable};
use crate::grid::tidy;
use crate::model::{
    Arrivals, ElementId, Interrupted, Kind, Model, Routing, Schedule, Source, Timetable, Visit,
};
use crate::text::percent;
use crate::traffic::plant::Plant;
use crate::traffic::{Estimate, Load, closed_loops};
use crate::units::TimeUnit;

/// Of the queues that grow, only so many are named.
pub(super) const MOST_NAMED: usize = 5;

/// What judging a scenario's results needs to know of its model.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    pub until: Option<f64>,
    pub warmup: f64,
    /// Some source never stops.
    pub(super) is_endless: bool,
    /// Some source brings entities over time, not all at once or on demand.
    pub is_timed: bool,
    /// Some schedule has not ended when the run does.
    pub(super) outlasts_run: bool,
    /// Nothing in it changes with the time, or the run spans several of its cycles.
    pub(super) is_steady: bool,
    /// The two halves of the run hold the same share of a cycle's busy times.
    pub(super) halves_are_alike: bool,
    /// Another seed could give other figures.
    pub is_random: bool,
    /// Filled in only where a bottleneck may be shown.
    #[serde(default)]
    pub plant: Option<Plant>,
    /// A study by flowsim 0.1.0 has no plant, but names the stations that serve batches and the
    /// resources that are held.
    #[serde(default)]
    pub seem_busy: Vec<String>,
    /// The element at which each closed loop's laps are counted.
    #[serde(default)]
    pub loops: Vec<String>,
    /// For each element that a `first_free` or a `shortest` names with others, all those with it.
    #[serde(default)]
    pub pools: BTreeMap<String, Vec<String>>,
    /// It starts empty, and lasts from two hours to a day. Nobody takes such a run for the long run.
    #[serde(default)]
    pub is_one_day: bool,
    /// The longest of the cycles that repeat, or 0.
    #[serde(default)]
    pub(super) cycle: f64,
    #[serde(default)]
    pub(super) risks: Vec<Risk>,
    #[serde(default)]
    pub(super) rare_outcomes: Vec<RareOutcome>,
    #[serde(default)]
    pub(super) can: Possibilities,
    pub(super) queues: Vec<Queue>,
    /// The elements that are offered more than they can do for good, each with its caution.
    pub(super) overloads: Vec<(String, String)>,
    /// Cautions that hold whatever the runs give.
    pub(super) standing: Vec<String>,
}

/// What the model's shape allows. Where it does not, equal results are no matter of chance.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Possibilities {
    lose: bool,
    /// Arrivals are lost where they find no room.
    #[serde(default)]
    pub(super) turn_away: bool,
    /// The elements whose `patience` is without end.
    #[serde(default)]
    never_renege: Vec<String>,
    scrap: bool,
    block: bool,
    /// Entities pass only through delays of fixed length, by one way.
    has_fixed_times: bool,
    /// The `final` measures that read more than params.
    vary: Vec<String>,
}

impl Possibilities {
    fn of(model: &Model) -> Self {
        let is_lost_if_full = |(id, source): (_, &Source)| {
            let mut targets = model.flows_from(id).map(|flow| &model.element(flow.to).kind);
            !source.waits_when_full && targets.any(Kind::can_be_full)
        };
        let kinds = || model.elements.iter().map(|element| &element.kind);
        let mut modes =
            kinds().filter_map(Kind::staffing).flat_map(|staffing| &staffing.breakdowns);
        let varying =
            model.measures.iter().filter(|it| it.is_final && it.value.constant().is_none());
        let turn_away = model.sources().any(is_lost_if_full);
        let is_patient = |&(id, _): &(ElementId, _)| {
            model.visits_to(id).any(|visit| visit.patience.is_some())
                && !model.visits_to(id).any(Visit::is_impatient)
        };
        Self {
            lose: turn_away
                || model.visits.iter().any(|it| it.is_impatient() && it.renege_to.is_none()),
            turn_away,
            never_renege: model
                .each_element()
                .filter(is_patient)
                .map(|(_, it)| it.name.clone())
                .collect(),
            scrap: modes.any(|mode| mode.part == Interrupted::Scrap),
            has_fixed_times: model.types.len() == 1
                && kinds().all(|kind| matches!(kind, Kind::Source(_) | Kind::Delay | Kind::Sink))
                && model.visits.iter().all(|visit| {
                    matches!(visit.to, Routing::To(_) | Routing::Route)
                        && visit.time.as_ref().is_none_or(|time| time.constant().is_some())
                }),
            block: kinds().any(Kind::can_be_full),
            vary: varying.map(|measure| measure.name.clone()).collect(),
        }
    }
}

/// An element where entities can pile up without limit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Queue {
    pub(super) name: String,
    /// The most that it is offered, if that shows that it keeps up.
    pub(super) safe_load: Option<f64>,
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

impl Facts {
    /// Something is offered more than it can do, for good.
    pub fn is_overloaded(&self) -> bool {
        !self.overloads.is_empty()
    }

    /// Whether another seed might give another value of a figure.
    pub(super) fn can_vary(&self, element: &str, metric: &str) -> bool {
        self.is_random
            && match metric {
                "end_time" => self.until.is_none(),
                "inside" => self.until.is_some(),
                "lost" => self.can.lose,
                "reneged" => !self.can.never_renege.iter().any(|name| name == element),
                "scrapped" => self.can.scrap,
                "share_blocked" => self.can.block,
                "time_mean" | "time_p50" | "time_p95" => !self.can.has_fixed_times,
                "value" => self.can.vary.iter().any(|measure| measure == element),
                _ => true,
            }
    }

    pub fn of(model: &Model) -> Self {
        let is_timed = |arrivals: &Arrivals| {
            matches!(arrivals, Arrivals::Every(_)) || arrivals.schedule().is_some()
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
        let heads: BTreeSet<_> = closed_loops(model).iter().map(|closed| closed.head).collect();
        let cycles = model.run.until.map_or(0.0, |until| {
            (until - model.run.warmup) / each_cycle(model).fold(0.0, f64::max)
        });
        Self {
            until: model.run.until,
            warmup: model.run.warmup,
            pools: (0..)
                .zip(model.alternatives())
                .filter(|(_, pool)| pool.len() > 1)
                .map(|(id, pool)| (name(id), pool.into_iter().map(name).collect()))
                .collect(),
            is_endless,
            is_timed: model
                .sources()
                .any(|(_, source)| is_timed(&source.arrivals) && source.limit.is_none()),
            outlasts_run: model.schedules().any(|(_, schedule)| {
                model.run.until.is_some_and(|until| schedule.length() >= until)
            }),
            is_steady: cycles >= 4.0,
            halves_are_alike: cycles >= 100.0
                || cycles >= 4.0 && (cycles / 2.0 - (cycles / 2.0).round()).abs() < 1e-6,
            is_random: model.is_random(),
            plant: None,
            seem_busy: Vec::new(),
            loops: heads.into_iter().map(name).collect(),
            is_one_day: is_endless
                && model.run.warmup == 0.0
                && model.run.until.zip(model.time_unit).is_some_and(|(until, unit)| {
                    (2.0..=24.0).contains(&tidy(until * unit.seconds() / TimeUnit::Hour.seconds()))
                }),
            cycle: each_cycle(model).filter(|cycle| cycle.is_finite()).fold(0.0, f64::max),
            risks: risks(model),
            rare_outcomes: rare_outcomes(model),
            can: Possibilities::of(model),
            queues: queues(model).map(queue).collect(),
            overloads: overloads
                .take(MOST_NAMED)
                .map(|load| (name(load.element), no_steady_state(model, load)))
                .collect(),
            standing: oversights::of(model),
        }
    }
}

/// For each part of the model: 0 if it does not depend on the time, and infinite if it does without repeating.
fn each_cycle(model: &Model) -> impl Iterator<Item = f64> {
    let of_timetable = |timetable: &Timetable| {
        timetable.period().unwrap_or(if timetable.varies() { f64::INFINITY } else { 0.0 })
    };
    let of_value = |value: &Expr| {
        if value.reads(|variable| variable == Variable::Now) { f64::INFINITY } else { 0.0 }
    };
    let of_sources = model.sources().flat_map(move |(_, source)| {
        let own = match &source.arrivals {
            Arrivals::Every(gap) => of_value(gap),
            other => other.schedule().map_or(0.0, Schedule::length),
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
    of_sources.chain(of_shifts)
}
