//! The flow graph in Graphviz's language.

use std::io::{self, Write};

use super::{Check, bounds};
use crate::model::Kind;

/// A string that Graphviz shows as it is: it reads escapes and HTML entities in labels.
fn quoted(lines: &[&str]) -> String {
    let escape = |line: &&str| {
        let line = crate::text::printable(line).replace('\\', "\\\\").replace('"', "\\\"");
        line.replace('&', "&amp;").replace('\n', "\\n")
    };
    format!("\"{}\"", lines.iter().map(escape).collect::<Vec<_>>().join("\\n"))
}

impl Check<'_> {
    /// Nodes are named by number, so that users' names stand only in labels.
    pub fn write_dot(&self, out: &mut dyn Write) -> io::Result<()> {
        let model = self.model;
        writeln!(out, "digraph flow {{\n  rankdir=LR\n  node [shape=box]")?;
        let mut loads = self.estimate.loads.iter().peekable();
        for (id, element) in model.each_element() {
            let shape = match element.kind {
                Kind::Sink if element.types.is_empty() => continue,
                Kind::Source(_) | Kind::Sink => ", shape=ellipse",
                Kind::Resource(_) => ", style=dashed",
                Kind::Station(_) => "",
                _ => ", style=rounded",
            };
            let load = loads
                .next_if(|load| load.element == id)
                .map(|load| format!("load {}", bounds(load)));
            let lines: Vec<_> =
                [element.name.as_str()].into_iter().chain(load.as_deref()).collect();
            writeln!(out, "  n{id} [label={}{shape}]", quoted(&lines))?;
        }
        for flows in model.flows.chunk_by(|a, b| (a.from, a.to) == (b.from, b.to)) {
            writeln!(out, "  n{} -> n{}", flows[0].from, flows[0].to)?;
        }
        for (id, _) in model.each_element() {
            for resource in model.resources_of(id) {
                writeln!(out, "  n{resource} -> n{id} [style=dashed, arrowhead=none]")?;
            }
        }
        writeln!(out, "}}")
    }
}
