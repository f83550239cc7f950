//! Finding the best settings.
//!
//! A small space is listed, and a large one explored for its most promising candidates. Either way,
//! [`select`] then spends replications on the contenders, and the result is confirmed on fresh ones.

mod explore;
mod goal;
mod select;
mod space;
mod trials;

pub use goal::{Goal, Wish};
pub use space::{Point, Space};
pub use trials::{Bench, Trials};

use anyhow::{Result, bail};

use crate::stats::Spread;
use select::{Rules, Standing};

/// More candidates than this are explored, not listed.
const MOST_LISTED: usize = 200;
const MOST_SHOWN: usize = 10;
/// The winner and its neighbours race again, so long as that finds a new winner, this many times.
const MOST_RACES: usize = 5;

#[derive(Clone, Copy, serde::Serialize)]
pub struct Effort {
    /// For each candidate.
    pub first_replications: u32,
    pub most_replications: u32,
    /// In all, roughly.
    pub budget: u64,
    /// Differences below this share of the objective do not matter.
    pub tolerance: f64,
    pub confidence: f64,
}

pub struct Finalist {
    pub point: Point,
    /// The objective, then what each requirement is about, from the confirming replications.
    pub estimates: Vec<Spread>,
    pub replications: u32,
}

pub struct Findings {
    /// The winner first.
    pub finalists: Vec<Finalist>,
    /// The first finalist is only the nearest miss.
    pub is_unmet: bool,
    pub was_listed: bool,
    /// How many were run, and how often in all.
    pub candidates: usize,
    pub replications: u64,
    /// Each candidate as the search saw it, and whether it met the requirements on average.
    pub tried: Vec<(Finalist, bool)>,
    pub cautions: Vec<String>,
}

pub fn optimize(space: &Space, trials: &mut Trials, effort: Effort) -> Result<Findings> {
    let rules = Rules::new(effort);
    let listed = space.list(MOST_LISTED);
    let was_listed = listed.is_some();
    let mut candidates = match listed {
        Some(points) if points.is_empty() => bail!(
            "the requirements rule out every combination of the settings; widen `--vary`, or loosen `--require`"
        ),
        Some(points) => {
            points.iter().try_for_each(|point| space.load(point).map(drop))?;
            points
        }
        None => explore::promising(space, trials, effort)?,
    };
    let mut contenders = select::race(&candidates, trials, &rules)?;
    for _ in (1..MOST_RACES).filter(|_| !was_listed) {
        let fresh: Vec<_> = contenders
            .iter()
            .take(1)
            .flat_map(|winner| space.neighbours(winner, 1))
            .filter(|point| !candidates.contains(point))
            .collect();
        if fresh.is_empty() || trials.spent() > effort.budget {
            break;
        }
        candidates.extend(fresh);
        contenders = select::race(&candidates, trials, &rules)?;
    }

    // A winner that was only lucky to meet the requirements is struck out, and the rest race again.
    loop {
        contenders.truncate(MOST_SHOWN);
        let confirmed = select::confirm(&contenders, trials, &rules)?;
        let is_unmet = confirmed.first().is_none_or(|first| first.standing == Standing::Fails);
        candidates.retain(|point| !contenders.contains(point));
        let others = if is_unmet { select::race(&candidates, trials, &rules)? } else { Vec::new() };
        if others
            .first()
            .is_some_and(|first| rules.standing(trials.searched(first), 1.0) != Standing::Fails)
        {
            contenders = others;
            continue;
        }
        let mut cautions = trials.cautions();
        if confirmed.first().is_some_and(|first| first.standing == Standing::Unsure) {
            cautions.push("the first row is too close to a requirement's limit to be sure that it meets it; run for longer, or raise `--max-replications`".to_owned());
        }
        if trials.is_cut_short {
            cautions.push(
                "the search stopped at its `--budget`; a larger one may tell more candidates apart"
                    .to_owned(),
            );
        }
        let shown = confirmed.into_iter().take(if is_unmet { 1 } else { MOST_SHOWN });
        let finalists = shown.map(|entry| {
            let samples = trials.confirming(&entry.point);
            Finalist {
                estimates: samples.estimates(),
                replications: samples.len(),
                point: entry.point,
            }
        });
        let tried = trials.tried().map(|point| {
            let samples = trials.searched(point);
            let (estimates, replications) = (samples.estimates(), samples.len());
            (Finalist { point: point.clone(), estimates, replications }, samples.shortfall() == 0.0)
        });
        return Ok(Findings {
            tried: tried.collect(),
            finalists: finalists.collect(),
            is_unmet,
            was_listed,
            candidates: trials.tried().count(),
            replications: trials.spent(),
            cautions,
        });
    }
}
