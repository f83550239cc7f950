//! Times of day, and their offsets from UTC.

use super::scan::{digits, span};

/// `Z`, `UTC`, `+01:00`, `-0530` or `GMT+1`, in seconds.
pub fn offset(zone: &str) -> Option<i32> {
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
pub fn period_start(text: &str) -> Option<f64> {
    period(text).map(|(start, _)| start)
}

/// One that ends before its start passes midnight.
pub fn period_length(text: &str) -> Option<f64> {
    let (start, end) = period(text)?;
    let length = (end? - start).rem_euclid(86_400.0);
    Some(if length == 0.0 { 86_400.0 } else { whole_period(length) })
}

/// A period that ends at `06:59` or `06:59:59` lasts until 07:00.
pub fn whole_period(seconds: f64) -> f64 {
    let whole = [1.0, 60.0].map(|last| seconds + last).into_iter().find(|it| it % 300.0 == 0.0);
    whole.unwrap_or(seconds)
}

fn period(text: &str) -> Option<(f64, Option<f64>)> {
    let (start, rest) = Clock::read(text, b':')?;
    let rest = rest.trim_start();
    if rest.is_empty() {
        return Some((start.seconds, None));
    }
    let end = rest.strip_prefix(['-', '–', '—']).or(rest.strip_prefix("to"))?;
    let (end, rest) = Clock::read(end.trim(), b':')?;
    // In `1:00-2:00 PM` the start does not say which half of the day it is in.
    (rest.is_empty() && end.meridiem == start.meridiem)
        .then_some((start.seconds, Some(end.seconds)))
}

/// Not a `jiff` time, because the hours may pass 24.
pub struct Clock {
    pub seconds: f64,
    pub has_seconds: bool,
    pub meridiem: bool,
}

impl Clock {
    pub fn read(text: &str, colon: u8) -> Option<(Self, &str)> {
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
