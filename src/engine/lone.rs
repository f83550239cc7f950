//! The round of an event that is alone in its instant, as nearly all are.
//!
//! Where no other step can come between, an entity walks up to an idle server without joining the
//! queue, and a server takes its next job without becoming idle. The observer hears the same.
//! The functions here return the step that the round has then reached: `Moves`, or `Choices` once
//! a server has started work.

use super::agenda::Step;
use super::calendar::Next;
use super::entity::EntityId;
use super::unit::UnitId;
use super::{Engine, Event, Leaving, NONE, Observer, Outcome, Role};
use crate::model::{ElementId, Need, Visit, VisitId};

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    /// The event's slot is cleared only if it is not set again. An alarm never counts as alone.
    #[inline(always)]
    pub(super) fn run_lone_round(&mut self, due: Next) -> Outcome {
        let Some(unit) = self.unit_of(due) else {
            return if due.slot == self.delay_slot {
                self.leave_delay_alone()
            } else {
                self.arrive_alone(due.slot)
            };
        };
        let step = match self.end_work::<true>(unit)? {
            Some(entity) => self.leave_server_alone(entity, unit)?,
            None => Step::Moves,
        };
        self.finish_from(step)?;
        if !self.units[unit].job.effort.is_running {
            self.calendar.clear(due.slot);
        }
        Ok(())
    }

    #[inline(always)]
    fn finish_from(&mut self, step: Step) -> Outcome {
        match step {
            _ if self.agenda.steps == 0 => Ok(()),
            Step::Choices => self.finish_from_choices(),
            _ => self.finish_round(),
        }
    }

    /// Nothing is left to do before servers choose, and nobody may move over to them.
    #[inline(always)]
    fn is_time_to_choose(&self) -> bool {
        self.agenda.is_ready_for_choices() && self.sharing.is_at_rest()
    }

    #[inline(never)]
    fn arrive_alone(&mut self, source: ElementId) -> Outcome {
        let supply = self.supply(source);
        if supply.allowance <= supply.in_reserve {
            return self.run_lone_source(source);
        }
        match self.next_arrival_inline(source, self.now) {
            Ok(next) if next > self.horizon() => {
                if self.make_only_arrival(source, next)? == Step::Choices {
                    return self.finish_from(Step::Choices);
                }
            }
            Ok(next) => self.make_all_arrivals(source, Some(next))?,
            // The present arrival comes before any fault in the gap that follows it.
            Err(fault) => {
                return self.make_all_arrivals(source, Some(f64::INFINITY)).and(Err(fault));
            }
        }
        self.make_moves()?;
        self.finish_from_sources()
    }

    #[inline(always)]
    fn make_only_arrival(&mut self, source: ElementId, next: f64) -> Outcome<Step> {
        let entity = self.make_entity(source, None)?;
        self.expect_arrival(source, next);
        self.announce_new(entity);
        self.bring_in(source, entity, None)?;
        let targets = self.route(&self.model.visit(source).to, entity)?;
        match self.first_with_room(targets, entity, NONE) {
            Some(target) => self.enter_alone(entity, target, true),
            None => self.find_no_room(source, entity, targets).map(|()| Step::Moves),
        }
    }

    #[inline(never)]
    fn leave_delay_alone(&mut self) -> Outcome {
        let Some(entity) = self.take_lone_timer() else { return Ok(()) };
        let visit = self.model.visit(self.entities[entity].visit);
        let Some(target) = self.leave_if_room(entity, visit, NONE)? else {
            return self.finish_round();
        };
        self.release(entity, &visit.release);
        let step = self.enter_alone(entity, target, true)?;
        self.finish_from(step)
    }

    /// Sends on the one entity that has finished on a server.
    #[inline(always)]
    fn leave_server_alone(&mut self, entity: EntityId, unit: UnitId) -> Outcome<Step> {
        let visit = self.model.visit(self.entities[entity].visit);
        let Some(target) = self.leave_if_room(entity, visit, unit)? else { return Ok(Step::Moves) };
        let may_go_on = self.may_go_on(unit, visit);
        if !may_go_on {
            self.vacate(unit);
            self.release(entity, &visit.release);
        }
        let step = self.enter_alone(entity, target, !may_go_on)?;
        if may_go_on {
            let is_its_turn = step == Step::Choices || self.is_time_to_choose();
            if is_its_turn && let Some((next, joined)) = self.next_in_line(visit.element)? {
                return self.serve(unit, next, joined, &[]).map(|()| Step::Choices);
            }
            self.vacate(unit);
        }
        Ok(step)
    }

    /// Counts an entity out of its element and returns where it goes, or else blocks it.
    #[inline(always)]
    fn leave_if_room(
        &mut self,
        entity: EntityId,
        visit: &'m Visit,
        unit: UnitId,
    ) -> Outcome<Option<VisitId>> {
        let targets = self.route(&visit.to, entity)?;
        let target = self.first_with_room(targets, entity, visit.element);
        if target.is_some() {
            self.leave(entity, visit.element, Leaving::Passed);
        } else {
            let mover = self.new_move(entity, unit, targets);
            self.hold_up(mover);
        }
        Ok(target)
    }

    /// Whether all that follows from a server's being emptied is that it takes its next job.
    #[inline(always)]
    fn may_go_on(&self, unit: UnitId, visit: &Visit) -> bool {
        let node = &self.nodes[visit.element];
        node.goes_on_directly
            && (node.queue.waiting > 0 || node.is_fed)
            && node.idle.is_empty()
            && !node.may_be_awaited
            && visit.release.is_empty()
            && self.units[unit].is_just_idle_when_empty(node.shifts.as_deref())
    }

    /// Takes a station's next entity, with when it joined, unless there is none or a choice to be made.
    #[inline(always)]
    fn next_in_line(&mut self, station: ElementId) -> Outcome<Option<(EntityId, f64)>> {
        let node = &mut self.nodes[station];
        Ok(match (node.queue.waiting > 0, node.is_fed) {
            (true, false) => {
                let Some(entry) = node.queue.pop_alone(&self.entities) else { return Ok(None) };
                self.report_dequeued(entry.stamp.entity, station);
                Some((entry.stamp.entity, entry.joined()))
            }
            (false, true) => self.feed_alone(station)?.map(|entity| (entity, self.now)),
            _ => None,
        })
    }

    /// The entity from a station's one saturated source, if more are sure to follow it there.
    #[inline(never)]
    fn feed_alone(&mut self, station: ElementId) -> Outcome<Option<EntityId>> {
        let [source] = self.model.element(station).feeders[..] else { return Ok(None) };
        let supply = &self.sources[source];
        let goes_on = supply.only_target == station && supply.stays_open() && supply.allowance > 0;
        if !goes_on || supply.next.is_none() {
            return Ok(None);
        }
        let entity = self.bring_forth(source)?;
        self.admit(entity, station)?;
        self.pass_queue(entity, self.model.visit(station)).map(|()| Some(entity))
    }

    /// As [`enter`](Self::enter). Resources are given out last in a round, so the entity can take
    /// any at once only if it `is_last` to choose.
    #[inline(never)]
    fn enter_alone(&mut self, entity: EntityId, id: VisitId, is_last: bool) -> Outcome<Step> {
        let visit = self.model.visit(id);
        let role = self.admit(entity, id)?;
        let node = &self.nodes[visit.element];
        let finds_server = role == Role::Station
            && !node.idle.is_empty()
            && node.starts_directly
            && !node.has_work()
            && self.is_time_to_choose();
        let contest = node.contest;
        if finds_server && contest == NONE {
            self.walk_up(entity, visit, &[])
        } else if finds_server && is_last && self.grant_unopposed(contest, visit) {
            self.walk_up_with_needs(entity, visit)
        } else {
            self.receive(entity, visit, role).map(|()| Step::Moves)
        }
    }

    #[inline(always)]
    fn walk_up(&mut self, entity: EntityId, visit: &Visit, needs: &[Need]) -> Outcome<Step> {
        self.pass_queue(entity, visit)?;
        let unit = self.take_idle(visit.element).unwrap_or(NONE);
        self.serve(unit, entity, self.now, needs).map(|()| Step::Choices)
    }

    #[inline(never)]
    fn walk_up_with_needs(&mut self, entity: EntityId, visit: &Visit) -> Outcome<Step> {
        let step = self.walk_up(entity, visit, &visit.needs);
        self.keep_a_unit_idle(visit.element);
        step
    }

    /// All that joining a queue and leaving it do, for one who need not wait.
    #[inline(always)]
    fn pass_queue(&mut self, entity: EntityId, visit: &Visit) -> Outcome {
        self.take_place(entity, visit, self.now)?;
        let (entity, element) = (&self.entities[entity], visit.element);
        self.observer.observe(self.now, Event::PassedQueue { entity, element });
        Ok(())
    }
}
