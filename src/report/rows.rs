//! Charts with a row for each name, which stretch to the width of the page.

use std::ops::Range;

use maud::{Markup, html};

use super::chart::{extent, padded, tick_label, ticks};
use crate::output::digest::{STATES, Workplace};
use crate::output::reading::Reading;
use crate::text::{percent, printable};

/// A smaller share of the time would not show in a bar.
const LEAST_SHARE: f64 = 5e-4;

/// How far along a range a value lies, as CSS and SVG spell it.
fn along(range: &Range<f64>, value: f64) -> String {
    format!("{:.2}%", (100.0 * (value - range.start) / (range.end - range.start)).clamp(0.0, 100.0))
}

/// The last row of a chart: the ticks under the others, and what they measure.
pub fn axis(range: &Range<f64>, label: &str) -> Markup {
    html! {
        span {}
        div.ticks {
            @for tick in ticks(range, 6) {
                span style={ "left:" (along(range, tick)) } { (tick_label(tick, range)) }
            }
            div.axis-x { (printable(label)) }
        }
    }
}

pub fn name(name: &str) -> Markup {
    html! { span.name title=(printable(name)) { (printable(name)) } }
}

pub fn state_label(state: &str) -> &str {
    match state {
        "setup" => "setting up",
        "waiting" => "waiting for a resource",
        other => other,
    }
}

/// Of the states that occur.
pub fn legend(occurs: impl Fn(usize) -> bool) -> Markup {
    html! {
        ul.legend {
            @for (_, state) in STATES.iter().enumerate().filter(|&(index, _)| occurs(index)) {
                li { i class=(state) {} (state_label(state)) }
            }
        }
    }
}

/// Stacked bars of where each one's time went.
pub fn time_shares(places: &[&Workplace]) -> Markup {
    let shares = |place: &Workplace| place.shares.unwrap_or_default();
    let visible = |place| STATES.iter().zip(shares(place)).filter(|pair| pair.1 > LEAST_SHARE);
    html! {
        (legend(|state| places.iter().any(|place| shares(place)[state] > LEAST_SHARE)))
        div.rows {
            @for place in places {
                (name(place.name))
                div.stack {
                    @for (state, share) in visible(place) {
                        i class=(state) style={ "width:" (along(&(0.0..1.0), share)) }
                            title={ (state_label(state)) " " (percent(share)) } {
                            b { (percent(share)) }
                        }
                    }
                }
            }
            (axis(&(0.0..100.0), "share of all time (%)"))
        }
    }
}

/// A dot and its interval for each name, with a remark. Differences have a line at 0.
pub fn intervals(rows: &[(&str, Reading, &str)], label: &str, is_difference: bool) -> Markup {
    let range = padded(
        extent(rows.iter().flat_map(|row| row.1.ends()).chain(is_difference.then_some(0.0))),
        0.06,
    );
    html! {
        div.rows.intervals {
            @for (text, reading, remark) in rows {
                @let [low, high] = reading.ends().map(|end| along(&range, end));
                (name(text))
                svg class=(remark) height="26" {
                    line.track x1="0" x2="100%" y1="13" y2="13" {}
                    @if is_difference {
                        line.zero x1=(along(&range, 0.0)) x2=(along(&range, 0.0)) y1="0" y2="26" {}
                    }
                    line.span x1=(low) x2=(high) y1="13" y2="13" {}
                    circle cx=(along(&range, reading.mean)) cy="13" r="4.5" {}
                }
                span.reading { (reading) " " span.note { (remark) } }
            }
            (axis(&range, label))
        }
    }
}
