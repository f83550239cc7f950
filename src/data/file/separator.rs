//! Finding what separates a text file's cells.

use anyhow::{Result, bail};

use super::delimited::Records;
use super::raw::{SAMPLE_ROWS, commonest, is_blank};
use crate::data::cell::time::is_value;
use crate::data::{DecimalMark, Settings};

/// A control character that no line has, so that each is one cell.
const WHOLE_LINES: u8 = 0x1f;

/// A record that has something in it.
struct Row {
    width: usize,
    /// As it would read if it were one cell.
    whole: String,
}

fn first_rows(text: &str, separator: u8) -> Vec<Row> {
    let (mut records, mut rows) = (Records::new(text, separator), Vec::new());
    while let Some(record) = records.next().filter(|_| rows.len() < SAMPLE_ROWS) {
        let width = record.cells.len();
        let whole = if width == 1 { &record.cells[0] } else { record.written };
        if !record.cells.as_slice().chars().all(is_blank) {
            rows.push(Row { width, whole: whole.trim_matches(is_blank).to_owned() });
        }
    }
    rows
}

/// How many of the rows are cut into the commonest number of cells, if that is more than one.
fn cut_alike(rows: &[Row]) -> usize {
    let (width, count) = commonest(rows.iter().map(|row| row.width).skip_while(|&it| it == 1));
    if width > 1 { count } else { 0 }
}

/// The separator that cuts most of the first rows into equally many cells. A general sniffer
/// would not do: it must guess where `12,5` may be one number or two.
pub fn find(text: &str, settings: &Settings) -> Result<u8> {
    let text = &text[..text.floor_char_boundary(1 << 18)];
    // The last of equals wins, and commas are the likeliest to be part of a value.
    let scores = [b',', b'|', b';', b'\t'].map(|it| (cut_alike(&first_rows(text, it)), it));
    let (alike, best) = scores.into_iter().max_by_key(|score| score.0).unwrap_or_default();
    if alike > 0 && best != b',' {
        return Ok(best);
    }

    let rows = first_rows(text, b',');
    let (above, below) = rows.split_at(rows.iter().take_while(|row| !is_value(&row.whole)).count());
    let (values, others): (Vec<_>, Vec<_>) = below.iter().partition(|row| is_value(&row.whole));
    let in_columns = others.iter().any(|row| row.width > 1);
    if values.is_empty() || in_columns && values.len() < below.len() * 9 / 10 {
        let is_spaced =
            |row: &Row| row.whole.contains(' ') && row.whole.split_whitespace().all(is_value);
        return Ok(if alike == 0 && rows.last().is_some_and(is_spaced) { b' ' } else { b',' });
    }
    // Nearly every row reads as one value, whose commas may yet be separators.
    let Some(example) = values.iter().find(|row| row.width > 1) else {
        return Ok(WHOLE_LINES);
    };
    let is_whole = match above.last() {
        _ if alike == 0 => true,
        _ if settings.decimal == Some(DecimalMark::Comma) && !in_columns => true,
        Some(header) => header.width == 1,
        None if in_columns => false,
        None if values.iter().any(|row| row.width == 1) => true,
        None => bail!(
            "`{}` may be one value or two; add {} for one, or {} for two",
            example.whole,
            settings.spell("decimal", "comma"),
            settings.spell("separator", "comma")
        ),
    };
    Ok(if is_whole { WHOLE_LINES } else { b',' })
}
