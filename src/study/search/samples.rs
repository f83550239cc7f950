//! What one candidate's replications gave.

use super::goal::{Binding, Formula};
use super::{Goal, steady};
use crate::model::Model;
use crate::stats::Moments;
use crate::study::caution;
use crate::study::collect::Outcome;
use crate::study::estimate::{Estimate, Evidence};
use crate::study::facts::Facts;
use crate::study::layout::Layout;
use crate::study::percentiles::Percentiles;
use crate::study::results::Results;

#[derive(Default)]
pub struct Samples {
    /// For each replication: the objective, then each requirement's subject and margin.
    rows: Vec<Vec<f64>>,
    is_maximized: bool,
    pub failure: Option<String>,
    /// If it has no steady state and that counts against it, the share of its entities left inside.
    pub backlog: Option<f64>,
    case: Option<Box<Case>>,
}

/// A candidate's model as far as judging it needs, and its replications so far.
struct Case {
    facts: Facts,
    /// The same, but for the queues whose growth does not count against it.
    bearing: Facts,
    layout: Layout,
    binding: Binding,
    /// The places of the figures that the goal reads, and their values in each replication.
    figures: Vec<usize>,
    values: Vec<Vec<f64>>,
    results: Results,
    percentiles: Percentiles,
    confidence: f64,
}

impl Case {
    fn evidence(&self) -> Evidence<'_> {
        let Self { facts, layout, results, confidence, .. } = self;
        Evidence { facts, layout, results, confidence: *confidence }
    }

    /// The goal's values in each replication. Those of a percentile vary about the pooled one.
    fn rows(&self, goal: &Goal) -> Vec<Vec<f64>> {
        let pool = |&figure: &usize| {
            let pooled = self.percentiles.estimate(figure, self.confidence);
            pooled.filter(|pooled| self.facts.is_random || pooled.value.is_none())
        };
        let pooled: Vec<_> = self.figures.iter().map(pool).collect();
        let has_bound = pooled.iter().flatten().any(|it| it.value.is_none() && it.low.is_some());
        let read = |replication: usize, is_moved: bool, beyond: f64| {
            goal.read(&self.binding, |figure| {
                let place = self.figures.partition_point(|&other| other < figure);
                let Some(pooled) = &pooled[place] else { return self.values[replication][place] };
                let deviation = pooled.deviations.get(replication).filter(|_| is_moved);
                let over = pooled.low.map(|bound| bound + beyond);
                pooled
                    .value
                    .map(|value| value + deviation.unwrap_or(&0.0))
                    .or(over)
                    .unwrap_or(f64::NAN)
            })
        };
        let row = |replication: usize| {
            let mut row = read(replication, false, 0.0);
            let far = if has_bound { read(replication, false, 1e300) } else { Vec::new() };
            for (index, (value, far)) in row.iter_mut().zip(far).enumerate() {
                // What is only known to be over a bound is judged by the bound only if more would be better.
                let is_safe = match index {
                    0 => far == *value || (far > *value) == goal.is_maximized,
                    _ => far == *value || index % 2 == 0 && far > *value,
                };
                if !is_safe {
                    *value = f64::NAN;
                }
            }
            row
        };
        let mut rows: Vec<_> = (0..self.values.len()).map(row).collect();
        if pooled.iter().any(Option::is_some) {
            let moved: Vec<_> = (0..rows.len()).map(|it| read(it, true, 0.0)).collect();
            spread(&mut rows, &moved);
        }
        rows
    }
}

/// Gives each column the spread that it has in `moved`, and keeps its mean, which a step or a bend
/// in the goal would shift.
fn spread(rows: &mut [Vec<f64>], moved: &[Vec<f64>]) {
    for column in 0..moved.first().map_or(0, Vec::len) {
        let shifts: Vec<_> =
            rows.iter().zip(moved).map(|(row, moved)| moved[column] - row[column]).collect();
        let finite: Moments = shifts.iter().copied().filter(|shift| shift.is_finite()).collect();
        let centre = finite.mean().unwrap_or(0.0);
        for (row, shift) in rows.iter_mut().zip(shifts).filter(|(_, shift)| shift.is_finite()) {
            row[column] += shift - centre;
        }
    }
}

impl Samples {
    /// With no replications yet.
    pub fn new(
        goal: &Goal,
        point: &[usize],
        model: Result<Model, String>,
        confidence: f64,
    ) -> Self {
        let case = |model: &Model| {
            let (layout, binding) = (Layout::of(model, false), goal.bind(point, model));
            let (figures, facts) = (binding.figures(), Facts::of(model));
            Box::new(Case {
                percentiles: Percentiles::new(&layout, usize::MAX, |figure| {
                    figures.contains(&figure)
                }),
                bearing: steady::bearing_on(&figures, model, &facts),
                facts,
                layout,
                binding,
                figures,
                values: Vec::new(),
                results: Results::default(),
                confidence,
            })
        };
        let case = model.as_ref().ok().map(case);
        Self { is_maximized: goal.is_maximized, failure: model.err(), case, ..Self::default() }
    }

    /// [`review`](Self::review) must follow the last.
    pub fn add(&mut self, outcome: Outcome) {
        match (outcome, &mut self.case) {
            (Ok(record), Some(case)) => {
                let value =
                    |&figure: &usize| record.figures.get(figure).copied().unwrap_or(f64::NAN);
                case.values.push(case.figures.iter().map(value).collect());
                case.results.add(&record, case.layout.figures.len(), None);
                case.percentiles.add(&record);
            }
            (outcome, _) => self.failure = self.failure.take().or(outcome.err()),
        }
    }

    /// Works out the goal anew from all its replications.
    pub fn review(&mut self, goal: &Goal, needs_steady_state: bool) {
        let Some(case) = self.case.as_mut().filter(|case| !case.values.is_empty()) else { return };
        case.results.doubt = case.evidence().unseen_event();
        let evidence = Evidence { facts: &case.bearing, ..case.evidence() };
        let is_unsteady =
            needs_steady_state && !case.figures.is_empty() && evidence.has_no_steady_state();
        let count = |metric| evidence.mean("system", metric).unwrap_or(0.0);
        self.backlog =
            is_unsteady.then(|| count("inside") / (count("inside") + count("completed")).max(1.0));
        self.rows = case.rows(goal);
    }

    /// Those that `run` would give.
    pub fn cautions(&self) -> Vec<String> {
        self.case.as_ref().map_or(Vec::new(), |case| caution::cautions(case.evidence()))
    }

    pub fn len(&self) -> u32 {
        self.rows.len() as u32
    }

    fn column(&self, index: usize) -> Moments {
        self.rows.iter().map(|row| row[index]).filter(|value| value.is_finite()).collect()
    }

    fn width(&self) -> usize {
        self.rows.first().map_or(0, Vec::len)
    }

    /// The objective in each replication, signed so that less is better.
    pub fn costs(&self) -> Vec<f64> {
        self.rows.iter().map(|row| if self.is_maximized { -row[0] } else { row[0] }).collect()
    }

    /// The mean cost of the first `count` replications, infinite if there is none.
    pub fn cost(&self, count: u32) -> f64 {
        let costs: Moments =
            self.costs().into_iter().take(count as usize).filter(|cost| cost.is_finite()).collect();
        costs.mean().filter(|_| self.failure.is_none()).unwrap_or(f64::INFINITY)
    }

    /// By how much each requirement is met.
    pub fn margins(&self) -> Vec<Moments> {
        (2..self.width()).step_by(2).map(|index| self.column(index)).collect()
    }

    /// How far it falls short of the requirements on average, each as a share of its limit.
    pub fn shortfall(&self) -> f64 {
        let short = |index: usize| {
            let (subject, margin) = (self.column(index - 1).mean()?, self.column(index).mean()?);
            Some(if margin >= 0.0 { 0.0 } else { -margin / (subject.abs() - margin) })
        };
        if self.failure.is_some() {
            f64::INFINITY
        } else {
            let shortfalls = (2..self.width()).step_by(2).map(|index| short(index).unwrap_or(1.0));
            // The backlog shows a search the way to a steady state.
            shortfalls.sum::<f64>()
                + self.backlog.map_or(0.0, |backlog| self.width() as f64 + backlog)
        }
    }

    /// Of the objective, then of what each requirement is about.
    pub fn estimates(&self, goal: &Goal) -> Vec<Estimate> {
        let Some(case) = &self.case else { return Vec::new() };
        let subjects = goal.requirements.iter().map(|requirement| &requirement.subject);
        let places = [0].into_iter().chain((1..self.width()).step_by(2));
        let estimate = |(formula, place): (&Formula, usize)| {
            let estimate = Estimate::of_mean(&self.column(place), case.confidence);
            let is_unsure = estimate.shows_no_chance() || case.results.doubt.is_some();
            match is_unsure && case.facts.is_random && formula.has_statistics() {
                true => estimate.withheld(),
                false => estimate,
            }
        };
        [&goal.objective].into_iter().chain(subjects).zip(places).map(estimate).collect()
    }
}
