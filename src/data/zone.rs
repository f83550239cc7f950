//! Changes of the clocks, as the offsets of a log's timestamps show them.

use jiff::SignedDuration;
use jiff::civil::Date;

use super::{FIRST_MONDAY, Times};
use crate::units::TimeUnit;

const HOUR: f64 = TimeUnit::Hour.seconds();
const DAY: f64 = TimeUnit::Day.seconds();
const WEEK: f64 = 7.0 * DAY;

/// No place changes its clocks again as soon as this.
const SHORTEST_SEASON: f64 = 4.0 * WEEK;

#[derive(Clone, Copy, Debug)]
pub struct ClockChange {
    /// What the clock showed just before, and just after, in seconds from 1970.
    pub from: f64,
    pub to: f64,
}

impl ClockChange {
    /// The changes, given each timestamp's instant and offset. `None` if no one place has such
    /// offsets.
    pub fn all(stamps: impl Iterator<Item = (f64, i32)> + Clone) -> Option<Vec<Self>> {
        let offsets = || stamps.clone().map(|stamp| stamp.1);
        match offsets().max().zip(offsets().min()).map(|(most, least)| most - least) {
            None | Some(0) => return Some(Vec::new()),
            Some(3601..) => return None,
            Some(_) => {}
        }
        let mut stamps: Vec<_> = stamps.collect();
        stamps.sort_by(|a, b| a.0.total_cmp(&b.0));
        let steps: Vec<_> = stamps.windows(2).filter(|pair| pair[0].1 != pair[1].1).collect();
        let are_seasons = steps.windows(2).all(|two| two[1][1].0 - two[0][0].0 > SHORTEST_SEASON);
        let changes = steps.iter().map(|pair| Self::between(pair[0], pair[1]));
        changes.collect::<Option<_>>().filter(|_| are_seasons)
    }

    /// Rows seldom show the very moment. It is taken to be the usual one of a Sunday if that lies
    /// between them: 01:00 UTC in Europe, 03:00 summer time further east, and 02:00 elsewhere.
    /// `None` if no night of spring or autumn lies between them.
    fn between((before, old): (f64, i32), (after, new): (f64, i32)) -> Option<Self> {
        let (old, new) = (f64::from(old), f64::from(new));
        let days = ((before + old - 4.0 * HOUR) / DAY).ceil() as i64
            ..=((after + new) / DAY).floor() as i64;
        let is_in_season = |day: i64| {
            let date =
                Date::constant(1970, 1, 1).saturating_add(SignedDuration::from_hours(24 * day));
            matches!((date.month(), date.day()), (3, 8..) | (4 | 9 | 10, _) | (11, ..=7))
        };
        days.take(366).any(is_in_season).then_some(())?;
        let on_sunday = match old.min(new) / HOUR {
            0.0..=2.0 => HOUR,
            8.0.. => 3.0 * HOUR - old.max(new),
            _ => 2.0 * HOUR - old,
        };
        let usual = after - (after - (FIRST_MONDAY - DAY + on_sunday)).rem_euclid(WEEK);
        let on_the_hour = after - (after + new).rem_euclid(HOUR);
        let at = [usual, on_the_hour].into_iter().find(|&at| at > before).unwrap_or(after);
        Some(Self { from: at + old, to: at + new })
    }
}

impl Times {
    /// Each instant with its offset. Empty if they have none.
    pub fn stamps(&self) -> impl Iterator<Item = (f64, i32)> + Clone {
        let all = (0..self.offsets.len()).map(|index| (self.instant(index), self.offsets[index]));
        all.filter(|stamp| !stamp.0.is_nan())
    }
}
