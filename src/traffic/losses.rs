//! The entities that come to an element but do not go on from it.

use super::lanes::Lanes;
use super::means::Means;
use crate::model::{Arrivals, Interrupted, Model, TypeId, Visit};

pub const SHEDS: &str = "may turn entities away, or lose them";
pub const SCRAPS: &str = "scraps parts when it fails";

/// For each element, whether some who come there may go unserved.
pub fn sheds(model: &Model) -> Vec<bool> {
    let mut sheds = vec![false; model.elements.len()];
    for visit in &model.visits {
        sheds[visit.element as usize] |= visit.is_impatient() || visit.overflow.is_some();
    }
    for (id, source) in model.sources() {
        let waits = matches!(source.arrivals, Arrivals::Saturated | Arrivals::Population(_));
        for flow in model.flows_from(id).filter(|_| !waits && !source.waits_when_full) {
            sheds[flow.to as usize] |= model.element(flow.to).kind.can_be_full();
        }
    }
    sheds
}

/// The share of a visit's parts that no failure scraps.
pub fn kept_from_scrap(model: &Model, means: &Means, visit: &Visit, entity_type: TypeId) -> Lanes {
    let modes =
        model.element(visit.element).kind.staffing().into_iter().flat_map(|s| &s.breakdowns);
    let risks = modes.filter(|mode| mode.part == Interrupted::Scrap).map(|mode| {
        let time = means.of(visit.time.as_ref()?, entity_type)?;
        Some(time.value / means.of(&mode.uptime, entity_type)?.value)
    });
    Lanes::between(risks.sum::<Option<f64>>().map_or(0.0, |risk| (1.0 - risk).max(0.0)), 1.0, 1.0)
}
