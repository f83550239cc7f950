//! One cell as a number, a duration, a clock time or a timestamp.

use jiff::civil::{Date, DateTime};
use jiff::fmt::strtime;

use super::{Colons, DateOrder, DecimalMark, number};
use crate::units::TimeUnit;

pub const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const DAY: f64 = 86_400.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeKind {
    /// As written, in a unit that the file does not give.
    Number,
    /// `90s`, `5 min`, `1h 30min`: in seconds.
    Duration,
    /// `8:30`, `1:30:00`, `6AM-7AM`, `Tue 08:00`: in seconds from midnight, or from Monday's.
    Clock,
    /// In seconds from 1970-01-01 00:00 (a Thursday), on the clock as written.
    Timestamp,
}

impl TimeKind {
    pub fn described(self) -> &'static str {
        match self {
            Self::Number => "a plain number",
            Self::Duration => "a duration",
            Self::Clock => "a clock time",
            Self::Timestamp => "a date",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Time {
    pub kind: TimeKind,
    pub value: f64,
    /// Seconds ahead of UTC.
    pub offset: Option<i32>,
}

impl Time {
    fn new(kind: TimeKind, value: f64) -> Self {
        Self { kind, value, offset: None }
    }
}

/// Why a cell gave no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Problem {
    Unreadable,
    NeedsDecimalMark,
    NeedsDateOrder,
    NeedsColons,
}

/// What is known so far of how a column is written.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    pub decimal: Option<DecimalMark>,
    pub dates: Option<DateOrder>,
    pub colons: Option<Colons>,
}

impl Style {
    const UNKNOWN: Self = Self { decimal: None, dates: None, colons: None };

    pub fn number(&self, text: &str) -> Result<f64, Problem> {
        let with = |mark| number::parse(text, mark).ok_or(Problem::Unreadable);
        match self.decimal {
            Some(mark) => with(mark),
            None if !text.contains(['.', ',']) => with(DecimalMark::Point),
            None => with(DecimalMark::Point)
                .or_else(|_| with(DecimalMark::Comma))
                .and(Err(Problem::NeedsDecimalMark)),
        }
    }

    /// A point in time.
    #[inline(always)]
    pub fn time(&self, text: &str) -> Result<Time, Problem> {
        match iso_timestamp(text) {
            Some(time) => Ok(time),
            None => self.any_time(text),
        }
    }

    fn any_time(&self, text: &str) -> Result<Time, Problem> {
        let (weekday, rest) = weekday(text);
        otherwise(self.timestamp(rest), || {
            let clock = period_start(rest).map(|seconds| seconds + DAY * weekday.unwrap_or(0.0));
            clock.map_or_else(|| self.length(text), |clock| Ok(Time::new(TimeKind::Clock, clock)))
        })
    }

    /// A length of time.
    pub fn length(&self, text: &str) -> Result<Time, Problem> {
        let number = self.number(text).map(|number| Time::new(TimeKind::Number, number));
        otherwise(number, || Ok(Time::new(TimeKind::Duration, self.duration(text)?)))
    }

    /// Numbers with units, and perhaps a part with colons: `1h 30min`, `2 days 01:30:00`.
    fn duration(&self, text: &str) -> Result<f64, Problem> {
        let (mut rest, mut total) = (text, 0.0);
        while !rest.is_empty() {
            if let Some((clock, "")) = Clock::read(rest, b':').filter(|(clock, _)| !clock.meridiem)
            {
                let scale = match self.colons {
                    _ if clock.has_seconds => 1.0,
                    Some(Colons::HoursMinutes) => 1.0,
                    Some(Colons::MinutesSeconds) => 60.0,
                    None => return Err(Problem::NeedsColons),
                };
                return Ok(total + clock.seconds / scale);
            }
            let (amount, after) = span(rest, |c| !c.is_alphabetic());
            let (unit, after) = span(after, char::is_alphabetic);
            let unit = unit_seconds(unit).ok_or(Problem::Unreadable)?;
            let amount = self.number(amount.trim())?;
            let whole_text = rest.len() == text.len() && after.is_empty();
            if amount.is_sign_negative() && !whole_text {
                return Err(Problem::Unreadable);
            }
            total += amount * unit;
            rest = after.trim_start_matches([' ', ',', '.']);
        }
        if text.is_empty() || !total.is_finite() { Err(Problem::Unreadable) } else { Ok(total) }
    }

    fn timestamp(&self, text: &str) -> Result<Time, Problem> {
        let Some((fields, rest)) = date_fields(text) else { return compact_timestamp(text) };
        let rest = rest.trim_start_matches([' ', 'T', 't', ',', '_']);
        let (seconds, zone) = match Clock::read(rest, b':').or_else(|| Clock::read(rest, b'.')) {
            _ if rest.is_empty() => (0.0, ""),
            Some((clock, zone)) if clock.seconds <= DAY => (clock.seconds, zone.trim_start()),
            _ => return Err(Problem::Unreadable),
        };
        let offset =
            (!zone.is_empty()).then(|| offset(zone).ok_or(Problem::Unreadable)).transpose()?;
        let midnight = midnight(self.date(fields)?);
        Ok(Time { kind: TimeKind::Timestamp, value: midnight + seconds, offset })
    }

    fn date(&self, fields: [Field; 3]) -> Result<Date, Problem> {
        let [first, second, _] = fields;
        let order = match self.dates {
            _ if first.digits == 4 => DateOrder::Ymd,
            _ if first.digits == 0 => DateOrder::Mdy,
            Some(order) if second.digits > 0 || order == DateOrder::Ymd => order,
            _ if second.digits == 0 || first.value == second.value => DateOrder::Dmy,
            _ => {
                let either = date(fields, DateOrder::Dmy).or(date(fields, DateOrder::Mdy));
                return Err(either.map_or(Problem::Unreadable, |_| Problem::NeedsDateOrder));
            }
        };
        date(fields, order).ok_or(Problem::Unreadable)
    }
}

fn otherwise(
    first: Result<Time, Problem>,
    second: impl FnOnce() -> Result<Time, Problem>,
) -> Result<Time, Problem> {
    if first == Err(Problem::Unreadable) { second() } else { first }
}

/// Whether the text is a number or a time in some style.
pub fn is_value(text: &str) -> bool {
    Style::UNKNOWN.time(text) != Err(Problem::Unreadable)
}

/// The seconds in a duration with units, such as `30min` or `1.5 h`.
pub fn parse_duration(text: &str) -> Option<f64> {
    Style { decimal: Some(DecimalMark::Point), ..Style::UNKNOWN }.duration(text.trim()).ok()
}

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

pub fn unit_seconds(name: &str) -> Option<f64> {
    match name.to_lowercase().as_str() {
        "ms" => Some(0.001),
        "m" => Some(60.0),
        "w" | "week" | "weeks" => Some(7.0 * DAY),
        name => TimeUnit::named(name).map(TimeUnit::seconds),
    }
}

/// Splits off the characters at the start that pass a test.
fn span(text: &str, passes: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !passes(c)).unwrap_or(text.len()))
}

fn digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}

/// Splits off a day's name, as days from Monday.
fn weekday(text: &str) -> (Option<f64>, &str) {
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
struct Field {
    value: i16,
    digits: usize,
}

fn date_fields(text: &str) -> Option<([Field; 3], &str)> {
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

fn date([a, b, c]: [Field; 3], order: DateOrder) -> Option<Date> {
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

#[inline]
fn midnight(date: Date) -> f64 {
    // Faster than a difference of dates. 1970 starts 719,528 days after the year 0 does.
    let years = i64::from(date.year());
    let leap_days = (years + 3) / 4 - (years + 99) / 100 + (years + 399) / 400;
    (365 * years + leap_days + i64::from(date.day_of_year()) - 1 - 719_528) as f64 * DAY
}

/// A short cut for `2026-03-02 08:30:00`, the form that nearly all large logs have.
#[inline(always)]
fn iso_timestamp(text: &str) -> Option<Time> {
    let (head, rest) = text.as_bytes().split_first_chunk::<19>()?;
    let [_, _, _, _, b'-', _, _, b'-', _, _, b' ' | b'T', _, _, b':', _, _, b':', _, _] = head
    else {
        return None;
    };
    let digit = |at: usize| head[at].wrapping_sub(b'0');
    let pair = |at: usize| {
        (digit(at) < 10 && digit(at + 1) < 10).then(|| 10 * digit(at) as i8 + digit(at + 1) as i8)
    };
    let date =
        Date::new(100 * i16::from(pair(0)?) + i16::from(pair(2)?), pair(5)?, pair(8)?).ok()?;
    let [hour, minute, second] = [pair(11)?, pair(14)?, pair(17)?].map(i32::from);
    let value = midnight(date) + f64::from((hour * 60 + minute) * 60 + second);
    let valid = matches!(rest, b"" | b"Z") && hour < 24 && minute < 60 && second < 60;
    valid.then_some(Time {
        kind: TimeKind::Timestamp,
        value,
        offset: (!rest.is_empty()).then_some(0),
    })
}

/// `20260302T083000`, with no offset.
fn compact_timestamp(text: &str) -> Result<Time, Problem> {
    let (date, clock) = digits(text);
    let plain = date.len() == 8 && !clock.is_empty() && !clock.contains(['+', '-', '[']);
    let time: DateTime = plain.then(|| text.parse().ok()).flatten().ok_or(Problem::Unreadable)?;
    let since = time.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0));
    Ok(Time::new(TimeKind::Timestamp, since.as_secs_f64()))
}

/// `Z`, `UTC`, `+01:00`, `-0530` or `GMT+1`, in seconds.
fn offset(zone: &str) -> Option<i32> {
    let rest = ["Z", "z", "UTC", "GMT"].iter().find_map(|name| zone.strip_prefix(name));
    let rest = rest.unwrap_or(zone);
    if rest.is_empty() {
        return Some(0);
    }
    let amount = rest.strip_prefix(['+', '-'])?;
    let parts = amount.split_once(':').or(amount.split_at_checked(2).filter(|_| amount.len() == 4));
    let (hours, minutes) = parts.unwrap_or((amount, "0"));
    let (hours, minutes) = (hours.parse::<u8>().ok()?, minutes.parse::<u8>().ok()?);
    let seconds = (i32::from(hours) * 60 + i32::from(minutes)) * 60;
    (hours < 24 && minutes < 60).then_some(if rest.starts_with('-') { -seconds } else { seconds })
}

/// A clock time, or the start of a period such as `6AM-7AM`.
fn period_start(text: &str) -> Option<f64> {
    let (start, rest) = Clock::read(text, b':')?;
    let rest = rest.trim_start();
    let end = rest.strip_prefix(['-', '–', '—']).or(rest.strip_prefix("to"));
    // In `1:00-2:00 PM` the start does not say which half of the day it is in.
    let ends_alike = |end: &str| matches!(Clock::read(end.trim(), b':'), Some((end, "")) if end.meridiem == start.meridiem);
    (rest.is_empty() || end.is_some_and(ends_alike)).then_some(start.seconds)
}

/// Not a `jiff` time, because the hours may pass 24.
struct Clock {
    seconds: f64,
    has_seconds: bool,
    meridiem: bool,
}

impl Clock {
    fn read(text: &str, colon: u8) -> Option<(Self, &str)> {
        let (hours, mut rest) = digits(text);
        let mut parts = [hours.parse::<u32>().ok()?.into(), 0.0, 0.0];
        let mut count = 1;
        while count < 3 && rest.as_bytes().first() == Some(&colon) {
            let (part, after) = digits(&rest[1..]);
            parts[count] = part.parse::<u8>().ok().filter(|&n| n < 60 && part.len() == 2)?.into();
            (count, rest) = (count + 1, after);
        }
        let mut fraction = 0.0;
        if let Some((decimals, after)) =
            rest.strip_prefix(['.', ',']).map(digits).filter(|_| count > 1)
        {
            let decimals = &decimals[..decimals.len().min(9)];
            fraction = f64::from(decimals.parse::<u32>().ok()?)
                / f64::from(10u32.pow(decimals.len() as u32));
            if count == 2 {
                // Only seconds have fractions, so this is `m:ss.f`, unless a comma separates cells.
                rest.starts_with('.').then_some(())?;
                (parts, count) = ([0.0, parts[0], parts[1]], 3);
            }
            rest = after;
        }
        let (word, after) =
            span(rest.trim_start(), |c| matches!(c, 'a' | 'p' | 'm' | 'A' | 'P' | 'M' | '.'));
        let spelt = |names: [&str; 2]| names.iter().any(|name| name.eq_ignore_ascii_case(word));
        let afternoon = spelt(["pm", "p.m."]);
        let meridiem = afternoon || spelt(["am", "a.m."]);
        if meridiem {
            (parts[0] <= 12.0).then_some(())?;
            (parts[0], rest) = (parts[0] % 12.0 + if afternoon { 12.0 } else { 0.0 }, after);
        }
        let seconds = (parts[0] * 60.0 + parts[1]) * 60.0 + parts[2] + fraction;
        (count > 1 || meridiem)
            .then_some((Self { seconds, has_seconds: count == 3, meridiem }, rest))
    }
}
