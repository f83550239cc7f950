//! A file's columns as a model's numbers, in its unit.

use std::sync::Arc;

use rayon::prelude::*;

use super::files::{blame, named_column};
use crate::data::{Column, TimeKind, Times};
use crate::load::compiler::Compiler;
use crate::load::field::Field;
use crate::load::value::Bounds;
use crate::load::{ADD_TIME_UNIT, Checked, grammar};
use crate::text;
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

    /// Refuses a `per` of this `length` if the header of the `rates` gives another.
    pub fn check_per(&self, rates: &Field, per: &Field, length: f64) -> Checked<()> {
        let table = rates.node.is_table().then(|| self.files.rows(rates, &grammar::COLUMN).ok());
        let table = table.flatten();
        let column = table.as_ref().and_then(|table| named_column(table, rates, "column").ok());
        let stated = column.and_then(|it| Some(self.time_unit?.count(1.0, it.stated_per()?)));
        match column.zip(stated) {
            Some((column, stated)) if (stated / length - 1.0).abs() > 1e-9 => Err(per.problem(
                format!("contradicts the header of its rates, `{}`", column.name()),
                format!("write `per = {}`, or `rename` the column", text::exact(stated)),
            )),
            _ => Ok(()),
        }
    }

    /// Lengths of time, or times that count from time 0. `owner` is the table that names the file.
    pub(super) fn in_our_unit(
        &self,
        owner: &Field,
        column: Column,
        times: Times,
    ) -> Checked<Vec<f64>> {
        let Some(from) = times.known_unit() else { return Ok(times.values) };
        let mut values = times.values;
        let is_stated = times.unit.is_some() && !owner.has("unit");
        if let Some(to) = target_unit(self.time_unit, owner, column, from.seconds(), is_stated)? {
            values.par_iter_mut().for_each(|value| *value = to.count(*value, from.seconds()));
        }
        Ok(values)
    }
}

/// The unit to which a column's lengths, each of so many `seconds`, are converted. A model with none
/// takes plain numbers as they are, even if the file states their unit.
pub fn target_unit(
    ours: Option<TimeUnit>,
    owner: &Field,
    column: Column,
    seconds: f64,
    is_stated: bool,
) -> Checked<Option<TimeUnit>> {
    let (table, name) = (column.table(), column.name());
    match ours {
        Some(ours) if is_stated && ours.seconds() != seconds => table.note(format!(
            "column `{name}` is converted from the unit that the file states to the model's, {}, \
             unless an expression converts it",
            ours.name()
        )),
        Some(_) => {}
        None if is_stated => table
            .note(format!("column `{name}` is not converted, since the model has no `time_unit`")),
        None => {
            let complaint =
                format!("has times in column `{name}`, which need the model's `time_unit`");
            return Err(owner.problem(complaint, ADD_TIME_UNIT));
        }
    }
    Ok(ours)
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
