//! The load that each station, conveyor and resource is offered, worked out without a run.

mod failures;
mod hours;
mod lanes;
mod load;
mod losses;
mod means;
mod network;
mod pace;
mod solve;
mod supply;
mod work;

pub use load::{Doubt, Load};
pub use means::{Mean, Means};

use crate::model::{ElementId, Model, Source};
use lanes::{Lanes, is_close};
use network::Network;

/// Each source without a rate of its own takes a solution of its own.
const MOST_SELF_PACED: usize = 16;

pub struct Estimate {
    /// In the order of the elements.
    pub loads: Vec<Load>,
    /// Each source's likely entities in each unit of time.
    pub arrivals: Vec<f64>,
}

impl Estimate {
    /// With every source at work.
    pub fn of(model: &Model) -> Self {
        Self::counting(model, |_| true)
    }

    /// With only the sources that never stop.
    pub fn lasting(model: &Model) -> Self {
        Self::counting(model, Source::is_endless)
    }

    fn counting(model: &Model, counts: fn(&Source) -> bool) -> Self {
        let mut network = Network::of(model);
        let own_rate = |(_, source)| {
            if counts(source) { supply::rate(source, &network.means) } else { Some(Lanes::ZERO) }
        };
        let own: Vec<_> = model.sources().map(own_rate).collect();
        let self_paced = own.iter().filter(|rate| rate.is_none()).count();
        let rate = |(source, own): (usize, &Option<Lanes>)| match own {
            None if self_paced <= MOST_SELF_PACED => pace::of(&network, source as ElementId),
            _ => own.unwrap_or(Lanes::UNKNOWN),
        };
        let arrivals: Vec<_> = own.iter().enumerate().map(rate).collect();
        for (node, doubt) in network.nodes.iter().zip(&mut network.doubts) {
            let element = model.visit(node.visit).element;
            if let Some(source) = model.element(element).kind.source()
                && !arrivals[element as usize].is_exact()
            {
                let reason = supply::reason(source, own[element as usize].is_some());
                *doubt = Some(Doubt { element, reason });
            }
        }
        let (mut rates, is_whole) = network.rates(&arrivals);
        if !is_whole {
            rates.iter_mut().for_each(|rate| *rate += Lanes::UNKNOWN);
            let reason = "lies in a network too tangled to solve exactly";
            for (node, doubt) in network.nodes.iter().zip(&mut network.doubts) {
                doubt.get_or_insert(Doubt { element: model.visit(node.visit).element, reason });
            }
        }
        if network.doubts.iter().any(Option::is_some) {
            network.spread_doubts();
        }
        let mut loads = work::loads(&network, &rates);
        if self_paced == own.len() {
            pace::cap(model, &mut loads);
        }
        Self { loads, arrivals: arrivals.iter().map(Lanes::likely).collect() }
    }

    /// The highest likely load, and any that tie with it.
    pub fn bottlenecks(&self) -> Vec<&Load> {
        let highest = self.loads.iter().map(|load| load.likely).fold(0.0, f64::max);
        self.loads.iter().filter(|load| highest > 0.0 && is_close(load.likely, highest)).collect()
    }

    /// Those that fall ever further behind, the worst first. One that is downstream of a worse one
    /// is left out, since less reaches it than is offered.
    pub fn overloads(&self, model: &Model) -> Vec<&Load> {
        // A saturated source fills its station, and no more.
        let is_fed = |load: &Load| {
            !model.element(load.element).feeders.is_empty() && is_close(load.least, 1.0)
        };
        let mut overloads: Vec<_> =
            self.loads.iter().filter(|load| load.falls_behind() && !is_fed(load)).collect();
        overloads.sort_by(|a, b| b.least.total_cmp(&a.least));
        let mut is_shielded = vec![false; model.elements.len()];
        overloads.retain(|load| {
            let is_reached = !is_shielded[load.element as usize];
            let mut pending = vec![load.element];
            while let Some(id) = pending.pop() {
                let next = model.flows_from(id).map(|flow| flow.to);
                pending.extend(
                    next.filter(|&to| !std::mem::replace(&mut is_shielded[to as usize], true)),
                );
            }
            is_reached
        });
        overloads
    }

    /// About when the last entity arrives, if that can be told.
    pub fn last_arrival(&self, model: &Model) -> Option<f64> {
        let means = Means::new(model);
        let ends = model.sources().zip(&self.arrivals);
        let ends = ends.map(|((_, source), &rate)| supply::end(source, rate, &means));
        ends.reduce(f64::max).filter(|end| end.is_finite())
    }
}
