//! The pace of a source that has no rate of its own: it goes as fast as the model lets it.

use super::lanes::Lanes;
use super::load::Load;
use super::network::Network;
use super::work;
use crate::model::{Arrivals, ElementId, Kind, Model, Source};

fn is_saturated(source: &Source) -> bool {
    matches!(source.arrivals, Arrivals::Saturated)
}

pub fn of(network: &Network, id: ElementId) -> Lanes {
    let model = network.model;
    let mut alone = vec![Lanes::ZERO; model.sources().count()];
    alone[id as usize] = Lanes::ONE;
    let mut loads = work::of(network, &network.rates(&alone).0).loads;
    loads.retain(|load| !load.sheds);
    let pace = |loads: &[Load], of: fn(&Load) -> f64| {
        Some(1.0 / loads.iter().map(of).fold(0.0, f64::max)).filter(|pace| pace.is_normal())
    };
    let slowest = pace(&loads, |load| load.likely).unwrap_or(0.0);
    let saturated = model.element(id).kind.source().filter(|source| is_saturated(source));
    if saturated.is_some() {
        let brakes = brakes(model, id);
        loads.retain(|load| brakes[load.element as usize]);
    }
    // Units that are held can close a loop around any part of the model.
    let holds = || model.visits.iter().flat_map(|visit| &visit.needs).any(|need| need.is_held);
    let likely = pace(&loads, |load| load.likely).filter(|_| !holds()).unwrap_or(slowest);
    let most = pace(&loads, |load| load.least).unwrap_or(f64::INFINITY);
    match (&loads[..], saturated) {
        ([only], Some(source))
            if alone.len() == 1 && !only.may_stall && source.calendar.is_none() =>
        {
            let least = pace(&loads, |load| load.most).unwrap_or(0.0);
            Lanes::between(least, likely, most).random_if(!only.is_regular)
        }
        _ => Lanes::between(0.0, likely, most),
    }
}

/// The elements that can hold a saturated source back: those it feeds, those that can block them in
/// turn, and the resources that any of these need.
fn brakes(model: &Model, source: ElementId) -> Vec<bool> {
    let (mut brakes, mut pending) = (vec![false; model.elements.len()], vec![source]);
    while let Some(id) = pending.pop() {
        let next = model.flows_from(id).map(|flow| flow.to);
        let blocking = next.filter(|&to| id == source || model.element(to).kind.can_be_full());
        let needs =
            model.visits_to(id).flat_map(|visit| &visit.needs).flat_map(|need| &need.options);
        let found = blocking.chain(needs.map(|claim| claim.resource));
        pending.extend(found.filter(|&to| !std::mem::replace(&mut brakes[to as usize], true)));
    }
    brakes
}

/// Where no source has a rate, only an unlimited queue after a saturated source can be offered more
/// than it takes.
pub fn cap(model: &Model, loads: &mut [Load]) {
    let is_open = model.sources().any(|(_, source)| is_saturated(source));
    for load in loads {
        let element = model.element(load.element);
        let is_resource = matches!(element.kind, Kind::Resource(_));
        if !is_open || is_resource || element.kind.can_be_full() || !element.feeders.is_empty() {
            let full = load.least.max(1.0);
            load.utilization /= (load.likely / full).max(1.0);
            (load.likely, load.most) = (load.likely.min(full), load.most.min(full));
        }
    }
}
