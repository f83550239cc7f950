//! What the engine needs to know about how a model's parts are tied together.

use std::collections::BTreeMap;

use super::contests::find_contests;
use super::field::Field;
use crate::expr::Variable;
use crate::model::{
    Arrivals, Element, ElementId, Kind, Model, Order, Routing, Staffing, Visit, VisitId, borrowed,
    resources_in,
};

/// How many times a model asks for the state of an element, as in `queue(x)`.
#[derive(Clone, Copy, Default)]
pub struct StateReaders {
    pub in_all: usize,
    pub in_routing: usize,
}

pub fn link(model: &mut Model, readers: StateReaders) {
    for id in model.elements.len()..model.visits.len() {
        model.elements[model.visits[id].element as usize].steps.push(id as VisitId);
    }
    for index in 0..model.flows.len() {
        let flow = model.flows[index];
        if model
            .element(flow.from)
            .kind
            .source()
            .is_some_and(|source| matches!(source.arrivals, Arrivals::Saturated))
        {
            let feeders = &mut model.elements[flow.to as usize].feeders;
            feeders.push(flow.from);
            feeders.dedup();
        }
    }
    for claim in model.visits.iter().flat_map(|visit| &visit.release) {
        model.elements[claim.resource as usize].is_released = true;
    }
    model.visits.iter_mut().for_each(sum_up_needs);
    // A destination is chosen before any step that a short cut leaves out.
    model.allows_short_cuts = readers.in_all == readers.in_routing
        && model.streams.iter().all(|stream| !stream.is_shared);
    assign_lanes(model);
    find_contests(model);
    model.is_plain = model.allows_short_cuts && readers.in_all == 0 && is_plain(model);
    let holds = model.visits.iter().flat_map(|visit| &visit.needs).any(|need| need.is_held);
    let blocks = model.elements.iter().any(|element| element.kind.can_be_full());
    let gathers = model
        .elements
        .iter()
        .any(|element| element.kind.batch().is_some() || matches!(element.kind, Kind::Assemble(_)));
    let fails_for_crew = model
        .contests
        .iter()
        .flat_map(|contest| &contest.resources)
        .any(|&id| model.repairs(id).any(|needs| !needs.is_empty()));
    model.holds_can_stop = model
        .held_resources()
        .into_iter()
        .any(|id| model.element(id).kind.staffing().is_some_and(Staffing::can_stop));
    model.may_deadlock = holds
        || gathers
        || fails_for_crew
        || blocks && (!model.contests.is_empty() || has_loop(model));
}

/// Random arrivals often find a belt's entrance taken for a moment, which is no reason to be lost.
pub fn wait_for_belts(model: &mut Model, origins: &[Field]) {
    for (id, origin) in origins.iter().enumerate().take(model.sources().count()) {
        let limited = model.flows_from(id as ElementId).map(|flow| &model.element(flow.to).kind);
        let limited: Vec<_> = limited.filter(|kind| kind.can_be_full()).collect();
        let only_belts =
            !limited.is_empty() && limited.iter().all(|kind| matches!(kind, Kind::Conveyor(_)));
        if let Kind::Source(source) = &mut model.elements[id].kind {
            source.waits_when_full |=
                only_belts && source.arrivals.come_at_random() && !origin.has("when_full");
        }
    }
}

fn sum_up_needs(visit: &mut Visit) {
    visit.resources = Vec::from_iter(resources_in(visit.requests().flatten()));
    if let Some(setup) = &visit.setup {
        let held = visit.needs.iter().filter(|need| need.is_held);
        visit.needs_with_setup = held.chain(&setup.needs).cloned().collect();
    }
}

/// Entities that ask for different things wait in different lanes, so that one which is short of a
/// resource need not hold up the others.
fn assign_lanes(model: &mut Model) {
    let Model { elements, visits, .. } = model;
    for (id, element) in (0..).zip(elements) {
        let Kind::Station(station) = &mut element.kind else { continue };
        let mut lanes = BTreeMap::new();
        for &id in [id].iter().chain(&element.steps) {
            let visit = &mut visits[id as usize];
            let requests: Vec<Vec<_>> = visit.requests().map(<[_]>::to_vec).collect();
            let holds = visit.needs.iter().any(|need| need.is_held);
            let mut lane = |holds_already| {
                *lanes.entry((requests.clone(), holds_already)).or_insert_with(|| {
                    station.lanes.push(id);
                    station.lanes.len() as u32 - 1
                })
            };
            visit.lane = lane(false);
            visit.lane_if_displaced = lane(holds && station.staffing.preempt.is_some());
        }
        let mut kinds = station.lanes.iter().map(|&visit| &visits[visit as usize]);
        let holds = kinds.clone().flat_map(|visit| &visit.needs).any(|need| need.is_held);
        station.pools_needs =
            station.batch.as_ref().is_some_and(|batch| batch.max > 1) && (holds || kinds.len() > 1);
        station.sorts_by_setup = kinds.any(|visit| {
            visit.setup.as_ref().is_some_and(|setup| setup.needs != borrowed(&visit.needs))
        });
    }
}

fn is_plain(model: &Model) -> bool {
    // The short cuts work out a time before they end the wait for it.
    let is_wait = |variable| matches!(variable, Variable::Wait | Variable::TotalWait);
    let element_is_plain = |(id, element): (ElementId, &Element)| {
        let visit = model.visit(id);
        let kind_is_plain = match &element.kind {
            Kind::Source(source) => match &source.arrivals {
                Arrivals::Population(_) => false,
                Arrivals::Saturated => {
                    matches!(visit.to, Routing::To(_)) && source.calendar.is_none()
                }
                Arrivals::Listed(table) => table.columns.is_empty() && table.labels.is_none(),
                _ => true,
            },
            Kind::Station(station) => {
                let is_first_come =
                    matches!(station.order, Order::Fifo) && station.staffing.preempt.is_none();
                is_first_come
                    && !station.is_task
                    && station.batch.is_none()
                    && !station.staffing.has_shifts()
            }
            kind => matches!(kind, Kind::Delay | Kind::Sink),
        };
        kind_is_plain
            && (element.measures.is_empty() || element.kind.source().is_none())
            && !visit.time.as_ref().is_some_and(|time| time.reads(is_wait))
            && visit.set.is_empty()
            && visit.patience.is_none()
            && visit.setup.is_none()
    };
    let [only_type] = &model.types[..] else { return false };
    let type_is_plain =
        only_type.priority.is_none() && only_type.set.is_empty() && only_type.route.is_empty();
    let shares_queue = |routing: &Routing| matches!(routing, Routing::FirstFree(targets) if model.shares_queue(targets));
    type_is_plain
        && !model.routings().into_iter().any(shares_queue)
        && model.each_element().all(element_is_plain)
}

/// By peeling off the elements that nothing leads to.
fn has_loop(model: &Model) -> bool {
    let mut inflows = vec![0; model.elements.len()];
    model.flows.iter().for_each(|flow| inflows[flow.to as usize] += 1);
    let mut free: Vec<ElementId> =
        model.each_element().map(|(id, _)| id).filter(|&id| inflows[id as usize] == 0).collect();
    while let Some(id) = free.pop() {
        for flow in model.flows_from(id) {
            inflows[flow.to as usize] -= 1;
            free.extend((inflows[flow.to as usize] == 0).then_some(flow.to));
        }
    }
    inflows.iter().any(|&count| count > 0)
}
