//! How busy and how full a line is at a given pace.
//!
//! Queues follow Sakasegawa's formula, with variability handed on as in Whitt's network analyser and
//! Schweitzer's correction where the population is limited.

use super::orders::Stock;
use super::{Line, Link, Plant, Role, Rush, Stage, Supply, Use, ratio};

/// A queue is read at no higher a load, since no run is long enough to show more.
const FULLEST: f64 = 0.995;
/// Even clockwork has this much variability, so that a queue seen in a run can be scaled from it.
const LEAST_VARIABILITY: f64 = 0.01;
/// A backlog goes on to the stages that take at least this share of a stage's entities.
const MAIN_LINK: f64 = 0.25;

/// A plant with some of its stages changed. Each list has a value for every stage.
pub struct Trial {
    /// Factors on the time that work takes, and on the work that a member of a pool gets.
    pub times: Vec<f64>,
    pub shares: Vec<f64>,
    /// A resource of which there is plenty.
    pub unlimited: Option<usize>,
    /// The share of its time in which it is working, waiting for a resource or blocked.
    pub occupied: Vec<f64>,
    pub queues: Vec<Queue>,
    /// The factor on its flow.
    paces: Vec<f64>,
    /// The share of a resource's units that are held.
    held: Vec<f64>,
    /// The most occupied of it and the stages after it, which sets how fast a backlog clears.
    tightest: Vec<f64>,
    arrival_variability: Vec<f64>,
}

/// Mean numbers of entities.
#[derive(Clone, Copy, Default)]
pub struct Queue {
    /// Those who would wait however fast the stage was: for a batch, an opening or a repair.
    pub fixed: f64,
    pub congestion: f64,
}

#[derive(Clone, Copy)]
pub struct Outcome {
    /// The highest use of any limit. The line can keep a pace at which this is at most 1.
    pub strain: f64,
    /// The pace, less what piles up on branches.
    pub output: f64,
    /// The sources' entities.
    pub inside: f64,
}

/// The share of the time that a sender finds no room at a receiver that is so much occupied.
///
/// It and the receiver's idle share lie on the curve `full^c + idle^c = 1`. That is close to M/M/1/n
/// with `c = 1 / log2(n + 1)`, and exact for n = 1.
fn full_share(occupied: f64, coupling: f64) -> f64 {
    match coupling > 0.0 {
        true => libm::pow(1.0 - libm::pow((1.0 - occupied).max(0.0), coupling), 1.0 / coupling),
        false => 0.0,
    }
}

/// About the chance that all of the units are in use.
fn all_busy(load: f64, units: f64) -> f64 {
    if units <= 1.0 { load } else { libm::pow(load, (2.0 * (units + 1.0)).sqrt() - 1.0) }
}

/// `population` is the most that can be there.
fn queue(load: f64, units: f64, variability: f64, population: f64) -> f64 {
    let (load, others) = (load.min(1.0), (1.0 - units / population).max(0.0));
    variability.max(LEAST_VARIABILITY) * all_busy(load, units) * load * others
        / (1.0 - (load * others).min(FULLEST))
}

/// The mean number who pile up while a rush brings more than can be served, as if they were a fluid.
fn rush_queue(rush: Option<Rush>, load: f64, rate: f64) -> f64 {
    let Some(Rush { factor, length, cycle }) = rush else { return 0.0 };
    let load = load.min(FULLEST);
    let excess_work = (load * factor - 1.0).max(0.0) * length;
    let spare_time = cycle * (1.0 - load) + excess_work;
    let clearing = (cycle - length) * excess_work / spare_time;
    ratio(rate, load) * excess_work / 2.0 * (length + clearing) / cycle
}

impl Stage {
    /// A queue that would be so long with no limit on its places.
    fn within_places(&self, unlimited: f64) -> f64 {
        let within = |places| ratio(unlimited * places, unlimited + places);
        self.service.places.map_or(unlimited, within)
    }
}

impl Trial {
    pub fn unchanged(plant: &Plant) -> Self {
        let each = |value| vec![value; plant.stages.len()];
        Self {
            times: each(1.0),
            shares: each(1.0),
            unlimited: None,
            occupied: each(0.0),
            queues: vec![Queue::default(); plant.stages.len()],
            paces: each(1.0),
            held: each(0.0),
            tightest: each(0.0),
            arrival_variability: each(1.0),
        }
    }

    fn load(&self, plant: &Plant, id: usize) -> f64 {
        let is_limited = self.unlimited != Some(id);
        let stage = &plant.stages[id];
        let freed = stage.uses.iter().filter(|usage| self.unlimited == Some(usage.resource));
        let hours: f64 = freed.map(|usage| 1.0 - usage.hours_lost).product();
        self.paces[id] * stage.service.load * self.times[id] * hours * f64::from(is_limited)
    }

    /// The share of a stage's time in which it waits for a resource, with the use made tighter by a factor.
    pub fn waiting(&self, plant: &Plant, id: usize, usage: &Use, factor: f64) -> f64 {
        if usage.exposure == 0.0 {
            return full_share(self.held[usage.resource], usage.coupling * factor);
        }
        let units = plant.stages[usage.resource].service.units;
        let load = (self.load(plant, usage.resource) + self.held[usage.resource]).min(1.0);
        let others = load * (1.0 - usage.of_resource / plant.stages[id].service.units);
        let exposure = usage.exposure * factor * self.paces[id] * self.times[usage.resource];
        exposure * libm::pow(others, units) / (1.0 - others / 2.0)
    }

    /// The share of its time in which a link's sender finds no room, with the link made tighter by a factor.
    pub fn refused(&self, link: &Link, factor: f64) -> f64 {
        let occupied = self.occupied[link.to].min(1.0);
        let full = full_share(occupied, (link.coupling * factor).min(1.0));
        link.of_receiver * (full + link.unloading * (occupied - full))
    }

    pub fn blocked(&self, stage: &Stage, factor: f64) -> f64 {
        stage.links.iter().filter(|link| !link.loses).map(|link| self.refused(link, factor)).sum()
    }

    pub fn run(&mut self, plant: &Plant, line: &Line, pace: f64) -> Outcome {
        self.spread(plant, line, pace);
        line.resources.iter().for_each(|&id| self.held[id] = 0.0);
        let mut pass = || (self.occupy(plant, line), self.fill(plant, line));
        let mut found = pass();
        // Only now is it known how many units are held, and so how long stages wait for them.
        if line.stages.iter().flat_map(|&id| &plant.stages[id].uses).any(Use::is_held) {
            found = pass();
        }
        let (lost, inside) = found;
        let mut strain = match line.supply {
            Supply::Timed => pace + lost,
            Supply::OnDemand => 0.0,
            Supply::Population(population) => inside / population,
        };
        let mut output = pace;
        for &id in line.stages.iter().chain(&line.resources) {
            match plant.stages[id].branch {
                Some(share) => {
                    output -= share * self.paces[id] * (1.0 - 1.0 / self.load(plant, id).max(1.0))
                }
                None => strain = strain.max(self.occupied[id]),
            }
        }
        Outcome { strain, output, inside }
    }

    /// Works out each stage's pace. A branch sends on no more than it can do.
    fn spread(&mut self, plant: &Plant, line: &Line, pace: f64) {
        line.stages.iter().chain(&line.resources).for_each(|&id| self.paces[id] = pace);
        for &id in &line.stages {
            let (stage, offered) = (&plant.stages[id], self.paces[id]);
            self.paces[id] *= self.shares[id];
            let excess = if stage.branch.is_some() { self.load(plant, id).max(1.0) } else { 1.0 };
            for link in &stage.links {
                self.paces[link.to] -= link.of_receiver * (pace - offered / excess);
            }
        }
        line.resources.iter().for_each(|&id| self.paces[id] *= self.shares[id]);
    }

    /// Works back from the end of the line, and returns the share of the arrivals that are lost.
    fn occupy(&mut self, plant: &Plant, line: &Line) -> f64 {
        for &id in &line.resources {
            self.occupied[id] = self.load(plant, id) + self.held[id];
        }
        let mut lost = 0.0;
        for &id in line.stages.iter().rev() {
            let stage = &plant.stages[id];
            for link in stage.links.iter().filter(|link| link.loses) {
                let receiver = &plant.stages[link.to];
                let refused = link.shut_out + (1.0 - link.shut_out) * self.refused(link, 1.0);
                lost += refused * receiver.inflow * receiver.weight;
            }
            let uses = stage.uses.iter();
            self.occupied[id] = match stage.role {
                Role::Task => uses.map(|it| self.occupied[it.resource]).fold(0.0, f64::max),
                _ => {
                    let waiting: f64 = uses.map(|usage| self.waiting(plant, id, usage, 1.0)).sum();
                    self.load(plant, id) + waiting + self.blocked(stage, 1.0)
                }
            };
            let onward = stage.links.iter().filter(|link| link.of_sender >= MAIN_LINK);
            let onward = onward.map(|link| self.tightest[link.to]);
            self.tightest[id] = onward.fold(self.occupied[id], f64::max);
        }
        ratio(lost, plant.arrivals(line))
    }

    /// Works on from the sources, and returns the number inside.
    fn fill(&mut self, plant: &Plant, line: &Line) -> f64 {
        line.stages.iter().for_each(|&id| self.arrival_variability[id] = 1.0);
        line.resources.iter().for_each(|&id| self.held[id] = 0.0);
        let mut inside = 0.0;
        for &id in &line.stages {
            let (stage, service) = (&plant.stages[id], &plant.stages[id].service);
            self.queues[id] = self.queue_at(plant, line, id);
            let queue = self.queues[id].fixed + self.queues[id].congestion;
            let blocked = if stage.role == Role::Station { self.blocked(stage, 1.0) } else { 0.0 };
            let served = self.paces[id] * stage.inflow * stage.time * self.times[id]
                + service.units * (service.batch[0] + 1.0) / 2.0 * blocked;
            inside += match stage.stock {
                Some(stock) => self.late_products(plant, id, stock),
                None => stage.weight * (served + queue),
            };
            for usage in stage.uses.iter().filter(|it| self.unlimited != Some(it.resource)) {
                let held = usage.held[0] * served + usage.held[1] * queue;
                self.held[usage.resource] += held / plant.stages[usage.resource].service.units;
            }
            let leaving = self.departure_variability(stage, id);
            for link in &stage.links {
                self.arrival_variability[link.to] +=
                    link.of_receiver * link.of_sender * (leaving - 1.0);
            }
        }
        inside
    }

    /// A stage that makes parts for stock is as full however fast it is. It costs only the waits of orders.
    fn late_products(&self, plant: &Plant, id: usize, stock: Stock) -> f64 {
        let stage = &plant.stages[id];
        let late = |limit: usize| {
            let (service, occupied) = (&plant.stages[limit].service, self.occupied[limit].min(1.0));
            let variability = stock.variability_with(service.variability);
            let waiting = queue(occupied, service.units, variability, f64::INFINITY);
            stock.late(waiting, occupied * service.units)
        };
        match stage.role {
            Role::Station | Role::Belt => late(id),
            _ => stage.uses.iter().map(|usage| usage.of_queue * late(usage.resource)).sum(),
        }
    }

    fn departure_variability(&self, stage: &Stage, id: usize) -> f64 {
        if let Some(stock) = stage.stock {
            return stock.variability;
        }
        let (service, arriving) = (&stage.service, self.arrival_variability[id]);
        match stage.role {
            Role::Source => service.variability,
            Role::Station | Role::Belt => {
                let busy = self.occupied[id].min(1.0);
                let own = 1.0 + (service.variability - 1.0) / service.units.sqrt();
                let burst = (service.batch[1] * busy).max(service.batch[0]);
                let burst = burst.min(1.0 + stage.inflow * stage.time);
                arriving + busy * busy * (own - arriving) + burst - 1.0
            }
            _ => arriving,
        }
    }

    /// The most entities that can be at a stage.
    pub fn population_at(&self, plant: &Plant, line: &Line, stage: &Stage) -> f64 {
        let uses = stage.uses.iter().filter(|usage| self.unlimited != Some(usage.resource));
        let limits = uses.map(|usage| plant.stages[usage.resource].service.units / usage.held[1]);
        limits.fold(line.supply.population() / stage.weight, f64::min)
    }

    fn queue_at(&self, plant: &Plant, line: &Line, id: usize) -> Queue {
        let stage = &plant.stages[id];
        let population = self.population_at(plant, line, stage);
        let (mut waiting, rate) = (Queue::default(), self.paces[id] * stage.inflow);
        if stage.serves() {
            waiting = self.backlog(stage, id, population);
            waiting.congestion += self.waiting_for_servers(stage, id, population)
                + rush_queue(stage.rush, self.occupied[id], rate);
        }
        for usage in stage.uses.iter().filter(|usage| usage.of_queue > 0.0) {
            let (load, resource) = (self.occupied[usage.resource], &plant.stages[usage.resource]);
            let variability = (self.arrival_variability[id] + resource.service.variability) / 2.0;
            let units = resource.service.units * resource.pool_size;
            waiting.congestion +=
                usage.of_queue * queue(load, units, variability, population) / resource.pool_size;
            if stage.role == Role::Task {
                waiting.congestion += usage.of_stage * rush_queue(resource.rush, load, rate);
            }
        }
        Queue {
            fixed: waiting.fixed + stage.gathering + stage.unexplained,
            congestion: stage.queue_factor * stage.within_places(waiting.congestion),
        }
    }

    fn waiting_for_servers(&self, stage: &Stage, id: usize, population: f64) -> f64 {
        let (service, occupied) = (&stage.service, self.occupied[id].min(1.0));
        let [smallest, largest] = service.batch;
        let variability = (self.arrival_variability[id] / largest + service.variability) / 2.0;
        // Work that comes only in some hours makes those busier, until it runs on after them.
        let hours = stage.supplied + (1.0 - stage.supplied) * occupied.powi(4);
        let units = service.units * stage.pool_size;
        let batches = queue(ratio(occupied, hours), units, variability, population / largest);
        // Where batches start before they are full, those who come find the servers busy.
        let served = self.paces[id] * stage.inflow * stage.time * self.times[id];
        let busy = all_busy((served / smallest / service.units).min(1.0), service.units);
        let for_next_batch = f64::from(smallest < largest) * served * busy / (service.units + 1.0);
        batches * largest * hours / stage.pool_size + for_next_batch
    }

    /// Those who pile up while a stage is closed or down, and until they have been cleared.
    fn backlog(&self, stage: &Stage, id: usize, population: f64) -> Queue {
        let (service, rate) = (&stage.service, self.paces[id] * stage.inflow);
        let ([closed, until_open], [down, until_mended]) = (service.closure, service.outage);
        let most = population.min(service.places.unwrap_or(f64::INFINITY));
        let while_closed = closed * (rate * until_open).min(0.8 * most);
        let while_down = |share| all_busy(share, service.units) * (rate * until_mended).min(most);
        let clearing = |load: f64| load / (1.0 - load);
        let tightest = self.tightest[id].min(FULLEST);
        let has_room = f64::from(most > 2.0 * rate * until_open);
        let after_opening = while_closed * clearing(tightest * (1.0 - closed)) * has_room;
        // Some of what a faster stage would clear after a repair would only wait further on.
        let others = (1.0 - 1.0 / population).max(0.0);
        let after_repair = while_down(down) * clearing(tightest * others) / 2.0;
        Queue {
            fixed: while_closed + while_down(service.down_at_rest),
            congestion: after_opening + after_repair,
        }
    }
}
