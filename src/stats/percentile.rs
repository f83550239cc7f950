//! A percentile of several independent groups' durations together, with its interval.
//!
//! Durations within a group may depend on one another, so the interval comes from how the groups
//! differ in the share that lasts beyond the percentile. That is turned back into times (Woodruff).

use super::durations::{Durations, Stretch, rank_of};
use super::histogram::bin_edges;
use super::tally::Place;
use super::{Moments, number};

#[derive(Clone, Debug, Default)]
pub struct Percentile {
    /// `None` if there are no durations, or too few have ended.
    pub value: Option<f64>,
    /// If too few have ended, this is the time that the percentile is over.
    pub low: Option<f64>,
    /// `None` if too few lie beyond to tell.
    pub high: Option<f64>,
    /// For each group, a difference from the value. They vary as independent estimates of it would.
    pub deviations: Vec<f64>,
}

/// `own` are some of the groups' own percentiles, which show a value that many durations share.
pub fn pool(groups: &[Durations], own: &[f64], percent: u64, confidence: f64) -> Percentile {
    let mut all = Durations::default();
    groups.iter().for_each(|group| all.merge(group));
    let share = 1.0 - number(percent) / 100.0;
    let edges = all.edges();
    let (curve, count) = (all.stretches(&edges), number(all.ended.count()));
    let influences_at = |time: f64| influences(groups, &all, &edges, time);
    let mut tally = all.ended.clone();
    let mut locate = |share: f64| {
        let place = tally.locate(rank_of(&curve, share)?)?;
        Some(shared_value(place, own).map_or(place, Place::exactly))
    };
    let Some(middle) = locate(share) else {
        let oldest = all.unfinished().filter(|_| !all.never_end()).map(|it| it.max);
        return Percentile { low: oldest, ..Percentile::default() };
    };

    let Some([before, after]) = influences_at(middle.value) else {
        return Percentile { value: Some(middle.value), ..Percentile::default() };
    };
    // The true share that is left may be so many times the one seen.
    let ratios = |influences: &[f64]| {
        let interval = Moments::of(influences).interval(confidence).expect("there are two groups");
        (libm::exp(interval.low).max(share), 1.0 + interval.high.max(0.0))
    };
    let (least, most) = (ratios(&before).0, ratios(&after).1);
    let low = locate(share / least.min(1.0)).map_or(middle.low, |place| place.low);

    // Fewer groups reach further out, so the ratio is taken again where the limit falls.
    let (mut ratio, mut limit) = (most, locate(share / most));
    while let Some([further, _]) = limit.and_then(|place| influences_at(place.value))
        && let (_, wider) = ratios(&further)
        && wider > 1.01 * ratio
    {
        ratio = wider;
        limit = locate(share / ratio);
    }
    // How many independent durations would fix a share as well. The few in the tail may hide how
    // much they depend on one another, so the median has a say too, and three count as one at most.
    let worth = |influences: &[f64], share: f64| {
        let error = Moments::of(influences).standard_error().unwrap_or(0.0);
        (1.0 - share) / (share * error * error)
    };
    let at_median = locate(0.5).and_then(|median| influences_at(median.value));
    // Few groups may agree by luck.
    let trust = (groups.len() as f64 / 16.0).min(1.5);
    let at_median = at_median.map_or(count, |[_, after]| trust * worth(&after, 0.5));
    let independent = worth(&after, share).min(at_median).min(count / 3.0);
    let enough_beyond = libm::pow(1.0 - share, independent) < (1.0 - confidence) / 2.0;
    let high = limit.filter(|_| enough_beyond).map(|place| place.high);

    let highest = high.or(all.ended.max()).unwrap_or(middle.high);
    let slope = if most > least { (highest - low) / (most - least) } else { 0.0 };
    let deviations = after.iter().map(|excess| excess * slope).collect();
    Percentile { value: Some(middle.value), low: Some(low), high, deviations }
}

/// Each group's influence on the share that is left before a time's bin, and after it.
/// `None` without two groups to compare.
fn influences(
    groups: &[Durations],
    all: &Durations,
    edges: &[f64],
    time: f64,
) -> Option<[Vec<f64>; 2]> {
    let (around, mut edges) = (bin_edges(time), edges.to_vec());
    edges.extend(around);
    edges.sort_unstable_by(f64::total_cmp);
    edges.dedup();
    let pooled = all.stretches(&edges);
    let ends = around.map(|edge| edges.partition_point(|&other| other <= edge));
    let of_each = groups.iter().map(|group| {
        let own = group.stretches(&edges);
        ends.map(|end| groups.len() as f64 * influence(&own[..end], &pooled[..end]))
    });
    let (before, after): (Vec<_>, Vec<_>) = of_each.map(|[before, after]| (before, after)).unzip();
    // Nothing is left after the bin if it is the last.
    let after = if after.iter().all(|it| it.is_finite()) { after } else { before.clone() };
    (groups.len() > 1).then_some([before, after])
}

/// By what part of itself the share left after some stretches grows with a group's weight.
fn influence(own: &[Stretch], pooled: &[Stretch]) -> f64 {
    let of_stretch = |(own, all): (&Stretch, &Stretch)| {
        (own.at_risk - own.ended) / (all.at_risk - all.ended) - own.at_risk / all.at_risk
    };
    own.iter().zip(pooled).filter(|(_, all)| all.ended > 0.0).map(of_stretch).sum()
}

/// A value in the range on which two of the groups agree, but for rounding.
fn shared_value(place: Place, own: &[f64]) -> Option<f64> {
    let within = own.iter().copied().filter(|value| (place.low..=place.high).contains(value));
    let is_shared = |&value: &f64| {
        within.clone().filter(|other| (other - value).abs() <= 1e-9 * value.abs()).count() > 1
    };
    within.clone().find(is_shared).filter(|_| place.low < place.high)
}
