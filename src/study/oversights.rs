//! What a model may say, but its author seldom means.

use crate::expr::{Expr, Variable};
use crate::model::{Arrivals, Draw, ElementId, Kind, Model, Source};
use crate::text::rounded;
use crate::units::TimeUnit;

/// A caution for each.
pub fn of(model: &Model) -> Vec<String> {
    let mut cautions = misleading_means(model);
    cautions.extend(ends_in_first_block(model));
    cautions.extend(shifted_day(model));
    cautions.extend(model.sources().find_map(|(id, source)| starts_too_late(model, id, source)));
    cautions.extend(model.sources().find_map(|(id, source)| loses_at_a_belt(model, id, source)));
    cautions.extend(measured_loads(model));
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

fn loses_at_a_belt(model: &Model, id: ElementId, source: &Source) -> Option<String> {
    let is_random =
        matches!(source.arrivals, Arrivals::Every(Expr::Draw(_)) | Arrivals::Rates { .. });
    let mut targets = model.flows_from(id).map(|flow| flow.to);
    let belt = targets.find(|&to| matches!(model.element(to).kind, Kind::Conveyor(_)))?;
    (is_random && !source.waits_when_full).then(|| {
        format!(
            "an arrival from {} is lost if the one before has not cleared the entrance of {}; \
             `when_full = \"wait\"` keeps it",
            model.describe(id),
            model.describe(belt)
        )
    })
}

/// A measure of times at a sink, where the system's own figures are those of a load's members.
fn measured_loads(model: &Model) -> Option<String> {
    let packs = model.each_element().filter(|(_, element)| matches!(element.kind, Kind::Pack(_)));
    let mut pending: Vec<_> = packs.map(|(id, _)| id).collect();
    let mut has_loads = vec![false; model.elements.len()];
    while let Some(id) = pending.pop() {
        let next = model.flows_from(id).map(|flow| flow.to);
        let packed = next.filter(|&to| !matches!(model.element(to).kind, Kind::Unpack));
        pending.extend(packed.filter(|&to| !std::mem::replace(&mut has_loads[to as usize], true)));
    }
    let is_time =
        |variable| matches!(variable, Variable::Age | Variable::Wait | Variable::TotalWait);
    let mut sinks = model
        .each_element()
        .filter(|(id, element)| has_loads[*id as usize] && matches!(element.kind, Kind::Sink));
    sinks.find_map(|(_, sink)| {
        let mut measures = sink.measures.iter().map(|&measure| &model.measures[measure as usize]);
        let measure = measures.find(|measure| measure.value.reads(is_time))?;
        Some(format!(
            "measure `{}` observes whole loads at `{}`, not their members; put an `[unpack]` before it to observe each",
            measure.name, sink.name
        ))
    })
}
