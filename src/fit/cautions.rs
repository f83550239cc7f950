//! What a user should know before trusting a fit.

use super::candidate::{Candidate, FEWEST_VALUES};
use super::paste::MOST_LISTED;
use super::sample::runs;
use crate::text::rounded;

/// A pattern is reported when it is this many standard errors from none, and not trifling.
const SURE: f64 = 3.0;
const LEAST_CORRELATION: f64 = 0.05;

/// `in_order` is the data in the order in which they were observed.
pub fn of(ranked: &[Candidate], sorted: &[f64], mean: f64, in_order: &[f64]) -> Vec<String> {
    let n = sorted.len();
    if n > 1 && sorted[0] == sorted[n - 1] {
        return vec![format!("the data are constant: all {n} values are {}", rounded(sorted[0]))];
    }
    if n < FEWEST_VALUES {
        return vec![format!(
            "a fit needs {FEWEST_VALUES} values or more, so the data are offered as they are"
        )];
    }
    let few = (n < 30).then(|| format!("{n} values are too few to tell most families apart"));
    let negative = (sorted[0] < 0.0).then(|| {
        format!(
            "the least value is {}, so these fits can go below 0 and cannot be times",
            rounded(sorted[0])
        )
    });
    [
        verdict(ranked, n),
        other_mean(ranked, mean).filter(|_| sorted[0] >= 0.0),
        few,
        negative,
        zeros(sorted),
        ties(sorted),
        total(in_order),
        order(sorted, in_order),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn verdict(ranked: &[Candidate], n: usize) -> Option<String> {
    let Some(passing) = ranked.iter().find(|candidate| !candidate.is_rejected()) else {
        let large =
            "; with so many values the test sees even slight misfits, so look at the plot too";
        let large = if n > 10 * MOST_LISTED { large } else { "" };
        return Some(format!(
            "nothing fits, so `empirical`, which draws from the data, is ranked first{large}"
        ));
    };
    let best = &ranked[0];
    let (name, p) = (best.form.name(), rounded(best.p_value));
    if best.is_rejected() {
        let other = passing.form.name();
        return Some(format!(
            "`{name}` ranks first, but the test rejects it (p = {p}); it does not reject `{other}`"
        ));
    }
    (best.p_value < 0.05).then(|| format!("`{name}` ranks first, but fits poorly (p = {p})"))
}

/// Maximum likelihood keeps the mean only in some families, and queues are sensitive to it.
fn other_mean(ranked: &[Candidate], mean: f64) -> Option<String> {
    let best = ranked.first().filter(|_| !ranked.iter().all(Candidate::is_rejected))?;
    let (name, own) = (best.form.name(), best.distribution.mean());
    ((own / mean - 1.0).abs() > 0.02).then(|| {
        format!("the mean of `{name}` is {}, but the data's is {}", rounded(own), rounded(mean))
    })
}

fn zeros(sorted: &[f64]) -> Option<String> {
    let (zeros, n) = (sorted.partition_point(|&x| x <= 0.0), sorted.len());
    (sorted[0] == 0.0).then(|| {
        format!(
            "the data have zeros ({zeros} of {n}), which are taken as times too short to record; \
             leave them out if they are dummies"
        )
    })
}

fn ties(sorted: &[f64]) -> Option<String> {
    let (n, distinct, longest) =
        (sorted.len(), runs(sorted).count(), runs(sorted).max_by_key(|run| run.len())?);
    let heavy = 10 * longest.len() >= n || 2 * distinct <= n && 50 * longest.len() >= n;
    (heavy && longest.len() >= 4).then(|| {
        format!(
            "the data are heavily tied: {n} values have {distinct} different sizes, and {} occurs \
             {} times; the p-values are approximate",
            rounded(longest[0]),
            longest.len()
        )
    })
}

fn total(in_order: &[f64]) -> Option<String> {
    let (last, rest) = in_order.split_last()?;
    ((rest.iter().sum::<f64>() / last - 1.0).abs() < 1e-4)
        .then(|| "the last value is the sum of the others; if it is a total, remove it".into())
}

/// Trend and autocorrelation, on ranks, so that a long tail neither hides nor feigns them.
fn order(sorted: &[f64], in_order: &[f64]) -> Option<String> {
    let n = sorted.len() as f64;
    if n >= 10.0 && (in_order.is_sorted() || in_order.iter().rev().is_sorted()) {
        let caution = "the values are in order of size: either they trend, or they were sorted, \
                       which would hide a trend";
        return Some(caution.into());
    }
    let ranks = centred_ranks(in_order);
    let squares: f64 = ranks.iter().map(|rank| rank * rank).sum();
    let with_place: f64 = ranks.iter().enumerate().map(|(place, rank)| place as f64 * rank).sum();
    let trend = with_place / (squares * n * (n * n - 1.0) / 12.0).sqrt();
    let lagged = ranks.windows(2).map(|pair| pair[0] * pair[1]).sum::<f64>() / squares;
    let shows = |r: f64| r.abs() > LEAST_CORRELATION.max(SURE / n.sqrt());
    let direction = if trend > 0.0 { "upward" } else { "downward" };
    let found = [
        shows(trend)
            .then(|| format!("trend {direction} (rank correlation {trend:.2} with their order)")),
        shows(lagged)
            .then(|| format!("are autocorrelated ({lagged:.2} between neighbours' ranks)")),
    ];
    let found: Vec<String> = found.into_iter().flatten().collect();
    (!found.is_empty()).then(|| {
        format!(
            "the values {}; a model's draws are independent, and will not be like that",
            found.join(" and ")
        )
    })
}

/// Equal values share their mean rank.
fn centred_ranks(values: &[f64]) -> Vec<f64> {
    let mut by_size: Vec<(f64, usize)> = values.iter().copied().zip(0..).collect();
    by_size.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut ranks, mut below) = (vec![0.0; values.len()], 0);
    for run in by_size.chunk_by(|a, b| a.0 == b.0) {
        let rank = below as f64 + (run.len() as f64 - values.len() as f64) / 2.0;
        run.iter().for_each(|&(_, place)| ranks[place] = rank);
        below += run.len();
    }
    ranks
}
