//! Dates and times of day that look like numbers: `20260313085500`, `0855` and `8.55`.

use std::borrow::Cow;
use std::collections::BTreeSet;

use jiff::civil::{DateTime, Time};
use jiff::fmt::strtime;

use super::date::timestamp;
use super::time::{DAYTIME, TimeKind};
use crate::data::DateOrder;
use crate::data::file::raw::SAMPLE_ROWS;
use crate::units::TimeUnit;

const HOUR: f64 = TimeUnit::Hour.seconds();

/// A count of digits, how they are read, and whether they could hardly be anything else.
const DATES: [(usize, &str, bool); 7] = [
    (8, "%Y%m%d", true),
    (12, "%Y%m%d%H%M", true),
    (14, "%Y%m%d%H%M%S", true),
    (17, "%Y%m%d%H%M%S%3f", true),
    (10, "%Y%m%d%H", false),
    (10, "%y%m%d%H%M", false),
    (12, "%y%m%d%H%M%S", false),
];

/// Plain numbers pass for times of day by chance. So many different minutes, all below 60, would
/// do so once in 160 times.
const TELLING_MINUTES: usize = 10;

/// How a column's digits are read.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    /// With so many digits, in this format.
    Date(usize, &'static str),
    /// Such as `03042026`.
    DayOrMonthFirst,
    /// See [`clock`].
    Clock(usize),
}

impl Form {
    pub fn kind(self) -> TimeKind {
        if let Self::Clock(_) = self { TimeKind::Clock } else { TimeKind::Timestamp }
    }

    pub fn read(self, cell: &str) -> Option<f64> {
        let cell = &*without_marks(cell);
        match self {
            Self::Date(digits, format) => {
                let (whole, fraction) =
                    cell.split_at(cell.find('.').filter(|_| digits == 14).unwrap_or(cell.len()));
                let is_day_or_month_first = format.ends_with("%Y") && whole.len() + 1 == digits;
                let whole = if is_day_or_month_first { &format!("0{whole}") } else { whole };
                (whole.len() == digits).then_some(())?;
                let fraction = if fraction.is_empty() { Ok(0.0) } else { fraction.parse() };
                Some(date(whole, format)? + fraction.ok()?)
            }
            Self::DayOrMonthFirst => None,
            Self::Clock(width) => clock(cell, width),
        }
    }
}

/// That the cells are meant as times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likelihood {
    Slight,
    Fair,
    Sure,
}

/// What an export writes for a date that is not known: nothing, or one that never comes.
pub fn placeholder(cell: &str) -> Option<f64> {
    let is_zero = cell.bytes().all(|byte| byte == b'0');
    is_zero.then_some(f64::NAN).or(cell.starts_with("99991231").then_some(f64::INFINITY))
}

/// `None` unless every number among the cells is a date, or every one a time of day.
pub fn judge<'a>(
    cells: impl Iterator<Item = &'a str> + Clone,
    order: Option<DateOrder>,
) -> Option<(Form, Likelihood)> {
    let filled = || cells.clone().filter(|cell| cell.starts_with(|c: char| !c.is_alphabetic()));
    let dates = || filled().filter(|cell| placeholder(cell).is_none()).take(SAMPLE_ROWS);
    if without_marks(dates().next()?).len() > 6 {
        let suits = |form: &Form| dates().all(|cell| form.read(cell).is_some());
        let by_year = DATES.into_iter().find_map(|(digits, format, is_sure)| {
            let likelihood = if is_sure { Likelihood::Sure } else { Likelihood::Fair };
            Some((Some(Form::Date(digits, format)).filter(suits)?, likelihood))
        });
        let [dmy, mdy] =
            ["%d%m%Y", "%m%d%Y"].map(|format| Some(Form::Date(8, format)).filter(suits));
        return by_year.or(match order {
            Some(DateOrder::Dmy) => dmy.map(|form| (form, Likelihood::Sure)),
            Some(DateOrder::Mdy) => mdy.map(|form| (form, Likelihood::Sure)),
            _ => dmy
                .and(mdy)
                .map(|_| Form::DayOrMonthFirst)
                .or(dmy)
                .or(mdy)
                .map(|form| (form, Likelihood::Fair)),
        });
    }
    let filled = || filled().map(without_marks);
    let width = [4, 6].into_iter().find(|&width| filled().all(|it| clock(&it, width).is_some()))?;
    let times = || filled().filter_map(|cell| clock(&cell, width));
    let is_padded =
        |cell: Cow<str>| cell.starts_with('0') && cell.len() >= 4 && cell.as_bytes()[1] > b'0';
    let has_point = filled().any(|cell| cell.contains(['.', ',']));
    let after_one = || times().filter(|&time| time >= HOUR);
    let hours: BTreeSet<_> = after_one().map(|time| (time / HOUR) as u32).collect();
    let minutes: BTreeSet<_> = after_one().map(|time| (time % HOUR) as u32).collect();
    // Round numbers such as 600 and 1250, and one or two with decimals, show nothing.
    let is_telling = if has_point {
        minutes.len() >= 3
    } else {
        minutes.iter().any(|it| ![0, 3000].contains(it))
    };
    let is_daytime = is_telling && times().all(|time| time >= DAYTIME);
    let likelihood = match filled().any(is_padded) {
        true if !has_point && filled().all(|cell| cell.len() == width) => Likelihood::Sure,
        true => Likelihood::Fair,
        _ if is_daytime || hours.len() > 1 && minutes.len() >= TELLING_MINUTES => Likelihood::Fair,
        _ => Likelihood::Slight,
    };
    Some((Form::Clock(width), likelihood))
}

/// A program that takes the digits for a number may save `855.0` or `20,260,313`.
fn without_marks(cell: &str) -> Cow<'_, str> {
    let cell = cell.strip_suffix(".0").or(cell.strip_suffix(",0")).unwrap_or(cell);
    let is_mark = |c: char| c.is_whitespace() || matches!(c, '.' | ',' | '\'');
    let is_grouped =
        cell.matches(is_mark).count() > 1 && cell.split(is_mark).skip(1).all(|it| it.len() == 3);
    if is_grouped { cell.replace(is_mark, "").into() } else { cell.into() }
}

/// Whether a number is of the size of a date with its time, as `2.02603E+13` is.
pub fn has_size_of_timestamp(number: f64) -> bool {
    [1e8, 1e10].iter().any(|scale| (2000.0..2060.0).contains(&(number / scale)))
}

fn date(text: &str, format: &str) -> Option<f64> {
    let parsed = strtime::parse(format, text).ok()?;
    let time = parsed.hour().map_or(Ok(Time::midnight()), |_| parsed.to_time()).ok()?;
    let moment = DateTime::from_parts(parsed.to_date().ok()?, time);
    (1990..2060).contains(&moment.year()).then(|| timestamp(moment))
}

/// `hhmm` if the width is 4, and `hhmmss` if it is 6. A spreadsheet drops the leading zeros.
pub fn clock(text: &str, width: usize) -> Option<f64> {
    let number = |text: &str| text.parse::<u32>().ok().filter(|_| !text.starts_with('+'));
    let hhmmss = match text.split_once(['.', ',']) {
        Some((hours, minutes)) if width == 4 && hours.len() <= 2 && minutes.len() == 2 => {
            100 * (100 * number(hours)? + number(minutes)?)
        }
        None if text.len() <= width => number(text)? * if width == 4 { 100 } else { 1 },
        _ => return None,
    };
    let (hours, minutes, seconds) = (hhmmss / 10_000, hhmmss / 100 % 100, hhmmss % 100);
    let is_valid = hhmmss <= 240_000 && minutes < 60 && seconds < 60;
    is_valid.then(|| f64::from((hours * 60 + minutes) * 60 + seconds))
}
