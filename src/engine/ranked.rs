//! A priority queue that takes constant time for items that come in order or in reverse, as most do.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::ring::Ring;

pub struct Ranked<T> {
    in_order: Ring<T>,
    others: BinaryHeap<Reverse<T>>,
}

impl<T> Default for Ranked<T> {
    fn default() -> Self {
        Self { in_order: Ring::default(), others: BinaryHeap::new() }
    }
}

impl<T: Ord + Copy> Ranked<T> {
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        self.push_after(item, |last| *last <= item);
    }

    #[inline(never)]
    fn push_other(&mut self, item: T) {
        if self.in_order.back().is_some_and(|last| *last <= item) {
            self.in_order.push_back(item);
        } else if self.in_order.front().is_some_and(|first| item < *first) {
            self.in_order.push_front(item);
        } else {
            self.others.push(Reverse(item));
        }
    }

    /// As [`push`](Self::push), with a quick test that usually shows the item to rank after another.
    #[inline(always)]
    pub fn push_after(&mut self, item: T, follows: impl Fn(&T) -> bool) {
        if self.in_order.back().is_none_or(follows) {
            self.in_order.push_back(item);
        } else {
            // A copy of its own, as in `Ring::push_back`.
            self.push_other(std::hint::black_box(item));
        }
    }

    /// For an item that is known to rank after all the others.
    #[inline(always)]
    pub fn push_last(&mut self, item: T) {
        self.in_order.push_back(item);
    }

    #[inline(always)]
    fn other_is_first(&self) -> bool {
        self.others
            .peek()
            .is_some_and(|Reverse(other)| self.in_order.front().is_none_or(|front| other < front))
    }

    #[inline(always)]
    pub fn first(&self) -> Option<&T> {
        if self.other_is_first() {
            self.others.peek().map(|Reverse(item)| item)
        } else {
            self.in_order.front()
        }
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        if !self.others.is_empty() {
            self.bring_first_to_front();
        }
        self.in_order.pop_front()
    }

    /// Quicker than [`pop`](Self::pop) where many come out of order.
    #[inline(always)]
    pub fn pop_if(&mut self, is_wanted: impl Fn(&T) -> bool) -> Option<T> {
        if self.other_is_first() {
            self.others.peek().filter(|Reverse(first)| is_wanted(first))?;
            self.others.pop().map(|Reverse(first)| first)
        } else {
            self.in_order.front().filter(|first| is_wanted(first))?;
            self.in_order.pop_front()
        }
    }

    #[cold]
    #[inline(never)]
    fn bring_first_to_front(&mut self) {
        if self.other_is_first()
            && let Some(Reverse(item)) = self.others.pop()
        {
            self.in_order.push_front(item);
        }
    }

    pub fn len(&self) -> usize {
        self.in_order.len() + self.others.len()
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn clear(&mut self) {
        self.in_order.clear();
        self.others.clear();
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.in_order.iter().chain(self.others.iter().map(|Reverse(item)| item))
    }

    /// From the first on, in time that grows with the number taken and not with the number there.
    pub fn sorted(&self) -> impl Iterator<Item = T> {
        // The slice is the heap's tree, row by row, so an item can come only after its parent.
        let (tree, mut frontier) = (self.others.as_slice(), BinaryHeap::new());
        let node = |index: usize| Some((*tree.get(index)?, index));
        let others = std::iter::successors(node(0), move |&(_, index)| {
            frontier.extend([2 * index + 1, 2 * index + 2].into_iter().filter_map(node));
            frontier.pop()
        });
        merged(self.in_order.iter().copied(), others.map(|(Reverse(item), _)| item))
    }

    pub fn retain(&mut self, keep: impl Fn(&T) -> bool) {
        self.in_order.retain(&keep);
        self.others.retain(|Reverse(item)| keep(item));
    }

    /// Changes every item, in time proportional to their number.
    pub fn change_all(&mut self, change: impl Fn(&mut T)) {
        let mut items = std::mem::take(&mut self.others).into_vec();
        items.extend(std::iter::from_fn(|| self.in_order.pop_front()).map(Reverse));
        items.iter_mut().for_each(|Reverse(item)| change(item));
        self.others = items.into();
    }
}

/// Two sorted sequences as one.
pub fn merged<T: Ord>(
    one: impl Iterator<Item = T>,
    other: impl Iterator<Item = T>,
) -> impl Iterator<Item = T> {
    let (mut one, mut other) = (one.peekable(), other.peekable());
    std::iter::from_fn(move || {
        let is_first = |item: &T| one.peek().is_none_or(|rival| item < rival);
        other.next_if(is_first).or_else(|| one.next())
    })
}

/// A float as an integer that orders as it does.
#[inline(always)]
pub fn ordered(x: f64) -> u64 {
    // Adding 0 turns −0 into 0.
    let bits = (x + 0.0).to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}

#[cfg(test)]
mod tests {
    use super::Ranked;

    #[test]
    fn items_are_seen_in_order_without_being_taken() {
        let (mut ranked, mut items) = (Ranked::default(), Vec::new());
        for item in (0..500u32).map(|index| index * index % 311) {
            ranked.push(item);
            items.push(item);
            items.sort_unstable();
            if item % 3 == 0 {
                assert_eq!(ranked.pop(), Some(items.remove(0)));
            }
            assert_eq!(ranked.sorted().collect::<Vec<_>>(), items);
        }
    }
}
