//! Change-overs between unlike jobs.

use super::effort::EffortId;
use super::entity::EntityId;
use super::fault::Purpose;
use super::queue::{Alike, Entry};
use super::unit::{Activity, UnitId};
use super::{Engine, Fault, Happening, Observer, Outcome};
use crate::expr::Expr;
use crate::model::{ElementId, VisitId};

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    #[inline(never)]
    pub(super) fn set_up_or_go_on(&mut self, id: UnitId, visit: VisitId) -> Outcome {
        let entity = self.units[id].job.entity;
        match self.change_over(entity, visit, id)? {
            Some((family, time)) => {
                let length = self.time(time, entity, Purpose(self.element_of(visit), "setup"))?;
                let unit = self.unit(id);
                (unit.activity, unit.family) = (Activity::Setup, Some(family));
                unit.job.work_left =
                    unit.job.effort.length.map(|length| (length, unit.job.effort.left));
                (unit.job.effort.length, unit.job.effort.left) = (Some(length), length);
            }
            None if self.units[id].job.effort.length.is_none() => {
                return self.begin_work(id, entity, self.model.visit(visit));
            }
            None => self.unit(id).activity = Activity::Work,
        }
        self.proceed(EffortId::Job(id))
    }

    /// The family that a server would have to be set up for to take an entity, and how long that takes.
    #[inline(always)]
    pub(super) fn change_over(
        &mut self,
        entity: EntityId,
        visit: VisitId,
        server: UnitId,
    ) -> Outcome<Option<(f64, &'m Expr)>> {
        let visit = self.model.visit(visit);
        let Some(setup) = &visit.setup else { return Ok(None) };
        let purpose = Purpose(visit.element, "setup");
        let family = self.evaluate(visit.family_for(setup), entity, purpose)? + 0.0;
        let last = self.units[server].set_up_for();
        match setup.change(last, family) {
            Some(time) => Ok(time.map(|time| (family, time))),
            None => Err(self.missing_change(purpose, entity, last, family)),
        }
    }

    /// As [`change_over`](Self::change_over), but only the time, and `None` if that cannot be told yet.
    pub(super) fn foresee_change(
        &self,
        entity: EntityId,
        visit: VisitId,
        server: UnitId,
    ) -> Option<Option<&'m Expr>> {
        let visit = self.model.visit(visit);
        let Some(setup) = &visit.setup else { return Some(None) };
        let family = self.foresee(visit.family_for(setup), entity)?;
        setup.change(self.units[server].set_up_for(), family + 0.0)
    }

    /// The first in a lane who needs a set-up if its head does not, or none if its head does.
    #[inline(never)]
    pub(super) fn first_unlike(
        &mut self,
        station: ElementId,
        lane: u32,
        head: Entry,
        server: UnitId,
    ) -> Option<Entry> {
        let (family, head_sets_up) = (self.units[server].set_up_for(), self.sets_up(head, server)?);
        let node = &self.nodes[station];
        let unlike = if self.are_known_alike(station, lane, server, head_sets_up) {
            None
        } else {
            let mut entries = node.queue.starters(lane, &self.entities);
            entries.find(|&entry| self.sets_up(entry, server) == Some(!head_sets_up))
        };
        let may_remember = node.has_stable_requests && node.queue.groups.is_none();
        self.node(station).queue.lane(lane).alike = (unlike.is_none() && may_remember)
            .then(|| Alike { family, sets_up: head_sets_up, newcomers: Vec::new() }.into());
        unlike
    }

    /// So that a long queue of one family is not gone through again for each newcomer.
    pub(super) fn are_known_alike(
        &self,
        station: ElementId,
        lane: u32,
        server: UnitId,
        sets_up: bool,
    ) -> bool {
        let is_unlike = |&entry: &Entry| {
            self.entities.is_current(entry.stamp) && self.sets_up(entry, server) == Some(!sets_up)
        };
        self.nodes[station].queue.line(lane).alike.as_ref().is_some_and(|known| {
            (known.family, known.sets_up) == (self.units[server].set_up_for(), sets_up)
                && !known.newcomers.iter().any(is_unlike)
        })
    }

    /// `None` if that cannot be told yet.
    fn sets_up(&self, entry: Entry, server: UnitId) -> Option<bool> {
        let entity = entry.stamp.entity;
        Some(self.foresee_change(entity, self.entities[entity].visit, server)?.is_some())
    }

    #[cold]
    fn missing_change(
        &self,
        purpose: Purpose,
        entity: EntityId,
        from: Option<f64>,
        to: f64,
    ) -> Box<Fault> {
        let from = from.map_or("start".to_owned(), |family| self.model.spell(family));
        let to = self.model.spell(to);
        let complaint =
            format!("has no time for a change from `{from}` to `{to}`; add it to the `matrix`");
        self.fault_in(purpose, entity, &complaint)
    }

    #[inline(never)]
    pub(super) fn end_setup(&mut self, id: UnitId) {
        let unit = &mut self.units[id];
        unit.activity = Activity::Work;
        let work_left = unit.job.work_left.take();
        unit.job.take_up(work_left);
        self.note_job(Happening::SetupEnded, id);
        self.give_back(EffortId::Job(id), true);
        self.review(id);
    }
}
