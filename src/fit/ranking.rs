//! Fitting every form to one set of measurements, and ranking the results.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::goodness::{self, Bootstrap};
use super::paste::Paste;
use super::{Form, Measurements, cautions, curve};
use crate::random::{Arguments, Distribution, Family};
use crate::stats::Spread;

/// With fewer values, nothing is fitted.
pub(super) const FEWEST_VALUES: usize = 5;
/// Fits whose AICs are this close cannot be told apart.
const CLOSE_AIC: f64 = 4.0;
/// A fit with a smaller p-value is rejected.
pub(super) const REJECTED: f64 = 0.01;

#[derive(Clone, Debug)]
pub struct Fit {
    /// The data, in rising order.
    pub sorted: Vec<f64>,
    pub mean: f64,
    /// Best first.
    pub candidates: Vec<Candidate>,
    /// What to use instead, where no candidate fits.
    pub listed: Option<Listed>,
    pub cautions: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Candidate {
    pub form: Form,
    /// The estimates in full; `toml` rounds them.
    pub arguments: Arguments,
    pub distribution: Distribution,
    pub aic: f64,
    pub ks: f64,
    pub p_value: f64,
    pub toml: String,
}

/// The data themselves as a model's value.
#[derive(Clone, Debug)]
pub struct Listed {
    /// `Const` or `Empirical`.
    pub family: Family,
    pub toml: String,
}

impl Fit {
    /// `progress` hears the share of the work that is done, from any thread.
    pub fn new(
        data: &Measurements,
        bootstrap: &Bootstrap,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Self {
        // Adding 0 turns −0 into 0.
        let mut sorted: Vec<f64> = data.values.iter().map(|x| x + 0.0).collect();
        goodness::sort(&mut sorted);
        let spread = Spread::of(&sorted);
        let paste = Paste::new(&spread, data.suffix);
        let signed = sorted[0] < 0.0;
        let distinct = sorted.chunk_by(|a, b| a == b).count();
        let can_fit =
            |form: &Form| sorted.len() >= FEWEST_VALUES && distinct > form.parameter_count();
        let forms: Vec<Form> = Form::all().filter(can_fit).collect();
        let job = Job {
            unrounded: bootstrap.unrounded(&sorted, signed),
            sorted,
            signed,
            bootstrap,
            paste,
        };

        let done = AtomicUsize::new(0);
        let fit_one = |&form: &Form| {
            let candidate = job.candidate(form);
            progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / forms.len() as f64);
            candidate
        };
        let mut candidates: Vec<Candidate> = forms.par_iter().filter_map(fit_one).collect();
        rank(&mut candidates);

        let nothing_fits = candidates.iter().all(Candidate::is_rejected);
        let listed = nothing_fits.then(|| job.paste.listed(&job.sorted));
        let mean = spread.mean().unwrap_or_default();
        let mut fit = Self { sorted: job.sorted, mean, candidates, listed, cautions: Vec::new() };
        fit.cautions = cautions::of(&fit, &data.values);
        fit
    }

    /// The value to paste into a model.
    pub fn toml(&self) -> &str {
        self.listed.as_ref().map_or_else(|| &self.candidates[0].toml, |listed| &listed.toml)
    }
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

/// By AIC, but with the simplest first among those close to the best.
fn rank(candidates: &mut [Candidate]) {
    candidates.sort_by(|a, b| a.aic.total_cmp(&b.aic));
    let close =
        candidates.partition_point(|candidate| candidate.aic <= candidates[0].aic + CLOSE_AIC);
    candidates[..close].sort_by_key(|candidate| candidate.form.parameter_count());
}

/// What all forms share.
struct Job<'a> {
    sorted: Vec<f64>,
    unrounded: Option<Vec<f64>>,
    signed: bool,
    bootstrap: &'a Bootstrap,
    paste: Paste,
}

impl Job<'_> {
    fn candidate(&self, form: Form) -> Option<Candidate> {
        let fitted = |values: &[f64]| {
            let arguments = form.estimate(values, self.signed)?;
            Some((Distribution::new(form.family, &arguments).ok()?, arguments))
        };
        let (distribution, arguments) = fitted(&self.sorted)?;
        let values = form.fitted_values(&self.sorted, self.signed);
        let log_likelihood: f64 =
            values.iter().copied().map(curve::log_density(&distribution)).sum();
        if form.is_redundant(&arguments) || !(log_likelihood + distribution.mean()).is_finite() {
            return None;
        }
        let p_value = match &self.unrounded {
            Some(values) => self.bootstrap.p_value(form, &fitted(values)?.0, values, self.signed),
            None => self.bootstrap.p_value(form, &distribution, &self.sorted, self.signed),
        };
        Some(Candidate {
            form,
            aic: 2.0 * (form.parameter_count() as f64 - log_likelihood),
            ks: goodness::distance(&distribution, &self.sorted, 0.0),
            p_value,
            toml: self.paste.distribution(form.family, &arguments),
            arguments,
            distribution,
        })
    }
}
