//! An element as it stands, with the facts about it that every event asks for.

use super::NONE;
use super::assembly::Bins;
use super::conveyor::Belt;
use super::draws::Upcoming;
use super::queue::Queue;
use super::ring::Ring;
use super::shift::Shifts;
use super::unit::UnitId;
use crate::model::{Element, Kind, Station, UNLIMITED, VisitId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Station,
    Sink,
    Other,
}

pub struct Node<'m> {
    pub role: Role,
    pub time: Upcoming,
    /// Where the next leaver will go, if that is by chance alone and so can be drawn one use early.
    pub upcoming_target: Option<&'m VisitId>,
    pub is_measured: bool,
    /// Someone may be blocked at its gate, or it has a saturated source.
    pub may_be_awaited: bool,
    /// The contest that gives out its work or its units, or `NONE` if it chooses for itself.
    pub contest: u32,
    /// A saturated source can feed it.
    pub is_fed: bool,
    /// It can start work with no idle server: it is a task, or pre-empts.
    pub makes_way: bool,
    /// Only the first in its one lane can go next from its queue, alone and to an idle server.
    pub serves_in_order: bool,
    pub inside: u32,
    /// Waiting places.
    pub places: u32,
    /// The units that are empty, up and on shift, the longest idle first.
    pub idle: Ring<UnitId>,
    pub queue: Queue,
    pub units: Vec<UnitId>,
    /// It is on the agenda to choose work.
    pub is_called: bool,
    pub shifts: Option<Box<Shifts<'m>>>,
    pub belt: Option<Box<Belt>>,
    pub bins: Option<Box<Bins>>,
}

impl Node<'_> {
    /// By the plain rule, which knows nothing of pre-emption, tasks, belts or bins.
    #[inline(always)]
    pub fn has_room(&self) -> bool {
        self.queue.waiting < self.places
            || self.queue.waiting - self.places < self.idle.len() as u32
    }

    #[inline(always)]
    pub fn has_work(&self) -> bool {
        self.role == Role::Station && (self.queue.waiting + self.queue.displaced > 0 || self.is_fed)
    }

    /// It has work, and may have a server for it.
    #[inline(always)]
    pub fn could_start(&self) -> bool {
        (!self.idle.is_empty() || self.makes_way) && self.has_work()
    }

    pub fn new(element: &Element, time: Upcoming) -> Self {
        let (kind, station) = (&element.kind, element.kind.station());
        let makes_way =
            station.is_some_and(|station| station.is_task || station.staffing.preempt.is_some());
        Self {
            contest: element
                .contest
                .filter(|_| station.is_none_or(|station| station.competes))
                .unwrap_or(NONE),
            is_fed: !element.feeders.is_empty(),
            makes_way,
            serves_in_order: station.is_some_and(Station::keeps_queue_order) && !makes_way,
            role: match kind {
                Kind::Station(_) => Role::Station,
                Kind::Sink => Role::Sink,
                _ => Role::Other,
            },
            time,
            upcoming_target: None,
            is_measured: !element.measures.is_empty(),
            may_be_awaited: !element.feeders.is_empty(),
            inside: 0,
            places: kind.station().map_or(UNLIMITED, |station| station.queue),
            idle: Ring::default(),
            queue: Queue::new(
                kind.station()
                    .map_or(usize::from(kind.batch().is_some()), |station| station.lanes.len()),
                kind.batch(),
            ),
            units: Vec::new(),
            is_called: false,
            shifts: None,
            belt: matches!(kind, Kind::Conveyor(_)).then(Box::default),
            bins: None,
        }
    }
}
