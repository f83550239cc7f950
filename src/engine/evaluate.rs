//! Working out the model's values as the run stands.

use super::entity::EntityId;
use super::fault::Purpose;
use super::unit::UnitId;
use super::{Engine, NONE, Observer, Outcome};
use crate::expr::{Context, Evaluated, Expr, Gauge, Trouble, Variable, symbol};
use crate::grid::{Grid, tidy};
use crate::model::{ElementId, Kind, Target, UNLIMITED};
use crate::random::Distribution;

/// Quoted names are numbers above this, and no time may be.
pub const LONGEST: f64 = symbol(0).next_down();

pub struct Scope<'e, 'm, O, const PLAIN: bool> {
    engine: &'e mut Engine<'m, O, PLAIN>,
    entity: EntityId,
    /// The time that the choosing server would take to set up for the entity.
    setup_time: f64,
    /// Distributions give their means, and draw nothing.
    is_estimate: bool,
}

impl<O: Observer, const PLAIN: bool> Scope<'_, '_, O, PLAIN> {
    /// NaN if it has no value.
    #[inline(never)]
    fn look_up(&self, variable: Variable) -> f64 {
        let Self { engine, entity: id, .. } = self;
        let entity = || &engine.entities[*id];
        match variable {
            Variable::Attribute(index) => engine.entities.attribute(*id, index),
            Variable::Drawn(index) => engine.drawn[index as usize],
            Variable::Now => engine.now,
            Variable::Age => engine.grid.snap_length(engine.now - entity().arrived, engine.now),
            Variable::Wait => engine.grid.snap_length(entity().wait, engine.now),
            Variable::TotalWait => engine.grid.snap_length(entity().total_wait, engine.now),
            Variable::Type => symbol(entity().entity_type),
            Variable::Priority => engine.entities.priority.get(*id),
            Variable::Step => f64::from(entity().step),
            Variable::StepTime => engine.entities.waiting.get(*id).step_time.unwrap_or(f64::NAN),
            Variable::SetupTime => self.setup_time,
            Variable::State(gauge, element) => f64::from(engine.gauge(gauge, element)),
            Variable::Figure(_) => f64::NAN,
        }
    }
}

impl<O: Observer, const PLAIN: bool> Context for Scope<'_, '_, O, PLAIN> {
    fn grid(&self) -> Grid {
        self.engine.grid
    }

    #[inline(always)]
    fn variable(&mut self, variable: Variable) -> Evaluated {
        let value = match variable {
            Variable::Attribute(index) => self.engine.entities.attribute(self.entity, index),
            Variable::SetupTime => self.setup_time,
            _ => self.look_up(variable),
        };
        if value.is_nan() { Trouble::unknown(variable) } else { Ok(value) }
    }

    #[inline(always)]
    fn draw(&mut self, draw: u32) -> Evaluated {
        Ok(if self.is_estimate {
            self.engine.model.draws[draw as usize].distribution.mean()
        } else {
            self.engine.draws.next(draw)
        })
    }

    fn draw_varying(&mut self, distribution: &Distribution, stream: u32) -> Evaluated {
        Ok(if self.is_estimate {
            distribution.mean()
        } else {
            self.engine.draws.next_from(distribution, stream)
        })
    }
}

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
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
            _ => self.evaluate_in_scope(expr, entity, f64::NAN, false, purpose),
        }
    }

    #[inline(always)]
    fn evaluate_in_scope(
        &mut self,
        expr: &Expr,
        entity: EntityId,
        setup_time: f64,
        is_estimate: bool,
        purpose: Purpose,
    ) -> Outcome<f64> {
        let value = expr.evaluate(&mut Scope { engine: self, entity, setup_time, is_estimate });
        value.map_err(|trouble| self.troubled(purpose, entity, &trouble))
    }

    /// A rank in a queue, as `server` sees it if one is choosing.
    #[inline(always)]
    pub(super) fn rank(
        &mut self,
        rank: &Expr,
        entity: EntityId,
        element: ElementId,
        server: UnitId,
    ) -> Outcome<f64> {
        let visit = self.entities[entity].visit;
        let change = if server == NONE || self.model.visit(visit).setup.is_none() {
            None
        } else {
            self.change_over(entity, visit, server)?
        };
        let setup_time = match change {
            Some((_, time)) => {
                self.evaluate_in_scope(time, entity, f64::NAN, true, Purpose(element, "setup"))?
            }
            None => 0.0,
        };
        self.evaluate_in_scope(rank, entity, setup_time, false, Purpose(element, "order"))
    }

    #[inline(always)]
    pub(super) fn time(&mut self, expr: &Expr, entity: EntityId, purpose: Purpose) -> Outcome<f64> {
        let time = self.evaluate(expr, entity, purpose)?;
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

    /// Those whom a free server is about to take count as in service, not as queueing.
    #[inline(never)]
    pub(super) fn gauge(&self, gauge: Gauge, id: ElementId) -> u32 {
        let node = &self.nodes[id];
        let (waiting, free, busy) = match &self.model.element(id).kind {
            Kind::Station(station) => {
                let (jobs, entities) = self.about_to_start(id, station);
                (
                    node.queue.waiting + node.queue.displaced - entities,
                    (node.idle.len() as u32).saturating_sub(jobs),
                    node.in_use + jobs,
                )
            }
            Kind::Resource(_) => {
                let (requests, spare) = (self.requests_for(id), self.spare_units(id));
                let about_to_be_taken = node.idle.len() as u32 - spare;
                if gauge == Gauge::Inside {
                    return node.in_use + about_to_be_taken;
                }
                (requests.saturating_sub(about_to_be_taken), spare, node.in_use + about_to_be_taken)
            }
            Kind::Conveyor(conveyor) => (0, conveyor.places - node.inside, node.inside),
            Kind::Delay => (0, 0, node.inside),
            _ => (node.inside, 0, 0),
        };
        match gauge {
            Gauge::Queue => waiting,
            Gauge::Free => free,
            Gauge::Busy => busy,
            Gauge::Inside => node.inside,
        }
    }
}
