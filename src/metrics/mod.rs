//! The observer that measures.

mod figures;
mod occupancy;
mod totals;

pub use figures::work_out_finals;
pub use occupancy::Occupancy;
pub use totals::Totals;

use crate::engine::{Entity, Event, Fate, Happening, Leaving, Observer, Span, State};
use crate::expr::Expr;
use crate::grid::rounding_at;
use crate::model::{Element, ElementId, Forecast, Kind, Model, TypeId};
use crate::stats::{Durations, Level};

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
    times: Durations,
    /// Reneged, or lost.
    lost: u64,
    scrapped: u64,
    consumed: u64,
    balked: u64,
    total_wait: f64,
    /// Where there is a service level: those who started in time, and those who wait and no longer can.
    in_time: u64,
    overdue: u64,
    /// Those who were overdue when measuring began, and so counted before.
    overdue_before: u64,
}

impl Account {
    /// A time that is over now. `measured` is the time since measuring began.
    #[inline(always)]
    fn add_time(&mut self, time: f64, measured: f64) {
        self.times.ended.add(time);
        self.note_head_start(time, measured);
    }

    fn add_unfinished(&mut self, so_far: f64, measured: f64) {
        self.times.add_unfinished(so_far);
        self.note_head_start(so_far, measured);
    }

    fn add_diverted(&mut self, so_far: f64, measured: f64) {
        // One who is turned away at once tells nothing of those who stay.
        if so_far > 0.0 {
            self.times.add_diverted(so_far);
            self.note_head_start(so_far, measured);
        }
    }

    #[inline(always)]
    fn note_head_start(&mut self, time: f64, measured: f64) {
        if time > measured {
            self.times.add_head_start(time - measured);
        }
    }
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
    has_service_level: bool,
    /// When measuring began.
    since: f64,
    accounts: Accounts,
    usage: Usage,
    /// For each type, the longest wait that is in time.
    limits: Vec<f64>,
    /// The stations whose entities its service level is of: those that are offered with it.
    pool: Vec<ElementId>,
}

fn service_level(element: &Element) -> Option<&Expr> {
    element.kind.station()?.service_level.as_ref()
}

#[cold]
fn is_in_time(limits: &[f64], entity: &Entity, wait: f64, now: f64) -> bool {
    limits.get(entity.entity_type as usize).is_some_and(|limit| wait <= limit + rounding_at(now))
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
    /// For each element, the sink whose times allow for those who are still there.
    bound_for: Vec<Option<ElementId>>,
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

    fn restart(&mut self, carry_over: impl Fn(&Account) -> Account) {
        let restart = |account: &mut Account| {
            account.times.clear();
            *account = Account { times: std::mem::take(&mut account.times), ..carry_over(account) };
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
        // A sink counts loads and parts, not the entities that they stand for.
        let bound_for: Vec<_> =
            model.only_sinks().into_iter().map(|sink| sink.filter(|_| !has_kin)).collect();
        let all_can_leave = model
            .elements
            .iter()
            .zip(&bound_for)
            .all(|(it, sink)| it.types.is_empty() || sink.is_some());
        Self {
            model,
            system: Accounts::default(),
            elements: model
                .elements
                .iter()
                .zip(model.alternatives())
                .map(|(element, mut pool)| {
                    let limit = service_level(element);
                    pool.retain(|&id| limit.and(service_level(model.element(id))).is_some());
                    let limits = limit.iter().flat_map(|limit| {
                        let types = 0..model.types.len() as TypeId;
                        types.map(|entity_type| {
                            Forecast { model, entity_type }.value(limit).unwrap_or(0.0)
                        })
                    });
                    Meter {
                        counts_inside: !PLAIN || element.kind.station().is_none(),
                        has_service_level: limit.is_some(),
                        limits: limits.collect(),
                        pool: pool.into_iter().collect(),
                        ..Meter::default()
                    }
                })
                .collect(),
            measures: vec![Accounts::default(); model.measures.len()],
            has_types: model.types.len() > 1,
            only_way_out: only_sink.filter(|_| all_can_leave).map(|(id, _)| id),
            bound_for,
            since: 0.0,
            earlier: Vec::new(),
            last_arrival: 0.0,
        }
    }

    /// Forgets what was measured so far. The engine must have accounted for its units.
    pub fn restart(&mut self, now: f64) {
        self.earlier = self.totals(now, std::iter::empty());
        self.start_at(now, |account| Account {
            inside: account.inside.restarted(now),
            queue: account.queue.restarted(now),
            overdue_before: account.overdue,
            ..Account::default()
        });
    }

    /// For a new replication.
    pub fn clear(&mut self) {
        self.earlier.clear();
        self.last_arrival = 0.0;
        self.elements.iter_mut().for_each(|meter| meter.usage.short = Level::default());
        self.start_at(0.0, |_| Account::default());
    }

    fn start_at(&mut self, now: f64, carry_over: impl Fn(&Account) -> Account) {
        self.since = now;
        self.system.restart(&carry_over);
        self.measures.iter_mut().for_each(|measure| measure.restart(&carry_over));
        for meter in &mut self.elements {
            meter.since = now;
            meter.accounts.restart(&carry_over);
            meter.usage = Usage { short: meter.usage.short.restarted(now), ..Usage::default() };
        }
    }

    /// Changes the system's times, and those of the one sink that an entity at an element could reach.
    fn update_times(&mut self, entity: &Entity, element: ElementId, change: impl Fn(&mut Account)) {
        let by_type = !PLAIN && self.has_types;
        self.system.update(entity, by_type, &change);
        if let (Some(sink), None) = (self.bound_for[element as usize], self.only_way_out) {
            self.elements[sink as usize].accounts.update(entity, by_type, change);
        }
    }

    #[inline(always)]
    fn count_leaver(&mut self, now: f64, entity: &Entity, fate: Fate) {
        let (time, measured) = (now - entity.arrived, now - self.since);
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
                        account.add_time(time, measured);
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
        let Self(
            Meter { accounts, usage, counts_inside, has_service_level, since, limits, .. },
            by_type,
        ) = self;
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
                    account.add_time(now - entity.arrived, now - *since);
                },
            ),
            Event::Emerged { entity, .. } => {
                accounts.update(entity, *by_type, |account| account.inside.add(now, 1))
            }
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
            Event::Served { entity, .. } => {
                accounts.update(
                    entity,
                    *by_type,
                    #[inline(always)]
                    |account| account.add_time(entity.wait, now - *since),
                );
                if *has_service_level && is_in_time(limits, entity, entity.wait, now) {
                    accounts.update(entity, *by_type, |account| account.in_time += 1);
                }
            }
            Event::TurnedAway { entity, .. } => {
                accounts.update(entity, *by_type, |account| account.balked += 1)
            }
            Event::StillWaiting { entity, since: joined, .. } => {
                let is_late = !is_in_time(limits, entity, now - joined, now);
                accounts.update(entity, *by_type, |account| {
                    account.add_unfinished(now - joined, now - *since);
                    account.overdue += u64::from(is_late);
                })
            }
            Event::Left { entity, how, .. } => accounts.update(
                entity,
                *by_type,
                #[inline(always)]
                |account| {
                    if counts_inside() {
                        account.inside.add(now, -1);
                    }
                    account.completed += u64::from(how == Leaving::Passed);
                    if how == Leaving::Reneged {
                        account.lost += 1;
                        account.add_diverted(entity.wait, now - *since);
                    } else if how == Leaving::MovedOver {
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
            Event::Arrived { entity, source, .. } => {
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
            | Event::TurnedAway { element, .. }
            | Event::StillWaiting { element, .. }
            | Event::Spent(Span { element, .. })
            | Event::Happened { happening: Happening::Failed, element, .. }
            | Event::Granted { resource: element, .. }
            | Event::Short { element, .. } => self.at(element).observe(now, event),
            Event::StillInside { entity, element } => {
                let (age, measured) = (now - entity.arrived, now - self.since);
                self.update_times(entity, element, |it| it.add_unfinished(age, measured));
            }
            Event::Retyped { entity, from } => {
                self.system.of_type(from).inside.add(now, -1);
                self.system.of_type(entity.entity_type).inside.add(now, 1);
            }
            Event::Terminated { entity, fate, is_from_source: true, element, .. } => {
                self.count_leaver(now, entity, fate);
                if fate != Fate::Completed {
                    let (age, measured) = (now - entity.arrived, now - self.since);
                    self.update_times(entity, element, |it| it.add_diverted(age, measured));
                }
            }
            Event::Measured { entity, measure, value } => {
                self.measures[measure as usize]
                    .update(entity, by_type, |account| account.times.ended.add(value))
            }
            _ => {}
        }
    }
}
