//! Telling the observer how many wait for each resource, and how many servers wait with them.

use super::{Engine, Event, Observer};
use crate::model::ElementId;

/// A resource's waiting requests, or a station's empty servers that wait for a resource.
#[derive(Default)]
pub struct Shortage {
    reported: u32,
    /// The jobs in all queues that have a server, and name this resource.
    jobs: u32,
}

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    /// For a contest in which no more can be granted.
    #[inline(always)]
    pub(super) fn report_shortages(&mut self, contest: u32) {
        self.count_at_unsettled(contest);
        let standing = &mut self.contests[contest];
        let has_asks = !standing.asking.is_empty();
        if std::mem::replace(&mut standing.had_asks, has_asks) || has_asks {
            self.agenda.recounted.clear();
            for &resource in &standing.contest.resources {
                let asks = self.asks_for(resource, contest);
                self.report_shortage(resource, asks + self.nodes[resource].shortage.jobs);
            }
        }
        while let Some(resource) = self.agenda.recounted.pop() {
            self.report_shortage(resource, self.nodes[resource].shortage.jobs);
        }
    }

    /// Only those whose requests have yet to be listed stay unsettled.
    #[inline(always)]
    fn count_at_unsettled(&mut self, contest: u32) {
        let mut kept = 0;
        for place in 0..self.contests[contest].unsettled.len() {
            let standing = &mut self.contests[contest];
            let station = standing.unsettled[place];
            let node = &mut self.nodes[station];
            if !node.rival.is_listed && (node.rival.has_requests || standing.may_ask(node)) {
                standing.unsettled[kept] = station;
                kept += 1;
            } else {
                node.rival.is_unsettled = false;
            }
            let is_counted =
                std::mem::replace(&mut node.rival.is_counted, node.has_stable_requests);
            // Most have just started all that they could, and were not waiting before.
            let may_wait = node.is_task || !node.idle.is_empty() && node.has_work();
            if !is_counted && (may_wait || node.shortage.reported > 0) {
                // Listing does this too, but may have been put off.
                self.keep_a_unit_idle(station);
                self.count_waiting_jobs(station);
            }
        }
        self.contests[contest].unsettled.truncate(kept);
    }

    /// Counts a station's jobs that have a server against each resource that they name.
    #[inline(always)]
    fn count_waiting_jobs(&mut self, id: ElementId) {
        let model = self.model;
        let Some(station) = model.element(id).kind.station() else { return };
        let (mut servers, mut waiting) = (self.nodes[id].servers_to_offer(), 0);
        for (lane, &visit) in (0..).zip(&station.lanes) {
            let node = &mut self.nodes[id];
            let jobs = node.claim_servers(lane, &mut servers);
            waiting += jobs;
            let before = std::mem::replace(&mut node.queue.lane(lane).counted, jobs);
            for &resource in model.visit(visit).resources.iter().filter(|_| jobs != before) {
                let shortage = &mut self.nodes[resource].shortage;
                shortage.jobs = shortage.jobs - before + jobs;
                self.agenda.recounted.push(resource);
            }
        }
        if self.node(id).is_fed && self.first_offer(id).is_some() {
            waiting = self.node(id).idle.len() as u32;
        }
        if !station.is_task {
            self.report_shortage(id, waiting);
        }
    }

    #[inline(always)]
    fn report_shortage(&mut self, element: ElementId, count: u32) {
        if std::mem::replace(&mut self.node(element).shortage.reported, count) != count {
            self.observer.observe(self.now, Event::Short { element, count });
        }
    }
}
