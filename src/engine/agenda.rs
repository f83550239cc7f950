//! What remains to be done in the present instant, and the alarms set for later ones.

use std::cmp::Ordering;

use super::effort::EffortId;
use super::entity::{EntityId, Stamp};
use super::gate::Move;
use super::ranked::Ranked;
use super::unit::UnitId;
use crate::model::{Claim, ElementId, Routing};

/// An item that ranks by its key alone.
#[derive(Clone, Copy)]
pub struct Keyed<K, T>(pub K, pub T);

impl<K: Ord, T> Ord for Keyed<K, T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<K: Ord, T> PartialOrd for Keyed<K, T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<K: Ord, T> PartialEq for Keyed<K, T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<K: Ord, T> Eq for Keyed<K, T> {}

/// Numbers whatever is scheduled, blocked or left idle, so that ties go to the earlier.
#[derive(Default)]
pub struct Tickets(u64);

impl Tickets {
    #[inline(always)]
    pub fn issue(&mut self) -> u64 {
        self.0 += 1;
        self.0
    }
}

/// The steps of a round, in order. Each is a bit in [`Agenda::steps`].
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    Ends,
    Moves,
    Capacity,
    Sources,
    Choices,
    Expiries,
}

#[derive(Clone, Copy)]
pub enum End {
    Work(UnitId),
    Delay(EntityId),
}

#[derive(Clone, Copy)]
pub enum Offer<'m> {
    /// An entity that is ready to go on, from its unit if it has one.
    Ready(EntityId, UnitId, &'m Routing),
    /// One whose destination was chosen before its server broke down.
    Again(Move<'m>),
    /// A gate where there may be room.
    Wake(u32),
}

#[derive(Clone, Copy)]
pub enum Alarm {
    /// The unit's busy clock runs out, unless that stint of work has stopped.
    Worn {
        unit: UnitId,
        stint: u32,
    },
    /// A mode's uptime runs out, unless it counts open time and that shift has ended.
    Fails {
        unit: UnitId,
        mode: u32,
        shift: Option<u32>,
    },
    /// The unit may have a failure that was put off.
    Inspect(UnitId),
    Repaired {
        unit: UnitId,
        stint: u32,
    },
    Shift(ElementId),
    Patience(Stamp),
    Timeout(Stamp),
}

#[derive(Default)]
pub struct Agenda<'m> {
    /// Which steps have something to do.
    pub steps: u8,
    /// By ticket.
    pub ends: Ranked<Keyed<u64, End>>,
    pub offers: Ranked<Keyed<u64, Offer<'m>>>,
    pub overflows: Ranked<Keyed<u64, Move<'m>>>,
    pub capacity: Ranked<Keyed<u64, Alarm>>,
    pub sources: Ranked<ElementId>,
    /// Interrupted work that may be able to go on.
    pub resumptions: Ranked<EffortId>,
    /// Stations, by the ticket of their longest idle server.
    pub stations: Ranked<(u64, ElementId)>,
    pub contests: Ranked<u32>,
    pub expiries: Ranked<Keyed<u64, Alarm>>,
    /// Room to work in, kept so that no event allocates.
    pub batch: Vec<super::queue::Entry>,
    pub holders: Vec<EntityId>,
    pub held: Vec<UnitId>,
    pub times: Vec<f64>,
    pub created: Vec<(f64, EntityId)>,
    pub starts: Vec<super::choice::Start>,
    /// The resources whose shortages are yet to be reported.
    pub recounted: Vec<ElementId>,
    /// The option that is chosen for each need of the request in hand.
    pub claims: Vec<Claim>,
}

impl Agenda<'_> {
    /// Whether nothing in this round comes before a station that is called now.
    #[inline(always)]
    pub fn is_ready_for_choices(&self) -> bool {
        const BEFORE_CHOICES: u8 = (1 << Step::Choices as u8) - 1;
        self.steps == 0
            || self.steps & BEFORE_CHOICES == 0
                && self.resumptions.is_empty()
                && self.stations.is_empty()
    }

    #[inline(always)]
    pub fn mark(&mut self, step: Step) -> &mut Self {
        self.steps |= 1 << step as u8;
        self
    }

    /// Whether the step has something to do, which the caller will now do.
    #[inline(always)]
    pub fn take(&mut self, step: Step) -> bool {
        let is_due = self.has(step);
        if is_due {
            self.steps &= !(1 << step as u8);
        }
        is_due
    }

    #[inline(always)]
    pub fn has(&self, step: Step) -> bool {
        self.steps & 1 << step as u8 != 0
    }

    pub fn ring(&mut self, ticket: u64, alarm: Alarm) {
        match alarm {
            Alarm::Patience(_) | Alarm::Timeout(_) => {
                self.mark(Step::Expiries).expiries.push(Keyed(ticket, alarm))
            }
            _ => self.mark(Step::Capacity).capacity.push(Keyed(ticket, alarm)),
        }
    }
}

/// Events that are rare or usually called off. One that is called off stays until it is due or swept out.
#[derive(Default)]
pub struct Alarms {
    /// By the time's bits, each with its ticket.
    pending: Ranked<Keyed<u64, (u64, Alarm)>>,
    after_last_sweep: usize,
}

impl Alarms {
    #[inline(always)]
    pub fn push(&mut self, time: f64, ticket: u64, alarm: Alarm) {
        self.pending.push(Keyed(time.to_bits(), (ticket, alarm)));
    }

    pub fn clear(&mut self) {
        self.pending.clear();
        self.after_last_sweep = 0;
    }

    #[inline(always)]
    pub fn next_time(&self) -> f64 {
        self.pending.first().map_or(f64::INFINITY, |alarm| f64::from_bits(alarm.0))
    }

    /// Those for one time come in no particular order.
    #[inline(always)]
    pub fn pop_due(&mut self, now: f64) -> Option<(u64, Alarm)> {
        self.pending.pop_if(|first| first.0 <= now.to_bits()).map(|first| first.1)
    }

    /// Drops those that were called off, if there may be many.
    #[inline(always)]
    pub fn sweep(&mut self, still_stands: impl Fn(Alarm) -> bool) {
        if self.pending.len() > 2 * self.after_last_sweep + 256 {
            self.pending.retain(|alarm| still_stands(alarm.1.1));
            self.after_last_sweep = self.pending.len();
        }
    }
}
