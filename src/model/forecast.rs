//! What can be known of a value before any run.

use super::{Model, Routing, TypeId, VisitId};
use crate::expr::{Context, Evaluated, Expr, Trouble, Variable, symbol};
use crate::grid::Grid;
use crate::random::Distribution;

/// A context that knows only an entity's type. A draw is unknown unless it can give just one value.
pub struct Forecast<'a> {
    pub model: &'a Model,
    pub entity_type: TypeId,
}

impl Context for Forecast<'_> {
    fn grid(&self) -> Grid {
        self.model.grid
    }

    fn variable(&mut self, variable: Variable) -> Evaluated {
        if variable == Variable::Type {
            Ok(symbol(self.entity_type))
        } else {
            Trouble::unknown(variable)
        }
    }

    fn draw(&mut self, draw: u32) -> Evaluated {
        let draw = &self.model.draws[draw as usize];
        self.draw_varying(&draw.distribution, draw.stream)
    }

    fn draw_varying(&mut self, distribution: &Distribution, _: u32) -> Evaluated {
        let (least, most) = distribution.bounds();
        if least == most { Ok(least) } else { Err(Trouble::NotANumber.into()) }
    }
}

/// A way on from an element.
#[derive(Clone, Copy, Debug)]
pub struct Exit {
    /// `None` if the entity would have nowhere to go.
    pub to: Option<VisitId>,
    /// Some entities of the type are bound to take it.
    pub is_certain: bool,
}

impl Forecast<'_> {
    /// The value, if it is the same for every entity of the type.
    pub fn value(&mut self, expr: &Expr) -> Option<f64> {
        expr.evaluate(self).ok()
    }

    /// Every way that an entity with `step` steps of its route behind it could go.
    pub fn exits(&mut self, routing: &Routing, step: u32) -> Vec<Exit> {
        let mut exits = Vec::new();
        self.collect_exits(routing, step, true, &mut exits);
        exits
    }

    fn collect_exits(
        &mut self,
        routing: &Routing,
        step: u32,
        mut is_certain: bool,
        exits: &mut Vec<Exit>,
    ) {
        match routing {
            Routing::Route => {
                let route = &self.model.types[self.entity_type as usize].route;
                exits.push(Exit { to: route.get(step as usize).copied(), is_certain });
            }
            Routing::To(visit) => exits.push(Exit { to: Some(*visit), is_certain }),
            Routing::FirstFree(visits) | Routing::Shortest(visits) => {
                exits.extend(visits.iter().map(|&visit| Exit { to: Some(visit), is_certain }));
            }
            Routing::Choice(choice) => {
                choice
                    .options
                    .iter()
                    .for_each(|option| self.collect_exits(option, step, is_certain, exits));
            }
            Routing::ByType(by_type) => match by_type.get(self.entity_type) {
                Some(branch) => self.collect_exits(branch, step, is_certain, exits),
                None => exits.push(Exit { to: None, is_certain }),
            },
            Routing::Rules(rules) => {
                for (condition, branch) in rules {
                    match self.value(condition) {
                        Some(0.0) => continue,
                        Some(_) => return self.collect_exits(branch, step, is_certain, exits),
                        None => is_certain = false,
                    }
                    self.collect_exits(branch, step, false, exits);
                }
                exits.push(Exit { to: None, is_certain });
            }
        }
    }
}
