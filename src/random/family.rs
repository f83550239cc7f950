//! The kinds of distribution, and the names of their parameters.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Const,
    Uniform,
    Exp,
    Erlang,
    Normal,
    Tri,
    Lognormal,
    Weibull,
    Gamma,
    Beta,
    Pert,
    Poisson,
    Binomial,
    Geometric,
    Discrete,
    Empirical,
    Sequence,
}

/// A parameter that is one number.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub alias: Option<&'static str>,
    pub default: Option<f64>,
}

const fn required(name: &'static str) -> Parameter {
    Parameter { name, alias: None, default: None }
}

const VALUE: Parameter = Parameter { alias: Some("v"), ..required("value") };
const MIN: Parameter = Parameter { alias: Some("a"), ..required("min") };
const MODE: Parameter = Parameter { alias: Some("m"), ..required("mode") };
const MAX: Parameter = Parameter { alias: Some("b"), ..required("max") };
const MEAN: Parameter = required("mean");
const SD: Parameter = required("sd");
const K: Parameter = required("k");
const N: Parameter = required("n");
const P: Parameter = required("p");
const SHAPE: Parameter = required("shape");
const SCALE: Parameter = required("scale");
const ALPHA: Parameter = required("alpha");
const BETA: Parameter = required("beta");

/// In the order of the variants.
const FAMILIES: [(Family, &[&str], &[Parameter]); 17] = [
    (Family::Const, &["const", "constant"], &[VALUE]),
    (Family::Uniform, &["uniform"], &[MIN, MAX]),
    (Family::Exp, &["exp", "exponential"], &[MEAN]),
    (Family::Erlang, &["erlang"], &[MEAN, K]),
    (Family::Normal, &["normal"], &[MEAN, SD]),
    (Family::Tri, &["tri", "triangular"], &[MIN, MODE, MAX]),
    (Family::Lognormal, &["lognormal"], &[MEAN, SD]),
    (Family::Weibull, &["weibull"], &[SHAPE, SCALE]),
    (Family::Gamma, &["gamma"], &[SHAPE, SCALE]),
    (
        Family::Beta,
        &["beta"],
        &[
            ALPHA,
            BETA,
            Parameter { default: Some(0.0), ..required("min") },
            Parameter { default: Some(1.0), ..required("max") },
        ],
    ),
    (Family::Pert, &["pert"], &[MIN, MODE, MAX]),
    (Family::Poisson, &["poisson"], &[MEAN]),
    (Family::Binomial, &["binomial"], &[N, P]),
    (Family::Geometric, &["geometric"], &[P]),
    (Family::Discrete, &["discrete"], &[]),
    (Family::Empirical, &["empirical"], &[]),
    (Family::Sequence, &["sequence"], &[]),
];

impl Family {
    pub fn all() -> impl Iterator<Item = Self> {
        FAMILIES.iter().map(|entry| entry.0)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|family| family.spellings().contains(&name))
    }

    pub fn name(self) -> &'static str {
        self.spellings()[0]
    }

    /// The name, then the others that are accepted.
    pub fn spellings(self) -> &'static [&'static str] {
        FAMILIES[self as usize].1
    }

    pub fn parameters(self) -> &'static [Parameter] {
        FAMILIES[self as usize].2
    }

    /// Every key that is particular to this family.
    pub fn keys(self) -> impl Iterator<Item = &'static str> {
        let numbers = self.parameters().iter().map(|parameter| parameter.name);
        numbers
            .chain(self.lists().iter().copied())
            .chain((self == Self::Normal).then_some("negative"))
    }

    /// The parameters that are lists of numbers.
    pub fn lists(self) -> &'static [&'static str] {
        match self {
            Self::Discrete => &["values", "weights"],
            Self::Empirical | Self::Sequence => &["values"],
            _ => &[],
        }
    }
}
