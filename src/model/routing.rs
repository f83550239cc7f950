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
    Varying(Vec<Expr>, Proportions),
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

/// What the numbers of a choice by chance are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proportions {
    Shares,
    Weights,
}

impl Proportions {
    pub fn rule(self) -> &'static str {
        match self {
            Self::Shares => "0 or more and sum to 1",
            Self::Weights => "0 or more and not all 0",
        }
    }

    /// `None` if the numbers break the rule. Shares may be 1 % off, as rounded ones are.
    pub fn shares(self, numbers: &[f64]) -> Option<Vec<f64>> {
        let sum: f64 = numbers.iter().sum();
        let error = (sum - 1.0).abs();
        let divisor = match self {
            // So that the sum's own rounding moves no draw.
            _ if error <= 1.5e-6 => 1.0,
            Self::Shares if error <= 0.01 + 1e-12 => sum,
            Self::Weights if sum > 0.0 && sum.is_finite() => sum,
            _ => return None,
        };
        numbers.iter().map(|&number| (number >= 0.0).then_some(number / divisor)).collect()
    }
}
