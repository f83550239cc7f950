//! What stages share: resources that they borrow or hold, and the work of a pool.

use std::collections::{BTreeMap, BTreeSet};

use super::blocking::coupling_for;
use super::{Plant, Role, Use, ratio};
use crate::model::{Claim, ElementId, Kind, Model};
use crate::traffic::work::Borrowing;

/// What all its users ask of a resource.
#[derive(Clone, Copy, Default)]
struct Demand {
    calls: f64,
    time: f64,
    unit_time: f64,
    most_at_once: f64,
}

/// The elements that an entity can pass from where it takes a unit to where it gives it back.
fn holding_area(model: &Model, taker: ElementId, resource: ElementId) -> BTreeSet<ElementId> {
    let releases = |id| {
        model.visits_to(id).flat_map(|visit| &visit.release).any(|claim| claim.resource == resource)
    };
    let (mut pending, mut area) = (vec![taker], BTreeSet::from([taker]));
    while let Some(id) = pending.pop() {
        let next = model.flows_from(id).map(|flow| flow.to).filter(|_| !releases(id));
        let next = next.filter(|&to| !matches!(model.element(to).kind, Kind::Sink));
        pending.extend(next.filter(|&to| area.insert(to)));
    }
    area
}

impl Plant {
    /// Adds the uses of resources for work, set-ups and repairs.
    pub(super) fn lend(
        &mut self,
        model: &Model,
        borrowings: &BTreeMap<(ElementId, ElementId), Borrowing>,
    ) {
        let mut demands = vec![Demand::default(); self.stages.len()];
        for (&(user, resource), borrowing) in borrowings {
            let demand = &mut demands[resource as usize];
            demand.calls += borrowing.calls;
            demand.time += borrowing.time;
            demand.unit_time += borrowing.unit_time;
            demand.most_at_once += self.stages[user as usize].service.units * borrowing.units;
        }
        for (&(user, resource), borrowing) in borrowings {
            let (demand, units) =
                (demands[resource as usize], self.stages[resource as usize].service.units);
            let fewest = model.element(resource).kind.staffing().map_or(0, |it| it.roster.least());
            let is_contested = f64::from(demand.most_at_once > f64::from(fewest));
            let stage = &mut self.stages[user as usize];
            let work = stage.inflow * stage.service.job / stage.service.batch[1];
            let of_resource = ratio(borrowing.unit_time, demand.unit_time);
            let wait = ratio(demand.time, demand.calls) / units;
            // A station's own queue already has those who wait behind its own jobs.
            let is_own = f64::from(stage.service.units * borrowing.units <= units);
            stage.uses.push(Use {
                resource: resource as usize,
                of_stage: ratio(borrowing.time, work).min(1.0),
                of_resource,
                exposure: is_contested * stage.service.load * ratio(borrowing.calls * wait, work),
                of_queue: is_contested
                    * f64::from(borrowing.is_for_work)
                    * of_resource
                    * (1.0 - is_own * of_resource),
                ..Use::default()
            });
        }
    }

    /// Adds a use for each stage that entities pass with held units.
    pub(super) fn hold(&mut self, model: &Model) {
        for visit in &model.visits {
            for need in visit.needs.iter().filter(|need| need.is_held) {
                for &claim in &need.options {
                    self.hold_from(model, visit.element, claim, 1.0 / need.options.len() as f64);
                }
            }
        }
    }

    /// `share` is that of the taker's entities that make the claim.
    fn hold_from(&mut self, model: &Model, taker: ElementId, claim: Claim, share: f64) {
        let resource = claim.resource as usize;
        let is_known = |uses: &[Use]| uses.iter().any(|it| it.resource == resource && it.is_held());
        if is_known(&self.stages[taker as usize].uses) {
            return;
        }
        let area = holding_area(model, taker, claim.resource);
        let variability = self.variability(area.iter().map(|&id| id as usize));
        // The number in the area varies by about the root of its mean.
        let coupling =
            coupling_for((variability / self.stages[resource].service.units).sqrt() / 2.0);
        let units = share * f64::from(claim.units) / self.stages[taker as usize].weight;
        for id in area {
            let stage = &mut self.stages[id as usize];
            let (held, usage) =
                (units * stage.weight, Use { resource, of_stage: 1.0, ..Use::default() });
            match id == taker {
                true => {
                    stage.uses.push(Use { held: [held, 0.0], of_queue: share, coupling, ..usage })
                }
                false if is_known(&stage.uses) => {}
                false => stage.uses.push(Use { held: [held; 2], ..usage }),
            }
        }
    }

    /// A task can serve as many at once as its scarcest resource allows.
    pub(super) fn staff_tasks(&mut self) {
        for id in 0..self.stages.len() {
            let stage = &self.stages[id];
            let taken =
                stage.uses.iter().filter(|it| it.of_queue > 0.0 && stage.role == Role::Task);
            let units =
                taken.map(|usage| self.stages[usage.resource].service.units / usage.of_stage);
            self.stages[id].service.units = units.fold(stage.service.units, f64::min);
        }
    }

    /// Shares the work of each pool by its members' speeds.
    pub(super) fn pool(&mut self, pools: &BTreeSet<Vec<ElementId>>) {
        for members in pools {
            let members = || members.iter().map(|&id| id as usize);
            if members()
                .all(|id| self.stages[id].pool.is_none() && self.stages[id].service.load > 0.0)
            {
                for id in members() {
                    let stage = &mut self.stages[id];
                    (stage.pool, stage.pool_size) = (members().next(), members().count() as f64);
                }
            }
        }
        let shares = self.shared_in_pools(|id| 1.0 / self.stages[id].service.load);
        let uses = self.stages.iter_mut().flat_map(|stage| &mut stage.uses);
        uses.for_each(|usage| usage.of_stage *= shares[usage.resource]);
        self.rescale(shares);
    }

    /// Factors on the stages' flows, where each pool shares its work in proportion to these.
    pub(super) fn shared_in_pools(&self, factor: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut pools = BTreeMap::<_, [f64; 2]>::new();
        for (id, stage) in self.stages.iter().enumerate() {
            let Some(pool) = stage.pool else { continue };
            let [before, after] = pools.entry(pool).or_default();
            (*before, *after) = (*before + stage.inflow, *after + stage.inflow * factor(id));
        }
        let share = |id, [before, after]: [f64; 2]| {
            if after > 0.0 { factor(id) * before / after } else { 1.0 }
        };
        let stages = self.stages.iter().enumerate();
        stages.map(|(id, stage)| stage.pool.map_or(1.0, |pool| share(id, pools[&pool]))).collect()
    }
}
