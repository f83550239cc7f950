//! Every state that an entity can be in on its way, and the shares that lead from one to the next.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::lanes::Lanes;
use super::load::Doubt;
use super::loops::{Loop, closed_loops};
use super::losses::{SCRAPS, SHEDS, kept_from_scrap, sheds};
use super::means::Means;
use super::plant::{finite, ratio};
use super::solve::{Equations, Link};
use crate::model::{
    Arrivals, Batch, Choice, ElementId, Forecast, Kind, Model, Proportions, Routing, Selector,
    Shares, Source, TypeId, VisitId,
};

/// Splits and packs within one another.
const DEEPEST: u32 = 6;
/// The ways within splits and packs multiply where these can nest in any order.
const MOST_NESTED_LINKS: usize = 500_000;
/// Assemblies of assemblies.
const MOST_ROUNDS: usize = 30;
/// The likely rates in a closed loop are those of entities that leave after so many laps.
const LAPS: f64 = 1e10;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node {
    pub visit: VisitId,
    pub entity_type: TypeId,
    step: u32,
    /// The pack that made it a load, or the split that made it a part, and how deep that lies.
    within: Option<(u32, u32)>,
    /// It is what a join or an assembly sends on, not what comes to one.
    pub is_product: bool,
}

/// An assembly's product, and for each part the nodes that bring it and how many it takes.
struct Recipe {
    product: u32,
    parts: Vec<(Vec<u32>, u32)>,
}

/// The likely traffic from one element to another.
#[derive(Default)]
pub struct Flow {
    pub rate: f64,
    /// How many of these entities an assembly takes for each product.
    pub for_each_product: Option<f64>,
}

pub struct Network<'m> {
    pub model: &'m Model,
    pub means: Means<'m>,
    pub nodes: Vec<Node>,
    /// Why a node's rate may be in doubt.
    pub doubts: Vec<Option<Doubt>>,
    /// For each element, whether some who come there may go unserved.
    pub sheds: Vec<bool>,
    pub loops: Vec<Loop>,
    /// Stations, or resources, among which work goes to whichever is free.
    pub pools: BTreeSet<Vec<ElementId>>,
    /// Each source's first nodes, with their shares of its arrivals.
    entries: Vec<(ElementId, u32, Lanes)>,
    places: HashMap<Node, u32>,
    links: Vec<Link>,
    /// How many of the links start within a split or a pack.
    nested_links: usize,
    recipes: BTreeMap<ElementId, Recipe>,
    equations: Equations,
    has_unpack: bool,
    /// Some ways were too deep, or too many, to follow.
    is_partial: bool,
}

impl<'m> Network<'m> {
    pub fn of(model: &'m Model) -> Self {
        let mut network = Self {
            model,
            means: Means::new(model),
            nodes: Vec::new(),
            doubts: Vec::new(),
            sheds: sheds(model),
            loops: closed_loops(model),
            pools: (model.visits.iter().flat_map(|visit| visit.requests().flatten()))
                .filter(|need| need.options.len() > 1)
                .map(|need| need.options.iter().map(|claim| claim.resource).collect())
                .collect(),
            entries: Vec::new(),
            places: HashMap::new(),
            links: Vec::new(),
            nested_links: 0,
            recipes: BTreeMap::new(),
            equations: Equations::new(0, &[]),
            has_unpack: model.elements.iter().any(|element| matches!(element.kind, Kind::Unpack)),
            is_partial: false,
        };
        model.sources().for_each(|(id, source)| network.enter(id, source));
        let mut next = 0;
        while next < network.nodes.len() {
            let before = network.links.len();
            network.pass(next as u32);
            if network.nodes[next].within.is_some() {
                network.nested_links += network.links.len() - before;
            }
            next += 1;
        }
        network.equations = Equations::new(network.nodes.len(), &network.links);
        network
    }

    /// Each node's rate, given each source's, and whether the upper bounds can be relied on.
    pub fn rates(&self, of_sources: &[Lanes]) -> (Vec<Lanes>, bool) {
        let mut supply = vec![Lanes::ZERO; self.nodes.len()];
        for &(source, node, share) in &self.entries {
            supply[node as usize] += of_sources[source as usize] * share;
        }
        let mut round = 0;
        loop {
            let (rates, has_settled) = self.equations.solve(supply.clone());
            let mut is_final = true;
            for recipe in self.recipes.values() {
                let sets = recipe.parts.iter().map(|(nodes, count)| {
                    let rate =
                        nodes.iter().fold(Lanes::ZERO, |sum, &node| sum + rates[node as usize]);
                    rate * (1.0 / f64::from(*count))
                });
                let made = sets.reduce(|a, b| a.zip(b, f64::min)).unwrap_or_default();
                let before = std::mem::replace(&mut supply[recipe.product as usize], made);
                is_final &= before.has_settled_at(&made);
            }
            round += 1;
            if is_final || round == MOST_ROUNDS {
                return (rates, is_final && has_settled && !self.is_partial);
            }
        }
    }

    /// By the sender and the receiver.
    pub fn flows(&self, rates: &[Lanes]) -> BTreeMap<(ElementId, ElementId), Flow> {
        let element = |node: u32| self.model.visit(self.nodes[node as usize].visit).element;
        let mut flows = BTreeMap::<_, Flow>::new();
        for link in self.links.iter().filter(|link| !self.nodes[link.to as usize].is_product) {
            let flow = flows.entry((element(link.from), element(link.to))).or_default();
            let rate = finite((rates[link.from as usize] * link.share).likely());
            flow.rate += rate;
            let parts = self.recipes.get(&element(link.to)).into_iter().flat_map(|it| &it.parts);
            for (nodes, count) in parts.filter(|part| part.0.contains(&link.to)) {
                let all: f64 = nodes.iter().map(|&node| rates[node as usize].likely()).sum();
                *flow.for_each_product.get_or_insert(0.0) += f64::from(*count) * ratio(rate, all);
            }
        }
        flows
    }

    /// Hands each doubt on to the nodes downstream that have none of their own.
    pub fn spread_doubts(&mut self) {
        let mut followers = vec![Vec::new(); self.nodes.len()];
        self.links.iter().for_each(|link| followers[link.from as usize].push(link.to));
        for recipe in self.recipes.values() {
            let parts = recipe.parts.iter().flat_map(|part| &part.0);
            parts.for_each(|&part| followers[part as usize].push(recipe.product));
        }
        let mut pending: Vec<_> =
            (0..self.nodes.len()).filter(|&node| self.doubts[node].is_some()).collect();
        while let Some(node) = pending.pop() {
            for &next in &followers[node] {
                if self.doubts[next as usize].is_none() {
                    self.doubts[next as usize] = self.doubts[node];
                    pending.push(next as usize);
                }
            }
        }
    }

    fn place(&mut self, mut node: Node) -> u32 {
        node.step = self.model.visit(node.visit).step.unwrap_or(node.step);
        *self.places.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.doubts.push(None);
            self.nodes.len() as u32 - 1
        })
    }

    fn enter(&mut self, id: ElementId, source: &Source) {
        let types: Vec<(TypeId, Lanes)> = match &source.arrivals {
            Arrivals::Listed(table) if !table.types.is_empty() => {
                let mut shares = BTreeMap::new();
                let each = Lanes::exactly(1.0 / table.types.len() as f64);
                table.types.iter().for_each(|&id| *shares.entry(id).or_default() += each);
                shares.into_iter().collect()
            }
            _ => source.types.options.iter().copied().zip(self.shares(&source.types, 0)).collect(),
        };
        for (entity_type, share) in types {
            let node = self.place(Node {
                visit: id,
                entity_type,
                step: 0,
                within: None,
                is_product: false,
            });
            self.entries.push((id, node, share));
            if !share.is_exact() {
                let reason = "chooses types by shares that vary";
                self.doubts[node as usize] = Some(Doubt { element: id, reason });
            }
        }
    }

    fn shares<T>(&self, choice: &Choice<T>, entity_type: TypeId) -> Vec<Lanes> {
        let ways = choice.options.len();
        let by_chance = |share: f64| Lanes::exactly(share).random_if(share < 1.0);
        match &choice.selector {
            Selector::Only | Selector::InTurn(_) => vec![Lanes::exactly(1.0 / ways as f64); ways],
            Selector::Chance(chance) => match &chance.shares {
                Shares::Fixed(weights) => weights.shares().map(by_chance).collect(),
                Shares::Varying(shares, kind) => {
                    let mean = |share| self.means.of(share, entity_type);
                    let means: Option<Vec<_>> = shares.iter().map(mean).collect();
                    // The mean of a ratio is not the ratio of the means.
                    let is_linear = *kind == Proportions::Shares;
                    means
                        .filter(|means| is_linear || means.iter().all(|mean| !mean.is_random))
                        .and_then(|means| {
                            kind.shares(&means.iter().map(|it| it.value).collect::<Vec<_>>())
                        })
                        .map_or_else(
                            || Lanes::unknown_shares(ways, self.links.len()).collect(),
                            |shares| shares.into_iter().map(by_chance).collect(),
                        )
                }
            },
        }
    }

    fn pass(&mut self, from: u32) {
        let (model, node) = (self.model, self.nodes[from as usize]);
        let (visit, id) = (model.visit(node.visit), model.visit(node.visit).element);
        let retyped = |new: Option<TypeId>| match new {
            Some(entity_type) if entity_type != node.entity_type => {
                Node { entity_type, step: 0, ..node }
            }
            _ => node,
        };
        let maker = node.within.map(|(maker, _)| self.nodes[maker as usize]);
        let made_by = maker.map(|maker| &model.element(model.visit(maker.visit).element).kind);
        let depth = node.within.map_or(0, |within| within.1) + 1;
        let (mut leaver, mut share, mut reason) = (node, Lanes::ONE, "");
        match (&model.element(id).kind, made_by) {
            (Kind::Sink, _) => return,
            _ if node.is_product => {}
            _ if depth > DEEPEST || depth > 1 && self.nested_links > MOST_NESTED_LINKS => {
                return self.is_partial = true;
            }
            (Kind::Join, Some(Kind::Split(_))) => return,
            (Kind::Split(split), _) => {
                let within = if split.join.is_some() { Some((from, depth)) } else { node.within };
                for branch in &split.into {
                    let count = self.means.amount(&branch.count, node.entity_type);
                    let part = Node { within, ..retyped(branch.entity_type) };
                    let reason = "makes a number of parts that varies with the run";
                    self.follow(from, &branch.to, part, count, reason);
                }
                if let Some(join) = split.join {
                    let step = model.step_on_reaching(node.entity_type, node.step, join);
                    let route = &model.types[node.entity_type as usize].route;
                    let visit = if step == node.step { join } else { route[step as usize - 1] };
                    let to = self.place(Node { visit, is_product: true, ..node });
                    self.links.push(Link { from, to, share });
                }
                return;
            }
            (Kind::Assemble(assembly), _) => {
                if !self.recipes.contains_key(&id) {
                    let product = self.place(Node { is_product: true, ..retyped(assembly.makes) });
                    let parts =
                        assembly.parts.iter().map(|part| (Vec::new(), part.count)).collect();
                    self.recipes.insert(id, Recipe { product, parts });
                }
                let part =
                    assembly.parts.iter().position(|part| part.entity_type == node.entity_type);
                if let Some((recipe, part)) = self.recipes.get_mut(&id).zip(part) {
                    recipe.parts[part].0.push(from);
                }
                return;
            }
            (Kind::Pack(batch), _) => {
                let (least, guesses, most) = load_size(batch);
                share = Lanes::guessed(1.0 / most, guesses.map(f64::recip), 1.0 / least);
                leaver.within = if self.has_unpack { Some((from, depth)) } else { node.within };
                reason = "may send a load on before it is full";
            }
            (Kind::Unpack, Some(Kind::Pack(batch))) => {
                let (least, guesses, most) = load_size(batch);
                share = Lanes::guessed(least, guesses, most);
                leaver.within = maker.and_then(|maker| maker.within);
                reason = "opens loads that may not be full";
            }
            _ if self.sheds[id as usize] => {
                (share, reason) = (Lanes::ALL_OR_FEWER, SHEDS);
            }
            _ => {
                share = kept_from_scrap(model, &self.means, visit, node.entity_type);
                reason = SCRAPS;
            }
        }
        if self.loops.iter().any(|closed| closed.head == id) {
            share = share * Lanes::between(1.0, 1.0 - 1.0 / LAPS, 1.0);
        }
        self.follow(from, &visit.to, leaver, share, reason);
        for routing in visit.overflow.iter().chain(&visit.renege_to) {
            let reason = "sends on those who find it full or lose patience";
            self.follow(from, routing, node, Lanes::between(0.0, 0.0, 1.0), reason);
        }
    }

    /// `reason` is why the share is in doubt, if it is.
    fn follow(
        &mut self,
        from: u32,
        routing: &Routing,
        who: Node,
        share: Lanes,
        reason: &'static str,
    ) {
        const BY_STATE: &str = "routes by the state of the model";
        const BY_RULE: &str = "routes by conditions that only a run can decide";
        let (model, salt) = (self.model, self.links.len());
        if let Routing::FirstFree(visits) | Routing::Shortest(visits) = routing {
            self.pools.insert(visits.iter().map(|&visit| model.visit(visit).element).collect());
        }
        let mut go = |visit: VisitId, share: Lanes, reason| {
            let to = self.place(Node { visit, is_product: false, ..who });
            self.links.push(Link { from, to, share });
            if !share.is_exact() {
                let element = model.visit(self.nodes[from as usize].visit).element;
                self.doubts[to as usize].get_or_insert(Doubt { element, reason });
            }
        };
        let ways: Vec<(&Routing, Lanes)> = match routing {
            Routing::To(visit) => return go(*visit, share, reason),
            Routing::Route => {
                let next = model.types[who.entity_type as usize].route.get(who.step as usize);
                return next.into_iter().for_each(|&visit| go(visit, share, reason));
            }
            Routing::FirstFree(visits) | Routing::Shortest(visits) => {
                let ways = visits.iter().zip(Lanes::unknown_shares(visits.len(), salt));
                return ways.for_each(|(&visit, part)| go(visit, share * part, BY_STATE));
            }
            Routing::Choice(choice) => {
                choice.options.iter().zip(self.shares(choice, who.entity_type)).collect()
            }
            Routing::ByType(by_type) => {
                by_type.get(who.entity_type).into_iter().zip([Lanes::ONE]).collect()
            }
            Routing::Rules(rules) => {
                let mut open = Vec::new();
                for (condition, branch) in rules {
                    let holds = Forecast { model, entity_type: who.entity_type }.value(condition);
                    open.extend((holds != Some(0.0)).then_some(branch));
                    if holds.is_some_and(|holds| holds != 0.0) {
                        break;
                    }
                }
                let shares = Lanes::unknown_shares(open.len(), salt);
                open.into_iter().zip(shares).collect()
            }
        };
        for (way, part) in ways {
            let reason = if part.is_exact() { reason } else { BY_RULE };
            self.follow(from, way, who, share * part, reason);
        }
    }
}

/// The least that a pack's load may hold, two guesses at its mean, and the most.
fn load_size(batch: &Batch) -> (f64, [f64; 2], f64) {
    let (least, most) =
        (if batch.timeout.is_some() { 1 } else { batch.max }.into(), batch.max.into());
    (least, [most, (least + most) / 2.0], most)
}
