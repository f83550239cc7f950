//! Holds the bottleneck that is named to the one that a simulation of each improvement finds.
//!
//! `FLOWSIM_PLANTS=1001..1400 FLOWSIM_REPLICATIONS=30 cargo test pays_most -- --nocapture` is the long mode.

use std::path::Path;

use flowsim::load::{Changes, ModelFile};
use flowsim::stats::{Moments, t_quantile};
use flowsim::study::replication::{Method, Replicator};
use rayon::prelude::*;

use super::plants::{Change, Plant, Supply};
use crate::support::{flowsim_reading, run_text};

/// The plant limits the throughput if some improvement raises it by this share.
const LEAST_RISE: f64 = 0.01;

fn mean(values: &[f64]) -> f64 {
    Moments::of(values).mean().unwrap()
}

/// The throughput and the time in system of each replication. A stream goes by its name, so every
/// variant of a plant gets the same random numbers.
fn simulate(text: &str, replications: u32) -> [Vec<f64>; 2] {
    let file = ModelFile::parse(Path::new("plant.toml"), text).unwrap();
    let model = file.load(&Changes::default()).unwrap_or_else(|error| panic!("{error}\n{text}"));
    let mut replicator = Replicator::new(&model, ());
    let run = |replication| {
        let record = replicator.run(replication, Method::default(), &mut |_| true);
        record.unwrap_or_else(|fault| panic!("{fault}\n{text}")).figures
    };
    let runs: Vec<_> = (1..=replications).map(run).collect();
    ["system.throughput", "system.time_mean"].map(|path| {
        let place = model.find_figure(path).unwrap();
        runs.iter().map(|figures| figures[place]).collect()
    })
}

/// What each candidate gains in each replication, as a share of the plant's throughput or time in system.
fn gains(plant: &Plant, replications: u32) -> Vec<(String, Vec<f64>)> {
    let before = simulate(&plant.text(Change::None), replications);
    let gains = |change| {
        let after = simulate(&plant.text(change), replications);
        [(0, 1.0), (1, -1.0)].map(|(aim, sign)| {
            let (pairs, scale) = (after[aim].iter().zip(&before[aim]), sign / mean(&before[aim]));
            pairs.map(|(after, before)| (after - before) * scale).collect::<Vec<_>>()
        })
    };
    let (servers, resources) = plant.candidates();
    let mut all: Vec<_> =
        servers.iter().map(|name| (name.clone(), gains(Change::Faster(name)))).collect();
    for name in resources {
        // Its stations are faster too, so it is credited with no more than plenty of it would gain.
        let (faster, plenty) = (gains(Change::Faster(name)), gains(Change::Plenty(name)));
        let less =
            |aim: usize| if mean(&faster[aim]) < mean(&plenty[aim]) { &faster } else { &plenty };
        all.push((name.to_owned(), [0, 1].map(|aim| less(aim)[aim].clone())));
    }
    let is_limited = !matches!(plant.supply, Supply::Light | Supply::Heavy)
        || all.iter().any(|(_, [rise, _])| mean(rise) >= LEAST_RISE);
    all.into_iter()
        .map(|(name, [rise, fall])| (name, if is_limited { rise } else { fall }))
        .collect()
}

/// How one verdict fared.
struct Score {
    is_best: bool,
    /// The best, or within a 95 % interval of it.
    is_hit: bool,
    /// It named others that may pay as much.
    is_weak: bool,
    gain: f64,
    best_gain: f64,
}

fn score(output: &str, gains: &[(String, Vec<f64>)]) -> Score {
    let leads = ["bottleneck is `", "bottlenecks are `", "pays most to speed up `"];
    let verdict = leads.iter().find_map(|lead| Some(output.split_once(lead)?.1));
    let verdict = verdict.unwrap_or_else(|| panic!("no bottleneck in\n{output}"));
    let named = gains.iter().find(|(name, _)| verdict.split('`').next() == Some(name)).unwrap();
    let best = gains.iter().max_by(|a, b| mean(&a.1).total_cmp(&mean(&b.1))).unwrap();
    let behind: Vec<_> = best.1.iter().zip(&named.1).map(|(best, named)| best - named).collect();
    let error = Moments::of(&behind).standard_error().unwrap();
    Score {
        is_best: mean(&behind) <= 0.0,
        is_hit: mean(&behind) <= error * t_quantile(0.975, behind.len() as u64 - 1),
        is_weak: verdict.contains("The evidence is weak") || verdict.contains("A run may show"),
        gain: mean(&named.1),
        best_gain: mean(&best.1),
    }
}

fn share<'a>(scores: impl Iterator<Item = &'a Score> + Clone, test: fn(&Score) -> bool) -> f64 {
    scores.clone().filter(|score| test(score)).count() as f64 / scores.count() as f64
}

#[test]
fn what_is_named_pays_most_to_speed_up_in_nine_plants_of_ten() {
    let setting = |name, default: &str| std::env::var(name).unwrap_or(default.to_owned());
    let plants = setting("FLOWSIM_PLANTS", "1001..1200");
    let [first, last] =
        <[_; 2]>::from(plants.split_once("..").unwrap()).map(|end| end.parse::<u32>().unwrap());
    let replications = setting("FLOWSIM_REPLICATIONS", "8").parse().unwrap();
    let try_plant = |number: u32| {
        let plant = Plant::numbered(number);
        let (text, gains) = (plant.text(Change::None), gains(&plant, replications));
        // With other random numbers than the experiment's.
        let summary = run_text(&text, "--summary -n 5 --seed 2 --jobs 1");
        let check = flowsim_reading("check - --format table", &text);
        [summary, check].map(|command| score(command.output(), &gains))
    };
    let scores: Vec<_> = (first..=last).into_par_iter().map(try_plant).collect();
    let hits = [(0, "the summary"), (1, "check")].map(|(which, name)| {
        let scores = scores.iter().map(|pair| &pair[which]);
        let sum = |of: fn(&Score) -> f64| scores.clone().map(of).sum::<f64>();
        let hits = share(scores.clone(), |score| score.is_hit);
        println!(
            "{name}: hits {hits:.3}, the very best {:.3}, share of the best gain {:.3}, \
             called weak {:.3}, hits among the others {:.3}",
            share(scores.clone(), |score| score.is_best),
            sum(|score| score.gain) / sum(|score| score.best_gain),
            share(scores.clone(), |score| score.is_weak),
            share(scores.clone().filter(|score| !score.is_weak), |score| score.is_hit),
        );
        hits
    });
    assert!(hits.iter().all(|&hits| hits >= 0.9), "{hits:?}");
}
