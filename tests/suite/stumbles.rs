//! What a newcomer is likely to get wrong, and the advice that leads to the cure.

use crate::support::{Statistics, flowsim, flowsim_reading, rows, run_text};

/// A truck every 30 minutes in working hours, each taking the only door for 40: a load of 4/3.
const DOCK: &str = "
    time_unit = 'min'
    run.until = '70d'
    calendar.day.open = ['Mon-Fri 06:00-18:00']
    source.trucks = { every = { kind = 'exp', mean = 30 }, calendar = 'day', to = 'door' }
    resource.forklift = { count = 3, calendar = 'day' }
    station.door = { needs = 'forklift', time = 40, to = 'exit' }";

#[test]
fn a_station_is_the_bottleneck_when_its_operators_keep_shorter_hours() {
    let summary = run_text(DOCK, "--summary").stdout;
    assert!(
        summary.contains("The bottleneck is `door`") && summary.contains("waiting for a resource"),
        "{summary}"
    );
    let loads = flowsim_reading("check - --format csv", DOCK).stdout;
    let door: Vec<_> =
        loads.lines().find(|line| line.starts_with("door,")).unwrap().split(',').collect();
    assert!((door[4].parse::<f64>().unwrap() - 4.0 / 3.0).abs() < 1e-9, "{loads}");
    assert_eq!(door[10], "yes");
}

#[test]
fn a_run_that_ends_in_the_first_block_may_lack_a_unit() {
    let model =
        "time_unit = 's'\nsource.s = { schedule = { block = '1h', counts = [9, 5] }, to = 'exit' }";
    let cautions = run_text(model, "--until 4").stderr;
    assert!(cautions.contains("lack a unit") && !cautions.contains("arrivals stop"), "{cautions}");
}

#[test]
fn habits_from_elsewhere_get_the_right_advice() {
    for (flags, advice) in [
        ("run --reps 5", "`-n`"),
        ("run --vary clerks=1..3", "`sweep`"),
        ("run --output a.csv", "> FILE"),
        ("sweep --vary clerks=1-3", "1..3"),
        ("run --set desk.capacity=12", "`batch`"),
        ("run --set desk.batch=12", "batch = { min"),
        ("run --set 'desk.to={ chance = { desk = 10, exit = 90 } }'", "0.1"),
    ] {
        flowsim(&format!("{flags} models/starter.toml")).assert_fails(2, &[advice]);
    }
}

#[test]
fn a_belt_s_speed_with_a_unit_gets_a_spelling_that_works() {
    let belt = |speed: &str| {
        let model = "time_unit = 'min'\nsource.s = { times = [0], to = 'belt' }";
        run_text(
            &format!(
                "{model}\nconveyor.belt = {{ length = 24, spacing = 1, speed = '{speed}', to = 'exit' }}"
            ),
            "",
        )
    };
    belt("0.2 m/s").assert_fails(2, &["plain numbers", "0.2 / 1s"]);
    Statistics::from(belt("0.2 / 1s")).assert_exactly(&[("system.time_mean", 2.0)]);
}

#[test]
fn a_type_s_table_in_another_letter_case_gets_the_source_s_spelling() {
    run_text("type.Fast.priority = 1\nsource.s = { times = [0], type = 'fast', to = 'exit' }", "")
        .assert_fails(2, &["`Fast` is never made", "did you mean `fast`?"]);
}

#[test]
fn check_points_out_a_hold_that_is_never_released() {
    let ward = |keys: &str| {
        let model = format!(
            "resource.bed = {{}}
             source.s = {{ times = [0], to = 'ward' }}
             task.ward = {{ hold = 'bed', {keys} to = 'exit' }}"
        );
        flowsim_reading("check - --format table", &model)
            .output()
            .contains("until the entity leaves")
    };
    assert!(ward("") && !ward("release = 'bed',"));
}

#[test]
fn a_run_of_one_shift_is_judged_by_that_shift() {
    let model = "time_unit = 'min'
        run = { start = '08:00', until = '8h' }
        calendar.day.open = '08:00-16:00'
        source.s = { every = 10, to = 'desk' }
        station.desk = { time = 5, calendar = 'day', to = 'exit' }";
    let load = |flags: &str| {
        let loads = flowsim_reading(&format!("check - --format csv {flags}"), model);
        rows(loads.output())[0]["load"].parse::<f64>().unwrap()
    };
    assert!((load("") - 0.5).abs() < 1e-9 && (load("--set run.until=70d") - 1.5).abs() < 1e-9);
    assert_eq!(run_text(model, "").stderr, "");
}

#[test]
fn the_summary_finds_a_bottleneck_that_is_a_belt_or_a_held_resource() {
    let belt = "run.until = 1000
        source.s = { every = 2, to = 'pay' }
        station.pay = { time = 1, queue = 5, to = 'tunnel' }
        conveyor.tunnel = { length = 36, speed = 1, spacing = 6, to = 'exit' }";
    assert!(run_text(belt, "--summary").output().contains("The bottleneck is `tunnel`"));
    let pallet = "run.until = 1000
        resource.pallet = {}
        source.s = { every = 2.5, to = 'a' }
        station.a = { time = 1, hold = 'pallet', to = 'b' }
        station.b = { time = 1, to = 'c' }
        station.c = { time = 1, to = 'exit' }";
    assert!(run_text(pallet, "--summary").output().contains("The bottleneck is `pallet`"));
}

#[test]
fn what_is_seldom_meant_is_cautioned_and_its_cure_is_not() {
    let day = "source.s = { schedule = { block = '8h', counts = [0, 9, 0] }, to = 'exit' }";
    let late = "source.s = { every = 10, start = '2d', to = 'exit' }";
    let slow = "source.s = { every = '2d', to = 'exit' }";
    for (model, mistake, cure, caution) in [
        (day, "run.start=08:00", "run.start=00:00", "not at midnight"),
        (late, "s.every=10", "s.start=1h", "after the run has ended"),
        (slow, "s.start=0", "s.every=1h", "lack a unit"),
    ] {
        let model = format!("time_unit = 'min'\nrun.until = '1d'\n{model}");
        run_text(&model, &format!("--set {mistake}")).assert_fails(0, &[caution]);
        let cured = run_text(&model, &format!("--set {cure}"));
        assert!(cured.code == Some(0) && !cured.stderr.contains(caution), "{}", cured.stderr);
    }
}

#[test]
fn values_as_other_tools_spell_them_get_ours() {
    for (setting, advice) in [
        ("desk.time=TRIA(1,2,4.5)", "kind = \"tri\""),
        ("desk.time=random.expovariate(2)", "kind = \"exp\""),
        ("desk.needs=ann or bob", "any = "),
        ("desk.calendar=Sat 08:00-18:00", "open = \"Sat 08:00-18:00\""),
        ("desk.balk=3", "`queue`"),
        ("desk.set.priority=high", "smallest goes first"),
        ("prompt.value=time_in_system", "`age`"),
        ("prompt.type=a", "NAME.TYPE.mean"),
    ] {
        flowsim(&format!("run models/starter.toml --set '{setting}'")).assert_fails(2, &[advice]);
    }
    run_text("name = “dock”", "").assert_fails(2, &["curly"]);
    flowsim("run models/starter").assert_fails(2, &["did you mean `models/starter.toml`"]);
    flowsim("run log.csv").assert_fails(2, &["is data"]);
    flowsim("sweep models/starter.toml --vary clerks 2,4").assert_fails(2, &["="]);
    let search = "optimize models/starter.toml --vary clerks=2,3 --minimize clerks --require";
    flowsim(&format!("{search} 'desk.utilization<80'")).assert_fails(2, &["as 0.8"]);
    flowsim(&format!("{search} 'desk.waited <= 5%'")).assert_fails(2, &["as 0.05"]);
}
