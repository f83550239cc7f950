//! How fast each source brings entities.

use std::ops::Range;

use super::hours::{open_share, open_share_in};
use super::lanes::Lanes;
use super::means::Means;
use super::network::Network;
use crate::expr::Expr;
use crate::model::{Arrivals, ElementId, Schedule, Source};

/// While it acts. `None` if it has no rate of its own: its entities come on demand, or all at once.
pub fn rate(source: &Source, means: &Means) -> Option<Lanes> {
    let arrivals = match &source.arrivals {
        Arrivals::Listed(table) => {
            let span = table.times.last()? - table.times.first()?;
            (span > 0.0).then(|| Lanes::exactly((table.times.len() - 1) as f64 / span))?
        }
        arrivals => {
            let blocks = arrivals.schedule().map_or(1, |schedule| schedule.amounts.len());
            timed_rate(source, means, open_share(means.model, &source.calendar), |_| {
                1.0 / blocks as f64
            })?
        }
    };
    Some(arrivals * batch(source, means))
}

fn batch(source: &Source, means: &Means) -> Lanes {
    source.batch.as_ref().map_or(Lanes::ONE, |batch| means.amount(batch, 0))
}

/// Of arrivals by `every` or by a schedule, given the shares of the time that are open and in each block.
fn timed_rate(
    source: &Source,
    means: &Means,
    open: f64,
    share_of_block: impl Fn(usize) -> f64,
) -> Option<Lanes> {
    let of_blocks = |schedule: &Schedule| {
        let (mut mean, mut peak) = (Lanes::ZERO, 0.0);
        for (block, amount) in schedule.amounts.iter().enumerate() {
            let (amount, share) = (means.amount(amount, 0), share_of_block(block));
            mean += amount * share;
            peak = if share > 0.0 { amount.likely().max(peak) } else { peak };
        }
        mean.peaking_at(peak)
    };
    Some(match &source.arrivals {
        Arrivals::Every(gap) => match means.of(gap, 0) {
            Some(gap) if gap.value <= 0.0 => return None,
            Some(gap) => {
                (Lanes::exactly(open).peaking_at(1.0) * (1.0 / gap.value)).random_if(gap.is_random)
            }
            None => Lanes::UNKNOWN,
        },
        Arrivals::Counts(schedule, _) => of_blocks(schedule) * (1.0 / schedule.block),
        Arrivals::Rates { schedule, per } => {
            let rate = (of_blocks(schedule) * (1.0 / per)).random_if(true);
            // The calendar may close over the busy blocks or over the quiet ones.
            let bounds = Lanes::between(0.0, open, 1.0).peaking_at(1.0);
            if open < 1.0 { rate * bounds } else { rate }
        }
        Arrivals::Listed(_) | Arrivals::Saturated | Arrivals::Population(_) => return None,
    })
}

pub fn is_on_demand(source: &Source) -> bool {
    matches!(source.arrivals, Arrivals::Saturated | Arrivals::Population(_))
}

fn mean(value: &Option<Expr>, means: &Means) -> Option<f64> {
    Some(means.of(value.as_ref()?, 0)?.value)
}

/// It acts all through the measured part of the run, which sees the whole of any schedule.
pub fn is_steady(source: &Source, measured: &Range<f64>) -> bool {
    let is_early = |start: &Expr| start.constant().is_some_and(|start| start <= measured.start);
    source.is_endless()
        && source.start.as_ref().is_none_or(is_early)
        && source.arrivals.schedule().is_none_or(|it| it.length() <= measured.end - measured.start)
}

/// Its mean rate over the measured part of the run. `pace` is its rate while it acts.
pub fn rate_in(measured: &Range<f64>, source: &Source, pace: Lanes, means: &Means) -> Lanes {
    if is_steady(source, measured) {
        return pace;
    }
    let start = mean(&source.start, means).unwrap_or(0.0);
    let stop = mean(&source.stop, means).unwrap_or(f64::INFINITY);
    // A run with no warm-up counts what comes at time 0 too.
    let warmup = if measured.start > 0.0 { measured.start } else { f64::NEG_INFINITY };
    let brought = |after: f64, until: f64| {
        let (from, to) = (after.max(start), until.min(stop));
        if let Arrivals::Listed(table) = &source.arrivals {
            let counts = |&&time: &&f64| time > after && (start..=to).contains(&time);
            let count = table.times.iter().filter(counts).count();
            return (batch(source, means) * count as f64).peaking_at(0.0);
        }
        let share_of_block = |block: usize| {
            let Some(schedule) = source.arrivals.schedule() else { return 1.0 };
            let time_in_block = |time: f64| {
                let cycles = if schedule.repeat { (time / schedule.length()).floor() } else { 0.0 };
                let into = time - cycles * schedule.length() - block as f64 * schedule.block;
                cycles * schedule.block + into.clamp(0.0, schedule.block)
            };
            (time_in_block(to - start) - time_in_block(from - start)) / (to - from)
        };
        let is_at_once = !is_on_demand(source) && rate(source, means).is_none();
        match from < to {
            _ if is_at_once && after < start && start <= to => Lanes::exactly(f64::INFINITY),
            true if is_on_demand(source) => pace * (to - from),
            true => {
                let open = open_share_in(&source.calendar, from..to);
                let rate = timed_rate(source, means, open, share_of_block).unwrap_or_default();
                rate * batch(source, means) * (to - from)
            }
            false => Lanes::ZERO,
        }
    };
    let mut count = brought(warmup, measured.end);
    let stretch = measured.end.min(stop) - measured.start.max(start);
    let peak = if is_on_demand(source) { pace.peak() } else { count.peak() / stretch };
    if let Some(limit) = mean(&source.limit, means) {
        let before = brought(f64::NEG_INFINITY, warmup);
        let left = |before: f64| (limit - before).max(0.0);
        let left = Lanes::between(left(before.most()), left(before.likely()), left(before.least()));
        count = count.zip(left, f64::min);
    }
    let length = measured.end - measured.start;
    let mut mean_rate = count * (1.0 / length);
    let is_fixed = |bound: &Expr| means.of(bound, 0).is_some_and(|bound| !bound.is_random);
    if ![&source.start, &source.stop, &source.limit].into_iter().flatten().all(is_fixed) {
        mean_rate = Lanes::between(0.0, mean_rate.likely(), f64::INFINITY);
    }
    let peak = match &source.arrivals {
        _ if mean_rate.likely() == 0.0 => 0.0,
        Arrivals::Listed(_) => rate(source, means).map_or(0.0, |rate| rate.peak()),
        _ => Some(peak).filter(|peak| peak.is_finite()).unwrap_or(0.0),
    };
    mean_rate.peaking_at(peak.max(mean_rate.likely()))
}

/// Of the blocks of a schedule that are busier than its mean: how far they are on the way from that
/// to its peak, and how long they last. Then the schedule's own length.
pub fn rush(source: &Source, means: &Means) -> Option<(f64, f64, f64)> {
    let schedule = source.arrivals.schedule()?;
    let amounts = || schedule.amounts.iter().map(|amount| means.amount(amount, 0).likely());
    let mean = amounts().sum::<f64>() / schedule.amounts.len() as f64;
    let excesses = || amounts().map(|amount| amount - mean).filter(|&excess| excess > 1e-9 * mean);
    let (blocks, peak) = (excesses().count() as f64, excesses().reduce(f64::max)?);
    Some((excesses().sum::<f64>() / blocks / peak, blocks * schedule.block, schedule.length()))
}

/// How many entities a source keeps in the model, if that number is fixed.
pub fn population(network: &Network, id: ElementId, source: &Source) -> Option<f64> {
    let means = &network.means;
    let circulates = network.loops.iter().any(|closed| closed.source == id);
    match &source.arrivals {
        Arrivals::Population(size) => Some(means.of(size, 0)?.value),
        _ if !circulates => None,
        Arrivals::Listed(table) => Some(table.times.len() as f64 * batch(source, means).likely()),
        _ => mean(&source.limit, means),
    }
    .filter(|&population| population > 0.0 && population.is_finite())
}

/// Why a source's rate is in doubt, if it is.
pub fn reason(source: &Source, has_rate: bool) -> &'static str {
    match source.arrivals {
        Arrivals::Saturated => "is saturated, so the model sets its own pace",
        Arrivals::Population(_) => "keeps a fixed population, so the model sets its own pace",
        _ if !has_rate => "brings all its entities at once, so the model sets its own pace",
        _ => "has a rate that only a run can tell",
    }
}

/// About when a source that brings `rate` entities in each unit of time begins and ends.
pub fn span(source: &Source, rate: f64, means: &Means) -> Range<f64> {
    let start = mean(&source.start, means).unwrap_or(0.0);
    let (first, own_end) = match &source.arrivals {
        // Listed times count from 0, and a schedule's blocks from the start.
        Arrivals::Listed(table) => (table.times.first().copied(), table.times.last().copied()),
        arrivals => {
            (None, arrivals.schedule().filter(|it| !it.repeat).map(|it| start + it.length()))
        }
    };
    let at_limit = mean(&source.limit, means).map(|limit| start + limit / rate);
    let ends = [own_end, at_limit, mean(&source.stop, means)].into_iter().flatten();
    first.unwrap_or(start).max(start)..ends.fold(f64::INFINITY, f64::min)
}
