//! From the flags of `run` or `sweep` to a plan.

use anyhow::{Context, Result, ensure};

use super::flags::{MachineFlags, ModelFlags, StudyFlags};
use super::terminal::{Progress, remark};
use crate::load::{ModelFile, Override};
use crate::model::Model;
use crate::study::design::Design;
use crate::study::plan::{MAIN_FIGURE, Models, Plan, Protocol};
use crate::study::precision::{FEWEST, Precision};
use crate::study::replication::Method;
use crate::study::{period, warmup};
use crate::{expr, text};

/// A series that nobody asked for by name is worth this many replications.
pub const SERIES_REPLICATIONS: u32 = 200;

pub fn plan<'a>(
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
            vec![compare.clone().unwrap_or(MAIN_FIGURE.to_owned())]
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
                cautions.push(format!(
                    "{subject} never settles in the first half of the run, so no warm-up suits it: \
                     either it has no steady state, or the run is far too short"
                ));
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
    Ok(Some(period::choose(model, method, design.size())))
}
