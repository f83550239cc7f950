//! What a person asks first of a scenario's results: how did it do?

use std::cmp::Reverse;
use std::collections::HashMap;

use super::reading::Reading;
use super::statistics::Study;
use crate::study::estimate::Evidence;
use crate::study::facts::Facts;
use crate::text::counted;
use crate::text::{percent, rounded};

/// The shares of a unit's time, as the statistics name them after `share_`.
pub const STATES: [&str; 7] = ["busy", "setup", "down", "blocked", "waiting", "idle", "closed"];

/// Of those left inside, only so many types have a row.
const MOST_TYPES: usize = 4;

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

    pub fn queue_mean(&self) -> f64 {
        self.queue.map_or(0.0, |queue| queue.mean)
    }
}

pub struct Digest<'a> {
    pub study: Study<'a>,
    scenario: usize,
    /// For all types together, by element and metric.
    figures: HashMap<(&'a str, &'a str), usize>,
    /// In the model's order.
    pub workplaces: Vec<Workplace<'a>>,
}

impl<'a> Digest<'a> {
    pub fn of(study: Study<'a>, scenario: usize) -> Self {
        let overall = || {
            let figures = study.plan.layout(scenario).names().zip(0..);
            figures.filter(|&([_, entity_type, _], _)| entity_type == "all")
        };
        let figures = overall().map(|([element, _, metric], place)| ((element, metric), place));
        let mut digest =
            Self { study, scenario, figures: figures.collect(), workplaces: Vec::new() };
        let queues = overall().filter(|([.., metric], _)| *metric == "queue_mean");
        digest.workplaces = queues.map(|([name, ..], _)| digest.workplace(name)).collect();
        digest
    }

    pub fn facts(&self) -> &'a Facts {
        &self.study.plan.scenarios[self.scenario].facts
    }

    pub fn workplace<'n>(&self, name: &'n str) -> Workplace<'n> {
        let shares = STATES.map(|state| self.mean(name, &format!("share_{state}")));
        Workplace {
            name,
            utilization: self.reading(name, "utilization"),
            queue: self.reading(name, "queue_mean"),
            wait: self.reading(name, "wait_mean"),
            shares: shares[0].map(|_| shares.map(|share| share.unwrap_or(0.0))),
        }
    }

    pub fn evidence(&self) -> Evidence<'a> {
        self.study.evidence(self.scenario)
    }

    pub fn reading(&self, element: &str, metric: &str) -> Option<Reading> {
        Reading::of(self.evidence().estimate(*self.figures.get(&(element, metric))?))
    }

    pub fn mean(&self, element: &str, metric: &str) -> Option<f64> {
        self.study.results[self.scenario]
            .figures
            .get(*self.figures.get(&(element, metric))?)?
            .mean()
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
    pub fn reporting(&self, wanted: &'static str) -> impl Iterator<Item = &'a str> + use<'a> {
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
        let (facts, unit) = (self.facts(), self.rate_unit());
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
        !self.facts().loops.is_empty() && self.reporting("throughput").next().is_none()
    }

    /// From the end of the warm-up to the end of the run.
    pub fn measured_time(&self) -> f64 {
        let warmup = self.facts().warmup;
        self.mean("system", "end_time").unwrap_or(0.0) - warmup
    }

    /// Those who reneged or found no room, wherever they went next, with their share of all who came.
    pub fn giving_up(&self) -> Vec<Headline> {
        let ways = [("reneged at", "reneged"), ("balked at", "balked"), ("balked from", "lost")];
        let of_way = |(lead, metric): (&'static str, _)| {
            self.reporting(metric).filter_map(move |name| {
                let came_to = |name: &str| -> f64 {
                    ["arrived", "entered", "balked"]
                        .iter()
                        .filter_map(|it| self.mean(name, it))
                        .sum()
                };
                let pool = self.facts().pools.get(name);
                let came =
                    pool.map_or(came_to(name), |pool| pool.iter().map(|it| came_to(it)).sum());
                let share = self.mean(name, metric)? / came;
                let unit =
                    if share > 0.0 { format!("({})", percent(share)) } else { String::new() };
                self.headline(&format!("{lead} {name}"), name, metric, &unit)
            })
        };
        ways.into_iter().flat_map(of_way).collect()
    }

    /// Those who are still inside at the end, and their ages: in all, or for the types that have been there longest.
    fn left_inside(&self) -> Vec<Headline> {
        let evidence = self.evidence();
        let system =
            evidence.layout.names().enumerate().take_while(|(_, [name, ..])| *name == "system");
        let places = |wanted| system.clone().filter(move |(_, [.., metric])| *metric == wanted);
        let mut left = Vec::new();
        for ((count, [_, entity_type, _]), (times, _)) in places("inside").zip(places("time_p95")) {
            let Some(reading) = Reading::of(evidence.estimate(count)).filter(|it| it.mean > 0.0)
            else {
                continue;
            };
            let (label, ages) =
                (format!("{entity_type} left inside"), evidence.results.ages.get(&times));
            let unit = ages.map_or(String::new(), |&[mean, most]| {
                format!("aged {}, up to {}", self.length(mean), self.length(most))
            });
            let headline =
                Headline { label, reading, unit, path: format!("system.{entity_type}.inside") };
            left.push((reading.mean * ages.map_or(1.0, |ages| ages[0]), headline));
        }
        let Some(((_, all), types)) = left.split_first_mut() else { return Vec::new() };
        "left inside".clone_into(&mut all.label);
        types.sort_by(|a, b| b.0.total_cmp(&a.0));
        let is_all_needed = !(1..=MOST_TYPES).contains(&types.len());
        let shown = left.into_iter().take(1 + MOST_TYPES).skip(usize::from(!is_all_needed));
        shown.map(|(_, headline)| headline).collect()
    }

    /// Each station's service level, and then the model's own measures.
    pub fn measures(&self) -> Vec<Headline> {
        let names = self.study.plan.layout(self.scenario).names();
        let measures = names.filter(|&[_, entity_type, metric]| {
            entity_type == "all" && (metric == "mean" || metric == "value")
        });
        let in_time = self.reporting("service_level").filter_map(|name| {
            let share =
                self.headline(&format!("service level at {name}"), name, "service_level", "%")?;
            Some(Headline { reading: share.reading.times(100.0), ..share })
        });
        in_time
            .chain(measures.filter_map(|[name, _, metric]| self.headline(name, name, metric, "")))
            .collect()
    }

    /// The system's figures, then the model's own measures.
    pub fn headlines(&self) -> Vec<Headline> {
        let time = self.time_unit();
        let is_any = |metric| self.mean("system", metric).is_some_and(|mean| mean > 0.0);
        let runs_until_empty = self.facts().until.is_none();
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
            .chain(self.left_inside().into_iter().filter(|_| !self.is_closed()))
            .chain(giving_up)
            .chain(self.measures())
            .collect()
    }

    pub fn longest_queue(&self) -> Option<&Workplace<'a>> {
        let queues = self.workplaces.iter().rev().filter(|place| place.queue_mean() > 0.0);
        queues.max_by(|a, b| a.queue_mean().total_cmp(&b.queue_mean()))
    }

    /// The bottleneck, and then the most strained.
    pub fn ranked(&self, bottleneck: Option<&str>) -> Vec<&Workplace<'a>> {
        let key = |place: &Workplace| {
            let strain = place.strain().map_or(-1, |strain| (strain * 1e6).round() as i64);
            Reverse((bottleneck == Some(place.name), strain, place.queue_mean().to_bits()))
        };
        let mut ranked: Vec<_> = self.workplaces.iter().collect();
        ranked.sort_by_cached_key(|place| key(place));
        ranked
    }

    /// "10 replications of 480 min, after a warm-up of 30 min; seed 1"
    pub fn setting(&self) -> String {
        let (plan, facts) = (self.study.plan, self.facts());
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
            } else if facts.is_one_day {
                text += ", a day that starts empty";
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
            true => format!("± spans a {} confidence interval.", percent(plan.protocol.confidence)),
            false => "One run has no interval, and another seed gives other figures: try `-n 20`."
                .to_owned(),
        })
    }
}
