//! The mean and standard deviation of independent results, and confidence intervals from them.

use std::cell::Cell;

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// Welford's running mean and variance, with the third moment too.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    pub(super) count: u64,
    /// Gives the mean of whole numbers without a trace of rounding.
    pub(super) sum: f64,
    pub(super) mean: f64,
    pub(super) squares: f64,
    pub(super) cubes: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub fn half_width(self) -> f64 {
        (self.high - self.low) / 2.0
    }

    /// How far its further end is from an estimate.
    pub fn reach(self, estimate: f64) -> f64 {
        (self.high - estimate).max(estimate - self.low)
    }
}

impl Moments {
    #[inline(always)]
    pub fn add(&mut self, x: f64) {
        self.count += 1;
        self.sum += x;
        let step = x - self.mean;
        let shift = step / self.count as f64;
        self.mean += shift;
        let square = step * (x - self.mean);
        self.cubes += shift * (square * (self.count as f64 - 2.0) - 3.0 * self.squares);
        self.squares += square;
    }

    /// Faster than adding the values one by one.
    pub fn of(values: &[f64]) -> Self {
        let Some(&first) = values.first() else { return Self::default() };
        let mean = first + values.iter().map(|x| x - first).sum::<f64>() / values.len() as f64;
        Self {
            count: values.len() as u64,
            sum: values.iter().sum(),
            mean,
            squares: values.iter().map(|x| (x - mean) * (x - mean)).sum(),
            cubes: values.iter().map(|x| (x - mean) * (x - mean) * (x - mean)).sum(),
        }
    }

    pub fn merge(&mut self, other: &Self) {
        let (step, before) = (other.mean - self.mean, self.count as f64);
        self.count += other.count;
        self.sum += other.sum;
        let share = other.count as f64 / self.count.max(1) as f64;
        self.mean += step * share;
        self.cubes += other.cubes
            + step * step * step * before * share * (1.0 - 2.0 * share)
            + 3.0 * step * ((1.0 - share) * other.squares - share * self.squares);
        self.squares += other.squares + step * step * before * share;
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn mean(&self) -> Option<f64> {
        (self.count > 0)
            .then(|| if self.squares == 0.0 { self.mean } else { self.sum / self.count as f64 })
    }

    pub fn sd(&self) -> Option<f64> {
        (self.count > 1).then(|| (self.squares / (self.count - 1) as f64).sqrt())
    }

    pub fn standard_error(&self) -> Option<f64> {
        Some(self.sd()? / (self.count as f64).sqrt())
    }

    /// 0 if there are too few values, or they are all the same.
    pub fn skewness(&self) -> f64 {
        let count = self.count as f64;
        let skewness = self.sd().map(|sd| self.cubes / self.squares * count / (count - 2.0) / sd);
        skewness.filter(|skewness| skewness.is_finite()).unwrap_or(0.0)
    }

    /// A total of rare events is at least as skewed as a Poisson count, though a few results may hide that.
    fn likely_skewness(&self) -> f64 {
        let (seen, variation) =
            (self.skewness(), (self.squares / self.count as f64).sqrt() / self.mean);
        // Values that are less skewed than this include negative ones.
        let could_be_totals = variation > 1.0 && seen >= variation - 1.0 / variation;
        if could_be_totals { seen.max(variation) } else { seen }
    }

    /// For the mean, at a level such as 0.95.
    ///
    /// It is Student's, but longer on the side to which the values are skewed: were the true mean
    /// further that way, the variance would be larger too, as in Wilson's interval for a share.
    pub fn interval(&self, confidence: f64) -> Option<Interval> {
        let (mean, error, p) = (self.mean()?, self.standard_error()?, 0.5 + confidence / 2.0);
        let (t, z) = (t_quantile(p, self.count - 1), find_t_quantile(p, u64::MAX));
        // Few values understate their skewness most when they also miss the mean.
        let allowance = 1.0 + 8.0 / self.count.max(10) as f64;
        let lean = allowance * z * z / 2.0 * self.likely_skewness() / (self.count as f64).sqrt();
        let reach =
            |lean: f64| error * if lean > 0.0 { lean + (t * t + lean * lean).sqrt() } else { t };
        Some(Interval { low: mean - reach(-lean), high: mean + reach(lean) })
    }
}

/// The correlation of each value with the one `lag` after it. 0 if they are all the same.
pub fn autocorrelation(values: &[f64], lag: usize) -> f64 {
    let Moments { mean, squares, .. } = Moments::of(values);
    let products = values.iter().zip(values.iter().skip(lag)).map(|(x, y)| (x - mean) * (y - mean));
    if squares > 0.0 { products.sum::<f64>() / squares } else { 0.0 }
}

impl FromIterator<f64> for Moments {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut moments = Self::default();
        values.into_iter().for_each(|x| moments.add(x));
        moments
    }
}

/// A quantile of Student's t, for one degree of freedom or more.
pub fn t_quantile(p: f64, freedom: u64) -> f64 {
    // A table of results asks for the same quantile in row after row, and each takes a search.
    thread_local!(static LAST: Cell<(f64, u64, f64)> = const { Cell::new((0.0, 0, 0.0)) });
    if (LAST.get().0, LAST.get().1) != (p, freedom) {
        LAST.set((p, freedom, find_t_quantile(p, freedom)));
    }
    LAST.get().2
}

fn find_t_quantile(p: f64, freedom: u64) -> f64 {
    let n = freedom as f64;
    let quantile = if freedom > 1000 {
        // statrs drifts at many degrees of freedom, where Fisher's expansion is excellent.
        let z = Normal::standard().inverse_cdf(p);
        let s = z * z;
        let terms = [
            (s + 1.0) / 4.0,
            ((5.0 * s + 16.0) * s + 3.0) / 96.0,
            (((3.0 * s + 19.0) * s + 17.0) * s - 15.0) / 384.0,
        ];
        z * (1.0 + terms.iter().rev().fold(0.0, |sum, term| (sum + term) / n))
    } else {
        StudentsT::new(0.0, 1.0, n).expect("the degrees of freedom are positive").inverse_cdf(p)
    };
    // statrs calls the platform's logarithm; its last bits must not reach the output.
    libm::round(quantile * 1e7) / 1e7
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn t_quantiles_match_the_tables() {
        for (freedom, printed) in
            [(1, 12.7062), (9, 2.2622), (1000, 1.9623), (1001, 1.9623), (9_999_999, 1.96)]
        {
            assert!((t_quantile(0.975, freedom) - printed).abs() < 5e-5, "{freedom}");
        }
    }

    #[test]
    fn t_quantiles_past_a_thousand_degrees_match_scipy_to_seven_places() {
        for (p, theirs) in [(0.975, 1.962_336_705), (0.9995, 3.300_272_876)] {
            assert!((t_quantile(p, 1001) - theirs).abs() < 6e-8, "{p}");
        }
    }

    #[test]
    fn stretches_that_are_merged_give_what_the_whole_does() {
        // Mean 5, and the squares sum to 32.
        let mut moments = Moments::of(&[2.0, 4.0, 4.0]);
        moments.merge(&Moments::of(&[4.0, 5.0]));
        moments.merge(&Moments::of(&[5.0, 7.0, 9.0]));
        assert_eq!(moments.mean(), Some(5.0));
        assert!((moments.sd().unwrap() - (32.0f64 / 7.0).sqrt()).abs() < 1e-12);
        // The cubes sum to 42.
        let one_by_one: Moments = [2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0].into_iter().collect();
        assert!((moments.cubes - 42.0).abs() < 1e-12 && (one_by_one.cubes - 42.0).abs() < 1e-12);
    }

    #[test]
    fn the_interval_of_a_rare_event_reaches_as_far_as_wilson_s() {
        // Wilson's upper limit for 2 in 100,000 is 7.293 in as many, and Student's only 4.772.
        let moments: Moments = (0..100_000).map(|index| f64::from(index < 2)).collect();
        assert!((1e5 * moments.interval(0.95).unwrap().high - 7.293).abs() < 0.005);
    }

    #[test]
    fn an_interval_matches_a_hand_calculation() {
        // Mean 3, sd √2.5, t 2.7764: the half-width is 2.7764 · √0.5.
        let moments: Moments = [1.0, 2.0, 3.0, 4.0, 5.0].into_iter().collect();
        let interval = moments.interval(0.95).unwrap();
        assert!((interval.low - 1.03676).abs() < 1e-4 && (interval.high - 4.96324).abs() < 1e-4);
    }
}
