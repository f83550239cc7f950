//! From the flags of `run` or `sweep` to a plan.

use anyhow::{Context, Result, ensure};

use super::flags::{MachineFlags, StudyFlags};
use super::terminal::{Progress, remark};
use crate::load::{ModelFile, Override};
use crate::model::Model;
use crate::study::design::{Design, Variant};
use crate::study::facts::Facts;
use crate::study::folder::plan_of_format_1;
use crate::study::plan::{MAIN_FIGURE, Models, Plan, Protocol};
use crate::study::precision::{FEWEST, Precision};
use crate::study::replication::Method;
use crate::study::{period, warmup};
use crate::{expr, text};

/// A series that nobody asked for by name is worth this many replications.
pub const SERIES_REPLICATIONS: u32 = 200;

pub fn plan<'a>(
    file: &'a ModelFile,
    design: Design,
    compare: Option<String>,
    flags: &StudyFlags,
) -> Result<(Plan, Models<'a>)> {
    // A study goes on with the warm-up that it began with, though another would be chosen now.
    let out = flags.results.out.as_deref().filter(|_| flags.model.has_auto_warmup());
    if let Some(begun) = out.and_then(plan_of_format_1)
        && let Some(first) = begun.scenarios.first()
        && let Ok(planned) =
            plan_with(file, design.clone(), compare.clone(), flags, Some(first.facts.warmup))
        && planned.0.identity() == begun.identity()
    {
        return Ok(planned);
    }
    plan_with(file, design, compare, flags, None)
}

fn plan_with<'a>(
    file: &'a ModelFile,
    mut design: Design,
    compare: Option<String>,
    flags: &StudyFlags,
    warmup: Option<f64>,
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
    let (mut warmup, mut cautions) = (warmup, Vec::new());
    if flags.model.has_auto_warmup() && warmup.is_none() {
        design.variants().try_for_each(|variant| design.load(file, &variant).map(drop))?;
        let variants = design.variants().collect();
        warmup = Some(choose_warmup(file, &design, variants, &flags.machine, &mut cautions)?);
    }
    warmup.into_iter().for_each(|warmup| set_warmup(&mut design, warmup));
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

/// Carries out `--warmup auto`. All scenarios get the longest, so that they stay comparable.
pub fn choose_warmup(
    file: &ModelFile,
    design: &Design,
    variants: Vec<Variant>,
    machine: &MachineFlags,
    cautions: &mut Vec<String>,
) -> Result<f64> {
    let (mut longest, mut shortest_run) = (0.0, f64::INFINITY);
    let progress = Progress::new(!machine.quiet);
    for (done, variant) in variants.iter().enumerate() {
        progress.set(done as f64 / variants.len() as f64);
        // One that fails here is reported when it fails in the study itself.
        let Ok(model) = design.load(file, variant) else { continue };
        let until = model
            .run
            .until
            .filter(|&until| until > 0.0)
            .context("`--warmup auto` needs a run of known length; set `--until`")?;
        shortest_run = until.min(shortest_run);
        let Ok(choice) = warmup::choose(&model, until, machine.max_entities, machine.jobs()) else {
            continue;
        };
        // No warm-up helps where a queue is known to grow without end.
        if choice.settles || !Facts::of(&model).is_overloaded() {
            longest = choice.warmup.max(longest);
        }
        if !choice.settles {
            let subject = match design.is_sweep {
                true => format!("scenario `{}`", variant.name),
                false => "the model".to_owned(),
            };
            cautions.push(format!(
                "{subject} never settles in the first half of the run, so no warm-up suits it: \
                 either it has no steady state, or the run is far too short"
            ));
        }
    }
    progress.clear();
    let chosen = longest.min(shortest_run / 2.0);
    let note = format!(
        "the warm-up is {}, chosen from {} pilot runs",
        text::exact(chosen),
        warmup::PILOTS
    );
    remark("note", &note)?;
    Ok(chosen)
}

pub fn set_warmup(design: &mut Design, warmup: f64) {
    design.overrides.retain(|setting| setting.flag != "--warmup");
    design.overrides.push(Override::new("--warmup", "run.warmup", text::exact(warmup)));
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
