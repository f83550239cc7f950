//! Stretches of time in a log: from a start to its end, or from one event to the next.

use anyhow::{Result, bail};

use super::measurements::of_usual_size;
use crate::data::{Column, TimeKind, Times, bare, passes_midnight, to_microseconds};
use crate::units::TimeUnit;

const DAY: f64 = TimeUnit::Day.seconds();

#[derive(Clone, Copy, Debug)]
pub struct Moment {
    /// As written.
    pub clock: f64,
    /// The same without its offset from UTC.
    pub instant: f64,
}

impl Moment {
    pub fn of(times: &Times, index: usize) -> Self {
        Self { clock: times.values[index], instant: times.instant(index) }
    }

    fn next_day(self) -> Self {
        Self { clock: self.clock + DAY, instant: self.instant + DAY }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Piece {
    pub start: Moment,
    pub end: Moment,
    /// It resumes the piece before it, and so is part of the same span.
    pub resumes: bool,
}

#[derive(Clone, Debug)]
pub struct Spans {
    /// In the order of the spans' starts.
    pub pieces: Vec<Piece>,
    pub kind: TimeKind,
    /// That of plain numbers, if the file states it.
    pub unit: Option<TimeUnit>,
    pub notes: Vec<String>,
    pub cautions: Vec<String>,
}

impl Spans {
    /// With no pieces yet, for moments that are written as these are.
    pub fn like(times: &Times) -> Self {
        let (notes, cautions) = Default::default();
        Self { pieces: Vec::new(), kind: times.kind, unit: times.unit, notes, cautions }
    }

    /// From each row's start to its end. `date` names the column of dates for times of day, or one for
    /// the starts and one for the ends.
    pub fn between(start: Column, end: Column, date: Option<&str>) -> Result<Self> {
        let own = start.own_dates().zip(end.own_dates()).map(|(a, b)| [a.name(), b.name()]);
        let dates = match date.map(|date| (date, date.split_once(','))) {
            Some((date, Some(two))) if start.table().column(date).is_err() => two.into(),
            Some((date, _)) => own.filter(|own| bare(own[0]) == bare(date)).unwrap_or([date; 2]),
            None => own.unwrap_or(["none"; 2]),
        };
        let read = |column: Column, date| of_usual_size(column, column.moments(Some(date), None)?);
        let (mut starts, mut ends) = (read(start, dates[0])?, read(end, dates[1])?);
        (starts.unit, ends.unit) = match (starts.kind, ends.kind) {
            (TimeKind::Number, TimeKind::Number) => {
                (starts.unit.or(ends.unit), ends.unit.or(starts.unit))
            }
            _ => (starts.unit, ends.unit),
        };
        if starts.unit != ends.unit {
            (starts, ends) = (starts.in_seconds(), ends.in_seconds());
        }
        if starts.kind != ends.kind || starts.offsets.len() != ends.offsets.len() {
            let problem =
                format!("{} is not written as the start, {}, is", end.quoted(0), start.quoted(0));
            bail!(end.error(0, problem));
        }
        let (mut spans, mut overnight) = (Self::like(&starts), 0);
        let is_time_of_day =
            starts.kind == TimeKind::Clock || dates[0] == dates[1] && dates[0] != "none";
        for index in 0..starts.values.len() {
            let (from, mut to) = (Moment::of(&starts, index), Moment::of(&ends, index));
            if is_time_of_day && passes_midnight(to.instant - from.instant) {
                (to, overnight) = (to.next_day(), overnight + 1);
            } else if to.instant < from.instant {
                let problem =
                    format!("{} is before the start, {}", end.quoted(index), start.quoted(index));
                bail!(end.error(index, problem));
            }
            spans.pieces.push(Piece { start: from, end: to, resumes: false });
        }
        if starts.kind != TimeKind::Clock {
            spans.pieces.sort_by(|a, b| a.start.instant.total_cmp(&b.start.instant));
        }
        if overnight > 0 {
            spans.notes.push(format!(
                "an end that is earlier than its start ({overnight} of {}) is taken to be on the \
                 next day",
                spans.pieces.len()
            ));
        }
        Ok(spans)
    }

    /// Each row as a span of no length.
    pub fn of_events(column: Column, date: Option<&str>) -> Result<Self> {
        let times = of_usual_size(column, column.moments(date, None)?)?;
        let mut spans = Self::like(&times);
        let piece = |(_, at): (usize, Moment)| Piece { start: at, end: at, resumes: false };
        spans.pieces = in_order(column, &times, &mut spans.notes)?.into_iter().map(piece).collect();
        Ok(spans)
    }

    /// From the end of each span to the start of the next.
    pub fn gaps(mut self) -> Self {
        let (mut gaps, mut last, mut overlaps) = (Vec::new(), None::<Moment>, 0);
        for Piece { start, end, resumes } in self.pieces {
            match last.filter(|_| !resumes) {
                Some(last) if last.instant <= start.instant => {
                    gaps.push(Piece { start: last, end: start, resumes })
                }
                other => overlaps += usize::from(other.is_some()),
            }
            last = last.filter(|last| last.instant > end.instant).or(Some(end));
        }
        if overlaps > 0 {
            self.cautions.push(format!(
                "rows that start before an earlier one has ended ({overlaps}) have no gap, and are \
                 left out; `--by` takes each machine or person alone"
            ));
        }
        Self { pieces: gaps, ..self }
    }

    /// Of each span, given that of each piece.
    pub fn lengths(&self, length: impl Fn(&Piece) -> f64) -> Vec<f64> {
        let spans = self.pieces.chunk_by(|_, next| next.resumes);
        spans.map(|pieces| pieces.iter().map(&length).sum()).collect()
    }

    pub fn elapsed(&self, Piece { start, end, .. }: &Piece) -> f64 {
        let length = end.instant - start.instant;
        match self.kind {
            TimeKind::Timestamp => to_microseconds(length),
            _ => without_noise(length, start.clock.abs().max(end.clock.abs())),
        }
    }
}

/// The rows in order of time. Times of day have no order but that of their rows.
pub fn in_order(
    column: Column,
    times: &Times,
    notes: &mut Vec<String>,
) -> Result<Vec<(usize, Moment)>> {
    let mut rows: Vec<_> =
        (0..times.values.len()).map(|row| (row, Moment::of(times, row))).collect();
    // The newest may come first, and then rows of one time are in reverse too.
    let wraps = times.kind == TimeKind::Clock
        && rows.windows(2).any(|it| passes_midnight(it[1].1.instant - it[0].1.instant));
    if times.values.iter().rev().is_sorted() && !times.values.is_sorted() && !wraps {
        rows.reverse();
    }
    let has_weekdays = times.values.iter().any(|&time| time > DAY);
    if times.kind != TimeKind::Clock || has_weekdays {
        rows.sort_by(|a, b| a.1.instant.total_cmp(&b.1.instant));
        return Ok(rows);
    }
    let (mut days, mut last) = (0.0, rows[0].1);
    for (row, moment) in &mut rows {
        if passes_midnight(moment.instant - last.instant) {
            days += 1.0;
        } else if moment.instant < last.instant {
            let problem = format!(
                "{} is earlier than the row before it, and has no date; name the column of dates \
                 with `--date`, or sort the rows if all are of one day",
                column.quoted(*row)
            );
            bail!(column.error(*row, problem));
        }
        last = *moment;
        *moment = Moment { clock: last.clock + days * DAY, instant: last.instant + days * DAY };
    }
    if days > 0.0 {
        notes.push(format!(
            "a time that is earlier than the one before it ({days}) is taken to be on the next day"
        ));
    }
    Ok(rows)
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
