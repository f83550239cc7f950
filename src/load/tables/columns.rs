//! A file's columns as a model's numbers, in its unit.

use std::sync::Arc;

use rayon::prelude::*;

use super::files::{blame, named_column};
use crate::data::{Column, TimeKind, Times};
use crate::load::compiler::Compiler;
use crate::load::field::Field;
use crate::load::value::Bounds;
use crate::load::{ADD_TIME_UNIT, Checked, grammar};
use crate::units::TimeUnit;

/// What a list's numbers are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Amounts,
    /// They may be durations.
    Lengths,
}

impl<'a> Compiler<'a> {
    /// A list of amounts: written out, each read by `read`, or else a column of a file.
    pub fn amounts<T: From<f64>>(
        &mut self,
        field: &Field<'a>,
        bounds: Bounds,
        read: impl Fn(&mut Self, &Field<'a>) -> Checked<T>,
    ) -> Checked<Vec<T>> {
        if !field.node.is_table() {
            return self.written_list(field, read);
        }
        let numbers = self.file_column(field, Content::Amounts, bounds)?;
        Ok(numbers.iter().copied().map(T::from).collect())
    }

    /// A list for which a column of a file could stand.
    pub fn written_list<T>(
        &mut self,
        field: &Field<'a>,
        read: impl Fn(&mut Self, &Field<'a>) -> Checked<T>,
    ) -> Checked<Vec<T>> {
        let example = format!(
            "{0} = [1, 2, 3] or {0} = {{ file = \"data.csv\", column = \"n\" }}",
            field.key
        );
        field.list(&example)?.iter().map(|item| read(self, item)).collect()
    }

    /// The column that a table such as `{ file = "data.csv", column = "n" }` names.
    pub fn file_column(
        &mut self,
        field: &Field<'a>,
        content: Content,
        bounds: Bounds,
    ) -> Checked<Arc<[f64]>> {
        if content == Content::Amounts {
            self.refuse(field, "unit", "on numbers that are not times", "remove it");
        }
        self.files.memo.recall(field, self.time_unit, || {
            let table = self.files.rows(field, &grammar::COLUMN)?;
            let column = named_column(&table, field, "column")?;
            let values = match content {
                Content::Amounts => column.numbers().map_err(blame(field))?,
                Content::Lengths => {
                    let lengths = column.measurements().map_err(blame(field))?;
                    self.in_our_unit(field, column, with_key(field, column, lengths)?)?
                }
            };
            Ok(within(bounds, field, column, values)?.into())
        })
    }

    /// Lengths of time, or times that count from time 0. `owner` is the table that names the file.
    pub(super) fn in_our_unit(
        &self,
        owner: &Field,
        column: Column,
        times: Times,
    ) -> Checked<Vec<f64>> {
        let (stated, known) = (times.unit, times.known_unit());
        let mut values = times.values;
        match (known, self.time_unit) {
            (None, _) => {}
            (Some(from), Some(to)) => {
                if stated.is_some() && from != to && !owner.has("unit") {
                    note_conversion(column, to);
                }
                values.par_iter_mut().for_each(|value| *value = to.count(*value, from.seconds()));
            }
            (Some(unit), None) if stated.is_some() && !owner.has("unit") => {
                self.files.check_only_unit(owner, column, unit.seconds())?
            }
            (Some(_), None) => {
                let complaint = format!(
                    "has times in column `{}`, which need the model's `time_unit`",
                    column.name()
                );
                return Err(owner.problem(complaint, ADD_TIME_UNIT));
            }
        }
        Ok(values)
    }
}

pub fn note_conversion(column: Column, to: TimeUnit) {
    column.table().note(format!(
        "column `{}` is converted from the unit that the file states to the model's, {}",
        column.name(),
        to.name()
    ));
}

/// Plain numbers take the unit that the key `unit` gives.
pub fn with_key(owner: &Field, column: Column, times: Times) -> Checked<Times> {
    let key = owner.word("unit").and_then(TimeUnit::named);
    let unit = column.agreed_unit(times.unit, key).map_err(blame(owner))?;
    Ok(Times { unit: unit.filter(|_| times.kind == TimeKind::Number), ..times })
}

pub fn within(
    bounds: Bounds,
    owner: &Field,
    column: Column,
    values: Vec<f64>,
) -> Checked<Vec<f64>> {
    let check = |(row, value)| {
        bounds
            .check(value)
            .map_err(|complaint| blame(owner)(column.error(row, format!("the value {complaint}"))))
    };
    values.into_iter().enumerate().map(check).collect()
}
