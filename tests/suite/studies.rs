//! Intervals, comparisons and searches against theory; and results that no way of running can change.

use std::fs;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use crate::support::{Finished, command, flowsim, flowsim_reading, rows, run_text, statistics};

/// M/M/2 at half load.
const QUEUE: &str = "
run = { until = 1100, warmup = 100 }
source.in = { every = { kind = 'exp', mean = 1 }, to = 'desk' }
station.desk = { servers = 2, time = { kind = 'exp', mean = 1 }, to = 'exit' }";
const TIME_IN_SYSTEM: f64 = 4.0 / 3.0;
const SEEDS: f64 = 400.0;

fn sweep(model: &str, flags: &str) -> Finished {
    flowsim_reading(&format!("sweep - --quiet {flags}"), model)
}

fn number(row: &std::collections::HashMap<String, String>, column: &str) -> f64 {
    row[column].parse().unwrap()
}

/// The share of seeds whose interval holds the exact time in system.
fn coverage(flags: &str) -> f64 {
    let rows = rows(sweep(QUEUE, &format!("--vary run.seed=1..{SEEDS} {flags}")).output());
    let intervals: Vec<_> = rows
        .iter()
        .filter(|row| row["element"] == "system" && row["metric"] == "time_mean")
        .collect();
    assert_eq!(intervals.len() as f64, SEEDS);
    let share = intervals
        .iter()
        .filter(|row| (number(row, "ci_low")..=number(row, "ci_high")).contains(&TIME_IN_SYSTEM))
        .count() as f64
        / SEEDS;
    println!("{flags}: {share}");
    share
}

/// 95 % of 400 has a standard error of 1.1 %, and this allows three of those.
#[test]
fn intervals_cover_the_exact_answer_as_often_as_they_say() {
    for flags in ["-n 10", "--batches 20 --until 10100"] {
        assert!((0.917..=0.983).contains(&coverage(flags)), "{flags}");
    }
    assert!(coverage("--precision 3%") >= 0.9);
}

#[test]
fn precision_is_reached_with_few_replications_to_spare() {
    let precise = statistics(QUEUE, "--precision 1% --on desk.utilization --on system.time_mean");
    let mean = precise.mean("system.time_mean");
    let ends = ["ci_low", "ci_high"].map(|end| precise.cell("system.time_mean", end).unwrap());
    let share = (mean - ends[0]).max(ends[1] - mean) / mean;
    assert!((0.009..=0.01).contains(&share), "{share}");
    let capped = statistics(QUEUE, "--precision 0.001 --max-replications 30");
    assert_eq!(capped.cell("system.time_mean", "replications"), Some(30.0));
    assert!(capped.stderr.contains("--max-replications"));
}

/// With four comparisons at a joint 95 %, 200 sweeps should have a false verdict in 10, and this allows 20.
#[test]
fn equal_scenarios_on_different_streams_are_seldom_called_different() {
    let is_fooled = |seed: &u32| {
        let compared = sweep(
            QUEUE,
            &format!(
                "--seed {seed} --until 300 -n 8 -j 1 --vary desk.time.key=a,b,c,d,e --compare system.time_mean"
            ),
        );
        rows(compared.output()).iter().any(|row| row["verdict"] != "unclear")
    };
    let fooled = (1..=200).filter(is_fooled).count();
    assert!((1..=20).contains(&fooled), "{fooled}");
}

#[test]
fn batches_give_the_counts_and_maxima_of_the_whole_run() {
    let (whole, batched) = (statistics(QUEUE, ""), statistics(QUEUE, "--batches 7"));
    let paths = [
        "system.arrived",
        "desk.completed",
        "system.wip_max",
        "system.wip_mean",
        "system.inside",
        "desk.utilization",
    ];
    batched.assert_exactly(&paths.map(|path| (path, whole.mean(path))));
    assert_eq!(batched.cell("system.wip_max", "ci_low"), None);
}

#[test]
fn an_automatic_warmup_drops_a_known_transient_or_says_there_is_none() {
    // A backlog of 200 at a net rate of 1 is gone by about time 200, and the warm-up is twice that.
    let backlog = format!("{QUEUE}\nsource.backlog = {{ times = [0], batch = 200, to = 'desk' }}");
    let settled = statistics(&backlog, "--warmup auto --until 2000 -n 40");
    let warmup: f64 = settled
        .stderr
        .split("the warm-up is ")
        .nth(1)
        .unwrap()
        .split(',')
        .next()
        .unwrap()
        .parse()
        .unwrap();
    assert!((360.0..=800.0).contains(&warmup), "{warmup}");
    settled.assert_agrees("system.time_mean", TIME_IN_SYSTEM, 0.0);
    assert!(
        statistics(&backlog, "--warmup 0 --until 2000 -n 40")
            .stderr
            .contains("warm-up is too short")
    );
    assert!(
        statistics(QUEUE, "--warmup auto --set desk.time.mean=2.5")
            .stderr
            .contains("never settles")
    );
}

#[test]
fn a_sweep_checks_every_scenario_first_and_survives_one_that_fails() {
    let refused = sweep(QUEUE, "--vary desk.servers=2,0");
    refused.assert_fails(2, &["desk.servers=0"]);
    assert_eq!(refused.stdout, "");
    let partly = sweep(QUEUE, "--vary 'desk.time=1,500 - now,0.5' -n 3");
    partly.assert_fails(1, &["scenario `desk.time=500 - now`", "replication 1"]);
    let mut finished: Vec<_> =
        rows(&partly.stdout).into_iter().map(|row| row["desk.time"].clone()).collect();
    finished.dedup();
    assert_eq!(finished, ["1", "0.5"]);
}

#[test]
fn a_grid_and_a_design_table_give_the_same_scenarios() {
    let folder = tempfile::tempdir().unwrap();
    let design = folder.path().join("design.csv");
    fs::write(&design, "\u{feff}Our trials\r\n\r\nDesk.Servers;desk.time.mean\r\n2;0,5\r\n2;0,75\r\n3;0,5\r\n3;0,75\r\n").unwrap();
    let grid = sweep(QUEUE, "--vary desk.servers=2..3 --vary desk.time.mean=0.5..0.75:0.25");
    assert!(
        grid.output().starts_with("scenario,desk.servers,desk.time.mean,element,type,metric,mean,")
    );
    assert_eq!(sweep(QUEUE, &format!("--design '{}'", design.display())).output(), grid.output());
}

#[test]
fn one_replication_alone_is_the_one_among_the_others() {
    let third = |text: &str| {
        text.lines().filter(|line| line.starts_with("3,")).map(String::from).collect::<Vec<_>>()
    };
    let among = third(run_text(QUEUE, "-n 4 --per-replication -").output());
    assert!(!among.is_empty());
    assert_eq!(third(run_text(QUEUE, "--replication 3 --per-replication -").output()), among);
}

#[test]
fn a_series_and_levels_match_a_hand_timeline() {
    // Two jobs of 3 at time 0 and one server: two inside until 3, one until 6.
    let model = "run.until = 8\nsource.in = { times = [0, 0], to = 'a' }\nstation.a = { time = 3, to = 'exit' }";
    let series = rows(run_text(model, "--series - --every 4").output());
    let line = |metric: &str| {
        series
            .iter()
            .filter(|row| row["element"] == "a" && row["metric"] == metric)
            .map(|row| row["mean"].as_str())
            .collect::<Vec<_>>()
    };
    let expected = [["0.75", "0"], ["1.75", "0.5"], ["1", "0.5"], ["1.5", ""], ["0.25", "0.25"]];
    assert_eq!(["queue", "wip", "utilization", "wait", "throughput"].map(line), expected);
    assert!(run_text(model, "--levels - --warmup 4").output().ends_with("a,0,0.5\na,1,0.5\n"));
}

#[test]
fn asking_for_outputs_never_changes_the_statistics() {
    let folder = tempfile::tempdir().unwrap();
    let flags = ["log", "trace", "entities", "series", "levels", "per-replication", "out"]
        .map(|flag| format!("--{flag} '{}/{flag}'", folder.path().display()));
    for model in ["drilling-cell", "machining-cell"] {
        let run = |flags: &str| {
            flowsim(&format!("run models/{model}.toml -n 3 --until 5000 --warmup 100 {flags}"))
        };
        assert_eq!(run(&(flags.join(" ") + " --force")).output(), run("").output());
    }
}

const STUDY: &str =
    "sweep models/drilling-cell.toml --vary buffer=0..2 -n 150 --until 3000 --quiet";

fn results_in(folder: &Path) -> Vec<Vec<u8>> {
    ["stats.csv", "replications.csv", "series.csv", "run.json"]
        .map(|name| fs::read(folder.join(name)).unwrap())
        .to_vec()
}

#[test]
fn threads_and_shards_do_not_change_a_byte() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name: &str| format!("'{}'", folder.path().join(name).display());
    let whole = flowsim(&format!("{STUDY} --jobs 1 --out {}", at("whole")));
    assert_eq!(flowsim(&format!("{STUDY} --jobs 7")).output(), whole.output());
    for (shard, name) in [("1/3", "a"), ("2/3", "a"), ("3/3", "b"), ("3/3", "c")] {
        flowsim(&format!("{STUDY} --shard {shard} --out {}", at(name))).output();
    }
    assert_eq!(
        flowsim(&format!("merge {} {} --out {}", at("b"), at("a"), at("merged"))).output(),
        whole.output()
    );
    assert!(results_in(&folder.path().join("merged")) == results_in(&folder.path().join("whole")));

    flowsim(&format!("merge {}", at("a"))).assert_fails(2, &["missing", "3/3"]);
    flowsim(&format!("merge {} {} {}", at("a"), at("b"), at("c")))
        .assert_fails(2, &["part 3 is repeated"]);
    flowsim(&format!("{STUDY} --seed 9 --shard 3/3 --out {}", at("c")))
        .assert_fails(2, &["different study", "--force"]);
    flowsim(&format!("{STUDY} --seed 9 --shard 3/3 --out {} --force", at("c"))).output();
    flowsim(&format!("merge {} {}", at("a"), at("c"))).assert_fails(2, &["another study"]);
}

#[test]
fn a_study_goes_on_after_being_killed_at_any_moment() {
    let folder = tempfile::tempdir().unwrap();
    let [whole, killed] = ["whole", "killed"].map(|name| folder.path().join(name));
    let expected = flowsim(&format!("{STUDY} --out '{}'", whole.display()));
    let again = format!("{STUDY} --out '{}'", killed.display());
    for milliseconds in [0, 3, 7, 12, 19, 31, 47] {
        let mut child =
            command(&again).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(milliseconds));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    assert_eq!(flowsim(&again).output(), expected.output());
    assert!(results_in(&killed) == results_in(&whole));

    // However the timing fell, a journal that is cut anywhere is mended too.
    let journal = killed.join("part-1-of-1.journal");
    let bytes = fs::read(&journal).unwrap();
    for length in [0, 20, 400, bytes.len() / 2, bytes.len() - 1] {
        fs::write(&journal, &bytes[..length]).unwrap();
        assert_eq!(flowsim(&again).output(), expected.output());
        assert!(fs::read(&journal).unwrap() == bytes, "cut at {length}");
    }
}

#[test]
fn slurm_is_asked_for_by_name_when_it_is_missing() {
    let folder = tempfile::tempdir().unwrap();
    let mut submit =
        command(&format!("{STUDY} --slurm 2 --out '{}/study'", folder.path().display()));
    crate::support::finish(submit.env("PATH", folder.path()), b"")
        .assert_fails(2, &["`sbatch`", "--shard"]);
    assert!(!folder.path().join("study").exists());
}

#[test]
fn slurm_refuses_a_design_that_its_nodes_could_not_read() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().display();
    let mut submit = command(&format!("{STUDY} --design - --slurm 2 --out '{out}'"));
    crate::support::finish(submit.env("PATH", folder.path()), b"drill.servers\n1\n2\n")
        .assert_fails(2, &["nodes can read"]);
}

#[test]
fn optimize_finds_erlangs_14_agents_and_can_resume() {
    let folder = tempfile::tempdir().unwrap();
    let search = |range: &str| {
        format!(
            "optimize models/erlang-c.toml --until 30h --vary agents={range} --minimize agents --require 'desk.service_level >= 0.8' --max-replications 80"
        )
    };
    let kept = format!("{} --out '{}'", search("5..30"), folder.path().display());
    let found = flowsim(&kept);
    assert_eq!(rows(found.output())[0]["agents"], "14");

    let journal = folder.path().join("part-1-of-1.journal");
    let bytes = fs::read(&journal).unwrap();
    fs::write(&journal, &bytes[..bytes.len() * 2 / 3]).unwrap();
    assert_eq!(flowsim(&(kept + " --jobs 1")).output(), found.output());
    flowsim(&search("5..11")).assert_fails(1, &["no candidate meets"]);
}

#[test]
fn optimize_walks_to_a_known_optimum_in_a_space_too_large_to_list() {
    // A line's time is 1/a + 4/b + 9/c, and for a + b + c ≤ 60 that is least at 10, 20, 30.
    let model = "
        params = { a = 1, b = 1, c = 1 }
        source.in = { times = [0], batch = 50, to = 'x' }
        delay.x = { time = { kind = 'exp', mean = '1 / a + 4 / b + 9 / c' }, to = 'exit' }";
    let flags = "--vary a=1..100 --vary b=1..100 --vary c=1..100 --require 'a + b + c <= 60' --minimize system.time_mean";
    let found = rows(flowsim_reading(&format!("optimize - {flags}"), model).output());
    assert_eq!(["a", "b", "c"].map(|name| found[0][name].as_str()), ["10", "20", "30"]);
}

#[test]
fn an_odd_number_of_days_is_not_taken_for_a_short_warmup() {
    // All the work is in the mornings, so the first half of five days holds three and the second two.
    let mornings = "
        source.s = { schedule = { block = 12, rates = [5, 0], per = 1, repeat = true }, to = 'a' }
        delay.a = { time = 0.5, to = 'exit' }";
    assert!(!statistics(mornings, "--until 120 -n 50").stderr.contains("warm-up"));
}

#[test]
fn a_folder_never_answers_for_runs_that_would_differ() {
    let folder = tempfile::tempdir().unwrap();
    let out = |name: &str| format!("--out '{}'", folder.path().join(name).display());
    // One server cannot keep up, so the limit fails that scenario alone.
    let grid = format!("--vary desk.servers=1,3 --set desk.time.mean=1.5 {}", out("limited"));
    sweep(QUEUE, &format!("{grid} --max-entities 100")).assert_fails(1, &["desk.servers=1"]);
    sweep(QUEUE, &format!("{grid} --force")).output();

    // A sweep keeps no times in system, which a run's report needs.
    sweep(QUEUE, &out("lone")).output();
    run_text(QUEUE, &out("lone")).assert_fails(2, &["different study"]);
}

#[test]
fn optimize_takes_the_base_scenario_and_a_middle_that_is_ruled_out() {
    let model = "
        params = { low = 1, high = 9 }
        source.in = { times = [0], to = 'x' }
        delay.x = { time = { kind = 'uniform', min = 'low', max = 'high' }, to = 'exit' }";
    let flags =
        "--scenario base --vary low=1..9 --vary high=2..4 --require 'low < high' --maximize low";
    let found = rows(flowsim_reading(&format!("optimize - {flags}"), model).output());
    assert_eq!([&found[0]["low"], &found[0]["high"]], ["3", "4"]);
}

#[test]
fn settings_keep_their_digits_and_a_column_of_their_own() {
    let model = "
        params.replications = 1
        source.in = { times = [0], to = 'x' }
        delay.x = { time = 'replications', set.scenario = 1, to = 'exit' }";
    let vary = "--vary replications=1000.25,1000.5";
    let search = format!("optimize - {vary} --minimize system.time_mean --format table");
    let found = flowsim_reading(&search, model);
    assert!(found.output().starts_with("params.replications ") && found.stdout.contains("1000.25"));
    assert!(sweep(model, &format!("{vary} --summary")).output().contains("1000.25"));
    let entities = rows(sweep(model, &format!("{vary} --entities -")).output());
    assert_eq!(entities[0]["scenario"], "replications=1000.25");
}

#[test]
fn a_sweep_of_nothing_says_what_to_add() {
    let bare = sweep(QUEUE, "");
    assert_eq!(rows(bare.output())[0]["scenario"], "base");
    assert!(["--vary", "--design", "[scenario."].iter().all(|cure| bare.stderr.contains(cure)));
    for flags in ["--scenario base", "--vary desk.servers=2"] {
        assert!(!sweep(QUEUE, flags).stderr.contains("nothing is varied"), "{flags}");
    }
}
