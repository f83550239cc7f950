//! One form, fitted and tested.

use super::curve;
use super::estimate::Form;
use super::goodness::{self, Bootstrap};
use super::paste::{Paste, Pasted};
use crate::random::{Arguments, Distribution};

/// With fewer values, nothing is fitted.
pub const FEWEST_VALUES: usize = 5;
/// A fit is rejected at this p-value or less.
const REJECTED: f64 = 0.01;

#[derive(Clone, Debug)]
pub struct Candidate {
    pub form: Form,
    /// The estimates in full; `toml` rounds them.
    pub arguments: Arguments,
    pub distribution: Distribution,
    pub aic: f64,
    pub ks: f64,
    pub p_value: f64,
    pub toml: Pasted,
}

impl Candidate {
    pub fn is_rejected(&self) -> bool {
        self.p_value <= REJECTED
    }

    pub fn cdf(&self, x: f64) -> f64 {
        curve::cdf(&self.distribution, x)
    }

    pub fn pdf(&self, x: f64) -> f64 {
        libm::exp(curve::log_density(&self.distribution)(x))
    }

    pub fn quantile(&self, p: f64) -> f64 {
        curve::quantile(&self.distribution, p)
    }
}

/// What the fitting of all forms shares.
pub struct Fitter<'a> {
    sorted: &'a [f64],
    unrounded: Option<Vec<f64>>,
    signed: bool,
    bootstrap: &'a Bootstrap,
    paste: &'a Paste,
}

impl<'a> Fitter<'a> {
    pub fn new(sorted: &'a [f64], bootstrap: &'a Bootstrap, paste: &'a Paste) -> Self {
        let signed = sorted[0] < 0.0;
        Self { unrounded: bootstrap.unrounded(sorted, signed), sorted, signed, bootstrap, paste }
    }

    pub fn candidate(&self, form: Form) -> Option<Candidate> {
        let fitted = |values: &[f64]| {
            let arguments = form.estimate(values, self.signed)?;
            Some((Distribution::new(form.family, &arguments).ok()?, arguments))
        };
        let (distribution, arguments) = fitted(self.sorted)?;
        let values = form.fitted_values(self.sorted, self.signed);
        let log_likelihood: f64 =
            values.iter().copied().map(curve::log_density(&distribution)).sum();
        if form.is_redundant(&arguments) || !(log_likelihood + distribution.mean()).is_finite() {
            return None;
        }
        let p_value = match &self.unrounded {
            Some(values) => self.bootstrap.p_value(form, &fitted(values)?.0, values, self.signed),
            None => self.bootstrap.p_value(form, &distribution, self.sorted, self.signed),
        };
        Some(Candidate {
            form,
            aic: 2.0 * (form.parameter_count() as f64 - log_likelihood),
            ks: goodness::distance(&distribution, self.sorted, 0.0),
            p_value,
            toml: self.paste.distribution(form.family, &arguments),
            arguments,
            distribution,
        })
    }
}
