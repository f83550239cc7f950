//! What would be gained by making each station, belt or resource faster.

use super::queueing::{Outcome, Trial};
use super::{Line, Plant, Role, Supply, ratio};
use crate::traffic::lanes::is_close;

/// The share of a job's time that is saved by being 10 % faster.
const SAVED: f64 = 1.0 - 1.0 / 1.1;
/// The plant limits the throughput if something would raise it by this share.
const LEAST_RISE: f64 = 0.01;
/// Gains within this share of the best are the same, and the load decides among them.
const SAME: f64 = 0.98;
/// The estimate cannot rule out what comes this near to the best in gain, or to a limit in load.
const RIVAL_GAIN: f64 = 0.7;
const RIVAL_LOAD: f64 = 0.97;
/// A large model has only its most loaded and its fullest elements tried.
const MOST_TRIED: usize = 40;
const FEWEST_TRIED: usize = 4;
const STAGES_IN_ALL_TRIALS: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aim {
    Throughput,
    TimeInSystem,
}

impl Aim {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Throughput => "speeding it up would add most to the throughput",
            Self::TimeInSystem => "speeding it up would save the most time in system",
        }
    }
}

/// By the places of stages, which are those of their elements.
pub struct Bottleneck {
    pub stage: usize,
    /// Those that are just as loaded, and would gain as much.
    pub equals: Vec<usize>,
    /// Others that may, the likeliest first.
    pub rivals: Vec<usize>,
    pub aim: Aim,
}

/// How a line does at its fastest pace.
#[derive(Clone, Copy)]
struct Performance {
    pace: f64,
    outcome: Outcome,
}

/// The last value in a range that passes a test which only the lower ones pass.
pub(super) fn bisect(mut low: f64, mut high: f64, mut passes: impl FnMut(f64) -> bool) -> f64 {
    for _ in 0..20 {
        let middle = (low + high) / 2.0;
        *(if passes(middle) { &mut low } else { &mut high }) = middle;
    }
    low
}

impl Trial {
    fn fastest_pace(&mut self, plant: &Plant, line: &Line) -> f64 {
        let mut keeps = |pace| self.run(plant, line, pace).strain <= 1.0;
        if line.supply == Supply::Timed {
            return if keeps(1.0) { 1.0 } else { bisect(0.0, 1.0, keeps) };
        }
        let too_fast =
            (0..30).map(|doublings| f64::from(1 << doublings)).find(|&pace| !keeps(pace));
        too_fast.map_or(1.0, |high| bisect(if high > 1.0 { high / 2.0 } else { 0.0 }, high, keeps))
    }

    /// A faster resource makes all the work that is done with it faster, and the other way round.
    fn faster(plant: &Plant, line: &Line, candidate: usize) -> Self {
        let mut trial = Self::unchanged(plant);
        for &id in &line.stages {
            let uses = &plant.stages[id].uses;
            let with_it = uses.iter().filter(|it| it.resource == candidate).map(|it| it.of_stage);
            let saved = SAVED * if id == candidate { 1.0 } else { with_it.sum::<f64>().min(1.0) };
            trial.times[id] -= saved;
            uses.iter().for_each(|usage| trial.times[usage.resource] -= saved * usage.of_resource);
        }
        trial.times[candidate] = 1.0 - SAVED;
        trial.shares = plant.shared_in_pools(|id| 1.0 / trial.times[id]);
        trial
    }
}

impl Plant {
    /// The rise in output, and the fall in the number inside.
    fn gains(&self, line: &Line, candidate: usize, before: Performance) -> [f64; 2] {
        let gains = |mut trial: Trial| {
            let pace = trial.fastest_pace(self, line);
            let rise = trial.run(self, line, pace).output - before.outcome.output;
            [rise, before.outcome.inside - trial.run(self, line, before.pace).inside]
        };
        let faster = Trial::faster(self, line, candidate);
        if self.stages[candidate].role != Role::Resource {
            return gains(faster);
        }
        // What would still be gained with plenty of the resource is owed to the stations.
        let mut plenty = Trial::unchanged(self);
        plenty.unlimited = Some(candidate);
        for &id in line.stages.iter().filter(|&&id| self.stages[id].role == Role::Task) {
            plenty.times[id] = faster.times[id];
        }
        let (faster, plenty) = (gains(faster), gains(plenty));
        [0, 1].map(|aim| faster[aim].min(plenty[aim]))
    }

    /// `None` if nothing that could be speeded up has any work.
    pub fn bottleneck(&self) -> Option<Bottleneck> {
        let mut trial = Trial::unchanged(self);
        let (mut performances, mut candidates) = (Vec::new(), Vec::new());
        for (place, line) in self.lines.iter().enumerate() {
            let pace = trial.fastest_pace(self, line);
            performances.push(Performance { pace, outcome: trial.run(self, line, pace) });
            for &id in line.stages.iter().chain(&line.resources) {
                let stage = &self.stages[id];
                let load = match stage.role {
                    Role::Resource => trial.occupied[id],
                    Role::Station | Role::Belt => pace * stage.service.load,
                    _ => continue,
                };
                let inside =
                    stage.weight * (trial.queues[id].congestion + pace * stage.inflow * stage.time);
                let candidate = Candidate { id, line: place, load, inside, gains: None };
                candidates.extend((load > 0.0).then_some(candidate));
            }
        }
        let lines = self.lines.iter().zip(&performances);
        let throughput: f64 = lines.map(|(line, it)| it.outcome.output * self.arrivals(line)).sum();
        let tried =
            (STAGES_IN_ALL_TRIALS / self.stages.len().max(1)).clamp(FEWEST_TRIED, MOST_TRIED);
        for key in [|it: &Candidate| it.inside, |it: &Candidate| it.load] {
            candidates.sort_by(|a, b| key(b).total_cmp(&key(a)).then(a.id.cmp(&b.id)));
            for candidate in candidates.iter_mut().take(tried / 2).filter(|it| it.gains.is_none()) {
                let (line, before) = (&self.lines[candidate.line], performances[candidate.line]);
                let [rise, fall] = self.gains(line, candidate.id, before);
                candidate.gains = Some([ratio(rise * self.arrivals(line), throughput), fall]);
            }
        }
        let is_held_back = |candidate: &Candidate| {
            self.lines[candidate.line].supply != Supply::Timed
                || candidate.load > 1.0 - LEAST_RISE
                    && performances[candidate.line].outcome.output < 1.0 - LEAST_RISE
                || candidate.gains.is_some_and(|[rise, _]| rise >= LEAST_RISE)
        };
        let aim =
            if candidates.iter().any(is_held_back) { Aim::Throughput } else { Aim::TimeInSystem };
        choose(&candidates, aim)
    }
}

struct Candidate {
    id: usize,
    line: usize,
    load: f64,
    inside: f64,
    /// For each aim, if it was tried.
    gains: Option<[f64; 2]>,
}

/// The candidates come with the highest load first.
fn choose(candidates: &[Candidate], aim: Aim) -> Option<Bottleneck> {
    // The pace is found only to about a millionth.
    let noise = if aim == Aim::Throughput { 1e-4 } else { 0.0 };
    let gain = |it: &Candidate| it.gains.map(|gains| gains[aim as usize].max(noise));
    let most = candidates.iter().filter_map(gain).fold(0.0, f64::max);
    let reaches = |it: &Candidate, share: f64| gain(it).map(|gain| gain >= share * most);
    let best = candidates.iter().find(|it| reaches(it, SAME) == Some(true))?;
    // Where several hold the throughput back together, none gains alone, and only the loads tell.
    let is_shared = aim == Aim::Throughput && most <= LEAST_RISE;
    let is_equal = |it: &&Candidate| {
        is_close(it.load, best.load) && (is_shared || reaches(it, SAME) != Some(false))
    };
    let others = candidates.iter().filter(|it| it.id != best.id);
    let (equals, mut rivals): (Vec<_>, Vec<_>) = others.partition(is_equal);
    rivals.retain(|it| match is_shared {
        true => it.load >= RIVAL_LOAD * best.load,
        false => reaches(it, RIVAL_GAIN) == Some(true),
    });
    rivals.sort_by(|a, b| gain(b).unwrap_or(0.0).total_cmp(&gain(a).unwrap_or(0.0)));
    let ids = |candidates: Vec<&Candidate>| candidates.iter().map(|it| it.id).collect();
    Some(Bottleneck { stage: best.id, equals: ids(equals), rivals: ids(rivals), aim })
}
