//! How much is being asked of stations and resources, and what could be granted, without granting anything.

use super::asking::Head;
use super::entity::EntityId;
use super::ranked::ordered;
use super::{Engine, NONE, Observer};
use crate::model::{ElementId, Need, Station, VisitId};

/// The resources whose units are spoken for, with how many.
type Spoken = Vec<(ElementId, u32)>;

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    /// For each lane of a station, how many jobs have a server to go to, and a visit with the lane's needs.
    fn jobs_with_servers(
        &self,
        id: ElementId,
        station: &Station,
    ) -> impl Iterator<Item = (u32, VisitId)> {
        let node = &self.nodes[id];
        let mut servers = node.servers_to_offer();
        (0..).zip(&station.lanes).filter_map(move |(lane, &visit)| {
            let jobs = node.claim_servers(lane, &mut servers);
            (jobs > 0).then_some((jobs, visit))
        })
    }

    fn rivals(
        &self,
        id: ElementId,
    ) -> impl Iterator<Item = (ElementId, &'m Station)> + use<'m, O, PLAIN> {
        let model = self.model;
        let stations = model
            .element(id)
            .contest
            .into_iter()
            .flat_map(|contest| &model.contests[contest as usize].stations);
        stations.filter_map(|&id| Some((id, model.element(id).kind.station()?)))
    }

    /// The requests that name a resource and are not waiting for a server.
    pub(super) fn requests_for(&self, resource: ElementId) -> u32 {
        let Some(contest) = self.model.element(resource).contest else { return 0 };
        let jobs =
            self.rivals(resource).flat_map(|(id, station)| self.jobs_with_servers(id, station));
        let jobs = jobs.filter(|&(_, visit)| self.model.visit(visit).resources.contains(&resource));
        self.asks_for(resource, contest) + jobs.map(|(jobs, _)| jobs).sum::<u32>()
    }

    /// The stalled efforts that name a resource.
    pub(super) fn asks_for(&self, resource: ElementId, contest: u32) -> u32 {
        let lines = self.contests[contest].asking.heads();
        let names = |head: &Head| head.needs.iter().any(|need| need.names(resource));
        lines.filter(names).map(|head| head.length).sum()
    }

    /// Whether a station whose waiting places are full has room all the same, for one who could start at once.
    pub(super) fn station_has_room(
        &self,
        visit: VisitId,
        station: &Station,
        entity: EntityId,
    ) -> bool {
        let id = self.element_of(visit);
        let node = &self.nodes[id];
        let servers = if station.is_task {
            self.task_openings(visit)
        } else {
            let priority = ordered(self.entities.priority.get(entity));
            let worse = self.servers_to_preempt(id, priority).count() as u32;
            (node.idle.len() as u32).saturating_sub(node.queue.displaced) + worse
        };
        node.queue.waiting < node.places + servers
    }

    /// How many jobs a station is about to start, and how many entities those are.
    pub(super) fn about_to_start(&self, id: ElementId, station: &Station) -> (u32, u32) {
        let node = &self.nodes[id];
        let jobs = if station.competes {
            self.forecast_grants(id, &mut Vec::new())
        } else {
            let jobs =
                (0..station.lanes.len() as u32).map(|lane| node.queue.jobs_in(lane)).sum::<u32>();
            if station.is_task { jobs } else { jobs.min(node.idle.len() as u32) }
        };
        let most = station.batch.as_ref().map_or(1, |batch| batch.max);
        (jobs, jobs.saturating_mul(most).min(node.queue.waiting + node.queue.displaced))
    }

    /// Shares out the idle units among those who wait, and returns how many jobs `station` would start.
    pub(super) fn forecast_grants(&self, station: ElementId, spoken: &mut Spoken) -> u32 {
        let Some(contest) = self.model.element(station).contest else { return 0 };
        let resuming =
            self.agenda.resumptions.iter().filter(|&&effort| {
                self.could_resume(effort) && self.effort(effort).asked.is_none()
            });
        for head in self.contests[contest].asking.heads() {
            self.speak_for(head.length, head.needs, spoken);
        }
        for &effort in resuming {
            self.speak_for(1, self.needs_of(effort), spoken);
        }
        let mut starts = 0;
        for (id, rival) in self.rivals(station) {
            for (jobs, visit) in self.jobs_with_servers(id, rival) {
                let met = self.speak_for(jobs, &self.model.visit(visit).needs, spoken);
                starts += if id == station { met } else { 0 };
            }
        }
        starts
    }

    /// Sets aside units for as many of `jobs` like requests as they are enough for.
    fn speak_for(&self, jobs: u32, needs: &[Need], spoken: &mut Spoken) -> u32 {
        let enough_for = |need: &Need| {
            need.options
                .iter()
                .map(|claim| self.unspoken(claim.resource, spoken) / claim.units)
                .sum::<u32>()
        };
        let met = needs.iter().map(enough_for).fold(jobs, u32::min);
        for need in needs.iter().filter(|_| met > 0) {
            need.options.iter().fold(met, |unmet, claim| {
                let here = unmet.min(self.unspoken(claim.resource, spoken) / claim.units);
                spoken.push((claim.resource, here * claim.units));
                unmet - here
            });
        }
        met
    }

    fn unspoken(&self, resource: ElementId, spoken: &Spoken) -> u32 {
        let taken: u32 =
            spoken.iter().filter(|entry| entry.0 == resource).map(|entry| entry.1).sum();
        (self.nodes[resource].idle.len() as u32).saturating_sub(taken)
    }

    /// The idle units that nobody is about to take.
    pub(super) fn spare_units(&self, resource: ElementId) -> u32 {
        let mut spoken = Spoken::new();
        self.forecast_grants(resource, &mut spoken);
        self.unspoken(resource, &spoken)
    }

    /// A task's counterpart of empty servers: the jobs it is about to start, and one more if a newcomer could too.
    pub(super) fn task_openings(&self, visit: VisitId) -> u32 {
        let visit = self.model.visit(visit);
        let Some(contest) = self.model.element(visit.element).contest else { return NONE / 4 };
        let mut spoken = Spoken::new();
        let starts = self.forecast_grants(visit.element, &mut spoken);
        // Units that are being saved up for a larger request are not to be had.
        let saved = self.contests[contest].held_back.iter().filter(|_| starts == 0);
        let saved: Vec<_> = saved
            .filter(|(claim, _)| self.requests_for(claim.resource) > 0)
            .map(|(claim, _)| (claim.resource, NONE / 1024))
            .collect();
        spoken.extend(saved);
        starts + self.speak_for(1, &visit.needs, &mut spoken)
    }
}
