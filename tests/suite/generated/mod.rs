//! Properties that must hold of any model, tried on generated ones that mix every feature.
//!
//! The seed is fixed. `FLOWSIM_MODELS=100000 cargo test generated` is the long mode.

mod audit;
mod builder;

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use flowsim::engine::{Event, Fault, Observer, Span};
use flowsim::load::{Changes, ModelFile};
use flowsim::model::Model;
use flowsim::output::rows::Dialect;
use flowsim::output::trace::{Form, Trace};
use flowsim::study::caution::cautions;
use flowsim::study::estimate::Evidence;
use flowsim::study::facts::Facts;
use flowsim::study::layout::Layout;
use flowsim::study::replication::{MAX_ENTITIES, Method, Replicator, record};
use flowsim::study::results::Results;
use flowsim::traffic::{Estimate, plant::Plant};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use builder::{Flavour, build};

const UNRELATED_LINE: &str = "
[source.zz_more]
every = { kind = 'exp', mean = 0.7 }
limit = 40
type = 'zz'
to = 'zz_station'

[station.zz_station]
time = { kind = 'uniform', min = 0.1, max = 1.1 }
to = 'zz_sink'

[sink.zz_sink]
";

pub struct Run {
    /// By path; NaN is missing.
    figures: HashMap<String, f64>,
    trace: String,
    /// Each with its end.
    spans: Vec<(Span, f64)>,
    /// The numbers of those whom the engine still has at the end.
    unfinished: BTreeSet<u64>,
    results: Results,
}

/// So many spans mean that the run is waiting for the limit on fruitless events.
const ENDLESS: usize = 20_000;

#[derive(Default)]
struct Spans(Vec<(Span, f64)>, BTreeSet<u64>);

impl Observer for Spans {
    fn observe(&mut self, now: f64, event: Event) {
        match event {
            Event::Spent(span) => self.0.push((span, now)),
            Event::Unfinished { entity, .. } => _ = self.1.insert(entity.number),
            _ => {}
        }
    }

    fn wants_unfinished(&self) -> bool {
        true
    }

    fn goes_on(&mut self, _: f64) -> bool {
        self.0.len() < ENDLESS
    }
}

fn load(text: &str) -> Option<Model> {
    ModelFile::parse(Path::new("model.toml"), text).unwrap().load(&Changes::default()).ok()
}

fn run(model: &Model) -> Result<Run, Box<Fault>> {
    let mut trace = Vec::new();
    let mut observers = (
        Trace::new(
            model,
            Form { dialect: Dialect::Csv, start: Vec::new(), attributes: &[] },
            &mut trace,
        ),
        Spans::default(),
    );
    let record = record(model, 1, Method::default(), &mut observers)?;
    let (writer, Spans(spans, unfinished)) = observers;
    writer.finish().unwrap();
    let mut results = Results::default();
    results.add(&record, model.figures.len(), None);
    let figures =
        model.figures.iter().map(|&figure| model.figure_path(figure)).zip(record.figures).collect();
    Ok(Run { figures, trace: String::from_utf8(trace).unwrap(), spans, unfinished, results })
}

fn is_close(a: f64, b: f64) -> bool {
    a.is_nan() && b.is_nan() || (a - b).abs() <= 1e-7 * (1.0 + a.abs())
}

/// Some entity that was there when the deadlock began never moves again, however long the run goes on.
fn assert_true_deadlock(mut model: Model, fault: &Fault) {
    (model.may_deadlock, model.run.until) = (false, Some(fault.time + 300.0));
    let trace = run(&model).unwrap().trace;
    let mut last_moves = HashMap::new();
    for row in audit::rows(&trace).filter(|row| row.entity > 0) {
        match row.event {
            "completed" | "lost" | "scrapped" | "consumed" => drop(last_moves.remove(&row.entity)),
            "arrived" | "entered" | "emerged" => drop(last_moves.insert(row.entity, row.time)),
            _ => {}
        }
    }
    assert!(last_moves.values().any(|&time| time < fault.time + 150.0), "a false alarm: {fault}");
}

fn is_identical(a: f64, b: f64) -> bool {
    a.is_nan() && b.is_nan() || a == b
}

/// A replication is the same after another, whether that ran to its end or failed on the way.
fn assert_nothing_carries_over(model: &Model, fresh: &Run) {
    let mut replicator = Replicator::new(model, ());
    for max_entities in [MAX_ENTITIES, 3] {
        let _ = replicator.run(2, Method { max_entities, ..Method::default() }, &mut |_| false);
        let again = replicator.run(1, Method::default(), &mut |_| true).unwrap();
        for (&figure, value) in model.figures.iter().zip(again.figures) {
            let path = model.figure_path(figure);
            assert!(is_identical(value, fresh.figures[&path]), "an earlier run changes {path}");
        }
    }
}

/// A plain model's short cuts may round differently. The others may not even change the order of steps.
fn assert_short_cuts_change_nothing(model: &mut Model, ours: &Run) {
    let general = std::mem::take(&mut model.is_plain).then(|| run(model).unwrap());
    let general = general.as_ref().unwrap_or(ours);
    model.allows_short_cuts = false;
    let stepwise = run(model).unwrap();
    assert!(general.trace == stepwise.trace, "short cuts change the trace");
    for (path, &value) in &stepwise.figures {
        let is_same =
            is_identical(value, general.figures[path]) && is_close(value, ours.figures[path]);
        assert!(is_same, "short cuts change {path}");
    }
}

/// By the trace: it holds someone from the middle of the run on, and passes nobody on after `since`.
fn assert_standstills_are_named(model: &Model, ours: &Run, since: f64) -> bool {
    let Some(until) = model.run.until else { return false };
    let (facts, layout) = (&Facts::of(model), &Layout::of(model, false));
    let cautions = cautions(Evidence { facts, layout, results: &ours.results, confidence: 0.95 });
    let caution = cautions.iter().find(|caution| caution.contains(" still to the end"));
    let mut has_any = false;
    for element in model.elements.iter().filter(|element| !element.is_used_sink()) {
        let rows = || audit::rows(&ours.trace).filter(|row| row.element == element.name);
        let inside_at = |time: f64| -> i32 {
            let changes = rows().take_while(|row| row.time <= time).map(|row| match row.event {
                "entered" | "emerged" => 1,
                "left" | "gave_up" | "removed" | "absorbed" | "moved_over" => -1,
                _ => 0,
            });
            changes.sum()
        };
        let passes_on = |after: f64| rows().any(|row| row.event == "left" && row.time > after);
        let is_named = caution.is_some_and(|it| it.contains(&format!("`{}`", element.name)));
        if inside_at(until / 2.0) > 0 && inside_at(until) > 0 && !passes_on(since * until) {
            assert!(is_named, "`{}` stands still, and {cautions:?} do not say so", element.name);
        }
        assert!(!is_named || !passes_on(0.75 * until), "`{}` does not stand still", element.name);
        has_any |= is_named;
    }
    has_any
}

/// With continuous times there are no ties for the order of the tables to settle.
fn assert_order_of_tables_changes_nothing(text: &str, ours: &Run) {
    let (head, tables) = text.split_once("\n[").unwrap();
    let reversed: Vec<_> = tables.rsplit("\n[").collect();
    let theirs = run(&load(&format!("{head}\n[{}", reversed.join("\n["))).unwrap()).unwrap();
    for (path, &value) in &ours.figures {
        let other = theirs.figures[path];
        assert!(is_close(value, other), "the order of tables changes {path}: {value}, {other}");
    }
}

#[derive(Clone, Copy)]
enum Ending {
    Refused,
    Finished,
    /// It ran to its end, with entities stuck that were in no deadlock.
    StandsStill,
    Deadlock,
    /// The search for deadlocks is cautious, and leaves some to the limit on fruitless events.
    Stalled,
}

fn check(choices: &[u8], flavour: Flavour) -> Ending {
    let built = build(choices, flavour, 1);
    let Some(mut model) = load(&built.text) else { return Ending::Refused };
    let _shown_on_failure = Shown(&built.text);
    assert_plant_can_be_stored(&model);
    let ours = match run(&model) {
        Ok(ours) if ours.spans.len() >= ENDLESS && model.run.until.is_none() => {
            return Ending::Stalled;
        }
        Ok(ours) => ours,
        Err(fault)
            if fault.message.starts_with("deadlock")
                || fault.message.contains("can never move") =>
        {
            assert_true_deadlock(model, &fault);
            return Ending::Deadlock;
        }
        Err(fault) if fault.message.contains("may never end") => return Ending::Stalled,
        Err(fault) => panic!("{fault}"),
    };
    audit::audit(&model, &ours);

    // Half of a run may be closed where there is a calendar.
    let stands_still =
        assert_standstills_are_named(&model, &ours, if built.has_calendar { -1.0 } else { 0.5 });
    if flavour == Flavour::Continuous {
        assert_order_of_tables_changes_nothing(&built.text, &ours);
    }
    assert_nothing_carries_over(&model, &ours);
    assert_short_cuts_change_nothing(&mut model, &ours);
    if model.run.until.is_some() {
        let beside = run(&load(&(built.text.clone() + UNRELATED_LINE)).unwrap()).unwrap();
        for (path, &value) in ours.figures.iter().filter(|(path, _)| !path.starts_with("system.")) {
            assert!(
                is_close(value, beside.figures[path]),
                "an unrelated line changes {path}: {value}, {}",
                beside.figures[path]
            );
        }
    }
    if !built.has_calendar {
        let slower = run(&load(&build(choices, flavour, 10).text).unwrap()).unwrap();
        for (path, &value) in &ours.figures {
            let metric = path.rsplit('.').next().unwrap();
            let is_time = metric.contains("time") || metric.contains("wait_");
            let expected = if metric == "throughput" {
                value / 10.0
            } else if is_time {
                value * 10.0
            } else {
                value
            };
            let is_binned = metric.ends_with("p95") || metric.ends_with("p50");
            // Among the few that last longest, the order of the ended and the unfinished within a bin can decide.
            let is_crowded = |(path, &count): (&String, &f64)| {
                (path.ends_with(".entered") || path.ends_with(".arrived")) && count > 256.0
            };
            if is_binned
                && ours.figures["system.inside"] > 0.0
                && ours.figures.iter().any(is_crowded)
            {
                continue;
            }
            let found = slower.figures[path];
            assert!(
                is_close(expected, found) || is_binned && (found / expected - 1.0).abs() < 0.02,
                "{path} does not scale: {value}, {found}"
            );
        }
    }
    if stands_still { Ending::StandsStill } else { Ending::Finished }
}

/// JSON has no infinity and no NaN, and `merge` must name the same bottleneck.
fn assert_plant_can_be_stored(model: &Model) {
    let plant = Estimate::of(model).plant;
    let stored: Plant = serde_json::from_value(serde_json::json!(plant)).unwrap();
    let named = |plant: &Plant| plant.bottleneck().map(|found| found.stage);
    assert_eq!(named(&stored), named(&plant));
}

struct Shown<'a>(&'a str);

impl Drop for Shown<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("in the model\n{}", self.0);
        }
    }
}

fn check_many(flavour: Flavour, share: u32) {
    let cases =
        std::env::var("FLOWSIM_MODELS").map_or(1200, |count| count.parse().unwrap()) * share / 4;
    let config = Config {
        cases,
        failure_persistence: None,
        max_shrink_iters: 400,
        max_shrink_time: 10_000,
        ..Config::default()
    };
    let endings: [AtomicU32; 5] = Default::default();
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let choices = if matches!(flavour, Flavour::Plain | Flavour::Rich) { 400 } else { 800 };
    let result = runner.run(&proptest::collection::vec(any::<u8>(), choices), |choices| {
        endings[check(&choices, flavour) as usize].fetch_add(1, Relaxed);
        Ok(())
    });
    assert!(result.is_ok(), "the last model above is the simplest that fails");
    let [refused, finished, still, deadlocked, stalled] = endings.map(AtomicU32::into_inner);
    println!(
        "{refused} refused, {finished} finished, {still} stood still, {deadlocked} deadlocked, {stalled} stalled"
    );
    assert!(finished > cases / 2, "most models should be valid and free of deadlock");
    assert!(still > 0 || flavour == Flavour::Plain, "some models should stand still");
    assert!(stalled <= deadlocked / 200, "the search should find nearly every deadlock");
}

#[test]
fn plain_models_keep_every_property() {
    check_many(Flavour::Plain, 1);
}

#[test]
fn models_with_every_feature_keep_every_property() {
    check_many(Flavour::Rich, 3);
}

#[test]
fn models_of_many_rivals_keep_every_property() {
    check_many(Flavour::Crowded, 1);
}

#[test]
fn models_with_continuous_times_do_not_depend_on_the_order_of_tables() {
    check_many(Flavour::Continuous, 1);
}

#[test]
fn every_entity_is_accounted_for_however_packs_splits_and_assemblies_nest() {
    check_many(Flavour::Nested, 1);
}
