//! Text files: CSV, TSV and plain lists.

use std::borrow::Cow;

use anyhow::{Result, bail, ensure};

use super::raw::{RawTable, SAMPLE_ROWS, commonest};
use super::time::is_value;
use super::{DecimalMark, Settings};

/// As a separator, this never occurs within a line.
const WHOLE_LINES: u8 = b'\n';

pub fn read(bytes: Vec<u8>, settings: &Settings) -> Result<RawTable> {
    let mut text = match settings.encoding.unwrap_or(encoding_rs::UTF_8).decode(&bytes).0 {
        Cow::Owned(text) => text,
        Cow::Borrowed(_) => String::from_utf8(bytes)?,
    };
    ensure!(
        text.bytes().take(1000).filter(|&byte| byte == 0).count() < text.len().min(1000) / 8 + 2,
        "it is not CSV, TSV, a list or xlsx; if it is UTF-16 text, add {}",
        settings.spell("encoding", "utf-16le")
    );
    let is_bare = |at: usize| text.as_bytes().get(at + 1) != Some(&b'\n');
    if memchr::memchr_iter(b'\r', text.as_bytes()).any(is_bare) {
        // Rows are numbered by LF alone.
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    let separator = settings.separator.or(take_declared_separator(&mut text));
    let separator = separator.map_or_else(|| find_separator(&text, settings), Ok)?;
    let raw = split(Cow::Owned(text), separator, usize::MAX)?;
    let is_list = raw.len() == 1 && raw.filled(0).count() > 4 && raw.filled(0).all(is_value);
    if is_list && settings.header.is_none() { raw.first_row_as_column() } else { Ok(raw) }
}

/// Excel's `sep=;` line. Its line end stays, so that rows keep their numbers.
fn take_declared_separator(text: &mut String) -> Option<u8> {
    let line = text.trim_start_matches('\u{feff}');
    let &[b's', b'e', b'p', b'=', separator, b'\r' | b'\n', ..] = line.as_bytes() else {
        return None;
    };
    text.drain(..text.len() - line.len() + 5);
    Some(separator)
}

fn split(text: Cow<str>, separator: u8, most_rows: usize) -> Result<RawTable> {
    if separator != b' ' && memchr::memchr(b'"', text.as_bytes()).is_none() {
        return Ok(RawTable::of_plain_text(text.into_owned(), separator, most_rows));
    }
    let text = text.trim_start_matches('\u{feff}');
    let mut raw = RawTable::new(Some(separator));
    if matches!(separator, WHOLE_LINES | b' ') {
        for (number, line) in (1..).zip(text.lines()) {
            match separator {
                WHOLE_LINES => raw.push(unquoted(line)),
                _ => line.split_whitespace().for_each(|cell| raw.push(unquoted(cell))),
            }
            raw.end_row(number)?;
            if raw.len() == most_rows {
                break;
            }
        }
        return Ok(raw);
    }
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator);
    let mut reader = builder.from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    while raw.len() < most_rows {
        let before = reader.position().clone();
        if !reader.read_record(&mut record)? {
            break;
        }
        let written = &text.as_bytes()[before.byte() as usize..reader.position().byte() as usize];
        let empty_lines = written
            .iter()
            .take_while(|byte| b"\r\n".contains(byte))
            .filter(|&&byte| byte == b'\n')
            .count() as u64;
        let number = before.line() + empty_lines;
        let several_lines = reader.position().line() > number + u64::from(written.ends_with(b"\n"));
        ensure!(
            !several_lines || written.iter().filter(|&&byte| byte == b'"').count() % 2 == 0,
            "row {number} opens a quotation mark that is never closed; close or remove it"
        );
        for cell in &record {
            // After `, ` the quotes are left to us.
            raw.push(if cell.starts_with(' ') { unquoted(cell) } else { cell });
        }
        raw.end_row(number as u32)?;
    }
    Ok(raw)
}

fn unquoted(cell: &str) -> &str {
    cell.trim().strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell)
}

/// The separator that cuts most of the first rows into equally many cells. A general sniffer
/// would not do: it must guess where `12,5` may be one number or two.
fn find_separator(text: &str, settings: &Settings) -> Result<u8> {
    let text = &text[..text.floor_char_boundary(1 << 18)];
    let rows_alike = |separator: u8| {
        // A separator that trips over the quotes is reported when the whole file is split.
        let Ok(raw) = split(text.into(), separator, SAMPLE_ROWS) else {
            let lines = text.lines().take(SAMPLE_ROWS);
            return lines.filter(|line| line.as_bytes().contains(&separator)).count() / 2;
        };
        let widths = || (0..raw.len()).map(|row| raw.width(row));
        let first_split = widths().position(|width| width > 1).unwrap_or(0);
        let (width, rows) = commonest(widths().skip(first_split));
        if width > 1 { rows } else { 0 }
    };
    // The last of equals wins, and commas are the likeliest to be part of a value.
    let scores = [b',', b'|', b';', b'\t'].map(|separator| (rows_alike(separator), separator));
    let (rows, best) = scores.into_iter().max_by_key(|score| score.0).unwrap_or_default();
    if rows > 0 && best != b',' {
        return Ok(best);
    }

    let lines = split(text.into(), WHOLE_LINES, SAMPLE_ROWS)?;
    let lines: Vec<&str> = (0..lines.len()).map(|row| lines.cell(row, 0)).collect();
    let first_value = lines.iter().position(|line| is_value(line)).unwrap_or(lines.len());
    let (above, below) = lines.split_at(first_value);
    let values: Vec<&str> = below.iter().copied().filter(|line| is_value(line)).collect();
    let several_values = |line: &&str| line.contains(' ') && line.split_whitespace().all(is_value);
    let in_columns = below.iter().any(|line| !is_value(line) && line.contains(','));
    if values.is_empty() || in_columns && values.len() < below.len() * 9 / 10 {
        let spaced = rows == 0 && lines.last().is_some_and(several_values);
        return Ok(if spaced { b' ' } else { b',' });
    }
    // Nearly every line reads as one value, whose commas may yet be separators.
    let Some(example) = values.iter().find(|line| line.contains(',')) else {
        return Ok(WHOLE_LINES);
    };
    let whole = match above.last() {
        _ if rows == 0 => true,
        _ if settings.decimal == Some(DecimalMark::Comma) && !in_columns => true,
        Some(header) => !header.contains(','),
        None if in_columns => false,
        None if values.iter().any(|line| !line.contains(',')) => true,
        None => bail!(
            "`{example}` may be one value or two; add {} for one, or {} for two",
            settings.spell("decimal", "comma"),
            settings.spell("separator", "comma")
        ),
    };
    Ok(if whole { WHOLE_LINES } else { b',' })
}
