//! Sources making entities.

use super::agenda::Step;
use super::draws::{Draws, Upcoming};
use super::entity::{EntityId, Origin, Stamp};
use super::fault::Purpose;
use super::schedule::Blocks;
use super::{Engine, Event, Fate, Fault, Leaving, NONE, Observer, Outcome};
use crate::expr::Expr;
use crate::grid::{Grid, end_of_instant};
use crate::model::{Arrivals, Cursor, ElementId, Source, Target, TypeId, VisitId};

/// A source as it stands.
pub struct Supply<'m> {
    pub source: &'m Source,
    pub calendar: Option<Cursor<'m>>,
    pub start: f64,
    pub stop: f64,
    /// How many more entities its `limit` allows.
    pub allowance: u64,
    /// While its allowance is above this, its next arrival is one entity, and more will follow.
    pub in_reserve: u64,
    /// The element that all its entities go to, or `NONE`.
    pub only_target: ElementId,
    pub gap: Upcoming,
    pub has_ended: bool,
    is_prompted: bool,
    /// Of a list of times: the row that is due next. Of a population: how many are to be made.
    pub count: usize,
    pub blocks: Blocks,
    /// Of a saturated source: the entity that it will make next, and where that will go.
    next: Option<(EntityId, &'m [VisitId])>,
    /// A saturated source makes no more while its last still waits.
    last_fed: Option<Stamp>,
}

impl<'m> Supply<'m> {
    pub fn new(source: &'m Source, only_target: ElementId, grid: Grid, draws: &mut Draws) -> Self {
        Self {
            source,
            calendar: source.calendar.as_ref().map(|calendar| calendar.cursor(grid)),
            start: 0.0,
            stop: f64::MAX,
            allowance: u64::MAX,
            only_target,
            gap: Upcoming::new(
                match &source.arrivals {
                    // A gap that can be 0 brings several at one instant.
                    Arrivals::Every(gap @ Expr::Draw(draw))
                        if source.calendar.is_none()
                            && source.stop.is_none()
                            && draws.is_continuous(*draw) =>
                    {
                        Some(gap)
                    }
                    _ => None,
                },
                draws,
            ),
            in_reserve: if source.batch.is_none()
                && matches!(
                    source.arrivals,
                    Arrivals::Every(_) | Arrivals::Listed(_) | Arrivals::Rates { .. }
                ) {
                1
            } else {
                u64::MAX
            },
            has_ended: false,
            is_prompted: false,
            count: 0,
            blocks: Blocks::default(),
            next: None,
            last_fed: None,
        }
    }

    /// The first open moment at which the source has been open for `length` since `from`.
    #[inline(always)]
    pub fn after(&mut self, from: f64, length: f64, grid: Grid) -> f64 {
        match &mut self.calendar {
            Some(calendar) => calendar.after_open_time(from, length),
            None => grid.add(from, length),
        }
    }

    /// An instant later than the one at which it stops.
    fn after_stop(&self) -> f64 {
        if self.stop < f64::MAX { end_of_instant(end_of_instant(self.stop)) } else { f64::INFINITY }
    }

    fn is_open(&self) -> bool {
        self.calendar.as_ref().is_none_or(|calendar| calendar.count() > 0)
    }
}

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    #[inline(always)]
    pub(super) fn supply(&mut self, id: ElementId) -> &mut Supply<'m> {
        &mut self.sources[id as usize]
    }

    /// Readies a source before the clock starts.
    pub(super) fn open_source(&mut self, id: ElementId) -> Outcome {
        let source = self.supply(id).source;
        if let Some(start) = &source.start {
            self.supply(id).start = self.time(start, NONE, Purpose(id, "start"))?;
        }
        if let Some(stop) = &source.stop {
            self.supply(id).stop =
                self.time_or_never(stop, NONE, Purpose(id, "stop"))?.min(f64::MAX);
        }
        if let Some(limit) = &source.limit {
            let purpose = Purpose(id, "limit");
            let limit = self.evaluate(limit, NONE, purpose)?;
            if !(limit >= 0.0 && limit == limit.floor()) {
                return Err(self.out_of_range(purpose, NONE, limit, "a whole number, 0 or more"));
            }
            self.supply(id).allowance = limit as u64;
        }
        if let Arrivals::Population(size) = &source.arrivals {
            self.supply(id).count = self.count(size, NONE, Purpose(id, "population"))? as usize;
        }
        let start = self.supply(id).start;
        if let Arrivals::Listed(table) = &source.arrivals {
            self.supply(id).count = table.times.partition_point(|&time| time < start);
        }
        let first = match source.arrivals {
            Arrivals::Every(_) | Arrivals::Listed(_) | Arrivals::Rates { .. } => {
                self.next_arrival(id, start)?
            }
            _ => start,
        };
        self.expect_arrival(id, first);
        if first == 0.0 && !self.supply(id).has_ended {
            // Part of the first round, in which servers will already choose.
            self.calendar.clear(id);
            self.prompt_source(id);
        }
        Ok(())
    }

    pub(super) fn prompt_source(&mut self, id: ElementId) {
        if !std::mem::replace(&mut self.supply(id).is_prompted, true) {
            self.agenda.mark(Step::Sources).sources.push(id);
        }
    }

    #[inline(always)]
    pub(super) fn expect_arrival(&mut self, id: ElementId, time: f64) {
        let supply = self.supply(id);
        if time <= supply.stop && supply.allowance > 0 {
            self.calendar.set(id, time)
        } else {
            self.end_source(id)
        }
    }

    #[cold]
    pub(super) fn end_source(&mut self, id: ElementId) {
        self.calendar.clear(id);
        self.open_sources -=
            usize::from(!std::mem::replace(&mut self.sources[id as usize].has_ended, true));
        if let Some((unborn, _)) = self.supply(id).next.take() {
            self.entities.forget(unborn);
            self.entities.remove(unborn);
            // Servers that were waiting for resources to start on it are now just idle.
            self.model.flows_from(id).for_each(|flow| self.call(flow.to));
        }
    }

    pub(super) fn act(&mut self, id: ElementId) -> Outcome {
        let supply = self.supply(id);
        supply.is_prompted = false;
        match &supply.source.arrivals {
            Arrivals::Every(_) | Arrivals::Listed(_) | Arrivals::Rates { .. } => {
                self.make_all_arrivals(id, None)
            }
            _ if supply.has_ended => Ok(()),
            Arrivals::Counts(schedule, spread) => self.follow_schedule(id, schedule, *spread),
            Arrivals::Saturated | Arrivals::Population(_) => self.keep_supplied(id),
        }
    }

    /// Makes every arrival that is due now. `next` is the time of the one after the first, if that is known.
    #[inline(never)]
    pub(super) fn make_all_arrivals(&mut self, id: ElementId, mut next: Option<f64>) -> Outcome {
        self.calendar.clear(id);
        loop {
            let row = self.supply(id).count.checked_sub(1).filter(|_| !PLAIN);
            for _ in 0..self.batch_size(id)? {
                let entity = self.make_entity(id, row)?;
                self.announce_new(entity);
                self.arrive(id, entity, row)?;
                self.count_step()?;
            }
            let time = match next.take() {
                None if self.supply(id).allowance == 0 => f64::INFINITY,
                None => self.next_arrival(id, self.now)?,
                Some(time) => time,
            };
            if time > self.horizon() {
                self.expect_arrival(id, time);
                return Ok(());
            }
            self.count_step()?;
        }
    }

    #[inline(never)]
    pub(super) fn next_arrival(&mut self, id: ElementId, last: f64) -> Outcome<f64> {
        let (grid, supply) = (self.grid, &mut self.sources[id as usize]);
        if let Some(gap) = supply.gap.take(&mut self.draws) {
            return Ok(last + gap);
        }
        match &supply.source.arrivals {
            Arrivals::Every(gap) => {
                let gap = self.time(gap, NONE, Purpose(id, "every"))?;
                Ok(self.supply(id).after(last, gap, grid))
            }
            Arrivals::Listed(table) => {
                let time = table.times.get(supply.count).map_or(f64::INFINITY, |&time| time);
                supply.count += 1;
                Ok(supply.after(time.max(last), 0.0, grid))
            }
            Arrivals::Rates { schedule, per } => {
                self.next_poisson_arrival(id, schedule, *per, last)
            }
            _ => Ok(f64::INFINITY),
        }
    }

    /// How many entities the next arrival brings, within the source's limit.
    pub(super) fn batch_size(&mut self, id: ElementId) -> Outcome<u64> {
        let batch = self.supply(id).source.batch.as_ref();
        let size = batch.map_or(Ok(1), |batch| self.count(batch, NONE, Purpose(id, "batch")))?;
        Ok(u64::from(size).min(self.supply(id).allowance))
    }

    /// An entity with a type, but no number yet.
    #[inline(always)]
    pub(super) fn make_entity(&mut self, id: ElementId, row: Option<usize>) -> Outcome<EntityId> {
        let supply = self.supply(id);
        supply.allowance -= 1;
        let source = supply.source;
        let entity_type = match (&source.arrivals, row) {
            _ if PLAIN => 0,
            (Arrivals::Listed(table), Some(row)) if !table.types.is_empty() => table.types[row],
            _ => *self.choose(&source.types, NONE, Purpose(id, "type"))?,
        };
        self.entities.add(entity_type, id).ok_or_else(|| self.too_many())
    }

    pub(super) fn make_sure_of_room(&self, more: usize) -> Outcome {
        if self.entities.alive() + more <= self.entities.most() as usize {
            Ok(())
        } else {
            Err(self.past_limit())
        }
    }

    /// Why an entity could not be made.
    #[cold]
    pub(super) fn too_many(&self) -> Box<Fault> {
        match self.entities.alive() {
            alive if alive < self.entities.most() as usize => {
                let crowd = self.largest_crowd();
                self.fault(format!("memory ran out with {alive} entities in the model{crowd}; look for an overloaded station, or lower `--jobs` or `--max-entities`"))
            }
            _ => self.past_limit(),
        }
    }

    fn past_limit(&self) -> Box<Fault> {
        let (most, crowd) = (self.entities.most(), self.largest_crowd());
        self.fault(format!("more than {most} entities would be in the model at once{crowd}; look for an overloaded station, or raise `--max-entities`"))
    }

    #[inline(always)]
    pub(super) fn announce_new(&mut self, entity: EntityId) {
        self.entities.number(entity);
        self.announce(entity);
    }

    #[inline(always)]
    pub(super) fn announce(&mut self, entity: EntityId) {
        self.observer.observe(self.now, Event::Created { entity: &self.entities[entity] });
    }

    /// Gives an entity a type's priority and attributes, and puts it at the start of the type's route.
    #[inline]
    pub(super) fn take_type(
        &mut self,
        entity: EntityId,
        id: TypeId,
        element: ElementId,
    ) -> Outcome {
        let entity_type = &self.model.types[id as usize];
        (self.entities[entity].entity_type, self.entities[entity].step) = (id, 0);
        self.assign(&entity_type.set, entity, element)?;
        if let Some(priority) = &entity_type.priority {
            let priority = self.evaluate(priority, entity, Purpose(NONE, "priority"))?;
            self.entities.priority.set(entity, priority);
        }
        Ok(())
    }

    /// Starts an entity's time in the model.
    #[inline(always)]
    pub(super) fn bring_in(
        &mut self,
        source: ElementId,
        entity: EntityId,
        row: Option<usize>,
    ) -> Outcome {
        self.entities[entity].arrived = self.now;
        self.observer.observe(self.now, Event::Arrived { entity: &self.entities[entity], source });
        if PLAIN {
            return Ok(());
        }
        if let (Arrivals::Listed(table), Some(row)) = (&self.supply(source).source.arrivals, row) {
            let values = table.columns.iter().map(|(target, values)| (*target, values[row]));
            values
                .filter(|(_, value)| !value.is_nan())
                .for_each(|(target, value)| self.entities.assign(entity, target, value));
        }
        self.take_type(entity, self.entities[entity].entity_type, source)?;
        self.assign(&self.model.visit(source).set, entity, source)?;
        self.measure(entity, source)
    }

    pub(super) fn arrive(
        &mut self,
        source: ElementId,
        entity: EntityId,
        row: Option<usize>,
    ) -> Outcome {
        self.bring_in(source, entity, row)?;
        let targets = self.route(&self.model.visit(source).to, entity)?;
        match self.first_with_room(targets, entity, NONE) {
            Some(target) => self.enter(entity, target),
            None => self.find_no_room(source, entity, targets),
        }
    }

    #[inline(never)]
    pub(super) fn find_no_room(
        &mut self,
        source: ElementId,
        entity: EntityId,
        targets: &'m [VisitId],
    ) -> Outcome {
        self.emerge(entity, source);
        let waits = self.supply(source).source.waits_when_full;
        let mover = self.new_move(entity, NONE, targets);
        if self.overflow(mover, waits)? || waits {
            return Ok(());
        }
        self.leave(entity, source, Leaving::Reneged);
        self.terminate(entity, source, Fate::Lost)
    }

    pub(super) fn replace_leaver(&mut self, source: ElementId) {
        self.supply(source).count += 1;
        self.prompt_source(source);
    }

    /// What a population or a saturated source does, at its start and whenever something changes.
    #[inline(never)]
    fn keep_supplied(&mut self, id: ElementId) -> Outcome {
        let (now, supply) = (self.now, self.supply(id));
        if now > supply.stop {
            self.end_source(id);
            return Ok(());
        }
        if end_of_instant(now) < supply.start {
            return Ok(());
        }
        let change = supply.calendar.as_mut().map_or(f64::INFINITY, |calendar| {
            calendar.seek(end_of_instant(now));
            calendar.next_change()
        });
        let (next_look, is_saturated) = (
            change.min(supply.after_stop()),
            matches!(supply.source.arrivals, Arrivals::Saturated),
        );
        self.calendar.set(id, next_look);
        if is_saturated { self.saturate(id) } else { self.populate(id) }
    }

    fn populate(&mut self, id: ElementId) -> Outcome {
        let supply = self.supply(id);
        let wanted = if supply.is_open() {
            (std::mem::take(&mut supply.count) as u64).min(supply.allowance)
        } else {
            0
        };
        self.make_sure_of_room(wanted as usize)?;
        for _ in 0..wanted {
            let entity = self.make_entity(id, None)?;
            self.entities.kin.get_mut(entity).origin = Origin::Population(id);
            self.announce_new(entity);
            self.arrive(id, entity, None)?;
            self.count_step()?;
        }
        if self.supply(id).allowance == 0 {
            self.end_source(id);
        }
        Ok(())
    }

    /// Fills the conveyors and assemblies that have room. Stations take their own when they choose work.
    fn saturate(&mut self, id: ElementId) -> Outcome {
        if self.supply(id).next.is_none() {
            self.prepare_next(id)?;
        }
        while let Some((entity, targets)) =
            self.sources[id as usize].next.filter(|_| self.sources[id as usize].is_open())
        {
            let is_station = |visit: VisitId| {
                self.model.element(self.element_of(visit)).kind.station().is_some()
            };
            let Some(&target) = targets
                .iter()
                .find(|&&visit| !is_station(visit) && self.has_room(visit, entity, NONE))
            else {
                break;
            };
            self.bring_forth(id)?;
            self.enter(entity, target)?;
            self.count_step()?;
        }
        self.model.flows_from(id).for_each(|flow| self.call(flow.to));
        Ok(())
    }

    /// A saturated source must know its next entity's type and destination to tell when to make it.
    fn prepare_next(&mut self, id: ElementId) -> Outcome {
        if self.supply(id).allowance == 0 {
            self.end_source(id);
            return Ok(());
        }
        let (entity, visit) = (self.make_entity(id, None)?, self.model.visit(id));
        if !PLAIN {
            let own = visit
                .set
                .iter()
                .find(|(target, _)| *target == Target::Priority)
                .map(|(_, value)| value);
            let priority = own
                .or(self.model.types[self.entities[entity].entity_type as usize].priority.as_ref());
            self.entities
                .priority
                .set(entity, priority.and_then(|priority| priority.constant()).unwrap_or(0.0));
        }
        let targets = match &visit.to {
            crate::model::Routing::Shortest(targets) => targets,
            routing => self.route(routing, entity)?,
        };
        self.supply(id).next = Some((entity, targets));
        Ok(())
    }

    /// The entity that a saturated source has ready for a station, and its visit there.
    #[inline]
    pub(super) fn offered_by(
        &self,
        source: ElementId,
        station: ElementId,
    ) -> Option<(EntityId, VisitId)> {
        let supply = &self.sources[source as usize];
        let (entity, targets) = supply.next.filter(|_| {
            supply.is_open() && supply.last_fed.is_none_or(|last| !self.entities.is_current(last))
        })?;
        Some((entity, *targets.iter().find(|&&visit| self.element_of(visit) == station)?))
    }

    /// Makes the entity that a saturated source has ready.
    pub(super) fn bring_forth(&mut self, source: ElementId) -> Outcome<EntityId> {
        let (entity, _) = self.supply(source).next.take().expect("the source has an entity ready");
        self.announce_new(entity);
        self.bring_in(source, entity, None)?;
        self.prepare_next(source)?;
        Ok(entity)
    }

    /// Gives a station with a free server an entity, or a batch, from a saturated source.
    pub(super) fn feed(&mut self, source: ElementId, station: ElementId) -> Outcome {
        let batch = self.model.element(station).kind.batch();
        let size = batch.map_or(1, |batch| {
            if batch.max == crate::model::UNLIMITED { batch.min } else { batch.max }
        });
        for _ in 0..size.saturating_sub(self.node(station).queue.waiting).max(1) {
            let Some((entity, visit)) = self.offered_by(source, station) else { break };
            self.bring_forth(source)?;
            self.enter(entity, visit)?;
            self.supply(source).last_fed = batch.is_none().then(|| self.entities.stamp(entity));
        }
        // The next may be for somewhere else.
        self.prompt_source(source);
        Ok(())
    }
}
