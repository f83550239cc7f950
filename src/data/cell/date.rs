//! Dates and the names of days.

use jiff::civil::{Date, DateTime};
use jiff::fmt::strtime;

use super::scan::{digits, span};
use crate::data::DateOrder;
use crate::units::TimeUnit;

pub const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// 1970-01-05, in seconds from 1970.
pub const FIRST_MONDAY: f64 = 4.0 * TimeUnit::Day.seconds();

/// The order of day and month, if `text` is a date in one and not in the other.
pub fn shown_order(text: &str) -> Option<DateOrder> {
    let (fields, _) = date_fields(weekday(text).1)?;
    if !fields[..2].iter().all(|field| (1..=2).contains(&field.digits)) {
        return None;
    }
    match (date(fields, DateOrder::Dmy), date(fields, DateOrder::Mdy)) {
        (Some(_), None) => Some(DateOrder::Dmy),
        (None, Some(_)) => Some(DateOrder::Mdy),
        _ => None,
    }
}

/// Splits off a day's name, as days from Monday.
pub fn weekday(text: &str) -> (Option<f64>, &str) {
    let (word, rest) = span(text, |c| c.is_ascii_alphabetic());
    let is_named = |name: &&str| {
        word.len() >= 3
            && name.get(..word.len()).is_some_and(|name| name.eq_ignore_ascii_case(word))
    };
    match WEEKDAYS.iter().position(is_named) {
        Some(day) => (Some(day as f64), rest.trim_start_matches([' ', ',', '.'])),
        None => (None, text),
    }
}

/// A day, month or year. A month's name has no digits.
#[derive(Clone, Copy, Default)]
pub struct Field {
    pub value: i16,
    pub digits: usize,
}

pub fn date_fields(text: &str) -> Option<([Field; 3], &str)> {
    if let (date, rest) = digits(text)
        && match date.len() {
            8 => rest.starts_with([' ', 'T', '_', '-']),
            // With no offset, these are judged as numbers.
            12 | 14 => rest.contains(['+', '-', 'Z']) && !rest.contains(['e', 'E']),
            _ => false,
        }
    {
        let field = |part: &str| Some(Field { value: part.parse().ok()?, digits: part.len() });
        return Some((
            [field(&date[..4])?, field(&date[4..6])?, field(&date[6..8])?],
            text[8..].trim_start_matches('-'),
        ));
    }
    let (mut fields, mut rest, mut gaps) = ([Field::default(); 3], text, [""; 2]);
    for (index, field) in fields.iter_mut().enumerate() {
        let (number, after) = digits(rest);
        if number.is_empty() {
            let (word, after) = span(rest, |c| c.is_ascii_alphabetic());
            let (format, name) = if word.len() > 4 { ("%B", word) } else { ("%b", word.get(..3)?) };
            (field.value, rest) = (strtime::parse(format, name).ok()?.month()?.into(), after);
        } else {
            *field = Field { value: number.parse().ok()?, digits: number.len() };
            let ordinal = ["st", "nd", "rd", "th"].iter().find_map(|end| after.strip_prefix(end));
            rest = ordinal.unwrap_or(after);
        }
        if let Some(gap) = gaps.get_mut(index) {
            (*gap, rest) = span(rest, |c| matches!(c, '-' | '/' | '.' | ' ' | ','));
        }
    }
    let named = fields[..2].iter().any(|field| field.digits == 0);
    let punctuated = gaps[0] == gaps[1] && matches!(gaps[0], "-" | "/" | "." | ". ");
    (named || punctuated).then_some((fields, rest))
}

pub fn date([a, b, c]: [Field; 3], order: DateOrder) -> Option<Date> {
    let (year, month, day) = match order {
        DateOrder::Dmy => (c, b, a),
        DateOrder::Mdy => (c, a, b),
        DateOrder::Ymd => (a, b, c),
    };
    let year = match year.digits {
        4 => year.value,
        2 => year.value + if year.value < 69 { 2000 } else { 1900 },
        _ => return None,
    };
    (month.digits <= 2 && (1..=2).contains(&day.digits)).then_some(())?;
    Date::new(year, month.value as i8, day.value as i8).ok()
}

/// In seconds from 1970.
#[inline(always)]
pub fn timestamp(moment: DateTime) -> f64 {
    let time = moment.time();
    let minutes = 60 * i32::from(time.hour()) + i32::from(time.minute());
    let seconds = f64::from(60 * minutes + i32::from(time.second()));
    midnight(moment.date()) + (seconds + f64::from(time.subsec_nanosecond()) / 1e9)
}

/// In seconds from 1970.
#[inline]
pub fn midnight(date: Date) -> f64 {
    // Faster than a difference of dates. 1970 starts 719,528 days after the year 0 does.
    let years = i64::from(date.year());
    let leap_days = (years + 3) / 4 - (years + 99) / 100 + (years + 399) / 400;
    (365 * years + leap_days + i64::from(date.day_of_year()) - 1 - 719_528) as f64
        * TimeUnit::Day.seconds()
}
