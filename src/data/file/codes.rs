//! A header whose names are numbers or dates, such as `Batch,1,2,3`.

use super::header::is_missing;
use super::raw::{RawTable, SAMPLE_ROWS};
use crate::data::cell::number;
use crate::data::cell::time::{Style, TimeKind, is_value};
use crate::data::{DateOrder, DecimalMark};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Data,
    Doubtful,
    Header,
}

/// What a row is that has values in it, and that would otherwise be the first of the data.
pub fn judge(raw: &RawTable, row: usize) -> Verdict {
    let below = |column: usize| {
        let rows = row + 1..raw.len().min(row + SAMPLE_ROWS);
        rows.map(move |row| raw.cell(row, column)).filter(|cell| !cell.is_empty())
    };
    let filled = raw.cells(row).enumerate().filter(|(_, cell)| !cell.is_empty());
    let (codes, names): (Vec<_>, Vec<_>) = filled.partition(|(_, cell)| is_value(cell));
    let holds_values = |column| below(column).next().is_some() && below(column).all(is_value);
    if codes.is_empty() || raw.width(row) == 1 || row + 1 == raw.len() {
        return Verdict::Data;
    }
    // A label such as `saw` that comes again below, or `J1` above `J2`, is one of the data.
    let stem = |cell: &str| cell.trim_end_matches(char::is_numeric).to_lowercase();
    let is_like_those_below = |&(column, name): &(usize, &str)| {
        below(column)
            .any(|cell| cell == name || stem(name).len() < name.len() && stem(cell) == stem(name))
    };
    if names.iter().any(is_like_those_below) {
        return Verdict::Data;
    }
    // Dates or times of day above plain numbers.
    let heads_numbers = |&(column, cell): &(usize, &str)| {
        matches!(kind(cell), Some(TimeKind::Timestamp | TimeKind::Clock))
            && holds_values(column)
            && below(column).all(|cell| kind(cell) == Some(TimeKind::Number))
    };
    if codes.iter().all(heads_numbers) {
        return Verdict::Header;
    }

    let Some(numbers) = whole_numbers(codes.iter().map(|code| code.1)) else {
        return Verdict::Data;
    };
    let next = whole_numbers(codes.iter().map(|code| raw.cell(row + 1, code.0)));
    let is_counted = counts_up(&numbers);
    // Such as a table of times, each a step longer than the last.
    let is_like_next = next.is_some_and(|next| counts_up(&next));
    let names_values =
        names.iter().any(|&(column, name)| !is_missing(name) && holds_values(column))
            || raw.cell(row, 0).is_empty() && holds_values(0) && is_counted;
    let stands_out = codes.iter().zip(&numbers).all(|(&(column, _), &code)| {
        let is_unlike = |cell: &str| match whole_number(cell) {
            Some(number) => number.saturating_mul(10) < code,
            None => true,
        };
        holds_values(column)
            && 4 * below(column).filter(|it| is_unlike(it)).count() > 3 * below(column).count()
    });
    let is_labelled = !names.is_empty() || raw.cell(row, 0).is_empty();
    match (is_counted, numbers.len()) {
        (true, _) if names_values => Verdict::Header,
        (true, 3..) if stands_out => Verdict::Header,
        (true, _) if is_like_next && names.is_empty() => Verdict::Data,
        (true, 3..) => Verdict::Doubtful,
        (true, _) if is_labelled && (stands_out || numbers[0] == 1) => Verdict::Doubtful,
        (false, 2..) if is_labelled && stands_out && numbers[0] > 0 => Verdict::Doubtful,
        _ if names_values => Verdict::Doubtful,
        _ => Verdict::Data,
    }
}

fn kind(cell: &str) -> Option<TimeKind> {
    let styles = [(DecimalMark::Point, DateOrder::Dmy), (DecimalMark::Comma, DateOrder::Mdy)];
    styles.into_iter().find_map(|(decimal, dates)| {
        let style = Style { decimal: Some(decimal), dates: Some(dates), colons: None };
        style.time(cell).ok().map(|time| time.kind)
    })
}

fn whole_number(cell: &str) -> Option<u64> {
    let number =
        number::parse(cell, DecimalMark::Point).or(number::parse(cell, DecimalMark::Comma))?;
    (number >= 0.0 && number.fract() == 0.0).then_some(number as u64)
}

fn whole_numbers<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Vec<u64>> {
    cells.map(whole_number).collect()
}

/// As 1, 2, 3 and 10, 20, 30 do.
fn counts_up(numbers: &[u64]) -> bool {
    let step = |pair: &[u64]| pair[1].checked_sub(pair[0]);
    match numbers.windows(2).next().and_then(step) {
        Some(first) if first == 1 || first > 0 && numbers[0].is_multiple_of(first) => {
            numbers.windows(2).all(|pair| step(pair) == Some(first))
        }
        _ => false,
    }
}
