//! Listing what is asked for in a contest, in the order in which it is heard.

use super::asking::Ask;
use super::choice::{Start, Waiter};
use super::effort::EffortId;
use super::ranked::ordered;
use super::{Engine, Observer, Outcome};
use crate::model::ElementId;

#[derive(Clone, Copy)]
pub struct Request {
    pub priority: u64,
    /// The bits of the time since when it has waited; the most, for an entity that is not made yet.
    since: u64,
    /// Settles ties: the lower entity number, or for a saturated source the longest idle server.
    ticket: u64,
    pub asker: Asker,
}

#[derive(Clone, Copy)]
pub enum Asker {
    Effort(EffortId),
    Start(Start),
}

impl Request {
    #[inline(always)]
    fn rank(&self) -> (u64, u64, u64) {
        (self.priority, self.since, self.ticket)
    }

    pub fn goes_before(&self, priority: f64, since: f64) -> bool {
        (self.priority, self.since) < (ordered(priority), since.to_bits())
    }
}

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    /// Puts the contest's requests on the agenda, the best first, and says whether there are any.
    #[inline(always)]
    pub(super) fn list_requests(&mut self, contest: u32) -> Outcome<bool> {
        let standing = &mut self.contests[contest];
        self.agenda.requests.clear();
        standing.held_back.clear();
        if !standing.asking.is_empty() {
            self.list_stalled(contest);
        }
        for group in 0..self.contests[contest].groups() {
            for station in self.contests[contest].eager_in(group) {
                self.list_requests_of(station)?;
            }
        }
        let requests = &mut self.agenda.requests;
        if !requests.is_sorted_by_key(Request::rank) {
            requests.sort_by_key(Request::rank);
        }
        Ok(!requests.is_empty())
    }

    #[inline(always)]
    fn list_requests_of(&mut self, station: ElementId) -> Outcome {
        let node = &mut self.nodes[station];
        if node.has_one_head
            && !node.is_fed
            && let Some(&server) = node.idle.front()
        {
            if let Some(entry) = node.queue.first(0, &self.entities) {
                let start = Start::from_queue(station, server, entry, &self.entities);
                self.agenda.requests.push(self.request_for(start));
            }
        } else if self.list_starts(station)? {
            self.rank_starts();
        }
        Ok(())
    }

    #[inline(never)]
    fn list_stalled(&mut self, contest: u32) {
        let requests = &mut self.agenda.requests;
        for Ask { priority, since, turn, effort } in
            self.contests[contest].asking.heads().map(|head| head.ask)
        {
            requests.push(Request { priority, since, ticket: turn, asker: Asker::Effort(effort) });
        }
        // Among themselves they go in the order of asking, and ahead of any start that has waited as long.
        requests.sort_unstable_by_key(|request| request.ticket);
        requests.iter_mut().for_each(|request| request.ticket = 0);
    }

    #[inline(always)]
    fn request_for(&self, start: Start) -> Request {
        let (priority, since, ticket) = match start.from {
            Waiter::Queue(entry) => (entry.priority, entry.joined, entry.number),
            Waiter::Source(_) => (
                ordered(self.entities.priority.get(start.entity)),
                u64::MAX,
                self.units[start.server].ticket,
            ),
        };
        Request { priority, since, ticket, asker: Asker::Start(start) }
    }

    /// Makes requests of one station's starts.
    #[inline(always)]
    fn rank_starts(&mut self) {
        let mut before = (0, 0, 0);
        for index in 0..self.agenda.starts.len() {
            let mut request = self.request_for(self.agenda.starts[index]);
            // Whoever the station's order puts later may not overtake by having waited longer.
            if (request.priority, request.since) <= (before.0, before.1) {
                (_, request.since, request.ticket) = before;
            }
            before = request.rank();
            self.agenda.requests.push(request);
        }
    }
}
