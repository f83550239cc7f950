//! A distribution whose parameters have been checked.

use std::sync::Arc;

use super::Family;

/// What was given for a family's parameters.
#[derive(Clone, Debug, Default)]
pub struct Arguments {
    /// In the order of [`Family::parameters`].
    pub numbers: [f64; 4],
    pub values: Arc<[f64]>,
    /// Equal weights if absent.
    pub weights: Option<Arc<[f64]>>,
    /// Whether a normal keeps its negative values.
    pub negative: bool,
    pub shift: f64,
}

/// Why arguments make no distribution. `problem` goes on from the parameter's name.
#[derive(Clone, Debug)]
pub struct Invalid {
    pub parameter: &'static str,
    pub problem: String,
}

impl std::fmt::Display for Invalid {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "`{}` {}", self.parameter, self.problem)
    }
}

impl std::error::Error for Invalid {}

#[derive(Clone, Debug)]
pub struct Distribution {
    pub law: Law,
    pub shift: f64,
}

#[derive(Clone, Debug)]
pub enum Law {
    Const(f64),
    Uniform {
        min: f64,
        max: f64,
    },
    Exp {
        mean: f64,
    },
    Erlang {
        mean: f64,
        k: u32,
    },
    Normal {
        mean: f64,
        sd: f64,
        negative: bool,
    },
    Tri {
        min: f64,
        mode: f64,
        max: f64,
    },
    /// `mu` and `sigma` are those of the logarithm.
    Lognormal {
        mu: f64,
        sigma: f64,
    },
    Weibull {
        shape: f64,
        scale: f64,
    },
    Gamma {
        shape: f64,
        scale: f64,
    },
    Beta {
        alpha: f64,
        beta: f64,
        min: f64,
        max: f64,
    },
    Poisson {
        mean: f64,
    },
    Binomial {
        n: f64,
        p: f64,
    },
    Geometric {
        p: f64,
    },
    Discrete {
        values: Arc<[f64]>,
        weights: Weights,
    },
    Empirical(Arc<[f64]>),
    Sequence(Arc<[f64]>),
}

/// Cumulative shares, for choosing among options with one uniform number.
#[derive(Clone, Debug)]
pub struct Weights(Arc<[f64]>);

impl Weights {
    /// From shares that sum to 1 but for rounding, which the last possible option absorbs.
    pub fn new(shares: &[f64]) -> Self {
        let last_possible = shares.iter().rposition(|&share| share > 0.0).unwrap_or(0);
        let mut sum = 0.0;
        let cumulative = shares.iter().enumerate().map(|(index, share)| {
            sum += share;
            if index >= last_possible { 1.0 } else { sum }
        });
        Self(cumulative.collect())
    }

    /// The first option whose cumulative share exceeds `u`.
    #[inline]
    pub fn pick(&self, u: f64) -> usize {
        self.0.partition_point(|&cumulative| cumulative <= u)
    }

    pub fn shares(&self) -> impl Iterator<Item = f64> + Clone {
        let before = [0.0].iter().chain(&*self.0);
        self.0.iter().zip(before).map(|(cumulative, before)| cumulative - before)
    }
}

/// Beyond this, rounding in the logarithm of a factorial would bias the counts drawn.
const LARGEST_COUNT: f64 = 1e9;

impl Distribution {
    pub const UNIT_UNIFORM: Self = Self { law: Law::Uniform { min: 0.0, max: 1.0 }, shift: 0.0 };
    pub const UNIT_EXP: Self = Self { law: Law::Exp { mean: 1.0 }, shift: 0.0 };

    pub fn new(family: Family, arguments: &Arguments) -> Result<Self, Invalid> {
        check_numbers(family, arguments)?;
        check_lists(family, arguments)?;
        Ok(Self { law: Law::new(family, arguments), shift: arguments.shift })
    }
}

#[inline(always)]
fn require(holds: bool, parameter: &'static str, rule: &str, value: f64) -> Result<(), Invalid> {
    if holds { Ok(()) } else { Err(broken(parameter, rule, value)) }
}

#[cold]
fn broken(parameter: &'static str, rule: &str, value: f64) -> Invalid {
    let value = crate::text::exact(value);
    Invalid { parameter, problem: format!("must be {rule}, but is {value}") }
}

fn check_numbers(family: Family, arguments: &Arguments) -> Result<(), Invalid> {
    // Squares and sums of anything smaller stay finite.
    let in_range = |name, x: f64| require(x.abs() <= 1e150, name, "between -1e150 and 1e150", x);
    in_range("shift", arguments.shift)?;
    let mut floor = (f64::NEG_INFINITY, "");
    for (parameter, &x) in family.parameters().iter().zip(&arguments.numbers) {
        let name = parameter.name;
        in_range(name, x)?;
        let whole = || x == libm::trunc(x);
        let (holds, rule) = match (family, name) {
            (Family::Normal, "mean") => {
                (x >= 0.0 || arguments.negative, "0 or more unless `negative` is true")
            }
            (Family::Poisson, "mean") => ((0.0..=LARGEST_COUNT).contains(&x), "from 0 to 1e9"),
            (_, "mean" | "scale") => (x > 0.0, "above 0"),
            (_, "shape" | "alpha" | "beta") => ((1e-9..=1e12).contains(&x), "from 1e-9 to 1e12"),
            (_, "sd") => (x >= 0.0, "0 or more"),
            (_, "k") => (whole() && (1.0..=100.0).contains(&x), "a whole number from 1 to 100"),
            (_, "n") => {
                (whole() && (0.0..=LARGEST_COUNT).contains(&x), "a whole number from 0 to 1e9")
            }
            (Family::Geometric, "p") => (x > 0.0 && x <= 1.0, "above 0 and at most 1"),
            (_, "p") => ((0.0..=1.0).contains(&x), "from 0 to 1"),
            (_, "min" | "mode" | "max") => {
                let rule = if name == "min" { "at least `min`" } else { "at least `mode`" };
                let (least, broken) = std::mem::replace(&mut floor, (x, rule));
                (x >= least, broken)
            }
            _ => (true, ""),
        };
        require(holds, name, rule, x)?;
    }
    Ok(())
}

fn check_lists(
    family: Family,
    Arguments { values, weights, .. }: &Arguments,
) -> Result<(), Invalid> {
    if !family.lists().is_empty() && values.is_empty() {
        return Err(Invalid { parameter: "values", problem: "needs at least one number".into() });
    }
    values.iter().try_for_each(|&x| require(!x.is_nan(), "values", "numbers", x))?;
    let Some(weights) = weights else { return Ok(()) };
    if weights.len() != values.len() {
        let problem = format!("has {} entries, but `values` has {}", weights.len(), values.len());
        return Err(Invalid { parameter: "weights", problem });
    }
    weights.iter().try_for_each(|&x| require(x >= 0.0, "weights", "0 or more", x))?;
    let sum: f64 = weights.iter().sum();
    require(sum > 0.0 && sum.is_finite(), "weights", "finite and above 0 in sum", sum)
}

impl Law {
    fn new(family: Family, arguments: &Arguments) -> Self {
        let [a, b, c, d] = arguments.numbers;
        let values = || arguments.values.clone();
        match (family, &arguments.weights) {
            (Family::Const, _) => Self::Const(a),
            (Family::Uniform, _) => Self::Uniform { min: a, max: b },
            (Family::Exp, _) => Self::Exp { mean: a },
            (Family::Erlang, _) => Self::Erlang { mean: a, k: b as u32 },
            (Family::Normal, _) => Self::Normal { mean: a, sd: b, negative: arguments.negative },
            (Family::Tri, _) => Self::Tri { min: a, mode: b, max: c },
            (Family::Lognormal, _) if b == 0.0 => Self::Const(a),
            (Family::Lognormal, _) => {
                let variance = libm::log1p((b / a) * (b / a));
                Self::Lognormal { mu: libm::log(a) - variance / 2.0, sigma: variance.sqrt() }
            }
            (Family::Weibull, _) => Self::Weibull { shape: a, scale: b },
            (Family::Gamma, _) => Self::Gamma { shape: a, scale: b },
            (Family::Beta, _) => Self::Beta { alpha: a, beta: b, min: c, max: d },
            (Family::Pert, _) if a == c => Self::Const(a),
            (Family::Pert, _) => Self::Beta {
                alpha: 1.0 + 4.0 * (b - a) / (c - a),
                beta: 1.0 + 4.0 * (c - b) / (c - a),
                min: a,
                max: c,
            },
            (Family::Poisson, _) => Self::Poisson { mean: a },
            (Family::Binomial, _) => Self::Binomial { n: a, p: b },
            (Family::Geometric, _) => Self::Geometric { p: a },
            (Family::Discrete, Some(weights)) => {
                let sum: f64 = weights.iter().sum();
                let shares: Vec<f64> = weights.iter().map(|weight| weight / sum).collect();
                Self::Discrete { values: values(), weights: Weights::new(&shares) }
            }
            (Family::Discrete | Family::Empirical, _) => Self::Empirical(values()),
            (Family::Sequence, _) => Self::Sequence(values()),
        }
    }

    /// The values that can be drawn, where they are listed.
    pub fn listed_values(&self) -> &[f64] {
        match self {
            Self::Const(value) => std::slice::from_ref(value),
            Self::Discrete { values, .. } | Self::Empirical(values) | Self::Sequence(values) => {
                values
            }
            _ => &[],
        }
    }
}
