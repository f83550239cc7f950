//! A study folder: a journal for each part that was run there, and the files of results.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::journal::Journal;
use super::plan::Plan;
use super::shard::Shard;
use super::turn::Turn;

const RESULT_FILES: [&str; 6] =
    ["stats.csv", "replications.csv", "series.csv", "report.html", "run.json", "progress.log"];
const ADVICE: &str = "choose another folder, or replace it with `--force`";
const EXTENSION: &str = "journal";
/// A journal that `--force` has set aside, until the new study has a result.
const REPLACED: &str = "replaced";

pub(super) fn journals_in(folder: &Path) -> Result<Vec<PathBuf>> {
    parts_in(folder, EXTENSION)
}

fn parts_in(folder: &Path, wanted: &str) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)
        .map_err(|error| anyhow!("cannot read the folder `{}`: {error}", folder.display()))?;
    let is_journal = |path: &PathBuf| {
        path.extension().is_some_and(|extension| extension == wanted)
            && path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"part-"))
    };
    let mut paths: Vec<_> =
        entries.flatten().map(|entry| entry.path()).filter(is_journal).collect();
    paths.sort();
    Ok(paths)
}

/// Opens a journal for this process alone. The lock goes when the process does, however it ends.
fn lock(path: &Path) -> Result<Journal> {
    let file = File::options().read(true).write(true).create(true).truncate(false).open(path);
    let file = file.map_err(|error| anyhow!("cannot write `{}`: {error}", path.display()))?;
    // Some cluster file systems have no locks, and work must go on there.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        bail!(
            "another command is working on `{}`; wait for it, or choose another folder",
            path.display()
        );
    }
    Ok(Journal::new(path, file))
}

/// A folder that is ready for one study.
///
/// If it is dropped before any replication is kept, it is put back as it was: a command that is
/// refused must neither lock others out nor replace what was there.
pub struct Folder {
    path: PathBuf,
    /// Its files of results are another study's.
    has_stale_results: bool,
    has_format_1: bool,
    opened: Vec<Opened>,
}

struct Opened {
    journal: PathBuf,
    /// Its length without replications, if this command began it.
    empty_length: Option<u64>,
}

impl Opened {
    fn is_unused(&self) -> bool {
        let length = fs::metadata(&self.journal).map(|file| file.len());
        self.empty_length.is_some_and(|empty| length.is_ok_and(|length| length <= empty))
    }
}

impl Folder {
    /// Makes sure that it exists and holds no other study, or with `force` sets that aside.
    pub fn prepare(path: &Path, plan: &Plan, shards: u32, force: bool) -> Result<Self> {
        ensure!(
            path.is_dir() || path.extension().is_none_or(|it| !it.eq_ignore_ascii_case("xlsx")),
            "`--out` makes a folder; for the results as a workbook, use `--report {}`",
            path.display()
        );
        let name = path.display();
        ensure!(
            path != Path::new("-"),
            "`--out` takes a folder; results go to standard output without it"
        );
        fs::create_dir_all(path)
            .map_err(|error| anyhow!("cannot make the folder `{name}`: {error}"))?;
        let turn = Turn::wait_for(path);
        let (identity, mut has_our_journal, mut others) = (plan.identity(), false, Vec::new());
        let mut has_format_1 = false;
        for journal in journals_in(path)? {
            match Journal::open(&journal).and_then(|mut journal| journal.read_label()) {
                Ok(None) => {}
                Ok(Some(label)) if label.study == identity && label.shard.count == shards => {
                    has_our_journal = true;
                    has_format_1 |= label.format == 1;
                }
                _ if force => others.push(journal),
                Ok(Some(label)) if label.study == identity => bail!(
                    "`{name}` holds this study in {} parts, not {shards}; {ADVICE}",
                    label.shard.count
                ),
                Ok(Some(_)) => bail!(
                    "`{name}` holds a different study (another model, seed or settings); {ADVICE}"
                ),
                Err(error) => return Err(error),
            }
        }
        // None is set aside if any is in use.
        others.iter().try_for_each(|journal| lock(journal).map(drop))?;
        others.iter().try_for_each(|journal| set_aside(journal))?;
        drop(turn);
        // A folder that only received a merge has results but no journal.
        let results_are_ours = description_in(path)
            .and_then(|description| Some(description["study"].as_str()? == identity));
        let is_ours = has_our_journal || results_are_ours == Some(true);
        if let Some(file) =
            RESULT_FILES.iter().find(|file| !is_ours && !force && path.join(file).exists())
        {
            bail!("`{name}` has a `{file}` from a different study; {ADVICE}");
        }
        let has_stale_results = results_are_ours.map_or(force, |are_ours| !are_ours);
        Ok(Self { path: path.to_owned(), has_stale_results, has_format_1, opened: Vec::new() })
    }

    /// The journal of one part, ready to be read and then added to.
    /// [`Runner::check_earlier_parts`](super::Runner::check_earlier_parts) must come first.
    pub fn open_part(&mut self, plan: &Plan, shard: Shard) -> Result<Journal> {
        let name = self.path.display();
        let path = self.path.join(format!("part-{}-of-{}.{EXTENSION}", shard.number, shard.count));
        // Until its label is whole, another study would take the journal for nobody's.
        let _turn = Turn::wait_for(&self.path);
        let mut journal = lock(&path)?;
        let label = journal.read_label()?;
        ensure!(
            label.as_ref().is_none_or(|label| label.study == plan.identity()),
            "`{name}` holds a different study; choose another folder"
        );
        if let Some(label) = label
            && let Some(line) = journal.read_plan_line(&label)?
        {
            let stored = journal.parse_plan(&label, &line)?;
            ensure!(
                journal.adapt(&stored, plan),
                "`{name}` was begun by flowsim {}, which reported other figures; \
                 finish it with that version, or read it with `flowsim merge`",
                label.version
            );
            self.opened.push(Opened { journal: path, empty_length: None });
            return Ok(journal);
        }
        // Noted even if the disk is full, so that the stub is removed.
        let begun = journal.begin(plan, shard, self.has_format_1);
        let empty_length = Some(fs::metadata(&path)?.len());
        self.opened.push(Opened { journal: path, empty_length });
        Ok(begun.map(|()| journal)?)
    }

    /// Leaves the parts that were begun for other commands to fill.
    pub fn hand_over(mut self) {
        self.opened.clear();
    }

    /// Removes the journals that `--force` set aside, now that a part of the new study is done.
    pub fn finish_part(mut self) -> Result<()> {
        self.opened.clear();
        // Another shard may have removed them already.
        parts_in(&self.path, REPLACED)?.iter().for_each(|path| drop(fs::remove_file(path)));
        Ok(())
    }

    /// Also removes the results of an earlier study that this one has not written over.
    pub fn finish(self, is_written: impl Fn(&Path) -> bool) -> Result<()> {
        let results = RESULT_FILES.map(|name| self.path.join(name));
        let is_stale =
            |path: &&PathBuf| self.has_stale_results && path.exists() && !is_written(path);
        results.iter().filter(is_stale).try_for_each(fs::remove_file)?;
        self.finish_part()
    }

    /// Removes the journal of a study that can never be finished, and puts back any that it replaced.
    pub fn abandon(mut self) -> Result<()> {
        self.undo()
    }

    fn undo(&mut self) -> Result<()> {
        let _turn = Turn::wait_for(&self.path);
        self.opened.drain(..).try_for_each(|opened| fs::remove_file(opened.journal))?;
        // Other shards of the new study may be at work.
        if journals_in(&self.path)?.is_empty() {
            for path in parts_in(&self.path, REPLACED)? {
                fs::rename(&path, path.with_extension(EXTENSION))?;
            }
        }
        Ok(())
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        if self.opened.iter().all(Opened::is_unused) {
            // The error that ended the command is the one to report.
            let _ = self.undo();
        }
    }
}

fn set_aside(journal: &Path) -> Result<()> {
    let _locked = lock(journal)?;
    fs::rename(journal, journal.with_extension(REPLACED))
        .with_context(|| format!("cannot replace `{}`", journal.display()))
}

/// What the study that wrote a folder's results said of itself.
pub(super) fn description_in(folder: &Path) -> Option<serde_json::Value> {
    serde_json::from_slice(&fs::read(folder.join("run.json")).ok()?).ok()
}

/// The plan of a journal of format 1 in a folder, if it has one.
pub fn plan_of_format_1(folder: &Path) -> Option<Plan> {
    journals_in(folder).ok()?.iter().find_map(|path| {
        let mut journal = Journal::open(path).ok()?;
        let label = journal.read_label().ok()?.filter(|label| label.format == 1)?;
        let line = journal.read_plan_line(&label).ok()??;
        journal.parse_plan(&label, &line).ok()
    })
}
