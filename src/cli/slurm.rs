//! Handing a study's shards to Slurm, which does all the scheduling.

use std::io::{ErrorKind, Write};
use std::path::{Path, absolute};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::failure::RunFailed;
use super::flags::StudyFlags;
use super::terminal::remark;
use crate::study::folder::Folder;
use crate::study::plan::Plan;
use crate::study::shard::Shard;

pub fn submit(plan: &Plan, out: &Path, count: u32, flags: &StudyFlags) -> Result<()> {
    if let Err(error) = Command::new("sbatch").arg("--version").output() {
        let reason = if error.kind() == ErrorKind::NotFound {
            "is not on the PATH".to_owned()
        } else {
            format!("cannot be run: {error}")
        };
        bail!(
            "`--slurm` needs Slurm's `sbatch`, which {reason}; run this on a cluster's login node, or use `--shard I/N`"
        );
    }
    let mut folder = Folder::prepare(out, plan, count, flags.results.force)?;
    // With every part begun now, a model that is edited while the jobs wait is refused, not mixed in.
    (1..=count).try_for_each(|number| folder.open_part(plan, Shard { number, count }).map(drop))?;

    let (out, program) = (absolute(out)?, quoted(&std::env::current_exe()?)?);
    let start =
        format!("#!/bin/sh\ncd {} || exit 1\nexec {program}", quoted(&std::env::current_dir()?)?);
    let jobs =
        if flags.machine.jobs.is_none() { " --jobs \"${SLURM_CPUS_PER_TASK:-1}\"" } else { "" };
    let shards =
        format!("{start} {}{jobs} --shard \"$SLURM_ARRAY_TASK_ID/{count}\"\n", own_arguments()?);
    let array = sbatch(
        &out,
        "flowsim",
        "slurm-%A_%a.log",
        &flags.shards.sbatch,
        &format!("--array=1-{count}"),
        &shards,
    )?;
    folder.hand_over();

    // After any ending, so that a part which failed is reported by the merge and not waited for.
    let merge = format!("{start} merge {0} --out {0} --force\n", quoted(&out)?);
    let merge = sbatch(
        &out,
        "flowsim-merge",
        "slurm-merge.log",
        &flags.shards.sbatch,
        &format!("--dependency=afterany:{array}"),
        &merge,
    )?;
    Ok(remark(
        "note",
        &format!(
            "submitted {count} parts as job {array}, and their merge as job {merge}; the results will be in `{}`",
            out.display()
        ),
    )?)
}

fn quoted(path: &Path) -> Result<String> {
    let refused = || format!("`{}` is not UTF-8, which `--slurm` needs", path.display());
    Ok(shlex::try_quote(path.to_str().with_context(refused)?)?.into_owned())
}

/// This command's arguments for a shell, less those that are about submitting it.
fn own_arguments() -> Result<String> {
    let mut arguments = std::env::args_os().skip(1).take_while(|argument| argument != "--");
    let mut kept = Vec::new();
    while let Some(argument) = arguments.next() {
        match argument.to_string_lossy().as_ref() {
            "--slurm" => drop(arguments.next()),
            other if other == "--force" || other.starts_with("--slurm=") => {}
            _ => kept.push(quoted(Path::new(&argument))?),
        }
    }
    Ok(kept.join(" "))
}

/// Submits a script, and returns the job's id. The user's options may override all but `essential`.
fn sbatch(
    folder: &Path,
    name: &str,
    log: &str,
    options: &[String],
    essential: &str,
    script: &str,
) -> Result<String> {
    let mut command = Command::new("sbatch");
    // Slurm expands `%` anywhere in the log's path, the folder's name included.
    let log = format!("--output={}/{log}", folder.display().to_string().replace('%', "%%"));
    command.args(["--parsable", "--job-name", name, &log]).args(options).arg(essential);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .map_err(|error| anyhow!("cannot run `sbatch`: {error}"))?;
    // If sbatch refuses its options it reads nothing, and its own message says why.
    let _ = child.stdin.take().map(|mut input| input.write_all(script.as_bytes()));
    let output = child.wait_with_output()?;
    let id: String = String::from_utf8_lossy(&output.stdout)
        .trim()
        .chars()
        .take_while(char::is_ascii_digit)
        .collect();
    ensure!(!id.is_empty(), RunFailed::new(format!("`sbatch` did not accept the job `{name}`")));
    Ok(id)
}
