//! The state of each source, and when its arrivals are due.

use super::agenda::Step;
use super::draws::{Draws, Upcoming};
use super::entity::{EntityId, Stamp};
use super::fault::Purpose;
use super::schedule::Blocks;
use super::{Engine, NONE, Observer, Outcome};
use crate::expr::Expr;
use crate::grid::{Grid, end_of_instant};
use crate::model::{Arrivals, Cursor, ElementId, Model, Source, VisitId};

/// A source as it stands. The alignment makes its size a power of two, which is quicker to index.
#[repr(align(16))]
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
    pub next: Option<(EntityId, &'m [VisitId])>,
    /// A saturated source makes no more while its last still waits.
    pub last_fed: Option<Stamp>,
}

impl<'m> Supply<'m> {
    pub fn new(model: &Model, id: ElementId, source: &'m Source) -> Self {
        let gap = match &source.arrivals {
            // A gap that can be 0 brings several at one instant.
            Arrivals::Every(gap @ Expr::Draw(draw))
                if source.calendar.is_none()
                    && source.stop.is_none()
                    && model.draws[*draw as usize].distribution.is_continuous() =>
            {
                Some(gap)
            }
            _ => None,
        };
        // Only a plain model's entities take nothing from the row of a list.
        let is_single = source.batch.is_none()
            && source.arrivals.come_one_by_one()
            && model.allows_short_cuts
            && (model.is_plain || !matches!(source.arrivals, Arrivals::Listed(_)));
        Self {
            source,
            calendar: None,
            start: 0.0,
            stop: 0.0,
            allowance: 0,
            only_target: super::only_target(model, id),
            gap: Upcoming::new(gap, model),
            in_reserve: if is_single { 1 } else { u64::MAX },
            has_ended: false,
            is_prompted: false,
            count: 0,
            blocks: Blocks::default(),
            next: None,
            last_fed: None,
        }
    }

    pub fn begin(&mut self, grid: Grid, draws: &mut Draws) {
        self.calendar = self.source.calendar.as_ref().map(|calendar| calendar.cursor(grid));
        (self.start, self.stop, self.allowance, self.count) = (0.0, f64::MAX, u64::MAX, 0);
        (self.has_ended, self.is_prompted, self.next, self.last_fed) = (false, false, None, None);
        self.gap.begin(draws);
        self.blocks.clear();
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
    pub fn after_stop(&self) -> f64 {
        if self.stop < f64::MAX { end_of_instant(end_of_instant(self.stop)) } else { f64::INFINITY }
    }

    pub fn stays_open(&self) -> bool {
        self.calendar.is_none() && self.stop == f64::MAX
    }

    pub fn is_open(&self) -> bool {
        self.calendar.as_ref().is_none_or(|calendar| calendar.count() > 0)
    }
}

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    #[inline(always)]
    pub(super) fn supply(&mut self, id: ElementId) -> &mut Supply<'m> {
        &mut self.sources[id]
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
        self.supply(id).blocks.edge = self.grid.snap(start);
        if let Arrivals::Listed(table) = &source.arrivals {
            self.supply(id).count = table.times.partition_point(|&time| time < start);
        }
        let first =
            if source.arrivals.come_one_by_one() { self.next_arrival(id, start)? } else { start };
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
        self.open_sources -= usize::from(!std::mem::replace(&mut self.sources[id].has_ended, true));
        if let Some((unborn, _)) = self.supply(id).next.take() {
            self.entities.forget(unborn);
            self.entities.remove(unborn);
            // Servers that were waiting for resources to start on it are now just idle.
            self.model.flows_from(id).for_each(|flow| self.call(flow.to));
        }
    }

    #[inline(always)]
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
        self.next_arrival_inline(id, last)
    }

    #[inline(always)]
    pub(super) fn next_arrival_inline(&mut self, id: ElementId, last: f64) -> Outcome<f64> {
        let (grid, supply) = (self.grid, &mut self.sources[id]);
        if PLAIN && let Some(gap) = supply.gap.take(&mut self.draws) {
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
}
