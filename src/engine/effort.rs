//! Work that takes time and may borrow resources: a job's set-up or service, or a repair.
//!
//! Whatever interrupts an effort, it gives back what it borrowed, keeps what is left to do, and
//! asks again when its own unit can go on. That one rule is how all the features combine.

use super::agenda::{Alarm, Step};
use super::asking::Asked;
use super::unit::{Activity, Unit, UnitId, User};
use super::{Engine, Fate, Happening, Leaving, NONE, Observer, Outcome, Span};
use crate::model::{Interrupted, Kind};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum EffortId {
    Repair(UnitId),
    Job(UnitId),
}

impl EffortId {
    pub fn unit(self) -> UnitId {
        let (Self::Job(unit) | Self::Repair(unit)) = self;
        unit
    }
}

#[derive(Default)]
#[repr(C)]
pub struct Effort {
    pub is_running: bool,
    /// Counts the times it has stopped, so that alarms for an earlier stint lapse.
    pub stint: u32,
    /// `None` until it first runs.
    pub length: Option<f64>,
    /// What was left when the stint began, or what is left now if it is not running.
    pub left: f64,
    /// When the stint began, or when a job last stopped if it is not running.
    pub began: f64,
    pub priority: f64,
    /// Since when it counts as having waited, among requests.
    pub since: f64,
    pub borrowed: Vec<UnitId>,
    pub asked: Option<Asked>,
}

impl Effort {
    pub fn restart(&mut self) {
        self.left = self.length.unwrap_or(0.0);
    }
}

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    /// A unit to change, with its time accounted for up to now.
    #[inline(always)]
    pub(super) fn unit(&mut self, id: UnitId) -> &mut Unit<'m> {
        let unit = &mut self.units[id];
        unit.account(self.now, &mut self.observer);
        unit
    }

    /// Tells the observer of every unit's time up to now.
    pub fn account_for_units(&mut self) {
        for id in 0..self.units.len() {
            self.unit(id as UnitId);
        }
    }

    /// The time that the observer has not been told of yet.
    pub fn open_spans(&self) -> impl Iterator<Item = Span> {
        self.units.iter().map(Unit::span)
    }

    #[inline(always)]
    pub(super) fn effort(&self, id: EffortId) -> &Effort {
        match id {
            EffortId::Job(unit) => &self.units[unit].job.effort,
            EffortId::Repair(unit) => &self.wear(unit).repair,
        }
    }

    pub(super) fn effort_mut(&mut self, id: EffortId) -> &mut Effort {
        match id {
            EffortId::Job(unit) => &mut self.unit(unit).job.effort,
            EffortId::Repair(unit) => &mut self.wear_mut(unit).repair,
        }
    }

    /// The units that an effort has borrowed. Changing those takes no accounting for its own unit's time.
    #[inline(always)]
    pub(super) fn loans(&mut self, id: EffortId) -> &mut Vec<UnitId> {
        match id {
            EffortId::Job(unit) => &mut self.units[unit].job.effort.borrowed,
            EffortId::Repair(unit) => &mut self.wear_mut(unit).repair.borrowed,
        }
    }

    /// Sets a unit going for `left`, which is infinite for a resource's: others stop that.
    #[inline(always)]
    pub(super) fn run_unit(&mut self, id: UnitId, activity: Activity, left: f64) {
        let (now, grid) = (self.now, self.grid);
        let fails_at = self.unit(id).run(activity, left, now, grid);
        self.expect_wear(id, fails_at);
    }

    /// Runs a server's job, and puts its end on the calendar. Its time must be accounted for.
    #[inline(always)]
    pub(super) fn run_job(&mut self, id: UnitId, activity: Activity, left: f64) -> &mut Unit<'m> {
        let (now, grid, unit) = (self.now, self.grid, &mut self.units[id]);
        self.calendar.set_for(Self::owner_of(id, unit), unit.slot, grid.add(now, left));
        let fails_at = unit.run(activity, left, now, grid);
        self.expect_wear(id, fails_at);
        let (ticket, unit) = (self.tickets.issue(), &mut self.units[id]);
        unit.ticket = ticket;
        unit
    }

    /// Stops a running unit, which has finished its stint if `is_finished`.
    #[inline(always)]
    pub(super) fn stop_unit(&mut self, id: UnitId, is_finished: bool) -> &mut Unit<'m> {
        let unit = &mut self.units[id];
        unit.account(self.now, &mut self.observer);
        if unit.stop(is_finished, self.now, self.grid) {
            self.agenda.ring(self.tickets.issue(), Alarm::Inspect(id));
        }
        unit
    }

    /// Stops an effort before its end, and gives back what it borrowed.
    pub(super) fn interrupt(&mut self, id: EffortId, how: Interrupted) -> Outcome {
        if self.effort(id).is_running {
            match id {
                EffortId::Job(unit) => {
                    self.stop_unit(unit, false);
                    self.calendar.clear(self.units[unit].slot);
                    self.note_job(Happening::Interrupted, unit);
                }
                EffortId::Repair(_) => {
                    let (now, grid) = (self.now, self.grid);
                    let repair = self.effort_mut(id);
                    repair.left = grid.sub(repair.left, grid.sub(now, repair.began)).max(0.0);
                    (repair.is_running, repair.stint) = (false, repair.stint.wrapping_add(1));
                }
            }
            self.give_back(id, false);
        }
        match (id, how) {
            (EffortId::Job(unit), Interrupted::Scrap) => return self.scrap(unit),
            (_, Interrupted::Restart) => self.effort_mut(id).restart(),
            _ => {}
        }
        self.agenda.mark(Step::Choices).resumptions.push(id);
        Ok(())
    }

    /// Interrupts whatever a unit is working on, be it a server's own job or a resource's user.
    pub(super) fn interrupt_unit(&mut self, id: UnitId, how: Interrupted) -> Outcome {
        let unit = &self.units[id];
        match unit.user {
            _ if !unit.has_unfinished_work() => Ok(()),
            User::Nobody => self.interrupt(EffortId::Job(id), how),
            User::Effort(effort) => self.interrupt(effort, how),
            User::Holder { entity, .. } => self.stop_hold(id, entity, how),
        }
    }

    fn scrap(&mut self, id: UnitId) -> Outcome {
        self.stop_asking(EffortId::Job(id));
        let unit = self.unit(id);
        let (element, entities): (_, Vec<_>) = (unit.element, unit.job.entities().collect());
        unit.family = unit.set_up_for();
        self.vacate(id);
        entities.into_iter().try_for_each(|entity| {
            self.leave(entity, element, Leaving::Scrapped);
            self.terminate(entity, element, Fate::Scrapped)
        })
    }

    /// Whether an effort has work left that its own unit could go on with.
    pub(super) fn could_resume(&self, id: EffortId) -> bool {
        match id {
            EffortId::Job(id) => {
                let unit = &self.units[id];
                let has_job = unit.is_stalled() && unit.job.entity != NONE;
                has_job && unit.is_available() && !self.waits_for_holds(id)
            }
            EffortId::Repair(unit) => self.units[unit].is_down && !self.effort(id).is_running,
        }
    }

    /// Goes on with a stalled effort, or asks for what it needs to.
    pub(super) fn resume(&mut self, id: EffortId) -> Outcome {
        if !self.could_resume(id) {
            return Ok(());
        }
        if PLAIN || self.needs_of(id).is_empty() {
            return self.proceed(id);
        }
        self.ask(id);
        Ok(())
    }

    /// Runs an effort that has all it needs. Its length is drawn the first time.
    pub(super) fn proceed(&mut self, id: EffortId) -> Outcome {
        match id {
            EffortId::Repair(unit) => {
                if self.effort(id).length.is_none() {
                    let length = self.repair_time(unit)?;
                    let repair = self.effort_mut(id);
                    (repair.length, repair.left) = (Some(length), length);
                }
                let now = self.now;
                let repair = self.effort_mut(id);
                (repair.is_running, repair.began) = (true, now);
                let (left, stint) = (repair.left, repair.stint);
                self.set_alarm(self.grid.add(now, left), Alarm::Repaired { unit, stint });
            }
            EffortId::Job(unit) => {
                let activity = self.unit(unit).activity;
                let left = match self.effort(id).length {
                    Some(_) => self.effort(id).left,
                    None => {
                        let entity = self.units[unit].job.entity;
                        let visit = self.model.visit(self.entities[entity].visit);
                        let length = self.length_of_work(unit, entity, visit)?;
                        *self.effort_mut(id).length.insert(length)
                    }
                };
                self.run_job(unit, activity, left);
                self.note_job(
                    if activity == Activity::Setup {
                        Happening::SetupBegan
                    } else {
                        Happening::WorkBegan
                    },
                    unit,
                );
                self.check_holds(unit)?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn note_job(&mut self, happening: Happening, id: UnitId) {
        let Some(unit) = self.units.get(id as usize).filter(|_| self.observer.wants_happenings())
        else {
            return;
        };
        let (element, leader, riders) = (unit.element, unit.job.entity, unit.job.riders.len());
        if leader != NONE {
            self.note(happening, leader, element, id);
        }
        for rider in (0..riders).filter(|_| !PLAIN) {
            self.note(happening, self.units[id].job.riders[rider], element, id);
        }
    }

    #[inline(always)]
    pub(super) fn vacate(&mut self, id: UnitId) {
        if !PLAIN && !self.units[id].job.effort.borrowed.is_empty() {
            // A task keeps them until its entity has gone.
            self.give_back(EffortId::Job(id), false);
        }
        let unit = &mut self.units[id];
        unit.account(self.now, &mut self.observer);
        (unit.activity, unit.user) = (Activity::Empty, User::Nobody);
        unit.job.riders.clear();
        let (element, node) = (unit.element, &mut self.nodes[unit.element]);
        node.in_use -= u32::from(!PLAIN);
        if !unit.is_just_idle_when_empty(node.shifts.as_deref()) {
            return self.tidy_up(id);
        }
        node.list_as_idle(id, unit, self.tickets.issue(), self.now);
        self.wake(element);
        self.call(element);
    }

    #[inline(never)]
    fn tidy_up(&mut self, id: UnitId) {
        if self.units[id].is_failing() {
            self.ring(Alarm::Inspect(id));
        }
        if !PLAIN {
            self.hand_over_shift(id);
        }
        self.review(id);
    }

    #[inline(always)]
    pub(super) fn list_as_idle(&mut self, id: UnitId) {
        let ticket = self.tickets.issue();
        let unit = &mut self.units[id];
        self.nodes[unit.element].list_as_idle(id, unit, ticket, self.now);
    }

    /// The longest idle unit of an element, which is about to be used.
    #[inline(always)]
    pub(super) fn take_idle(&mut self, element: u32) -> Option<UnitId> {
        let node = self.node(element);
        let id = node.idle.pop_front()?;
        node.in_use += u32::from(!PLAIN);
        self.units[id].is_idle = false;
        Some(id)
    }

    /// Acts on a change in whether a unit is empty, up or on shift.
    pub(super) fn review(&mut self, id: UnitId) {
        let unit = &mut self.units[id];
        let element = unit.element;
        if let (User::Holder { entity, .. }, true) = (unit.user, unit.is_stalled()) {
            self.resume_hold(id, entity);
        } else if unit.is_stalled() && unit.is_available() {
            self.agenda.mark(Step::Choices).resumptions.push(EffortId::Job(id));
        } else if unit.is_stalled() {
            self.stop_asking(EffortId::Job(id));
        }
        let unit = &mut self.units[id];
        match (unit.is_idle, unit.activity == Activity::Empty && unit.is_available()) {
            _ if let Kind::Conveyor(conveyor) = &self.model.element(element).kind => {
                self.drive_belt(element, conveyor)
            }
            (false, true) => self.list_as_idle(id),
            (true, false) => {
                unit.is_idle = false;
                self.nodes[element].idle.retain(|&other| other != id);
            }
            _ => {}
        }
        self.wake(element);
        self.call(element);
    }
}
