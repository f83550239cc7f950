//! Running totals, whose differences describe any stretch of a run. Reading them changes nothing.

use super::{Account, Metrics, Usage};
use crate::engine::Span;

/// Sums from time 0, through any warm-up.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    /// The integrals of those queueing and of those inside.
    pub queue: f64,
    pub inside: f64,
    pub busy: f64,
    pub staffed: f64,
    pub wait: f64,
    pub waits: f64,
    pub completed: f64,
}

impl Totals {
    /// `self` plus `sign` times `other`.
    fn combined(self, sign: f64, other: Self) -> Self {
        Self {
            queue: self.queue + sign * other.queue,
            inside: self.inside + sign * other.inside,
            busy: self.busy + sign * other.busy,
            staffed: self.staffed + sign * other.staffed,
            wait: self.wait + sign * other.wait,
            waits: self.waits + sign * other.waits,
            completed: self.completed + sign * other.completed,
        }
    }

    pub fn since(self, earlier: Self) -> Self {
        self.combined(-1.0, earlier)
    }
}

impl<const PLAIN: bool> Metrics<'_, PLAIN> {
    /// Each element's totals, and last the system's. `open` is the units' time that is not accounted for yet.
    pub fn totals(&self, now: f64, open: impl Iterator<Item = Span>) -> Vec<Totals> {
        let of_entities = |account: &Account| Totals {
            queue: account.queue.area(now),
            inside: account.inside.area(now),
            wait: account.times.ended.sum(),
            waits: account.times.ended.count() as f64,
            completed: account.completed as f64,
            ..Totals::default()
        };
        let system = Totals { wait: self.system.all.total_wait, ..of_entities(&self.system.all) };
        let of_element = |(meter, element): (&super::Meter, &crate::model::Element)| {
            let (usage, totals) = (&meter.usage, of_entities(&meter.accounts.all));
            let totals = Totals { busy: usage.busy(), staffed: usage.staffed(), ..totals };
            match element.kind {
                crate::model::Kind::Resource(_) => Totals {
                    queue: usage.short.area(now),
                    wait: usage.wait_for_grants,
                    waits: usage.grants as f64,
                    ..totals
                },
                _ if self.only_way_out.is_some() && element.is_used_sink() => {
                    Totals { completed: system.completed, ..totals }
                }
                _ if !meter.counts_inside => {
                    Totals { inside: totals.queue + usage.occupied(), ..totals }
                }
                _ => totals,
            }
        };
        let mut totals: Vec<Totals> = self
            .elements
            .iter()
            .zip(&self.model.elements)
            .map(of_element)
            .chain([system])
            .collect();
        for span in open {
            let mut usage = Usage::default();
            usage.add(span, now);
            if !self.elements[span.element as usize].counts_inside {
                totals[span.element as usize].inside += usage.occupied();
            }
            totals[span.element as usize].busy += usage.busy();
            totals[span.element as usize].staffed += usage.staffed();
        }
        totals
            .iter_mut()
            .zip(&self.earlier)
            .for_each(|(total, &earlier)| *total = total.combined(1.0, earlier));
        totals
    }

    /// The times in system since measuring began: each value, and then how many it stands for.
    pub fn times(&self) -> Vec<f64> {
        self.system
            .all
            .times
            .ended
            .clone()
            .bins()
            .flat_map(|(time, count)| [time, count as f64])
            .collect()
    }

    /// How many entities have completed since time 0.
    pub fn completed(&self) -> f64 {
        self.system.all.completed as f64
            + self.earlier.last().map_or(0.0, |earlier| earlier.completed)
    }

    /// How many have been passed on from an element since time 0.
    pub fn passed_on(&self, element: usize) -> f64 {
        self.elements[element].accounts.all.completed as f64
            + self.earlier.get(element).map_or(0.0, |earlier| earlier.completed)
    }

    /// The integral from time 0 of those queueing at an element.
    pub fn queue_area(&self, element: usize, now: f64) -> f64 {
        self.elements[element].accounts.all.queue.area(now)
            + self.earlier.get(element).map_or(0.0, |earlier| earlier.queue)
    }

    /// The integral from time 0 of those inside an element, or the system if `element` is past the last.
    pub fn inside_area(&self, element: usize, now: f64) -> f64 {
        let accounts = self.elements.get(element).map_or(&self.system, |meter| &meter.accounts);
        accounts.all.inside.area(now)
            + self.earlier.get(element).map_or(0.0, |earlier| earlier.inside)
    }
}
