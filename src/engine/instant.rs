//! The event loop, and the order of what happens within one instant.

use super::agenda::{Alarm, End, Keyed, Step};
use super::calendar::Next;
use super::unit::{Unit, UnitId};
use super::{Engine, NONE, Observer, Outcome};
use crate::model::ElementId;

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    /// Runs every instant up to and including `time`. False if the run is over before then.
    /// `watch` is told the time now and then, and says whether to go on.
    pub fn advance(&mut self, time: f64, watch: &mut dyn FnMut(f64) -> bool) -> Outcome<bool> {
        let last = time.min(f64::MAX);
        // A pause is no instant, so it must not draw in an event that is due just after it.
        self.now = self.paused_after.take().unwrap_or(self.now);
        loop {
            while self.agenda.steps != 0 {
                self.run_round()?;
            }
            if self.move_over()? || PLAIN && self.take_lone_events(last)? {
                continue;
            }
            let next = self.calendar.next();
            if self.is_over() {
                return Ok(false);
            } else if next.time > last {
                break;
            } else if self.watchdog.is_at_ease() {
                self.now = if next.time > self.horizon() { next.time } else { self.now };
                if !PLAIN && next.is_alone {
                    self.run_lone_round(next)?;
                } else {
                    // Even an alarm that was called off makes an instant.
                    self.collect(next);
                    self.collect_all_due();
                }
            } else if !self.look_around(watch)? {
                return Ok(false);
            }
        }
        if time.is_finite() {
            self.paused_after = Some(std::mem::replace(&mut self.now, time));
        }
        Ok(time.is_finite())
    }

    /// Whatever is due by then is due now.
    #[inline(always)]
    pub(super) fn horizon(&self) -> f64 {
        crate::grid::end_of_instant(self.now)
    }

    #[inline(always)]
    fn is_over(&self) -> bool {
        self.open_sources == 0 && self.entities.alive() == 0 && self.model.run.until.is_none()
    }

    #[inline(always)]
    fn collect_all_due(&mut self) {
        while self.calendar.next().time <= self.horizon() {
            self.collect(self.calendar.next());
        }
    }

    /// What a server's slot names besides. A plain model's units have theirs in turn, so there it can be the station.
    #[inline(always)]
    pub(super) fn owner_of(id: UnitId, unit: &Unit) -> u32 {
        if PLAIN { unit.element } else { id }
    }

    #[inline(always)]
    pub(super) fn unit_of(&self, due: Next) -> Option<UnitId> {
        due.slot.checked_sub(self.first_unit_slot).map(|nth| if PLAIN { nth } else { due.owner })
    }

    /// Puts what is due in a slot on the agenda.
    #[inline(never)]
    fn collect(&mut self, due: Next) {
        let slot = due.slot;
        if let Some(unit) = self.unit_of(due) {
            self.agenda.mark(Step::Ends).ends.push(Keyed(self.units[unit].ticket, End::Work(unit)));
        } else if slot == self.delay_slot {
            return self.collect_delays();
        } else if slot == self.alarm_slot {
            while let Some((ticket, alarm)) = self.alarms.pop_due(self.horizon()) {
                if still_stands(alarm, &self.units, &self.entities) {
                    self.agenda.ring(ticket, alarm);
                }
            }
            return self.calendar.set_among_others(slot, self.alarms.next_time());
        } else {
            self.prompt_source(slot);
        }
        self.calendar.clear(slot);
    }

    /// A source sets or clears its own slot.
    #[inline(never)]
    pub(super) fn run_lone_source(&mut self, source: ElementId) -> Outcome {
        self.act(source)?;
        self.make_moves()?;
        self.finish_from_sources()
    }

    #[inline(never)]
    fn run_round(&mut self) -> Outcome {
        self.collect_all_due();
        if self.agenda.take(Step::Ends) {
            while let Some(Keyed(_, end)) = self.agenda.ends.pop() {
                match end {
                    End::Work(unit) => drop(self.end_work::<false>(unit)?),
                    End::Delay(entity) => self.send_on(entity, NONE),
                }
            }
        }
        self.finish_round()
    }

    /// The steps that follow the ends of work.
    #[inline(always)]
    pub(super) fn finish_round(&mut self) -> Outcome {
        self.make_moves()?;
        if self.agenda.take(Step::Capacity) {
            self.change_capacity()?;
        }
        self.finish_from_sources()
    }

    #[inline(always)]
    pub(super) fn finish_from_sources(&mut self) -> Outcome {
        if self.agenda.take(Step::Sources) {
            self.run_sources()?;
        }
        self.finish_from_choices()
    }

    #[inline(always)]
    pub(super) fn finish_from_choices(&mut self) -> Outcome {
        self.move_over()?;
        if self.agenda.take(Step::Choices) {
            self.choose_work()?;
        }
        if self.agenda.take(Step::Expiries) {
            while self.move_over()? {
                self.choose_work()?;
            }
            self.expire()?;
        }
        Ok(())
    }

    #[inline(never)]
    fn change_capacity(&mut self) -> Outcome {
        while let Some(Keyed(_, alarm)) = self.agenda.capacity.pop() {
            self.answer(alarm)?;
        }
        self.make_moves()
    }

    #[inline(never)]
    fn run_sources(&mut self) -> Outcome {
        while let Some(source) = self.agenda.sources.pop() {
            self.act(source)?;
            self.make_moves()?;
        }
        Ok(())
    }

    #[inline(never)]
    fn expire(&mut self) -> Outcome {
        while let Some(Keyed(_, alarm)) = self.agenda.expiries.pop() {
            self.answer(alarm)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn choose_work(&mut self) -> Outcome {
        loop {
            if let Some(effort) = self.agenda.resumptions.pop() {
                self.resume(effort)?;
            } else if let Some((_, station)) = self.agenda.stations.pop() {
                self.answer_call(station)?;
            } else if let Some(contest) = self.agenda.contests.pop().filter(|_| !PLAIN) {
                self.arbitrate(contest)?;
            } else {
                self.agenda.take(Step::Choices);
                return Ok(());
            }
        }
    }

    fn answer(&mut self, alarm: Alarm) -> Outcome {
        self.count_step()?;
        match alarm {
            _ if !still_stands(alarm, &self.units, &self.entities) => Ok(()),
            Alarm::Worn { unit, .. } => self.wear_out(unit),
            Alarm::Fails { unit, mode, .. } => self.fail(unit, mode),
            Alarm::Inspect(unit) => self.take_down(unit),
            Alarm::Repaired { unit, .. } => self.end_repair(unit),
            Alarm::Shift(element) => self.change_shift(element),
            Alarm::Patience(stamp) => self.renege(stamp.entity),
            Alarm::Timeout(stamp) => self.time_out(stamp.entity),
        }
    }

    /// An alarm for the present round.
    pub(super) fn ring(&mut self, alarm: Alarm) {
        self.agenda.ring(self.tickets.issue(), alarm);
    }

    #[inline(never)]
    pub(super) fn set_alarm(&mut self, time: f64, alarm: Alarm) {
        if time <= self.horizon() {
            return self.ring(alarm);
        }
        if time <= self.model.run.until.unwrap_or(f64::MAX) {
            let ticket = self.tickets.issue();
            self.alarms.push(time, ticket, alarm);
            self.alarms.sweep(|alarm| still_stands(alarm, &self.units, &self.entities));
            let next = self.alarms.next_time();
            if next != self.calendar.time_of(self.alarm_slot) {
                self.calendar.set_among_others(self.alarm_slot, next);
            }
        }
    }
}

#[inline(always)]
fn still_stands(alarm: Alarm, units: &super::Table<Unit>, entities: &super::Entities) -> bool {
    let wear = |unit: u32| units[unit].wear.as_deref();
    match alarm {
        Alarm::Worn { unit, stint } => units[unit].job.effort.stint == stint,
        Alarm::Fails { unit, shift, .. } => {
            shift.is_none_or(|shift| wear(unit).is_some_and(|wear| wear.shifts == shift))
        }
        Alarm::Repaired { unit, stint } => {
            wear(unit).is_some_and(|wear| wear.repair.stint == stint)
        }
        Alarm::Patience(stamp) | Alarm::Timeout(stamp) => entities.is_current(stamp),
        Alarm::Inspect(_) | Alarm::Shift(_) => true,
    }
}
