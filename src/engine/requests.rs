//! Listing what is asked for in a contest, in the order in which it is heard.

use super::asking::Ask;
use super::choice::{Start, Waiter};
use super::effort::EffortId;
use super::ranked::ordered;
use super::{Engine, Observer, Outcome, Standing};
use crate::model::{ElementId, Need};

/// In place of a station, for a stalled effort's request. It is before any, since sources come first.
const STALLED: ElementId = 0;

#[derive(Clone, Copy)]
pub struct Request<'m> {
    pub priority: u64,
    /// The bits of the time since when it has waited; the most, for an entity that is not made yet.
    since: u64,
    /// Settles ties: the lower entity number, or for a saturated source the longest idle server.
    ticket: u64,
    station: ElementId,
    /// A start's, once it has been heard.
    pub needs: Option<&'m [Need]>,
    pub asker: Asker,
}

#[derive(Clone, Copy)]
pub enum Asker {
    Effort(EffortId),
    Start(Start),
}

impl Request<'_> {
    #[inline(always)]
    pub fn rank(&self) -> (u64, u64, u64, ElementId) {
        (self.priority, self.since, self.ticket, self.station)
    }

    /// A stalled effort's. It goes ahead of any start that has waited as long.
    pub fn stalled(Ask { priority, since, effort, .. }: Ask) -> Self {
        let asker = Asker::Effort(effort);
        Self { priority, since, ticket: 0, station: STALLED, needs: None, asker }
    }

    /// Whoever a station's order puts later may not overtake by having waited longer.
    #[inline(always)]
    pub fn stay_behind(&mut self, before: &Self) {
        if (self.priority, self.since) <= (before.priority, before.since) {
            (self.since, self.ticket) = (before.since, before.ticket);
        }
    }

    pub fn goes_before(&self, priority: f64, since: f64) -> bool {
        (self.priority, self.since) < (ordered(priority), since.to_bits())
    }
}

/// Sorts requests of which the first `sorted` are in order.
#[inline(never)]
fn sort_in(requests: &mut [Request], sorted: usize) {
    if requests.len() > sorted + 4 {
        return requests.sort_by_key(Request::rank);
    }
    for last in sorted..requests.len() {
        let request = requests[last];
        let place = requests[..last].partition_point(|other| other.rank() <= request.rank());
        requests.copy_within(place..last, place + 1);
        requests[place] = request;
    }
}

impl Standing<'_> {
    #[inline(never)]
    fn list_stalled(&mut self) {
        let first = self.requests.len();
        for head in self.asking.heads() {
            self.requests.push(Request { ticket: head.ask.turn, ..Request::stalled(head.ask) });
        }
        // Among themselves they go in the order of asking.
        self.requests[first..].sort_unstable_by_key(|request| request.ticket);
        self.requests[first..].iter_mut().for_each(|request| request.ticket = 0);
    }
}

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    /// Brings the list of a contest's requests up to date, and says whether there are any.
    #[inline(always)]
    pub(super) fn list_requests(&mut self, contest: u32) -> Outcome<bool> {
        let standing = &mut self.contests[contest];
        standing.held_back.clear();
        standing.requests.retain(|request| {
            request.station != STALLED && self.nodes[request.station].rival.is_listed
        });
        let kept = standing.requests.len();
        if !standing.asking.is_empty() {
            standing.list_stalled();
        }
        for place in 0..standing.unsettled.len() {
            let standing = &self.contests[contest];
            let (station, listed) = (standing.unsettled[place], standing.requests.len());
            if !self.nodes[station].rival.is_listed {
                self.list_requests_of(contest, station)?;
                let node = &mut self.nodes[station];
                node.rival.has_requests = self.contests[contest].requests.len() > listed;
                node.rival.is_listed = node.has_lasting_requests();
            }
        }
        let requests = &mut self.contests[contest].requests;
        if !requests[kept.saturating_sub(1)..].is_sorted_by_key(Request::rank) {
            sort_in(requests, kept);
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
        } else if (node.is_task || self.contests[contest].may_ask(node))
            && self.list_starts(station)?
        {
            self.rank_starts(contest);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn request_for(&self, start: Start) -> Request<'m> {
        let (priority, since, ticket) = match start.from {
            Waiter::Queue(entry) => (entry.priority, entry.joined, entry.number),
            Waiter::Source(_) => (
                ordered(self.entities.priority.get(start.entity)),
                u64::MAX,
                self.units[start.server].ticket,
            ),
        };
        Request {
            priority,
            since,
            ticket,
            station: start.station,
            needs: None,
            asker: Asker::Start(start),
        }
    }

    /// Makes requests of one station's starts.
    #[inline(always)]
    fn rank_starts(&mut self, contest: u32) {
        for index in 0..self.agenda.starts.len() {
            let mut request = self.request_for(self.agenda.starts[index]);
            let requests = &mut self.contests[contest].requests;
            if let Some(before) = requests.last().filter(|_| index > 0) {
                request.stay_behind(before);
            }
            requests.push(request);
        }
    }
}
