//! Arrivals from a table, on the model's clock: seconds from a Monday's midnight.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::counts::{self, Counts};
use super::{Cycle, DAY, Options, WEEK};
use crate::data::{ClockChange, Column, FIRST_MONDAY, TimeKind, Times};
use crate::fit::paste::duration;
use crate::fit::sample::sort;

const YEAR: f64 = 365.25 * DAY;
const LONGEST: f64 = 200.0 * YEAR;

#[derive(Clone, Copy, Debug)]
pub struct Columns<'a> {
    /// Without it, the counts are those of one period after another.
    pub time: Option<Column<'a>>,
    /// The name of that with the day, where `time` is only the time of day.
    pub date: Option<&'a str>,
    pub count: Option<Column<'a>>,
}

impl Columns<'_> {
    /// The indexes of those that say when a row is.
    pub fn of_time(&self) -> Vec<usize> {
        let date = self.time.zip(self.date).and_then(|(time, date)| time.table().column(date).ok());
        self.time.into_iter().chain(date).map(|column| column.index).collect()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Log {
    /// In rising order.
    pub(super) times: Vec<f64>,
    pub(super) counts: Option<Counts>,
    /// The timestamp of time 0, if the times have dates.
    pub(super) origin: Option<f64>,
    /// By how much time 0 can be moved: a day, or a week where it must be a Monday.
    step: f64,
    /// The cycle, if none is asked for.
    pub(super) cycle: f64,
    /// Instants with their offsets: enough of them to show when the clocks change.
    stamps: Vec<(f64, i32)>,
    pub(super) changes: Vec<ClockChange>,
    pub(super) notes: Vec<String>,
}

impl Log {
    pub fn read(columns: Columns, options: &Options) -> Result<Self> {
        let counts = columns.count.map(counts::read).transpose()?;
        let mut log = Self { cycle: DAY, ..Self::default() };
        let mut times = match columns.time {
            Some(time) => time.moments(columns.date, options.unit)?,
            None => {
                let rows = (0..counts.as_ref().map_or(0, Vec::len)).map(|row| row as f64);
                Times::new(TimeKind::Number, rows.collect())
            }
        };
        log.keep_stamps(&times);
        let (kind, unit) = match columns.time {
            Some(_) if times.kind != TimeKind::Number && columns.date.is_some() => {
                (times.kind, None)
            }
            Some(time) => (times.kind, time.agreed_unit(times.unit, options.unit)?),
            None => (times.kind, options.unit),
        };
        let lengths =
            columns.count.and(columns.time).and_then(|time| counts::lengths(time, &times));
        log.times = std::mem::take(&mut times.values);
        let mut period = options.period;
        match (kind, unit) {
            (TimeKind::Number, Some(unit)) => {
                log.times.iter_mut().for_each(|time| *time *= unit.seconds())
            }
            (TimeKind::Number, None) => period = Some(log.number_periods(columns, options)?),
            (_, Some(_)) => bail!("`--unit` has no effect here: the times are not plain numbers"),
            (TimeKind::Timestamp, None) => log.count_from_monday(options),
            (TimeKind::Clock, None)
                if log.times.iter().any(|&time| time > DAY) && counts.is_some() =>
            {
                log.cycle = WEEK;
            }
            (TimeKind::Clock, None)
                if counts.is_none() && log.times.iter().all(|&time| time <= DAY) =>
            {
                // 24:00 does not start a second day.
                log.times.iter_mut().for_each(|time| *time %= DAY);
                let note = "the times have no dates, so all are taken to be on one day; \
                            if they are not, add `--date COLUMN`";
                log.notes.push(note.into());
            }
            _ => {}
        }
        let out_of_range =
            log.times.par_iter().position_first(|time| !(0.0..=LONGEST).contains(time));
        if let Some(index) = out_of_range {
            let Some(time) = columns.time else {
                bail!("the periods span over 200 years; use a shorter `--period`");
            };
            let problem = match kind {
                TimeKind::Timestamp => "is over 200 years after the earliest time",
                _ => "is not between 0 and 200 years",
            };
            bail!(time.error(index, format!("{} {problem}", time.quoted(index))));
        }
        match counts {
            Some(counts) => {
                let offsets = &times.offsets;
                log.counts = Some(Counts::new(&mut log.times, counts, offsets, period, lengths));
            }
            None => log.times.par_sort_unstable_by_key(|time| time.abs().to_bits()),
        }
        Ok(log)
    }

    /// The rows that `--where` leaves out, which show for how long the log was kept. Whatever
    /// cannot be read in them is of no concern.
    pub fn of_others(columns: Columns, options: &Options) -> Option<Self> {
        let mut times = columns.time?.or_unreadable().moments(columns.date, options.unit).ok()?;
        let mut log = Self::default();
        log.keep_stamps(&times);
        match times.kind {
            TimeKind::Timestamp => log.origin = Some(0.0),
            TimeKind::Number => {
                times = Times { unit: times.unit.or(options.unit), ..times }.in_seconds()
            }
            _ => {}
        }
        log.times = times.values;
        (times.kind != TimeKind::Number).then_some(log)
    }

    /// Puts the logs of one file's groups on one clock. If they, or `others`, are parts of a
    /// larger log, returns all its times in order.
    pub fn align(logs: &mut [Self], others: Option<Self>) -> Option<Vec<f64>> {
        let mut others = others.and_then(|others| others.beside(logs));
        let origins = logs.iter().chain(&others).filter_map(|log| log.origin);
        let earliest = origins.reduce(f64::min);
        let stamps = logs.iter().chain(&others).flat_map(|log| log.stamps.iter().copied());
        let changes = ClockChange::all(stamps);
        for log in logs.iter_mut().chain(&mut others) {
            let Some((own, earliest)) = log.origin.zip(earliest) else { continue };
            if own > earliest {
                log.times.iter_mut().for_each(|time| *time += own - earliest);
            }
            // Groups may be places in different zones.
            let changes = changes.clone().or_else(|| ClockChange::all(log.stamps.iter().copied()));
            let on_our_clock =
                |it: ClockChange| ClockChange { from: it.from - earliest, to: it.to - earliest };
            log.changes = changes.into_iter().flatten().map(on_our_clock).collect();
            log.origin = Some(earliest);
        }
        (logs.len() > 1 || others.is_some()).then(|| {
            let mut times = others.map_or(Vec::new(), |others| others.times);
            logs.iter().for_each(|log| times.extend(&log.times));
            // Runs that are in order already need only be merged.
            times.par_sort_by_key(|time| time.abs().to_bits());
            times
        })
    }

    /// The rows that were left out, on the clock of those that were kept, unless those are a choice
    /// of days.
    fn beside(mut self, logs: &[Self]) -> Option<Self> {
        let (first, origin) = (&logs[0], logs[0].origin.unwrap_or(0.0));
        (self.origin.is_some() == first.origin.is_some()).then_some(())?;
        // Exports write 1900 or 9999 for a date that is not known.
        let is_near = |time: f64| (time - origin - first.times[0]).abs() < 10.0 * YEAR;
        self.times.retain(|&time| is_near(time) && time >= 0.0);

        let day = |time: f64| (time / DAY).floor() as i64;
        let days_of = |log: &Self| {
            let mut days: Vec<_> =
                log.times.iter().map(|it| day(it + log.origin.unwrap_or(0.0))).collect();
            days.dedup();
            days
        };
        let kept: BTreeSet<i64> = logs.iter().flat_map(days_of).collect();
        let rows: usize = logs.iter().map(|log| log.times.len()).sum();
        let shares_days = self.times.iter().any(|&time| kept.contains(&day(time)));
        (!self.times.is_empty() && (shares_days || rows < 2 * kept.len())).then_some(())?;
        if self.origin.is_some() {
            let earliest = self.times.iter().copied().fold(origin, f64::min);
            let origin = origin - ((origin - earliest) / first.step).ceil() * first.step;
            self.times.iter_mut().for_each(|time| *time -= origin);
            self.origin = Some(origin);
        }
        Some(self)
    }

    fn keep_stamps(&mut self, times: &Times) {
        let Some(&offset) = times.offsets.first() else { return };
        self.notes
            .push("the times are taken on the clock as written, whatever their time zone".into());
        let is_steady = times.offsets.iter().all(|&other| other == offset);
        self.stamps = times.stamps().take(if is_steady { 1 } else { usize::MAX }).collect();
    }

    fn count_from_monday(&mut self, options: &Options) {
        let first = self.times.par_iter().copied().reduce(|| f64::INFINITY, f64::min);
        self.step = if options.cycle == Some(Cycle::Once) { DAY } else { WEEK };
        let origin = FIRST_MONDAY + ((first - FIRST_MONDAY) / self.step).floor() * self.step;
        self.times.par_iter_mut().for_each(|time| *time -= origin);
        self.origin = Some(origin);
    }

    /// Takes plain numbers as those of periods 1, 2, 3 …, and gives a period's length.
    fn number_periods(&mut self, columns: Columns, options: &Options) -> Result<f64> {
        let mut numbers = self.times.clone();
        sort(&mut numbers);
        let (first, last) = (numbers[0], numbers[numbers.len() - 1]);
        let numbered = columns.count.is_some()
            && (first == 0.0 || first == 1.0)
            && numbers.iter().all(|number| number.fract() == 0.0)
            && (first == last || numbers.windows(2).any(|pair| pair[1] - pair[0] == 1.0));
        let period = match (options.period.or(options.block), columns.time) {
            (Some(period), _) if numbered => period,
            (_, None) => bail!(
                "name the times with `--time COLUMN`, or say how long each row's period is, as in \
                 `--period 15min`"
            ),
            (_, Some(time)) => {
                let or = if numbered {
                    ", or the length of numbered periods, as in `--period 15min`"
                } else {
                    ""
                };
                let cell = time.quoted(0);
                let problem =
                    format!("{cell} is a plain number; give its unit, as in `--unit min`{or}");
                bail!(time.error(0, problem))
            }
        };
        self.times.iter_mut().for_each(|number| *number = (*number - first) * period);
        self.cycle = (last - first + 1.0) * period;
        self.notes.push(format!(
            "the counts are taken to be of periods of {}, the first at time 0",
            duration(period)
        ));
        Ok(period)
    }
}
