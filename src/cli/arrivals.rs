use std::io::{self, Write};

use anyhow::{Result, anyhow, ensure};
use serde_json::json;

use super::input::{Format, Group, Input, noting, time_unit, toml_key};
use crate::data::{self, parse_duration};
use crate::fit::arrivals::{Columns, Cycle, EmptyDays, Log, Options, Profile};
use crate::output::cell::Cell;
use crate::output::file::Output;
use crate::output::table::{self, Table};
use crate::units::TimeUnit;

/// Turn timestamps or counts into a schedule to paste into a model
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flowsim arrivals log.csv --time arrived
  flowsim arrivals calls.xlsx --time start --count calls --block 30min --cycle 7d")]
pub struct Args {
    /// The column of times, by name or number; needless if there is only one
    #[arg(long, visible_alias = "column", value_name = "COLUMN")]
    time: Option<String>,
    /// The column of counts, each for the period that starts at its row's time; or `none`
    #[arg(long, value_name = "COLUMN")]
    count: Option<String>,
    /// How long each rate lasts [default: 1h]
    #[arg(long, value_parser = length, value_name = "DURATION")]
    block: Option<f64>,
    /// How soon the pattern repeats, such as 7d, or `none` [default: 1d]
    #[arg(long, value_parser = cycle, value_name = "DURATION")]
    cycle: Option<Cycle>,
    /// The time that each count covers [default: the step between rows]
    #[arg(long, value_parser = length, requires = "count", value_name = "DURATION")]
    period: Option<f64>,
    /// The unit of times that are plain numbers: s, min, h or d
    #[arg(long, value_parser = time_unit)]
    unit: Option<TimeUnit>,
    /// What a day with no timestamps means
    #[arg(long, value_enum, default_value_t, conflicts_with = "count", value_name = "RULE")]
    empty_days: EmptyDays,
    /// How to print results [default: table on a terminal, else toml]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    #[command(flatten)]
    input: Input,
}

fn length(text: &str) -> Result<f64, &'static str> {
    let seconds = parse_duration(text).filter(|seconds| (1.0..1e10).contains(seconds));
    let advice = "use a duration of a second or more with its unit, such as `30min`, `1h` or `7d`";
    // 0.1h is not exactly 360 s in floats.
    seconds.map(|seconds| (seconds * 1000.0).round() / 1000.0).ok_or(advice)
}

fn cycle(text: &str) -> Result<Cycle, &'static str> {
    if text.eq_ignore_ascii_case("none") { Ok(Cycle::Once) } else { length(text).map(Cycle::Every) }
}

impl Args {
    pub fn execute(self) -> Result<()> {
        let table = self.input.table()?;
        let profiles = noting(&table, self.profiles(&table))?;
        let results: Vec<_> = profiles.iter().map(|(group, profile)| (group, profile)).collect();
        let mut out = Output::stdout();
        write(&results, self.format.unwrap_or(Format::or_in_a_pipe(Format::Toml)), &mut out)?;
        out.finish()?;
        for (group, profile) in results {
            group.remarks(&profile.notes, &profile.cautions)?;
        }
        Ok(())
    }

    fn profiles(&self, table: &data::Table) -> Result<Vec<(Group, Profile)>> {
        let Self { block, cycle, period, unit, empty_days, .. } = *self;
        let options = Options { block, cycle, period, unit, empty_days };
        let kept = self.input.kept(table)?;
        let groups = self.input.groups(&kept)?;
        let read = |group: &Group| {
            Log::read(self.columns(&group.table)?, &options).map_err(|it| anyhow!(group.about(it)))
        };
        let mut logs = groups.iter().map(read).collect::<Result<Vec<_>>>()?;
        let doubt = |(group, log): (&Group, &Log)| {
            log.seems_counted(
                self.columns(&group.table).ok()?.time.filter(|_| self.count.is_none())?,
            )
        };
        // One small group may be regular by chance.
        if let Some(mut doubts) = groups.iter().zip(&logs).map(doubt).collect::<Option<Vec<_>>>() {
            return Err(doubts.swap_remove(0));
        }
        let others = self.input.others(table, &kept, &self.columns(table)?.of_time());
        let others =
            others.and_then(|others| Log::of_others(self.columns(&others).ok()?, &options));
        let whole = Log::align(&mut logs, others);
        let profile =
            |(group, log): (Group, Log)| match Profile::new(log, whole.as_deref(), &options) {
                Ok(profile) => Ok((group, profile)),
                Err(error) => Err(anyhow!(group.about(error))),
            };
        groups.into_iter().zip(logs).map(profile).collect()
    }

    fn columns<'a>(&'a self, table: &'a data::Table) -> Result<Columns<'a>> {
        let count = self.count.as_deref().filter(|name| !name.eq_ignore_ascii_case("none"));
        let time = match (count, &self.time) {
            (Some(_), None) => None,
            (_, name) => Some(table.column_or_only(name.as_deref(), "time")?),
        };
        ensure!(time.is_some() || self.input.date.is_none(), "`--date` needs `--time COLUMN` too");
        Ok(Columns {
            time,
            date: self.input.date.as_deref(),
            count: count.map(|name| table.column(name)).transpose()?,
        })
    }
}

fn write(results: &[(&Group, &Profile)], format: Format, out: &mut dyn Write) -> io::Result<()> {
    match format {
        Format::Csv => {
            let name = results[0].0.name.as_ref().map(|_| "group");
            let mut all = Table::new(name.into_iter().chain(COLUMNS));
            for (group, profile) in results {
                let name = || group.name.as_deref().map(Cell::from).into_iter();
                blocks(profile).rows.into_iter().for_each(|row| all.push(name().chain(row)));
            }
            all.write(table::Format::Csv, out)
        }
        Format::Json => {
            let mut all = results.iter().map(|(group, profile)| {
                let Profile { notes, cautions, .. } = profile;
                json!({
                    "group": group.name,
                    "toml": profile.toml(),
                    "blocks": blocks(profile),
                    "notes": notes,
                    "cautions": cautions,
                })
            });
            match results[0].0.name {
                Some(_) => table::write_json(&all.collect::<Vec<_>>(), out),
                None => table::write_json(&all.next(), out),
            }
        }
        Format::Table | Format::Toml => {
            results.iter().enumerate().try_for_each(|(index, (group, profile))| {
                write!(out, "{}", if index > 0 { "\n" } else { "" })?;
                if format == Format::Table {
                    blocks(profile).write(table::Format::Table, out)?;
                    writeln!(out)?;
                }
                if let Some(name) = &group.name {
                    writeln!(out, "[source.{}]", toml_key(name))?;
                }
                writeln!(out, "schedule = {}", profile.toml())
            })
        }
    }
}

const COLUMNS: [&str; 5] = ["start", "rate", "mean_count", "cycles", "dispersion"];

fn blocks(profile: &Profile) -> Table {
    let mut table = Table::new(COLUMNS);
    for (index, block) in profile.blocks.iter().enumerate() {
        let cycles = block.observed / profile.block;
        let mean = block.rate().map(|_| block.arrivals / cycles);
        let figures = [block.rate(), mean, Some(cycles), block.dispersion()].map(Cell::from);
        table.push([Cell::Text(profile.label(index))].into_iter().chain(figures));
    }
    table
}
