//! Putting what a run measured in the place of what was estimated.

use super::gains::bisect;
use super::queueing::Trial;
use super::{Link, Plant, Role, Stage, ratio};

/// Each fit may make a link or a use this many times tighter or looser.
const RANGE: f64 = 2.0;
/// A run's queue is noisy, and may come of bursts, so the formula goes only halfway to it, but to
/// within this factor.
const QUEUE_DOUBT: f64 = 1.5;
const NEVER_IDLE: f64 = 0.99;

/// What a run measured of one element.
#[derive(Clone, Copy, Default)]
pub struct Observation {
    /// Entities in each unit of time.
    pub inflow: f64,
    pub outflow: f64,
    /// Mean numbers of entities. Those inside include those who queue.
    pub inside: f64,
    pub queue: f64,
    /// Shares of its staffed time: busy, setting up or down; blocked; waiting for a resource.
    pub working: f64,
    pub blocked: f64,
    pub waiting: f64,
    /// The share of all its units' time in which they had entities on them.
    pub laden: f64,
}

impl Observation {
    /// Of those who came, the share that did not go on.
    fn share_lost(&self) -> f64 {
        ratio(self.inflow - self.outflow, self.inflow)
    }
}

/// The factor at which a rising function of it comes nearest to a target.
fn fit(function: impl Fn(f64) -> f64, target: f64) -> f64 {
    let is_flat = function(1.0 / RANGE) == function(RANGE);
    if is_flat { 1.0 } else { bisect(1.0 / RANGE, RANGE, |factor| function(factor) < target) }
}

impl Stage {
    fn take_rates_from(&mut self, seen: &Observation, is_held: bool) {
        let service = &mut self.service;
        let served = (seen.inside - seen.queue).max(0.0);
        let working = ratio((seen.working - service.down_at_rest).max(0.0), service.available);
        service.load = match self.role {
            Role::Belt => ratio(seen.outflow * service.job, service.available),
            // A station that serves batches is busy long before it is fully used.
            Role::Station if service.batch[1] > 1.0 && service.load > 0.0 => {
                ratio(service.load * seen.outflow, self.inflow)
            }
            Role::Station if service.batch[1] > 1.0 => {
                let [smallest, largest] = service.batch;
                working * ratio(served, service.units * seen.laden).clamp(smallest, largest)
                    / largest
            }
            Role::Resource if is_held => service.load,
            Role::Station | Role::Resource => working,
            _ => 0.0,
        };
        let stay = ratio(served, seen.outflow);
        match self.role {
            Role::Station => self.time = stay * ratio(seen.working, seen.working + seen.blocked),
            _ if self.links.iter().any(|link| link.stores) => {}
            Role::Task | Role::Delay => self.time = stay,
            Role::Source | Role::Belt | Role::Resource | Role::Junction => {}
        }
        self.inflow = match self.role {
            Role::Resource => self.service.load * self.service.units,
            Role::Junction => seen.inflow,
            _ => seen.outflow,
        };
        self.outflow = seen.outflow;
    }

    /// The shares of its usable time in which it was blocked, and waited for a resource.
    fn held_up(&self, seen: &Observation) -> [f64; 2] {
        let service = &self.service;
        if self.role == Role::Belt {
            // A belt holds more than are riding on it only if they pile up, or it stands still.
            let (riding, places) = (self.inflow * self.time, ratio(self.time, service.job));
            let on_it = seen.inside - seen.queue;
            let blocked = match self.links.iter().any(|link| link.stores) {
                true => {
                    ratio(on_it - riding, places - riding).clamp(0.0, 1.0) * (1.0 - service.load)
                }
                false => 1.0 - ratio(riding, on_it),
            };
            return [blocked, 0.0];
        }
        let [blocked, waiting] = service.held_by_closures;
        [seen.blocked - blocked, seen.waiting - waiting]
            .map(|share| ratio(share, service.available))
    }
}

impl Plant {
    /// With one observation for each stage.
    pub fn observed(mut self, mut observations: Vec<Observation>) -> Self {
        let mut is_held = vec![false; self.stages.len()];
        for (id, stage) in self.stages.iter().enumerate() {
            stage.uses.iter().for_each(|usage| is_held[usage.resource] |= usage.is_held());
            if stage.role == Role::Source && !stage.links.is_empty() {
                // Some may still be waiting at the source.
                let taken: f64 = stage.links.iter().map(|link| observations[link.to].inflow).sum();
                observations[id].outflow = observations[id].outflow.min(taken);
            }
        }
        for ((stage, seen), is_held) in self.stages.iter_mut().zip(&observations).zip(is_held) {
            stage.take_rates_from(seen, is_held);
        }
        for (id, stage) in self.stages.iter().enumerate() {
            let Observation { inside, queue, .. } = observations[id];
            let stored = (inside - queue - stage.inflow * stage.time - stage.gathering).max(0.0);
            let storing = || stage.links.iter().filter(|link| link.stores);
            for link in storing() {
                let stored = stored / storing().count() as f64;
                let receiver = &mut observations[link.to];
                (receiver.queue, receiver.inside) =
                    (receiver.queue + stored, receiver.inside + stored);
            }
        }
        // Each fit moves what the others rest on.
        for _ in 0..3 {
            self.fit_queues(&observations);
            self.fit_hold_ups(&observations);
        }
        self.rescale(self.offered_over_served(&observations));
        self
    }

    /// Makes the formulas give the waiting, the blocking and the losses that the run had.
    fn fit_hold_ups(&mut self, observations: &[Observation]) {
        let mut trial = Trial::unchanged(self);
        for line in self.lines.clone() {
            trial.run(self, &line, 1.0);
            // Units that are held at an assembly wait for its other parts, not for want of more.
            let assembles = self.assembles(&line);
            for &id in line.stages.iter().rev() {
                let (stage, seen) = (&self.stages[id], &observations[id]);
                let waiting = |factor| -> f64 {
                    stage.uses.iter().map(|usage| trial.waiting(self, id, usage, factor)).sum()
                };
                let [blocked, waited] = stage.held_up(seen);
                let [of_uses, of_links] = match stage.role {
                    // It is blocked whenever the stock is full, which tells nothing of its limit.
                    _ if stage.stock.is_some() => [1.0; 2],
                    Role::Station | Role::Belt => {
                        [fit(waiting, waited), fit(|factor| trial.blocked(stage, factor), blocked)]
                    }
                    _ => [1.0; 2],
                };
                let factor = |link: &Link| {
                    let lost = seen.share_lost().max(observations[link.to].share_lost());
                    let lost = ratio(lost - link.shut_out, 1.0 - link.shut_out) * link.of_receiver;
                    if link.loses {
                        fit(|factor| trial.refused(link, factor), lost)
                    } else {
                        of_links
                    }
                };
                let factors: Vec<_> = stage.links.iter().map(factor).collect();
                if stage.role != Role::Task {
                    trial.occupied[id] =
                        stage.service.load + waiting(of_uses) + trial.blocked(stage, of_links);
                }
                let stage = &mut self.stages[id];
                for (link, factor) in stage.links.iter_mut().zip(factors) {
                    link.coupling = (link.coupling * factor).min(1.0);
                }
                for usage in &mut stage.uses {
                    usage.exposure *= of_uses;
                    if !assembles {
                        usage.coupling = (usage.coupling * of_uses).min(1.0);
                    }
                }
            }
        }
    }

    fn fit_queues(&mut self, observations: &[Observation]) {
        let mut trial = Trial::unchanged(self);
        for line in self.lines.clone() {
            trial.run(self, &line, 1.0);
            for &id in &line.stages {
                let is_limited = trial.population_at(self, &line, &self.stages[id]).is_finite();
                let (stage, seen) = (&mut self.stages[id], &observations[id]);
                let fixed = trial.queues[id].fixed - stage.unexplained;
                let congestion = ratio(trial.queues[id].congestion, stage.queue_factor);
                // The slowest stage gets whatever the others leave of a limited population.
                if congestion == 0.0
                    || stage.stock.is_some()
                    || is_limited && seen.working + seen.blocked + seen.waiting > NEVER_IDLE
                {
                    continue;
                }
                // The fixed part is an estimate too, and cannot be the whole.
                let factor = (seen.queue - fixed).max(seen.queue / 10.0).max(1e-9) / congestion;
                stage.queue_factor = factor / factor.sqrt().clamp(1.0 / QUEUE_DOUBT, QUEUE_DOUBT);
                stage.unexplained = (factor - stage.queue_factor) * congestion;
            }
        }
    }

    /// For each stage, how much more it would have had to do if nothing had fallen behind or been lost.
    fn offered_over_served(&self, observations: &[Observation]) -> Vec<f64> {
        let mut factors = vec![1.0; self.stages.len()];
        // A pool falls behind as one, wherever its backlog happens to stand.
        let mut flows = vec![[0.0; 2]; self.stages.len()];
        for (id, (stage, seen)) in self.stages.iter().zip(observations).enumerate() {
            let [inflow, outflow] = &mut flows[stage.pool.unwrap_or(id)];
            (*inflow, *outflow) = (*inflow + seen.inflow, *outflow + seen.outflow);
        }
        for &id in self.lines.iter().flat_map(|line| &line.stages) {
            let stage = &self.stages[id];
            let [inflow, outflow] = flows[stage.pool.unwrap_or(id)];
            if matches!(stage.role, Role::Source | Role::Station | Role::Task)
                || stage.role == Role::Delay && stage.links.iter().any(|link| link.stores)
            {
                factors[id] *= ratio(inflow, outflow).max(1.0);
            }
            let forward: f64 = factors[id] - 1.0;
            stage.links.iter().for_each(|link| factors[link.to] += link.of_receiver * forward);
        }
        factors
    }
}
