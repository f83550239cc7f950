//! Where an entity goes next.

use super::VisitId;
use crate::expr::{ByType, Expr};
use crate::random::Weights;

#[derive(Clone, Debug, Default)]
#[repr(u8)]
pub enum Routing {
    /// The next step on the entity's route.
    #[default]
    Route,
    To(VisitId),
    Choice(Box<Choice<Routing>>),
    FirstFree(Vec<VisitId>),
    Shortest(Vec<VisitId>),
    ByType(Box<ByType<Routing>>),
    /// The first whose condition holds.
    Rules(Vec<(Expr, Routing)>),
}

#[derive(Clone, Debug)]
pub struct Choice<T> {
    pub selector: Selector,
    pub options: Vec<T>,
}

#[derive(Clone, Debug)]
pub enum Selector {
    Only,
    Chance(Chance),
    /// With the index of its counter.
    InTurn(u32),
}

#[derive(Clone, Debug)]
pub struct Chance {
    pub draw: u32,
    pub shares: Shares,
}

#[derive(Clone, Debug)]
pub enum Shares {
    Fixed(Weights),
    Varying(Vec<Expr>),
}

impl Routing {
    /// Adds this routing, and all within it.
    pub fn collect<'r>(&'r self, all: &mut Vec<&'r Self>) {
        all.push(self);
        match self {
            Self::Route | Self::To(_) | Self::FirstFree(_) | Self::Shortest(_) => {}
            Self::Choice(choice) => choice.options.iter().for_each(|option| option.collect(all)),
            Self::ByType(by_type) => by_type.all().for_each(|branch| branch.collect(all)),
            Self::Rules(rules) => rules.iter().for_each(|(_, branch)| branch.collect(all)),
        }
    }

    /// It is one choice by chance, among places and with shares that never change.
    pub fn is_by_fixed_shares(&self) -> bool {
        let Self::Choice(choice) = self else { return false };
        matches!(choice.selector, Selector::Chance(Chance { shares: Shares::Fixed(_), .. }))
            && choice.options.iter().all(|option| matches!(option, Self::To(_)))
    }
}

/// Shares must be 0 or more and sum to 1, but for rounding in the sixth decimal.
pub fn sum_to_one(shares: &[f64]) -> bool {
    shares.iter().all(|&share| share >= 0.0) && (shares.iter().sum::<f64>() - 1.0).abs() <= 1.5e-6
}
