//! The observer that measures.

mod figures;
mod occupancy;
mod totals;

pub use figures::work_out_finals;
pub use occupancy::Occupancy;
pub use totals::Totals;

use crate::engine::{Entity, Event, Fate, Happening, Leaving, Observer, Span, State};
use crate::model::{ElementId, Kind, Model, TypeId};
use crate::stats::{Level, Tally};

/// What is measured of the entities at an element, in the whole system, or by a measure.
///
/// Here and below, the fields that every visit writes are kept together.
#[derive(Clone, Default)]
#[repr(C)]
struct Account {
    entered: u64,
    completed: u64,
    inside: Level,
    queue: Level,
    /// Waits at an element, times in the system at a sink and for the system, or a measure's values.
    tally: Tally,
    /// Reneged, or lost.
    lost: u64,
    scrapped: u64,
    consumed: u64,
    /// At a source, the arrivals that found no room.
    emerged: u64,
    total_wait: f64,
}

#[derive(Clone, Default)]
#[repr(C)]
struct Accounts {
    all: Account,
    /// Those of the types that have come. It stays empty if the model has only one.
    by_type: Vec<Option<Box<Account>>>,
}

/// What is measured of an element's units.
#[derive(Clone, Default)]
struct Usage {
    /// The time off shift and on, in each state.
    spent: [[f64; 8]; 2],
    /// The part of the down time with an entity on the unit.
    down_and_occupied: f64,
    failures: u64,
    /// A resource's waiting requests, or a station's empty servers that wait for a resource.
    short: Level,
    grants: u64,
    wait_for_grants: f64,
}

#[derive(Clone, Default)]
#[repr(C, align(64))]
struct Meter {
    /// At a plain station, those inside are those who queue and one on each occupied server, so they need no count of their own.
    counts_inside: bool,
    accounts: Accounts,
    usage: Usage,
}

/// With `PLAIN`, the model is [plain](Model::is_plain).
pub struct Metrics<'m, const PLAIN: bool> {
    model: &'m Model,
    system: Accounts,
    elements: Vec<Meter>,
    measures: Vec<Accounts>,
    has_types: bool,
    /// The sink to which every leaver comes in person, so that its figures are the system's.
    only_way_out: Option<ElementId>,
    /// When measuring began.
    since: f64,
    /// The system's totals up to then, and each element's.
    earlier: Vec<Totals>,
    pub last_arrival: f64,
}

impl Accounts {
    #[inline(always)]
    fn update(&mut self, entity: &Entity, by_type: bool, change: impl Fn(&mut Account)) {
        change(&mut self.all);
        if by_type {
            change(self.of_type(entity.entity_type));
        }
    }

    #[inline(always)]
    fn of_type(&mut self, entity_type: TypeId) -> &mut Account {
        let index = entity_type as usize;
        if !matches!(self.by_type.get(index), Some(Some(_))) {
            return self.open(index);
        }
        self.by_type[index].as_mut().expect("it is open")
    }

    #[cold]
    #[inline(never)]
    fn open(&mut self, index: usize) -> &mut Account {
        self.by_type.resize_with(self.by_type.len().max(index + 1), || None);
        self.by_type[index].insert(Box::default())
    }

    fn restart(&mut self, level: impl Fn(Level) -> Level) {
        let restart = |account: &mut Account| {
            let Account {
                entered,
                completed,
                inside,
                queue,
                tally,
                lost,
                scrapped,
                consumed,
                emerged,
                total_wait,
            } = account;
            (*entered, *completed, *lost, *scrapped, *consumed, *emerged) = (0, 0, 0, 0, 0, 0);
            *total_wait = 0.0;
            (*inside, *queue) = (level(*inside), level(*queue));
            tally.clear();
        };
        restart(&mut self.all);
        self.by_type.iter_mut().flatten().for_each(|account| restart(account));
    }
}

impl Usage {
    #[inline(always)]
    fn add(&mut self, span: Span, now: f64) {
        self.spent[usize::from(span.is_on_shift)][span.state as usize] += now - span.since;
        if span.state == State::Down && span.is_occupied {
            self.down_and_occupied += now - span.since;
        }
    }
}

impl<'m, const PLAIN: bool> Metrics<'m, PLAIN> {
    pub fn new(model: &'m Model) -> Self {
        let mut sinks = model.each_element().filter(|(_, element)| element.is_used_sink());
        let only_sink = sinks.next().filter(|_| sinks.next().is_none());
        let has_kin = model
            .elements
            .iter()
            .any(|element| matches!(element.kind, Kind::Pack(_) | Kind::Split(_)));
        Self {
            model,
            system: Accounts::default(),
            elements: model
                .elements
                .iter()
                .map(|element| Meter {
                    counts_inside: !PLAIN || element.kind.station().is_none(),
                    ..Meter::default()
                })
                .collect(),
            measures: vec![Accounts::default(); model.measures.len()],
            has_types: model.types.len() > 1,
            only_way_out: only_sink.filter(|_| !has_kin).map(|(id, _)| id),
            since: 0.0,
            earlier: Vec::new(),
            last_arrival: 0.0,
        }
    }

    /// Forgets what was measured so far. The engine must have accounted for its units.
    pub fn restart(&mut self, now: f64) {
        self.earlier = self.totals(now, std::iter::empty());
        self.start_at(now, |level| level.restarted(now));
    }

    /// For a new replication.
    pub fn clear(&mut self) {
        self.earlier.clear();
        self.last_arrival = 0.0;
        self.start_at(0.0, |_| Level::default());
    }

    fn start_at(&mut self, now: f64, level: impl Fn(Level) -> Level) {
        self.since = now;
        self.system.restart(&level);
        self.measures.iter_mut().for_each(|measure| measure.restart(&level));
        for meter in &mut self.elements {
            meter.accounts.restart(&level);
            meter.usage = Usage { short: level(meter.usage.short), ..Usage::default() };
        }
    }

    #[inline(always)]
    fn count_leaver(&mut self, now: f64, entity: &Entity, fate: Fate) {
        let time = now - entity.arrived;
        self.system.update(
            entity,
            !PLAIN && self.has_types,
            #[inline(always)]
            |account| {
                account.inside.add(now, -1);
                match fate {
                    Fate::Completed => {
                        account.completed += 1;
                        account.total_wait += entity.total_wait;
                        account.tally.add(time);
                    }
                    Fate::Lost => account.lost += 1,
                    Fate::Scrapped => account.scrapped += 1,
                    Fate::Consumed => account.consumed += 1,
                }
            },
        );
    }
}

/// The meter of one element, and whether it keeps accounts by type.
struct Local<'a, const PLAIN: bool>(&'a mut Meter, bool);

impl<const PLAIN: bool> Observer for Local<'_, PLAIN> {
    #[inline(always)]
    fn observe(&mut self, now: f64, event: Event) {
        let Self(Meter { accounts, usage, counts_inside, .. }, by_type) = self;
        let counts_inside = || !PLAIN || *counts_inside;
        match event {
            Event::Arrived { entity, .. } => accounts.update(
                entity,
                *by_type,
                #[inline(always)]
                |account| account.entered += 1,
            ),
            Event::Entered { entity, .. } => accounts.update(
                entity,
                *by_type,
                #[inline(always)]
                |account| {
                    account.entered += 1;
                    if counts_inside() {
                        account.inside.add(now, 1);
                    }
                },
            ),
            Event::Sunk { entity, .. } => accounts.update(
                entity,
                *by_type,
                #[inline(always)]
                |account| {
                    account.completed += 1;
                    account.tally.add(now - entity.arrived);
                },
            ),
            Event::Emerged { entity, .. } => accounts.update(entity, *by_type, |account| {
                account.emerged += 1;
                account.inside.add(now, 1)
            }),
            Event::Queued { entity, change, .. } => accounts.update(
                entity,
                *by_type,
                #[inline(always)]
                |account| account.queue.add(now, change),
            ),
            Event::PassedQueue { entity, .. } => accounts.update(
                entity,
                *by_type,
                #[inline(always)]
                |account| account.queue.rise_and_fall(now),
            ),
            Event::Served { entity, .. } => accounts.update(
                entity,
                *by_type,
                #[inline(always)]
                |account| account.tally.add(entity.wait),
            ),
            Event::Left { entity, how, .. } => accounts.update(
                entity,
                *by_type,
                #[inline(always)]
                |account| {
                    if counts_inside() {
                        account.inside.add(now, -1);
                    }
                    account.completed += u64::from(how == Leaving::Passed);
                    account.lost += u64::from(how == Leaving::Reneged);
                    if how == Leaving::MovedOver {
                        account.entered = account.entered.saturating_sub(1);
                    }
                },
            ),
            Event::Spent(span) => usage.add(span, now),
            Event::Happened { happening: Happening::Failed, .. } => usage.failures += 1,
            Event::Granted { wait, .. } => {
                usage.grants += 1;
                usage.wait_for_grants += wait;
            }
            Event::Short { count, .. } => usage.short.set(now, count.into()),
            _ => {}
        }
    }
}

impl<const PLAIN: bool> Observer for Metrics<'_, PLAIN> {
    #[inline(always)]
    fn wants_happenings(&self) -> bool {
        false
    }

    #[inline(always)]
    fn at(&mut self, element: ElementId) -> impl Observer {
        Local::<PLAIN>(
            self.elements.get_mut(element as usize).expect("an id is that of an element"),
            !PLAIN && self.has_types,
        )
    }

    #[inline(always)]
    fn observe(&mut self, now: f64, event: Event) {
        let by_type = !PLAIN && self.has_types;
        match event {
            Event::Arrived { entity, source } => {
                self.last_arrival = now;
                self.system.update(
                    entity,
                    by_type,
                    #[inline(always)]
                    |account| account.inside.add(now, 1),
                );
                self.at(source).observe(now, event);
            }
            Event::Sunk { .. } if self.only_way_out.is_some() => {}
            Event::Entered { element, .. }
            | Event::Sunk { element, .. }
            | Event::Emerged { element, .. }
            | Event::Queued { element, .. }
            | Event::PassedQueue { element, .. }
            | Event::Served { element, .. }
            | Event::Left { element, .. }
            | Event::Spent(Span { element, .. })
            | Event::Happened { happening: Happening::Failed, element, .. }
            | Event::Granted { resource: element, .. }
            | Event::Short { element, .. } => self.at(element).observe(now, event),
            Event::Retyped { entity, from } => {
                self.system.of_type(from).inside.add(now, -1);
                self.system.of_type(entity.entity_type).inside.add(now, 1);
            }
            Event::Terminated { entity, fate, is_from_source: true, .. } => {
                self.count_leaver(now, entity, fate)
            }
            Event::Measured { entity, measure, value } => {
                self.measures[measure as usize]
                    .update(entity, by_type, |account| account.tally.add(value))
            }
            _ => {}
        }
    }
}
