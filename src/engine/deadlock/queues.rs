//! What those in queues wait for: a server, resources, a full batch, and those ahead of them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::graph::Condition;
use super::{Hope, Search};
use crate::engine::choice::Waiter;
use crate::engine::effort::EffortId;
use crate::engine::entity::{EntityId, Origin};
use crate::engine::queue::{DISPLACED, Entry};
use crate::engine::requests::Asker;
use crate::engine::unit::Activity;
use crate::engine::{Engine, NONE, Observer};
use crate::expr::{Expr, Variable, symbol};
use crate::model::{ElementId, Need, Setup, Station};

impl<'m, O: Observer, const PLAIN: bool> Search<'_, 'm, O, PLAIN> {
    pub(super) fn note_queue(&mut self, id: ElementId) {
        let (engine, node) = (self.engine, &self.engine.nodes[id]);
        // In a long queue, those who hold nothing and belong to nobody are alike: one stands for the rest.
        let (mut kinds, head) = (BTreeSet::new(), self.head_of_line(id));
        let leaders_setup = self.setup_for_any_leader(id);
        for &entry in node.queue.iter(&engine.entities) {
            let entity = entry.stamp.entity;
            let (record, waiting) = (engine.entities[entity], engine.entities.waiting.get(entity));
            let may_leave = self.may_leave_queue(entity);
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
                may_leave,
                entry.rank == DISPLACED,
                self.certain_setup(entity).is_some(),
            );
            if kinds.insert(kind) || matters || head == Some(entity) || self.holds_back(entity) {
                let condition = self.waiter(entity, if matters { entry.joined() } else { 0.0 });
                self.note_queued(condition, id, entry, is_short);
                if let Some(setup) = leaders_setup.filter(|_| !may_leave) {
                    // Only a newcomer could lead a batch without it.
                    let (set_up, newcomer) = (self.graph.add(None), self.hope(Hope::Admits(id)));
                    self.require_needs(set_up, setup.needs.iter());
                    self.graph.wait(condition, 1, [set_up, newcomer]);
                }
                if let Some(head) = head.filter(|&head| head != entity && !may_leave) {
                    self.require(condition, Hope::Moves(head));
                }
            }
        }
    }

    /// It may give up, or move over to another station.
    fn may_leave_queue(&self, entity: EntityId) -> bool {
        let Engine { entities, sharing, .. } = self.engine;
        entities.waiting.get(entity).is_impatient || sharing.place_of(entity, entities).is_some()
    }

    /// The first in a queue, if none of those now behind it can start before it has gone.
    fn head_of_line(&self, id: ElementId) -> Option<EntityId> {
        let station = self.engine.model.element(id).kind.station()?;
        let entries = self.engine.nodes[id].queue.iter(&self.engine.entities);
        entries.min().filter(|_| station.keeps_queue_order()).map(|entry| entry.stamp.entity)
    }

    fn note_queued(&mut self, condition: Condition, id: ElementId, entry: Entry, is_short: bool) {
        let (engine, entity) = (self.engine, entry.stamp.entity);
        let visit = engine.model.visit(engine.entities[entity].visit);
        let is_displaced = entry.rank == DISPLACED;
        if !is_displaced && self.may_leave_queue(entity) {
            return;
        }
        if let Some(setup) = self.certain_setup(entity) {
            self.require_needs(condition, setup.needs.iter());
        }
        if is_displaced {
            self.require(condition, Hope::Serves(id));
            return self.require_needs(condition, visit.needs.iter().filter(|need| !need.is_held));
        }
        if is_short {
            self.require(condition, Hope::Receives(id, NONE));
            let node = &engine.nodes[id];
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
        if let Some(station) = engine.model.element(id).kind.station() {
            self.require(condition, Hope::Starts(engine.entities[entity].visit));
            // Elsewhere a set-up alone frees a place, so it counts as moving.
            let staffing = &station.staffing;
            if station.batch.is_none() && staffing.preempt.is_none() && !staffing.scraps_at_rest() {
                self.require_needs(condition, visit.needs.iter());
            }
        }
        let needs = visit.needs.iter().filter(|need| need.is_held || visit.setup.is_none());
        let rank = (engine.entities.priority.get(entity), entry.joined());
        self.wait_behind_rivals(condition, id, needs, rank);
    }

    /// A request with this priority and time waits while an earlier one is short of what it needs.
    pub(super) fn wait_behind_rivals<'n>(
        &mut self,
        condition: Condition,
        element: ElementId,
        needs: impl Iterator<Item = &'n Need> + Clone,
        (priority, since): (f64, f64),
    ) {
        let engine = self.engine;
        let Some(contest) = engine.model.element(element).contest else { return };
        for (claim, request) in engine.contests[contest].unmet() {
            if let Some(rival) = self.end_of_request(request.asker)
                && needs.clone().any(|need| need.options.len() == 1 && need.names(claim.resource))
                && request.goes_before(priority, since)
            {
                self.require_some(condition, 1, [rival, Hope::Frees(claim)]);
            }
        }
    }

    /// A set-up with needs, if some server must go through it before a waiting entity can start.
    fn certain_setup(&self, entity: EntityId) -> Option<&'m Setup> {
        let visit = self.engine.model.visit(self.engine.entities[entity].visit);
        let when = visit.family_for(visit.setup.as_ref()?);
        let batch = self.engine.model.element(visit.element).kind.batch();
        let is_leaders_family = batch.is_none_or(|batch| {
            matches!((when, &batch.same), (Expr::Variable(ours), Some(Expr::Variable(same))) if ours == same)
        });
        self.setup_before(entity, is_leaders_family)
    }

    /// The set-up that a full station must go through, whichever of those who wait leads its next batch.
    fn setup_for_any_leader(&self, id: ElementId) -> Option<&'m Setup> {
        let (element, node) = (self.engine.model.element(id), &self.engine.nodes[id]);
        let is_shut = element.feeders.is_empty() && !node.preempts && !node.has_room();
        element.kind.batch().filter(|_| is_shut)?;
        let setups = node
            .queue
            .iter(&self.engine.entities)
            .map(|it| self.setup_before(it.stamp.entity, true));
        setups.reduce(Option::and)?
    }

    /// As [`certain_setup`](Self::certain_setup). `leads` if the job's family will be the entity's own.
    fn setup_before(&self, entity: EntityId, leads: bool) -> Option<&'m Setup> {
        let (model, Engine { entities, nodes, units, .. }) = (self.engine.model, self.engine);
        let visit = model.visit(entities[entity].visit);
        let setup = visit.setup.as_ref().filter(|setup| !setup.needs.is_empty())?;
        // Any server that is set up may suit an entity whose family can change, or is its batch's.
        let family = match *visit.family_for(setup) {
            _ if !leads => None,
            Expr::Const(family) => Some(family),
            Expr::Variable(Variable::Type) => Some(symbol(entities[entity].entity_type)),
            Expr::Variable(Variable::Attribute(index)) => Some(entities.attribute(entity, index)),
            _ => None,
        };
        let is_only_setup = model
            .visits_to(visit.element)
            .all(|other| other.setup.as_ref().is_some_and(|other| Arc::ptr_eq(other, setup)));
        let mut set_up_for =
            nodes[visit.element].units.iter().filter_map(|&unit| units[unit].set_up_for());
        let suits_none = set_up_for.all(|theirs| family.is_some_and(|family| family != theirs));
        (is_only_setup && suits_none).then_some(setup)
    }

    /// What must come true for a request to end, unless it may lapse for a while by itself.
    fn end_of_request(&self, asker: Asker) -> Option<Hope> {
        let Engine { model, nodes, units, sources, .. } = self.engine;
        match asker {
            Asker::Effort(EffortId::Repair(unit)) => Some(Hope::IsUp(unit)),
            Asker::Effort(EffortId::Job(unit)) => {
                let unit = &units[unit];
                let station = model.element(unit.element).kind.station()?;
                let staffing = &station.staffing;
                let is_steady = staffing.always_ready() == staffing.size()
                    && staffing.preempt.is_none()
                    && !model.holds_can_stop;
                is_steady.then_some(Hope::Moves(unit.job.entity))
            }
            Asker::Start(start) => {
                let station = model.element(start.station).kind.station()?;
                let node = &nodes[start.station];
                let taken = node.units.iter().filter(|&&unit| {
                    let unit = &units[unit];
                    unit.activity != Activity::Empty || unit.is_down
                });
                let keeps_server = station.lanes.len() == 1
                    && station.staffing.always_ready() as usize > taken.count();
                let hope = match start.from {
                    Waiter::Queue(_) if model.visit(start.visit).setup.is_none() => {
                        Some(Hope::Moves(start.entity))
                    }
                    Waiter::Queue(_) => {
                        (!self.may_leave_queue(start.entity)).then_some(Hope::Starts(start.visit))
                    }
                    Waiter::Source(source) => {
                        sources[source].stays_open().then_some(Hope::Starts(start.visit))
                    }
                };
                // What these ask for changes with those behind the first.
                let may_change = station.pools_needs || station.sorts_by_setup;
                hope.filter(|_| (station.is_task || keeps_server) && !may_change)
            }
        }
    }

    fn holds_back(&self, entity: EntityId) -> bool {
        let mut requests = self.engine.contests.iter().flat_map(|standing| standing.unmet());
        requests.any(|(_, request)| self.end_of_request(request.asker) == Some(Hope::Moves(entity)))
    }
}
