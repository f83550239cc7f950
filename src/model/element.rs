//! The kinds of element, and what is particular to each.

use super::{ElementId, Routing, Source, Staffing, TypeId, UNLIMITED, VisitId};
use crate::expr::Expr;

#[derive(Debug)]
pub struct Element {
    pub name: String,
    pub kind: Kind,
    /// The measures that observe whoever enters.
    pub measures: Vec<u32>,
    /// The types that can enter, sorted.
    pub types: Vec<TypeId>,
    /// Its steps on routes.
    pub steps: Vec<VisitId>,
    /// The saturated sources that can feed it.
    pub feeders: Vec<ElementId>,
    pub contest: Option<u32>,
    /// It is a resource that some `release` names.
    pub is_released: bool,
}

impl Element {
    /// `exit` exists even where nothing goes there.
    pub fn is_used_sink(&self) -> bool {
        matches!(self.kind, Kind::Sink) && !self.types.is_empty()
    }
}

#[derive(Debug)]
#[repr(u8)]
pub enum Kind {
    Source(Box<Source>),
    /// A task is a station whose servers are unlimited.
    Station(Box<Station>),
    Delay,
    Sink,
    Conveyor(Box<Conveyor>),
    Pack(Box<Batch>),
    Unpack,
    Split(Box<Split>),
    Join,
    Assemble(Box<Assembly>),
    Resource(Box<Staffing>),
}

#[derive(Debug)]
pub struct Station {
    pub staffing: Staffing,
    /// Waiting places.
    pub queue: u32,
    pub order: Order,
    pub batch: Option<Batch>,
    /// For each different request that its visits make, a visit that makes it.
    pub lanes: Vec<VisitId>,
    pub is_task: bool,
    /// Its entities need resources, so it is served through its contest.
    pub competes: bool,
    /// A batch may need more than its leader does.
    pub pools_needs: bool,
    /// A set-up needs something else than the work, so a lane holds two kinds of request.
    pub sorts_by_setup: bool,
    /// The wait within which a start counts as in time. It is a number, or one for each type.
    pub service_level: Option<Expr>,
    /// Whom a server would choose, and with what set-up, changes only with the queue and the server.
    pub has_stable_choice: bool,
    /// So does what saturated sources offer it.
    pub has_stable_requests: bool,
}

impl Station {
    /// Whichever server chooses, the same entity or batch in its queue is next.
    pub fn has_one_head(&self) -> bool {
        self.lanes.len() == 1 && !self.sorts_by_setup && self.order.rank_at_each_choice().is_none()
    }

    /// Nobody in its queue can start before, or together with, one who is ahead.
    pub fn keeps_queue_order(&self) -> bool {
        self.has_one_head() && self.batch.is_none()
    }
}

#[derive(Debug)]
pub enum Order {
    Fifo,
    Lifo,
    By { rank: Expr, at_each_choice: bool, reads_step_time: bool },
}

impl Order {
    /// The rank, if it is worked out each time a server chooses rather than once on joining.
    #[inline(always)]
    pub fn rank_at_each_choice(&self) -> Option<&Expr> {
        match self {
            Self::By { rank, at_each_choice: true, .. } => Some(rank),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub struct Batch {
    pub min: u32,
    pub max: u32,
    pub same: Option<Expr>,
    pub timeout: Option<Expr>,
}

#[derive(Debug)]
pub struct Conveyor {
    /// The belt, as one server that can break down.
    pub staffing: Staffing,
    pub transit: f64,
    /// The time that the belt takes to move by one spacing.
    pub headway: f64,
    pub places: u32,
    pub accumulate: bool,
}

#[derive(Debug)]
pub struct Split {
    pub into: Vec<Branch>,
    /// Where the original goes if it has no parts at all.
    pub join: Option<ElementId>,
}

#[derive(Debug)]
pub struct Branch {
    pub count: Expr,
    pub to: Routing,
    pub entity_type: Option<TypeId>,
}

#[derive(Debug)]
pub struct Assembly {
    pub parts: Vec<Part>,
    pub makes: Option<TypeId>,
}

#[derive(Debug)]
pub struct Part {
    pub entity_type: TypeId,
    pub count: u32,
    pub queue: u32,
}

impl Kind {
    /// As a model file spells it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Source(_) => "source",
            Self::Station(station) if station.is_task => "task",
            Self::Station(_) => "station",
            Self::Delay => "delay",
            Self::Sink => "sink",
            Self::Conveyor(_) => "conveyor",
            Self::Pack(_) => "pack",
            Self::Unpack => "unpack",
            Self::Split(_) => "split",
            Self::Join => "join",
            Self::Assemble(_) => "assemble",
            Self::Resource(_) => "resource",
        }
    }

    #[inline]
    pub fn source(&self) -> Option<&Source> {
        if let Self::Source(source) = self { Some(source) } else { None }
    }

    #[inline]
    pub fn station(&self) -> Option<&Station> {
        if let Self::Station(station) = self { Some(station) } else { None }
    }

    #[inline]
    pub fn is_task(&self) -> bool {
        self.station().is_some_and(|station| station.is_task)
    }

    #[inline]
    pub fn staffing(&self) -> Option<&Staffing> {
        match self {
            Self::Station(station) => Some(&station.staffing),
            Self::Conveyor(conveyor) => Some(&conveyor.staffing),
            Self::Resource(staffing) => Some(staffing),
            _ => None,
        }
    }

    #[inline]
    pub fn batch(&self) -> Option<&Batch> {
        if let Self::Pack(batch) = self { Some(batch) } else { self.station()?.batch.as_ref() }
    }

    #[inline]
    pub fn can_be_full(&self) -> bool {
        match self {
            Self::Station(station) => station.queue != UNLIMITED,
            Self::Assemble(assembly) => assembly.parts.iter().any(|part| part.queue != UNLIMITED),
            _ => matches!(self, Self::Conveyor(_)),
        }
    }
}
