//! The compiled model: checked, immutable, with indexes for names.

mod figures;
mod forecast;
mod needs;
mod routing;
mod source;
mod staffing;
mod timetable;

pub use figures::{Figure, Metric, Pooling, Subject, is_path_of};
pub use forecast::Forecast;
pub use needs::{Claim, Need, assign};
pub use routing::{Chance, Choice, Routing, Selector, Shares, sum_to_one};
pub use source::{Arrivals, JobTable, Schedule, Source, Spread};
pub use staffing::{Breakdown, Clock, Interrupted, Staffing};
pub use timetable::{Cursor, Timetable};

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::expr::{Expr, symbol_index};
use crate::grid::Grid;
use crate::random::{Distribution, StreamId};
use crate::units::TimeUnit;

pub type ElementId = u32;
pub type TypeId = u32;
/// The first visits are the elements' own, so an element's id is also that of its plain visit.
pub type VisitId = u32;

/// A limit that is never reached, and that can be added to.
pub const UNLIMITED: u32 = u32::MAX / 2;

#[derive(Debug)]
pub struct Model {
    pub name: Option<String>,
    pub time_unit: Option<TimeUnit>,
    pub run: Run,
    pub params: Vec<(String, f64)>,
    pub elements: Vec<Element>,
    pub visits: Vec<Visit>,
    pub types: Vec<EntityType>,
    /// Every quoted name. The types come first.
    pub symbols: Vec<String>,
    pub attributes: Vec<Attribute>,
    /// The values of `[draw]`, in the order written.
    pub drawn: Vec<(String, Expr)>,
    pub measures: Vec<Measure>,
    pub streams: Vec<StreamKey>,
    pub draws: Vec<Draw>,
    /// How many `in_turn` choices there are.
    pub turns: usize,
    /// Every way by which an entity can get from one element to another, sorted.
    pub flows: Vec<Flow>,
    /// Stations and resources that are tied together by needs.
    pub contests: Vec<Contest>,
    pub figures: Vec<Figure>,
    pub grid: Grid,
    /// The model has only sources, first-come stations and delays, and nothing in it can tell in
    /// what order the steps of a lone event are taken. The engine is then built without the rest.
    pub is_plain: bool,
    /// Its layout does not rule out a deadlock.
    pub may_deadlock: bool,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub seed: String,
    pub until: Option<f64>,
    pub warmup: f64,
    pub replications: u32,
    /// Minutes from Monday 00:00 to time 0.
    pub start: u32,
}

#[derive(Debug)]
pub struct Element {
    pub name: String,
    pub kind: Kind,
    /// The measures that observe whoever enters.
    pub measures: Vec<u32>,
    /// The types that can enter, sorted.
    pub types: Vec<TypeId>,
    /// Its steps on routes.
    pub steps: Vec<VisitId>,
    /// The saturated sources that can feed it.
    pub feeders: Vec<ElementId>,
    pub contest: Option<u32>,
}

#[derive(Debug)]
#[repr(u8)]
pub enum Kind {
    Source(Box<Source>),
    /// A task is a station whose servers are unlimited.
    Station(Box<Station>),
    Delay,
    Sink,
    Conveyor(Box<Conveyor>),
    Pack(Box<Batch>),
    Unpack,
    Split(Box<Split>),
    Join,
    Assemble(Box<Assembly>),
    Resource(Box<Staffing>),
}

#[derive(Debug)]
pub struct Station {
    pub staffing: Staffing,
    /// Waiting places.
    pub queue: u32,
    pub order: Order,
    pub batch: Option<Batch>,
    /// For each different request that its visits make, a visit that makes it.
    pub lanes: Vec<VisitId>,
    pub is_task: bool,
    /// Its entities need resources, so it is served through its contest.
    pub competes: bool,
}

#[derive(Debug)]
pub enum Order {
    Fifo,
    Lifo,
    By { rank: Expr, at_each_choice: bool, reads_step_time: bool },
}

#[derive(Debug)]
pub struct Batch {
    pub min: u32,
    pub max: u32,
    pub same: Option<Expr>,
    pub timeout: Option<Expr>,
}

#[derive(Debug)]
pub struct Conveyor {
    /// The belt, as one server that can break down.
    pub staffing: Staffing,
    pub transit: f64,
    /// The time that the belt takes to move by one spacing.
    pub headway: f64,
    pub places: u32,
    pub accumulate: bool,
}

#[derive(Debug)]
pub struct Split {
    pub into: Vec<Branch>,
    /// Where the original goes if it has no parts at all.
    pub join: Option<ElementId>,
}

#[derive(Debug)]
pub struct Branch {
    pub count: Expr,
    pub to: Routing,
    pub entity_type: Option<TypeId>,
}

#[derive(Debug)]
pub struct Assembly {
    pub parts: Vec<Part>,
    pub makes: Option<TypeId>,
}

#[derive(Debug)]
pub struct Part {
    pub entity_type: TypeId,
    pub count: u32,
    pub queue: u32,
}

/// What happens to an entity at an element: the element's own keys, with those of a route's step over them.
#[derive(Clone, Debug, Default)]
pub struct Visit {
    pub element: ElementId,
    pub time: Option<Expr>,
    pub to: Routing,
    /// The position on the route, from 1, if this is a step.
    pub step: Option<u32>,
    pub set: Vec<(Target, Expr)>,
    /// `hold`, then `needs`.
    pub needs: Vec<Need>,
    pub release: Vec<Claim>,
    pub patience: Option<Expr>,
    pub renege_to: Option<Routing>,
    pub overflow: Option<Routing>,
    pub setup: Option<Arc<Setup>>,
    pub family: Option<Expr>,
    pub lane: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Attribute(u32),
    Priority,
}

#[derive(Debug)]
pub struct Setup {
    pub when: Expr,
    pub time: SetupTime,
    pub needs: Vec<Need>,
}

#[derive(Debug)]
pub enum SetupTime {
    Any(Expr),
    /// By the bits of the last family, if any, and of the next.
    Matrix(BTreeMap<(Option<u64>, u64), Expr>),
}

#[derive(Debug, Default)]
pub struct EntityType {
    pub priority: Option<Expr>,
    pub set: Vec<(Target, Expr)>,
    /// Ends with `exit`, unless the type has no route.
    pub route: Vec<VisitId>,
}

#[derive(Debug)]
pub struct Attribute {
    pub name: String,
    /// The resource whose use it records, if it stands for a `using(…)`.
    pub using: Option<ElementId>,
}

#[derive(Debug)]
pub struct Measure {
    pub name: String,
    pub value: Expr,
    pub is_final: bool,
    /// The types that it can observe, sorted.
    pub types: Vec<TypeId>,
}

#[derive(Debug)]
pub struct StreamKey {
    pub key: String,
    pub id: StreamId,
    /// Several distributions draw from it in turn.
    pub is_shared: bool,
}

/// One use of a distribution with fixed parameters.
#[derive(Debug)]
pub struct Draw {
    pub distribution: Distribution,
    pub stream: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Flow {
    pub from: ElementId,
    pub to: ElementId,
    pub entity_type: TypeId,
}

#[derive(Debug, Default)]
pub struct Contest {
    pub stations: Vec<ElementId>,
    pub resources: Vec<ElementId>,
    /// The tasks that can be full, where a freed unit makes room.
    pub limited_tasks: Vec<ElementId>,
}

impl Kind {
    /// As a model file spells it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Source(_) => "source",
            Self::Station(station) if station.is_task => "task",
            Self::Station(_) => "station",
            Self::Delay => "delay",
            Self::Sink => "sink",
            Self::Conveyor(_) => "conveyor",
            Self::Pack(_) => "pack",
            Self::Unpack => "unpack",
            Self::Split(_) => "split",
            Self::Join => "join",
            Self::Assemble(_) => "assemble",
            Self::Resource(_) => "resource",
        }
    }

    #[inline]
    pub fn source(&self) -> Option<&Source> {
        if let Self::Source(source) = self { Some(source) } else { None }
    }

    #[inline]
    pub fn station(&self) -> Option<&Station> {
        if let Self::Station(station) = self { Some(station) } else { None }
    }

    #[inline]
    pub fn is_task(&self) -> bool {
        self.station().is_some_and(|station| station.is_task)
    }

    #[inline]
    pub fn staffing(&self) -> Option<&Staffing> {
        match self {
            Self::Station(station) => Some(&station.staffing),
            Self::Conveyor(conveyor) => Some(&conveyor.staffing),
            Self::Resource(staffing) => Some(staffing),
            _ => None,
        }
    }

    #[inline]
    pub fn batch(&self) -> Option<&Batch> {
        if let Self::Pack(batch) = self { Some(batch) } else { self.station()?.batch.as_ref() }
    }

    #[inline]
    pub fn can_be_full(&self) -> bool {
        match self {
            Self::Station(station) => station.queue != UNLIMITED,
            Self::Assemble(assembly) => assembly.parts.iter().any(|part| part.queue != UNLIMITED),
            _ => matches!(self, Self::Conveyor(_)),
        }
    }
}

impl Model {
    #[inline]
    pub fn element(&self, id: ElementId) -> &Element {
        &self.elements[id as usize]
    }

    #[inline]
    pub fn visit(&self, id: VisitId) -> &Visit {
        &self.visits[id as usize]
    }

    pub fn each_element(&self) -> impl Iterator<Item = (ElementId, &Element)> {
        (0..).zip(&self.elements)
    }

    pub fn sources(&self) -> impl Iterator<Item = (ElementId, &Source)> {
        self.each_element().map_while(|(id, element)| Some((id, element.kind.source()?)))
    }

    /// An element's plain visit, then its steps.
    pub fn visits_to(&self, id: ElementId) -> impl Iterator<Item = &Visit> + Clone {
        [id].into_iter()
            .chain(self.element(id).steps.iter().copied())
            .map(|visit| self.visit(visit))
    }

    /// The resources that an element needs for its work, its set-ups or its repairs.
    pub fn resources_of(&self, id: ElementId) -> BTreeSet<ElementId> {
        let modes =
            self.element(id).kind.staffing().into_iter().flat_map(|staffing| &staffing.breakdowns);
        let of_visits = self.visits_to(id).flat_map(|visit| visit.requests().flatten());
        let needs = of_visits.chain(modes.flat_map(|mode| &mode.needs));
        needs.flat_map(|need| &need.options).map(|claim| claim.resource).collect()
    }

    /// Where on its route an entity stands after being carried from `step` to `element` as parts or in a load.
    pub fn step_on_reaching(&self, entity_type: TypeId, step: u32, element: ElementId) -> u32 {
        let mut ahead = self.types[entity_type as usize]
            .route
            .iter()
            .skip(step as usize)
            .map(|&visit| self.visit(visit));
        ahead.find(|visit| visit.element == element).and_then(|visit| visit.step).unwrap_or(step)
    }

    pub fn flows_from(&self, id: ElementId) -> impl Iterator<Item = &Flow> {
        self.flows[self.flows.partition_point(|flow| flow.from < id)..]
            .iter()
            .take_while(move |flow| flow.from == id)
    }

    /// Whether another seed could give another run.
    pub fn is_random(&self) -> bool {
        let mut is_fixed = vec![false; self.streams.len()];
        for draw in &self.draws {
            let is_in_turn = matches!(draw.distribution.law, crate::random::Law::Sequence(_));
            is_fixed[draw.stream as usize] = is_in_turn || draw.distribution.sd() == 0.0;
        }
        for (_, source) in self.sources() {
            if let Arrivals::Counts(schedule, Spread::Even) = &source.arrivals {
                is_fixed[self.draws[schedule.draw as usize].stream as usize] = true;
            }
        }
        is_fixed.contains(&false)
    }

    pub fn exit(&self) -> ElementId {
        self.elements.len() as ElementId - 1
    }

    /// Such as "station `drill`".
    pub fn describe(&self, id: ElementId) -> String {
        format!("{} `{}`", self.element(id).kind.name(), self.element(id).name)
    }

    pub fn type_name(&self, id: TypeId) -> &str {
        &self.symbols[id as usize]
    }

    pub fn symbol_name(&self, value: f64) -> Option<&str> {
        self.symbols.get(symbol_index(value)?).map(String::as_str)
    }

    /// A value as the model would spell it: a name or a number.
    pub fn spell(&self, value: f64) -> String {
        self.symbol_name(value).map_or_else(|| crate::text::exact(value), str::to_owned)
    }
}

impl Visit {
    /// Whether its work or its set-up could use a resource.
    #[inline]
    pub fn names(&self, resource: ElementId) -> bool {
        let names = |needs: &[Need]| needs.iter().any(|need| need.names(resource));
        names(&self.needs) || self.setup.as_ref().is_some_and(|setup| names(&setup.needs))
    }

    /// The needs of its work, and of its set-up if it has one.
    pub fn requests(&self) -> impl Iterator<Item = &[Need]> {
        [&self.needs[..]].into_iter().chain(self.setup.as_ref().map(|setup| &setup.needs[..]))
    }
}
