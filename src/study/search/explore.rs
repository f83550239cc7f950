//! Looking through a space that is too large to list, by pattern search from several starts.
//!
//! On common random numbers a few replications make a surface smooth enough to walk down.

use anyhow::{Result, ensure};

use super::space::scattered;
use super::{Effort, Point, Space, Trials};

const STARTS: usize = 3;
const PROMISING: usize = 20;

/// The best points found, and the neighbours of the very best.
pub fn promising(space: &Space, trials: &mut Trials, effort: Effort) -> Result<Vec<Point>> {
    let count = effort.first_replications.div_ceil(2).max(2);
    let score = |trials: &Trials, point: &Point| {
        (trials.searched(point).shortfall(), trials.searched(point).cost(count))
    };
    let rank = |trials: &Trials, points: &mut Vec<Point>| {
        let mut scored: Vec<_> =
            points.drain(..).map(|point| (score(trials, &point), point)).collect();
        scored.sort_by(|(a, _), (b, _)| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        points.extend(scored.into_iter().map(|(_, point)| point));
    };

    let starts = starts(space);
    ensure!(
        !starts.is_empty(),
        "no combination of the settings was found that meets the requirements on them; widen `--vary`, or loosen `--require`"
    );
    for mut here in starts {
        for stride in space.strides() {
            // Half the budget is kept for telling the best apart.
            while trials.tried().next().is_none() || trials.spent() < effort.budget / 2 {
                let mut around = [vec![here.clone()], space.neighbours(&here, stride)].concat();
                trials.run(&around, count, false)?;
                rank(trials, &mut around);
                if std::mem::replace(&mut here, around.swap_remove(0)) == here {
                    break;
                }
            }
        }
    }
    trials.is_cut_short = trials.spent() >= effort.budget / 2;

    let mut best: Vec<Point> = trials.tried().cloned().collect();
    rank(trials, &mut best);
    best.truncate(PROMISING);
    let around: Vec<_> =
        space.neighbours(&best[0], 1).into_iter().filter(|point| !best.contains(point)).collect();
    Ok([best, around].concat())
}

/// Scattered points, each moved to where the conditions allow.
fn starts(space: &Space) -> Vec<Point> {
    scattered(space.design).filter_map(|point| space.repair(point)).take(STARTS).collect()
}
