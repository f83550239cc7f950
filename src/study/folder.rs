//! A study folder: a journal for each part that was run there, and the files of results.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::journal::Journal;
use super::plan::Plan;
use super::shard::Shard;

pub const RESULT_FILES: [&str; 6] =
    ["stats.csv", "replications.csv", "series.csv", "report.html", "run.json", "progress.log"];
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

/// Makes sure that a folder exists and holds no other study, or with `force` clears that out.
pub fn prepare(folder: &Path, plan: &Plan, shards: u32, force: bool) -> Result<()> {
    let name = folder.display();
    ensure!(
        folder != Path::new("-"),
        "`--out` takes a folder; results go to standard output without it"
    );
    fs::create_dir_all(folder)
        .map_err(|error| anyhow!("cannot make the folder `{name}`: {error}"))?;
    let (identity, mut is_ours) = (plan.identity(), false);
    for path in journals_in(folder)? {
        match Journal::open(&path).and_then(|mut journal| journal.read_label()) {
            Ok(None) => {}
            Ok(Some(label)) if label.study == identity && label.shard.count == shards => {
                is_ours = true
            }
            _ if force => lock(&path).and_then(|_locked| {
                fs::rename(&path, path.with_extension(REPLACED))
                    .with_context(|| format!("cannot replace `{}`", path.display()))
            })?,
            Ok(Some(label)) if label.study == identity => {
                bail!(
                    "`{name}` holds this study in {} parts, not {shards}; choose another folder, or replace it with `--force`",
                    label.shard.count
                );
            }
            Ok(Some(_)) => bail!(
                "`{name}` holds a different study (another model, seed or settings); choose another folder, or replace it with `--force`"
            ),
            Err(error) => return Err(error),
        }
    }
    // A folder that only received a merge has results but no journal.
    let description = fs::read(folder.join("run.json"))
        .ok()
        .and_then(|bytes| serde_json::from_slice::<serde_json::Value>(&bytes).ok());
    is_ours |= description.is_some_and(|description| description["study"] == identity);
    if let Some(file) =
        RESULT_FILES.iter().find(|file| folder.join(file).exists() && !is_ours && !force)
    {
        bail!(
            "`{name}` has a `{file}` from a different study; choose another folder, or replace it with `--force`"
        );
    }
    Ok(())
}

/// Removes what `--force` set aside, now that the new study has results.
pub fn drop_replaced(folder: &Path) -> Result<()> {
    // Another shard may have removed them already.
    parts_in(folder, REPLACED)?.iter().for_each(|path| drop(fs::remove_file(path)));
    Ok(())
}

/// Removes the journal of a study that can never be finished, and puts back any that it replaced.
pub fn abandon(folder: &Path, journal: &Journal) -> Result<()> {
    fs::remove_file(&journal.path)?;
    Ok(parts_in(folder, REPLACED)?
        .iter()
        .try_for_each(|path| fs::rename(path, path.with_extension(EXTENSION)))?)
}

/// The journal of one part in a prepared folder, ready to be read and then added to.
pub fn open_part(folder: &Path, plan: &Plan, shard: Shard) -> Result<Journal> {
    let mut journal =
        lock(&folder.join(format!("part-{}-of-{}.{EXTENSION}", shard.number, shard.count)))?;
    let label = journal.read_label()?;
    ensure!(
        label.as_ref().is_none_or(|label| label.study == plan.identity()),
        "`{}` holds a different study; choose another folder",
        folder.display()
    );
    match label.zip(journal.read_plan()?) {
        Some((label, stored)) => ensure!(
            stored.layouts == plan.layouts,
            "`{}` was begun by flowsim {}, which reported other figures; finish it with that version, or read it with `flowsim merge`",
            folder.display(),
            label.version
        ),
        None => journal.begin(plan, shard)?,
    }
    Ok(journal)
}
