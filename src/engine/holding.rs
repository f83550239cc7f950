//! A held unit that fails, or suspends at closing, stops its holder's work or delay until it is back.

use super::effort::EffortId;
use super::entity::EntityId;
use super::unit::{Activity, UnitId, User};
use super::{Engine, Fate, Leaving, Observer, Outcome};
use crate::model::Interrupted;

/// The last thing that an entity began. It is kept only if [what is held can stop](crate::model::Model::holds_can_stop).
#[derive(Clone, Copy, PartialEq)]
pub enum Doing {
    Nothing,
    Job(UnitId),
    /// A timer with any other ticket has been called off.
    Delay {
        length: f64,
        due: f64,
        ticket: u64,
    },
    PausedDelay {
        length: f64,
        left: f64,
        since: f64,
    },
}

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    /// The units that have stopped, among those held by an entity or by any that it carries.
    pub(super) fn stopped_holds(&self, entity: EntityId) -> impl Iterator<Item = UnitId> {
        let holders = self.model.holds_can_stop.then(|| self.entities.with_contents(entity));
        let held = holders.into_iter().flatten().flat_map(|holder| self.held_by(holder));
        held.filter(|&unit| self.units[unit].is_stalled())
    }

    fn held_by(&self, holder: EntityId) -> impl Iterator<Item = UnitId> {
        let mut unit = self.entities.held.get(holder);
        std::iter::from_fn(move || match self.units.get(unit as usize)?.user {
            User::Holder { next, .. } => Some(std::mem::replace(&mut unit, next)),
            _ => None,
        })
    }

    /// Whether a server's job must wait for something that its entities hold.
    #[inline(always)]
    pub(super) fn waits_for_holds(&self, server: UnitId) -> bool {
        let is_stopped = |entity| self.stopped_holds(entity).next().is_some();
        self.model.holds_can_stop && self.units[server].job.entities().any(is_stopped)
    }

    /// For a job that has just been set running.
    #[inline(always)]
    pub(super) fn check_holds(&mut self, server: UnitId) -> Outcome {
        if PLAIN || !self.model.holds_can_stop { Ok(()) } else { self.stop_if_held_up(server) }
    }

    #[inline(never)]
    fn stop_if_held_up(&mut self, server: UnitId) -> Outcome {
        let members = self.units[server].job.entities();
        members.for_each(|member| self.doing.set(member, Doing::Job(server)));
        if self.waits_for_holds(server) {
            self.interrupt(EffortId::Job(server), Interrupted::Resume)?;
        }
        Ok(())
    }

    /// Runs what is `left` of a delay, unless something that the entity holds has stopped.
    #[inline(never)]
    pub(super) fn run_stoppable_delay(&mut self, entity: EntityId, length: f64, left: f64) {
        let doing = if self.stopped_holds(entity).next().is_some() {
            Doing::PausedDelay { length, left, since: self.now }
        } else {
            let (due, ticket) = self.set_timer(entity, left);
            Doing::Delay { length, due, ticket }
        };
        self.doing.set(entity, doing);
    }

    /// Whether a timer that is due still stands. If so, its delay is over.
    #[inline(always)]
    pub(super) fn ends_delay(&mut self, entity: EntityId, timer: u64) -> bool {
        if PLAIN || !self.model.holds_can_stop {
            return true;
        }
        let stands =
            matches!(self.doing.get(entity), Doing::Delay { ticket, .. } if ticket == timer);
        if stands {
            self.doing.reset(entity);
        }
        stands
    }

    /// Each entity whose delay has stopped, and since when.
    pub(super) fn paused_in_delays(&self) -> impl Iterator<Item = (EntityId, f64)> {
        self.entities.present().filter_map(|entity| match self.doing.get(entity) {
            Doing::PausedDelay { since, .. } => Some((entity, since)),
            _ => None,
        })
    }

    /// The entity that acts for a holder, which is the outermost load if it is in one, and what that is doing.
    fn activity_of(&self, holder: EntityId) -> (EntityId, Doing) {
        let load_of = |&member: &EntityId| self.entities.load_of(member);
        let entity = std::iter::successors(Some(holder), load_of).last().unwrap_or(holder);
        let has_left = |server: UnitId| {
            let unit = &self.units[server];
            !unit.has_unfinished_work() || unit.job.entities().all(|member| member != entity)
        };
        match self.doing.get(entity) {
            Doing::Job(server) if has_left(server) => (entity, Doing::Nothing),
            doing => (entity, doing),
        }
    }

    /// Stops a held unit, and with it its holder. Only work that is under way is restarted or scrapped.
    pub(super) fn stop_hold(&mut self, id: UnitId, holder: EntityId, how: Interrupted) -> Outcome {
        if self.units[id].job.effort.is_running {
            self.stop_unit(id, false);
        }
        match self.activity_of(holder) {
            (_, Doing::Job(server)) if self.units[server].job.effort.is_running => {
                return self.interrupt(EffortId::Job(server), how);
            }
            (_, Doing::Job(server)) => self.stop_asking(EffortId::Job(server)),
            (entity, Doing::Delay { .. }) if how == Interrupted::Scrap => {
                let element = self.element_of(self.entities[entity].visit);
                self.doing.reset(entity);
                self.leave(entity, element, Leaving::Scrapped);
                return self.terminate(entity, element, Fate::Scrapped);
            }
            (entity, Doing::Delay { length, due, .. }) => {
                let restarts = how == Interrupted::Restart;
                let left = if restarts { length } else { self.grid.sub(due, self.now).max(0.0) };
                self.doing.set(entity, Doing::PausedDelay { length, left, since: self.now });
            }
            (_, Doing::PausedDelay { .. } | Doing::Nothing) => {}
        }
        Ok(())
    }

    /// Sets a held unit that has stopped going again if it can, and with it its holder.
    #[inline(never)]
    pub(super) fn resume_hold(&mut self, id: UnitId, holder: EntityId) {
        let unit = &self.units[id];
        let suspends = self.nodes[unit.element].shifts.as_ref().is_some_and(|it| it.suspends);
        if unit.is_down || suspends && !unit.is_on_shift {
            return;
        }
        self.run_unit(id, Activity::Work, f64::INFINITY);
        match self.activity_of(holder) {
            (_, Doing::Job(server)) => self.review(server),
            (entity, Doing::PausedDelay { length, left, .. }) => {
                self.run_stoppable_delay(entity, length, left)
            }
            (_, Doing::Delay { .. } | Doing::Nothing) => {}
        }
    }
}
