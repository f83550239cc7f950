//! Waiting entities sorted into the groups from which batches are made.

use std::collections::{BTreeMap, BTreeSet};

use super::entity::{Entities, EntityId};
use super::queue::{Entry, Line};
use crate::model::Batch;

#[derive(Default)]
struct Group {
    line: Line,
    timed_out: u32,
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
    max: usize,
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
            max: batch.max as usize,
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
        self.change(entry.stamp.entity, entities, |group| group.line.push(entry));
    }

    pub fn time_out(&mut self, entity: EntityId, entities: &Entities) {
        self.change(entity, entities, |group| group.timed_out += 1);
    }

    pub fn withdraw(&mut self, entity: EntityId, entities: &Entities) {
        self.change(entity, entities, |group| {
            group.timed_out -= u32::from(entities.waiting.get(entity).has_timed_out);
            group.line.lapse(entities);
        });
    }

    /// Removes a leader, and puts those who go with it in `riders`.
    pub fn take_batch(&mut self, leader: Entry, riders: &mut Vec<Entry>, entities: &Entities) {
        let max = self.max;
        self.change(leader.stamp.entity, entities, |group| {
            for place in 0..max {
                let Some(member) = group.line.pop(entities) else { break };
                let waiting = entities.waiting.get(member.stamp.entity);
                group.timed_out -= u32::from(waiting.has_timed_out);
                if place > 0 {
                    riders.push(member);
                }
            }
        });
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
        let leader =
            self.line.first(entities).filter(|_| self.line.len() >= min || self.timed_out > 0);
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
