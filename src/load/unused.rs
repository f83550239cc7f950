//! Definitions that serve nothing.

use std::collections::{BTreeMap, BTreeSet};

use super::compiler::Compiler;
use super::field::Field;
use super::problem::Problem;
use crate::model::Model;
use crate::text;

/// By the kind of definition and its name.
pub type Unused = BTreeMap<(&'static str, String), Problem>;

impl<'a> Compiler<'a> {
    pub fn unused(&self, root: &Field<'a>, model: &Model) -> Unused {
        let mut unused = Unused::new();
        let mut add = |kind, field: &Field, never: &str, help: String| {
            let message = format!("{kind} `{}` is never {never}", field.key);
            unused
                .insert((kind, field.key.to_owned()), Problem::new(field.key_span, message, help));
        };
        for (element, &(kind, ref field)) in model.elements.iter().zip(&self.names.elements) {
            let (name, is_on_route) = (field.key, !element.steps.is_empty());
            if kind != "resource" && element.types.is_empty() && !is_on_route && name != "exit" {
                let help =
                    format!("send entities to it with `to = \"{name}\"` or a route, or remove it");
                add(kind, field, "reached", help);
            }
        }
        // What mentions the rest may not have been read.
        if !self.problems.is_empty() {
            return unused;
        }
        let made: BTreeSet<_> = model.flows.iter().map(|flow| flow.entity_type).collect();
        let types = root.definitions("type");
        for (_, field) in (0..).zip(&types).filter(|(id, _)| !made.contains(id)) {
            let undefined = made.range(types.len() as u32..).map(|&id| model.type_name(id));
            let help = text::did_you_mean(field.key, undefined)
                .unwrap_or(format!("give a source `type = \"{}\"`, or remove it", field.key));
            add("type", field, "made", help);
        }
        for kind in ["param", "distribution", "draw", "calendar", "resource"] {
            let fields = root.definitions(if kind == "param" { "params" } else { kind });
            for field in fields.iter().filter(|field| !self.used.contains(&(kind, field.key))) {
                let (never, cure) = match kind {
                    "resource" => {
                        ("needed", format!("add `needs = \"{}\"` where it works", field.key))
                    }
                    "calendar" => {
                        ("used", format!("give an element `calendar = \"{}\"`", field.key))
                    }
                    _ => ("used", "mention it in a value".to_owned()),
                };
                add(kind, field, never, cure + ", or remove it");
            }
        }
        unused
    }
}
