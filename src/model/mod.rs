//! The compiled model: checked, immutable, with indexes for names.

mod element;
mod figures;
mod forecast;
mod metric;
mod needs;
mod routing;
mod source;
mod staffing;
mod timetable;
mod visit;

pub use element::{Assembly, Batch, Branch, Conveyor, Element, Kind, Order, Part, Split, Station};
pub use figures::{Figure, Section, Subject, is_path_of};
pub use forecast::Forecast;
pub use metric::{Metric, MetricSet, Pooling, Sheet};
pub use needs::{Claim, Need, assign, borrowed, cover, each_shortfall, resources_in};
pub use routing::{Chance, Choice, Proportions, Routing, Selector, Shares};
pub use source::{Arrivals, JobTable, Labels, Schedule, Source, Spread};
pub use staffing::{Breakdown, Clock, Interrupted, Staffing};
pub use timetable::{Cursor, Timetable};
pub use visit::{Setup, SetupTime, Target, Visit};

use std::collections::BTreeSet;

use crate::expr::{Expr, Variable, symbol_index};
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
    /// The same, a sheet at a time.
    pub sections: Vec<Section>,
    pub grid: Grid,
    /// Only routing reads the model's state and no values share a stream, so none can tell in what
    /// order the steps of a lone event are taken.
    pub allows_short_cuts: bool,
    /// It allows short cuts, never reads its state, and has only sources, first-come stations and
    /// delays. The engine is then built without the rest.
    pub is_plain: bool,
    /// Its layout does not rule out a deadlock.
    pub may_deadlock: bool,
    /// Something is held that can fail, or that suspends its work at closing.
    pub holds_can_stop: bool,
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
    /// It observes a load itself, rather than each of its members.
    pub sees_loads: bool,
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
    /// Nothing is pre-empted and nobody wants two units of one resource. So a request is short only
    /// of what nobody else could get either, and has nothing to hold back.
    pub is_simple: bool,
    /// A resource that no request can do without, where the requests take no working out.
    pub indispensable: Option<ElementId>,
}

impl Model {
    #[inline]
    pub fn element(&self, id: ElementId) -> &Element {
        self.elements.get(id as usize).expect("an id is that of an element")
    }

    #[inline]
    pub fn visit(&self, id: VisitId) -> &Visit {
        self.visits.get(id as usize).expect("an id is that of a visit")
    }

    #[inline]
    pub fn each_element(&self) -> impl Iterator<Item = (ElementId, &Element)> {
        (0..).zip(&self.elements)
    }

    #[inline]
    pub fn sources(&self) -> impl Iterator<Item = (ElementId, &Source)> {
        self.each_element().map_while(|(id, element)| Some((id, element.kind.source()?)))
    }

    pub fn schedules(&self) -> impl Iterator<Item = (ElementId, &Schedule)> {
        self.sources().filter_map(|(id, source)| Some((id, source.arrivals.schedule()?)))
    }

    /// An element's plain visit, then its steps.
    pub fn visits_to(&self, id: ElementId) -> impl Iterator<Item = &Visit> + Clone {
        [id].into_iter()
            .chain(self.element(id).steps.iter().copied())
            .map(|visit| self.visit(visit))
    }

    /// The resources that an entity may keep beyond one piece of work.
    pub fn held_resources(&self) -> BTreeSet<ElementId> {
        resources_in(self.visits.iter().flat_map(|visit| &visit.needs).filter(|need| need.is_held))
    }

    /// The units that every batch at a station must take to hold, as far as that is certain.
    pub fn holds_of_smallest_batch(&self, id: ElementId) -> impl Iterator<Item = Claim> {
        let station = self.element(id).kind.station();
        let batch = station.and_then(|station| station.batch.as_ref());
        let fewest = batch.filter(|batch| batch.timeout.is_none()).map(|batch| batch.min);
        let visits = self.visits_to(id).filter(|visit| visit.time.is_some());
        let needs = visits.clone().next().into_iter().flat_map(|visit| &visit.needs);
        let is_common = move |need| visits.clone().all(|visit| visit.needs.contains(need));
        needs
            .filter(move |need| need.is_held && need.options.len() == 1 && is_common(need))
            .filter_map(move |need| Some(need.times(fewest?).options[0]))
    }

    /// Whether one who makes a visit may share a batch with another whose time or needs differ.
    pub fn mixes_batches(&self, visit: &Visit) -> bool {
        let element = self.element(visit.element);
        let Some(batch) = element.kind.batch().filter(|batch| batch.max > 1) else { return false };
        let shares = |wanted| matches!(batch.same, Some(Expr::Variable(same)) if same == wanted);
        let has_one_type =
            element.types.len() == 1 || shares(Variable::Type) || shares(Variable::Step);
        let differs = |part: &Expr| match part {
            Expr::ByType(_) | Expr::Variable(Variable::Type) => !has_one_type,
            Expr::Variable(variable) => !matches!(variable, Variable::Now | Variable::Drawn(_)),
            _ => false,
        };
        element.steps.len() > 1 && !shares(Variable::Step)
            || visit.time.as_ref().is_some_and(|time| time.any(&mut |part| differs(part)))
    }

    /// Every routing, with those within others.
    pub fn routings(&self) -> Vec<&Routing> {
        let of_visits = self.visits.iter().flat_map(|visit| {
            [&visit.to].into_iter().chain(&visit.renege_to).chain(&visit.overflow)
        });
        let of_splits = self.elements.iter().flat_map(|element| match &element.kind {
            Kind::Split(split) => &split.into[..],
            _ => &[],
        });
        let mut all = Vec::new();
        of_visits.chain(of_splits.map(|it| &it.to)).for_each(|routing| routing.collect(&mut all));
        all
    }

    /// For each element, those that a `first_free` or a `shortest` names with it, and itself.
    pub fn alternatives(&self) -> Vec<BTreeSet<ElementId>> {
        let mut all: Vec<_> = self.each_element().map(|(id, _)| BTreeSet::from([id])).collect();
        for routing in self.routings() {
            if let Routing::FirstFree(visits) | Routing::Shortest(visits) = routing {
                let named = visits.iter().map(|&visit| self.visit(visit).element);
                named.clone().for_each(|id| all[id as usize].extend(named.clone()));
            }
        }
        all
    }

    /// Whether a visit is to a station that is never full.
    pub fn has_unlimited_queue(&self, visit: VisitId) -> bool {
        let station = self.element(self.visit(visit).element).kind.station();
        station.is_some_and(|station| station.queue == UNLIMITED)
    }

    /// Whether the targets of a `first_free` share a queue, since one that is never full would take everyone.
    pub fn shares_queue(&self, targets: &[VisitId]) -> bool {
        targets.iter().rev().skip(1).any(|&visit| self.has_unlimited_queue(visit))
    }

    /// The resources that an element needs for its work, its set-ups or its repairs.
    pub fn resources_of(&self, id: ElementId) -> BTreeSet<ElementId> {
        let of_visits = self.visits_to(id).flat_map(|visit| visit.requests().flatten());
        resources_in(of_visits.chain(self.repairs(id).flatten()))
    }

    /// What each of an element's failures needs for its repair.
    pub fn repairs(&self, id: ElementId) -> impl Iterator<Item = &[Need]> {
        let staffing = self.element(id).kind.staffing();
        staffing.into_iter().flat_map(|staffing| &staffing.breakdowns).map(|mode| &mode.needs[..])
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

    /// For each element, whether it passes the test or flows lead from it to one that does.
    pub fn leading_to(&self, test: impl Fn(ElementId) -> bool) -> Vec<bool> {
        let mut senders = vec![Vec::new(); self.elements.len()];
        self.flows.iter().for_each(|flow| senders[flow.to as usize].push(flow.from));
        let mut pending: Vec<_> =
            self.each_element().map(|(id, _)| id).filter(|&id| test(id)).collect();
        let mut leads = vec![false; senders.len()];
        while let Some(id) = pending.pop() {
            leads[id as usize] = true;
            pending.append(&mut senders[id as usize]);
        }
        leads
    }

    /// For each element, the sink to which flows lead from it, if there is just one.
    pub fn only_sinks(&self) -> Vec<Option<ElementId>> {
        let mut senders = vec![Vec::new(); self.elements.len()];
        self.flows.iter().for_each(|flow| senders[flow.to as usize].push(flow.from));
        let sinks = self.each_element().filter(|(_, element)| element.is_used_sink());
        let mut pending: Vec<_> = sinks.map(|(id, _)| (id, id)).collect();
        let mut found = vec![Vec::new(); senders.len()];
        while let Some((id, sink)) = pending.pop() {
            let known: &mut Vec<ElementId> = &mut found[id as usize];
            if known.len() < 2 && !known.contains(&sink) {
                known.push(sink);
                pending.extend(senders[id as usize].iter().map(|&sender| (sender, sink)));
            }
        }
        found.iter().map(|sinks| sinks.first().copied().filter(|_| sinks.len() == 1)).collect()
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
