//! Handing a study's shards to Slurm, which does all the scheduling.

use std::io::{ErrorKind, Write};
use std::path::{Path, absolute};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::failure::RunFailed;
use super::flags::StudyFlags;
use super::sbatch::{Options, is_switched_on};
use super::terminal::remark;
use crate::study::folder::Folder;
use crate::study::plan::Plan;
use crate::study::shard::Shard;

pub fn submit(plan: &Plan, out: &Path, count: u32, flags: &StudyFlags) -> Result<()> {
    let options = Options::parse(&flags.shards.sbatch)?;
    let array = format!("--array={}", options.array(count)?);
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
    let whole_out = absolute(out)?;
    let [parts_script, merge_script] = scripts(&whole_out, count, flags)?;
    // With `--quiet`, sbatch would keep the job's id to itself.
    let mut parts = sbatch(&whole_out, "flowsim", "slurm-%A_%a.log");
    parts.args(options.without(&["array", "wait", "quiet"])).arg(array).env_remove("SBATCH_WAIT");
    // The merge follows the parts, so whatever holds them back holds it back too.
    let merge = |also_without: &[&str]| {
        let mut merge = sbatch(&whole_out, "flowsim-merge", "slurm-merge.log");
        merge.args(
            options.without(&[&["array", "dependency", "hold", "quiet"], also_without].concat()),
        );
        merge.env_remove("SBATCH_ARRAY_INX");
        merge
    };
    if options.has("test-only") {
        ensure!(
            send(&mut parts, &parts_script)?.is_success,
            RunFailed::new("`sbatch` would not accept the parts")
        );
        ensure!(
            send(&mut merge(&[]), &merge_script)?.is_success,
            RunFailed::new("`sbatch` would not accept the merge")
        );
        return note(
            &options,
            "Slurm would accept the parts and their merge; nothing was submitted",
        );
    }

    let mut folder = Folder::prepare(out, plan, count, flags.results.force)?;
    // With every part begun now, a model that is edited while the jobs wait is refused, not mixed in.
    (1..=count).try_for_each(|number| folder.open_part(plan, Shard { number, count }).map(drop))?;
    let Some(Job { id: parts, cluster }) = send(&mut parts, &parts_script)?.job else {
        bail!(RunFailed::new("`sbatch` did not accept the job `flowsim`"));
    };
    folder.hand_over();

    // A job's id means something only on the cluster that took it.
    let mut merge = merge(if cluster.is_some() { &["clusters"] } else { &[] });
    merge.args(cluster.iter().map(|cluster| format!("--clusters={cluster}")));
    // After any ending, so that a part which failed is reported by the merge and not waited for.
    let answer = send(merge.arg(format!("--dependency=afterany:{parts}")), &merge_script)?;
    let (out, place) =
        (whole_out.display(), cluster.map_or(String::new(), |name| format!(" on `{name}`")));
    let submitted = format!("submitted {count} parts as job {parts}{place}");
    let Some(Job { id: merge, .. }) = answer.job else {
        bail!(RunFailed::new(format!(
            "{submitted}, but `sbatch` did not accept their merge; when they end, run `flowsim merge` on `{out}`"
        )));
    };
    let submitted = format!("{submitted}, and their merge as job {merge}");
    ensure!(
        answer.is_success,
        RunFailed::new(format!("{submitted}, which failed; the jobs' logs say why"))
    );
    let tense =
        if options.has("wait") || is_switched_on("SBATCH_WAIT") { "are" } else { "will be" };
    note(&options, &format!("{submitted}; the results {tense} in `{out}`"))
}

fn note(options: &Options, message: &str) -> Result<()> {
    if options.has("quiet") { Ok(()) } else { Ok(remark("note", message)?) }
}

/// For a part, and for the merge.
fn scripts(out: &Path, count: u32, flags: &StudyFlags) -> Result<[String; 2]> {
    let (folder, program) =
        (quoted(&std::env::current_dir()?)?, quoted(&std::env::current_exe()?)?);
    let start = format!("#!/bin/sh\ncd {folder} || exit 1\nexec {program}");
    // All that the job was given, whether by `--cpus-per-task`, `--exclusive` or the partition.
    let all_cpus = " --jobs \"${SLURM_CPUS_ON_NODE:-${SLURM_CPUS_PER_TASK:-1}}\"";
    let jobs = if flags.machine.jobs.is_none() { all_cpus } else { "" };
    Ok([
        format!("{start} {}{jobs} --shard \"$SLURM_ARRAY_TASK_ID/{count}\"\n", own_arguments()?),
        format!("{start} merge {0} --out {0} --force\n", quoted(out)?),
    ])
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

/// With a name and a log, which the user's variables and later options override.
fn sbatch(folder: &Path, name: &str, log: &str) -> Command {
    // Slurm expands `%` anywhere in the log's path, the folder's name included.
    let log = format!("--output={}/{log}", folder.display().to_string().replace('%', "%%"));
    let defaults = [("SBATCH_JOB_NAME", format!("--job-name={name}")), ("SBATCH_OUTPUT", log)];
    let unset = defaults.into_iter().filter(|(variable, _)| std::env::var_os(variable).is_none());
    let mut command = Command::new("sbatch");
    command.arg("--parsable").args(unset.map(|(_, option)| option));
    command
}

struct Answer {
    job: Option<Job>,
    /// With `--wait`, this is of the job itself.
    is_success: bool,
}

struct Job {
    id: u64,
    cluster: Option<String>,
}

impl Job {
    /// From `ID` or `ID;CLUSTER`.
    fn parse(line: &str) -> Option<Self> {
        let mut fields = line.split(';').map(str::trim);
        let id = fields.next()?.parse().ok()?;
        Some(Self { id, cluster: fields.next().filter(|name| !name.is_empty()).map(String::from) })
    }
}

fn send(sbatch: &mut Command, script: &str) -> Result<Answer> {
    let mut child = sbatch
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .map_err(|error| anyhow!("cannot run `sbatch`: {error}"))?;
    // If sbatch refuses its options it reads nothing, and its own message says why.
    let _ = child.stdin.take().map(|mut input| input.write_all(script.as_bytes()));
    let output = child.wait_with_output()?;
    // A site's wrapper may print lines of its own.
    let job = String::from_utf8_lossy(&output.stdout).lines().rev().find_map(Job::parse);
    Ok(Answer { job, is_success: output.status.success() })
}
