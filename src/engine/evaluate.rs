//! Working out the model's values as the run stands.

use super::entity::EntityId;
use super::fault::Purpose;
use super::queue::Entry;
use super::unit::UnitId;
use super::{Engine, NONE, Observer, Outcome};
use crate::expr::{Context, Evaluated, Expr, Trouble, Variable, symbol};
use crate::grid::{Grid, tidy};
use crate::model::{ElementId, Target, UNLIMITED};
use crate::random::Distribution;

/// Quoted names are numbers above this, and no time may be.
pub const LONGEST: f64 = symbol(0).next_down();

/// The entity that a value is for, and how it stands.
#[derive(Clone, Copy)]
struct Subject {
    entity: EntityId,
    /// When its wait in progress began, or NaN if it is not being ranked in a queue.
    joined: f64,
    /// The time that the choosing server would take to set up for it.
    setup_time: f64,
}

impl Subject {
    #[inline(always)]
    fn of(entity: EntityId) -> Self {
        Self { entity, joined: f64::NAN, setup_time: f64::NAN }
    }
}

#[derive(Clone, Copy)]
enum Drawing {
    Anew,
    OncePerBatch,
    /// Distributions give their means, and draw nothing.
    Means,
}

struct Scope<'e, 'm, O, const PLAIN: bool> {
    engine: &'e mut Engine<'m, O, PLAIN>,
    subject: Subject,
    drawing: Drawing,
}

impl<O: Observer, const PLAIN: bool> Context for Scope<'_, '_, O, PLAIN> {
    fn grid(&self) -> Grid {
        self.engine.grid
    }

    #[inline(always)]
    fn variable(&mut self, variable: Variable) -> Evaluated {
        self.engine.read(variable, &self.subject)
    }

    #[inline(always)]
    fn draw(&mut self, draw: u32) -> Evaluated {
        Ok(match self.drawing {
            Drawing::Anew => self.engine.draws.next(draw),
            Drawing::OncePerBatch => self.engine.draws.next_in_batch(draw),
            Drawing::Means => self.engine.model.draws[draw as usize].distribution.mean(),
        })
    }

    fn draw_varying(&mut self, distribution: &Distribution, stream: u32) -> Evaluated {
        Ok(match self.drawing {
            Drawing::Anew => self.engine.draws.next_from(distribution, stream),
            Drawing::OncePerBatch => self.engine.draws.next_in_batch_from(distribution, stream),
            Drawing::Means => distribution.mean(),
        })
    }
}

/// A scope that changes nothing. It cannot read the model's state, which is itself foreseen.
struct Foresight<'e, 'm, O, const PLAIN: bool>(&'e Engine<'m, O, PLAIN>, Subject);

impl<O: Observer, const PLAIN: bool> Context for Foresight<'_, '_, O, PLAIN> {
    fn grid(&self) -> Grid {
        self.0.grid
    }

    fn variable(&mut self, variable: Variable) -> Evaluated {
        match variable {
            Variable::State(..) => Trouble::unknown(variable),
            _ => self.0.read(variable, &self.1),
        }
    }

    fn draw(&mut self, draw: u32) -> Evaluated {
        Ok(self.0.model.draws[draw as usize].distribution.mean())
    }

    fn draw_varying(&mut self, distribution: &Distribution, _: u32) -> Evaluated {
        Ok(distribution.mean())
    }
}

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    #[inline(always)]
    fn read(&self, variable: Variable, subject: &Subject) -> Evaluated {
        let value = match variable {
            Variable::Attribute(index) => self.entities.attribute(subject.entity, index),
            Variable::SetupTime => subject.setup_time,
            _ => self.look_up(variable, subject),
        };
        if value.is_nan() { Trouble::unknown(variable) } else { Ok(value) }
    }

    /// NaN if it has no value.
    #[inline(never)]
    fn look_up(&self, variable: Variable, subject: &Subject) -> f64 {
        let (id, length) = (subject.entity, |time| self.grid.snap_length(time, self.now));
        let entity = || &self.entities[id];
        let in_progress = Some(self.now - subject.joined).filter(|wait| !wait.is_nan());
        match variable {
            Variable::Attribute(index) => self.entities.attribute(id, index),
            Variable::Drawn(index) => self.drawn[index as usize],
            Variable::Now => self.now,
            Variable::Age => length(self.now - entity().arrived),
            Variable::Wait => length(in_progress.unwrap_or(entity().wait)),
            Variable::TotalWait => length(entity().total_wait + in_progress.unwrap_or(0.0)),
            Variable::Type => symbol(entity().entity_type),
            Variable::Priority => self.entities.priority.get(id),
            Variable::Step => f64::from(entity().step),
            Variable::StepTime => self.entities.waiting.get(id).step_time.unwrap_or(f64::NAN),
            Variable::SetupTime => subject.setup_time,
            Variable::State(gauge, element) => f64::from(self.gauge(gauge, element)),
            Variable::Figure(_) => f64::NAN,
        }
    }

    /// A value as it would be worked out now, if that can be told without changing anything.
    pub(super) fn foresee(&self, expr: &Expr, entity: EntityId) -> Option<f64> {
        expr.evaluate(&mut Foresight(self, Subject::of(entity))).ok()
    }

    /// As [`rank`](Self::rank), if that can be told without changing anything.
    pub(super) fn foresee_rank(&self, rank: &Expr, entry: Entry, server: UnitId) -> Option<f64> {
        let entity = entry.stamp.entity;
        let change = self.foresee_change(entity, self.entities[entity].visit, server)?;
        let setup_time = change.map_or(Some(0.0), |time| self.foresee(time, entity))?;
        let subject = Subject { entity, joined: entry.joined(), setup_time };
        rank.evaluate(&mut Foresight(self, subject)).ok()
    }

    /// `entity` may be `NONE` for a value that cannot read one.
    #[inline(always)]
    pub(super) fn evaluate(
        &mut self,
        expr: &Expr,
        entity: EntityId,
        purpose: Purpose,
    ) -> Outcome<f64> {
        match *expr {
            Expr::Draw(draw) => Ok(self.draws.next(draw)),
            Expr::Const(value) => Ok(value),
            Expr::Variable(Variable::Type) => Ok(symbol(self.entities[entity].entity_type)),
            _ => self.evaluate_for(expr, Subject::of(entity), Drawing::Anew, purpose),
        }
    }

    #[inline(always)]
    fn evaluate_for(
        &mut self,
        expr: &Expr,
        subject: Subject,
        drawing: Drawing,
        purpose: Purpose,
    ) -> Outcome<f64> {
        let value = expr.evaluate(&mut Scope { engine: self, subject, drawing });
        value.map_err(|trouble| self.troubled(purpose, subject.entity, &trouble))
    }

    /// The rank of one who joined its queue at `joined`, as `server` sees it if one is choosing.
    #[inline(always)]
    pub(super) fn rank(
        &mut self,
        rank: &Expr,
        entity: EntityId,
        joined: f64,
        server: UnitId,
    ) -> Outcome<f64> {
        let (visit, subject) = (self.entities[entity].visit, Subject::of(entity));
        let element = self.element_of(visit);
        let change = if server == NONE { None } else { self.change_over(entity, visit, server)? };
        let setup_time = match change {
            Some((_, time)) => {
                self.evaluate_for(time, subject, Drawing::Means, Purpose(element, "setup"))?
            }
            None => 0.0,
        };
        let subject = Subject { entity, joined, setup_time };
        self.evaluate_for(rank, subject, Drawing::Anew, Purpose(element, "order"))
    }

    #[inline(always)]
    pub(super) fn time(&mut self, expr: &Expr, entity: EntityId, purpose: Purpose) -> Outcome<f64> {
        let time = self.evaluate(expr, entity, purpose)?;
        self.checked_time(time, entity, purpose)
    }

    /// As [`time`](Self::time), on the draws that the batch's earlier members made.
    pub(super) fn time_in_batch(
        &mut self,
        expr: &Expr,
        entity: EntityId,
        purpose: Purpose,
    ) -> Outcome<f64> {
        let time = self.evaluate_for(expr, Subject::of(entity), Drawing::OncePerBatch, purpose)?;
        self.checked_time(time, entity, purpose)
    }

    #[inline(always)]
    fn checked_time(&self, time: f64, entity: EntityId, purpose: Purpose) -> Outcome<f64> {
        if (time + 0.0).to_bits() <= LONGEST.to_bits() {
            Ok(time)
        } else {
            Err(self.out_of_range(purpose, entity, time, "a time from 0 to 7e15"))
        }
    }

    #[inline(always)]
    pub(super) fn time_or_never(
        &mut self,
        expr: &Expr,
        entity: EntityId,
        purpose: Purpose,
    ) -> Outcome<f64> {
        let time = self.evaluate(expr, entity, purpose)?;
        if time >= 0.0 {
            Ok(time)
        } else {
            Err(self.out_of_range(purpose, entity, time, "0 or more"))
        }
    }

    pub(super) fn count(
        &mut self,
        expr: &Expr,
        entity: EntityId,
        purpose: Purpose,
    ) -> Outcome<u32> {
        let count = self.evaluate(expr, entity, purpose)?;
        let count = if f64::from(count as u32) == count { count } else { tidy(count) };
        if f64::from(count as u32) == count && count <= f64::from(UNLIMITED) {
            return Ok(count as u32);
        }
        Err(self.out_of_range(
            purpose,
            entity,
            count,
            "a whole number, 0 or more; `round(…)` makes it one",
        ))
    }

    #[inline(always)]
    pub(super) fn assign(
        &mut self,
        set: &[(Target, Expr)],
        entity: EntityId,
        element: ElementId,
    ) -> Outcome {
        if set.is_empty() { Ok(()) } else { self.assign_each(set, entity, element) }
    }

    #[inline(never)]
    fn assign_each(
        &mut self,
        set: &[(Target, Expr)],
        entity: EntityId,
        element: ElementId,
    ) -> Outcome {
        for (target, value) in set {
            let value = self.evaluate(value, entity, Purpose(element, "set"))?;
            self.entities.assign(entity, *target, value);
        }
        Ok(())
    }
}
