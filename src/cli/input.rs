//! The flags of commands that read a table.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::terminal::{remark, remark_notes};
use crate::data::{Colons, Condition, DateOrder, DecimalMark, Epoch, Settings, Table};
use crate::text::printable;
use crate::units::TimeUnit;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading the file")]
pub struct ReadingFlags {
    /// The order in dates such as 03/04/2026
    #[arg(long, ignore_case = true, value_name = "ORDER")]
    dates: Option<DateOrder>,
    /// The decimal mark in numbers such as 1,234
    #[arg(long, ignore_case = true, value_name = "MARK")]
    decimal: Option<DecimalMark>,
    /// The meaning of cells such as 12:30
    #[arg(long, ignore_case = true, value_name = "PARTS")]
    colons: Option<Colons>,
    /// What times that are plain numbers count from, if they stand for dates
    #[arg(long, ignore_case = true)]
    epoch: Option<Epoch>,
    /// What separates cells: comma, semicolon, tab, pipe, space, or any one character
    #[arg(long)]
    separator: Option<String>,
    /// The row that holds the column names, or `none`
    #[arg(long, value_name = "ROW")]
    header: Option<String>,
    /// A workbook's sheet, by name or number
    #[arg(long)]
    sheet: Option<String>,
    /// The encoding of text that is not UTF-8, such as windows-1252
    #[arg(long)]
    encoding: Option<String>,
    /// A column whose empty cells stand for the value above, or `none`; repeatable
    #[arg(long, value_name = "COLUMN")]
    fill: Vec<String>,
    /// A column to leave out; repeatable
    #[arg(long, value_name = "COLUMN")]
    ignore: Vec<String>,
    /// A new name for a column; repeatable
    #[arg(long, value_name = "OLD=NEW")]
    rename: Vec<String>,
}

impl ReadingFlags {
    pub fn read(&self, path: &Path, is_design: bool) -> Result<Table> {
        let Self { dates, decimal, colons, epoch, .. } = *self;
        let mut settings =
            Settings { dates, decimal, colons, epoch, is_design, ..Settings::default() };
        for (key, values) in [
            ("separator", self.separator.as_slice()),
            ("header", self.header.as_slice()),
            ("sheet", self.sheet.as_slice()),
            ("encoding", self.encoding.as_slice()),
            ("fill", &self.fill),
            ("ignore", &self.ignore),
            ("rename", &self.rename),
        ] {
            values.iter().try_for_each(|value| settings.set(key, value))?;
        }
        Table::read(path, &settings)
    }
}

/// Passes on what was made of a table, once the user knows what was assumed on the way. That may
/// explain an error too.
pub fn noting<T>(table: &Table, made: Result<T>) -> Result<T> {
    remark_notes(table.notes())?;
    made
}

#[derive(clap::Args)]
pub struct Input {
    /// A CSV, TSV, plain list or xlsx file; `-` is standard input
    pub file: PathBuf,
    /// Keep only the rows with COLUMN=VALUE, or COLUMN!=VALUE; repeatable
    #[arg(long = "where", value_name = "CONDITION")]
    conditions: Vec<Condition>,
    /// Give a result for each value in this column, or for each combination in several
    #[arg(long, value_name = "COLUMNS")]
    by: Vec<String>,
    /// The column of dates, where the times have only the time of day; for --start and --end, two
    #[arg(long, value_name = "COLUMN")]
    pub date: Option<String>,
    #[command(flatten)]
    reading: ReadingFlags,
}

/// The rows with one combination of the values of `--by`, or else all of them.
pub struct Group {
    pub name: Option<String>,
    pub table: Table,
}

impl Input {
    /// All of the file's rows.
    pub fn table(&self) -> Result<Table> {
        self.reading.read(&self.file, false)
    }

    pub fn kept(&self, table: &Table) -> Result<Table> {
        table.clone().filtered(&self.conditions)
    }

    /// The rows that are not kept, but for those that a condition on one of the columns rules out.
    pub fn others(&self, table: &Table, kept: &Table, columns: &[usize]) -> Option<Table> {
        let is_on_them =
            |it: &&Condition| table.column(&it.column).is_ok_and(|it| columns.contains(&it.index));
        let conditions: Vec<_> = self.conditions.iter().filter(is_on_them).cloned().collect();
        (kept.len() < table.len())
            .then(|| table.clone().filtered(&conditions).ok()?.without(kept))?
    }

    pub fn groups(&self, table: &Table) -> Result<Vec<Group>> {
        if self.by.is_empty() {
            return Ok(vec![Group { name: None, table: table.clone() }]);
        }
        let group =
            |(values, table): (Vec<String>, _)| Group { name: Some(values.join("/")), table };
        Ok(table.groups(&table.listed_columns(&self.by)?)?.into_iter().map(group).collect())
    }
}

/// How a command prints a value to paste.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    Toml,
    Csv,
    Json,
}

impl Format {
    /// The default: a table on a terminal.
    pub fn or_in_a_pipe(piped: Self) -> Self {
        if std::io::stdout().is_terminal() { Self::Table } else { piped }
    }
}

impl Group {
    /// A message, with the group that it is about.
    pub fn about(&self, message: impl std::fmt::Display) -> String {
        self.name.as_ref().map_or(message.to_string(), |name| format!("`{name}`: {message}"))
    }

    pub fn remarks(&self, notes: &[String], cautions: &[String]) -> std::io::Result<()> {
        remark_notes(notes.iter().map(|note| self.about(note)))?;
        cautions.iter().try_for_each(|caution| remark("caution", &self.about(caution)))
    }
}

pub fn time_unit(name: &str) -> Result<TimeUnit, &'static str> {
    TimeUnit::named(&name.to_lowercase()).ok_or("use `s`, `min`, `h` or `d`")
}

/// Users' text as a key in TOML.
pub fn toml_key(name: &str) -> String {
    // With no control characters left, a JSON string is one.
    serde_json::json!(printable(name)).to_string()
}
