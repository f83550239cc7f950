//! What the estimate says of one element.

use super::lanes::is_close;
use super::plant::Service;
use crate::model::ElementId;

/// Why a load is known only within bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Doubt {
    pub element: ElementId,
    /// Goes on from the element's name.
    pub reason: &'static str,
}

/// The work offered to an element, repairs included, as a share of the time that it has for it.
#[derive(Clone, Debug)]
pub struct Load {
    pub element: ElementId,
    /// On shift, on average.
    pub units: f64,
    /// In each unit of time.
    pub visits: f64,
    /// If nobody is lost, batches are full, jobs are set up as they come, and undecided ways share evenly.
    pub likely: f64,
    pub least: f64,
    /// Infinite if there is no bound.
    pub most: f64,
    /// With every schedule in its busiest block, and every unit on shift.
    pub peak: f64,
    /// What the `utilization` statistic would be at the likely load, which leaves repairs out.
    pub utilization: f64,
    /// The likely load rests on ways sharing evenly, which they may not.
    pub is_guess: bool,
    /// Chance plays no part in it.
    pub(super) is_regular: bool,
    /// Some who come may go unserved.
    pub sheds: bool,
    /// It can be blocked or kept waiting, so that it may fall behind below 100 %.
    pub may_stall: bool,
    pub doubts: Vec<Doubt>,
    pub(super) service: Service,
}

impl Load {
    pub fn is_exact(&self) -> bool {
        is_close(self.least, self.most)
    }

    /// It is offered at least as much as it can do.
    pub fn is_full(&self) -> bool {
        self.least >= 1.0 - 1e-9
    }

    /// Clockwork can keep up with exactly 100 %; anything random falls ever further behind.
    pub(super) fn falls_behind(&self) -> bool {
        self.is_full() && !self.sheds && !(self.is_regular && is_close(self.least, 1.0))
    }

    pub fn surely_keeps_up(&self) -> bool {
        !self.may_stall && self.most < 1.0 - 1e-9
    }
}
