//! Grouping the stations and resources that are tied together, and what can be said of their requests.

use crate::expr::Expr;
use crate::model::{
    Contest, ElementId, Kind, Model, Need, Order, SetupTime, UNLIMITED, Visit, borrowed,
    resources_in,
};

pub fn find_contests(model: &mut Model) {
    let mut ties = vec![Vec::new(); model.elements.len()];
    for (id, _) in model.each_element() {
        for resource in model.resources_of(id) {
            ties[id as usize].push(resource);
            ties[resource as usize].push(id);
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
        let mut contest = Contest {
            is_simple: members.iter().all(|&id| asks_simply(model, id)),
            indispensable: indispensable(model, &members),
            ..Contest::default()
        };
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
    find_stable(model);
}

/// All that an element could ask for at once. A start that needs nothing is heard too.
fn requests_of(model: &Model, id: ElementId) -> impl Iterator<Item = &[Need]> {
    let is_station = model.element(id).kind.station().is_some();
    let starts = model.visits_to(id).filter(move |_| is_station).flat_map(|visit| {
        let with_setup = visit.setup.as_ref().map(|_| &visit.needs_with_setup[..]);
        [&visit.needs[..]].into_iter().chain(with_setup)
    });
    starts.chain(model.repairs(id).filter(|needs| !needs.is_empty()))
}

/// An element's part in [`Contest::is_simple`].
fn asks_simply(model: &Model, id: ElementId) -> bool {
    // A second unit, or a second mention, would make the units more than the resources.
    let wants_one_of_each = |needs: &[Need]| {
        let units = needs.iter().flat_map(|need| &need.options).map(|claim| claim.units as usize);
        units.sum::<usize>() == resources_in(needs).len()
    };
    let kind = &model.element(id).kind;
    kind.staffing().is_none_or(|staffing| staffing.preempt.is_none())
        && kind.station().is_none_or(|station| !station.pools_needs)
        && requests_of(model, id).all(wants_one_of_each)
}

fn indispensable(model: &Model, members: &[ElementId]) -> Option<ElementId> {
    let required = |needs: &[Need]| {
        // Work that was interrupted asks again only for what it borrows.
        let least = Some(borrowed(needs)).filter(|needs| !needs.is_empty()).unwrap_or(needs);
        resources_in(least.iter().filter(|need| need.options.len() == 1))
    };
    // Working these out can fail, and can change which lane leads a batch, so it must not be put off.
    let chooses_for_server = |&id: &ElementId| {
        let order = model.element(id).kind.station().map(|station| &station.order);
        order.and_then(Order::rank_at_each_choice).is_some()
            || model.visits_to(id).any(|visit| visit.setup.is_some())
    };
    if members.iter().any(chooses_for_server) {
        return None;
    }
    let requests = members.iter().flat_map(|&id| requests_of(model, id));
    requests.map(required).reduce(|common, next| &common & &next)?.pop_first()
}

/// Finds the stations at which looking again, with nothing changed there, finds the same.
fn find_stable(model: &mut Model) {
    let has_stable_setup = |visit: &Visit| {
        let Some(setup) = &visit.setup else { return true };
        // A rank takes the mean of a time, which needs no draw.
        let has_fixed_mean =
            |time: &Expr| matches!(time, Expr::Draw(_)) || time.is_fixed_while_waiting();
        visit.family_for(setup).is_fixed_while_waiting()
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
                && station.order.rank_at_each_choice().is_none_or(Expr::is_fixed_while_waiting);
            station.has_stable_requests = station.has_stable_choice && has_stable_offers;
        }
    }
}
