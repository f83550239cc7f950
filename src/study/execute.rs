//! Getting a study's replications: from its journal, from running them, or from its shards.

use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use anyhow::Result;

use super::collect::{Collector, Listener, Outcome, Replica};
use super::journal::Journal;
use super::ordered;
use super::plan::{Models, Plan};
use super::replication::Method;
use super::results::Results;
use super::rig::{Latest, Rig};
use super::shard::Shard;
use crate::model::Model;

pub struct Runner<'a> {
    pub plan: &'a Plan,
    pub models: &'a Models<'a>,
    pub shard: Shard,
    pub jobs: usize,
    /// Is told the share of the work that is done.
    pub progress: &'a (dyn Fn(f64) + Sync),
}

impl Runner<'_> {
    /// Each scenario's results. What the journal has is not run again, and the rest is added to it.
    pub fn run(
        &self,
        mut journal: Option<&mut Journal>,
        listener: &mut dyn Listener,
    ) -> Result<Vec<Results>> {
        let mut collector = Collector::new(self.plan, self.shard);
        let mut cache = Latest::default();
        while let Some(replica) = collector.next() {
            let stored =
                journal.as_mut().map(|journal| journal.read(replica)).transpose()?.flatten();
            let outcome = if listener.observes(replica) {
                let (replication, method) = self.settings(replica);
                let model = cache.of(&replica.scenario, |&scenario| self.model(scenario));
                let outcome = listener
                    .observe(replica, model, replication, method)?
                    .map_err(|fault| fault.to_string());
                if let Some(journal) = journal.as_mut().filter(|_| stored.is_none()) {
                    journal.write(replica, &outcome);
                    journal.flush()?;
                }
                outcome
            } else if let Some(outcome) = stored {
                outcome
            } else {
                break;
            };
            collector.take(outcome, listener)?;
            (self.progress)(collector.progress().0);
        }
        while let Some(replica) = collector.next() {
            self.run_from(replica, &mut collector, journal.as_deref_mut(), listener)?;
        }
        journal.map_or(Ok(()), Journal::sync)?;
        Ok(collector.results)
    }

    pub(super) fn settings(&self, replica: Replica) -> (u32, Method) {
        let protocol = &self.plan.protocol;
        let every = protocol.method.every.filter(|_| replica.index < protocol.series_replications);
        (protocol.first_replication + replica.index, Method { every, ..protocol.method })
    }

    fn model(&self, scenario: u32) -> Arc<Model> {
        self.models.get(scenario as usize)
    }

    /// Runs replicas on all threads, until the study ends or a scenario ends sooner than it might have.
    fn run_from(
        &self,
        first: Replica,
        collector: &mut Collector,
        mut journal: Option<&mut Journal>,
        listener: &mut dyn Listener,
    ) -> io::Result<()> {
        let firsts = collector.firsts.clone();
        let end = firsts[if self.plan.protocol.precision.is_some() {
            first.scenario as usize + 1
        } else {
            firsts.len() - 1
        }];
        let start = collector.position(first);
        let meter = Meter::default();
        meter.set(start, collector.progress());

        let work = |cache: &mut Latest<u32, Rig>,
                    position: u64,
                    is_over: &AtomicBool|
         -> Option<(Replica, Outcome)> {
            let scenario = firsts.partition_point(|&first| first <= position) - 1;
            let replica =
                Replica { scenario: scenario as u32, index: (position - firsts[scenario]) as u32 };
            if self.plan.owner(replica, position, self.shard.count) != self.shard.number - 1
                || is_over.load(Relaxed)
            {
                return None;
            }
            let rig = cache.of(&replica.scenario, |&scenario| Rig::of(self.model(scenario)));
            let (replication, method) = self.settings(replica);
            let until = rig.model().run.until.unwrap_or(f64::INFINITY);
            let mut watch = |now: f64| {
                let together = (self.jobs as u64).min(end - position) as f64;
                meter.share(position, together * now / until).map(self.progress);
                !is_over.load(Relaxed)
            };
            Some((
                replica,
                rig.run(replication, method, &mut watch).map_err(|fault| fault.to_string()),
            ))
        };
        let mut take_all = |outcomes: Vec<Option<(Replica, Outcome)>>| -> io::Result<bool> {
            let mut goes_on = true;
            for (replica, outcome) in outcomes.into_iter().flatten() {
                goes_on &= collector.next() == Some(replica);
                if goes_on {
                    journal.iter_mut().for_each(|journal| journal.write(replica, &outcome));
                    goes_on = outcome.is_ok();
                    collector.take(outcome, listener)?;
                }
            }
            journal.as_mut().map_or(Ok(()), |journal| journal.flush())?;
            let next = collector.next().map_or(end, |replica| collector.position(replica));
            meter.set(next, collector.progress());
            (self.progress)(collector.progress().0);
            Ok(goes_on && next < end)
        };
        let stopped =
            ordered::run(start..end, self.jobs, work, |outcomes| match take_all(outcomes) {
                Ok(true) => ControlFlow::Continue(()),
                stopped => ControlFlow::Break(stopped),
            });
        stopped.transpose().map(drop)
    }
}

/// Lets the thread with the earliest unfinished replica report progress within it.
#[derive(Default)]
struct Meter {
    next: AtomicU64,
    done: AtomicU64,
    each: AtomicU64,
}

impl Meter {
    fn set(&self, next: u64, (done, each): (f64, f64)) {
        self.next.store(next, Relaxed);
        self.done.store(done.to_bits(), Relaxed);
        self.each.store(each.to_bits(), Relaxed);
    }

    fn share(&self, position: u64, replicas: f64) -> Option<f64> {
        let read = |number: &AtomicU64| f64::from_bits(number.load(Relaxed));
        (self.next.load(Relaxed) == position)
            .then(|| read(&self.done) + replicas * read(&self.each))
    }
}
