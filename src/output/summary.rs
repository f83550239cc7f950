//! One screen about a run, or a row for each scenario of a sweep.

use std::io::{self, Write};

use super::cell::Cell;
use super::digest::Digest;
use super::reading::Reading;
use super::statistics::{Study, setting_cell};
use super::table::{Format, Table};
use crate::text::{percent, printable};

const MOST_HEADLINES: usize = 10;
const MOST_WORKPLACES: usize = 6;
/// Of the model's own measures, in a sweep's table.
const MOST_MEASURES: usize = 2;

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
    let headlines = digest.headlines();
    let mut table = Table::new(["figure", "mean", "unit"]);
    for headline in headlines.iter().take(MOST_HEADLINES) {
        let unit =
            Some(&*headline.unit).filter(|unit| !unit.is_empty()).map_or(Cell::Empty, Cell::from);
        table.push([headline.label.as_str().into(), Reading::cell(Some(headline.reading)), unit]);
    }
    table.write(Format::Table, out)?;
    writeln!(out)?;

    let ranked = digest.ranked();
    if ranked.is_empty() {
        return Ok(());
    }
    let mut table = Table::new(["element", "utilization", "", "blocked", "down", "queue", "wait"]);
    for place in ranked.iter().take(MOST_WORKPLACES) {
        let [_, _, down, blocked, ..] = place.shares.unwrap_or_default();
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
    writeln!(out)?;
    digest.verdict().iter().try_for_each(|verdict| writeln!(out, "{}", printable(verdict)))
}

/// A figure by which the scenarios of a sweep are shown.
pub struct Response {
    pub label: String,
    pub path: String,
    pub unit: String,
}

/// Those of the system that tell the scenarios apart, the model's first measures, and the compared one.
pub fn responses(study: Study) -> Vec<Response> {
    let is_any = |path: &str| {
        let is_positive =
            |scenario| study.reading(scenario, path).is_some_and(|reading| reading.mean > 0.0);
        (0..study.results.len()).any(is_positive)
    };
    let digest = Digest::of(study, study.first_finished());
    let (time, rate) = (digest.time_unit(), format!("entities {}", digest.rate_unit()));
    let until_empty = study.plan.scenarios[0].facts.until.is_none();
    let system = [
        ("throughput", "throughput", &*rate, !until_empty),
        ("end time", "end_time", time, until_empty),
        ("time in system", "time_mean", time, true),
        ("work in progress", "wip_mean", "entities", true),
        ("lost", "lost", "entities", is_any("system.lost")),
    ];
    let response = |label: &str, path, unit: &str| Response {
        label: label.to_owned(),
        path,
        unit: unit.to_owned(),
    };
    let system = system
        .into_iter()
        .filter(|row| row.3)
        .map(|(label, metric, unit, _)| response(label, format!("system.{metric}"), unit));
    let measures = digest
        .measures()
        .take(MOST_MEASURES)
        .map(|(name, metric)| response(name, format!("{name}.{metric}"), ""));
    let mut responses: Vec<_> = system.chain(measures).collect();
    let compared =
        study.plan.compared().filter(|&path| responses.iter().all(|known| known.path != path));
    responses.extend(compared.map(|path| response(path, path.to_owned(), "")));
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
        row.extend(
            responses.iter().map(|response| Reading::cell(study.reading(index, &response.path))),
        );
        let bottleneck = Digest::of(study, index).brief_verdict();
        row.push(bottleneck.map_or(Cell::Empty, Cell::Text));
        table.push(row);
    }
    table
}
