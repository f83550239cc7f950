//! A table's column as text, numbers or times.

use anyhow::{Error, Result, anyhow, ensure};
use rayon::prelude::*;

use super::cell::time::{Problem, Style, TimeKind};
use super::file::layout::Heading;
use super::{DateOrder, DecimalMark, Role, Stored, Table};
use crate::units::TimeUnit;

/// How many cells are looked at to learn what a column holds.
const SAMPLE_CELLS: usize = 2000;

#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    pub(super) table: &'a Table,
    /// Among the file's columns, from 0.
    pub index: usize,
    pub(super) gaps: Gaps,
}

/// The cells that are read as NaN, and not refused.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Gaps {
    None,
    Empty,
    Unreadable,
}

/// A cell of a column that may hold anything.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Entry {
    Empty,
    Number(f64),
    /// So many of a unit of so many seconds.
    Length(f64, f64),
    Text,
}

impl<'a> Column<'a> {
    pub(super) fn new(table: &'a Table, index: usize) -> Self {
        Self { table, index, gaps: Gaps::None }
    }

    /// Its empty cells are read as NaN.
    pub fn or_empty(self) -> Self {
        Self { gaps: Gaps::Empty, ..self }
    }

    /// Any cell that cannot be read is NaN.
    pub fn or_unreadable(self) -> Self {
        Self { gaps: Gaps::Unreadable, ..self }
    }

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

    pub fn cells(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        let column = *self;
        (0..self.table.len()).map(move |index| column.cell(index))
    }

    /// Rows that were filtered out show how a column is written too.
    pub(super) fn in_whole_file(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        let (contents, place) = (&*self.table.contents, self.place());
        contents.layout.rows.clone().map(move |row| contents.raw.cell(row, place))
    }

    /// Its first filled cells.
    pub fn sample(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.cells().filter(|cell| !cell.is_empty()).take(SAMPLE_CELLS)
    }

    /// What a workbook stores in the cell, unless that is text.
    pub fn stored(&self, index: usize) -> Option<Stored> {
        self.table.contents.raw.stored(self.table.rows[index] as usize, self.place())
    }

    pub(super) fn heading(&self) -> &'a Heading {
        &self.table.contents.headings[self.index]
    }

    /// The cell, unless it could not be decoded.
    pub fn text(&self, index: usize) -> Result<&'a str> {
        match self.cell(index) {
            cell if !cell.is_ascii() && cell.contains(char::REPLACEMENT_CHARACTER) => {
                Err(self.unreadable(index, ""))
            }
            cell => Ok(cell),
        }
    }

    pub fn texts(&self) -> Result<Vec<&'a str>> {
        (0..self.table.len()).map(|index| self.text(index)).collect()
    }

    pub fn numbers(&self) -> Result<Vec<f64>> {
        let mut numbers = Vec::with_capacity(self.table.len());
        self.read("a number", Style::number, |_, number| {
            numbers.push(number.unwrap_or(f64::NAN));
            Ok(())
        })?;
        Ok(numbers)
    }

    /// Each cell for itself. A number is a length if the file states its unit.
    pub fn entries(&self, role: Role) -> Result<Vec<Entry>> {
        self.check_unit(role)?;
        let (unit, mut entries) = (self.unit(role), Vec::new());
        let length = |style: &Style, text: &str| match style.length(text) {
            Err(Problem::Unreadable) => Ok(None),
            other => other.map(Some),
        };
        self.read("", length, |index, length| {
            entries.push(match (length.flatten(), &unit) {
                (None, _) if self.text(index)?.is_empty() => Entry::Empty,
                (None, _) => Entry::Text,
                (Some(time), _) if time.kind != TimeKind::Number => Entry::Length(time.value, 1.0),
                (Some(time), Some(unit)) => Entry::Length(time.value, unit.seconds(index)?),
                (Some(time), None) => Entry::Number(time.value),
            });
            Ok(())
        })?;
        Ok(entries)
    }

    /// The same, but refuses an expression or a distribution whose numbers may be in the column's unit
    /// or in `ours`.
    pub fn entries_for_model(&self, role: Role, ours: Option<TimeUnit>) -> Result<Vec<Entry>> {
        let entries = self.entries(role)?;
        for index in (0..entries.len()).filter(|&index| entries[index] == Entry::Text) {
            self.check_text_has_units(index, role, ours)?;
        }
        Ok(entries)
    }

    fn check_text_has_units(&self, index: usize, role: Role, ours: Option<TimeUnit>) -> Result<()> {
        let cell = self.cell(index);
        let mut words = cell.split(|c: char| !c.is_alphanumeric() && c != '_');
        let is_number = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit());
        let is_bare = words.clone().any(|word| is_number(&word))
            && !words.any(|word| is_number(&word) && word.ends_with(char::is_alphabetic));
        let is_other =
            |ours: TimeUnit| self.stated_unit(role).is_some_and(|it| it != ours.seconds());
        ensure!(
            !is_bare || !ours.is_some_and(is_other),
            self.error(
                index,
                format!(
                    "the numbers in {} may be in the column's unit or in the model's; give them one, as \
                     in `90s`",
                    self.quoted(index)
                )
            )
        );
        Ok(())
    }

    /// Whether the column is meant to hold numbers: at least half of its filled cells do.
    pub fn is_numeric(&self) -> bool {
        self.mostly(|style, cell| style.number(cell) != Err(Problem::Unreadable))
    }

    /// Whether it has only digits, and some such as `007` or `1E5`, which a number would not give back.
    pub fn holds_codes(&self) -> bool {
        let is_digits = |cell: &str| cell.bytes().all(|byte| byte.is_ascii_digit() || byte == b'E');
        let is_lossy = |cell: &str| {
            cell.len() > 15 || cell.len() > 1 && cell.starts_with('0') || cell.contains('E')
        };
        self.sample().all(is_digits) && self.sample().any(is_lossy)
    }

    /// Whether at least half of its filled cells are durations, such as `90s` or `1:30:00`.
    pub fn holds_durations(&self) -> bool {
        self.mostly(|style, cell| {
            style.length(cell).is_ok_and(|time| time.kind != TimeKind::Number)
        })
    }

    /// Whether at least half of its filled cells are dates or times of day.
    pub fn holds_moments(&self) -> bool {
        self.mostly(|style, cell| match style.time(cell) {
            Ok(time) => matches!(time.kind, TimeKind::Clock | TimeKind::Timestamp),
            Err(problem) => problem == Problem::NeedsDateOrder,
        })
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

    /// Whether some of the sample pass the test, and at least half of it.
    fn mostly(&self, passes: impl Fn(&Style, &str) -> bool) -> bool {
        let style = Style { decimal: None, ..self.style() };
        let passed = self.sample().filter(|cell| passes(&style, cell)).count();
        passed > 0 && 2 * passed >= self.sample().count()
    }

    pub(super) fn place(&self) -> usize {
        self.table.contents.layout.columns[self.index]
    }

    pub(super) fn style(&self) -> Style {
        let settings = self.table.settings();
        Style { decimal: settings.decimal, dates: settings.dates, colons: self.colons() }
    }

    /// Reads each cell, and settles the column's style when a cell first depends on it. A gap is
    /// `None`.
    pub(super) fn read<T: Send>(
        &self,
        wanted: &'static str,
        parse: impl Fn(&Style, &str) -> Result<T, Problem> + Sync,
        mut take: impl FnMut(usize, Option<T>) -> Result<()>,
    ) -> Result<()> {
        // The first rows go alone, since a style that they settle spares all others a second try.
        const FIRST: usize = 64;
        const BATCH: usize = 1 << 16;
        let (mut style, raw, place) = (self.style(), &self.table.contents.raw, self.place());
        let stored = Style { decimal: Some(DecimalMark::Point), ..style };
        let attempt = |style: &Style, index: usize| {
            let row = self.table.rows[index] as usize;
            parse(
                if raw.stored(row, place).is_some() { &stored } else { style },
                raw.cell(row, place),
            )
        };
        let mut batch = Vec::new();
        let later = (FIRST..self.table.len()).step_by(BATCH).map(|start| (start, start + BATCH));
        for (start, end) in [(0, FIRST)].into_iter().chain(later) {
            let indexes = start..self.table.len().min(end);
            let in_parallel = indexes.clone().into_par_iter().with_min_len(BATCH / 16);
            in_parallel.map(|index| attempt(&style, index)).collect_into_vec(&mut batch);
            for (index, first_try) in indexes.zip(batch.drain(..)) {
                match first_try {
                    Ok(value) => take(index, Some(value))?,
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
    ) -> Result<Option<T>> {
        loop {
            match attempt(style, index) {
                Ok(value) => return Ok(Some(value)),
                Err(Problem::Unreadable) if self.gaps == Gaps::Unreadable => return Ok(None),
                Err(_) if self.gaps == Gaps::Empty && self.cell(index).is_empty() => {
                    return Ok(None);
                }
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

    fn decimal_mark(&self, index: usize) -> Result<DecimalMark> {
        self.shown_mark().ok_or_else(|| {
            let meanings = "written with a decimal mark or a thousands mark";
            self.ambiguous(index, meanings, ["decimal", "point", "comma"])
        })
    }

    fn date_order(&self, index: usize) -> Result<DateOrder> {
        // No country that writes 03.04.2026 puts the month first.
        let dotted = self.cell(index).trim_start_matches(char::is_numeric).starts_with('.');
        let shown = self.shown_order();
        shown.or(dotted.then_some(DateOrder::Dmy)).ok_or_else(|| {
            self.ambiguous(index, "day first or month first", ["dates", "dmy", "mdy"])
        })
    }

    pub(super) fn ambiguous(
        &self,
        index: usize,
        meanings: &str,
        [key, one, other]: [&str; 3],
    ) -> Error {
        let (cell, advice) = (self.quoted(index), self.table.settings().ask(key, one, other));
        self.error(index, format!("{cell} may be {meanings}; {advice}"))
    }

    pub fn unreadable(&self, index: usize, wanted: &str) -> Error {
        let (cell, settings) = (self.cell(index), self.table.settings());
        let leave_out = settings.spell("where", &format!("{}!={cell}", self.name()));
        let quoted = self.quoted(index);
        let problem = if cell.contains(char::REPLACEMENT_CHARACTER) {
            format!("{quoted} is unreadable, as {}", self.table.encoding_advice())
        } else if cell.is_empty() {
            let fill = settings.spell("fill", self.name());
            format!(
                "the cell is empty; fill it in, or leave out such rows with {leave_out}, or add \
                 {fill} if it stands for the value above"
            )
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
