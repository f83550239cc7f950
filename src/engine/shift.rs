//! An element's units, and their going on and off shift.

use super::agenda::Alarm;
use super::unit::{Activity, Unit, UnitId};
use super::{Engine, Happening, NONE, Observer, Outcome};
use crate::model::{Breakdown, Clock, Cursor, ElementId, Interrupted, Kind, Staffing};

pub struct Shifts<'m> {
    roster: Cursor<'m>,
    calendar: Option<Cursor<'m>>,
    pub suspends: bool,
    /// The units that went off shift with work unfinished.
    leftover: Vec<UnitId>,
}

impl Shifts<'_> {
    /// How many should be on shift.
    pub fn count(&self) -> u32 {
        self.roster.count() * self.calendar.as_ref().map_or(1, Cursor::count)
    }

    pub fn next_change(&self) -> f64 {
        self.roster
            .next_change()
            .min(self.calendar.as_ref().map_or(f64::INFINITY, Cursor::next_change))
    }

    #[inline(always)]
    pub fn has_leftover(&self) -> bool {
        !self.leftover.is_empty()
    }

    /// Whether nobody is on shift, or ever will be again.
    pub fn have_ended(&self) -> bool {
        self.roster.count() == 0 && self.roster.next_change() == f64::INFINITY
    }
}

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    /// Gives an element its units as they are at time 0.
    pub(super) fn staff(&mut self, element: ElementId, staffing: &'m Staffing) -> Outcome {
        let shifts = staffing.has_shifts().then(|| Shifts {
            roster: staffing.roster.cursor(self.grid),
            calendar: staffing.calendar.as_ref().map(|calendar| calendar.cursor(self.grid)),
            suspends: staffing.suspends_at_close,
            leftover: Vec::new(),
        });
        let on_shift = shifts.as_ref().map_or(staffing.size(), Shifts::count);
        for number in 0..staffing.size() {
            let unit = self.add_unit(element, &staffing.breakdowns);
            self.units[unit].is_on_shift = number < on_shift;
            (0..staffing.breakdowns.len() as u32).try_for_each(|mode| self.renew(unit, mode))?;
            self.review(unit);
        }
        if let Some(shifts) = shifts {
            self.set_alarm(shifts.next_change(), Alarm::Shift(element));
            self.node(element).shifts = Some(shifts.into());
        }
        Ok(())
    }

    /// A further unit, which is off shift unless it is a task's.
    pub(super) fn add_unit(&mut self, element: ElementId, modes: &'m [Breakdown]) -> UnitId {
        let id = self.units.len() as UnitId;
        self.node(element).units.push(id);
        self.units.push(Unit::new(
            element,
            self.nodes[element].units.len() as u32,
            modes,
            self.now,
        ));
        self.units[id].only_target = super::only_target(self.model, element);
        if !matches!(self.model.element(element).kind, Kind::Resource(_)) {
            self.units[id].slot = self.next_slot;
            self.calendar.extend_to(self.next_slot);
            self.next_slot += 1;
        }
        if self.model.element(element).kind.is_task() {
            let unit = &mut self.units[id];
            (unit.is_on_shift, unit.is_idle) = (true, true);
            self.node(element).idle.push_back(id);
        }
        id
    }

    /// Those with work in hand have the first claim on the new shift, so overtime counts against its number.
    pub(super) fn change_shift(&mut self, element: ElementId) -> Outcome {
        let horizon = self.horizon();
        let node = &mut self.nodes[element];
        let Some(shifts) = &mut node.shifts else { return Ok(()) };
        shifts.roster.seek(horizon);
        if let Some(calendar) = &mut shifts.calendar {
            calendar.seek(horizon);
        }
        let (count, next_change, suspends) =
            (shifts.count() as usize, shifts.next_change(), shifts.suspends);

        let mut units = node.units.clone();
        units.sort_by_key(|&id| {
            let unit = &self.units[id];
            (
                !unit.job.effort.is_running,
                !unit.has_unfinished_work(),
                unit.activity == Activity::Empty,
                !unit.is_on_shift,
            )
        });
        let (staying, going) = units.split_at(count);
        shifts.leftover =
            going.iter().copied().filter(|&id| self.units[id].has_unfinished_work()).collect();
        // All at once, since taking each from the list of idle units in turn would be quadratic.
        going.iter().for_each(|&id| self.units[id].is_idle = false);
        node.idle.retain(|&id| self.units[id].is_idle);

        going.iter().for_each(|&id| self.set_on_shift(id, false));
        staying.iter().for_each(|&id| self.set_on_shift(id, true));
        for &id in going.iter().filter(|_| suspends) {
            self.interrupt_unit(id, Interrupted::Resume)?;
        }
        units.iter().for_each(|&id| self.review(id));
        self.set_alarm(next_change, Alarm::Shift(element));
        Ok(())
    }

    /// An empty unit gives its place on the shift to one that has work to finish.
    #[inline]
    pub(super) fn hand_over_shift(&mut self, empty: UnitId) {
        let unit = &self.units[empty];
        let Some(shifts) = self.nodes[unit.element].shifts.as_mut().filter(|_| unit.is_on_shift)
        else {
            return;
        };
        shifts
            .leftover
            .retain(|&id| self.units[id].has_unfinished_work() && !self.units[id].is_on_shift);
        if let Some(&other) = shifts.leftover.iter().find(|&&id| !self.units[id].is_down) {
            self.set_on_shift(empty, false);
            self.set_on_shift(other, true);
            self.review(other);
        }
    }

    fn set_on_shift(&mut self, id: UnitId, is_on_shift: bool) {
        let (now, grid) = (self.now, self.grid);
        let unit = self.unit(id);
        if std::mem::replace(&mut unit.is_on_shift, is_on_shift) == is_on_shift {
            return;
        }
        let element = unit.element;
        if let Some(wear) = &mut unit.wear {
            let modes = wear.modes;
            if is_on_shift {
                wear.shift_began = now;
                (0..)
                    .zip(modes)
                    .filter(|(_, mode)| mode.clock == Clock::Open)
                    .for_each(|(mode, _)| self.watch_open_clock(id, mode));
            } else {
                wear.open = grid.add(wear.open, grid.sub(now, wear.shift_began));
                wear.shifts = wear.shifts.wrapping_add(1);
                if wear.expire(Clock::Open, wear.open, now) {
                    self.ring(Alarm::Inspect(id));
                }
            }
        }
        self.note(
            if is_on_shift { Happening::ShiftBegan } else { Happening::ShiftEnded },
            NONE,
            element,
            id,
        );
    }
}
