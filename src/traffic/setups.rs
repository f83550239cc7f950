//! How much time each job spends in set-ups, which depends on the family of the job before it.

use std::collections::BTreeMap;

use super::lanes::Lanes;
use super::network::{Network, Node};
use super::plant::ratio;
use crate::expr::Variable;
use crate::model::{
    Arrivals, ElementId, Forecast, Kind, Model, Order, Selector, SetupTime, Target, TypeId,
};

/// The bits of a family's value, if a job's type decides it.
type Family = Option<u64>;

/// The jobs that come to one station.
#[derive(Default)]
struct Mix {
    rates: BTreeMap<Family, f64>,
    /// For each family, how often each comes just before it, if they come in a known order.
    before: BTreeMap<Family, BTreeMap<Family, f64>>,
    /// How many like jobs come together. Batches bring at least two.
    run: f64,
    /// The station is sure to take them as they come.
    is_certain: bool,
}

pub struct Setups<'a> {
    network: &'a Network<'a>,
    mixes: BTreeMap<ElementId, Mix>,
}

/// For each job.
pub struct Changeover {
    pub chance: Lanes,
    pub time: Lanes,
}

fn family(model: &Model, node: &Node) -> Option<Family> {
    let visit = model.visit(node.visit);
    let when = visit.family_for(visit.setup.as_ref()?);
    let value = Forecast { model, entity_type: node.entity_type }.value(when);
    Some(value.map(|value| (value + 0.0).to_bits()))
}

/// The types in the order in which they come, if the only source fixes that.
fn sequence(model: &Model) -> Option<&[TypeId]> {
    let (_, source) = model.sources().next().filter(|_| model.sources().count() == 1)?;
    match (&source.arrivals, &source.types.selector) {
        (Arrivals::Listed(table), _) if !table.types.is_empty() => Some(&table.types),
        (_, Selector::InTurn(_)) => Some(&source.types.options),
        _ => None,
    }
}

/// For each element, whether it is one of these or lies after one.
fn downstream_of(model: &Model, mut pending: Vec<ElementId>) -> Vec<bool> {
    let mut is_reached = vec![false; model.elements.len()];
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_reached[id as usize], true) {
            pending.extend(model.flows_from(id).map(|flow| flow.to));
        }
    }
    is_reached
}

/// For each element, whether jobs can overtake one another there or on the way.
fn shuffled(model: &Model) -> Vec<bool> {
    let overtaking = model.each_element().filter(|(_, element)| match &element.kind {
        Kind::Station(station) => station.staffing.size() > 1,
        kind => matches!(kind, Kind::Delay),
    });
    let forks =
        model.flows.windows(2).filter(|two| two[0].from == two[1].from && two[0].to != two[1].to);
    let firsts = overtaking.map(|(id, _)| id).chain(forks.flatten().map(|flow| flow.to));
    downstream_of(model, firsts.collect())
}

/// For each element, whether like jobs are gathered into batches on the way to it.
fn grouped(model: &Model) -> Vec<bool> {
    let groups = |id| model.element(id).kind.batch().is_some_and(|batch| batch.same.is_some());
    let onward = model.flows.iter().filter(|flow| flow.from != flow.to && groups(flow.from));
    downstream_of(model, onward.map(|flow| flow.to).collect())
}

/// One server takes all that the only source ever brings, and nothing else, first come first served.
fn serves_in_order_of_arrival(network: &Network, id: ElementId) -> bool {
    let model = network.model;
    let sets = model.visit(0).set.iter().chain(model.types.iter().flat_map(|it| &it.set));
    model.element(id).kind.station().is_some_and(|station| {
        matches!(station.order, Order::Fifo)
            && station.staffing.size() == 1
            && station.keeps_queue_order()
    }) && model.sources().all(|(source, it)| source == 0 && it.is_endless())
        && model.flows_from(0).all(|flow| flow.to == id)
        && model.flows.iter().all(|flow| flow.to != id || flow.from == 0)
        && model.types.iter().all(|it| it.priority.is_none())
        && sets
            .chain(model.visits_to(id).flat_map(|visit| &visit.set))
            .all(|set| set.0 != Target::Priority)
        && !network.sheds[id as usize]
}

impl<'a> Setups<'a> {
    pub fn of(network: &'a Network<'a>, rates: &[Lanes]) -> Self {
        let model = network.model;
        let mut mixes = BTreeMap::<ElementId, Mix>::new();
        let mut families = BTreeMap::<_, BTreeMap<TypeId, Vec<Family>>>::new();
        for (node, rate) in network.nodes.iter().zip(rates) {
            let (Some(family), id) = (family(model, node), model.visit(node.visit).element) else {
                continue;
            };
            *mixes.entry(id).or_default().rates.entry(family).or_default() += rate.likely();
            families.entry(id).or_default().entry(node.entity_type).or_default().push(family);
        }
        if mixes.is_empty() {
            return Self { network, mixes };
        }
        let (is_shuffled, is_grouped) = (shuffled(model), grouped(model));
        for ((&id, mix), of_types) in mixes.iter_mut().zip(families.into_values()) {
            let servers = model.element(id).kind.staffing().map_or(1, |it| it.size().max(1));
            let comes_once = of_types.values().all(|visits| visits.len() == 1);
            let types = sequence(model).filter(|_| comes_once).unwrap_or_default();
            let jobs = types.iter().filter_map(|job| Some(of_types.get(job)?[0]));
            // Servers take jobs about in turn.
            for (last, next) in jobs.clone().zip(jobs.cycle().skip(servers as usize)) {
                *mix.before.entry(next).or_default().entry(last).or_default() += 1.0;
            }
            // Where jobs can overtake, a quarter of them are taken to have kept their order.
            let total: f64 = mix.rates.values().sum();
            for before in mix.before.values_mut().filter(|_| is_shuffled[id as usize]) {
                let count: f64 = before.values().sum::<f64>() * 3.0;
                for (&family, &rate) in &mix.rates {
                    *before.entry(family).or_default() += count * ratio(rate, total);
                }
            }
            mix.run = if is_grouped[id as usize] { 2.0 } else { 1.0 };
            mix.is_certain = !mix.rates.contains_key(&None)
                && model.visits_to(id).count() == 1
                && serves_in_order_of_arrival(network, id);
        }
        Self { network, mixes }
    }

    pub fn changeover(&self, node: &Node) -> Option<Changeover> {
        let (model, means) = (self.network.model, &self.network.means);
        let (visit, next) = (model.visit(node.visit), family(model, node)?);
        let (setup, mix) = (visit.setup.as_ref()?, &self.mixes[&visit.element]);
        let before = mix.before.get(&next).unwrap_or(&mix.rates);
        let total: f64 = before.values().sum();
        let share = |count: f64| if total > 0.0 { count / total } else { 0.0 };
        let repeats = match next {
            Some(_) => share(before.get(&next).copied().unwrap_or(0.0)),
            None => means.chance_of_repeat(visit.family_for(setup)),
        };
        let mean = |time| means.amount(time, node.entity_type);
        let (chance, time, longest) = match &setup.time {
            SetupTime::Any(time) => {
                (1.0 - repeats, mean(time) * (1.0 - repeats), mean(time).most())
            }
            SetupTime::Matrix(times) => {
                let (mut chance, mut sum) = (0.0, Lanes::ZERO);
                for (&(last, to), time) in times.iter().filter(|((last, _), _)| last.is_some()) {
                    let weight = match next {
                        None => (1.0 - repeats) / times.len() as f64,
                        Some(next) if next == to => {
                            share(before.get(&last).copied().unwrap_or(0.0))
                        }
                        Some(_) => 0.0,
                    };
                    (chance, sum) = (chance + weight, sum + mean(time) * weight);
                }
                (chance, sum, times.values().map(|time| mean(time).most()).fold(0.0, f64::max))
            }
        };
        if mix.is_certain {
            let is_random = mix.before.is_empty() && chance > 0.0;
            return Some(Changeover {
                chance: Lanes::exactly(chance),
                time: time.random_if(is_random),
            });
        }
        // The longer its queue, the fewer set-ups a station makes that chooses its jobs to avoid them.
        let avoids = model.element(visit.element).kind.station().is_some_and(|station| {
            let rank = station.order.rank_at_each_choice();
            rank.is_some_and(|rank| rank.reads(|variable| variable == Variable::SetupTime))
        });
        let made = f64::from(!avoids) / mix.run;
        Some(Changeover {
            chance: Lanes::between(0.0, made * chance, 1.0),
            time: Lanes::between(0.0, made * time.likely(), longest),
        })
    }
}
