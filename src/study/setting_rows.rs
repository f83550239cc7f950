//! A design: a table with a column for each setting, and a row for each scenario.

use anyhow::{Result, ensure};

use crate::data::{
    Colons, Column, Entry, Role, Stored, Table, TimeKind, bare, day_and_minute, without_unit,
};
use crate::expr::length_of_time;
use crate::load::{ModelFile, last_key, takes_text};
use crate::text;
use crate::units::TimeUnit;

const REMARKS: [&str; 7] =
    ["remark", "remarks", "comment", "comments", "note", "notes", "description"];

#[derive(Clone, Debug, Default)]
pub struct SettingRows {
    pub names: Vec<String>,
    /// Each row's own name, if it has one, and its values. An empty value changes nothing.
    pub rows: Vec<(Option<String>, Vec<String>)>,
}

impl SettingRows {
    /// A column called `scenario` names the rows, and every other is a setting.
    pub fn of(table: &Table, model: &ModelFile) -> Result<Self> {
        ensure!(
            table.has_header(),
            "`{}` needs a first row that names the settings, such as `buffer,drill.servers`",
            table.file()
        );
        let labels = table.find("scenario")?;
        let label =
            |row| labels.map(|it| it.cell(row).to_owned()).filter(|label| !label.is_empty());
        let mut rows = Self {
            names: Vec::new(),
            rows: (0..table.len()).map(|row| (label(row), Vec::new())).collect(),
        };
        for column in
            table.columns().filter(|it| labels.is_none_or(|labels| labels.index != it.index))
        {
            if column.holds_units(Role::Any)
                && !column.name().contains('.')
                && !model.has_param(column.name())
            {
                continue;
            }
            let is_quoted = column.name().contains(['"', '\'']);
            let name = model.spelling_of(if is_quoted {
                column.name()
            } else {
                without_unit(column.name())
            });
            if REMARKS.contains(&bare(&name).as_str()) && !model.has_param(&name) {
                table.note(format!("column `{}` is taken as remarks", column.name()));
                continue;
            }
            let below_value =
                |&row: &usize| column.cell(row).is_empty() && !column.cell(row - 1).is_empty();
            if let (Some(row), false) =
                ((1..table.len()).find(below_value), table.settings().keeps_empty)
            {
                table.note(format!(
                    "an empty cell, such as that in row {} of `{}`, leaves the model's own value; if it \
                     stands for the value above, add {}",
                    table.row_number(row),
                    column.name(),
                    table.settings().spell("fill", column.name())
                ));
            }
            let values = values(column, &name, model)?;
            rows.rows.iter_mut().zip(values).for_each(|(row, value)| row.1.push(value));
            rows.names.push(name);
        }
        Ok(rows)
    }
}

/// Each as `--set` would have it.
fn values(column: Column, setting: &str, model: &ModelFile) -> Result<Vec<String>> {
    let texts = column.texts()?;
    if takes_text(setting) {
        // A column of whole numbers with a gap in it is often saved with decimals.
        let whole = |text: &&str| {
            text.strip_suffix(".0").filter(|it| it.parse::<u64>().is_ok()).map(String::from)
        };
        return Ok(texts.iter().map(|text| whole(text).unwrap_or(text.to_string())).collect());
    }
    if are_clock_times(column, setting, model)? {
        let value = |(row, text): (usize, &str)| {
            on_24_hours(column, row)
                .filter(|_| day_and_minute(text).is_none())
                .unwrap_or(text.into())
        };
        return Ok(texts.into_iter().enumerate().map(value).collect());
    }
    let value = |(text, entry): (&str, Entry)| match entry {
        Entry::Number(number) => text::exact(number),
        // A model can read `30min` as it is, and `30 m` may be metres.
        Entry::Length(..)
            if is_model_duration(text) || text.matches(char::is_alphabetic).eq(["m"]) =>
        {
            text.to_owned()
        }
        Entry::Length(length, seconds) => duration(length, seconds),
        _ if ["true", "false"].contains(&text.to_lowercase().as_str()) => text.to_lowercase(),
        _ => text.to_owned(),
    };
    let entries = column.entries_for_model(Role::Any, model.time_unit())?;
    Ok(texts.into_iter().zip(entries).map(value).collect())
}

fn is_model_duration(text: &str) -> bool {
    length_of_time(text, None).is_none() && length_of_time(text, Some(TimeUnit::Second)).is_some()
}

/// In the largest unit in which it is 1 or more and has two decimals at most, unless it has its own.
fn duration(length: f64, seconds: f64) -> String {
    let suits = |unit: &TimeUnit| {
        let count = unit.count(length, seconds);
        count >= 1.0 && (count * 100.0).round() / 100.0 == count
    };
    let own = TimeUnit::of_seconds(seconds).filter(|&unit| unit != TimeUnit::Second);
    let unit = own.or([TimeUnit::Hour, TimeUnit::Minute].into_iter().find(suits));
    let unit = unit.unwrap_or(TimeUnit::Second);
    format!("{}{}", text::exact(unit.count(length, seconds)), unit.name())
}

/// Whether cells such as `17:00` are times of day, for a setting that takes those.
fn are_clock_times(column: Column, setting: &str, model: &ModelFile) -> Result<bool> {
    let rows = || (0..column.table().len()).filter(|&row| column.cell(row).contains(':'));
    let is_length = |row| {
        let hours = column.cell(row).split(':').next().and_then(|hours| hours.parse::<u32>().ok());
        column.stored(row) == Some(Stored::Duration) || hours > Some(24)
    };
    if setting == "run.start" {
        return Ok(true);
    } else if !matches!(last_key(setting), "until" | "warmup" | "start" | "stop")
        || rows().next().is_none()
        || rows().any(is_length)
    {
        return Ok(false);
    }
    // A model writes `06:00`. A spreadsheet saves its durations as `6:00` or `06:00:00`, and takes
    // one that is typed so for a time of day.
    let start = model.minute_of_start();
    let is_doubtful = |row| match (column.cell(row), column.stored(row)) {
        _ if start == 0 => false,
        (cell, Some(_)) => day_and_minute(cell).is_none_or(|(_, minute)| minute <= start),
        (cell, None) => !cell.contains(char::is_alphabetic) && cell.len() != 5,
    };
    match column.colons() {
        Some(colons) => Ok(colons == Colons::Clock),
        None if rows().any(is_doubtful) => Err(column.clock_or_length()),
        None => Ok(true),
    }
}

/// Such as `17:00` for `5:00 PM`.
fn on_24_hours(column: Column, row: usize) -> Option<String> {
    let table = column.table().picked([row]);
    let times = table.column_at(column.index).times().ok()?;
    let minutes = times.values[0] / 60.0;
    let is_today = times.kind == TimeKind::Clock && minutes <= 1440.0 && minutes.fract() == 0.0;
    is_today.then(|| format!("{:02}:{:02}", minutes as u32 / 60, minutes as u32 % 60))
}
