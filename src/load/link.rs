//! What the engine needs to know about how a model's parts are tied together.

use std::collections::BTreeMap;

use crate::expr::{Expr, Variable};
use crate::model::{
    Arrivals, Contest, Element, ElementId, Kind, Model, Need, Order, Routing, SetupTime, UNLIMITED,
    Visit, VisitId, resources_in,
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
    find_stable(model);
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
        .any(|&id| repair_needs(model, id).next().is_some());
    model.may_deadlock = holds
        || gathers
        || fails_for_crew
        || blocks && (!model.contests.is_empty() || has_loop(model));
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
        for &visit in [id].iter().chain(&element.steps) {
            let requests: Vec<Vec<_>> =
                visits[visit as usize].requests().map(<[_]>::to_vec).collect();
            visits[visit as usize].lane = *lanes.entry(requests).or_insert_with(|| {
                station.lanes.push(visit);
                station.lanes.len() as u32 - 1
            });
        }
    }
}

fn repair_needs(model: &Model, id: ElementId) -> impl Iterator<Item = &Need> {
    model
        .element(id)
        .kind
        .staffing()
        .into_iter()
        .flat_map(|staffing| &staffing.breakdowns)
        .flat_map(|mode| &mode.needs)
}

/// What an element could ask for when it starts work or a repair.
fn requests_of(model: &Model, id: ElementId) -> impl Iterator<Item = &[Need]> {
    let of_visit = |visit: &'_ Visit| 1 + usize::from(visit.setup.is_some());
    let staffing = model.element(id).kind.staffing();
    let visits = model.visits_to(id).filter(move |_| model.element(id).kind.station().is_some());
    let starts = visits.flat_map(move |visit| {
        [&visit.needs, &visit.needs_with_setup].into_iter().take(of_visit(visit))
    });
    let repairs =
        staffing.into_iter().flat_map(|staffing| &staffing.breakdowns).map(|mode| &mode.needs);
    starts.chain(repairs.filter(|needs| !needs.is_empty())).map(|needs| &needs[..])
}

fn describe_requests(model: &Model, members: &[ElementId]) -> Contest {
    let requests = || members.iter().flat_map(|&id| requests_of(model, id));
    let wants_one_of_each = |needs: &[Need]| {
        let units = needs.iter().flat_map(|need| &need.options).map(|claim| claim.units as usize);
        units.sum::<usize>() == resources_in(needs).len()
    };
    let preempts = |&id: &ElementId| {
        model.element(id).kind.staffing().is_some_and(|staffing| staffing.preempt.is_some())
    };
    let required = |needs: &[Need]| {
        resources_in(crate::model::borrowed(needs).iter().filter(|need| need.options.len() == 1))
    };
    Contest {
        is_simple: !members.iter().any(preempts) && requests().all(wants_one_of_each),
        indispensable: requests()
            .map(required)
            .reduce(|a, b| &a & &b)
            .and_then(|all| all.first().copied()),
        ..Contest::default()
    }
}

fn find_contests(model: &mut Model) {
    let mut ties = vec![Vec::new(); model.elements.len()];
    for (id, _) in model.each_element() {
        let needs = model
            .visits_to(id)
            .flat_map(|visit| visit.requests().flatten())
            .chain(repair_needs(model, id));
        for claim in needs.flat_map(|need| &need.options) {
            ties[id as usize].push(claim.resource);
            ties[claim.resource as usize].push(id);
        }
    }
    for first in 0..ties.len() {
        let mut pending = std::mem::take(&mut ties[first]);
        if pending.is_empty() {
            continue;
        }
        let mut members = vec![first as ElementId];
        while let Some(id) = pending.pop() {
            members.push(id);
            pending.append(&mut ties[id as usize]);
        }
        members.sort_unstable();
        members.dedup();
        let mut contest = describe_requests(model, &members);
        for id in members {
            model.elements[id as usize].contest = Some(model.contests.len() as u32);
            match model.element(id).kind {
                Kind::Resource(_) => contest.resources.push(id),
                Kind::Station(ref station)
                    if model
                        .visits_to(id)
                        .any(|visit| visit.requests().any(|needs| !needs.is_empty())) =>
                {
                    contest
                        .limited_tasks
                        .extend((station.is_task && station.queue != UNLIMITED).then_some(id));
                    contest.stations.push(id);
                }
                _ => {}
            }
        }
        model.contests.push(contest);
    }
    for id in model.contests.iter().flat_map(|contest| &contest.stations) {
        if let Kind::Station(station) = &mut model.elements[*id as usize].kind {
            station.competes = true;
        }
    }
}

/// Finds the stations and contests at which looking again, with nothing changed there, finds the same.
fn find_stable(model: &mut Model) {
    let has_stable_setup = |visit: &Visit| {
        let Some(setup) = &visit.setup else { return true };
        // A rank takes the mean of a time, which needs no draw.
        let has_fixed_mean =
            |time: &Expr| matches!(time, Expr::Draw(_)) || time.is_fixed_while_waiting();
        visit.family.as_ref().unwrap_or(&setup.when).is_fixed_while_waiting()
            && match &setup.time {
                SetupTime::Any(time) => has_fixed_mean(time),
                SetupTime::Matrix(times) => times.values().all(has_fixed_mean),
            }
    };
    for id in 0..model.elements.len() {
        let has_stable_setups = model.visits_to(id as ElementId).all(has_stable_setup);
        // What a saturated source offers can change with what happens at its other destinations.
        let feeds_only_it = |&source| model.flows_from(source).all(|flow| flow.to as usize == id);
        let has_stable_offers = model.elements[id].feeders.iter().all(feeds_only_it);
        if let Kind::Station(station) = &mut model.elements[id].kind {
            station.has_stable_choice = has_stable_setups
                && match &station.order {
                    Order::By { rank, at_each_choice: true, .. } => rank.is_fixed_while_waiting(),
                    _ => true,
                };
            station.has_stable_requests = station.has_stable_choice && has_stable_offers;
        }
    }
    for contest in &mut model.contests {
        let mut rivals = contest.stations.iter().map(|&id| &model.elements[id as usize].kind);
        contest.has_stable_requests =
            rivals.all(|rival| rival.station().is_some_and(|at| at.has_stable_requests));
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
                Arrivals::Listed(table) => table.columns.is_empty(),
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
    type_is_plain && model.each_element().all(element_is_plain)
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
