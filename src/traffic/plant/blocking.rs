//! What becomes of those who find no room at a stage, and how readily that happens.

use super::{Line, Link, Plant, Service, Stage, finite, ratio};
use crate::model::{ElementId, Kind};
use crate::traffic::network::Network;

/// From the share of the time that a receiver would be full if it were just as fast as its sender.
pub(super) fn coupling_for(full: f64) -> f64 {
    -1.0 / libm::log2(finite(full).clamp(1e-3, 0.5))
}

fn coupling(sender: &Service, link: &Link, receiver: &Service, places: f64) -> f64 {
    // A flow that is split or merged is nearer to a Poisson stream.
    let sent = 1.0 + (link.of_sender * link.of_receiver).sqrt() * (sender.variability - 1.0);
    let variability = (sent + receiver.variability) / 2.0;
    // This gives M/M/1/n with one exponential server, and about Erlang's loss formula with more.
    let servers = 1.8 * (variability * receiver.units.max(sender.units.sqrt())).sqrt();
    let on_sender = if link.loses { 0.0 } else { 1.0 };
    let room =
        places / receiver.batch[1].max(sender.batch[1]) + servers + variability * (0.2 + on_sender);
    // The entities in the waiting places make good a part of each outage.
    let cover = places * receiver.job / receiver.units / receiver.batch[1] / 4.0;
    let uncovered = |[share, left]: [f64; 2]| share * ratio(left, left + cover);
    coupling_for(
        ratio(variability, room) + (uncovered(sender.outage) + uncovered(receiver.outage)) / 2.0,
    )
}

/// How many can wait in a sender without holding it up.
fn storage(kind: &Kind, sender: &Stage) -> f64 {
    match kind {
        Kind::Conveyor(belt) if belt.accumulate => {
            (f64::from(belt.places) * (1.0 - sender.service.load)).max(1.0)
        }
        Kind::Station(station) if !station.is_task => 0.0,
        _ if kind.can_be_full() => 0.0,
        _ => f64::INFINITY,
    }
}

/// How many can wait at a stage, or will for as long as their patience lasts.
fn places(network: &Network, id: ElementId, service: &Service) -> Option<f64> {
    let mut visits = network.model.visits_to(id);
    let patience = visits.find_map(|visit| network.means.of(visit.patience.as_ref()?, 0));
    let patient = patience.map(|patience| ratio(patience.value * service.units, service.job));
    service.places.into_iter().chain(patient.filter(|&places| places > 0.0)).reduce(f64::min)
}

impl Plant {
    pub(super) fn couple(&mut self, network: &Network, line: &Line) {
        let (model, mut more_places) = (network.model, Vec::new());
        for &id in &line.stages {
            let mut links = std::mem::take(&mut self.stages[id].links);
            let (sender, kind) = (&self.stages[id], &model.element(id as ElementId).kind);
            for link in &mut links {
                let (to, Stage { service, inflow, .. }) =
                    (link.to as ElementId, &self.stages[link.to]);
                let Some(places) = places(network, to, service) else { continue };
                let overflows = model.visits_to(to).any(|visit| visit.overflow.is_some());
                link.loses = network.sheds[link.to]
                    && (kind.source().is_some() || overflows || service.places.is_none());
                let storage = if link.loses { 0.0 } else { storage(kind, sender) };
                link.stores = storage > 0.0;
                more_places.push((link.to, storage));
                if storage.is_finite() {
                    let [closed, left] = service.closure;
                    let room = places + service.units * service.batch[1];
                    link.shut_out = closed * (1.0 - ratio(places, 2.0 * left * inflow)).max(0.0);
                    link.unloading = (1.0 - room / sender.service.batch[1]).max(0.0);
                    link.coupling = coupling(&sender.service, link, service, places + storage);
                }
            }
            self.stages[id].links = links;
        }
        for (id, more) in more_places {
            let places = &mut self.stages[id].service.places;
            *places = places.map(|places| places + more).filter(|places| places.is_finite());
        }
    }
}
