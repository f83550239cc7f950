//! The unit of time that a file states for a column of plain numbers.

use anyhow::{Result, bail};

use super::cell::key::{bare, words};
use super::cell::label::{
    self, Subject, bracketed, label_seconds, name_seconds, title_seconds, unit_seconds,
};
use super::file::raw::SAMPLE_ROWS;
use super::{Colons, Column, without_unit};
use crate::units::TimeUnit;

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

    /// In seconds, or NaN if the rows differ.
    pub fn only(&self) -> f64 {
        match self {
            Self::Whole(seconds) => *seconds,
            Self::ByRow(units) => *units.habits().only_unit.get_or_init(|| {
                let mut all = units.in_whole_file().filter_map(unit_seconds);
                all.next().filter(|&first| all.all(|other| other == first)).unwrap_or(f64::NAN)
            }),
        }
    }
}

impl<'a> Column<'a> {
    /// What its header has in brackets, and its cell in a row of units.
    fn labels(&self) -> impl Iterator<Item = &'a str> {
        let heading = self.heading();
        let own = bracketed(self.name()).chain([heading.unit.as_str()]);
        own.chain(bracketed(&heading.written)).filter(|label| !label.is_empty())
    }

    /// What the setting says of cells such as `12:30`, or else the header.
    pub fn colons(&self) -> Option<Colons> {
        let mut labels = self.labels().chain(bracketed(&self.heading().group));
        self.table.settings().colons.or_else(|| labels.find_map(label::label_colons))
    }

    pub(super) fn is_stated_compact(&self) -> bool {
        self.labels().any(label::is_compact_label)
    }

    /// The seconds in the unit of its plain numbers. NaN if that differs from row to row.
    pub fn stated_unit(&self, role: Role) -> Option<f64> {
        self.unit(role).map(|unit| unit.only())
    }

    /// The unit that its numbers would have if they were times, where it is not known that they are.
    pub fn possible_unit(&self) -> Option<f64> {
        let may_be_time =
            |label: &str| label_seconds(label).is_some() && (label.len() > 1 || label == "d");
        let is_open = self.unit(Role::Any).is_none()
            && Subject::of(self.name()) != Subject::Amount
            && self.labels().all(may_be_time);
        is_open.then(|| self.stated_unit(Role::Length))?
    }

    /// The seconds that its rates are for, if its header says.
    pub fn stated_per(&self) -> Option<f64> {
        self.labels().chain([self.name()]).find_map(label::per_seconds)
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

    /// Refuses a unit whose length is not known, such as working days.
    pub(super) fn check_unit(&self, role: Role) -> Result<()> {
        let label =
            self.labels().next().filter(|label| role != Role::Any && label::is_odd_unit(label));
        let Some(label) = label else { return Ok(()) };
        bail!(
            "in `{}`, column `{}` is in `{label}`, whose length is not known; convert it, or `rename` \
             it with a plain unit in brackets, such as `(d)`, or `(-)` for none",
            self.table.file(),
            self.name()
        )
    }

    /// What is said of the column itself counts before what is said of several.
    pub(super) fn unit(&self, role: Role) -> Option<Unit<'a>> {
        let subject = if role == Role::Any { Subject::of(self.name()) } else { Subject::Time };
        if bracketed(self.name()).any(|label| label == "-") {
            return None;
        } else if let Some((label, seconds)) =
            self.labels().find_map(|it| Some((it, label_seconds(it)?)))
        {
            let is_time = role != Role::Any || shows_time(label, seconds, subject);
            return is_time.then_some(Unit::Whole(seconds));
        } else if let Some(seconds) = self.named_unit() {
            // The name stays with the numbers, so whoever reads them knows their unit.
            return (role != Role::Any).then_some(Unit::Whole(seconds));
        }
        let nearby = || self.units_beside(role).map(Unit::ByRow).or_else(|| self.unit_of_group());
        match subject {
            Subject::Time => nearby().or_else(|| self.unit_of_all(role)),
            Subject::Unknown if self.labels().next().is_none() => nearby(),
            _ => None,
        }
    }

    fn unit_of_group(&self) -> Option<Unit<'a>> {
        let group = &self.heading().group;
        let in_words = || title_seconds(group).or_else(|| name_seconds(group, &[]));
        bracketed(group).find_map(label_seconds).or_else(in_words).map(Unit::Whole)
    }

    /// `minutes`, `duration_sec`. A renamed column keeps the unit of its old name.
    fn named_unit(&self) -> Option<f64> {
        let (name, written) = (self.name(), &self.heading().written);
        let old = || name_seconds(written, &[]).filter(|_| written != name);
        name_seconds(name, self.table.names()).or_else(old)
    }

    fn units_beside(&self, role: Role) -> Option<Self> {
        let next = self.table.columns().find(|other| other.index == self.index + 1);
        next.filter(|next| next.holds_units(role))
    }

    /// That of the table's only column of units, or of its title.
    fn unit_of_all(&self, role: Role) -> Option<Unit<'a>> {
        let is_general = |other: &Self| {
            matches!(&words(other.name()).concat()[..], "unit" | "units" | "timeunit" | "uom")
        };
        let mut columns = self.table.columns().filter(|it| is_general(it) && it.holds_units(role));
        // Such a column is about the work, and not about when it arrives.
        let only = columns.next().filter(|_| columns.next().is_none() && role != Role::Moment);
        only.map(Unit::ByRow)
            .or_else(|| self.table.contents.titles().find_map(title_seconds).map(Unit::Whole))
    }

    /// Whether it gives another column's unit in each row. Wards and business units are called `D`
    /// and `H` too.
    pub fn holds_units(&self, role: Role) -> bool {
        let name = bare(without_unit(self.name()));
        if !["unit", "units", "uom", "einheit"].iter().any(|end| name.ends_with(end)) {
            return false;
        }
        let cells = self.in_whole_file().take(SAMPLE_ROWS).filter(|cell| !cell.is_empty());
        let mut units = cells.clone().filter(|cell| unit_seconds(cell).is_some());
        let are_all = units.clone().count() == cells.count();
        let is_about_time = Subject::of(self.name()) == Subject::Time;
        let is_plain = |cell: &str| cell.len() > 1 || ["s", "h", "d"].contains(&cell);
        match (are_all, is_about_time) {
            (_, true) => (are_all || role != Role::Any) && units.next().is_some(),
            _ => are_all && units.any(is_plain),
        }
    }
}

/// Whether a label shows that a column which may hold anything holds times. `(m)` may be metres,
/// `(H)` a height, `Qty (min)` a least amount, and `Age (days)` is no time that a model takes.
fn shows_time(label: &str, seconds: f64, subject: Subject) -> bool {
    let is_plain = label.len() > 1 || ["s", "h"].contains(&label);
    !label::is_odd_unit(label)
        && match subject {
            Subject::Time => label != "m",
            Subject::Unknown => is_plain && seconds < TimeUnit::Day.seconds(),
            Subject::Amount => false,
        }
}
