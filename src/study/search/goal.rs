//! What a search is after: an objective and requirements, as expressions of settings and statistics.

use std::collections::BTreeSet;

use anyhow::{Result, anyhow, bail, ensure};

use crate::expr::{self, Binary, Expr, Known};
use crate::load::ModelFile;
use crate::model::Model;
use crate::study::design::Axis;
use crate::text;

/// What a name in a goal stands for.
enum Name {
    /// An axis, with the number that each of its values is.
    Setting(usize, Vec<f64>),
    Param(String),
    Statistic(String),
}

/// Where a name gets its value, for one candidate.
#[derive(Clone, Copy)]
enum Operand {
    Constant(f64),
    Figure(usize),
}

/// A goal's names, bound to one candidate's model: those of the objective, then of each requirement's two sides.
pub struct Binding(Vec<Vec<Option<Operand>>>);

impl Binding {
    /// The places of the figures that the goal reads, in order.
    pub fn figures(&self) -> Vec<usize> {
        let figure = |operand: &Operand| match *operand {
            Operand::Figure(index) => Some(index),
            Operand::Constant(_) => None,
        };
        let figures: BTreeSet<_> = self.0.iter().flatten().flatten().filter_map(figure).collect();
        Vec::from_iter(figures)
    }
}

/// An expression, with what each of its names stands for.
pub struct Formula {
    pub text: String,
    expr: Expr,
    names: Vec<Name>,
}

pub struct Requirement {
    /// The side with the statistics.
    pub subject: Formula,
    limit: Formula,
    /// 1 if the subject must be the greater, or −1.
    sign: f64,
    is_strict: bool,
}

struct Condition {
    whole: Formula,
    sides: Option<(Formula, Formula)>,
}

/// The objective and the requirements, as the user wrote them.
pub struct Wish<'a> {
    pub objective: &'a str,
    pub is_maximized: bool,
    pub requirements: &'a [String],
}

pub struct Goal {
    pub objective: Formula,
    pub is_maximized: bool,
    /// Those that take runs to judge.
    pub requirements: Vec<Requirement>,
    /// Those on settings and params alone.
    conditions: Vec<Condition>,
}

impl Formula {
    fn new(
        file: &ModelFile,
        flag: &'static str,
        text: &str,
        axes: &[Axis],
        model: &Model,
    ) -> Result<Self> {
        let (expr, names) = file.open_expression(flag, text)?;
        let bind = |name: String| {
            if let Some(index) =
                axes.iter().position(|axis| axis.name.replace(['"', '\''], "") == name)
            {
                let number = |value: &String| {
                    value.parse().ok().or_else(|| expr::length_of_time(value, model.time_unit))
                };
                let numbers = axes[index].values.iter().map(number).collect::<Option<_>>();
                return numbers.map(|numbers| Name::Setting(index, numbers)).ok_or_else(|| {
                    anyhow!("`{flag}` names `{name}`, whose values are not all numbers")
                });
            }
            if model.params.iter().any(|param| param.0 == name) {
                return Ok(Name::Param(name));
            }
            let known =
                axes.iter().map(|axis| &axis.name).chain(model.params.iter().map(|param| &param.0));
            let advice = |help| text::did_you_mean(&name, known).unwrap_or(help);
            model.find_figure(&name).map_err(|help| {
                anyhow!(
                    "`{flag}` names `{name}`, which is no varied setting, param or statistic; {}",
                    advice(help)
                )
            })?;
            Ok(Name::Statistic(name))
        };
        Ok(Self {
            text: text.trim().to_owned(),
            expr,
            names: names.into_iter().map(bind).collect::<Result<_>>()?,
        })
    }

    /// A share's limit above 1 would always or never be met.
    fn refuse_percentage(&self, limit: &Self) -> Result<()> {
        let metric = self.text.rsplit('.').next().unwrap_or_default().trim();
        let is_share = matches!(metric, "utilization" | "waited" | "service_level")
            || metric.starts_with("share_");
        match (&self.expr, limit.expr.constant()) {
            (Expr::Variable(_), Some(limit)) if is_share && limit > 1.0 => bail!(
                "`{}` is a share from 0 to 1; write {limit} % as {}",
                self.text.trim(),
                limit / 100.0
            ),
            _ => Ok(()),
        }
    }

    pub(super) fn has_statistics(&self) -> bool {
        self.names.iter().any(|name| matches!(name, Name::Statistic(_)))
    }

    fn bind(&self, point: &[usize], model: Option<&Model>) -> Vec<Option<Operand>> {
        let operand = |name: &Name| match name {
            Name::Setting(axis, numbers) => Some(Operand::Constant(numbers[point[*axis]])),
            Name::Param(name) => {
                let (_, value) = model?.params.iter().find(|param| param.0 == *name)?;
                Some(Operand::Constant(*value))
            }
            Name::Statistic(path) => model?.find_figure(path).ok().map(Operand::Figure),
        };
        self.names.iter().map(operand).collect()
    }

    /// NaN if it has none.
    fn value(&self, operands: &[Option<Operand>], figure: impl Fn(usize) -> f64) -> f64 {
        let value = |operand: &Option<Operand>| match *operand {
            Some(Operand::Constant(value)) => value,
            Some(Operand::Figure(index)) => figure(index),
            None => f64::NAN,
        };
        let values: Vec<f64> = operands.iter().map(value).collect();
        self.expr.evaluate(&mut Known { drawn: &[], figures: &values }).unwrap_or(f64::NAN)
    }

    /// The two sides of a comparison.
    fn sides(
        &self,
        file: &ModelFile,
        axes: &[Axis],
        model: &Model,
    ) -> Option<(Self, Binary, Self)> {
        let Ok(expr::Syntax { term: expr::Term::Chain(_, rest), .. }) = expr::parse(&self.text)
        else {
            return None;
        };
        let is_comparison = |operator| {
            matches!(
                operator,
                Binary::Less | Binary::AtMost | Binary::Greater | Binary::AtLeast | Binary::Equal
            )
        };
        let (operator, right) = rest.last().filter(|last| is_comparison(last.0))?;
        let (left, right) = self.text.split_at(right.span.start);
        let side = |text: &str| Self::new(file, "--require", text, axes, model);
        // Brackets round the whole comparison leave halves that do not parse.
        Some((
            side(left.trim_end().trim_end_matches(['<', '>', '='])).ok()?,
            *operator,
            side(right).ok()?,
        ))
    }
}

impl Goal {
    /// `model` is any one candidate's.
    pub fn new(file: &ModelFile, wish: &Wish, axes: &[Axis], model: &Model) -> Result<Self> {
        let flag = if wish.is_maximized { "--maximize" } else { "--minimize" };
        let objective = Formula::new(file, flag, wish.objective, axes, model)?;
        ensure!(
            !objective.names.is_empty(),
            "`{flag}` is a constant; name a setting or a statistic"
        );
        let mut goal = Self {
            objective,
            is_maximized: wish.is_maximized,
            requirements: Vec::new(),
            conditions: Vec::new(),
        };
        for text in wish.requirements {
            let whole = Formula::new(file, "--require", text, axes, model)?;
            match whole.sides(file, axes, model) {
                sides if !whole.has_statistics() => goal
                    .conditions
                    .push(Condition { whole, sides: sides.map(|(left, _, right)| (left, right)) }),
                Some((left, operator, right)) if operator != Binary::Equal => {
                    let sign = if matches!(operator, Binary::Greater | Binary::AtLeast) {
                        1.0
                    } else {
                        -1.0
                    };
                    let (subject, limit, sign) = if left.has_statistics() {
                        (left, right, sign)
                    } else {
                        (right, left, -sign)
                    };
                    subject.refuse_percentage(&limit)?;
                    goal.requirements.push(Requirement {
                        subject,
                        limit,
                        sign,
                        is_strict: matches!(operator, Binary::Less | Binary::Greater),
                    });
                }
                _ => bail!(
                    "`--require '{text}'` must compare a statistic with a limit by `<=` or `>=`; give each comparison its own `--require`"
                ),
            }
        }
        Ok(goal)
    }

    pub fn needs_params(&self) -> bool {
        self.conditions
            .iter()
            .flat_map(|condition| &condition.whole.names)
            .any(|name| matches!(name, Name::Param(_)))
    }

    /// How far a point is from meeting the conditions: 0 if it does.
    pub fn violation(&self, point: &[usize], model: Option<&Model>) -> f64 {
        self.conditions.iter().map(|condition| condition.shortfall(point, model)).sum()
    }

    pub fn bind(&self, point: &[usize], model: &Model) -> Binding {
        let sides = self.requirements.iter().flat_map(|it| [&it.subject, &it.limit]);
        let formulas = [&self.objective].into_iter().chain(sides);
        Binding(formulas.map(|formula| formula.bind(point, Some(model))).collect())
    }

    /// The objective, then each requirement's subject and margin.
    pub fn read(&self, binding: &Binding, figure: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut row = vec![self.objective.value(&binding.0[0], &figure)];
        for (requirement, sides) in self.requirements.iter().zip(binding.0[1..].chunks(2)) {
            let subject = requirement.subject.value(&sides[0], &figure);
            let margin = requirement.sign * (subject - requirement.limit.value(&sides[1], &figure));
            let is_tie = requirement.is_strict && margin == 0.0;
            row.extend([subject, if is_tie { -f64::MIN_POSITIVE } else { margin }]);
        }
        row
    }
}

impl Condition {
    /// 0 if it holds. Otherwise the gap between its sides, which shows a search the way, or else 1.
    fn shortfall(&self, point: &[usize], model: Option<&Model>) -> f64 {
        let value = |formula: &Formula| formula.value(&formula.bind(point, model), |_| f64::NAN);
        if value(&self.whole).abs() > 0.0 {
            return 0.0;
        }
        let gap = self.sides.as_ref().map(|(left, right)| (value(left) - value(right)).abs());
        gap.filter(|gap| gap.is_finite()).map_or(1.0, |gap| gap + 1e-9)
    }
}
