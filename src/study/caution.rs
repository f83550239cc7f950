//! When a result should not be trusted.

use super::facts::{Facts, MOST_NAMED, Queue};
use super::layout::Layout;
use super::results::Results;
use super::signs::Signs;
use crate::stats::Moments;
use crate::text::{percent, rounded};

struct Judge<'a> {
    facts: &'a Facts,
    layout: &'a Layout,
    results: &'a Results,
    signs: Signs<'a>,
}

pub fn cautions(facts: &Facts, layout: &Layout, results: &Results, confidence: f64) -> Vec<String> {
    let judge = Judge { facts, layout, results, signs: Signs(&results.signs) };
    if results.failure.is_some() {
        return facts.standing.clone();
    }
    let foreseen = facts.overloads.iter().map(|(_, caution)| caution.clone());
    let seen = (0..facts.queues.len()).filter_map(|queue| judge.growth(queue));
    let growth: Vec<_> = foreseen.chain(seen).take(MOST_NAMED).collect();
    let short_warmup = judge.short_warmup().filter(|_| growth.is_empty());
    let others = [
        short_warmup,
        judge.standstill().or_else(|| judge.nothing_completed()),
        judge.unfinished(),
        judge.early_end(),
        judge.nothing_measured(),
        judge.wide_interval(confidence),
    ];
    facts
        .standing
        .iter()
        .cloned()
        .chain(growth)
        .chain(others.into_iter().flatten())
        .chain(results.remarks.iter().cloned())
        .collect()
}

impl Judge<'_> {
    fn figure(&self, element: &str, metric: &str) -> Option<Moments> {
        self.results
            .figures
            .get(self.layout.names().position(|names| names == [element, "all", metric])?)
    }

    fn system(&self, metric: &str) -> Option<f64> {
        self.figure("system", metric)?.mean()
    }

    fn could_settle(&self) -> bool {
        self.facts.is_endless && self.facts.is_steady
    }

    /// Steady growth makes the last quarter 7/3 of the second. Chance alone moves a queue by about the root of its arrivals.
    fn growth(&self, queue: usize) -> Option<String> {
        let [first, second, third, last] =
            self.signs.queue_quarters(queue).filter(|_| self.could_settle())?;
        if !(first < second && second < third && third < last && last > 1.0 + second) {
            return None;
        }
        let Queue { name, safe_load } = &self.facts.queues[queue];
        if self.facts.overloads.iter().any(|overload| overload.0 == *name) {
            return None;
        }
        let arrivals = self.figure(name, "entered").or(self.figure(name, "arrived"))?.mean()?;
        let least_ratio = 1.0 + 0.6 * (1.0 - self.facts.warmup / self.facts.until?);
        let by_chance = (arrivals / f64::from(self.results.replications)).sqrt();
        if !(last > least_ratio * second && last - second > 1.5 * by_chance) {
            return None;
        }
        let (first, last) = (rounded(first), rounded(last));
        let rise = format!("from {first} in the first quarter to {last} in the last");
        Some(match safe_load.map(percent) {
            Some(load) => format!(
                "the queue at `{name}` is still rising ({rise}), though its load of {load} is one \
                 that it can keep up with: the run is too short for long-run figures"
            ),
            None => format!(
                "the queue at `{name}` grows without end ({rise}): there is no steady state, \
                 and the figures depend on the length of the run"
            ),
        })
    }

    fn short_warmup(&self) -> Option<String> {
        let rise = self.signs.rise().filter(|rise| {
            self.facts.is_endless && self.facts.halves_are_alike && rise.count() >= 5
        })?;
        let (bias, wip) = (rise.mean()?, self.system("wip_mean")?);
        let is_biased = bias.abs() > 0.02 * wip && rise.interval(0.995)?.half_width() < bias.abs();
        let excess = (100.0 * bias.abs() / wip).round();
        let way = if bias > 0.0 { "more" } else { "fewer" };
        is_biased.then(|| {
            format!(
                "the warm-up is too short for long-run figures: the second half of the run holds \
                 {excess} % {way} entities than the whole; use `--warmup auto`, or run for longer"
            )
        })
    }

    /// Starvation, or a deadlock that the engine's search could not be sure of.
    fn standstill(&self) -> Option<String> {
        let share = self.signs.standstills().filter(|&share| share > 0.0 && self.could_settle())?;
        let when = if share < 1.0 {
            format!(" of {} of the replications", percent(share))
        } else {
            " of the run".to_owned()
        };
        Some(format!(
            "entities were inside but none completed in the second half{when}; unless the run is too short for them, they are stuck: look for resources that are never free together, or work that always restarts"
        ))
    }

    fn nothing_completed(&self) -> Option<String> {
        let until = rounded(self.facts.until.filter(|_| self.facts.is_endless)?);
        let has_none = |metric| self.system(metric).is_none_or(|count| count == 0.0);
        ["completed", "lost", "scrapped"].into_iter().all(has_none).then(|| {
            format!("no entity left before the run ended at time {until}; is it too short, or does `until` lack a unit?")
        })
    }

    fn unfinished(&self) -> Option<String> {
        let inside = self.system("inside")?;
        let ways_out = ["completed", "lost", "scrapped", "consumed"];
        let left: f64 = ways_out.iter().filter_map(|way| self.system(way)).sum();
        let share = inside / (inside + left);
        (share > 0.1 && inside > 3.0).then(|| {
            format!(
                "{:.0} % of the entities are still inside at the end, unfinished, \
                 and the times in system leave them out",
                100.0 * share
            )
        })
    }

    fn early_end(&self) -> Option<String> {
        let (until, last_arrival) = (self.facts.until?, self.signs.last_arrival()?);
        let [.., last_quarter] = self
            .signs
            .system_quarters()
            .filter(|_| !self.facts.is_endless && !self.facts.outlasts_run)?;
        let measured_share = (last_arrival - self.facts.warmup) / (until - self.facts.warmup);
        (measured_share < 0.5 && (self.facts.is_timed || last_quarter < 1e-9)).then(|| {
            let (last_arrival, until) = (rounded(last_arrival), rounded(until));
            format!(
                "arrivals stop at about time {last_arrival}, long before the run does at {until}, \
                 which dilutes every figure over time; drop `until`, or give the schedule \
                 `repeat = true`"
            )
        })
    }

    fn nothing_measured(&self) -> Option<String> {
        (self.facts.warmup > 0.0 && self.system("end_time")? <= self.facts.warmup).then(|| {
            "the model was empty before the warm-up ended, so nothing was measured".to_owned()
        })
    }

    fn wide_interval(&self, confidence: f64) -> Option<String> {
        let time = self.figure("system", "time_mean")?;
        let share = time.interval(confidence)?.half_width() / time.mean()?;
        (share > 0.15).then(|| {
            format!(
                "the intervals are too wide to use: `system.time_mean` is known only to ±{:.0} %; \
                 raise `-n`, or use `--precision 5%`",
                100.0 * share
            )
        })
    }
}
