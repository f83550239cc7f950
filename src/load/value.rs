//! Values: a number, an expression, a distribution, or one of those for each type.

use super::Checked;
use super::compiler::Compiler;
use super::field::Field;
use super::grammar;
use super::node::Value;
use super::problem::{Problem, Span};
use super::tables::Wanted;
use crate::expr::{ByType, Expr, MAX_DEPTH, symbol_index};
use crate::grid::tidy;
use crate::model::{Model, TypeId, UNLIMITED};
use crate::text;

/// What a value may depend on. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Scope {
    /// Numbers and params.
    Fixed,
    /// Distributions and `[draw]`.
    Replication,
    /// The time and the model's state.
    Clock,
    Entity,
    /// The times that an entity would take, for ordering a queue.
    Choice,
}

/// Where a value stands.
#[derive(Clone, Copy)]
pub struct Place<'p> {
    pub scope: Scope,
    /// It may be something other than a time, so a normal must say what it does below 0.
    pub is_quantity: bool,
    pub is_time: bool,
    pub wanted: Wanted,
    /// The model whose figures it may name, for a `final` measure.
    pub figures_of: Option<&'p Model>,
}

impl Place<'_> {
    pub fn new(scope: Scope) -> Self {
        Self { scope, is_quantity: false, is_time: false, wanted: Wanted::Number, figures_of: None }
    }

    pub fn require(self, scope: Scope, span: Span, what: &str) -> Checked<()> {
        let help = match self.scope {
            _ if self.scope >= scope => return Ok(()),
            _ if self.figures_of.is_some() => {
                "a `final` measure uses params, `[draw]` values and statistics such as `system.wip_mean`"
            }
            Scope::Fixed => {
                "this fixes the model's shape, so it may use only numbers and `[params]`; `[draw]` holds random values"
            }
            Scope::Replication => {
                "this is worked out ahead of time, so it may use only numbers, params, distributions and `[draw]`"
            }
            Scope::Clock => "this is worked out with no entity at hand",
            Scope::Entity | Scope::Choice => "it is known only in `order`",
        };
        Err(Problem::new(span, format!("{what} cannot be used here"), help))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Bounds {
    Any,
    /// Finite, and 0 or more.
    Time,
    /// 0 or more, or `inf`.
    TimeOrNever,
    Positive,
    Whole(u32, u32),
    WholeOrUnlimited,
}

impl Bounds {
    fn example(self, key: &str) -> String {
        let value = if let Self::Whole(least, _) = self { least.max(2) } else { 5 };
        format!("for example: {key} = {value}")
    }

    pub fn check(self, x: f64) -> Result<f64, String> {
        let (x, rounding) = match self {
            Self::Whole(..) | Self::WholeOrUnlimited => (tidy(x), tidy(x).fract()),
            _ => (x, 0.0),
        };
        let (holds, rule) = match self {
            Self::Any => (!x.is_nan(), "a number".into()),
            _ if symbol_index(x).is_some() => {
                return Err("must be a number, not a quoted name".into());
            }
            Self::Time if x >= 0.0 => (x < crate::expr::symbol(0), "finite, and below 7e15".into()),
            Self::Time => (false, "0 or more".into()),
            Self::TimeOrNever => (x >= 0.0, "0 or more".into()),
            Self::Positive => (x > 0.0 && x.is_finite(), "finite and above 0".into()),
            Self::Whole(least, most) => (
                rounding == 0.0 && x >= least.into() && x <= most.into(),
                format!("a whole number from {least} to {most}"),
            ),
            Self::WholeOrUnlimited => (
                x == f64::INFINITY || rounding == 0.0 && x >= 0.0,
                "a whole number, 0 or more, or `inf`".into(),
            ),
        };
        // Adding 0 turns −0 into 0.
        if holds { Ok(x + 0.0) } else { Err(format!("must be {rule}, but is {}", text::exact(x))) }
    }
}

/// A count of places, of which very many is as good as no limit.
pub fn places(count: f64) -> u32 {
    (count as u32).min(UNLIMITED)
}

impl<'a> Compiler<'a> {
    pub fn value_at(&mut self, field: &Field<'a>, place: Place) -> Checked<Expr> {
        match &field.node.value {
            Value::Integer(x) => Ok(Expr::Const(*x as f64)),
            Value::Float(x) if !x.is_nan() => Ok(Expr::Const(*x)),
            Value::Flag(flag) if place.is_quantity => Ok(Expr::Const(f64::from(*flag))),
            Value::Text(text) => self.expression(field, text, place),
            Value::Table(_) if field.has("by_type") => {
                place.require(Scope::Entity, field.node.span, "`by_type`")?;
                self.check(field, &grammar::BY_TYPE);
                Ok(Expr::ByType(
                    self.by_type(field, |this, branch| this.value_at(branch, place))?.into(),
                ))
            }
            Value::Table(_) => self.distribution(field, place),
            _ => Err(field.expected(
                "a number, an expression or a distribution",
                "5, \"90s\" or { kind = \"exp\", mean = 5 }",
            )),
        }
    }

    pub fn value(&mut self, field: &Field<'a>, scope: Scope, bounds: Bounds) -> Checked<Expr> {
        let place = match bounds {
            Bounds::Any => Place { wanted: Wanted::Label, ..Place::new(scope) },
            Bounds::Time | Bounds::TimeOrNever => Place { is_time: true, ..Place::new(scope) },
            _ => Place::new(scope),
        };
        let expr = self.value_at(field, place)?;
        self.bounded(field, expr, bounds)
    }

    /// A value that need not be a time.
    pub fn quantity(&mut self, field: &Field<'a>, scope: Scope) -> Checked<Expr> {
        self.quantity_or(field, scope, Wanted::Number)
    }

    pub fn quantity_or(
        &mut self,
        field: &Field<'a>,
        scope: Scope,
        wanted: Wanted,
    ) -> Checked<Expr> {
        let expr =
            self.value_at(field, Place { is_quantity: true, wanted, ..Place::new(scope) })?;
        self.bounded(field, expr, Bounds::Any)
    }

    pub fn value_key(
        &mut self,
        table: &Field<'a>,
        key: &str,
        scope: Scope,
        bounds: Bounds,
    ) -> Option<Expr> {
        self.optional(table, key, |this, field| this.value(field, scope, bounds))
    }

    /// Checks what is constant, and offers it to the grid.
    fn bounded(&mut self, field: &Field<'a>, expr: Expr, bounds: Bounds) -> Checked<Expr> {
        let check = |x| {
            bounds.check(x).map_err(|complaint| field.problem(complaint, bounds.example(field.key)))
        };
        expr.any(&mut |part| {
            self.constants.extend(part.constant());
            false
        });
        match expr {
            Expr::Const(x) => check(x).map(Expr::Const),
            Expr::ByType(ref by_type) => {
                by_type.all().filter_map(Expr::constant).try_for_each(|x| check(x).map(drop))?;
                Ok(expr)
            }
            _ => Ok(expr),
        }
    }

    pub fn fixed(&mut self, field: &Field<'a>, bounds: Bounds) -> Checked<f64> {
        let expr = self.value_at(field, Place::new(Scope::Fixed))?;
        let x = expr
            .constant()
            .ok_or_else(|| field.problem("must be a constant", "use only numbers and params"))?;
        bounds
            .check(tidy(x))
            .map_err(|complaint| field.problem(complaint, bounds.example(field.key)))
    }

    pub fn fixed_key(&mut self, table: &Field<'a>, key: &str, bounds: Bounds) -> Option<f64> {
        self.optional(table, key, |this, field| this.fixed(field, bounds))
    }

    /// A fixed length of time that the clock will add.
    pub fn fixed_time(&mut self, field: &Field<'a>, bounds: Bounds) -> Checked<f64> {
        self.fixed(field, bounds).inspect(|&time| self.constants.push(time))
    }

    pub fn param(&mut self, field: &Field<'a>) -> f64 {
        if let Some(&value) = self.params.get(field.key) {
            return value;
        }
        let value = self.expand(field, |this| {
            let expr =
                this.value_at(field, Place { is_quantity: true, ..Place::new(Scope::Fixed) })?;
            expr.constant().ok_or_else(|| {
                field.problem("must be a constant", "use only numbers and other params")
            })
        });
        let value = self.note(value).unwrap_or(1.0);
        self.params.insert(field.key, value);
        value
    }

    /// Reads a definition from within an expression, which must not lead back to it.
    pub fn expand<T>(
        &mut self,
        definition: &Field<'a>,
        read: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<T> {
        let problem = |complaint: &str, help: &str| {
            Problem::new(definition.key_span, format!("`{}` {complaint}", definition.key), help)
        };
        if let Some(first) = self.expanding.iter().position(|&name| name == definition.key) {
            let cycle = self.expanding[first..].join(" → ");
            return Err(problem(
                "is defined in terms of itself",
                &format!("break the cycle {cycle} → {}", definition.key),
            ));
        }
        if self.depth > MAX_DEPTH {
            return Err(problem(
                &format!("is nested more than {MAX_DEPTH} deep"),
                "use fewer layers of definitions",
            ));
        }
        self.expanding.push(definition.key);
        let value = read(self);
        self.expanding.pop();
        value
    }

    /// The `by_type` key of a table.
    pub fn by_type<T>(
        &mut self,
        table: &Field<'a>,
        read: impl Fn(&mut Self, &Field<'a>) -> Checked<T>,
    ) -> Checked<ByType<T>> {
        let mut by_type = ByType { branches: Vec::new(), otherwise: None };
        for branch in table.one_of(&["by_type"])?.map("by_type = { a = …, else = … }")? {
            match branch.key {
                "else" => by_type.otherwise = Some(read(self, &branch)?),
                name => by_type
                    .branches
                    .push((self.find_type(name, branch.key_span)?, read(self, &branch)?)),
            }
        }
        by_type.branches.sort_by_key(|branch| branch.0);
        Ok(by_type)
    }

    pub fn find_type(&self, name: &str, span: Span) -> Checked<TypeId> {
        let found =
            self.names.symbols.find(name).filter(|&id| (id as usize) < self.names.type_count);
        found.ok_or_else(|| {
            let help = text::did_you_mean(name, self.names.types())
                .unwrap_or(format!("give a source `type = \"{name}\"`"));
            Problem::new(span, format!("there is no type `{name}`"), help)
        })
    }
}
