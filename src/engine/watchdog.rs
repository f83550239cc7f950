//! Noticing, now and then, that a run is getting nowhere.

use super::{Engine, Observer, Outcome};
use crate::text;

const EVENTS_BETWEEN_LOOKS: u32 = 1 << 16;
const MOST_FRUITLESS_EVENTS: u64 = 50_000_000;

pub struct Watchdog {
    countdown: i32,
    events: u64,
    /// Steps within instants.
    steps: u64,
    /// The clock, and the turnover of entities, each with the count of events when it last changed.
    clock: (f64, u64),
    turnover: (u64, u64),
    last_search: u64,
    was_stopped: bool,
}

impl Default for Watchdog {
    fn default() -> Self {
        Self {
            countdown: EVENTS_BETWEEN_LOOKS as i32,
            events: 0,
            steps: 0,
            clock: (0.0, 0),
            turnover: (0, 0),
            last_search: 0,
            was_stopped: false,
        }
    }
}

impl Watchdog {
    /// Counts an event, and says whether it is still too soon to look around.
    #[inline(always)]
    pub fn is_at_ease(&mut self) -> bool {
        self.countdown -= 1;
        self.countdown >= 0
    }

    fn events_since_change<T: PartialEq>(events: u64, seen: &mut (T, u64), now: T) -> u64 {
        if seen.0 != now {
            *seen = (now, events);
        }
        events - seen.1
    }
}

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    /// Counts a step within an instant, of which there could be no end.
    #[inline(always)]
    pub(super) fn count_step(&mut self) -> Outcome {
        self.watchdog.steps += 1;
        if self.watchdog.steps.is_multiple_of(EVENTS_BETWEEN_LOOKS.into()) {
            self.check_clock()
        } else {
            Ok(())
        }
    }

    #[cold]
    fn check_clock(&mut self) -> Outcome {
        let watchdog = &mut self.watchdog;
        // A crowd that moves at one instant takes several steps for each entity.
        let allowed = MOST_FRUITLESS_EVENTS.max(10 * self.entities.alive() as u64);
        if Watchdog::events_since_change(
            watchdog.events + watchdog.steps,
            &mut watchdog.clock,
            self.now,
        ) < allowed
        {
            return Ok(());
        }
        let place = self.largest_crowd();
        Err(self.fault(format!(
            "the clock has not moved in 50 million events{place}; look for a loop of zero-time \
             steps, or arrivals with no gap"
        )))
    }

    /// Between instants. False if `watch` or the observer wants no more.
    #[cold]
    pub(super) fn look_around(&mut self, watch: &mut dyn FnMut(f64) -> bool) -> Outcome<bool> {
        self.watchdog.countdown = EVENTS_BETWEEN_LOOKS as i32;
        self.watchdog.events += u64::from(EVENTS_BETWEEN_LOOKS);
        self.check_clock()?;
        let Watchdog { events, last_search, .. } = self.watchdog;
        let size = (self.entities.alive() + self.units.len() + self.model.flows.len()) as u64;
        // Seldom enough that searching stays a small share of the work.
        if events - last_search > 50 * size {
            self.watchdog.last_search = events;
            self.check_progress()?;
        }
        let stalled_for = Watchdog::events_since_change(
            events,
            &mut self.watchdog.turnover,
            self.entities.turnover(),
        );
        if self.model.run.until.is_none() && stalled_for > MOST_FRUITLESS_EVENTS + 1000 * size {
            let crowds: String =
                self.crowds().take(10).map(|crowd| format!(" ({crowd})")).collect();
            return Err(self.fault(format!(
                "no entity has come or gone in 50 million events, so the run may never \
                 end{crowds}; look for rosters that never overlap, work that always restarts, or a \
                 loop with no way out, or set `until`"
            )));
        }
        self.watchdog.was_stopped = !(watch(self.now) && self.observer.goes_on(self.now));
        Ok(!self.watchdog.was_stopped)
    }

    /// Whether the run was ended early.
    pub fn was_stopped(&self) -> bool {
        self.watchdog.was_stopped
    }

    /// Fails if part of the model is deadlocked, or if a run that must empty never can.
    fn check_progress(&mut self) -> Outcome {
        if self.entities.alive() == 0 {
            return Ok(());
        }
        if self.model.may_deadlock {
            self.find_deadlock()?;
        }
        if self.model.run.until.is_none() && self.is_stuck() {
            return Err(self.stuck());
        }
        Ok(())
    }

    /// The last check of a run that has been advanced to its end.
    pub fn check_end(&mut self) -> Outcome {
        self.check_progress()?;
        if self.model.run.until.is_none() && (self.entities.alive() > 0 || self.open_sources > 0) {
            return Err(self.stuck());
        }
        Ok(())
    }

    fn stuck(&self) -> Box<super::Fault> {
        let mut crowds = self.crowds().take(10).collect::<Vec<_>>();
        let open = self
            .model
            .sources()
            .filter(|&(id, _)| !self.sources[id].has_ended)
            .map(|(id, _)| &self.model.element(id).name);
        crowds.extend(
            (self.open_sources > 0)
                .then(|| format!("more are to come from {}", text::list(open, "and"))),
        );
        self.fault(format!(
            "entities remain that can never move: {}; look for a batch that cannot fill or a \
             roster that has ended, or set `until`",
            crowds.join(", ")
        ))
    }

    /// In brackets after a space, or empty.
    pub(super) fn largest_crowd(&self) -> String {
        self.crowds().next().map_or(String::new(), |crowd| format!(" ({crowd})"))
    }

    /// Such as "12 at station `drill`", the largest first.
    fn crowds(&self) -> impl Iterator<Item = String> {
        let mut crowds: Vec<_> =
            (0..).zip(self.nodes.iter()).filter(|(_, node)| node.inside > 0).collect();
        crowds.sort_by_key(|(_, node)| std::cmp::Reverse(node.inside));
        crowds
            .into_iter()
            .map(|(id, node)| format!("{} at {}", node.inside, self.model.describe(id)))
    }
}
