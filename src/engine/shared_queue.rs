//! Who waits for whichever station of a `first_free` can start it first.

use std::collections::{BTreeMap, BTreeSet};

use super::entity::{Entities, Entity, EntityId, Saved, Stamp};
use super::queue::Entry;
use crate::model::{ElementId, Model, Routing, VisitId};

pub struct SharedQueue<'m> {
    pub targets: &'m [VisitId],
    /// For each target, those who wait there.
    pub lines: Vec<BTreeSet<Entry>>,
    /// How many of them found every target busy.
    backlog: usize,
    is_active: bool,
}

/// An entity in a shared queue. Its entering its station counts only if it does not move over.
pub struct Sharer {
    stamp: Stamp,
    queue: usize,
    /// That of its station among the targets, and its entry there once it has one.
    place: (usize, Option<Entry>),
    found_busy: bool,
    /// What its station's `set` overwrote.
    pub overwritten: Vec<Saved>,
    /// What each measure saw as it entered.
    pub measured: Vec<(Entity, u32, f64)>,
    /// When its patience runs out, which moving over does not put off.
    pub gives_up_at: Option<f64>,
}

#[derive(Default)]
pub struct Sharing<'m> {
    pub queues: Vec<SharedQueue<'m>>,
    by_targets: BTreeMap<&'m [VisitId], usize>,
    by_element: Vec<Vec<usize>>,
    /// The queues from which someone may be able to move over.
    active: Vec<usize>,
    sharers: Vec<Option<Sharer>>,
}

impl<'m> Sharing<'m> {
    pub fn new(model: &'m Model) -> Self {
        let mut sharing = Self::default();
        for routing in model.routings() {
            if let Routing::FirstFree(targets) = routing
                && model.shares_queue(targets)
                && !sharing.by_targets.contains_key(&targets[..])
            {
                let (index, lines) = (sharing.queues.len(), vec![BTreeSet::new(); targets.len()]);
                sharing.queues.push(SharedQueue { targets, lines, backlog: 0, is_active: false });
                sharing.by_targets.insert(targets, index);
                sharing.by_element.resize_with(model.elements.len(), Vec::new);
                for &target in targets {
                    sharing.by_element[model.visit(target).element as usize].push(index);
                }
            }
        }
        sharing
    }

    /// For a new replication.
    pub fn clear(&mut self) {
        for queue in &mut self.queues {
            queue.lines.iter_mut().for_each(BTreeSet::clear);
            (queue.backlog, queue.is_active) = (0, false);
        }
        self.active.clear();
        self.sharers.clear();
    }

    pub fn includes(&self, element: ElementId) -> bool {
        self.by_element.get(element as usize).is_some_and(|queues| !queues.is_empty())
    }

    #[inline(always)]
    pub fn is_at_rest(&self) -> bool {
        self.active.is_empty()
    }

    /// Something has changed at an element that it includes.
    #[inline(never)]
    pub fn stir(&mut self, element: ElementId) {
        for &index in &self.by_element[element as usize] {
            if !std::mem::replace(&mut self.queues[index].is_active, true) {
                self.active.push(index);
            }
        }
    }

    /// Sets aside, until they are stirred, the queues that are empty or have no server to offer.
    pub fn settle(&mut self, has_server: impl Fn(VisitId) -> bool) {
        self.active.retain(|&index| {
            let queue = &mut self.queues[index];
            queue.is_active = queue.lines.iter().any(|line| !line.is_empty())
                && queue.targets.iter().any(|&target| has_server(target));
            queue.is_active
        });
    }

    pub fn nth_active(&self, nth: usize) -> Option<usize> {
        self.active.get(nth).copied()
    }

    pub fn queue_of(&self, targets: &[VisitId]) -> usize {
        self.by_targets[targets]
    }

    /// Whether anyone found all its targets busy, and so goes before a newcomer.
    pub fn has_backlog(&self, queue: usize) -> bool {
        self.queues[queue].backlog > 0
    }

    /// Expects an entity at the target in a `place` of the list.
    pub fn expect(
        &mut self,
        stamp: Stamp,
        queue: usize,
        place: usize,
        found_busy: bool,
    ) -> &mut Sharer {
        let index = stamp.entity as usize;
        self.sharers.resize_with(self.sharers.len().max(index + 1), || None);
        self.sharers[index].insert(Sharer {
            stamp,
            queue,
            place: (place, None),
            found_busy,
            overwritten: Vec::new(),
            measured: Vec::new(),
            gives_up_at: None,
        })
    }

    pub fn sharer(&mut self, stamp: Stamp) -> Option<&mut Sharer> {
        self.sharers.get_mut(stamp.entity as usize)?.as_mut().filter(|it| it.stamp == stamp)
    }

    /// An entity has joined a station's queue, and may be one that was expected.
    #[inline(never)]
    pub fn join(&mut self, entry: Entry) {
        let Some(sharer) = self.sharer(entry.stamp) else { return };
        sharer.place.1 = Some(entry);
        let Sharer { queue, place: (place, _), found_busy, .. } = *sharer;
        self.queues[queue].lines[place].insert(entry);
        self.queues[queue].backlog += usize::from(found_busy);
    }

    /// An entity has left a station's queue, and may have been in a shared one.
    pub fn leave(&mut self, entity: EntityId) -> Option<Sharer> {
        let sharer = self.sharers.get_mut(entity as usize)?.take()?;
        let (queue, (place, entry)) = (&mut self.queues[sharer.queue], sharer.place);
        queue.lines[place].remove(&entry?);
        queue.backlog -= usize::from(sharer.found_busy);
        Some(sharer)
    }

    /// The shared queue that an entity waits in, with its entry.
    pub fn place_of(&self, entity: EntityId, entities: &Entities) -> Option<(usize, Entry)> {
        let sharer = self.sharers.get(entity as usize)?.as_ref()?;
        Some((sharer.queue, sharer.place.1?)).filter(|_| entities.is_current(sharer.stamp))
    }

    /// Each, with where else it could go.
    pub fn waiters(&self) -> impl Iterator<Item = (EntityId, &'m [VisitId])> {
        self.queues.iter().flat_map(|queue| {
            queue.lines.iter().flatten().map(|entry| (entry.stamp.entity, queue.targets))
        })
    }
}
