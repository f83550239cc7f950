//! Which unit an expression takes a column to be in: the file's, as `took / 60` does, or the model's.

use super::Checked;
use super::expression::Resolver;
use super::names::Meaning;
use super::tables::{UnitOfColumn, Wanted};
use crate::data::words;
use crate::expr::{Binary, Expr, Syntax, Term};
use crate::grid::tidy;
use crate::text;
use crate::units::TimeUnit;

/// So that a long product takes no quadratic time.
const MOST_FACTORS: usize = 16;

/// What is done with a part of an expression.
#[derive(Clone, Default)]
pub struct Surroundings {
    /// The constants by which it is multiplied.
    factors: Vec<Factor>,
    /// It is, or is a term of, the time that the expression gives.
    is_time: bool,
    is_whole_value: bool,
    /// The plain number that it is compared with.
    limit: Option<f64>,
}

#[derive(Clone, Copy)]
struct Factor {
    value: f64,
    /// A param such as `lot_size` is 60 only by chance.
    may_convert: bool,
}

impl Surroundings {
    pub fn of_whole_value(is_time: bool) -> Self {
        Self { is_time, is_whole_value: true, ..Self::default() }
    }

    fn times(&self, factors: impl IntoIterator<Item = Factor>) -> Self {
        let factors = self.factors.iter().copied().chain(factors).take(MOST_FACTORS).collect();
        Self { factors, is_time: self.is_time, ..Self::default() }
    }

    fn product(&self) -> f64 {
        self.factors.iter().map(|factor| factor.value).product()
    }

    /// Whether it is multiplied by this ratio of two units.
    fn converts(&self, ratio: f64, from: f64) -> bool {
        // A day's work may be 8 of its 24 hours.
        let least = if from >= TimeUnit::Day.seconds() && ratio > 1.0 { 0.2 } else { 0.995 };
        let values = || self.factors.iter().filter(|it| it.may_convert).map(|it| it.value);
        values().chain([values().product()]).any(|value| (least..1.005).contains(&(value / ratio)))
    }
}

fn inverses(factors: &[Factor]) -> Vec<Factor> {
    factors.iter().map(|&factor| Factor { value: 1.0 / factor.value, ..factor }).collect()
}

impl Resolver<'_, '_> {
    /// Those of each operand of a chain, whose operators apply from left to right. None if there is
    /// no column to read.
    pub fn surroundings_in(
        &mut self,
        first: &Syntax,
        operations: &[(Binary, &Syntax)],
    ) -> Vec<Surroundings> {
        if self.compiler.names.columns.is_empty() && self.compiler.row.is_none() {
            return Vec::new();
        }
        let number =
            |syntax: &Syntax| if let Term::Number(x) = syntax.term { Some(x) } else { None };
        let mut before = vec![self.factors_of(first)];
        for (index, &(operator, operand)) in operations.iter().enumerate() {
            before.push(self.product_with(&before[index], operator, operand));
        }
        let (mut all, mut left) =
            (Vec::new(), Surroundings { is_whole_value: false, ..self.surroundings.clone() });
        for (index, &(operator, operand)) in operations.iter().enumerate().rev() {
            let compared_with = |limit| Surroundings { limit, ..Surroundings::default() };
            let right;
            (left, right) = match operator {
                Binary::Multiply => {
                    (left.times(self.factors_of(operand)), left.times(before[index].clone()))
                }
                Binary::Divide => {
                    let outer = left.times(before[index].clone());
                    let divisor = Surroundings { factors: inverses(&outer.factors), ..outer };
                    (left.times(inverses(&self.factors_of(operand))), divisor)
                }
                Binary::Add | Binary::Subtract | Binary::Min | Binary::Max => (left.clone(), left),
                Binary::Remainder | Binary::Power | Binary::And | Binary::Or => Default::default(),
                _ => (
                    compared_with(number(operand)),
                    compared_with(number(first).filter(|_| index == 0)),
                ),
            };
            all.push(right);
        }
        all.into_iter().chain([left]).rev().collect()
    }

    /// The constants among the factors of a product.
    fn factors_of(&mut self, syntax: &Syntax) -> Vec<Factor> {
        let may_convert = match &syntax.term {
            Term::Number(_) | Term::Duration(..) => true,
            Term::Name(name)
                if matches!(self.compiler.names.meanings.get(*name), Some(Meaning::Param(_))) =>
            {
                words(name).iter().any(|word| TimeUnit::named(word).is_some())
            }
            Term::Chain(first, rest) => {
                let first = self.factors_of(first);
                return rest.iter().fold(first, |so_far, (operator, it)| {
                    self.product_with(&so_far, *operator, it)
                });
            }
            _ => return Vec::new(),
        };
        let value = self.term(syntax, Wanted::Number).ok().and_then(|expr| expr.constant());
        value.map(|value| Factor { value, may_convert }).into_iter().collect()
    }

    fn product_with(
        &mut self,
        so_far: &[Factor],
        operator: Binary,
        operand: &Syntax,
    ) -> Vec<Factor> {
        let own = match operator {
            Binary::Multiply => self.factors_of(operand),
            Binary::Divide => inverses(&self.factors_of(operand)),
            _ => return Vec::new(),
        };
        so_far.iter().copied().chain(own).take(MOST_FACTORS).collect()
    }

    /// A column's number as the file has it if the expression converts it, and else in the model's
    /// unit. Where it is not plain which is meant, that is an error.
    pub fn in_meant_unit(&self, syntax: &Syntax, value: Expr, unit: UnitOfColumn) -> Checked<Expr> {
        let (UnitOfColumn::Stated(from) | UnitOfColumn::Possible(from), Some(ours)) =
            (unit, self.compiler.time_unit)
        else {
            return Ok(value);
        };
        let (ratio, around) = (from / ours.seconds(), &self.surroundings);
        let name = if let Term::Name(name) | Term::Quoted(name) = syntax.term { name } else { "" };
        let convert = match ratio {
            ..1.0 => format!("write `{name} / {}`", text::exact(ours.seconds() / from)),
            1.0.. => format!("write `{name} * {}`", text::exact(ratio)),
            _ => "give it a column of units".to_owned(),
        };
        let doubt = |message: String, otherwise: &str| {
            let help = format!("{convert}, or `rename` the column to end in `(-)` if {otherwise}");
            Err(self.problem(syntax, message, help))
        };
        // How far the factors go from the file's unit to the model's.
        let share = libm::log(around.product().abs()) / libm::log(ratio);
        match (unit, around.limit) {
            _ if ratio == 1.0 => Ok(value),
            (UnitOfColumn::Stated(_), _) if around.converts(ratio, from) => {
                Ok(scaled(value, ours.seconds(), from))
            }
            (UnitOfColumn::Stated(_), _) if share > 0.7 && share.is_finite() => doubt(
                format!(
                    "`{name}` has a unit in its file, and a factor that may be meant to convert it"
                ),
                "the factor does",
            ),
            (UnitOfColumn::Stated(_), Some(limit)) if limit != 0.0 => {
                let own = TimeUnit::of_seconds(from).unwrap_or(ours);
                Err(self.problem(
                    syntax,
                    format!("`{name}` is a time, compared with a number whose unit is not plain"),
                    format!(
                        "give the number its unit, as in `{}{}`",
                        text::exact(own.count(limit, from)),
                        own.name()
                    ),
                ))
            }
            (UnitOfColumn::Possible(_), _)
                if around.is_time && around.is_whole_value && !ratio.is_nan() =>
            {
                Ok(scaled(value, from, ours.seconds()))
            }
            // Days that are divided to give minutes are a measure of something else.
            (UnitOfColumn::Possible(_), _) if ratio > 1.0 && around.product() < 0.5 => Ok(value),
            (UnitOfColumn::Possible(_), _) if around.is_time && !around.converts(ratio, from) => {
                doubt(
                    format!(
                        "by its file, `{name}` may be in another unit than the model's, {}",
                        ours.name()
                    ),
                    "it is no time",
                )
            }
            _ => Ok(value),
        }
    }
}

/// From a unit of so many seconds to another.
fn scaled(value: Expr, from: f64, to: f64) -> Expr {
    let step = if from > to { (Binary::Multiply, from / to) } else { (Binary::Divide, to / from) };
    match value {
        Expr::Const(length) => Expr::Const(tidy(length * from / to)),
        value => Expr::Chain(value.into(), [(step.0, Expr::Const(step.1))].into()),
    }
}
