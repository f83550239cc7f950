//! The shape of a model and a short stretch of its first replication, for a report to draw.
//!
//! It comes from a bounded run of its own, so that the real one pays nothing for it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::replication::{self, Method};
use crate::engine::{Event, Observer, Span, State};
use crate::model::{ElementId, Kind, Model};

/// The engine asks whether to go on about every 65,000 events. A warm-up that outlasts this many
/// askings is not waited for, and the stretch is taken from the start of the run.
const MOST_POLLS: u32 = 16;
/// Of an element's units, only the first are followed.
const MOST_UNITS: u32 = 24;
/// A crowd that comes all at once is followed only in part.
const MOST_FOLLOWED: usize = 500_000;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sketch {
    /// One for each element.
    pub places: Vec<Place>,
    pub links: Vec<Link>,
    pub stretch: Stretch,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Place {
    pub name: String,
    pub kind: String,
    pub units: u32,
    /// Of a resource: the elements that need it.
    pub users: Vec<ElementId>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Link {
    pub from: ElementId,
    pub to: ElementId,
    /// Of all who were seen to enter `to`.
    pub share: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stretch {
    pub start: f64,
    pub end: f64,
    /// From a time on, an element's count and its queue. The count of a source or a sink is of all
    /// who have passed since time 0, and that of any other is of those inside.
    pub levels: Vec<(f64, ElementId, u32, u32)>,
    /// When an entity took a link.
    pub moves: Vec<(f64, u32)>,
    pub spells: Vec<Spell>,
}

/// A unit in one state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spell {
    pub element: ElementId,
    /// Counted from 1.
    pub unit: u32,
    /// As the statistics name it after `share_`.
    pub state: String,
    pub from: f64,
    pub to: f64,
}

struct Sketcher<'m> {
    model: &'m Model,
    /// Each link's index, and how many took it.
    links: BTreeMap<(ElementId, ElementId), (u32, u32)>,
    whereabouts: HashMap<u64, ElementId>,
    levels: Vec<(u32, u32)>,
    /// What the present instant has touched. Only its final state is kept.
    changed: BTreeSet<ElementId>,
    taken: BTreeSet<u32>,
    stretch: Stretch,
    most_spells: usize,
    polls: u32,
    now: f64,
}

impl Sketch {
    pub fn of(model: &Model, replication: u32, max_entities: u32) -> Self {
        let pairs: BTreeSet<_> = model.flows.iter().map(|flow| (flow.from, flow.to)).collect();
        let places = places(model);
        let units: u32 = places.iter().map(|place| place.units.min(MOST_UNITS)).sum();
        let mut sketcher = Sketcher {
            model,
            links: pairs.into_iter().zip((0..).map(|index| (index, 0))).collect(),
            whereabouts: HashMap::new(),
            levels: vec![(0, 0); model.elements.len()],
            changed: BTreeSet::new(),
            taken: BTreeSet::new(),
            stretch: Stretch::default(),
            most_spells: (50 * units as usize).clamp(150, 15_000),
            polls: 0,
            now: 0.0,
        };
        sketcher.begin(0.0);
        let method = Method { max_entities, ..Method::default() };
        // The real run meets the same fault, and reports it.
        let _ = replication::record(model, replication, method, &mut sketcher);

        sketcher.end_instant();

        let mut entered = vec![0; places.len()];
        sketcher.links.iter().for_each(|(&(_, to), &(_, count))| entered[to as usize] += count);
        let links = sketcher.links.iter().map(|(&(from, to), &(_, count))| Link {
            from,
            to,
            share: f64::from(count) / f64::from(entered[to as usize].max(1)),
        });
        let end = sketcher.stretch.end.min(sketcher.now);
        Self { places, links: links.collect(), stretch: Stretch { end, ..sketcher.stretch } }
    }
}

/// The units of a task or a belt are only the engine's means of running it.
fn has_units(kind: &Kind) -> bool {
    matches!(kind.name(), "station" | "resource")
}

fn places(model: &Model) -> Vec<Place> {
    let place = |element: &crate::model::Element| {
        let units = element
            .kind
            .staffing()
            .filter(|_| has_units(&element.kind))
            .map_or(0, |staffing| staffing.size());
        Place {
            name: element.name.clone(),
            kind: element.kind.name().to_owned(),
            units,
            users: Vec::new(),
        }
    };
    let mut places: Vec<_> = model.elements.iter().map(place).collect();
    for (id, _) in model.each_element() {
        model
            .resources_of(id)
            .into_iter()
            .for_each(|resource| places[resource as usize].users.push(id));
    }
    places
}

impl Sketcher<'_> {
    fn begin(&mut self, start: f64) {
        let levels = (0..).zip(&self.levels).filter(|(_, level)| **level != (0, 0));
        let levels = levels.map(|(id, &(count, queue))| (start, id, count, queue)).collect();
        self.stretch = Stretch { start, end: f64::INFINITY, levels, ..Stretch::default() };
    }

    fn is_full(&self) -> bool {
        let most_levels = (500 * self.levels.len()).clamp(2000, 30_000) + self.levels.len();
        self.stretch.spells.len() >= self.most_spells || self.stretch.levels.len() >= most_levels
    }

    fn change(&mut self, id: ElementId, count: i32, queue: i32) {
        let level = &mut self.levels[id as usize];
        *level = (level.0.saturating_add_signed(count), level.1.saturating_add_signed(queue));
        self.changed.extend((self.now <= self.stretch.end).then_some(id));
    }

    fn take_link(&mut self, from: ElementId, to: ElementId) {
        let Some((link, count)) = self.links.get_mut(&(from, to)) else { return };
        *count += 1;
        self.taken.extend((self.now <= self.stretch.end).then_some(*link));
    }

    fn end_instant(&mut self) {
        while let Some(id) = self.changed.pop_first() {
            let (count, queue) = self.levels[id as usize];
            self.stretch.levels.push((self.now, id, count, queue));
        }
        while let Some(link) = self.taken.pop_first() {
            self.stretch.moves.push((self.now, link));
        }
    }

    fn note_spell(&mut self, span: Span) {
        let (from, to) = (span.since.max(self.stretch.start), self.now.min(self.stretch.end));
        let state = match span.state {
            State::Busy => "busy",
            State::Setup => "setup",
            State::Blocked => "blocked",
            State::Waiting => "waiting",
            State::Idle => "idle",
            State::Down => "down",
            State::Closed => "closed",
        };
        let has_units = has_units(&self.model.element(span.element).kind);
        if from < to && (1..=MOST_UNITS).contains(&span.server) && has_units {
            let (element, unit) = (span.element, span.server);
            self.stretch.spells.push(Spell { element, unit, state: state.to_owned(), from, to });
        }
    }
}

impl Observer for Sketcher<'_> {
    fn observe(&mut self, now: f64, event: Event) {
        if now > self.now {
            self.end_instant();
            let warmup = self.model.run.warmup;
            if self.stretch.start < warmup && warmup < now {
                self.begin(warmup);
            } else if self.stretch.end > self.now && self.now > self.stretch.start && self.is_full()
            {
                self.stretch.end = self.now;
            }
            self.now = now;
        }
        match event {
            Event::Arrived { entity, source: element, .. } | Event::Emerged { entity, element } => {
                if self.whereabouts.len() < MOST_FOLLOWED {
                    self.whereabouts.insert(entity.number, element);
                }
                self.change(element, 1, 0);
            }
            Event::Entered { entity, element } | Event::Sunk { entity, element } => {
                if let Some(place) = self.whereabouts.get_mut(&entity.number) {
                    let from = std::mem::replace(place, element);
                    self.take_link(from, element);
                }
                self.change(element, 1, 0);
            }
            Event::Left { element, .. } => {
                let keeps_count =
                    matches!(self.model.element(element).kind, Kind::Source(_) | Kind::Sink);
                self.change(element, -i32::from(!keeps_count), 0);
            }
            Event::Terminated { entity, .. } => _ = self.whereabouts.remove(&entity.number),
            Event::Queued { element, change, .. } => self.change(element, 0, change as i32),
            Event::Short { element, count }
                if matches!(self.model.element(element).kind, Kind::Resource(_)) =>
            {
                let change = count as i32 - self.levels[element as usize].1 as i32;
                if change != 0 {
                    self.change(element, 0, change);
                }
            }
            Event::Spent(span) => self.note_spell(span),
            _ => {}
        }
    }

    /// Goes on past the stretch, to hear of the spells that were open at its end.
    fn goes_on(&mut self, now: f64) -> bool {
        self.polls += 1;
        let is_done = self.stretch.start >= self.model.run.warmup
            && now > 2.0 * self.stretch.end - self.stretch.start;
        !is_done && self.polls < MOST_POLLS
    }
}
