//! What a model may say, but its author seldom means.

use crate::model::{Draw, ElementId, Model, Source};
use crate::text::rounded;
use crate::units::TimeUnit;

/// A caution for each.
pub fn of(model: &Model) -> Vec<String> {
    let mut cautions = misleading_means(model);
    cautions.extend(ends_in_first_block(model));
    cautions.extend(shifted_day(model));
    cautions.extend(model.sources().find_map(|(id, source)| starts_too_late(model, id, source)));
    cautions
}

/// For each normal whose real mean is not the one that it states.
fn misleading_means(model: &Model) -> Vec<String> {
    let note = |draw: &Draw| {
        let key = &model.streams[draw.stream as usize].key;
        Some(format!("`{key}`: {}", draw.distribution.misleading_mean()?))
    };
    let mut notes: Vec<_> = model.draws.iter().filter_map(note).collect();
    notes.dedup();
    notes
}

fn ends_in_first_block(model: &Model) -> Option<String> {
    let until = model.run.until?;
    let (id, _) = model
        .schedules()
        .find(|(_, schedule)| schedule.amounts.len() > 1 && until < schedule.block)?;
    let (until, source) = (rounded(until), model.describe(id));
    Some(format!(
        "the run ends at time {until}, within the first block of the schedule of {source}; does \
         `until` lack a unit?"
    ))
}

/// Nobody would begin a schedule with empty blocks unless it were written from midnight.
fn shifted_day(model: &Model) -> Option<String> {
    let day = TimeUnit::Day.seconds() / model.time_unit?.seconds();
    let minutes = f64::from(model.run.start);
    let (id, _) = model.schedules().find(|(id, schedule)| {
        let days = (schedule.length() / day * 1e6).round() / 1e6;
        (days == 1.0 || days == 7.0)
            && minutes % (days * 24.0 * 60.0) != 0.0
            && schedule.amounts[0].constant() == Some(0.0)
            && model.element(*id).kind.source().is_some_and(|source| source.start.is_none())
    })?;
    Some(format!(
        "the schedule of {} begins at `[run] start`, not at midnight; if it is written from \
         midnight, as `flowsim arrivals` writes it, remove `start` or the blocks before it",
        model.describe(id)
    ))
}

fn starts_too_late(model: &Model, id: ElementId, source: &Source) -> Option<String> {
    let (start, until) = (source.start.as_ref()?.constant()?, model.run.until?);
    (start > until).then(|| {
        let (source, start, until) = (model.describe(id), rounded(start), rounded(until));
        format!("{source} starts at time {start}, after the run has ended at {until}")
    })
}
