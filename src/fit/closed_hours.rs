//! Time in which no work is done: taking it out of spans, and noticing that they have some.

use anyhow::{Result, ensure};

use super::spans::{Piece, Spans};
use crate::data::{FIRST_MONDAY, OpenHours, TimeKind, WEEKDAYS, to_microseconds};
use crate::units::TimeUnit;

const HOUR: f64 = TimeUnit::Hour.seconds();
const DAY: f64 = TimeUnit::Day.seconds();
const WEEK: f64 = 7.0 * DAY;

pub struct OpenTime<'a> {
    is_open: &'a [bool],
    /// The open minutes before each of the week's, and before its end.
    before: Vec<u32>,
}

impl<'a> OpenTime<'a> {
    pub fn new(hours: &'a OpenHours) -> Self {
        let (is_open, mut before) = (hours.by_minute(), vec![0]);
        is_open.iter().for_each(|&it| before.push(before[before.len() - 1] + u32::from(it)));
        Self { is_open, before }
    }

    /// The open time in each span, and a caution if rows have times when it is closed.
    pub fn lengths(&self, spans: &Spans) -> Result<(Vec<f64>, Option<String>)> {
        const A_DAY: usize = 24 * 60;
        let is_daily = self.is_open.chunks(A_DAY).all(|day| *day == self.is_open[..A_DAY]);
        ensure!(
            spans.kind == TimeKind::Timestamp || spans.kind == TimeKind::Clock && is_daily,
            "`--open` needs times with dates; name their column with `--date`, or for times of day \
             give hours with no days"
        );
        // Clocks change at about 02:00 on a Sunday, which the clock as written does not show.
        let is_open_at_change = self.is_open[6 * A_DAY + 2 * 60];
        let length = |&Piece { start, end, .. }: &Piece| {
            let unseen = (end.instant - start.instant) - (end.clock - start.clock);
            let open = self.since_1970(end.clock) - self.since_1970(start.clock);
            to_microseconds(open + if is_open_at_change { unseen } else { 0.0 }).max(0.0)
        };
        let is_closed = |time: f64| self.since_1970(time + 1.0) == self.since_1970(time - 1.0);
        let strays =
            spans.pieces.iter().filter(|it| is_closed(it.start.clock) || is_closed(it.end.clock));
        let (strays, all) = (strays.count(), spans.pieces.len());
        let caution = (strays > 0).then(|| {
            format!(
                "some times ({strays} of {all}) start or end outside the open hours, and only their \
                 open part counts; if work goes on then, widen `--open`"
            )
        });
        Ok((spans.lengths(length), caution))
    }

    /// The open seconds from the first Monday of 1970.
    fn since_1970(&self, time: f64) -> f64 {
        let (weeks, rest) =
            ((time - FIRST_MONDAY).div_euclid(WEEK), (time - FIRST_MONDAY).rem_euclid(WEEK));
        let minute = ((rest / 60.0) as usize).min(self.is_open.len() - 1);
        let minutes =
            weeks * f64::from(self.before[self.is_open.len()]) + f64::from(self.before[minute]);
        60.0 * minutes + if self.is_open[minute] { rest % 60.0 } else { 0.0 }
    }
}

/// Tells of spans that take in a whole night or weekend in which nothing starts or ends.
pub fn caution(spans: &Spans) -> Option<String> {
    (spans.kind == TimeKind::Timestamp).then_some(())?;
    [(DAY, 3.0 * HOUR), (WEEK, DAY)].into_iter().find_map(|(cycle, shortest)| {
        let (from, length) = quiet_stretch(spans, cycle).filter(|it| it.1 >= shortest)?;
        let takes_it_in = |Piece { start, end, .. }: &&Piece| {
            // Its edges are the times of rows, and may be hours into the open ones.
            let middle = FIRST_MONDAY + from + length / 2.0;
            (middle - start.clock).rem_euclid(cycle) < end.clock - start.clock
                && end.clock - start.clock >= length / 2.0
        };
        let (count, all) = (spans.pieces.iter().filter(takes_it_in).count(), spans.pieces.len());
        let [from, to] = [from, (from + length) % cycle].map(|time| {
            let day = if cycle == WEEK { &WEEKDAYS[(time / DAY) as usize][..3] } else { "" };
            let minute = (time % DAY / 60.0) as u32;
            format!("{day} {:02}:{:02}", minute / 60, minute % 60).trim_start().to_owned()
        });
        (count > 0).then(|| {
            format!(
                "some times ({count} of {all}) span the hours from {from} to {to}, when nothing \
                 starts; if those are closed, take them out, as with `--open 'Mon-Fri 08:00-16:00'`"
            )
        })
    })
}

/// The start and the length of the longest part of the cycle in which next to no piece starts or
/// ends, unless chance explains it.
fn quiet_stretch(spans: &Spans, cycle: f64) -> Option<(f64, f64)> {
    const MOST_PIECES: usize = 10_000;
    const CHANCE: f64 = 0.1;
    let pieces = spans.pieces.iter().step_by(spans.pieces.len() / MOST_PIECES + 1);
    let mut times: Vec<f64> =
        pieces.flat_map(|piece| [piece.start.clock, piece.end.clock]).collect();
    times.dedup();
    let mut times: Vec<f64> =
        times.iter().map(|time| (time - FIRST_MONDAY).rem_euclid(cycle)).collect();
    times.sort_by(f64::total_cmp);
    let (count, strays) = (times.len(), times.len() / 100);
    let stretch = |index: usize| {
        let last = index + strays + 1;
        (times[index], times[last % count] + (last / count) as f64 * cycle - times[index])
    };
    let (from, length) = (0..count).map(stretch).max_by(|a, b| a.1.total_cmp(&b.1))?;
    let chance = count as f64 * libm::pow(1.0 - length / cycle, (count - 1) as f64);
    // Dates with no time of day are all at midnight.
    (chance < CHANCE && length < cycle).then_some((from, length))
}
