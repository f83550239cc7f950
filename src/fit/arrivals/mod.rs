//! From timestamps or counts to the arrival rate in each block of a cycle.
//!
//! A rate is arrivals ÷ time observed, so time with no data does not dilute it.

mod counts;
mod coverage;
mod log;
mod profile;
mod regular;
mod review;

pub use log::{Columns, Log};
pub use profile::{Block, Profile};

use crate::units::TimeUnit;

const DAY: f64 = TimeUnit::Day.seconds();
const WEEK: f64 = 7.0 * DAY;

/// Lengths are in seconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// By default an hour, or the period of the counts if that does not divide an hour.
    pub block: Option<f64>,
    /// By default a day, or what numbered periods span.
    pub cycle: Option<Cycle>,
    /// The time that each count covers; by default the usual step between rows.
    pub period: Option<f64>,
    /// The unit of times that are plain numbers.
    pub unit: Option<TimeUnit>,
    pub empty_days: EmptyDays,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cycle {
    Every(f64),
    /// The schedule follows the data once, from start to end.
    Once,
}

/// What a day with no timestamps means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum EmptyDays {
    /// No data, unless chance explains it
    #[default]
    Auto,
    /// No data
    Skip,
    /// No arrivals
    Count,
}
