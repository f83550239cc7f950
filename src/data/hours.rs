//! Weekly opening hours, as people write them: `Mon-Fri 06:00-14:00`.

use super::WEEKDAYS;

const DAY: u32 = 24 * 60;
const WEEK: u32 = 7 * DAY;

/// Whether it is open in each minute from Monday 00:00.
#[derive(Clone, Debug)]
pub struct OpenHours(Vec<bool>);

impl OpenHours {
    pub const ADVICE: &str = "write days and 24-hour times, such as \"Mon-Fri 06:00-14:00\", \
                              \"Sat,Sun 22:00-06:00\" or \"12:00-12:30\"";

    pub fn never() -> Self {
        Self(vec![false; WEEK as usize])
    }

    /// Opens or closes a range of hours, and says whether that changed anything. `None` if the text
    /// is no such range.
    pub fn set(&mut self, range: &str, is_open: bool) -> Option<bool> {
        let changed = minutes(range)?.filter(|minute| {
            std::mem::replace(&mut self.0[(minute % WEEK) as usize], is_open) != is_open
        });
        Some(changed.count() > 0)
    }

    pub fn by_minute(&self) -> &[bool] {
        &self.0
    }
}

/// `Tue 08:00`, `Tue` or `08:00`, as days from Monday and minutes from midnight.
pub fn day_and_minute(text: &str) -> Option<(Option<u32>, u32)> {
    match split_days(text) {
        ("", time) => Some((None, minute_of_day(time)?)),
        (name, "") => Some((Some(day(name)?), 0)),
        (name, time) => Some((Some(day(name)?), minute_of_day(time)?)),
    }
}

/// The text before its first digit, and the rest.
fn split_days(text: &str) -> (&str, &str) {
    let (days, times) =
        text.split_at(text.find(|c: char| c.is_ascii_digit()).unwrap_or(text.len()));
    (days.trim(), times.trim())
}

/// The minutes that a range covers, from Monday 00:00. A night shift runs on into the next day.
fn minutes(text: &str) -> Option<impl Iterator<Item = u32> + use<>> {
    const DASHES: [char; 2] = ['-', '–'];
    let (day_ranges, times) = split_days(Some(text).filter(|text| !text.trim().is_empty())?);
    let (from, to) = if times.is_empty() { ("0:00", "24:00") } else { times.split_once(DASHES)? };
    let (from, to) = (minute_of_day(from).filter(|&from| from < DAY)?, minute_of_day(to)?);
    let mut days = Vec::new();
    for range in if day_ranges.is_empty() { "Mon-Sun" } else { day_ranges }.split(',') {
        let (first, last) = range.split_once(DASHES).unwrap_or((range, range));
        let (first, last) = (day(first)?, day(last)?);
        days.extend(first..=if last < first { last + 7 } else { last });
    }
    let to = if to <= from { to + DAY } else { to };
    Some(days.into_iter().flat_map(move |day| day * DAY + from..day * DAY + to))
}

fn day(name: &str) -> Option<u32> {
    let name = name.trim().to_lowercase();
    (0..)
        .zip(WEEKDAYS)
        .find(|(_, day)| name.len() >= 2 && day.to_lowercase().starts_with(&name))
        .map(|(index, _)| index)
}

fn minute_of_day(text: &str) -> Option<u32> {
    let (hour, minute) = text.trim().split_once(':')?;
    let minute = minute.strip_suffix(":00").unwrap_or(minute);
    let (hour, minute): (u8, u8) =
        (hour.parse().ok()?, minute.parse().ok().filter(|_| minute.len() == 2)?);
    Some(u32::from(hour) * 60 + u32::from(minute)).filter(|&total| minute < 60 && total <= DAY)
}
