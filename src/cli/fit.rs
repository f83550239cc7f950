use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;

use super::input::{Group, Input, time_unit};
use super::terminal::{FormatFlag, Progress};
use crate::fit::{Bootstrap, Fit, Measurements};
use crate::output::cell::Cell;
use crate::output::file::{Output, Outputs};
use crate::output::plot::Bars;
use crate::output::table::{Format, Table};
use crate::report::fit::Fitted;
use crate::study::origin::Origin;
use crate::text::{printable, rounded};
use crate::units::TimeUnit;

/// Fit distributions to measured times, and print a value to paste into a model
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flowsim fit times.txt
  flowsim fit log.xlsx --column minutes --where shift=night
  flowsim fit log.csv --start began --end ended --unit min --by activity")]
pub struct Args {
    /// The column of values, by name or number; needless if there is only one
    #[arg(long, conflicts_with_all = ["start", "end"])]
    column: Option<String>,
    /// Fit the time from this column to --end
    #[arg(long, requires = "end", value_name = "COLUMN")]
    start: Option<String>,
    /// Fit the time from --start to this column
    #[arg(long, requires = "start", value_name = "COLUMN")]
    end: Option<String>,
    /// The model's time unit (s, min, h or d), in which to give durations as plain numbers
    #[arg(long, value_parser = time_unit)]
    unit: Option<TimeUnit>,
    /// How many resamples each p-value rests on
    #[arg(long, value_name = "N", default_value_t = Bootstrap::default().resamples,
          value_parser = clap::value_parser!(u32).range(99..=1_000_000))]
    resamples: u32,
    /// The seed of the resamples
    #[arg(long, default_value_t = Bootstrap::default().seed)]
    seed: String,
    /// Draw the best fit on standard error, where the results are CSV or JSON
    #[arg(long)]
    plot: bool,
    /// Write a report with histograms and Q-Q plots as one HTML page
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    #[command(flatten)]
    format: FormatFlag,
    #[command(flatten)]
    input: Input,
}

impl Args {
    pub fn execute(self) -> Result<()> {
        let groups = self.input.groups()?;
        let data =
            groups.iter().map(|group| self.measurements(group)).collect::<Result<Vec<_>>>()?;
        let mut outputs = Outputs::protecting([&self.input.file]);
        let report = self.report.as_ref().map(|path| outputs.open(path)).transpose()?;
        let fits = self.fit(&data);
        report.map(|out| self.write_report(&groups, &data, &fits, out)).transpose()?;
        let (is_table, mut out) = (self.format.get() == Format::Table, outputs.stdout());
        if let Some(out) = out.as_mut().filter(|_| !is_table) {
            ranking(groups.iter().zip(&fits)).write(self.format.get(), out)?;
            out.flush()?;
        }
        for (index, ((group, data), fit)) in groups.iter().zip(&data).zip(&fits).enumerate() {
            if let Some(out) = out.as_mut().filter(|_| is_table) {
                write!(out, "{}", if index > 0 { "\n" } else { "" })?;
                describe(group, data, fit, out)?;
                out.flush()?;
            } else if self.plot {
                let mut aside = Output::stderr();
                plot(group, fit, &mut aside)?;
                aside.finish()?;
            }
            group.remarks(&data.notes, &fit.cautions)?;
        }
        Ok(())
    }

    fn write_report(
        &self,
        groups: &[Group],
        data: &[Measurements],
        fits: &[Fit],
        mut out: Output,
    ) -> io::Result<()> {
        let all = || groups.iter().zip(data).zip(fits);
        let fitted = all().map(|((group, data), fit)| Fitted {
            group: group.name.as_deref(),
            unit: data.suffix.or(self.unit).map_or("", TimeUnit::name),
            fit,
            ranking: for_people(fit, "the measurements"),
        });
        let cautions = all()
            .flat_map(|((group, _), fit)| fit.cautions.iter().map(|caution| group.about(caution)));
        let origin = Origin::new(super::origin::command(), "");
        crate::report::fit::page(
            &fitted.collect::<Vec<_>>(),
            cautions.collect(),
            origin,
            &self.seed,
        )
        .write(&mut out)?;
        out.finish()
    }

    fn measurements(&self, Group { table, .. }: &Group) -> Result<Measurements> {
        if let (Some(start), Some(end)) = (&self.start, &self.end) {
            return Measurements::between(table.column(start)?, table.column(end)?, self.unit);
        }
        Measurements::from_column(
            table.column_or_only(self.column.as_deref(), "column")?,
            self.unit,
        )
    }

    fn fit(&self, data: &[Measurements]) -> Vec<Fit> {
        let bootstrap = Bootstrap { resamples: self.resamples, seed: self.seed.clone() };
        let progress = Progress::new(true);
        let fit = |(done, group): (usize, &Measurements)| {
            Fit::new(group, &bootstrap, &|share| {
                progress.set((done as f64 + share) / data.len() as f64)
            })
        };
        data.iter().enumerate().map(fit).collect()
    }
}

/// Each distribution's rank, name, AIC, distance and p-value, and its value to paste.
fn rows(fit: &Fit) -> impl Iterator<Item = ([Cell; 5], &str)> {
    let listed =
        fit.listed.iter().map(|listed| (listed.family.name().into(), [None; 3], &listed.toml));
    let fitted = fit
        .candidates
        .iter()
        .map(|one| (one.form.name(), [one.aic, one.ks, one.p_value].map(Some), &one.toml));
    listed.chain(fitted).zip(1..).map(|((name, figures, toml), rank)| {
        let [aic, ks, p] = figures.map(Cell::from);
        ([f64::from(rank).into(), Cell::Text(name), aic, ks, p], toml.as_str())
    })
}

fn ranking<'a>(fits: impl Iterator<Item = (&'a Group, &'a Fit)>) -> Table {
    let mut table =
        Table::new(["rank", "distribution", "aic", "ks", "p_value", "n", "mean", "toml"]);
    for (index, (group, fit)) in fits.enumerate() {
        if index == 0 && group.name.is_some() {
            table.columns.insert(0, "group".into());
        }
        for (cells, toml) in rows(fit) {
            let rest = [(fit.sorted.len() as f64).into(), fit.mean.into(), toml.into()];
            table.push(group.name.as_deref().map(Cell::from).into_iter().chain(cells).chain(rest));
        }
    }
    table
}

/// `list` stands for a value that lists the data.
fn for_people(fit: &Fit, list: &str) -> Table {
    let mut table = Table::new(["rank", "distribution", "aic", "ks", "p_value", "toml"]);
    for (cells, toml) in rows(fit) {
        let is_list = cells[2] == Cell::Empty;
        table.push(cells.into_iter().chain([if is_list { list } else { toml }.into()]));
    }
    table
}

fn describe(group: &Group, data: &Measurements, fit: &Fit, out: &mut dyn Write) -> io::Result<()> {
    let [mean, min, max] = [fit.mean, fit.sorted[0], fit.sorted[fit.sorted.len() - 1]].map(rounded);
    let unit = data.suffix.map_or(String::new(), |unit| format!(" {}", unit.name()));
    let summary = format!("n {}, mean {mean}{unit}, from {min} to {max}", fit.sorted.len());
    writeln!(out, "{}\n", printable(&group.about(summary)))?;
    if !fit.candidates.is_empty() {
        for_people(fit, "(below)").write(Format::Table, out)?;
        writeln!(out)?;
        plot(group, fit, out)?;
        writeln!(out)?;
    }
    writeln!(out, "time = {}", fit.toml())
}

fn plot(group: &Group, fit: &Fit, out: &mut dyn Write) -> io::Result<()> {
    let Some(best) = fit.candidates.first() else { return Ok(()) };
    let whole_numbers = fit.sorted.iter().all(|x| x.fract() == 0.0);
    let mut bars = Bars::for_sorted(&fit.sorted, whole_numbers);
    fit.sorted.iter().for_each(|&x| bars.add(x));
    writeln!(out, "{}", printable(&group.about(format!("█ data   ● {}", best.form.name()))))?;
    // The bar that starts at 5 holds whatever rounds to 5.
    let rounding = if whole_numbers { 0.5 } else { 0.0 };
    bars.write_with_curve(|x| best.cdf(x - rounding), out)
}
