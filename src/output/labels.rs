//! What a job table says of each entity in words.

use std::collections::HashMap;

use crate::engine::{Entity, Event};
use crate::model::{Labels, Model, Source};

/// Follows each entity that is in the model back to its row.
pub struct EntityRows<'m> {
    model: &'m Model,
    /// By the entity's number: its own, and then one of each other table that it has inherited.
    rows: HashMap<u64, Vec<(&'m Labels, usize)>>,
}

impl<'m> EntityRows<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self { model, rows: HashMap::new() }
    }

    /// Before anything is written of the event.
    #[inline(always)]
    pub fn learn(&mut self, event: &Event) {
        match *event {
            Event::Arrived { entity, source, row: Some(row) } => {
                let labels = self.model.element(source).kind.source().and_then(Source::labels);
                self.rows.extend(labels.map(|labels| (entity.number, vec![(labels, row)])));
            }
            Event::Inherited { heir, from } => self.inherit(heir.number, from),
            _ => {}
        }
    }

    fn inherit(&mut self, heir: u64, from: u64) {
        for row in self.rows.get(&from).cloned().into_iter().flatten() {
            let own = self.rows.entry(heir).or_default();
            own.extend(own.iter().all(|own| !std::ptr::eq(own.0, row.0)).then_some(row));
        }
    }

    /// After that.
    #[inline(always)]
    pub fn forget(&mut self, event: &Event) {
        if let (Event::Terminated { entity, .. }, false) = (event, self.rows.is_empty()) {
            self.rows.remove(&entity.number);
        }
    }

    #[inline]
    pub fn label(&self, entity: &Entity, attribute: usize) -> Option<&'m str> {
        let mut rows = self.rows.get(&entity.number)?.iter();
        rows.find_map(|&(labels, row)| labels.get(attribute as u32, row))
    }
}
