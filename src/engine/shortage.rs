//! Telling the observer how many wait for each resource, and how many servers wait with them.

use super::{Engine, Event, Observer};
use crate::model::ElementId;

/// A resource's waiting requests, or a station's empty servers that wait for a resource.
#[derive(Default)]
pub struct Shortage {
    reported: u32,
    /// So far, while they are being counted.
    counted: u32,
}

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    /// For a contest in which no more can be granted.
    #[inline(always)]
    pub(super) fn report_shortages(&mut self, contest: u32) {
        let mut still_eager = 0;
        for place in 0..self.contests[contest].eager.len() {
            let standing = &mut self.contests[contest];
            let station = standing.eager[place];
            let node = &mut self.nodes[station];
            if standing.must_watch(node) {
                standing.eager[still_eager] = station;
                still_eager += 1;
                self.count_waiting_jobs(station);
            } else {
                node.is_eager = false;
                self.report_shortage(station, 0);
            }
        }
        self.contests[contest].eager.truncate(still_eager);
        let is_short = still_eager > 0 || !self.contests[contest].asking.is_empty();
        if std::mem::replace(&mut self.contests[contest].was_short, is_short) || is_short {
            self.report_requests(contest);
        }
    }

    /// Counts the jobs that have a server against each resource that they name.
    #[inline(always)]
    fn count_waiting_jobs(&mut self, id: ElementId) {
        let model = self.model;
        let Some(station) = model.element(id).kind.station() else { return };
        let (mut servers, mut waiting) = (self.nodes[id].servers_to_offer(), 0);
        for (lane, &visit) in (0..).zip(&station.lanes) {
            let jobs = self.nodes[id].claim_servers(lane, &mut servers);
            waiting += jobs;
            for &resource in &model.visit(visit).resources {
                self.node(resource).shortage.counted += jobs;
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
    fn report_requests(&mut self, contest: u32) {
        let standing = &self.contests[contest];
        let (resources, has_asks) = (&standing.contest.resources, !standing.asking.is_empty());
        for &resource in resources {
            let asks = if has_asks { self.asks_for(resource, contest) } else { 0 };
            let jobs = std::mem::take(&mut self.node(resource).shortage.counted);
            self.report_shortage(resource, asks + jobs);
        }
    }

    #[inline(always)]
    fn report_shortage(&mut self, element: ElementId, count: u32) {
        if std::mem::replace(&mut self.node(element).shortage.reported, count) != count {
            self.observer.observe(self.now, Event::Short { element, count });
        }
    }
}
