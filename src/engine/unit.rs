//! The state machine of one server of a station, one unit of a resource, or a conveyor's belt.
//!
//! Three things vary independently: its [`Activity`], whether it is on shift, and whether it is
//! down. It can start or resume work only when it is up and on shift.
//!
//! ```text
//! Empty ──► Setup ──► Work ──► Done ──► Empty
//!             ↕         ↕
//!        stalled (the effort is not running: down, closed, or short of a resource)
//! ```

use super::effort::{Effort, EffortId};
use super::entity::EntityId;
use super::gate::Move;
use super::shift::Shifts;
use super::{Entity, Event, Happening, NONE, Observer, Span};
use crate::grid::{Grid, rounding_at};
use crate::model::{Breakdown, Clock, ElementId};

pub type UnitId = u32;

/// What a unit's time counts as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Busy,
    Setup,
    Blocked,
    /// It has a job, but not the resources for it.
    Waiting,
    Idle,
    Down,
    Closed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Empty,
    Setup,
    Work,
    /// The work is over, and its entities have yet to leave.
    Done,
}

/// Who has a resource's unit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum User {
    Nobody,
    Effort(EffortId),
    /// An entity holds it, and holds `next` too.
    Holder {
        entity: EntityId,
        next: UnitId,
    },
}

/// The entities on a server, and the work to be done for them.
#[derive(Default)]
#[repr(C)]
pub struct Job {
    pub entity: EntityId,
    pub effort: Effort,
    /// The rest of its batch.
    pub riders: Vec<EntityId>,
    /// The length of work that was begun earlier and what is left of it, while it waits for a set-up or a server.
    pub work_left: Option<(f64, f64)>,
}

impl Job {
    /// Makes it the job of an entity that has waited since `since`.
    #[inline(always)]
    pub fn take_on(&mut self, entity: EntityId, priority: f64, since: f64) {
        (self.entity, self.effort.priority, self.effort.since) = (entity, priority, since);
        self.effort.length = None;
    }

    /// Makes the effort that of the work itself, begun or not.
    pub fn take_up(&mut self, work_left: Option<(f64, f64)>) {
        (self.effort.length, self.effort.left) =
            work_left.map_or((None, 0.0), |(length, left)| (Some(length), left));
    }

    /// The leader is member 0.
    #[inline(always)]
    pub fn member(&self, index: usize) -> EntityId {
        index.checked_sub(1).map_or(self.entity, |rider| self.riders[rider])
    }

    pub fn entities(&self) -> impl Iterator<Item = EntityId> {
        [self.entity].into_iter().chain(self.riders.iter().copied())
    }
}

/// The fields that every job reads come first.
#[repr(C, align(64))]
pub struct Unit<'m> {
    pub element: ElementId,
    /// Its number in its element, from 1.
    pub number: u32,
    /// In the calendar. A resource's unit has none, since its work ends with its user's.
    pub slot: u32,
    /// Where all its entities go, if that is one element.
    pub only_target: ElementId,
    pub activity: Activity,
    pub is_on_shift: bool,
    pub is_down: bool,
    /// It is in its element's list of idle units.
    pub is_idle: bool,
    /// How many of a finished job's entities have yet to leave.
    pub aboard: u32,
    /// Time is accounted for up to here.
    pub since: f64,
    /// From when its work was scheduled, or when it became idle.
    pub ticket: u64,
    pub idle_since: f64,
    pub wear: Option<Box<Wear<'m>>>,
    pub job: Job,
    /// What it is set up for.
    pub family: Option<f64>,
    pub user: User,
}

/// The failures of a unit that has any.
///
/// `busy_limit` and `worked` are kept apart, since reading both at once just after writing one is slow.
#[repr(C)]
pub struct Wear<'m> {
    pub modes: &'m [Breakdown],
    /// For each mode, the reading of its clock at which it fails. Infinite from then until its repair.
    pub limits: Vec<f64>,
    /// The least of the limits on the busy clock.
    pub busy_limit: f64,
    pub counts_parts: bool,
    /// Clocks. `worked` stands as at the start of a running stint, and `open` as at `shift_began`.
    pub worked: f64,
    pub parts: f64,
    pub open: f64,
    pub shift_began: f64,
    pub shifts: u32,
    /// The modes that have failed, with when, in order. While the unit is down, the first is in hand.
    pub failed: Vec<(u32, f64)>,
    pub repair: Effort,
    /// Finished entities that cannot leave until the repair ends.
    pub stranded: Vec<Move<'m>>,
}

impl<'m> Unit<'m> {
    /// A unit that is empty and off shift.
    pub fn new(element: ElementId, number: u32, modes: &'m [Breakdown], now: f64) -> Self {
        let wear = || Wear {
            modes,
            limits: vec![f64::INFINITY; modes.len()],
            busy_limit: f64::INFINITY,
            counts_parts: modes.iter().any(|mode| mode.clock == Clock::Parts),
            worked: 0.0,
            parts: 0.0,
            open: 0.0,
            shift_began: now,
            shifts: 0,
            failed: Vec::new(),
            repair: Effort::default(),
            stranded: Vec::new(),
        };
        Self {
            element,
            number,
            slot: NONE,
            only_target: NONE,
            activity: Activity::Empty,
            is_on_shift: false,
            is_down: false,
            is_idle: false,
            since: now,
            ticket: 0,
            job: Job { entity: NONE, ..Job::default() },
            wear: (!modes.is_empty()).then(|| wear().into()),
            idle_since: now,
            aboard: 0,
            family: None,
            user: User::Nobody,
        }
    }

    #[inline(always)]
    pub fn is_available(&self) -> bool {
        self.is_on_shift && !self.is_down
    }

    #[inline(always)]
    pub fn is_failing(&self) -> bool {
        self.wear.as_ref().is_some_and(|wear| !wear.failed.is_empty())
    }

    /// It has no failure to be dealt with, nothing to give back, and no place on the shift to give up.
    #[inline(always)]
    pub fn is_just_idle_when_empty(&self, shifts: Option<&Shifts>) -> bool {
        !self.is_failing()
            && self.is_on_shift
            && self.job.effort.borrowed.is_empty()
            && !shifts.is_some_and(Shifts::has_leftover)
    }

    pub fn has_unfinished_work(&self) -> bool {
        matches!(self.activity, Activity::Setup | Activity::Work)
    }

    /// Its family, unless the set-up for that is unfinished.
    pub fn set_up_for(&self) -> Option<f64> {
        self.family.filter(|_| self.activity != Activity::Setup)
    }

    pub fn is_stalled(&self) -> bool {
        self.has_unfinished_work() && !self.job.effort.is_running
    }

    #[inline(always)]
    pub fn state(&self) -> State {
        match self.activity {
            _ if self.is_down => State::Down,
            Activity::Work if self.job.effort.is_running => State::Busy,
            Activity::Setup if self.job.effort.is_running => State::Setup,
            _ if !self.is_on_shift => State::Closed,
            Activity::Done => State::Blocked,
            Activity::Setup | Activity::Work => State::Waiting,
            Activity::Empty => State::Idle,
        }
    }

    /// The time that is not yet accounted for.
    #[inline(always)]
    pub fn span(&self) -> Span {
        Span {
            element: self.element,
            server: self.number,
            state: self.state(),
            is_on_shift: self.is_on_shift,
            is_occupied: self.activity != Activity::Empty,
            since: self.since,
        }
    }

    /// Reports its time up to now. This must come before any change to it.
    #[inline(always)]
    pub fn account(&mut self, now: f64, observer: &mut impl Observer) {
        if self.since < now {
            observer.observe(now, Event::Spent(self.span()));
            self.since = now;
        }
    }

    /// Reports the end of its work on one entity, for a unit that is always on shift.
    #[inline(always)]
    pub fn report_work(&mut self, entity: &Entity, now: f64, observer: &mut impl Observer) {
        let Span { element, server, .. } = self.span();
        observer.observe(
            now,
            Event::Spent(Span { state: State::Busy, is_on_shift: true, ..self.span() }),
        );
        self.since = now;
        observer.observe(
            now,
            Event::Happened {
                happening: Happening::WorkEnded,
                entity: Some(entity),
                element,
                server: Some(server),
            },
        );
    }

    /// Sets it going for `left`, and returns when its busy clock will run out, if that is sooner.
    #[inline(always)]
    pub fn run(&mut self, activity: Activity, left: f64, now: f64, grid: Grid) -> Option<f64> {
        self.activity = activity;
        (self.job.effort.is_running, self.job.effort.began, self.job.effort.left) =
            (true, now, left);
        self.wears_out_at(grid)
    }

    #[inline(always)]
    pub fn wears_out_at(&self, grid: Grid) -> Option<f64> {
        let wear = self.wear.as_ref().filter(|_| self.activity == Activity::Work)?;
        let life = grid.sub(wear.busy_limit, wear.worked);
        (life < self.job.effort.left).then(|| grid.add(self.job.effort.began, life))
    }

    /// Stops it, at the end of its stint if `is_finished`, and says whether that wore it out.
    #[inline(always)]
    pub fn stop(&mut self, is_finished: bool, now: f64, grid: Grid) -> bool {
        let effort = &mut self.job.effort;
        let worked =
            if is_finished { effort.left } else { grid.sub(now, effort.began).min(effort.left) };
        effort.left = if is_finished { 0.0 } else { grid.sub(effort.left, worked) };
        (effort.is_running, effort.began) = (false, now);
        let Some(wear) = &mut self.wear else { return false };
        effort.stint = effort.stint.wrapping_add(1);
        if self.activity == Activity::Work {
            wear.worked = grid.add(wear.worked, worked);
        }
        if wear.worked + rounding_at(now) < wear.busy_limit {
            return false;
        }
        wear.worked = wear.worked.max(wear.busy_limit);
        wear.expire(Clock::Busy, wear.worked, now)
    }

    /// Counts finished parts, and says whether it has a failure to be dealt with.
    #[inline(always)]
    pub fn count_parts(&mut self, parts: usize, now: f64) -> bool {
        let Some(wear) = &mut self.wear else { return false };
        if wear.counts_parts && parts > 0 {
            wear.parts += parts as f64;
            wear.expire(Clock::Parts, wear.parts, now);
        }
        !wear.failed.is_empty()
    }

    /// Ends its work on a part, and says whether it has a failure to be dealt with.
    #[inline(always)]
    pub fn finish(&mut self, now: f64, grid: Grid) -> bool {
        if self.wear.is_none() {
            (self.job.effort.is_running, self.activity) = (false, Activity::Done);
            return false;
        }
        self.stop(true, now, grid);
        self.activity = Activity::Done;
        self.count_parts(1, now)
    }
}
