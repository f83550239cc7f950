//! The load that each station, conveyor and resource is offered, worked out without a run.

mod failures;
mod hours;
mod lanes;
mod load;
mod loops;
mod losses;
mod means;
mod network;
mod pace;
pub mod plant;
mod setups;
mod solve;
mod supply;
mod work;

pub use load::{Doubt, Load};
pub use loops::closed_loops;
pub use means::{Mean, Means};

use std::ops::Range;

use crate::model::{ElementId, Model, Source};
use lanes::{Lanes, is_close};
use network::Network;
use plant::Plant;

/// Each source without a rate of its own takes a solution of its own.
const MOST_SELF_PACED: usize = 16;
/// So does each set of sources that act at the same time.
const MOST_PHASES: usize = 16;

pub struct Estimate {
    /// In the order of the elements.
    pub loads: Vec<Load>,
    /// Empty in the long run.
    pub plant: Plant,
    /// About when each source begins and ends.
    spans: Vec<Range<f64>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Horizon {
    Run,
    LongRun,
}

/// With no `until`, the time in which entities arrive, unless that is simply one source's own or
/// the model sets the pace.
fn measured_time(model: &Model, spans: &[Range<f64>], self_paced: usize) -> Option<Range<f64>> {
    let of_arrivals = || {
        let first = spans.iter().map(|span| span.start).fold(f64::INFINITY, f64::min);
        let last = spans.iter().map(|span| span.end).fold(0.0, f64::max);
        (spans.len() > self_paced.max(1)).then_some(first.max(model.run.warmup)..last)
    };
    let measured = model.run.until.map(|until| model.run.warmup..until).or_else(of_arrivals);
    measured.filter(|measured| !measured.is_empty() && measured.end.is_finite())
}

/// Sources that never act at the same time do not add to one another's peaks.
fn part_peaks(network: &Network, arrivals: &[Lanes], spans: &[Range<f64>], loads: &mut [Load]) {
    let acts = |span: &Range<f64>, time: f64| span.start == time || span.contains(&time);
    let mut starts: Vec<_> = spans.iter().map(|span| span.start).collect();
    starts.sort_by(f64::total_cmp);
    starts.dedup();
    let overlap = |&last: &f64| spans.iter().all(|span| acts(span, last));
    if starts.len() > MOST_PHASES || starts.last().is_none_or(overlap) {
        return;
    }
    loads.iter_mut().for_each(|load| load.peak = 0.0);
    for start in starts {
        let acting = |(&rate, span)| if acts(span, start) { rate } else { Lanes::ZERO };
        let acting: Vec<_> = arrivals.iter().zip(spans).map(acting).collect();
        let then = work::of(network, &network.rates(&acting).0).loads;
        loads.iter_mut().zip(then).for_each(|(load, then)| load.peak = load.peak.max(then.peak));
    }
}

impl Estimate {
    /// Over the measured part of the run, in which each source counts for the time that it acts.
    pub fn of(model: &Model) -> Self {
        Self::over(model, Horizon::Run)
    }

    /// In the long run, with only the sources that never stop.
    pub fn lasting(model: &Model) -> Self {
        Self::over(model, Horizon::LongRun)
    }

    /// Whether the run's loads are those of the long run.
    pub fn is_lasting(model: &Model) -> bool {
        let measured = model.run.warmup..model.run.until.unwrap_or(f64::INFINITY);
        model.sources().all(|(_, source)| supply::is_steady(source, &measured))
    }

    fn over(model: &Model, horizon: Horizon) -> Self {
        let mut network = Network::of(model);
        let circulates = |id| network.loops.iter().any(|closed| closed.source == id);
        let own_rate = |(id, source): (_, &Source)| match horizon {
            Horizon::LongRun if !source.is_endless() => Some(Lanes::ZERO),
            _ => supply::rate(source, &network.means).filter(|_| !circulates(id)),
        };
        let mut own: Vec<_> = model.sources().map(own_rate).collect();
        let self_paced = own.iter().filter(|rate| rate.is_none()).count();
        let rate = |(source, own): (usize, &Option<Lanes>)| match own {
            None if self_paced <= MOST_SELF_PACED => pace::of(&network, source as ElementId),
            _ => own.unwrap_or(Lanes::UNKNOWN),
        };
        let mut arrivals: Vec<_> = own.iter().enumerate().map(rate).collect();
        let span =
            |((_, source), rate): (_, &Lanes)| supply::span(source, rate.likely(), &network.means);
        let spans: Vec<_> = model.sources().zip(&arrivals).map(span).collect();
        let measured = measured_time(model, &spans, self_paced).filter(|_| horizon == Horizon::Run);
        for (id, source) in model.sources().filter(|&(id, _)| !circulates(id)) {
            let (Some(measured), rate) = (&measured, &mut arrivals[id as usize]) else { break };
            *rate = supply::rate_in(measured, source, *rate, &network.means);
            own[id as usize] = (!supply::is_on_demand(source)).then_some(*rate);
        }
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
        let work = work::of(&network, &rates);
        let is_self_paced: Vec<_> = own.iter().map(Option::is_none).collect();
        let plant =
            (horizon == Horizon::Run).then(|| Plant::of(&network, &rates, &work, &is_self_paced));
        let mut loads = work.loads;
        if measured.is_some() {
            part_peaks(&network, &arrivals, &spans, &mut loads);
        }
        if !is_self_paced.contains(&false) {
            pace::cap(model, &mut loads);
        }
        Self { loads, plant: plant.unwrap_or_default(), spans }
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
    pub fn last_arrival(&self) -> Option<f64> {
        let last = self.spans.iter().map(|span| span.end).reduce(f64::max);
        last.filter(|&last| last > 0.0 && last.is_finite())
    }
}
