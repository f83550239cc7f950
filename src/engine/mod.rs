//! One replication of a model. The engine reports to an [`Observer`] and measures nothing itself.
//!
//! The small types here each keep their own rules: the calendar, the queue, the unit, the gate.
//! `instant` is the loop, and the files named for an element or a feature say what it does.

mod agenda;
mod arrival;
mod asking;
mod assembly;
mod blocking;
mod breakdown;
mod calendar;
mod choice;
mod column;
mod contest;
mod conveyor;
mod deadlock;
mod demand;
mod draws;
mod effort;
mod entity;
mod evaluate;
mod event;
mod fault;
mod gate;
mod group;
mod headroom;
mod instant;
mod lending;
mod movement;
mod node;
mod on_demand;
mod parts;
mod plain;
mod plain_work;
mod preemption;
mod queue;
mod ranked;
mod ring;
mod routing;
mod schedule;
mod setup;
mod shift;
mod source;
mod station;
mod timers;
mod unit;
mod waiting;
mod watchdog;

pub use entity::Entity;
pub use event::{Event, Fate, Happening, Leaving, Observer, Span};
pub use fault::Fault;
pub use unit::State;

use std::collections::BTreeMap;

use crate::grid::Grid;
use crate::model::{ElementId, Kind, Model, Routing};
use agenda::{Agenda, Alarms};
use calendar::Calendar;
use draws::{Draws, Upcoming};
use entity::{Entities, EntityId};
use gate::Gate;
use node::{Node, Role};
use timers::Timers;
use unit::{Job, Unit, UnitId};

type Outcome<T = ()> = Result<T, Box<Fault>>;

/// No entity, unit or element. An index that can be absent stays four bytes this way.
const NONE: u32 = u32::MAX;

/// With `PLAIN`, every test for a feature that a [plain](Model::is_plain) model lacks is compiled away.
pub struct Engine<'m, O, const PLAIN: bool> {
    pub observer: O,
    model: &'m Model,
    grid: Grid,
    /// Nothing breaks down or is blocked, and no source is saturated.
    is_smooth: bool,
    replication: u32,
    now: f64,
    /// The last instant, while the run is paused at a later time.
    paused_after: Option<f64>,
    /// Numbers whatever is scheduled, blocked or left idle, so that ties go to the earlier.
    tickets: u64,
    calendar: Calendar,
    /// The calendar's slots are the sources', then these two if the model needs them, then the units'.
    delay_slot: u32,
    alarm_slot: u32,
    first_unit_slot: u32,
    delays: Timers,
    alarms: Alarms,
    agenda: Agenda<'m>,
    draws: Draws<'m>,
    drawn: Vec<f64>,
    turns: Vec<usize>,
    entities: Entities,
    nodes: Vec<Node<'m>>,
    /// Each element's gate, then one for each part of each assembly.
    gates: Vec<Gate<'m>>,
    units: Vec<Unit<'m>>,
    sources: Vec<source::Supply<'m>>,
    open_sources: usize,
    contests: Vec<contest::Standing>,
    /// The jobs of those who were pre-empted from a station and are back in its queue.
    displaced: BTreeMap<EntityId, Job>,
    watchdog: watchdog::Watchdog,
}

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    /// An engine at time 0, before anything has happened. Replications count from 1.
    pub fn new(
        model: &'m Model,
        replication: u32,
        max_entities: u32,
        observer: O,
    ) -> Outcome<Self> {
        assert!(model.is_plain || !PLAIN, "the plain engine runs only plain models");
        let sources = model.sources().count() as u32;
        let has_delays = model.elements.iter().any(|element| matches!(element.kind, Kind::Delay));
        let staffings = || model.elements.iter().filter_map(|element| element.kind.staffing());
        let has_alarms =
            !model.is_plain || staffings().any(|staffing| !staffing.breakdowns.is_empty());
        let first_unit_slot = sources + u32::from(has_delays) + u32::from(has_alarms);
        let units: u32 = staffings().map(|staffing| staffing.size()).sum();
        let mut draws = Draws::new(model, replication);
        let nodes = model.elements.iter().zip(&model.visits).map(|(element, visit)| {
            Node::new(element, Upcoming::new(visit.time.as_ref(), &mut draws))
        });
        let mut engine = Self {
            observer,
            model,
            grid: model.grid,
            is_smooth: !has_alarms
                && model
                    .elements
                    .iter()
                    .all(|element| !element.kind.can_be_full() && element.feeders.is_empty()),
            replication,
            now: 0.0,
            paused_after: None,
            tickets: 0,
            calendar: Calendar::new(first_unit_slot + units),
            delay_slot: if has_delays { sources } else { NONE },
            alarm_slot: if has_alarms { first_unit_slot - 1 } else { NONE },
            first_unit_slot,
            delays: Timers::default(),
            alarms: Alarms::default(),
            agenda: Agenda::default(),
            drawn: Vec::new(),
            turns: vec![0; model.turns],
            entities: Entities::new(model, u64::from(sources), max_entities),
            nodes: nodes.collect(),
            draws,
            gates: model.elements.iter().map(|_| Gate::default()).collect(),
            units: Vec::with_capacity(units as usize),
            sources: Vec::with_capacity(sources as usize),
            open_sources: sources as usize,
            contests: model.contests.iter().map(|_| contest::Standing::default()).collect(),
            displaced: BTreeMap::new(),
            watchdog: watchdog::Watchdog::default(),
        };
        engine.set_up()?;
        Ok(engine)
    }

    fn set_up(&mut self) -> Outcome {
        let model = self.model;
        for (name, value) in &model.drawn {
            let value = self.evaluate(value, NONE, fault::Purpose(NONE, name))?;
            self.drawn.push(value);
        }
        (0..model.elements.len() as ElementId).for_each(|id| self.foresee_target(id));
        for (id, source) in model.sources() {
            self.sources.push(source::Supply::new(
                source,
                only_target(model, id),
                model.grid,
                &mut self.draws,
            ));
            self.open_source(id)?;
        }
        for (id, element) in model.each_element() {
            if let Kind::Assemble(assembly) = &element.kind {
                self.nodes[id as usize].bins =
                    Some(assembly::Bins::new(assembly, self.gates.len()).into());
                self.gates.extend(assembly.parts.iter().map(|_| Gate::default()));
            }
            if let Some(staffing) = element.kind.staffing() {
                self.staff(id, staffing)?;
            }
        }
        Ok(())
    }

    pub fn now(&self) -> f64 {
        self.now
    }

    /// The values of `[draw]`.
    pub fn drawn(&self) -> &[f64] {
        &self.drawn
    }

    /// Tells the observer of the units' last spans, and of everyone who is still in the model.
    pub fn report_end(&mut self) {
        self.account_for_units();
        for id in
            if self.observer.wants_unfinished() { self.entities.unfinished() } else { Vec::new() }
        {
            let (entity, attributes) = (&self.entities[id], self.entities.attributes(id));
            self.observer.observe(
                self.now,
                Event::Unfinished {
                    entity,
                    attributes,
                    element: self.model.visit(entity.visit).element,
                },
            );
        }
        self.observer.observe(self.now, Event::Ended);
    }

    #[inline(always)]
    fn ticket(&mut self) -> u64 {
        self.tickets += 1;
        self.tickets
    }

    #[inline(always)]
    fn node(&mut self, id: ElementId) -> &mut Node<'m> {
        &mut self.nodes[id as usize]
    }

    /// Reports a step in an entity's work. `unit` may be `NONE`, and so may `entity`.
    #[inline(always)]
    fn note(&mut self, happening: Happening, entity: EntityId, element: ElementId, unit: UnitId) {
        let (entity, server) =
            (self.entities.get(entity), self.units.get(unit as usize).map(|unit| unit.number));
        self.observer.observe(self.now, Event::Happened { happening, entity, element, server });
    }
}

/// The other element that all who visit one go on to, or `NONE` if it is not that simple.
fn only_target(model: &Model, element: ElementId) -> ElementId {
    let is_measured = |to| !model.element(model.visit(to).element).measures.is_empty();
    match model.visit(element).to {
        Routing::To(target) if target != element && !is_measured(target) => target,
        _ => NONE,
    }
}
