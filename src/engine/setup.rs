//! Change-overs between unlike jobs.

use super::effort::EffortId;
use super::entity::EntityId;
use super::fault::Purpose;
use super::unit::{Activity, UnitId};
use super::{Engine, Fault, Happening, Observer, Outcome};
use crate::expr::Expr;
use crate::model::{SetupTime, VisitId};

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
        let model = self.model;
        let visit = model.visit(visit);
        let Some(setup) = &visit.setup else { return Ok(None) };
        let purpose = Purpose(visit.element, "setup");
        let family =
            self.evaluate(visit.family.as_ref().unwrap_or(&setup.when), entity, purpose)? + 0.0;
        let last = self.units[server].set_up_for();
        let times = match &setup.time {
            SetupTime::Any(time) => return Ok((last != Some(family)).then_some((family, time))),
            SetupTime::Matrix(times) => times,
        };
        match times.get(&(last.map(f64::to_bits), family.to_bits())) {
            Some(time) if last == Some(family) && time.constant() == Some(0.0) => Ok(None),
            Some(time) => Ok(Some((family, time))),
            None if last == Some(family) => Ok(None),
            None => Err(self.missing_change(purpose, entity, last, family)),
        }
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
