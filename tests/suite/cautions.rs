//! Cautions come where there is something to beware of, and only there.

use crate::support::{run_text, statistics};

fn stands_still(model: &str, flags: &str) -> bool {
    let finished = run_text(model, flags);
    assert_eq!(finished.code, Some(0), "{}", finished.stderr);
    finished.stderr.contains("still to the end")
}

#[test]
fn work_that_is_under_way_does_not_stand_still() {
    // One entity comes at 10, and is due to leave at 160 or later.
    for element in [
        "delay.a = { time = 150, to = 'b' }",
        "station.a = { time = 150, to = 'b' }",
        "station.a = { setup.time = 70, time = 80, to = 'b' }",
        "station.a = { time = 150, breakdown = { uptime = 20, repair = 1 }, to = 'b' }",
        "task.a = { time = 150, needs = 'r', to = 'b' }\nresource.r = {}",
        "conveyor.a = { length = 150, speed = 1, spacing = 1, to = 'b' }",
    ] {
        let model = format!(
            "source.s = {{ times = [10], to = 'a' }}
            station.b = {{ time = 1, queue = 0, to = 'exit' }}\n{element}"
        );
        assert!(!stands_still(&model, "--until 100"), "{element}");
    }
    let queue = "source.s = { every = { kind = 'exp', mean = 1 }, to = 'a' }
        station.a = { time = { kind = 'exp', mean = 0.8 }, to = 'exit' }";
    assert!(!stands_still(queue, "--until 5 -n 200"));
}

#[test]
fn work_that_always_restarts_and_a_blocked_delay_do_stand_still() {
    // `b` fails after 20 of the 30 or more that a job takes, and is at work when the run ends.
    let model = "source.s = { times = [0, 0], to = 'a' }
        delay.a = { time = 1, to = 'b' }
        station.b = { time = { kind = 'uniform', min = 30, max = 31 }, queue = 0, breakdown = { uptime = 20, repair = 1, part = 'restart' }, to = 'exit' }";
    run_text(model, "--until 200").assert_fails(0, &["`a`", "`b`", "stand still"]);
}

#[test]
fn an_interval_is_too_wide_by_its_longer_side() {
    let model = "draw.luck = { kind = 'exp', mean = 1 }
        source.s = { times = [0], to = 'd' }
        delay.d = { time = '10 + luck * luck', to = 'exit' }";
    let mut on_one_side_only = 0;
    for count in (40..=400).step_by(20) {
        let flags = format!("-n {count}");
        let ours = statistics(model, &flags);
        let [mean, low, high] =
            ["mean", "ci_low", "ci_high"].map(|it| ours.cell("system.time_mean", it).unwrap());
        let is_wide = (high - mean).max(mean - low) > 0.15 * mean;
        assert_eq!(run_text(model, &flags).stderr.contains("too wide"), is_wide, "{flags}");
        on_one_side_only += u32::from(is_wide && (high - low) / 2.0 <= 0.15 * mean);
    }
    assert!(on_one_side_only > 0);
}

#[test]
fn no_losses_are_remarked_on_only_if_they_could_happen_and_matter() {
    // At half load, a wait of 1000 or a queue of 1000 is possible, and never seen.
    let model = |limit: &str| {
        format!(
            "run = {{ until = 1000, replications = 10 }}
            source.s = {{ every = {{ kind = 'exp', mean = 2 }}, to = 'a' }}
            station.a = {{ time = {{ kind = 'exp', mean = 1 }}, {limit}, to = 'exit' }}"
        )
    };
    let is_remarked = |model: &str, flags| run_text(model, flags).stderr.contains("no interval");
    let (endless, long) = (model("patience = inf"), model("patience = 1000"));
    for path in ["system.lost", "a.reneged"] {
        assert_eq!(statistics(&endless, "").cell(path, "ci_high"), Some(0.0));
        assert_eq!(statistics(&long, "").cell(path, "ci_high"), None);
    }
    assert!(!is_remarked(&endless, "") && !is_remarked(&long, ""));
    assert!(is_remarked(&format!("{long}\nmeasure.gone.final = 'system.lost'"), ""));
    assert!(is_remarked(&model("queue = 1000"), ""));
}

#[test]
fn a_percentile_with_no_upper_limit_says_why() {
    let model = "source.s = { every = 1, limit = 12, to = 'd' }
         delay.d = { time = { kind = 'uniform', min = 9, max = 11 }, to = 'exit' }";
    let says_so =
        |flags| run_text(model, flags).stderr.contains("`system.time_p95` has no upper limit");
    assert!(says_so("-n 10") && !says_so("-n 100"));
}
