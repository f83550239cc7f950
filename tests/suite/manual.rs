//! The manual's examples, and the files that must keep up with the program.
//!
//! `TRYCMD=overwrite cargo test manual` rewrites the examples' output.

use std::fs;
use std::path::Path;

use flowsim::load::grammar::{MODEL, Section, Shape};

use crate::support::{flowsim, flowsim_reading};

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

#[test]
fn the_examples_print_what_the_manual_shows() {
    trycmd::TestCases::new().case("README.md").case("docs/*.md");
}

#[test]
fn the_readmes_model_is_the_one_that_it_runs() {
    assert!(read("README.md").contains(&format!("```toml\n{}```", read("models/two-clerks.toml"))));
}

#[test]
fn the_reference_has_every_key() {
    fn check(shape: &Shape, page: &str) {
        match shape {
            Shape::Table(section) => check_section(section, page),
            Shape::List(inner) | Shape::Map(inner) => check(inner, page),
            Shape::Either(shapes) => shapes.iter().for_each(|shape| check(shape, page)),
            _ => {}
        }
    }
    fn check_section(section: &Section, page: &str) {
        for key in section.keys() {
            let mut code = page
                .split('`')
                .skip(1)
                .step_by(2)
                .flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && c != '_'));
            assert!(
                code.any(|word| word == key.name),
                "docs/model.md lacks `{}` of {}",
                key.name,
                section.name
            );
            check(&key.shape, page);
        }
    }
    check_section(&MODEL, &read("docs/model.md").split("```").step_by(2).collect::<String>());
}

#[test]
fn the_completions_are_current() {
    for (shell, file) in [
        ("bash", "flowsim.bash"),
        ("zsh", "_flowsim"),
        ("fish", "flowsim.fish"),
        ("powershell", "_flowsim.ps1"),
    ] {
        let is_current = flowsim(&format!("completions {shell}")).output()
            == read(&format!("completions/{file}"));
        assert!(is_current, "run: flowsim completions {shell} > completions/{file}");
    }
}

#[test]
fn every_command_has_an_example_and_a_place_in_the_manual_page() {
    let (help, man) = (flowsim("--help").stdout, flowsim("man").stdout);
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|&name| !["", "help"].contains(&name))
        .collect();
    assert_eq!(commands.len(), 12);
    for command in commands {
        assert!(flowsim(&format!("{command} --help")).output().contains("Example"), "{command}");
        assert!(man.contains(&format!("FLOWSIM {}", command.to_uppercase())), "{command}");
    }
}

#[test]
fn new_prints_every_model_and_each_runs_on_its_own() {
    let listed = flowsim("new --list").stdout;
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/models"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    for name in files.filter_map(|file| file.strip_suffix(".toml").map(String::from)) {
        assert!(listed.lines().any(|line| line.starts_with(&format!("{name} "))), "{name}");
        let printed =
            flowsim_reading("run - -n 1 --quiet", flowsim(&format!("new {name}")).output());
        assert_eq!(
            printed.output(),
            flowsim(&format!("run models/{name}.toml -n 1 --quiet")).output()
        );
    }
}

#[test]
fn an_unknown_flag_is_not_taken_for_a_value() {
    for (arguments, advice) in
        [("run --zzz", "--help"), ("check --zzz", "--help"), ("run --sede 1", "'--seed'")]
    {
        let refused = flowsim(&format!("{arguments} models/starter.toml"));
        refused.assert_fails(2, &["unexpected argument", advice]);
        assert!(!refused.stderr.contains("as a value"), "{}", refused.stderr);
    }
}
