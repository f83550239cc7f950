//! The report of a fit: a histogram and Q-Q plots for each group of measurements.

use maud::{Markup, html};

use super::chart::{Chart, Mark, Series, spread_out};
use super::page::{Page, section, table, with_unit};
use crate::fit::{Candidate, Fit};
use crate::output::plot::{end_before_outliers, round_step};
use crate::output::reading::Reading;
use crate::output::table::Table;
use crate::study::origin::Origin;
use crate::text::{percent, printable, rounded};

/// Beyond this many groups, the rest have only their best fit named.
const MOST_DRAWN: usize = 24;
/// How many of the best fits get a Q-Q plot.
const CONTENDERS: usize = 2;
const MOST_QUANTILES: usize = 150;
/// A pasted value that lists the data is cut off here.
const MOST_LETTERS: usize = 2000;

/// One set of measurements, and what was fitted to it.
pub struct Fitted<'a> {
    pub group: Option<&'a str>,
    pub unit: &'a str,
    /// The model's key that the fit is for.
    pub key: &'a str,
    pub fit: &'a Fit,
    pub ranking: Table,
}

pub fn page(fits: &[Fitted], cautions: Vec<String>, origin: Origin, seed: &str) -> Page {
    let mut rest = Table::new(["group", "n", "mean", "best fit"]);
    for Fitted { group, fit, .. } in fits.iter().skip(MOST_DRAWN) {
        let best =
            fit.listed.as_ref().map_or(fit.toml().inline(), |listed| listed.family.name().into());
        rest.push([
            group.unwrap_or("").into(),
            (fit.sorted.len() as f64).into(),
            fit.mean.into(),
            best.as_str().into(),
        ]);
    }
    let count: usize = fits.iter().map(|fitted| fitted.fit.sorted.len()).sum();
    let groups = if fits.len() > 1 { format!(" in {} groups", fits.len()) } else { String::new() };
    Page {
        title: "Fitted distributions".to_owned(),
        subtitle: format!("{count} measurements{groups}"),
        verdict: fits.first().filter(|_| fits.len() == 1).map(|only| verdict(only.fit)),
        cautions,
        body: html! {
            @for fitted in fits.iter().take(MOST_DRAWN) { (fitted.section()) }
            @if !rest.rows.is_empty() { (section("The other groups", "", table(&rest))) }
        },
        origin,
        particulars: vec![("Seed", seed.to_owned())],
    }
}

fn verdict(fit: &Fit) -> String {
    match (&fit.listed, fit.candidates.first()) {
        (None, Some(best)) => format!(
            "The best fit is `{}`, with a p-value of {}.",
            best.form.name(),
            rounded(best.p_value)
        ),
        _ => "No distribution fits, so use the measurements themselves.".to_owned(),
    }
}

impl Fitted<'_> {
    fn section(&self) -> Markup {
        let fit = self.fit;
        let [mean, min, max] =
            [fit.mean, fit.sorted[0], fit.sorted[fit.sorted.len() - 1]].map(rounded);
        let unit = if self.unit.is_empty() { String::new() } else { format!(" {}", self.unit) };
        let mut note = format!(
            "{} values from {min} to {max}{unit}, with a mean of {mean}.",
            fit.sorted.len()
        );
        if self.group.is_some() {
            note = format!("{note} {}", verdict(fit));
        }
        let toml = fit.toml().inline();
        let content = html! {
            @if toml.len() <= MOST_LETTERS { pre { (self.key) " = " (toml) } }
            @else { p.note { "The value to paste lists the measurements; the command prints it." } }
            div.charts {
                (self.histogram().render())
                @for candidate in fit.candidates.iter().take(CONTENDERS) {
                    (self.quantiles(candidate).render())
                }
            }
            @if !fit.candidates.is_empty() {
                p.note {
                    "Points on the line of a Q-Q plot agree with the fit. "
                    "A smaller AIC is better, and a p-value of 0.01 or less rejects a fit."
                }
                (table(&self.ranking))
            }
        };
        section(&printable(self.group.unwrap_or("The measurements")), &note, content)
    }

    fn histogram(&self) -> Chart {
        let sorted = &self.fit.sorted;
        let (count, least) = (sorted.len() as f64, sorted[0]);
        let most = end_before_outliers(sorted).unwrap_or(sorted[sorted.len() - 1]);
        let is_whole = sorted.iter().all(|x| x.fract() == 0.0);
        let finest = if is_whole || least == most { 1.0 } else { 1e-90_f64 }.max(1e-9 * most.abs());
        let width =
            round_step(((most - least) / (2.0 * count.sqrt()).clamp(8.0, 50.0)).max(finest));
        // The bar that starts at 5 holds whatever rounds to 5.
        let start = (least / width).floor() * width - if is_whole { 0.5 } else { 0.0 };
        let bars = ((most - start) / width) as u32 + 1;
        let edge = |bar: f64| start + bar * width;
        let below = |bar: u32| {
            sorted.partition_point(|&x| x < edge(bar.into()) - 1e-9 * width) as f64 / count
        };
        let heights = (0..bars)
            .map(|bar| (edge(bar.into()), Reading::exact(100.0 * (below(bar + 1) - below(bar)))));
        let data =
            Series { name: "data".to_owned(), mark: Mark::Bars(width), points: heights.collect() };
        // The share of a bar centred on each point, which stays finite where a density does not.
        let curve = |candidate: &Candidate| {
            let at = (2..=4 * bars - 2).map(|quarter| edge(f64::from(quarter) / 4.0));
            let share =
                |x: f64| 100.0 * (candidate.cdf(x + width / 2.0) - candidate.cdf(x - width / 2.0));
            Series {
                name: candidate.form.name(),
                mark: Mark::Line,
                points: at.map(|x| (x, Reading::exact(share(x)))).collect(),
            }
        };
        let beyond = 1.0 - below(bars);
        Chart {
            title: if beyond > 0.0 {
                format!("Histogram, less the highest {}", percent(beyond))
            } else {
                "Histogram".to_owned()
            },
            x_label: with_unit("value", self.unit),
            y_label: "share of values (%)".to_owned(),
            series: [data].into_iter().chain(self.fit.candidates.first().map(curve)).collect(),
            is_from_zero: true,
            ..Chart::default()
        }
    }

    fn quantiles(&self, candidate: &Candidate) -> Chart {
        let sorted = &self.fit.sorted;
        let ranks: Vec<usize> = (0..sorted.len()).collect();
        let point = |rank: usize| {
            (
                candidate.quantile((rank as f64 + 0.5) / sorted.len() as f64),
                Reading::exact(sorted[rank]),
            )
        };
        let points: Vec<_> = spread_out(&ranks, MOST_QUANTILES).copied().map(point).collect();
        let ends = [points[0].0, points[points.len() - 1].0].map(|x| (x, Reading::exact(x)));
        Chart {
            title: format!("Q-Q plot: {}", candidate.form.name()),
            x_label: with_unit("fitted quantile", self.unit),
            y_label: with_unit("measured", self.unit),
            series: vec![
                Series { name: String::new(), mark: Mark::Dots, points },
                Series { name: String::new(), mark: Mark::Guide, points: ends.to_vec() },
            ],
            ..Chart::default()
        }
    }
}
