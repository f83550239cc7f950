//! The report of one scenario.

use maud::{Markup, html};

use super::chart::{Chart, Mark, Series};
use super::page::{Page, prose, section, table, tile, with_unit};
use super::{replay, rows};
use crate::output::digest::{Digest, Reading};
use crate::output::plot::round_step;
use crate::output::statistics::Study;
use crate::output::table::{Cell, Table};
use crate::text::{percent, rounded};

const MOST_TILES: usize = 20;
const MOST_BARS: usize = 32;
const MOST_QUEUES: usize = 5;
/// A longer series is averaged down to about this many points.
const MOST_POINTS: usize = 300;
const HISTOGRAM_BARS: f64 = 40.0;
/// The longest times beyond this share are left off the histogram, which they would squeeze.
const HISTOGRAM_SHARE: f64 = 0.995;

pub fn page(study: Study) -> Page {
    let digest = Digest::of(study, 0);
    let warmup = study.plan.scenarios[0].facts.warmup;
    let elapsed = digest.mean("system", "end_time").unwrap_or(0.0) - warmup;
    let body = html! {
        section {
            div.tiles {
                @for headline in digest.headlines().iter().take(MOST_TILES) { (tile(&headline.label, headline.reading, &headline.unit)) }
            }
            @if let Some(note) = digest.on_intervals() { p.note { (prose(&note)) } }
        }
        @if let Some(sketch) = &study.plan.sketch { (replay::section_of(sketch, &digest, elapsed)) }
        (time_shares(&digest))
        (over_time(&digest))
        (times_in_system(&digest))
        (figures(&digest))
    };
    Page { verdict: digest.verdict(), body, ..Page::of_study(study, &digest) }
}

fn time_shares(digest: &Digest) -> Markup {
    let mut places = digest.ranked();
    places.retain(|place| place.shares.is_some());
    let note = match places.len() {
        0 => return html! {},
        1..=MOST_BARS => "The most strained come first.".to_owned(),
        all => format!("The {MOST_BARS} most strained of {all}."),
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

fn over_time(digest: &Digest) -> Markup {
    let (study, plan) = (digest.study, digest.study.plan);
    let mut queues: Vec<_> =
        digest.workplaces.iter().filter(|place| place.queue_mean() > 0.0).collect();
    queues.sort_by(|a, b| b.queue_mean().total_cmp(&a.queue_mean()));
    let queues = queues
        .iter()
        .take(MOST_QUEUES)
        .map(|place| (format!("Queue at {}", place.name), [place.name, "queue"]));
    let mut lines: Vec<_> = [("Work in progress".to_owned(), ["system", "wip"])]
        .into_iter()
        .chain(queues)
        .map(|line| (line, Vec::new()))
        .collect();
    for (time, names, spread) in study.series(0) {
        if let Some((_, points)) = lines.iter_mut().find(|line| *names == line.0.1) {
            points.extend(
                Reading::of(&spread, plan.protocol.confidence).map(|reading| (time, reading)),
            );
        }
    }
    let charts = lines.into_iter().map(|((title, _), points)| Chart {
        title,
        x_label: with_unit("time", digest.time_unit()),
        y_label: "entities".to_owned(),
        series: vec![Series { name: String::new(), mark: Mark::Line, points: thinned(&points) }],
        warmup: Some(plan.scenarios[0].facts.warmup),
        is_from_zero: true,
        ..Chart::default()
    });
    let period = digest.length(plan.protocol.method.every.unwrap_or(0.0));
    let band = if study.results[0].series_replications > 1 {
        format!(", with a {} band", percent(plan.protocol.confidence))
    } else {
        String::new()
    };
    let note = format!("The mean in each period of {period}, over {}{band}.", basis(study));
    section("Over time", &note, html! { div.charts { @for chart in charts { (chart.render()) } } })
}

/// Puts each mean in the middle of its period, and averages neighbours if there are too many.
fn thinned(points: &[(f64, Reading)]) -> Vec<(f64, Reading)> {
    let mut began = 0.0;
    let chunks = points.chunks(points.len().div_ceil(MOST_POINTS).max(1)).map(|chunk| {
        let mean = |of: fn(&Reading) -> Option<f64>| {
            Some(chunk.iter().map(|point| of(&point.1)).sum::<Option<f64>>()? / chunk.len() as f64)
        };
        let ends = mean(|reading| Some(reading.interval?.low))
            .zip(mean(|reading| Some(reading.interval?.high)));
        let end = chunk[chunk.len() - 1].0;
        let interval = ends.map(|(low, high)| crate::stats::Interval { low, high });
        (
            (std::mem::replace(&mut began, end) + end) / 2.0,
            Reading { mean: mean(|reading| Some(reading.mean)).unwrap_or(0.0), interval },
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

fn figures(digest: &Digest) -> Markup {
    let wait = with_unit("mean wait", digest.time_unit());
    let mut places = Table::new(["element", "utilization (%)", "mean queue", &wait, "entered"]);
    for place in digest.ranked() {
        let utilization = place.utilization.map(|utilization| utilization.times(100.0));
        let readings =
            [utilization, place.queue, place.wait, digest.reading(place.name, "entered")];
        places.push([Cell::from(place.name)].into_iter().chain(readings.map(Reading::cell)));
    }
    let content = html! {
        @if !places.rows.is_empty() { (table(&places)) }
        details { summary { "Every figure" } (table(&digest.study.table())) }
    };
    section("Figures", "", content)
}
