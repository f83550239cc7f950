//! The flow diagram: a box for each element, laid out in layers.

use std::collections::{BTreeSet, HashMap, VecDeque};

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, GraphLabel, LayoutOptions, NodeLabel, RankDir};
use maud::{Markup, html};

use crate::model::ElementId;
use crate::output::digest::Digest;
use crate::study::sketch::{Link, Place, Sketch};
use crate::text::{self, percent, printable};

/// A model with more elements than this shows only those nearest to its bottleneck.
const MOST_WHOLE: usize = 48;
const NEAREST: usize = 13;
const MOST_RESOURCES: usize = 12;
const MOST_LINKS: usize = 100;
/// With more links, their rates show only in their widths and on pointing at them.
const MOST_LABELLED: usize = 30;
const PAGE_WIDTH: f64 = 1180.0;
const PHONE_WIDTH: f64 = 400.0;
const NAME_LETTERS: usize = 22;
/// A box shows this many of its units in the replay.
const SHOWN_UNITS: u32 = 14;

pub struct Diagram<'a> {
    sketch: &'a Sketch,
    digest: &'a Digest<'a>,
    bottleneck: Option<&'a str>,
    pub places: BTreeSet<ElementId>,
    /// Each one's index in the sketch, and its entities in each unit of time.
    pub links: Vec<(usize, f64)>,
    /// How many elements it leaves out.
    pub hidden: usize,
}

impl<'a> Diagram<'a> {
    pub fn new(sketch: &'a Sketch, digest: &'a Digest<'a>, bottleneck: Option<&'a str>) -> Self {
        let elapsed = digest.measured_time();
        let linked: BTreeSet<_> =
            sketch.links.iter().flat_map(|link| [link.from, link.to]).collect();
        let mut resources: Vec<_> =
            (0..).zip(&sketch.places).filter(|(_, place)| !place.users.is_empty()).collect();
        let all = linked.len() + resources.len();
        let mut places =
            if linked.len() <= MOST_WHOLE { linked } else { nearest(sketch, bottleneck) };
        resources.retain(|(_, resource)| resource.users.iter().any(|user| places.contains(user)));
        places.extend(resources.iter().take(MOST_RESOURCES).map(|resource| resource.0));

        let rate = |link: &Link| {
            let name = &sketch.places[link.to as usize].name;
            let entered = digest.mean(name, "entered").or(digest.mean(name, "completed"));
            Some(link.share * entered.unwrap_or(0.0) / elapsed)
                .filter(|rate| rate.is_finite())
                .unwrap_or(0.0)
        };
        let links = sketch.links.iter().enumerate();
        let links =
            links.filter(|(_, link)| places.contains(&link.from) && places.contains(&link.to));
        let mut links: Vec<_> = links.map(|(index, link)| (index, rate(link))).collect();
        links.sort_by(|a, b| b.1.total_cmp(&a.1));
        links.truncate(MOST_LINKS);
        links.sort_by_key(|link| link.0);
        Self { sketch, digest, bottleneck, hidden: all - places.len(), places, links }
    }

    fn place(&self, id: ElementId) -> &'a Place {
        &self.sketch.places[id as usize]
    }

    fn is_labelled(&self) -> bool {
        self.links.len() <= MOST_LABELLED
    }

    /// The unit of time in which the rates read best, and how many of the model's it holds.
    pub fn period(&self) -> (&'static str, f64) {
        let highest = self.links.iter().map(|link| link.1).fold(0.0, f64::max);
        super::scale::for_rate(self.digest.time_unit(), highest)
    }

    /// Left to right where that fits, and top to bottom on a phone or where it does not.
    pub fn render(&self) -> Markup {
        let (across, width) = self.drawing(RankDir::LR);
        let resources = self.places.iter().filter(|&&id| !self.place(id).users.is_empty());
        html! {
            div.diagram.across[width <= PAGE_WIDTH] {
                @if width <= PHONE_WIDTH { div.scroll { (across) } }
                @else if width <= PAGE_WIDTH {
                    div.wide { (across) } div.narrow.scroll { (self.drawing(RankDir::TB).0) }
                }
                @else { div.scroll tabindex="0" { (self.drawing(RankDir::TB).0) } }
                div.resources {
                    @for &id in resources {
                        @let (width, height) = self.size(id);
                        @let users = self.place(id).users.iter().map(|&user| &self.place(user).name);
                        div {
                            svg.flow width=(width + 4.0) height=(height + 4.0) {
                                (self.node(id, 2.0, 2.0))
                            }
                            div.note {
                                "for " (printable(&text::list(users, "and").replace('`', "")))
                            }
                        }
                    }
                }
            }
        }
    }

    fn size(&self, id: ElementId) -> (f64, f64) {
        let place = self.place(id);
        let name = 24.0 + shortened(&place.name).chars().map(letter_width).sum::<f64>();
        match place.units {
            0 => (name.max(88.0).ceil(), 58.0),
            units => {
                (name.max(108.0).max(22.0 + 9.0 * f64::from(units.min(SHOWN_UNITS))).ceil(), 74.0)
            }
        }
    }

    fn lay_out(&self, direction: RankDir) -> Graph<NodeLabel, EdgeLabel> {
        let mut graph =
            Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: true });
        for &id in self.places.iter().filter(|&&id| self.place(id).users.is_empty()) {
            let (width, height) = self.size(id);
            graph.set_node(
                id.to_string(),
                Some(NodeLabel { width, height, ..NodeLabel::default() }),
            );
        }
        let is_labelled = self.is_labelled();
        let (width, height) = if is_labelled { (34.0, 14.0) } else { (0.0, 0.0) };
        let labelpos = if is_labelled { LabelPos::Right } else { LabelPos::Center };
        for link in self.links.iter().map(|link| &self.sketch.links[link.0]) {
            let label =
                EdgeLabel { width, height, labelpos, label_offset: 2.0, ..EdgeLabel::default() };
            graph.set_edge(link.from.to_string(), link.to.to_string(), Some(label), None);
        }
        let options = LayoutOptions {
            rankdir: direction,
            nodesep: 20.0,
            edgesep: if is_labelled { 14.0 } else { 6.0 },
            ranksep: if is_labelled { 36.0 } else { 64.0 },
            marginx: 6.0,
            marginy: 6.0,
            acyclicer: (!is_labelled).then_some(dagre::Acyclicer::Greedy),
            ..LayoutOptions::default()
        };
        dagre::layout(&mut graph, Some(options));
        graph
    }

    /// With its width.
    fn drawing(&self, direction: RankDir) -> (Markup, f64) {
        let graph = self.lay_out(direction);
        let size = graph
            .graph_label::<GraphLabel>()
            .map(|label| (label.width.ceil(), label.height.ceil()));
        // The layout's own size leaves out the arrows that pass outside all the boxes.
        let points = graph
            .edges()
            .into_iter()
            .filter_map(|edge| graph.edge_by_obj(&edge))
            .flat_map(|edge| &edge.points);
        let (width, height) = points.fold(size.unwrap_or_default(), |(width, height), point| {
            (width.max(point.x.ceil() + 6.0), height.max(point.y.ceil() + 6.0))
        });
        let highest = self.links.iter().map(|link| link.1).fold(f64::MIN_POSITIVE, f64::max);
        let (period, length) = self.period();
        let edges = self.links.iter().filter_map(|&(index, rate)| {
            let link = &self.sketch.links[index];
            Some((
                index,
                link,
                rate,
                graph.edge(&link.from.to_string(), &link.to.to_string(), None)?,
            ))
        });
        let nodes = self.places.iter().filter_map(|&id| {
            let node = graph.node(&id.to_string())?;
            Some(self.node(id, node.x? - node.width / 2.0, node.y? - node.height / 2.0))
        });
        let path = |link: &Link, edge: &EdgeLabel| {
            let ends = graph.node(&link.from.to_string()).zip(graph.node(&link.to.to_string()));
            let depth = if direction == RankDir::LR { 96.0 } else { 64.0 };
            ends.map_or(String::new(), |ends| {
                super::arrow::path(&edge.points, ends.into(), direction, depth, self.is_labelled())
            })
        };
        let caption = |link: &Link, rate: f64| {
            let [from, to] = [link.from, link.to].map(|id| &self.place(id).name);
            format!("{from} → {to}: {} per {period}", three_digits(rate * length))
        };
        let marker = format!("arrow-{direction:?}");
        let markup = html! {
            svg.flow viewBox={ "0 0 " (width) " " (height) } width=(width)
                style={ "min-width:" ((0.62 * width).round()) "px" } {
                marker id=(marker) viewBox="0 0 10 10" refX="2" refY="5" markerWidth="10"
                    markerHeight="10" markerUnits="userSpaceOnUse" orient="auto" {
                    path d="M0 0L10 5L0 10z" {}
                }
                @for (index, link, rate, edge) in edges.clone() {
                    path.link.unused[rate == 0.0] data-link=(index) d=(path(link, edge))
                        marker-end={ "url(#" (marker) ")" }
                        stroke-width=(format!("{:.1}", 1.0 + 3.0 * rate / highest)) {
                        title { (printable(&caption(link, rate))) }
                    }
                }
                @for (_, _, rate, edge) in edges.filter(|edge| edge.2 > 0.0 && self.is_labelled()) {
                    text.rate x=(edge.x.unwrap_or(0.0).round())
                        y=(edge.y.unwrap_or(0.0).round() + 4.0) {
                        (three_digits(rate * length))
                    }
                }
                g.tokens {}
                @for node in nodes { (node) }
            }
        };
        (markup, width)
    }

    fn node(&self, id: ElementId, left: f64, top: f64) -> Markup {
        let (place, (width, height)) = (self.place(id), self.size(id));
        let utilization = self.digest.mean(&place.name, "utilization");
        let is_bottleneck = self.bottleneck == Some(&place.name);
        let is_end = matches!(&*place.kind, "source" | "sink");
        let units = place.units.min(SHOWN_UNITS);
        html! {
            g.place.end[is_end].resource[place.kind == "resource"].bottleneck[is_bottleneck]
                data-place=(id) data-kind=(place.kind)
                transform={ "translate(" ((left + width / 2.0).round()) " " (top.round()) ")" } {
                title { (place.kind) " " (printable(&place.name)) }
                rect.box x=(-width / 2.0) width=(width) height=(height)
                    rx=(if is_end { 22 } else { 6 }) {}
                text.title y="19" { (shortened(&place.name)) }
                @if let Some(utilization) = utilization {
                    text.detail y="33" { (percent(utilization)) " busy" }
                    rect.gauge x="-42" y="37" width="84" height="4" {}
                    rect.busy x="-42" y="37" width=((84.0 * utilization.min(1.0)).round())
                        height="4" {}
                } @else {
                    text.detail y="33" { (place.kind) }
                }
                @for unit in 0..units {
                    rect.unit x=(9.0 * (f64::from(unit) - f64::from(units) / 2.0) + 1.0) y="47"
                        width="7" height="7" {}
                }
                text.live y=(height - if units > 0 { 7.0 } else { 9.0 }) {}
            }
        }
    }
}

/// The elements that the fewest links part from the bottleneck.
fn nearest(sketch: &Sketch, bottleneck: Option<&str>) -> BTreeSet<ElementId> {
    let mut neighbours = HashMap::<_, Vec<_>>::new();
    for link in &sketch.links {
        neighbours.entry(link.from).or_default().push(link.to);
        neighbours.entry(link.to).or_default().push(link.from);
    }
    let centre = (0..).zip(&sketch.places).find(|(_, place)| Some(&*place.name) == bottleneck);
    let centre = centre.map_or(0, |(id, place)| place.users.first().copied().unwrap_or(id));
    let (mut found, mut pending) = (BTreeSet::new(), VecDeque::from([centre]));
    while let Some(id) = pending.pop_front().filter(|_| found.len() < NEAREST) {
        if found.insert(id) {
            pending.extend(neighbours.get(&id).into_iter().flatten());
        }
    }
    found
}

fn three_digits(rate: f64) -> String {
    format!("{rate:.2e}").parse().map_or(String::new(), text::exact)
}

/// Keeps both ends of a long name, since names often differ only in a number at the end.
fn shortened(name: &str) -> String {
    let letters: Vec<char> = printable(name).chars().collect();
    match letters.len() {
        ..=NAME_LETTERS => letters.into_iter().collect(),
        length => {
            letters[..NAME_LETTERS - 7].iter().chain(&['…']).chain(&letters[length - 6..]).collect()
        }
    }
}

/// On the generous side, since the reader's font is not known.
fn letter_width(letter: char) -> f64 {
    match letter {
        '\u{2e80}'.. | 'M' | 'W' | 'm' | 'w' | '…' => 13.5,
        _ if letter.is_lowercase() => 8.0,
        _ => 9.5,
    }
}
