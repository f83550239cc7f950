//! Joining the shards of a study.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::collect::{Collector, Listener};
use super::folder::journals_in;
use super::journal::{Journal, Label};
use super::plan::Plan;
use super::results::Results;
use super::shard::{MOST_SHARDS, Shard};
use crate::text;

/// Every part of one study, in order.
pub struct Parts {
    pub journals: Vec<Journal>,
}

impl Parts {
    pub fn gather(folders: &[PathBuf]) -> Result<(Plan, Self)> {
        let mut parts: BTreeMap<u32, Journal> = BTreeMap::new();
        let mut first: Option<(Label, Plan, PathBuf)> = None;
        for path in journals_in_all(folders)? {
            let mut journal = Journal::open(&path)?;
            let unbegun = || anyhow!("`{}` was never begun; run its part again", path.display());
            let label = journal.read_label()?.ok_or_else(unbegun)?;
            let number = label.shard.number;
            if let Some((first_label, _, first_path)) = &first {
                check_same_study((&label, &path), (first_label, first_path))?;
                journal.skip_plan()?;
            } else {
                first = Some((label, journal.read_plan()?.ok_or_else(unbegun)?, path.clone()));
            }
            if let Some(other) = parts.insert(number, journal) {
                bail!(
                    "part {number} is repeated, in `{}` and `{}`; name each part once",
                    other.path.display(),
                    path.display()
                );
            }
        }
        let (label, plan, _) = first.context("name at least one folder")?;
        let count = label.shard.count;
        let missing: Vec<_> = (1..=count.min(MOST_SHARDS))
            .filter(|number| !parts.contains_key(number))
            .map(|number| format!("{number}/{count}"))
            .collect();
        ensure!(
            missing.is_empty(),
            "parts are missing: {}; run them with `--shard`, and name their folders too",
            text::list(missing, "and")
        );
        Ok((plan, Self { journals: parts.into_values().collect() }))
    }

    pub fn count(&self) -> u32 {
        self.journals.len() as u32
    }

    /// Each scenario's results.
    pub fn merge(&mut self, plan: &Plan, listener: &mut dyn Listener) -> Result<Vec<Results>> {
        let (mut collector, count) = (Collector::new(plan, Shard::WHOLE), self.count());
        while let Some(replica) = collector.next() {
            let owner = plan.owner(replica, collector.position(replica), count);
            let journal = &mut self.journals[owner as usize];
            let Some(outcome) = journal.read(replica)? else {
                bail!(
                    "part {} of {count}, in `{}`, is not finished; run its command again, \
                     and it will go on where it stopped",
                    owner + 1,
                    journal.path.display()
                );
            };
            collector.take(outcome, listener)?;
        }
        Ok(collector.results)
    }
}

fn journals_in_all(folders: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut all = Vec::new();
    for folder in folders {
        let paths = journals_in(folder)?;
        ensure!(
            !paths.is_empty(),
            "`{}` holds no study; name the folders that were given to `--out`",
            folder.display()
        );
        all.extend(paths);
    }
    Ok(all)
}

fn check_same_study(part: (&Label, &Path), first: (&Label, &Path)) -> Result<()> {
    const ADVICE: &str = "merge only the parts of one command";
    let (path, first_path) = (part.1.display(), first.1.display());
    ensure!(
        part.0.study == first.0.study && part.0.version == first.0.version,
        "`{path}` is from another study than `{first_path}`; {ADVICE}"
    );
    ensure!(
        part.0.shard.count == first.0.shard.count,
        "`{path}` and `{first_path}` divide the study into different numbers of parts; {ADVICE}"
    );
    Ok(())
}
