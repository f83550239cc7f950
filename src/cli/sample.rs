use std::io::{self, IsTerminal, Write};

use anyhow::{Result, anyhow, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::terminal::{FormatFlag, Progress, remark};
use crate::output::cell::Cell;
use crate::output::file::Output;
use crate::output::plot::Bars;
use crate::output::table::{Format, Table};
use crate::random::{Arguments, Distribution, Family, Stream, StreamId};
use crate::stats::{Moments, Tally};
use crate::text;

/// Draw values from a distribution, one a line
#[derive(clap::Args)]
#[command(
    allow_negative_numbers = true,
    after_help = "\
Examples:
  flowsim sample exp --mean 5 -n 1000
  flowsim sample tri --min 2 --mode 4 --max 7 -n 100000 --summary --plot"
)]
pub struct Args {
    /// The kind of distribution
    #[arg(value_parser = family_parser())]
    kind: Family,
    /// How many values to draw
    #[arg(short = 'n', long, default_value_t = 10)]
    count: u64,
    /// Any text; a model's seed and key give what that stream gives in a run
    #[arg(long, default_value = "1")]
    seed: String,
    /// The stream's key, such as drill.time
    #[arg(long, default_value = "")]
    key: String,
    /// The replication whose stream to draw from
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    replication: u32,
    /// Print the sample's statistics beside the distribution's own
    #[arg(long)]
    summary: bool,
    /// Draw a histogram
    #[arg(long)]
    plot: bool,
    #[command(flatten)]
    format: FormatFlag,
    #[command(flatten)]
    parameters: Parameters,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Parameters")]
struct Parameters {
    /// For const
    #[arg(long, alias = "v")]
    value: Option<f64>,
    /// For exp, erlang, normal, lognormal and poisson
    #[arg(long)]
    mean: Option<f64>,
    /// For normal and lognormal
    #[arg(long)]
    sd: Option<f64>,
    /// For uniform, tri, pert and beta
    #[arg(long, alias = "a")]
    min: Option<f64>,
    /// For tri and pert
    #[arg(long, alias = "m")]
    mode: Option<f64>,
    /// For uniform, tri, pert and beta
    #[arg(long, alias = "b")]
    max: Option<f64>,
    /// For erlang: the number of stages
    #[arg(long)]
    k: Option<f64>,
    /// For weibull and gamma
    #[arg(long)]
    shape: Option<f64>,
    /// For weibull and gamma
    #[arg(long)]
    scale: Option<f64>,
    /// For beta
    #[arg(long)]
    alpha: Option<f64>,
    /// For beta
    #[arg(long)]
    beta: Option<f64>,
    /// For binomial: the number of trials
    #[arg(long)]
    n: Option<f64>,
    /// For binomial and geometric: the chance of success
    #[arg(long)]
    p: Option<f64>,
    /// For discrete, empirical and sequence: numbers with commas between
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true)]
    values: Vec<f64>,
    /// For discrete: a weight for each value
    #[arg(long, value_delimiter = ',')]
    weights: Vec<f64>,
    /// For normal: keep negative values
    #[arg(long)]
    negative: bool,
    /// Added to every value
    #[arg(long, default_value_t = 0.0)]
    shift: f64,
}

fn family_parser() -> impl TypedValueParser<Value = Family> {
    let kinds = Family::all()
        .map(|family| PossibleValue::new(family.name()).aliases(&family.spellings()[1..]));
    PossibleValuesParser::new(kinds).try_map(|name| Family::named(&name).ok_or("unknown kind"))
}

impl Parameters {
    fn distribution(&self, family: Family) -> Result<Distribution> {
        let numbers = [
            ("value", self.value),
            ("mean", self.mean),
            ("sd", self.sd),
            ("min", self.min),
            ("mode", self.mode),
            ("max", self.max),
            ("k", self.k),
            ("shape", self.shape),
            ("scale", self.scale),
            ("alpha", self.alpha),
            ("beta", self.beta),
            ("n", self.n),
            ("p", self.p),
        ];
        let others = [
            ("values", !self.values.is_empty()),
            ("weights", !self.weights.is_empty()),
            ("negative", self.negative),
        ];
        let flags = family.keys().map(|key| format!("--{key}"));
        let usage = format!("`{}` takes {}", family.name(), text::list(flags, "and"));
        for (name, given) in numbers.map(|(name, x)| (name, x.is_some())).into_iter().chain(others)
        {
            ensure!(
                !given || family.keys().any(|key| key == name),
                "`--{name}` has no effect here: {usage}"
            );
        }

        let mut arguments = Arguments {
            values: self.values.as_slice().into(),
            weights: (!self.weights.is_empty()).then(|| self.weights.as_slice().into()),
            negative: self.negative,
            shift: self.shift,
            ..Arguments::default()
        };
        for (number, parameter) in arguments.numbers.iter_mut().zip(family.parameters()) {
            let given =
                numbers.iter().find(|(name, _)| *name == parameter.name).and_then(|flag| flag.1);
            *number = given
                .or(parameter.default)
                .ok_or_else(|| anyhow!("`--{}` is missing: {usage}", parameter.name))?;
        }
        Distribution::new(family, &arguments)
            .map_err(|invalid| anyhow!("`--{}` {}", invalid.parameter, invalid.problem))
    }
}

impl Args {
    pub fn execute(self) -> Result<()> {
        let distribution = self.parameters.distribution(self.kind)?;
        let json = self.format.get() == Format::Json;
        ensure!(
            !(self.plot && json),
            "`--plot` draws text, so it cannot be JSON; drop one of them"
        );
        let mut out = Output::stdout();
        if self.summary || self.plot {
            self.describe(&distribution, &mut out)?;
        } else {
            self.print_values(&distribution, json, &mut out)?;
        }
        Ok(out.finish()?)
    }

    fn each_block(
        &self,
        distribution: &Distribution,
        show_progress: bool,
        mut take: impl FnMut(&[f64]) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut stream = Stream::new(StreamId::new(&self.seed, &self.key), self.replication);
        let mut block = [0.0; 2048];
        let progress = Progress::new(show_progress);
        for drawn in (0..self.count).step_by(block.len()) {
            let size = (self.count - drawn).min(block.len() as u64) as usize;
            distribution.fill(&mut stream, &mut block[..size]);
            take(&block[..size])?;
            progress.set(drawn as f64 / self.count as f64);
        }
        Ok(())
    }

    fn print_values(
        &self,
        distribution: &Distribution,
        json: bool,
        out: &mut Output,
    ) -> io::Result<()> {
        let (open, between, close) = match (json, self.count) {
            (true, _) => ("[", b',', "]\n"),
            (false, 0) => ("", b'\n', ""),
            (false, _) => ("", b'\n', "\n"),
        };
        let mut buffer = ryu_js::Buffer::new();
        let mut first = true;
        out.write_all(open.as_bytes())?;
        self.each_block(distribution, !io::stdout().is_terminal(), |block| {
            block.iter().try_for_each(|&x| {
                if !std::mem::take(&mut first) {
                    out.write_all(&[between])?;
                }
                out.write_all(
                    if json && !x.is_finite() { "null" } else { buffer.format(x) }.as_bytes(),
                )
            })
        })?;
        out.write_all(close.as_bytes())
    }

    fn describe(&self, distribution: &Distribution, out: &mut Output) -> io::Result<()> {
        let (mut tally, mut moments, mut whole_numbers) =
            (Tally::default(), Moments::default(), true);
        self.each_block(distribution, true, |block| {
            block.iter().for_each(|&x| tally.add(x));
            moments.merge(&Moments::of(block));
            whole_numbers = whole_numbers && block.iter().all(|x| x.fract() == 0.0);
            Ok(())
        })?;
        if self.summary {
            summary(distribution, &mut tally, &moments).write(self.format.get(), out)?;
        }
        if let (true, Some(min), Some(max)) = (self.plot, tally.min(), tally.max()) {
            // Drawing the values again costs less than keeping them.
            let mut bars = Bars::new(min, max, whole_numbers);
            self.each_block(distribution, true, |block| {
                block.iter().for_each(|&x| bars.add(x));
                Ok(())
            })?;
            if self.summary {
                writeln!(out)?;
            }
            bars.write(out)?;
        }
        out.flush()?;
        distribution.misleading_mean().map_or(Ok(()), |note| remark("note", &note))
    }
}

fn summary(distribution: &Distribution, tally: &mut Tally, moments: &Moments) -> Table {
    let mut table = Table::new(["statistic", "sample", "distribution"]);
    let mut row = |name: &str, sample: Option<f64>, own: Option<f64>| {
        table.push([Cell::from(name), sample.into(), own.into()]);
    };
    row("count", Some(tally.count() as f64), None);
    row("mean", moments.mean(), Some(distribution.mean()));
    if let Some(stated) = distribution.stated_mean() {
        row("stated_mean", None, Some(stated));
    }
    row("sd", moments.sd(), Some(distribution.sd()));
    row("min", tally.min(), None);
    for percent in [5, 25, 50, 75, 95, 99] {
        row(&format!("p{percent}"), tally.percentile(percent), None);
    }
    row("max", tally.max(), None);
    table
}
