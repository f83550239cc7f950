//! Running candidates, all on the same random numbers, and keeping what they gave.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use anyhow::Result;

use super::{Point, Space};
use crate::stats::Moments;
use crate::study::collect::{Outcome, Replica};
use crate::study::journal::Journal;
use crate::study::ordered;
use crate::study::replication::{Method, Record};
use crate::study::rig::{Latest, Rig};

/// Confirming replications are numbered from here, far beyond any that the search used.
const FIRST_CONFIRMING: u32 = 1_000_000_001;

/// The candidate that a thread ran last, and its model or why it has none.
type Cache = Latest<Point, Result<Rig, String>>;

/// What a candidate gave in each replication.
#[derive(Default)]
pub struct Samples {
    /// The objective, then each requirement's subject and margin.
    rows: Vec<Vec<f64>>,
    is_maximized: bool,
    failure: Option<String>,
}

impl Samples {
    pub fn len(&self) -> u32 {
        self.rows.len() as u32
    }

    fn column(&self, index: usize) -> Moments {
        self.rows.iter().map(|row| row[index]).filter(|value| value.is_finite()).collect()
    }

    fn width(&self) -> usize {
        self.rows.first().map_or(0, Vec::len)
    }

    /// The objective in each replication, signed so that less is better.
    pub fn costs(&self) -> Vec<f64> {
        self.rows.iter().map(|row| if self.is_maximized { -row[0] } else { row[0] }).collect()
    }

    /// The mean cost of the first `count` replications, infinite if there is none.
    pub fn cost(&self, count: u32) -> f64 {
        let costs: Moments =
            self.costs().into_iter().take(count as usize).filter(|cost| cost.is_finite()).collect();
        costs.mean().filter(|_| self.failure.is_none()).unwrap_or(f64::INFINITY)
    }

    /// By how much each requirement is met.
    pub fn margins(&self) -> Vec<Moments> {
        (2..self.width()).step_by(2).map(|index| self.column(index)).collect()
    }

    /// How far it falls short of the requirements on average, each as a share of its limit.
    pub fn shortfall(&self) -> f64 {
        let short = |index: usize| {
            let (subject, margin) = (self.column(index - 1).mean()?, self.column(index).mean()?);
            Some(if margin >= 0.0 { 0.0 } else { -margin / (subject.abs() - margin) })
        };
        if self.failure.is_some() {
            f64::INFINITY
        } else {
            (2..self.width()).step_by(2).map(|index| short(index).unwrap_or(1.0)).sum()
        }
    }

    pub fn estimates(&self) -> Vec<Moments> {
        [0].into_iter()
            .chain((1..self.width()).step_by(2))
            .map(|index| self.column(index))
            .collect()
    }
}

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
    /// The budget ran out before the search was done.
    pub is_cut_short: bool,
}

impl<'a> Trials<'a> {
    pub fn new(space: &'a Space<'a>, bench: Bench<'a>) -> Self {
        Self { space, bench, samples: BTreeMap::new(), spent: 0, is_cut_short: false }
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
            let fresh =
                || Samples { is_maximized: self.space.goal.is_maximized, ..Samples::default() };
            let samples = self.samples.entry((is_confirming, point.clone())).or_insert_with(fresh);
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
            match outcome {
                Ok(record) => samples.rows.push(record.figures),
                Err(failure) => drop(samples.failure.get_or_insert(failure)),
            }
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
            let record =
                rig.run(replication, *method, &mut |_| true).map_err(|fault| fault.to_string())?;
            let figures = space.goal.reader(point, rig.model())(&record.figures);
            Ok(Record { figures, ..Record::default() })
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
        failed_write.map_or(Ok(()), |error| Err(error.into()))
    }
}

/// A mistake in a model, without the lines that show where it is.
fn headline(error: &anyhow::Error) -> String {
    let message = error.root_cause().to_string();
    message.lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned()
}
