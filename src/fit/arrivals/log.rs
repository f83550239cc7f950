//! Arrivals from a table, on the model's clock: seconds from a Monday's midnight.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

use super::{Cycle, DAY, Options, WEEK};
use crate::data::{Column, TimeKind};
use crate::fit::paste::duration;
use crate::fit::sample::sort;

/// 1970-01-05, from 1970-01-01.
const A_MONDAY: f64 = 4.0 * DAY;
const LONGEST: f64 = 200.0 * 365.25 * DAY;

#[derive(Clone, Copy, Debug)]
pub struct Columns<'a> {
    /// Without it, the counts are those of one period after another.
    pub time: Option<Column<'a>>,
    /// The day, where `time` is only the time of day.
    pub date: Option<Column<'a>>,
    pub count: Option<Column<'a>>,
}

#[derive(Clone, Debug)]
pub struct Log {
    /// In rising order.
    pub(super) times: Vec<f64>,
    pub(super) counts: Option<Counts>,
    /// The timestamp of time 0, if the times have dates.
    pub(super) origin: Option<f64>,
    /// The cycle, if none is asked for.
    pub(super) cycle: f64,
    pub(super) notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Counts {
    /// One for each time, at which its period starts.
    pub values: Vec<f64>,
    pub period: f64,
}

impl Log {
    pub fn read(columns: Columns, options: &Options) -> Result<Self> {
        let counts = columns.count.map(counts).transpose()?;
        let mut log =
            Self { times: Vec::new(), counts: None, origin: None, cycle: DAY, notes: Vec::new() };
        let mut period = options.period;
        let kind = match columns.time {
            Some(time) => log.read_times(time, columns.date)?,
            None => {
                log.times =
                    (0..counts.as_ref().map_or(0, Vec::len)).map(|row| row as f64).collect();
                TimeKind::Number
            }
        };
        match (kind, options.unit) {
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
            Some(counts) => log.attach(counts, period)?,
            None => log.times.par_sort_unstable_by_key(|time| time.abs().to_bits()),
        }
        Ok(log)
    }

    /// Puts the logs of one file's groups on one clock, and returns all their times in order.
    pub fn align(logs: &mut [Self]) -> Vec<f64> {
        let earliest = logs.iter().filter_map(|log| log.origin).reduce(f64::min);
        for log in logs.iter_mut() {
            if let Some((own, earliest)) =
                log.origin.zip(earliest).filter(|(own, earliest)| own > earliest)
            {
                log.times.iter_mut().for_each(|time| *time += own - earliest);
                log.origin = Some(earliest);
            }
        }
        let mut times: Vec<f64> = logs.iter().flat_map(|log| &log.times).copied().collect();
        times.par_sort_unstable_by_key(|time| time.abs().to_bits());
        times
    }

    fn read_times(&mut self, time: Column, date: Option<Column>) -> Result<TimeKind> {
        let times = time.times()?;
        if !times.offsets.is_empty() {
            self.notes.push(
                "the times are taken on the clock as written, whatever their time zone".into(),
            );
        }
        self.times = times.values;
        let Some(date) = date else { return Ok(times.kind) };
        let dates = date.times()?;
        for (column, kind, wanted) in
            [(date, dates.kind, TimeKind::Timestamp), (time, times.kind, TimeKind::Clock)]
        {
            let problem = format!("{} is not {}", column.quoted(0), wanted.described());
            ensure!(kind == wanted, column.error(0, problem));
        }
        for (time, date) in self.times.iter_mut().zip(dates.values) {
            *time += (date / DAY).floor() * DAY;
        }
        Ok(TimeKind::Timestamp)
    }

    fn count_from_monday(&mut self, options: &Options) {
        let first = self.times.par_iter().copied().reduce(|| f64::INFINITY, f64::min);
        let step = if options.cycle == Some(Cycle::Once) { DAY } else { WEEK };
        let origin = A_MONDAY + ((first - A_MONDAY) / step).floor() * step;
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

    fn attach(&mut self, counts: Vec<f64>, period: Option<f64>) -> Result<()> {
        let mut rows: Vec<(f64, f64)> = self.times.iter().copied().zip(counts).collect();
        rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        // With no date, a time that comes again is another day's. With one, another category's.
        let before = rows.len();
        if self.origin.is_some() {
            rows.dedup_by(|later, kept| {
                kept.1 += if later.0 == kept.0 { later.1 } else { 0.0 };
                later.0 == kept.0
            });
        }
        if rows.len() < before {
            self.notes.push("the counts of rows with the same time are added".into());
        } else if rows.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            self.notes.push(
                "the counts of rows with the same time are averaged, as those of different days"
                    .into(),
            );
        }
        let values;
        (self.times, values) = rows.into_iter().unzip();
        let period = period.map_or_else(|| usual_step(&self.times), Ok)?;
        self.counts = Some(Counts { values, period });
        Ok(())
    }
}

fn counts(column: Column) -> Result<Vec<f64>> {
    let counts = column.numbers()?;
    if let Some(index) = counts.iter().position(|count| !(0.0..=1e15).contains(count)) {
        bail!(
            column.error(index, format!("{} is not a count from 0 to 1e15", column.quoted(index)))
        );
    }
    Ok(counts)
}

/// The shortest step between times, provided that the times keep to it.
fn usual_step(times: &[f64]) -> Result<f64> {
    let mut steps = BTreeMap::new();
    let milliseconds = times.windows(2).map(|pair| ((pair[1] - pair[0]) * 1000.0).round() as u64);
    milliseconds.filter(|&step| step > 0).for_each(|step| *steps.entry(step).or_insert(0) += 1);
    let all: usize = steps.values().sum();
    match steps.first_key_value() {
        Some((&step, &count)) if 4 * count >= all => Ok(step as f64 / 1000.0),
        _ => bail!(
            "the times are not evenly spaced, so say how long a period each count covers, as in \
             `--period 15min`"
        ),
    }
}
