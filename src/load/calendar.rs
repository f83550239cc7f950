//! Days, clock times and weekly opening hours.

use super::Checked;
use super::field::Field;
use crate::data::WEEKDAYS;
use crate::model::Timetable;
use crate::units::TimeUnit;

const DAY: u32 = 24 * 60;
const WEEK: u32 = 7 * DAY;

/// Minutes from Monday 00:00.
pub fn start_of_run(field: &Field) -> Checked<u32> {
    let (day, minute) = moment(field.text()?).ok_or_else(|| {
        field.problem("is not a day and a time", "for example: start = \"Mon 06:00\"")
    })?;
    Ok((day.unwrap_or(0) * DAY + minute) % WEEK)
}

/// The first time in the run at which the clock shows this, if the field is a clock time.
pub fn clock_time(field: &Field, start: u32, unit: Option<TimeUnit>) -> Option<Checked<f64>> {
    let (day, minute) = moment(field.node.text().filter(|text| text.contains(':'))?)?;
    let cycle = if day.is_some() { WEEK } else { DAY };
    // 24:00 is the end of the first day, never the start of the run.
    let minutes = (day.unwrap_or(0) * DAY + minute + WEEK - start - u32::from(minute == DAY))
        % cycle
        + u32::from(minute == DAY);
    Some(unit_for(field, unit).map(|unit| in_unit(minutes, unit)))
}

/// A calendar's open and closed times, counted from the start of the run.
pub fn timetable(table: &Field, start: u32, unit: Option<TimeUnit>) -> Checked<Timetable> {
    let unit = unit_for(table, unit)?;
    let mut is_open = vec![false; WEEK as usize];
    for (key, state) in [("open", true), ("closed", false)] {
        for field in table.get(key).iter().flat_map(Field::items) {
            let help = "write days and 24-hour times, such as \"Mon-Fri 06:00-14:00\", \"Sat,Sun 22:00-06:00\" or \"12:00-12:30\"";
            let minutes = hours(field.text()?)
                .ok_or_else(|| field.problem("is not a range of hours", help))?;
            let changed = minutes.filter(|&minute| {
                std::mem::replace(&mut is_open[((minute + WEEK - start) % WEEK) as usize], state)
                    != state
            });
            if changed.count() == 0 && !state {
                return Err(field.problem(
                    "has no effect: the calendar is closed then anyway",
                    "correct the hours, or remove them",
                ));
            }
        }
    }
    if !is_open.contains(&true) {
        return Err(table
            .key_problem("is never open", "give it hours in `open` that `closed` does not cover"));
    }
    let steps =
        (0..).zip(is_open).map(|(minute, is_open)| (in_unit(minute, unit), u32::from(is_open)));
    Ok(Timetable::new(steps.collect(), Some(in_unit(WEEK, unit))))
}

fn unit_for(field: &Field, unit: Option<TimeUnit>) -> Checked<TimeUnit> {
    unit.ok_or_else(|| {
        field.key_problem(
            "uses clock times, which need the model's `time_unit`",
            super::ADD_TIME_UNIT,
        )
    })
}

fn in_unit(minutes: u32, unit: TimeUnit) -> f64 {
    f64::from(minutes) * 60.0 / unit.seconds()
}

/// The text before its first digit, and the rest.
fn split_days(text: &str) -> (&str, &str) {
    let (days, times) =
        text.split_at(text.find(|c: char| c.is_ascii_digit()).unwrap_or(text.len()));
    (days.trim(), times.trim())
}

fn moment(text: &str) -> Option<(Option<u32>, u32)> {
    match split_days(text) {
        ("", time) => Some((None, minute_of_day(time)?)),
        (name, "") => Some((Some(day(name)?), 0)),
        (name, time) => Some((Some(day(name)?), minute_of_day(time)?)),
    }
}

/// The minutes that a range covers, from Monday 00:00. A night shift runs on into the next day.
fn hours(text: &str) -> Option<impl Iterator<Item = u32> + use<>> {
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
