//! A field of entities that few models use, and that takes no memory until one does.

use super::entity::EntityId;

pub struct Column<T> {
    values: Vec<T>,
    default: T,
}

impl<T: Copy + PartialEq> Column<T> {
    pub fn new(default: T) -> Self {
        Self { values: Vec::new(), default }
    }

    /// Keeps room for so many entities.
    pub fn clear(&mut self, kept: usize) {
        self.values.truncate(kept);
        self.values.fill(self.default);
    }

    #[inline(always)]
    pub fn get(&self, id: EntityId) -> T {
        self.values.get(id as usize).copied().unwrap_or(self.default)
    }

    #[inline(always)]
    pub fn set(&mut self, id: EntityId, value: T) {
        if (id as usize) < self.values.len() || value != self.default {
            *self.get_mut(id) = value;
        }
    }

    #[inline(always)]
    pub fn get_mut(&mut self, id: EntityId) -> &mut T {
        if self.values.len() <= id as usize {
            self.extend_to(id);
        }
        &mut self.values[id as usize]
    }

    #[cold]
    #[inline(never)]
    fn extend_to(&mut self, id: EntityId) {
        self.values.resize(id as usize + 1, self.default);
    }

    /// `None` stands for the default.
    #[inline(always)]
    pub fn existing(&mut self, id: EntityId) -> Option<&mut T> {
        self.values.get_mut(id as usize)
    }

    #[inline(always)]
    pub fn reset(&mut self, id: EntityId) {
        if let Some(value) = self.values.get_mut(id as usize) {
            *value = self.default;
        }
    }
}
