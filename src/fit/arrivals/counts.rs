//! Logs whose rows are counts for periods, and not single arrivals.

use std::collections::{BTreeMap, HashSet};
use std::num::NonZeroU32;
use std::ops::Range;

use anyhow::{Result, bail};

use super::coverage::TOO_MANY_EXPECTED;
use super::{DAY, Log};
use crate::data::{Column, TimeKind, Times, whole_period, words};

/// A row that comes earlier than this share of a period is no early start of the next one.
const ON_TIME: f64 = 0.9;

#[derive(Clone, Debug)]
pub struct Counts {
    /// In order of time.
    rows: Vec<Row>,
    /// As the user gave it.
    period: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Row {
    time: f64,
    count: f64,
    /// Tells the two hours apart that the clock shows alike.
    offset: i32,
    /// The seconds in its period, if it says when that ends.
    length: Option<NonZeroU32>,
}

/// A count, and the time that it covers.
pub struct Period {
    pub stretch: Range<f64>,
    pub count: f64,
}

pub fn read(column: Column) -> Result<Vec<f64>> {
    let counts = column.numbers()?;
    if let Some(index) = counts.iter().position(|count| !(0.0..=1e15).contains(count)) {
        bail!(
            column.error(index, format!("{} is not a count from 0 to 1e15", column.quoted(index)))
        );
    }
    Ok(counts)
}

impl Counts {
    /// Puts the `times` in order, and the counts with them.
    pub fn new(
        times: &mut [f64],
        counts: Vec<f64>,
        offsets: &[i32],
        period: Option<f64>,
        lengths: Option<Vec<f64>>,
    ) -> Self {
        let row = |(index, count)| Row {
            time: times[index],
            count,
            offset: offsets.get(index).copied().unwrap_or(0),
            length: lengths
                .as_ref()
                .filter(|_| period.is_none())
                .and_then(|lengths| NonZeroU32::new(lengths[index] as u32)),
        };
        let mut rows: Vec<Row> = counts.into_iter().enumerate().map(row).collect();
        rows.sort_by(|a, b| a.time.total_cmp(&b.time).then(b.offset.cmp(&a.offset)));
        times.iter_mut().zip(&rows).for_each(|(time, row)| *time = row.time);
        Self { rows, period }
    }

    pub fn values(&self) -> impl Iterator<Item = f64> {
        self.rows.iter().map(|row| row.count)
    }
}

impl Log {
    /// The usual length of a period, and each one: first the first row at each time, then the
    /// second, and so on. `whole` has the times of all the file's rows, if these are only some.
    pub(super) fn periods(&mut self, whole: Option<&[f64]>) -> Result<Option<(f64, Vec<Period>)>> {
        let Some(Counts { rows, period }) = &mut self.counts else { return Ok(None) };
        // The times may have been moved to another time 0.
        rows.iter_mut().zip(&self.times).for_each(|(row, &time)| row.time = time);
        // With no date, a time that comes again is another day's. With one, another category's.
        if self.origin.is_some() {
            rows.dedup_by(|later, kept| {
                let is_same = (later.time, later.offset) == (kept.time, kept.offset);
                kept.count += if is_same { later.count } else { 0.0 };
                is_same
            });
        } else if rows.windows(2).any(|pair| pair[0].time == pair[1].time) {
            let note =
                "the counts of rows with the same time are averaged, as those of different days";
            self.notes.push(note.into());
        }
        if rows.len() < self.times.len() {
            self.notes.push("the counts of rows with the same time are added".into());
        }
        let whole = whole.filter(|_| self.origin.is_some());
        let unlisted = whole.map_or(Vec::new(), |whole| unlisted_zeros(rows, &self.times, whole));
        if !unlisted.is_empty() {
            self.notes.push(format!(
                "periods for which only other kinds have a row ({}) are taken to have a count of 0",
                unlisted.len()
            ));
            rows.extend(unlisted.into_iter().map(|time| Row { time, ..Row::default() }));
            rows.sort_by(|a, b| a.time.total_cmp(&b.time));
        }
        self.times.clear();
        self.times.extend(rows.iter().map(|row| row.time));
        let own_length = |row: &Row| row.length.map(|length| f64::from(length.get()));
        let shortest = rows.iter().filter_map(own_length).reduce(f64::min);
        let length = period.or(shortest).map_or_else(|| usual_step(&self.times), Ok)?;

        let mut sequences: Vec<Vec<Period>> = vec![Vec::with_capacity(rows.len())];
        for alike in rows.chunk_by(|a, b| a.time == b.time) {
            sequences.resize_with(sequences.len().max(alike.len()), Vec::new);
            for (sequence, row) in sequences.iter_mut().zip(alike) {
                push_period(sequence, row.time, own_length(row).unwrap_or(length), row.count);
            }
        }
        let mut periods = sequences.remove(0);
        periods.extend(sequences.into_iter().flatten());
        Ok(Some((length, periods)))
    }
}

/// The times at which a kind has no row because it had nothing to count, in a file that has a row
/// for each time and kind. A busy kind with few gaps was not being counted then. `own` are the
/// times of its rows in the file.
fn unlisted_zeros(rows: &[Row], own: &[f64], whole: &[f64]) -> Vec<f64> {
    if rows.iter().any(|row| row.count == 0.0) {
        return Vec::new();
    }
    let (mut unlisted, mut shared) = (Vec::new(), 0);
    let mut own_runs = own.chunk_by(|a, b| a == b).peekable();
    for run in whole.chunk_by(|a, b| a == b) {
        match own_runs.next_if(|own| own[0] == run[0]) {
            Some(own) => shared += usize::from(run.len() > own.len()),
            None => unlisted.push(run[0]),
        }
    }
    let gaps = unlisted.iter().filter(|time| (own[0]..own[own.len() - 1]).contains(time)).count();
    let mean = rows.iter().map(|row| row.count).sum::<f64>() / rows.len() as f64;
    let is_rare = mean <= TOO_MANY_EXPECTED || gaps >= rows.len() || rows.len() < 3;
    if is_rare && 2 * shared >= rows.len() { unlisted } else { Vec::new() }
}

/// Time that periods share counts once: a row ends the one before it, and an extra row within a
/// period has the rest of that.
fn push_period(sequence: &mut Vec<Period>, start: f64, length: f64, count: f64) {
    let mut end = start + length;
    if let Some(Period { stretch, .. }) = sequence.last_mut().filter(|it| start < it.stretch.end) {
        if stretch.end - start > (1.0 - ON_TIME) * length {
            end = stretch.end;
        }
        stretch.end = start;
    }
    sequence.push(Period { stretch: start..end, count });
}

/// How often each step between different times occurs, in milliseconds.
pub fn steps(times: &[f64]) -> BTreeMap<u64, usize> {
    let mut steps = BTreeMap::new();
    let milliseconds = times.windows(2).map(|pair| ((pair[1] - pair[0]) * 1000.0 + 0.5) as u64);
    milliseconds.filter(|&step| step > 0).for_each(|step| *steps.entry(step).or_insert(0) += 1);
    steps
}

/// The shortest step between times, provided that the times keep to it.
fn usual_step(times: &[f64]) -> Result<f64> {
    let steps = steps(times);
    let all: usize = steps.values().sum();
    // Rows that are seconds apart and cover next to none of the time are of one period.
    let span = times[times.len() - 1] - times[0];
    match steps.first_key_value() {
        Some((&step, &count))
            if (step >= 60_000 || 10.0 * (step * count as u64) as f64 >= 1000.0 * span)
                && 4 * count >= all
                && steps.values().all(|&other| other <= count) =>
        {
            Ok(step as f64 / 1000.0)
        }
        _ => bail!(
            "the times are not evenly spaced, so say how long a period each count covers, as in \
             `--period 15min`"
        ),
    }
}

/// The length of each row's period, if a cell such as `06:00-08:00` or a column of ends gives it.
pub fn lengths(time: Column, starts: &Times) -> Option<Vec<f64>> {
    let is_end = |column: &Column| {
        let is_named = |word: &String| ["end", "to", "until", "bis"].contains(&word.as_str());
        column.index != time.index && words(column.name()).iter().any(is_named)
    };
    let from_ends = || {
        let ends = time.table().columns().find(is_end)?.times().ok()?;
        let is_of_day = ends.kind == TimeKind::Clock;
        (is_of_day || ends.kind == TimeKind::Timestamp && starts.kind == ends.kind).then_some(())?;
        let length = |(end, start): (&f64, &f64)| {
            whole_period(if is_of_day { (end - start).rem_euclid(DAY) } else { end - start })
        };
        let lengths: Vec<f64> = ends.values.iter().zip(&starts.values).map(length).collect();
        // Periods follow one another, as jobs with their own ends do not.
        let all: HashSet<_> = starts.values.iter().map(|start| start.to_bits()).collect();
        let pairs = starts.values.iter().zip(&lengths);
        let followed = pairs.filter(|&(start, length)| all.contains(&(start + length).to_bits()));
        (2 * followed.count() >= lengths.len() && lengths.iter().all(|&it| it > 0.0))
            .then_some(lengths)
    };
    time.period_lengths().or_else(from_ends)
}
