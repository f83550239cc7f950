//! The work that entities bring to stations, conveyors and resources, and the time there is for it.

use std::collections::BTreeMap;

use super::failures::{self, Failures, Usage};
use super::hours::{closings, mean_units, open_share, shortest_hours};
use super::lanes::Lanes;
use super::load::{Doubt, Load};
use super::losses::{SCRAPS, SHEDS, kept_from_scrap};
use super::network::{Network, Node};
use super::plant::{Service, ratio};
use super::setups::Setups;
use crate::model::{Clock, ElementId, Interrupted, Kind, Need, Staffing};

/// It stands in for the load of an element that has no time for its work.
const HIGHEST_LOAD: f64 = 1e3;

/// What is asked of one element in each unit of time.
#[derive(Clone, Default)]
struct Demand {
    visits: Lanes,
    /// Services: a batch is one.
    jobs: Lanes,
    busy: Lanes,
    setup: Lanes,
    /// The likely sum of the squares of the jobs' times.
    squares: f64,
    /// The part of the likely `busy` for which its units are held.
    held: f64,
    doubts: Vec<Doubt>,
}

/// What one element is likely to ask of one resource in each unit of time, other than to hold it.
#[derive(Default)]
pub struct Borrowing {
    pub calls: f64,
    pub time: f64,
    pub unit_time: f64,
    /// The most that one call takes.
    pub units: f64,
    /// Not only for repairs.
    pub is_for_work: bool,
}

pub struct Work {
    /// Of each element that has units.
    pub loads: Vec<Load>,
    /// By the user and the resource.
    pub borrowings: BTreeMap<(ElementId, ElementId), Borrowing>,
}

/// Requests for resources.
#[derive(Clone, Copy)]
struct Calls {
    rate: Lanes,
    time: Lanes,
    variability: f64,
    is_for_work: bool,
}

struct Ledger<'a> {
    network: &'a Network<'a>,
    setups: Setups<'a>,
    /// For each station whose batches may have unlike members, the longest of their likely times.
    longest: BTreeMap<ElementId, f64>,
    demands: Vec<Demand>,
    borrowings: BTreeMap<(ElementId, ElementId), Borrowing>,
}

/// Given the rate at each node.
pub fn of(network: &Network, rates: &[Lanes]) -> Work {
    let model = network.model;
    let mut ledger = Ledger {
        network,
        setups: Setups::of(network, rates),
        longest: longest_in_mixed_batches(network),
        demands: vec![Demand::default(); model.elements.len()],
        borrowings: BTreeMap::new(),
    };
    for ((node, &rate), &doubt) in network.nodes.iter().zip(rates).zip(&network.doubts) {
        if !node.is_product {
            ledger.visit(node, rate, doubt);
        }
    }
    let staffed = || {
        let staffings = model.each_element().filter_map(|(id, e)| Some((id, e.kind.staffing()?)));
        staffings.filter(|&(id, _)| !model.element(id).kind.is_task())
    };
    // Repairs are work for their crews, so all of them are booked before any load is read.
    staffed().for_each(|(id, staffing)| ledger.book_repairs(id, staffing));
    let loads = staffed().map(|(id, staffing)| ledger.load(id, staffing)).collect();
    Work { loads, borrowings: ledger.borrowings }
}

fn longest_in_mixed_batches(network: &Network) -> BTreeMap<ElementId, f64> {
    let mut longest = BTreeMap::<_, f64>::new();
    for node in &network.nodes {
        let visit = network.model.visit(node.visit);
        if let Some(time) = visit.time.as_ref().filter(|_| network.model.mixes_batches(visit)) {
            let known = longest.entry(visit.element).or_default();
            *known = known.max(network.means.amount(time, node.entity_type).likely());
        }
    }
    longest
}

impl<'a> Ledger<'a> {
    fn doubt(&mut self, id: ElementId, doubts: impl IntoIterator<Item = Doubt>) {
        let known = &mut self.demands[id as usize].doubts;
        for doubt in doubts {
            if known.len() < 3 && !known.contains(&doubt) {
                known.push(doubt);
            }
        }
    }

    fn visit(&mut self, node: &Node, rate: Lanes, upstream: Option<Doubt>) {
        let (visit, entity_type) = (self.network.model.visit(node.visit), node.entity_type);
        let (model, means, id) = (self.network.model, &self.network.means, visit.element);
        let kind = &model.element(id).kind;
        let mut doubts: Vec<_> = upstream.filter(|_| !rate.is_exact()).into_iter().collect();
        let mut noting = |factor: Lanes, reason| {
            doubts.extend((!factor.is_exact()).then_some(Doubt { element: id, reason }));
            factor
        };
        let time = match (kind, &visit.time) {
            (Kind::Conveyor(conveyor), _) => Lanes::exactly(conveyor.headway),
            (Kind::Station(_), Some(time)) => means.amount(time, entity_type),
            _ => Lanes::ZERO,
        };
        let time = noting(time, "takes a time whose mean only a run can tell")
            * noting(kept_from_scrap(model, means, visit, entity_type), SCRAPS);
        let for_others = self.longest.get(&id).map_or(Lanes::ZERO, |longest| {
            let more = Lanes::between(0.0, (longest - time.likely()).max(0.0), f64::INFINITY);
            noting(more, "serves unlike jobs together, for the longest of their times")
        });
        let time = time + for_others;
        let jobs = rate
            * kind.batch().map_or(Lanes::ONE, |batch| {
                let fewest = if batch.timeout.is_some() { 1 } else { batch.min };
                let (full, small) = (1.0 / f64::from(batch.max), 1.0 / f64::from(fewest));
                noting(Lanes::between(full, full, small), "serves batches, which may not be full")
            });
        let changeover = self.setups.changeover(node);
        let (chance, setup) =
            changeover.map_or((Lanes::ZERO, Lanes::ZERO), |it| (it.chance, it.time));
        let setup = noting(setup, "has set-ups, which depend on the sequence");
        let each_setup = ratio(setup.likely(), chance.likely());
        let demand = &mut self.demands[id as usize];
        demand.visits += rate;
        demand.jobs += jobs;
        demand.busy += jobs * time;
        demand.setup += jobs * setup;
        let variability =
            visit.time.as_ref().map_or(0.0, |time| means.variability(time, entity_type));
        let (work, change) = (time.likely(), setup.likely());
        let square = work * work * (1.0 + variability) + change * (2.0 * work + each_setup);
        demand.squares += jobs.likely() * square;
        self.doubt(id, doubts.iter().copied());

        let sheds = self.network.sheds[id as usize];
        doubts.extend(sheds.then_some(Doubt { element: id, reason: SHEDS }));
        let served = if sheds { jobs * Lanes::ALL_OR_FEWER } else { jobs };
        let calls = Calls { rate: served, time, variability, is_for_work: true };
        self.claim(id, &visit.needs, calls, &doubts);
        if let Some(needs) = visit.setup.as_ref().map(|setup| &setup.needs) {
            let time =
                setup.zip(chance, |time, chance| if chance > 0.0 { time / chance } else { 0.0 });
            self.claim(id, needs, Calls { rate: served * chance, time, ..calls }, &doubts);
        }
    }

    fn claim(&mut self, user: ElementId, needs: &[Need], calls: Calls, doubts: &[Doubt]) {
        let Calls { rate, time, variability, is_for_work } = calls;
        for need in needs {
            let shares = Lanes::unknown_shares(need.options.len(), user as usize);
            for (claim, share) in need.options.iter().zip(shares) {
                let mut busy = rate * share * time * f64::from(claim.units);
                let demand = &mut self.demands[claim.resource as usize];
                if need.is_held {
                    demand.held += busy.likely();
                    busy += rate * Lanes::UNKNOWN;
                } else {
                    let borrowing = self.borrowings.entry((user, claim.resource)).or_default();
                    borrowing.calls += (rate * share).likely();
                    borrowing.time += (rate * share * time).likely();
                    borrowing.unit_time += busy.likely();
                    borrowing.units = borrowing.units.max(claim.units.into());
                    borrowing.is_for_work |= is_for_work;
                }
                demand.squares +=
                    (busy * time).likely() * f64::from(claim.units) * (1.0 + variability);
                demand.visits += rate * share;
                demand.jobs += rate * share;
                demand.busy += busy;
                let own = [
                    (need.is_held, "takes units that are held until they are released"),
                    (need.options.len() > 1, "takes whichever resource is free"),
                ];
                let own = own.into_iter().filter(|case| case.0);
                let own = own.map(|(_, reason)| Doubt { element: user, reason });
                self.doubt(claim.resource, own.chain(doubts.iter().copied()));
            }
        }
    }

    fn failures(&self, id: ElementId) -> Vec<Failures<'a>> {
        let demand = &self.demands[id as usize];
        let usage = Usage { busy: demand.busy, parts: demand.visits };
        failures::of(&self.network.model.element(id).kind, usage, &self.network.means)
    }

    fn book_repairs(&mut self, id: ElementId, staffing: &Staffing) {
        let model = self.network.model;
        for failures in self.failures(id).iter().filter(|failures| !failures.mode.needs.is_empty())
        {
            let needs = &failures.mode.needs;
            let claims = needs.iter().flat_map(|need| &need.options);
            let mut crews =
                claims.filter_map(|claim| model.element(claim.resource).kind.staffing());
            let (calls, reasons) =
                failures.calls(self.network.model, staffing, crews.any(Staffing::has_shifts));
            let mut doubts = self.demands[id as usize].doubts.clone();
            doubts.extend(reasons.into_iter().map(|reason| Doubt { element: id, reason }));
            let variability = self.network.means.variability(&failures.mode.repair, 0);
            let calls =
                Calls { rate: calls, time: failures.repair, variability, is_for_work: false };
            self.claim(id, needs, calls, &doubts);
        }
    }

    fn load(&mut self, id: ElementId, staffing: &Staffing) -> Load {
        let (model, units) = (self.network.model, mean_units(self.network.model, staffing));
        let mut demand = self.demands[id as usize].clone();
        let mut reasons = Vec::new();
        let mut parts = staffing.breakdowns.iter().map(|mode| mode.part).chain(staffing.preempt);
        let held = model.holds_can_stop.then(|| model.held_resources()).into_iter().flatten();
        let mut of_held =
            held.flat_map(|id| model.element(id).kind.staffing()).flat_map(|it| &it.breakdowns);
        if parts.any(|part| part == Interrupted::Restart)
            || of_held.any(|mode| mode.part == Interrupted::Restart)
        {
            demand.busy = demand.busy * Lanes::OR_MORE;
            reasons.push("starts interrupted work again");
        }
        let (mut work, mut lost) = (demand.busy + demand.setup, Lanes::ZERO);
        let job =
            if staffing.suspends_at_close { 0.0 } else { work.likely() / demand.jobs.likely() };
        let mut overrun = job.max(0.0);
        let (own_work, mut repair_left) = (work.likely(), Vec::new());
        for Failures { mode, rate, repair, reasons: own } in self.failures(id) {
            let mut down = rate * repair;
            reasons.extend(own);
            if !mode.needs.is_empty() {
                down = down * Lanes::OR_MORE;
                reasons.push("may wait for its repairs");
            }
            match mode.clock {
                Clock::Busy | Clock::Parts => work += down,
                Clock::Open | Clock::Calendar => lost += down,
            }
            overrun = overrun.max(repair.likely());
            let variability = self.network.means.variability(&mode.repair, 0);
            repair_left.push((down.likely(), repair.likely() * (1.0 + variability) / 2.0));
        }
        // Work or a repair that runs on past the end of a shift takes none of the next.
        let overtime = closings(staffing) * overrun;
        reasons.extend((overtime > 0.0).then_some("may work, or be repaired, after its shift"));
        let (mut most, mut likely) = (units + overtime, units);
        let own_hours = open_share(model, &staffing.calendar);
        if let Some(resource) = shortest_hours(model, id)
            && let hours = open_share(model, &resource.calendar)
            && hours < own_hours
        {
            likely = units * hours / own_hours;
            let job = (work.likely() / demand.jobs.likely()).max(overrun);
            most = most.min(f64::from(staffing.size()) * hours + closings(resource) * job);
            reasons.push("needs a resource that keeps shorter hours");
        }
        let present = Lanes::between(most, likely, likely).peaking_at(staffing.size().into());
        let share = work * present.zip(lost, |present, lost| 1.0 / (present - lost).max(0.0));
        self.doubt(id, reasons.into_iter().map(|reason| Doubt { element: id, reason }));

        let doubts = std::mem::take(&mut self.demands[id as usize].doubts);
        let (jobs, down_at_rest) = (demand.jobs.likely(), ratio(lost.likely(), units));
        let down: f64 = repair_left.iter().map(|mode| mode.0).sum();
        let service = Service {
            units: staffing.size().max(1).into(),
            load: ratio(
                share.likely().min(HIGHEST_LOAD) * (work.likely() - demand.held),
                work.likely(),
            ),
            job: ratio(work.likely(), jobs),
            variability: if own_work > 0.0 {
                ratio(demand.squares * jobs, own_work * own_work).max(1.0) - 1.0
            } else {
                1.0
            },
            outage: [
                (ratio(work.likely() - own_work, work.likely()) + down_at_rest).min(1.0),
                ratio(repair_left.iter().map(|mode| mode.0 * mode.1).sum(), down),
            ],
            available: ratio(likely, units) - down_at_rest,
            down_at_rest,
            held_by_closures: [0.0, 1.0 - ratio(likely, units)],
            batch: [1.0; 2],
            ..Service::default()
        };
        Load {
            service,
            element: id,
            units,
            visits: demand.visits.likely(),
            likely: share.likely(),
            least: share.least(),
            most: share.most(),
            peak: share.peak(),
            utilization: (demand.busy * (1.0 / units)).likely(),
            is_guess: share.is_guess(),
            is_regular: share.is_regular() && lost.is_regular(),
            sheds: self.network.sheds[id as usize],
            may_stall: model.holds_can_stop
                || model.element(id).kind.station().is_none_or(|station| station.competes)
                || model
                    .flows_from(id)
                    .any(|flow| flow.to != id && model.element(flow.to).kind.can_be_full()),
            doubts: if share.is_exact() { Vec::new() } else { doubts },
        }
    }
}
