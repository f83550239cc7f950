//! An element as it stands, with the facts about it that every event asks for.

use super::NONE;
use super::assembly::Bins;
use super::conveyor::Belt;
use super::draws::{Draws, Upcoming};
use super::queue::Queue;
use super::ring::Ring;
use super::shift::Shifts;
use super::shortage::Shortage;
use super::standing::Rival;
use super::unit::{Unit, UnitId};
use crate::model::{ElementId, Kind, Model, Order, Station, UNLIMITED, VisitId};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Station,
    Sink,
    Other,
}

/// The fields that every visit reads come first, in as few lines of the cache as can hold them.
#[repr(C, align(64))]
pub struct Node<'m> {
    pub role: Role,
    pub is_measured: bool,
    /// Someone may be blocked at its gate, or a saturated source may have to be told of room.
    pub may_be_awaited: bool,
    /// A saturated source can feed it.
    pub is_fed: bool,
    pub is_task: bool,
    pub can_be_full: bool,
    pub preempts: bool,
    /// It can start work with no idle server: it is a task, or pre-empts.
    pub makes_way: bool,
    /// As [`Station::has_one_head`].
    pub has_one_head: bool,
    /// Within a priority, each goes alone and in order of arrival, however long that takes.
    pub needs_no_rank: bool,
    /// In a [lone round](super::lone), one who finds a server idle can start without queueing.
    pub starts_directly: bool,
    /// In a lone round, a server can take its next job without becoming idle.
    pub goes_on_directly: bool,
    /// It is in a plain model, and sends entities on by fixed shares alone.
    pub foresees_targets: bool,
    /// It is on the agenda to choose work.
    pub is_called: bool,
    pub rival: Rival,
    /// As [`Station::has_stable_requests`], in a model that allows short cuts.
    pub has_stable_requests: bool,
    /// As [`Station::pools_needs`].
    pub pools_needs: bool,
    /// All its units can be down or off shift.
    pub can_be_out: bool,
    /// It is a target of a [shared queue](super::sharing).
    pub is_shared: bool,
    pub inside: u32,
    /// The units that are not empty. A plain model, which never asks, does not count them.
    pub in_use: u32,
    /// Waiting places.
    pub places: u32,
    /// The contest that gives out its work or its units, or `NONE` if it chooses for itself.
    pub contest: u32,
    /// The units that are empty, up and on shift, the longest idle first.
    pub idle: Ring<UnitId>,
    pub time: Upcoming,
    /// Where the next leavers will go, the first last, if it foresees that.
    pub upcoming_targets: Vec<VisitId>,
    pub queue: Queue,
    pub shifts: Option<Box<Shifts<'m>>>,
    pub shortage: Shortage,
    /// Where it pre-empts, the worst priority that it has served, so that most can tell at once that they cannot.
    pub worst_priority: u64,
    pub units: Vec<UnitId>,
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

    /// It has no server to offer, and plainly none that anyone in its queue could take.
    #[inline(always)]
    pub fn is_outranked(&self) -> bool {
        self.idle.is_empty()
            && !self.is_task
            && self.has_one_head
            && self.queue.best_priority() >= self.worst_priority
    }

    /// Whether its requests will stand until something happens to its queue or its idle servers.
    #[inline(always)]
    pub fn has_lasting_requests(&self) -> bool {
        let would_preempt = self.preempts && self.idle.is_empty();
        self.has_stable_requests && !would_preempt
    }

    /// How many jobs could have a server.
    #[inline(always)]
    pub fn servers_to_offer(&self) -> u32 {
        if self.is_task { u32::MAX } else { self.idle.len() as u32 }
    }

    /// How many of a lane's jobs get one of the `servers`, which are then that many fewer.
    #[inline(always)]
    pub fn claim_servers(&self, lane: u32, servers: &mut u32) -> u32 {
        let jobs = self.queue.jobs_in(lane).min(*servers);
        *servers -= jobs;
        jobs
    }

    #[inline(always)]
    pub fn list_as_idle(&mut self, id: UnitId, unit: &mut Unit, ticket: u64, now: f64) {
        (unit.is_idle, unit.ticket, unit.idle_since) = (true, ticket, now);
        self.idle.push_back(id);
    }

    /// An assembly's parts get gates of their own, which are counted on from `gates`.
    pub fn new(model: &Model, id: ElementId, is_shared: bool, gates: &mut usize) -> Self {
        let element = model.element(id);
        let (kind, station) = (&element.kind, element.kind.station());
        let preempts = kind.staffing().is_some_and(|staffing| staffing.preempt.is_some());
        let contest = element.contest.filter(|_| station.is_none_or(|station| station.competes));
        let keeps_queue_order = station.is_some_and(Station::keeps_queue_order);
        let is_direct = model.allows_short_cuts && keeps_queue_order && !preempts && !is_shared;
        let bins = match kind {
            Kind::Assemble(assembly) => Some(Box::new(Bins::new(assembly, *gates))),
            _ => None,
        };
        *gates = bins.as_ref().map_or(*gates, |bins| bins.gates().end);
        Self {
            role: match kind {
                Kind::Station(_) => Role::Station,
                Kind::Sink => Role::Sink,
                _ => Role::Other,
            },
            is_measured: !element.measures.is_empty(),
            may_be_awaited: false,
            is_fed: !element.feeders.is_empty(),
            is_task: kind.is_task(),
            can_be_full: kind.can_be_full(),
            preempts,
            makes_way: kind.is_task() || station.is_some() && preempts,
            has_one_head: station.is_some_and(Station::has_one_head),
            needs_no_rank: station.is_some_and(|station| {
                matches!(station.order, Order::Fifo) && station.batch.is_none()
            }) && model.visits_to(id).all(|visit| visit.patience.is_none()),
            // A task gets further units only when it chooses work, or when its contest is settled.
            starts_directly: is_direct && (!kind.is_task() || contest.is_some()),
            goes_on_directly: is_direct && !kind.is_task() && contest.is_none(),
            foresees_targets: model.is_plain && model.visit(id).to.is_by_fixed_shares(),
            is_called: false,
            rival: Rival::UNKNOWN,
            has_stable_requests: model.allows_short_cuts
                && station.is_some_and(|station| station.has_stable_requests),
            pools_needs: station.is_some_and(|station| station.pools_needs),
            can_be_out: !kind.is_task()
                && kind.staffing().is_some_and(|staffing| {
                    staffing.always_ready() == 0 || !staffing.breakdowns.is_empty()
                }),
            is_shared,
            inside: 0,
            in_use: 0,
            places: station.map_or(UNLIMITED, |station| station.queue),
            contest: contest.unwrap_or(NONE),
            idle: Ring::default(),
            time: Upcoming::new(model.visit(id).time.as_ref(), model),
            upcoming_targets: Vec::new(),
            queue: Queue::new(station.map_or(1, |station| station.lanes.len()), kind.batch()),
            shifts: None,
            shortage: Shortage::default(),
            worst_priority: 0,
            units: Vec::new(),
            belt: matches!(kind, Kind::Conveyor(_)).then(Box::default),
            bins,
        }
    }

    /// Empty and without units, for a new replication.
    pub fn begin(&mut self, draws: &mut Draws) {
        self.time.begin(draws);
        (self.may_be_awaited, self.inside, self.is_called) = (self.is_fed, 0, false);
        (self.in_use, self.rival) = (0, Rival::UNKNOWN);
        self.idle.clear();
        self.queue.clear();
        self.units.clear();
        (self.shifts, self.shortage, self.worst_priority) = (None, Shortage::default(), 0);
        self.upcoming_targets.clear();
        self.belt.iter_mut().for_each(|belt| belt.clear());
        self.bins.iter_mut().for_each(|bins| bins.clear());
    }
}
