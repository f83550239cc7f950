//! The values to fit, from a table.

use anyhow::{Result, bail};

use crate::data::{Column, TimeKind, Times};
use crate::units::TimeUnit;

/// Squares of anything smaller stay finite.
const LARGEST: f64 = 1e100;

#[derive(Clone, Debug, Default)]
pub struct Measurements {
    /// At least one, in the order in which they were observed.
    pub values: Vec<f64>,
    /// The unit that was chosen for the values, which pasted times must therefore state.
    pub suffix: Option<TimeUnit>,
    pub notes: Vec<String>,
}

impl Measurements {
    /// Numbers as they are, or durations in `unit`.
    pub fn from_column(column: Column, unit: Option<TimeUnit>) -> Result<Self> {
        let times = column.durations().map_err(|error| match column.times() {
            Ok(Times { kind: TimeKind::Timestamp, .. }) => {
                let [start, end] =
                    ["start", "end"].map(|key| column.table().settings().spell(key, "COLUMN"));
                let cell = column.quoted(0);
                column.error(
                    0,
                    format!("{cell} is a date; to fit the time between two, use {start} and {end}"),
                )
            }
            _ => error,
        })?;
        check_sizes(column, &times)?;
        Ok(Self::new(times.kind, times.values, unit))
    }

    /// The time from each start to its end, in the order of the starts.
    pub fn between(start: Column, end: Column, unit: Option<TimeUnit>) -> Result<Self> {
        let (starts, ends) = (start.times()?, end.times()?);
        check_sizes(start, &starts)?;
        check_sizes(end, &ends)?;
        if starts.kind != ends.kind || starts.offsets.len() != ends.offsets.len() {
            let problem =
                format!("{} is not written as the start, {}, is", end.quoted(0), start.quoted(0));
            return Err(end.error(0, problem));
        }
        let day = TimeUnit::Day.seconds();
        let (mut spans, mut overnight) = (Vec::new(), 0);
        for index in 0..starts.values.len() {
            let mut length = ends.instant(index) - starts.instant(index);
            if starts.kind == TimeKind::Clock && (-day..-day / 2.0).contains(&length) {
                (length, overnight) = (length + day, overnight + 1);
            } else if length < 0.0 {
                let problem =
                    format!("{} is before the start, {}", end.quoted(index), start.quoted(index));
                return Err(end.error(index, problem));
            }
            if starts.kind == TimeKind::Timestamp {
                // A float holds a timestamp to about a microsecond.
                length = (length * 1e6).round() / 1e6;
            } else {
                length =
                    without_noise(length, starts.values[index].abs().max(ends.values[index].abs()));
            }
            spans.push((starts.instant(index), length));
        }
        if starts.kind != TimeKind::Clock {
            spans.sort_by(|a, b| a.0.total_cmp(&b.0));
        }
        let mut measurements =
            Self::new(starts.kind, spans.iter().map(|span| span.1).collect(), unit);
        if overnight > 0 {
            let note = format!(
                "an end that is earlier than its start ({overnight} of {}) is taken to be on the \
                 next day",
                spans.len()
            );
            measurements.notes.push(note);
        }
        Ok(measurements)
    }

    fn new(kind: TimeKind, mut values: Vec<f64>, unit: Option<TimeUnit>) -> Self {
        if kind == TimeKind::Number {
            return Self { values, ..Self::default() };
        }
        let chosen = unit.unwrap_or(TimeUnit::Minute);
        values.iter_mut().for_each(|seconds| *seconds /= chosen.seconds());
        Self { values, suffix: unit.is_none().then_some(chosen), notes: Vec::new() }
    }
}

/// Removes the rounding from a difference of numbers as large as `size`: 1.3 − 1.1 becomes 0.2.
fn without_noise(difference: f64, size: f64) -> f64 {
    const DIGITS: f64 = 12.0;
    // Powers of ten up to 1e22 are exact.
    let decimals = (DIGITS - libm::log10(size).ceil()).clamp(0.0, 22.0);
    let scale = libm::pow(10.0, decimals);
    let tidy = (difference * scale).round() / scale;
    if (tidy - difference).abs() <= 2.0 * f64::EPSILON * size { tidy } else { difference }
}

fn check_sizes(column: Column, times: &Times) -> Result<()> {
    if let Some(index) = times.values.iter().position(|x| x.abs() > LARGEST) {
        bail!(column.error(index, format!("{} is past the limit of 1e100", column.quoted(index))));
    }
    Ok(())
}
