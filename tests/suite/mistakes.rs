//! Mistakes in a model are refused with exit code 2, the place underlined, and the likely fix.

use crate::support::{flowsim, run_text};

/// The text above each run of carets.
fn underlined(report: &str) -> Vec<String> {
    let lines: Vec<&str> = report.lines().collect();
    let marked = |pair: &[&str]| -> String {
        let columns = pair[0].chars().zip(pair[1].chars());
        columns.filter(|&(_, mark)| mark == '^').map(|(letter, _)| letter).collect()
    };
    lines.windows(2).map(marked).filter(|text| !text.is_empty()).collect()
}

/// Each case is what differs in the model, the text that must be underlined, and words of the cure.
#[track_caller]
fn assert_refused(model: impl Fn(&str) -> String, cases: &[(&str, &str, &str)]) {
    let mut misses = Vec::new();
    for &(mistake, place, cure) in cases {
        let finished = run_text(&model(mistake), "");
        let report = &finished.stderr;
        let is_right = finished.code == Some(2)
            && finished.stdout.is_empty()
            && underlined(report).iter().any(|text| text.contains(place))
            && report.contains("help:")
            && report.contains(cure);
        if !is_right {
            misses.push(format!("{mistake}: wanted `{place}` and `{cure}`, got\n{report}"));
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

const SOURCE: &str = "source.parts = { times = [0], to = 'drill' }";

fn with_lines(lines: &str) -> String {
    format!("{SOURCE}\n[station.drill]\ntime = 1\nto = 'exit'\n{lines}")
}

fn with_time(time: &str) -> String {
    format!("{SOURCE}\n[station.drill]\ntime = {time}\nto = 'exit'")
}

fn with_source(keys: &str) -> String {
    format!(
        "run.until = 9\n[source.parts]\n{keys}\nto = 'belt'\n[delay.belt]\ntime = 1\nto = 'exit'"
    )
}

#[test]
fn unknown_keys() {
    assert_refused(
        with_lines,
        &[
            ("sevrers = 2", "sevrers", "did you mean `servers`?"),
            ("Queue = 2", "Queue", "`queue`"),
            ("breakdown = { uptime = 5, repiar = 1 }", "repiar", "`repair`"),
            ("[run]\nuntill = 5", "untill", "`until`"),
            ("[staton.lathe]", "staton", "`station`"),
        ],
    );
}

#[test]
fn names_that_are_undefined_taken_or_reserved() {
    assert_refused(
        with_lines,
        &[
            ("queue = 0\noverflow = 'exti'", "exti", "`exit`"),
            ("queue = 'bufer'\n[params]\nbuffer = 1", "bufer", "`buffer`"),
            ("needs = 'fiter'\n[resource.fitter]", "fiter", "`fitter`"),
            ("calendar = 'day'", "day", "[calendar.day]"),
            ("set = { size = 1, x = '2 * szie' }", "szie", "`size`"),
            ("[measure.m]\nfinal = 'system.wip_men'", "wip_men", "`system.wip_mean`"),
            ("[sink.drill]", "drill", "another name"),
            ("[sink.system]", "system", "reserved"),
        ],
    );
}

#[test]
fn keys_that_could_have_no_effect() {
    assert_refused(
        with_lines,
        &[
            ("overflow = 'exit'", "overflow", "`queue`"),
            ("renege_to = 'exit'", "renege_to", "`patience`"),
            ("at_close = 'suspend'", "at_close", "`calendar`"),
            ("breakdown = { uptime = 5, repair = 1, priority = 1 }", "priority", "`needs`"),
            ("[params]\nspare = 1", "spare", "remove"),
            ("[resource.fitter]", "fitter", "needs"),
            ("[station.lathe]\ntime = 1\nto = 'exit'", "lathe", "remove"),
        ],
    );
}

#[test]
fn keys_that_have_no_effect_for_want_of_something_elsewhere() {
    assert_refused(
        with_lines,
        &[
            ("preempt = 'resume'", "preempt", "priority"),
            ("order = 'setup_time'", "setup_time", "`setup`"),
            ("[run]\nstart = 'Tue 06:00'", "start", "calendar"),
        ],
    );
}

#[test]
fn values_out_of_range() {
    assert_refused(
        with_lines,
        &[
            ("servers = 1.5", "1.5", "whole number"),
            ("queue = -1", "-1", "0 or more"),
            ("servers = 'now'", "now", "params"),
            ("preempt = 'yes'", "yes", "`resume`"),
            ("queue = 0\noverflow = { chance = { exit = 0.9 } }", "0.9", "sum to 0.9"),
            ("[run]\nuntil = 5\nwarmup = 7", "7", "`until`"),
        ],
    );
}

#[test]
fn bad_times() {
    assert_refused(
        with_time,
        &[
            ("-1", "-1", "0 or more"),
            ("inf", "inf", "finite"),
            ("'5min'", "5min", "time_unit"),
            ("5min", "5min", "quotes"),
            ("'exp(5)'", "exp", "kind = \"exp\""),
            ("{ kind = 'expo', mean = 5 }", "expo", "`exp`"),
            ("{ kind = 'exp', rate = 5 }", "rate", "mean"),
            ("{ kind = 'tri', min = 3, mode = 1, max = 5 }", "1", "`min`"),
            ("'step_time'", "step_time", "`order`"),
            ("'p'\nset = { x = { kind = 'normal', mean = 1, sd = 1 } }", "normal", "negative"),
        ],
    );
}

#[test]
fn requests_that_can_never_be_met() {
    assert_refused(
        with_lines,
        &[
            ("needs = ['op', 'op']\n[resource.op]", "needs", "`count`"),
            ("queue = 1\nbatch = { min = 3, max = 3 }", "batch", "`queue`"),
            ("breakdown = { uptime = 0.5, repair = 1, part = 'restart' }", "time", "resume"),
            ("release = 'op'\nneeds = 'op'\n[resource.op]", "release", "hold"),
        ],
    );
}

#[test]
fn a_time_that_depends_on_the_resource_cannot_order_the_queue() {
    let keys = "'if(using(e), 1, 5)'\norder = 'step_time'\nneeds = { any = ['e', 'f'] }";
    run_text(&format!("resource = {{ e = {{}}, f = {{}} }}\n{}", with_time(keys)), "")
        .assert_fails(2, &["using", "order"]);
}

#[test]
fn bad_sources() {
    assert_refused(
        with_source,
        &[
            ("every = 1\ntimes = [1]", "times", "every"),
            ("saturated = true", "", "unlimited"),
            ("schedule = { block = 1, rates = [1] }", "", "`per`"),
            ("every = 1\nstart = 5\nstop = 2", "stop", "`start`"),
        ],
    );
}

#[test]
fn an_element_that_only_a_scenario_reaches_is_no_mistake() {
    let model = with_lines("[sink.spare]\n[scenario.other]\ndrill.to = 'spare'");
    assert!(run_text(&model, "").output().contains("system,all,completed,1,"));
}

#[test]
fn a_mistake_in_a_scenario_is_found_even_if_it_is_not_run() {
    assert_refused(with_lines, &[("[scenario.big]\ndrill.sevrers = 2", "sevrers", "`servers`")]);
}

#[test]
fn errors_of_meaning_come_together_with_file_line_and_column() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cell.toml");
    let model = "[source.parts]\r\ntimes = [0]\r\nto = 'dril'\r\n\
                 [station.drill]\r\nsevrers = 2\r\nset = { 'größe' = 1, x = '1 + szie' }\r\n\
                 time = -1\r\nto = 'exit'\r\n";
    std::fs::write(&path, model).unwrap();
    let finished = flowsim(&format!("run '{}'", path.display()));
    finished
        .assert_fails(2, &["cell.toml:3:6", "cell.toml:5:1", "cell.toml:6:31", "cell.toml:7:8"]);
    assert_eq!(underlined(&finished.stderr), ["'dril'", "sevrers", "szie", "-1"]);
}

#[test]
fn a_mistake_in_a_flag_names_the_flag() {
    run_text(&with_lines(""), "--set drill.sevrers=2").assert_fails(2, &["--set", "`servers`"]);
    run_text(&with_lines(""), "--set dril.servers=2").assert_fails(2, &["--set", "`drill`"]);
}
