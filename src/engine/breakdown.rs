//! Failures and repairs.

use super::agenda::{Alarm, Keyed, Offer, Step};
use super::effort::EffortId;
use super::fault::Purpose;
use super::unit::{UnitId, Wear};
use super::{Engine, Happening, NONE, Observer, Outcome};
use crate::grid::rounding_at;
use crate::model::{Breakdown, Clock, Interrupted};

impl<'m> Wear<'m> {
    /// Marks as failed each mode on this clock that has run out at this reading, and says whether any has.
    pub fn expire(&mut self, clock: Clock, reading: f64, now: f64) -> bool {
        let before = self.failed.len();
        let reading = if clock == Clock::Parts { reading } else { reading + rounding_at(now) };
        for (index, mode) in (0..).zip(self.modes) {
            if mode.clock == clock && self.limits[index as usize] <= reading {
                self.mark_failed(index, now);
            }
        }
        self.failed.len() > before
    }

    fn mark_failed(&mut self, mode: u32, now: f64) {
        self.set_limit(mode, f64::INFINITY);
        self.failed.push((mode, now));
    }

    fn set_limit(&mut self, mode: u32, limit: f64) {
        self.limits[mode as usize] = limit;
        let on_busy_clock =
            self.modes.iter().zip(&self.limits).filter(|(mode, _)| mode.clock == Clock::Busy);
        self.busy_limit = on_busy_clock.map(|(_, &limit)| limit).fold(f64::INFINITY, f64::min);
    }
}

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    #[inline(always)]
    pub(super) fn wear(&self, unit: UnitId) -> &Wear<'m> {
        self.units[unit].wear.as_ref().expect("only a unit with failure modes fails")
    }

    #[inline(always)]
    pub(super) fn wear_mut(&mut self, unit: UnitId) -> &mut Wear<'m> {
        self.units[unit].wear.as_mut().expect("only a unit with failure modes fails")
    }

    /// The failure that a unit which is down is being repaired for.
    pub(super) fn mode_in_hand(&self, unit: UnitId) -> Option<&'m Breakdown> {
        let wear = self.wear(unit);
        wear.failed.first().map(|&(mode, _)| &wear.modes[mode as usize])
    }

    /// Draws a mode's next uptime, which counts from now.
    pub(super) fn renew(&mut self, id: UnitId, index: u32) -> Outcome {
        let (mode, element) = (&self.wear(id).modes[index as usize], self.units[id].element);
        let uptime =
            self.time_or_never(&mode.uptime, NONE, Purpose(element, "breakdown.uptime"))?;
        let (wear, is_on_shift) = (self.wear(id), self.units[id].is_on_shift);
        let reading = match mode.clock {
            Clock::Busy => wear.worked,
            Clock::Parts => wear.parts,
            Clock::Open if is_on_shift => {
                self.grid.add(wear.open, self.grid.sub(self.now, wear.shift_began))
            }
            Clock::Open => wear.open,
            Clock::Calendar => self.now,
        };
        let limit = self.grid.add(reading, uptime);
        self.wear_mut(id).set_limit(index, limit);
        match mode.clock {
            Clock::Calendar => {
                self.set_alarm(limit, Alarm::Fails { unit: id, mode: index, shift: None })
            }
            Clock::Open if is_on_shift => self.watch_open_clock(id, index),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn watch_open_clock(&mut self, unit: UnitId, mode: u32) {
        let wear = self.wear(unit);
        let time =
            self.grid.add(wear.shift_began, self.grid.sub(wear.limits[mode as usize], wear.open));
        self.set_alarm(time, Alarm::Fails { unit, mode, shift: Some(wear.shifts) });
    }

    /// Sets an alarm for when the busy clock runs out during the stint that is running, if it does.
    #[inline(always)]
    pub(super) fn expect_wear(&mut self, unit: UnitId, time: Option<f64>) {
        if let Some(time) = time {
            self.set_alarm(time, Alarm::Worn { unit, stint: self.units[unit].job.effort.stint });
        }
    }

    #[inline(always)]
    pub(super) fn add_parts(&mut self, unit: UnitId, parts: usize) {
        if self.units[unit].count_parts(parts, self.now) {
            self.ring(Alarm::Inspect(unit));
        }
    }

    pub(super) fn wear_out(&mut self, unit: UnitId) -> Outcome {
        let now = self.now;
        let wear = self.wear_mut(unit);
        wear.expire(Clock::Busy, wear.busy_limit, now);
        self.take_down(unit)?;
        if self.units[unit].job.effort.is_running {
            // The failure waits for the work to finish, and another mode may come first.
            self.expect_wear(unit, self.units[unit].wears_out_at(self.grid));
        }
        Ok(())
    }

    pub(super) fn fail(&mut self, unit: UnitId, mode: u32) -> Outcome {
        let now = self.now;
        self.wear_mut(unit).mark_failed(mode, now);
        self.take_down(unit)
    }

    /// Begins the repair of the first failure that need not wait.
    pub(super) fn take_down(&mut self, id: UnitId) -> Outcome {
        let (unit, wear) = (&self.units[id], self.wear(id));
        let is_at_work = unit.has_unfinished_work();
        let cannot_wait = |&(mode, _): &(u32, f64)| {
            !is_at_work || wear.modes[mode as usize].part != Interrupted::Finish
        };
        let Some(first) = wear.failed.iter().position(cannot_wait).filter(|_| !unit.is_down) else {
            return Ok(());
        };

        let wear = self.wear_mut(id);
        wear.failed[..=first].rotate_right(1);
        let (mode, since) = (&wear.modes[wear.failed[0].0 as usize], wear.failed[0].1);
        (wear.repair.length, wear.repair.priority, wear.repair.since) =
            (None, mode.priority, since);
        let unit = self.unit(id);
        unit.is_down = true;
        let element = unit.element;
        self.note(Happening::Failed, NONE, element, id);
        self.interrupt_unit(id, mode.part)?;
        self.review(id);
        self.resume(EffortId::Repair(id))
    }

    pub(super) fn repair_time(&mut self, unit: UnitId) -> Outcome<f64> {
        let purpose = Purpose(self.units[unit].element, "breakdown.repair");
        self.mode_in_hand(unit).map_or(Ok(0.0), |mode| self.time(&mode.repair, NONE, purpose))
    }

    pub(super) fn end_repair(&mut self, id: UnitId) -> Outcome {
        self.give_back(EffortId::Repair(id), true);
        let wear = self.wear_mut(id);
        (wear.repair.is_running, wear.repair.stint) = (false, wear.repair.stint.wrapping_add(1));
        let (mode, _) = wear.failed.remove(0);
        for stranded in std::mem::take(&mut wear.stranded) {
            self.agenda
                .mark(Step::Moves)
                .offers
                .push(Keyed(stranded.ticket, Offer::Again(stranded)));
        }
        let unit = self.unit(id);
        unit.is_down = false;
        let element = unit.element;
        self.note(Happening::Repaired, NONE, element, id);
        self.renew(id, mode)?;
        self.take_down(id)?;
        self.review(id);
        if let Some(&idle) = self.nodes[element].idle.back().filter(|_| !PLAIN) {
            self.hand_over_shift(idle);
            self.review(idle);
        }
        Ok(())
    }
}
