use std::collections::HashSet;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::input::{Format, Group, Input, noting, time_unit, toml_key};
use super::measuring::MeasuringFlags;
use super::terminal::Progress;
use crate::data;
use crate::fit::{Bootstrap, Fit, Measurements};
use crate::load::BUILT_IN;
use crate::output::cell::Cell;
use crate::output::file::{Output, Outputs};
use crate::output::plot::Bars;
use crate::output::rows::Dialect;
use crate::output::table::{self, Table};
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
  flowsim fit log.csv --start began --end ended --unit min --by activity --format toml
  flowsim fit events.csv --time at --case job --lifecycle event --open 'Mon-Fri 06:00-22:00'
  flowsim fit faults.csv --time at --gaps --by machine,cause")]
pub struct Args {
    #[command(flatten)]
    measuring: MeasuringFlags,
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
    /// Write a report with histograms and Q-Q plots as one HTML page, or the results as xlsx
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// How to print results [default: table on a terminal, else csv]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    #[command(flatten)]
    input: Input,
}

impl Args {
    pub fn execute(self) -> Result<()> {
        let hours = self.measuring.hours()?;
        let table = self.input.table()?;
        let (groups, data) = noting(&table, self.measurements(&table, hours.as_ref()))?;
        let mut outputs = Outputs::protecting([&self.input.file]);
        let report = self.report.as_ref().map(|path| outputs.open(path)).transpose()?;
        let fits = self.fit(&data);
        report.map(|out| self.write_report(&groups, &data, &fits, out)).transpose()?;
        let format = self.format.unwrap_or(Format::or_in_a_pipe(Format::Csv));
        let mut out = outputs.stdout();
        if let (Some(out), Format::Csv | Format::Json) = (&mut out, format) {
            let format =
                if format == Format::Csv { table::Format::Csv } else { table::Format::Json };
            ranking(groups.iter().zip(&fits)).write(format, out)?;
            out.flush()?;
        }
        let mut names = HashSet::new();
        for (index, ((group, data), fit)) in groups.iter().zip(&data).zip(&fits).enumerate() {
            if let (Some(out), Format::Table | Format::Toml) = (&mut out, format) {
                write!(out, "{}", if index > 0 { "\n" } else { "" })?;
                match format {
                    Format::Table => describe(group, data, fit, self.measuring.key(), out)?,
                    _ => self.paste(
                        group.name.as_deref().map(|it| unused(it, &mut names)),
                        data,
                        fit,
                        out,
                    )?,
                }
                out.flush()?;
            }
            if self.plot && (format != Format::Table || out.is_none()) {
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
        if out.dialect() == Dialect::Workbook {
            ranking(groups.iter().zip(fits)).write(table::Format::Workbook, &mut out)?;
            return out.finish();
        }
        let all = || groups.iter().zip(data).zip(fits);
        let fitted = all().map(|((group, data), fit)| Fitted {
            group: group.name.as_deref(),
            unit: data.suffix.or(self.unit).map_or("", TimeUnit::name),
            key: self.measuring.key(),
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

    /// Leaves out the groups that have nothing to measure, such as one with no gap.
    fn measurements(
        &self,
        table: &data::Table,
        hours: Option<&data::OpenHours>,
    ) -> Result<(Vec<Group>, Vec<Measurements>)> {
        let (mut groups, mut all) = (Vec::new(), Vec::new());
        for group in self.input.groups(&self.input.kept(table)?)? {
            let date = self.input.date.as_deref();
            let mut data = self.measuring.measure(&group.table, date, hours, self.unit)?;
            if data.values.is_empty() {
                data.cautions.extend(group.name.as_ref().map(|_| "there is nothing to fit".into()));
                group.remarks(&data.notes, &data.cautions)?;
            } else {
                groups.push(group);
                all.push(data);
            }
        }
        if all.is_empty() {
            bail!(
                "`{}` has nothing to fit: a time takes a start and its end, and a gap two rows",
                table.file()
            );
        }
        Ok((groups, all))
    }

    /// A group's fit is a distribution of that name, which any value can mention.
    fn paste(
        &self,
        name: Option<String>,
        data: &Measurements,
        fit: &Fit,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let p_value = fit.candidates.first().filter(|_| fit.listed.is_none());
        let p_value =
            p_value.map_or(String::new(), |best| format!(", p-value {}", rounded(best.p_value)));
        writeln!(out, "# {}{p_value}", summary(fit, data.suffix.or(self.unit)))?;
        match name {
            Some(name) => {
                writeln!(out, "[distribution.{}]\n{}", toml_key(&name), fit.toml().lines())
            }
            None => writeln!(out, "{} = {}", self.measuring.key(), fit.toml().inline()),
        }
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

/// A name for a group's distribution that means nothing else.
fn unused(group: &str, taken: &mut HashSet<String>) -> String {
    let mut name = if group.is_empty() { "empty".to_owned() } else { data::composed(group) };
    while BUILT_IN.contains(&name.as_str()) || !taken.insert(name.clone()) {
        name.push('_');
    }
    name
}

/// Each distribution's rank, name, AIC, distance and p-value, and its value to paste.
fn rows(fit: &Fit) -> impl Iterator<Item = ([Cell; 5], String)> {
    let listed =
        fit.listed.iter().map(|listed| (listed.family.name().into(), [None; 3], &listed.toml));
    let fitted = fit
        .candidates
        .iter()
        .map(|one| (one.form.name(), [one.aic, one.ks, one.p_value].map(Some), &one.toml));
    listed.chain(fitted).zip(1..).map(|((name, figures, toml), rank)| {
        let [aic, ks, p] = figures.map(Cell::from);
        ([f64::from(rank).into(), Cell::Text(name), aic, ks, p], toml.inline())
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
            let rest = [(fit.sorted.len() as f64).into(), fit.mean.into(), Cell::Text(toml)];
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
        table.push(cells.into_iter().chain([if is_list { list } else { &toml }.into()]));
    }
    table
}

fn summary(fit: &Fit, unit: Option<TimeUnit>) -> String {
    let [mean, min, max] = [fit.mean, fit.sorted[0], fit.sorted[fit.sorted.len() - 1]].map(rounded);
    let unit = unit.map_or(String::new(), |unit| format!(" {}", unit.name()));
    format!("n {}, mean {mean}{unit}, from {min} to {max}", fit.sorted.len())
}

fn describe(
    group: &Group,
    data: &Measurements,
    fit: &Fit,
    key: &str,
    out: &mut dyn Write,
) -> io::Result<()> {
    writeln!(out, "{}\n", printable(&group.about(summary(fit, data.suffix))))?;
    if !fit.candidates.is_empty() {
        for_people(fit, "(below)").write(table::Format::Table, out)?;
        writeln!(out)?;
        plot(group, fit, out)?;
        writeln!(out)?;
    }
    writeln!(out, "{key} = {}", fit.toml().inline())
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
