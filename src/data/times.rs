//! A column as points in time, or as lengths of it.

use anyhow::{Error, Result};

use super::cell::clock::period_length;
use super::cell::compact::{self, Likelihood};
use super::cell::date::weekday;
use super::cell::key::words;
use super::cell::time::{DAYTIME, Problem, Style, Time, TimeKind};
use super::unit::Unit;
use super::{Colons, Column, Role, Spelling, Stored};
use crate::grid::tidy;
use crate::units::TimeUnit;

const DAY: f64 = TimeUnit::Day.seconds();

/// The words of a name that say that its column holds lengths of time.
const LENGTHS: [&str; 7] = ["duration", "took", "elapsed", "length", "lasted", "dauer", "durée"];

/// A column of times, all of one kind.
#[derive(Clone, Debug)]
pub struct Times {
    pub kind: TimeKind,
    /// In seconds, unless they are plain numbers; see [`TimeKind`].
    pub values: Vec<f64>,
    /// For each value, the seconds by which its clock is ahead of UTC. Empty if none says.
    pub offsets: Vec<i32>,
    /// That of plain numbers, if the file states it.
    pub unit: Option<TimeUnit>,
}

impl Times {
    pub fn new(kind: TimeKind, values: Vec<f64>) -> Self {
        Self { kind, values, offsets: Vec::new(), unit: None }
    }

    /// A value without its offset, so that differences are right across a change of clocks.
    pub fn instant(&self, index: usize) -> f64 {
        self.values[index] - self.offsets.get(index).map_or(0.0, |&offset| offset.into())
    }

    /// The unit of the values, if it is known.
    pub fn known_unit(&self) -> Option<TimeUnit> {
        if self.kind == TimeKind::Number { self.unit } else { Some(TimeUnit::Second) }
    }

    /// Numbers with a stated unit become durations.
    pub fn in_seconds(mut self) -> Self {
        if let Some(unit) = self.unit.take() {
            self.values.iter_mut().for_each(|value| *value = tidy(*value * unit.seconds()));
            self.kind = TimeKind::Duration;
        }
        self
    }
}

impl Column<'_> {
    /// Points in time, of any kind. `8:30` is half past eight.
    pub fn times(&self) -> Result<Times> {
        self.times_or_compact(self.is_stated_compact().then_some(true))
    }

    /// The length of each, if all its cells are periods such as `06:00-08:00`.
    pub fn period_lengths(&self) -> Option<Vec<f64>> {
        self.cells().map(|cell| period_length(weekday(cell).1)).collect()
    }

    /// Whether it has cells such as `12:30`, and nothing says what length that is.
    pub fn needs_colons(&self) -> bool {
        let style = self.style();
        self.sample().any(|cell| style.length(cell) == Err(Problem::NeedsColons))
    }

    pub fn clock_or_length(&self) -> Error {
        let first = self.cells().position(|cell| cell.contains(':')).unwrap_or(0);
        self.ambiguous(first, "a time of day or a length of time", ["colons", "clock", "h:mm"])
    }

    /// Lengths of time: plain numbers or durations. `8:30` needs the `colons` setting.
    pub fn durations(&self) -> Result<Times> {
        self.lengths(Role::Length)
    }

    /// As [`Self::durations`]; the role says what may count as the unit of plain numbers.
    pub fn lengths(&self, role: Role) -> Result<Times> {
        self.with_unit(self.of_one_kind("a number or a duration", Style::length)?, role)
    }

    /// By a setting, by its cells' format or by its name.
    pub fn is_said_to_be_length(&self) -> bool {
        self.table.settings().colons.is_some_and(|colons| colons != Colons::Clock)
            || self.stored(0) == Some(Stored::Duration)
            || words(self.name()).iter().any(|word| LENGTHS.contains(&word.as_str()))
    }

    /// Durations that were measured, for which the times of events are easily mistaken.
    pub fn measurements(&self) -> Result<Times> {
        let (lengths, settings) = (self.durations(), self.table.settings());
        let (doubt, [key, value]) = match &lengths {
            Ok(Times { kind: TimeKind::Number, unit: None, .. }) if settings.epoch.is_none() => {
                match compact::judge(self.sample(), settings.dates)
                    .filter(|it| it.1 == Likelihood::Sure)
                {
                    Some((form, _)) => (form.kind(), ["epoch", "none"]),
                    None => return lengths,
                }
            }
            Ok(_) if self.is_said_to_be_length() || !self.cell(0).contains(':') => return lengths,
            _ => match self.times() {
                Ok(times) if times.kind == TimeKind::Timestamp => (times.kind, ["", ""]),
                Ok(times) if times.kind == TimeKind::Clock && are_times_of_day(&times.values) => {
                    (times.kind, ["colons", "h:mm"])
                }
                _ => return lengths,
            },
        };
        let between = match settings.spelling {
            Spelling::Flags => {
                "add `--gaps` for the time from each row to the next, name two columns with \
                 `--start` and `--end`, or pair rows with `--time`, `--case` and `--lifecycle`"
            }
            Spelling::Keys => "use `flowsim fit --gaps` for the time from each row to the next",
        };
        let (cell, what) = (self.quoted(0), doubt.described());
        let problem = match (key, settings.spell(key, value)) {
            ("", _) => format!("{cell} is {what}, not a length of time; {between}"),
            (_, setting) => {
                format!(
                    "{cell} seems to be {what}; add {setting} if it is a length, or else {between}"
                )
            }
        };
        Err(self.error(0, problem))
    }

    /// `is_compact` says whether `855` is 08:55, if that is known.
    pub(super) fn times_or_compact(&self, is_compact: Option<bool>) -> Result<Times> {
        let wanted = "a number, a duration, a clock time or a date";
        let times = self.of_one_kind(wanted, Style::time)?;
        let is_plain = times.kind == TimeKind::Number;
        self.with_unit(if is_plain { self.dated(times, is_compact)? } else { times }, Role::Moment)
    }

    fn of_one_kind(
        &self,
        wanted: &'static str,
        parse: impl Fn(&Style, &str) -> Result<Time, Problem> + Sync,
    ) -> Result<Times> {
        let mut times = Times::new(TimeKind::Number, Vec::with_capacity(self.table.len()));
        // A bare 0 suits any unit, so the first other cell decides.
        let (mut first, mut zero): (Option<(usize, Time)>, _) = (None, None);
        self.read(wanted, parse, |index, time| {
            times.values.push(time.map_or(f64::NAN, |time| time.value));
            let Some(time) = time else { return Ok(()) };
            if let Some(offset) = time.offset {
                times.offsets.resize(index + 1, offset);
            }
            if time.kind == TimeKind::Number
                && time.value == 0.0
                && times.kind != TimeKind::Timestamp
            {
                zero.get_or_insert(index);
                return Ok(());
            }
            let (model_index, model) = *first.get_or_insert((index, time));
            times.kind = model.kind;
            let unlike = |this: &str, other: usize, that: &str| {
                let (cell, row) = (self.quoted(index), self.table.row_number(other));
                Err(self
                    .error(index, format!("{cell} {this}, but row {row} {that}; write them alike")))
            };
            let is = |kind: TimeKind| format!("is {}", kind.described());
            let has = |time: Time| time.offset.map_or("has no time zone", |_| "has a time zone");
            match zero {
                _ if time.kind != model.kind => {
                    unlike(&is(time.kind), model_index, &is(model.kind))
                }
                Some(zero) if time.kind == TimeKind::Timestamp => {
                    unlike(&is(time.kind), zero, &is(TimeKind::Number))
                }
                _ if time.offset.is_some() != model.offset.is_some() => {
                    unlike(has(time), model_index, has(model))
                }
                _ => Ok(()),
            }
        })?;
        if let Some(&last) = times.offsets.last() {
            times.offsets.resize(times.values.len(), last);
        }
        Ok(times)
    }

    fn with_unit(&self, mut times: Times, role: Role) -> Result<Times> {
        if times.kind != TimeKind::Number {
            return Ok(times);
        }
        self.check_unit(role)?;
        let Some(unit) = self.unit(role) else { return Ok(times) };
        let only = TimeUnit::of_seconds(unit.only());
        if let Unit::ByRow(units) = &unit {
            self.table.note(format!(
                "column `{}` has the units of `{}`",
                units.name(),
                self.name()
            ));
        } else if only.is_some() {
            return Ok(Times { unit: only, ..times });
        } else {
            self.table
                .note(format!("column `{}` is read in the unit that the file states", self.name()));
        }
        for (index, value) in times.values.iter_mut().enumerate().filter(|it| it.1.abs() > 0.0) {
            let seconds = unit.seconds(index)?;
            *value = only.unwrap_or(TimeUnit::Second).count(*value, seconds);
        }
        if only.is_some() {
            return Ok(Times { unit: only, ..times });
        }
        Ok(Times { kind: TimeKind::Duration, ..times })
    }
}

/// A float holds a timestamp to about a microsecond.
pub fn to_microseconds(seconds: f64) -> f64 {
    (seconds * 1e6).round() / 1e6
}

/// Whether a time of day that is so much `later` than another is so long before it as to be on the
/// next day.
pub fn passes_midnight(later: f64) -> bool {
    (-DAY..-DAY / 2.0).contains(&later)
}

/// Few jobs all take five hours or more, and measured times do not come in order.
fn are_times_of_day(times: &[f64]) -> bool {
    let is_daytime = |&time: &f64| time >= DAYTIME;
    let steps = times.len() - 1;
    let rising = times.windows(2).filter(|pair| pair[0] < pair[1]).count();
    let is_in_order = steps >= 4 && 5 * rising.max(steps - rising) >= 4 * steps;
    times.iter().all(|&time| time <= DAY)
        && (times.iter().all(is_daytime) || is_in_order && times.iter().any(is_daytime))
}
