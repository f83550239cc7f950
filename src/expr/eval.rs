//! Working out an expression's value.

use super::{Binary, Expr, Unary, Variable, Varying, symbol_index};
use crate::grid::{Grid, is_same, tidy};
use crate::random::{Arguments, Distribution, Invalid};

/// Why an expression has no value.
#[derive(Clone, Debug)]
pub enum Trouble {
    Unknown(Variable),
    NotANumber,
    NoBranch,
    Invalid(Invalid),
}

pub type Evaluated = Result<f64, Box<Trouble>>;

impl Trouble {
    #[inline(always)]
    pub fn unknown(variable: Variable) -> Evaluated {
        Err(Self::Unknown(variable).boxed())
    }

    #[cold]
    #[inline(never)]
    fn boxed(self) -> Box<Self> {
        Box::new(self)
    }
}

/// What an expression can see.
pub trait Context {
    fn grid(&self) -> Grid;
    fn variable(&mut self, variable: Variable) -> Evaluated;
    fn draw(&mut self, draw: u32) -> Evaluated;
    fn draw_varying(&mut self, distribution: &Distribution, stream: u32) -> Evaluated;
}

impl Expr {
    /// Most operands are leaves, which take no call.
    #[inline(always)]
    pub fn evaluate(&self, context: &mut impl Context) -> Evaluated {
        match self {
            Self::Const(value) => Ok(*value),
            Self::Variable(variable) => context.variable(*variable),
            _ => self.bits_of_any(context).map(f64::from_bits),
        }
    }

    /// As bits, the result comes back in registers.
    #[inline(never)]
    fn bits_of_any(&self, context: &mut impl Context) -> Result<u64, Box<Trouble>> {
        self.evaluate_any(context).map(f64::to_bits)
    }

    #[inline(always)]
    fn evaluate_any(&self, context: &mut impl Context) -> Evaluated {
        match self {
            Self::Const(_) | Self::Variable(_) => self.evaluate(context),
            Self::Draw(draw) => context.draw(*draw),
            // Unwrapped here, or else every arm's result would pass through memory as these two do.
            Self::Varying(varying) => Ok(varying.draw(context)?),
            Self::Unary(operator, operand) => Ok(operator.apply(operand.evaluate(context)?)?),
            Self::Chain(first, rest) => {
                let mut left = first.evaluate(context)?;
                for (operator, right) in rest {
                    left = match operator {
                        Binary::And if left == 0.0 => 0.0,
                        Binary::Or if left != 0.0 => 1.0,
                        _ => apply(*operator, left, right.evaluate(context)?, context.grid())?,
                    };
                }
                Ok(left)
            }
            Self::If(parts) => {
                parts[if parts[0].evaluate(context)? != 0.0 { 1 } else { 2 }].evaluate(context)
            }
            Self::ByType(by_type) => {
                let entity_type = symbol_index(context.variable(Variable::Type)?);
                let branch = entity_type.and_then(|index| by_type.get(index as u32));
                branch.ok_or_else(|| Trouble::NoBranch.boxed())?.evaluate(context)
            }
        }
    }
}

impl Varying {
    #[inline(never)]
    fn draw(&self, context: &mut impl Context) -> Evaluated {
        let distribution = self.distribution(context)?;
        context.draw_varying(&distribution, self.stream)
    }

    pub fn distribution(&self, context: &mut impl Context) -> Result<Distribution, Box<Trouble>> {
        let mut numbers = [0.0; 4];
        for (number, expr) in numbers.iter_mut().zip(&self.numbers) {
            *number = expr.evaluate(context)?;
        }
        let arguments =
            Arguments { numbers, shift: self.shift.evaluate(context)?, ..self.fixed.clone() };
        Distribution::new(self.family, &arguments)
            .map_err(|invalid| Trouble::Invalid(invalid).into())
    }
}

impl Unary {
    pub fn apply(self, x: f64) -> Evaluated {
        // So that floor(0.3 / 0.1) is 3.
        let whole =
            || Some(libm::round(x)).filter(|&whole| (x - whole).abs() < 1e-6 && whole == tidy(x));
        number(match self {
            Self::Negate => -x,
            Self::Not => f64::from(x == 0.0),
            Self::Abs => x.abs(),
            Self::Floor => whole().unwrap_or(x.floor()),
            Self::Ceil => whole().unwrap_or(x.ceil()),
            Self::Round => libm::round(x),
            Self::Sqrt => x.sqrt(),
        })
    }
}

#[inline(always)]
pub fn apply(operator: Binary, a: f64, b: f64, grid: Grid) -> Evaluated {
    // For a comparison or a difference, rounding must not tell the two apart.
    let other = || if is_same(a, b) { a } else { b };
    number(match operator {
        Binary::Add => grid.add(a, b),
        Binary::Subtract => grid.sub(a, other()),
        Binary::Multiply => grid.snap(a * b),
        Binary::Divide => grid.snap(a / b),
        Binary::Remainder => grid.rem(a, other()),
        Binary::Power => libm::pow(a, b),
        Binary::Min => a.min(other()),
        Binary::Max => a.max(other()),
        Binary::Equal => f64::from(a == other()),
        Binary::Unequal => f64::from(a != other()),
        Binary::Less => f64::from(a < other()),
        Binary::AtMost => f64::from(a <= other()),
        Binary::Greater => f64::from(a > other()),
        Binary::AtLeast => f64::from(a >= other()),
        Binary::And => f64::from(a != 0.0 && other() != 0.0),
        Binary::Or => f64::from(a != 0.0 || other() != 0.0),
    })
}

#[inline(always)]
fn number(x: f64) -> Evaluated {
    if x.is_nan() { Err(Trouble::NotANumber.boxed()) } else { Ok(x) }
}

/// A context in which nothing happens: there are only values that were worked out before. NaN is unknown.
pub struct Known<'a> {
    pub drawn: &'a [f64],
    pub figures: &'a [f64],
}

impl Context for Known<'_> {
    fn grid(&self) -> Grid {
        Grid::WHOLE
    }

    fn variable(&mut self, variable: Variable) -> Evaluated {
        match variable {
            Variable::Drawn(index) => Ok(self.drawn[index as usize]),
            Variable::Figure(index) if !self.figures[index as usize].is_nan() => {
                Ok(self.figures[index as usize])
            }
            _ => Trouble::unknown(variable),
        }
    }

    fn draw(&mut self, _: u32) -> Evaluated {
        Err(Trouble::NotANumber.into())
    }

    fn draw_varying(&mut self, _: &Distribution, stream: u32) -> Evaluated {
        self.draw(stream)
    }
}
