use std::io::{BufRead, BufReader};
use std::process::Stdio;

use flowsim::simd::InstructionSet;
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::support::{command, finish, flowsim};

fn sha256(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn streams_match_the_javascript_generator_on_every_instruction_set() {
    let entries: Vec<Value> = serde_json::from_str(include_str!("../golden/streams.json")).unwrap();
    assert_eq!(entries.len(), 23);
    for set in InstructionSet::available() {
        for entry in &entries {
            let mut sample = command(&format!(
                "sample -n {} --replication {}",
                entry["n"], entry["replication"]
            ));
            sample.env("FLOWSIM_SIMD", set.name);
            sample.args([
                "--seed",
                entry["seed"].as_str().unwrap(),
                "--key",
                entry["key"].as_str().unwrap(),
            ]);
            for (name, value) in entry["distribution"].as_object().unwrap() {
                sample.arg(value.as_str().map_or(format!("--{name}={value}"), String::from));
            }
            assert_eq!(
                sha256(finish(&mut sample, b"").output()),
                entry["sha256"],
                "{}: {entry}",
                set.name
            );
        }
    }
}

/// These hashes are of flowsim's own output: they keep the algorithms from changing, and the tests
/// in `distributions` show that the algorithms are right.
#[test]
fn the_further_distributions_are_pinned_on_every_instruction_set() {
    let pins = include_str!("../golden/pinned-streams.txt");
    assert_eq!(pins.lines().count(), 15);
    for set in InstructionSet::available() {
        for (hash, arguments) in pins.lines().map(|line| line.split_once(' ').unwrap()) {
            let mut sample = command(&format!("sample {arguments} -n 20000"));
            let drawn = finish(sample.env("FLOWSIM_SIMD", set.name), b"");
            assert_eq!(sha256(drawn.output()), hash, "{}: {arguments}", set.name);
        }
    }
}

#[test]
fn a_closed_pipe_ends_the_program_in_silence() {
    let mut sample = command("sample exp --mean 5 -n 1000000000000");
    let mut child = sample.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let rest = child.wait_with_output().unwrap();
    assert_eq!(first, "15.586058034425012");
    assert_eq!((rest.status.code(), rest.stderr), (Some(0), vec![]));
}

#[test]
fn the_seed_is_used_as_typed() {
    assert_ne!(
        flowsim("sample exp --mean 1 --seed 007").output(),
        flowsim("sample exp --mean 1 --seed 7").output()
    );
}

#[test]
fn a_summary_and_a_plot_match_a_hand_count() {
    let described = flowsim("sample sequence --values 1,1,2,4 -n 4 --summary --plot");
    for line in
        ["count,4,", "mean,2,2", "p50,1,", "max,4,", "3 │ 0", &format!("2 │{} 1", "█".repeat(25))]
    {
        assert!(
            described.output().lines().any(|printed| printed == line),
            "{line}\n{}",
            described.stdout
        );
    }
}

#[test]
fn a_normal_near_zero_shows_both_means() {
    // 1 + 3·φ(1/3) ÷ Φ(1/3) = 2.7955
    let described = flowsim("sample normal --mean 1 --sd 3 --summary");
    assert!(described.output().contains(",2.795") && described.stdout.contains("stated_mean,,1"));
}

#[test]
fn bad_parameters_are_refused_with_the_fix() {
    for (arguments, phrase) in [
        ("exp", "`--mean` is missing"),
        ("exp --mean 0", "must be above 0"),
        ("exp --mean nan", "`--mean` must be"),
        ("exp --mean 1 --sd 2", "`--sd` has no effect"),
        ("expo --mean 1", "exp"),
        ("erlang --mean 1 --k 2.5", "whole number from 1 to 100"),
        ("tri --min 1 --mode 9 --max 5", "at least `mode`"),
        ("discrete --values 1,2 --weights 1", "has 1 entries"),
    ] {
        flowsim(&format!("sample {arguments}")).assert_fails(2, &[phrase]);
    }
}
