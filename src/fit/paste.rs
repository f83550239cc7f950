//! Values in the syntax of a model file.

use super::sample::runs;
use crate::random::{Arguments, Family};
use crate::stats::Moments;
use crate::text;
use crate::units::TimeUnit;

/// An `empirical` of more values than this is thinned.
pub const MOST_LISTED: usize = 1000;

/// The data themselves as a model's value.
#[derive(Clone, Debug)]
pub struct Listed {
    /// `Const` or `Empirical`.
    pub family: Family,
    pub toml: Pasted,
}

/// A distribution's keys, each with its value.
#[derive(Clone, Debug)]
pub struct Pasted(Vec<String>);

impl Pasted {
    fn new(kind: &str, entries: impl IntoIterator<Item = (&'static str, String)>) -> Self {
        let entries = entries.into_iter().map(|(key, value)| format!("{key} = {value}"));
        Self([format!("kind = \"{kind}\"")].into_iter().chain(entries).collect())
    }

    pub fn inline(&self) -> String {
        format!("{{ {} }}", self.0.join(", "))
    }

    /// As they stand under a heading.
    pub fn lines(&self) -> String {
        self.0.join("\n")
    }
}

pub struct Paste {
    digits: usize,
    suffix: Option<TimeUnit>,
}

impl Paste {
    /// With a `suffix`, times are written as durations, such as `"4.5min"`.
    pub fn new(moments: &Moments, suffix: Option<TimeUnit>) -> Self {
        // Values that differ only in their later digits need those digits.
        let narrowness =
            moments.mean().zip(moments.sd()).map_or(f64::INFINITY, |(mean, sd)| mean.abs() / sd);
        Self { digits: 5 + libm::log10(narrowness).clamp(0.0, 7.0) as usize, suffix }
    }

    pub fn distribution(&self, family: Family, arguments: &Arguments) -> Pasted {
        let parameters =
            family.parameters().iter().map(|parameter| parameter.name).zip(arguments.numbers);
        let shift = (arguments.shift != 0.0).then_some(("shift", arguments.shift));
        let entry = |(name, x)| match name {
            "k" | "shape" | "alpha" | "beta" => (name, number(x, self.digits)),
            _ => (name, self.time(x, self.digits)),
        };
        let negative = arguments.negative.then(|| ("negative", "true".to_owned()));
        Pasted::new(family.name(), parameters.chain(shift).map(entry).chain(negative))
    }

    pub fn listed(&self, sorted: &[f64]) -> Listed {
        let times = |values: &mut dyn Iterator<Item = f64>| {
            list(values.map(|x| self.time(x, self.digits + 2)))
        };
        let (family, toml) = match runs(sorted).count() {
            1 => (Family::Const, Pasted::new("const", [("value", self.time(sorted[0], 12))])),
            distinct if sorted.len() > MOST_LISTED && distinct <= MOST_LISTED / 2 => {
                let values = times(&mut runs(sorted).map(|run| run[0]));
                let weights = list(runs(sorted).map(|run| run.len().to_string()));
                (
                    Family::Empirical,
                    Pasted::new("discrete", [("values", values), ("weights", weights)]),
                )
            }
            _ => {
                let values = times(&mut slice_means(sorted, MOST_LISTED.min(sorted.len())));
                (Family::Empirical, Pasted::new("empirical", [("values", values)]))
            }
        };
        Listed { family, toml }
    }

    fn time(&self, x: f64, digits: usize) -> String {
        match self.suffix {
            Some(unit) => format!("\"{}{}\"", significant(x, digits), unit.name()),
            None => number(x, digits),
        }
    }
}

/// The means of equally large slices, so the mean of all is kept. A value may span two slices.
fn slice_means(sorted: &[f64], slices: usize) -> impl Iterator<Item = f64> {
    let n = sorted.len();
    (0..slices).map(move |slice| {
        // In steps of 1/slices of a value.
        let (start, end) = (slice * n, (slice + 1) * n);
        let overlap = |index: usize| end.min((index + 1) * slices) - start.max(index * slices);
        let parts = (start / slices..end.div_ceil(slices))
            .map(|index| sorted[index] * overlap(index) as f64);
        parts.sum::<f64>() / n as f64
    })
}

fn significant(x: f64, digits: usize) -> f64 {
    format!("{x:.*e}", digits - 1).parse().unwrap_or(x)
}

/// A TOML number, to so many significant digits.
pub fn number(x: f64, digits: usize) -> String {
    let x = significant(x, digits);
    // TOML's integers end at 2⁶³.
    if x.abs() < 1e15 { text::exact(x) } else { format!("{x:e}") }
}

pub fn list(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

/// Seconds in the largest unit that leaves a whole number, such as `30min`.
pub fn duration(seconds: f64) -> String {
    let units = [TimeUnit::Day, TimeUnit::Hour, TimeUnit::Minute];
    let unit = units.into_iter().find(|unit| seconds % unit.seconds() == 0.0);
    let unit = unit.unwrap_or(TimeUnit::Second);
    format!("{}{}", seconds / unit.seconds(), unit.name())
}
