//! Entities going into delays and coming out. All delays share one slot in the calendar.

use super::agenda::{End, Keyed, Step};
use super::entity::EntityId;
use super::{Engine, Observer, Outcome};
use crate::model::ElementId;

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    #[inline(never)]
    pub(super) fn delay(&mut self, entity: EntityId, element: ElementId) -> Outcome {
        let upcoming = self.nodes[element].time.take(&mut self.draws);
        let time = upcoming.map_or_else(|| self.time_of_visit(entity), Ok)?;
        let (due, ticket) = (self.grid.add(self.now, time), self.tickets.issue());
        if due < self.calendar.time_of(self.delay_slot) {
            self.calendar.set(self.delay_slot, due);
        }
        self.delays.push(due, ticket, entity);
        Ok(())
    }

    /// The entity whose delay is over. If another's is too, all are put on the agenda instead.
    #[inline(always)]
    pub(super) fn take_lone_timer(&mut self) -> Option<EntityId> {
        let timer = self.delays.pop(|entity| self.entities.fetch(entity))?;
        let next = self.delays.next_time();
        if next > self.horizon() {
            self.calendar.set(self.delay_slot, next);
            return Some(timer.entity);
        }
        self.agenda.mark(Step::Ends).ends.push(Keyed(timer.ticket, End::Delay(timer.entity)));
        self.collect_delays();
        None
    }

    /// Puts those whose delays are over on the agenda.
    #[inline(never)]
    pub(super) fn collect_delays(&mut self) {
        while self.delays.next_time() <= self.horizon()
            && let Some(timer) = self.delays.pop(|entity| self.entities.fetch(entity))
        {
            self.agenda.mark(Step::Ends).ends.push(Keyed(timer.ticket, End::Delay(timer.entity)));
        }
        self.calendar.set(self.delay_slot, self.delays.next_time());
    }
}
