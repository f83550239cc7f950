//! Values, distributions and routings in words.

use crate::expr::{Binary, ByType, Expr, Gauge, Unary, Variable};
use crate::model::{
    Choice, ElementId, Model, Need, Proportions, Routing, Selector, Shares, TypeId, VisitId,
};
use crate::random::{Distribution, Law};
use crate::text::{self, percent, rounded};
use crate::traffic::Means;

/// A longer list is cut short.
const MOST_ITEMS: usize = 12;

pub struct Speller<'m> {
    pub model: &'m Model,
    means: Means<'m>,
}

/// Joins items with commas, and cuts a long list short.
pub fn abridged(items: impl IntoIterator<Item = String>) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(MOST_ITEMS).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// The kind of a distribution and its parameters.
pub fn shape(distribution: &Distribution) -> String {
    let r = rounded;
    let shape = match distribution.law {
        Law::Const(value) => r(value),
        Law::Uniform { min, max } => format!("uniform({} to {})", r(min), r(max)),
        Law::Exp { mean } => format!("exp(mean {})", r(mean)),
        Law::Erlang { mean, k } => format!("erlang(mean {}, k {k})", r(mean)),
        Law::Normal { mean, sd, .. } => format!("normal(mean {}, sd {})", r(mean), r(sd)),
        Law::Tri { min, mode, max } => format!("tri({} to {}, mode {})", r(min), r(max), r(mode)),
        Law::Lognormal { .. } => {
            let mean = distribution.mean() - distribution.shift;
            format!("lognormal(mean {}, sd {})", r(mean), r(distribution.sd()))
        }
        Law::Weibull { shape, scale } => format!("weibull(shape {}, scale {})", r(shape), r(scale)),
        Law::Gamma { shape, scale } => format!("gamma(shape {}, scale {})", r(shape), r(scale)),
        Law::Beta { alpha, beta, min, max } => {
            format!("beta({} to {}, alpha {}, beta {})", r(min), r(max), r(alpha), r(beta))
        }
        Law::Poisson { mean } => format!("poisson(mean {})", r(mean)),
        Law::Binomial { n, p } => format!("binomial(n {}, p {})", r(n), r(p)),
        Law::Geometric { p } => format!("geometric(p {})", r(p)),
        Law::Discrete { ref values, .. } => format!("discrete({} values)", values.len()),
        Law::Empirical(ref values) => format!("empirical({} values)", values.len()),
        Law::Sequence(ref values) => format!("sequence({} values)", values.len()),
    };
    if distribution.shift == 0.0 {
        shape
    } else {
        format!("{shape} shifted by {}", r(distribution.shift))
    }
}

/// How an operator is written, and how tightly it binds. 0 is a function.
fn operator(operator: Binary) -> (&'static str, u8) {
    use Binary::*;
    match operator {
        Min => ("min", 0),
        Max => ("max", 0),
        Or => ("or", 1),
        And => ("and", 2),
        Equal => ("==", 3),
        Unequal => ("!=", 3),
        Less => ("<", 3),
        AtMost => ("<=", 3),
        Greater => (">", 3),
        AtLeast => (">=", 3),
        Add => ("+", 4),
        Subtract => ("-", 4),
        Multiply => ("*", 5),
        Divide => ("/", 5),
        Remainder => ("%", 5),
        Power => ("^", 6),
    }
}

impl<'m> Speller<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self { model, means: Means::new(model) }
    }

    pub fn name(&self, id: ElementId) -> String {
        format!("`{}`", self.model.element(id).name)
    }

    pub fn type_name(&self, id: TypeId) -> String {
        format!("`{}`", self.model.type_name(id))
    }

    pub fn length(&self, length: f64) -> String {
        self.model
            .time_unit
            .map_or(rounded(length), |unit| format!("{} {}", rounded(length), unit.name()))
    }

    pub fn time(&self, time: &Expr) -> String {
        self.with_mean(time, &|length| self.length(length))
    }

    pub fn count(&self, count: &Expr) -> String {
        self.with_mean(count, &rounded)
    }

    /// The mean of what is really drawn comes first, where it is known.
    fn with_mean(&self, value: &Expr, spell: &dyn Fn(f64) -> String) -> String {
        let reads_entity = |variable| matches!(variable, Variable::Type | Variable::Attribute(_));
        let differs_by_type = self.model.types.len() > 1
            && (value.reads(reads_entity)
                || value.any(&mut |part| matches!(part, Expr::ByType(_))));
        match (value, self.means.of(value, 0).filter(|_| !differs_by_type)) {
            (Expr::Const(value), _) => spell(*value),
            (Expr::ByType(by_type), _) => self.by_type(by_type, |one| self.with_mean(one, spell)),
            (_, Some(mean)) => {
                format!("{} on average, from {}", spell(mean.value), self.value(value))
            }
            (_, None) => self.value(value),
        }
    }

    pub fn value(&self, value: &Expr) -> String {
        self.bound(value).0
    }

    /// With how tightly the text holds together.
    fn bound(&self, value: &Expr) -> (String, u8) {
        let within = |(text, binding): (String, u8), least| {
            if binding < least { format!("({text})") } else { text }
        };
        let whole = match value {
            Expr::Const(value) => self
                .model
                .symbol_name(*value)
                .map_or_else(|| rounded(*value), |name| format!("'{name}'")),
            Expr::Draw(draw) => shape(&self.model.draws[*draw as usize].distribution),
            Expr::Varying(varying) => {
                let named = varying.family.parameters().iter().zip(&varying.numbers);
                let shift = Some(&varying.shift).filter(|shift| shift.constant() != Some(0.0));
                let named = named.map(|(parameter, value)| (parameter.name, value));
                let named = named.chain(shift.map(|shift| ("shift", shift)));
                let parts = named.map(|(name, value)| format!("{name} {}", self.value(value)));
                format!("{}({})", varying.family.name(), abridged(parts))
            }
            Expr::Variable(variable) => self.variable(*variable),
            Expr::Unary(Unary::Negate, operand) => {
                return (format!("-{}", within(self.bound(operand), 7)), 5);
            }
            Expr::Unary(function, operand) => {
                format!("{}({})", format!("{function:?}").to_lowercase(), self.value(operand))
            }
            Expr::Chain(first, rest) => {
                let shown = rest.iter().take(4 * MOST_ITEMS);
                let (text, binding) =
                    shown.fold(self.bound(first), |left, (joint, right)| match operator(*joint) {
                        (name, 0) => {
                            (format!("{name}({}, {})", left.0, self.value(right)), u8::MAX)
                        }
                        (sign, binding) => {
                            let left = within(left, binding + u8::from(*joint == Binary::Power));
                            (
                                format!("{left} {sign} {}", within(self.bound(right), binding + 1)),
                                binding,
                            )
                        }
                    });
                return (if rest.len() > 4 * MOST_ITEMS { text + " …" } else { text }, binding);
            }
            Expr::If(parts) => {
                format!("if({})", abridged(parts.iter().map(|part| self.value(part))))
            }
            Expr::ByType(by_type) => return (self.by_type(by_type, |one| self.value(one)), 0),
        };
        (whole, u8::MAX)
    }

    fn variable(&self, variable: Variable) -> String {
        let model = self.model;
        let word = match variable {
            Variable::Attribute(index) => match &model.attributes[index as usize] {
                crate::model::Attribute { using: Some(id), .. } => {
                    return format!("using({})", model.element(*id).name);
                }
                attribute => &attribute.name,
            },
            Variable::Drawn(index) => &model.drawn[index as usize].0,
            Variable::Figure(index) => return model.figure_path(model.figures[index as usize]),
            Variable::State(gauge, id) => {
                let gauge = match gauge {
                    Gauge::Queue => "queue",
                    Gauge::Busy => "busy",
                    Gauge::Free => "free",
                    Gauge::Inside => "inside",
                };
                return format!("{gauge}({})", model.element(id).name);
            }
            Variable::Now => "now",
            Variable::Age => "age",
            Variable::Wait => "wait",
            Variable::TotalWait => "total_wait",
            Variable::Type => "type",
            Variable::Priority => "priority",
            Variable::Step => "step",
            Variable::StepTime => "step_time",
            Variable::SetupTime => "setup_time",
        };
        word.to_owned()
    }

    fn by_type<T>(&self, by_type: &ByType<T>, spell: impl Fn(&T) -> String) -> String {
        let own = by_type
            .branches
            .iter()
            .map(|(id, one)| format!("{} for {}", spell(one), self.type_name(*id)));
        abridged(
            own.chain(by_type.otherwise.iter().map(|one| format!("{} for others", spell(one)))),
        )
    }

    pub fn choice<T>(&self, choice: &Choice<T>, spell: impl Fn(&T) -> String) -> String {
        let options = choice.options.iter().map(spell);
        let shares: Vec<String> = match &choice.selector {
            Selector::Only => return abridged(options),
            Selector::InTurn(_) => return format!("{} in turn", abridged(options)),
            Selector::Chance(chance) => match &chance.shares {
                Shares::Fixed(weights) => weights.shares().map(percent).collect(),
                Shares::Varying(shares, kind) => {
                    let word = if *kind == Proportions::Weights { "weight " } else { "" };
                    shares.iter().map(|share| format!("{word}{}", self.value(share))).collect()
                }
            },
        };
        abridged(options.zip(shares).map(|(option, share)| format!("{option} ({share})")))
    }

    pub fn routing(&self, routing: &Routing) -> String {
        let name = |visit: &VisitId| &self.model.element(self.model.visit(*visit).element).name;
        match routing {
            Routing::Route => "the next step of their route".to_owned(),
            Routing::To(visit) => format!("`{}`", name(visit)),
            Routing::Choice(choice) => self.choice(choice, |option| self.routing(option)),
            Routing::FirstFree(visits) => {
                format!(
                    "whichever of {} has room first",
                    text::list(visits.iter().map(name), "and")
                )
            }
            Routing::Shortest(visits) => {
                format!(
                    "whichever of {} holds the fewest",
                    text::list(visits.iter().map(name), "and")
                )
            }
            Routing::ByType(by_type) => self.by_type(by_type, |branch| self.routing(branch)),
            Routing::Rules(rules) => {
                abridged(rules.iter().map(|(condition, branch)| match condition.constant() {
                    Some(0.0) | None => {
                        format!("{} if {}", self.routing(branch), self.value(condition))
                    }
                    Some(_) => format!("else {}", self.routing(branch)),
                }))
            }
        }
    }

    pub fn need(&self, need: &Need) -> String {
        let options = need.options.iter().map(|claim| match claim.units {
            1 => self.name(claim.resource),
            units => format!("{units} of {}", self.name(claim.resource)),
        });
        options.collect::<Vec<_>>().join(" or ")
    }
}
