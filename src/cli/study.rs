//! From the flags of `run` or `sweep` to a plan, and from the plan to its results.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::flags::{MachineFlags, ModelFlags, StudyFlags};
use super::publish::{Publisher, RunFailed};
use super::record::{self, Recorder};
use super::slurm;
use super::terminal::{Progress, remark};
use crate::load::{ModelFile, Override};
use crate::model::Model;
use crate::output::file::Outputs;
use crate::output::statistics::Study;
use crate::study::design::Design;
use crate::study::folder::{self, Shard};
use crate::study::plan::{Models, Origin, Plan, Protocol};
use crate::study::precision::{FEWEST, Precision};
use crate::study::replication::{Method, replicate};
use crate::study::sketch::Sketch;
use crate::study::{Listener, Runner, Unit, series, warmup};
use crate::traffic::Estimate;
use crate::{expr, text};

/// A series that nobody asked for by name is worth this many replications, and this many values in each.
const SERIES_REPLICATIONS: u32 = 200;
const SERIES_VALUES: f64 = 2e6;

/// `inputs` are the files that were read besides the model's own.
pub fn conduct(
    file: &ModelFile,
    design: Design,
    compare: Option<String>,
    inputs: &[PathBuf],
    flags: &StudyFlags,
) -> Result<()> {
    let (mut plan, models) = plan(file, design, compare, flags)?;
    if flags.results.report.is_some() || flags.results.out.is_some() {
        let Protocol { first_replication, method, .. } = plan.protocol;
        plan.origin = Origin::new(super::origin::command(), file.text());
        plan.sketch = (!plan.is_sweep)
            .then(|| Sketch::of(&models.get(0), first_replication, method.max_entities));
    }

    file.notes().iter().try_for_each(|note| remark("note", note))?;
    let shard = flags.shards.shard.unwrap_or(Shard::WHOLE);
    let count = flags.shards.slurm.unwrap_or(shard.count);
    ensure!(
        count == 1 || plan.is_sweep || plan.protocol.precision.is_none(),
        "`--precision` decides as it goes, so one run cannot be shared out; give `-n` instead"
    );
    let out = flags.results.out.as_deref();
    if let (Some(out), Some(count)) = (out, flags.shards.slurm) {
        return slurm::submit(&plan, out, count, flags);
    }
    out.map(|out| folder::prepare(out, &plan, count, flags.results.force)).transpose()?;
    let mut journal = out.map(|out| folder::open_part(out, &plan, shard)).transpose()?;

    let progress = Progress::new(!flags.machine.quiet);
    let jobs = if plan
        .scenarios
        .iter()
        .map(|scenario| u64::from(scenario.replications))
        .sum::<u64>()
        > 1
    {
        flags.machine.jobs()
    } else {
        1
    };
    let runner = Runner {
        plan: &plan,
        models: &models,
        shard,
        jobs,
        progress: &|share| progress.set(share),
    };
    if flags.shards.shard.is_some() {
        let results = runner.run(journal.as_mut(), &mut Deaf)?;
        out.map(folder::drop_replaced).transpose()?;
        return RunFailed::if_any(Study { plan: &plan, results: &results }.failures());
    }

    let journal_path = journal.as_ref().map(|journal| journal.path.clone());
    let outputs = Outputs::protecting(file.inputs().iter().chain(inputs).chain(&journal_path));
    let mut recorder = Recorder::new(
        Publisher::new(&plan, &flags.results, outputs)?,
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
    match out.zip(journal.as_ref()) {
        Some((out, journal)) if results.iter().all(|results| results.failure.is_some()) => {
            folder::abandon(out, journal)?
        }
        Some((out, _)) => folder::drop_replaced(out)?,
        None => {}
    }
    recorder.finish(&results)
}

/// A shard's results wait in its journal for the merge.
struct Deaf;

impl Listener for Deaf {
    fn take(&mut self, _: Unit, _: &crate::study::replication::Record) -> std::io::Result<()> {
        Ok(())
    }
}

fn plan<'a>(
    file: &'a ModelFile,
    mut design: Design,
    compare: Option<String>,
    flags: &StudyFlags,
) -> Result<(Plan, Models<'a>)> {
    let how_many = &flags.replications;
    let set_replications = |design: &mut Design, count: u32| {
        design.overrides.push(Override::new(
            "--replications",
            "run.replications",
            count.to_string(),
        ))
    };
    design.overrides = flags.model.overrides();
    let is_single = how_many.replication.is_some() || how_many.batches.is_some();
    if let Some(count) = how_many.replications.or(is_single.then_some(1)) {
        set_replications(&mut design, count);
    }
    design.check_names()?;
    let cautions = settle_warmup(file, &mut design, &flags.model, &flags.machine)?;
    let first_model = |design: &Design| {
        design.load(file, &design.variants().next().context("the study has no scenarios")?)
    };
    let mut first = first_model(&design)?;
    if compare.is_some()
        && first.run.replications == 1
        && !is_single
        && how_many.replications.is_none()
        && how_many.precision.is_none()
    {
        remark(
            "note",
            &format!(
                "a comparison needs replications, so each scenario gets {FEWEST}; `-n` chooses how many"
            ),
        )?;
        set_replications(&mut design, FEWEST);
        first = first_model(&design)?;
    }

    let precision = how_many.precision.map(|target| {
        let on = if how_many.on.is_empty() {
            vec![compare.clone().unwrap_or("system.time_mean".to_owned())]
        } else {
            how_many.on.clone()
        };
        let most = how_many.max_replications;
        Precision {
            target,
            on,
            fewest: how_many.replications.unwrap_or(0).max(FEWEST).min(most),
            most,
        }
    });
    let method = Method {
        max_entities: flags.machine.max_entities,
        batches: how_many.batches.unwrap_or(1),
        keeps_times: !design.is_sweep,
        ..Method::default()
    };
    let protocol = Protocol {
        method: Method { every: series_period(&first, &design, method, flags)?, ..method },
        first_replication: how_many.replication.unwrap_or(1),
        series_replications: if flags.results.series.is_some() {
            u32::MAX
        } else {
            SERIES_REPLICATIONS
        },
        precision,
        confidence: how_many.confidence,
        compare,
        cautions,
        search: None,
    };
    Plan::new(file, &design, protocol, Some(first))
}

/// Carries out `--warmup auto`, and returns any cautions. All scenarios get the longest, so that they stay comparable.
pub fn settle_warmup(
    file: &ModelFile,
    design: &mut Design,
    flags: &ModelFlags,
    machine: &MachineFlags,
) -> Result<Vec<String>> {
    if !flags.has_auto_warmup() {
        return Ok(Vec::new());
    }
    design.variants().try_for_each(|variant| design.load(file, &variant).map(drop))?;
    let (mut longest, mut shortest_run, mut cautions) = (0.0, f64::INFINITY, Vec::new());
    let progress = Progress::new(!machine.quiet);
    for (done, variant) in design.variants().enumerate() {
        progress.set(done as f64 / design.size());
        let model = design.load(file, &variant)?;
        let until = model
            .run
            .until
            .filter(|&until| until > 0.0)
            .context("`--warmup auto` needs a run of known length; set `--until`")?;
        shortest_run = until.min(shortest_run);
        // A scenario that fails here is reported when it fails in the study itself.
        match warmup::choose(&model, until, machine.max_entities, machine.jobs())
            .unwrap_or(Some(0.0))
        {
            Some(warmup) => longest = warmup.max(longest),
            None => {
                let subject = if design.is_sweep {
                    format!("scenario `{}`", variant.name)
                } else {
                    "the model".to_owned()
                };
                cautions.push(format!("{subject} never settles in the first half of the run, so no warm-up suits it: either it has no steady state, or the run is far too short"));
            }
        }
    }
    progress.clear();
    let chosen = longest.min(shortest_run / 2.0);
    remark(
        "note",
        &format!(
            "the warm-up is {}, chosen by MSER-5 from {} pilot runs",
            text::exact(chosen),
            warmup::PILOTS
        ),
    )?;
    design.overrides.retain(|setting| setting.flag != "--warmup");
    design.overrides.push(Override::new("--warmup", "run.warmup", text::exact(chosen)));
    Ok(cautions)
}

/// The length of the series' periods, if anything needs a series.
fn series_period(
    model: &Model,
    design: &Design,
    method: Method,
    flags: &StudyFlags,
) -> Result<Option<f64>> {
    let is_wanted = flags.results.series.is_some()
        || flags.results.out.is_some()
        || flags.results.report.is_some() && !design.is_sweep;
    if let Some(every) = &flags.events.every {
        ensure!(
            is_wanted,
            "`--every` has no effect without `--series`, `--out` or a run's `--report`"
        );
        let length = expr::length_of_time(every, model.time_unit)
            .filter(|&length| length > 0.0 && length.is_finite());
        return length.map(Some).context(
            "`--every` must be a time above 0, such as 30, or 30min if the model has a `time_unit`",
        );
    }
    if !is_wanted {
        return Ok(None);
    }
    let length = model.run.until.or_else(|| {
        // A long run is not worth making twice, if its sources tell about when it will end.
        let (likely_end, mut polls, mut reached) =
            (Estimate::of(model).last_arrival(model), 0, 0.0);
        let mut watch = |now| {
            (polls, reached) = (polls + 1, now);
            polls < 16 || likely_end.is_none()
        };
        let record = replicate(model, 1, method, &mut watch).ok()?;
        let end = record.figures.get(model.find_figure("system.end_time").ok()?);
        end.copied().or(likely_end.map(|end| end.max(reached)))
    });
    let periods = (SERIES_VALUES / design.size() / series::lines(model).len() as f64)
        .floor()
        .clamp(1.0, 100.0);
    let Some(period) = length.map(|length| length / periods).filter(|&period| period > 0.0) else {
        return Ok(Some(1.0));
    };
    // A length that came from a pilot is rounded up, so that no period ends a hair before the last event.
    let digit = libm::pow(10.0, libm::log10(period).floor() - 2.0);
    let rounded = (period / digit - 1e-9).ceil() * digit;
    Ok(Some(crate::grid::tidy(if model.run.until.is_some() { period } else { rounded })))
}
