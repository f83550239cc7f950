//! Whether an element that passes nothing on is only taking its time.

use crate::engine::{Span, State};
use crate::model::{ElementId, Interrupted, Kind, Model, Station};

/// What the elements are doing when a run ends.
pub struct Progress<'m> {
    model: &'m Model,
    elements: Vec<Doing>,
}

#[derive(Clone, Copy)]
struct Doing {
    inside: u32,
    has_idle_unit: bool,
    /// Of the unit that has worked longest without a break. Infinite if none is working.
    works_since: f64,
}

/// Nothing can undo its work, or take away what it needs for that.
fn always_finishes(station: &Station) -> bool {
    let staffing = &station.staffing;
    let mut outcomes = staffing.breakdowns.iter().map(|mode| mode.part);
    !station.competes
        && staffing.preempt.is_none()
        && outcomes.all(|part| matches!(part, Interrupted::Resume | Interrupted::Finish))
}

impl<'m> Progress<'m> {
    pub fn of(
        model: &'m Model,
        inside: impl Fn(ElementId) -> u32,
        spans: impl Iterator<Item = Span>,
    ) -> Self {
        let at_rest = |(id, _)| Doing {
            inside: inside(id),
            has_idle_unit: false,
            works_since: f64::INFINITY,
        };
        let mut elements: Vec<_> = model.each_element().map(at_rest).collect();
        for span in spans {
            let doing = &mut elements[span.element as usize];
            doing.has_idle_unit |= span.state == State::Idle;
            if matches!(span.state, State::Busy | State::Setup) {
                doing.works_since = doing.works_since.min(span.since);
            }
        }
        Self { model, elements }
    }

    /// Whether the element is sure to be getting on with what it has held since a time.
    pub fn is_under_way(&self, id: ElementId, since: f64) -> bool {
        let works_since = self.elements[id as usize].works_since;
        let is_unblocked = || self.model.flows_from(id).all(|flow| self.has_room(flow.to));
        match &self.model.element(id).kind {
            Kind::Delay => is_unblocked(),
            // A belt may run on under entities that cannot leave it.
            Kind::Conveyor(_) => works_since.is_finite() && is_unblocked(),
            // Work that always restarts is busy too, but not without a break.
            Kind::Station(station) => {
                works_since <= since || works_since.is_finite() && always_finishes(station)
            }
            _ => false,
        }
    }

    /// Only if that is sure.
    fn has_room(&self, id: ElementId) -> bool {
        let Doing { inside, has_idle_unit, .. } = self.elements[id as usize];
        match &self.model.element(id).kind {
            Kind::Station(station) => {
                inside < station.queue
                    || has_idle_unit && !station.competes && station.batch.is_none()
            }
            Kind::Assemble(assembly) => assembly.parts.iter().all(|part| inside < part.queue),
            Kind::Conveyor(_) => inside == 0 && has_idle_unit,
            _ => true,
        }
    }
}
