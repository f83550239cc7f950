//! A stretch of the first replication: its replay on the diagram, and its Gantt chart.

use std::collections::BTreeMap;
use std::fmt::Write;

use maud::{Markup, PreEscaped, html};
use serde_json::json;

use super::diagram::Diagram;
use super::page::{section, with_unit};
use super::rows;
use crate::model::ElementId;
use crate::output::digest::{Digest, STATES};
use crate::study::sketch::{Sketch, Spell};

const MOST_GANTT_ROWS: usize = 48;
/// The slider's steps. Times in the page are in these, and to a hundredth of one.
const STEPS: f64 = 1000.0;

struct Replay<'a> {
    sketch: &'a Sketch,
    diagram: Diagram<'a>,
    /// Of the units of the elements in the diagram.
    spells: BTreeMap<(ElementId, u32), Vec<&'a Spell>>,
}

pub fn section_of(sketch: &Sketch, digest: &Digest, bottleneck: Option<&str>) -> Markup {
    let (stretch, diagram) = (&sketch.stretch, Diagram::new(sketch, digest, bottleneck));
    let mut spells = BTreeMap::<_, Vec<_>>::new();
    for spell in stretch.spells.iter().filter(|spell| diagram.places.contains(&spell.element)) {
        spells.entry((spell.element, spell.unit)).or_default().push(spell);
    }
    let mut note = format!(
        "Arrows carry entities per {}, and boxes show their utilization, over the whole run.",
        diagram.period().0
    );
    if diagram.hidden > 0 {
        note += &format!(
            " This is the part around the bottleneck; the model has {} more elements.",
            diagram.hidden
        );
    }
    let has_replay = stretch.end > stretch.start;
    if has_replay {
        let (from, to) = (digest.length(stretch.start), digest.length(stretch.end));
        note += &format!(
            " The replay shows replication {} from {from} to {to}.",
            digest.study.plan.protocol.first_replication
        );
    }
    let replay = Replay { sketch, diagram, spells };
    let content = html! {
        @if has_replay {
            div.controls hidden {
                button #play type="button" { "Play" }
                input #slider type="range" min="0" max=(STEPS) value="0" aria-label="Time";
                output #clock for="slider" {}
            }
        }
        div.stage {
            (replay.diagram.render()) @if has_replay { (replay.gantt(digest.time_unit())) }
        }
        @if has_replay {
            script #stretch type="application/json" {
                (PreEscaped(replay.data(digest.time_unit()).replace('<', "\\u003c")))
            }
            script { (PreEscaped(include_str!("replay.js"))) }
        }
    };
    section("Flow and replay", &note, content)
}

impl Replay<'_> {
    fn step(&self, time: f64) -> f64 {
        let stretch = &self.sketch.stretch;
        (100.0 * STEPS * (time - stretch.start) / (stretch.end - stretch.start)).round() / 100.0
    }

    /// For each element and link, a list of changes in order, each beginning with its step.
    fn data(&self, time_unit: &str) -> String {
        let stretch = &self.sketch.stretch;
        let (mut levels, mut units) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for &(time, id, count, queue) in
            stretch.levels.iter().filter(|level| self.diagram.places.contains(&level.1))
        {
            let changes = levels.entry(id).or_default();
            changes.pop_if(|last: &mut (f64, _, _)| last.0 == self.step(time));
            changes.push((self.step(time), count, queue));
        }
        for (&(id, unit), spells) in &self.spells {
            let mut changes: Vec<_> =
                spells.iter().map(|spell| (self.step(spell.from), &spell.state)).collect();
            changes.dedup_by_key(|change| change.1);
            let of_element = units.entry(id).or_default();
            of_element.resize(unit as usize - 1, Vec::new());
            of_element.push(changes);
        }
        let mut moves: BTreeMap<_, _> =
            self.diagram.links.iter().map(|link| (link.0, Vec::new())).collect();
        for &(time, link) in &stretch.moves {
            moves.entry(link as usize).and_modify(|steps| steps.push(self.step(time)));
        }
        let data = json!({
            "start": stretch.start,
            "end": stretch.end,
            "unit": time_unit,
            "levels": levels,
            "units": units,
            "moves": moves,
        });
        data.to_string()
    }

    fn gantt(&self, time_unit: &str) -> Markup {
        let stretch = &self.sketch.stretch;
        let mut shown: Vec<_> = self.spells.iter().collect();
        // Every element's first units, before any element's later ones.
        shown.sort_by_key(|((id, unit), _)| (unit, id));
        shown.truncate(MOST_GANTT_ROWS);
        shown.sort_by_key(|row| row.0);
        let all: u32 =
            self.diagram.places.iter().map(|&id| self.sketch.places[id as usize].units).sum();
        let occurs = |state: usize| {
            shown.iter().any(|row| row.1.iter().any(|spell| spell.state == STATES[state]))
        };
        html! {
            @if !shown.is_empty() {
                figure.gantt {
                    figcaption {
                        "What each server did"
                        @if shown.len() < all as usize {
                            span.note { " (" (shown.len()) " of " (all) ")" }
                        }
                    }
                    (rows::legend(occurs))
                    div.rows {
                        @for &(&(id, unit), spells) in &shown {
                            @let place = &self.sketch.places[id as usize];
                            @if place.units > 1 { (rows::name(&format!("{} #{unit}", place.name))) }
                            @else { (rows::name(&place.name)) }
                            div.lane { (self.lane(spells)) }
                        }
                        (rows::axis(&(stretch.start..stretch.end), &with_unit("time", time_unit)))
                    }
                }
            }
        }
    }

    /// One path for each state. A hairline after each job parts it from the next.
    fn lane(&self, spells: &[&Spell]) -> Markup {
        let path = |state: &str| {
            spells.iter().filter(|spell| spell.state == state).fold(
                String::new(),
                |mut path, spell| {
                    let (from, to) = (self.step(spell.from), self.step(spell.to));
                    let gap = if state == "busy" { (0.2 * (to - from)).min(1.2) } else { 0.0 };
                    let _ = write!(path, "M{from:.1} 0H{:.1}V1H{from:.1}z", to - gap);
                    path
                },
            )
        };
        html! {
            svg viewBox={ "0 0 " (STEPS) " 1" } preserveAspectRatio="none" {
                @for (state, path) in STATES.map(|state| (state, path(state))) {
                    @if !path.is_empty() && state != "idle" {
                        path class=(state) d=(path) { title { (rows::state_label(state)) } }
                    }
                }
            }
        }
    }
}
