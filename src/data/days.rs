//! Times of day whose days stand in a column of their own.

use anyhow::{Result, bail, ensure};

use super::cell::date::weekday;
use super::cell::key::{bare, words};
use super::{Column, TimeKind, Times};
use crate::units::TimeUnit;

const DAY: f64 = TimeUnit::Day.seconds();

impl<'a> Column<'a> {
    /// As [`Self::times`], but a time of day is put on the day that the column `date` has. `unit` is
    /// that of plain numbers there.
    pub fn moments(&self, date: Option<&str>, unit: Option<TimeUnit>) -> Result<Times> {
        // Whoever gives a unit says that the numbers are plain.
        let alone = || {
            self.times_or_compact(self.is_stated_compact().then_some(true).or(unit.map(|_| false)))
        };
        let date = match date {
            Some(name) if name.eq_ignore_ascii_case("none") => return alone(),
            Some(name) => Self { gaps: self.gaps, ..self.table.column(name)? },
            None => return alone().and_then(|times| self.check_for_days(times)),
        };
        let (days, mut times) = (date.days()?, self.times_of_day(unit)?);
        times.values.iter_mut().zip(days.values).for_each(|(time, day)| *time += day);
        Ok(Times { kind: days.kind, ..times })
    }

    /// The midnights of dates, or of weekdays.
    fn days(&self) -> Result<Times> {
        let named = |cell| match weekday(cell) {
            (Some(day), "") => Some(day * DAY),
            _ => None,
        };
        if let Some(days) = self.cells().map(named).collect() {
            return Ok(Times::new(TimeKind::Clock, days));
        }
        let mut dates = self.times()?;
        ensure!(
            dates.kind == TimeKind::Timestamp,
            self.error(0, format!("{} is not a date", self.quoted(0)))
        );
        dates.values.iter_mut().for_each(|date| *date = (*date / DAY).floor() * DAY);
        Ok(dates)
    }

    fn times_of_day(&self, unit: Option<TimeUnit>) -> Result<Times> {
        let is_hour = ["hour", "hr", "hourofday", "stunde"].contains(&bare(self.name()).as_str());
        let is_hour = is_hour && self.sample().all(|cell| cell.len() <= 2);
        let unit = unit.or(is_hour.then_some(TimeUnit::Hour));
        // `7` may as well be an hour as 00:07, and `7.50` half past seven.
        let is_hhmm = |cell: &str| cell.len() > 2 && cell.bytes().all(|byte| byte.is_ascii_digit());
        let is_compact = unit.is_none() && self.in_whole_file().any(is_hhmm);
        let times = self.times_or_compact(is_compact.then_some(true).or(unit.map(|_| false)))?;
        let unit = times.unit.or(unit).filter(|_| times.kind == TimeKind::Number);
        let times = Times { unit, ..times }.in_seconds();
        let advice = match times.kind {
            TimeKind::Clock | TimeKind::Duration => return Ok(times),
            TimeKind::Number => {
                "; if it counts from midnight, `rename` the column to end in its unit, such as `(h)`"
            }
            TimeKind::Timestamp => "",
        };
        bail!(self.error(0, format!("{} is not a clock time{advice}", self.quoted(0))))
    }

    /// The table's columns of dates that have no time of day, each with its days.
    fn columns_of_dates(&self) -> impl Iterator<Item = (Self, Vec<f64>)> {
        self.table.columns().filter_map(|column| match column.times().ok()? {
            Times { kind: TimeKind::Timestamp, values, .. }
                if values.iter().all(|it| it % DAY == 0.0) =>
            {
                Some((column, values))
            }
            _ => None,
        })
    }

    /// Refuses to put the times of several days on one, where another column seems to have the days.
    fn check_for_days(&self, times: Times) -> Result<Times> {
        if times.kind != TimeKind::Clock || times.values.iter().any(|&time| time > DAY) {
            return Ok(times);
        }
        let has_the_days = |(column, days): &(Self, Vec<f64>)| {
            let moments = days.iter().zip(&times.values).map(|(day, time)| day + time);
            let is_named = ["date", "day", "datum"].contains(&bare(column.name()).as_str())
                || self.goes_with(column);
            days.iter().any(|&day| day != days[0])
                && (is_named || moments.is_sorted() && !times.values.is_sorted())
        };
        let Some((date, _)) = self.columns_of_dates().find(has_the_days) else { return Ok(times) };
        let (cell, name) = (self.quoted(0), date.name());
        let advice = self.table.settings().ask("date", name, "none");
        Err(self.error(0, format!("{cell} has no date, and column `{name}` may hold it; {advice}")))
    }

    /// As `End time` does with `End date`.
    fn goes_with(&self, date: &Self) -> bool {
        let stem = |column: &Self| {
            let mut words = words(column.name());
            words.retain(|word| !["date", "day", "time", "datum", "zeit"].contains(&word.as_str()));
            words
        };
        !stem(self).is_empty() && stem(self) == stem(date)
    }

    /// The column of dates that is named as this column of times of day is.
    pub fn own_dates(&self) -> Option<Self> {
        let is_clock = || self.times().is_ok_and(|times| times.kind == TimeKind::Clock);
        let mut alike =
            self.table.columns().filter(|it| it.index != self.index && self.goes_with(it));
        alike.find(|column| column.days().is_ok()).filter(|_| is_clock())
    }
}
