//! A column as points in time, or as lengths of it.

use anyhow::{Error, Result};
use rayon::prelude::*;

use super::clock::period_length;
use super::column::Gaps;
use super::compact::{self, Form, Likelihood};
use super::date::weekday;
use super::key::words;
use super::time::{Problem, Style, Time, TimeKind};
use super::unit::Unit;
use super::{Colons, Column, Epoch, Role, Spelling, Stored};
use crate::grid::tidy;
use crate::units::TimeUnit;

const HOUR: f64 = TimeUnit::Hour.seconds();
const DAY: f64 = TimeUnit::Day.seconds();

/// The timestamps of the years 2000 to 2049.
const RECENT: std::ops::Range<f64> = 946_684_800.0..2_524_608_000.0;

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
        self.times_or_compact(self.is_stated_compact())
    }

    /// Its numbers as dates or times of day, if they can be read so without doubt.
    pub fn numbers_as_times(&self) -> Option<Result<Times>> {
        let is_sure = self.compact_form().is_some_and(|it| it.1 == Likelihood::Sure);
        let is_told = match self.table.settings().epoch {
            Some(Epoch::Compact) => self.compact_form().is_some(),
            epoch => epoch.is_some_and(Epoch::dates),
        };
        (is_sure || is_told).then(|| self.times())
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

    /// Durations that were measured, for which the times of events are easily mistaken.
    pub fn measurements(&self) -> Result<Times> {
        let (lengths, settings) = (self.durations(), self.table.settings());
        let is_said_to_be_length = settings.colons.is_some_and(|colons| colons != Colons::Clock)
            || self.stored(0) == Some(Stored::Duration)
            || words(self.name()).iter().any(|word| LENGTHS.contains(&word.as_str()));
        let (doubt, [key, value]) = match &lengths {
            Ok(Times { kind: TimeKind::Number, unit: None, .. }) if settings.epoch.is_none() => {
                match compact::judge(self.sample()).filter(|it| it.1 == Likelihood::Sure) {
                    Some((form, _)) => (form.kind(), ["epoch", "none"]),
                    None => return lengths,
                }
            }
            Ok(_) if is_said_to_be_length || !self.cell(0).contains(':') => return lengths,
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
                "add `--gaps` for the time from each row to the next, or name two \
                                columns with `--start` and `--end`"
            }
            Spelling::Keys => "`flowsim fit --gaps` gives the time from each row to the next",
        };
        let (cell, what) = (self.quoted(0), doubt.described());
        let problem = match (key, settings.spell(key, value)) {
            ("", _) => format!("{cell} is {what}, not a length of time; {between}"),
            (_, setting) => {
                format!("{cell} seems to be {what}; {between}, or add {setting} if it is a length")
            }
        };
        Err(self.error(0, problem))
    }

    pub(super) fn times_or_compact(&self, is_compact: bool) -> Result<Times> {
        let wanted = "a number, a duration, a clock time or a date";
        let times = self.with_unit(self.of_one_kind(wanted, Style::time)?, Role::Moment)?;
        if times.known_unit().is_none() { self.dated(times, is_compact) } else { Ok(times) }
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
        (role != Role::Any && times.kind == TimeKind::Number)
            .then(|| self.check_unit())
            .transpose()?;
        let is_dated =
            role == Role::Moment && self.table.settings().epoch.is_some_and(Epoch::dates);
        let Some(unit) = self.unit(role).filter(|_| times.kind == TimeKind::Number && !is_dated)
        else {
            return Ok(times);
        };
        if let Unit::Whole(seconds) = unit
            && let Some(unit) = TimeUnit::of_seconds(seconds)
        {
            return Ok(Times { unit: Some(unit), ..times });
        }
        if let Unit::ByRow(units) = &unit {
            self.table.note(format!(
                "column `{}` has the units of `{}`",
                units.name(),
                self.name()
            ));
        }
        for (index, value) in times.values.iter_mut().enumerate().filter(|it| it.1.abs() > 0.0) {
            *value = tidy(*value * unit.seconds(index)?);
        }
        Ok(Times { kind: TimeKind::Duration, ..times })
    }

    /// Turns numbers that stand for dates or times of day into those.
    fn dated(&self, mut times: Times, is_compact: bool) -> Result<Times> {
        let epoch = self.table.settings().epoch;
        if let Some(epoch) = epoch.filter(|&epoch| epoch != Epoch::Compact && !is_compact) {
            for value in &mut times.values {
                if let Some(timestamp) = epoch.timestamp(*value) {
                    (*value, times.kind) = (timestamp, TimeKind::Timestamp);
                }
            }
            return Ok(times);
        }
        let first = self.cells().position(|cell| !cell.is_empty()).unwrap_or(0);
        let doubt = |meanings, name| Err(self.ambiguous(first, meanings, ["epoch", name, "none"]));
        let likelihood = match self.compact_form() {
            Some((form, it)) if is_compact || epoch.is_some() || it == Likelihood::Sure => {
                return self.compact_times(form);
            }
            // So that the cell at fault is named.
            None if epoch == Some(Epoch::Compact) => {
                let form = compact::judge(self.sample().take(1)).map_or(Form::Clock(4), |it| it.0);
                return self.compact_times(form);
            }
            judged => judged.map(|it| it.1),
        };
        let numbers = || times.values.iter().filter(|number| !number.is_nan());
        let seems = |epoch: &Epoch| {
            let is_recent = |&it: &f64| epoch.timestamp(it).is_some_and(|it| RECENT.contains(&it));
            numbers().all(is_recent)
                && numbers().any(|number| *epoch != Epoch::Excel || number.fract() != 0.0)
        };
        let epochs = [(Epoch::Excel, "excel"), (Epoch::Unix, "unix"), (Epoch::UnixMs, "unix-ms")];
        match epochs.into_iter().find(|(epoch, _)| seems(epoch)) {
            Some((_, name)) => doubt("a date or a plain number", name),
            None if likelihood == Some(Likelihood::Fair) => {
                doubt("a time or date without its punctuation, or a plain number", "compact")
            }
            None if numbers().next().is_some()
                && numbers().all(|&it| compact::has_size_of_timestamp(it)) =>
            {
                let (cell, setting) =
                    (self.quoted(first), self.table.settings().spell("epoch", "none"));
                let problem = format!(
                    "{cell} may be a date, in a column that has lost digits or has a cell that is no \
                     date; export it as text, or add {setting} if these are plain numbers"
                );
                Err(self.error(first, problem))
            }
            None => Ok(times),
        }
    }

    fn compact_times(&self, form: Form) -> Result<Times> {
        let read = |index| {
            let cell = self.cell(index);
            let gap = || match self.gaps {
                Gaps::None => None,
                Gaps::Empty => compact::placeholder(cell),
                Gaps::Unreadable => Some(f64::NAN),
            };
            form.read(cell).or_else(gap)
        };
        let values: Vec<_> = (0..self.table.len()).into_par_iter().map(read).collect();
        let wanted = "a date or a time such as 20260313085500 or 0855";
        let value =
            |(index, value): (_, Option<f64>)| value.ok_or_else(|| self.unreadable(index, wanted));
        Ok(Times::new(
            form.kind(),
            values.into_iter().enumerate().map(value).collect::<Result<_>>()?,
        ))
    }
}

/// Few jobs all take five hours or more, and measured times do not come in order.
fn are_times_of_day(times: &[f64]) -> bool {
    let is_daytime = |&time: &f64| time >= 5.0 * HOUR;
    let steps = times.len() - 1;
    let rising = times.windows(2).filter(|pair| pair[0] < pair[1]).count();
    let is_in_order = steps >= 4 && 5 * rising.max(steps - rising) >= 4 * steps;
    times.iter().all(|&time| time <= DAY)
        && (times.iter().all(is_daytime) || is_in_order && times.iter().any(is_daytime))
}
