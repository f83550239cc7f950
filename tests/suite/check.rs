//! `flowsim check`. The expected loads are worked out by hand, or come from long runs.

use std::collections::HashMap;

use crate::support::{Statistics, flowsim, flowsim_reading, rows, run_text};

struct Loads(Vec<HashMap<String, String>>);

fn of_file(arguments: &str) -> Loads {
    Loads(rows(flowsim(&format!("check models/{arguments}")).output()))
}

/// A model with a Poisson arrival each minute at `a`, unless it has sources of its own.
fn model(elements: &str) -> String {
    let source = "source.in = { every = { kind = 'exp', mean = 1 }, to = 'a' }";
    let source = if elements.starts_with("source.") { "" } else { source };
    format!("time_unit = 'min'\nrun.until = 2880\n{source}\n{elements}")
}

fn loads(elements: &str) -> Loads {
    Loads(rows(flowsim_reading("check - --format csv", &model(elements)).output()))
}

impl Loads {
    #[track_caller]
    fn cell(&self, element: &str, column: &str) -> &str {
        &self.0.iter().find(|row| row["element"] == element).unwrap()[column]
    }

    /// An empty cell is a bound that does not exist.
    #[track_caller]
    fn assert(&self, element: &str, column: &str, expected: f64) -> &Self {
        let ours = self.cell(element, column).parse().unwrap_or(f64::INFINITY);
        assert!(
            ours == expected || (ours - expected).abs() < 1e-9,
            "{element}.{column} is {ours}, not {expected}"
        );
        self
    }

    #[track_caller]
    fn between(&self, element: &str, least: f64, most: f64) -> &Self {
        self.assert(element, "load_low", least).assert(element, "load_high", most)
    }

    #[track_caller]
    fn exactly(&self, element: &str, load: f64) -> &Self {
        self.between(element, load, load).assert(element, "load", load)
    }
}

#[test]
fn the_job_shop_has_its_textbook_loads_and_bottleneck() {
    let loads = of_file("job-shop.toml");
    for (number, load) in (1..).zip([0.96, 0.99, 0.725, 2.92 / 3.0, 0.8]) {
        loads.exactly(&format!("station{number}"), load);
    }
    let words = flowsim("check models/job-shop.toml --format table");
    assert!(words.output().contains("The likely bottleneck is `station2`, with a load of 99 %."));
    assert_eq!(
        of_file("job-shop.toml --scenario extra-at-2").cell("station4", "bottleneck"),
        "yes"
    );
    of_file("job-shop.toml --set station5.servers=2").exactly("station5", 0.4);
}

#[test]
fn exact_loads_match_long_run_utilizations_within_two_percent() {
    let cases = [
        ("job-shop", "-n 2 --until 40000", 5),
        ("erlang-c", "", 1),
        ("urgent-care", "-n 2 --until 50000", 1),
        ("wafer-fab", "", 18),
        ("tie-dye", "-n 2 --until 2000000", 2),
        ("drilling-cell", "--until 500000", 2),
    ];
    for (name, flags, count) in cases {
        let run = Statistics::from(flowsim(&format!("run models/{name}.toml -q {flags}")));
        let mut loads = of_file(&format!("{name}.toml")).0;
        loads.retain(|row| row["basis"] == "exact" && row["element"] != "nurses");
        assert_eq!(loads.len(), count, "{name}");
        for row in loads {
            let ratio = run.mean(&format!("{}.utilization", row["element"]))
                / row["utilization"].parse::<f64>().unwrap();
            assert!((ratio - 1.0).abs() < 0.02, "{name}: {} is off by {ratio}", row["element"]);
        }
    }
}

#[test]
fn bounds_hold_what_the_other_models_really_do() {
    for name in [
        "machining-cell",
        "packing-line",
        "two-machines",
        "machine-shop",
        "stool-line",
        "dispatching",
    ] {
        let run = Statistics::from(flowsim(&format!("run models/{name}.toml -q -n 2")));
        for row in of_file(&format!("{name}.toml")).0.iter().filter(|row| row["kind"] != "conveyor")
        {
            let share = |state: &str| {
                let path = format!("{}.share_{state}", row["element"]);
                if run.has(&path) { run.mean(&path) } else { 0.0 }
            };
            let load = (share("busy") + share("setup") + share("down")) / (1.0 - share("closed"));
            let [least, most] =
                ["load_low", "load_high"].map(|bound| row[bound].parse().unwrap_or(f64::INFINITY));

            assert!(
                0.95 * least < load && load < 1.05 * most,
                "{name}: {} has {load}",
                row["element"]
            );
            assert!(
                row["basis"] == "exact" || !row["note"].is_empty(),
                "{name}: no reason for {}",
                row["element"]
            );
        }
    }
}

#[test]
fn rework_and_every_clock_of_failure_count() {
    loads(
        "station.a = { time = 0.4, to = { chance = { a = 0.2, b = 0.8 } } }
           station.b = { time = 0.3, to = { chance = { a = 0.5, exit = 0.5 } } }",
    )
    .exactly("a", 1.0)
    .exactly("b", 0.6);
    for (clock, load) in [("busy", 0.5 * 1.25), ("parts", 0.5 + 0.25), ("calendar", 0.5 / 0.8)] {
        loads(&format!("station.a = {{ time = 0.5, to = 'exit', breakdown = {{ uptime = 8, repair = 2, clock = '{clock}' }} }}"))
            .exactly("a", load)
            .assert("a", "utilization", 0.5);
    }
}

#[test]
fn shifts_count_even_where_a_roster_and_a_calendar_overlap() {
    let station = "calendar.day.open = '00:00-12:00'
        [station.a]\ntime = 0.25\nto = 'exit'\ncalendar = 'day'\nat_close = 'suspend'";
    loads(station).exactly("a", 0.5);
    loads(&format!("{station}\nservers = {{ block = '12h', counts = [4, 1], repeat = true }}"))
        .exactly("a", 0.125);
}

#[test]
fn a_schedule_has_a_mean_and_a_peak() {
    loads("source.in = { schedule = { block = 60, rates = [30, 120, 30], per = '1h', repeat = true }, to = 'a' }
           station.a = { time = 0.75, to = 'exit' }")
        .exactly("a", 0.75)
        .assert("a", "peak_load", 1.5);
}

#[test]
fn a_source_counts_for_its_share_of_the_run() {
    // The run has 2880 minutes, and 720 entities would keep `a` busy for a quarter of them.
    let station = "station.a = { time = 1, to = 'exit' }";
    for (keys, load) in [
        ("every = 1, stop = 720", 0.25),
        ("every = 1, start = 2160", 0.25),
        ("every = 0.1, limit = 720", 0.25),
        ("every = 0, limit = 720", 0.25),
        ("every = 1, start = 5000", 0.0),
        ("times = [0], batch = 720", 0.25),
        ("times = [1, 2, 3000], batch = 360", 0.25),
        ("times = [1, 2, 3, 4], start = 2, stop = 3, batch = 360", 0.25),
        ("schedule = { block = 60, counts = [700, 20] }", 0.25),
        ("schedule = { block = 1440, counts = [700, 20, 9000], repeat = true }", 0.25),
        ("schedule = { block = 720, rates = [0.5, 0], per = 1, repeat = true }, stop = 2160", 0.25),
        ("every = 1, stop = 1080, calendar = 'day'", 0.25),
    ] {
        let calendar = if keys.contains("day") { "calendar.day.open = '00:00-12:00'" } else { "" };
        loads(&format!("source.in = {{ {keys}, to = 'a' }}\n{station}\n{calendar}"))
            .exactly("a", load);
    }
    let fed = |keys: &str, rest: &str| {
        loads(&format!("source.in = {{ {keys}, to = 'a' }}\n{station}\n{rest}"))
    };
    fed("saturated = true, limit = 720", "").exactly("a", 0.25);
    fed("every = 1, limit = 1800", "run.warmup = 1440").exactly("a", 0.25);
    fed("every = 1, stop = { kind = 'exp', mean = 720 }", "").between("a", 0.0, f64::INFINITY);
    // One source takes over from the other, so their peaks do not add.
    fed("every = 2, stop = 1440", "source.late = { every = 4, start = 1440, to = 'a' }")
        .exactly("a", 0.375)
        .assert("a", "peak_load", 0.5);
    fed("every = 2", "source.backlog = { schedule = { block = 144, counts = [288] }, to = 'a' }")
        .exactly("a", 0.6)
        .assert("a", "peak_load", 2.5);
}

#[test]
fn set_ups_count_as_often_as_the_family_changes() {
    let station = |types: &str, keys: &str| {
        loads(&format!(
            "source.in = {{ every = 10, type = {types}, to = 'a' }}\nstation.a = {{ time = 1, to = 'exit', {keys} }}"
        ))
    };
    let (in_turn, by_chance) =
        ("{ in_turn = ['x', 'x', 'x', 'y'] }", "{ chance = { x = 0.75, y = 0.25 } }");
    // Two jobs in four, and 1 − ¾² − ¼² of them.
    station(in_turn, "setup.time = 8").exactly("a", 0.5);
    station(by_chance, "setup.time = 8").exactly("a", 0.4);
    let matrix = "setup.matrix = { start = { x = 9, y = 9 }, x.y = 2, y.x = 6 }";
    station(in_turn, matrix).exactly("a", 0.3);
    station(by_chance, matrix).exactly("a", 0.25);
    station(by_chance, "setup.time = 8, order = 'lifo'")
        .between("a", 0.1, 0.9)
        .assert("a", "load", 0.4);
    station(in_turn, "setup.time = 8, order = 'setup_time'")
        .between("a", 0.1, 0.9)
        .assert("a", "load", 0.1);
}

#[test]
fn a_closed_loop_has_loads() {
    loads(
        "source.in = { population = 9, to = 'a' }
         station = { a = { time = 1, to = 'b' }, b = { time = 4, to = 'a' } }",
    )
    .assert("a", "load", 0.25)
    .assert("b", "load", 1.0);
}

#[test]
fn a_choice_by_state_leaves_bounds_until_its_ways_meet_again() {
    let loads = loads("delay.a = { time = 1, to = { shortest = ['x', 'y'] } }
        station = { x = { time = 1.2, to = 'z' }, y = { time = 1.2, to = 'z' }, z = { time = 0.7, to = 'exit' } }");
    loads.between("x", 0.0, 1.2).assert("x", "load", 0.6).exactly("z", 0.7);
    assert_eq!(loads.cell("x", "note"), "delay `a` routes by the state of the model");
}

#[test]
fn losses_batches_and_unknown_times_give_bounds() {
    loads(
        "station.a = { time = 2, queue = 1, to = 'b' }
           station.b = { time = 0.5, to = 'c' }
           station.c = { time = '1 + queue(c)', to = 'exit' }",
    )
    .exactly("a", 2.0)
    .between("b", 0.0, 0.5)
    .between("c", 0.0, f64::INFINITY);
    loads("station.a = { time = 2, batch = { min = 2, max = 8 }, to = 'exit' }")
        .between("a", 0.25, 1.0);
}

#[test]
fn loads_parts_and_assemblies_change_the_flow() {
    loads("pack.a = { size = 4, to = 'oven' }
           station.oven = { time = 2, to = 'open' }
           unpack.open.to = 'cut'
           split.cut.into = [{ count = 3, type = 'leg', to = 'sand' }, { type = 'seat', to = 'fit' }]
           station.sand = { time = 0.1, to = 'fit' }
           assemble.fit = { parts = { leg = 6, seat = 1 }, makes = 'stool', to = 'paint' }
           station.paint = { time = 1.8, to = 'exit' }")
        .exactly("oven", 0.5)
        .exactly("sand", 0.3)
        .exactly("paint", 0.9);
}

#[test]
fn a_long_line_with_rework_at_every_step_is_solved_exactly() {
    // A step back a fifth of the time: far from the ends, the net flow of 1 takes 1 / (0.8 - 0.2) visits.
    let station = |n: u32| {
        let next = if n == 3000 { "exit".to_owned() } else { format!("s{}", n + 1) };
        format!(
            "station.s{n} = {{ time = 0.3, to = {{ chance = {{ {next} = 0.8, s{} = 0.2 }} }} }}\n",
            n - 1
        )
    };
    let line: String = (1..=3000).map(station).collect();
    loads(&format!(
        "delay.a = {{ time = 1, to = 's1' }}\nstation.s0 = {{ time = 0.1, to = 's1' }}\n{line}"
    ))
    .exactly("s1500", 0.5);
}

#[test]
fn a_network_where_all_feed_all_is_solved_too() {
    // Each entity makes five visits, shared evenly by symmetry.
    let all =
        |share: f64| (0..20).map(|n| format!("s{n} = {share}")).collect::<Vec<_>>().join(", ");
    let station = |n| {
        format!(
            "station.s{n} = {{ time = 2, to = {{ chance = {{ {}, exit = 0.2 }} }} }}\n",
            all(0.04)
        )
    };
    let stations: String = (0..20).map(station).collect();
    loads(&format!(
        "delay.a = {{ time = 1, to = {{ chance = {{ {} }} }} }}\n{stations}",
        all(0.05)
    ))
    .exactly("s7", 0.5);
}

#[test]
fn the_words_give_real_means_stream_keys_and_defaults() {
    // A half-normal has the mean sd × √(2 / π).
    let text = model("station.a = { time = { kind = 'normal', mean = 0, sd = 1 }, to = 'exit' }");
    let checked = flowsim_reading("check - --format table", &text);
    for phrase in
        ["takes 0.7979 min on average", "a.time", "in.every", "servers = 1, an unlimited queue"]
    {
        assert!(checked.output().contains(phrase), "no `{phrase}` in\n{}", checked.stdout);
    }
    assert!(checked.stderr.contains("states a mean of 0"));
    let piped = flowsim_reading("check -", &text);
    assert!(piped.output().starts_with("element,kind,") && piped.stderr.contains("a.time"));
    let json: serde_json::Value =
        serde_json::from_str(flowsim_reading("check - --format json", &text).output()).unwrap();
    assert_eq!(json["bottlenecks"], serde_json::json!(["a"]));
    flowsim_reading("check -", &model("station.a = { tme = 1 }")).assert_fails(2, &["tme"]);
}

#[test]
fn the_words_say_when_the_run_starts_and_where_a_measure_observes() {
    let text = model(
        "run.start = 'Wed 06:05'
         station.a = { time = 1, to = 'exit' }
         measure.old = { at = ['a', 'exit'], value = 'age' }",
    );
    let checked = flowsim_reading("check - --format table", &text);
    for phrase in ["starts on Wednesday at 06:05", "observes age as entities enter `a` or `exit`"] {
        assert!(checked.output().contains(phrase), "no `{phrase}` in\n{}", checked.stdout);
    }
}

#[test]
fn the_graph_has_each_flow_and_need_once() {
    let dot = flowsim("check models/machining-cell.toml --dot");
    let count = |part: &str| dot.output().lines().filter(|line| line.contains(part)).count();
    assert_eq!((count("label="), count("->"), count("arrowhead=none")), (7, 10, 5));
}

const NO_STEADY_STATE: &str = "there is no steady state";

#[test]
fn urgent_care_has_no_steady_state_whatever_the_seed() {
    let checked = flowsim("check models/urgent-care.toml");
    assert!(checked.code == Some(0) && checked.stderr.contains(NO_STEADY_STATE));
    for seed in 1..=5 {
        let run =
            flowsim(&format!("run models/urgent-care.toml -q -n 1 --until 100 --seed {seed}"));
        assert!(
            run.stderr.contains("`nurses` is offered 111.1 %")
                && run.stderr.contains(NO_STEADY_STATE)
        );
    }
}

#[test]
fn a_run_blames_just_the_queues_that_grow_for_good() {
    let clockwork = "source.in = { every = 0.3, to = 'a' }\n";
    let cases = [
        ("station.a = { time = 1, to = 'exit' }".to_owned(), Some("a")),
        (format!("{clockwork}station.a = {{ time = 0.3, to = 'b' }}\nstation.b = {{ time = {{ kind = 'exp', mean = 0.1 }}, to = 'exit' }}"), None),
        (format!("{clockwork}station.a = {{ time = {{ kind = 'exp', mean = 0.3 }}, to = 'exit' }}"), Some("a")),
        ("station = { a = { time = 2, to = 'b' }, b = { time = 1.5, to = 'exit' } }".to_owned(), Some("a")),
        ("station = { a = { time = 0.1, to = 'b' }, b = { time = 1.01, queue = 2, to = 'exit' } }".to_owned(), Some("b")),
        ("resource.r = {}\ntask.a = { time = 1.01, needs = 'r', to = 'exit' }".to_owned(), Some("r")),
        ("station.a = { time = 2, queue = 5, to = 'exit' }".to_owned(), None),
        ("station.a = { time = 2, patience = 5, to = 'exit' }".to_owned(), None),
        ("source.in = { every = 1, limit = 50, to = 'a' }\nstation.a = { time = 2, to = 'exit' }".to_owned(), None),
        ("source.in = { saturated = true, to = 'a' }\nstation.a = { time = { kind = 'exp', mean = 1 }, to = 'exit' }".to_owned(), None),
        ("source.in = { saturated = true, to = 'a' }\nstation = { a = { time = 1, to = 'b' }, b = { time = 1.01, to = 'exit' } }".to_owned(), Some("b")),
        ("source.in = { schedule = { block = 100, rates = [3, 0, 0, 0], per = 1, repeat = true }, to = 'a' }\nstation.a = { time = 1, to = 'exit' }".to_owned(), None),
    ];
    for (elements, blamed) in cases {
        let run = run_text(&model(&elements), "");
        run.output();
        let offered: Vec<_> =
            run.stderr.lines().filter(|line| line.contains("is offered")).collect();
        assert_eq!(
            offered.iter().map(|line| line.split('`').nth(1)).collect::<Vec<_>>(),
            blamed.map(Some).as_slice(),
            "{elements}"
        );
        assert_eq!(run.stderr.contains(NO_STEADY_STATE), blamed.is_some(), "{elements}");
    }
}

#[test]
fn a_queue_that_is_only_slow_to_settle_is_not_said_to_grow_without_end() {
    let run = run_text(
        &model("station.a = { time = { kind = 'exp', mean = 0.999 }, to = 'exit' }"),
        "-n 200",
    );
    assert!(
        run.stderr.contains("is still rising") && !run.stderr.contains("without end"),
        "{}",
        run.stderr
    );
}

#[test]
fn a_batch_of_unlike_jobs_is_loaded_by_the_longest() {
    // Two come in every 20, and take 15 together.
    let model = "run.until = 1000
        source.s = { every = 10, type = { in_turn = ['x', 'y'] }, to = 'oven' }
        station.oven = { time.by_type = { x = 1, y = 15 }, batch.min = 2, to = 'exit' }";
    let loads = rows(flowsim_reading("check -", model).output());
    assert_eq!(loads[0]["load"], "0.75");
}
