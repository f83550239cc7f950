//! Who waits in the model, and for what.

use std::collections::BTreeMap;

use super::graph::{Condition, HOLDS};
use super::{Hope, Search};
use crate::engine::effort::EffortId;
use crate::engine::entity::{EntityId, Origin, Tie};
use crate::engine::{NONE, Observer};
use crate::model::{ElementId, Kind, Staffing, VisitId};

impl<O: Observer, const PLAIN: bool> Search<'_, '_, O, PLAIN> {
    /// The condition for an entity that has waited where it is since `since`. Any other entity will move.
    pub(super) fn waiter(&mut self, entity: EntityId, since: f64) -> Condition {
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
            let goes_round = targets.iter().any(|&visit| engine.element_of(visit) == from)
                && engine.entrance_will_clear(from);
            if !goes_round && engine.first_with_room(&targets, entity, from).is_none() {
                let ways: Vec<_> =
                    targets.iter().flat_map(|&visit| self.ways_into(visit)).collect();
                self.graph.wait(condition, 1, ways);
            }
            if from != NONE {
                self.require(condition, Hope::IsUp(movers[0].unit));
                self.aboard.entry(movers[0].unit).or_default().push(entity);
            }
        }
        for (id, unit) in (0..)
            .zip(engine.units.iter())
            .filter(|(_, unit)| unit.is_stalled() && unit.job.entity != NONE)
        {
            for entity in unit.job.entities() {
                let condition = self.waiter(entity, unit.job.effort.began);
                self.aboard.entry(id).or_default().push(entity);
                self.obstructed.push(condition);
                self.require(condition, Hope::IsUp(id));
                let staffing = engine.model.element(unit.element).kind.staffing();
                if staffing.is_some_and(Staffing::scraps_at_rest) {
                    continue;
                }
                for held in unit.job.entities().flat_map(|holder| engine.stopped_holds(holder)) {
                    self.require(condition, Hope::IsUp(held));
                }
                let (needs, effort) = (engine.needs_of(EffortId::Job(id)), &unit.job.effort);
                self.require_needs(condition, needs.iter());
                self.wait_behind_rivals(
                    condition,
                    unit.element,
                    needs.iter(),
                    (effort.priority, effort.since),
                );
            }
        }
        for (entity, since) in engine.paused_in_delays() {
            let condition = self.waiter(entity, since);
            self.obstructed.push(condition);
            engine.stopped_holds(entity).for_each(|held| self.require(condition, Hope::IsUp(held)));
        }
        (0..engine.nodes.len() as ElementId).for_each(|id| self.note_waiters_at(id));
        self.note_kin();
    }

    /// A full element may gain room, and a task also takes in whoever could start at once.
    fn ways_into(&mut self, id: VisitId) -> impl Iterator<Item = Condition> + use<O, PLAIN> {
        let visit = self.engine.model.visit(id);
        let station = self.engine.model.element(visit.element).kind.station();
        let at_once = station.filter(|station| station.is_task).map(|_| {
            let condition = self.graph.add(None);
            self.require(condition, Hope::Starts(id));
            let last = (f64::INFINITY, f64::INFINITY);
            self.wait_behind_rivals(condition, visit.element, visit.needs.iter(), last);
            condition
        });
        [self.hope(Hope::Admits(visit.element))].into_iter().chain(at_once)
    }

    fn note_waiters_at(&mut self, id: ElementId) {
        let (engine, node) = (self.engine, &self.engine.nodes[id]);
        self.note_queue(id);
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

    /// An original waits for its parts, those at a join for it, and members for their load.
    fn note_kin(&mut self) {
        let entities = &self.engine.entities;
        for entity in entities.present() {
            let kin = entities.kin.get(entity);
            let riders = self.engine.displaced.get(&entity).map_or(&[][..], |job| &job.riders);
            let tied = [Tie::Member, Tie::Joined].map(|tie| entities.tied_to(entity, tie));
            for member in tied.into_iter().flatten().chain(riders.iter().copied()) {
                let condition = self.waiter(member, entities.waiting.get(member).joined);
                self.require(condition, Hope::Moves(entity));
            }
            if let Origin::Part { original } = kin.origin
                && entities.owner(entity) != Some(original)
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
        // Those in a shared queue may yet move over from there.
        for (entity, targets) in engine.sharing.waiters() {
            let record = engine.entities[entity];
            let sender = (engine.element_of(record.visit), record.entity_type);
            for &target in targets {
                let senders = self.senders.entry(engine.element_of(target)).or_default();
                senders.extend((!senders.contains(&sender)).then_some(sender));
            }
        }
    }
}
