//! The entities in the model, whose places are reused as they leave.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};

use super::column::Column;
use super::headroom::Headroom;
use super::table::Table;
use super::unit::UnitId;
use super::{Event, Fate, NONE, Observer};
use crate::model::{ElementId, Model, Target, TypeId, VisitId};
use crate::simd::prefetch;

pub type EntityId = u32;

/// Of a replication's records, so that one with a great crowd does not slow all that follow.
const MOST_KEPT: u32 = 256;

#[derive(Clone, Copy, Debug)]
pub struct Entity {
    /// 0 while it has none.
    pub number: u64,
    /// NaN until it arrives.
    pub arrived: f64,
    pub wait: f64,
    pub total_wait: f64,
    pub entity_type: TypeId,
    pub(super) visit: VisitId,
    /// Steps of its route behind it.
    pub(super) step: u32,
    generation: u32,
}

impl Entity {
    const BLANK: Self = Self {
        number: 0,
        arrived: f64::NAN,
        wait: 0.0,
        total_wait: 0.0,
        entity_type: 0,
        visit: 0,
        step: 0,
        generation: 0,
    };

    #[inline(always)]
    pub(super) fn stamp(&self, id: EntityId) -> Stamp {
        Stamp { entity: id, generation: self.generation }
    }

    #[inline(always)]
    pub(super) fn move_on(&mut self) {
        self.generation = self.generation.wrapping_add(1);
    }

    #[inline(always)]
    pub(super) fn end_wait(&mut self, now: f64, joined: f64) {
        self.wait = now - joined;
        self.total_wait += self.wait;
    }

    /// Its wait is over.
    #[inline(always)]
    pub(super) fn be_served(
        &mut self,
        now: f64,
        joined: f64,
        element: ElementId,
        server: Option<u32>,
        observer: &mut impl Observer,
    ) {
        self.move_on();
        self.end_wait(now, joined);
        observer.observe(now, Event::Served { entity: self, element, server });
    }
}

/// A reference to an entity that lapses when the entity stops waiting for whatever holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    pub entity: EntityId,
    generation: u32,
}

/// What is known of a waiting entity, where its station needs it.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Waiting {
    pub joined: f64,
    pub rank: f64,
    pub step_time: Option<f64>,
    pub group: u64,
    pub lane: u32,
    pub is_impatient: bool,
    pub may_time_out: bool,
    pub has_timed_out: bool,
}

/// Its ties to other entities.
#[derive(Clone, Copy, PartialEq)]
pub struct Kin {
    pub origin: Origin,
    /// For each [`Tie`], the latest entity to be tied to it.
    last_tied: [EntityId; 2],
    /// The entity that it is tied to, and the one that was tied to that before it.
    owner: EntityId,
    next_tied: EntityId,
    /// An original's parts that are still on their way.
    pub parts_out: u32,
    /// What befell the unluckiest of its parts.
    pub fate: Fate,
}

/// How an entity belongs to another. A load that is split has both kinds at once.
#[derive(Clone, Copy)]
pub enum Tie {
    /// It is carried in a load.
    Member,
    /// It is a part that waits at a join for the rest.
    Joined,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Source,
    Population(ElementId),
    Part { original: EntityId },
    Load,
}

impl Origin {
    #[inline(always)]
    pub fn is_source(self) -> bool {
        matches!(self, Self::Source | Self::Population(_))
    }
}

pub struct Entities {
    records: Table<Entity>,
    /// Each vacant record names the next in its `step`.
    first_vacant: EntityId,
    alive: usize,
    last_number: u64,
    most: u32,
    pub priority: Column<f64>,
    pub waiting: Column<Waiting>,
    /// The unit that it took last among those it holds; each unit names the one before.
    pub held: Column<UnitId>,
    pub kin: Column<Kin>,
    /// A row for each entity, in which NaN is not set.
    attributes: Vec<f64>,
    blank_attributes: Vec<f64>,
    /// The values that each load was given itself, rather than took from its first member.
    set_on_loads: BTreeSet<(EntityId, Target)>,
    /// The most that an entity takes, here and in queues, apart from its attributes.
    bytes_each: usize,
    headroom: Headroom,
}

impl Entities {
    pub fn new(model: &Model) -> Self {
        Self {
            records: Vec::with_capacity(16).into(),
            first_vacant: NONE,
            alive: 0,
            last_number: 0,
            most: 0,
            priority: Column::new(0.0),
            waiting: Column::new(Waiting::default()),
            held: Column::new(NONE),
            kin: Column::new(Kin {
                origin: Origin::Source,
                last_tied: [NONE; 2],
                owner: NONE,
                next_tied: NONE,
                parts_out: 0,
                fate: Fate::Completed,
            }),
            attributes: Vec::new(),
            set_on_loads: BTreeSet::new(),
            bytes_each: if model.is_plain { 100 } else { 400 },
            headroom: Headroom::default(),
            blank_attributes: model
                .attributes
                .iter()
                .map(|attribute| if attribute.using.is_some() { 0.0 } else { f64::NAN })
                .collect(),
        }
    }

    /// Numbers will go on from the sources' own.
    pub fn clear(&mut self, sources: u64, most: u32) {
        (self.alive, self.last_number, self.most) = (0, sources, most);
        let kept = MOST_KEPT.min(most) as usize;
        self.records.truncate(kept);
        self.attributes.clear();
        self.set_on_loads.clear();
        self.first_vacant = NONE;
        for (id, record) in self.records.iter_mut().enumerate().rev() {
            let step = std::mem::replace(&mut self.first_vacant, id as EntityId);
            *record = Entity { step, ..Entity::BLANK };
            self.attributes.extend(self.blank_attributes.iter().copied());
        }
        self.priority.clear(kept);
        self.waiting.clear(kept);
        self.held.clear(kept);
        self.kin.clear(kept);
    }

    /// An entity with no number yet, unless there are too many.
    #[inline(always)]
    pub fn add(&mut self, entity_type: TypeId, visit: VisitId) -> Option<EntityId> {
        self.occupy(Entity { entity_type, visit, ..Entity::BLANK }).map(|(id, _)| id)
    }

    /// An entity of the first type that is numbered and arrives at once.
    #[inline(always)]
    pub fn add_arrival(&mut self, source: ElementId, now: f64) -> Option<(EntityId, &mut Entity)> {
        self.last_number += 1;
        self.occupy(Entity {
            number: self.last_number,
            arrived: now,
            visit: source,
            ..Entity::BLANK
        })
    }

    #[inline(always)]
    fn occupy(&mut self, entity: Entity) -> Option<(EntityId, &mut Entity)> {
        if self.first_vacant == NONE {
            self.grow()?;
        }
        let (id, record) = (self.first_vacant, &mut self.records[self.first_vacant]);
        self.first_vacant = record.step;
        self.alive += 1;
        *record = Entity { generation: record.generation, ..entity };
        Some((id, record))
    }

    #[cold]
    fn grow(&mut self) -> Option<()> {
        let id = Some(self.records.len() as EntityId).filter(|&id| id < self.most)?;
        if self.records.len() == self.records.capacity() && self.records.len() >= 1 << 16 {
            let bytes_each = self.bytes_each + size_of_val(&self.blank_attributes[..]);
            self.headroom.ask_for(self.records.len() * bytes_each)?;
        }
        self.attributes.try_reserve(self.blank_attributes.len()).ok()?;
        self.records.push(Entity { step: NONE, ..Entity::BLANK });
        self.attributes.extend(&self.blank_attributes);
        self.first_vacant = id;
        Some(())
    }

    /// A new entity that starts as `original` is now, but holds nothing.
    pub fn copy(&mut self, original: EntityId, origin: Origin) -> Option<EntityId> {
        let id = self.add(0, 0)?;
        self[id] = Entity { generation: self[id].generation, ..self[original] };
        self.priority.set(id, self.priority.get(original));
        self.kin.get_mut(id).origin = origin;
        let (from, to) = (self.row(original), self.row(id).start);
        self.attributes.copy_within(from, to);
        Some(id)
    }

    #[inline(always)]
    pub fn number(&mut self, id: EntityId) {
        self.last_number += 1;
        self[id].number = self.last_number;
    }

    #[inline(always)]
    pub fn remove(&mut self, id: EntityId) -> Entity {
        let record = &mut self.records[id];
        let entity = *record;
        (record.arrived, record.step) = (f64::NAN, std::mem::replace(&mut self.first_vacant, id));
        self.alive -= 1;
        entity
    }

    /// Readies the optional fields of a leaver's place for the next entity.
    #[inline(always)]
    pub fn forget(&mut self, id: EntityId) {
        if self.is_load(id) {
            self.targets_set_on(id)
                .iter()
                .for_each(|&set| _ = self.set_on_loads.remove(&(id, set)));
        }
        self.priority.reset(id);
        self.kin.reset(id);
        self.waiting.reset(id);
        if !self.blank_attributes.is_empty() {
            let row = self.row(id);
            self.attributes[row].copy_from_slice(&self.blank_attributes);
        }
    }

    pub fn alive(&self) -> usize {
        self.alive
    }

    pub fn most(&self) -> u32 {
        self.most
    }

    /// Changes whenever an entity is made or leaves.
    pub fn turnover(&self) -> u64 {
        2 * self.last_number - self.alive().min(self.last_number as usize) as u64
    }

    #[inline(always)]
    pub fn get(&self, id: EntityId) -> Option<&Entity> {
        self.records.get(id as usize)
    }

    /// For a record that will soon be read. It may lie across two lines of the cache.
    #[inline(always)]
    pub fn fetch(&self, id: EntityId) {
        prefetch(&self[id].number);
        prefetch(&self[id].generation);
    }

    /// Those that have arrived and not left.
    pub fn present(&self) -> impl Iterator<Item = EntityId> {
        (0..)
            .zip(self.records.iter())
            .filter(|(_, entity)| !entity.arrived.is_nan())
            .map(|(id, _)| id)
    }

    pub fn is_from_source(&self, id: EntityId) -> bool {
        self.kin.get(id).origin.is_source()
    }

    #[inline(always)]
    pub fn stamp(&self, entity: EntityId) -> Stamp {
        self[entity].stamp(entity)
    }

    #[inline(always)]
    pub fn is_current(&self, stamp: Stamp) -> bool {
        self[stamp.entity].generation == stamp.generation
    }

    /// Makes every stamp of the entity lapse.
    #[inline(always)]
    pub fn move_on(&mut self, id: EntityId) {
        self[id].move_on();
    }

    /// Takes away the entities that are tied to `id`, the earliest first.
    pub fn untie(&mut self, id: EntityId, tie: Tie) -> Vec<EntityId> {
        let mut tied: Vec<_> = self.tied_to(id, tie).collect();
        tied.reverse();
        tied.iter().for_each(|&other| self.kin.get_mut(other).owner = NONE);
        self.kin.get_mut(id).last_tied[tie as usize] = NONE;
        tied
    }

    /// The latest first.
    pub fn tied_to(&self, id: EntityId, tie: Tie) -> impl Iterator<Item = EntityId> {
        let last = existing(self.kin.get(id).last_tied[tie as usize]);
        std::iter::successors(last, |&other| existing(self.kin.get(other).next_tied))
    }

    pub fn tie(&mut self, id: EntityId, tie: Tie, other: EntityId) {
        let before = std::mem::replace(&mut self.kin.get_mut(id).last_tied[tie as usize], other);
        let kin = self.kin.get_mut(other);
        (kin.owner, kin.next_tied) = (id, before);
    }

    /// The load that it is in, or the original that it waits for at a join.
    pub fn owner(&self, id: EntityId) -> Option<EntityId> {
        existing(self.kin.get(id).owner)
    }

    pub fn load_of(&self, id: EntityId) -> Option<EntityId> {
        self.owner(id).filter(|&owner| self.kin.get(id).origin != Origin::Part { original: owner })
    }

    /// The entity, and all that it carries at any depth.
    pub fn with_contents(&self, id: EntityId) -> impl Iterator<Item = EntityId> {
        let (mut first, mut pending) = (Some(id), Vec::new());
        std::iter::from_fn(move || {
            let id = first.take().or_else(|| pending.pop())?;
            pending.extend(self.tied_to(id, Tie::Member));
            Some(id)
        })
    }

    #[inline(always)]
    pub fn is_load(&self, id: EntityId) -> bool {
        self.kin.get(id).origin == Origin::Load
    }

    /// Gives a member the values that its load has been given since it was packed.
    pub fn inherit(&mut self, member: EntityId, load: EntityId) {
        for target in self.targets_set_on(load) {
            self.assign(member, target, self.save(load, target).value);
        }
    }

    pub fn save(&self, id: EntityId, target: Target) -> Saved {
        let value = match target {
            Target::Priority => self.priority.get(id),
            Target::Attribute(index) => self.attribute(id, index),
        };
        Saved { target, value, was_set_on_load: self.set_on_loads.contains(&(id, target)) }
    }

    pub fn restore(&mut self, id: EntityId, saved: Saved) {
        self.assign(id, saved.target, saved.value);
        if !saved.was_set_on_load {
            self.set_on_loads.remove(&(id, saved.target));
        }
    }

    fn targets_set_on(&self, load: EntityId) -> Vec<Target> {
        let all = (load, Target::Attribute(0))..=(load, Target::Priority);
        self.set_on_loads.range(all).map(|set| set.1).collect()
    }

    fn row(&self, id: EntityId) -> std::ops::Range<usize> {
        let width = self.blank_attributes.len();
        id as usize * width..(id as usize + 1) * width
    }

    #[inline(always)]
    pub fn attributes(&self, id: EntityId) -> &[f64] {
        // A lookup that cannot fail costs nothing where the observer ignores it.
        self.attributes.get(self.row(id)).unwrap_or_default()
    }

    #[inline(always)]
    pub fn attribute(&self, id: EntityId, index: u32) -> f64 {
        self.attributes[self.row(id).start + index as usize]
    }

    #[inline(always)]
    pub fn assign(&mut self, id: EntityId, target: Target, value: f64) {
        if self.is_load(id) {
            self.set_on_loads.insert((id, target));
        }
        match target {
            Target::Priority => self.priority.set(id, value),
            Target::Attribute(index) => {
                let start = self.row(id).start;
                self.attributes[start + index as usize] = value;
            }
        }
    }
}

fn existing(id: EntityId) -> Option<EntityId> {
    (id != NONE).then_some(id)
}

impl Index<EntityId> for Entities {
    type Output = Entity;

    #[inline(always)]
    fn index(&self, id: EntityId) -> &Entity {
        &self.records[id]
    }
}

impl IndexMut<EntityId> for Entities {
    #[inline(always)]
    fn index_mut(&mut self, id: EntityId) -> &mut Entity {
        &mut self.records[id]
    }
}

/// An attribute or a priority as it was before a `set`.
pub struct Saved {
    target: Target,
    value: f64,
    was_set_on_load: bool,
}
