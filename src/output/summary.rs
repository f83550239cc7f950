//! One screen about a run, or a row for each scenario of a sweep.

use std::collections::HashSet;
use std::io::{self, Write};

use super::bottleneck::Verdict;
use super::cell::Cell;
use super::digest::{Digest, Headline, Workplace};
use super::reading::Reading;
use super::statistics::{Study, setting_cell};
use super::table::{Format, Table};
use crate::text::{percent, printable};

const MOST_WORKPLACES: usize = 6;

pub fn write(study: Study, out: &mut dyn Write) -> io::Result<()> {
    let digest = Digest::of(study, study.first_finished());
    let title = study.plan.name.as_ref().map_or(String::new(), |name| format!("{name}: "));
    writeln!(out, "{}\n", printable(&(title + &digest.setting())))?;
    if study.plan.is_sweep {
        scenarios(study).write(Format::Table, out)?;
        writeln!(out)?;
    } else {
        write_run(&digest, out)?;
    }
    digest.on_intervals().iter().try_for_each(|note| writeln!(out, "{note}"))?;
    let compare = if study.plan.is_sweep {
        ", and `--compare system.time_mean` tests the differences"
    } else {
        ""
    };
    writeln!(out, "`--full` lists every figure{compare}.")
}

fn write_run(digest: &Digest, out: &mut dyn Write) -> io::Result<()> {
    let mut table = Table::new(["figure", "mean", "unit"]);
    for headline in digest.headlines() {
        let unit =
            Some(&*headline.unit).filter(|unit| !unit.is_empty()).map_or(Cell::Empty, Cell::from);
        table.push([headline.label.as_str().into(), Reading::cell(Some(headline.reading)), unit]);
    }
    table.write(Format::Table, out)?;
    writeln!(out)?;

    let verdict = Verdict::of(digest);
    write_workplaces(&digest.ranked(verdict.as_ref().map(|verdict| verdict.name)), out)?;
    let mut sentences = verdict.iter().flat_map(Verdict::sentences);
    sentences.try_for_each(|sentence| writeln!(out, "{}", printable(&sentence)))
}

fn write_workplaces(ranked: &[&Workplace], out: &mut dyn Write) -> io::Result<()> {
    if ranked.is_empty() {
        return Ok(());
    }
    let mut table = Table::new(["element", "utilization", "", "blocked", "down", "queue", "wait"]);
    for place in ranked.iter().take(MOST_WORKPLACES) {
        let [_, _, down, blocked, ..] = place.staffed_shares().unwrap_or_default();
        let share = |share: f64| if share > 0.0 { Cell::Text(percent(share)) } else { Cell::Empty };
        let utilization = place.utilization.map(|utilization| utilization.mean);
        let bar = |share: f64| {
            let filled = ((10.0 * share).round() as usize).min(10);
            Cell::Text("█".repeat(filled) + &"░".repeat(10 - filled))
        };
        table.push([
            place.name.into(),
            utilization.map_or(Cell::Empty, |share| Cell::Text(percent(share))),
            utilization.map_or(Cell::Empty, bar),
            share(blocked),
            share(down),
            Reading::cell(place.queue),
            Reading::cell(place.wait),
        ]);
    }
    table.write(Format::Table, out)?;
    if ranked.len() > MOST_WORKPLACES {
        writeln!(out, "and {} more", ranked.len() - MOST_WORKPLACES)?;
    }
    writeln!(out)
}

/// A figure by which the scenarios of a sweep are shown.
pub struct Response {
    pub label: String,
    pub path: String,
    pub unit: String,
    /// One for each scenario.
    pub readings: Vec<Option<Reading>>,
}

/// The throughputs, the figures of the system that tell the scenarios apart, those who gave up,
/// the model's measures, and the compared one.
pub fn responses(study: Study) -> Vec<Response> {
    let until_empty = study.plan.scenarios[0].facts.until.is_none();
    let (mut responses, mut rare) = (Vec::<Response>::new(), HashSet::new());
    for scenario in 0..study.results.len() {
        let digest = Digest::of(study, scenario);
        let (time, rate) = (digest.time_unit(), format!("entities {}", digest.rate_unit()));
        let system = |label, metric, unit| digest.headline(label, "system", metric, unit);
        let with_unit = |unit: &str, headline| Headline { unit: unit.to_owned(), ..headline };
        let output = match until_empty {
            true => system("end time", "end_time", time).into_iter().collect(),
            false => digest.throughputs().into_iter().map(|it| with_unit(&rate, it)).collect(),
        };
        let stay = [
            system("time in system", "time_mean", time),
            system("work in progress", "wip_mean", "entities"),
        ];
        let losses = system("lost", "lost", "").into_iter().chain(digest.giving_up());
        let losses: Vec<_> = losses.map(|loss| with_unit("entities", loss)).collect();
        rare.extend(losses.iter().map(|loss| loss.path.clone()));
        let compared = study.plan.compared().and_then(|path| {
            let (label, reading) = (path.to_owned(), study.reading(scenario, path)?);
            Some(Headline { path: label.clone(), label, reading, unit: String::new() })
        });
        let all = [output, stay.into_iter().flatten().collect(), losses, digest.measures()];
        let mut next = 0;
        for Headline { label, reading, unit, path } in all.into_iter().flatten().chain(compared) {
            let known = responses.iter().position(|known| known.path == path);
            let place = known.unwrap_or_else(|| {
                let readings = vec![None; study.results.len()];
                responses.insert(next, Response { label, path, unit, readings });
                next
            });
            responses[place].readings[scenario].get_or_insert(reading);
            next = next.max(place + 1);
        }
    }
    responses.retain(|response| {
        !rare.contains(&response.path)
            || study.plan.compared() == Some(&response.path)
            || response.readings.iter().flatten().any(|reading| reading.mean > 0.0)
    });
    responses
}

/// A row for each scenario that did not fail.
pub fn scenarios(study: Study) -> Table {
    let (plan, responses) = (study.plan, responses(study));
    // The name of a plain point of a grid only repeats its values.
    let is_grid = !plan.varied.is_empty()
        && plan.scenarios.iter().all(|scenario| {
            let settings = plan
                .varied
                .iter()
                .zip(&scenario.values)
                .map(|(name, value)| format!("{name}={value}"));
            scenario.name == settings.collect::<Vec<_>>().join(" ")
        });
    let leading = if is_grid { plan.varied.clone() } else { vec!["scenario".to_owned()] };
    let labels = responses.iter().map(|response| response.label.clone());
    let mut table = Table::new(leading.into_iter().chain(labels).chain(["bottleneck".to_owned()]));
    for (index, scenario) in plan
        .scenarios
        .iter()
        .enumerate()
        .filter(|&(index, _)| study.results[index].failure.is_none())
    {
        let mut row: Vec<Cell> = match is_grid {
            true => scenario.values.iter().map(|value| setting_cell(value)).collect(),
            false => vec![scenario.name.as_str().into()],
        };
        row.extend(responses.iter().map(|response| Reading::cell(response.readings[index])));
        let bottleneck = Verdict::of(&Digest::of(study, index)).map(|verdict| verdict.brief());
        row.push(bottleneck.map_or(Cell::Empty, Cell::Text));
        table.push(row);
    }
    table
}
