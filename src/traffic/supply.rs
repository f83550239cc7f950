//! How fast each source brings entities.

use super::hours::open_share;
use super::lanes::Lanes;
use super::means::Means;
use crate::expr::Expr;
use crate::model::{Arrivals, Schedule, Source};

/// `None` if it has no rate of its own: its entities come on demand, or all at once.
pub fn rate(source: &Source, means: &Means) -> Option<Lanes> {
    let open = open_share(means.model, &source.calendar);
    let while_open = Lanes::exactly(open).peaking_at(1.0);
    let of_blocks = |schedule: &Schedule| {
        let amounts = schedule.amounts.iter().map(|amount| means.amount(amount, 0));
        let peak = amounts.clone().map(|amount| amount.likely()).fold(0.0, f64::max);
        let sum = amounts.fold(Lanes::ZERO, |sum, amount| sum + amount);
        (sum * (1.0 / schedule.amounts.len() as f64)).peaking_at(peak)
    };
    let arrivals = match &source.arrivals {
        Arrivals::Every(gap) => match means.of(gap, 0) {
            Some(gap) if gap.value <= 0.0 => return None,
            Some(gap) => (while_open * (1.0 / gap.value)).random_if(gap.is_random),
            None => Lanes::UNKNOWN,
        },
        Arrivals::Listed(table) => {
            let span = table.times.last()? - table.times.first()?;
            (span > 0.0).then(|| Lanes::exactly((table.times.len() - 1) as f64 / span))?
        }
        Arrivals::Counts(schedule, _) => of_blocks(schedule) * (1.0 / schedule.block),
        Arrivals::Rates { schedule, per } => {
            let rate = (of_blocks(schedule) * (1.0 / per)).random_if(true);
            // The calendar may close over the busy blocks or over the quiet ones.
            let bounds = Lanes::between(0.0, open, 1.0).peaking_at(1.0);
            if open < 1.0 { rate * bounds } else { rate }
        }
        Arrivals::Saturated | Arrivals::Population(_) => return None,
    };
    Some(arrivals * source.batch.as_ref().map_or(Lanes::ONE, |batch| means.amount(batch, 0)))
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

/// About when a source that brings `rate` entities in each unit of time will have ended.
pub fn end(source: &Source, rate: f64, means: &Means) -> f64 {
    let value = |value: &Option<Expr>| Some(means.of(value.as_ref()?, 0)?.value);
    let start = value(&source.start).unwrap_or(0.0);
    let own = match &source.arrivals {
        // Listed times count from 0, and a schedule's blocks from the start.
        Arrivals::Listed(table) => table.times.last().copied().filter(|&last| last > 0.0),
        arrivals => arrivals.schedule().filter(|it| !it.repeat).map(|it| start + it.length()),
    };
    let at_limit = value(&source.limit).map(|limit| start + limit / rate);
    [own, at_limit, value(&source.stop)].into_iter().flatten().fold(f64::INFINITY, f64::min)
}
