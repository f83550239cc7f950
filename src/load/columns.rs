//! A file's columns as a model's numbers, in its unit and on its clock.

use std::fmt::Debug;
use std::sync::Arc;

use super::compiler::Compiler;
use super::field::Field;
use super::files::{blame, text_or_number};
use super::value::Bounds;
use super::{Checked, grammar};
use crate::data::{Column, Table, TimeKind, Times};
use crate::expr::convert;
use crate::grid::tidy;
use crate::units::TimeUnit;

const DAY: f64 = 86_400.0;
const WEEK: f64 = 7.0 * DAY;
/// From a Monday to 1970-01-01.
const EPOCH_WEEKDAY: f64 = 3.0 * DAY;

/// What a list's numbers are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Content {
    Amounts,
    /// They may be durations.
    Lengths,
    /// They may be durations, clock times or timestamps.
    Moments,
}

pub fn named_column<'t>(table: &'t Table, owner: &Field, key: &str) -> Checked<Column<'t>> {
    let field = owner.get(key);
    let name = field.as_ref().map(text_or_number).transpose()?;
    table.column_or_only(name.as_deref(), key).map_err(blame(field.as_ref().unwrap_or(owner)))
}

impl<'a> Compiler<'a> {
    /// A list of numbers: written out, each read by `read`, or else a column of a file.
    pub fn numbers<T: From<f64>>(
        &mut self,
        field: &Field<'a>,
        content: Content,
        bounds: Bounds,
        read: impl Fn(&mut Self, &Field<'a>) -> Checked<T>,
    ) -> Checked<Vec<T>> {
        if !field.node.is_table() {
            let example = format!(
                "{0} = [1, 2, 3] or {0} = {{ file = \"data.csv\", column = \"n\" }}",
                field.key
            );
            return field.list(&example)?.iter().map(|item| read(self, item)).collect();
        }
        Ok(self.file_column(field, content, bounds)?.iter().copied().map(T::from).collect())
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
        self.files
            .memo
            .recall(field, self.clock(), || Ok(self.read_column(field, content, bounds)?.into()))
    }

    pub fn read_column(
        &self,
        field: &Field,
        content: Content,
        bounds: Bounds,
    ) -> Checked<Vec<f64>> {
        let table = self.files.rows(field, &grammar::COLUMN)?;
        self.column(field, named_column(&table, field, "column")?, content, bounds)
    }

    /// All of the model that [`Self::column`] goes by.
    pub fn clock(&self) -> impl Debug + use<> {
        (self.time_unit, self.start, self.cycle)
    }

    /// `owner` is the table that names the file.
    pub fn column(
        &self,
        owner: &Field,
        column: Column,
        content: Content,
        bounds: Bounds,
    ) -> Checked<Vec<f64>> {
        let times = match content {
            Content::Amounts => column.numbers().map(|values| Times {
                kind: TimeKind::Number,
                values,
                offsets: Vec::new(),
            }),
            Content::Lengths => column.durations(),
            Content::Moments => column.times(),
        };
        let values = self.on_our_clock(owner, column, times.map_err(blame(owner))?)?;
        let check = |(row, value)| {
            bounds.check(value).map_err(|complaint| {
                blame(owner)(column.error(row, format!("the value {complaint}")))
            })
        };
        values.into_iter().enumerate().map(check).collect()
    }

    fn on_our_clock(&self, owner: &Field, column: Column, times: Times) -> Checked<Vec<f64>> {
        let stated = owner.word("unit").and_then(TimeUnit::named);
        let Some(from) =
            (if times.kind == TimeKind::Number { stated } else { Some(TimeUnit::Second) })
        else {
            return Ok(times.values);
        };
        let to = self.time_unit.ok_or_else(|| {
            owner.problem(
                format!(
                    "has times in column `{}`, which need the model's `time_unit`",
                    column.name()
                ),
                super::ADD_TIME_UNIT,
            )
        })?;
        let start = f64::from(self.start) * 60.0;
        let instants = (0..times.values.len()).map(|row| times.instant(row));
        let lengths: Vec<f64> = match times.kind {
            TimeKind::Number | TimeKind::Duration => instants.collect(),
            // With no start of its own, `26:00:00` is simply 26 hours into the run.
            TimeKind::Clock if start == 0.0 => instants.collect(),
            TimeKind::Clock => {
                let cycle = if times.values.iter().any(|&time| time >= DAY) { WEEK } else { DAY };
                instants.map(|time| (time - start).rem_euclid(cycle)).collect()
            }
            TimeKind::Timestamp => {
                let first = (0..times.values.len())
                    .min_by(|&a, &b| times.instant(a).total_cmp(&times.instant(b)))
                    .unwrap_or(0);
                let lead = self.cycle.map_or(0.0, |days| {
                    (times.values[first] + EPOCH_WEEKDAY - start).rem_euclid(f64::from(days) * DAY)
                });
                let (file, at) =
                    (column.table().file(), crate::text::exact(tidy(lead / to.seconds())));
                self.files.note(format!(
                    "in `{file}`, the earliest time, {}, is time {at} of the run",
                    column.quoted(first)
                ));
                // Timestamps are whole microseconds, which a float of this size only just holds.
                instants
                    .map(|time| ((time - times.instant(first) + lead) * 1e6).round() / 1e6)
                    .collect()
            }
        };
        Ok(lengths.into_iter().map(|length| convert(length, from, to)).collect())
    }
}
