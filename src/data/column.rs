//! A table's column as text, numbers or times.

use anyhow::{Error, Result, anyhow};
use rayon::prelude::*;

use super::habits::Evidence;
use super::time::{Problem, Style, Time, TimeKind};
use super::{DateOrder, DecimalMark, Epoch, Table};
use crate::units::TimeUnit;

/// The timestamps of the years 2000 to 2049.
const RECENT: std::ops::Range<f64> = 946_684_800.0..2_524_608_000.0;

#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    pub(super) table: &'a Table,
    /// Among the table's columns, from 0.
    pub(super) index: usize,
}

/// A column of times, all of one kind.
#[derive(Clone, Debug)]
pub struct Times {
    pub kind: TimeKind,
    /// In seconds, unless they are plain numbers; see [`TimeKind`].
    pub values: Vec<f64>,
    /// For each value, the seconds by which its clock is ahead of UTC. Empty if none says.
    pub offsets: Vec<i32>,
}

impl Times {
    /// A value without its offset, so that differences are right across a change of clocks.
    pub fn instant(&self, index: usize) -> f64 {
        self.values[index] - self.offsets.get(index).map_or(0.0, |&offset| offset.into())
    }

    /// Every instant in `unit`. Plain numbers are taken to be in it already.
    pub fn in_unit(&self, unit: TimeUnit) -> Vec<f64> {
        let divisor = if self.kind == TimeKind::Number { 1.0 } else { unit.seconds() };
        (0..self.values.len()).map(|index| self.instant(index) / divisor).collect()
    }
}

impl<'a> Column<'a> {
    pub fn table(&self) -> &'a Table {
        self.table
    }

    /// The header's text, or else the column's number.
    pub fn name(&self) -> &'a str {
        &self.table.names()[self.index]
    }

    /// The text in the table's row `index`, trimmed.
    pub fn cell(&self, index: usize) -> &'a str {
        self.table.contents.raw.cell(self.table.rows[index] as usize, self.place())
    }

    pub fn texts(&self) -> Result<Vec<&'a str>> {
        let text = |index| match self.cell(index) {
            cell if cell.contains(char::REPLACEMENT_CHARACTER) => Err(self.unreadable(index, "")),
            cell => Ok(cell),
        };
        (0..self.table.len()).map(text).collect()
    }

    pub fn numbers(&self) -> Result<Vec<f64>> {
        self.numbers_by(Style::number)
    }

    /// `None` for an empty cell.
    pub fn optional_numbers(&self) -> Result<Vec<Option<f64>>> {
        let optional = |style: &Style, text: &str| match text {
            "" => Ok(None),
            text => style.number(text).map(Some),
        };
        self.numbers_by(optional)
    }

    /// Whether the column is meant to hold numbers: at least half of its filled cells do.
    pub fn is_numeric(&self) -> bool {
        self.mostly(|style, cell| style.number(cell) != Err(Problem::Unreadable))
    }

    /// Whether at least half of its filled cells are durations, such as `90s` or `1:30:00`.
    pub fn holds_durations(&self) -> bool {
        self.mostly(|style, cell| {
            style.length(cell).is_ok_and(|time| time.kind != TimeKind::Number)
        })
    }

    /// Points in time, of any kind. `8:30` is half past eight.
    pub fn times(&self) -> Result<Times> {
        let wanted = "a number, a duration, a clock time or a date";
        let times = self.of_one_kind(wanted, Style::time)?;
        if times.kind == TimeKind::Number { self.dated(times) } else { Ok(times) }
    }

    /// Lengths of time: plain numbers or durations. `8:30` needs the `colons` setting.
    pub fn durations(&self) -> Result<Times> {
        self.of_one_kind("a number or a duration", Style::length)
    }

    /// An error about the cell in the table's row `index`.
    pub fn error(&self, index: usize, problem: impl std::fmt::Display) -> Error {
        let (file, row) = (self.table.file(), self.table.row_number(index));
        anyhow!("`{file}`, row {row}, column `{}`: {problem}", self.name())
    }

    /// The cell in backticks, cut short if it is long.
    pub fn quoted(&self, index: usize) -> String {
        let cell = self.cell(index);
        let shown = &cell[..cell.floor_char_boundary(60)];
        format!("`{shown}{}`", if shown.len() < cell.len() { "…" } else { "" })
    }

    /// Whether some filled cells pass the test, and at least half of them.
    fn mostly(&self, passes: impl Fn(&Style, &str) -> bool) -> bool {
        let style = Style { decimal: None, ..self.style() };
        let cells = (0..self.table.len()).map(|index| self.cell(index));
        let (mut passed, mut filled) = (0, 0);
        for cell in cells.filter(|cell| !cell.is_empty()) {
            filled += 1;
            passed += usize::from(passes(&style, cell));
        }
        passed > 0 && 2 * passed >= filled
    }

    fn place(&self) -> usize {
        self.table.contents.layout.columns[self.index]
    }

    fn style(&self) -> Style {
        let settings = self.table.settings();
        Style { decimal: settings.decimal, dates: settings.dates, colons: settings.colons }
    }

    /// Reads each cell, and settles the column's style when a cell first depends on it.
    fn read<T: Send>(
        &self,
        wanted: &'static str,
        parse: impl Fn(&Style, &str) -> Result<T, Problem> + Sync,
        mut take: impl FnMut(usize, T) -> Result<()>,
    ) -> Result<()> {
        const BATCH: usize = 1 << 18;
        let (mut style, raw, place) = (self.style(), &self.table.contents.raw, self.place());
        let stored = Style { decimal: Some(DecimalMark::Point), ..style };
        let attempt = |style: &Style, index: usize| {
            let row = self.table.rows[index] as usize;
            parse(
                if raw.is_stored_number(row, place) { &stored } else { style },
                raw.cell(row, place),
            )
        };
        let mut batch = Vec::new();
        for start in (0..self.table.len()).step_by(BATCH) {
            let indexes = start..self.table.len().min(start + BATCH);
            let in_parallel = indexes.clone().into_par_iter().with_min_len(BATCH / 64);
            in_parallel.map(|index| attempt(&style, index)).collect_into_vec(&mut batch);
            for (index, first_try) in indexes.zip(batch.drain(..)) {
                match first_try {
                    Ok(value) => take(index, value)?,
                    Err(_) => take(index, self.settle(&mut style, index, wanted, &attempt)?)?,
                }
            }
        }
        Ok(())
    }

    /// Learns what a cell needs of the column's style, until it can be read.
    #[cold]
    fn settle<T>(
        &self,
        style: &mut Style,
        index: usize,
        wanted: &str,
        attempt: &dyn Fn(&Style, usize) -> Result<T, Problem>,
    ) -> Result<T> {
        loop {
            match attempt(style, index) {
                Ok(value) => return Ok(value),
                Err(Problem::NeedsDecimalMark) => style.decimal = Some(self.decimal_mark(index)?),
                Err(Problem::NeedsDateOrder) => style.dates = Some(self.date_order(index)?),
                Err(Problem::NeedsColons) => {
                    let meanings = "hours and minutes, or minutes and seconds";
                    return Err(self.ambiguous(index, meanings, ["colons", "h:mm", "m:ss"]));
                }
                Err(Problem::Unreadable) => {
                    let alone = attempt(&Style { decimal: None, dates: None, ..*style }, index);
                    return Err(self.unreadable(index, &wanted_in(*style, alone.err(), wanted)));
                }
            }
        }
    }

    fn numbers_by<T: Send>(
        &self,
        parse: impl Fn(&Style, &str) -> Result<T, Problem> + Sync,
    ) -> Result<Vec<T>> {
        let mut values = Vec::with_capacity(self.table.len());
        self.read("a number", parse, |_, value| {
            values.push(value);
            Ok(())
        })?;
        Ok(values)
    }

    fn of_one_kind(
        &self,
        wanted: &'static str,
        parse: impl Fn(&Style, &str) -> Result<Time, Problem> + Sync,
    ) -> Result<Times> {
        let values = Vec::with_capacity(self.table.len());
        let mut times = Times { kind: TimeKind::Number, values, offsets: Vec::new() };
        // A bare 0 suits any unit, so the first other cell decides.
        let mut first: Option<(usize, Time)> = None;
        self.read(wanted, parse, |index, time| {
            times.values.push(time.value);
            times.offsets.extend(time.offset);
            let is_zero = time.kind == TimeKind::Number && time.value == 0.0;
            if is_zero && times.kind != TimeKind::Timestamp {
                return Ok(());
            }
            let (model_index, model) = *first.get_or_insert((index, time));
            times.kind = model.kind;
            let unlike = |this: &str, other: usize, that: &str| {
                let (cell, row) = (self.quoted(index), self.table.row_number(other));
                Err(self
                    .error(index, format!("{cell} {this}, but row {row} {that}; write them alike")))
            };
            let is = |kind: TimeKind| format!("is {}", kind.described());
            if time.kind != model.kind {
                return unlike(&is(time.kind), model_index, &is(model.kind));
            } else if time.kind == TimeKind::Timestamp && model_index > 0 {
                return unlike(&is(time.kind), 0, &is(TimeKind::Number));
            } else if time.offset.is_some() != model.offset.is_some() {
                let has =
                    |time: Time| time.offset.map_or("has no time zone", |_| "has a time zone");
                return unlike(has(time), model_index, has(model));
            }
            Ok(())
        })?;
        Ok(times)
    }

    /// Turns numbers that stand for dates into timestamps.
    fn dated(&self, mut times: Times) -> Result<Times> {
        let seems = |epoch: &Epoch| {
            let is_recent =
                |&number: &f64| epoch.timestamp(number).is_some_and(|time| RECENT.contains(&time));
            let whole =
                *epoch == Epoch::Excel && times.values.iter().all(|number| number.fract() == 0.0);
            times.values.iter().all(is_recent) && !whole
        };
        let Some(epoch) = self.table.settings().epoch else {
            let seeming =
                [(Epoch::Excel, "excel"), (Epoch::Unix, "unix"), (Epoch::UnixMs, "unix-ms")];
            return match seeming.into_iter().find(|(epoch, _)| seems(epoch)) {
                Some((_, name)) => {
                    Err(self.ambiguous(0, "a date or a plain number", ["epoch", name, "none"]))
                }
                None => Ok(times),
            };
        };
        for value in &mut times.values {
            if let Some(timestamp) = epoch.timestamp(*value) {
                (*value, times.kind) = (timestamp, TimeKind::Timestamp);
            }
        }
        Ok(times)
    }

    fn evidence(&self) -> Evidence<'a> {
        let contents = &*self.table.contents;
        Evidence { raw: &contents.raw, layout: &contents.layout, place: self.place() }
    }

    fn decimal_mark(&self, index: usize) -> Result<DecimalMark> {
        self.table.contents.habits[self.index].decimal_mark(self.evidence()).ok_or_else(|| {
            let meanings = "written with a decimal mark or a thousands mark";
            self.ambiguous(index, meanings, ["decimal", "point", "comma"])
        })
    }

    fn date_order(&self, index: usize) -> Result<DateOrder> {
        // No country that writes 03.04.2026 puts the month first.
        let dotted = self.cell(index).trim_start_matches(char::is_numeric).starts_with('.');
        let shown = self.table.contents.habits[self.index].date_order(self.evidence());
        shown.or(dotted.then_some(DateOrder::Dmy)).ok_or_else(|| {
            self.ambiguous(index, "day first or month first", ["dates", "dmy", "mdy"])
        })
    }

    fn ambiguous(&self, index: usize, meanings: &str, [key, one, other]: [&str; 3]) -> Error {
        let (cell, advice) = (self.quoted(index), self.table.settings().ask(key, one, other));
        self.error(index, format!("{cell} may be {meanings}; {advice}"))
    }

    fn unreadable(&self, index: usize, wanted: &str) -> Error {
        let (cell, settings) = (self.cell(index), self.table.settings());
        let leave_out = settings.spell("where", &format!("{}!={cell}", self.name()));
        let quoted = self.quoted(index);
        let problem = if cell.contains(char::REPLACEMENT_CHARACTER) {
            format!("{quoted} is unreadable, as {}", self.table.encoding_advice())
        } else if cell.is_empty() {
            format!("the cell is empty; fill it in, or leave out such rows with {leave_out}")
        } else if cell.len() > 30 {
            format!("{quoted} is not {wanted}")
        } else {
            format!("{quoted} is not {wanted}; correct it, or leave out such rows with {leave_out}")
        };
        self.error(index, problem)
    }
}

/// What a cell should have been, given what kept it from being read on its own.
fn wanted_in(style: Style, alone: Option<Problem>, wanted: &str) -> String {
    let wanted = match (alone, style.decimal, style.dates) {
        (Some(Problem::NeedsDecimalMark), Some(DecimalMark::Point), _) => {
            "a number with a decimal point"
        }
        (Some(Problem::NeedsDecimalMark), ..) => "a number with a decimal comma",
        (Some(Problem::NeedsDateOrder), _, Some(DateOrder::Dmy)) => "a date with the day first",
        (Some(Problem::NeedsDateOrder), _, Some(DateOrder::Mdy)) => "a date with the month first",
        (Some(Problem::NeedsDateOrder), ..) => "a date with the year first",
        _ => return wanted.to_owned(),
    };
    format!("{wanted}, which is how this column is read")
}
