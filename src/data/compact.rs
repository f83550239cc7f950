//! Dates and times of day that look like numbers: `20260313085500`, `0855` and `8.55`.

use std::collections::BTreeSet;

use jiff::civil::{DateTime, Time};
use jiff::fmt::strtime;

use super::date::timestamp;
use super::time::TimeKind;
use crate::units::TimeUnit;

const HOUR: f64 = TimeUnit::Hour.seconds();

/// A count of digits, how they are read, and whether they could hardly be anything else.
const DATES: [(usize, &str, bool); 7] = [
    (8, "%Y%m%d", true),
    (12, "%Y%m%d%H%M", true),
    (14, "%Y%m%d%H%M%S", true),
    (17, "%Y%m%d%H%M%S%3f", true),
    (10, "%Y%m%d%H", false),
    (10, "%y%m%d%H%M", false),
    (12, "%y%m%d%H%M%S", false),
];

/// Plain numbers pass for times of day by chance. So many different minutes, all below 60, would
/// do so once in 160 times.
const TELLING_MINUTES: usize = 10;

/// A column's cells as times, with NaN for an empty one.
pub struct Reading {
    pub kind: TimeKind,
    pub values: Vec<f64>,
    pub likelihood: Likelihood,
}

/// That the cells are meant as times.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Likelihood {
    Slight,
    Fair,
    Sure,
}

/// `None` unless every filled cell is a date, or every one a time of day.
pub fn read<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Option<Reading> {
    let filled = || cells.clone().filter(|cell| !cell.is_empty());
    let all = |read: &dyn Fn(&str) -> Option<f64>| -> Option<Vec<f64>> {
        cells
            .clone()
            .map(|cell| if cell.is_empty() { Some(f64::NAN) } else { read(cell) })
            .collect()
    };
    let first = filled().next()?;
    if first.len() > 6 {
        return DATES.into_iter().find_map(|(digits, format, is_sure)| {
            let values = all(&|cell| date(cell, format).filter(|_| cell.len() == digits))?;
            let likelihood = if is_sure { Likelihood::Sure } else { Likelihood::Fair };
            Some(Reading { kind: TimeKind::Timestamp, values, likelihood })
        });
    }
    let (width, values) =
        [4, 6].into_iter().find_map(|width| Some((width, all(&|cell| clock(cell, width))?)))?;

    let times = || values.iter().copied().filter(|time| !time.is_nan());
    let is_padded =
        |cell: &str| cell.starts_with('0') && cell.len() >= 4 && cell.as_bytes()[1] > b'0';
    let has_point = filled().any(|cell| cell.contains(['.', ',']));
    let after_one = || times().filter(|&time| time >= HOUR);
    let hours: BTreeSet<_> = after_one().map(|time| (time / HOUR) as u32).collect();
    let minutes: BTreeSet<_> = after_one().map(|time| (time % HOUR) as u32).collect();
    let is_daytime = times().all(|time| time >= 5.0 * HOUR) && !has_point;
    let likelihood = match filled().any(is_padded) {
        true if !has_point && filled().all(|cell| cell.len() == width) => Likelihood::Sure,
        true => Likelihood::Fair,
        _ if is_daytime || hours.len() > 1 && minutes.len() >= TELLING_MINUTES => Likelihood::Fair,
        _ => Likelihood::Slight,
    };
    Some(Reading { kind: TimeKind::Clock, values, likelihood })
}

fn date(text: &str, format: &str) -> Option<f64> {
    let parsed = strtime::parse(format, text).ok()?;
    let time = parsed.hour().map_or(Ok(Time::midnight()), |_| parsed.to_time()).ok()?;
    let moment = DateTime::from_parts(parsed.to_date().ok()?, time);
    (1990..2060).contains(&moment.year()).then(|| timestamp(moment))
}

/// `hhmm` if the width is 4, and `hhmmss` if it is 6. A spreadsheet drops the leading zeros.
pub fn clock(text: &str, width: usize) -> Option<f64> {
    let number = |text: &str| text.parse::<u32>().ok().filter(|_| !text.starts_with('+'));
    let hhmmss = match text.split_once(['.', ',']) {
        Some((hours, minutes)) if width == 4 && hours.len() <= 2 && minutes.len() == 2 => {
            100 * (100 * number(hours)? + number(minutes)?)
        }
        None if text.len() <= width => number(text)? * if width == 4 { 100 } else { 1 },
        _ => return None,
    };
    let (hours, minutes, seconds) = (hhmmss / 10_000, hhmmss / 100 % 100, hhmmss % 100);
    let is_valid = hhmmss <= 240_000 && minutes < 60 && seconds < 60;
    is_valid.then(|| f64::from((hours * 60 + minutes) * 60 + seconds))
}
