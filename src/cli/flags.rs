//! The flags that several commands share.

use std::num::NonZero;
use std::path::PathBuf;

use super::terminal::FormatFlag;
use crate::grid::tidy;
use crate::load::Override;
use crate::output::table::Format;
use crate::study::precision::Target;
use crate::study::replication::MAX_ENTITIES;
use crate::study::shard::{MOST_SHARDS, Shard};

const MOST_REPLICATIONS: i64 = 1_000_000_000;

/// A model, and changes to it.
#[derive(clap::Args)]
pub struct ModelFlags {
    /// The model file, or - for standard input
    pub model: PathBuf,
    /// Any text, used as typed [default: the model's]
    #[arg(long, allow_hyphen_values = true)]
    pub seed: Option<String>,
    /// The end of the run, warm-up included, such as 480 or 8h
    #[arg(long, value_name = "TIME", allow_negative_numbers = true)]
    pub until: Option<String>,
    /// When statistics begin; `auto` chooses from pilot runs
    #[arg(long, value_name = "TIME|auto", allow_negative_numbers = true)]
    pub warmup: Option<String>,
    /// Change a param, or a path such as drill.servers; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_setting)]
    pub set: Vec<Override>,
}

impl ModelFlags {
    pub fn has_auto_warmup(&self) -> bool {
        self.warmup.as_ref().is_some_and(|warmup| warmup.eq_ignore_ascii_case("auto"))
    }

    pub fn overrides(&self) -> Vec<Override> {
        // An automatic warm-up starts from none, so that the model's own cannot clash with `--until`.
        let warmup =
            if self.has_auto_warmup() { Some("0".to_owned()) } else { self.warmup.clone() };
        let of_run = [
            ("--seed", "run.seed", &self.seed),
            ("--until", "run.until", &self.until),
            ("--warmup", "run.warmup", &warmup),
        ];
        let of_run = of_run
            .into_iter()
            .filter_map(|(flag, name, value)| Some(Override::new(flag, name, value.as_ref()?)));
        self.set.iter().cloned().chain(of_run).collect()
    }
}

/// What a run may use, and what it shows.
#[derive(clap::Args)]
pub struct MachineFlags {
    /// How many threads to use [default: all cores]
    #[arg(short, long, value_parser = clap::value_parser!(u16).range(1..=4096))]
    pub jobs: Option<u16>,
    /// Stop a run in which more entities than this are alive at once
    #[arg(long, value_name = "N", default_value_t = MAX_ENTITIES)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=2_000_000_000))]
    pub max_entities: u32,
    /// Show no progress log and no progress bar
    #[arg(short, long)]
    pub quiet: bool,
}

impl MachineFlags {
    pub fn jobs(&self) -> usize {
        self.jobs.map_or_else(
            || std::thread::available_parallelism().map_or(1, NonZero::get),
            usize::from,
        )
    }
}

pub fn parse_setting(text: &str) -> Result<Override, String> {
    Override::parse("--set", text)
}

pub fn parse_confidence(text: &str) -> Result<f64, String> {
    let number = text.trim_end_matches('%').trim().parse::<f64>().ok();
    let is_percent = |number: f64| text.ends_with('%') || number >= 50.0;
    let level = number.map(|number| if is_percent(number) { tidy(number / 100.0) } else { number });
    level
        .filter(|level| (0.5..=0.9999).contains(level))
        .ok_or("write a level from 0.5 to 0.9999, such as 0.99 or 99%".to_owned())
}

/// How many runs to make.
#[derive(clap::Args)]
#[command(next_help_heading = "Replications")]
pub struct ReplicationFlags {
    /// How many independent runs to make [default: the model's, or 1]
    #[arg(short = 'n', long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=MOST_REPLICATIONS))]
    pub replications: Option<u32>,
    /// Run only this replication
    #[arg(long, value_name = "R", conflicts_with_all = ["replications", "precision"])]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub replication: Option<u32>,
    /// Add replications until the interval is this tight: 2% of the mean, or a half-width such as 0.5
    #[arg(long, value_name = "WIDTH", value_parser = Target::parse)]
    pub precision: Option<Target>,
    /// The figure that must be that precise; repeatable [default: system.time_mean]
    #[arg(long, value_name = "ELEMENT.METRIC", requires = "precision")]
    pub on: Vec<String>,
    /// The most replications that --precision makes
    #[arg(long, value_name = "N", requires = "precision", default_value_t = 10_000)]
    #[arg(value_parser = clap::value_parser!(u32).range(2..=MOST_REPLICATIONS))]
    pub max_replications: u32,
    /// Get intervals from one long run, cut into this many batches
    #[arg(long, value_name = "N", conflicts_with_all = ["replications", "precision"])]
    #[arg(value_parser = clap::value_parser!(u32).range(2..=100_000))]
    pub batches: Option<u32>,
    /// The level of the intervals
    #[arg(long, value_name = "LEVEL", default_value = "0.95", value_parser = parse_confidence)]
    pub confidence: f64,
}

/// Where a study's results go.
#[derive(clap::Args)]
#[command(next_help_heading = "Results")]
pub struct ResultFlags {
    #[command(flatten)]
    pub format: FormatFlag,
    /// On a terminal, list every figure in place of the summary
    #[arg(long)]
    pub full: bool,
    /// Print the summary, even into a pipe or a file
    #[arg(long, conflicts_with_all = ["full", "format"])]
    pub summary: bool,
    /// Write each replication's figures as CSV
    #[arg(long, value_name = "FILE")]
    pub per_replication: Option<PathBuf>,
    /// Write queues, work in progress, utilization, waits and throughput by period as CSV
    #[arg(long, value_name = "FILE")]
    pub series: Option<PathBuf>,
    /// Write a report as one HTML page, or the statistics as xlsx
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Keep all results in a folder; an interrupted study goes on from there
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Replace a different study in the --out folder
    #[arg(long, requires = "out")]
    pub force: bool,
}

impl ResultFlags {
    /// Standard output gets the summary, not every figure.
    pub fn is_brief(&self) -> bool {
        let is_watched = self.format.get() == Format::Table && !self.format.is_chosen();
        self.summary || is_watched && !self.full
    }
}

/// What is written while the model runs.
#[derive(clap::Args)]
#[command(next_help_heading = "Results")]
pub struct EventFlags {
    /// Write the whole progress log of the first replication
    #[arg(long, value_name = "FILE")]
    pub log: Option<PathBuf>,
    /// Write a CSV row for each event
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Write a CSV row for each entity, unfinished ones too
    #[arg(long, value_name = "FILE")]
    pub entities: Option<PathBuf>,
    /// Write the share of time at each occupancy as CSV
    #[arg(long, value_name = "FILE")]
    pub levels: Option<PathBuf>,
    /// The length of the periods of --series [default: a hundredth of the run]
    #[arg(long, value_name = "TIME")]
    pub every: Option<String>,
}

impl EventFlags {
    pub fn are_wanted(&self) -> bool {
        [&self.log, &self.trace, &self.entities, &self.levels].iter().any(|path| path.is_some())
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Several machines")]
pub struct ShardFlags {
    /// Do the I-th of N parts of the study, for `flowsim merge` to join
    #[arg(long, value_name = "I/N", requires = "out", conflicts_with_all = SHARDS_CANNOT_WRITE)]
    #[arg(value_parser = Shard::parse)]
    pub shard: Option<Shard>,
    /// Submit N parts to Slurm as a job array, and then the merge
    #[arg(long, value_name = "N", requires = "out", conflicts_with = "shard")]
    #[arg(conflicts_with_all = SHARDS_CANNOT_WRITE)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MOST_SHARDS)))]
    pub slurm: Option<u32>,
    /// Options for sbatch, after --
    #[arg(last = true, requires = "slurm", value_name = "SBATCH_OPTION")]
    pub sbatch: Vec<String>,
}

const SHARDS_CANNOT_WRITE: [&str; 7] =
    ["log", "trace", "entities", "levels", "per_replication", "series", "report"];

/// All that `run` and `sweep` share.
#[derive(clap::Args)]
pub struct StudyFlags {
    #[command(flatten)]
    pub model: ModelFlags,
    #[command(flatten)]
    pub machine: MachineFlags,
    #[command(flatten)]
    pub replications: ReplicationFlags,
    #[command(flatten)]
    pub results: ResultFlags,
    #[command(flatten)]
    pub events: EventFlags,
    #[command(flatten)]
    pub shards: ShardFlags,
}
