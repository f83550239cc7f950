//! Clock times and timestamps as seconds from the start of the run.

use crate::data::{ClockChange, FIRST_MONDAY, TimeKind, Times, to_microseconds};
use crate::units::TimeUnit;

const DAY: f64 = TimeUnit::Day.seconds();
const WEEK: f64 = 7.0 * DAY;

/// The moment in a model's files that is its time 0.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    /// The earliest arrival, on its own clock.
    first: f64,
    offset: Option<i32>,
    /// From time 0 to that arrival.
    pub lead: f64,
    /// The model has times of day, which stay as they are when the clocks change.
    follows_clock: bool,
}

/// The earliest of some timestamps.
#[derive(Clone, Copy, Debug)]
pub struct Earliest {
    pub row: usize,
    value: f64,
    offset: Option<i32>,
}

impl Earliest {
    pub fn of(times: &Times) -> Option<Self> {
        let rows = (0..times.values.len()).filter(|_| times.kind == TimeKind::Timestamp);
        let row = rows.min_by(|&a, &b| times.instant(a).total_cmp(&times.instant(b)))?;
        Some(Self { row, value: times.values[row], offset: times.offsets.get(row).copied() })
    }

    /// Those without an offset can be compared only by the clock.
    pub fn is_before(self, other: Self) -> bool {
        let ahead = self.offset.zip(other.offset).map_or(0, |(own, other)| own - other);
        self.value - f64::from(ahead) < other.value
    }
}

impl Origin {
    /// `start` is in seconds from Monday 00:00, and the model's clock is tied to a week or a day of
    /// so many `days`, if to any.
    pub fn new(earliest: Earliest, start: f64, days: Option<u32>) -> Self {
        let Earliest { value, offset, .. } = earliest;
        let lead = |days| (value - FIRST_MONDAY - start).rem_euclid(f64::from(days) * DAY);
        Self { first: value, offset, lead: days.map_or(0.0, lead), follows_clock: days.is_some() }
    }

    /// Whether the offsets are those of several places, so that no one clock can be followed.
    pub fn has_other_zones(self, times: &Times) -> bool {
        let own = self.offset.map(|offset| (self.first - f64::from(offset), offset));
        self.follows_clock && ClockChange::all(own.into_iter().chain(times.stamps())).is_none()
    }

    pub fn seconds(self, times: &Times) -> Vec<f64> {
        let goes_by_offsets = !self.follows_clock || self.has_other_zones(times);
        let own = self.offset.filter(|_| goes_by_offsets);
        let seconds = |(row, value): (usize, &f64)| {
            let ahead = times.offsets.get(row).zip(own).map_or(0, |(its, own)| its - own);
            to_microseconds(value - f64::from(ahead) - self.first + self.lead)
        };
        times.values.iter().enumerate().map(seconds).collect()
    }
}

/// The first time in the run at which the clock shows each of these.
pub fn from_start(mut times: Vec<f64>, start: f64) -> Vec<f64> {
    // With no start of its own, `26:00:00` is simply 26 hours into the run.
    if start != 0.0 {
        let cycle = if times.iter().any(|&time| time >= DAY) { WEEK } else { DAY };
        times.iter_mut().for_each(|time| *time = (*time - start).rem_euclid(cycle));
    }
    times
}
