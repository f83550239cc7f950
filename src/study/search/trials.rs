//! Running candidates, all on the same random numbers, and keeping what they gave.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use anyhow::Result;

use super::samples::Samples;
use super::{Point, Space};
use crate::study::collect::{Outcome, Replica};
use crate::study::journal::Journal;
use crate::study::ordered;
use crate::study::replication::Method;
use crate::study::rig::{Latest, Rig};

/// Confirming replications are numbered from here, far beyond any that the search used.
const FIRST_CONFIRMING: u32 = 1_000_000_001;

/// The candidate that a thread ran last, and its model or why it has none.
type Cache = Latest<Point, Result<Rig, String>>;

/// What the runs are made with.
pub struct Bench<'a> {
    pub method: Method,
    pub jobs: usize,
    /// The search asks for the same runs in the same order each time, so it can go on from a journal of them.
    pub journal: Option<Journal>,
    /// Is told how many replications have been made.
    pub progress: &'a (dyn Fn(u64) + Sync),
}

pub struct Trials<'a> {
    space: &'a Space<'a>,
    bench: Bench<'a>,
    /// By whether they are the confirming ones, and by candidate.
    samples: BTreeMap<(bool, Point), Samples>,
    spent: u64,
    confidence: f64,
    needs_steady_state: bool,
    /// The budget ran out before the search was done.
    pub is_cut_short: bool,
}

impl<'a> Trials<'a> {
    pub fn new(space: &'a Space<'a>, bench: Bench<'a>, confidence: f64) -> Self {
        let samples = BTreeMap::new();
        Self {
            space,
            bench,
            samples,
            spent: 0,
            confidence,
            needs_steady_state: true,
            is_cut_short: false,
        }
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    pub fn tried(&self) -> impl Iterator<Item = &Point> {
        self.samples.keys().filter(|key| !key.0).map(|key| &key.1)
    }

    pub fn searched(&self, point: &Point) -> &Samples {
        &self.samples[&(false, point.clone())]
    }

    pub fn confirming(&self, point: &Point) -> &Samples {
        &self.samples[&(true, point.clone())]
    }

    /// If no candidate has a steady state, lets them compete all the same, and says so.
    pub fn waive_steady_state(&mut self) -> bool {
        let sound = || self.samples.values().filter(|samples| samples.failure.is_none());
        let is_waived =
            sound().next().is_some() && sound().all(|samples| samples.backlog.is_some());
        if is_waived {
            self.needs_steady_state = false;
            self.samples.values_mut().for_each(|samples| samples.review(self.space.goal, false));
        }
        is_waived
    }

    pub fn cautions(&self) -> Vec<String> {
        let failures = self
            .samples
            .iter()
            .filter_map(|((_, point), samples)| Some((point, samples.failure.as_ref()?)));
        failures
            .map(|(point, failure)| format!("`{}` was left out: {failure}", self.space.name(point)))
            .collect()
    }

    /// Brings each candidate up to `count` replications.
    pub fn run(&mut self, points: &[Point], count: u32, is_confirming: bool) -> Result<()> {
        let mut runs: Vec<(&Point, u32)> = Vec::new();
        for point in points {
            let samples = self.samples.entry((is_confirming, point.clone())).or_insert_with(|| {
                let model = self.space.load(point).map_err(|error| headline(&error));
                Samples::new(self.space.goal, point, model, self.confidence)
            });
            let first = if is_confirming { FIRST_CONFIRMING } else { 1 };
            runs.extend(
                (samples.len()..count)
                    .filter(|_| samples.failure.is_none())
                    .map(|index| (point, first + index)),
            );
        }

        let Self {
            space, bench: Bench { method, jobs, journal, progress }, samples, spent, ..
        } = self;
        let start = *spent;
        let replica = |spent: u64| Replica { scenario: 0, index: spent as u32 };
        let mut take = |spent: &mut u64, outcome: Outcome| {
            let samples = samples
                .entry((is_confirming, runs[(*spent - start) as usize].0.clone()))
                .or_default();
            samples.add(outcome);
            *spent += 1;
            progress(*spent);
        };
        let end = start + runs.len() as u64;
        while *spent < end
            && let Some(outcome) =
                journal.as_mut().map(|journal| journal.read(replica(*spent))).transpose()?.flatten()
        {
            take(spent, outcome);
        }

        let work = |cache: &mut Cache, index: u64, _: &_| -> Outcome {
            let (point, replication) = runs[(index - start) as usize];
            let load = |point: &Point| match space.load(point) {
                Ok(model) => Ok(Rig::of(model.into())),
                Err(error) => Err(headline(&error)),
            };
            let rig = cache.of(point, load).as_mut().map_err(|error| error.clone())?;
            rig.run(replication, *method, &mut |_| true).map_err(|fault| fault.to_string())
        };
        let failed_write = ordered::run(*spent..end, *jobs, work, |outcomes| {
            for outcome in outcomes {
                journal.iter_mut().for_each(|journal| journal.write(replica(*spent), &outcome));
                take(spent, outcome);
            }
            journal
                .as_mut()
                .and_then(|journal| journal.flush().err())
                .map_or(ControlFlow::Continue(()), ControlFlow::Break)
        });
        runs.dedup_by_key(|run| run.0);
        for (point, _) in runs {
            let samples = self.samples.entry((is_confirming, point.clone())).or_default();
            samples.review(self.space.goal, self.needs_steady_state);
        }
        failed_write.map_or(Ok(()), |error| Err(error.into()))
    }
}

/// A mistake in a model, without the lines that show where it is.
fn headline(error: &anyhow::Error) -> String {
    let message = error.root_cause().to_string();
    message.lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned()
}
