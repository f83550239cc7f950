//! The units in which very long times and very low rates read best.

use crate::units::TimeUnit::{self, Day, Hour, Minute, Second};

/// The model's unit and each longer one, with how many of the model's it holds.
fn units(own: &str) -> impl Iterator<Item = (TimeUnit, f64)> + Clone {
    let own = TimeUnit::named(own);
    let lengths = [Second, Minute, Hour, Day]
        .into_iter()
        .filter_map(move |unit| Some((unit, unit.seconds() / own?.seconds())));
    lengths.filter(|&(_, length)| length >= 1.0)
}

/// The shortest unit that passes a test, or else the longest.
fn first(own: &str, suits: impl Fn(f64) -> bool) -> Option<(TimeUnit, f64)> {
    units(own).find(|&(_, length)| suits(length)).or(units(own).last())
}

pub fn for_span(own: &str, span: f64) -> (&'static str, f64) {
    first(own, |length| span / length <= 5000.0)
        .map_or(("", 1.0), |(unit, length)| (unit.name(), length))
}

pub fn for_rate(own: &str, rate: f64) -> (&'static str, f64) {
    let word = |unit: TimeUnit| ["second", "minute", "hour", "day"][unit as usize];
    let unit = first(own, |length| rate * length >= 0.5 || rate == 0.0);
    unit.map_or(("unit of time", 1.0), |(unit, length)| (word(unit), length))
}
