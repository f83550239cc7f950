//! A study's results as rows.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use super::cell::Cell;
use super::file::Output;
use super::line::Lines;
use super::reading::Reading;
use super::rows::Dialect;
use super::table::{Format, Table, write_csv, write_json};
use crate::stats::{Interval, Moments};
use crate::study::estimate::{Estimate, Evidence};
use crate::study::plan::Plan;
use crate::study::replication::Record;
use crate::study::results::Results;
use crate::study::{Replica, caution, compare, series};

const STATISTICS: [&str; 8] =
    ["element", "type", "metric", "mean", "ci_low", "ci_high", "sd", "replications"];
const COMPARISON: [&str; 5] = ["mean", "difference", "ci_low", "ci_high", "verdict"];
const SERIES: [&str; 6] = ["time", "element", "metric", "mean", "ci_low", "ci_high"];
const REPLICATIONS: [&str; 5] = ["replication", "element", "type", "metric", "value"];

/// A setting's value, as a number if it is one.
pub fn setting_cell(value: &str) -> Cell {
    match value.parse::<f64>() {
        Ok(number)
            if number.is_finite()
                && (crate::text::exact(number) == value || value.contains('.')) =>
        {
            Cell::Exact(number)
        }
        _ if value.is_empty() => Cell::Empty,
        _ => Cell::from(value),
    }
}

/// A param may have the name of one of the other columns.
pub fn setting_column(name: &str, others: &[&str]) -> String {
    let is_taken = name == "scenario" || others.contains(&name);
    if is_taken { format!("params.{name}") } else { name.to_owned() }
}

/// `own`, after the columns that say which scenario a row is of if the study is a sweep.
pub fn columns(plan: &Plan, own: &[&str]) -> Vec<String> {
    let varied = plan.varied.iter().map(|name| setting_column(name, own));
    let leading = ["scenario".to_owned()].into_iter().chain(varied).filter(|_| plan.is_sweep);
    leading.chain(own.iter().map(|&column| column.to_owned())).collect()
}

/// The cells under the leading [`columns`].
pub fn leading_cells(plan: &Plan, scenario: usize) -> Vec<Cell> {
    let scenario = &plan.scenarios[scenario];
    let cells = [Cell::from(scenario.name.as_str())]
        .into_iter()
        .chain(scenario.values.iter().map(|value| setting_cell(value)));
    cells.filter(|_| plan.is_sweep).collect()
}

fn interval_cells(interval: Option<Interval>) -> [Cell; 2] {
    [interval.map(|interval| interval.low).into(), interval.map(|interval| interval.high).into()]
}

pub fn estimate_cells(Estimate { value, low, high }: Estimate) -> [Cell; 3] {
    [value, low, high].map(Cell::from)
}

/// The fields of the object `own`, after those that say which study they are of.
pub fn document(plan: &Plan, own: Value) -> Value {
    let head = json!({
        "version": env!("CARGO_PKG_VERSION"),
        "study": plan.identity(),
        "name": plan.name,
        "model_hash": plan.model_hash,
        "seed": plan.seed,
    });
    [head, own].iter().filter_map(Value::as_object).flat_map(Map::clone).collect()
}

/// A finished study.
#[derive(Clone, Copy)]
pub struct Study<'a> {
    pub plan: &'a Plan,
    pub results: &'a [Results],
}

impl<'a> Study<'a> {
    pub fn evidence(self, scenario: usize) -> Evidence<'a> {
        self.plan.evidence(scenario, &self.results[scenario])
    }

    /// Writes the comparison if one was asked for, and else the statistics.
    pub fn write(self, format: Format, out: &mut dyn Write) -> io::Result<()> {
        let is_comparison = self.plan.protocol.compare.is_some();
        if format == Format::Csv && !is_comparison {
            return self.write_statistics(out);
        }
        let table = if is_comparison { self.comparison() } else { self.table() };
        if format != Format::Json {
            return table.write(format, out);
        }
        let mut document = self.description();
        document[if is_comparison { "comparison" } else { "statistics" }] = json!(table);
        write_json(&document, out)
    }

    pub fn table(self) -> Table {
        Table { columns: columns(self.plan, &STATISTICS), rows: self.statistics().collect() }
    }

    /// The first scenario that did not fail.
    pub fn first_finished(self) -> usize {
        self.results.iter().position(|results| results.failure.is_none()).unwrap_or(0)
    }

    /// The figure with this path, if the scenario has one.
    pub fn reading(self, scenario: usize, path: &str) -> Option<Reading> {
        Reading::of(self.evidence(scenario).estimate(self.plan.layout(scenario).find(path)?))
    }

    pub fn write_statistics(self, out: &mut dyn Write) -> io::Result<()> {
        write_csv(Dialect::Csv, &columns(self.plan, &STATISTICS), self.statistics(), out)
    }

    fn statistics(self) -> impl Iterator<Item = Vec<Cell>> {
        self.results.iter().enumerate().flat_map(move |(scenario, results)| {
            let leading = leading_cells(self.plan, scenario);
            self.plan.layout(scenario).names().zip(results.figures.iter()).enumerate().map(
                move |(index, (names, figure))| {
                    let mut row = leading.clone();
                    row.extend(names.map(Cell::from));
                    let estimate = self.evidence(scenario).estimate(index);
                    row.extend(estimate_cells(estimate));
                    // The few replications that have a percentile of their own do not stand for a bound.
                    row.extend(match estimate.is_bound() {
                        true => [Cell::Empty, Cell::Number(results.replications.into())],
                        false => [figure.sd().into(), Cell::Number(figure.count() as f64)],
                    });
                    row
                },
            )
        })
    }

    fn comparison(self) -> Table {
        let mut table = Table::new(columns(self.plan, &COMPARISON));
        let differences = compare::differences(self.results, self.plan.protocol.confidence)
            .into_iter()
            .enumerate();
        for (scenario, compared) in
            differences.filter(|&(scenario, _)| self.results[scenario].failure.is_none())
        {
            let [low, high] = interval_cells(compared.interval);
            let own = [
                compared.mean.into(),
                compared.difference.into(),
                low,
                high,
                compared.verdict().into(),
            ];
            table.push(leading_cells(self.plan, scenario).into_iter().chain(own));
        }
        table
    }

    pub fn write_series(self, out: &mut Output) -> io::Result<()> {
        let rows = self.results.iter().enumerate().flat_map(|(scenario, _)| {
            let leading = leading_cells(self.plan, scenario);
            self.series(scenario).map(move |(time, names, moments)| {
                let own = [time.into(), names[0].as_str().into(), names[1].as_str().into()];
                leading
                    .iter()
                    .cloned()
                    .chain(own)
                    .chain(estimate_cells(Estimate::of_mean(
                        &moments,
                        self.plan.protocol.confidence,
                    )))
                    .collect::<Vec<_>>()
            })
        });
        write_csv(out.dialect(), &columns(self.plan, &SERIES), rows, out)
    }

    /// Each period's end, with each line's names and value then.
    pub fn series(&self, scenario: usize) -> impl Iterator<Item = (f64, &[String; 2], Moments)> {
        let (lines, results) = (&self.plan.layout(scenario).lines, &self.results[scenario]);
        let (every, until) = (
            self.plan.protocol.method.every.unwrap_or(f64::INFINITY),
            self.plan.scenarios[scenario].facts.until,
        );
        let values = results.series.iter().zip(lines.iter().cycle());
        values.enumerate().map(move |(index, (value, names))| {
            let time = series::period_end(1 + index / lines.len(), every, until);
            (time, names, series::with_ended_runs(value, &names[1], results.series_replications))
        })
    }

    fn each_scenario(self, of: impl Fn(usize, &Results) -> Vec<String>) -> Vec<String> {
        let labelled = |(scenario, results): (usize, _)| {
            let label = if self.plan.is_sweep {
                format!("scenario `{}`: ", self.plan.scenarios[scenario].name)
            } else {
                String::new()
            };
            of(scenario, results).into_iter().map(move |text| format!("{label}{text}"))
        };
        self.results.iter().enumerate().flat_map(labelled).collect()
    }

    pub fn cautions(self) -> Vec<String> {
        let plan = self.plan;
        let own = self.each_scenario(|scenario, _| caution::cautions(self.evidence(scenario)));
        [&plan.protocol.cautions[..], &own].concat()
    }

    pub fn failures(self) -> Vec<String> {
        self.each_scenario(|_, results| results.failure.iter().cloned().collect())
    }

    /// What it would take to repeat the study, and what to beware of.
    pub fn description(self) -> Value {
        let (plan, protocol) = (self.plan, &self.plan.protocol);
        let facts = &plan.scenarios[0].facts;
        let own = json!({
            "time_unit": plan.time_unit,
            "settings": {
                "set": plan.settings,
                "until": Cell::from(facts.until),
                "warmup": Cell::from(facts.warmup),
                "replications": self.results.iter().map(|results| results.replications).max(),
                "first_replication": protocol.first_replication,
                "batches": protocol.method.batches,
                "precision": protocol.precision,
                "confidence": protocol.confidence,
                "compare": protocol.compare,
                "scenarios": plan.scenarios.iter().map(|scenario| &scenario.name).collect::<Vec<_>>(),
            },
            "cautions": self.cautions(),
        });
        let mut description = document(plan, own);
        if plan.is_sweep {
            description["failures"] = json!(self.failures());
        }
        description
    }
}

/// The figures of each replication or batch, written as they come.
pub struct Replications<'a> {
    plan: &'a Plan,
    out: Output,
    /// A scenario, its leading cells, and the names of each of its figures, all as CSV.
    spelt: Option<(usize, Vec<u8>, Vec<Vec<u8>>)>,
}

impl<'a> Replications<'a> {
    pub fn new(plan: &'a Plan, out: Output) -> io::Result<Self> {
        Ok(Self { plan, out: out.with_header(columns(plan, &REPLICATIONS))?, spelt: None })
    }

    pub fn write(&mut self, replica: Replica, record: &Record) -> io::Result<()> {
        let (plan, scenario, dialect) = (self.plan, replica.scenario as usize, self.out.dialect());
        self.spelt.take_if(|spelt| spelt.0 != scenario);
        let (_, leading, names) = self.spelt.get_or_insert_with(|| {
            let names = plan
                .layout(scenario)
                .names()
                .map(|names| dialect.row_start(&names.map(Cell::from)));
            (scenario, dialect.row_start(&leading_cells(plan, scenario)), names.collect())
        });
        let first = if plan.protocol.method.batches > 1 {
            1
        } else {
            plan.protocol.first_replication + replica.index
        };
        let mut lines = Lines::new(&mut self.out);
        for (number, values) in (u64::from(first)..).zip(record.figures.chunks(names.len())) {
            names.iter().zip(values).for_each(|(names, &value)| {
                lines.text(&leading).integer(number).text(",").text(names).number(value).end()
            });
        }
        lines.finish()
    }

    pub fn into_inner(self) -> Output {
        self.out
    }
}
