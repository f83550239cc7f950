//! The model as a network of queues, which tells what it pays most to speed up.
//!
//! `check` takes its loads from the traffic equations. The summary puts a run's figures in their place.

mod blocking;
mod build;
mod closures;
mod gains;
mod observe;
mod orders;
mod queueing;
mod sharing;

pub use gains::{Aim, Bottleneck};
pub use observe::Observation;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plant {
    /// One for each element.
    pub stages: Vec<Stage>,
    lines: Vec<Line>,
}

/// Elements that flows or shared resources tie to one pace.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Line {
    /// Each comes before those that its links lead to.
    stages: Vec<usize>,
    resources: Vec<usize>,
    supply: Supply,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Supply {
    #[default]
    Timed,
    OnDemand,
    Population(f64),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    Source,
    Station,
    Task,
    Belt,
    Resource,
    Delay,
    /// A sink, or an element that combines entities or takes them apart.
    #[default]
    Junction,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stage {
    pub name: String,
    pub role: Role,
    /// Entities in each unit of time.
    inflow: f64,
    outflow: f64,
    /// How long an entity is worked on, carried or delayed.
    time: f64,
    /// The mean number who wait for a batch or a load to fill.
    gathering: f64,
    /// How many of the sources' entities each one here stands for.
    weight: f64,
    service: Service,
    /// What makes the formula's queue that of a run: a factor, and then a number that stays.
    queue_factor: f64,
    unexplained: f64,
    /// Without the links that lead back.
    links: Vec<Link>,
    uses: Vec<Use>,
    /// The first of those among which work goes to whichever is free.
    pool: Option<usize>,
    pool_size: f64,
    /// The share of its hours in which entities come.
    supplied: f64,
    /// The share of the line's entities that come here, if the others go on while these pile up.
    branch: Option<f64>,
    rush: Option<Rush>,
    /// It is an assembly of parts that come on demand with others that are timed.
    #[serde(default)]
    takes_orders: bool,
    /// Where it makes parts on demand for such an assembly.
    #[serde(default)]
    stock: Option<orders::Stock>,
}

/// The part of a schedule in which more than the mean come.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Rush {
    /// The load then, over the mean load.
    pub factor: f64,
    pub length: f64,
    pub cycle: f64,
}

/// How an element's units work. A source has only a variability: that of its gaps.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Service {
    pub units: f64,
    /// With full batches. A resource's leaves out the time for which it is held.
    pub load: f64,
    /// The time that one job takes of a unit, set-ups and repairs included.
    pub job: f64,
    /// The squared coefficient of variation of a job, without repairs.
    pub variability: f64,
    /// The share of the time that repairs take, and how long one that is under way has yet to go.
    pub outage: [f64; 2],
    /// The same for the hours in which entities come but it is closed.
    pub closure: [f64; 2],
    /// The share of its staffed time that it can use, and the share that failures at rest take.
    pub available: f64,
    pub down_at_rest: f64,
    /// The shares of its staffed time in which it is blocked, and waits, because others are closed.
    pub held_by_closures: [f64; 2],
    /// The smallest batch and the largest.
    pub batch: [f64; 2],
    /// Waiting places, if they are limited.
    pub places: Option<f64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Link {
    to: usize,
    /// Its shares of the sender's outflow, and of the receiver's inflow.
    of_sender: f64,
    of_receiver: f64,
    /// How readily the receiver fills: from 0 if it has room for all, to 1 if it has no slack.
    coupling: f64,
    /// Those who find no room are lost, not blocked.
    loses: bool,
    /// The share of them that are lost because the receiver is closed.
    shut_out: f64,
    /// Those who find no room wait in the sender without holding it up, as if in the receiver's queue.
    stores: bool,
    /// The share of a batch that does not fit in, and so waits on its server for the receiver's work.
    unloading: f64,
    /// How many of its entities an assembly takes for each product.
    for_each_product: Option<f64>,
}

/// A stage's use of a resource.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Use {
    resource: usize,
    /// Its shares of the stage's work, and of the resource's.
    of_stage: f64,
    of_resource: f64,
    /// The share of the stage's time that it would wait, if each request had to wait for one job.
    exposure: f64,
    /// As a link's, where the stage takes units that are then held.
    coupling: f64,
    /// The share of the resource's queue that stands here.
    of_queue: f64,
    /// The units that each entity holds while it is being served here, and while it queues.
    held: [f64; 2],
    /// The share of its hours in which all the units are held at a stage that is closed.
    hours_lost: f64,
}

/// 0 where there is no whole.
pub(super) fn ratio(part: f64, whole: f64) -> f64 {
    finite(part / whole)
}

/// 0 stands in for what is not known. A plant is stored as JSON, which has no infinity.
pub(super) fn finite(value: f64) -> f64 {
    if value.is_finite() { value } else { 0.0 }
}

impl Use {
    fn is_held(&self) -> bool {
        self.held[0] > 0.0
    }
}

impl Supply {
    fn population(self) -> f64 {
        if let Self::Population(population) = self { population } else { f64::INFINITY }
    }
}

impl Stage {
    /// One server with exponential times, and nothing else.
    fn plain(name: &str, role: Role) -> Self {
        let service = Service {
            units: 1.0,
            variability: 1.0,
            available: 1.0,
            batch: [1.0; 2],
            ..Service::default()
        };
        Self {
            name: name.to_owned(),
            role,
            weight: 1.0,
            queue_factor: 1.0,
            pool_size: 1.0,
            supplied: 1.0,
            service,
            ..Self::default()
        }
    }

    /// The share of what a belt can carry that so many entities in each unit of time are.
    pub fn share_of_belt(&self, rate: f64) -> Option<f64> {
        let service = &self.service;
        (self.role == Role::Belt).then(|| (rate * service.job + service.down_at_rest).min(1.0))
    }

    /// It has servers, or is a belt.
    fn serves(&self) -> bool {
        matches!(self.role, Role::Station | Role::Belt)
    }

    pub fn is_pooled(&self) -> bool {
        self.pool.is_some()
    }

    fn scale(&mut self, factor: f64) {
        self.inflow *= factor;
        self.outflow *= factor;
        self.service.load *= factor;
        self.uses.iter_mut().for_each(|usage| usage.exposure *= factor);
    }
}

impl Plant {
    /// For figures that come without their model: nothing is known to block or to need anything else.
    pub fn unlinked<'a>(elements: impl Iterator<Item = (&'a str, Role)>, supply: Supply) -> Self {
        let stages: Vec<_> = elements.map(|(name, role)| Stage::plain(name, role)).collect();
        let line = Line { stages: (0..stages.len()).collect(), resources: Vec::new(), supply };
        Self { stages, lines: vec![line] }
    }

    fn assembles(&self, line: &Line) -> bool {
        let mut links = line.stages.iter().flat_map(|&id| &self.stages[id].links);
        links.any(|link| link.for_each_product.is_some())
    }

    /// The mean among those of the stages that serve.
    fn variability(&self, stages: impl Iterator<Item = usize>) -> f64 {
        let servers = stages.map(|id| &self.stages[id]).filter(|stage| stage.serves());
        let add = |(sum, count), stage: &Stage| (sum + stage.service.variability, count + 1.0);
        let (sum, count) = servers.fold((0.0, 0.0), add);
        ratio(sum, count)
    }

    fn arrivals(&self, line: &Line) -> f64 {
        let stages = line.stages.iter().map(|&id| &self.stages[id]);
        let sources = stages.filter(|stage| stage.role == Role::Source && stage.stock.is_none());
        sources.map(|stage| stage.inflow).sum()
    }

    /// Multiplies the flow through each stage by its factor, less what an assembly has no use for.
    fn rescale(&mut self, mut factors: Vec<f64>) {
        self.meet_orders(&mut factors);
        let (offered, mut used) = (factors.clone(), vec![1.0; self.stages.len()]);
        for line in &self.lines {
            for &id in line.stages.iter().rev() {
                let stage = &self.stages[id];
                for link in &stage.links {
                    let taken = link.for_each_product.map_or(1.0, |count| {
                        let (sent, next) = (stage.outflow * link.of_sender, &self.stages[link.to]);
                        let lift = if next.takes_orders {
                            ratio(offered[link.to], offered[id])
                        } else {
                            1.0
                        };
                        ratio(count * next.outflow * lift, sent).min(1.0)
                    });
                    used[id] -= link.of_sender * (1.0 - taken * used[link.to]);
                }
                factors[id] *= used[id].max(0.0);
            }
        }
        self.draw_parts(&offered, &mut factors);
        for &id in self.lines.iter().flat_map(|line| line.stages.iter().rev()) {
            for usage in &self.stages[id].uses {
                factors[usage.resource] += usage.of_resource * (factors[id] - 1.0);
            }
        }
        self.stages.iter_mut().zip(factors).for_each(|(stage, factor)| stage.scale(factor));
    }
}
