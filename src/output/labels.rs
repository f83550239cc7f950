//! What a job table says of each entity in words.

use std::collections::HashMap;

use crate::engine::{Entity, Event};
use crate::model::{Labels, Model};

/// Follows each entity that is in the model back to its row.
pub struct EntityRows<'m> {
    model: &'m Model,
    /// By the entity's number.
    rows: HashMap<u64, (&'m Labels, usize)>,
}

impl<'m> EntityRows<'m> {
    pub fn new(model: &'m Model) -> Self {
        Self { model, rows: HashMap::new() }
    }

    /// Before anything is written of the event.
    #[inline(always)]
    pub fn learn(&mut self, event: &Event) {
        let (entity, row) = match *event {
            Event::Arrived { entity, source, row: Some(row) } => {
                let source = self.model.element(source).kind.source();
                (entity, source.and_then(|source| source.labels()).map(|labels| (labels, row)))
            }
            Event::SplitOff { part, original } => (part, self.rows.get(&original).copied()),
            _ => return,
        };
        self.rows.extend(row.map(|row| (entity.number, row)));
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
        let &(labels, row) = self.rows.get(&entity.number)?;
        labels.get(attribute as u32, row)
    }
}
