//! What a report holds. How it looks and behaves is checked in a browser, by `.ci/browser_check.py`.

use std::fs;

use crate::support::{command, finish, flowsim, flowsim_reading, run_text};

/// Parts arrive at 10, 20, 30 and so on, and are finished at 25, 40, 55 and so on.
const CLOCKWORK: &str = "time_unit = 'min'
run.until = 100
source.in = { every = 10, to = 'a' }
station.a = { time = 15, to = 'exit' }";

#[track_caller]
fn assert_holds(page: &str, phrases: &[&str]) {
    phrases.iter().for_each(|phrase| assert!(page.contains(phrase), "no `{phrase}` in the page"));
}

#[track_caller]
fn between<'a>(page: &'a str, before: &str, after: &str) -> &'a str {
    page.split_once(before).unwrap().1.split_once(after).unwrap().0
}

fn stretch(page: &str) -> serde_json::Value {
    serde_json::from_str(between(page, "type=\"application/json\">", "</script>")).unwrap()
}

#[test]
fn a_run_has_every_part_and_loads_nothing() {
    let run = flowsim("run models/drilling-cell.toml -n 3 --report -");
    let parts = [
        "Flow and replay",
        "What each server did",
        "Where the time went",
        "Queue at drill",
        "warm-up",
        "How long entities took",
    ];
    assert_holds(run.output(), &parts);
    assert_holds(
        run.output(),
        &["[station.drill]", "<dd>42</dd>", concat!("flowsim ", env!("CARGO_PKG_VERSION"))],
    );
    let rest = run
        .output()
        .replace("xmlns=\"http://www.w3.org/2000/svg\"", "")
        .replace("href=\"data:,\"", "");
    assert!(
        ["http:", "https:", "src=", "href=", "@import", "NaN"]
            .iter()
            .all(|part| !rest.contains(part))
    );
}

#[test]
fn the_replay_and_the_flows_are_those_of_the_run() {
    let run = run_text(CLOCKWORK, "--report -");
    let stretch = stretch(run.output());
    assert_eq!(
        stretch["moves"]["1"],
        serde_json::json!([250.0, 400.0, 550.0, 700.0, 850.0, 1000.0])
    );
    assert_eq!(stretch["units"]["1"], serde_json::json!([[[0.0, "idle"], [100.0, "busy"]]]));
    assert_holds(
        run.output(),
        &["in → a: 6 per hour", "a → exit: 3.6 per hour", "90 % busy", "there is no steady state"],
    );
}

#[test]
fn the_replay_and_the_histogram_leave_out_the_warm_up() {
    let run = run_text(CLOCKWORK, "--warmup 45 -n 2 --report -");
    assert_eq!(stretch(run.output())["start"], 45.0);
    assert_holds(run.output(), &["All 8 entities that reached a sink"]);
    assert_holds(run_text(CLOCKWORK, "--batches 2 --report -").output(), &["All 6 entities"]);
}

#[test]
fn the_command_in_a_page_gives_that_page() {
    for study in [
        "run -j2 -n3 models/drilling-cell.toml --set 'inspect.time=1 + 1' --seed -5 --confidence 90% -q",
        "sweep models/drilling-cell.toml --vary buffer=0..2 --compare system.throughput -n 3",
    ] {
        let first = flowsim(&format!("{study} --report -"));
        let command = between(first.output(), "<pre id=\"command\">flowsim ", " report.html</pre>");
        assert!(flowsim(&format!("{command} -")).output() == first.output(), "{command}");
    }
}

#[test]
fn the_command_in_a_page_allows_for_its_series() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("model.toml"), CLOCKWORK).unwrap();
    let page = |arguments: &str| {
        let mut command = command(&format!("{arguments} -"));
        finish(command.current_dir(folder.path()), b"").output().to_owned()
    };
    for study in ["run model.toml -n 201", "sweep model.toml --vary a.time=1,2"] {
        let first = page(&format!("{study} --series mine.csv --every 20 --report"));
        let again = between(&first, "<pre id=\"command\">flowsim ", " report.html</pre>");
        assert!(page(again) == first, "{again}");
    }
}

#[test]
fn a_fit_still_remarks_when_its_report_takes_standard_output() {
    let remarks = |flags: &str| flowsim_reading(&format!("fit - {flags}"), "3\n3\n3\n").stderr;
    assert!(!remarks("").is_empty());
    assert_eq!(remarks("--report -"), remarks(""));
}

#[test]
fn a_merge_writes_the_same_page_without_the_model() {
    for study in ["run", "sweep --vary operators=2,3"] {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name).display().to_string();
        let (model, whole, parts) = (path("model.toml"), path("whole"), path("parts"));
        fs::copy("models/machining-cell.toml", &model).unwrap();
        let study = format!("{study} '{model}' -n 3 --until 30d --warmup 10d");
        flowsim(&format!("{study} --jobs 1 --out '{whole}'")).output();
        flowsim(&format!("{study} --out '{parts}' --shard 2/2 --quiet")).output();
        flowsim(&format!("{study} --shard 1/2 --out '{parts}'")).output();
        let page = fs::read(path("whole/report.html")).unwrap();
        flowsim(&format!("{study} --out '{whole}'")).output();
        fs::remove_file(&model).unwrap();
        flowsim(&format!("merge '{parts}' --out '{parts}'")).output();
        assert!(
            ["whole", "parts"]
                .iter()
                .all(|name| fs::read(path(&format!("{name}/report.html"))).unwrap() == page)
        );
    }
}

#[test]
fn no_output_changes_the_statistics() {
    let folder = tempfile::tempdir().unwrap();
    for (index, study) in [
        "drilling-cell.toml",
        "ring-makers.toml -n 3",
        "machining-cell.toml --until 14d --batches 4",
    ]
    .iter()
    .enumerate()
    {
        let plain = flowsim(&format!("run models/{study} -q"));
        for flag in ["report", "trace", "entities", "series", "levels", "out"] {
            let path = folder.path().join(format!("{flag}{index}"));
            let with = flowsim(&format!("run models/{study} -q --{flag} '{}'", path.display()));
            assert_eq!(with.output(), plain.output(), "{study} --{flag}");
        }
    }
}

#[test]
fn a_long_run_and_a_large_model_give_small_pages() {
    let endless = "source.in = { every = { kind = 'exp', mean = 1 }, limit = 1_000_000, to = 'a' }
        station.a = { time = { kind = 'exp', mean = 0.8 }, to = 'exit' }";
    let long = run_text(endless, "--report -");
    assert!(long.output().len() < 200_000);
    assert_holds(long.output(), &["All 1000000 entities", "period of 10000,"]);

    let station = |n: u32| {
        format!(
            "station.s{n} = {{ time = {}, to = 's{}' }}\n",
            if n == 321 { 0.9 } else { 0.5 },
            n + 1
        )
    };
    let line: String = (0..500).map(station).collect();
    let large = run_text(
        &format!(
            "run.until = 400\nsource.in = {{ every = 1, to = 's0' }}\nsink.s500 = {{}}\n{line}"
        ),
        "--warmup 300 --report -",
    );
    assert!(large.output().len() < 1_000_000);
    assert_holds(
        large.output(),
        &["The bottleneck is <code>s321", "s321 → s322", "489 more elements"],
    );
}

#[test]
fn runs_in_which_little_happens_still_have_pages() {
    for flags in [
        "--until 5",
        "--until 0",
        "--set a.time=0",
        "--set in.every=1e-3 --set a.time=1e12",
        "--set in.limit=0",
        "--set a.to=a",
    ] {
        assert!(
            !run_text(CLOCKWORK, &format!("{flags} --report -")).output().contains("NaN"),
            "{flags}"
        );
    }
}

#[test]
fn a_sweep_has_curves_and_the_differences_that_compare_prints() {
    let study = "sweep models/drilling-cell.toml -n 50 --vary buffer=0..4 --vary drill.servers=1,2";
    let page = flowsim(&format!("{study} --report -"));
    assert_holds(
        page.output(),
        &["Response to buffer", "drill.servers=2</li>", "Paired differences"],
    );
    let compared = flowsim(&format!("{study} --compare system.time_mean"));
    let lower = compared.output().matches(",lower").count();
    assert!(lower > 0 && page.output().matches("<svg class=\"lower\"").count() == lower);
    assert_holds(
        flowsim("sweep models/dispatching.toml --report -").output(),
        &["side by side", "shortest"],
    );
}

#[test]
fn a_search_names_its_winner_whatever_the_threads() {
    let search = "optimize models/erlang-c.toml --until 30h --vary agents=11..16 --minimize agents --require 'desk.service_level >= 0.84' --report -";
    let page = flowsim(&format!("{search} --jobs 1"));
    assert_holds(
        page.output(),
        &[
            "The best is <code>agents=14</code>",
            "desk.service_level against agents",
            "falls short",
            "[station.desk]",
        ],
    );
    assert!(flowsim(&format!("{search} --jobs 2")).output() == page.output());
}

#[test]
fn a_fit_has_a_histogram_and_quantile_plots() {
    let values = flowsim("sample exp --mean 5 -n 200");
    let page = flowsim_reading("fit - --unit min --resamples 99 --report -", values.output());
    assert_holds(
        page.output(),
        &["Histogram", "Q-Q plot: exp", "value (min)", "flowsim fit - --unit min --resamples 99"],
    );
    assert_holds(
        flowsim_reading("fit - --report -", "3\n3\n3\n").output(),
        &["use the measurements themselves", "3 values from 3 to 3"],
    );
}

#[test]
fn a_report_never_replaces_its_input() {
    for (command, input) in [("run", CLOCKWORK), ("fit", "1\n2\n")] {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, input).unwrap();
        flowsim(&format!("{command} '{0}' --report '{0}'", file.path().display()))
            .assert_fails(2, &["is an input"]);
    }
}
