//! Excel workbooks. Dates and times become the text that a CSV file would hold.

use std::io::Cursor;

use anyhow::{Result, anyhow, bail, ensure};
use calamine::{
    DataRef, Dimensions, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx, XlsxError,
};
use jiff::civil::DateTime;
use jiff::fmt::temporal::DateTimePrinter;

use super::raw::{RawTable, SAMPLE_ROWS, Stored};
use crate::data::Settings;
use crate::data::cell::time::is_value;
use crate::data::fill::Merge;
use crate::text;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

pub fn read(bytes: &[u8], settings: &Settings) -> Result<(RawTable, Vec<Merge>)> {
    let open = || Xlsx::new(Cursor::new(bytes)).map_err(unreadable);
    let mut workbook = open()?;
    let sheet = match &settings.sheet {
        Some(wanted) => named_sheet(&workbook.sheet_names(), wanted)?,
        None => only_data_sheet(&mut workbook, settings)?,
    };
    // Merged cells are listed after all the cells, which takes a pass of its own.
    let (raw, merges) = rayon::join(
        || read_sheet(&mut workbook, &sheet, usize::MAX),
        || open()?.merge_cells_by_sheet_name(&sheet).map_err(unreadable),
    );
    let merge = |Dimensions { start, end }| Merge {
        rows: start.0.saturating_add(1)..=end.0.saturating_add(1),
        columns: start.1 as usize..=end.1 as usize,
    };
    Ok((raw?, merges?.into_iter().map(merge).collect()))
}

fn unreadable(error: XlsxError) -> anyhow::Error {
    anyhow!("it cannot be opened as xlsx ({error}); save it as xlsx or CSV, with no password")
}

fn named_sheet(names: &[String], wanted: &str) -> Result<String> {
    let named =
        names.iter().find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase());
    let numbered = || names.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
    let missing = || anyhow!("it has no sheet `{wanted}`; {}", text::suggestion(wanted, names));
    named.or_else(numbered).cloned().ok_or_else(missing)
}

/// Passes over sheets that are hidden, empty or only notes.
fn only_data_sheet(workbook: &mut Workbook, settings: &Settings) -> Result<String> {
    let (mut with_values, mut with_text) = (Vec::new(), Vec::new());
    for sheet in workbook.sheets_metadata().to_vec() {
        if sheet.typ != SheetType::WorkSheet || sheet.visible != SheetVisible::Visible {
            continue;
        }
        let raw = read_sheet(workbook, &sheet.name, SAMPLE_ROWS)?;
        let rows = (0..raw.len()).filter(|&row| raw.filled(row).any(is_value)).count();
        if rows > 0 && 2 * rows >= raw.len() {
            with_values.push(sheet.name);
        } else if raw.len() > 0 {
            with_text.push(sheet.name);
        }
    }
    let mut sheets = if with_values.is_empty() { with_text } else { with_values };
    ensure!(!sheets.is_empty(), "it is empty");
    if sheets.len() > 1 {
        let example = settings.spell("sheet", &sheets[0]);
        bail!("the sheets {} hold data; choose one, as in {example}", text::list(&sheets, "and"));
    }
    Ok(sheets.remove(0))
}

/// Cell by cell: a range would take memory for the whole rectangle around a far, stray cell.
fn read_sheet(workbook: &mut Workbook, name: &str, most_rows: usize) -> Result<RawTable> {
    let mut cells = workbook.worksheet_cells_reader(name).map_err(unreadable)?;
    let mut raw = RawTable::new(None);
    let mut current = 0;
    while let Some(cell) = cells.next_cell().map_err(unreadable)? {
        let (row, column) = cell.get_position();
        if row != current {
            raw.end_row(current.saturating_add(1))?;
            current = row;
        }
        if raw.len() == most_rows {
            break;
        }
        if *cell.get_value() == DataRef::Empty {
            continue;
        }
        ensure!(
            (raw.pushed()..1 << 16).contains(&(column as usize)),
            "its cells are out of order; save it again"
        );
        (raw.pushed()..column as usize).for_each(|_| raw.push(""));
        match cell.get_value() {
            DataRef::Int(number) => push_number(&mut raw, *number as f64),
            DataRef::Float(number) => push_number(&mut raw, *number),
            DataRef::SharedString(text) => raw.push(text),
            DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
                raw.push(text)
            }
            DataRef::Bool(truth) => raw.push(&truth.to_string()),
            DataRef::DateTime(time) => push_time(&mut raw, time),
            DataRef::Error(error) => raw.push(&error.to_string()),
            DataRef::Empty => {}
        }
    }
    raw.end_row(current.saturating_add(1))?;
    Ok(raw)
}

fn push_number(raw: &mut RawTable, number: f64) {
    raw.push_stored(Stored::Number, ryu_js::Buffer::new().format(number));
}

fn push_time(raw: &mut RawTable, time: &ExcelDateTime) {
    const LAST_DAY: f64 = 2_958_465.0;
    let days = time.as_f64();
    if !(0.0..=LAST_DAY).contains(&days) {
        return raw.push(&format!("{days} d"));
    }
    // A time of day that has run past midnight is no date in January 1900.
    if time.is_duration() || days < 60.0 {
        let ms = (days * 86_400_000.0).round() as u64;
        let (hours, minutes, seconds) = (ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60);
        let text = format!("{hours:02}:{minutes:02}:{seconds:02}.{:03}", ms % 1000);
        let stored = if time.is_duration() { Stored::Duration } else { Stored::TimeOfDay };
        return raw.push_stored(stored, text.trim_end_matches(".000"));
    }
    let (year, month, day, hour, minute, second, ms) = time.to_ymd_hms_milli();
    let [month, day, hour, minute, second] = [month, day, hour, minute, second].map(|it| it as i8);
    match DateTime::new(year as i16, month, day, hour, minute, second, i32::from(ms) * 1_000_000) {
        Ok(moment) => raw.push(&DateTimePrinter::new().separator(b' ').datetime_to_string(&moment)),
        // Excel has a 29 February 1900.
        Err(_) => raw.push(&format!("{year}-{month}-{day}")),
    }
}
