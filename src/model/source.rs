//! How entities arrive.

use std::sync::Arc;

use super::{Choice, Timetable, TypeId};
use crate::data::Table;
use crate::expr::Expr;

#[derive(Debug)]
pub struct Source {
    pub arrivals: Arrivals,
    pub start: Option<Expr>,
    pub stop: Option<Expr>,
    pub limit: Option<Expr>,
    pub batch: Option<Expr>,
    pub waits_when_full: bool,
    pub calendar: Option<Timetable>,
    pub types: Choice<TypeId>,
}

#[derive(Debug)]
#[repr(u8)]
pub enum Arrivals {
    Every(Expr),
    Listed(Arc<JobTable>),
    Counts(Schedule, Spread),
    /// The amounts are rates for each `per`.
    Rates {
        schedule: Schedule,
        per: f64,
    },
    Saturated,
    Population(Expr),
}

impl Arrivals {
    /// Each arrival's time is known once the one before it has come.
    #[inline]
    pub fn come_one_by_one(&self) -> bool {
        matches!(self, Self::Every(_) | Self::Listed(_) | Self::Rates { .. })
    }

    pub fn come_at_random(&self) -> bool {
        match self {
            Self::Every(gap) => gap.is_drawn(),
            Self::Counts(_, spread) => !matches!(spread, Spread::Even),
            other => matches!(other, Self::Rates { .. }),
        }
    }

    pub fn schedule(&self) -> Option<&Schedule> {
        match self {
            Self::Counts(schedule, _) | Self::Rates { schedule, .. } => Some(schedule),
            _ => None,
        }
    }
}

/// Arrivals at stated times, in order, with whatever else is known of each.
#[derive(Debug, Default)]
pub struct JobTable {
    pub times: Vec<f64>,
    /// Empty, or one for each time.
    pub types: Vec<TypeId>,
    /// An attribute, and its value for each time; NaN leaves it unset.
    pub columns: Vec<(super::Target, Vec<f64>)>,
    pub labels: Option<Labels>,
}

/// The attributes of a job table that results show as the file has them.
#[derive(Debug)]
pub struct Labels {
    /// In the order of arrival.
    rows: Table,
    /// Each attribute, and its column.
    columns: Vec<(u32, usize)>,
    /// The attribute that has the rows' own names.
    pub name: Option<u32>,
}

impl Labels {
    pub fn new(rows: Table, columns: Vec<(u32, usize)>, name: Option<u32>) -> Self {
        Self { rows, columns, name }
    }

    pub fn get(&self, attribute: u32, row: usize) -> Option<&str> {
        let &(_, column) = self.columns.iter().find(|column| column.0 == attribute)?;
        Some(self.rows.column_at(column).cell(row))
    }
}

#[derive(Debug)]
pub struct Schedule {
    pub block: f64,
    pub amounts: Vec<Expr>,
    pub repeat: bool,
    pub draw: u32,
}

impl Schedule {
    /// The time that one pass through its blocks takes.
    pub fn length(&self) -> f64 {
        self.block * self.amounts.len() as f64
    }

    /// The count or rate of a block, counted from 0, unless the schedule has ended.
    pub fn amount(&self, block: u64) -> Option<&Expr> {
        self.has_block(block).then(|| &self.amounts[(block % self.amounts.len() as u64) as usize])
    }

    pub fn has_block(&self, block: u64) -> bool {
        self.repeat || block < self.amounts.len() as u64
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spread {
    Even,
    Random,
    Sorted,
}

impl Source {
    pub fn labels(&self) -> Option<&Labels> {
        if let Arrivals::Listed(table) = &self.arrivals { table.labels.as_ref() } else { None }
    }

    #[inline]
    pub fn is_endless(&self) -> bool {
        let bounded = |bound: &Option<Expr>| {
            bound.as_ref().is_some_and(|bound| bound.constant() != Some(f64::INFINITY))
        };
        let goes_on = !matches!(self.arrivals, Arrivals::Listed(_))
            && self.arrivals.schedule().is_none_or(|schedule| schedule.repeat);
        goes_on && !bounded(&self.stop) && !bounded(&self.limit)
    }
}
