//! Carrying out the study that `run` or `sweep` asks for.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::failure::RunFailed;
use super::flags::StudyFlags;
use super::publish::Publisher;
use super::record::{self, Recorder};
use super::terminal::{Progress, remark_notes};
use super::{planning, slurm};
use crate::load::ModelFile;
use crate::output::file::Outputs;
use crate::output::statistics::Study;
use crate::study::design::Design;
use crate::study::folder::Folder;
use crate::study::origin::Origin;
use crate::study::plan::Protocol;
use crate::study::shard::Shard;
use crate::study::sketch::Sketch;
use crate::study::{Deaf, Runner};

/// `inputs` are the files that were read besides the model's own.
pub fn conduct(
    file: &ModelFile,
    design: Design,
    compare: Option<String>,
    inputs: &[PathBuf],
    flags: &StudyFlags,
) -> Result<()> {
    let (mut plan, models) = planning::plan(file, design, compare, flags)?;
    let has_report = flags.results.report.is_some() || flags.results.out.is_some();
    if has_report || flags.results.is_brief() {
        plan.describe_plants(&models);
    }
    if has_report {
        let Protocol { first_replication, method, .. } = plan.protocol;
        plan.origin = Origin::new(super::origin::command_of(&plan), file.text());
        plan.sketch = (!plan.is_sweep)
            .then(|| Sketch::of(&models.get(0), first_replication, method.max_entities));
    }

    remark_notes(file.notes())?;
    let shard = flags.shards.shard.unwrap_or(Shard::WHOLE);
    let count = flags.shards.slurm.unwrap_or(shard.count);
    ensure!(
        count == 1 || plan.is_sweep || plan.protocol.precision.is_none(),
        "`--precision` decides as it goes, so one run cannot be shared out; give `-n` instead"
    );
    let progress = Progress::new(!flags.machine.quiet);
    let jobs = flags.machine.jobs();
    let runner = Runner {
        plan: &plan,
        models: &models,
        shard,
        jobs,
        progress: &|share| progress.set(share),
    };
    let out = flags.results.out.as_deref();
    if let Some(out) = out {
        // Events come from running again, and those runs' figures would stand beside stored ones.
        let runs_again = flags.events.are_wanted() && !plan.is_single_run();
        runner.check_earlier_parts(out, count, runs_again)?;
    }
    if let (Some(out), Some(count)) = (out, flags.shards.slurm) {
        ensure!(
            inputs.iter().chain([&flags.model.model]).all(|path| path != Path::new("-")),
            "`--slurm` needs its input in files that the cluster's nodes can read"
        );
        return slurm::submit(&plan, out, count, flags);
    }
    let prepare = |out| Folder::prepare(out, &plan, count, flags.results.force);
    let mut folder = out.map(prepare).transpose()?;
    let mut journal = folder.as_mut().map(|folder| folder.open_part(&plan, shard)).transpose()?;

    if flags.shards.shard.is_some() {
        // A shard's results wait in its journal for the merge.
        let results = runner.run(journal.as_mut(), &mut Deaf)?;
        folder.map(Folder::finish_part).transpose()?;
        return RunFailed::if_any(Study { plan: &plan, results: &results }.failures());
    }

    let journal_path = journal.as_ref().map(|journal| journal.path.clone());
    let outputs = Outputs::protecting(file.inputs().iter().chain(inputs).chain(&journal_path));
    let mut recorder = Recorder::new(
        Publisher::new(&plan, &flags.results, folder, outputs)?,
        &models,
        &flags.events,
        &progress,
    )?;
    if plan.is_single_run() && !flags.machine.quiet && flags.events.log.is_none() {
        // With nobody reading standard error, the results are still wanted.
        let _ = record::preview_log(&models.get(0), &plan.protocol);
    }
    let results = runner.run(journal.as_mut(), &mut recorder)?;
    progress.clear();
    recorder.finish(&results)
}
