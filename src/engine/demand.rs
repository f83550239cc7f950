//! How much is being asked of stations and resources, and what could be granted, without granting anything.

use super::asking::Head;
use super::claims::Reach;
use super::entity::EntityId;
use super::ranked::ordered;
use super::{Engine, NONE, Observer, Role};
use crate::expr::Gauge;
use crate::model::{ElementId, Kind, Station, VisitId};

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

    pub(super) fn rivals(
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
    fn requests_for(&self, resource: ElementId) -> u32 {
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
    fn about_to_start(&self, id: ElementId, station: &Station) -> (u32, u32) {
        let node = &self.nodes[id];
        let jobs = if station.competes {
            self.foresee_grants(id).starts_at(id)
        } else {
            let jobs =
                (0..station.lanes.len() as u32).map(|lane| node.queue.jobs_in(lane)).sum::<u32>();
            if station.is_task { jobs } else { jobs.min(node.idle.len() as u32) }
        };
        let most = station.batch.as_ref().map_or(1, |batch| batch.max);
        (jobs, jobs.saturating_mul(most).min(node.queue.waiting + node.queue.displaced))
    }

    pub(super) fn is_about_to_start(&self, visit: VisitId) -> bool {
        let id = self.element_of(visit);
        let station = self.model.element(id).kind.station();
        self.nodes[id].servers_to_offer() > 0
            && station.is_some_and(|station| self.about_to_start(id, station).0 > 0)
    }

    /// Whether an entity that came now would start without waiting, or join a batch that has a server.
    #[inline(always)]
    pub(super) fn can_start_at_once(&self, visit: VisitId, entity: EntityId) -> bool {
        let id = self.element_of(visit);
        let node = &self.nodes[id];
        if node.role != Role::Station {
            self.has_room(visit, entity, NONE)
        } else if PLAIN {
            (node.queue.waiting as usize) < node.idle.len()
        } else {
            (node.is_task || !node.idle.is_empty())
                && self.has_room(visit, entity, NONE)
                && self.has_server_for(visit, entity)
        }
    }

    #[inline(never)]
    fn has_server_for(&self, visit: VisitId, entity: EntityId) -> bool {
        let id = self.element_of(visit);
        let (node, Some(station)) = (&self.nodes[id], self.model.element(id).kind.station()) else {
            return false;
        };
        if let (Some(batch), Some(groups)) = (&station.batch, &node.queue.groups) {
            let group = batch.same.as_ref().map_or(Some(0), |same| {
                Some(self.group_of(entity, same, self.foresee(same, entity)?))
            });
            let batches = groups.count_ready(node.servers_to_offer(), &self.entities);
            if group.is_some_and(|group| groups.has_place_in_ready(group)) {
                return self.about_to_start(id, station).0 > 0
                    && batches + node.queue.displaced <= node.servers_to_offer();
            } else if batches + node.queue.displaced >= node.servers_to_offer() {
                return false;
            } else if !station.competes {
                return true;
            }
        } else if !station.competes {
            return node.queue.waiting + node.queue.displaced < node.servers_to_offer();
        }
        let mut grants = self.foresee_grants(id);
        self.nth_server(id, grants.starts_at(id)).is_some_and(|server| {
            let needs =
                self.model.visit(visit).needs_to_start(self.will_set_up(entity, visit, server));
            grants.try_to_meet(self, Reach::FREE_UNITS, needs)
        })
    }

    /// A task's counterpart of empty servers: the jobs it is about to start, and one more if a newcomer could too.
    fn task_openings(&self, visit: VisitId) -> u32 {
        let visit = self.model.visit(visit);
        if self.model.element(visit.element).contest.is_none() {
            return NONE / 4;
        }
        let mut grants = self.foresee_grants(visit.element);
        grants.starts_at(visit.element)
            + u32::from(grants.try_to_meet(self, Reach::FREE_UNITS, &visit.needs))
    }

    /// Those whom a free server is about to take count as in service, not as queueing.
    #[inline(never)]
    pub(super) fn gauge(&self, gauge: Gauge, id: ElementId) -> u32 {
        let node = &self.nodes[id];
        let (waiting, free, busy) = match &self.model.element(id).kind {
            Kind::Station(station) => {
                let (jobs, entities) = self.about_to_start(id, station);
                (
                    node.queue.waiting + node.queue.displaced - entities,
                    (node.idle.len() as u32).saturating_sub(jobs),
                    node.in_use + jobs,
                )
            }
            Kind::Resource(_) => {
                let (requests, idle) = (self.requests_for(id), node.idle.len() as u32);
                let about_to_be_taken = self.foresee_grants(id).taken(id).min(idle);
                let spare = idle - about_to_be_taken;
                if gauge == Gauge::Inside {
                    return node.in_use + about_to_be_taken;
                }
                (requests.saturating_sub(about_to_be_taken), spare, node.in_use + about_to_be_taken)
            }
            Kind::Conveyor(conveyor) => (0, conveyor.places - node.inside, node.inside),
            Kind::Delay => (0, 0, node.inside),
            _ => (node.inside, 0, 0),
        };
        match gauge {
            Gauge::Queue => waiting,
            Gauge::Free => free,
            Gauge::Busy => busy,
            Gauge::Inside => node.inside,
        }
    }
}
