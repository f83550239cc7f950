//! How often an element's units fail.
//!
//! A mode's next uptime counts from the end of its repair, so a failure that waits makes the later
//! ones rarer. The likely rate is that with no waiting.

use super::hours::mean_units;
use super::lanes::Lanes;
use super::means::Means;
use crate::model::{Breakdown, Clock, Interrupted, Kind, Model, Staffing};

/// What uses up uptimes, in each unit of time.
#[derive(Clone, Copy)]
pub struct Usage {
    pub busy: Lanes,
    pub parts: Lanes,
}

/// The failures of one mode.
pub struct Failures<'m> {
    pub mode: &'m Breakdown,
    /// In each unit of time. Of a calendar clock, only those on shift.
    pub rate: Lanes,
    pub repair: Lanes,
    /// Why the time that they take is in doubt.
    pub reasons: Vec<&'static str>,
}

pub fn of<'m>(kind: &'m Kind, usage: Usage, means: &Means) -> Vec<Failures<'m>> {
    let Some(staffing) = kind.staffing().filter(|staffing| !staffing.breakdowns.is_empty()) else {
        return Vec::new();
    };
    let units =
        Lanes::exactly(mean_units(means.model, staffing)).peaking_at(staffing.size().into());
    let modes = staffing.breakdowns.iter();
    let mut all: Vec<_> = modes.map(|mode| Failures::at_once(mode, usage, units, means)).collect();
    let down_share =
        |failures: &Failures| (failures.rate * failures.repair).most() / units.likely();
    let all_down: f64 = all.iter().map(down_share).sum();
    for failures in &mut all {
        let mode = failures.mode;
        // The least share of them that still happens.
        let kept = match mode.clock {
            Clock::Parts => kept_by_whole_jobs(mode, kind, means),
            _ if mode.part == Interrupted::Finish => 0.0,
            Clock::Busy => 1.0,
            Clock::Open | Clock::Calendar if staffing.breakdowns.len() == 1 => 1.0,
            // It waits at most for as long as the other modes are under repair.
            Clock::Open | Clock::Calendar => (1.0 - (all_down - down_share(failures))).max(0.0),
        };
        if kept < 1.0 {
            failures.rate = failures.rate * Lanes::between(kept, 1.0, 1.0);
            failures.reasons.push("has failures that may wait for a job or a repair to end");
        }
    }
    all
}

/// An uptime in parts runs on to the end of a part or a batch.
fn kept_by_whole_jobs(mode: &Breakdown, kind: &Kind, means: &Means) -> f64 {
    let largest = kind.batch().map_or(1.0, |batch| batch.max.into());
    let is_whole =
        largest == 1.0 && mode.uptime.constant().is_some_and(|parts| parts.fract() == 0.0);
    let uptime = means.of(&mode.uptime, 0).filter(|_| !is_whole);
    uptime.map_or(1.0, |uptime| 1.0 - largest / (uptime.value + largest))
}

impl<'m> Failures<'m> {
    /// If each is repaired as soon as it is due.
    fn at_once(mode: &'m Breakdown, usage: Usage, units: Lanes, means: &Means) -> Self {
        let (uptime, repair) = (means.of(&mode.uptime, 0), means.amount(&mode.repair, 0));
        let rate = uptime.map_or(Lanes::UNKNOWN, |uptime| {
            let (used, cycle) = match mode.clock {
                Clock::Busy => (usage.busy, uptime.value),
                Clock::Parts => (usage.parts, uptime.value),
                Clock::Open | Clock::Calendar => (units, uptime.value + repair.likely()),
            };
            (used * (1.0 / cycle)).random_if(uptime.is_random)
        });
        let is_known = repair.is_exact() && uptime.is_some();
        let reason = (!is_known).then_some("has failures whose means only a run can tell");
        Self { mode, rate, repair, reasons: reason.into_iter().collect() }
    }

    /// The calls on a crew in each unit of time, and why they are in doubt.
    pub fn calls(
        &self,
        model: &Model,
        staffing: &Staffing,
        crew_has_shifts: bool,
    ) -> (Lanes, Vec<&'static str>) {
        let most = match self.mode.clock {
            Clock::Busy | Clock::Parts => return (self.rate, self.reasons.clone()),
            Clock::Open => 1.0,
            // Units fail off shift too.
            Clock::Calendar => f64::from(staffing.size()) / mean_units(model, staffing),
        };
        let likely = if crew_has_shifts { 1.0 } else { most };
        // A unit that waits for a crew does not fail again, so these calls never swamp one.
        let factor = Lanes::between(0.0, likely, most).peaking_at(1.0);
        (self.rate * factor, vec!["fails less often if it waits for its repairs"])
    }
}
