//! The means of a model's values, where they follow from its distributions alone.

use std::collections::BTreeMap;

use super::lanes::Lanes;
use crate::expr::{Binary, Expr, Unary, Variable};
use crate::model::{Arrivals, Forecast, Model, Target, TypeId};
use crate::random::{Distribution, Family, Law};

#[derive(Clone, Copy, Debug)]
pub struct Mean {
    pub value: f64,
    pub is_random: bool,
    pub variance: f64,
}

impl Mean {
    fn fixed(value: f64) -> Self {
        Self { value, is_random: false, variance: 0.0 }
    }

    fn of(distribution: &Distribution) -> Self {
        let is_random = distribution.sd() > 0.0 && !matches!(distribution.law, Law::Sequence(_));
        Self { value: distribution.mean(), is_random, variance: distribution.sd().powi(2) }
    }

    fn join(self, other: Self, join: fn(f64, f64) -> f64) -> Self {
        let value = join(self.value, other.value);
        // To first order, which is exact for a sum and for a constant factor.
        let moved_by_self = join(self.value + self.variance.sqrt(), other.value) - value;
        let moved_by_other = join(self.value, other.value + other.variance.sqrt()) - value;
        let variance = moved_by_self.powi(2) + moved_by_other.powi(2);
        Self { value, is_random: self.is_random || other.is_random, variance }
    }
}

#[derive(Clone, Copy)]
enum Setter<'m> {
    Value(&'m Expr),
    Column(Mean),
    Several,
}

pub struct Means<'m> {
    pub model: &'m Model,
    draws: Vec<Mean>,
    /// What sets each attribute: anywhere, or in a type's own table.
    setters: BTreeMap<(u32, Option<TypeId>), Setter<'m>>,
}

fn reads_attribute(expr: &Expr) -> bool {
    expr.reads(|variable| matches!(variable, Variable::Attribute(_)))
}

impl<'m> Means<'m> {
    pub fn new(model: &'m Model) -> Self {
        let mut setters = BTreeMap::new();
        let mut note = |target, entity_type, setter| {
            if let Target::Attribute(attribute) = target {
                let entry = setters.entry((attribute, entity_type));
                entry.and_modify(|setter| *setter = Setter::Several).or_insert(setter);
            }
        };
        for (target, value) in model.visits.iter().flat_map(|visit| &visit.set) {
            note(*target, None, Setter::Value(value));
        }
        for (id, entity_type) in (0..).zip(&model.types) {
            entity_type.set.iter().for_each(|set| note(set.0, Some(id), Setter::Value(&set.1)));
        }
        for (_, source) in model.sources() {
            let Arrivals::Listed(table) = &source.arrivals else { continue };
            for (target, values) in &table.columns {
                let value = values.iter().sum::<f64>() / values.len() as f64;
                let squares: f64 = values.iter().map(|one| (one - value).powi(2)).sum();
                let mean = Mean { value, is_random: true, variance: squares / values.len() as f64 };
                let is_pooled = table.types.is_empty();
                note(*target, None, if is_pooled { Setter::Column(mean) } else { Setter::Several });
            }
        }
        let draws = model.draws.iter().map(|draw| Mean::of(&draw.distribution)).collect();
        Self { model, draws, setters }
    }

    pub fn of(&self, expr: &Expr, entity_type: TypeId) -> Option<Mean> {
        self.within(expr, entity_type, 2).filter(|mean| !mean.value.is_nan())
    }

    /// A time or a count, which is never negative.
    pub(super) fn amount(&self, expr: &Expr, entity_type: TypeId) -> Lanes {
        self.of(expr, entity_type).map_or(Lanes::UNKNOWN, |mean| {
            Lanes::exactly(mean.value.max(0.0)).random_if(mean.is_random)
        })
    }

    /// The squared coefficient of variation. That of an exponential stands in for an unknown one.
    pub(super) fn variability(&self, expr: &Expr, entity_type: TypeId) -> f64 {
        let known = self.of(expr, entity_type).map(|mean| mean.variance / mean.value.powi(2));
        known.filter(|variability| variability.is_finite()).unwrap_or(1.0)
    }

    /// The chance that two entities have the same value, or an even chance if that cannot be told.
    pub(super) fn chance_of_repeat(&self, expr: &Expr) -> f64 {
        match expr {
            Expr::Variable(Variable::Attribute(attribute)) => {
                match self.setters.get(&(*attribute, None)) {
                    Some(Setter::Value(value @ Expr::Draw(_))) => self.chance_of_repeat(value),
                    _ => 0.5,
                }
            }
            Expr::Draw(draw) => match &self.model.draws[*draw as usize].distribution.law {
                Law::Discrete { weights, .. } => weights.shares().map(|share| share * share).sum(),
                _ => 0.5,
            },
            _ => 0.5,
        }
    }

    /// `depth` is how many more attributes may be followed to what sets them.
    fn within(&self, expr: &Expr, entity_type: TypeId, depth: u32) -> Option<Mean> {
        let mean = |expr| self.within(expr, entity_type, depth);
        let forecast = || Forecast { model: self.model, entity_type };
        let by_parts = || match expr {
            Expr::Const(value) => Some(Mean::fixed(*value)),
            Expr::Draw(draw) => Some(self.draws[*draw as usize]),
            Expr::Varying(varying) => match (varying.distribution(&mut forecast()), varying.family)
            {
                (Ok(distribution), _) => Some(Mean::of(&distribution)),
                (_, Family::Exp | Family::Erlang | Family::Lognormal | Family::Poisson) => {
                    let value = mean(&varying.numbers[0])?.value + mean(&varying.shift)?.value;
                    Some(Mean { value, is_random: true, variance: value * value })
                }
                _ => None,
            },
            Expr::Variable(Variable::Attribute(attribute)) => {
                let setter = |of| self.setters.get(&(*attribute, of));
                match *setter(None).xor(setter(Some(entity_type)))? {
                    Setter::Value(value) => self.within(value, entity_type, depth.checked_sub(1)?),
                    Setter::Column(mean) => Some(mean),
                    Setter::Several => None,
                }
            }
            Expr::Unary(Unary::Negate, operand) => {
                Some(mean(operand)?.join(Mean::fixed(-1.0), |a, b| a * b))
            }
            Expr::Chain(first, rest) => {
                // Each mention of a distribution draws afresh, but attributes may move together.
                let mut has_attribute = reads_attribute(first);
                rest.iter().try_fold(mean(first)?, |left, (operator, right)| {
                    let is_tied =
                        reads_attribute(right) && std::mem::replace(&mut has_attribute, true);
                    match operator {
                        Binary::Add => Some(left.join(mean(right)?, |a, b| a + b)),
                        Binary::Subtract => Some(left.join(mean(right)?, |a, b| a - b)),
                        Binary::Multiply if !is_tied => Some(left.join(mean(right)?, |a, b| a * b)),
                        Binary::Divide => {
                            Some(left.join(Mean::fixed(forecast().value(right)?), |a, b| a / b))
                        }
                        _ => None,
                    }
                })
            }
            Expr::If(parts) => {
                mean(&parts[if forecast().value(&parts[0])? != 0.0 { 1 } else { 2 }])
            }
            Expr::ByType(by_type) => mean(by_type.get(entity_type)?),
            Expr::Variable(_) | Expr::Unary(..) => None,
        };
        by_parts().or_else(|| forecast().value(expr).map(Mean::fixed))
    }
}
