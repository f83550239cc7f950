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
