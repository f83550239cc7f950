//! The columns of job tables and routes, as expressions read them.

use super::Checked;
use super::expression::Resolver;
use super::names::Meaning;
use super::problem::Problem;
use super::tables::{UnitOfColumn, Wanted, not_a_number, target_unit};
use crate::data::{Entry, words};
use crate::expr::{Binary, Expr, Syntax, Term, Variable, symbol_index};
use crate::text;
use crate::units::TimeUnit;

/// What surrounds a name, which shows what its author takes its unit to be.
#[derive(Clone, Default)]
pub struct Surroundings {
    /// The constants by which it is multiplied.
    pub factors: Vec<f64>,
    /// It is, or is a term of, the time that the expression gives.
    pub is_time: bool,
    pub is_whole_value: bool,
    /// The plain number that it is compared with.
    pub limit: Option<f64>,
}

impl Resolver<'_, '_> {
    pub fn attribute(&mut self, syntax: &Syntax, index: u32, wanted: Wanted) -> Checked<Expr> {
        let span = self.field.node.span_of(syntax.span.clone());
        self.compiler.uses.add(index, wanted, span);
        let unit = self.compiler.names.columns.get(&index).copied().unwrap_or_default();
        self.in_meant_unit(syntax, Expr::Variable(Variable::Attribute(index)), unit)
    }

    /// Whether a job table or the row at hand has a column that goes by this name.
    pub fn is_column(&self, name: &str) -> bool {
        let names = &self.compiler.names;
        match names.meanings.get(name) {
            Some(Meaning::Attribute(index)) => names.columns.contains_key(index),
            Some(_) => false,
            None => self.compiler.row.is_some_and(|row| row.column(name).is_some()),
        }
    }

    /// The value of a name in quotes, if `name` is a column's: that of a cell with the same text.
    pub fn compared_with_column(&mut self, name: &str, text: &str) -> Option<f64> {
        self.is_column(name).then_some(())?;
        let compiler = &mut *self.compiler;
        if let Some(&Meaning::Attribute(index)) = compiler.names.meanings.get(name) {
            compiler.uses.add_comparison(index, text);
            // The model's own values for it are not cells.
            (!compiler.names.is_set(index)).then_some(())?;
        }
        Some(compiler.names.symbols.value_of_cell(text))
    }

    /// `None` unless a step from a file is being read, whose row has a column of this name.
    pub fn cell_of_route(
        &mut self,
        syntax: &Syntax,
        name: &str,
        wanted: Wanted,
    ) -> Checked<Option<Expr>> {
        let found = self.compiler.row.and_then(|row| Some((row, row.column(name)?)));
        let Some((row, column)) = found else { return Ok(None) };
        self.compiler.route_columns.insert((column.table().file(), column.index));
        let (cell, span) = (column.cell(row.index), self.field.node.span_of(syntax.span.clone()));
        let is_code = cell.len() > 1 && cell.starts_with('0') && !cell.contains(['.', ',', ':']);
        let (entry, unit) = match is_code && wanted != Wanted::Number {
            true => (Entry::Text, UnitOfColumn::None),
            false => row.entry(column).map_err(|error| Problem::of_text(span, &error))?,
        };
        let value = match entry {
            Entry::Number(number) => number,
            Entry::Length(length, seconds) => {
                let is_stated = matches!(unit, UnitOfColumn::Stated(_));
                let ours =
                    target_unit(self.compiler.time_unit, self.field, column, seconds, is_stated)?;
                ours.map_or(length, |ours| ours.count(length, seconds))
            }
            Entry::Empty | Entry::Text => self.compiler.names.symbols.value_of_cell(cell),
        };
        if symbol_index(value).is_none() {
            return self.in_meant_unit(syntax, Expr::Const(value), unit).map(Some);
        } else if wanted != Wanted::Number || self.is_unreached {
            return Ok(Some(Expr::Const(value)));
        }
        let help = format!("correct it, or test for it, as in `if({name} == '{cell}', 0, {name})`");
        Err(Problem::new(span, not_a_number(column, row.index), help))
    }

    /// Notes what a chain shows of its operands' units.
    pub fn surround(&mut self, first: &Syntax, operations: &[(Binary, &Syntax)]) {
        use Binary::*;
        let operands = || [(Multiply, first)].into_iter().chain(operations.iter().copied());
        self.surroundings.is_whole_value = false;
        if operations.iter().all(|it| matches!(it.0, Multiply | Divide)) {
            for (operator, operand) in operands() {
                let factor =
                    self.constant(operand).map(|x| if operator == Divide { 1.0 / x } else { x });
                self.surroundings.factors.extend(factor);
            }
            self.surroundings.limit = None;
        } else if operations
            .iter()
            .any(|it| !matches!(it.0, Add | Subtract | Min | Max | Remainder | Power))
        {
            let number =
                |it: (_, &Syntax)| if let Term::Number(x) = it.1.term { Some(x) } else { None };
            self.surroundings =
                Surroundings { limit: operands().find_map(number), ..Default::default() };
        }
    }

    /// Of a number, a duration, or a param such as `seconds_per_minute`.
    fn constant(&mut self, syntax: &Syntax) -> Option<f64> {
        let is_factor = |name: &str| {
            matches!(self.compiler.names.meanings.get(name), Some(Meaning::Param(_)))
                && words(name).iter().any(|word| TimeUnit::named(word).is_some())
        };
        match syntax.term {
            Term::Name(name) if !is_factor(name) => None,
            Term::Number(_) | Term::Duration(..) | Term::Name(_) => {
                self.term(syntax, Wanted::Number).ok()?.constant()
            }
            _ => None,
        }
    }

    /// A column's number as the file has it if the expression converts it, and else in the model's
    /// unit. Where it is not plain which is meant, that is an error.
    fn in_meant_unit(&self, syntax: &Syntax, value: Expr, unit: UnitOfColumn) -> Checked<Expr> {
        let (UnitOfColumn::Stated(seconds) | UnitOfColumn::Possible(seconds), Some(ours)) =
            (unit, self.compiler.time_unit)
        else {
            return Ok(value);
        };
        let (ratio, around) = (seconds / ours.seconds(), &self.surroundings);
        // A day's work may be 8 of its 24 hours.
        let least = if seconds >= TimeUnit::Day.seconds() && ratio > 1.0 { 0.2 } else { 0.999 };
        let mut factors = around.factors.iter().copied().chain([around.factors.iter().product()]);
        let converts = factors.any(|factor| (least..1.001).contains(&(factor / ratio)));
        let name = if let Term::Name(name) | Term::Quoted(name) = syntax.term { name } else { "" };
        match (unit, around.limit) {
            _ if ratio == 1.0 => Ok(value),
            (UnitOfColumn::Stated(_), _) if converts => Ok(scaled(value, ours.seconds(), seconds)),
            (UnitOfColumn::Stated(_), Some(limit)) if limit != 0.0 => {
                let own = TimeUnit::of_seconds(seconds).unwrap_or(ours).name();
                Err(self.problem(
                    syntax,
                    format!("`{name}` is a time, compared with a number whose unit is not plain"),
                    format!("give the number its unit, as in `{}{own}`", text::exact(limit)),
                ))
            }
            (UnitOfColumn::Possible(_), _) if around.is_time && !converts => {
                if around.is_whole_value && !ratio.is_nan() {
                    return Ok(scaled(value, seconds, ours.seconds()));
                }
                let convert = match ratio {
                    ..1.0 => {
                        format!("write `{name} / {}`, or ", text::exact(ours.seconds() / seconds))
                    }
                    1.0.. => format!("write `{name} * {}`, or ", text::exact(ratio)),
                    _ => String::new(),
                };
                Err(self.problem(
                    syntax,
                    format!("by its file, `{name}` may be in another unit than the model's, {}", ours.name()),
                    format!("{convert}`rename` the column to end in its unit, such as `(s)`, or in `(-)` if it is no time"),
                ))
            }
            _ => Ok(value),
        }
    }
}

/// From a unit of so many seconds to another.
fn scaled(value: Expr, from: f64, to: f64) -> Expr {
    let step = if from > to { (Binary::Multiply, from / to) } else { (Binary::Divide, to / from) };
    match value {
        Expr::Const(length) => Expr::Const(crate::grid::tidy(length * from / to)),
        value => Expr::Chain(value.into(), [(step.0, Expr::Const(step.1))].into()),
    }
}
