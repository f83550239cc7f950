//! A job table's other columns, as the values of attributes.

use std::collections::HashMap;

use super::files::blame;
use super::origin::{Origin, from_start};
use super::uses::Use;
use crate::data::{ClockChange, Colons, Column, DAYTIME, Role, TimeKind, Times, passes_midnight};
use crate::expr::symbol_index;
use crate::load::Checked;
use crate::load::compiler::Compiler;
use crate::load::field::Field;
use crate::load::problem::Problem;
use crate::load::symbols::Symbols;
use crate::text;
use crate::units::TimeUnit;

const DAY: f64 = TimeUnit::Day.seconds();

/// Numbers that would be dates are taken for such if some are this close to their rows' arrivals.
const NEAR: f64 = 2.0 * 365.0 * DAY;

/// A source's table, whose arrivals have been read.
pub struct Jobs<'j, 'a> {
    pub compiler: &'j Compiler<'a>,
    pub field: &'j Field<'a>,
    pub arrivals: &'j Times,
    pub origin: Option<Origin>,
}

/// One for each row, with NaN where the attribute is not set.
pub enum Values {
    Numbers(Vec<f64>),
    /// Of the run.
    Times(Vec<f64>),
    /// Empty if no expression reads them.
    Names(Vec<f64>),
}

impl Jobs<'_, '_> {
    /// A column that cannot be read as numbers or times is text, unless it must be numbers.
    pub fn values(
        &self,
        column: Column,
        usage: Option<&Use>,
        symbols: &mut Symbols,
    ) -> Checked<Values> {
        let mut names = usage.iter().flat_map(|usage| &usage.compared_with);
        let is_compared_as_text = names.any(|name| !name.is_empty());
        let as_number = usage.and_then(|usage| usage.as_number);
        let read = (!is_compared_as_text || as_number.is_some())
            .then(|| self.numbers_or_times(column.or_empty(), as_number.is_some()))
            .flatten();
        match (read, usage) {
            (Some(Ok(mut values)), _) => {
                if let (Values::Numbers(values) | Values::Times(values), Some(usage)) =
                    (&mut values, usage)
                {
                    settle_empty_cells(column, values, usage, symbols);
                }
                Ok(values)
            }
            (Some(Err(problem)), Some(usage)) if usage.is_value || as_number.is_some() => {
                Err(problem)
            }
            (read, None) => {
                if read.is_some() {
                    column.table().note(format!(
                        "column `{}` is kept as text, since not all of it is plainly numbers or times",
                        column.name()
                    ));
                }
                Ok(Values::Names(Vec::new()))
            }
            (_, Some(usage)) => self.names(column, usage, symbols).map(Values::Names),
        }
    }

    /// `None` for a column of text. Digits that are not `is_reckoned_with` may be a code.
    fn numbers_or_times(&self, column: Column, is_reckoned_with: bool) -> Option<Checked<Values>> {
        let lengths = |lengths| self.compiler.in_our_unit(self.field, column, lengths);
        let read = |times: anyhow::Result<Times>| times.map_err(blame(self.field));
        if column.is_numeric() {
            let numbers = || read(column.lengths(Role::Any)).and_then(lengths).map(Values::Numbers);
            return Some(match is_reckoned_with.then(|| self.numbers_as_times(column)).flatten() {
                Some(times) => read(times).and_then(|times| self.of_run(column, times)),
                None => numbers(),
            });
        }
        let (are_lengths, are_moments) = (column.holds_durations(), column.holds_moments());
        let colons = column.colons();
        let says_clock = colons == Some(Colons::Clock);
        let moments = are_moments.then(|| {
            read(column.moments(Some(column.own_dates().map_or("none", |it| it.name())), None))
        });
        // `12:00:00` as a length and as a time of day are the same only if the run starts at 00:00.
        let may_be_later_that_day = |times: &Times| {
            let pairs = times.values.iter().zip(&self.arrivals.values).filter(|it| !it.0.is_nan());
            let is_later = |(&time, arrival): (&f64, &f64)| {
                time <= DAY && time >= arrival.rem_euclid(DAY).max(DAYTIME)
            };
            let differs = match self.arrivals.kind {
                TimeKind::Clock => self.compiler.start != 0,
                kind => kind == TimeKind::Timestamp,
            };
            differs
                && (says_clock || colons.is_none() && !column.is_said_to_be_length())
                && 2 * pairs.clone().filter(|&pair| is_later(pair)).count() > pairs.count()
        };
        Some(match moments {
            Some(Ok(times)) if times.kind == TimeKind::Clock => {
                let needs_colons = !are_lengths && column.needs_colons();
                match needs_colons || are_lengths && may_be_later_that_day(&times) {
                    true if !says_clock => Err(blame(self.field)(column.clock_or_length())),
                    false if are_lengths => {
                        read(column.durations()).and_then(lengths).map(Values::Numbers)
                    }
                    _ => self.of_run(column, times),
                }
            }
            Some(Ok(times)) if times.kind == TimeKind::Timestamp => self.of_run(column, times),
            _ if are_lengths => read(column.durations()).and_then(lengths).map(Values::Numbers),
            moments => moments?.and_then(|times| self.of_run(column, times)),
        })
    }

    /// Such as `20260313` or a spreadsheet's `46094` beside arrivals that are dates, or `0930` beside
    /// an arrival at `0855`.
    fn numbers_as_times(&self, column: Column) -> Option<anyhow::Result<Times>> {
        let suits = |times: &Times| {
            let pairs = times.values.iter().zip(&self.arrivals.values);
            let mut ahead = pairs.map(|(time, arrival)| time - arrival).filter(|it| it.is_finite());
            match (times.kind, self.arrivals.kind) {
                (TimeKind::Timestamp, TimeKind::Timestamp) => ahead.any(|it| it.abs() < NEAR),
                (TimeKind::Clock, TimeKind::Clock) => ahead.map(f64::signum).sum::<f64>() > 0.0,
                _ => false,
            }
        };
        let is_long =
            column.sample().any(|cell| cell.len() >= 3) && column.stated_unit(Role::Any).is_none();
        // A cell that is no date is an error only among dates.
        let lenient = is_long.then(|| column.or_unreadable().numbers_as_times())??.ok()?;
        suits(&lenient).then(|| column.numbers_as_times())?
    }

    fn of_run(&self, column: Column, mut times: Times) -> Checked<Values> {
        let Times { values: arrivals, offsets, kind, .. } = self.arrivals;
        let is_of_day = times.kind == TimeKind::Clock && !times.values.iter().any(|&it| it > DAY);
        if is_of_day && matches!(kind, TimeKind::Clock | TimeKind::Timestamp) {
            // It is on the day of its row's arrival, or on the next if it would be long before that.
            let start = 60.0 * f64::from(self.compiler.start);
            let of_run = (*kind == TimeKind::Clock).then(|| from_start(arrivals.clone(), start));
            for (row, time) in times.values.iter_mut().enumerate() {
                let later = *time - arrivals[row].rem_euclid(DAY);
                let later = if passes_midnight(later) { later + DAY } else { later };
                *time = of_run.as_ref().unwrap_or(arrivals)[row] + later;
            }
            times.kind = if of_run.is_some() { TimeKind::Duration } else { *kind };
            times.offsets.clone_from(offsets);
        } else if ClockChange::all(self.arrivals.stamps().chain(times.stamps())).is_none() {
            // It is in another zone, so it is put on the clock of its row's arrival.
            for ((time, own), &offset) in
                times.values.iter_mut().zip(&mut times.offsets).zip(offsets)
            {
                *time += f64::from(offset - std::mem::replace(own, offset));
            }
        }
        self.run_times(column, times).map(Values::Times)
    }

    /// In the model's unit, from its time 0.
    pub fn run_times(&self, column: Column, times: Times) -> Checked<Vec<f64>> {
        let seconds = match (times.kind, self.origin) {
            (TimeKind::Clock, _) => from_start(times.values, 60.0 * f64::from(self.compiler.start)),
            (TimeKind::Timestamp, Some(origin)) => origin.seconds(&times),
            (TimeKind::Timestamp, None) => {
                return Err(self.field.problem(
                    format!("has dates in column `{}`, but its arrivals have none", column.name()),
                    "name the column that has the arrivals' dates, as in `date = \"day\"`",
                ));
            }
            _ => return self.compiler.in_our_unit(self.field, column, times),
        };
        self.compiler.in_our_unit(self.field, column, Times::new(TimeKind::Duration, seconds))
    }

    fn names(&self, column: Column, usage: &Use, symbols: &mut Symbols) -> Checked<Vec<f64>> {
        let mut known = HashMap::new();
        let cells = column.texts().map_err(blame(self.field))?;
        let value = |cell| *known.entry(cell).or_insert_with(|| symbols.value_of_cell(cell));
        let values: Vec<f64> = cells.iter().copied().map(value).collect();

        let may_be_empty = usage.compared_with.contains("");
        let is_name = |&row: &usize| {
            symbol_index(values[row]).is_some() && !(may_be_empty && cells[row].is_empty())
        };
        if let Some((span, row)) = usage.as_number.zip((0..values.len()).find(is_name)) {
            let help = format!(
                "text can be compared, as in `if(x == '{}', 1, 2)`, or be a `same` or a `when`",
                cells[row]
            );
            return Err(Problem::new(span, not_a_number(column, row), help));
        }
        for name in usage.compared_with.iter().filter(|name| !name.is_empty()) {
            if !values.contains(&symbols.value_of_cell(name)) {
                let close = text::did_you_mean(name, known.keys());
                column.table().note(format!(
                    "no row has `{name}` in column `{}`{}",
                    column.name(),
                    close.map_or(String::new(), |close| format!("; {close}"))
                ));
            }
        }
        Ok(values)
    }
}

pub fn not_a_number(column: Column, row: usize) -> String {
    let what = if column.cell(row).is_empty() { "empty".into() } else { column.quoted(row) };
    column.error(row, format!("the cell is {what}, where a number is needed")).to_string()
}

/// They are `''` if some expression tests for that, and otherwise leave the attribute unset.
fn settle_empty_cells(column: Column, values: &mut [f64], usage: &Use, symbols: &mut Symbols) {
    if usage.compared_with.contains("") {
        let empty = symbols.value_of_cell("");
        values.iter_mut().filter(|it| it.is_nan()).for_each(|value| *value = empty);
    } else if let Some(row) = values.iter().position(|it| it.is_nan()).filter(|_| usage.is_value) {
        let (name, number) = (column.name(), column.table().row_number(row));
        column.table().note(format!("empty cells in column `{name}`, such as that in row {number}, give their entities no value"));
    }
}
