//! How much is being asked of stations and resources, and what could be granted, without granting anything.

use super::entity::EntityId;
use super::ranked::ordered;
use super::{Engine, Event, NONE, Observer};
use crate::model::{Contest, ElementId, Need, Station, VisitId};

/// The resources whose units are spoken for, with how many.
type Spoken = Vec<(ElementId, u32)>;

impl<'m, O: Observer, const PLAIN: bool> Engine<'m, O, PLAIN> {
    /// For each lane of a station, how many jobs have a server to go to, and a visit with the lane's needs.
    fn jobs_with_servers(
        &self,
        id: ElementId,
        station: &Station,
    ) -> impl Iterator<Item = (u32, VisitId)> {
        let node = &self.nodes[id as usize];
        let mut servers = if station.is_task { u32::MAX } else { node.idle.len() as u32 };
        (0..).zip(&station.lanes).filter_map(move |(lane, &visit)| {
            let jobs = node.queue.jobs_in(lane).min(servers);
            servers -= jobs;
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
        let mut count = 0;
        for (head, length) in self.contests[contest as usize].asking.heads() {
            count += if self.needs_of(head.effort).any(|need| need.names(resource)) {
                length
            } else {
                0
            };
        }
        for &id in &self.model.contests[contest as usize].stations {
            if self.nodes[id as usize].could_start()
                && let Some(station) = self.model.element(id).kind.station()
            {
                for (jobs, visit) in self.jobs_with_servers(id, station) {
                    count += if self.model.visit(visit).names(resource) { jobs } else { 0 };
                }
            }
        }
        count
    }

    #[inline(always)]
    pub(super) fn report_shortages(&mut self, contest: u32) {
        let stations = &self.model.contests[contest as usize].stations;
        let may_be_short = !self.contests[contest as usize].asking.is_empty()
            || stations.iter().any(|&id| self.nodes[id as usize].could_start());
        if std::mem::replace(&mut self.contests[contest as usize].was_short, may_be_short)
            || may_be_short
        {
            self.count_shortages(contest);
        }
    }

    #[inline(never)]
    fn count_shortages(&mut self, contest: u32) {
        let Contest { stations, resources, .. } = &self.model.contests[contest as usize];
        for &element in resources {
            self.observer
                .observe(self.now, Event::Short { element, count: self.requests_for(element) });
        }
        for &element in stations {
            let (definition, node) = (self.model.element(element), &self.nodes[element as usize]);
            let Some(station) = definition.kind.station().filter(|station| !station.is_task) else {
                continue;
            };
            let count = if !node.could_start() {
                0
            } else if self.first_offer(element).is_some() {
                node.idle.len() as u32
            } else {
                self.jobs_with_servers(element, station).map(|(jobs, _)| jobs).sum()
            };
            self.observer.observe(self.now, Event::Short { element, count });
        }
    }

    /// Whether a station whose waiting places are full has room all the same, for one who could start at once.
    pub(super) fn station_has_room(
        &self,
        visit: VisitId,
        station: &Station,
        entity: EntityId,
    ) -> bool {
        let id = self.element_of(visit);
        let node = &self.nodes[id as usize];
        let servers = if station.is_task {
            self.task_openings(visit)
        } else {
            let priority = ordered(self.entities.priority.get(entity));
            let worse = self.victims(id).filter(|victim| victim.0 > priority).count() as u32;
            (node.idle.len() as u32).saturating_sub(node.queue.displaced) + worse
        };
        node.queue.waiting < node.places + servers
    }

    /// How many jobs a station is about to start, and how many entities those are.
    pub(super) fn about_to_start(&self, id: ElementId, station: &Station) -> (u32, u32) {
        let node = &self.nodes[id as usize];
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
                self.could_resume(effort) && self.effort(effort).asked_at.is_none()
            });
        let asking = self.contests[contest as usize]
            .asking
            .heads()
            .map(|(head, count)| (head.effort, count));
        for (effort, count) in asking.chain(resuming.map(|&effort| (effort, 1))) {
            self.speak_for(count, self.needs_of(effort), spoken);
        }
        let mut starts = 0;
        for (id, rival) in self.rivals(station) {
            for (jobs, visit) in self.jobs_with_servers(id, rival) {
                let met = self.speak_for(jobs, self.model.visit(visit).needs.iter(), spoken);
                starts += if id == station { met } else { 0 };
            }
        }
        starts
    }

    /// Sets aside units for as many of `jobs` like requests as they are enough for.
    fn speak_for(
        &self,
        jobs: u32,
        needs: impl Iterator<Item = &'m Need> + Clone,
        spoken: &mut Spoken,
    ) -> u32 {
        let enough_for = |need: &Need| {
            need.options
                .iter()
                .map(|claim| self.unspoken(claim.resource, spoken) / claim.units)
                .sum::<u32>()
        };
        let met = needs.clone().map(enough_for).fold(jobs, u32::min);
        for need in needs.filter(|_| met > 0) {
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
        (self.nodes[resource as usize].idle.len() as u32).saturating_sub(taken)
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
        let saved = self.contests[contest as usize].held_back.iter().filter(|_| starts == 0);
        let saved: Vec<_> = saved
            .filter(|(claim, _)| self.requests_for(claim.resource) > 0)
            .map(|(claim, _)| (claim.resource, NONE / 1024))
            .collect();
        spoken.extend(saved);
        starts + self.speak_for(1, visit.needs.iter(), &mut spoken)
    }
}
