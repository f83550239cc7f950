//! Days, clock times and weekly opening hours.

use super::Checked;
use super::field::Field;
use crate::data::{OpenHours, day_and_minute};
use crate::model::Timetable;
use crate::units::TimeUnit;

const DAY: u32 = 24 * 60;
const WEEK: u32 = 7 * DAY;

/// Minutes from Monday 00:00.
pub fn start_of_run(field: &Field) -> Checked<u32> {
    let (day, minute) = day_and_minute(field.text()?).ok_or_else(|| {
        field.problem("is not a day and a time", "for example: start = \"Mon 06:00\"")
    })?;
    Ok((day.unwrap_or(0) * DAY + minute) % WEEK)
}

/// The first time in the run at which the clock shows this, if the field is a clock time.
pub fn clock_time(field: &Field, start: u32, unit: Option<TimeUnit>) -> Option<Checked<f64>> {
    let (day, minute) = day_and_minute(field.node.text().filter(|text| text.contains(':'))?)?;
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
    let mut hours = OpenHours::never();
    for (key, is_open) in [("open", true), ("closed", false)] {
        for field in table.get(key).iter().flat_map(Field::items) {
            let has_effect = hours
                .set(field.text()?, is_open)
                .ok_or_else(|| field.problem("is not a range of hours", OpenHours::ADVICE))?;
            if !has_effect && !is_open {
                return Err(field.problem(
                    "has no effect: the calendar is closed then anyway",
                    "correct the hours, or remove them",
                ));
            }
        }
    }
    if !hours.by_minute().contains(&true) {
        return Err(table
            .key_problem("is never open", "give it hours in `open` that `closed` does not cover"));
    }
    let from_start = hours.by_minute().iter().cycle().skip(start as usize);
    let steps = (0..WEEK)
        .zip(from_start)
        .map(|(minute, &is_open)| (in_unit(minute, unit), u32::from(is_open)));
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
