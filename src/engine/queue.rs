//! The entities that wait at a station, in the order in which they will be served.
//!
//! One who leaves from the middle only has its stamp lapse, so nothing here is linear in the length.

use std::hint::black_box;

use super::entity::{Entities, Entity, EntityId, Stamp};
use super::group::Groups;
use super::ranked::{Ranked, merged, ordered};
use crate::model::Batch;

/// A place in a queue. The fields are in the order in which they decide who is first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub priority: u64,
    pub rank: u64,
    /// The time's bits.
    pub joined: u64,
    pub number: u64,
    pub stamp: Stamp,
}

/// The rank of one who was pre-empted: before any other.
pub const DISPLACED: u64 = 0;

impl Entry {
    #[inline(always)]
    pub fn new(id: EntityId, entity: &Entity, priority: f64, rank: f64, joined: f64) -> Self {
        Self {
            priority: ordered(priority),
            rank: ordered(rank),
            ..Self::first_come(entity.stamp(id), entity.number, joined)
        }
    }

    /// The entry of one who has no priority and no rank.
    #[inline(always)]
    pub fn first_come(stamp: Stamp, number: u64, joined: f64) -> Self {
        Self { priority: ordered(0.0), rank: ordered(0.0), joined: joined.to_bits(), number, stamp }
    }

    #[inline(always)]
    pub fn joined(self) -> f64 {
        f64::from_bits(self.joined)
    }
}

/// Entries, some of which may have lapsed.
#[derive(Default)]
pub struct Line {
    entries: Ranked<Entry>,
    lapsed: usize,
    /// In a lane, how many of its jobs its contest has counted as waiting for resources.
    pub counted: u32,
    /// In a lane, what was last found of its jobs' set-ups, if that was that they are all alike.
    pub alike: Option<Box<Alike>>,
}

/// All in a lane but its newcomers need a set-up, or all need none, on a server with this family.
pub struct Alike {
    pub family: Option<f64>,
    pub sets_up: bool,
    pub newcomers: Vec<Entry>,
}

impl Line {
    #[inline(always)]
    pub fn push(&mut self, entry: Entry) {
        if let Some(alike) = &mut self.alike {
            alike.newcomers.push(entry);
        }
        self.entries.push_after(entry, |last| {
            (last.priority, last.rank) == (entry.priority, entry.rank)
                && (last.joined, last.number) < (entry.joined, entry.number)
        });
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        (self.lapsed, self.counted, self.alike) = (0, 0, None);
    }

    pub fn len(&self) -> usize {
        self.entries.len() - self.lapsed
    }

    #[inline(always)]
    fn drop_lapsed(&mut self, entities: &Entities) {
        while self.lapsed > 0
            && self.entries.first().is_some_and(|first| !entities.is_current(first.stamp))
        {
            self.entries.pop();
            self.lapsed -= 1;
        }
    }

    #[inline(always)]
    pub fn first(&mut self, entities: &Entities) -> Option<Entry> {
        self.drop_lapsed(entities);
        self.entries.first().copied()
    }

    #[inline(always)]
    pub fn pop(&mut self, entities: &Entities) -> Option<Entry> {
        self.drop_lapsed(entities);
        self.entries.pop()
    }

    /// Removes an entry, whose stamp is about to lapse.
    #[inline(always)]
    fn take(&mut self, entry: Entry, entities: &Entities) {
        if self.entries.first().is_some_and(|first| first.stamp == entry.stamp) {
            self.entries.pop();
        } else {
            self.sweep(entities);
            self.lapsed += 1;
        }
    }

    /// Notes that one of the entries has lapsed.
    pub fn lapse(&mut self, entities: &Entities) {
        self.lapsed += 1;
        self.sweep(entities);
    }

    #[inline(never)]
    fn sweep(&mut self, entities: &Entities) {
        if self.lapsed > self.len() + 32 {
            self.entries.retain(|entry| entities.is_current(entry.stamp));
            self.lapsed = 0;
        }
    }

    pub fn iter(&self, entities: &Entities) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| self.lapsed == 0 || entities.is_current(entry.stamp))
    }

    pub fn sorted(&self, entities: &Entities) -> impl Iterator<Item = Entry> {
        self.entries.sorted().filter(|entry| self.lapsed == 0 || entities.is_current(entry.stamp))
    }

    /// Takes each entity's rank anew from its `waiting` record.
    pub fn rerank(&mut self, entities: &Entities) {
        self.entries.change_all(|entry| {
            if entry.rank != DISPLACED {
                entry.rank = ordered(entities.waiting.get(entry.stamp.entity).rank);
            }
        });
    }
}

#[derive(PartialEq)]
enum Ranks {
    Stale,
    /// Those of all who wait are as a server sees them that is set up for this family.
    For(Option<f64>),
}

/// The fields that every visit reads come first.
#[repr(C)]
pub struct Queue {
    /// Those who wait for their first service.
    pub waiting: u32,
    /// The jobs that were pre-empted, which wait outside the limit.
    pub displaced: u32,
    /// One for each different request. Most stations have only the first.
    first_lane: Line,
    other_lanes: Box<[Line]>,
    /// Where entities go in batches, they wait here, and only the displaced in `lanes`.
    pub groups: Option<Box<Groups>>,
    ranks: Ranks,
}

impl Queue {
    pub fn new(lanes: usize, batch: Option<&Batch>) -> Self {
        Self {
            waiting: 0,
            displaced: 0,
            ranks: Ranks::Stale,
            first_lane: Line::default(),
            other_lanes: (1..lanes).map(|_| Line::default()).collect(),
            groups: batch.map(|batch| Groups::new(batch, lanes).into()),
        }
    }

    pub fn clear(&mut self) {
        (self.waiting, self.displaced, self.ranks) = (0, 0, Ranks::Stale);
        self.first_lane.clear();
        self.other_lanes.iter_mut().for_each(Line::clear);
        self.groups.iter_mut().for_each(|groups| groups.clear());
    }

    /// For a plain station, and an entry that is known to rank last.
    #[inline(always)]
    pub fn push_last(&mut self, entry: Entry) {
        self.waiting += 1;
        self.first_lane.entries.push_last(entry);
    }

    /// For a plain station.
    #[inline(always)]
    pub fn pop_plain(&mut self) -> Option<Entry> {
        let entry = self.first_lane.entries.pop()?;
        self.waiting -= 1;
        Some(entry)
    }

    #[inline(always)]
    pub fn push(&mut self, lane: u32, entry: Entry, entities: &Entities) {
        *self.count_of(entry) += 1;
        self.ranks = Ranks::Stale;
        match &mut self.groups {
            // A copy of its own, as in `Ring::push_back`.
            Some(groups) if entry.rank != DISPLACED => groups.add(black_box(entry), entities),
            _ => self.lane(lane).push(entry),
        }
    }

    /// Who would be served next from a lane: an entity, or the leader of a batch.
    #[inline(always)]
    pub fn first(&mut self, lane: u32, entities: &Entities) -> Option<Entry> {
        let alone = self.lane(lane).first(entities);
        let Some(groups) = &self.groups else { return alone };
        match (alone, groups.first_leader(lane)) {
            (Some(alone), Some(leader)) => Some(alone.min(leader)),
            (alone, leader) => alone.or(leader),
        }
    }

    /// Nobody in the first lane has a better priority than this.
    #[inline(always)]
    pub fn best_priority(&self) -> u64 {
        let first = self.first_lane.entries.first().filter(|_| self.groups.is_none());
        first.map_or(0, |entry| entry.priority)
    }

    /// All who could be served from a lane, in order: entities, or the leaders of batches.
    pub fn starters(&self, lane: u32, entities: &Entities) -> impl Iterator<Item = Entry> {
        let leaders = self.groups.iter().flat_map(move |groups| groups.leaders(lane));
        merged(self.line(lane).sorted(entities), leaders)
    }

    /// Removes one of the lane's [`starters`](Self::starters), with a batch of at most `most` in
    /// all. The others go in `riders`.
    #[inline]
    pub fn take(
        &mut self,
        lane: u32,
        first: Entry,
        most: u32,
        riders: &mut Vec<Entry>,
        entities: &Entities,
    ) {
        match &mut self.groups {
            Some(groups) if first.rank != DISPLACED => {
                groups.take_batch(first, most, riders, entities)
            }
            _ => self.lane(lane).take(first, entities),
        }
        *self.count_of(first) -= 1 + riders.len() as u32;
    }

    /// As [`take`](Self::take), for one who is in no batch and was not pre-empted.
    #[inline(always)]
    pub fn take_alone(&mut self, lane: u32, entry: Entry, entities: &Entities) {
        self.lane(lane).take(entry, entities);
        self.waiting -= 1;
    }

    /// Removes the first, where there is one lane, with no batches and no pre-emption.
    #[inline(always)]
    pub fn pop_alone(&mut self, entities: &Entities) -> Option<Entry> {
        self.first_lane.drop_lapsed(entities);
        self.pop_plain()
    }

    /// Accounts for an entity whose stamp has just lapsed.
    pub fn withdraw(&mut self, lane: u32, entity: EntityId, entities: &Entities) {
        self.waiting -= 1;
        match &mut self.groups {
            Some(groups) => groups.withdraw(entity, entities),
            None => self.lane(lane).lapse(entities),
        }
    }

    /// How many servers a lane has work for.
    #[inline(always)]
    pub fn jobs_in(&self, lane: u32) -> u32 {
        (self.line(lane).len() + self.groups.as_ref().map_or(0, |groups| groups.leaders_in(lane)))
            as u32
    }

    pub fn iter(&self, entities: &Entities) -> impl Iterator<Item = &Entry> {
        self.lines().flat_map(|line| line.iter(entities))
    }

    fn lines(&self) -> impl Iterator<Item = &Line> {
        let grouped = self.groups.iter().flat_map(|groups| groups.lines());
        [&self.first_lane].into_iter().chain(&self.other_lanes).chain(grouped)
    }

    #[inline(always)]
    pub fn line(&self, lane: u32) -> &Line {
        self.other_lanes.get((lane as usize).wrapping_sub(1)).unwrap_or(&self.first_lane)
    }

    pub fn is_ranked_for(&self, family: Option<f64>) -> bool {
        self.ranks == Ranks::For(family)
    }

    /// Takes the ranks for a server with this family from the entities' `waiting` records.
    pub fn rerank(&mut self, family: Option<f64>, entities: &Entities) {
        self.ranks = Ranks::For(family);
        match &mut self.groups {
            Some(groups) => groups.rerank(entities),
            None => self
                .other_lanes
                .iter_mut()
                .chain([&mut self.first_lane])
                .for_each(|lane| lane.rerank(entities)),
        }
    }

    #[inline(always)]
    pub fn lane(&mut self, lane: u32) -> &mut Line {
        self.other_lanes.get_mut((lane as usize).wrapping_sub(1)).unwrap_or(&mut self.first_lane)
    }

    fn count_of(&mut self, entry: Entry) -> &mut u32 {
        if entry.rank == DISPLACED { &mut self.displaced } else { &mut self.waiting }
    }
}
