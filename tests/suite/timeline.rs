//! One replication of a small model, to hold against a timeline that was worked out by hand.

use std::collections::HashMap;
use std::fs;

use crate::support::{Statistics, rows, statistics};

type Row = HashMap<String, String>;

pub struct Timeline {
    pub statistics: Statistics,
    /// In the order of their numbers.
    entities: Vec<Row>,
    trace: Vec<Row>,
}

#[track_caller]
pub fn timeline(model: &str) -> Timeline {
    timeline_with(model, "")
}

#[track_caller]
pub fn timeline_with(model: &str, flags: &str) -> Timeline {
    let folder = tempfile::tempdir().unwrap();
    let [entities, trace] = ["entities", "trace"].map(|name| folder.path().join(name));
    let files = format!("--entities '{}' --trace '{}'", entities.display(), trace.display());
    let statistics = statistics(model, &format!("{files} {flags}"));
    let [mut entities, trace] =
        [entities, trace].map(|path| rows(&fs::read_to_string(path).unwrap()));
    entities.sort_by_key(|row| row["entity"].parse::<u64>().unwrap());
    Timeline { statistics, entities, trace }
}

#[track_caller]
fn assert_words(actual: impl Iterator<Item = String>, expected: &str, what: &str) {
    assert_eq!(actual.collect::<Vec<_>>().join(" "), expected, "{what}");
}

impl Timeline {
    /// A word for each entity: the time at which it reached `exit`; `SINK@TIME` for another sink;
    /// `OUTCOME@TIME` for another way out; or `inside`.
    #[track_caller]
    pub fn exits(&self, expected: &str) -> &Self {
        let fate = |row: &Row| match (row["outcome"].as_str(), row["element"].as_str()) {
            ("unfinished", _) => "inside".to_owned(),
            ("completed", "exit") => row["exit"].clone(),
            ("completed", way) | (way, _) => format!("{way}@{}", row["exit"]),
        };
        assert_words(self.entities.iter().map(fate), expected, "exits");
        self
    }

    /// A column of `--entities`, a word for each entity.
    #[track_caller]
    pub fn column(&self, name: &str, expected: &str) -> &Self {
        assert_words(self.entities.iter().map(|row| row[name].clone()), expected, name);
        self
    }

    /// The times at which an event happened at an element.
    #[track_caller]
    pub fn times(&self, element: &str, event: &str, expected: &str) -> &Self {
        self.traced(element, event, "time", expected)
    }

    /// A column of `--trace`, a word for each time that an event happened at an element.
    #[track_caller]
    pub fn traced(&self, element: &str, event: &str, column: &str, expected: &str) -> &Self {
        let events = self.trace.iter().filter(|row| row["element"] == element);
        let cells = events.filter(|row| row["event"] == event).map(|row| row[column].clone());
        assert_words(cells, expected, &format!("{column} of `{event}` at {element}"));
        self
    }

    #[track_caller]
    pub fn figures(&self, expected: &[(&str, f64)]) -> &Self {
        self.statistics.assert_exactly(expected);
        self
    }

    /// The server time in each state, as in `busy=6 idle=2`. The states that are not named have none.
    #[track_caller]
    pub fn shares(&self, element: &str, expected: &str) -> &Self {
        let times: HashMap<&str, f64> = expected
            .split(' ')
            .map(|word| word.split_once('=').unwrap())
            .map(|(state, time)| (state, time.parse().unwrap()))
            .collect();
        let total: f64 = times.values().sum();
        for state in ["busy", "idle", "blocked", "down", "setup", "waiting", "closed"] {
            let path = format!("{element}.share_{state}");
            if times.contains_key(state) || self.statistics.has(&path) {
                self.figures(&[(&path, times.get(state).unwrap_or(&0.0) / total)]);
            }
        }
        self
    }
}
