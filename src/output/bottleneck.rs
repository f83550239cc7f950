//! The bottleneck of a run, and the words for it.

use super::digest::{Digest, Workplace};
use crate::text::{self, percent};
use crate::traffic::plant::{Aim, Observation, Plant, Role, Supply};

/// An element that is working for this share of its time has next to no slack.
const USED_UP: f64 = 0.9;
const MOST_RIVALS: usize = 3;

pub struct Verdict<'a> {
    digest: &'a Digest<'a>,
    pub name: &'a str,
    /// The share of its open time in which it could not have done more.
    strain: Option<f64>,
    rivals: Vec<&'a str>,
    aim: Aim,
}

fn observation(digest: &Digest, name: &str, role: Role) -> Observation {
    let figure = |metric| digest.mean(name, metric).unwrap_or(0.0);
    let place = digest.workplace(name);
    let [busy, setup, down, blocked, waiting, ..] = place.staffed_shares().unwrap_or_default();
    let (came, left) = match role {
        Role::Source => (figure("arrived"), figure("arrived") - figure("lost")),
        _ => (figure("entered"), figure("completed")),
    };
    Observation {
        inflow: came / digest.measured_time(),
        outflow: left / digest.measured_time(),
        inside: figure("inside_mean"),
        queue: figure("queue_mean"),
        working: busy + setup + down,
        blocked,
        waiting,
        laden: place.shares.unwrap_or_default()[..4].iter().sum(),
    }
}

fn observations(digest: &Digest, plant: &Plant) -> Vec<Observation> {
    let seen = plant.stages.iter().map(|stage| observation(digest, &stage.name, stage.role));
    let mut seen: Vec<_> = seen.collect();
    // Those who are in no element are waiting at the sources, which come first.
    let sources = plant.stages.partition_point(|stage| stage.role == Role::Source);
    let in_elements: f64 = seen.iter().map(|seen| seen.inside).sum();
    let waiting = (digest.mean("system", "wip_mean").unwrap_or(0.0) - in_elements).max(0.0);
    seen[..sources].iter_mut().for_each(|source| source.inside = waiting / sources as f64);
    seen
}

/// For a study whose folder does not describe its plant. A station that serves batches, a held
/// resource and a belt can all be full and have slack, so they count only if nothing else is used up.
fn from_figures_alone<'a>(digest: &Digest<'a>) -> (Vec<&'a str>, Plant) {
    let facts = digest.facts();
    let seems_busy = |name: &str| facts.seem_busy.iter().any(|other| other == name);
    let places = || digest.workplaces.iter().filter(|place| place.shares.is_some());
    let is_used_up = |place: &Workplace| place.strain().is_some_and(|strain| strain >= USED_UP);
    let is_explained = places().any(|place| is_used_up(place) && !seems_busy(place.name));
    let is_blocked = places().any(|place| place.staffed_shares().is_some_and(|it| it[3] >= 0.25));
    let longest = digest.longest_queue().map_or(0.0, Workplace::queue_mean);
    let counts = |place: &&Workplace| {
        !seems_busy(place.name)
            || place.queue_mean() > USED_UP * longest
            || is_used_up(place) && !is_explained
    };
    let mut seen = Vec::new();
    for place in places().filter(counts) {
        let mut observed = observation(digest, place.name, Role::Station);
        observed.working += if places().any(is_used_up) { 0.0 } else { observed.waiting };
        seen.push((place.name, observed));
    }
    for name in digest.reporting("inside_max").filter(|_| is_blocked && !is_explained) {
        let observed = observation(digest, name, Role::Delay);
        let working = observed.inside / digest.mean(name, "inside_max").unwrap_or(0.0);
        seen.extend((working >= USED_UP).then_some((name, Observation { working, ..observed })));
    }
    let (names, observations): (Vec<_>, _) = seen.into_iter().unzip();
    let supply = if facts.is_timed && !is_blocked { Supply::Timed } else { Supply::OnDemand };
    let plant = Plant::unlinked(names.iter().map(|&name| (name, Role::Station)), supply);
    (names, plant.observed(observations))
}

impl<'a> Verdict<'a> {
    /// `None` if nothing that could be speeded up did any work.
    pub fn of(digest: &'a Digest<'a>) -> Option<Self> {
        if digest.measured_time() <= 0.0 {
            return None;
        }
        let (names, plant) = match &digest.facts().plant {
            Some(plant) => {
                let names = plant.stages.iter().map(|stage| stage.name.as_str());
                (names.collect(), plant.clone().observed(observations(digest, plant)))
            }
            None => from_figures_alone(digest),
        };
        let found = plant.bottleneck()?;
        let (name, stage) = (names[found.stage], &plant.stages[found.stage]);
        let carried = digest.mean(name, "completed").map(|count| count / digest.measured_time());
        Some(Self {
            digest,
            name,
            strain: digest.workplace(name).strain().or_else(|| stage.share_of_belt(carried?)),
            rivals: found.equals.iter().chain(&found.rivals).map(|&id| names[id]).collect(),
            aim: found.aim,
        })
    }

    /// In a few words.
    pub fn brief(&self) -> String {
        let strain = self.strain.map_or(String::new(), |strain| format!(" ({})", percent(strain)));
        let rival = self.rivals.first().map_or(String::new(), |rival| format!(" or {rival}"));
        format!("{}{strain}{rival}", self.name)
    }

    /// "busy or down 80 % of the time"
    fn state(&self) -> String {
        let (place, share) = (self.digest.workplace(self.name), self.strain.map(percent));
        let (Some([_, setup, down, _, waiting, ..]), Some(share)) =
            (place.staffed_shares(), &share)
        else {
            return share
                .map_or("which is full".to_owned(), |it| format!("carrying {it} of what it can"));
        };
        let doing = [("busy", 1.0), ("setting up", setup), ("down", down)];
        let doing = doing.iter().filter(|state| state.1 > 0.0).map(|state| state.0.to_owned());
        let has_shifts = place.shares.is_some_and(|[.., closed]| closed > 0.0);
        let mut state = format!(
            "{} {share} of {} time",
            text::series(doing.collect(), "or", 3),
            if has_shifts { "its open" } else { "the" }
        );
        if waiting >= 0.25 {
            state += &format!(" and waiting for a resource for another {}", percent(waiting));
        }
        state
    }

    /// Names the bottleneck, says why if its figures do not, and how sure that is.
    pub fn sentences(&self) -> Vec<String> {
        let (digest, name, state) = (self.digest, self.name, self.state());
        let strain = self.strain.unwrap_or(1.0);
        let busiest = digest.workplaces.iter().filter_map(Workplace::strain).fold(strain, f64::max);
        let mut sentences = vec![match self.aim {
            _ if digest.evidence().standstill().is_some() => {
                format!("Apart from what stands still, it pays most to speed up `{name}`, {state}.")
            }
            Aim::TimeInSystem if busiest < 0.5 => {
                format!("Nothing is near its limit. It pays most to speed up `{name}`, {state}.")
            }
            _ => format!("The bottleneck is `{name}`, {state}."),
        }];
        let queue = digest.workplace(name).queue_mean();
        if let Some(longest) = digest.longest_queue().filter(|it| 0.9 * it.queue_mean() > queue) {
            sentences[0] += &format!(" The longest queue is at `{}`.", longest.name);
        }
        if busiest >= 0.5 && busiest > strain + 0.01 {
            sentences.push(format!("It is not the busiest, but {}.", self.aim.reason()));
        }
        if !self.rivals.is_empty() {
            let rivals = self.rivals.iter().map(|rival| format!("`{rival}`")).collect();
            let rivals = text::series(rivals, "or", MOST_RIVALS);
            sentences.push(format!("The evidence is weak: speeding up {rivals} may pay as much."));
        }
        if digest.facts().plant.is_none() {
            sentences.push(
                "This rests on less than usual, since an earlier flowsim ran the study.".to_owned(),
            );
        }
        sentences
    }
}
