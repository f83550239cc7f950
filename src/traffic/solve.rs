//! The traffic equations: each node's rate is its own supply plus its shares of other nodes' rates.
//!
//! Nodes are eliminated while that adds hardly any links, which is exact and disposes of lines,
//! trees and rework loops of any length. A tangled remainder mixes quickly, and is iterated.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::lanes::Lanes;

/// Of the remainder's links, in all its sweeps together, beyond [`FEWEST_SWEEPS`].
const ITERATION_BUDGET: usize = 20_000_000;
const FEWEST_SWEEPS: usize = 200;

pub struct Link {
    pub from: u32,
    pub to: u32,
    pub share: Lanes,
}

/// The equations, factorised so that they can be solved for any supply.
pub struct Equations {
    eliminated: Vec<Row>,
    remainder: Vec<Row>,
}

struct Row {
    node: u32,
    /// How often one who comes passes through, counting its returns.
    passes: Lanes,
    inflows: Vec<(u32, Lanes)>,
    outflows: Vec<(u32, Lanes)>,
}

struct Graph {
    inflows: Vec<BTreeMap<u32, Lanes>>,
    followers: Vec<BTreeSet<u32>>,
    returns: Vec<Lanes>,
}

impl Graph {
    fn link(&mut self, from: u32, to: u32, share: Lanes) {
        if from == to {
            return self.returns[to as usize] += share;
        }
        *self.inflows[to as usize].entry(from).or_default() += share;
        self.followers[from as usize].insert(to);
    }

    fn row(&mut self, node: u32) -> Row {
        let passes =
            |back: f64| if back < 1.0 - 1e-13 { 1.0 / (1.0 - back) } else { f64::INFINITY };
        Row {
            node,
            passes: self.returns[node as usize].map(passes),
            inflows: std::mem::take(&mut self.inflows[node as usize]).into_iter().collect(),
            outflows: Vec::new(),
        }
    }

    fn is_cheap(&self, node: u32) -> bool {
        let (ins, outs) = (self.inflows[node as usize].len(), self.followers[node as usize].len());
        ins * outs <= ins + outs + 8
    }

    /// Links each of the node's feeders straight to each of its followers.
    fn eliminate(&mut self, node: u32) -> Row {
        let mut row = self.row(node);
        for (from, _) in &row.inflows {
            self.followers[*from as usize].remove(&node);
        }
        for to in std::mem::take(&mut self.followers[node as usize]) {
            let onward = self.inflows[to as usize].remove(&node).unwrap_or_default() * row.passes;
            row.inflows.iter().for_each(|&(from, share)| self.link(from, to, share * onward));
            row.outflows.push((to, onward));
        }
        row
    }
}

impl Equations {
    pub fn new(nodes: usize, links: &[Link]) -> Self {
        let mut graph = Graph {
            inflows: vec![BTreeMap::new(); nodes],
            followers: vec![BTreeSet::new(); nodes],
            returns: vec![Lanes::ZERO; nodes],
        };
        links.iter().for_each(|link| graph.link(link.from, link.to, link.share));
        let (mut eliminated, mut is_left) = (Vec::with_capacity(nodes), vec![true; nodes]);
        let mut pending: VecDeque<u32> = (0..nodes as u32).collect();
        // A hub's many links could otherwise be handed down a line, one node at a time.
        let mut budget = 16 * (links.len() + nodes);
        while let Some(node) = pending.pop_front().filter(|_| budget > 0) {
            if is_left[node as usize] && graph.is_cheap(node) {
                is_left[node as usize] = false;
                let row = graph.eliminate(node);
                pending.extend(row.inflows.iter().chain(&row.outflows).map(|link| link.0));
                budget = budget.saturating_sub(row.inflows.len() + row.outflows.len());
                eliminated.push(row);
            }
        }
        let left = (0..nodes as u32).filter(|&node| is_left[node as usize]);
        Self { eliminated, remainder: left.map(|node| graph.row(node)).collect() }
    }

    /// Each node's rate, and whether they settled. If not, they are too low.
    pub fn solve(&self, mut supply: Vec<Lanes>) -> (Vec<Lanes>, bool) {
        for row in &self.eliminated {
            let own = supply[row.node as usize];
            row.outflows.iter().for_each(|&(to, share)| supply[to as usize] += own * share);
        }
        let mut rates = vec![Lanes::ZERO; supply.len()];
        let mut update = |row: &Row, inflows: &[(u32, Lanes)]| {
            let inflows = inflows.iter().map(|&(from, share)| rates[from as usize] * share);
            let rate = inflows.fold(supply[row.node as usize], |sum, one| sum + one) * row.passes;
            // A bound that runs away would keep the others from settling.
            let rate = rate.map(|rate| if rate > 1e30 { f64::INFINITY } else { rate });
            std::mem::replace(&mut rates[row.node as usize], rate).has_settled_at(&rate)
        };
        // In one list, since they are read over and over, and a large model's are not in the cache.
        let links: Vec<_> = self.remainder.iter().flat_map(|row| &row.inflows).copied().collect();
        let has_settled = (0..FEWEST_SWEEPS + ITERATION_BUDGET / (links.len() + 100)).any(|_| {
            let (mut rest, mut has_settled) = (&links[..], true);
            for row in &self.remainder {
                let inflows;
                (inflows, rest) = rest.split_at(row.inflows.len());
                has_settled &= update(row, inflows);
            }
            has_settled
        });
        self.eliminated.iter().rev().for_each(|row| _ = update(row, &row.inflows));
        (rates, has_settled)
    }
}
