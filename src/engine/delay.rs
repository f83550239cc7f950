//! Entities going into delays and coming out. All delays share one slot in the calendar.

use super::agenda::{End, Keyed, Step};
use super::entity::EntityId;
use super::timers::Timer;
use super::{Engine, Observer, Outcome};
use crate::model::ElementId;

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    #[inline(never)]
    pub(super) fn delay(&mut self, entity: EntityId, element: ElementId) -> Outcome {
        let upcoming = self.nodes[element].time.take(&mut self.draws);
        let time = upcoming.map_or_else(|| self.time_of_visit(entity), Ok)?;
        if !PLAIN && self.model.holds_can_stop {
            self.run_stoppable_delay(entity, time, time);
        } else {
            self.set_timer(entity, time);
        }
        Ok(())
    }

    /// Returns when it is due, and its ticket.
    #[inline(always)]
    pub(super) fn set_timer(&mut self, entity: EntityId, time: f64) -> (f64, u64) {
        let (due, ticket) = (self.grid.add(self.now, time), self.tickets.issue());
        if due < self.calendar.time_of(self.delay_slot) {
            self.calendar.set(self.delay_slot, due);
        }
        self.delays.push(due, ticket, entity);
        (due, ticket)
    }

    /// The entity whose delay is over. If another's is too, all are put on the agenda instead.
    #[inline(always)]
    pub(super) fn take_lone_timer(&mut self) -> Option<EntityId> {
        let timer = self.delays.pop(|entity| self.entities.fetch(entity))?;
        let next = self.delays.next_time();
        if next > self.horizon() {
            self.calendar.set(self.delay_slot, next);
            return self.ends_delay(timer.entity, timer.ticket).then_some(timer.entity);
        }
        self.collect_delay(timer);
        self.collect_delays();
        None
    }

    /// Puts those whose delays are over on the agenda.
    #[inline(never)]
    pub(super) fn collect_delays(&mut self) {
        while self.delays.next_time() <= self.horizon()
            && let Some(timer) = self.delays.pop(|entity| self.entities.fetch(entity))
        {
            self.collect_delay(timer);
        }
        self.calendar.set(self.delay_slot, self.delays.next_time());
    }

    fn collect_delay(&mut self, Timer { ticket, entity, .. }: Timer) {
        if self.ends_delay(entity, ticket) {
            self.agenda.mark(Step::Ends).ends.push(Keyed(ticket, End::Delay(entity)));
        }
    }
}
