//! Text files: CSV, TSV and plain lists.

use std::borrow::Cow;

use anyhow::{Result, ensure};
use csv::StringRecord;
use encoding_rs::Encoding;

use super::raw::RawTable;
use super::separator;
use crate::data::Settings;
use crate::data::cell::time::is_value;

/// By its byte-order mark, or else as `encoding`. Also says whether any bytes made no sense.
pub fn decode(bytes: Vec<u8>, encoding: &'static Encoding) -> Result<(String, bool)> {
    match encoding.decode(&bytes) {
        (Cow::Owned(text), _, is_garbled) => Ok((text, is_garbled)),
        (Cow::Borrowed(_), ..) => Ok((String::from_utf8(bytes)?, false)),
    }
}

pub fn read(bytes: Vec<u8>, settings: &Settings) -> Result<RawTable> {
    let (mut text, _) = decode(bytes, settings.encoding.unwrap_or(encoding_rs::UTF_8))?;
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
    let separator = separator.map_or_else(|| separator::find(&text, settings), Ok)?;
    let raw = split(text, separator)?;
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

fn split(text: String, separator: u8) -> Result<RawTable> {
    if separator != b' ' && memchr::memchr(b'"', text.as_bytes()).is_none() {
        return Ok(RawTable::of_plain_text(text, separator));
    }
    let (mut raw, mut records) = (RawTable::new(Some(separator)), Records::new(&text, separator));
    while let Some(Record { cells, number, is_unclosed, .. }) = records.next() {
        ensure!(
            !is_unclosed,
            "row {number} opens a quotation mark that is never closed; close or remove it"
        );
        for cell in cells {
            match separator {
                // Values are lined up by any number of spaces and tabs.
                b' ' => cell.split('\t').filter(|it| !it.is_empty()).for_each(|it| raw.push(it)),
                // After `, ` the quotes are left to us.
                _ => raw.push(if cell.starts_with(' ') { unquoted(cell) } else { cell }),
            }
        }
        raw.end_row(number)?;
    }
    Ok(raw)
}

fn unquoted(cell: &str) -> &str {
    cell.trim().strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).unwrap_or(cell)
}

/// The `csv` crate's records of a text, each with its place there.
pub struct Records<'a> {
    text: &'a str,
    reader: csv::Reader<&'a [u8]>,
    cells: StringRecord,
}

pub struct Record<'a> {
    pub cells: &'a StringRecord,
    pub written: &'a str,
    /// That of its first line.
    pub number: u32,
    is_unclosed: bool,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, separator: u8) -> Self {
        let text = text.trim_start_matches('\u{feff}');
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(separator);
        Self { text, reader: builder.from_reader(text.as_bytes()), cells: StringRecord::new() }
    }

    #[inline]
    pub fn next(&mut self) -> Option<Record<'_>> {
        let before = self.reader.position().clone();
        // Text in memory, cut at ASCII characters, cannot fail to be read.
        self.reader.read_record(&mut self.cells).ok()?.then_some(())?;
        let after = self.reader.position();
        let all = &self.text[before.byte() as usize..after.byte() as usize];
        let line_ends = all.bytes().take_while(|byte| b"\r\n".contains(byte));
        let number = before.line() + line_ends.filter(|&byte| byte == b'\n').count() as u64;
        let has_several_lines = after.line() > number + u64::from(all.ends_with('\n'));
        Some(Record {
            cells: &self.cells,
            written: all,
            number: number as u32,
            is_unclosed: has_several_lines && all.matches('"').count() % 2 == 1,
        })
    }
}
