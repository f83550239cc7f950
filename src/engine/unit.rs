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
use super::{NONE, Span};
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
pub struct Job {
    pub entity: EntityId,
    /// The rest of its batch.
    pub riders: Vec<EntityId>,
    pub effort: Effort,
    /// The length of work that was begun earlier and what is left of it, while it waits for a set-up or a server.
    pub work_left: Option<(f64, f64)>,
}

impl Job {
    /// Makes the effort that of the work itself, begun or not.
    pub fn take_up(&mut self, work_left: Option<(f64, f64)>) {
        (self.effort.length, self.effort.left) =
            work_left.map_or((None, 0.0), |(length, left)| (Some(length), left));
    }

    pub fn entities(&self) -> impl Iterator<Item = EntityId> {
        [self.entity].into_iter().chain(self.riders.iter().copied())
    }
}

pub struct Unit<'m> {
    pub element: ElementId,
    /// Its number in its element, from 1.
    pub number: u32,
    pub activity: Activity,
    pub is_on_shift: bool,
    pub is_down: bool,
    /// It is in its element's list of idle units.
    pub is_idle: bool,
    /// Time is accounted for up to here.
    pub since: f64,
    /// From when its work was scheduled, or when it became idle.
    pub ticket: u64,
    pub job: Job,
    pub wear: Option<Box<Wear<'m>>>,
    pub idle_since: f64,
    /// How many of a finished job's entities have yet to leave.
    pub aboard: u32,
    /// What it is set up for.
    pub family: Option<f64>,
    pub user: User,
}

/// The failures of a unit that has any.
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

    pub fn has_unfinished_work(&self) -> bool {
        matches!(self.activity, Activity::Setup | Activity::Work)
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
            since: self.since,
        }
    }
}
