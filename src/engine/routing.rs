//! Choosing where an entity goes, and finding whether there is room.

use super::entity::EntityId;
use super::fault::Purpose;
use super::{Engine, NONE, Observer, Outcome};
use crate::model::{Chance, Choice, ElementId, Kind, Routing, Selector, Shares, VisitId};
use crate::random::Weights;

const TARGETS_AHEAD: usize = 16;

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    /// The visits that the entity will take whichever of has room first. Usually there is one.
    #[inline(always)]
    pub(super) fn route(
        &mut self,
        routing: &'m Routing,
        entity: EntityId,
    ) -> Outcome<&'m [VisitId]> {
        match routing {
            Routing::To(visit) => Ok(std::slice::from_ref(visit)),
            Routing::Route if !PLAIN && let Some(step) = self.next_step(entity) => Ok(step),
            _ => self.decide(routing, entity),
        }
    }

    /// Where the next leaver will go, if a plain model's element chooses that by fixed shares alone.
    #[inline(always)]
    pub(super) fn take_upcoming_target(&mut self, id: ElementId) -> Option<&'m [VisitId]> {
        let targets = &mut self.node(id).upcoming_targets;
        let target = targets.pop()?;
        if targets.is_empty() {
            self.foresee_targets(id);
        }
        Some(std::slice::from_ref(&self.model.visit(target).element))
    }

    /// In a large model, waiting for the memory that each choice reads would be much of an event's cost.
    #[inline(never)]
    pub(super) fn foresee_targets(&mut self, id: ElementId) {
        let node = &mut self.nodes[id];
        if node.foresees_targets
            && let Routing::Choice(choice) = &self.model.visit(id).to
            && let Selector::Chance(Chance { draw, shares: Shares::Fixed(weights) }) =
                &choice.selector
        {
            let targets = &mut node.upcoming_targets;
            targets.resize(TARGETS_AHEAD, NONE);
            for target in targets.iter_mut().rev() {
                if let Routing::To(chosen) = choice.options[weights.pick(self.draws.next(*draw))] {
                    *target = chosen;
                }
            }
        }
    }

    #[inline(always)]
    fn next_step(&self, entity: EntityId) -> Option<&'m [VisitId]> {
        let record = &self.entities[entity];
        self.model.types[record.entity_type as usize]
            .route
            .get(record.step as usize)
            .map(std::slice::from_ref)
    }

    #[inline(never)]
    fn decide(&mut self, mut routing: &'m Routing, entity: EntityId) -> Outcome<&'m [VisitId]> {
        let (model, record) = (self.model, self.entities[entity]);
        let visit = model.visit(record.visit);
        if PLAIN
            && std::ptr::eq(routing, &visit.to)
            && let Some(target) = self.take_upcoming_target(record.visit)
        {
            return Ok(target);
        }
        let purpose = Purpose(visit.element, "to");
        loop {
            routing = match routing {
                Routing::To(visit) => return Ok(std::slice::from_ref(visit)),
                // A saturated source's entity is not made until one of these can start it.
                Routing::FirstFree(visits) | Routing::Shortest(visits)
                    if record.arrived.is_nan() =>
                {
                    return Ok(visits);
                }
                Routing::FirstFree(visits) if !PLAIN && model.shares_queue(visits) => {
                    return Ok(self.first_free(visits, entity));
                }
                Routing::FirstFree(visits) => return Ok(visits),
                Routing::Route => {
                    return self.next_step(entity).ok_or_else(|| {
                        self.fault_in(purpose, entity, &self.lacks("destination or route", entity))
                    });
                }
                Routing::Shortest(visits) => return Ok(self.shortest(visits, entity)),
                Routing::Choice(choice) => self.choose(choice, entity, purpose)?,
                Routing::ByType(by_type) => by_type.get(record.entity_type).ok_or_else(|| {
                    self.fault_in(purpose, entity, &self.lacks("destination", entity))
                })?,
                Routing::Rules(rules) => 'rules: {
                    for (condition, branch) in rules {
                        if self.evaluate(condition, entity, purpose)? != 0.0 {
                            break 'rules branch;
                        }
                    }
                    return Err(self.fault_in(
                        purpose,
                        entity,
                        "has no rule that applies; end the list with one that has no `if`",
                    ));
                }
            };
        }
    }

    /// The best is one that can start at once, and the worst one that is closed or down. Then come
    /// the fewest inside, one that has room, and the first.
    fn shortest(&self, visits: &'m [VisitId], entity: EntityId) -> &'m [VisitId] {
        let rank = |&visit: &VisitId| {
            let node = &self.nodes[self.element_of(visit)];
            let must_wait = !self.can_start_at_once(visit, entity);
            let is_out = self.is_out(self.element_of(visit)) || !PLAIN && self.lacks_staff(visit);
            let is_full = node.can_be_full && !self.has_room(visit, entity, NONE);
            u64::from(is_out) << 34
                | u64::from(must_wait) << 33
                | u64::from(node.inside) << 1
                | u64::from(is_full)
        };
        let mut best = (u64::MAX, 0);
        for (index, rank) in visits.iter().map(rank).enumerate() {
            best = std::hint::select_unpredictable(rank < best.0, (rank, index), best);
        }
        &visits[best.1..=best.1]
    }

    /// Whether all an element's units are down or off shift.
    #[inline(always)]
    fn is_out(&self, id: ElementId) -> bool {
        let node = &self.nodes[id];
        node.can_be_out && node.units.iter().all(|&unit| !self.units[unit].is_available())
    }

    fn lacks_staff(&self, visit: VisitId) -> bool {
        let mut needs = self.model.visit(visit).needs.iter();
        needs.any(|need| need.options.iter().all(|claim| self.is_out(claim.resource)))
    }

    #[inline(always)]
    pub(super) fn choose<T>(
        &mut self,
        choice: &'m Choice<T>,
        entity: EntityId,
        purpose: Purpose,
    ) -> Outcome<&'m T> {
        let index = match &choice.selector {
            Selector::Only => 0,
            Selector::InTurn(counter) => {
                let turn = &mut self.turns[*counter as usize];
                let next = if *turn + 1 < choice.options.len() { *turn + 1 } else { 0 };
                std::mem::replace(turn, next)
            }
            Selector::Chance(Chance { draw, shares: Shares::Fixed(weights) }) => {
                weights.pick(self.draws.next(*draw))
            }
            Selector::Chance(Chance { draw, shares: Shares::Varying(shares, kind) }) => {
                let shares = shares
                    .iter()
                    .map(|share| self.evaluate(share, entity, purpose))
                    .collect::<Outcome<Vec<_>>>()?;
                let Some(shares) = kind.shares(&shares) else {
                    let complaint =
                        format!("has the shares {shares:?}, which must be {}", kind.rule());
                    return Err(self.fault_in(purpose, entity, &complaint));
                };
                Weights::new(&shares).pick(self.draws.next(*draw))
            }
        };
        Ok(&choice.options[index])
    }

    /// The first of the targets that has room for an entity which is now at `from`.
    #[inline(always)]
    pub(super) fn first_with_room(
        &self,
        targets: &[VisitId],
        entity: EntityId,
        from: ElementId,
    ) -> Option<VisitId> {
        match *targets {
            [only] => self.has_room(only, entity, from).then_some(only),
            _ => targets.iter().copied().find(|&visit| self.has_room(visit, entity, from)),
        }
    }

    /// An entity that goes back to its own station gives up its place first, so it always fits.
    #[inline(always)]
    pub(super) fn has_room(&self, visit: VisitId, entity: EntityId, from: ElementId) -> bool {
        let id = self.element_of(visit);
        let node = &self.nodes[id];
        if PLAIN {
            return node.has_room() || id == from;
        }
        !node.can_be_full || self.limited_has_room(visit, entity, from)
    }

    #[inline(never)]
    fn limited_has_room(&self, visit: VisitId, entity: EntityId, from: ElementId) -> bool {
        let id = self.element_of(visit);
        let node = &self.nodes[id];
        match &self.model.element(id).kind {
            Kind::Station(station) => {
                node.queue.waiting < node.places
                    || id == from
                    || self.station_has_room(visit, station, entity)
            }
            Kind::Conveyor(conveyor) => self.belt_has_room(id, conveyor, id == from),
            Kind::Assemble(assembly) => node
                .bins
                .as_ref()
                .is_none_or(|bins| bins.has_room(assembly, self.entities[entity].entity_type)),
            _ => true,
        }
    }

    #[inline(always)]
    pub(super) fn element_of(&self, visit: VisitId) -> ElementId {
        if PLAIN { visit } else { self.model.visit(visit).element }
    }

    /// The gate at which an entity waits for a visit.
    #[inline(always)]
    pub(super) fn gate_of(&self, visit: VisitId, entity: EntityId) -> usize {
        let id = self.element_of(visit);
        match (&self.model.element(id).kind, &self.nodes[id].bins) {
            (Kind::Assemble(assembly), Some(bins)) if !PLAIN => {
                bins.gate(assembly, self.entities[entity].entity_type).unwrap_or(id as usize)
            }
            _ => id as usize,
        }
    }
}
