//! Fitting every form to one set of measurements, and ranking the results.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::candidate::{Candidate, FEWEST_VALUES, Fitter};
use super::paste::{Listed, Paste, Pasted};
use super::sample::{runs, sort};
use super::{Bootstrap, Form, Measurements, cautions};
use crate::stats::Moments;

/// Fits whose AICs are this close cannot be told apart.
const CLOSE_AIC: f64 = 4.0;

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

impl Fit {
    /// `progress` hears the share of the work that is done, from any thread.
    pub fn new(
        data: &Measurements,
        bootstrap: &Bootstrap,
        progress: &(dyn Fn(f64) + Sync),
    ) -> Self {
        // Adding 0 turns −0 into 0.
        let mut sorted: Vec<f64> = data.values.iter().map(|x| x + 0.0).collect();
        sort(&mut sorted);
        let moments = Moments::of(&sorted);
        let paste = Paste::new(&moments, data.suffix);
        let distinct = runs(&sorted).count();
        let can_fit =
            |form: &Form| sorted.len() >= FEWEST_VALUES && distinct > form.parameter_count();
        let forms: Vec<Form> = Form::all().filter(can_fit).collect();
        let fitter = Fitter::new(&sorted, bootstrap, &paste);

        let done = AtomicUsize::new(0);
        let fit_one = |&form: &Form| {
            let candidate = fitter.candidate(form);
            progress((done.fetch_add(1, Ordering::Relaxed) + 1) as f64 / forms.len() as f64);
            candidate
        };
        let mut candidates: Vec<Candidate> = forms.par_iter().filter_map(fit_one).collect();
        rank(&mut candidates);

        let nothing_fits = candidates.iter().all(Candidate::is_rejected);
        let listed = nothing_fits.then(|| paste.listed(&sorted));
        let mean = moments.mean().unwrap_or_default();
        let cautions =
            [data.cautions.clone(), cautions::of(&candidates, &sorted, mean, &data.values)]
                .concat();
        Self { sorted, mean, candidates, listed, cautions }
    }

    /// The value to paste into a model.
    pub fn toml(&self) -> &Pasted {
        self.listed.as_ref().map_or_else(|| &self.candidates[0].toml, |listed| &listed.toml)
    }
}

/// By AIC, but with the simplest first among those close to the best.
fn rank(candidates: &mut [Candidate]) {
    candidates.sort_by(|a, b| a.aic.total_cmp(&b.aic));
    let close =
        candidates.partition_point(|candidate| candidate.aic <= candidates[0].aic + CLOSE_AIC);
    candidates[..close].sort_by_key(|candidate| candidate.form.parameter_count());
}
