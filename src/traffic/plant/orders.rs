//! Parts that are made on demand for an assembly whose other parts come at a rate of their own.
//!
//! Those others act as orders. They set the pace, and the parts are drawn from a stock.

use serde::{Deserialize, Serialize};

use super::{Line, Link, Plant, Role, Supply, ratio};
use crate::model::{Arrivals, ElementId, Kind, Model, Routing, UNLIMITED};

/// What stands between the orders and a stage that makes parts for them.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Stock {
    /// For how many products there is room after the stage.
    products: f64,
    /// How many of the stage's entities each product takes.
    for_each_product: f64,
    /// That of the gaps between orders.
    pub variability: f64,
}

impl Stock {
    /// With the variability of a job, that of the work for one product and of its order together.
    pub fn variability_with(self, job: f64) -> f64 {
        (self.variability + ratio(job, self.for_each_product)) / 2.0
    }

    /// The mean number of products that a stage makes late, if so many wait for it and are in hand.
    ///
    /// The tail is geometric, as in M/M/1. The stock counts twice: it covers a wait for as long as
    /// it lasts, and a product is as old as its oldest part, which has stood for that long too.
    pub fn late(self, waiting: f64, in_hand: f64) -> f64 {
        let owed = waiting + ratio(in_hand, self.for_each_product);
        owed * libm::pow(owed / (1.0 + owed), 2.0 * self.products)
    }
}

/// Whether those who find one way full may take another.
fn can_turn_aside(routing: &Routing) -> bool {
    match routing {
        Routing::Route | Routing::To(_) | Routing::ByType(_) => false,
        Routing::Choice(choice) => choice.options.iter().any(can_turn_aside),
        Routing::FirstFree(_) | Routing::Shortest(_) | Routing::Rules(_) => true,
    }
}

impl Plant {
    /// Makes a line timed, if all its sources without a rate only make parts for orders.
    pub(super) fn find_orders(&mut self, model: &Model, place: usize, is_self_paced: &[bool]) {
        let line = self.lines[place].clone();
        if line.supply != Supply::OnDemand || !self.assembles(&line) {
            return;
        }
        let is_timed = self.mark_ordered(model, &line, is_self_paced);
        let sources = line.stages.iter().filter(|&&id| self.stages[id].role == Role::Source);
        let (timed, on_demand): (Vec<usize>, Vec<_>) = sources.partition(|&&id| is_timed[id]);
        let variability: f64 = timed.iter().map(|&id| self.stages[id].service.variability).sum();
        let variability = ratio(variability, timed.len() as f64);
        for &id in line.stages.iter().rev().filter(|&&id| !is_timed[id]) {
            self.stages[id].stock = self.stock_after(model, id, variability);
        }
        let is_drawn_on = |&id: &usize| {
            let source = model.element(id as ElementId).kind.source();
            self.stages[id].stock.is_some()
                && source.is_some_and(|source| matches!(source.arrivals, Arrivals::Saturated))
        };
        if on_demand.iter().all(is_drawn_on) {
            self.lines[place].supply = Supply::Timed;
        } else {
            for &id in &line.stages {
                (self.stages[id].stock, self.stages[id].takes_orders) = (None, false);
            }
        }
    }

    /// Marks the assemblies that take orders, and returns whether timed sources bound each stage's flow.
    fn mark_ordered(&mut self, model: &Model, line: &Line, is_self_paced: &[bool]) -> Vec<bool> {
        let mut is_timed = vec![true; self.stages.len()];
        let mut untimed_senders = vec![Vec::new(); self.stages.len()];
        for &id in &line.stages {
            let untimed: &[ElementId] = &untimed_senders[id];
            if let Kind::Assemble(assembly) = &model.element(id as ElementId).kind {
                let sends = |sender, part| {
                    let mut flows = model.flows_from(sender);
                    flows.any(|flow| flow.to as usize == id && flow.entity_type == part)
                };
                let mut parts = assembly.parts.iter();
                is_timed[id] =
                    parts.any(|part| !untimed.iter().any(|&it| sends(it, part.entity_type)));
                self.stages[id].takes_orders = is_timed[id] && !untimed.is_empty();
            } else {
                is_timed[id] = untimed.is_empty() && is_self_paced.get(id) != Some(&true);
            }
            for link in self.stages[id].links.iter().filter(|_| !is_timed[id]) {
                untimed_senders[link.to].push(id as ElementId);
            }
        }
        is_timed
    }

    fn leads_to_orders(&self, link: &Link) -> bool {
        self.stages[link.to].takes_orders || self.stages[link.to].stock.is_some()
    }

    /// `None` unless the orders decide how many of a stage's entities are of use.
    fn stock_after(&self, model: &Model, id: usize, variability: f64) -> Option<Stock> {
        let (stage, endless) = (&self.stages[id], f64::from(UNLIMITED));
        let onward = || stage.links.iter().filter(|link| self.leads_to_orders(link));
        let link = onward().max_by(|a, b| a.of_sender.total_cmp(&b.of_sender))?;
        let next = &self.stages[link.to];
        let (beyond, each) = next.stock.map_or((0.0, 1.0), |it| (it.products, it.for_each_product));
        let each = each * link.for_each_product.unwrap_or(1.0);
        let on_servers = if next.serves() { next.service.units } else { 0.0 };
        let room = next.service.places.map_or(endless, |it| ratio(it + on_servers, each));
        // What leaves by another way keeps pace with the orders only if a full stock stops it too.
        let is_stopped = beyond + room < endless
            && !model.visits_to(id as ElementId).any(|visit| can_turn_aside(&visit.to));
        (is_stopped || onward().count() == stage.links.len()).then_some(Stock {
            products: beyond + room,
            for_each_product: ratio(each, link.of_sender),
            variability,
        })
    }

    /// Changes the factors on the flows so that each assembly makes all that is ordered.
    pub(super) fn meet_orders(&self, factors: &mut [f64]) {
        let mut lifts = vec![1.0; self.stages.len()];
        let mut ordered = vec![f64::INFINITY; self.stages.len()];
        for &id in self.lines.iter().flat_map(|line| &line.stages) {
            let stage = &self.stages[id];
            if ordered[id].is_finite() && stage.outflow > 0.0 {
                lifts[id] = ratio(ordered[id], stage.outflow * factors[id]);
            }
            factors[id] *= lifts[id];
            for link in stage.links.iter().filter(|_| stage.stock.is_none()) {
                match link.for_each_product.filter(|_| self.stages[link.to].takes_orders) {
                    Some(count) => {
                        let sent = stage.outflow * factors[id] * link.of_sender;
                        ordered[link.to] = ordered[link.to].min(sent / count);
                    }
                    None => lifts[link.to] += link.of_receiver * (lifts[id] - 1.0),
                }
            }
        }
    }

    /// Gives the stages that make parts just the flow that the assemblies need, be that more or less.
    pub(super) fn draw_parts(&self, offered: &[f64], factors: &mut [f64]) {
        let stages = || self.lines.iter().flat_map(|line| &line.stages).copied();
        for id in stages().rev().filter(|&id| self.stages[id].stock.is_some()) {
            let (stage, mut needed, mut share) = (&self.stages[id], 0.0, 0.0);
            for link in stage.links.iter().filter(|link| self.leads_to_orders(link)) {
                let onward = factors[link.to];
                needed += match link.for_each_product {
                    Some(count) => {
                        ratio(count * self.stages[link.to].outflow * onward, stage.outflow)
                    }
                    None => link.of_sender * offered[id] * ratio(onward, offered[link.to]),
                };
                share += link.of_sender;
            }
            factors[id] = ratio(needed, share);
        }
        // Those who leave by another way follow suit.
        let mut changes = vec![0.0; self.stages.len()];
        for id in stages() {
            match self.stages[id].stock {
                Some(_) => changes[id] = ratio(factors[id], offered[id]) - 1.0,
                None => factors[id] *= 1.0 + changes[id],
            }
            for link in self.stages[id].links.iter().filter(|link| !self.leads_to_orders(link)) {
                changes[link.to] += link.of_receiver * changes[id];
            }
        }
    }
}
