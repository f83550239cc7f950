//! The columns of job tables and routes, as expressions read them.

use super::Checked;
use super::expression::Resolver;
use super::names::Meaning;
use super::problem::Problem;
use super::tables::{UnitOfColumn, Wanted, not_a_number, target_unit};
use crate::data::Entry;
use crate::expr::{Expr, Syntax, Variable, symbol_index};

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
}
