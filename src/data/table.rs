//! A file's table: how it is read, and its columns by name.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};

use super::habits::Habits;
use super::key::bare;
use super::layout::Layout;
use super::raw::{MOST_BYTES, RawTable, SAMPLE_ROWS, TOO_LARGE};
use super::{Column, Settings, delimited, workbook};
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
    file: String,
    names: Vec<String>,
    settings: Settings,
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
            let raw = if is_workbook {
                workbook::read(&bytes, settings)?
            } else {
                delimited::read(bytes, settings)?
            };
            Layout::find(&raw, settings).map(|layout| (raw, layout))
        };
        let (raw, layout) = read().with_context(|| format!("cannot read `{file}`"))?;
        let name = |(number, &column): (usize, &usize)| {
            let words = layout.header.map_or("", |row| raw.cell(row, column)).split_whitespace();
            let name = words.collect::<Vec<_>>().join(" ");
            if name.is_empty() { number.to_string() } else { name }
        };
        let names = (1..).zip(&layout.columns).map(name).collect();
        let rows = layout.rows.clone().map(|row| row as u32).collect();
        let habits = layout.columns.iter().map(|_| Habits::default()).collect();
        let contents =
            Contents { habits, raw, layout, names, file: file.into(), settings: settings.clone() };
        Ok(Self { contents: Arc::new(contents), rows })
    }

    pub fn file(&self) -> &str {
        &self.contents.file
    }

    pub fn settings(&self) -> &Settings {
        &self.contents.settings
    }

    /// What the user should be told: the rows that were taken as a title, units or totals.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        self.contents.layout.notes.iter().map(|note| format!("in `{}`, {note}", self.file()))
    }

    pub fn has_header(&self) -> bool {
        self.contents.layout.header.is_some()
    }

    /// A column with no name goes by its number.
    pub fn names(&self) -> &[String] {
        &self.contents.names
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
        (0..self.names().len()).map(|index| Column { table: self, index })
    }

    /// The column with this name: exactly; or but for case, spaces and punctuation; or but for a
    /// unit in brackets.
    pub fn find(&self, name: &str) -> Result<Option<Column<'_>>> {
        let without_unit = |name: &str| bare(name.split(['(', '[', '（']).next().unwrap_or(name));
        let spellings: [&dyn Fn(&str) -> bool; 3] = [
            &|header| header == name,
            &|header| bare(header) == bare(name) && !bare(name).is_empty(),
            &|header| without_unit(header) == bare(name) && !bare(name).is_empty(),
        ];
        for matches in spellings {
            match self.columns().filter(|column| matches(column.name())).collect::<Vec<_>>()[..] {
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
        let numbered = || self.columns().nth(name.trim().parse::<usize>().ok()?.checked_sub(1)?);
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
        } else if let Some(row) = (0..raw.len().min(SAMPLE_ROWS)).find(holds_name) {
            let number = raw.number(row);
            format!("if row {number} holds the names, add {}", header(number))
        } else if self.has_header() {
            text::suggestion(name, self.names())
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
        match (name, self.names()) {
            (Some(name), _) => self.column(name),
            (None, [_]) => Ok(Column { table: self, index: 0 }),
            (None, names) => bail!(
                "`{}` has the columns {}; choose one, as in {}",
                self.file(),
                text::list(names, "and"),
                self.settings().spell(key, &names[names.len() - 1])
            ),
        }
    }

    pub(super) fn encoding_advice(&self) -> String {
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
