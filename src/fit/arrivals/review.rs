//! What a user should know before trusting a profile.

use jiff::SignedDuration;
use jiff::civil::Date;

use super::{DAY, Log, Profile, WEEK};
use crate::data::WEEKDAYS;
use crate::fit::paste::duration;
use crate::text::{self, rounded};

/// Counts whose variance is this many times their mean vary far more than Poisson counts.
const FAR_MORE: f64 = 1.5;
const MOST_NAMED: usize = 4;

impl Profile {
    pub(super) fn review(&mut self, log: &Log, period: Option<f64>) {
        let cautions = [self.unobserved(), self.partly_observed(period), self.overdispersion(log)];
        self.cautions.extend(cautions.into_iter().flatten());
        if let Some(origin) = log.origin.filter(|_| !self.repeats || WEEK % self.cycle() != 0.0) {
            let date =
                Date::constant(1970, 1, 1).saturating_add(SignedDuration::from_secs(origin as i64));
            let weekday = WEEKDAYS[date.weekday().to_monday_zero_offset() as usize];
            self.notes.push(format!("the schedule's time 0 is {weekday} {date} 00:00"));
        }
    }

    /// `days` tells which were observed, from day 0.
    pub(super) fn review_days(&mut self, log: &Log, days: &[bool], advice: &str) {
        let first = days.iter().position(|&observed| observed).unwrap_or(0);
        let missing = days[first..].iter().filter(|&&observed| !observed).count();
        if missing > 0 {
            let all = days.len() - first;
            self.notes.push(format!("days with no data ({missing} of {all}) are left out{advice}"));
        }
        let never = |&weekday: &usize| {
            let mut on_it = (first..days.len()).filter(|day| day % 7 == weekday).peekable();
            on_it.peek().is_some() && on_it.all(|day| !days[day])
        };
        let never: Vec<_> = (0..7).filter(never).map(|weekday| WEEKDAYS[weekday]).collect();
        if log.origin.is_some() && self.repeats && self.cycle() <= DAY && !never.is_empty() {
            self.cautions.push(format!(
                "no {} has data, but this schedule runs every day; for a week, use `--cycle 7d`",
                never.join(" or ")
            ));
        }
    }

    fn unobserved(&self) -> Option<String> {
        let (mut stretches, mut index) = (Vec::new(), 0);
        for run in self.blocks.chunk_by(|a, b| a.rate().is_some() == b.rate().is_some()) {
            if run[0].rate().is_none() {
                stretches.push(format!(
                    "{} to {}",
                    self.label(index),
                    self.label(index + run.len())
                ));
            }
            index += run.len();
        }
        Some(format!(
            "there are no data for {}, so the rate there is unknown; \
             the schedule has 0, which is right only if nobody can arrive then",
            some_of(stretches)?
        ))
    }

    /// Blocks at the edge of the hours that the counts cover.
    fn partly_observed(&self, period: Option<f64>) -> Option<String> {
        let period = duration(period?);
        let partly = |&index: &usize| {
            self.blocks[index].observed > 0.0 && self.blocks[index].counts.count() == 0
        };
        let starts = some_of(
            (0..self.blocks.len()).filter(partly).map(|index| self.label(index)).collect(),
        )?;
        Some(format!(
            "the counts cover only part of the block at {starts}, and that part's rate is used \
             for all of it; `--block {period}` avoids this"
        ))
    }

    /// Under Poisson arrivals, the pooled ratio is a chi-squared over its degrees of freedom.
    fn overdispersion(&self, log: &Log) -> Option<String> {
        // Averages are not counts, and say nothing of the spread.
        let averages =
            log.counts.iter().flat_map(|counts| counts.values()).any(|count| count.fract() != 0.0);
        let ratios = || {
            self.blocks
                .iter()
                .filter_map(|block| Some((block.dispersion()?, (block.counts.count() - 1) as f64)))
        };
        let freedom: f64 = ratios().map(|(_, freedom)| freedom).sum();
        let pooled = ratios().map(|(ratio, freedom)| ratio * freedom).sum::<f64>() / freedom;
        (!averages && pooled > FAR_MORE.max(1.0 + 4.0 * (2.0 / freedom).sqrt())).then(|| {
            format!(
                "the counts vary far more than Poisson arrivals would: a block's variance is on \
                 average {} times its mean, not 1; a model with this schedule will understate the \
                 queues on busy days",
                rounded((pooled * 10.0).round() / 10.0)
            )
        })
    }
}

fn some_of(names: Vec<String>) -> Option<String> {
    (!names.is_empty()).then(|| text::series(names, "and", MOST_NAMED))
}
