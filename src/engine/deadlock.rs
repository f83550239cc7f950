//! Finding entities that can never move again.
//!
//! The state becomes a graph of conditions such as "this entity will move" and "that station will
//! have room". Wherever the future is open, a condition is taken to hold, so there are no false alarms.
//! A deadlock lasts, so looking now and then is enough, and it dates from its last wait's beginning.

use std::collections::BTreeMap;

use super::contest::Asker;
use super::effort::EffortId;
use super::entity::{EntityId, Origin};
use super::queue::{DISPLACED, Entry};
use super::station::Waiter;
use super::unit::{Activity, UnitId, User};
use super::wait_graph::{Condition, HOLDS, WaitGraph};
use super::{Engine, Fault, NONE, Observer, Outcome};
use crate::model::{Arrivals, Claim, ElementId, Kind, Need, Station, TypeId, VisitId};

/// Where something waits, and since when.
type Label = (ElementId, f64);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Hope {
    Moves(EntityId),
    /// The unit will be empty and up.
    Empties(UnitId),
    IsUp(UnitId),
    /// The station will have a server to offer.
    Serves(ElementId),
    Starts(VisitId),
    Frees(Claim),
    Admits(ElementId),
    /// Another entity of the type, or of any if `NONE`, will come to the element.
    Receives(ElementId, TypeId),
    /// The element will send on another of the type.
    Sends(ElementId, TypeId),
}

struct Search<'e, 'm, O, const PLAIN: bool> {
    engine: &'e Engine<'m, O, PLAIN>,
    /// Count sources and rosters that have ended as hopeless too. Otherwise only a cycle can be.
    counts_endings: bool,
    graph: WaitGraph<Label>,
    hopes: BTreeMap<Hope, Condition>,
    undefined: Vec<(Hope, Condition)>,
    /// The conditions of the entities that wait. One may stand for many in a queue.
    waiters: Vec<Condition>,
    /// Those of them that wait for room, a server or a resource, not just for others to come.
    obstructed: Vec<Condition>,
    /// Those conditions by element and type, and by the population that their entities belong to.
    residents: BTreeMap<(ElementId, TypeId), Vec<Condition>>,
    senders: BTreeMap<ElementId, Vec<(ElementId, TypeId)>>,
    /// The entities that are blocked or stalled on each server.
    aboard: BTreeMap<UnitId, Vec<EntityId>>,
}

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    pub(super) fn find_deadlock(&self) -> Outcome {
        let search = Search::run(self, false);
        // What is left over when the sources have ended is no deadlock, unless it is in someone's way.
        let waiters = if self.open_sources > 0 { &search.waiters } else { &search.obstructed };
        let hopeless = waiters.iter().filter(|&&waiter| search.graph.is_hopeless(waiter));
        let Some((cycle, involved)) =
            hopeless.take(1).find_map(|&waiter| search.graph.cycle(waiter))
        else {
            return Ok(());
        };
        let mut elements: Vec<_> = cycle.iter().map(|label| label.0).collect();
        elements.dedup();
        elements.pop_if(|last| cycle[0].0 == *last && cycle.iter().any(|label| label.0 != *last));
        let mut names: Vec<_> =
            elements.iter().take(20).map(|&id| self.model.describe(id)).collect();
        names.extend((elements.len() > 20).then(|| format!("{} more", elements.len() - 20)));
        names.extend(names.first().cloned());
        let message = format!(
            "deadlock: each waits for the next in {}; add waiting places or units, or limit how many can be inside",
            names.join(" → ")
        );
        Err(Box::new(Fault {
            time: involved.iter().map(|label| label.1).fold(0.0, f64::max),
            ..*self.fault(message)
        }))
    }

    pub(super) fn is_stuck(&self) -> bool {
        let search = Search::run(self, true);
        search.waiters.iter().any(|&waiter| search.graph.is_hopeless(waiter))
    }
}

impl<'e, 'm, O: Observer, const PLAIN: bool> Search<'e, 'm, O, PLAIN> {
    fn run(engine: &'e Engine<'m, O, PLAIN>, counts_endings: bool) -> Self {
        let (hopes, residents, senders, aboard) = Default::default();
        let mut search = Self {
            engine,
            counts_endings,
            graph: WaitGraph::new(),
            hopes,
            undefined: Vec::new(),
            waiters: Vec::new(),
            obstructed: Vec::new(),
            residents,
            senders,
            aboard,
        };
        search.note_waiters();
        if !search.waiters.is_empty() {
            search.note_residents();
            while let Some((hope, condition)) = search.undefined.pop() {
                search.define(hope, condition);
            }
            search.graph.solve();
        }
        search
    }

    fn hope(&mut self, hope: Hope) -> Condition {
        *self.hopes.entry(hope).or_insert_with(|| {
            let label = match hope {
                Hope::Frees(claim) => Some((claim.resource, 0.0)),
                Hope::IsUp(id) => {
                    let unit = &self.engine.units[id as usize];
                    unit.wear.as_ref().and_then(|wear| Some((unit.element, wear.failed.first()?.1)))
                }
                Hope::Admits(element) | Hope::Serves(element) => Some((element, 0.0)),
                _ => None,
            };
            let condition = self.graph.add(label);
            self.undefined.push((hope, condition));
            condition
        })
    }

    fn require(&mut self, condition: Condition, hope: Hope) {
        let other = self.hope(hope);
        self.graph.require(condition, other);
    }

    fn require_some(
        &mut self,
        condition: Condition,
        count: u32,
        hopes: impl IntoIterator<Item = Hope>,
    ) {
        let others: Vec<_> = hopes.into_iter().map(|hope| self.hope(hope)).collect();
        self.graph.wait(condition, count, others);
    }

    fn require_needs<'n>(&mut self, condition: Condition, needs: impl Iterator<Item = &'n Need>) {
        needs.for_each(|need| {
            self.require_some(condition, 1, need.options.iter().map(|&claim| Hope::Frees(claim)))
        });
    }

    /// The condition for an entity that has waited where it is since `since`. Any other entity will move.
    fn waiter(&mut self, entity: EntityId, since: f64) -> Condition {
        let condition = self
            .graph
            .add(Some((self.engine.element_of(self.engine.entities[entity].visit), since)));
        let moves = self.hope(Hope::Moves(entity));
        self.graph.require(moves, condition);
        self.waiters.push(condition);
        condition
    }

    fn note_waiters(&mut self) {
        let engine = self.engine;
        let mut blocked: BTreeMap<EntityId, Vec<_>> = BTreeMap::new();
        let stranded =
            engine.units.iter().flat_map(|unit| &unit.wear).flat_map(|wear| &wear.stranded);
        for mover in
            engine.gates.iter().flat_map(|gate| gate.iter(&engine.entities)).chain(stranded)
        {
            blocked.entry(mover.stamp.entity).or_default().push(mover);
        }
        for (entity, movers) in blocked {
            let condition = self.waiter(entity, movers[0].since);
            self.obstructed.push(condition);
            let targets: Vec<VisitId> =
                movers.iter().flat_map(|mover| mover.targets).copied().collect();
            let from = engine.units.get(movers[0].unit as usize).map_or(NONE, |unit| unit.element);
            if engine.first_with_room(&targets, entity, from).is_none() {
                let is_task = |&&visit: &&VisitId| {
                    engine.model.element(engine.element_of(visit)).kind.name() == "task"
                };
                let at_once = targets.iter().filter(is_task).map(|&visit| Hope::Starts(visit));
                self.require_some(
                    condition,
                    1,
                    targets
                        .iter()
                        .map(|&visit| Hope::Admits(engine.element_of(visit)))
                        .chain(at_once),
                );
            }
            if from != NONE {
                self.require(condition, Hope::IsUp(movers[0].unit));
                self.aboard.entry(movers[0].unit).or_default().push(entity);
            }
        }
        for (id, unit) in (0..)
            .zip(&engine.units)
            .filter(|(_, unit)| unit.is_stalled() && unit.job.entity != NONE)
        {
            for entity in unit.job.entities() {
                let condition = self.waiter(entity, unit.job.effort.asked_at.unwrap_or(unit.since));
                self.aboard.entry(id).or_default().push(entity);
                self.obstructed.push(condition);
                self.require(condition, Hope::IsUp(id));
                self.require_needs(condition, engine.needs_of(EffortId::Job(id)));
            }
        }
        (0..engine.nodes.len() as ElementId).for_each(|id| self.note_waiters_at(id));
        self.note_kin();
    }

    fn note_waiters_at(&mut self, id: ElementId) {
        let (engine, node) = (self.engine, &self.engine.nodes[id as usize]);
        // In a long queue, those who hold nothing and belong to nobody are alike: one stands for the rest.
        let mut kinds = BTreeMap::new();
        for &entry in node.queue.iter(&engine.entities) {
            let entity = entry.stamp.entity;
            let (record, waiting) = (engine.entities[entity], engine.entities.waiting.get(entity));
            let is_short = node.queue.groups.as_ref().is_some_and(|groups| {
                entry.rank != DISPLACED
                    && !waiting.may_time_out
                    && !groups.is_ready(entity, &engine.entities)
            });
            let matters = engine.entities.held.get(entity) != NONE
                || engine.entities.kin.get(entity).origin != Origin::Source;
            let kind = (
                record.visit,
                record.entity_type,
                is_short,
                waiting.is_impatient,
                entry.rank == DISPLACED,
            );
            if kinds.insert(kind, ()).is_none() || matters || self.holds_back(entity) {
                self.note_queued(id, entry, is_short, matters);
            }
        }
        if let (Some(bins), Kind::Assemble(_)) = (&node.bins, &engine.model.element(id).kind) {
            for (entity, since) in bins.waiting() {
                let condition = self.waiter(entity, since);
                self.require(condition, Hope::Admits(id));
            }
        }
        if let Some((belt, head)) =
            node.belt.as_ref().and_then(|belt| Some((belt, belt.blocked_head()?)))
        {
            for entity in belt.riders().skip(1) {
                let condition = self.waiter(entity, 0.0);
                self.require(condition, Hope::Moves(head));
            }
        }
    }

    fn note_queued(&mut self, id: ElementId, entry: Entry, is_short: bool, matters: bool) {
        let (engine, entity) = (self.engine, entry.stamp.entity);
        let condition = self.waiter(entity, if matters { entry.joined() } else { 0.0 });
        let visit = engine.model.visit(engine.entities[entity].visit);
        if entry.rank == DISPLACED {
            self.require(condition, Hope::Serves(id));
            return self.require_needs(condition, visit.needs.iter().filter(|need| !need.is_held));
        }
        if engine.entities.waiting.get(entity).is_impatient {
            return;
        }
        if is_short {
            self.require(condition, Hope::Receives(id, NONE));
            let node = &engine.nodes[id as usize];
            let is_shut = |station: &Station| {
                !node.has_room()
                    && station.staffing.preempt.is_none()
                    && engine.model.element(id).feeders.is_empty()
            };
            if engine.model.element(id).kind.station().is_some_and(is_shut) {
                self.require(condition, Hope::Admits(id));
            }
        } else {
            self.obstructed.push(condition);
        }
        if engine.model.element(id).kind.station().is_some() {
            self.require(condition, Hope::Starts(engine.entities[entity].visit));
        }
        let standing =
            engine.model.element(id).contest.map(|contest| &engine.contests[contest as usize]);
        for (resource, request) in standing.into_iter().flat_map(|standing| &standing.held_back) {
            let is_required = visit.setup.is_none()
                && visit.needs.iter().any(|need| need.options.len() == 1 && need.names(*resource));
            if let Some(rival) = self.steady_asker(request.asker)
                && is_required
                && request.goes_before(engine.entities.priority.get(entity), entry.joined())
            {
                self.require(condition, Hope::Moves(rival));
            }
        }
    }

    /// The entity behind a request that will stand until it is met.
    fn steady_asker(&self, asker: Asker) -> Option<EntityId> {
        let Asker::Start(start) = asker else { return None };
        let station = self.engine.model.element(start.station).kind.station()?;
        let staffing = &station.staffing;
        let keeps_server =
            station.lanes.len() == 1 && staffing.breakdowns.is_empty() && !staffing.has_shifts();
        (matches!(start.from, Waiter::Queue(_)) && (station.is_task || keeps_server))
            .then_some(start.entity)
    }

    fn holds_back(&self, entity: EntityId) -> bool {
        let mut requests = self.engine.contests.iter().flat_map(|standing| &standing.held_back);
        requests.any(|(_, request)| self.steady_asker(request.asker) == Some(entity))
    }

    /// An original waits for its parts, those at a join for it, and members for their load.
    fn note_kin(&mut self) {
        let entities = &self.engine.entities;
        for entity in entities.present() {
            let kin = entities.kin.get(entity);
            let riders = self.engine.displaced.get(&entity).map_or(&[][..], |job| &job.riders);
            for member in entities.members(entity).chain(riders.iter().copied()) {
                let condition = self.waiter(member, entities.waiting.get(member).joined);
                self.require(condition, Hope::Moves(entity));
            }
            let is_at_join = || {
                matches!(
                    self.engine.model.element(self.engine.element_of(entities[entity].visit)).kind,
                    Kind::Join
                )
            };
            if let Origin::Part { original } = kin.origin
                && !is_at_join()
            {
                let condition = self.hope(Hope::Moves(original));
                self.require(condition, Hope::Moves(entity));
            }
        }
    }

    fn note_residents(&mut self) {
        let engine = self.engine;
        let queued = engine
            .nodes
            .iter()
            .flat_map(|node| node.queue.iter(&engine.entities))
            .map(|entry| entry.stamp.entity);
        let mut is_stood_for =
            vec![false; engine.entities.present().last().map_or(0, |last| last as usize + 1)];
        queued.for_each(|entity| {
            is_stood_for[entity as usize] = !self.hopes.contains_key(&Hope::Moves(entity))
        });
        for entity in engine.entities.present().filter(|&entity| !is_stood_for[entity as usize]) {
            let record = engine.entities[entity];
            let condition = self.hopes.get(&Hope::Moves(entity)).copied().unwrap_or(HOLDS);
            let population =
                if let Origin::Population(source) = engine.entities.kin.get(entity).origin {
                    Some((source, NONE))
                } else {
                    None
                };
            for key in [(engine.element_of(record.visit), record.entity_type)]
                .into_iter()
                .chain(population)
            {
                let residents = self.residents.entry(key).or_default();
                residents.extend((residents.last() != Some(&condition)).then_some(condition));
            }
        }
        engine.model.flows.iter().for_each(|flow| {
            self.senders.entry(flow.to).or_default().push((flow.from, flow.entity_type))
        });
    }

    fn define(&mut self, hope: Hope, condition: Condition) {
        let engine = self.engine;
        let units_of = |element: ElementId| {
            engine.nodes[element as usize].units.iter().map(|&unit| Hope::Empties(unit))
        };
        match hope {
            Hope::Moves(_) => {}
            Hope::Empties(id) => {
                let unit = &engine.units[id as usize];
                self.require(condition, Hope::IsUp(id));
                match unit.user {
                    User::Holder { entity, .. } => self.require(condition, Hope::Moves(entity)),
                    User::Effort(EffortId::Job(task)) if unit.activity == Activity::Done => {
                        self.require(condition, Hope::Empties(task))
                    }
                    User::Nobody if unit.activity != Activity::Empty => {
                        for entity in self.aboard.get(&id).cloned().unwrap_or_default() {
                            self.require(condition, Hope::Moves(entity));
                        }
                    }
                    _ => {}
                }
            }
            Hope::IsUp(id) => {
                let unit = &engine.units[id as usize];
                if engine.could_resume(EffortId::Repair(id)) {
                    self.require_needs(condition, engine.needs_of(EffortId::Repair(id)));
                }
                let has_ended = engine.nodes[unit.element as usize]
                    .shifts
                    .as_ref()
                    .is_some_and(|shifts| shifts.have_ended());
                if self.counts_endings && has_ended && unit.activity != Activity::Done {
                    self.graph.wait(condition, 1, []);
                }
            }
            Hope::Serves(id) => match engine.model.element(id).kind.station() {
                Some(station)
                    if station.is_task
                        || station.staffing.preempt.is_some() && self.has_stalled(id) => {}
                Some(station) if station.staffing.size() > 0 || self.counts_endings => {
                    self.require_some(condition, 1, units_of(id))
                }
                _ => {}
            },
            Hope::Starts(visit) => {
                let visit = engine.model.visit(visit);
                self.require(condition, Hope::Serves(visit.element));
                self.require_needs(
                    condition,
                    visit.needs.iter().filter(|need| need.is_held || visit.setup.is_none()),
                );
            }
            Hope::Frees(claim) => {
                self.require_some(condition, claim.units, units_of(claim.resource))
            }
            Hope::Admits(id) => self.define_admits(id, condition),
            Hope::Receives(id, wanted) => {
                let senders = self
                    .senders
                    .get(&id)
                    .into_iter()
                    .flatten()
                    .filter(|sender| wanted == NONE || sender.1 == wanted);
                let hopes: Vec<_> =
                    senders.map(|&(from, entity_type)| Hope::Sends(from, entity_type)).collect();
                self.require_some(condition, 1, hopes);
            }
            Hope::Sends(id, entity_type) => self.define_sends(id, entity_type, condition),
        }
    }

    fn has_stalled(&self, id: ElementId) -> bool {
        self.engine.nodes[id as usize]
            .units
            .iter()
            .any(|&unit| self.engine.units[unit as usize].is_stalled())
    }

    fn define_admits(&mut self, id: ElementId, condition: Condition) {
        let (engine, node) = (self.engine, &self.engine.nodes[id as usize]);
        match (&engine.model.element(id).kind, &node.belt, &node.bins) {
            (Kind::Station(station), ..) => self.define_room(id, station, condition),
            (Kind::Conveyor(conveyor), Some(belt), _) => {
                self.require(condition, Hope::IsUp(node.units[0]));
                if let Some(head) = belt.blocked_head().filter(|_| belt.is_jammed(conveyor)) {
                    self.require(condition, Hope::Moves(head));
                }
            }
            (Kind::Assemble(assembly), _, Some(bins)) => {
                bins.product
                    .into_iter()
                    .for_each(|product| self.require(condition, Hope::Moves(product)));
                bins.missing(assembly)
                    .for_each(|part| self.require(condition, Hope::Receives(id, part.entity_type)));
            }
            _ => {}
        }
    }

    /// A full station gains a place when a server empties or comes back, or when one who waits moves on.
    fn define_room(&mut self, id: ElementId, station: &Station, condition: Condition) {
        let (engine, node) = (self.engine, &self.engine.nodes[id as usize]);
        let servers = node
            .units
            .iter()
            .filter(|&&unit| !station.is_task && !engine.units[unit as usize].is_idle)
            .map(|&unit| Hope::Empties(unit));
        let waiting = node
            .queue
            .iter(&engine.entities)
            .map(|entry| Hope::Moves(entry.stamp.entity))
            .filter(|hope| self.hopes.contains_key(hope));
        let hopes: Vec<_> = servers.chain(waiting).collect();
        if hopes.is_empty() && station.is_task {
            // Only one who could start at once gets in.
            self.graph.wait(condition, 1, []);
        } else if !hopes.is_empty() || self.counts_endings {
            self.require_some(condition, 1, hopes);
        }
    }

    fn define_sends(&mut self, id: ElementId, entity_type: TypeId, condition: Condition) {
        let (model, newcomer) = (self.engine.model, self.graph.add(None));
        let mut residents = self.residents.get(&(id, entity_type)).cloned().unwrap_or_default();
        match &model.element(id).kind {
            Kind::Source(source) => {
                let supply = &self.engine.sources[id as usize];
                if supply.has_ended && self.counts_endings {
                    self.graph.wait(newcomer, 1, []);
                } else if matches!(source.arrivals, Arrivals::Population(_))
                    && supply.count == 0
                    && !supply.has_ended
                {
                    self.graph.wait(
                        newcomer,
                        1,
                        self.residents.get(&(id, NONE)).cloned().unwrap_or(vec![HOLDS]),
                    );
                }
            }
            Kind::Station(_) => {
                self.require(newcomer, Hope::Receives(id, entity_type));
                if model
                    .visits_to(id)
                    .all(|visit| visit.overflow.is_none() && visit.patience.is_none())
                {
                    self.require_some(
                        newcomer,
                        1,
                        [id].iter()
                            .chain(&model.element(id).steps)
                            .filter(|&&visit| model.visit(visit).time.is_some())
                            .map(|&visit| Hope::Starts(visit)),
                    );
                }
            }
            Kind::Delay | Kind::Conveyor(_) => {
                self.require(newcomer, Hope::Receives(id, entity_type))
            }
            kind => {
                // What these send need not be of the type that they receive.
                residents = self
                    .residents
                    .range((id, 0)..(id, NONE))
                    .flat_map(|(_, residents)| residents)
                    .copied()
                    .collect();
                self.require(
                    newcomer,
                    if matches!(kind, Kind::Assemble(_)) {
                        Hope::Admits(id)
                    } else {
                        Hope::Receives(id, NONE)
                    },
                );
            }
        }
        self.graph.wait(condition, 1, residents.into_iter().chain([newcomer]));
    }
}
