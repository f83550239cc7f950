//! What a newcomer is likely to get wrong, and the advice that leads to the cure.

use crate::support::{Statistics, flowsim, flowsim_reading, run_text};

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
