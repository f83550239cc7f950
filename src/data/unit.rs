//! The unit of time that a file states for a column of plain numbers.

use anyhow::{Result, bail};

use super::key::{bare, words};
use super::raw::SAMPLE_ROWS;
use super::{Colons, Column};
use crate::units::TimeUnit;

/// The words by which a single letter at the end of a name is known for a unit: `wait_s`.
const ABOUT_TIME: [&str; 16] = [
    "t", "time", "times", "duration", "took", "elapsed", "length", "wait", "service", "cycle",
    "repair", "setup", "gap", "arrival", "dauer", "zeit",
];

/// What a column is read as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// It may hold anything, so `m` may be metres and `qty_min` a minimum.
    Any,
    Moment,
    Length,
}

pub(super) enum Unit<'a> {
    /// In seconds.
    Whole(f64),
    /// Another column has that of each row.
    ByRow(Column<'a>),
}

impl Unit<'_> {
    pub fn seconds(&self, index: usize) -> Result<f64> {
        match self {
            Self::Whole(seconds) => Ok(*seconds),
            Self::ByRow(units) => unit_seconds(units.cell(index))
                .ok_or_else(|| units.unreadable(index, "a unit of time")),
        }
    }
}

pub fn unit_seconds(name: &str) -> Option<f64> {
    let unit = match name.to_lowercase().as_str() {
        "ms" | "msec" | "millis" | "milliseconds" => return Some(0.001),
        "w" | "wk" | "wks" | "week" | "weeks" => return Some(7.0 * TimeUnit::Day.seconds()),
        "sek" | "sekunden" | "secondes" | "segundos" => TimeUnit::Second,
        "m" | "minuten" | "minutos" => TimeUnit::Minute,
        "stunden" | "heures" | "horas" => TimeUnit::Hour,
        "tage" | "jours" | "días" => TimeUnit::Day,
        name => TimeUnit::named(name)?,
    };
    Some(unit.seconds())
}

/// A header without what it has in brackets.
pub fn without_unit(name: &str) -> &str {
    name.split(['(', '[', '（']).next().unwrap_or(name).trim_end()
}

fn bracketed(name: &str) -> impl Iterator<Item = &str> {
    name.split(['(', '[', '（']).skip(1).filter_map(|rest| rest.split([')', ']', '）']).next())
}

/// Of a label such as `min`, `in minutes` or `s/piece`.
fn label_seconds(label: &str, role: Role) -> Option<f64> {
    let label = label.split('/').next()?.to_lowercase();
    let label = label.split(" per ").next()?.trim_matches(['(', ')', '[', ']', ' ']);
    match label.strip_prefix("in ").unwrap_or(label) {
        "m" | "w" if role == Role::Any => None,
        // Without its full stop, it is as likely to be `standard`.
        "std." => Some(TimeUnit::Hour.seconds()),
        label => unit_seconds(label.trim_end_matches('.')),
    }
}

fn label_colons(label: &str) -> Option<Colons> {
    match label.trim_matches(['(', ')', '[', ']', ' ']).to_lowercase().as_str() {
        "h:mm" | "hh:mm" | "h:min" | "hh:mm:ss" | "h:mm:ss" => Some(Colons::HoursMinutes),
        "m:ss" | "mm:ss" | "min:s" | "min:sec" => Some(Colons::MinutesSeconds),
        _ => None,
    }
}

fn is_compact_label(label: &str) -> bool {
    ["hhmm", "hhmmss"].contains(&bare(label).as_str()) && label_colons(label).is_none()
}

/// Whether a cell below a header says how its column's times are written.
pub fn is_label(cell: &str) -> bool {
    label_seconds(cell, Role::Any).is_some()
        || label_colons(cell).is_some()
        || is_compact_label(cell)
}

impl<'a> Column<'a> {
    /// What the header has in brackets, and the cells below and above it.
    fn labels(&self) -> impl Iterator<Item = &'a str> {
        let heading = self.heading();
        bracketed(self.name())
            .chain([heading.unit.as_str()])
            .chain(bracketed(&heading.written))
            .chain(bracketed(&heading.group))
    }

    /// What the setting says of cells such as `12:30`, or else the header.
    pub fn colons(&self) -> Option<Colons> {
        self.table.settings().colons.or_else(|| self.labels().find_map(label_colons))
    }

    pub(super) fn is_stated_compact(&self) -> bool {
        self.labels().any(is_compact_label)
    }

    pub fn states_unit(&self, role: Role) -> bool {
        self.unit(role).is_some()
    }

    /// In seconds, if all its plain numbers have one.
    pub fn whole_unit(&self, role: Role) -> Option<f64> {
        if let Some(Unit::Whole(seconds)) = self.unit(role) { Some(seconds) } else { None }
    }

    /// The unit of plain numbers, which the file may state and the setting `unit` may give.
    pub fn agreed_unit(
        &self,
        stated: Option<TimeUnit>,
        given: Option<TimeUnit>,
    ) -> Result<Option<TimeUnit>> {
        if let Some((stated, given)) = stated.zip(given).filter(|units| units.0 != units.1) {
            let setting = self.table.settings().spell("unit", given.name());
            bail!(
                "`{}` states that column `{}` is in {}, which {setting} contradicts; drop that, or \
                 `rename` the column to put its own unit in brackets",
                self.table.file(),
                self.name(),
                stated.name()
            );
        }
        Ok(stated.or(given))
    }

    pub(super) fn unit(&self, role: Role) -> Option<Unit<'a>> {
        let labelled = self.labels().find_map(|label| label_seconds(label, role));
        let written = &self.heading().written;
        let named = || {
            self.unit_in_name()
                .or_else(|| name_seconds(written, &[]).filter(|_| written != self.name()))
        };
        let is_time = role != Role::Any;
        labelled
            .or_else(|| is_time.then(named)?)
            .map(Unit::Whole)
            .or_else(|| self.column_of_units(role).map(Unit::ByRow))
            .or_else(|| is_time.then(|| self.unit_in_title())?.map(Unit::Whole))
    }

    /// The seconds in the unit that is a word of its name: `minutes`, `duration_sec`.
    pub fn unit_in_name(&self) -> Option<f64> {
        name_seconds(self.name(), self.table.names())
    }

    fn column_of_units(&self, role: Role) -> Option<Self> {
        let is_about_this = |other: &Self| {
            let name = bare(other.name());
            let is_next = other.index == self.index + 1;
            is_next && ["unit", "uom", "einheit"].iter().any(|word| name.contains(word))
                || role == Role::Length && ["unit", "units", "timeunit"].contains(&name.as_str())
        };
        let holds_units = |other: &Self| {
            let all = other.in_whole_file().take(SAMPLE_ROWS).filter(|cell| !cell.is_empty());
            all.clone().any(|cell| label_seconds(cell, role).is_some())
                && (role != Role::Any || all.clone().all(|cell| unit_seconds(cell).is_some()))
        };
        self.table.columns().filter(is_about_this).find(holds_units)
    }

    /// `All times in seconds`, or `Cycle times (s)`.
    fn unit_in_title(&self) -> Option<f64> {
        self.table.contents.titles().find_map(|title| {
            let words = words(title);
            let after_in = words.windows(2).filter(|pair| pair[0] == "in").map(|pair| &*pair[1]);
            let mut labels = bracketed(title).chain(after_in);
            let is_about_time = words.iter().any(|word| ABOUT_TIME.contains(&word.as_str()));
            labels.find_map(|label| label_seconds(label, Role::Any)).filter(|_| is_about_time)
        })
    }
}

/// `others` are the table's names, beside which `time_min` may be a minimum and `time_d` the fourth.
fn name_seconds(name: &str, others: &[String]) -> Option<f64> {
    let own = words(without_unit(name));
    let (last, stem) = own.split_last()?;
    // `hour` and `day` number the periods, and are no lengths.
    let seconds = |word: &str| {
        let is_singular = ["second", "minute", "hour", "day", "week", "wk", "w"].contains(&word);
        unit_seconds(word).filter(|_| !is_singular)
    };
    let is_rival = |other: &String| match words(other).split_last() {
        Some((word, start)) if start == stem && last == "min" => word == "max",
        Some((word, start)) if start == stem => word.len() == 1 && seconds(word).is_none(),
        _ => false,
    };
    let is_about_time = stem.iter().any(|word| ABOUT_TIME.contains(&word.as_str()));
    let is_rate = match stem {
        [.., word] if word == "per" || word.parse::<u32>().is_ok() => true,
        _ => name.contains('/') && !is_about_time,
    };
    let at_end = seconds(last)
        .filter(|_| !is_rate && (last.len() > 1 || is_about_time) && !others.iter().any(is_rival));
    let leads = own[0].len() > 3 || own.get(1).is_some_and(|word| word == "per");
    at_end.or_else(|| seconds(&own[0]).filter(|_| leads && !stem.is_empty()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_of_a_name_is_a_unit_only_where_it_can_be_nothing_else() {
        let others = ["gap_max", "time_c"].map(String::from);
        for (name, seconds) in [
            ("minutes", Some(60.0)),
            ("DurationSec", Some(1.0)),
            ("Time in hours", Some(3600.0)),
            ("wait_s", Some(1.0)),
            ("t/min", Some(60.0)),
            ("Hours worked", Some(3600.0)),
            ("min per piece", Some(60.0)),
            ("service_min", Some(60.0)),
            ("gap_min", None),
            ("min wait", None),
            ("time_d", None),
            ("line_d", None),
            ("calls per min", None),
            ("parts/hr", None),
            ("last 7 days", None),
            ("hour", None),
            ("%", None),
        ] {
            assert_eq!(name_seconds(name, &others), seconds, "{name}");
        }
    }
}
