//! Arrivals by blocks of time: exact counts, and Poisson rates.

use std::collections::VecDeque;

use super::entity::EntityId;
use super::fault::Purpose;
use super::{Engine, Event, NONE, Observer, Outcome};
use crate::model::{Arrivals, ElementId, Schedule, Spread};

/// With no end to the run, rates that bring nobody in this many blocks never will.
const MOST_EMPTY_BLOCKS: u64 = 50_000_000;

/// Where a source is in its schedule.
#[derive(Default)]
pub struct Blocks {
    /// How many have begun.
    begun: u64,
    /// When the next one begins, or the last one ends.
    pub edge: f64,
    /// Arrivals in each unit of time, in the present block.
    rate: f64,
    /// Entities that have been created, with when they arrive, the soonest first.
    planned: VecDeque<(f64, EntityId)>,
    /// Those of the block that is beginning, in order of number, until they are announced.
    fresh: Vec<(f64, EntityId)>,
    has_just_begun: bool,
}

impl Blocks {
    pub fn clear(&mut self) {
        (self.begun, self.edge, self.rate, self.has_just_begun) = (0, 0.0, 0.0, false);
        self.planned.clear();
        self.fresh.clear();
    }
}

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    fn count_block(&mut self, id: ElementId, schedule: &Schedule) {
        let (grid, supply) = (self.grid, self.supply(id));
        supply.blocks.begun += 1;
        supply.blocks.edge = grid.add(supply.start, supply.blocks.begun as f64 * schedule.block);
    }

    /// Spends a unit exponential on the rates from `last` on, which is exact across the blocks' edges.
    pub(super) fn next_poisson_arrival(
        &mut self,
        id: ElementId,
        schedule: &Schedule,
        per: f64,
        mut last: f64,
    ) -> Outcome<f64> {
        let horizon = self.supply(id).stop.min(self.model.run.until.unwrap_or(f64::INFINITY));
        let give_up = self.supply(id).blocks.begun
            + if horizon < f64::MAX { u64::MAX / 2 } else { MOST_EMPTY_BLOCKS };
        let mut hazard = self.draws.next(schedule.draw);
        loop {
            let edge = self.supply(id).blocks.edge;
            let supply = self.supply(id);
            let (rate, begun) = (supply.blocks.rate, supply.blocks.begun);
            if hazard < rate * (edge - last) {
                last = (last + hazard / rate).min(edge);
                if supply.calendar.as_mut().is_none_or(|calendar| calendar.seek(last) > 0) {
                    return Ok(last);
                }
                hazard = self.draws.next(schedule.draw);
                continue;
            }
            hazard -= rate * (edge - last);
            last = edge;
            let Some(amount) = schedule.amount(begun).filter(|_| edge < horizon && begun < give_up)
            else {
                return Ok(f64::INFINITY);
            };
            self.supply(id).blocks.rate =
                self.time(amount, NONE, Purpose(id, "schedule.rates"))? / per;
            self.count_block(id, schedule);
        }
    }

    #[inline(never)]
    pub(super) fn follow_schedule(
        &mut self,
        id: ElementId,
        schedule: &Schedule,
        spread: Spread,
    ) -> Outcome {
        self.deliver(id)?;
        if self.begins_block(id, schedule) {
            self.plan_blocks(id, spread)?;
        }
        if std::mem::take(&mut self.supply(id).blocks.has_just_begun) {
            let mut fresh = std::mem::take(&mut self.supply(id).blocks.fresh);
            fresh.iter().for_each(|&(_, entity)| self.announce(entity));
            self.observer
                .observe(self.now, Event::BlockBegan { source: id, entities: fresh.len() as u64 });
            fresh.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (grid, supply) = (self.grid, self.supply(id));
            for (time, entity) in fresh.drain(..) {
                let time = supply.after(
                    time.max(supply.blocks.planned.back().map_or(0.0, |last| last.0)),
                    0.0,
                    grid,
                );
                supply.blocks.planned.push_back((time, entity));
            }
            supply.blocks.fresh = fresh;
            self.deliver(id)?;
        }

        let edge = Some(self.supply(id).blocks.edge).filter(|&edge| edge > self.horizon());
        let arrival = self.supply(id).blocks.planned.front().map(|first| first.0);
        match edge.into_iter().chain(arrival).reduce(f64::min) {
            Some(time) => self.calendar.set(id, time),
            None if self.begins_block(id, schedule) => {
                self.calendar.clear(id);
                self.prompt_source(id)
            }
            None => {
                if !self.has_next_block(id, schedule) {
                    self.observer.observe(self.now, Event::ScheduleEnded { source: id });
                }
                self.end_source(id);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn deliver(&mut self, id: ElementId) -> Outcome {
        let horizon = self.horizon();
        while let Some((_, entity)) =
            self.sources[id].blocks.planned.pop_front_if(|first| first.0 <= horizon)
        {
            self.arrive(id, entity, None)?;
        }
        Ok(())
    }

    fn has_next_block(&self, id: ElementId, schedule: &Schedule) -> bool {
        let supply = &self.sources[id];
        schedule.has_block(supply.blocks.begun)
            && supply.allowance > 0
            && supply.blocks.edge < supply.stop
    }

    #[inline(always)]
    fn begins_block(&self, id: ElementId, schedule: &Schedule) -> bool {
        let is_in_run = || self.model.run.until.is_none_or(|until| self.now < until);
        self.sources[id].blocks.edge <= self.horizon()
            && is_in_run()
            && self.has_next_block(id, schedule)
    }

    /// Creates a block's entities. Sorted schedules that begin a block together number theirs together.
    fn plan_blocks(&mut self, first: ElementId, spread: Spread) -> Outcome {
        let mut created = std::mem::take(&mut self.agenda.created);
        let together = if spread == Spread::Sorted { usize::MAX } else { 1 };
        for (id, source) in self.model.sources().skip(first as usize).take(together) {
            if let Arrivals::Counts(schedule, theirs) = &source.arrivals
                && *theirs == spread
                && self.begins_block(id, schedule)
            {
                self.plan_block(id, schedule, spread)?;
                created.extend(&self.supply(id).blocks.fresh);
            }
        }
        if spread == Spread::Sorted {
            created.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        created.drain(..).for_each(|(_, entity)| self.entities.number(entity));
        self.agenda.created = created;
        Ok(())
    }

    fn plan_block(&mut self, id: ElementId, schedule: &Schedule, spread: Spread) -> Outcome {
        let amount = schedule.amount(self.supply(id).blocks.begun);
        let count = amount
            .map_or(Ok(0), |amount| self.count(amount, NONE, Purpose(id, "schedule.counts")))?;
        self.make_sure_of_room(count as usize)?;
        let start = self.supply(id).blocks.edge;
        self.count_block(id, schedule);
        let (grid, step, mut offset) = (self.grid, schedule.block / (f64::from(count) + 1.0), 0.0);
        let mut times = std::mem::take(&mut self.agenda.times);
        times.extend((0..count).map(|_| match spread {
            Spread::Even => {
                offset = grid.add(offset, step);
                grid.add(start, offset)
            }
            Spread::Random | Spread::Sorted => {
                start + self.draws.next(schedule.draw) * schedule.block
            }
        }));
        if spread == Spread::Sorted {
            times.sort_unstable_by_key(|time| time.to_bits());
        }
        let stop = self.supply(id).stop;
        for time in times.drain(..).filter(|&time| time <= stop) {
            for _ in 0..self.batch_size(id)? {
                let entity = self.make_entity(id, None)?;
                self.supply(id).blocks.fresh.push((time, entity));
            }
        }
        (self.agenda.times, self.supply(id).blocks.has_just_begun) = (times, true);
        Ok(())
    }
}
