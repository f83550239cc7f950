use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::failure::RunFailed;
use super::flags::{MachineFlags, ModelFlags, parse_confidence};
use super::planning::{choose_warmup, set_warmup};
use super::terminal::{FormatFlag, Progress, remark, remark_cautions, remark_notes};
use crate::load::ModelFile;
use crate::output::file::{Output, Outputs};
use crate::output::rows::Dialect;
use crate::output::search;
use crate::output::table::Format;
use crate::report;
use crate::study::design::{Axis, Design};
use crate::study::folder::{Folder, plan_of_format_1};
use crate::study::journal::Journal;
use crate::study::origin::Origin;
use crate::study::plan::{Plan, Protocol, hash_of_file};
use crate::study::precision::{FEWEST, Target};
use crate::study::replication::Method;
use crate::study::search::{
    Bench, Effort, Findings, Goal, Space, Trials, Wish, optimize, representative, spread,
};
use crate::study::shard::Shard;

/// Search for the best settings that meet some requirements; the winner is the first row
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("objective").required(true), after_help = "\
Examples:
  flowsim optimize model.toml --vary agents=5..30 --minimize agents --require 'desk.service_level >= 0.8'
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
    #[arg(short = 'n', long, value_name = "N", default_value_t = FEWEST)]
    #[arg(value_parser = clap::value_parser!(u32).range(2..=1_000_000))]
    replications: u32,
    /// The most replications for any one candidate
    #[arg(long, value_name = "N", default_value_t = 1000)]
    #[arg(value_parser = clap::value_parser!(u32).range(2..=1_000_000))]
    max_replications: u32,
    /// About how many replications the search may make in all
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000_000))]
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

const UNMET: &str = "no candidate meets the requirements, and the row shown is the nearest; \
    widen `--vary`, or loosen `--require`";

#[derive(Clone, Copy)]
enum Content {
    Findings(Format),
    Report,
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
        let (design, goal, mut plan) = self.plan(&file)?;
        let unread = design.unread_files(&file);
        let is_redone = self.must_be_redone(&plan)?;
        // The files that only some candidates read are a part of the search's identity too.
        let hashes = unread.iter().map(|(name, path)| (name, hash_of_file(path)));
        plan.protocol.search.get_or_insert_default()["files"] =
            Value::Object(hashes.map(|(name, hash)| (name.clone(), json!(hash))).collect());
        remark_notes(file.notes())?;

        let prepare = |out| Folder::prepare(out, &plan, 1, self.force || is_redone);
        let mut folder = self.out.as_deref().map(prepare).transpose()?;
        let journal =
            folder.as_mut().map(|folder| folder.open_part(&plan, Shard::WHOLE)).transpose()?;
        let journal_path = journal.as_ref().map(|journal| &journal.path);
        let mut outputs =
            Outputs::protecting(file.inputs().iter().chain(unread.values()).chain(journal_path));
        let mut files = self.open_files(&mut outputs)?;

        let space = Space { file: &file, design: &design, goal: &goal };
        let findings = self.search(&plan, &space, journal)?;
        if findings.finalists.iter().all(|finalist| finalist.replications == 0) {
            folder.map(Folder::abandon).transpose()?;
            return RunFailed::if_any(findings.cautions);
        }

        for (out, content) in &mut files {
            match *content {
                Content::Findings(format) => search::write(&plan, &space, &findings, format, out)?,
                Content::Report => {
                    report::search::page(&plan, &space, &findings, &self.wish()).write(out)?
                }
            }
        }
        Output::finish_all(files.into_iter().map(|(out, _)| out))?;
        folder.map(|folder| folder.finish(|path| outputs.has_opened(path))).transpose()?;
        if let Some(mut out) = outputs.stdout() {
            search::write(&plan, &space, &findings, self.format.get(), &mut out)?;
            out.finish()?;
        }
        if !self.machine.quiet {
            remark("note", &findings.work_done())?;
        }
        remark_cautions(&findings.cautions)?;
        ensure!(!findings.is_unmet, RunFailed::new(UNMET));
        Ok(())
    }

    fn wish(&self) -> Wish<'_> {
        let objective = self.maximize.as_ref().or(self.minimize.as_ref());
        Wish {
            objective: objective.expect("clap requires one of them"),
            is_maximized: self.maximize.is_some(),
            requirements: &self.require,
        }
    }

    fn effort(&self) -> Effort {
        Effort {
            first_replications: self.replications,
            most_replications: self.max_replications,
            budget: self.budget.into(),
            tolerance: self.tolerance,
            confidence: self.confidence,
        }
    }

    fn plan(&self, file: &ModelFile) -> Result<(Design, Goal, Plan)> {
        let mut design = Design {
            is_sweep: true,
            axes: self.vary.clone(),
            overrides: self.model.overrides(),
            ..Design::single(self.scenario.clone().and_then(|name| file.scenario(name)))
        };
        design.check_names()?;
        if self.model.has_auto_warmup() {
            let variants =
                spread(&design).iter().map(|point| design.variant(0, 0, point)).collect();
            // The winner gets cautions of its own, and the others' do not matter.
            let warmup = choose_warmup(file, &design, variants, &self.machine, &mut Vec::new())?;
            set_warmup(&mut design, warmup);
        }
        // One candidate stands for all in checking the goal's names.
        let sample = design.narrowed_to(&representative(file, &design));

        let axes: Vec<_> = design.axes.iter().map(|axis| (&axis.name, &axis.values)).collect();
        let search = json!({
            "vary": axes,
            "minimize": self.minimize,
            "maximize": self.maximize,
            "require": self.require,
            "effort": self.effort(),
        });
        let protocol = Protocol {
            method: Method { max_entities: self.machine.max_entities, ..Method::default() },
            first_replication: 1,
            series_replications: 0,
            precision: None,
            confidence: self.confidence,
            compare: None,
            cautions: Vec::new(),
            search: Some(search),
        };
        let (mut plan, models) = Plan::new(file, &sample, protocol, None)?;
        plan.origin = Origin::new(super::origin::command(), file.text());
        let goal = Goal::new(file, &self.wish(), &design.axes, &models.get(0))?;
        Ok((design, goal, plan))
    }

    /// Whether the folder holds this search in format 1, whose runs are of candidates that this
    /// release would not try in the same order, and on data of which there is no record.
    fn must_be_redone(&self, plan: &Plan) -> Result<bool> {
        let holds_it = |out: &&PathBuf| {
            plan_of_format_1(out).is_some_and(|it| it.identity() == plan.identity())
        };
        let Some(out) = self.out.as_ref().filter(holds_it) else { return Ok(false) };
        let note = format!(
            "the search in `{}` is from an earlier release, so it is run again",
            out.display()
        );
        remark("note", &note)?;
        Ok(true)
    }

    fn open_files(&self, outputs: &mut Outputs) -> Result<Vec<(Output, Content)>> {
        let in_folder = self.out.iter().flat_map(|out| {
            [
                (out.join("stats.csv"), Content::Findings(Format::Csv)),
                (out.join("run.json"), Content::Findings(Format::Json)),
                (out.join("report.html"), Content::Report),
            ]
        });
        let mut files = Vec::new();
        for (path, content) in in_folder {
            files.push((outputs.open_alone(&path)?, content));
        }
        if let Some(path) = &self.report {
            let out = outputs.open(path)?;
            let content = match out.dialect() {
                Dialect::Workbook => Content::Findings(Format::Workbook),
                Dialect::Csv => Content::Report,
            };
            files.push((out, content));
        }
        Ok(files)
    }

    fn search(&self, plan: &Plan, space: &Space, journal: Option<Journal>) -> Result<Findings> {
        let progress = Progress::new(!self.machine.quiet);
        let bench = Bench {
            method: plan.protocol.method,
            jobs: self.machine.jobs(),
            journal,
            progress: &|spent| progress.set(spent as f64 / f64::from(self.budget)),
        };
        optimize(space, &mut Trials::new(space, bench, self.confidence), self.effort())
    }
}
