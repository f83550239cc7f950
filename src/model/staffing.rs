//! The units of a station or a resource: how many there are when, and what interrupts them.

use super::{Need, Timetable};
use crate::expr::Expr;

#[derive(Debug)]
pub struct Staffing {
    pub roster: Timetable,
    /// 1 while open, else 0.
    pub calendar: Option<Timetable>,
    pub suspends_at_close: bool,
    pub preempt: Option<Interrupted>,
    pub breakdowns: Vec<Breakdown>,
}

impl Staffing {
    pub fn always(count: u32) -> Self {
        Self {
            roster: Timetable::constant(count),
            calendar: None,
            suspends_at_close: false,
            preempt: None,
            breakdowns: Vec::new(),
        }
    }

    /// The most units that are ever on shift.
    pub fn size(&self) -> u32 {
        self.roster.most()
    }

    /// How many units are up and on shift at every moment, so long as they do no work.
    pub fn always_ready(&self) -> u32 {
        let least = self.roster.least() * self.calendar.as_ref().map_or(1, Timetable::least);
        if self.breakdowns.iter().any(Breakdown::comes_at_rest) { 0 } else { least }
    }

    /// A failure can scrap a job that is only waiting on its server.
    pub fn scraps_at_rest(&self) -> bool {
        self.breakdowns.iter().any(|mode| mode.comes_at_rest() && mode.part == Interrupted::Scrap)
    }

    /// Whether a unit can stop in the middle of its work.
    pub fn can_stop(&self) -> bool {
        !self.breakdowns.is_empty() || self.suspends_at_close && self.has_shifts()
    }

    pub fn has_shifts(&self) -> bool {
        self.calendar.is_some() || self.roster.varies()
    }
}

#[derive(Debug)]
pub struct Breakdown {
    pub uptime: Expr,
    pub repair: Expr,
    pub clock: Clock,
    pub part: Interrupted,
    pub needs: Vec<Need>,
    pub priority: f64,
}

impl Breakdown {
    fn comes_at_rest(&self) -> bool {
        matches!(self.clock, Clock::Open | Clock::Calendar)
    }
}

/// What uses up an uptime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    Busy,
    Parts,
    Open,
    Calendar,
}

/// What becomes of work in progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interrupted {
    Resume,
    Restart,
    Scrap,
    Finish,
}
