//! A model together with what runs its replications, for a thread to keep between them.

use std::sync::Arc;

use super::replication::{Method, Record, Replicator};
use crate::engine::Fault;
use crate::model::Model;

self_cell::self_cell!(
    pub struct Rig {
        owner: Arc<Model>,
        #[covariant]
        dependent: Replicator,
    }
);

impl Rig {
    pub fn of(model: Arc<Model>) -> Self {
        Self::new(model, |model| Replicator::new(model, ()))
    }

    pub fn model(&self) -> &Model {
        self.borrow_owner()
    }

    /// As [`Replicator::run`].
    pub fn run(
        &mut self,
        replication: u32,
        method: Method,
        watch: &mut dyn FnMut(f64) -> bool,
    ) -> Result<Record, Box<Fault>> {
        self.with_dependent_mut(|_, replicator| replicator.run(replication, method, watch))
    }
}

/// What was made for the key that was asked for last.
pub struct Latest<K, V>(Option<(K, V)>);

impl<K, V> Default for Latest<K, V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: Clone + PartialEq, V> Latest<K, V> {
    /// The old value goes before the new one is made, as they may be large.
    pub fn of(&mut self, key: &K, make: impl FnOnce(&K) -> V) -> &mut V {
        self.0.take_if(|latest| latest.0 != *key);
        &mut self.0.get_or_insert_with(|| (key.clone(), make(key))).1
    }
}
