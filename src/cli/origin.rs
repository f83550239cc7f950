//! The command that gives the same results again.

use clap::CommandFactory;
use clap::parser::ValueSource;

use super::planning::SERIES_REPLICATIONS;
use crate::study::origin::Origin;
use crate::study::plan::Plan;

/// These decide where results go and how fast they come, but not what they are. A study's plan has
/// the last two, which `merge` may change.
const LEFT_OUT: [&str; 20] = [
    "jobs",
    "quiet",
    "shard",
    "slurm",
    "sbatch",
    "out",
    "force",
    "format",
    "full",
    "summary",
    "report",
    "per_replication",
    "series",
    "log",
    "trace",
    "entities",
    "levels",
    "plot",
    "confidence",
    "compare",
];

/// The words of this process's command, in one spelling and order however it was typed.
pub fn command() -> Vec<String> {
    command_without(&[])
}

/// As [`command`], with the flags about the series only where they shape the study's report.
pub fn command_of(plan: &Plan) -> Vec<String> {
    if plan.is_sweep {
        return command_without(&["every"]);
    }
    let mut words = command();
    if plan.protocol.series_replications.min(plan.scenarios[0].replications) > SERIES_REPLICATIONS {
        words.extend(Origin::flag("series", "series.csv"));
    }
    words
}

fn command_without(ids: &[&str]) -> Vec<String> {
    let mut cli = super::Cli::command();
    let matches = cli.get_matches_mut();
    let mut words = vec!["flowsim".to_owned()];
    let Some((name, matches)) = matches.subcommand() else { return words };
    words.push(name.to_owned());
    let mut arguments: Vec<_> =
        cli.find_subcommand(name).into_iter().flat_map(|own| own.get_arguments()).collect();
    arguments.sort_by_key(|argument| !argument.is_positional());
    for argument in arguments {
        let id = argument.get_id().as_str();
        let is_given = matches.ids().any(|given| given == id)
            && matches.value_source(id) == Some(ValueSource::CommandLine);
        if !is_given || LEFT_OUT.contains(&id) || ids.contains(&id) {
            continue;
        }
        for value in matches.get_raw(id).into_iter().flatten().map(|value| value.to_string_lossy())
        {
            match argument.get_long() {
                None => words.push(value.into_owned()),
                Some(long) if !argument.get_action().takes_values() => {
                    words.push(format!("--{long}"))
                }
                Some(long) => words.extend(Origin::flag(long, &value)),
            }
        }
    }
    words
}
