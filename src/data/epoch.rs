//! Columns of plain numbers that stand for dates or times of day.

use anyhow::Result;
use rayon::prelude::*;

use super::cell::compact::{self, Form, Likelihood};
use super::column::Gaps;
use super::{Column, Epoch, Role, TimeKind, Times};

/// The timestamps of the years 2000 to 2049.
const RECENT: std::ops::Range<f64> = 946_684_800.0..2_524_608_000.0;

const EPOCHS: [(Epoch, &str); 3] =
    [(Epoch::Excel, "excel"), (Epoch::Unix, "unix"), (Epoch::UnixMs, "unix-ms")];

impl Column<'_> {
    /// Its numbers as dates or times of day, if they can be read so without doubt.
    pub fn numbers_as_times(&self) -> Option<Result<Times>> {
        let is_sure = self.compact_form().is_some_and(|it| it.1 == Likelihood::Sure);
        let is_told = match self.table.settings().epoch {
            Some(Epoch::Compact) => self.compact_form().is_some(),
            epoch => epoch.is_some_and(Epoch::dates),
        };
        (is_sure || is_told).then(|| self.times())
    }

    /// Turns its numbers into what they stand for.
    pub(super) fn dated(&self, mut times: Times, is_compact: Option<bool>) -> Result<Times> {
        let epoch = self.table.settings().epoch;
        let form = self.compact_form().filter(|_| self.unit(Role::Moment).is_none());
        match (epoch, form) {
            (_, Some((form, _))) if is_compact == Some(true) => self.compact_times(form),
            (None, Some((form, Likelihood::Sure))) => self.compact_times(form),
            (None, _) => {
                let likelihood = form.map(|it| it.1).filter(|_| is_compact.is_none());
                self.check_plain(&times.values, likelihood).map(|()| times)
            }
            (Some(Epoch::Compact), _) => {
                // If the column has no one form, its first cell's shows which other is at fault.
                let form = form
                    .or_else(|| compact::judge(self.sample().take(1), self.table.settings().dates));
                self.compact_times(form.map_or(Form::Clock(4), |it| it.0))
            }
            (Some(epoch), _) => {
                for value in &mut times.values {
                    if let Some(timestamp) = epoch.timestamp(*value) {
                        (*value, times.kind) = (timestamp, TimeKind::Timestamp);
                    }
                }
                Ok(times)
            }
        }
    }

    /// Refuses numbers that may stand for something else.
    fn check_plain(&self, values: &[f64], compact: Option<Likelihood>) -> Result<()> {
        let Some(first) = values.iter().position(|it| !it.is_nan()) else { return Ok(()) };
        let numbers = || values.iter().copied().filter(|number| !number.is_nan());
        let seems = |epoch: Epoch| {
            numbers().all(|it| epoch.timestamp(it).is_some_and(|it| RECENT.contains(&it)))
                && numbers().any(|number| epoch != Epoch::Excel || number.fract() != 0.0)
        };
        let doubt = |meanings, name| Err(self.ambiguous(first, meanings, ["epoch", name, "none"]));
        if let Some((_, name)) = EPOCHS.into_iter().find(|it| seems(it.0)) {
            doubt("a date or a plain number", name)
        } else if compact == Some(Likelihood::Fair) {
            doubt("a time or date without its punctuation, or a plain number", "compact")
        } else if numbers().all(compact::has_size_of_timestamp) {
            let (cell, setting) =
                (self.quoted(first), self.table.settings().spell("epoch", "none"));
            let problem = format!(
                "{cell} may be a date, in a column that has lost digits or has a cell that is no \
                 date; export it as text, or add {setting} if these are plain numbers"
            );
            Err(self.error(first, problem))
        } else {
            Ok(())
        }
    }

    fn compact_times(&self, form: Form) -> Result<Times> {
        if let Form::DayOrMonthFirst = form {
            return Err(self.ambiguous(0, "day first or month first", ["dates", "dmy", "mdy"]));
        }
        let read = |index| {
            let cell = self.cell(index);
            let gap = || match self.gaps {
                Gaps::None => None,
                Gaps::Empty => compact::placeholder(cell),
                Gaps::Unreadable => Some(f64::NAN),
            };
            form.read(cell).or_else(gap)
        };
        let values: Vec<_> = (0..self.table.len()).into_par_iter().map(read).collect();
        let wanted = "a date or a time such as 20260313085500 or 0855";
        let value =
            |(index, value): (_, Option<f64>)| value.ok_or_else(|| self.unreadable(index, wanted));
        Ok(Times::new(
            form.kind(),
            values.into_iter().enumerate().map(value).collect::<Result<_>>()?,
        ))
    }
}
