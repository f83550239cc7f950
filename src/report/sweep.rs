//! The report of a sweep: response curves, and paired differences.

use std::collections::{BTreeSet, HashMap};

use maud::{Markup, html};

use super::chart::{Chart, MOST_SERIES, Mark, Series, spread_out};
use super::page::{Page, section, table, with_unit};
use super::rows;
use crate::output::digest::Digest;
use crate::output::reading::Reading;
use crate::output::statistics::Study;
use crate::output::summary::{self, Response};
use crate::stats::Interval;
use crate::study::compare;
use crate::study::design::number_and_unit;
use crate::text::{percent, printable};

const MOST_ROWS: usize = 60;
const MOST_POINTS: usize = 200;
/// How many of the varied settings get curves of their own.
const MOST_AXES: usize = 3;

pub fn page(study: Study) -> Page {
    let digest = Digest::of(study, study.first_finished());
    let responses = summary::responses(study);
    let axes: Vec<_> =
        (0..study.plan.varied.len()).filter_map(|axis| Curves::along(study, axis)).collect();
    // A setting with two values already has a line each in the curves of one with more.
    let richest = axes.iter().map(Curves::length).max().unwrap_or(0);
    let axes: Vec<_> =
        axes.iter().filter(|curves| curves.length() >= richest.min(4)).take(MOST_AXES).collect();
    let (verdict, differences) = differences(study, &responses);
    let body = html! {
        @for curves in &axes { (curves.section(&responses, &digest)) }
        @if axes.is_empty() { (side_by_side(study, &responses, &digest)) }
        (differences)
        (section("Figures", "", table(&summary::scenarios(study))))
    };
    let page = Page::of_study(study, &digest);
    let subtitle = format!("{} scenarios, each with {}", study.results.len(), page.subtitle);
    Page { subtitle, verdict, body, ..page }
}

/// The scenarios that differ only in one setting, which is a number.
struct Curves<'a> {
    setting: &'a str,
    /// What follows each of its numbers, such as `min`.
    unit: &'a str,
    /// What each line's scenarios share, and each one's number and index.
    lines: Vec<(String, Vec<(f64, usize)>)>,
}

impl<'a> Curves<'a> {
    fn along(study: Study<'a>, axis: usize) -> Option<Self> {
        let setting = &*study.plan.varied[axis];
        let (mut lines, mut places, mut units) =
            (Vec::<(String, Vec<_>)>::new(), HashMap::new(), BTreeSet::new());
        for (index, scenario) in study.plan.scenarios.iter().enumerate() {
            let value = &scenario.values[axis];
            let (number, unit) = number_and_unit(value)?;
            units.extend((number != 0.0).then_some(unit));
            let rest = format!(" {} ", scenario.name)
                .replacen(&format!(" {setting}={value} "), " ", 1)
                .trim()
                .to_owned();
            let place = *places.entry(rest.clone()).or_insert_with(|| {
                lines.push((rest, Vec::new()));
                lines.len() - 1
            });
            lines[place].1.push((number, index));
        }
        lines.iter_mut().for_each(|line| line.1.sort_by(|a, b| a.0.total_cmp(&b.0)));
        let curves = Self { setting, unit: units.first().copied().unwrap_or(""), lines };
        (units.len() <= 1 && curves.lines.iter().all(|line| line.1.len() > 1)).then_some(curves)
    }

    fn length(&self) -> usize {
        self.lines.iter().map(|line| line.1.len()).max().unwrap_or(0)
    }

    fn section(&self, responses: &[Response], digest: &Digest) -> Markup {
        let chart = |response: &Response| {
            let series = spread_out(&self.lines, MOST_SERIES).map(|(name, points)| {
                let points = spread_out(points, MOST_POINTS)
                    .filter_map(|&(x, scenario)| Some((x, response.readings[scenario]?)));
                Series { name: name.clone(), mark: Mark::Curve, points: points.collect() }
            });
            Chart {
                title: response.label.clone(),
                x_label: with_unit(self.setting, self.unit),
                y_label: with_unit("mean", &response.unit),
                series: series.collect(),
                ..Chart::default()
            }
        };
        let mut note = on_intervals(digest, "Whiskers");
        if self.lines.len() > MOST_SERIES {
            note += &format!(" {MOST_SERIES} of the {} curves are drawn.", self.lines.len());
        }
        let charts =
            html! { div.charts { @for response in responses { (chart(response).render()) } } };
        section(&format!("Response to {}", printable(self.setting)), &note, charts)
    }
}

fn on_intervals(digest: &Digest, marks: &str) -> String {
    match digest.has_intervals() {
        true => format!(
            "{marks} are {} confidence intervals.",
            percent(digest.study.plan.protocol.confidence)
        ),
        false => digest.on_intervals().unwrap_or_default(),
    }
}

fn cut_short(shown: usize, all: usize) -> String {
    if shown < all { format!(" The first {shown} of {all} are drawn.") } else { String::new() }
}

fn side_by_side(study: Study, responses: &[Response], digest: &Digest) -> Markup {
    let readings = |response: &Response| -> Vec<_> {
        let scenarios = study.plan.scenarios.iter().enumerate().take(MOST_ROWS);
        scenarios
            .filter_map(|(index, scenario)| Some((&*scenario.name, response.readings[index]?, "")))
            .collect()
    };
    let content = html! {
        div.charts.roomy {
            @for response in responses {
                @let label = with_unit("mean", &response.unit);
                figure {
                    figcaption { (printable(&response.label)) }
                    (rows::intervals(&readings(response), &label, false))
                }
            }
        }
    };
    section(
        "The scenarios side by side",
        &(on_intervals(digest, "Bars") + &cut_short(MOST_ROWS, study.results.len())),
        content,
    )
}

/// With a sentence that sums them up.
fn differences(study: Study, responses: &[Response]) -> (Option<String>, Markup) {
    let (plan, confidence) = (study.plan, study.plan.protocol.confidence);
    let path = plan.compared().unwrap_or_default();
    let all = compare::differences(study.results, confidence);
    let readings: Vec<_> = (plan.scenarios.iter().zip(&all).skip(1))
        .filter_map(|(scenario, compared)| {
            let reading =
                Reading { interval: compared.interval, ..Reading::exact(compared.difference?) };
            let is_same = |interval: Interval| (interval.low, interval.high) == (0.0, 0.0);
            let verdict = |interval| if is_same(interval) { "same" } else { compared.verdict() };
            Some((&*scenario.name, reading, compared.interval.map_or("", verdict)))
        })
        .collect();
    if readings.is_empty() {
        return (None, html! {});
    }
    let response = responses.iter().find(|response| response.path == path);
    let (label, unit) = response.map_or((path, ""), |response| (&response.label, &response.unit));
    let first = &plan.scenarios[0].name;
    let extreme = |verdict: &str, sign: f64| {
        let clear = readings.iter().filter(|row| row.2 == verdict);
        let (name, reading, _) =
            clear.clone().max_by(|a, b| (sign * a.1.mean).total_cmp(&(sign * b.1.mean)))?;
        let by = format!("{} {unit}", reading.times(sign));
        Some(format!(
            "{verdict} in {} of {} (most of all in `{name}`, by {})",
            clear.count(),
            readings.len(),
            by.trim_end()
        ))
    };
    let findings: Vec<_> =
        extreme("lower", -1.0).into_iter().chain(extreme("higher", 1.0)).collect();
    let has_intervals = readings.iter().any(|row| row.1.interval.is_some());
    let verdict = has_intervals.then(|| match findings.is_empty() {
        true => format!("No scenario differs clearly from `{first}` in {label}."),
        false => format!("Against `{first}`, {label} is clearly {}.", findings.join(", and ")),
    });
    let mut note = format!("Each scenario less `{first}`, on the same random numbers.");
    if has_intervals {
        note += &format!(
            " The intervals hold all together with {} confidence; one that crosses 0 is unclear.",
            percent(confidence)
        );
    }
    note += &cut_short(MOST_ROWS, readings.len());
    if plan.protocol.compare.is_none() {
        note += " `--compare` chooses another figure.";
    }
    let axis = with_unit(&format!("difference in {label}"), unit);
    (
        verdict,
        section(
            "Paired differences",
            &note,
            rows::intervals(&readings[..readings.len().min(MOST_ROWS)], &axis, true),
        ),
    )
}
