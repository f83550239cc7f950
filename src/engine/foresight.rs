//! The grants that a contest is about to make, worked out without making any.

use std::borrow::Cow;

use super::choice::{Start, Waiter};
use super::claims::Reach;
use super::entity::EntityId;
use super::queue::{DISPLACED, Entry};
use super::ranked::ordered;
use super::requests::{Asker, Request};
use super::unit::UnitId;
use super::{Engine, NONE, Observer};
use crate::model::{Claim, ElementId, Need, Station, VisitId, assign, each_shortfall};

#[derive(Default)]
pub struct Grants {
    /// The units that each resource gives out, and the jobs that each station starts.
    counts: Vec<(ElementId, u32)>,
    /// The resources that a request is short of.
    held_back: Vec<ElementId>,
}

impl Grants {
    pub fn taken(&self, resource: ElementId) -> u32 {
        self.counts.iter().find(|count| count.0 == resource).map_or(0, |count| count.1)
    }

    pub fn starts_at(&self, station: ElementId) -> u32 {
        self.taken(station)
    }

    fn count(&mut self, element: ElementId, more: u32) {
        match self.counts.iter_mut().find(|count| count.0 == element) {
            Some(count) => count.1 += more,
            None => self.counts.push((element, more)),
        }
    }

    /// Sets units aside for a request, or else holds back later ones, and says whether it was met.
    pub fn try_to_meet<O: Observer, const PLAIN: bool>(
        &mut self,
        engine: &Engine<O, PLAIN>,
        reach: Reach,
        needs: &[Need],
    ) -> bool {
        let left = |reach, resource| {
            engine.within_reach(reach, resource, u32::MAX).saturating_sub(self.taken(resource))
        };
        let mut claims = Vec::new();
        let is_met = [Reach::FREE_UNITS, reach].into_iter().any(|reach| {
            let open = |id| if self.held_back.contains(&id) { 0 } else { left(reach, id) };
            assign(needs, &open, &mut claims)
        });
        if is_met {
            claims.iter().for_each(|claim| self.count(claim.resource, claim.units));
        } else {
            let is_left = |claim: Claim| left(reach, claim.resource) >= claim.units;
            each_shortfall(needs, is_left, |claim| claims.push(claim));
            let short = claims.into_iter().filter(|&claim| engine.could_ever_meet(claim));
            self.held_back.extend(short.map(|claim| claim.resource));
        }
        is_met
    }
}

/// Requests that are heard in turn: those of a lane, or of stalled efforts that want the same.
struct Line<'e, 'm> {
    /// Those that have been looked at and not granted.
    seen: Vec<Request<'m>>,
    rest: Box<dyn Iterator<Item = Request<'m>> + 'e>,
}

impl<'e, 'm> Line<'e, 'm> {
    fn of(rest: impl Iterator<Item = Request<'m>> + 'e) -> Self {
        Self { seen: Vec::new(), rest: Box::new(rest) }
    }

    fn get(&mut self, place: usize) -> Option<Request<'m>> {
        if place == self.seen.len() {
            self.seen.push(self.rest.next()?);
        }
        Some(self.seen[place])
    }
}

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    /// For the contest that an element is in. It leaves out saturated sources, and servers that are pre-empted.
    pub(super) fn foresee_grants(&self, element: ElementId) -> Grants {
        let (mut grants, mut heads) = (Grants::default(), Vec::new());
        let mut lines = self.lines_of_requests(element);
        loop {
            self.list_heads(&mut lines, &grants, &mut heads);
            grants.held_back.clear();
            let granted = heads.drain(..).find(|(request, ..)| {
                let reach = Reach { priority: request.priority, displaces: NONE };
                grants.try_to_meet(self, reach, &self.foresee_needs(request.asker))
            });
            let Some((request, line, place)) = granted else { return grants };
            lines[line].seen.remove(place);
            if let Asker::Start(start) = request.asker {
                grants.count(start.station, 1);
            }
        }
    }

    fn lines_of_requests(&self, element: ElementId) -> Vec<Line<'_, 'm>> {
        let Some(contest) = self.model.element(element).contest else { return Vec::new() };
        let asking = self.contests[contest].asking.lines();
        let mut lines: Vec<_> = asking.map(|asks| Line::of(asks.map(Request::stalled))).collect();
        let mut resuming: Vec<_> = self.agenda.resumptions.iter().copied().collect();
        resuming.sort_unstable();
        resuming.dedup();
        for id in resuming.into_iter().filter(|&id| self.contest_of(id) == Some(contest)) {
            if self.could_resume(id) && self.effort(id).asked.is_none() {
                let ask = self.ask_of(id, u64::MAX);
                lines.push(Line::of([Request::stalled(ask)].into_iter()));
            }
        }
        for (id, station) in self.rivals(element) {
            let Some(server) = self.nth_server(id, 0) else { continue };
            for lane in 0..station.lanes.len() as u32 {
                if self.nodes[id].queue.jobs_in(lane) > 0 {
                    lines.push(self.line_of_lane(id, station, lane, server));
                }
            }
        }
        lines
    }

    fn line_of_lane(
        &self,
        id: ElementId,
        station: &Station,
        lane: u32,
        server: UnitId,
    ) -> Line<'_, 'm> {
        let request =
            move |entry| self.request_for(Start::from_queue(id, server, entry, &self.entities));
        let entries = self.nodes[id].queue.starters(lane, &self.entities);
        let Some(rank) = station.order.rank_at_each_choice().filter(|_| station.batch.is_none())
        else {
            return Line::of(entries.map(request));
        };
        let reranked = |entry: Entry| match self.foresee_rank(rank, entry, server) {
            Some(rank) if entry.rank != DISPLACED => Entry { rank: ordered(rank), ..entry },
            _ => entry,
        };
        let mut entries: Vec<_> = entries.map(reranked).collect();
        entries.sort_unstable();
        Line::of(entries.into_iter().map(request))
    }

    /// The requests that would be heard next, the best first, each with its line and its place there.
    fn list_heads(
        &self,
        lines: &mut [Line<'_, 'm>],
        grants: &Grants,
        heads: &mut Vec<(Request<'m>, usize, usize)>,
    ) {
        for (index, line) in lines.iter_mut().enumerate() {
            let Some(head) = line.get(0) else { continue };
            let Asker::Start(Start { station, visit, .. }) = head.asker else {
                heads.push((head, index, 0));
                continue;
            };
            let Some(server) = self.nth_server(station, grants.starts_at(station)) else {
                continue;
            };
            let mut on_server = |place| {
                let mut request = line.get(place)?;
                let Asker::Start(start) = &mut request.asker else { return None };
                start.server = server;
                Some((self.will_set_up(start.entity, start.visit, server), (request, index, place)))
            };
            let Some((sets_up, first)) = on_server(0) else { continue };
            heads.push(first);
            if self.model.element(station).kind.station().is_some_and(|it| it.sorts_by_setup)
                && !self.are_known_alike(station, self.model.visit(visit).lane, server, sets_up)
            {
                let unlike = (1..).map_while(on_server).find(|other| other.0 != sets_up);
                heads.extend(unlike.map(|other| other.1));
            }
        }
        let place_in_queue = |request: &Request| match request.asker {
            Asker::Start(Start { station, from: Waiter::Queue(entry), .. }) => {
                Some((station, entry))
            }
            _ => None,
        };
        heads.sort_by_key(|head| place_in_queue(&head.0));
        for index in 1..heads.len() {
            let (before, request) = (heads[index - 1].0, &mut heads[index].0);
            if place_in_queue(&before).zip(place_in_queue(request)).is_some_and(|(a, b)| a.0 == b.0)
            {
                request.stay_behind(&before);
            }
        }
        heads.sort_by_key(|head| head.0.rank());
    }

    fn foresee_needs(&self, asker: Asker) -> Cow<'m, [Need]> {
        match asker {
            Asker::Effort(effort) => self.needs_of(effort),
            Asker::Start(start) => self
                .needs_to_start(start, self.will_set_up(start.entity, start.visit, start.server)),
        }
    }

    pub(super) fn will_set_up(&self, entity: EntityId, visit: VisitId, server: UnitId) -> bool {
        self.foresee_change(entity, visit, server).is_none_or(|time| time.is_some())
    }

    /// The server that would take a station's next job after `starts` others. A task's are all alike.
    pub(super) fn nth_server(&self, station: ElementId, starts: u32) -> Option<UnitId> {
        let node = &self.nodes[station];
        if node.is_task { Some(NONE) } else { node.idle.iter().nth(starts as usize).copied() }
    }
}
