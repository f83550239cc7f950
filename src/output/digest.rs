//! What a person asks first of a scenario's results: how did it do, and where is the bottleneck?

use std::collections::{HashMap, HashSet};

use super::reading::Reading;
use super::statistics::Study;
use crate::stats::Moments;
use crate::text::counted;
use crate::text::{percent, rounded};

/// The shares of a unit's time, as the statistics name them after `share_`.
pub const STATES: [&str; 7] = ["busy", "setup", "down", "blocked", "waiting", "idle", "closed"];

/// One of the figures that come first.
pub struct Headline {
    pub label: String,
    pub reading: Reading,
    pub unit: String,
    /// `ELEMENT.METRIC` of the figure that it comes from.
    pub path: String,
}

/// A station, task or resource.
pub struct Workplace<'a> {
    pub name: &'a str,
    pub utilization: Option<Reading>,
    pub queue: Option<Reading>,
    pub wait: Option<Reading>,
    /// In the order of [`STATES`]. A task has none.
    pub shares: Option<[f64; 7]>,
}

impl Workplace<'_> {
    /// Its shares of the time that it was staffed, on which its utilization is based too.
    pub fn staffed_shares(&self) -> Option<[f64; 7]> {
        let [busy, setup, down, blocked, waiting, idle, closed] = self.shares?;
        let up = busy + setup + blocked + waiting + idle;
        // Repairs go on while it is closed, so only some of the down time is staffed.
        let staffed = match self.utilization {
            Some(utilization) if busy > 0.0 && closed > 0.0 => busy / utilization.mean,
            _ => up + down * up / (up + closed).max(f64::MIN_POSITIVE),
        };
        let down = if closed > 0.0 { (staffed - up).clamp(0.0, down) } else { down };
        let shares = [busy, setup, down, blocked, waiting, idle, 0.0];
        (up + down > 0.0).then(|| shares.map(|share| share / (up + down)))
    }

    /// The share of its open time in which it could not have done more: working, setting up or down.
    pub fn strain(&self) -> Option<f64> {
        let [busy, setup, down, ..] = self.staffed_shares()?;
        Some(busy + setup + down)
    }

    fn is_strained(&self) -> bool {
        self.strain().is_some_and(|strain| strain >= 0.75)
    }

    /// As [`strain`](Self::strain), with the time that it waits for resources too.
    fn strain_with_waiting(&self) -> Option<f64> {
        let [.., waiting, _, closed] = self.shares?;
        Some(self.strain()? + waiting / (1.0 - closed))
    }

    pub fn queue_mean(&self) -> f64 {
        self.queue.map_or(0.0, |queue| queue.mean)
    }
}

pub struct Digest<'a> {
    pub study: Study<'a>,
    scenario: usize,
    /// For all types together, by element and metric.
    figures: HashMap<(&'a str, &'a str), Moments>,
    /// In the model's order.
    workplaces: Vec<Workplace<'a>>,
}

impl<'a> Digest<'a> {
    pub fn of(study: Study<'a>, scenario: usize) -> Self {
        let overall = || {
            let figures =
                study.plan.layout(scenario).names().zip(study.results[scenario].figures.iter());
            figures.filter(|&([_, entity_type, _], _)| entity_type == "all")
        };
        let figures = overall().map(|([element, _, metric], moments)| ((element, metric), moments));
        let mut digest =
            Self { study, scenario, figures: figures.collect(), workplaces: Vec::new() };
        let queues = overall().filter(|([.., metric], _)| *metric == "queue_mean");
        digest.workplaces = queues.map(|([name, ..], _)| digest.workplace(name)).collect();
        digest
    }

    fn workplace(&self, name: &'a str) -> Workplace<'a> {
        let shares = STATES.map(|state| self.mean(name, &format!("share_{state}")));
        Workplace {
            name,
            utilization: self.reading(name, "utilization"),
            queue: self.reading(name, "queue_mean"),
            wait: self.reading(name, "wait_mean"),
            shares: shares[0].map(|_| shares.map(|share| share.unwrap_or(0.0))),
        }
    }

    pub fn reading(&self, element: &str, metric: &str) -> Option<Reading> {
        Reading::of(self.figures.get(&(element, metric))?, self.study.plan.protocol.confidence)
    }

    pub fn mean(&self, element: &str, metric: &str) -> Option<f64> {
        self.figures.get(&(element, metric))?.mean()
    }

    pub fn time_unit(&self) -> &'a str {
        self.study.plan.time_unit.as_deref().unwrap_or("")
    }

    /// "480 min"
    pub fn length(&self, length: f64) -> String {
        format!("{} {}", rounded(length), self.time_unit()).trim_end().to_owned()
    }

    /// "per min"
    pub fn rate_unit(&self) -> String {
        format!("per {}", self.study.plan.time_unit.as_deref().unwrap_or("unit of time"))
    }

    /// The elements, or measures, that report a metric.
    fn reporting(&self, wanted: &'static str) -> impl Iterator<Item = &'a str> + use<'a> {
        let names = self.study.plan.layout(self.scenario).names();
        let found = names.filter(move |&[name, entity_type, metric]| {
            metric == wanted && entity_type == "all" && name != "system"
        });
        found.map(|[name, ..]| name)
    }

    pub fn headline(
        &self,
        label: &str,
        element: &str,
        metric: &str,
        unit: &str,
    ) -> Option<Headline> {
        Some(Headline {
            label: label.to_owned(),
            reading: self.reading(element, metric)?,
            unit: unit.to_owned(),
            path: format!("{element}.{metric}"),
        })
    }

    /// Of the whole, of each sink if there are several, and of each closed loop.
    pub fn throughputs(&self) -> Vec<Headline> {
        let (facts, unit) = (&self.study.plan.scenarios[self.scenario].facts, self.rate_unit());
        let sinks: Vec<_> = self.reporting("throughput").collect();
        let whole = self.headline("throughput", "system", "throughput", &unit);
        let of_sink =
            |sink| self.headline(&format!("throughput to {sink}"), sink, "throughput", &unit);
        let of_loop = |head: &String| {
            let laps = self.headline(&format!("throughput at {head}"), head, "completed", &unit)?;
            Some(Headline { reading: laps.reading.times(1.0 / self.measured_time()), ..laps })
        };
        (whole.filter(|_| !self.is_closed()).into_iter())
            .chain(sinks.iter().copied().filter(|_| sinks.len() > 1).filter_map(of_sink))
            .chain(facts.loops.iter().filter_map(of_loop))
            .collect()
    }

    /// Entities go round for ever, and none can leave.
    fn is_closed(&self) -> bool {
        !self.study.plan.scenarios[self.scenario].facts.loops.is_empty()
            && self.reporting("throughput").next().is_none()
    }

    /// From the end of the warm-up to the end of the run.
    pub fn measured_time(&self) -> f64 {
        let warmup = self.study.plan.scenarios[self.scenario].facts.warmup;
        self.mean("system", "end_time").unwrap_or(0.0) - warmup
    }

    /// Those who reneged at each station or balked at each source, wherever they went next.
    pub fn giving_up(&self) -> Vec<Headline> {
        let reneged =
            self.reporting("reneged").map(|name| ("reneged at", name, "reneged", "entered"));
        let balked = self.reporting("arrived").map(|name| {
            let is_diverted = self.figures.contains_key(&(name, "balked"));
            ("balked from", name, if is_diverted { "balked" } else { "lost" }, "arrived")
        });
        let headline = |(lead, name, metric, of_all)| {
            let share = self.mean(name, metric)? / self.mean(name, of_all)?;
            let unit = format!("({})", percent(share));
            self.headline(
                &format!("{lead} {name}"),
                name,
                metric,
                if share > 0.0 { &unit } else { "" },
            )
        };
        reneged.chain(balked).filter_map(headline).collect()
    }

    pub fn measures(&self) -> Vec<Headline> {
        let names = self.study.plan.layout(self.scenario).names();
        let measures = names.filter(|&[_, entity_type, metric]| {
            entity_type == "all" && (metric == "mean" || metric == "value")
        });
        measures.filter_map(|[name, _, metric]| self.headline(name, name, metric, "")).collect()
    }

    /// The system's figures, then the model's own measures.
    pub fn headlines(&self) -> Vec<Headline> {
        let time = self.time_unit();
        let is_any = |metric| self.mean("system", metric).is_some_and(|mean| mean > 0.0);
        let runs_until_empty = self.study.plan.scenarios[self.scenario].facts.until.is_none();
        let system = [
            ("time in system", "time_mean", time, true),
            ("95 % leave within", "time_p95", time, true),
            ("total wait", "total_wait_mean", time, !self.workplaces.is_empty()),
            ("work in progress", "wip_mean", "", true),
            ("completed", "completed", "", !self.is_closed()),
            ("lost", "lost", "", is_any("lost")),
            ("scrapped", "scrapped", "", is_any("scrapped")),
            ("end time", "end_time", time, runs_until_empty),
        ];
        let system = (system.into_iter().filter(|row| row.3))
            .filter_map(|(label, metric, unit, _)| self.headline(label, "system", metric, unit));
        let giving_up = self.giving_up().into_iter().filter(|headline| headline.reading.mean > 0.0);
        self.throughputs()
            .into_iter()
            .chain(system)
            .chain(giving_up)
            .chain(self.measures())
            .collect()
    }

    fn longest_queue(&self) -> Option<&Workplace<'a>> {
        let queues = self.workplaces.iter().rev().filter(|place| place.queue_mean() > 0.0);
        queues.max_by(|a, b| a.queue_mean().total_cmp(&b.queue_mean()))
    }

    /// A station that hardly ever idles though nothing is strained, as when its operators keep shorter hours.
    fn held_up(&self) -> Option<&Workplace<'a>> {
        let is_held_up =
            |place: &&Workplace| place.strain_with_waiting().is_some_and(|share| share >= 0.85);
        let places = self.workplaces.iter().filter(is_held_up);
        places
            .max_by(|a, b| a.queue_mean().total_cmp(&b.queue_mean()))
            .filter(|_| !self.workplaces.iter().any(Workplace::is_strained))
    }

    /// The most strained first. What only [seems busy](crate::study::facts::Facts::seem_busy) comes
    /// after the others, unless its queue is about the longest, or it is a resource that alone is used up.
    pub fn ranked(&self) -> Vec<&Workplace<'a>> {
        let facts = &self.study.plan.scenarios[self.scenario].facts;
        let seem_busy: HashSet<&str> = facts.seem_busy.iter().map(String::as_str).collect();
        let longest = self.longest_queue().map_or(0.0, Workplace::queue_mean);
        let held_up = self.held_up().map(|place| place.name);
        let is_used_up = |place: &Workplace| {
            place.strain().is_some_and(|strain| strain >= 0.9)
                && self.mean(place.name, "entered").is_none()
                && self.workplaces.iter().filter(|other| other.is_strained()).nth(1).is_none()
        };
        let key = |place: &Workplace| {
            let has_slack = seem_busy.contains(place.name)
                && place.queue_mean() <= 0.9 * longest
                && !is_used_up(place);
            let strain = place.strain().map_or(-1, |strain| (strain * 1e6).round() as i64);
            std::cmp::Reverse((
                held_up == Some(place.name),
                !has_slack && strain >= 0,
                strain,
                place.queue_mean().to_bits(),
            ))
        };
        let mut ranked: Vec<_> = self.workplaces.iter().collect();
        ranked.sort_by_cached_key(|place| key(place));
        ranked
    }

    pub fn bottleneck(&self) -> Option<&Workplace<'a>> {
        self.ranked()
            .into_iter()
            .next()
            .filter(|place| place.strain().is_some_and(|strain| strain > 0.0))
    }

    /// A station that is much blocked though nothing with servers is strained, with the share of its time.
    fn blocked(&self) -> Option<(&'a str, f64)> {
        self.bottleneck()?.strain().filter(|&strain| strain < 0.5)?;
        let shares =
            self.workplaces.iter().filter_map(|place| Some((place.name, place.shares?[3])));
        shares.filter(|&(_, blocked)| blocked >= 0.25).max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The bottleneck in a few words.
    pub fn brief_verdict(&self) -> Option<String> {
        let place = self.bottleneck()?;
        Some(match self.blocked() {
            Some((name, share)) => format!("after {name} (blocked {})", percent(share)),
            None => format!("{} ({})", place.name, percent(place.strain()?)),
        })
    }

    /// Names the bottleneck, and the longest queue if that is elsewhere.
    pub fn verdict(&self) -> Option<String> {
        let place = self.bottleneck()?;
        let [_, setup, down, _, waiting, _, closed] = place.shares?;
        let doing = match (setup > 0.0, down > 0.0) {
            (false, false) => "busy",
            (true, false) => "busy or setting up",
            (false, true) => "busy or down",
            (true, true) => "busy, setting up or down",
        };
        let (name, strain) = (place.name, place.strain()?);
        let share = format!(
            "{doing} {} of {} time",
            percent(strain),
            if closed > 0.0 { "its open" } else { "the" }
        );
        let verdict = match strain {
            _ if self.held_up().is_some() => format!(
                "The bottleneck is `{name}`, {share} and waiting for a resource for another {}.",
                percent(waiting / (1.0 - closed))
            ),
            _ if let Some((name, share)) = self.blocked() => format!(
                "The bottleneck comes after `{name}`, which is blocked {} of the time; `flowsim check` gives the loads of conveyors too.",
                percent(share)
            ),
            ..0.5 => format!("Nothing is near its limit: the busiest is `{name}`, {share}."),
            _ => format!("The bottleneck is `{name}`, {share}."),
        };
        let other =
            self.longest_queue().filter(|longest| 0.9 * longest.queue_mean() > place.queue_mean());
        Some(other.map_or(verdict.clone(), |other| {
            format!("{verdict} The longest queue is at `{}`.", other.name)
        }))
    }

    /// "10 replications of 480 min, after a warm-up of 30 min; seed 1"
    pub fn setting(&self) -> String {
        let (plan, facts) = (self.study.plan, &self.study.plan.scenarios[self.scenario].facts);
        let counts = self
            .study
            .results
            .iter()
            .map(|results| results.replications)
            .filter(|&count| count > 0);
        let (fewest, most) = (counts.clone().min().unwrap_or(0), counts.max().unwrap_or(0));
        let mut text = counted(most, "replication");
        if fewest < most {
            text = format!("{fewest} to {text}");
        }
        if plan
            .scenarios
            .iter()
            .all(|other| (other.facts.until, other.facts.warmup) == (facts.until, facts.warmup))
        {
            text += &facts
                .until
                .map_or(" until empty".to_owned(), |until| format!(" of {}", self.length(until)));
            if facts.warmup > 0.0 {
                text += &format!(", warm-up {}", self.length(facts.warmup));
            }
        }
        if plan.protocol.method.batches > 1 {
            text += &format!(", in {} batches", plan.protocol.method.batches);
        }
        format!("{text}, seed {}", plan.seed)
    }

    pub fn has_intervals(&self) -> bool {
        self.study.results[self.scenario].replications > 1
            || self.study.plan.protocol.method.batches > 1
    }

    /// What the `±` means, or why there is none.
    pub fn on_intervals(&self) -> Option<String> {
        let plan = self.study.plan;
        let is_random = plan.scenarios.iter().any(|scenario| scenario.facts.is_random);
        is_random.then(|| match self.has_intervals() {
            true => format!(
                "± is half the width of a {} confidence interval.",
                percent(plan.protocol.confidence)
            ),
            false => "One run has no interval, and another seed gives other figures: try `-n 20`."
                .to_owned(),
        })
    }
}
