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
use super::unsealed;
use crate::text;

const MIXED: &str = "these parts are from two releases, which simulate some models differently, and \
    were not checked against each other; to check, run the later parts with `--out` set to the \
    folder of the earlier ones";

/// Every part of one study, in order.
pub struct Parts {
    pub journals: Vec<Journal>,
    /// Two files that give the study's confidence differently, if any do.
    pub differ_in_confidence: Option<[PathBuf; 2]>,
}

/// The part that the others must agree with.
struct First {
    path: PathBuf,
    label: Label,
    line: Vec<u8>,
    plan: Plan,
}

impl Parts {
    pub fn gather(folders: &[PathBuf]) -> Result<(Plan, Self)> {
        let mut parts: BTreeMap<u32, Journal> = BTreeMap::new();
        let (mut first, mut other_confidence) = (None::<First>, None);
        let (mut has_format_1, mut has_unchecked) = (false, false);
        for path in journals_in_all(folders)? {
            let mut journal = Journal::open(&path)?;
            let unbegun = || anyhow!("`{}` was never begun; run its part again", path.display());
            let label = journal.read_label()?.ok_or_else(unbegun)?;
            let line = journal.read_plan_line(&label)?.ok_or_else(unbegun)?;
            let number = label.shard.number;
            has_format_1 |= label.format == 1;
            has_unchecked |= label.format > 1 && !label.agrees_with_format_1;
            if let Some(first) = &first {
                check_same_study((&label, &path), (&first.label, &first.path))?;
                if line != first.line {
                    let plan = journal.parse_plan(&label, &line)?;
                    first.check_same_plan(&plan, &label, &mut journal)?;
                    if plan.protocol.confidence != first.plan.protocol.confidence {
                        other_confidence = Some(path.clone());
                    }
                }
            } else {
                let plan = journal.parse_plan(&label, &line)?;
                first = Some(First { path: path.clone(), label, line, plan });
            }
            if let Some(other) = parts.insert(number, journal) {
                bail!(
                    "part {number} is repeated, in `{}` and `{}`; name each part once",
                    other.path.display(),
                    path.display()
                );
            }
        }
        let First { path, label, mut plan, .. } = first.context("name at least one folder")?;
        plan.protocol.cautions.extend((has_format_1 && has_unchecked).then(|| MIXED.to_owned()));
        for folder in folders.iter().filter(|_| label.format == 1 && plan.protocol.search.is_none())
        {
            let described = unsealed::check_against_results(&plan, &path, folder)?;
            if described.is_some_and(|confidence| confidence != plan.protocol.confidence) {
                other_confidence = Some(folder.join("run.json"));
            }
        }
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
        let differ_in_confidence = other_confidence.map(|other| [path, other]);
        Ok((plan, Self { journals: parts.into_values().collect(), differ_in_confidence }))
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
            let width = plan.layout(replica.scenario as usize).figures.len();
            ensure!(
                outcome.as_ref().map_or(true, |record| record.figures.len().is_multiple_of(width)),
                journal.damaged("its figures are not those that its plan names")
            );
            collector.take(outcome, listener)?;
        }
        Ok(collector.results)
    }
}

impl First {
    fn check_same_plan(&self, plan: &Plan, label: &Label, journal: &mut Journal) -> Result<()> {
        let is_unsealed = label.format == 1 && self.label.format == 1;
        ensure!(
            journal.adapt(plan, &self.plan) && (!is_unsealed || unsealed::agree(plan, &self.plan)),
            "`{}` and `{}` have different plans, so one was edited or is from another flowsim; \
             remove that one, and run its part again",
            self.path.display(),
            journal.path.display()
        );
        Ok(())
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
