use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;

use super::flags::{MachineFlags, ModelFlags, parse_confidence};
use super::publish::RunFailed;
use super::study::settle_warmup;
use super::terminal::{FormatFlag, Progress, remark};
use crate::load::ModelFile;
use crate::output::file::{Output, Outputs};
use crate::output::search;
use crate::output::table::{Format, write_json};
use crate::study::design::{Axis, Design};
use crate::study::folder::{self, Shard};
use crate::study::plan::{Origin, Plan, Protocol};
use crate::study::precision::{FEWEST, Target};
use crate::study::replication::Method;
use crate::study::search::{Bench, Effort, Findings, Goal, Space, Trials, Wish, optimize};

/// Search for the best settings that meet some requirements
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("objective").required(true), after_help = "\
Examples:
  flowsim optimize model.toml --vary agents=5..30 --minimize agents --require 'answered.mean >= 0.8'
  flowsim optimize model.toml --vary a=0..20 --vary b=0..20 --require 'a + b <= 20' --maximize system.throughput")]
pub struct Args {
    #[command(flatten)]
    model: ModelFlags,
    /// Start from one of the model's scenarios
    #[arg(long, value_name = "NAME")]
    scenario: Option<String>,
    /// A setting and its values: a,b,c or a..b or a..b:step; repeatable
    #[arg(long, required = true, value_name = "NAME=VALUES", value_parser = Axis::parse)]
    vary: Vec<Axis>,
    /// An expression of settings, params and statistics, to make small
    #[arg(long, group = "objective", value_name = "EXPRESSION", allow_hyphen_values = true)]
    minimize: Option<String>,
    /// An expression of settings, params and statistics, to make large
    #[arg(long, group = "objective", value_name = "EXPRESSION", allow_hyphen_values = true)]
    maximize: Option<String>,
    /// A comparison that must hold on average; repeatable
    #[arg(long, value_name = "COMPARISON")]
    require: Vec<String>,
    /// The replications that every contender gets
    #[arg(short = 'n', long, value_name = "N", default_value_t = FEWEST, value_parser = clap::value_parser!(u32).range(2..=1_000_000))]
    replications: u32,
    /// The most replications for any one candidate
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(2..=1_000_000))]
    max_replications: u32,
    /// About how many replications the search may make in all
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
    budget: u32,
    /// A difference in the objective that is too small to matter
    #[arg(long, value_name = "PERCENT", default_value = "0.5%", value_parser = parse_percent)]
    tolerance: f64,
    /// The level of the intervals and of the selection
    #[arg(long, value_name = "LEVEL", default_value = "0.95", value_parser = parse_confidence)]
    confidence: f64,
    #[command(flatten)]
    machine: MachineFlags,
    #[command(flatten)]
    format: FormatFlag,
    /// Write a report as one HTML page
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Keep the runs and the result in a folder; an interrupted search goes on from there
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace a different study in the --out folder
    #[arg(long, requires = "out")]
    force: bool,
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    if let Ok(Target::Share(share)) = Target::parse(text) {
        Ok(share)
    } else {
        Err("write a percentage above 0, such as 1%")
    }
}

impl Args {
    pub fn execute(self) -> Result<()> {
        let file = ModelFile::read(&self.model.model)?;
        let mut design = Design {
            is_sweep: true,
            axes: self.vary.clone(),
            overrides: self.model.overrides(),
            ..Design::single(self.scenario.clone())
        };
        design.check_names()?;
        // One candidate stands for all in choosing a warm-up and in checking the goal's names.
        let middle = |axis: &Axis| Axis {
            name: axis.name.clone(),
            values: vec![axis.values[axis.values.len() / 2].clone()],
        };
        let mut sample =
            Design { axes: design.axes.iter().map(middle).collect(), ..design.clone() };
        let cautions = settle_warmup(&file, &mut sample, &self.model, &self.machine)?;
        design.overrides.clone_from(&sample.overrides);

        let objective = self
            .maximize
            .as_ref()
            .or(self.minimize.as_ref())
            .context("give `--minimize` or `--maximize`")?;
        let wish =
            Wish { objective, is_maximized: self.maximize.is_some(), requirements: &self.require };
        let effort = Effort {
            first_replications: self.replications,
            most_replications: self.max_replications,
            budget: self.budget.into(),
            tolerance: self.tolerance,
            confidence: self.confidence,
        };
        let method = Method { max_entities: self.machine.max_entities, ..Method::default() };
        let axes: Vec<_> = design.axes.iter().map(|axis| (&axis.name, &axis.values)).collect();
        let search = json!({ "vary": axes, "minimize": self.minimize, "maximize": self.maximize, "require": self.require, "effort": effort });
        let protocol = Protocol {
            method,
            first_replication: 1,
            series_replications: 0,
            precision: None,
            confidence: self.confidence,
            compare: None,
            cautions,
            search: Some(search),
        };
        let (mut plan, models) = Plan::new(&file, &sample, protocol, None)?;
        plan.origin = Origin::new(super::origin::command(), file.text());
        let goal = Goal::new(&file, &wish, &design.axes, &models.get(0))?;
        file.notes().iter().try_for_each(|note| remark("note", note))?;

        self.out.as_ref().map(|out| folder::prepare(out, &plan, 1, self.force)).transpose()?;
        let journal =
            self.out.as_ref().map(|out| folder::open_part(out, &plan, Shard::WHOLE)).transpose()?;
        let mut outputs = Outputs::protecting(file.inputs());
        let in_folder = self.out.iter().flat_map(|out| {
            [(out.join("stats.csv"), Format::Csv), (out.join("run.json"), Format::Json)]
        });
        let mut files: Vec<_> = in_folder
            .map(|(path, format)| Ok((outputs.open(&path)?, format)))
            .collect::<Result<_>>()?;

        let pages =
            self.report.iter().cloned().chain(self.out.iter().map(|out| out.join("report.html")));
        let mut pages: Vec<_> = pages.map(|path| outputs.open(&path)).collect::<Result<_>>()?;

        let (space, progress) = (
            Space { file: &file, design: &design, goal: &goal },
            Progress::new(!self.machine.quiet),
        );
        let bench = Bench {
            method,
            jobs: self.machine.jobs(),
            journal,
            progress: &|spent| progress.set(spent as f64 / effort.budget as f64),
        };
        let mut trials = Trials::new(&space, bench);
        let mut findings = optimize(&space, &mut trials, effort)?;
        progress.clear();
        findings.cautions.splice(..0, plan.protocol.cautions.iter().cloned());
        RunFailed::if_any(
            if findings.finalists.iter().all(|finalist| finalist.replications == 0) {
                findings.cautions.clone()
            } else {
                Vec::new()
            },
        )?;

        for out in &mut pages {
            crate::report::search::page(&plan, &space, &findings, in_words(&wish)).write(out)?;
        }
        files.extend((!outputs.stdout_is_taken()).then(|| (Output::stdout(), self.format.get())));
        files
            .iter_mut()
            .try_for_each(|(out, format)| write(&plan, &space, &findings, *format, out))?;
        Output::finish_all(files.into_iter().map(|(out, _)| out).chain(pages))?;
        self.out.as_deref().map(folder::drop_replaced).transpose()?;
        if !self.machine.quiet {
            let how = if findings.was_listed { "tried all" } else { "searched among" };
            remark(
                "note",
                &format!(
                    "{how} {} candidates, in {} replications",
                    findings.candidates, findings.replications
                ),
            )?;
        }
        findings.cautions.iter().take(20).try_for_each(|caution| remark("caution", caution))?;
        let unmet = findings.is_unmet.then(|| "no candidate meets the requirements, and the row shown is the nearest; widen `--vary`, or loosen `--require`".to_owned());
        RunFailed::if_any(unmet.into_iter().collect())
    }
}

fn in_words(wish: &Wish) -> String {
    let aim = if wish.is_maximized { "Maximize" } else { "Minimize" };
    let subject_to = if wish.requirements.is_empty() { "" } else { ", subject to " };
    format!("{aim} {}{subject_to}{}", wish.objective, wish.requirements.join(" and "))
}

fn write(
    plan: &Plan,
    space: &Space,
    findings: &Findings,
    format: Format,
    out: &mut Output,
) -> std::io::Result<()> {
    let table = search::table(space, findings, plan.protocol.confidence);
    if format != Format::Json {
        return table.write(format, out);
    }
    let description = json!({
        "version": env!("CARGO_PKG_VERSION"),
        "study": plan.identity(),
        "name": plan.name,
        "model_hash": plan.model_hash,
        "seed": plan.seed,
        "settings": { "set": plan.settings, "search": plan.protocol.search },
        "candidates": findings.candidates,
        "replications": findings.replications,
        "meets_requirements": !findings.is_unmet,
        "cautions": findings.cautions,
        "finalists": table,
    });
    write_json(&description, out)
}
