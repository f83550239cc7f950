//! The Kolmogorov–Smirnov distance, and its p-value by parametric bootstrap.

use rayon::prelude::*;

use super::curve::cdf;
use super::estimate::{Form, resolution};
use crate::random::{Distribution, Stream, StreamId};

/// The scaled distance has all but reached its limiting law by this size, so larger samples are
/// compared with resamples of this size.
pub const MOST_IN_RESAMPLE: usize = 2000;
/// After so many resamples, a distance that none has come half way to is known to be beyond all.
const FIRST_ROUND: u32 = 99;
/// With fewer different values than this, ties are not mere rounding.
const FEWEST_ROUNDED_VALUES: usize = 10;

#[derive(Clone, Debug)]
pub struct Bootstrap {
    pub resamples: u32,
    pub seed: String,
}

impl Default for Bootstrap {
    fn default() -> Self {
        Self { resamples: 999, seed: "1".into() }
    }
}

impl Bootstrap {
    /// Rounded values, each moved to a random place among those that round to it, or `None` if
    /// there are none. A test would otherwise reject every continuous family for the ties alone.
    pub(super) fn unrounded(&self, sorted: &[f64], signed: bool) -> Option<Vec<f64>> {
        let distinct = sorted.chunk_by(|a, b| a == b).count();
        (FEWEST_ROUNDED_VALUES..sorted.len()).contains(&distinct).then_some(())?;
        let step = resolution(sorted);
        let mut stream = Stream::new(StreamId::new(&self.seed, "fit.rounding"), 1);
        let moved = sorted.iter().map(|x| x + step * (stream.uniform() - 0.5));
        let mut moved: Vec<f64> = moved.map(|x| if signed { x } else { x.abs() }).collect();
        moved.sort_unstable_by(f64::total_cmp);
        Some(moved)
    }

    /// The chance that values drawn from `fitted`, and fitted afresh, lie as far from their fit.
    pub(super) fn p_value(
        &self,
        form: Form,
        fitted: &Distribution,
        sorted: &[f64],
        signed: bool,
    ) -> f64 {
        // √n·D + 1/(6√n) has nearly the same law at every n.
        let size = sorted.len().min(MOST_IN_RESAMPLE);
        let [whole, part] = [sorted.len(), size].map(|n| (n as f64).sqrt());
        let scaled = whole * distance(fitted, sorted, 0.0) + 1.0 / (6.0 * whole);
        let observed = (scaled - 1.0 / (6.0 * part)) / part;

        let id = StreamId::new(&self.seed, &format!("fit.{}", form.name()));
        let resample = |number: u32, floor: f64| {
            let mut values = vec![0.0; size];
            fitted.fill(&mut Stream::new(id, number), &mut values);
            sort(&mut values);
            let refitted = Distribution::new(form.family, &form.estimate(&values, signed)?).ok()?;
            Some(distance(&refitted, &values, floor))
        };
        let distances = |first: u32, last: u32, floor: f64| -> Vec<f64> {
            (first..=last).into_par_iter().filter_map(|number| resample(number, floor)).collect()
        };
        let mut found = distances(1, self.resamples.min(FIRST_ROUND), observed / 2.0);
        if !found.is_empty() && found.iter().all(|&distance| distance == observed / 2.0) {
            return 1.0 / (f64::from(self.resamples) + 1.0);
        }
        found.extend(distances(FIRST_ROUND + 1, self.resamples, observed));
        let farther = found.iter().filter(|&&distance| distance > observed).count();
        (farther + 1) as f64 / (found.len() + 1) as f64
    }
}

pub fn sort(values: &mut [f64]) {
    if values.iter().all(|x| x.is_sign_positive()) {
        // The bits of such floats are in the same order, and compare faster.
        values.sort_unstable_by_key(|x| x.to_bits());
    } else {
        values.sort_unstable_by(f64::total_cmp);
    }
}

/// The largest gap between the distribution function and the sample's, or `floor` if that is more.
/// Both functions rise, so most stretches can be ruled out from their ends alone.
pub fn distance(distribution: &Distribution, sorted: &[f64], floor: f64) -> f64 {
    let share = |count: usize| count as f64 / sorted.len() as f64;
    let mut largest = floor;
    let visit = |index: usize, largest: &mut f64| {
        let p = cdf(distribution, sorted[index]);
        *largest = largest.max(p - share(index)).max(share(index + 1) - p);
        (index, p)
    };
    let mut stretches = vec![(visit(0, &mut largest), visit(sorted.len() - 1, &mut largest))];
    while let Some((low, high)) = stretches.pop() {
        if high.0 - low.0 > 1 && (share(high.0) - low.1).max(high.1 - share(low.0 + 1)) > largest {
            let middle = visit(low.0.midpoint(high.0), &mut largest);
            stretches.extend([(low, middle), (middle, high)]);
        }
    }
    largest
}
