//! What each hope depends on.

use super::graph::{Condition, HOLDS};
use super::{Hope, Search};
use crate::engine::effort::EffortId;
use crate::engine::entity::EntityId;
use crate::engine::unit::{Activity, UnitId, User};
use crate::engine::{NONE, Observer};
use crate::model::{Arrivals, ElementId, Kind, Routing, Station, TypeId, VisitId};

impl<O: Observer, const PLAIN: bool> Search<'_, '_, O, PLAIN> {
    pub(super) fn define(&mut self, hope: Hope, condition: Condition) {
        let engine = self.engine;
        let units_of = |element: ElementId| {
            engine.nodes[element].units.iter().map(|&unit| Hope::Empties(unit))
        };
        match hope {
            Hope::Moves(_) => {}
            Hope::Empties(id) => {
                let unit = &engine.units[id];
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
                let unit = &engine.units[id];
                if engine.could_resume(EffortId::Repair(id)) {
                    self.require_needs(condition, engine.needs_of(EffortId::Repair(id)).iter());
                }
                let has_ended = engine.nodes[unit.element]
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
                for claim in engine.model.holds_of_smallest_batch(visit.element) {
                    self.require(condition, Hope::Frees(claim));
                }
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
        self.engine.nodes[id].units.iter().any(|&unit| self.engine.units[unit].is_stalled())
    }

    fn define_admits(&mut self, id: ElementId, condition: Condition) {
        let (engine, node) = (self.engine, &self.engine.nodes[id]);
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

    /// A full station gains a place when one who waits moves on, or when enough servers empty or come back.
    fn define_room(&mut self, id: ElementId, station: &Station, condition: Condition) {
        let (engine, node) = (self.engine, &self.engine.nodes[id]);
        let servers: Vec<_> = node
            .units
            .iter()
            .filter(|&&unit| !station.is_task && !engine.units[unit].is_idle)
            .map(|&unit| Hope::Empties(unit))
            .collect();
        let waiting = node.queue.iter(&engine.entities);
        let mut ways: Vec<_> = waiting
            .filter_map(|entry| self.hopes.get(&Hope::Moves(entry.stamp.entity)).copied())
            .collect();
        // At a task, only one who could start at once gets in then.
        if servers.is_empty() && ways.is_empty() && !station.is_task && !self.counts_endings {
            return;
        }
        // Those who came in for servers that have since gone are over the limit.
        let excess = node.queue.waiting.saturating_sub(node.places + node.idle.len() as u32);
        let enough_servers = self.graph.add(None);
        self.require_some(enough_servers, 1 + excess, servers);
        ways.push(enough_servers);
        if station.staffing.preempt.is_some() {
            // A job whose server comes back may be one to pre-empt.
            let is_away = |&&unit: &&UnitId| {
                let unit = &engine.units[unit];
                unit.has_unfinished_work() && !unit.is_available()
            };
            ways.extend(node.units.iter().filter(is_away).map(|&unit| self.hope(Hope::IsUp(unit))));
        }
        self.graph.wait(condition, 1, ways);
    }

    /// A saturated source makes nothing else until the entity that it has ready gets in somewhere.
    fn require_way_in(&mut self, condition: Condition, entity: EntityId, targets: &[VisitId]) {
        let engine = self.engine;
        let way_in = |&visit: &VisitId| {
            let element = engine.element_of(visit);
            match engine.model.element(element).kind {
                Kind::Station(_) => Some(Hope::Starts(visit)),
                _ => (!engine.has_room(visit, entity, NONE)).then_some(Hope::Admits(element)),
            }
        };
        if let Some(hopes) = targets.iter().map(way_in).collect::<Option<Vec<_>>>() {
            self.require_some(condition, 1, hopes);
        }
    }

    fn define_sends(&mut self, id: ElementId, entity_type: TypeId, condition: Condition) {
        let (model, newcomer) = (self.engine.model, self.graph.add(None));
        let mut residents = self.residents.get(&(id, entity_type)).cloned().unwrap_or_default();
        match &model.element(id).kind {
            Kind::Source(source) => {
                let supply = &self.engine.sources[id];
                if supply.has_ended && self.counts_endings {
                    self.graph.wait(newcomer, 1, []);
                } else if let Some((entity, targets)) = supply.next {
                    let way_in = self.graph.add(Some((id, 0.0)));
                    self.graph.require(newcomer, way_in);
                    self.require_way_in(way_in, entity, targets);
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
                let is_sink =
                    |to| matches!(model.element(model.visit(to).element).kind, Kind::Sink);
                let mut ways_round = model
                    .visits_to(id)
                    .flat_map(|visit| visit.overflow.iter().chain(&visit.renege_to));
                if ways_round.all(|way| matches!(*way, Routing::To(to) if is_sink(to))) {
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
                self.require(newcomer, Hope::Receives(id, entity_type));
                // Nothing overtakes on a belt.
                let belt = self.engine.nodes[id].belt.as_ref();
                if let Some(head) = belt.and_then(|belt| belt.blocked_head()) {
                    self.require(newcomer, Hope::Moves(head));
                }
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
