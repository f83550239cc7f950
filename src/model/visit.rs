//! An entity's stay at an element.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Claim, ElementId, Need, Routing};
use crate::expr::Expr;

/// What happens to an entity at an element: the element's own keys, with those of a route's step over them.
///
/// The fields that every visit reads come first, in as few lines of the cache as can hold them.
#[derive(Clone, Debug, Default)]
#[repr(C, align(64))]
pub struct Visit {
    pub element: ElementId,
    pub lane: u32,
    /// The position on the route, from 1, if this is a step.
    pub step: Option<u32>,
    pub set: Vec<(Target, Expr)>,
    pub release: Vec<Claim>,
    pub setup: Option<Arc<Setup>>,
    pub time: Option<Expr>,
    pub to: Routing,
    pub patience: Option<Expr>,
    /// `hold`, then `needs`.
    pub needs: Vec<Need>,
    pub renege_to: Option<Routing>,
    pub overflow: Option<Routing>,
    pub family: Option<Expr>,
    /// `hold`, then the needs of its set-up, if it has one.
    pub needs_with_setup: Vec<Need>,
    /// Those that its work or its set-up could use.
    pub resources: Vec<ElementId>,
    /// Its lane after being pre-empted, when it has what it holds already.
    pub lane_if_displaced: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    Attribute(u32),
    Priority,
}

#[derive(Debug)]
pub struct Setup {
    pub when: Expr,
    pub time: SetupTime,
    pub needs: Vec<Need>,
}

#[derive(Debug)]
pub enum SetupTime {
    Any(Expr),
    /// By the bits of the last family, if any, and of the next.
    Matrix(BTreeMap<(Option<u64>, u64), Expr>),
}

impl Setup {
    /// The time that a change takes, if it takes a set-up at all. `None` if the matrix lacks it.
    #[inline(always)]
    pub fn change(&self, last: Option<f64>, family: f64) -> Option<Option<&Expr>> {
        let is_same = last == Some(family);
        let times = match &self.time {
            SetupTime::Any(time) => return Some((!is_same).then_some(time)),
            SetupTime::Matrix(times) => times,
        };
        match times.get(&(last.map(f64::to_bits), family.to_bits())) {
            Some(time) if is_same && time.constant() == Some(0.0) => Some(None),
            Some(time) => Some(Some(time)),
            None => is_same.then_some(None),
        }
    }
}

impl Visit {
    /// What gives a job's family: the step's own `family`, or else the set-up's `when`.
    pub fn family_for<'a>(&'a self, setup: &'a Setup) -> &'a Expr {
        self.family.as_ref().unwrap_or(&setup.when)
    }

    /// Its entities may give up waiting.
    pub fn is_impatient(&self) -> bool {
        self.patience.as_ref().is_some_and(|patience| patience.constant() != Some(f64::INFINITY))
    }

    #[inline(always)]
    pub fn needs_to_start(&self, sets_up: bool) -> &[Need] {
        if sets_up { &self.needs_with_setup } else { &self.needs }
    }

    /// The needs of its work, and of its set-up if it has one.
    pub fn requests(&self) -> impl Iterator<Item = &[Need]> {
        [&self.needs[..]].into_iter().chain(self.setup.as_ref().map(|setup| &setup.needs[..]))
    }
}
