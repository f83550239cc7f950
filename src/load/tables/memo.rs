//! What was worked out from a data file, kept so that scenarios share it.

use std::any::Any;
use std::collections::{HashMap, VecDeque};
use std::fmt::Debug;
use std::sync::{Mutex, PoisonError};

use crate::load::Checked;
use crate::load::field::Field;

/// For each field. A sweep may pick other rows in every scenario, and they cannot all be kept.
const MOST_VERSIONS: usize = 8;

/// All that it depends on, spelt out, and the value.
type Version = (String, Box<dyn Any + Send>);

#[derive(Default)]
pub struct Memo(Mutex<HashMap<String, VecDeque<Version>>>);

impl Memo {
    /// What `make` gives for a field that names a file. `context` is all else that it depends on.
    pub fn recall<T: Any + Clone + Send>(
        &self,
        field: &Field,
        context: impl Debug,
        make: impl FnOnce() -> Checked<T>,
    ) -> Checked<T> {
        let fields = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = format!("{:?}", (field.node, context));
        let known = fields().get(&field.path).and_then(|versions| {
            let mut alike = versions.iter().filter(|version| version.0 == key);
            alike.find_map(|version| version.1.downcast_ref().cloned())
        });
        if let Some(known) = known {
            return Ok(known);
        }
        let made = make()?;
        let mut fields = fields();
        let versions = fields.entry(field.path.clone()).or_default();
        versions.push_front((key, Box::new(made.clone())));
        versions.truncate(MOST_VERSIONS);
        Ok(made)
    }
}
