//! Signs that a plan of format 1, which has no checksum, was changed after it was written.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use serde_json::{Value, json};

use super::folder::description_in;
use super::layout::Layout;
use super::plan::{Plan, Scenario, hash};
use super::sketch::Sketch;

/// Whether all that it refers to exists, and the model's text is the one that was hashed.
pub fn is_consistent(plan: &Plan) -> bool {
    let compared = plan.protocol.compare.as_deref();
    let is_sound = |scenario: &Scenario| {
        plan.layouts.get(scenario.layout).is_some_and(|layout| {
            !layout.figures.is_empty() && compared.is_none_or(|path| layout.find(path).is_some())
        })
    };
    let used: HashSet<_> = plan.scenarios.iter().map(|scenario| scenario.layout).collect();
    let values = plan.scenarios.iter().flat_map(|scenario| &scenario.values);
    let mut texts =
        plan.settings.iter().chain(&plan.varied).chain(values).chain([&plan.origin.model]);
    // The hash also covers any data files, which are not at hand.
    let has_all_text = plan.origin.lines_left_out == 0 && !texts.any(|text| text.contains("file"));
    !plan.scenarios.is_empty()
        && plan.scenarios.iter().all(is_sound)
        && used.len() == plan.layouts.len()
        && (0.5..1.0).contains(&plan.protocol.confidence)
        && plan.sketch.as_ref().is_none_or(has_its_places)
        && (!has_all_text || hash(|take| take(&plan.origin.model)) == plan.model_hash)
}

fn has_its_places(Sketch { places, links, .. }: &Sketch) -> bool {
    let ends = links.iter().flat_map(|link| [&link.from, &link.to]);
    let users = places.iter().flat_map(|place| &place.users);
    ends.chain(users).all(|&id| (id as usize) < places.len())
}

/// Whether two parts' plans are the same, but for what each shard's command may choose for itself.
pub fn agree(one: &Plan, other: &Plan) -> bool {
    let common = |plan: &Plan| {
        let mut plan = plan.clone();
        plan.origin.command.clear();
        (plan.protocol.confidence, plan.protocol.compare) = (0.0, None);
        json!(plan)
    };
    common(one) == common(other)
}

/// Holds the plan of a `journal` against any results of it in a folder, and gives their confidence.
pub fn check_against_results(plan: &Plan, journal: &Path, folder: &Path) -> Result<Option<f64>> {
    let is_ours = |description: &Value| description["study"] == plan.identity();
    let Some(description) = description_in(folder).filter(is_ours) else { return Ok(None) };
    let contradicts = |file: &str| {
        anyhow!(
            "the plan in `{}` contradicts `{}`, so one of them was edited; put back a copy, or remove that one",
            journal.display(),
            folder.join(file).display()
        )
    };
    let (settings, facts) = (&description["settings"], &plan.scenarios[0].facts);
    let is_described = description["seed"] == plan.seed
        && description["name"] == json!(plan.name)
        && description["time_unit"] == json!(plan.time_unit)
        && settings["until"].as_f64() == facts.until
        && settings["warmup"].as_f64() == Some(facts.warmup);
    ensure!(is_described, contradicts("run.json"));

    // A scenario that failed has no rows.
    if description["failures"].as_array().is_none_or(Vec::is_empty)
        && let Ok(statistics) = fs::read_to_string(folder.join("stats.csv"))
    {
        let known: HashSet<_> = words(&statistics).collect();
        let names = plan.layouts.iter().flat_map(Layout::names).flatten();
        ensure!(names.flat_map(words).all(|word| known.contains(word)), contradicts("stats.csv"));
    }
    Ok(settings["confidence"].as_f64())
}

/// These survive a spreadsheet that saves the file again in its own way.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter(|word| word.starts_with(char::is_alphabetic))
}
