//! The types, and any other names that expressions can compare.

use std::collections::HashMap;
use std::sync::Arc;

use super::names::Register;
use crate::data::{composed, key};
use crate::expr::symbol;
use crate::text;

/// A model's own names differ by their case. A cell is the name that it differs from only so.
#[derive(Clone, Default)]
pub struct Symbols(Arc<Known>);

#[derive(Clone, Default)]
struct Known {
    register: Register,
    /// The first with each [`key`], and whether that is a cell.
    alike: HashMap<String, (u32, bool)>,
}

impl Symbols {
    pub fn names(&self) -> &[String] {
        &self.0.register.names
    }

    /// A name that the model has.
    pub fn find(&self, name: &str) -> Option<u32> {
        let in_file = || self.0.alike.get(&key(name)).filter(|it| it.1).map(|it| it.0);
        self.0.register.find(name).or_else(in_file)
    }

    pub fn add(&mut self, name: &str) -> u32 {
        self.find(name).unwrap_or_else(|| self.add_new(name, false))
    }

    pub fn find_cell(&self, cell: &str) -> Option<u32> {
        self.0.register.find(cell).or_else(|| self.0.alike.get(&key(cell)).map(|it| it.0))
    }

    pub fn add_cell(&mut self, cell: &str) -> u32 {
        self.find_cell(cell).unwrap_or_else(|| self.add_new(&composed(cell), true))
    }

    /// What an expression reads in a cell of text. Some of a column of codes may be numbers.
    pub fn value_of_cell(&mut self, cell: &str) -> f64 {
        let number =
            cell.parse().ok().filter(|&it: &f64| it.is_finite() && text::exact(it) == cell);
        let truth = || ["false", "true"].iter().position(|it| it.eq_ignore_ascii_case(cell));
        number
            .or_else(|| truth().map(|it| it as f64))
            .unwrap_or_else(|| symbol(self.add_cell(cell)))
    }

    fn add_new(&mut self, name: &str, is_cell: bool) -> u32 {
        let known = Arc::make_mut(&mut self.0);
        let id = known.register.add(name);
        known.alike.entry(key(name)).or_insert((id, is_cell));
        id
    }
}
