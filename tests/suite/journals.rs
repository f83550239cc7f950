//! Folders of an earlier format open whole, and a plan that was edited is refused.

use std::collections::BTreeMap;
use std::fs;

use crate::desk::Desk;
use crate::support::rows;

const SHARDS: &str = "run model.toml -n 4 --every 30";
const SEARCH: &str = "optimize model.toml --vary desk.servers=1..3 --minimize desk.servers \
    --require 'system.time_mean <= 2' -n 4 --max-replications 8 --out search";
const SEARCH_OF_FILES: &str = "optimize jobs.toml --vary s.table.file=a.csv,b.csv \
    --minimize system.time_mean -n 2 --out search-of-files";
/// Each folder, and the command that wrote it.
const STUDIES: [(&str, &str); 5] = [
    ("run", "run model.toml -n 3 --every 30"),
    ("sweep", "sweep model.toml --vary desk.servers=1,2 -n 2 --every 30"),
    ("batches", "run model.toml --batches 4 --every 30"),
    ("precision", "run model.toml --precision 40% --max-replications 20 --every 30"),
    ("interrupted", "run model.toml -n 5 --every 30"),
];
const WHOLE: &str = "part-1-of-1.journal";

impl Desk {
    fn with_format_1() -> Self {
        let desk = Self::new();
        desk.shell(&format!("cp -R '{}'/tests/format-1/* .", env!("CARGO_MANIFEST_DIR"))).output();
        desk
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path().join(name)).unwrap()
    }

    /// `command` must give every stored value and its mean. Unless all are stored, that leaves out
    /// the percentiles and maxima, which this release works out with the unfinished too.
    #[track_caller]
    fn assert_gives(&self, study: &str, command: &str, is_all_stored: bool) {
        let printed = self.run(&format!("{command} --per-replication each.csv"));
        for (ours, file, column) in [
            (&*self.read("each.csv"), "replications", "value"),
            (printed.output(), "stats", "mean"),
        ] {
            let ours = by_figure(ours, column);
            for (figure, value) in
                by_figure(&self.read(&format!("expected/{study}-{file}.csv")), column)
            {
                let has_changed = ["_p50", "_p95", "time_max", "wait_max"]
                    .iter()
                    .any(|end| figure[4].ends_with(end));
                if is_all_stored || !has_changed {
                    assert_eq!(ours.get(&figure), Some(&value), "{command}: {figure:?}");
                }
            }
        }
    }

    /// With the first `old` in a journal made `new`, the command is refused and changes nothing.
    #[track_caller]
    fn assert_refuses_edit(
        &self,
        journal: &str,
        [old, new]: [&str; 2],
        command: &str,
        phrase: &str,
    ) {
        let original = self.bytes(journal);
        let at = original.windows(old.len()).position(|bytes| bytes == old.as_bytes()).unwrap();
        let edited = [&original[..at], new.as_bytes(), &original[at + old.len()..]].concat();
        self.write(journal, &edited);
        self.run(command).assert_fails(2, &[journal, phrase]);
        assert!(self.bytes(journal) == edited);
        self.write(journal, original);
    }
}

fn by_figure(csv: &str, column: &str) -> BTreeMap<[String; 5], String> {
    let names = ["scenario", "replication", "element", "type", "metric"];
    let figures = rows(csv).into_iter().map(|row| {
        (names.map(|name| row.get(name).cloned().unwrap_or_default()), row[column].clone())
    });
    figures.collect()
}

#[test]
fn format_1_merges_to_the_same_figures() {
    let desk = Desk::with_format_1();
    for study in ["run", "sweep", "shards", "batches", "precision"] {
        desk.assert_gives(study, &format!("merge {study} --out {study}"), true);
        // The results that this release wrote do not contradict the plan.
        desk.assert_gives(study, &format!("merge {study}"), true);
    }
}

#[test]
fn format_1_is_printed_again_or_resumed_by_its_own_command() {
    let desk = Desk::with_format_1();
    desk.run("merge interrupted").assert_fails(2, &["not finished"]);
    for (study, command) in STUDIES {
        let journal = format!("{study}/{WHOLE}");
        let before = desk.bytes(&journal);
        // A single replication is run again for its log.
        let is_all_stored = !["interrupted", "batches"].contains(&study);
        desk.assert_gives(study, &format!("{command} --out {study}"), is_all_stored);
        // The replication that was cut short is written anew.
        let kept = if study == "interrupted" { before.len() * 3 / 4 } else { before.len() };
        assert!(desk.bytes(&journal).starts_with(&before[..kept]), "{study}");
        desk.assert_gives(study, &format!("merge {study}"), study != "interrupted");
    }
}

#[test]
fn format_1_goes_on_with_its_own_warm_up_and_figures_and_says_what_it_lacks() {
    // It has no `desk.balked`, and its warm-up was chosen by another rule.
    let desk = Desk::with_format_1();
    let command = "run overflow.toml -n 5 --every 30 --warmup auto --out overflow";
    desk.assert_gives("overflow", command, false);
    desk.assert_gives("overflow", "merge overflow", false);
    assert!(desk.run("merge overflow").stderr.contains("kept no entities' times"));
}

#[test]
fn a_part_that_format_1_lacks_can_be_added() {
    let desk = Desk::with_format_1();
    fs::remove_file(desk.path().join("shards/part-2-of-2.journal")).unwrap();
    desk.run(&format!("{SHARDS} --shard 2/2 --out shards")).output();
    desk.assert_gives("shards", "merge shards", false);
    assert!(!desk.run("merge shards").stderr.contains("two releases"));
}

#[test]
fn nothing_is_added_to_format_1_where_the_engines_differ() {
    let desk = Desk::with_format_1();
    let shard = |number, out| {
        desk.run(&format!("run first-free.toml -n 4 --every 5 --shard {number}/2 --out {out}"))
    };
    let assert_refuses = |number| {
        let before = desk.files("first-free");
        // Both entities went to `a` and left at 2 and 4. Now they take a station each.
        let phrases = ["earlier release", "`system.time_mean` was 3 and is now 2", "new `--out`"];
        shard(number, "first-free").assert_fails(2, &phrases);
        assert!(desk.files("first-free") == before);
    };
    assert_refuses(2);
    // A part that is finished needs nothing added.
    shard(1, "first-free").output();
    shard(2, "apart").output();
    assert!(desk.run("merge first-free apart").stderr.contains("two releases"));

    let journal = "first-free/part-1-of-2.journal";
    let whole = desk.bytes(journal);
    desk.write(journal, &whole[..whole.len() - 1]);
    assert_refuses(1);
}

#[test]
fn a_search_of_format_1_is_run_again_to_the_same_result() {
    let desk = Desk::with_format_1();
    let (expected, journal) = (rows(&desk.read("search/stats.csv")), format!("search/{WHOLE}"));
    let whole = desk.bytes(&journal);
    for length in [whole.len(), whole.len() - 500] {
        desk.write(&journal, &whole[..length]);
        let found = rows(desk.run(SEARCH).output());
        assert_eq!(found.len(), expected.len());
        for (found, expected) in found.iter().zip(&expected) {
            for column in ["desk.servers", "system.time_mean"] {
                assert_eq!(found[column], expected[column]);
            }
        }
    }
}

#[test]
fn a_search_of_format_1_that_cannot_vouch_for_its_data_is_run_again() {
    let desk = Desk::with_format_1();
    desk.write("a.csv", "time,work\n0,9\n");
    let again = desk.run(SEARCH_OF_FILES);
    assert_eq!(rows(again.output())[0]["s.table.file"], "b.csv");
    assert!(again.stderr.contains("run again"));
    assert!(!desk.run(SEARCH_OF_FILES).stderr.contains("run again"));
}

#[test]
fn any_edit_to_a_plan_is_refused() {
    let desk = Desk::new();
    let shard = |number| format!("run model.toml -n 4 --shard {number}/2 --out study");
    for number in [1, 2] {
        desk.run(&shard(number)).output();
    }
    for number in [1, 2] {
        let journal = format!("study/part-{number}-of-2.journal");
        for edit in [
            ["\"confidence\":0.95", "\"confidence\":0.96"],
            ["\"until\":100", "\"until\":200"],
            ["\"layout\":0", "\"layout\":7"],
            ["time_p95", "time_p99"],
            ["\"format\":2", "\"format\":1"],
            ["plan_checksum", "checksum"],
        ] {
            desk.assert_refuses_edit(&journal, edit, "merge study", "edited");
            desk.assert_refuses_edit(&journal, edit, &shard(number), "edited");
        }
        desk.assert_refuses_edit(
            &journal,
            ["\"format\":2", "\"format\":3"],
            "merge study",
            "upgrade",
        );
    }
    desk.run("merge study").output();
}

#[test]
fn an_edit_to_a_plan_of_format_1_is_refused_where_the_folder_shows_it() {
    let desk = Desk::with_format_1();
    for journal in
        ["run/part-1-of-1.journal", "shards/part-1-of-2.journal", "shards/part-2-of-2.journal"]
    {
        let merge = format!("merge {} --report r.html", journal.split('/').next().unwrap());
        for edit in [
            ["\"first_replication\":1", "\"first_replication\":2"],
            ["\"every\":30", "\"every\":20"],
            ["\"seed\":\"17\"", "\"seed\":\"18\""],
            ["\"until\":60", "\"until\":70"],
            ["\"warmup\":10", "\"warmup\":20"],
            ["\"layout\":0", "\"layout\":1"],
            ["\"to\":1", "\"to\":9"],
            ["mean = 1.5", "mean = 1.6"],
            ["[\"system\",\"all\",\"lost\"],", ""],
        ] {
            desk.assert_refuses_edit(journal, edit, &merge, "edited");
        }
        let level = ["\"confidence\":0.95", "\"confidence\":0.96"];
        desk.assert_refuses_edit(journal, level, &merge, "--confidence");
    }
    desk.shell("cp expected/run-stats.csv run/stats.csv").output();
    desk.assert_refuses_edit(
        "run/part-1-of-1.journal",
        ["time_p95", "time_p99"],
        "merge run",
        "stats.csv",
    );
}

#[test]
fn shards_that_chose_different_levels_are_merged_at_the_one_given() {
    let desk = Desk::new();
    desk.run("run model.toml -n 4 --shard 1/2 --out study").output();
    desk.run("run model.toml -n 4 --shard 2/2 --out study --confidence 0.9").output();
    desk.run("merge study").assert_fails(2, &["--confidence"]);
    let whole = desk.run("run model.toml -n 4 --confidence 0.9");
    assert_eq!(desk.run("merge study --confidence 0.9").output(), whole.output());
}
