//! The path of an arrow, which keeps to the gaps between the layers of boxes.

use dagre::{NodeLabel, Point, RankDir};

const HEAD: f64 = 8.0;

/// `points` are the layout's: the two ends, and between them one in each gap and each layer in turn.
/// `depth` is that of the deepest box along the flow, and with `has_label` the middle gap's point is kept.
pub fn path(
    points: &[Point],
    ends: [&NodeLabel; 2],
    direction: RankDir,
    depth: f64,
    has_label: bool,
) -> String {
    // From here on, the first of a pair is along the flow and the second across it.
    let turned = |x: f64, y: f64| if direction == RankDir::LR { (x, y) } else { (y, x) };
    let at = |along: f64, across: f64| {
        let (x, y) = turned(along, across);
        format!("{x:.0} {y:.0}")
    };
    let [from, to] = ends.map(|end| {
        (turned(end.x.unwrap_or(0.0), end.y.unwrap_or(0.0)), turned(end.width, end.height))
    });
    let [_, inner @ .., _] = points else { return String::new() };
    if from == to || inner.is_empty() {
        let ((along, across), (_, breadth)) = from;
        let (side, far) = (across + breadth / 2.0, across + breadth / 2.0 + 30.0);
        let (out, back) = (along - 12.0, along + 12.0);
        return format!(
            "M{}C{} {} {}",
            at(out, side),
            at(out - 8.0, far),
            at(back, far),
            at(back, side + HEAD)
        );
    }
    let sign = (to.0.0 - from.0.0).signum();
    let inner: Vec<_> = inner.iter().map(|point| turned(point.x, point.y)).collect();
    // Arrows fan out along a box's edge, in the order of where they are bound.
    let port =
        |((along, across), (length, breadth)): ((f64, f64), (f64, f64)), toward: f64, side: f64| {
            let (offset, room) = (toward - across, breadth / 2.0 - 8.0);
            (along + side * length / 2.0, across + room * offset / (offset.abs() + room))
        };
    let mut stops = vec![port(from, inner[0].1, sign)];
    for (index, &(along, across)) in inner.iter().enumerate() {
        if index % 2 == 1 {
            stops.extend([-1.0, 1.0].map(|side| (along + side * sign * depth / 2.0, across)));
        } else if has_label && index == inner.len() / 2 {
            stops.push((along, across));
        }
    }
    let (along, across) = port(to, inner[inner.len() - 1].1, -sign);
    stops.push((along - sign * HEAD, across));
    let curves = stops.windows(2).map(|pair| {
        let (a, b) = (pair[0], pair[1]);
        let middle = (a.0 + b.0) / 2.0;
        format!("C{} {} {}", at(middle, a.1), at(middle, b.1), at(b.0, b.1))
    });
    format!("M{}{}", at(stops[0].0, stops[0].1), curves.collect::<String>())
}
