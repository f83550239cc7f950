//! The command line: a short file for each command.

mod arrivals;
mod check;
mod completions;
mod failure;
mod fit;
mod flags;
mod habits;
mod input;
mod man;
mod measuring;
mod merge;
mod new;
mod optimize;
mod origin;
mod planning;
mod publish;
mod record;
mod run;
mod sample;
mod sbatch;
mod schema;
mod signals;
mod slurm;
mod study;
mod sweep;
mod terminal;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::{Parser, Subcommand};

use crate::load::Mistakes;
use crate::simd::InstructionSet;
use crate::text;

const RUN_FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;

/// A fast, reproducible discrete-event simulator for material flow and queues
#[derive(Parser)]
#[command(
    name = "flowsim",
    version,
    max_term_width = 100,
    after_help = "\
To begin:
  flowsim new > model.toml
  flowsim run model.toml"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(Box<run::Args>),
    Sample(Box<sample::Args>),
    Check(Box<check::Args>),
    Sweep(Box<sweep::Args>),
    Optimize(Box<optimize::Args>),
    Merge(Box<merge::Args>),
    Fit(Box<fit::Args>),
    Arrivals(Box<arrivals::Args>),
    New(new::Args),
    Schema(schema::Args),
    Completions(completions::Args),
    Man(man::Args),
}

pub fn main() -> ExitCode {
    let cli = Cli::try_parse().unwrap_or_else(|error| habits::with_tip(error).exit());
    match execute(cli.command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => report(&error),
    }
}

fn execute(command: Command) -> Result<()> {
    signals::handle()?;
    choose_instructions()?;
    match command {
        Command::Run(args) => args.execute(),
        Command::Sample(args) => args.execute(),
        Command::Check(args) => args.execute(),
        Command::Sweep(args) => args.execute(),
        Command::Optimize(args) => args.execute(),
        Command::Merge(args) => args.execute(),
        Command::Fit(args) => args.execute(),
        Command::Arrivals(args) => args.execute(),
        Command::New(args) => args.execute(),
        Command::Schema(args) => args.execute(),
        Command::Completions(args) => args.execute(),
        Command::Man(args) => args.execute(),
    }
}

fn choose_instructions() -> Result<()> {
    let Ok(wanted) = std::env::var("FLOWSIM_SIMD") else { return Ok(()) };
    let sets = InstructionSet::available();
    let set = sets.iter().find(|set| set.name == wanted).ok_or_else(|| {
        let names = text::list(sets.iter().map(|set| set.name), "and");
        anyhow!("FLOWSIM_SIMD is `{wanted}`, but this processor has {names}")
    })?;
    set.choose();
    Ok(())
}

/// An `io::Error` here is a failed write: whatever reads input turns its own into a message.
/// A closed pipe gets this far only if nothing else was left to write.
fn report(error: &anyhow::Error) -> ExitCode {
    let write_error = error.downcast_ref::<io::Error>();
    if write_error.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let plain = |text: String| format!("error: {}", text::printable(&text));
    let message = match error.downcast_ref::<Mistakes>() {
        Some(mistakes) if error.chain().count() > 1 => {
            format!("{}\n{}", plain(error.to_string()), mistakes.styled())
        }
        Some(mistakes) => mistakes.styled(),
        None => plain(format!("{error:#}")),
    };
    // There is nowhere left to report a failure to report.
    let _ = writeln!(anstream::stderr(), "{message}");
    ExitCode::from(if write_error.is_some() || error.is::<failure::RunFailed>() {
        RUN_FAILED
    } else {
        BAD_INPUT
    })
}
