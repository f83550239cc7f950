//! The flags of commands that read a table.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::terminal::{remark, remark_notes};
use crate::data::{Colons, Condition, DateOrder, DecimalMark, Epoch, Settings, Table};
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
    /// The meaning of durations such as 12:30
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
}

impl ReadingFlags {
    /// Also tells the user of the rows that are not data.
    pub fn read(&self, path: &Path) -> Result<Table> {
        let Self { dates, decimal, colons, epoch, .. } = *self;
        let mut settings = Settings { dates, decimal, colons, epoch, ..Settings::default() };
        for (key, value) in [
            ("separator", &self.separator),
            ("header", &self.header),
            ("sheet", &self.sheet),
            ("encoding", &self.encoding),
        ] {
            value.iter().try_for_each(|value| settings.set(key, value))?;
        }
        let table = Table::read(path, &settings)?;
        remark_notes(table.notes())?;
        Ok(table)
    }
}

#[derive(clap::Args)]
pub struct Input {
    /// A CSV, TSV, plain list or xlsx file; `-` is standard input
    pub file: PathBuf,
    /// Keep only the rows with COLUMN=VALUE, or COLUMN!=VALUE; repeatable
    #[arg(long = "where", value_name = "CONDITION")]
    conditions: Vec<Condition>,
    /// Give a result for each value in this column
    #[arg(long, value_name = "COLUMN")]
    by: Option<String>,
    #[command(flatten)]
    reading: ReadingFlags,
}

/// The rows with one value of `--by`, or else all of them.
pub struct Group {
    pub name: Option<String>,
    pub table: Table,
}

impl Input {
    pub fn groups(&self) -> Result<Vec<Group>> {
        let table = self.reading.read(&self.file)?.filtered(&self.conditions)?;
        let Some(by) = &self.by else { return Ok(vec![Group { name: None, table }]) };
        Ok(table
            .groups(by)?
            .into_iter()
            .map(|(name, table)| Group { name: Some(name), table })
            .collect())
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
