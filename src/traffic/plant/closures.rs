//! The hours that stages lose because others are closed.

use std::collections::BTreeMap;

use super::{Line, Plant, Stage, ratio};
use crate::model::{ElementId, Model};
use crate::traffic::hours::open_share;

/// The time in which a stage cannot work.
#[derive(Clone, Copy)]
struct Closure {
    share: f64,
    /// How long a spell that is under way has yet to go.
    left: f64,
    cause: Cause,
}

#[derive(Clone, Copy, PartialEq)]
enum Cause {
    Own,
    Blocked,
    Starved,
    /// All the units of this resource are held at the closed stage.
    Held(usize),
}

struct Closures<'a> {
    stages: &'a [Stage],
    of: BTreeMap<usize, Closure>,
}

impl Stage {
    /// Has it work only in this share of the time, and returns the share of its own hours that is.
    fn keep_hours(&mut self, hours: f64) -> f64 {
        let service = &mut self.service;
        let kept = Some(ratio(hours, 1.0 - service.closure[0])).filter(|&kept| kept > 0.0);
        let kept = kept.unwrap_or(1.0).min(1.0);
        (service.load, service.available) = (service.load / kept, service.available * kept);
        kept
    }
}

impl Closures<'_> {
    /// A stage stops too, once it has served so many entities after another has closed.
    fn hand_on(&mut self, from: usize, to: usize, entities: f64, cause: Cause) {
        let (Closure { share, left, .. }, service) = (self.of[&from], &self.stages[to].service);
        let working = entities * service.job / service.units / service.batch[1];
        let stopped = ratio(2.0 * left - working, 2.0 * left).max(0.0);
        if self.stages[to].serves() && share * stopped > self.of[&to].share {
            self.of.insert(to, Closure { share: share * stopped, left: left * stopped, cause });
        }
    }

    /// Among stages that have a limited population between them, of which each sees about half.
    fn hand_round(&mut self, members: &[usize], population: f64, cause: Cause) {
        let closed = |id: &&usize| self.stages[**id].service.closure[0].to_bits();
        if let Some(&from) = members.iter().max_by_key(closed).filter(|_| population.is_finite()) {
            members.iter().for_each(|&to| self.hand_on(from, to, population / 2.0, cause));
        }
    }
}

impl Plant {
    fn closures(&self, line: &Line) -> BTreeMap<usize, Closure> {
        let own = |&id: &usize| {
            let [share, left] = self.stages[id].service.closure;
            (id, Closure { share, left, cause: Cause::Own })
        };
        let mut closures =
            Closures { stages: &self.stages, of: line.stages.iter().map(own).collect() };
        closures.hand_round(&line.stages, line.supply.population(), Cause::Starved);
        let mut areas = BTreeMap::<_, Vec<_>>::new();
        for &id in &line.stages {
            let held = self.stages[id].uses.iter().filter(|usage| usage.is_held());
            held.for_each(|usage| areas.entry(usage.resource).or_default().push(id));
        }
        for (resource, area) in areas {
            closures.hand_round(&area, self.stages[resource].service.units, Cause::Held(resource));
        }
        let back_and_forth = line.stages.iter().rev().chain(&line.stages);
        for &id in back_and_forth.filter(|&&id| self.stages[id].serves()) {
            for link in self.stages[id].links.iter().filter(|link| link.of_sender > 0.0) {
                let receiver = &self.stages[link.to];
                let Some(places) = receiver.service.places else { continue };
                let between = places + receiver.inflow * receiver.time;
                closures.hand_on(link.to, id, between / link.of_sender, Cause::Blocked);
                closures.hand_on(id, link.to, between / link.of_receiver, Cause::Starved);
            }
        }
        closures.of
    }

    /// Makes each load a share of the hours that are left, and notes where entities come to a
    /// stage that is closed.
    pub(super) fn share_hours(&mut self, model: &Model, line: &Line) {
        if line.stages.iter().all(|&id| self.stages[id].service.closure[0] == 0.0) {
            return;
        }
        let closures = self.closures(line);
        let (mut supplied, mut of_users) = (BTreeMap::<_, f64>::new(), BTreeMap::<_, f64>::new());
        for &id in &line.stages {
            let (stage, Closure { share, left, cause }) = (&mut self.stages[id], closures[&id]);
            let (hours, kept) = (1.0 - share, stage.keep_hours(1.0 - share));
            stage.service.held_by_closures[0] += (1.0 - kept) * f64::from(cause == Cause::Blocked);
            for usage in &mut stage.uses {
                usage.exposure = ratio(usage.exposure, kept);
                if cause == Cause::Held(usage.resource) {
                    usage.hours_lost = 1.0 - kept;
                    stage.service.held_by_closures[1] +=
                        (1.0 - kept) * f64::from(usage.coupling > 0.0);
                }
                *of_users.entry(usage.resource).or_insert(1.0) -= usage.of_resource * share;
            }
            let coming = match model.element(id as ElementId).kind.source() {
                Some(source) => open_share(model, &source.calendar),
                None => supplied.get(&id).copied().unwrap_or(1.0),
            };
            stage.supplied = ratio(coming, hours).min(1.0);
            let shut_out = (coming - hours).max(0.0);
            stage.service.closure = [shut_out, left * ratio(shut_out, share)];
            for link in &stage.links {
                let onward = supplied.entry(link.to).or_default();
                *onward = onward.max(hours.min(coming));
            }
        }
        of_users.into_iter().for_each(|(id, hours)| _ = self.stages[id].keep_hours(hours));
    }
}
