//! Outputs that go to a descriptor or a pipe lose nothing, and cost no other output.

use crate::desk::{Desk, MODEL};

const SEARCH: &str = "optimize model.toml -q --vary a.servers=1,2 --minimize system.time_mean -n 2 --max-replications 2";

/// Makes descriptor 9 a pipe whose reader has gone already.
const CLOSED: &str = "mkfifo pipe; exec 8<>pipe 9>pipe 8<&-; rm pipe";

/// Each output flag, after a command that has it.
fn commands(desk: &Desk) -> Vec<(&'static str, &'static str)> {
    desk.write("times.csv", (1..40).map(|n| format!("{}\n", n * n % 17 + 1)).collect::<String>());
    desk.run("run model.toml -q -n 2 --out study").output();
    let of_run = ["trace", "entities", "log", "levels", "series", "per-replication", "report"];
    let others =
        [("merge study", "per-replication"), (SEARCH, "report"), ("fit times.csv", "report")];
    of_run.map(|flag| ("run model.toml -q", flag)).into_iter().chain(others).collect()
}

#[test]
fn every_output_is_added_to_a_redirected_standard_output() {
    let desk = Desk::new();
    for (command, flag) in commands(&desk) {
        let results = desk.run(&format!("{command} --{flag} alone"));
        desk.shell(&format!("echo keep > f; flowsim {command} --{flag} /dev/stdout >> f")).output();
        let expected = format!("keep\n{}{}", desk.read("alone"), results.output());
        assert!(desk.read("f") == expected, "{command} --{flag}");
    }
}

#[test]
fn a_descriptor_is_written_in_its_place_under_any_name() {
    let desk = Desk::new();
    let run = "flowsim run model.toml -q --until 3 --trace";
    let statistics =
        desk.shell(&format!("{run} alone; ln -s /dev/fd fds; ln -s fds/1 a; ln -s a b"));
    let (trace, statistics) = (desk.read("alone"), statistics.output());
    for name in ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "/proc/thread-self/fd/1", "b", "f"]
    {
        desk.shell(&format!("{{ echo before; {run} {name}; echo after; }} > f")).output();
        assert_eq!(desk.read("f"), format!("before\n{trace}{statistics}after\n"), "{name}");
    }
    for (name, number) in [("/dev/stderr", 2), ("f", 2), ("/dev/fd/7", 7), ("/proc/$$/fd/7", 7)] {
        desk.shell(&format!("echo keep > f; exec {number}>> f; {run} {name}; true")).output();
        assert!(desk.read("f").starts_with(&format!("keep\n{trace}")), "{name}");
    }
}

#[test]
fn a_descriptor_that_would_harm_something_is_refused() {
    let desk = Desk::new();
    desk.write("f", "keep");
    for (arguments, phrase) in [
        ("model.toml --trace /dev/stdout >> model.toml", "input"),
        ("- --trace model.toml < model.toml", "input"),
        ("model.toml --trace /dev/stdout --entities - >> f", "two outputs"),
        ("model.toml --trace /dev/fd/7 --entities f 7>> f", "two outputs"),
        ("model.toml --trace /dev/stdin < f", "not open for writing"),
        ("model.toml --trace /dev/fd/3 3>&-", "not open for writing"),
        ("model.toml --out . --force >> run.json", "redirect"),
    ] {
        desk.shell(&format!("flowsim run {arguments}")).assert_fails(2, &[phrase]);
        assert_eq!([desk.read("f"), desk.read("model.toml")], ["keep", MODEL]);
    }
    desk.shell("flowsim run model.toml --trace /dev/null --log /dev/null --levels - >/dev/null")
        .output();
}

#[test]
fn a_link_to_a_file_yet_to_be_made_stays_a_link() {
    let desk = Desk::new();
    desk.shell("ln -s real link; flowsim run model.toml --trace link; test -L link -a -s real")
        .output();
}

#[test]
fn files_are_written_whole_though_a_pipe_has_closed() {
    let desk = Desk::new();
    let streamed = ["--trace -", "--log /dev/stdout", "--entities -", "--series -"];
    let beside = streamed.map(|flag| (format!("run model.toml -q --until 3000 {flag}"), "report"));
    let plain = commands(&desk).into_iter().map(|(command, flag)| (command.to_owned(), flag));
    for (command, flag) in plain.chain(beside) {
        desk.run(&format!("{command} --{flag} expected")).output();
        desk.shell(&format!("{CLOSED}; rm -f f; flowsim {command} --{flag} f >&9 2>&9")).output();
        assert!(desk.read("f") == desk.read("expected"), "{command} --{flag}");
    }
    for command in ["run model.toml --trace -", SEARCH] {
        desk.shell(&format!("{CLOSED}; rm -r study; flowsim {command} --out study >&9")).output();
        assert!(!desk.read("study/stats.csv").is_empty());
    }
}

#[test]
fn results_are_printed_though_another_pipe_has_closed() {
    let desk = Desk::new();
    commands(&desk);
    for command in ["run model.toml --trace /dev/fd/9", "check model.toml", "fit times.csv --plot"]
    {
        let expected = desk.shell(&format!("flowsim {command} 9>/dev/null"));
        let closed = desk.shell(&format!("{CLOSED}; flowsim {command} 2>&9"));
        assert_eq!(closed.output(), expected.output());
    }
}

#[test]
fn a_closed_pipe_does_not_hide_a_failure() {
    let desk = Desk::new();
    desk.shell(&format!("{CLOSED}; flowsim sweep model.toml --vary a.time=0.5,50-now >&9"))
        .assert_fails(1, &["50-now"]);
    desk.shell(&format!("{CLOSED}; flowsim {SEARCH} --require 'system.time_mean < 0' >&9"))
        .assert_fails(1, &["no candidate"]);
}
