//! The report of a search: the winner, its rivals, and everything that was tried.

use maud::{Markup, html};

use super::chart::{Chart, Mark, Series, spread_out};
use super::page::{Page, section, table, tile, with_unit};
use super::rows;
use crate::output::reading::Reading;
use crate::output::search;
use crate::study::design::{Axis, number_and_unit};
use crate::study::plan::Plan;
use crate::study::search::{Candidate, Findings, Space, Wish};
use crate::text::counted;
use crate::text::{percent, printable};

const MOST_CHARTS: usize = 9;
const MOST_DOTS: usize = 300;

struct Search<'a> {
    space: &'a Space<'a>,
    findings: &'a Findings,
    confidence: f64,
    /// The objective, then what each requirement is about.
    quantities: Vec<&'a str>,
}

pub fn page(plan: &Plan, space: &Space, findings: &Findings, wish: &Wish) -> Page {
    let subjects = space.goal.requirements.iter().map(|requirement| &requirement.subject);
    let quantities =
        [&space.goal.objective].into_iter().chain(subjects).map(|formula| &*formula.text).collect();
    let search = Search { space, findings, confidence: plan.protocol.confidence, quantities };
    let winner = findings.finalists.first();
    let of_winner = |quantity| search.reading(winner?, quantity);
    let body = html! {
        section {
            div.tiles {
                @for (index, quantity) in search.quantities.iter().enumerate() {
                    @if let Some(reading) = of_winner(index) {
                        (tile(quantity, reading, ""))
                    }
                }
            }
            p.note {
                "From fresh replications that played no part in the choice. "
                "± is half the width of a " (percent(search.confidence)) " confidence interval."
            }
        }
        (search.finalists())
        (search.tried())
    };
    Page {
        subtitle: in_words(wish),
        verdict: winner.map(|winner| search.verdict(winner)),
        cautions: findings.cautions.clone(),
        body,
        ..Page::of_plan(plan)
    }
}

fn in_words(wish: &Wish) -> String {
    let aim = if wish.is_maximized { "Maximize" } else { "Minimize" };
    let subject_to = if wish.requirements.is_empty() { "" } else { ", subject to " };
    format!("{aim} {}{subject_to}{}", wish.objective, wish.requirements.join(" and "))
}

impl Search<'_> {
    fn reading(&self, candidate: &Candidate, quantity: usize) -> Option<Reading> {
        Reading::of(*candidate.estimates.get(quantity)?)
    }

    fn verdict(&self, winner: &Candidate) -> String {
        let name = self.space.name(&winner.point);
        match self.findings.finalists.len() - 1 {
            _ if self.findings.is_unmet => {
                format!("No candidate meets the requirements. The nearest is `{name}`.")
            }
            0 => format!("The best is `{name}`."),
            rivals => format!(
                "The best is `{name}`, though {} cannot be told from it.",
                counted(rivals as f64, "other candidate")
            ),
        }
    }

    fn finalists(&self) -> Markup {
        let finalists = &self.findings.finalists;
        let names: Vec<_> =
            finalists.iter().map(|finalist| self.space.name(&finalist.point)).collect();
        let readings = |quantity: usize| -> Vec<_> {
            let named = finalists.iter().zip(&names);
            named
                .filter_map(|(finalist, name)| {
                    Some((&**name, self.reading(finalist, quantity)?, ""))
                })
                .collect()
        };
        let compared = self.quantities.iter().enumerate().filter(|_| finalists.len() > 1);
        let content = html! {
            div.charts.roomy {
                @for (index, quantity) in compared {
                    figure {
                        figcaption { code { (printable(quantity)) } }
                        (rows::intervals(&readings(index), "mean", false))
                    }
                }
            }
            (table(&search::table(self.space, self.findings)))
        };
        section("The finalists", "", content)
    }

    fn tried(&self) -> Markup {
        let axes = self.space.design.axes.iter().enumerate();
        let pairs =
            axes.flat_map(|axis| (0..self.quantities.len()).map(move |quantity| (axis, quantity)));
        let charts =
            pairs.filter_map(|((index, axis), quantity)| self.chart(index, axis, quantity));
        let note = format!("It {}. Each mark is one candidate's mean.", self.findings.work_done());
        section(
            "The search",
            &note,
            html! { div.charts { @for chart in charts.take(MOST_CHARTS) { (chart.render()) } } },
        )
    }

    /// `None` if the axis is not of numbers, or is itself the quantity.
    fn chart(&self, index: usize, axis: &Axis, quantity: usize) -> Option<Chart> {
        let (_, unit) = number_and_unit(axis.values.last()?)
            .filter(|_| axis.name != self.quantities[quantity])?;
        let dot = |candidate: &Candidate| {
            let (x, _) = number_and_unit(&axis.values[candidate.point[index]])
                .filter(|&(x, own)| own == unit || x == 0.0)?;
            Some((x, Reading::exact(self.reading(candidate, quantity)?.mean)))
        };
        let series = |name: &str, points: Vec<_>| Series {
            name: if points.is_empty() { String::new() } else { name.to_owned() },
            mark: Mark::Dots,
            points: spread_out(&points, MOST_DOTS).copied().collect(),
        };
        let of = |meets: bool| {
            self.findings
                .tried
                .iter()
                .filter(|tried| tried.meets_on_average == meets)
                .filter_map(dot)
                .collect()
        };
        let winner = self.findings.finalists.iter().take(1).filter_map(dot).collect();
        let is_free = self.space.goal.requirements.is_empty();
        Some(Chart {
            title: format!("{} against {}", self.quantities[quantity], axis.name),
            x_label: with_unit(&axis.name, unit),
            y_label: "mean".to_owned(),
            series: vec![
                series(if is_free { "tried" } else { "meets the requirements" }, of(true)),
                series("falls short", of(false)),
                Series {
                    mark: Mark::Ring,
                    ..series(if self.findings.is_unmet { "nearest" } else { "best" }, winner)
                },
            ],
            ..Chart::default()
        })
    }
}
