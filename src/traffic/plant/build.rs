//! The plant as the traffic equations foresee it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Line, Link, Plant, Role, Rush, Stage, Supply, Use, finite, ratio};
use crate::model::{Arrivals, Element, ElementId, Kind, Model, Source, Spread, UNLIMITED};
use crate::traffic::hours::closed_spell;
use crate::traffic::lanes::Lanes;
use crate::traffic::load::Load;
use crate::traffic::network::Network;
use crate::traffic::supply;
use crate::traffic::work::{Borrowing, Work};

/// A stage that takes this share of a line's entities sets the pace of them all.
const MAIN_WAY: f64 = 0.95;

impl Plant {
    /// `is_self_paced` tells of each source whether it has no rate of its own.
    pub(in crate::traffic) fn of(
        network: &Network,
        rates: &[Lanes],
        work: &Work,
        is_self_paced: &[bool],
    ) -> Self {
        let mut plant = Self { stages: stages(network, rates, work), lines: Vec::new() };
        let order = plant.link(network, rates);
        plant.lend(network.model, &work.borrowings);
        plant.hold(network.model);
        plant.staff_tasks();
        plant.lines = plant.find_lines(network, &order, &work.borrowings, is_self_paced);
        for (place, line) in plant.lines.clone().into_iter().enumerate() {
            // Entities that come on demand come as regularly as others leave.
            let variability = plant.variability(line.stages.iter().copied());
            for &id in line.stages.iter().filter(|&&id| is_self_paced.get(id) == Some(&true)) {
                plant.stages[id].service.variability = variability;
            }
            plant.note_rush(network, &line, &work.loads);
            plant.share_hours(network.model, &line);
            plant.couple(network, &line);
            plant.find_orders(network.model, place, is_self_paced);
        }
        plant.pool(&network.pools);
        plant.lines.clone().iter().for_each(|line| plant.mark_branches(line, is_self_paced));
        plant
    }

    /// Adds the links that lead onwards, and returns the stages in an order in which all of them do.
    fn link(&mut self, network: &Network, rates: &[Lanes]) -> Vec<usize> {
        let flows = network.flows(rates);
        let from = |id: usize| flows.range((id as ElementId, 0)..(id as ElementId + 1, 0));
        let (mut order, mut is_met) = (Vec::new(), vec![false; self.stages.len()]);
        for (source, _) in network.model.sources() {
            let mut path = vec![(source as usize, from(source as usize))];
            while let Some((_, onward)) = path.last_mut() {
                match onward.next().map(|((_, to), _)| *to as usize) {
                    Some(to) if std::mem::replace(&mut is_met[to], true) => {}
                    Some(to) => path.push((to, from(to))),
                    None => order.extend(path.pop().map(|(id, _)| id)),
                }
            }
        }
        order.reverse();
        let mut is_passed = vec![false; self.stages.len()];
        let mut brought = vec![[0.0; 2]; self.stages.len()];
        for &id in &order {
            is_passed[id] = true;
            let outflow: f64 = from(id).map(|(_, flow)| flow.rate).sum();
            let (stage, [entities, rate]) = (&mut self.stages[id], brought[id]);
            stage.outflow = outflow;
            stage.weight = if entities > 0.0 { entities / rate } else { 1.0 };
            let leaving = match network.model.element(id as ElementId).kind {
                Kind::Pack(_) | Kind::Unpack | Kind::Split(_) | Kind::Join if outflow > 0.0 => {
                    stage.weight * stage.inflow / outflow
                }
                _ => stage.weight,
            };
            for (&(_, to), flow) in from(id).filter(|((_, to), _)| !is_passed[*to as usize]) {
                let to = to as usize;
                brought[to] = [brought[to][0] + flow.rate * leaving, brought[to][1] + flow.rate];
                let share = |whole: f64| {
                    if whole > 0.0 {
                        ratio(flow.rate, whole)
                    } else {
                        1.0 / from(id).count() as f64
                    }
                };
                let link = Link {
                    to,
                    of_sender: share(outflow),
                    of_receiver: share(self.stages[to].inflow),
                    for_each_product: flow.for_each_product,
                    ..Link::default()
                };
                self.stages[id].links.push(link);
            }
        }
        order
    }

    /// Notes how much busier each stage is in the busy blocks of the line's first uneven schedule.
    fn note_rush(&mut self, network: &Network, line: &Line, loads: &[Load]) {
        let sources = line
            .stages
            .iter()
            .filter_map(|&id| network.model.element(id as ElementId).kind.source());
        let Some((share_of_peak, length, cycle)) =
            sources.filter_map(|source| supply::rush(source, &network.means)).next()
        else {
            return;
        };
        for &id in line.stages.iter().chain(&line.resources) {
            let Ok(place) = loads.binary_search_by_key(&id, |load| load.element as usize) else {
                continue;
            };
            let at_peak = ratio(loads[place].peak, loads[place].likely).max(1.0);
            self.stages[id].rush =
                Some(Rush { factor: 1.0 + (at_peak - 1.0) * share_of_peak, length, cycle });
        }
    }

    /// Marks the stages that can fall behind without holding back the rest of an open line.
    fn mark_branches(&mut self, line: &Line, is_self_paced: &[bool]) {
        let links_from = |&id: &usize| self.stages[id].links.iter().map(move |link| (id, link));
        let links = || line.stages.iter().flat_map(links_from);
        if self.assembles(line) || line.supply.population().is_finite() {
            return;
        }
        let tied = links()
            .filter(|&(from, link)| link.coupling > 0.0 || is_self_paced.get(from) == Some(&true));
        let tied: BTreeSet<_> = tied.map(|(_, link)| link.to).collect();
        let arrivals = self.arrivals(line);
        for &id in line.stages.iter().filter(|id| !tied.contains(id)) {
            let stage = &mut self.stages[id];
            let share = ratio(stage.inflow * stage.weight, arrivals);
            let is_alone = stage.pool.is_none() && !stage.uses.iter().any(Use::is_held);
            let is_branch = stage.role != Role::Task && is_alone && share < MAIN_WAY;
            stage.branch = is_branch.then_some(share);
        }
    }

    /// Sorts the stages into lines, and forgets the uses that reach from one line to another.
    fn find_lines(
        &mut self,
        network: &Network,
        order: &[usize],
        borrowings: &BTreeMap<(ElementId, ElementId), Borrowing>,
        is_self_paced: &[bool],
    ) -> Vec<Line> {
        let model = network.model;
        let mut groups = Groups((0..self.stages.len()).collect());
        let working =
            borrowings.iter().filter(|(_, it)| it.is_for_work).map(|(&(_, it), _)| it as usize);
        let working: BTreeSet<_> = working.collect();
        for (id, stage) in self.stages.iter().enumerate() {
            let next = stage.links.iter().map(|link| link.to).filter(|&to| !is_sink(model, to));
            // A crew's other jobs do not keep pace with the machines that it repairs.
            let is_tie = |resource: &usize| {
                let borrowing = borrowings.get(&(id as ElementId, *resource as ElementId));
                borrowing.is_none_or(|it| it.is_for_work || !working.contains(resource))
            };
            let resources = stage.uses.iter().map(|usage| usage.resource).filter(is_tie);
            next.chain(resources).for_each(|other| groups.join(id, other));
        }
        let mut lines = BTreeMap::<_, Line>::new();
        for &id in order.iter().filter(|&&id| !is_sink(model, id)) {
            let (group, stage) = (groups.first(id), &mut self.stages[id]);
            stage.uses.retain(|usage| groups.first(usage.resource) == group);
            let line = lines
                .entry(group)
                .or_insert(Line { supply: Supply::Population(0.0), ..Line::default() });
            line.stages.push(id);
            line.resources.extend(stage.uses.iter().map(|usage| usage.resource));
            let Some(source) = model.element(id as ElementId).kind.source() else { continue };
            let population = supply::population(network, id as ElementId, source);
            line.supply = match (line.supply, population) {
                (Supply::Population(so_far), Some(more)) => Supply::Population(so_far + more),
                (Supply::Timed | Supply::Population(0.0), None) if !is_self_paced[id] => {
                    Supply::Timed
                }
                _ => Supply::OnDemand,
            };
        }
        for line in lines.values_mut() {
            line.resources.sort_unstable();
            line.resources.dedup();
        }
        lines.into_values().collect()
    }
}

/// Sets of stages, each known by its first.
struct Groups(Vec<usize>);

impl Groups {
    fn first(&mut self, mut id: usize) -> usize {
        while self.0[id] != id {
            self.0[id] = self.0[self.0[id]];
            id = self.0[id];
        }
        id
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.first(a), self.first(b));
        self.0[a.max(b)] = a.min(b);
    }
}

fn is_sink(model: &Model, id: usize) -> bool {
    matches!(model.element(id as ElementId).kind, Kind::Sink)
}

fn stages(network: &Network, rates: &[Lanes], work: &Work) -> Vec<Stage> {
    let (model, means) = (network.model, &network.means);
    let stage = |(id, element): (ElementId, &Element)| {
        let role = match &element.kind {
            Kind::Source(_) => Role::Source,
            Kind::Station(station) if station.is_task => Role::Task,
            Kind::Station(_) => Role::Station,
            Kind::Conveyor(_) => Role::Belt,
            Kind::Resource(_) => Role::Resource,
            Kind::Delay => Role::Delay,
            _ => Role::Junction,
        };
        let mut stage = Stage::plain(&element.name, role);
        if let Ok(place) = work.loads.binary_search_by_key(&id, |load| load.element) {
            stage.service = work.loads[place].service.clone();
            stage.inflow = if role == Role::Resource { work.loads[place].visits } else { 0.0 };
        }
        let (service, limit) =
            (&mut stage.service, |it: u32| (it != UNLIMITED).then_some(it.into()));
        service.closure = closed_spell(model, id);
        if let Some(batch) = element.kind.batch() {
            let smallest =
                if role == Role::Station && batch.timeout.is_some() { 1 } else { batch.min };
            stage.gathering = f64::from(batch.min.max(1) - 1) / 2.0;
            service.batch =
                if role == Role::Station { [smallest.into(), batch.max.into()] } else { [1.0; 2] };
        }
        match &element.kind {
            Kind::Source(source) => service.variability = gap_variability(network, source),
            Kind::Station(station) => {
                (service.places, stage.time) = (limit(station.queue), service.job);
                service.units =
                    if station.is_task { UNLIMITED } else { station.staffing.size().max(1) }.into();
            }
            Kind::Conveyor(belt) => {
                (service.places, stage.time) = (Some(0.0), belt.transit);
                service.job = service.job.max(belt.headway);
            }
            Kind::Assemble(assembly) => {
                service.places =
                    assembly.parts.iter().filter_map(|part| limit(part.queue)).reduce(f64::min);
            }
            _ => {}
        }
        stage
    };
    let mut stages: Vec<_> = model.each_element().map(stage).collect();
    for (node, rate) in network.nodes.iter().zip(rates).filter(|(node, _)| !node.is_product) {
        let (visit, rate) = (model.visit(node.visit), finite(rate.likely()));
        let stage = &mut stages[visit.element as usize];
        stage.inflow += rate;
        if let (Role::Task | Role::Delay, Some(time)) = (stage.role, &visit.time) {
            let time = finite(means.amount(time, node.entity_type).likely());
            stage.time += (time - stage.time) * ratio(rate, stage.inflow);
            stage.service.job = stage.time;
        }
    }
    stages
}

/// The squared coefficient of variation of the gaps between a source's entities.
fn gap_variability(network: &Network, source: &Source) -> f64 {
    let of_arrivals = match &source.arrivals {
        Arrivals::Every(gap) => network.means.variability(gap, 0),
        Arrivals::Counts(_, Spread::Even) => 0.0,
        _ => 1.0,
    };
    let batch = source.batch.as_ref().and_then(|batch| network.means.of(batch, 0));
    batch.map_or(of_arrivals, |batch| finite(batch.value * (of_arrivals + 1.0) - 1.0).max(0.0))
}
