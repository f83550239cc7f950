//! The report of one scenario.

use maud::{Markup, html};

use super::chart::{Chart, Mark, Series};
use super::page::{Page, prose, section, table, tile, with_unit};
use super::{replay, rows, scale};
use crate::output::bottleneck::Verdict;
use crate::output::cell::Cell;
use crate::output::digest::{Digest, Headline, Workplace};
use crate::output::plot::round_step;
use crate::output::reading::Reading;
use crate::output::statistics::Study;
use crate::output::table::Table;
use crate::study::estimate::Estimate;
use crate::text::{percent, rounded};

const MOST_BARS: usize = 32;
const MOST_CHARTS: usize = 6;
/// A longer series is averaged down to about this many points.
const MOST_POINTS: usize = 300;
const FEWEST_POINTS: usize = 20;
const HISTOGRAM_BARS: f64 = 60.0;
/// The longest times beyond this share are left off the histogram, which they would squeeze.
const HISTOGRAM_SHARE: f64 = 0.995;

pub fn page(study: Study) -> Page {
    let digest = Digest::of(study, 0);
    let warmup = study.plan.scenarios[0].facts.warmup;
    let elapsed = digest.measured_time();
    let verdict = Verdict::of(&digest);
    let bottleneck = verdict.as_ref().map(|verdict| verdict.name);
    let ranked = digest.ranked(bottleneck);
    let body = html! {
        section {
            div.tiles {
                @for headline in headlines(&digest) {
                    (tile(&headline.label, headline.reading, &headline.unit))
                }
            }
            @if let Some(note) = digest.on_intervals() { p.note { (prose(&note)) } }
        }
        @if let Some(sketch) = &study.plan.sketch { (replay::section_of(sketch, &digest, bottleneck)) }
        (time_shares(&ranked))
        (over_time(&digest, warmup + elapsed))
        (times_in_system(&digest))
        (figures(&digest, &ranked))
    };
    Page {
        verdict: verdict.map(|verdict| verdict.sentences().join(" ")),
        body,
        ..Page::of_study(study, &digest)
    }
}

/// With the throughput in a unit that makes it a handy number.
fn headlines(digest: &Digest) -> Vec<Headline> {
    let mut headlines = digest.headlines();
    for rate in headlines.iter_mut().filter(|headline| headline.unit == digest.rate_unit()) {
        let (period, length) = scale::for_rate(digest.time_unit(), rate.reading.mean);
        (rate.reading, rate.unit) = (rate.reading.times(length), format!("/{period}"));
    }
    headlines
}

fn time_shares(ranked: &[&Workplace]) -> Markup {
    let mut places = ranked.to_vec();
    places.retain(|place| place.shares.is_some());
    let note = match places.len() {
        0 => return html! {},
        1..=MOST_BARS => "The tightest limits come first.".to_owned(),
        all => format!("The {MOST_BARS} tightest limits, of {all}."),
    };
    places.truncate(MOST_BARS);
    section("Where the time went", &note, rows::time_shares(&places))
}

/// Which replications a series or the histogram rests on.
fn basis(study: Study) -> String {
    let results = &study.results[0];
    match results.series_replications {
        1 => "one replication".to_owned(),
        count if count < results.replications.into() => format!("the first {count} replications"),
        count => format!("{count} replications"),
    }
}

/// The title, element and metric of each line to draw: the work in progress, the longest queues,
/// and then whatever else holds the most.
fn trends<'a>(digest: &Digest<'a>) -> Vec<(String, [&'a str; 2])> {
    let lines = &digest.study.plan.layout(0).lines;
    let by_size = |trend: &'static str, metric: &str, lead: &str| {
        let of_trend = lines.iter().filter(|line| line[1] == trend);
        let own = of_trend
            .filter(|[name, _]| trend == "queue" || digest.mean(name, "queue_mean").is_none());
        let mut sizes: Vec<_> =
            own.filter_map(|[name, _]| Some((digest.mean(name, metric)?, &**name))).collect();
        sizes.retain(|size| size.0 > 0.0);
        sizes.sort_by(|a, b| b.0.total_cmp(&a.0));
        sizes
            .iter()
            .take(MOST_CHARTS)
            .map(|&(_, name)| (format!("{lead} {name}"), [name, trend]))
            .collect()
    };
    let mut trends = [
        vec![("Work in progress".to_owned(), ["system", "wip"])],
        by_size("queue", "queue_mean", "Queue at"),
        by_size("wip", "inside_mean", "Inside"),
        vec![("Throughput".to_owned(), ["system", "throughput"])],
    ]
    .concat();
    trends.truncate(MOST_CHARTS);
    trends
}

fn over_time(digest: &Digest, end: f64) -> Markup {
    let (study, plan) = (digest.study, digest.study.plan);
    let (unit, length) = scale::for_span(digest.time_unit(), end);
    let mut lines: Vec<_> = trends(digest).into_iter().map(|trend| (trend, Vec::new())).collect();
    for (time, names, spread) in study.series(0) {
        if let Some((_, points)) = lines.iter_mut().find(|line| *names == line.0.1) {
            points.extend(
                Reading::of(Estimate::of_mean(&spread, plan.protocol.confidence))
                    .map(|reading| (time / length, reading)),
            );
        }
    }
    // With only an entity or two in each period, a line is all spikes.
    let entities = digest.mean("system", "arrived").unwrap_or(0.0)
        * study.results[0].series_replications as f64;
    let periods = lines[0].1.len();
    let together =
        periods.div_ceil(((entities / 2.0) as usize).clamp(FEWEST_POINTS, MOST_POINTS)).max(1);
    let charts = lines.into_iter().map(|((title, [_, trend]), points)| Chart {
        title,
        x_label: with_unit("time", unit),
        y_label: if trend == "throughput" {
            format!("entities {}", digest.rate_unit())
        } else {
            "entities".to_owned()
        },
        series: vec![Series {
            name: String::new(),
            mark: Mark::Line,
            points: thinned(&points, together),
        }],
        warmup: Some(plan.scenarios[0].facts.warmup / length),
        is_from_zero: true,
        ..Chart::default()
    });
    let period = digest.length(together as f64 * plan.protocol.method.every.unwrap_or(0.0));
    let band = match study.results[0].series_replications {
        1 => String::new(),
        _ => format!(", with a {} confidence band", percent(plan.protocol.confidence)),
    };
    let note = format!("The mean in each period of {period}, over {}{band}.", basis(study));
    section("Over time", &note, html! { div.charts { @for chart in charts { (chart.render()) } } })
}

/// Averages so many periods `together`, and puts each mean in the middle of its time.
fn thinned(points: &[(f64, Reading)], together: usize) -> Vec<(f64, Reading)> {
    let mut began = 0.0;
    let chunks = points.chunks(together).map(|chunk| {
        let mean = |of: fn(&Reading) -> Option<f64>| {
            Some(chunk.iter().map(|point| of(&point.1)).sum::<Option<f64>>()? / chunk.len() as f64)
        };
        let ends = mean(|reading| Some(reading.interval?.low))
            .zip(mean(|reading| Some(reading.interval?.high)));
        let end = chunk[chunk.len() - 1].0;
        let interval = ends.map(|(low, high)| crate::stats::Interval { low, high });
        (
            (std::mem::replace(&mut began, end) + end) / 2.0,
            Reading {
                interval,
                ..Reading::exact(mean(|reading| Some(reading.mean)).unwrap_or(0.0))
            },
        )
    });
    chunks.collect()
}

fn times_in_system(digest: &Digest) -> Markup {
    const TITLE: &str = "Time in system";
    let times = &digest.study.results[0].times;
    let total: f64 = times.values().sum();
    let mut seen = 0.0;
    let is_past = |&(_, count): &(&u64, &f64)| {
        seen += count;
        seen >= HISTOGRAM_SHARE * total
    };
    let Some(((&first, _), (&last, _))) = times.first_key_value().zip(times.iter().find(is_past))
    else {
        return section(TITLE, "No entity reached a sink while the run was measured.", html! {});
    };
    let (least, most) = (f64::from_bits(first), f64::from_bits(last));
    if digest.mean("system", "time_max").is_some_and(|longest| longest <= 1.01 * least) {
        let time = digest.length(digest.mean("system", "time_mean").unwrap_or(least));
        return section(
            TITLE,
            &format!("Every entity that reached a sink took {time}, to within 2 %."),
            html! {},
        );
    }
    // The tally's bins are up to 1/64 of their value wide, and a bar should be no narrower.
    let width = round_step(((most - least) / HISTOGRAM_BARS).max(most / 64.0).max(1e-90));
    let start = ((least / width).floor() - 1.0).max(0.0) * width;
    let mut bars = vec![0.0; ((most - start) / width) as usize + 2];
    let is_smooth = times.len() > 30;
    for (time, count) in times.iter().map(|(&bits, count)| (f64::from_bits(bits), count)) {
        // A bin that lies across the edge of two bars is shared between them, or they would look ragged.
        let reach = if is_smooth { crate::stats::bin_width(time) / 2.0 / width } else { 0.0 };
        let middle = (time - start) / width;
        let (bar, over) = ((middle - reach).max(0.0).floor(), middle + reach);
        let spill =
            if reach > 0.0 { ((over - bar - 1.0) / (2.0 * reach)).clamp(0.0, 1.0) } else { 0.0 };
        for (bar, share) in bars.iter_mut().skip(bar as usize).zip([1.0 - spill, spill]) {
            *bar += 100.0 * share * count / total;
        }
    }
    let left_off = (1.0 - bars.iter().sum::<f64>() / 100.0).max(0.0);
    let points =
        (0..).zip(bars).map(|(bar, mean)| (start + f64::from(bar) * width, Reading::exact(mean)));
    let rules = [("time_mean", "mean"), ("time_p95", "95 %")];
    let chart = Chart {
        title: "How long entities took".to_owned(),
        x_label: with_unit("time in system", digest.time_unit()),
        y_label: "share of entities (%)".to_owned(),
        series: vec![Series {
            name: String::new(),
            mark: Mark::Bars(width),
            points: points.collect(),
        }],
        is_from_zero: true,
        rules: rules
            .iter()
            .filter(|_| times.len() > 1)
            .filter_map(|&(metric, word)| Some((digest.mean("system", metric)?, word)))
            .collect(),
        ..Chart::default()
    };
    let mut note = format!(
        "All {} entities that reached a sink in the measured part of {}.",
        rounded(total),
        basis(digest.study)
    );
    if left_off > 5e-4 {
        note += &format!(" The slowest {} lie beyond the chart.", percent(left_off));
    }
    let mut summary = Table::new(["figure".to_owned(), with_unit("time", digest.time_unit())]);
    for (label, metric) in [
        ("mean", "time_mean"),
        ("median", "time_p50"),
        ("95th percentile", "time_p95"),
        ("longest in a run", "time_max"),
    ] {
        summary.push([label.into(), Reading::cell(digest.reading("system", metric))]);
    }
    section(TITLE, &note, html! { div.charts { (chart.render()) div { (table(&summary)) } } })
}

fn figures(digest: &Digest, ranked: &[&Workplace]) -> Markup {
    let wait = with_unit("mean wait", digest.time_unit());
    let mut places = Table::new(["element", "utilization (%)", "mean queue", &wait, "entered"]);
    for place in ranked {
        let utilization = place.utilization.map(|utilization| utilization.times(100.0));
        let readings =
            [utilization, place.queue, place.wait, digest.reading(place.name, "entered")];
        places.push([Cell::from(place.name)].into_iter().chain(readings.map(Reading::cell)));
    }
    let rest = Table {
        columns: places.columns.clone(),
        rows: places.rows.split_off(places.rows.len().min(MOST_BARS)),
    };
    let content = html! {
        @if !places.rows.is_empty() { (table(&places)) }
        @if !rest.rows.is_empty() {
            details { summary { "The other " (rest.rows.len()) " elements" } (table(&rest)) }
        }
        details { summary { "Every figure" } (table(&digest.study.table())) }
    };
    section("Figures", "", content)
}
