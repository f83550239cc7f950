//! Finding the best settings.
//!
//! A small space is listed, and a large one explored for its most promising candidates. Either way,
//! [`select`] then spends replications on the contenders, and the result is confirmed on fresh ones.

mod explore;
mod goal;
mod samples;
mod select;
mod space;
mod steady;
mod trials;

pub use goal::{Goal, Wish};
pub use space::{Point, Space, representative, spread};
pub use trials::{Bench, Trials};

use anyhow::{Result, bail};

use super::estimate::Estimate;
use samples::Samples;
use select::{Entry, Rules, Standing};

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

/// A combination of settings, and what its replications gave.
pub struct Candidate {
    pub point: Point,
    /// The objective, then what each requirement is about.
    pub estimates: Vec<Estimate>,
    pub replications: u32,
    pub meets_on_average: bool,
}

impl Candidate {
    fn new(goal: &Goal, point: &Point, samples: &Samples) -> Self {
        Self {
            point: point.clone(),
            estimates: samples.estimates(goal),
            replications: samples.len(),
            meets_on_average: samples.shortfall() == 0.0,
        }
    }
}

pub struct Findings {
    /// The winner first, each from the confirming replications.
    pub finalists: Vec<Candidate>,
    /// The first finalist is only the nearest miss.
    pub is_unmet: bool,
    /// Each candidate as the search saw it.
    pub tried: Vec<Candidate>,
    was_listed: bool,
    /// How many of those could not win, for having no steady state.
    unsteady: usize,
    /// In all.
    pub replications: u64,
    pub cautions: Vec<String>,
}

impl Findings {
    /// "tried all 26 candidates, in 700 replications"
    pub fn work_done(&self) -> String {
        let how = if self.was_listed { "tried all" } else { "searched among" };
        let unsteady = match self.unsteady {
            0 => String::new(),
            count => format!(", and left out {count} with no steady state"),
        };
        format!(
            "{how} {} candidates, in {} replications{unsteady}",
            self.tried.len(),
            self.replications
        )
    }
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

    if trials.waive_steady_state() {
        return optimize(space, trials, effort);
    }

    let mut confirmed = confirm_or_race_again(candidates, contenders, trials, &rules)?;
    let is_unmet = fails(&confirmed);
    confirmed.truncate(if is_unmet { 1 } else { MOST_SHOWN });
    let finalist =
        |entry: &Entry| Candidate::new(space.goal, &entry.point, trials.confirming(&entry.point));
    Ok(Findings {
        finalists: confirmed.iter().map(finalist).collect(),
        is_unmet,
        tried: trials
            .tried()
            .map(|point| Candidate::new(space.goal, point, trials.searched(point)))
            .collect(),
        was_listed,
        unsteady: trials.tried().filter(|point| trials.searched(point).backlog.is_some()).count(),
        replications: trials.spent(),
        cautions: cautions(&confirmed, trials),
    })
}

fn fails(confirmed: &[Entry]) -> bool {
    confirmed.first().is_none_or(|first| first.standing == Standing::Fails)
}

/// Contenders that were only lucky to meet the requirements are struck out, and the rest race again.
fn confirm_or_race_again(
    mut candidates: Vec<Point>,
    mut contenders: Vec<Point>,
    trials: &mut Trials,
    rules: &Rules,
) -> Result<Vec<Entry>> {
    loop {
        contenders.truncate(MOST_SHOWN);
        let confirmed = select::confirm(&contenders, trials, rules)?;
        if !fails(&confirmed) {
            return Ok(confirmed);
        }
        candidates.retain(|point| !contenders.contains(point));
        contenders = select::race(&candidates, trials, rules)?;
        let is_hopeless = |best| rules.standing(trials.searched(best), 1.0) == Standing::Fails;
        if contenders.first().is_none_or(is_hopeless) {
            return Ok(confirmed);
        }
    }
}

fn cautions(confirmed: &[Entry], trials: &Trials) -> Vec<String> {
    const UNSURE: &str = "the first row is too close to a requirement's limit to be sure that it \
        meets it; run for longer, or raise `--max-replications`";
    const CUT_SHORT: &str =
        "the search stopped at its `--budget`; a larger one may tell more candidates apart";
    let is_unsure = confirmed.first().is_some_and(|first| first.standing == Standing::Unsure);
    let mut cautions = trials.cautions();
    cautions.extend(
        confirmed.first().into_iter().flat_map(|first| trials.confirming(&first.point).cautions()),
    );
    cautions.extend(is_unsure.then(|| UNSURE.to_owned()));
    cautions.extend(trials.is_cut_short.then(|| CUT_SHORT.to_owned()));
    cautions
}
