//! Input past a limit, and absurd settings, are refused within 4 GiB of memory.

use crate::support::{Finished, confined, finish};

/// The cap on processor time turns a hang into a failure.
fn capped(arguments: &str, model: &str) -> Finished {
    finish(&mut confined("ulimit -v 4194304; ulimit -t 60", arguments), model.as_bytes())
}

const MODEL: &str = "
    source.s = { every = 1, to = 'a' }
    station.a = { time = 1, to = 'exit' }
    run.until = 10";

fn with_element(element: &str) -> String {
    format!("run.until = 10\nsource.s = {{ times = [0], to = 'a' }}\n{element}")
}

#[test]
fn a_model_file_has_at_most_64_mib() {
    let model = format!("{MODEL}\n#{}", "x".repeat(64 << 20));
    capped("run -", &model).assert_fails(2, &["64 MiB"]);
    capped("run /dev/zero", "").assert_fails(2, &["64 MiB"]);
}

#[test]
fn a_model_just_under_the_limit_does_not_exhaust_memory() {
    let model = format!("source.s = {{ to = 'exit', times = [{}] }}", "0,".repeat(30_000_000));
    capped("run - -q", &model).assert_fails(2, &["file"]);
}

#[test]
fn nesting_has_a_limit() {
    let delay = |time: &str| with_element(&format!("delay.a = {{ time = {time}, to = 'exit' }}"));
    let nested = |open: &str, close: &str, depth| open.repeat(depth) + "1" + &close.repeat(depth);
    for (open, close) in [("(", ")"), ("abs(", ")"), ("-", ""), ("not ", ""), ("1^", "")] {
        capped("run -", &delay(&format!("'{}'", nested(open, close, 190)))).output();
        capped("run -", &delay(&format!("'{}'", nested(open, close, 100_000))))
            .assert_fails(2, &["200 deep"]);
    }
    for (open, close) in [("[", "]"), ("{ kind = 'exp', mean = ", "}")] {
        capped("run -", &delay(&nested(open, close, 100_000))).assert_fails(2, &["deep"]);
    }
}

#[test]
fn definitions_that_double_at_each_layer_do_not_explode() {
    let layer = |n| format!("d{n} = {{ kind = 'exp', mean = 'd{0} + d{0}' }}\n", n + 1);
    let layers: String = (0..60).map(layer).collect();
    let model = with_element(&format!(
        "delay.a = {{ time = 'd0', to = 'exit' }}
         [distribution]
         {layers}d60 = {{ kind = 'exp', mean = 1 }}"
    ));
    capped("run -", &model).assert_fails(2, &["layers"]);
}

#[test]
fn twenty_million_entities_are_the_most_alive_at_once() {
    capped("run - -q --set s.every=1e-7", MODEL)
        .assert_fails(1, &["20000000", "at station", "--max-entities"]);
}

#[test]
fn an_overload_is_an_error_however_much_memory_its_entities_take() {
    let attributes: String = (0..100).map(|n| format!(", set.x{n} = 1")).collect();
    let model = MODEL.replace("every = 1", &format!("every = 1e-7{attributes}"));
    capped("run - -q -n 8 --jobs 8", &model).assert_fails(1, &["entities"]);
}

#[test]
fn every_way_of_making_entities_meets_the_limit() {
    let split = with_element(
        "split.a = { into = [{ count = 2e9, to = 'j' }] }
         join.j = { to = 'exit' }",
    );
    let sources = [
        "times = [0], batch = 2e9",
        "population = 2e9",
        "schedule = { block = 1, counts = [2e9] }",
    ];
    let crowded = sources.map(|keys| MODEL.replace("every = 1", keys));
    for model in crowded.iter().chain([&split]) {
        capped("run - -q --max-entities 1000", model).assert_fails(1, &["--max-entities"]);
    }
}

#[test]
fn fifty_million_events_without_the_clock_moving_end_the_run() {
    let model = with_element(
        "delay.a = { time = 0, to = [{ if = 'now < 1', to = 'a' }, { to = 'exit' }] }",
    );
    capped("run - -q", &model).assert_fails(1, &["50 million", "`a`"]);
}

#[test]
fn absurd_settings_are_refused_on_loading() {
    for (keys, named) in [
        ("time = 1, servers = 1e12", "servers"),
        ("time = 1, servers = { block = 1, counts = [1e12] }", "counts"),
        ("time = 1, servers = { block = 1e-300, counts = [1, 0], repeat = true }", "block"),
        ("time = 1, batch = { min = 1e12, max = 1e12 }", "batch"),
        ("time = 1, breakdown = { uptime = 0, repair = 0 }", "uptime"),
        ("time = { kind = 'erlang', mean = 1, k = 1e12 }", "k"),
    ] {
        capped("run - -q", &MODEL.replace("time = 1", keys)).assert_fails(2, &[named]);
    }
    for (keys, named) in [
        ("schedule = { block = 1e-300, counts = [0], repeat = true }", "block"),
        ("schedule = { block = 1e-300, rates = [1], per = 1, repeat = true }", "block"),
        ("schedule = { block = 1, counts = [1e12] }", "counts"),
        ("schedule = { block = 1, rates = [1e300], per = 1 }", "rates"),
        ("every = { kind = 'exp', mean = 1e-300 }", "every"),
        ("population = 1e12", "population"),
    ] {
        capped("run - -q", &MODEL.replace("every = 1", keys)).assert_fails(2, &[named]);
    }
}

#[test]
fn absurd_flags_are_refused() {
    for (arguments, named) in [
        ("run - -n 1000000000000", "--replications"),
        ("run - --jobs 1000000", "--jobs"),
        ("run - --batches 1000000000000", "--batches"),
        ("run - --series - --every 1e-300", "--every"),
        ("run - --until inf", "until"),
        ("sweep - --vary a.time=1..1000000 --vary s.every=1..1000000", "scenarios"),
        ("sweep - --vary a.time=1..1e12", "step"),
        ("sweep - --vary a.time=0..1:1e-300", "step"),
        ("sweep - --vary a.time=1..2:0", "step"),
    ] {
        capped(arguments, MODEL).assert_fails(2, &[named]);
    }
}

#[test]
fn a_huge_queue_or_belt_costs_nothing_until_it_is_used() {
    for element in [
        "station.a = { time = 1, queue = 1e15, to = 'exit' }",
        "conveyor.a = { length = 1e15, spacing = 1, speed = 1e15, to = 'exit' }",
    ] {
        assert!(capped("run -", &with_element(element)).output().contains("completed,1,"));
    }
}

#[test]
fn a_series_that_outgrows_its_limit_fails_rather_than_stop_short() {
    let delays: String =
        (0..500).map(|n| format!("delay.d{n} = {{ time = 1, to = 'd{}' }}\n", n + 1)).collect();
    let model = format!("source.s = {{ times = [0], to = 'd0' }}\n{delays}sink.d500 = {{}}");
    crate::support::run_text(&model, "--series - --every 0.001")
        .assert_fails(1, &["ten million", "--every"]);
}
