//! The round of an event that is alone in its instant, as nearly all are.
//!
//! Where no other step can come between, an entity walks up to an idle server without joining the
//! queue, and a server takes its next job without becoming idle. The observer hears the same.

use super::agenda::{End, Keyed, Step};
use super::calendar::Next;
use super::entity::EntityId;
use super::unit::UnitId;
use super::{Engine, Leaving, NONE, Observer, Outcome, Role};
use crate::model::{ElementId, Visit, VisitId};

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    /// The event's slot is cleared only if it is not set again.
    #[inline(always)]
    pub(super) fn run_lone_round(&mut self, due: Next) -> Outcome {
        let slot = due.slot;
        if let Some(unit) = self.unit_of(due) {
            let has_chosen = match self.end_work::<true>(unit)? {
                Some(entity) => self.move_alone(entity, unit)?,
                None => false,
            };
            self.finish_lone_round(has_chosen)?;
            if !self.units[unit].job.effort.is_running {
                self.calendar.clear(slot);
            }
        } else if (slot as usize) < self.sources.len() {
            self.arrive_alone(slot)?;
        } else if slot == self.delay_slot {
            self.leave_delay_alone(due)?;
        } else {
            self.collect(due);
        }
        Ok(())
    }

    /// With `has_chosen`, a server has started work, so the round is past its earlier steps.
    #[inline(always)]
    fn finish_lone_round(&mut self, has_chosen: bool) -> Outcome {
        match self.agenda.steps {
            0 => Ok(()),
            _ if has_chosen => self.finish_from_choices(),
            _ => self.finish_round(),
        }
    }

    #[inline(never)]
    fn arrive_alone(&mut self, source: ElementId) -> Outcome {
        let supply = self.supply(source);
        if supply.allowance <= supply.in_reserve {
            return self.run_lone_source(source);
        }
        let next = self.next_arrival_inline(source, self.now)?;
        if next <= self.horizon() {
            self.make_all_arrivals(source, Some(next))?;
            self.make_moves()?;
            return self.finish_from_sources();
        }
        let entity = self.make_entity(source, None)?;
        self.expect_arrival(source, next);
        self.announce_new(entity);
        self.bring_in(source, entity, None)?;
        let targets = self.route(&self.model.visit(source).to, entity)?;
        match self.first_with_room(targets, entity, NONE) {
            Some(target) if self.enter_alone(entity, target, true)? => {
                return self.finish_lone_round(true);
            }
            Some(_) => {}
            None => self.find_no_room(source, entity, targets)?,
        }
        self.make_moves()?;
        self.finish_from_sources()
    }

    /// Sends on the one entity that has finished on a server, and says whether any server has chosen work.
    #[inline(always)]
    fn move_alone(&mut self, entity: EntityId, unit: UnitId) -> Outcome<bool> {
        let visit = self.model.visit(self.entities[entity].visit);
        let (station, targets) = (visit.element, self.route(&visit.to, entity)?);
        let Some(target) = self.first_with_room(targets, entity, station) else {
            let mover = self.new_move(entity, unit, targets);
            self.hold_up(mover);
            return Ok(false);
        };
        let may_go_on = self.may_go_on(unit, visit);
        self.leave(entity, station, Leaving::Passed);
        if !may_go_on {
            self.vacate(unit);
            self.release(entity, &visit.release);
        }
        let has_chosen = self.enter_alone(entity, target, !may_go_on)?;
        if may_go_on {
            if (has_chosen || self.agenda.is_ready_for_choices())
                && self.go_on_alone(unit, station)?
            {
                return Ok(true);
            }
            self.vacate(unit);
        }
        Ok(has_chosen)
    }

    /// Whether all that follows from a server's being emptied is that it takes its next job.
    #[inline(always)]
    fn may_go_on(&self, unit: UnitId, visit: &Visit) -> bool {
        let node = &self.nodes[visit.element];
        node.is_orderly
            && (node.queue.waiting > 0 || node.is_fed)
            && node.idle.is_empty()
            && !node.may_be_awaited
            && visit.release.is_empty()
            && self.units[unit].is_just_idle_when_empty(node.shifts.as_deref())
    }

    /// Starts a server's next job, unless there is none, or a choice to be made.
    #[inline(always)]
    fn go_on_alone(&mut self, unit: UnitId, station: ElementId) -> Outcome<bool> {
        let node = &mut self.nodes[station];
        let (entity, joined) = match (node.queue.waiting > 0, node.is_fed) {
            (true, false) if let Some(entry) = node.queue.pop_alone(&self.entities) => {
                (entry.stamp.entity, entry.joined())
            }
            (false, true) if let Some(entity) = self.feed_alone(station)? => (entity, self.now),
            _ => return Ok(false),
        };
        self.serve(unit, entity, joined, &[]).map(|()| true)
    }

    /// The entity from a station's one saturated source, if more are sure to follow it there.
    #[inline(never)]
    fn feed_alone(&mut self, station: ElementId) -> Outcome<Option<EntityId>> {
        let [source] = self.model.element(station).feeders[..] else { return Ok(None) };
        let supply = &self.sources[source];
        let is_steady =
            supply.only_target == station && supply.stays_open() && supply.allowance > 0;
        if !is_steady || supply.next.is_none() {
            return Ok(None);
        }
        let entity = self.bring_forth(source)?;
        let visit = self.model.visit(station);
        self.admit(entity, station)?;
        self.take_place(entity, visit)?;
        self.report_queued(entity, station, 1);
        Ok(Some(entity))
    }

    /// As [`enter`](Self::enter), and says whether the entity has started work. Resources are given
    /// out last, so it can take any only if it `is_last` to choose.
    #[inline(never)]
    fn enter_alone(&mut self, entity: EntityId, id: VisitId, is_last: bool) -> Outcome<bool> {
        let visit = self.model.visit(id);
        let role = self.admit(entity, id)?;
        let node = &self.nodes[visit.element];
        let may_walk_up = role == Role::Station
            && !node.idle.is_empty()
            && node.takes_walkers
            && !node.has_work()
            && self.agenda.is_ready_for_choices();
        let (station, contest) = (visit.element, node.contest);
        if !may_walk_up || contest != NONE && !is_last {
            return self.receive(entity, visit, role).map(|()| false);
        } else if contest != NONE {
            return self.walk_up_with_needs(entity, visit, contest);
        }
        self.take_place(entity, visit)?;
        self.report_queued(entity, station, 1);
        let unit = self.take_idle(station).unwrap_or(NONE);
        self.serve(unit, entity, self.now, &[]).map(|()| true)
    }

    #[inline(never)]
    fn walk_up_with_needs(
        &mut self,
        entity: EntityId,
        visit: &Visit,
        contest: u32,
    ) -> Outcome<bool> {
        let station = visit.element;
        if visit.setup.is_some() || !self.grant_unopposed(contest, &visit.needs) {
            return self.receive(entity, visit, Role::Station).map(|()| false);
        }
        self.take_place(entity, visit)?;
        self.report_queued(entity, station, 1);
        let unit = self.take_idle(station).unwrap_or(NONE);
        self.serve(unit, entity, self.now, &visit.needs)?;
        self.keep_a_unit_idle(station);
        Ok(true)
    }

    #[inline(never)]
    fn leave_delay_alone(&mut self, due: Next) -> Outcome {
        let Some(entity) = self.take_lone_timer(due) else { return Ok(()) };
        let visit = self.model.visit(self.entities[entity].visit);
        let targets = self.route(&visit.to, entity)?;
        let Some(target) = self.first_with_room(targets, entity, NONE) else {
            let mover = self.new_move(entity, NONE, targets);
            self.hold_up(mover);
            return self.finish_round();
        };
        self.leave(entity, visit.element, Leaving::Passed);
        self.release(entity, &visit.release);
        let has_chosen = self.enter_alone(entity, target, true)?;
        self.finish_lone_round(has_chosen)
    }

    /// The entity whose delay is over. If another's is too, all are put on the agenda instead.
    #[inline(always)]
    pub(super) fn take_lone_timer(&mut self, due: Next) -> Option<EntityId> {
        let timer = self.delays.pop(|entity| self.entities.fetch(entity))?;
        let next = self.delays.next_time();
        if next > self.horizon() {
            self.calendar.set(due.slot, next);
            return Some(timer.entity);
        }
        self.agenda.mark(Step::Ends).ends.push(Keyed(timer.ticket, End::Delay(timer.entity)));
        self.collect(due);
        None
    }
}
