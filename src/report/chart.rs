//! Charts with two number axes. Their words are HTML around them, where they can wrap.

use std::ops::Range;

use maud::{Markup, PreEscaped, html};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use crate::output::reading::Reading;
use crate::text::{exact, printable, rounded};

/// Drawn at twice the size at which it is shown, since `plotters` rounds to whole pixels.
const SIZE: (u32, u32) = (720, 430);
/// Okabe and Ito's colours, which colour-blind readers can tell apart. Each has its own marker too.
const COLOURS: [RGBColor; 6] = [
    RGBColor(0x00, 0x72, 0xb2),
    RGBColor(0xd5, 0x5e, 0x00),
    RGBColor(0x00, 0x9e, 0x73),
    RGBColor(0xcc, 0x79, 0xa7),
    RGBColor(0xe6, 0x9f, 0x00),
    RGBColor(0x33, 0x33, 0x33),
];
const MARKERS: [&[(i32, i32)]; 6] = [
    &[(-3, -7), (3, -7), (7, -3), (7, 3), (3, 7), (-3, 7), (-7, 3), (-7, -3)],
    &[(-6, -6), (6, -6), (6, 6), (-6, 6)],
    &[(0, -9), (8, 6), (-8, 6)],
    &[(0, -9), (8, 0), (0, 9), (-8, 0)],
    &[(0, 9), (8, -6), (-8, -6)],
    &[(-6, -8), (9, 0), (-6, 8)],
];
pub const MOST_SERIES: usize = COLOURS.len();
const INK: RGBColor = RGBColor(0x55, 0x5e, 0x68);

#[derive(Clone, Copy, PartialEq)]
pub enum Mark {
    /// With its interval as a band.
    Line,
    /// Joined markers, with their intervals as whiskers.
    Curve,
    Dots,
    /// Around a dot, to single it out.
    Ring,
    /// A thin line to judge others by.
    Guide,
    /// Of this width, each from its x on.
    Bars(f64),
}

pub struct Series {
    /// Empty if it needs no legend.
    pub name: String,
    pub mark: Mark,
    pub points: Vec<(f64, Reading)>,
}

#[derive(Default)]
pub struct Chart {
    pub title: String,
    pub x_label: String,
    pub y_label: String,
    pub series: Vec<Series>,
    /// The axis starts at 0 and is shaded up to here.
    pub warmup: Option<f64>,
    pub is_from_zero: bool,
    /// Upright lines, each with a fixed word.
    pub rules: Vec<(f64, &'static str)>,
}

/// A range that holds the values and is never empty.
pub fn extent(values: impl IntoIterator<Item = f64>) -> Range<f64> {
    let values = values.into_iter().filter(|value| value.abs() < 1e150);
    let (least, most) =
        values.map(|x| (x, x)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
    match most - least > 1e-9 * most.abs().max(1e-90) {
        true => least..most,
        false if most.abs() < 1e-90 => 0.0..1.0,
        false => least - 0.1 * least.abs()..most + 0.1 * most.abs(),
    }
}

pub fn padded(range: Range<f64>, share: f64) -> Range<f64> {
    let margin = share * (range.end - range.start);
    range.start - margin..range.end + margin
}

/// At most `most` of the items, evenly spaced, with the first and the last.
pub fn spread_out<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    let count = items.len().min(most);
    (0..count).map(move |index| &items[index * (items.len() - 1) / (count - 1).max(1)])
}

/// Round numbers within a range.
pub fn ticks(range: &Range<f64>, most: usize) -> Vec<f64> {
    RangedCoordf64::from(range.clone()).key_points(most)
}

/// Without the traces of rounding that adding up steps leaves.
pub fn tick_label(value: f64, range: &Range<f64>) -> String {
    let step = libm::pow(10.0, libm::log10(range.end - range.start).floor() - 3.0);
    match crate::grid::tidy((value / step).round() * step) {
        value if value.abs() >= 1e6 && step >= 100.0 => format!("{}M", rounded(value / 1e6)),
        value if value.abs() >= 1e3 && step >= 100.0 => format!("{}k", rounded(value / 1e3)),
        value => exact(value),
    }
}

impl Chart {
    pub fn render(&self) -> Markup {
        let mut svg = String::new();
        self.draw(&mut svg).expect("drawing into a string does not fail");
        let named = self.series.iter().enumerate().filter(|(_, series)| !series.name.is_empty());
        html! {
            figure.chart {
                figcaption { (printable(&self.title)) }
                div.axis-y { (printable(&self.y_label)) }
                div role="img" aria-label=(printable(&self.title)) { (PreEscaped(svg)) }
                div.axis-x { (printable(&self.x_label)) }
                ul.legend {
                    @for (index, series) in named {
                        li { (swatch(index, series.mark)) (printable(&series.name)) }
                    }
                }
            }
        }
    }

    fn ranges(&self) -> (Range<f64>, Range<f64>) {
        let points = || {
            self.series
                .iter()
                .flat_map(|series| series.points.iter().map(move |point| (series.mark, point)))
        };
        let xs = points().flat_map(|(mark, &(x, _))| {
            [x, if let Mark::Bars(width) = mark { x + width } else { x }]
        });
        let ys = points().flat_map(|(_, (_, y))| y.ends());
        let x = extent(xs.chain(self.warmup.map(|_| 0.0)));
        let mut y = padded(extent(ys.chain(self.is_from_zero.then_some(0.0))), 0.08);
        if self.is_from_zero {
            y.start = 0.0;
        }
        let has_markers = points().any(|(mark, _)| matches!(mark, Mark::Curve | Mark::Dots));
        (if has_markers { padded(x, 0.05) } else { x }, y)
    }

    fn draw(&self, svg: &mut String) -> Result<(), Box<dyn std::error::Error>> {
        let (x, y) = self.ranges();
        let longest = |range: &Range<f64>| {
            ticks(range, 6).iter().map(|&tick| tick_label(tick, range).len()).max().unwrap_or(1)
        };
        let area = SVGBackend::with_string(svg, SIZE).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin_top(if self.warmup.is_some_and(|warmup| warmup > 0.0) { 34 } else { 14 })
            .margin_right(8 * longest(&x) as u32 + 6)
            .x_label_area_size(42)
            .y_label_area_size(14 * longest(&y).max(3) as u32 + 20)
            .build_cartesian_2d(x.clone(), y.clone())?;
        let font = ("sans-serif", 29).into_font().color(&INK);
        let label = |text: &'static str, at: (f64, f64)| {
            EmptyElement::at(at) + Text::new(text, (8, 2), font.clone())
        };
        if let Some(warmup) = self.warmup.filter(|&warmup| warmup > 0.0) {
            let shade = Rectangle::new(
                [(0.0, y.start), (warmup.min(x.end), y.end)],
                INK.mix(0.13).filled(),
            );
            chart.draw_series([shade])?;
            chart.draw_series([
                EmptyElement::at((0.0, y.end)) + Text::new("warm-up", (2, -26), font.clone())
            ])?;
        }
        let is_whole = self.series.iter().all(|series| {
            matches!(series.mark, Mark::Curve | Mark::Dots | Mark::Ring)
                && series.points.iter().all(|point| point.0.fract() == 0.0)
        });
        chart
            .configure_mesh()
            .disable_x_mesh()
            .max_light_lines(0)
            .bold_line_style(INK.mix(0.16).stroke_width(2))
            .axis_style(INK.mix(0.6).stroke_width(2))
            .label_style(font.clone())
            .x_labels(if longest(&x) > 5 { 5 } else { 8 }.min(if is_whole {
                (x.end - x.start) as usize + 2
            } else {
                8
            }))
            .y_labels(6)
            .x_label_formatter(&|&value| {
                if is_whole && (value - value.round()).abs() > 1e-6 {
                    String::new()
                } else {
                    tick_label(value, &x)
                }
            })
            .y_label_formatter(&|&value| tick_label(value, &y))
            .draw()?;

        for (index, series) in self.series.iter().enumerate() {
            let colour = COLOURS[index % MOST_SERIES];
            let points =
                series.points.iter().filter(|(x, y)| x.abs() < 1e150 && y.mean.abs() < 1e150);
            // Curves stand a little apart, so that none hides another's markers and whiskers.
            let aside = if series.mark == Mark::Curve {
                index as f64 - (self.series.len() - 1) as f64 / 2.0
            } else {
                0.0
            };
            let aside = 0.012 * aside * (x.end - x.start);
            let means = points.clone().map(|&(x, y)| (x + aside, y.mean));
            let intervals = points.filter_map(|&(at, reading)| {
                reading.interval.map(|interval| {
                    (at + aside, interval.low.max(y.start), interval.high.min(y.end))
                })
            });
            let marker = |at, opacity| {
                EmptyElement::at(at)
                    + Polygon::new(MARKERS[index % MOST_SERIES], colour.mix(opacity))
            };
            match series.mark {
                Mark::Line => {
                    let outline = intervals
                        .clone()
                        .map(|(x, low, _)| (x, low))
                        .chain(intervals.rev().map(|(x, _, high)| (x, high)));
                    chart.draw_series([Polygon::new(
                        outline.collect::<Vec<_>>(),
                        colour.mix(0.2),
                    )])?;
                    chart.draw_series([PathElement::new(
                        means.collect::<Vec<_>>(),
                        colour.stroke_width(4),
                    )])?;
                }
                Mark::Curve => {
                    let whisker = |(x, low, high)| {
                        PathElement::new([(x, low), (x, high)], colour.stroke_width(3))
                    };
                    chart.draw_series(intervals.map(whisker))?;
                    chart.draw_series([PathElement::new(
                        means.clone().collect::<Vec<_>>(),
                        colour.stroke_width(3),
                    )])?;
                    chart.draw_series(
                        means.filter(|_| series.points.len() <= 40).map(|at| marker(at, 1.0)),
                    )?;
                }
                Mark::Guide => {
                    _ = chart.draw_series([PathElement::new(
                        means.collect::<Vec<_>>(),
                        INK.stroke_width(2),
                    )])?
                }
                Mark::Dots => _ = chart.draw_series(means.map(|at| marker(at, 0.7)))?,
                Mark::Ring => {
                    _ = chart
                        .draw_series(means.map(|at| Circle::new(at, 15, BLACK.stroke_width(3))))?
                }
                Mark::Bars(width) => {
                    let bar = |(x, y)| {
                        Rectangle::new(
                            [(x + 0.04 * width, 0.0), (x + 0.96 * width, y)],
                            colour.mix(0.55).filled(),
                        )
                    };
                    chart.draw_series(means.filter(|point| point.1 > 0.0).map(bar))?;
                }
            }
        }
        for (row, &(at, word)) in (0..).zip(&self.rules).filter(|(_, rule)| x.contains(&rule.0)) {
            // Each word has a line to itself, so that rules close together stay legible.
            let top = y.end - 0.09 * f64::from(row) * (y.end - y.start);
            chart.draw_series([PathElement::new(
                [(at, y.start), (at, top)],
                COLOURS[5].stroke_width(2),
            )])?;
            chart.draw_series([label(word, (at, top))])?;
        }
        Ok(area.present()?)
    }
}

fn swatch(index: usize, mark: Mark) -> Markup {
    let RGBColor(red, green, blue) = COLOURS[index % MOST_SERIES];
    let colour = format!("#{red:02x}{green:02x}{blue:02x}");
    let shape = if matches!(mark, Mark::Bars(_)) { 1 } else { index % MOST_SERIES };
    let corners: String = MARKERS[shape].iter().map(|(x, y)| format!("{x},{y} ")).collect();
    html! {
        svg.swatch viewBox="-16 -10 32 20" {
            @if matches!(mark, Mark::Line | Mark::Curve) {
                path d="M-16 0H16" stroke=(colour) stroke-width="3" {}
            }
            @if mark == Mark::Ring { circle r="8" fill="none" stroke="#000" stroke-width="2" {} }
            @else if mark != Mark::Line { polygon points=(corners) fill=(colour) {} }
        }
    }
}
