//! What the engine tells its observer.

use super::{Entity, State};
use crate::model::{ElementId, TypeId};

pub trait Observer {
    fn observe(&mut self, now: f64, event: Event);

    /// The observer, for several events in a row at one element, which it then need find only once.
    #[inline(always)]
    fn at(&mut self, _element: ElementId) -> impl Observer
    where
        Self: Sized,
    {
        self
    }

    /// If not, the only [`Happening`] that it is sure to hear of is a failure.
    #[inline(always)]
    fn wants_happenings(&self) -> bool {
        true
    }

    /// Listing those who are left takes time, so it is done only on request.
    fn wants_unfinished(&self) -> bool {
        false
    }

    /// Called now and then during a run, which stops early if this returns false.
    fn goes_on(&mut self, _now: f64) -> bool {
        true
    }
}

impl Observer for () {
    #[inline(always)]
    fn observe(&mut self, _: f64, _: Event) {}

    #[inline(always)]
    fn wants_happenings(&self) -> bool {
        false
    }
}

impl<O: Observer + ?Sized> Observer for &mut O {
    #[inline(always)]
    fn observe(&mut self, now: f64, event: Event) {
        (**self).observe(now, event);
    }

    fn wants_unfinished(&self) -> bool {
        (**self).wants_unfinished()
    }

    fn goes_on(&mut self, now: f64) -> bool {
        (**self).goes_on(now)
    }
}

impl<A: Observer, B: Observer> Observer for (A, B) {
    #[inline(always)]
    fn observe(&mut self, now: f64, event: Event) {
        self.0.observe(now, event);
        self.1.observe(now, event);
    }

    #[inline(always)]
    fn at(&mut self, element: ElementId) -> impl Observer {
        (self.0.at(element), self.1.at(element))
    }

    #[inline(always)]
    fn wants_happenings(&self) -> bool {
        self.0.wants_happenings() || self.1.wants_happenings()
    }

    fn wants_unfinished(&self) -> bool {
        self.0.wants_unfinished() || self.1.wants_unfinished()
    }

    fn goes_on(&mut self, now: f64) -> bool {
        self.0.goes_on(now) && self.1.goes_on(now)
    }
}

#[derive(Clone, Copy)]
pub enum Event<'a> {
    /// It got its number.
    Created {
        entity: &'a Entity,
    },
    Arrived {
        entity: &'a Entity,
        source: ElementId,
        /// Its row in the source's job table.
        row: Option<usize>,
    },
    /// It took on the attributes of the entity with this number: as its part, or as its assembly.
    Inherited {
        heir: &'a Entity,
        from: u64,
    },
    /// It entered any element but a sink.
    Entered {
        entity: &'a Entity,
        element: ElementId,
    },
    /// It entered a sink.
    Sunk {
        entity: &'a Entity,
        element: ElementId,
    },
    /// It came to be in an element without entering: a part, a load, or one freed from those.
    Emerged {
        entity: &'a Entity,
        element: ElementId,
    },
    /// It joined a queue (1) or left it (−1).
    Queued {
        entity: &'a Entity,
        element: ElementId,
        change: i64,
    },
    /// It joined a queue and left it at once.
    PassedQueue {
        entity: &'a Entity,
        element: ElementId,
    },
    /// Its wait is over, and its `wait` says how long that was.
    Served {
        entity: &'a Entity,
        element: ElementId,
        server: Option<u32>,
    },
    Left {
        entity: &'a Entity,
        element: ElementId,
        how: Leaving,
    },
    /// It found an element full, and overflowed or was lost.
    TurnedAway {
        entity: &'a Entity,
        element: ElementId,
    },
    /// An entity from a source changed its type.
    Retyped {
        entity: &'a Entity,
        from: TypeId,
    },
    /// It left the model.
    Terminated {
        entity: &'a Entity,
        attributes: &'a [f64],
        element: ElementId,
        fate: Fate,
        is_from_source: bool,
    },
    /// It is from a source, and is in the model when figures are read.
    StillInside {
        entity: &'a Entity,
        element: ElementId,
    },
    /// It has yet to be served when figures are read.
    StillWaiting {
        entity: &'a Entity,
        element: ElementId,
        since: f64,
    },
    /// It is still there at the end.
    Unfinished {
        entity: &'a Entity,
        attributes: &'a [f64],
        element: ElementId,
    },
    Happened {
        happening: Happening,
        entity: Option<&'a Entity>,
        element: ElementId,
        server: Option<u32>,
    },
    /// A unit was in one state from then until now.
    Spent(Span),
    Measured {
        entity: &'a Entity,
        measure: u32,
        value: f64,
    },
    Granted {
        resource: ElementId,
        wait: f64,
    },
    /// How many requests wait for a resource, or how many empty servers of a station wait for one.
    Short {
        element: ElementId,
        count: u32,
    },
    BlockBegan {
        source: ElementId,
        entities: u64,
    },
    ScheduleEnded {
        source: ElementId,
    },
    /// The run is over.
    Ended,
}

#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub element: ElementId,
    /// Counted from 1.
    pub server: u32,
    pub state: State,
    pub is_on_shift: bool,
    pub is_occupied: bool,
    pub since: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaving {
    Passed,
    Reneged,
    Scrapped,
    /// To another station that shares its queue.
    MovedOver,
    /// Into a load, an assembly, its original or its parts.
    Absorbed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fate {
    #[default]
    Completed,
    Lost,
    Scrapped,
    Consumed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Happening {
    SetupBegan,
    SetupEnded,
    WorkBegan,
    WorkEnded,
    Blocked,
    Interrupted,
    /// A resource was taken from it.
    Preempted,
    /// Its server was taken from it, and it is back in the queue.
    Displaced,
    Reinstated,
    /// Of a resource's unit.
    Taken,
    GivenBack,
    Failed,
    Repaired,
    ShiftBegan,
    ShiftEnded,
}
