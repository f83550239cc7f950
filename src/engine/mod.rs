//! One replication of a model. The engine reports to an [`Observer`] and measures nothing itself.
//!
//! The small types here each keep their own rules: the calendar, the queue, the unit, the gate.
//! `instant` is the loop, and the files named for an element or a feature say what it does.

mod agenda;
mod arrival;
mod asking;
mod assembly;
mod batch;
mod blocking;
mod breakdown;
mod calendar;
mod choice;
mod claims;
mod column;
mod contest;
mod conveyor;
mod deadlock;
mod delay;
mod demand;
mod draws;
mod effort;
mod entity;
mod evaluate;
mod event;
mod fault;
mod foresight;
mod gate;
mod group;
mod headroom;
mod holding;
mod instant;
mod lending;
mod lone;
mod measure;
mod movement;
mod node;
mod on_demand;
mod parts;
mod plain;
mod plain_work;
mod preemption;
mod queue;
mod ranked;
mod requests;
mod ring;
mod routing;
mod schedule;
mod setup;
mod shared_queue;
mod sharing;
mod shift;
mod shortage;
mod source;
mod standing;
mod station;
mod table;
mod timers;
mod unfinished;
mod unit;
mod waiting;
mod watchdog;

pub use entity::Entity;
pub use event::{Event, Fate, Happening, Leaving, Observer, Span};
pub use fault::Fault;
pub use unit::State;

use std::collections::BTreeMap;

use crate::grid::Grid;
use crate::model::{ElementId, Kind, Model, Routing, Staffing};
use agenda::{Agenda, Alarms, Tickets};
use calendar::Calendar;
use column::Column;
use draws::Draws;
use entity::{Entities, EntityId};
use gate::Gate;
use holding::Doing;
use node::{Node, Role};
use shared_queue::Sharing;
use source::Supply;
use standing::Standing;
use table::Table;
use timers::Timers;
use unit::{Job, Unit, UnitId};
use watchdog::Watchdog;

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
    /// The last run came to its end, and so left nothing on the agenda.
    has_ended: bool,
    tickets: Tickets,
    calendar: Calendar,
    /// The calendar's slots are the sources', then these two if the model needs them, then the servers'.
    delay_slot: u32,
    alarm_slot: u32,
    first_unit_slot: u32,
    /// For the next server that is added.
    next_slot: u32,
    delays: Timers,
    alarms: Alarms,
    agenda: Agenda<'m>,
    draws: Draws<'m>,
    drawn: Vec<f64>,
    turns: Vec<usize>,
    entities: Entities,
    nodes: Table<Node<'m>>,
    /// Each element's gate, then one for each part of each assembly.
    gates: Vec<Gate<'m>>,
    units: Table<Unit<'m>>,
    sources: Table<Supply<'m>>,
    open_sources: usize,
    contests: Table<Standing<'m>>,
    /// The jobs of those who were pre-empted from a station and are back in its queue.
    displaced: BTreeMap<EntityId, Job>,
    doing: Column<Doing>,
    sharing: Sharing<'m>,
    watchdog: Watchdog,
}

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    /// An engine that has yet to [`begin`](Self::begin).
    pub fn new(model: &'m Model, observer: O) -> Self {
        assert!(model.is_plain || !PLAIN, "the plain engine runs only plain models");
        let sources = model.sources().count() as u32;
        let has_delays = model.elements.iter().any(|element| matches!(element.kind, Kind::Delay));
        let has_alarms = has_alarms(model);
        let first_unit_slot = sources + u32::from(has_delays) + u32::from(has_alarms);
        let units = count_units(model, |_| true);
        let servers = count_units(model, |kind| !matches!(kind, Kind::Resource(_)));
        let mut gates = model.elements.len();
        let sharing = Sharing::new(model);
        let node = |(id, _)| Node::new(model, id, sharing.includes(id), &mut gates);
        let nodes = model.each_element().map(node).collect();
        Self {
            observer,
            model,
            grid: model.grid,
            is_smooth: !has_alarms
                && model
                    .elements
                    .iter()
                    .all(|element| !element.kind.can_be_full() && element.feeders.is_empty()),
            replication: 0,
            now: 0.0,
            paused_after: None,
            has_ended: false,
            tickets: Tickets::default(),
            calendar: Calendar::new(first_unit_slot + servers),
            delay_slot: if has_delays { sources } else { NONE },
            alarm_slot: if has_alarms { first_unit_slot - 1 } else { NONE },
            first_unit_slot,
            next_slot: first_unit_slot + servers,
            delays: Timers::default(),
            alarms: Alarms::default(),
            agenda: Agenda::default(),
            draws: Draws::new(model),
            drawn: Vec::new(),
            turns: vec![0; model.turns],
            entities: Entities::new(model),
            nodes,
            gates: (0..gates).map(|_| Gate::default()).collect(),
            units: Vec::with_capacity(units as usize).into(),
            sources: model.sources().map(|(id, source)| Supply::new(model, id, source)).collect(),
            open_sources: 0,
            contests: model.contests.iter().map(|contest| Standing::new(contest, model)).collect(),
            displaced: BTreeMap::new(),
            doing: Column::new(Doing::Nothing),
            sharing,
            watchdog: Watchdog::default(),
        }
    }

    /// Goes to time 0 of a replication, counted from 1. Of any earlier one, only room in memory is kept.
    pub fn begin(&mut self, replication: u32, max_entities: u32) -> Outcome {
        let model = self.model;
        if !std::mem::take(&mut self.has_ended) {
            // A run that failed may have stopped within an instant.
            self.agenda = Agenda::default();
        }
        (self.replication, self.now, self.paused_after) = (replication, 0.0, None);
        self.tickets = Tickets::default();
        (self.open_sources, self.watchdog) = (self.sources.len(), Watchdog::default());
        self.calendar.clear_all(std::mem::replace(&mut self.next_slot, self.first_unit_slot));
        self.delays.clear();
        self.alarms.clear();
        self.draws.begin(replication);
        self.drawn.clear();
        self.turns.fill(0);
        self.entities.clear(self.sources.len() as u64, max_entities);
        self.nodes.iter_mut().for_each(|node| node.begin(&mut self.draws));
        self.gates.iter_mut().for_each(Gate::clear);
        self.units.clear();
        self.sources.iter_mut().for_each(|supply| supply.begin(model.grid, &mut self.draws));
        self.contests.iter_mut().for_each(Standing::begin);
        self.displaced.clear();
        self.doing.clear(0);
        self.sharing.clear();

        for (name, value) in &model.drawn {
            let value = self.evaluate(value, NONE, fault::Purpose(NONE, name))?;
            self.drawn.push(value);
        }
        (0..model.elements.len() as ElementId).for_each(|id| self.foresee_targets(id));
        (0..self.sources.len() as ElementId).try_for_each(|id| self.open_source(id))?;
        for (id, element) in model.each_element() {
            if let Some(staffing) = element.kind.staffing() {
                self.staff(id, staffing)?;
            }
        }
        Ok(())
    }

    pub fn model(&self) -> &'m Model {
        self.model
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
        if self.observer.wants_unfinished() {
            self.report_unfinished();
        }
        self.observer.observe(self.now, Event::Ended);
        self.has_ended = true;
    }

    #[inline(always)]
    fn node(&mut self, id: ElementId) -> &mut Node<'m> {
        &mut self.nodes[id]
    }

    /// Reports a step in an entity's work. `unit` may be `NONE`, and so may `entity`.
    #[inline(always)]
    fn note(&mut self, happening: Happening, entity: EntityId, element: ElementId, unit: UnitId) {
        if !self.observer.wants_happenings() && happening != Happening::Failed {
            return;
        }
        let (entity, server) =
            (self.entities.get(entity), self.units.get(unit as usize).map(|unit| unit.number));
        self.observer.observe(self.now, Event::Happened { happening, entity, element, server });
    }
}

/// Whether anything in it can fail, change shift or give up waiting.
fn has_alarms(model: &Model) -> bool {
    let is_interrupted = |units: &Staffing| !units.breakdowns.is_empty() || units.has_shifts();
    model.visits.iter().any(|visit| visit.patience.is_some())
        || model.elements.iter().map(|element| &element.kind).any(|kind| {
            kind.staffing().is_some_and(is_interrupted)
                || kind.batch().is_some_and(|batch| batch.timeout.is_some())
        })
}

fn count_units(model: &Model, is_counted: impl Fn(&&Kind) -> bool) -> u32 {
    let kinds = model.elements.iter().map(|element| &element.kind).filter(is_counted);
    kinds.filter_map(Kind::staffing).map(Staffing::size).sum()
}

/// The other element that all who visit one go on to, or `NONE` if it is not that simple.
fn only_target(model: &Model, element: ElementId) -> ElementId {
    let is_measured = |to| !model.element(model.visit(to).element).measures.is_empty();
    match model.visit(element).to {
        Routing::To(target) if target != element && !is_measured(target) => target,
        _ => NONE,
    }
}
