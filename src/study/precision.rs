//! Adding replications until an interval is tight enough.

use serde::{Deserialize, Serialize};

use super::caution::unvaried;
use super::estimate::{Estimate, Evidence};
use crate::stats::{Percentile, t_quantile};
use crate::text::rounded;

/// Fewer give too poor an idea of the variance.
pub const FEWEST: u32 = 10;
/// A figure that may be 0 is given up on after this many, if its target is plainly out of reach.
const PATIENCE: u32 = 100;
/// A figure that has not varied is given up on after this many. What comes once in 100 has then all but surely come.
const MOST_UNVARIED: u32 = 300;
/// Skewed results need so many replications for each unit of their skewness squared. For an event
/// that seldom comes, it is how often it must have come.
const FOR_SKEWNESS: f64 = 8.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Precision {
    pub target: Target,
    /// The figures that must all meet it.
    pub on: Vec<String>,
    pub fewest: u32,
    pub most: u32,
}

/// A half-width.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Target {
    Share(f64),
    Absolute(f64),
}

impl Target {
    pub fn parse(text: &str) -> Result<Self, String> {
        let number = text
            .trim_end_matches('%')
            .trim()
            .parse::<f64>()
            .ok()
            .filter(|&number| number > 0.0 && number.is_finite());
        let number = number
            .ok_or("write a share of the mean, such as 2%, or a half-width above 0, such as 0.5")?;
        Ok(if text.ends_with('%') { Self::Share(number / 100.0) } else { Self::Absolute(number) })
    }

    fn for_mean(self, mean: f64) -> f64 {
        match self {
            Self::Share(share) => share * mean.abs(),
            Self::Absolute(half_width) => half_width,
        }
    }
}

pub enum Verdict {
    Met,
    /// With an estimate of how many replications it will take in all.
    NotYet(f64),
    GivenUp(String),
}

impl Precision {
    /// `pooled` is the figure's value if it is a percentile.
    pub fn judge(
        &self,
        path: &str,
        evidence: Evidence,
        figure: usize,
        pooled: Option<&Percentile>,
    ) -> Verdict {
        let (replications, confidence) = (evidence.results.replications, evidence.confidence);
        let own = evidence.results.figures.get(figure).unwrap_or_default();
        let (count, is_last) = (own.count() as f64, replications >= self.most);
        let value = pooled.map_or(own.mean(), |pooled| pooled.value);
        let (Some(mean), Some(error), true) =
            (value, own.standard_error(), count >= f64::from(self.fewest))
        else {
            let is_missing = count < 2.0 || value.is_none();
            return match replications >= PATIENCE.max(self.fewest) && is_missing || is_last {
                true if pooled
                    .is_some_and(|pooled| pooled.value.is_none() && pooled.low.is_some()) =>
                {
                    Verdict::GivenUp(format!(
                        "too few entities finish for `{path}` to have a value, so its precision cannot be reached; run for longer"
                    ))
                }
                true => Verdict::GivenUp(format!(
                    "`{path}` has a value in only {count} of {replications} replications, so its precision cannot be reached"
                )),
                false => Verdict::NotYet(f64::from(self.fewest.max(replications + 1))),
            };
        };
        // Stopping as soon as an interval looks tight favours samples whose variance is low by chance.
        // A margin that fades as replications are added keeps the intervals honest.
        let margin = 1.0 + 8.0 / count;
        let needed = |mean: f64, half_width: f64| {
            f64::from(replications)
                * libm::pow(margin * half_width / self.target.for_mean(mean), 2.0)
        };
        // The t quantile is slow to find, and never below the one for endless replications.
        let least_half_width = error * t_quantile(0.5 + confidence / 2.0, u64::MAX);
        if !is_last
            && pooled.is_none()
            && !replications.is_multiple_of(PATIENCE)
            && needed(mean, least_half_width) > f64::from(replications)
        {
            return Verdict::NotYet(needed(mean, least_half_width));
        }
        let estimate =
            pooled.map_or_else(|| Estimate::of_mean(&own, confidence), Estimate::of_percentile);
        let fewest = if evidence.is_unvaried(figure, estimate) {
            f64::from(MOST_UNVARIED).max(evidence.fewest_for_rare_events())
        } else if estimate.shows_no_chance() {
            0.0
        } else {
            let skewness = if pooled.is_some() { 0.0 } else { own.skewness() };
            evidence.fewest_for_rare_events().max(FOR_SKEWNESS * skewness * skewness)
        };
        if !is_last && f64::from(replications) < fewest {
            return Verdict::NotYet(fewest);
        } else if evidence.is_unvaried(figure, estimate) {
            return Verdict::GivenUp(unvaried(path, mean, replications));
        }
        let half_width = estimate.reach().unwrap_or(f64::INFINITY);
        let is_share = matches!(self.target, Target::Share(_));
        let is_hopeless = replications >= PATIENCE
            && needed(mean.abs() + half_width, half_width) > f64::from(self.most)
            || is_last;
        let state = || {
            format!("{} ± {} after {replications} replications", rounded(mean), rounded(half_width))
        };
        if is_share
            && mean.abs() <= half_width
            && half_width.is_finite()
            && (half_width == 0.0 || is_hopeless)
        {
            Verdict::GivenUp(format!(
                "`{path}` is 0 or nearly ({}), so a precision in per cent has no meaning; \
                 give `--precision` an absolute half-width",
                state()
            ))
        } else if margin * half_width <= self.target.for_mean(mean)
            || is_last && half_width <= self.target.for_mean(mean)
        {
            Verdict::Met
        } else if is_last {
            Verdict::GivenUp(format!(
                "`{path}` did not reach its precision ({}); it would take about {:.0}, so raise `--max-replications`",
                state(),
                needed(mean, half_width)
            ))
        } else {
            Verdict::NotYet(needed(mean, half_width))
        }
    }
}
