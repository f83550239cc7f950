//! A first-in, first-out buffer. `VecDeque` does the same, but its pushes are not inlined in the event loop.

use std::hint::black_box;

pub struct Ring<T> {
    /// Its length is a power of two, or 0.
    places: Vec<T>,
    /// These count on for ever, and wrap only when they index.
    front: usize,
    end: usize,
}

impl<T> Default for Ring<T> {
    fn default() -> Self {
        Self { places: Vec::new(), front: 0, end: 0 }
    }
}

impl<T: Copy> Ring<T> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.end.wrapping_sub(self.front)
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.front == self.end
    }

    #[inline(always)]
    fn index(&self, position: usize) -> usize {
        position & self.places.len().wrapping_sub(1)
    }

    #[inline(always)]
    pub fn front(&self) -> Option<&T> {
        if self.is_empty() { None } else { Some(&self.places[self.index(self.front)]) }
    }

    #[inline(always)]
    pub fn back(&self) -> Option<&T> {
        if self.is_empty() {
            None
        } else {
            Some(&self.places[self.index(self.end.wrapping_sub(1))])
        }
    }

    #[inline(always)]
    pub fn pop_front(&mut self) -> Option<T> {
        let item = *self.front()?;
        self.front = self.front.wrapping_add(1);
        Some(item)
    }

    #[inline(always)]
    pub fn push_back(&mut self, item: T) {
        if self.len() == self.places.len() {
            // A copy of its own, so that the item need not pass through memory on the usual way.
            self.grow(black_box(item));
        }
        let index = self.index(self.end);
        self.places[index] = item;
        self.end = self.end.wrapping_add(1);
    }

    pub fn push_front(&mut self, item: T) {
        if self.len() == self.places.len() {
            self.grow(item);
        }
        self.front = self.front.wrapping_sub(1);
        let index = self.index(self.front);
        self.places[index] = item;
    }

    /// Doubling a full ring leaves each item at its own index, in one copy or the other.
    #[cold]
    #[inline(never)]
    fn grow(&mut self, filler: T) {
        if self.places.is_empty() {
            self.places = vec![filler; 8];
        } else {
            self.places.extend_from_within(..);
        }
    }

    pub fn clear(&mut self) {
        self.front = self.end;
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        (0..self.len()).map(|offset| &self.places[self.index(self.front.wrapping_add(offset))])
    }

    pub fn retain(&mut self, keep: impl Fn(&T) -> bool) {
        for _ in 0..self.len() {
            self.pop_front().filter(&keep).into_iter().for_each(|item| self.push_back(item));
        }
    }
}
