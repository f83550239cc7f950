//! Taking a study's replications in their one fixed order, wherever they come from.
//!
//! Every decision, such as when a scenario has had enough, is made here and depends only on the
//! replications before it. That is why threads, shards and interruptions cannot change a result.

use std::io;

use super::plan::Plan;
use super::precision::Verdict;
use super::replication::{self, Method, Record};
use super::results::Results;
use super::shard::Shard;
use crate::engine::Fault;
use crate::model::Model;
use crate::stats::Moments;

/// One replication of one scenario, both counted from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Replica {
    pub scenario: u32,
    pub index: u32,
}

/// A replication's record, or why it failed.
pub type Outcome = Result<Record, String>;

/// Whatever wants to hear of a study as it goes.
pub trait Listener: Send {
    /// Whether it wants to observe the replica's events. Such replicas must come before all others.
    fn observes(&self, _: Replica) -> bool {
        false
    }

    /// Runs a replica that it observes.
    fn observe(
        &mut self,
        _: Replica,
        model: &Model,
        replication: u32,
        method: Method,
    ) -> io::Result<Result<Record, Box<Fault>>> {
        Ok(replication::replicate(model, replication, method, &mut |_| true))
    }

    fn take(&mut self, replica: Replica, record: &Record) -> io::Result<()>;
}

pub struct Collector<'a> {
    plan: &'a Plan,
    shard: Shard,
    /// How many replicas come before each scenario's, and last how many there are in all.
    pub firsts: Vec<u64>,
    next: Replica,
    /// The places of the compared figure and of those that must be precise, in the present scenario.
    compared: Option<usize>,
    precise: Vec<usize>,
    /// How many replications the present scenario looks like taking.
    expected: f64,
    pub results: Vec<Results>,
}

impl Plan {
    /// Which of `count` shards runs a replica, from 0. A scenario that stops by precision cannot be shared out.
    pub(super) fn owner(&self, replica: Replica, position: u64, count: u32) -> u32 {
        (if self.protocol.precision.is_some() { replica.scenario.into() } else { position }
            % u64::from(count)) as u32
    }
}

impl<'a> Collector<'a> {
    pub fn new(plan: &'a Plan, shard: Shard) -> Self {
        let mut firsts = vec![0];
        for scenario in &plan.scenarios {
            firsts.push(firsts[firsts.len() - 1] + u64::from(scenario.replications));
        }
        let results = vec![Results::default(); plan.scenarios.len()];
        let mut collector = Self {
            plan,
            shard,
            firsts,
            next: Replica::default(),
            compared: None,
            precise: Vec::new(),
            expected: 0.0,
            results,
        };
        collector.begin(0);
        collector.skip_others();
        collector
    }

    /// The replica that must be taken next, unless the study is over.
    pub fn next(&self) -> Option<Replica> {
        Some(self.next).filter(|next| (next.scenario as usize) < self.plan.scenarios.len())
    }

    pub fn position(&self, replica: Replica) -> u64 {
        self.firsts[replica.scenario as usize] + u64::from(replica.index)
    }

    /// The share of the study that is done, and the share that one more replica is.
    pub fn progress(&self) -> (f64, f64) {
        let scenario = 1.0 / self.plan.scenarios.len() as f64;
        let replica = scenario / self.expected.max(f64::from(self.next.index) + 1.0);
        (f64::from(self.next.scenario) * scenario + f64::from(self.next.index) * replica, replica)
    }

    /// Takes the outcome of the [`next`](Self::next) replica.
    pub fn take(&mut self, outcome: Outcome, listener: &mut dyn Listener) -> io::Result<()> {
        let (replica, scenario) = (self.next, self.next.scenario as usize);
        let is_over = match outcome {
            Ok(record) => {
                listener.take(replica, &record)?;
                self.results[scenario].add(
                    &record,
                    self.plan.layout(scenario).figures.len(),
                    self.compared,
                );
                self.check_batches(&record);
                self.is_precise()
            }
            Err(failure) => {
                self.results[scenario] = Results { failure: Some(failure), ..Results::default() };
                true
            }
        };
        self.next.index =
            if is_over { self.plan.scenarios[scenario].replications } else { replica.index + 1 };
        self.skip_others();
        Ok(())
    }

    /// Moves on to a replica that exists and is this shard's.
    fn skip_others(&mut self) {
        while let Some(replica) = self.next() {
            if replica.index >= self.plan.scenarios[replica.scenario as usize].replications {
                self.begin(replica.scenario + 1);
            } else if self.plan.owner(replica, self.position(replica), self.shard.count)
                != self.shard.number - 1
            {
                self.next.index += 1;
            } else {
                return;
            }
        }
    }

    fn begin(&mut self, scenario: u32) {
        self.next = Replica { scenario, index: 0 };
        if self.next().is_some() {
            let (protocol, layout) = (&self.plan.protocol, self.plan.layout(scenario as usize));
            self.compared = self.plan.compared().and_then(|path| layout.find(path));
            self.precise = protocol
                .precision
                .iter()
                .flat_map(|precision| &precision.on)
                .filter_map(|path| layout.find(path))
                .collect();
            self.expected = self.plan.scenarios[scenario as usize].replications.into();
        }
    }

    fn is_precise(&mut self) -> bool {
        let Some(precision) = &self.plan.protocol.precision else { return false };
        let results = &mut self.results[self.next.scenario as usize];
        let (mut remarks, mut expected) = (Vec::new(), None);
        for (path, &index) in precision.on.iter().zip(&self.precise) {
            match precision.judge(
                path,
                &results.figures.get(index).unwrap_or_default(),
                results.replications,
                self.plan.protocol.confidence,
            ) {
                Verdict::Met => {}
                Verdict::NotYet(needed) => expected = Some(needed.max(expected.unwrap_or(0.0))),
                Verdict::GivenUp(reason) => remarks.push(reason),
            }
        }
        match expected {
            Some(expected) => self.expected = expected.min(precision.most.into()),
            None => results.remarks.extend(remarks),
        }
        expected.is_none()
    }

    /// Intervals from batches take them to be independent.
    fn check_batches(&mut self, record: &Record) {
        let (scenario, batches) =
            (self.next.scenario as usize, f64::from(self.plan.protocol.method.batches));
        let layout = self.plan.layout(scenario);
        let Some(index) = (batches >= 5.0).then(|| layout.find("system.wip_mean")).flatten() else {
            return;
        };
        let means: Vec<f64> =
            record.figures[index..].iter().step_by(layout.figures.len()).copied().collect();
        // Von Neumann's ratio is about standard normal for independent values.
        let variance = Moments::of(&means).sd().map_or(0.0, |sd| sd * sd);
        let steps: f64 =
            means.windows(2).map(|pair| (pair[1] - pair[0]) * (pair[1] - pair[0])).sum();
        if (1.0 - steps / (2.0 * (batches - 1.0) * variance))
            * ((batches * batches - 1.0) / (batches - 2.0)).sqrt()
            > 2.33
        {
            let remark = "neighbouring batches are alike, so the intervals are too narrow; use fewer `--batches` or a longer run";
            self.results[scenario].remarks.push(remark.to_owned());
        }
    }
}
