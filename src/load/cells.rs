//! The columns of job tables and routes, as expressions read them.

use super::expression::Resolver;
use super::names::Meaning;
use super::tables::Wanted;
use super::{ADD_TIME_UNIT, Checked};
use crate::data::{Entry, Role};
use crate::expr::{Binary, Expr, Syntax, Term, Variable, symbol_index};
use crate::text;

/// What shows whether an expression converts a column such as `service_sec`, whose numbers are in
/// the unit that its name has.
#[derive(Default)]
pub struct UnitsMet {
    /// Each such name, with the seconds in its unit.
    columns: Vec<(String, f64)>,
    pub constants: Vec<f64>,
}

impl Resolver<'_, '_> {
    pub fn attribute(&mut self, syntax: &Syntax, index: u32, wanted: Wanted) -> Expr {
        let span = self.field.node.span_of(syntax.span.clone());
        self.compiler.uses.add(index, wanted, span);
        if let Some(&Some(seconds)) = self.compiler.names.columns.get(&index) {
            self.units
                .columns
                .push((self.compiler.names.attributes[index as usize].name.clone(), seconds));
        }
        Expr::Variable(Variable::Attribute(index))
    }

    /// The value of a name in quotes, if `name` is a column's: that of a cell with the same text.
    pub fn compared_with_column(&mut self, name: &str, text: &str) -> Option<f64> {
        let compiler = &mut *self.compiler;
        match compiler.names.meanings.get(name) {
            Some(&Meaning::Attribute(index)) if compiler.names.columns.contains_key(&index) => {
                compiler.uses.add_comparison(index, text);
                // The model's own values for it are not cells.
                (!compiler.names.is_set(index)).then_some(())?
            }
            Some(_) => return None,
            None => compiler.row?.column(name).map(drop)?,
        }
        Some(compiler.names.symbols.value_of_cell(text))
    }

    /// `None` unless a step from a file is being read, whose row has a column of this name.
    pub fn cell_of_route(
        &mut self,
        syntax: &Syntax,
        name: &str,
        wanted: Wanted,
    ) -> Option<Checked<Expr>> {
        let row = self.compiler.row?;
        let column = row.column(name)?;
        self.compiler.route_columns.insert((column.table().file(), column.index));
        let cell = column.cell(row.index);
        let is_code = cell.len() > 1 && cell.starts_with('0') && !cell.contains(['.', ',', ':']);
        let is_text = is_code && wanted == Wanted::NumberOrName;
        let value = match if is_text { Ok(Entry::Text) } else { row.entry(column) } {
            Ok(Entry::Number(number)) => {
                let unit = column.unit_in_name().filter(|_| !column.states_unit(Role::Any));
                self.units.columns.extend(unit.map(|seconds| (name.to_owned(), seconds)));
                number
            }
            Ok(Entry::Length(length, seconds)) => match self.compiler.time_unit {
                Some(ours) => ours.count(length, seconds),
                None => {
                    let message =
                        format!("`{name}` has a unit, which needs the model's `time_unit`");
                    return Some(Err(self.problem(syntax, message, ADD_TIME_UNIT)));
                }
            },
            Ok(Entry::Empty | Entry::Text) => self.compiler.names.symbols.value_of_cell(cell),
            Err(error) => {
                let (message, help) = error.rsplit_once("; ").unwrap_or((&error, ""));
                return Some(Err(self.problem(syntax, message, help)));
            }
        };
        if symbol_index(value).is_none() || wanted == Wanted::NumberOrName || self.is_unreached {
            return Some(Ok(Expr::Const(value)));
        }
        let what = if cell.is_empty() { "empty".into() } else { column.quoted(row.index) };
        let message =
            column.error(row.index, format!("the cell is {what}, where a number is needed"));
        let help = format!("correct it, or test for it, as in `if({name} == '{cell}', 0, {name})`");
        Some(Err(self.problem(syntax, message.to_string(), help)))
    }

    /// A column whose name has another unit than the model's is converted where it is a time by
    /// itself. Within an expression, it is unknown whether its author has done so, unless the
    /// factor is there.
    pub fn in_our_unit(&mut self, syntax: &Syntax, expr: Expr) -> Checked<Expr> {
        let Some(ours) = self.compiler.time_unit.filter(|_| self.place.is_time) else {
            return Ok(expr);
        };
        for (name, seconds) in self.units.columns.iter().filter(|it| it.1 != ours.seconds()) {
            let factor = (seconds / ours.seconds()).max(ours.seconds() / seconds);
            let operator =
                if *seconds > ours.seconds() { Binary::Multiply } else { Binary::Divide };
            match (&syntax.term, &expr) {
                (Term::Name(_), &Expr::Const(length)) => {
                    return Ok(Expr::Const(ours.count(length, *seconds)));
                }
                (Term::Name(_), _) => {
                    return Ok(Expr::Chain(expr.into(), [(operator, Expr::Const(factor))].into()));
                }
                _ => {}
            }
            let converts =
                |x: &f64| [x / factor, x * factor].iter().any(|it| (it - 1.0).abs() < 1e-3);
            if !self.units.constants.iter().any(converts) {
                let sign = if operator == Binary::Multiply { '*' } else { '/' };
                return Err(self.problem(
                    syntax,
                    format!("by its name, `{name}` is not in the model's unit, {}", ours.name()),
                    format!(
                        "write `{name} {sign} {}`, or `rename` the column if it is no time",
                        text::exact(factor)
                    ),
                ));
            }
        }
        Ok(expr)
    }
}
