//! A file's table: how it is read, and its columns by name.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::cell::key::{bare, composed};
use super::file::layout::{Heading, Layout};
use super::file::raw::{MOST_BYTES, RawTable, SAMPLE_ROWS, TOO_LARGE};
use super::file::{delimited, workbook};
use super::fill::Merge;
use super::habits::Habits;
use super::{Column, Settings, fill, without_unit};
use crate::text;

/// Some of a file's rows, and never none. Filtered tables share the file's cells.
#[derive(Clone, Debug)]
pub struct Table {
    pub(super) contents: Arc<Contents>,
    /// Rows of the raw table.
    pub(super) rows: Vec<u32>,
}

#[derive(Debug)]
pub(super) struct Contents {
    pub raw: RawTable,
    pub layout: Layout,
    /// For each column.
    pub habits: Vec<Habits>,
    pub headings: Vec<Heading>,
    names: Vec<String>,
    /// The columns that are not ignored.
    kept: Vec<usize>,
    file: String,
    settings: Settings,
    is_garbled: OnceLock<bool>,
    /// What was assumed in reading the columns so far.
    notes: Mutex<Vec<String>>,
}

impl Contents {
    /// The cells above the header.
    pub fn titles(&self) -> impl Iterator<Item = &str> {
        (0..self.layout.header.start).flat_map(|row| self.raw.filled(row))
    }
}

impl Table {
    /// `-` is standard input.
    pub fn read(path: &Path, settings: &Settings) -> Result<Self> {
        let is_stdin = path == Path::new("-");
        let file = if is_stdin { "standard input".into() } else { path.display().to_string() };
        let bytes = if is_stdin { read_limited(io::stdin(), 0) } else { read_file(path) };
        let bytes = bytes.map_err(|error| anyhow!("cannot read `{file}`: {error}"))?;
        Self::from_bytes(&file, bytes, settings)
    }

    /// `file` is what messages call it. The format is known from the bytes.
    pub fn from_bytes(file: &str, bytes: Vec<u8>, settings: &Settings) -> Result<Self> {
        let read = || {
            let is_workbook = workbook::is_workbook(&bytes);
            if let (false, Some(sheet)) = (is_workbook, &settings.sheet) {
                bail!("it is not a workbook, so drop {}", settings.spell("sheet", sheet));
            }
            let (raw, merges) = if is_workbook {
                workbook::read(&bytes, settings)?
            } else {
                (delimited::read(bytes, settings)?, Vec::new())
            };
            let mut layout = Layout::find(&raw, settings)?;
            let is_tall = |it: &&Merge| {
                it.rows.start() < it.rows.end() && *it.rows.start() >= raw.number(layout.rows.start)
            };
            if let Some(Merge { rows, .. }) =
                merges.iter().filter(is_tall).min_by_key(|it| it.rows.start())
            {
                let (first, last) = (rows.start(), rows.end());
                layout.notes.push(format!("a merged cell, such as that in rows {first} to {last}, counts in each of its rows"));
            }
            Ok((if merges.is_empty() { raw } else { fill::merged(&raw, &layout, merges)? }, layout))
        };
        let (raw, layout) = read().with_context(|| format!("cannot read `{file}`"))?;
        let headings = layout.headings(&raw);
        let name = |(number, Heading { written, .. }): (usize, &Heading)| {
            if written.is_empty() { number.to_string() } else { written.clone() }
        };
        let mut rows: Vec<_> = layout.rows.clone().map(|row| row as u32).collect();
        if !layout.subtotals.is_empty() {
            rows.retain(|&row| layout.subtotals.binary_search(&(row as usize)).is_err());
        }
        let contents = Contents {
            habits: headings.iter().map(|_| Habits::default()).collect(),
            names: (1..).zip(&headings).map(name).collect(),
            kept: (0..headings.len()).collect(),
            file: file.into(),
            settings: settings.clone(),
            is_garbled: OnceLock::new(),
            notes: Mutex::new(layout.notes.clone()),
            headings,
            raw,
            layout,
        };
        Self { contents: Arc::new(contents), rows }.rearranged(settings)
    }

    /// Ignores, renames and fills columns. A renamed one may be filled by either name.
    fn rearranged(mut self, settings: &Settings) -> Result<Self> {
        let index = |table: &Self, name: &String| table.column(name).map(|column| column.index);
        let ignored = settings.ignore.iter().map(|name| index(&self, name));
        let ignored = ignored.collect::<Result<Vec<_>>>()?;
        let renamed = settings.rename.iter().map(|(old, new)| Ok((index(&self, old)?, new)));
        let renamed = renamed.collect::<Result<Vec<_>>>()?;
        let place = |name: &String| {
            let by_new_name = renamed.iter().find(|(_, new)| *new == name).map(|(index, _)| *index);
            Ok(self.contents.layout.columns[by_new_name.map_or_else(|| index(&self, name), Ok)?])
        };
        let filled = settings.fill.iter().map(place).collect::<Result<Vec<_>>>()?;

        let contents = Arc::get_mut(&mut self.contents).expect("a new table is not shared");
        contents.kept.retain(|index| !ignored.contains(index));
        ensure!(!contents.kept.is_empty(), "every column of `{}` is ignored", contents.file);
        renamed.into_iter().for_each(|(index, new)| contents.names[index] = composed(new));
        if !filled.is_empty() {
            contents.raw = fill::downward(&contents.raw, &contents.layout, &filled)?;
        }
        Ok(self)
    }

    pub fn file(&self) -> &str {
        &self.contents.file
    }

    pub fn settings(&self) -> &Settings {
        &self.contents.settings
    }

    /// What the user should be told, once the columns have been read: the rows that were taken as a
    /// title, units or totals, and whatever else was assumed.
    pub fn notes(&self) -> Vec<String> {
        let notes = self.contents.notes.lock().unwrap_or_else(PoisonError::into_inner);
        notes.iter().map(|note| format!("in `{}`, {note}", self.file())).collect()
    }

    pub fn note(&self, note: String) {
        let mut notes = self.contents.notes.lock().unwrap_or_else(PoisonError::into_inner);
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    pub fn has_header(&self) -> bool {
        !self.contents.layout.header.is_empty()
    }

    /// Whether some of its text could not be decoded.
    pub fn is_garbled(&self) -> bool {
        *self.contents.is_garbled.get_or_init(|| self.contents.raw.is_garbled())
    }

    /// Of all the file's columns, ignored ones too. A column with no name goes by its number.
    pub fn names(&self) -> &[String] {
        &self.contents.names
    }

    /// These of its rows, in this order.
    pub fn picked(&self, indexes: impl IntoIterator<Item = usize>) -> Self {
        let rows = indexes.into_iter().map(|index| self.rows[index]).collect();
        Self { contents: self.contents.clone(), rows }
    }

    #[expect(clippy::len_without_is_empty, reason = "a table is never empty")]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// The number by which an editor or a spreadsheet shows the row `index`.
    pub fn row_number(&self, index: usize) -> u32 {
        self.contents.raw.number(self.rows[index] as usize)
    }

    pub fn columns(&self) -> impl Iterator<Item = Column<'_>> {
        self.contents.kept.iter().map(|&index| self.column_at(index))
    }

    /// The column with this [`Column::index`].
    pub fn column_at(&self, index: usize) -> Column<'_> {
        Column::new(self, index)
    }

    /// The column with this name: exactly; or but for case, spaces and punctuation; or but for a
    /// unit in brackets; or with its group's before it.
    pub fn find(&self, name: &str) -> Result<Option<Column<'_>>> {
        let wanted = bare(name);
        let is_alike = |header: &str| bare(header) == wanted && !wanted.is_empty();
        let spellings: [&dyn Fn(&Column) -> bool; 4] = [
            &|column| column.name() == name,
            &|column| is_alike(column.name()),
            &|column| is_alike(without_unit(column.name())),
            &|column| {
                let group = &column.heading().group;
                is_alike(&[group, column.name()].map(without_unit).concat())
                    || !group.is_empty() && column.name().starts_with(group) && is_alike(group)
            },
        ];
        for matches in spellings {
            match self.columns().filter(matches).collect::<Vec<_>>()[..] {
                [] => {}
                [column] => return Ok(Some(column)),
                [one, other, ..] => bail!(
                    "in `{}`, columns {} and {} both go by `{name}`; use the number of one",
                    self.file(),
                    one.index + 1,
                    other.index + 1
                ),
            }
        }
        Ok(None)
    }

    /// A column by its name, or else by its number from 1.
    pub fn column(&self, name: &str) -> Result<Column<'_>> {
        let numbered = || self.columns().find(|column| name.trim().parse() == Ok(column.index + 1));
        self.find(name)?.or_else(numbered).ok_or_else(|| {
            anyhow!("`{}` has no column `{name}`; {}", self.file(), self.column_advice(name))
        })
    }

    fn column_advice(&self, name: &str) -> String {
        let raw = &self.contents.raw;
        let holds_name = |&row: &usize| raw.filled(row).any(|cell| bare(cell) == bare(name));
        let header = |number: u32| self.settings().spell("header", &number.to_string());
        if self.names().concat().contains(char::REPLACEMENT_CHARACTER) {
            self.encoding_advice()
        } else if let Some(row) = (0..raw.len().min(SAMPLE_ROWS))
            .filter(|row| !self.contents.layout.header.contains(row))
            .find(holds_name)
        {
            let number = raw.number(row);
            format!("if row {number} holds the names, add {}", header(number))
        } else if self.has_header() {
            text::suggestion(name, self.columns().map(|column| column.name()))
        } else {
            format!(
                "no header was found, so use a number from 1 to {}, or name the header's row, as \
                 in {}",
                self.names().len(),
                header(1)
            )
        }
    }

    /// The named column, or else the only one. `key` is the setting that names it.
    pub fn column_or_only(&self, name: Option<&str>, key: &str) -> Result<Column<'_>> {
        match (name, &self.columns().map(|column| column.name()).collect::<Vec<_>>()[..]) {
            (Some(name), _) => self.column(name),
            (None, [_]) => Ok(self.column_at(self.contents.kept[0])),
            (None, names) => bail!(
                "`{}` has the columns {}; choose one, as in {}",
                self.file(),
                text::list(names, "and"),
                self.settings().spell(key, {
                    let of_times = self.columns().find(|it| key == "time" && it.holds_moments());
                    of_times.map_or(names[names.len() - 1], |column| column.name())
                })
            ),
        }
    }

    pub fn encoding_advice(&self) -> String {
        let setting = self.settings().spell("encoding", "windows-1252");
        format!("the file is not UTF-8; save it as UTF-8, or name its encoding, as in {setting}")
    }
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    read_limited(file, size)
}

fn read_limited(input: impl Read, known_size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if known_size <= MOST_BYTES as u64 {
        bytes.reserve(known_size as usize);
        if input.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes)? <= MOST_BYTES {
            return Ok(bytes);
        }
    }
    Err(io::Error::other(TOO_LARGE))
}
