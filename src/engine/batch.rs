//! What a batch takes: the longest of its members' times, and the needs of them all.

use super::choice::{Start, Waiter};
use super::claims::Reach;
use super::effort::EffortId;
use super::entity::EntityId;
use super::queue::{DISPLACED, Entry};
use super::unit::UnitId;
use super::{Engine, Observer, Outcome};
use crate::model::{Need, borrowed, cover};

/// What some entities ask for together.
#[derive(Default)]
pub struct Pooled {
    /// Those that are held come first.
    pub needs: Vec<Need>,
    /// For each need that is held, those among whom its units are shared equally.
    pub holders: Vec<Vec<EntityId>>,
}

impl<O: Observer, const PLAIN: bool> Engine<'_, O, PLAIN> {
    /// Members that have the same `time` key share its draws.
    #[inline(never)]
    pub(super) fn time_of_batch(&mut self, server: UnitId) -> Outcome<f64> {
        let mut longest = 0.0_f64;
        self.draws.begin_batch();
        for index in 0..=self.units[server].job.riders.len() {
            let member = self.units[server].job.member(index);
            let visit = self.model.visit(self.entities[member].visit);
            self.draws.next_member();
            longest = longest.max(self.service_time_by(member, visit, Self::time_in_batch)?);
        }
        Ok(longest)
    }

    /// What a job's work borrows. One unit of a resource serves all the members who need one.
    pub(super) fn borrowed_by(&self, members: impl Iterator<Item = EntityId>) -> Vec<Need> {
        let mut needs = Vec::new();
        for member in members {
            cover(&mut needs, borrowed(&self.model.visit(self.entities[member].visit).needs));
        }
        needs
    }

    /// What must be taken with the server: each member's units to hold, and the first stage's needs.
    fn pool(&self, members: &[EntityId], sets_up: bool) -> Pooled {
        let visit_of = |member: EntityId| self.model.visit(self.entities[member].visit);
        let mut holds = Vec::new();
        for &member in members {
            let held = visit_of(member).needs.iter().filter(|need| need.is_held);
            holds.extend(held.map(|need| (need, member)));
        }
        holds.sort_by_key(|hold| hold.0);
        let mut pooled = Pooled::default();
        // Those who have a choice may each get something else.
        for alike in holds.chunk_by(|one, other| one.0 == other.0 && one.0.options.len() == 1) {
            pooled.needs.push(alike[0].0.times(alike.len() as u32));
            pooled.holders.push(alike.iter().map(|hold| hold.1).collect());
        }
        pooled.needs.extend(match &visit_of(members[0]).setup {
            Some(setup) if sets_up => setup.needs.clone(),
            _ => self.borrowed_by(members.iter().copied()),
        });
        pooled
    }

    /// The leader's entry, if this start is of a batch whose needs are more than its leader's.
    #[inline(always)]
    pub(super) fn pooling_leader(&self, start: Start) -> Option<Entry> {
        match start.from {
            Waiter::Queue(entry) if self.nodes[start.station].pools_needs => Some(entry),
            _ => None,
        }
    }

    /// What the smallest batch that could start needs.
    #[inline(never)]
    pub(super) fn needs_of_batch(&self, start: Start, leader: Entry, sets_up: bool) -> Vec<Need> {
        let setup = self.model.visit(start.visit).setup.as_ref().filter(|_| sets_up);
        match (&self.nodes[start.station].queue.groups, setup) {
            (Some(groups), _) if leader.rank != DISPLACED => {
                let (members, fewest) = groups.batch_of(start.entity, &self.entities);
                self.pool(&members.take(fewest).collect::<Vec<_>>(), sets_up).needs
            }
            (_, Some(setup)) => setup.needs.clone(),
            (_, None) => self.borrowed_by(self.displaced[&start.entity].entities()),
        }
    }

    /// Starts as many of a group as there are free units for, which is at least the smallest batch.
    #[inline(never)]
    pub(super) fn start_batch(&mut self, contest: u32, start: Start, leader: Entry) -> Outcome {
        let sets_up = self.change_over(start.entity, start.visit, start.server)?.is_some();
        let groups = self.nodes[start.station].queue.groups.as_ref().expect("it has batches");
        let (members, fewest) = groups.batch_of(start.entity, &self.entities);
        let members: Vec<_> = members.collect();
        let mut claim_for = |size: usize| {
            let pooled = self.pool(&members[..size], sets_up);
            self.can_meet(contest, Reach::FREE_UNITS, &pooled.needs).then_some(pooled)
        };
        let larger: Vec<_> = (fewest + 1..=members.len()).collect();
        let size = fewest + larger.partition_point(|&size| claim_for(size).is_some());
        let pooled = claim_for(size).expect("the request for the smallest batch was met");

        self.report_grants(self.had_server_since(start));
        let server = self.take_server(start.station, start.entity);
        self.board(server, self.model.visit(start.visit).lane, leader, size as u32);
        self.lend_among(EffortId::Job(server), start.entity, &pooled.needs, &pooled.holders);
        self.set_up_or_go_on(server, start.visit)
    }
}
