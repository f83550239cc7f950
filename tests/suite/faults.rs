//! Whatever goes wrong outside, no half-written file looks whole and no earlier result is harmed.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::io::Read;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};

use libc::{SIGHUP, SIGINT, SIGKILL, SIGTERM};

use crate::desk::{Desk, MODEL};
use crate::support::{confined, finish};

const FILES: &str = "--trace trace.csv --entities entities.csv --log log.txt --levels levels.csv";
const ENDLESS: &str = "--until 1e10";
const STUDY: &str = "run model.toml -q -n 300 --until 3000 --jobs 1 --out study";

impl Desk {
    fn with_earlier_results() -> (Self, BTreeMap<String, Vec<u8>>) {
        let desk = Self::new();
        desk.run(&format!("run model.toml {FILES}")).output();
        let earlier = desk.files(".");
        assert_eq!(earlier.len(), 5);
        (desk, earlier)
    }

    #[track_caller]
    fn assert_study_ends_as_if_undisturbed(&self) {
        let undisturbed = Self::new();
        assert_eq!(self.run(STUDY).output(), undisturbed.run(STUDY).output());
        assert!(self.results("study") == undisturbed.results("study"));
    }
}

#[test]
fn a_full_disk_leaves_earlier_files_as_a_set() {
    let (desk, earlier) = Desk::with_earlier_results();
    // The disk fills as the files are closed, or in the middle of a run that must then stop.
    for length in ["", ENDLESS] {
        desk.run_on_full_disk(4, &format!("run model.toml --seed 2 {FILES} {length}"))
            .assert_fails(1, &["cannot write"]);
        assert!(desk.files(".") == earlier);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_behind_standard_output_is_an_error() {
    for arguments in ["run models/drilling-cell.toml -q", "sample exp --mean 1", "completions zsh"]
    {
        finish(&mut confined("exec >/dev/full", arguments), b"").assert_fails(1, &["No space"]);
    }
}

#[test]
fn a_study_goes_on_after_a_full_disk() {
    let desk = Desk::new();
    desk.run_on_full_disk(100, STUDY).assert_fails(1, &["study"]);
    assert!(desk.results("study").is_empty());
    desk.assert_study_ends_as_if_undisturbed();
}

#[test]
fn a_forced_study_that_fails_leaves_the_earlier_one() {
    let desk = Desk::new();
    let first = desk.run("run model.toml -n 3 --out study");
    let earlier = desk.results("study");
    let forced = "run model.toml -n 3 --seed 2 --out study --force";
    desk.run(&format!("{forced} --set a.time=50-now")).assert_fails(1, &["replication"]);
    assert!(desk.results("study") == earlier);
    assert_eq!(desk.run("merge study").output(), first.output());
    desk.run_on_full_disk(1, forced).assert_fails(1, &["study"]);
    assert!(desk.results("study") == earlier);
}

const SEARCH: &str = "optimize model.toml -q --minimize system.time_mean --out study";

#[test]
fn a_command_that_gets_nowhere_leaves_the_folder_as_it_was() {
    let desk = Desk::new();
    desk.run("run model.toml --out study --trace missing/trace.csv").assert_fails(2, &["missing"]);
    assert!(desk.files("study").is_empty());
    desk.run("run model.toml --seed 2 --out study").output();
    desk.run("run model.toml --out other").output();
    let earlier = desk.files("study");
    for (command, code) in [
        ("run model.toml --out study --trace missing/trace.csv".to_owned(), 2),
        ("merge other --out study --series missing/series.csv".to_owned(), 2),
        (format!("{SEARCH} --vary a.servers=1,2 --require 'a.servers > 5'"), 2),
        (format!("{SEARCH} --vary a.servers=1,2 --set a.time=50-now"), 1),
    ] {
        desk.run(&format!("{command} --force")).assert_fails(code, &[]);
        assert!(desk.files("study") == earlier, "{command}");
    }
}

#[test]
fn nothing_of_a_replaced_study_is_left_to_pass_for_the_new_one() {
    let desk = Desk::new();
    let names = || desk.files("study").into_keys().collect::<Vec<_>>().join(" ");
    let single_run = || desk.run("run model.toml --out study --force").output().to_owned();

    single_run();
    desk.run("merge study --out study --force").output();
    assert!(names().contains("progress.log"));
    desk.run(&format!("{SEARCH} --vary a.servers=1,2 --force")).output();
    assert_eq!(names(), "part-1-of-1.journal report.html run.json stats.csv");

    desk.run("run model.toml -n 2 --out other").output();
    desk.run("merge other --out study --force").output();
    assert_eq!(names(), "replications.csv report.html run.json series.csv stats.csv");

    // Only the first attempt needs `--force`.
    single_run();
    desk.run_on_full_disk(100, &format!("{STUDY} --force")).assert_fails(1, &["study"]);
    desk.assert_study_ends_as_if_undisturbed();
}

#[test]
fn a_failed_run_leaves_earlier_files() {
    let (desk, earlier) = Desk::with_earlier_results();
    desk.run(&format!("run model.toml --set a.time=50-now {FILES}")).assert_fails(1, &["time"]);
    assert!(desk.files(".") == earlier);
}

#[test]
fn a_read_only_folder_is_found_before_the_long_work() {
    const NOBODY: u32 = 65534;
    let desk = Desk::new();
    // Root may write anywhere, so the command then runs as another user, from a copy within reach.
    let is_root = fs::metadata(desk.path()).unwrap().uid() == 0;
    let copy = desk.path().join("flowsim");
    assert!(Command::new("cp").arg(env!("CARGO_BIN_EXE_flowsim")).arg(&copy).status().is_ok());
    let set_mode = |path: &Path, mode| fs::set_permissions(path, Permissions::from_mode(mode));
    set_mode(&desk.path().join("model.toml"), 0o444).unwrap();
    set_mode(&copy, 0o555).unwrap();
    set_mode(desk.path(), 0o555).unwrap();
    let outcomes = ["--entities", "--per-replication", "--series", "--out"].map(|flag| {
        let mut run = Command::new(&copy);
        run.args(["run", "model.toml", "-q", flag, "results"]).args(ENDLESS.split(' '));
        if is_root {
            run.uid(NOBODY).gid(NOBODY);
        }
        desk.finish(run)
    });
    set_mode(desk.path(), 0o755).unwrap();
    for outcome in outcomes {
        outcome.assert_fails(2, &["results", "ermission denied"]);
    }
}

#[test]
fn an_output_that_is_the_model_is_refused_under_any_name() {
    let desk = Desk::new();
    std::os::unix::fs::symlink("model.toml", desk.path().join("link")).unwrap();
    for name in ["model.toml", "./model.toml", "link"] {
        desk.run(&format!("run model.toml --trace {name}")).assert_fails(2, &["input"]);
    }
    assert_eq!(desk.files(".")["model.toml"], MODEL.as_bytes());
}

#[test]
fn a_closed_pipe_ends_the_run_in_silence_if_nothing_else_is_wanted() {
    let desk = Desk::new();
    for flag in ["--trace", "--entities", "--log"] {
        let arguments = format!("run model.toml -q {ENDLESS} {flag} -");
        let mut run = confined("ulimit -t 60", &arguments);
        run.current_dir(desk.path()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = run.spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 100]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(0), &b""[..]));
        assert_eq!(desk.files(".").len(), 1);
    }
}

#[test]
fn a_signal_in_mid_write_is_died_of_and_leaves_nothing_new() {
    let (desk, earlier) = Desk::with_earlier_results();
    for (name, signal) in [("INT", SIGINT), ("TERM", SIGTERM), ("HUP", SIGHUP)] {
        let running = desk.start_writing(&format!("run model.toml {ENDLESS} {FILES}"), ".");
        assert_eq!(running.end_by(name), Some(signal));
        assert!(desk.files(".") == earlier);
    }
}

#[test]
fn ctrl_c_stops_a_loop_of_runs() {
    let desk = Desk::new();
    let mut shell = desk.script(&format!(
        "for until in 1e10 1; do flowsim run model.toml --until $until {FILES}; done"
    ));
    shell.process_group(0);
    let mut running = desk.start(shell, ".");
    // A terminal sends it to the whole group.
    desk.shell(&format!("kill -s INT -- -{}", running.0.id())).output();
    assert!(!running.0.wait().unwrap().success());
    assert_eq!(desk.files(".").len(), 1);
}

#[test]
fn a_study_goes_on_through_signals_that_it_was_told_to_ignore() {
    let desk = Desk::new();
    let mut running = desk.start(confined("trap '' HUP INT", STUDY), "study");
    running.signal("HUP");
    running.signal("INT");
    assert!(running.0.wait().unwrap().success());
}

#[test]
fn kill_9_in_mid_write_leaves_earlier_files_and_the_next_run_tidies_up() {
    let (desk, earlier) = Desk::with_earlier_results();
    desk.start_writing(&format!("run model.toml {ENDLESS} {FILES}"), ".").end_by("KILL");
    assert!(desk.results(".") == earlier);
    desk.run(&format!("run model.toml {FILES}")).output();
    assert!(desk.files(".") == earlier);
}

#[test]
fn a_study_goes_on_after_ctrl_c_kill_9_and_a_torn_record() {
    let desk = Desk::new();
    assert_eq!(desk.start_writing(STUDY, "study").end_by("INT"), Some(SIGINT));
    assert_eq!(desk.start_writing(STUDY, "study").end_by("KILL"), Some(SIGKILL));
    assert!(desk.results("study").is_empty());
    let (name, journal) =
        desk.files("study").into_iter().find(|(name, _)| name.contains("part-")).unwrap();
    fs::write(desk.path().join("study").join(name), &journal[..journal.len() - 7]).unwrap();
    desk.assert_study_ends_as_if_undisturbed();
}

#[test]
fn a_second_command_on_a_study_folder_in_use_is_refused() {
    let desk = Desk::new();
    let mut first = desk.start_writing(STUDY, "study");
    first.signal("STOP");
    for flags in ["", "--seed 2", "--seed 2 --force", "--seed 2 --force --shard 1/2"] {
        desk.run(&format!("{STUDY} {flags}")).assert_fails(2, &["study"]);
    }
    first.signal("CONT");
    assert!(first.0.wait().unwrap().success());
    desk.assert_study_ends_as_if_undisturbed();
}

#[test]
fn shards_that_start_together_all_replace_the_earlier_study() {
    let desk = Desk::new();
    // With the same count, the new journals take the names of the old.
    for (seed, count) in (1..=30).zip([16, 16, 12].into_iter().cycle()) {
        let study = format!("run model.toml -q -n 16 --until 5 --seed {seed}");
        let shard = format!("flowsim {study} --shard {{}}/{count} --out study --force");
        desk.shell(&format!("seq {count} | xargs -P {count} -I {{}} {shard}")).output();
        assert_eq!(desk.files("study").len(), count);
        assert_eq!(desk.run("merge study").output(), desk.run(&study).output());
    }
}
