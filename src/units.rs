//! Units of time.

use crate::grid::tidy;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeUnit {
    Second,
    Minute,
    Hour,
    Day,
}

impl TimeUnit {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "s" | "sec" | "secs" | "second" | "seconds" => Some(Self::Second),
            "min" | "mins" | "minute" | "minutes" => Some(Self::Minute),
            "h" | "hr" | "hrs" | "hour" | "hours" => Some(Self::Hour),
            "d" | "day" | "days" => Some(Self::Day),
            _ => None,
        }
    }

    pub fn of_seconds(seconds: f64) -> Option<Self> {
        [Self::Second, Self::Minute, Self::Hour, Self::Day]
            .into_iter()
            .find(|unit| unit.seconds() == seconds)
    }

    /// How many of this there are in a length that is given in a unit of so many `seconds`.
    pub fn count(self, length: f64, seconds: f64) -> f64 {
        if seconds == self.seconds() { length } else { tidy(length * seconds / self.seconds()) }
    }

    pub fn name(self) -> &'static str {
        ["s", "min", "h", "d"][self as usize]
    }

    pub const fn seconds(self) -> f64 {
        [1.0, 60.0, 3600.0, 86_400.0][self as usize]
    }
}
