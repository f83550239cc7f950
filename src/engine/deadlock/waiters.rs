//! Who waits in the model, and for what.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Hope, Search};
use crate::engine::contest::Asker;
use crate::engine::effort::EffortId;
use crate::engine::entity::{EntityId, Origin};
use crate::engine::queue::{DISPLACED, Entry};
use crate::engine::station::Waiter;
use crate::engine::wait_graph::{Condition, HOLDS};
use crate::engine::{Engine, NONE, Observer};
use crate::expr::{Expr, Variable, symbol};
use crate::model::{ElementId, Kind, Order, Setup, Station, VisitId};

impl<'m, O: Observer, const PLAIN: bool> Search<'_, 'm, O, PLAIN> {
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

    pub(super) fn note_waiters(&mut self) {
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
        let (mut kinds, head) = (BTreeSet::new(), self.head_of_line(id));
        for &entry in node.queue.iter(&engine.entities) {
            let entity = entry.stamp.entity;
            let (record, waiting) = (engine.entities[entity], engine.entities.waiting.get(entity));
            let is_short = node.queue.groups.as_ref().is_some_and(|groups| {
                entry.rank != DISPLACED
                    && !waiting.may_time_out
                    && !groups.is_ready(entity, &engine.entities)
            });
            let matters = engine.entities.held.get(entity) != NONE
                || engine.entities.kin.get(entity).origin != Origin::Source
                || is_short && !node.has_room();
            let kind = (
                record.visit,
                record.entity_type,
                is_short,
                waiting.is_impatient,
                entry.rank == DISPLACED,
                self.certain_setup(entity).is_some(),
            );
            if kinds.insert(kind) || matters || head == Some(entity) || self.holds_back(entity) {
                let condition = self.waiter(entity, if matters { entry.joined() } else { 0.0 });
                self.note_queued(condition, id, entry, is_short);
                if let Some(head) = head.filter(|&head| head != entity && !waiting.is_impatient) {
                    self.require(condition, Hope::Moves(head));
                }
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

    /// The first in a queue, if none of those now behind it can start before it has gone.
    fn head_of_line(&self, id: ElementId) -> Option<EntityId> {
        let station = self.engine.model.element(id).kind.station()?;
        let can_overtake = station.lanes.len() > 1
            || station.batch.is_some()
            || matches!(station.order, Order::By { at_each_choice: true, .. });
        let entries = self.engine.nodes[id as usize].queue.iter(&self.engine.entities);
        entries.min().filter(|_| !can_overtake).map(|entry| entry.stamp.entity)
    }

    fn note_queued(&mut self, condition: Condition, id: ElementId, entry: Entry, is_short: bool) {
        let (engine, entity) = (self.engine, entry.stamp.entity);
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
        if let Some(setup) = self.certain_setup(entity) {
            self.require_needs(condition, setup.needs.iter());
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

    /// A set-up with needs, if some server must go through it before a waiting entity can start.
    fn certain_setup(&self, entity: EntityId) -> Option<&'m Setup> {
        let (model, Engine { entities, nodes, units, .. }) = (self.engine.model, self.engine);
        let visit = model.visit(entities[entity].visit);
        let setup = visit.setup.as_ref().filter(|setup| !setup.needs.is_empty())?;
        let when = visit.family.as_ref().unwrap_or(&setup.when);
        let batch = model.element(visit.element).kind.station().and_then(|at| at.batch.as_ref());
        // Any server that is set up may suit an entity whose family can change, or is its batch's.
        let family = match (when, batch.map(|batch| batch.same.as_ref())) {
            (&Expr::Const(family), None) => Some(family),
            (&Expr::Variable(variable), same)
                if same.is_none_or(
                    |same| matches!(same, Some(&Expr::Variable(same)) if same == variable),
                ) =>
            {
                match variable {
                    Variable::Type => Some(symbol(entities[entity].entity_type)),
                    Variable::Attribute(index) => Some(entities.attributes(entity)[index as usize]),
                    _ => None,
                }
            }
            _ => None,
        };
        let is_only_setup = model
            .visits_to(visit.element)
            .all(|other| other.setup.as_ref().is_some_and(|other| Arc::ptr_eq(other, setup)));
        let mut set_up_for = nodes[visit.element as usize]
            .units
            .iter()
            .filter_map(|&unit| units[unit as usize].family);
        let suits_none = set_up_for.all(|theirs| family.is_some_and(|family| family != theirs));
        (is_only_setup && suits_none).then_some(setup)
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

    pub(super) fn note_residents(&mut self) {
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
}
