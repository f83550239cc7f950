//! Expressions: their syntax, their resolved form, and their evaluation.

mod eval;
mod parse;
mod token;

pub use eval::{Context, Evaluated, Known, Trouble, apply};
pub use parse::{MAX_DEPTH, Syntax, Term, length_of_time, parse};
pub use token::SyntaxError;

use crate::random::{Arguments, Family};

/// An expression whose names have become indexes.
#[derive(Clone, Debug)]
#[repr(u8)]
pub enum Expr {
    Const(f64),
    /// A distribution with fixed parameters, by its place in the model's list of them.
    Draw(u32),
    Varying(Box<Varying>),
    Variable(Variable),
    Unary(Unary, Box<Expr>),
    /// Applied from left to right. A flat list keeps a long sum off the stack.
    Chain(Box<Expr>, Box<[(Binary, Expr)]>),
    If(Box<[Expr; 3]>),
    ByType(Box<ByType<Expr>>),
}

/// A distribution whose parameters are worked out for each draw.
#[derive(Clone, Debug)]
pub struct Varying {
    pub family: Family,
    pub numbers: Vec<Expr>,
    pub shift: Expr,
    /// The arguments that cannot vary.
    pub fixed: Arguments,
    pub stream: u32,
}

#[derive(Clone, Debug)]
pub struct ByType<T> {
    /// Sorted by type.
    pub branches: Vec<(u32, T)>,
    pub otherwise: Option<T>,
}

impl<T> ByType<T> {
    #[inline]
    pub fn get(&self, entity_type: u32) -> Option<&T> {
        // Most have a branch for every type.
        if let Some((named, branch)) = self.branches.get(entity_type as usize)
            && *named == entity_type
        {
            return Some(branch);
        }
        let found = self.branches.binary_search_by_key(&entity_type, |branch| branch.0);
        found.map(|index| &self.branches[index].1).ok().or(self.otherwise.as_ref())
    }

    pub fn all(&self) -> impl Iterator<Item = &T> {
        self.branches.iter().map(|branch| &branch.1).chain(&self.otherwise)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variable {
    Attribute(u32),
    /// A value from `[draw]`.
    Drawn(u32),
    /// A statistic, by its place among the model's figures.
    Figure(u32),
    Now,
    Age,
    Wait,
    TotalWait,
    Type,
    Priority,
    /// How many steps of its route it has begun.
    Step,
    StepTime,
    SetupTime,
    State(Gauge, u32),
}

impl Variable {
    pub fn changes_while_waiting(self) -> bool {
        matches!(self, Self::Now | Self::Age | Self::Wait | Self::TotalWait | Self::State(..))
    }
}

/// What an expression can ask of an element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gauge {
    Queue,
    Busy,
    Free,
    Inside,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Negate,
    Not,
    Abs,
    Floor,
    Ceil,
    Round,
    Sqrt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Min,
    Max,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    And,
    Or,
}

/// Quoted names, such as types, are numbers far above any count that a model could use.
const FIRST_SYMBOL: f64 = 7e15;

pub const fn symbol(index: u32) -> f64 {
    FIRST_SYMBOL + index as f64
}

#[inline]
pub fn symbol_index(value: f64) -> Option<usize> {
    (FIRST_SYMBOL..=symbol(u32::MAX)).contains(&value).then_some((value - FIRST_SYMBOL) as usize)
}

impl From<f64> for Expr {
    fn from(value: f64) -> Self {
        Self::Const(value)
    }
}

impl Expr {
    pub fn constant(&self) -> Option<f64> {
        if let Self::Const(value) = *self { Some(value) } else { None }
    }

    /// Whether this expression, or any within it, passes the test.
    pub fn any(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Const(_) | Self::Draw(_) | Self::Variable(_) => false,
                Self::Varying(varying) => {
                    varying.numbers.iter().chain([&varying.shift]).any(|part| part.any(test))
                }
                Self::Unary(_, operand) => operand.any(test),
                Self::Chain(first, rest) => {
                    first.any(test) || rest.iter().any(|(_, part)| part.any(test))
                }
                Self::If(parts) => parts.iter().any(|part| part.any(test)),
                Self::ByType(by_type) => by_type.all().any(|part| part.any(test)),
            }
    }

    /// Whether it stays the same for an entity for as long as that waits.
    pub fn is_fixed_while_waiting(&self) -> bool {
        !self.reads(Variable::changes_while_waiting) && !self.is_drawn()
    }

    /// Whether any distribution has a part in it.
    pub fn is_drawn(&self) -> bool {
        self.any(&mut |part| matches!(part, Self::Draw(_) | Self::Varying(_)))
    }

    pub fn reads(&self, test: impl Fn(Variable) -> bool) -> bool {
        self.any(&mut |part| matches!(*part, Self::Variable(variable) if test(variable)))
    }
}
