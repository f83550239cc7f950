//! When a result should not be trusted.

use super::estimate::Evidence;
use super::facts::{MOST_NAMED, Queue};
use super::signs::{Signs, Standstill};
use crate::text::{self, percent, rounded};

pub fn cautions(evidence: Evidence) -> Vec<String> {
    let Evidence { facts, results, .. } = evidence;
    if results.failure.is_some() {
        return facts.standing.clone();
    }
    let foreseen = facts.overloads.iter().map(|(_, caution)| caution.clone());
    let seen = (0..facts.queues.len()).filter_map(|queue| evidence.growth(queue));
    let growth: Vec<_> = foreseen.chain(seen).take(MOST_NAMED).collect();
    let short_warmup = evidence.short_warmup().filter(|_| growth.is_empty());
    let others = [
        short_warmup,
        evidence
            .standstill()
            .or_else(|| evidence.nothing_leaves())
            .or_else(|| evidence.nothing_completed()),
        evidence.unfinished(),
        evidence.early_end(),
        evidence.nothing_measured(),
        results.doubt.clone().or_else(|| evidence.wide_interval()),
    ];
    let mut cautions = [facts.standing.clone(), growth].concat();
    cautions.extend(others.into_iter().flatten().chain(results.remarks.iter().cloned()));
    cautions.extend(evidence.open_ended_percentile());
    cautions.extend(evidence.unvaried_figure().filter(|it| !results.remarks.contains(it)));
    cautions
}

/// Why a figure that chance could move has no interval.
pub(super) fn unvaried(path: &str, value: f64, count: u32) -> String {
    format!(
        "`{path}` has no interval: it is {} in all {count} replications, which cannot show how far \
         chance might move it",
        rounded(value)
    )
}

impl Evidence<'_> {
    fn signs(&self) -> Signs<'_> {
        Signs(&self.results.signs)
    }

    fn system(&self, metric: &str) -> Option<f64> {
        self.mean("system", metric)
    }

    /// Whether a queue grows without end, in a run that stands for the long run.
    pub(super) fn has_no_steady_state(&self) -> bool {
        let grows = |(index, queue): (usize, &Queue)| {
            queue.safe_load.is_none() && self.growth(index).is_some()
        };
        !self.facts.is_one_day
            && (self.facts.is_overloaded() || self.facts.queues.iter().enumerate().any(grows))
    }

    fn could_settle(&self) -> bool {
        self.facts.is_endless && self.facts.is_steady
    }

    /// Steady growth makes the last quarter 7/3 of the second. Chance alone moves a queue by about the root of its arrivals.
    fn growth(&self, queue: usize) -> Option<String> {
        let [first, second, third, last] =
            self.signs().queue_quarters(queue).filter(|_| self.could_settle())?;
        if !(first < second && second < third && third < last && last > 1.0 + second) {
            return None;
        }
        let Queue { name, safe_load } = &self.facts.queues[queue];
        if self.facts.overloads.iter().any(|overload| overload.0 == *name) {
            return None;
        }
        let arrivals = self.mean(name, "entered").or(self.mean(name, "arrived"))?;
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
        let rise = self.signs().rise().filter(|rise| {
            let is_long_run = self.facts.is_endless && !self.facts.is_one_day;
            is_long_run && self.facts.halves_are_alike && rise.count() >= 5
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
    pub fn standstill(&self) -> Option<String> {
        let (length, runs) =
            (self.facts.until? - self.facts.warmup, f64::from(self.results.replications));
        let share = |element, kind| {
            self.signs().standstills_at(self.facts.queues.len(), element, kind) / runs
        };
        let mut most: f64 = 0.0;
        let is_still = |&(element, _): &(usize, &str)| {
            // A stretch that is shorter than a cycle of shifts may all be closed.
            let spans = |quarters: f64| length * quarters / 4.0 >= self.facts.cycle;
            let long = share(
                element,
                if spans(2.0) { Standstill::SecondHalf } else { Standstill::Throughout },
            );
            // One long repair can fill a quarter now and then.
            let late =
                Some(share(element, Standstill::LastQuarter)).filter(|&it| it > 0.5 && spans(1.0));
            let found = long.max(late.unwrap_or(0.0));
            most = most.max(found);
            found > 0.0
        };
        let still: Vec<_> =
            self.layout.elements().into_iter().enumerate().filter(is_still).collect();
        let (verb, names) =
            (if still.len() == 1 { "stands" } else { "stand" }, still.iter().map(|it| it.1));
        let when = if most < 1.0 {
            format!(", in {} of the replications", percent(most))
        } else {
            String::new()
        };
        (!still.is_empty()).then(|| {
            format!(
                "{} {verb} still to the end of the run with entities waiting{when}; unless the run is \
                 too short for them, they are stuck: look for resources that are never free together, \
                 a batch that cannot fill, or work that always restarts",
                text::list(names, "and")
            )
        })
    }

    /// Entities move, but round and round.
    fn nothing_leaves(&self) -> Option<String> {
        let share =
            self.signs().standstills().filter(|&share| share > 0.5 && self.could_settle())?;
        let when = if share < 1.0 {
            format!(" of {} of the replications", percent(share))
        } else {
            " of the run".to_owned()
        };
        Some(format!(
            "entities were inside but none completed in the second half{when}; unless the run is too short for them, they are stuck: look for a loop with no way out"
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
        // Where as many were inside at the warm-up, their times stand in for those that are left out.
        let is_balanced = self.system("arrived")? - left < inside / 2.0
            && !self.estimate(self.find("system", "time_p95")?).is_bound();
        (share > 0.1 && inside > 3.0 && !is_balanced).then(|| {
            format!(
                "{:.0} % of the entities are still inside at the end, unfinished, \
                 and the mean time in system leaves them out",
                100.0 * share
            )
        })
    }

    fn early_end(&self) -> Option<String> {
        let (until, last_arrival) = (self.facts.until?, self.signs().last_arrival()?);
        let [.., last_quarter] = self
            .signs()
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

    fn wide_interval(&self) -> Option<String> {
        let time = self.estimate(self.find("system", "time_mean")?);
        let share = time.reach()? / time.value?;
        (share > 0.15).then(|| {
            format!(
                "the intervals are too wide to use: `system.time_mean` is known only to ±{:.0} %; \
                 raise `-n`, or use `--precision 5%`",
                100.0 * share
            )
        })
    }

    fn open_ended_percentile(&self) -> Option<String> {
        let time = self.estimate(self.find("system", "time_p95")?);
        (time.value.is_some() && time.low.is_some() && time.high.is_none()).then(|| {
            "`system.time_p95` has no upper limit, and may be much higher: these runs have too few \
             independent long times; raise `-n`"
                .to_owned()
        })
    }

    /// Of the figures that people go by, the first whose replications all gave the same.
    fn unvaried_figure(&self) -> Option<String> {
        let is_main = |names: &[&str; 3]| match names {
            // That nobody lost patience is no news. A measure or `--precision` can ask about it.
            ["system", "all", "lost"] => {
                self.facts.can.turn_away || self.system("lost").is_some_and(|lost| lost > 0.0)
            }
            ["system", "all", "time_mean"] | [_, "all", "mean" | "value" | "service_level"] => true,
            _ => false,
        };
        let mut main = self.layout.names().enumerate().filter(|(_, names)| is_main(names));
        main.find_map(|(figure, [element, _, metric])| {
            let (seen, count) = (self.as_seen(figure), self.results.figures.get(figure)?.count());
            let is_unvaried = self.results.doubt.is_none() && self.is_unvaried(figure, seen);
            is_unvaried.then(|| {
                unvaried(&format!("{element}.{metric}"), seen.value.unwrap_or(0.0), count as u32)
            })
        })
    }
}
