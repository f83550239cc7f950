//! Taking a study's replications in their one fixed order, wherever they come from.
//!
//! Every decision, such as when a scenario has had enough, is made here and depends only on the
//! replications before it. That is why threads, shards and interruptions cannot change a result.

use std::io;

use super::batches;
use super::estimate::Evidence;
use super::percentiles::{GROUPS, Percentiles};
use super::plan::Plan;
use super::precision::Verdict;
use super::replication::{self, Method, Record};
use super::results::Results;
use super::shard::Shard;
use super::signs::Signs;
use crate::engine::Fault;
use crate::model::Model;

const UNPOOLED: &str = "this study was begun by a release that kept no entities' times, so each \
    percentile is the mean of the replications' own and may be too low; run it again in a new folder";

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

/// Wants to hear nothing.
pub struct Deaf;

impl Listener for Deaf {
    fn take(&mut self, _: Replica, _: &Record) -> io::Result<()> {
        Ok(())
    }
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
    /// It is not worth judging the present scenario's precision before so many replications.
    next_look: u32,
    percentiles: Option<Percentiles>,
    pub results: Vec<Results>,
}

impl Plan {
    pub fn evidence<'a>(&'a self, scenario: usize, results: &'a Results) -> Evidence<'a> {
        let (facts, layout) = (&self.scenarios[scenario].facts, self.layout(scenario));
        Evidence { facts, layout, results, confidence: self.protocol.confidence }
    }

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
            next_look: 0,
            percentiles: None,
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
                self.percentiles.iter_mut().for_each(|percentiles| percentiles.add(&record));
                if self.plan.protocol.method.batches > 1 {
                    let (results, layout) =
                        (&mut self.results[scenario], self.plan.layout(scenario));
                    results.widening = batches::widening(&record, layout.figures.len());
                    let queues = self.plan.scenarios[scenario].facts.queues.len();
                    results.doubt = Signs(&results.signs)
                        .is_too_short(queues)
                        .then(|| batches::TOO_SHORT.to_owned());
                }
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
                self.conclude(replica.scenario as usize);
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
            self.next_look = 0;
            self.percentiles = Some(Percentiles::new(layout, GROUPS, |_| true));
        }
    }

    /// Works out what rests on all of a scenario's replications together.
    fn conclude(&mut self, scenario: usize) {
        let (results, confidence) = (&mut self.results[scenario], self.plan.protocol.confidence);
        let Some(percentiles) = self.percentiles.take().filter(|_| results.replications > 0) else {
            return;
        };
        for figure in percentiles.figures() {
            let Some(mut pooled) = percentiles.estimate(figure, confidence) else { continue };
            let deviations = std::mem::take(&mut pooled.deviations);
            if self.compared == Some(figure) && (deviations.len() > 1 || pooled.value.is_none()) {
                let value = pooled.value.unwrap_or(f64::NAN);
                results.compared = deviations.iter().map(|deviation| value + deviation).collect();
            }
            results.percentiles.insert(figure, pooled);
            results.ages.extend(percentiles.ages(figure).map(|ages| (figure, ages)));
        }
        results.remarks.extend(percentiles.is_incomplete.then(|| UNPOOLED.to_owned()));
        if results.doubt.is_none() && (results.replications > 1 || results.has_batches()) {
            results.doubt = self.plan.evidence(scenario, results).unseen_event();
        }
    }

    fn is_precise(&mut self) -> bool {
        let (scenario, done) = (self.next.scenario as usize, self.next.index + 1);
        let (Some(precision), Some(percentiles)) =
            (&self.plan.protocol.precision, &self.percentiles)
        else {
            return false;
        };
        if done < self.next_look.min(precision.most) {
            return false;
        }
        let evidence = self.plan.evidence(scenario, &self.results[scenario]);
        let (mut remarks, mut expected) = (Vec::new(), None);
        for (path, &figure) in precision.on.iter().zip(&self.precise) {
            let pooled = percentiles.estimate(figure, evidence.confidence);
            if pooled.is_some() {
                // Pooling takes longer than a short replication does.
                self.next_look = done + done / 20;
            }
            match precision.judge(path, evidence, figure, pooled.as_ref()) {
                Verdict::Met => {}
                Verdict::NotYet(needed) => expected = Some(needed.max(expected.unwrap_or(0.0))),
                Verdict::GivenUp(reason) => remarks.push(reason),
            }
        }
        match expected {
            Some(expected) => self.expected = expected.min(precision.most.into()),
            None => self.results[scenario].remarks.extend(remarks),
        }
        expected.is_none()
    }
}
