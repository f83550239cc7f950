//! One cell as a number, a duration, a clock time or a timestamp.

use jiff::civil::{Date, DateTime};
use jiff::fmt::temporal::Pieces;

use super::clock::{Clock, offset, period_start};
use super::date::{Field, date, date_fields, midnight, timestamp, weekday};
use super::label::unit_seconds;
use super::scan::{digits, span};
use super::{compact, number};
use crate::data::{Colons, DateOrder, DecimalMark};
use crate::units::TimeUnit;

/// Few jobs take as long as it is from midnight to the morning.
pub const DAYTIME: f64 = 5.0 * TimeUnit::Hour.seconds();

const DAY: f64 = TimeUnit::Day.seconds();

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
    pub fn new(kind: TimeKind, value: f64) -> Self {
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
        match whole_seconds(text) {
            Some(time) => Ok(time),
            None => self.any_time(text),
        }
    }

    fn any_time(&self, text: &str) -> Result<Time, Problem> {
        if let Some(time) = iso_timestamp(text) {
            return Ok(time);
        }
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
                    None | Some(Colons::Clock) => return Err(Problem::NeedsColons),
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
        let (fields, rest) = date_fields(text).ok_or(Problem::Unreadable)?;
        let rest = rest.trim_start_matches([' ', 'T', 't', ',', '_']);
        let (seconds, zone) = match Clock::read(rest, b':').or_else(|| Clock::read(rest, b'.')) {
            _ if rest.is_empty() => (0.0, ""),
            Some((clock, zone)) if clock.seconds <= DAY => (clock.seconds, zone),
            _ => {
                let (clock, zone) = digits(rest);
                let is_whole = matches!(clock.len(), 4 | 6);
                let seconds = compact::clock(clock, clock.len()).filter(|_| is_whole);
                let (fraction, zone) = span(zone, |c| c == '.' || c.is_ascii_digit());
                let fraction = if fraction.is_empty() { Some(0.0) } else { fraction.parse().ok() };
                (
                    seconds
                        .zip(fraction)
                        .map(|(it, part): (_, f64)| it + part)
                        .ok_or(Problem::Unreadable)?,
                    zone,
                )
            }
        };
        let zone = zone.trim_start();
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

/// `2026-03-02 08:30:00`, which most large logs have. Its fields stand in fixed places, and parsing
/// for them makes such a log take a third longer to load.
#[inline(always)]
fn whole_seconds(text: &str) -> Option<Time> {
    let (head, rest) = text.as_bytes().split_first_chunk::<19>()?;
    let [_, _, _, _, b'-', _, _, b'-', _, _, b' ' | b'T', _, _, b':', _, _, b':', _, _] = head
    else {
        return None;
    };
    let offset = (!rest.is_empty()).then_some(0);
    matches!(rest, b"" | b"Z").then_some(())?;
    let digit = |at: usize| head[at].wrapping_sub(b'0');
    let pair = |at: usize| {
        (digit(at) < 10 && digit(at + 1) < 10).then(|| 10 * digit(at) as i8 + digit(at + 1) as i8)
    };
    let year = 100 * i16::from(pair(0)?) + i16::from(pair(2)?);
    let moment =
        DateTime::new(year, pair(5)?, pair(8)?, pair(11)?, pair(14)?, pair(17)?, 0).ok()?;
    Some(Time { kind: TimeKind::Timestamp, value: timestamp(moment), offset })
}

/// Any form of ISO 8601 that has a time.
fn iso_timestamp(text: &str) -> Option<Time> {
    // A failure to parse takes long, so what is plainly something else is not tried.
    let (head, clock) = text.as_bytes().split_first_chunk::<11>()?;
    (head[4] == b'-' && !clock.contains(&b' ') || head[8] == b'T').then_some(())?;
    let pieces = Pieces::parse(text).ok()?;
    let value = timestamp(pieces.date().to_datetime(pieces.time()?));
    let offset = pieces.to_numeric_offset().map(|offset| offset.seconds());
    Some(Time { kind: TimeKind::Timestamp, value, offset })
}
