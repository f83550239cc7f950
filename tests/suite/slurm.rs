//! What `sbatch` is asked for. `.ci/slurm` tries a real one.

use crate::desk::Desk;
use crate::support::Finished;

/// Keeps each call's words and script, and answers as `man sbatch` says.
const SBATCH: &str = r#"#!/bin/sh
[ "$1" = --version ] && exit
[ -e call-1 ] && id=2 || id=1
echo "$@" $(env | grep ^SBATCH_) > call-$id
cat > script-$id
case " $* " in *" --test-only "* | *" --test "*) exit $FAILS ;; *" -Q "*) exit ;; esac
[ "$REFUSES" = $id ] && exit 1
echo "10$id$CLUSTER"
[ $id = 1 ] || exit $FAILS
"#;

fn submit(variables: &str, options: &str) -> (Desk, Finished) {
    let desk = Desk::new();
    desk.write("sbatch", SBATCH);
    let finished = desk.shell(&format!(
        "chmod +x sbatch; PATH=$PWD:$PATH FAILS=0 {variables} flowsim run model.toml -n 4 --slurm 4 --out study -- {options}"
    ));
    (desk, finished)
}

/// The words for the parts and for the merge, less those that every call has.
#[track_caller]
fn calls(variables: &str, options: &str) -> [String; 2] {
    let (desk, finished) = submit(variables, options);
    finished.output();
    ["call-1", "call-2"].map(|call| {
        let is_usual = |word: &str| {
            ["--parsable", "--job-name=flowsim", "--output=/"]
                .iter()
                .any(|usual| word.starts_with(usual))
        };
        desk.read(call)
            .split_whitespace()
            .filter(|word| !is_usual(word))
            .collect::<Vec<_>>()
            .join(" ")
    })
}

const FOLLOWS: &str = "--dependency=afterany:101";

#[test]
fn the_limit_on_an_array_is_kept_and_the_merge_is_one_job() {
    let spellings = [
        "--array=1-4%1",
        "--array 1-4%1",
        "--arr=1,2-4%1",
        "-a 1-3:2,2,4%1",
        "-a1-4%1",
        "-a 1-4%3 -a %1",
        "-Qa 1-4%1",
    ];
    for options in spellings {
        assert_eq!(calls("", options), ["--array=1-4%1", FOLLOWS], "{options}");
    }
    let variable = "SBATCH_ARRAY_INX=1-4%2";
    assert_eq!(calls(variable, ""), [&format!("--array=1-4%2 {variable}"), FOLLOWS]);
}

#[test]
fn other_options_and_their_values_go_to_both_jobs() {
    for options in [
        "--comment -a1 -J --wait",
        "-pa --exclusive --nice -k --time 5",
        "--site-option 3 --wait-all-nodes 1",
    ] {
        assert_eq!(
            calls("", options),
            [format!("{options} --array=1-4"), format!("{options} {FOLLOWS}")]
        );
    }
    assert_eq!(calls("", "-H -d afterok:7"), ["-H -d afterok:7 --array=1-4", FOLLOWS]);
    let (desk, _) = submit("SBATCH_JOB_NAME=mine SBATCH_OUTPUT=log", "");
    assert!(desk.read("call-1").starts_with("--parsable --array=1-4 "));
}

#[test]
fn options_that_would_not_run_the_study_are_refused_before_anything_is_made() {
    for (options, phrase) in [
        ("--array=0-3", "1 to 4"),
        ("-a 1-2%1", "1 to 4"),
        ("-a 1-99999999999", "1 to 4"),
        ("-a 1-4:0", "1 to 4"),
        ("--array", "needs a value"),
        ("--wrap true", "--wrap"),
        ("--exclusive user", "`user` is not an option"),
    ] {
        let (desk, finished) = submit("", options);
        finished.assert_fails(2, &[phrase]);
        assert!(!desk.path().join("study").exists() && !desk.path().join("call-1").exists());
    }
}

#[test]
fn the_merge_goes_to_the_cluster_that_took_the_parts() {
    for options in ["-M a,b", "-Ma,b", "--clusters=a,b", "--cluster all", ""] {
        let [parts, merge] = calls("CLUSTER=';b'", options);
        assert!(parts.starts_with(options));
        assert_eq!(merge, format!("--clusters=b {FOLLOWS}"));
    }
}

#[test]
fn only_the_merge_is_waited_for_and_its_failure_is_ours() {
    for option in ["--wait", "-W"] {
        assert_eq!(calls("", option), ["--array=1-4".to_owned(), format!("{option} {FOLLOWS}")]);
    }
    assert_eq!(calls("SBATCH_WAIT=1", ""), ["--array=1-4", &format!("{FOLLOWS} SBATCH_WAIT=1")]);
    submit("FAILS=2", "--wait").1.assert_fails(1, &["job 102, which failed"]);
}

#[test]
fn a_test_submits_nothing_and_makes_no_folder() {
    for option in ["--test-only", "--test"] {
        let (desk, finished) = submit("", option);
        finished.assert_fails(0, &["nothing was submitted"]);
        assert!(!desk.path().join("study").exists());
    }
    submit("FAILS=1", "--test-only").1.assert_fails(1, &["would not accept"]);
}

#[test]
fn a_refusal_says_what_was_submitted() {
    let (desk, finished) = submit("REFUSES=1", "");
    finished.assert_fails(1, &["did not accept"]);
    assert!(desk.files("study").is_empty());
    submit("REFUSES=2", "").1.assert_fails(1, &["job 101", "flowsim merge"]);
}

#[test]
fn a_part_uses_every_cpu_that_it_was_given() {
    let (desk, _) = submit("", "--exclusive");
    desk.write("script-1", desk.read("script-1").replace("\nexec ", "\necho "));
    let part = desk.shell("SLURM_CPUS_ON_NODE=4 SLURM_ARRAY_TASK_ID=3 sh script-1");
    assert!(part.output().ends_with("--jobs 4 --shard 3/4\n"));
}
