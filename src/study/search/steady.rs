//! Which growing queues count against a candidate.
//!
//! All do if the goal reads a figure that grows with them. If it reads only rates, those do in which
//! arrivals from outside go unserved. A saturated source has no such demand: it only keeps a line busy.

use std::collections::HashSet;

use crate::expr::Variable;
use crate::model::{Arrivals, ElementId, Metric, Model, Pooling, Subject};
use crate::study::facts::Facts;

/// The facts, as if each queue that may grow without harm to these figures kept up.
pub fn bearing_on(figures: &[usize], model: &Model, facts: &Facts) -> Facts {
    let mut facts = facts.clone();
    if figures.iter().all(|&figure| is_rate(model, figure)) {
        let serving = serving_demand(model);
        facts.overloads.retain(|(name, _)| serving.contains(name.as_str()));
        for queue in facts.queues.iter_mut().filter(|it| !serving.contains(it.name.as_str())) {
            queue.safe_load = Some(0.0);
        }
    }
    facts
}

/// Whether a figure rests only on how fast things happen, which settles even while a queue grows.
fn is_rate(model: &Model, place: usize) -> bool {
    use Metric::*;
    let figure = model.figures[place];
    match (figure.subject, figure.metric) {
        (Subject::Measure(id), Value) => !model.measures[id as usize].value.reads(|variable| {
            matches!(variable, Variable::Figure(read)
                if read as usize >= place || !is_rate(model, read as usize))
        }),
        (_, Throughput | Utilization | EndTime) => true,
        (_, metric) => metric.pooling() == Pooling::Sum || metric.name().starts_with("share_"),
    }
}

/// The names of the elements that arrivals from outside can reach, and of the resources used there.
fn serving_demand(model: &Model) -> HashSet<&str> {
    let outside = model.sources().filter(|(_, source)| {
        source.is_endless() && !matches!(source.arrivals, Arrivals::Saturated)
    });
    let mut pending: Vec<ElementId> = outside.map(|(id, _)| id).collect();
    let mut names = HashSet::new();
    while let Some(id) = pending.pop() {
        let element = model.element(id);
        if names.insert(element.name.as_str()) {
            pending.extend(model.flows_from(id).map(|flow| flow.to));
            pending.extend(
                element.contest.iter().flat_map(|&it| &model.contests[it as usize].resources),
            );
        }
    }
    names
}
