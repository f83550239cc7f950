//! Making sure that replications of format 1, from an earlier engine, are ones that this one would give.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Result, bail};

use super::collect::{Collector, Deaf, Outcome, Replica};
use super::execute::Runner;
use super::folder::journals_in;
use super::journal::{Journal, Label};
use super::shard::Shard;
use super::{ordered, replication};
use crate::model::{Figure, Metric, Pooling};
use crate::text::rounded;

impl Runner<'_> {
    /// Refuses to add to a study in `count` parts if this release gives other results than a folder's
    /// parts of format 1 hold. With `runs_again`, even finished parts are held to that.
    pub fn check_earlier_parts(&self, folder: &Path, count: u32, runs_again: bool) -> Result<()> {
        // Whatever else is wrong with a folder is reported when it is prepared.
        let paths = journals_in(folder).unwrap_or_default();
        let identity = self.plan.identity();
        let parts = || paths.iter().filter_map(|path| self.open_part(path, &identity, count));
        let earlier = || parts().filter(|(label, _)| label.format == 1);
        if earlier().next().is_none() {
            return Ok(());
        }
        let is_wanted = |shard: Shard| self.shard == Shard::WHOLE || shard == self.shard;
        let mut unfinished = count / self.shard.count;
        for (label, mut journal) in parts().filter(|(label, _)| is_wanted(label.shard)) {
            let is_finished = self.is_finished(label.shard, &mut journal)?;
            unfinished = unfinished.saturating_sub(is_finished.into());
        }
        if unfinished == 0 && !runs_again {
            return Ok(());
        }

        // One of each scenario, since they may use different features.
        let mut samples = BTreeMap::new();
        for (_, mut journal) in earlier() {
            while let Some((replica, outcome)) = journal.read_next()? {
                samples.entry(replica.scenario).or_insert((replica, outcome));
            }
        }
        let samples: Vec<_> = samples.range(..self.plan.scenarios.len() as u32).collect();
        let work = |(): &mut (), index: u64, _: &_| {
            let (_, (replica, stored)) = samples[index as usize];
            self.disagreement(*replica, stored)
        };
        let found = ordered::run(0..samples.len() as u64, self.jobs, work, |found| {
            found.into_iter().flatten().next().map_or(ControlFlow::Continue(()), ControlFlow::Break)
        });
        let Some(disagreement) = found else { return Ok(()) };
        bail!(
            "`{}` was begun by an earlier release, which simulates this model differently \
             ({disagreement}), so their replications cannot be mixed; run the study with a new `--out`",
            folder.display()
        )
    }

    /// A journal of this study, at its first replication.
    fn open_part(&self, path: &Path, identity: &str, count: u32) -> Option<(Label, Journal)> {
        let mut journal = Journal::open(path).ok()?;
        let label = journal.read_label().ok()??;
        if label.study != identity || label.shard.count != count {
            return None;
        }
        let line = journal.read_plan_line(&label).ok()??;
        let stored = journal.parse_plan(&label, &line).ok()?;
        journal.adapt(&stored, self.plan).then_some((label, journal))
    }

    fn is_finished(&self, shard: Shard, journal: &mut Journal) -> Result<bool> {
        let mut collector = Collector::new(self.plan, shard);
        while let Some(replica) = collector.next() {
            let Some(outcome) = journal.read(replica)? else { return Ok(false) };
            collector.take(outcome, &mut Deaf)?;
        }
        Ok(true)
    }

    /// Runs a replica again, and says how it differs from what was stored, if it does.
    fn disagreement(&self, replica: Replica, stored: &Outcome) -> Option<String> {
        let model = self.models.get(replica.scenario as usize);
        let (number, method) = self.settings(replica);
        let again = replication::replicate(&model, number, method, &mut |_| true);
        let difference = match (stored, again) {
            (Ok(stored), Ok(again)) => {
                let values = stored.figures.iter().zip(again.figures);
                // A figure that was not reported then is NaN, and differs from nothing.
                let (&figure, (&old, new)) =
                    model.figures.iter().cycle().zip(values).find(|&(&figure, (old, new))| {
                        means_the_same(figure) && (old - new).abs() > 1e-9 * old.abs().max(1.0)
                    })?;
                let path = model.figure_path(figure);
                format!("`{path}` was {} and is now {}", rounded(old), rounded(new))
            }
            (Err(_), Err(_)) => return None,
            (Ok(_), Err(_)) => "a run that ended then fails now".to_owned(),
            (Err(_), Ok(_)) => "a run that failed then ends now".to_owned(),
        };
        Some(format!("in replication {number}, {difference}"))
    }
}

/// Format 1's percentiles and maxima leave out the unfinished, and a `final` measure may read them.
fn means_the_same(Figure { metric, .. }: Figure) -> bool {
    Metric::percent_of(metric.name()).is_none()
        && metric.pooling() != Pooling::Max
        && metric != Metric::Value
}
