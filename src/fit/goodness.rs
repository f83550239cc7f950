//! The Kolmogorov–Smirnov distance, and its p-value by parametric bootstrap.

use rayon::prelude::*;

use super::curve::cdf;
use super::estimate::Form;
use super::sample::{resolution, runs, sort};
use crate::random::{Distribution, Stream, StreamId};

/// The scaled distance has all but reached its limiting law by this size, so larger samples are
/// compared with resamples of this size.
const MOST_IN_RESAMPLE: usize = 2000;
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
        let distinct = runs(sorted).count();
        (FEWEST_ROUNDED_VALUES..sorted.len()).contains(&distinct).then_some(())?;
        let step = resolution(sorted);
        let mut stream = Stream::new(StreamId::new(&self.seed, "fit.rounding"), 1);
        // A bound may cut the first or last range short, as its count beside its neighbour's shows.
        let count = |x: f64| {
            sorted.partition_point(|&y| y < x + step / 2.0)
                - sorted.partition_point(|&y| y < x - step / 2.0)
        };
        let reach =
            |x: f64, neighbour: f64| step * (count(x) as f64 / count(neighbour) as f64).min(1.0);
        let (min, max) = (sorted[0], sorted[sorted.len() - 1]);
        let least = min + step / 2.0 - reach(min, min + step);
        let least = if signed { least } else { least.max(0.0) };
        let most = max - step / 2.0 + reach(max, max - step);
        let place = |x: &f64| {
            let (low, high) = (least.max(x - step / 2.0), most.min(x + step / 2.0));
            low + (high - low) * stream.uniform()
        };
        let mut moved: Vec<f64> = sorted.iter().map(place).collect();
        sort(&mut moved);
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Arguments, Family};

    fn true_distribution(form: Form) -> Distribution {
        let numbers = match form.family {
            Family::Exp => [5.0, 0.0, 0.0, 0.0],
            Family::Erlang => [6.0, 3.0, 0.0, 0.0],
            Family::Gamma | Family::Weibull => [2.5, 2.0, 0.0, 0.0],
            Family::Lognormal | Family::Normal => [5.0, 3.0, 0.0, 0.0],
            Family::Beta => [2.0, 3.5, 4.0, 14.0],
            Family::Uniform => [4.0, 11.0, 0.0, 0.0],
            _ => [4.0, 6.0, 11.0, 0.0],
        };
        let shift = if form.shifted { 10.0 } else { 0.0 };
        Distribution::new(form.family, &Arguments { numbers, shift, ..Arguments::default() })
            .unwrap()
    }

    /// The sorted p-values of many samples from a form, rounded to `step` if it is not 0.
    fn p_values(form: Form, size: usize, step: f64, samples: u32, resamples: u32) -> Vec<f64> {
        let p_value = |sample: u32| {
            let mut values = vec![0.0; size];
            let mut stream = Stream::new(StreamId::new("data", &form.name()), sample);
            true_distribution(form).fill(&mut stream, &mut values);
            values.iter_mut().filter(|_| step > 0.0).for_each(|x| *x = (*x / step).round() * step);
            sort(&mut values);
            let bootstrap = Bootstrap { resamples, seed: sample.to_string() };
            let values = bootstrap.unrounded(&values, false).unwrap_or(values);
            let fitted = Distribution::new(form.family, &form.estimate(&values, false).unwrap());
            bootstrap.p_value(form, &fitted.unwrap(), &values, false)
        };
        let mut found: Vec<f64> = (1..=samples).into_par_iter().map(p_value).collect();
        sort(&mut found);
        found
    }

    /// Whether p-values in steps of 1/(resamples + 1) pass Kolmogorov's test at 0.1 %.
    fn are_uniform(sorted: &[f64], resamples: u32) -> bool {
        let n = sorted.len() as f64;
        let levels = (1..=resamples).map(|rank| f64::from(rank) / f64::from(resamples + 1));
        let gap = |level: f64| (sorted.partition_point(|&p| p <= level) as f64 / n - level).abs();
        levels.map(gap).all(|gap| gap < 1.95 / n.sqrt())
    }

    #[test]
    fn p_values_are_uniform_under_the_true_family() {
        let mut pooled = Vec::new();
        for form in Form::all() {
            let found = p_values(form, 100, 0.0, 100, 9);
            assert!(are_uniform(&found, 9), "{}: {found:?}", form.name());
            pooled.extend(found);
        }
        sort(&mut pooled);
        assert!(are_uniform(&pooled, 9));
    }

    #[test]
    fn p_values_stay_uniform_for_rounded_values_and_for_large_samples() {
        let gamma = Form { family: Family::Gamma, shifted: false };
        for form in [
            gamma,
            Form { family: Family::Uniform, ..gamma },
            Form { family: Family::Exp, shifted: true },
        ] {
            assert!(are_uniform(&p_values(form, 500, 0.5, 200, 9), 9), "{}", form.name());
        }

        assert!(are_uniform(&p_values(gamma, 5 * MOST_IN_RESAMPLE, 0.0, 200, 9), 9));
    }

    #[test]
    #[ignore = "takes over a minute; prints the share of true families that are rejected"]
    fn p_values_are_uniform_at_every_size() {
        let mut failed = Vec::new();
        for (size, step) in [(30, 0.0), (1000, 0.0), (1000, 0.25), (20_000, 0.0)] {
            for form in Form::all() {
                let found = p_values(form, size, step, 400, 19);
                let rejected = found.partition_point(|&p| p <= 0.05) as f64 / 4.0;
                let case = format!("{} of {size} in steps of {step}", form.name());
                println!(
                    "{case}: {rejected} % rejected at 5 %, mean p {:.3}",
                    found.iter().sum::<f64>() / 400.0
                );
                failed.extend((!are_uniform(&found, 19)).then_some(case));
            }
        }
        assert_eq!(failed, [""; 0]);
    }
}
