//! Outcomes of a choice by chance that matter, yet are so unlikely that a few replications may all miss them.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::estimate::Evidence;
use super::rarity::{self, ENOUGH, LEAST_SHARE};
use crate::model::{Chance, Choice, ElementId, Model, Routing, Selector, Shares, Visit};
use crate::random::{Distribution, Law};
use crate::text::rounded;

/// A likelier outcome is part of the ordinary spread, however few entities there are.
const MOST_CHANCE: f64 = 0.05;
/// An element that more than these send to is not reached by one rare way.
const MOST_SENDERS: usize = 3;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RareOutcome {
    /// Each entity that comes to this element has the chance.
    element: String,
    chance: f64,
    description: String,
    /// What it adds to an entity's time, if that is known.
    cost: Option<f64>,
    /// The names of a count that shows whether it came, if there is one.
    count: Option<[String; 3]>,
}

fn rare_options<T>(choice: &Choice<T>) -> Vec<(&T, f64)> {
    let Selector::Chance(Chance { shares: Shares::Fixed(weights), .. }) = &choice.selector else {
        return Vec::new();
    };
    let options = choice.options.iter().zip(weights.shares());
    options.filter(|&(_, chance)| chance > 0.0 && chance < MOST_CHANCE).collect()
}

/// The largest of a list of values, with its chance, if that is rare and makes most of the variance.
fn outlier(distribution: &Distribution) -> Option<(f64, f64)> {
    let values = distribution.law.listed_values();
    let chances: Vec<f64> = match &distribution.law {
        Law::Discrete { weights, .. } => weights.shares().collect(),
        Law::Empirical(_) => vec![1.0 / values.len() as f64; values.len()],
        _ => return None,
    };
    let possible = || values.iter().zip(&chances).filter(|(_, chance)| **chance > 0.0);
    let largest = possible().map(|(&value, _)| value).reduce(f64::max)?;
    let chance: f64 = possible().filter(|(value, _)| **value == largest).map(|it| it.1).sum();
    let (excess, sd) = (largest - distribution.mean(), distribution.sd());
    (chance < MOST_CHANCE && chance * excess * excess > sd * sd / 2.0).then_some((largest, chance))
}

fn rare_times(model: &Model, visit: &Visit, outcomes: &mut Vec<RareOutcome>) {
    let Some(time) = &visit.time else { return };
    let element = &model.element(visit.element).name;
    time.any(&mut |part| {
        if let Some((value, chance)) = rarity::distribution(model, part).and_then(outlier) {
            outcomes.push(RareOutcome {
                element: element.clone(),
                chance,
                description: format!("a time of {} at `{element}`", rounded(value)),
                cost: Some(value),
                count: None,
            });
        }
        false
    });
}

fn rare_ways(
    model: &Model,
    visit: &Visit,
    is_remote: impl Fn(ElementId) -> bool,
    outcomes: &mut Vec<RareOutcome>,
) {
    let (element, mut routings) = (&model.element(visit.element).name, Vec::new());
    visit.to.collect(&mut routings);
    for routing in routings {
        let Routing::Choice(choice) = routing else { continue };
        for (option, chance) in rare_options(choice) {
            let Routing::To(next) = *option else { continue };
            let next = model.visit(next);
            let Some(time) = next.time.as_ref().filter(|_| is_remote(next.element)) else {
                continue;
            };
            let name = &model.element(next.element).name;
            outcomes.push(RareOutcome {
                element: element.clone(),
                chance,
                description: format!("the way from `{element}` to `{name}`"),
                cost: rarity::mean(model, time),
                count: Some([name, "all", "entered"].map(str::to_owned)),
            });
        }
    }
}

pub fn rare_outcomes(model: &Model) -> Vec<RareOutcome> {
    let (mut outcomes, mut senders) = (Vec::new(), vec![BTreeSet::new(); model.elements.len()]);
    for flow in &model.flows {
        senders[flow.to as usize].insert(flow.from);
    }
    let is_remote = |id: ElementId| senders[id as usize].len() <= MOST_SENDERS;
    for visit in &model.visits {
        rare_times(model, visit, &mut outcomes);
        rare_ways(model, visit, is_remote, &mut outcomes);
    }
    for (id, source) in model.sources() {
        outcomes.extend(rare_options(&source.types).into_iter().map(|(&entity_type, chance)| {
            let name = model.type_name(entity_type);
            RareOutcome {
                element: model.element(id).name.clone(),
                chance,
                description: format!("the type `{name}`"),
                cost: None,
                count: Some(["system", name, "arrived"].map(str::to_owned)),
            }
        }));
    }
    outcomes
}

impl Evidence<'_> {
    /// The rarest that matters and may not have come, and how many replications it takes to see enough of it.
    pub(super) fn rarest_outcome(&self) -> Option<(&str, f64)> {
        let places = LazyCell::new(|| self.layout.names().zip(0..).collect::<HashMap<_, usize>>());
        let mean = |names: [&str; 3]| self.results.figures.get(*places.get(&names)?)?.mean();
        let unseen = self.facts.rare_outcomes.iter().filter_map(|outcome| {
            let RareOutcome { element, chance, description, cost, count } = outcome;
            let tries =
                mean([element, "all", "entered"]).or_else(|| mean([element, "all", "arrived"]))?;
            let fewest = (ENOUGH / (tries * chance)).ceil();
            if tries == 0.0 || fewest <= self.results.replications.into() {
                return None;
            }
            let time = mean(["system", "all", "time_mean"]).unwrap_or(0.0);
            let matters = cost.is_none_or(|cost| chance * cost >= LEAST_SHARE * time);
            let seen = count.as_ref().and_then(|count| mean(count.each_ref().map(String::as_str)));
            (matters && seen.is_none_or(|count| count == 0.0))
                .then_some((description.as_str(), fewest))
        });
        unseen.max_by(|a, b| a.1.total_cmp(&b.1))
    }
}
