//! Listing what is asked for in a contest, in the order in which it is heard.

use super::asking::Ask;
use super::choice::{Start, Waiter};
use super::effort::EffortId;
use super::ranked::ordered;
use super::{Engine, Observer, Outcome, Standing};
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

impl Standing<'_> {
    #[inline(never)]
    fn list_stalled(&mut self) {
        for Ask { priority, since, turn, effort } in self.asking.heads().map(|head| head.ask) {
            self.requests.push(Request {
                priority,
                since,
                ticket: turn,
                asker: Asker::Effort(effort),
            });
        }
        // Among themselves they go in the order of asking, and ahead of any start that has waited as long.
        self.requests.sort_unstable_by_key(|request| request.ticket);
        self.requests.iter_mut().for_each(|request| request.ticket = 0);
    }
}

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    /// Lists the contest's requests anew, and says whether there are any.
    #[inline(always)]
    pub(super) fn list_requests(&mut self, contest: u32) -> Outcome<bool> {
        let standing = &mut self.contests[contest];
        standing.requests.clear();
        standing.held_back.clear();
        if !standing.asking.is_empty() {
            standing.list_stalled();
        }
        for place in 0..standing.eager.len() {
            self.list_requests_of(contest, self.contests[contest].eager[place])?;
        }
        let requests = &mut self.contests[contest].requests;
        if !requests.is_sorted_by_key(Request::rank) {
            requests.sort_by_key(Request::rank);
        }
        Ok(!requests.is_empty())
    }

    #[inline(always)]
    fn list_requests_of(&mut self, contest: u32, station: ElementId) -> Outcome {
        let node = &mut self.nodes[station];
        if node.has_one_head
            && !node.is_fed
            && let Some(&server) = node.idle.front()
        {
            if let Some(entry) = node.queue.first(0, &self.entities) {
                let start = Start::from_queue(station, server, entry, &self.entities);
                let request = self.request_for(start);
                self.contests[contest].requests.push(request);
            }
        } else if (node.is_task || self.contests[contest].must_watch(node))
            && self.list_starts(station)?
        {
            self.rank_starts(contest);
        }
        Ok(())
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
    fn rank_starts(&mut self, contest: u32) {
        let mut before = (0, 0, 0);
        for index in 0..self.agenda.starts.len() {
            let mut request = self.request_for(self.agenda.starts[index]);
            // Whoever the station's order puts later may not overtake by having waited longer.
            if (request.priority, request.since) <= (before.0, before.1) {
                (_, request.since, request.ticket) = before;
            }
            before = request.rank();
            self.contests[contest].requests.push(request);
        }
    }
}
