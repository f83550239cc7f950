//! What expressions do with attributes, which decides how a job table's columns are read.

use std::collections::{BTreeMap, BTreeSet};

use crate::load::problem::Span;

/// What must stand at some place in an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wanted {
    Number,
    /// It is compared, or passed on.
    NumberOrName,
    /// It only tells entities apart, as a `same` does.
    Label,
}

/// By attribute.
#[derive(Default)]
pub struct Uses(BTreeMap<u32, Use>);

#[derive(Clone, Debug, Default)]
pub struct Use {
    /// The first place at which it must be a number.
    pub as_number: Option<Span>,
    /// Somewhere it is more than a label.
    pub is_value: bool,
    /// The names in quotes that it is compared with.
    pub compared_with: BTreeSet<String>,
}

impl Uses {
    pub fn add(&mut self, attribute: u32, wanted: Wanted, span: Span) {
        let usage = self.0.entry(attribute).or_default();
        usage.as_number = usage.as_number.or((wanted == Wanted::Number).then_some(span));
        usage.is_value |= wanted != Wanted::Label;
    }

    pub fn add_comparison(&mut self, attribute: u32, name: &str) {
        self.0.entry(attribute).or_default().compared_with.insert(name.to_owned());
    }

    /// `None` if no expression reads it.
    pub fn of(&self, attribute: u32) -> Option<&Use> {
        self.0.get(&attribute)
    }
}
