//! Ranking and selection by successive elimination.
//!
//! The survivors get more replications in stages. One is dropped when it surely fails a requirement,
//! or when its paired interval shows it worse than one that surely meets them all. The level is
//! split over the stages and the candidates (Bonferroni), so the chance of ever dropping the true
//! best is at most one minus the confidence, if replications' means are about normal.

use anyhow::Result;

use super::samples::Samples;
use super::trials::Trials;
use super::{Effort, Point};
use crate::study::compare::paired;

/// Only the best few that meet the requirements are used to knock others out.
const CHAMPIONS: usize = 5;
const FEWEST_CONFIRMING: u32 = 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Meets,
    Unsure,
    Fails,
}

pub struct Entry {
    pub point: Point,
    pub standing: Standing,
}

pub struct Rules {
    effort: Effort,
    /// The number of replications at each stage.
    stages: Vec<u32>,
}

impl Rules {
    pub fn new(effort: Effort) -> Self {
        let most = effort.most_replications.max(effort.first_replications);
        let stages = std::iter::successors(Some(effort.first_replications), |&count| {
            (count < most).then(|| (2 * count).min(most))
        });
        Self { effort, stages: stages.collect() }
    }

    /// The two-sided level for each of `tests` one-sided tests.
    fn level(&self, tests: f64) -> f64 {
        (1.0 - 2.0 * (1.0 - self.effort.confidence) / tests).max(self.effort.confidence)
    }

    pub fn standing(&self, samples: &Samples, tests: f64) -> Standing {
        if samples.cost(u32::MAX) == f64::INFINITY || samples.backlog.is_some() {
            return Standing::Fails;
        }
        let margins = samples.margins();
        let judge = |margin: &crate::stats::Moments| match margin
            .interval(self.level(tests * margins.len() as f64))
        {
            Some(interval) if interval.low >= 0.0 => Standing::Meets,
            Some(interval) if interval.high >= 0.0 => Standing::Unsure,
            _ => Standing::Fails,
        };
        margins.iter().map(judge).max().unwrap_or(Standing::Meets)
    }

    /// The interval for how much more `samples` costs than `other`.
    fn excess(&self, samples: &Samples, other: &Samples, tests: f64) -> (f64, f64) {
        let interval = paired(&samples.costs(), &other.costs()).interval(self.level(tests));
        interval
            .map_or((f64::NEG_INFINITY, f64::INFINITY), |interval| (interval.low, interval.high))
    }

    /// Ranks candidates, the best first, and drops those that are surely out. If all fail, the nearest miss stays.
    fn sift<'t>(
        &self,
        points: &[Point],
        samples: impl Fn(&Point) -> &'t Samples,
        count: u32,
        tests: f64,
    ) -> Vec<Entry> {
        let entry = |point: &Point| {
            let (samples, standing) = (samples(point), self.standing(samples(point), tests));
            (
                (standing, samples.shortfall(), samples.cost(count)),
                Entry { point: point.clone(), standing },
            )
        };
        let mut ranked: Vec<_> = points.iter().map(entry).collect();
        ranked.sort_by(|(a, _), (b, _)| {
            a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.total_cmp(&b.2))
        });
        let mut kept: Vec<Entry> = Vec::new();
        for (_, entry) in ranked {
            let mut champions =
                kept.iter().take(CHAMPIONS).filter(|other| other.standing == Standing::Meets);
            let is_beaten = champions.any(|champion| {
                self.excess(samples(&entry.point), samples(&champion.point), tests).0 > 0.0
            });
            if kept.is_empty() || entry.standing != Standing::Fails && !is_beaten {
                kept.push(entry);
            }
        }
        kept
    }
}

/// The candidates that cannot be told from the best, which comes first.
pub fn race(candidates: &[Point], trials: &mut Trials, rules: &Rules) -> Result<Vec<Point>> {
    let mut survivors = candidates.to_vec();
    let tests = (rules.stages.len() * candidates.len()) as f64;
    for &count in &rules.stages {
        let cost: u64 = survivors.len() as u64 * u64::from(count / 2);
        if count > rules.effort.first_replications && trials.spent() + cost > rules.effort.budget {
            trials.is_cut_short = true;
            break;
        }
        trials.run(&survivors, count, false)?;
        let entries = rules.sift(&survivors, |point| trials.searched(point), count, tests);
        let Some((leader, others)) = entries.split_first() else { break };
        let best = trials.searched(&leader.point);
        let negligible = rules.effort.tolerance * best.cost(count).abs();
        let cannot_be_much_better = |other: &Entry| {
            rules.excess(trials.searched(&other.point), best, tests).0 >= -negligible
        };
        let is_settled =
            leader.standing != Standing::Unsure && others.iter().all(cannot_be_much_better);
        survivors = entries.into_iter().map(|entry| entry.point).collect();
        if is_settled {
            break;
        }
    }
    Ok(survivors)
}

/// Judges the contenders again on replications that played no part in choosing them.
pub fn confirm(contenders: &[Point], trials: &mut Trials, rules: &Rules) -> Result<Vec<Entry>> {
    let count = contenders
        .iter()
        .map(|point| trials.searched(point).len())
        .max()
        .unwrap_or(0)
        .max(FEWEST_CONFIRMING.min(rules.effort.most_replications));
    trials.run(contenders, count, true)?;
    Ok(rules.sift(contenders, |point| trials.confirming(point), count, contenders.len() as f64))
}
