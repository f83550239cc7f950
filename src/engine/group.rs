//! Waiting entities sorted into the groups from which batches are made.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::entity::{Entities, EntityId, Stamp};
use super::queue::{Entry, Line};
use crate::model::Batch;

#[derive(Default)]
struct Group {
    line: Line,
    /// In the order of joining, where there is a timeout. Only the oldest's counts.
    by_age: VecDeque<Stamp>,
    has_timed_out: bool,
    /// Its entry among the leaders, with the lane.
    posted: Option<(u32, Entry)>,
}

/// A lane's leaders in order. There is seldom more than one, which then costs no search.
#[derive(Clone, Default)]
struct Leaders {
    first: Option<Entry>,
    others: BTreeSet<Entry>,
}

impl Leaders {
    #[inline(always)]
    fn insert(&mut self, entry: Entry) {
        match &mut self.first {
            None => self.first = Some(entry),
            Some(first) if entry < *first => {
                _ = self.others.insert(std::mem::replace(first, entry))
            }
            Some(_) => _ = self.others.insert(entry),
        }
    }

    #[inline(always)]
    fn remove(&mut self, entry: Entry) {
        if self.first.is_some_and(|first| first.stamp == entry.stamp) {
            self.first = if self.others.is_empty() { None } else { self.others.pop_first() };
        } else {
            self.others.remove(&entry);
        }
    }
}

pub struct Groups {
    min: usize,
    max: u32,
    has_timeout: bool,
    /// By the value that members share.
    groups: BTreeMap<u64, Box<Group>>,
    /// In each lane, the first member of each group that is large enough or has timed out.
    leaders: Vec<Leaders>,
    /// How many of the groups are empty. They are kept for a while, as their values often come again.
    empty: usize,
}

impl Groups {
    pub fn new(batch: &Batch, lanes: usize) -> Self {
        Self {
            min: batch.min as usize,
            max: batch.max,
            has_timeout: batch.timeout.is_some(),
            groups: BTreeMap::new(),
            leaders: vec![Leaders::default(); lanes],
            empty: 0,
        }
    }

    pub fn clear(&mut self) {
        self.groups.clear();
        self.empty = 0;
        self.leaders.fill_with(Leaders::default);
    }

    pub fn add(&mut self, entry: Entry, entities: &Entities) {
        let stamp = self.has_timeout.then_some(entry.stamp);
        self.change(entry.stamp.entity, entities, |group| {
            group.line.push(entry);
            group.by_age.extend(stamp);
        });
    }

    /// Looks again at an entity's group, when a member has timed out or some have been served.
    pub fn review(&mut self, entity: EntityId, entities: &Entities) {
        if self.has_timeout {
            self.change(entity, entities, |_| {});
        }
    }

    pub fn withdraw(&mut self, entity: EntityId, entities: &Entities) {
        self.change(entity, entities, |group| group.line.lapse(entities));
    }

    /// Removes a leader, and puts those who go with it in `riders`. They are at most `most` in all.
    pub fn take_batch(
        &mut self,
        leader: Entry,
        most: u32,
        riders: &mut Vec<Entry>,
        entities: &Entities,
    ) {
        let size = most.min(self.max) as usize;
        self.change(leader.stamp.entity, entities, |group| {
            riders.extend(std::iter::from_fn(|| group.line.pop(entities)).take(size).skip(1));
        });
    }

    /// Those who could go in a leader's batch, from the leader on, and how few of them would do.
    pub fn batch_of(
        &self,
        leader: EntityId,
        entities: &Entities,
    ) -> (impl Iterator<Item = EntityId>, usize) {
        let group = &self.groups[&entities.waiting.get(leader).group];
        let members = group.line.sorted(entities).take(self.max as usize);
        (members.map(|entry| entry.stamp.entity), if group.has_timed_out { 1 } else { self.min })
    }

    /// How many wait in the entity's group.
    pub fn size_of(&self, entity: EntityId, entities: &Entities) -> usize {
        self.groups.get(&entities.waiting.get(entity).group).map_or(0, |group| group.line.len())
    }

    /// How many batches could go as they are. It counts no further than is needed to pass `most`.
    pub fn count_ready(&self, most: u32, entities: &Entities) -> u32 {
        let leaders = (0..self.leaders.len() as u32).flat_map(|lane| self.leaders(lane));
        let batches = leaders.take(most as usize + 1).map(|leader| {
            let size = self.size_of(leader.stamp.entity, entities) as u32;
            (size / self.max + u32::from(size % self.max >= self.min as u32)).max(1)
        });
        batches.sum()
    }

    /// Whether a newcomer to a group would go in a batch that is ready already.
    pub fn has_place_in_ready(&self, group: u64) -> bool {
        self.groups.get(&group).is_some_and(|group| {
            let (size, max) = (group.line.len(), self.max as usize);
            size % max >= self.min || group.has_timed_out && size < max
        })
    }

    pub fn leaders(&self, lane: u32) -> impl Iterator<Item = Entry> {
        let leaders = &self.leaders[lane as usize];
        leaders.first.iter().chain(&leaders.others).copied()
    }

    #[inline(always)]
    pub fn first_leader(&self, lane: u32) -> Option<Entry> {
        self.leaders[lane as usize].first
    }

    pub fn leaders_in(&self, lane: u32) -> usize {
        let leaders = &self.leaders[lane as usize];
        usize::from(leaders.first.is_some()) + leaders.others.len()
    }

    /// Whether the entity's group could go as it is.
    pub fn is_ready(&self, entity: EntityId, entities: &Entities) -> bool {
        self.groups
            .get(&entities.waiting.get(entity).group)
            .is_some_and(|group| group.posted.is_some())
    }

    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.groups.values().map(|group| &group.line)
    }

    pub fn rerank(&mut self, entities: &Entities) {
        for group in self.groups.values_mut() {
            group.line.rerank(entities);
            group.post(self.min, &mut self.leaders, entities);
        }
    }

    fn change(&mut self, member: EntityId, entities: &Entities, change: impl FnOnce(&mut Group)) {
        let key = entities.waiting.get(member).group;
        let group = self.groups.entry(key).or_insert_with(|| {
            self.empty += 1;
            Box::default()
        });
        self.empty -= usize::from(group.line.len() == 0);
        change(group);
        group.post(self.min, &mut self.leaders, entities);
        self.empty += usize::from(group.line.len() == 0);
        if 2 * self.empty > self.groups.len() + 64 {
            self.groups.retain(|_, group| group.line.len() > 0);
            self.empty = 0;
        }
    }
}

impl Group {
    /// Brings its entry among the leaders up to date.
    #[inline(always)]
    fn post(&mut self, min: usize, leaders: &mut [Leaders], entities: &Entities) {
        while self.by_age.pop_front_if(|&mut oldest| !entities.is_current(oldest)).is_some() {}
        if self.by_age.len() > 2 * self.line.len() + 32 {
            self.by_age.retain(|&member| entities.is_current(member));
        }
        self.has_timed_out = self
            .by_age
            .front()
            .is_some_and(|oldest| entities.waiting.get(oldest.entity).has_timed_out);
        let leader =
            self.line.first(entities).filter(|_| self.line.len() >= min || self.has_timed_out);
        let leader = leader.map(|entry| (entities.waiting.get(entry.stamp.entity).lane, entry));
        if leader != self.posted {
            if let Some((lane, entry)) = std::mem::replace(&mut self.posted, leader) {
                leaders[lane as usize].remove(entry);
            }
            if let Some((lane, entry)) = leader {
                leaders[lane as usize].insert(entry);
            }
        }
    }
}
