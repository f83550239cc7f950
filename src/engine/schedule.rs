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
    /// Arrivals in each unit of time, in the present block.
    rate: f64,
    /// Entities that have been created, with when they arrive, the soonest first.
    planned: VecDeque<(f64, EntityId)>,
    /// Those of the block that is beginning, in order of number, until they are announced.
    fresh: Option<Vec<(f64, EntityId)>>,
}

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    /// When the next block begins, or the last one ends.
    fn next_edge(&self, id: ElementId, schedule: &Schedule) -> f64 {
        let supply = &self.sources[id as usize];
        self.grid.add(supply.start, supply.blocks.begun as f64 * schedule.block)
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
            let edge = self.next_edge(id, schedule);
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
            self.supply(id).blocks.begun += 1;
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
        if let Some(mut fresh) = self.supply(id).blocks.fresh.take() {
            fresh.iter().for_each(|&(_, entity)| self.announce(entity));
            self.observer
                .observe(self.now, Event::BlockBegan { source: id, entities: fresh.len() as u64 });
            fresh.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (grid, supply) = (self.grid, self.supply(id));
            for (time, entity) in fresh {
                let time = supply.after(
                    time.max(supply.blocks.planned.back().map_or(0.0, |last| last.0)),
                    0.0,
                    grid,
                );
                supply.blocks.planned.push_back((time, entity));
            }
            self.deliver(id)?;
        }

        let edge = Some(self.next_edge(id, schedule)).filter(|&edge| edge > self.horizon());
        let arrival = self.supply(id).blocks.planned.front().map(|first| first.0);
        match edge.into_iter().chain(arrival).reduce(f64::min) {
            Some(time) => self.calendar.set(id, time),
            None if self.begins_block(id, schedule) => self.prompt_source(id),
            None => {
                if !self.has_next_block(id, schedule) {
                    self.observer.observe(self.now, Event::ScheduleEnded { source: id });
                }
                self.end_source(id);
            }
        }
        Ok(())
    }

    fn deliver(&mut self, id: ElementId) -> Outcome {
        let horizon = self.horizon();
        while let Some((_, entity)) =
            self.sources[id as usize].blocks.planned.pop_front_if(|first| first.0 <= horizon)
        {
            self.arrive(id, entity, None)?;
        }
        Ok(())
    }

    fn has_next_block(&self, id: ElementId, schedule: &Schedule) -> bool {
        let supply = &self.sources[id as usize];
        schedule.amount(supply.blocks.begun).is_some()
            && supply.allowance > 0
            && self.next_edge(id, schedule) < supply.stop
    }

    fn begins_block(&self, id: ElementId, schedule: &Schedule) -> bool {
        let is_in_run = self.model.run.until.is_none_or(|until| self.now < until);
        is_in_run
            && self.next_edge(id, schedule) <= self.horizon()
            && self.has_next_block(id, schedule)
    }

    /// Creates a block's entities. Sorted schedules that begin a block together number theirs together.
    fn plan_blocks(&mut self, first: ElementId, spread: Spread) -> Outcome {
        let model = self.model;
        let mut created = Vec::new();
        for (id, source) in model.sources().skip(first as usize).take(if spread == Spread::Sorted {
            usize::MAX
        } else {
            1
        }) {
            if let Arrivals::Counts(schedule, theirs) = &source.arrivals
                && *theirs == spread
                && self.begins_block(id, schedule)
            {
                let fresh = self.plan_block(id, schedule, spread)?;
                created.extend(&fresh);
                self.supply(id).blocks.fresh = Some(fresh);
            }
        }
        if spread == Spread::Sorted {
            created.sort_by(|a: &(f64, _), b| a.0.total_cmp(&b.0));
        }
        created.into_iter().for_each(|(_, entity)| self.entities.number(entity));
        Ok(())
    }

    fn plan_block(
        &mut self,
        id: ElementId,
        schedule: &Schedule,
        spread: Spread,
    ) -> Outcome<Vec<(f64, EntityId)>> {
        let amount = schedule.amount(self.supply(id).blocks.begun);
        let count = amount
            .map_or(Ok(0), |amount| self.count(amount, NONE, Purpose(id, "schedule.counts")))?;
        self.make_sure_of_room(count as usize)?;
        let start = self.next_edge(id, schedule);
        self.supply(id).blocks.begun += 1;
        let (now, grid, step) = (start, self.grid, schedule.block / (f64::from(count) + 1.0));
        let mut offset = 0.0;
        let mut next_time = || match spread {
            Spread::Even => {
                offset = grid.add(offset, step);
                grid.add(now, offset)
            }
            Spread::Random | Spread::Sorted => {
                now + self.draws.next(schedule.draw) * schedule.block
            }
        };
        let mut times: Vec<f64> = (0..count).map(|_| next_time()).collect();
        if spread == Spread::Sorted {
            times.sort_unstable_by(f64::total_cmp);
        }
        let (stop, mut fresh) = (self.supply(id).stop, Vec::new());
        for time in times.into_iter().filter(|&time| time <= stop) {
            for _ in 0..self.batch_size(id)? {
                fresh.push((time, self.make_entity(id, None)?));
            }
        }
        Ok(fresh)
    }
}
