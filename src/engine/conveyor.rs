//! Conveyors. The belt is one unit, whose work is to move until the next thing happens on it.

use std::collections::VecDeque;

use super::entity::EntityId;
use super::unit::{Activity, UnitId};
use super::{Engine, Observer, Outcome};
use crate::model::{Conveyor, ElementId, Kind};

/// Its times are on the belt's own clock, which stands still when the belt does.
#[derive(Default)]
pub struct Belt {
    /// Each entity, the head first, with when it would reach the end if nothing were in its way.
    riders: VecDeque<(EntityId, f64)>,
    /// What the clock will read when the unit's present stint ends.
    target: f64,
    /// When the last entity will have cleared the entrance, unless it has.
    clears_at: Option<f64>,
    head_is_at_end: bool,
}

impl Belt {
    pub fn clear(&mut self) {
        self.riders.clear();
        (self.target, self.clears_at, self.head_is_at_end) = (0.0, None, false);
    }

    pub fn riders(&self) -> impl Iterator<Item = EntityId> {
        self.riders.iter().map(|rider| rider.0)
    }

    pub fn blocked_head(&self) -> Option<EntityId> {
        self.riders().next().filter(|_| self.head_is_at_end)
    }

    /// Whether nothing more can get on until the head gets off.
    pub fn is_jammed(&self, conveyor: &Conveyor) -> bool {
        self.riders.len() >= conveyor.places as usize
            || !conveyor.accumulate && self.clears_at.is_some()
    }

    /// The reading at which it must next stop and look, if it should move at all.
    #[inline(always)]
    fn next_stop(&self, conveyor: &Conveyor, clock: f64) -> Option<f64> {
        let rider = match self.head_is_at_end {
            true if !conveyor.accumulate => return None,
            true => self.riders.back().filter(|last| last.1 > clock),
            false => self.riders.front(),
        };
        match (rider, self.clears_at) {
            (Some(&(_, due)), Some(clears_at)) if due < clears_at => Some(due),
            (rider, clears_at) => clears_at.or(rider.map(|rider| rider.1)),
        }
    }
}

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    /// Stops the belt for a moment, and returns its unit, itself and the reading of its clock.
    /// [`restart_belt`](Self::restart_belt) must follow, and brings the calendar up to date.
    #[inline(always)]
    fn halt_belt(&mut self, element: ElementId) -> (UnitId, &mut Belt, f64) {
        let id = self.nodes[element].units[0];
        let unit = match self.units[id].job.effort.is_running {
            true => self.stop_unit(id, false),
            false => self.unit(id),
        };
        unit.activity = Activity::Empty;
        let left = std::mem::take(&mut unit.job.effort.left);
        let belt = self.nodes[element].belt.get_or_insert_default();
        if left > 0.0 {
            belt.target = self.grid.sub(belt.target, left);
        }
        let clock = belt.target;
        (id, belt, clock)
    }

    /// Moves a halted belt on if it can and should.
    #[inline(always)]
    fn restart_belt(&mut self, element: ElementId, id: UnitId, conveyor: &Conveyor) {
        let (unit, belt) = (&self.units[id], &mut self.nodes[element].belt);
        if let Some(belt) = belt.as_mut().filter(|_| !unit.is_down)
            && let clock = belt.target
            && let Some(stop) = belt.next_stop(conveyor, clock)
        {
            let left = if stop > clock { self.grid.sub(stop, clock) } else { 0.0 };
            belt.target = if stop > clock { stop } else { clock };
            self.run_job(id, Activity::Work, left);
        } else {
            self.calendar.clear(unit.slot);
        }
    }

    /// Acts on a belt's failure or repair.
    pub(super) fn drive_belt(&mut self, element: ElementId, conveyor: &Conveyor) {
        let (id, ..) = self.halt_belt(element);
        self.restart_belt(element, id, conveyor);
    }

    pub(super) fn belt_has_room(
        &self,
        element: ElementId,
        conveyor: &Conveyor,
        is_own_head: bool,
    ) -> bool {
        let node = &self.nodes[element];
        let has_gap = |belt: &Belt| {
            belt.clears_at.is_none()
                && belt.riders.len() - usize::from(is_own_head) < conveyor.places as usize
        };
        node.belt.as_deref().is_some_and(has_gap) && !self.units[node.units[0]].is_down
    }

    /// Whether a belt whose head is blocked will have room for that head to go round again.
    pub(super) fn entrance_will_clear(&self, element: ElementId) -> bool {
        match (&self.model.element(element).kind, &self.nodes[element].belt) {
            (Kind::Conveyor(conveyor), Some(belt)) => {
                conveyor.accumulate || belt.clears_at.is_none()
            }
            _ => false,
        }
    }

    pub(super) fn load_belt(
        &mut self,
        entity: EntityId,
        element: ElementId,
        conveyor: &Conveyor,
    ) -> Outcome {
        let grid = self.grid;
        let (id, belt, clock) = self.halt_belt(element);
        belt.riders.push_back((entity, grid.add(clock, conveyor.transit)));
        belt.clears_at = Some(grid.add(clock, conveyor.headway));
        self.restart_belt(element, id, conveyor);
        Ok(())
    }

    /// The belt has moved as far as it meant to.
    pub(super) fn belt_arrives(&mut self, element: ElementId) -> Outcome {
        let Kind::Conveyor(conveyor) = &self.model.element(element).kind else { return Ok(()) };
        let (id, belt, clock) = self.halt_belt(element);
        // On a belt that runs full, the head arrives just as the entrance clears, whatever rounding says.
        let is_due = |time: f64| time <= clock * (1.0 + 16.0 * f64::EPSILON);
        belt.clears_at.take_if(|&mut time| is_due(time));
        if let Some(&(head, _)) =
            belt.riders.front().filter(|head| is_due(head.1) && !belt.head_is_at_end)
        {
            belt.head_is_at_end = true;
            self.send_on(head, id);
        }
        self.restart_belt(element, id, conveyor);
        self.wake(element);
        Ok(())
    }

    pub(super) fn unload_belt(&mut self, element: ElementId, conveyor: &Conveyor) {
        let grid = self.grid;
        let (id, belt, clock) = self.halt_belt(element);
        belt.riders.pop_front();
        belt.head_is_at_end = false;
        if let Some(next) = belt.riders.front_mut().filter(|_| conveyor.accumulate) {
            next.1 = next.1.max(grid.add(clock, conveyor.headway));
        }
        self.add_parts(id, 1);
        self.restart_belt(element, id, conveyor);
        self.wake(element);
    }
}
