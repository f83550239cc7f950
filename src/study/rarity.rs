//! Failures that come so seldom, and last so long, that a few replications cannot show their cost.

use serde::{Deserialize, Serialize};

use super::estimate::Evidence;
use crate::expr::Expr;
use crate::model::{Breakdown, Clock, Model};
use crate::random::Distribution;

/// With so many to be expected, there is under a 2 % chance of seeing none.
pub(super) const ENOUGH: f64 = 4.0;
/// What takes less of a unit's time, or of an entity's, is left out.
pub(super) const LEAST_SHARE: f64 = 1e-3;

/// A failure mode that comes at random.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Risk {
    element: String,
    /// Failures in each unit of time, of all its units together.
    rate: f64,
    repair: f64,
    /// Otherwise the element's `breakdowns` do not show whether this one came.
    is_only_mode: bool,
}

/// Of a value that is one draw and nothing else.
pub(super) fn distribution<'m>(model: &'m Model, value: &Expr) -> Option<&'m Distribution> {
    let Expr::Draw(draw) = *value else { return None };
    Some(&model.draws[draw as usize].distribution)
}

/// Of a constant or of one draw.
pub(super) fn mean(model: &Model, value: &Expr) -> Option<f64> {
    value.constant().or_else(|| Some(distribution(model, value)?.mean()))
}

pub fn risks(model: &Model) -> Vec<Risk> {
    let mut risks = Vec::new();
    for element in &model.elements {
        let Some(staffing) = element.kind.staffing() else { continue };
        let risk = |mode: &Breakdown| {
            let uptime =
                distribution(model, &mode.uptime).filter(|_| mode.clock != Clock::Parts)?;
            let repair = mean(model, &mode.repair)?;
            let can_come =
                uptime.sd() > 0.0 && model.run.until.is_none_or(|until| uptime.bounds().0 < until);
            let cycle = uptime.mean() + repair;
            (can_come && repair / cycle >= LEAST_SHARE).then(|| Risk {
                element: element.name.clone(),
                rate: f64::from(staffing.size()) / cycle,
                repair,
                is_only_mode: staffing.breakdowns.len() == 1,
            })
        };
        risks.extend(staffing.breakdowns.iter().filter_map(risk).filter(|risk| risk.rate > 0.0));
    }
    risks
}

impl Evidence<'_> {
    /// The mode that does most to skew the down time, and how many replications it takes to see enough of that.
    fn rarest(&self) -> Option<(&Risk, f64)> {
        let length = self.mean("system", "end_time")? - self.facts.warmup;
        let weight = |risk: &Risk, power| risk.rate * length * libm::pow(risk.repair, power);
        let [second, third] = [2.0, 3.0]
            .map(|power| self.facts.risks.iter().map(|risk| weight(risk, power)).sum::<f64>());
        // So many failures of one length would skew it as much.
        let each_replication = second * (second / third) * (second / third);
        let rarest =
            self.facts.risks.iter().max_by(|a, b| weight(a, 3.0).total_cmp(&weight(b, 3.0)))?;
        (each_replication > 0.0).then(|| (rarest, (ENOUGH / each_replication).ceil()))
    }

    /// The fewest replications in which the model's rare events are likely to show.
    pub(super) fn fewest_for_rare_events(&self) -> f64 {
        let for_outcomes = self.rarest_outcome().map_or(0.0, |(_, fewest)| fewest);
        self.rarest().map_or(0.0, |(_, fewest)| fewest).max(for_outcomes)
    }

    /// Why no interval can be trusted, if an event that matters may not have come at all.
    pub(super) fn unseen_event(&self) -> Option<String> {
        self.unseen_failure().or_else(|| {
            let (outcome, fewest) = self.rarest_outcome()?;
            Some(format!(
                "no intervals are given: {outcome} comes too seldom for these runs to show its cost; \
                 about {fewest:.0} replications would"
            ))
        })
    }

    fn unseen_failure(&self) -> Option<String> {
        let (risk, fewest) = self.rarest().filter(|it| it.1 > self.results.replications.into())?;
        let was_seen = risk.is_only_mode && self.mean(&risk.element, "breakdowns")? > 0.0;
        (!was_seen).then(|| {
            format!(
                "no intervals are given: `{}` has a failure that comes too seldom for these runs \
                 to show its cost; about {fewest:.0} replications would",
                risk.element
            )
        })
    }
}
