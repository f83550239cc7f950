//! The data files of a study: each is part of its identity, and is held once.

use crate::desk::Desk;
use crate::support::{Statistics, confined, rows};

const JOBS: &str = "source.s = { table = { file = 'a.csv' }, to = 'd' }
    delay.d = { time = 'work', to = 'exit' }";
const SAMPLE: &str = "source.s = { times = [0], to = 'd' }
    delay.d = { time = { kind = 'empirical', values = { file = 'a.csv', column = 'work' } }, to = 'exit' }";

#[test]
fn a_search_is_another_study_once_any_candidates_file_has_changed() {
    let route = "source.s = { times = [0], type = 't' }
        type.t.route = { file = 'a.csv', time = 'work' }
        delay.d = {}";
    for (model, vary) in [
        (JOBS, "s.table.file=a.csv,b.csv,c.csv"),
        (JOBS, "s.table={file=\"a.csv\"},{file=\"b.csv\"},{file=\"c.csv\"}"),
        (SAMPLE, "d.time.values.file=a.csv,b.csv,c.csv"),
        (route, "t.route.file=a.csv,b.csv,c.csv"),
    ] {
        let desk = Desk::new();
        let write = |name, work: u32| desk.write(name, format!("at,time,work\nd,0,{work}\n"));
        let files = ["a.csv", "b.csv", "c.csv"];
        desk.write("model.toml", model);
        files.into_iter().for_each(|name| write(name, 5));
        let search =
            format!("optimize model.toml --vary '{vary}' --minimize system.time_mean -n 2 --out d");
        assert_eq!(desk.run(&search).output(), desk.run(&search).output());
        for (name, work) in files.into_iter().zip([4, 3, 2]) {
            write(name, work);
            desk.run(&search).assert_fails(2, &["different study"]);
            let found = rows(desk.run(&format!("{search} --force")).output());
            assert_eq!(found[0]["objective"], work.to_string());
            desk.run(&format!("{search} --report {name}")).assert_fails(2, &["input"]);
        }
    }
}

#[test]
fn a_search_over_ways_of_reading_a_file_depends_on_all_of_it() {
    let desk = Desk::new();
    // Only the first candidate sees the row that is edited.
    desk.write("model.toml", SAMPLE.replace("'work'", "2"));
    let search = "optimize model.toml --vary d.time.values.header=1,2 --minimize system.time_mean -n 2 --out d";
    desk.write("a.csv", "at,work\n0,1\n0,5\n");
    desk.run(search).output();
    desk.write("a.csv", "at,time\n0,1\n0,5\n");
    desk.run(search).assert_fails(2, &["different study"]);
}

/// A copy for each of the 200 scenarios would take twice the memory that is allowed, or more.
#[test]
fn a_wide_sweep_holds_a_long_table_once() {
    let desk = Desk::new();
    let lines: String = (0..300_000).map(|row| format!("{row},2\n")).collect();
    desk.write("a.csv", format!("time,work\n{lines}"));
    let column = "{ file = 'a.csv', column = 'time' }";
    let times = SAMPLE.replace("[0]", column);
    let counts = SAMPLE.replace(
        "times = [0]",
        "schedule = { block = 1, counts = { file = 'a.csv', column = 'work' } }",
    );
    for model in [JOBS, SAMPLE, &times, &counts] {
        desk.write("model.toml", model);
        let sweep = "sweep model.toml -q --jobs 1 --until 5 --vary run.seed=1..200";
        let swept = Statistics::from(
            desk.finish(confined("export MALLOC_ARENA_MAX=1; ulimit -v 240000", sweep)),
        );
        assert_eq!(swept.mean("run.seed=200:system.time_mean"), 2.0);
    }
}

#[test]
fn scenarios_that_read_a_table_differently_do_not_share_it() {
    let desk = Desk::new();
    desk.write("a.csv", "time,work,type\n09:00,2,x\n10:00,4,y\n");
    desk.write("model.toml", format!("time_unit = 'min'\nrun.start = '07:00'\n{JOBS}"));
    for (name, figure, cases) in [
        ("run.start", "end_time", [("07:00", 184.0), ("08:00", 124.0)]),
        ("time_unit", "end_time", [("min", 184.0), ("h", 7.0)]),
        ("s.table.where", "time_mean", [("type=x", 2.0), ("type=y", 4.0)]),
    ] {
        let sweep = format!("sweep model.toml --vary {name}={},{}", cases[0].0, cases[1].0);
        let swept = rows(desk.run(&sweep).output());
        for (value, expected) in cases {
            let row = swept.iter().find(|row| row[name] == value && row["metric"] == figure);
            assert_eq!(row.unwrap()["mean"].parse(), Ok(expected), "{name}={value}");
        }
    }
}
