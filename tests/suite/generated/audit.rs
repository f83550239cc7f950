//! Checking a run against its trace, with none of the code that measured it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use flowsim::engine::State;
use flowsim::model::{Kind, Model};

use super::{Run, is_close};

#[derive(Clone, Copy, Debug)]
pub struct Row<'a> {
    pub time: f64,
    pub entity: u64,
    pub element: &'a str,
    pub event: &'a str,
    server: u32,
}

pub fn rows(trace: &str) -> impl Iterator<Item = Row<'_>> {
    trace.lines().map(|line| {
        let [time, entity, _, element, event, server] = line.split(',').collect::<Vec<_>>()[..]
        else {
            panic!("{line}")
        };
        Row {
            time: time.parse().unwrap(),
            entity: entity.parse().unwrap_or(0),
            element,
            event,
            server: server.parse().unwrap_or(0),
        }
    })
}

/// A count as it stands at the end of each instant.
#[derive(Default)]
struct Steps(Vec<(f64, f64)>);

impl Steps {
    fn set(&mut self, time: f64, value: usize) {
        self.0.pop_if(|last| last.0 == time);
        self.0.push((time, value as f64));
    }

    fn max(&self) -> f64 {
        self.0.iter().map(|step| step.1).fold(0.0, f64::max)
    }

    fn area(&self, from: f64, to: f64) -> f64 {
        let ends = self.0.iter().skip(1).map(|step| step.0).chain([to]);
        self.0
            .iter()
            .zip(ends)
            .map(|(&(start, value), end)| value * (end.min(to) - start.max(from)).max(0.0))
            .sum()
    }
}

#[derive(Default)]
struct Ledger<'a> {
    counts: HashMap<&'a str, f64>,
    inside: BTreeSet<u64>,
    /// With when they joined.
    waiting: BTreeMap<u64, f64>,
    displaced: BTreeSet<u64>,
    /// Each entity's server.
    working: BTreeMap<u64, u32>,
    taken: BTreeSet<u32>,
    waits: Vec<f64>,
    inside_steps: Steps,
    waiting_steps: Steps,
    queue_steps: Steps,
    busy_steps: Steps,
}

impl<'a> Ledger<'a> {
    /// An entity that enters has waited since `joined`.
    fn post(&mut self, row: Row<'a>, joined: f64, is_station: bool) {
        *self.counts.entry(row.event).or_default() += 1.0;
        let Row { time, entity, .. } = row;
        let is_sound = match row.event {
            "entered" | "emerged" => {
                self.inside.insert(entity) && self.waiting.insert(entity, joined).is_none()
            }
            "started" => {
                self.waiting.remove(&entity).map(|joined| self.waits.push(time - joined)).is_some()
            }
            "left" | "gave_up" | "removed" | "absorbed" | "moved_over" => {
                self.waiting.remove(&entity);
                self.inside.remove(&entity) && !self.working.contains_key(&entity)
            }
            "requeued" => self.displaced.insert(entity),
            "reinstated" => self.displaced.remove(&entity),
            "working" => {
                self.inside.contains(&entity) && self.working.insert(entity, row.server).is_none()
            }
            "finished" => self.working.remove(&entity) == Some(row.server),
            "interrupted" => self.working.remove(&entity).is_none_or(|server| server == row.server),
            "taken" => self.taken.insert(row.server),
            "given_back" => self.taken.remove(&row.server),
            _ => true,
        };
        assert!(is_sound, "impossible: {row:?}");
        self.inside_steps.set(time, self.inside.len());
        if is_station {
            self.waiting_steps.set(time, self.waiting.len());
            self.queue_steps.set(time, self.waiting.len() + self.displaced.len());
            self.busy_steps.set(time, self.working.values().collect::<BTreeSet<_>>().len());
        }
    }

    fn count(&self, event: &str) -> f64 {
        self.counts.get(event).copied().unwrap_or(0.0)
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

impl Run {
    #[track_caller]
    fn expect(&self, element: &str, metric: &str, value: f64) {
        let reported = self.figures[&format!("{element}.{metric}")];
        assert!(
            is_close(reported, value) || !value.is_finite() && reported.is_nan(),
            "{element}.{metric} is {reported}, but the trace gives {value}"
        );
    }
}

pub fn audit(model: &Model, run: &Run) {
    let rows: Vec<Row> = rows(&run.trace).collect();
    assert!(rows.is_sorted_by(|a, b| a.time <= b.time), "time goes back");
    let end = run.figures["system.end_time"];
    audit_system(model, run, &rows, end);
    // One who moves over to another station brings its wait along.
    let (mut entered, mut has_moved) = (HashMap::new(), BTreeSet::new());
    let joined = rows.iter().map(|row| {
        match row.event {
            "moved_over" => _ = has_moved.insert(row.entity),
            "entered" if has_moved.remove(&row.entity) => return entered[&row.entity],
            "entered" => _ = entered.insert(row.entity, row.time),
            _ => {}
        }
        row.time
    });
    let joined: Vec<f64> = joined.collect();

    for (id, element) in
        model.each_element().filter(|(_, element)| !matches!(element.kind, Kind::Sink))
    {
        let (name, mut ledger) = (element.name.as_str(), Ledger::default());
        for (&row, &joined) in rows.iter().zip(&joined).filter(|(row, _)| row.element == name) {
            ledger.post(row, joined, element.kind.station().is_some());
        }
        if run.figures.contains_key(&format!("{name}.entered")) {
            run.expect(name, "entered", ledger.count("entered") - ledger.count("moved_over"));
            run.expect(name, "completed", ledger.count("left"));
            run.expect(name, "inside_mean", ledger.inside_steps.area(0.0, end) / end);
        }
        let shares: Vec<_> = run
            .figures
            .iter()
            .filter(|(path, _)| path.starts_with(&format!("{name}.share_")))
            .map(|(_, share)| share)
            .collect();
        assert!(
            shares.is_empty() || end == 0.0 || is_close(shares.iter().copied().sum(), 1.0),
            "the shares of {name} are {shares:?}"
        );
        match &element.kind {
            Kind::Station(_) => audit_station(model, id, run, &ledger, end),
            Kind::Conveyor(conveyor) => {
                assert!(ledger.inside_steps.max() <= conveyor.places.into(), "{name} is overfull")
            }
            Kind::Resource(staffing) => {
                assert!(rows.iter().all(|row| row.element != name || row.server <= staffing.size()))
            }
            _ => {}
        }
    }
}

fn audit_system(model: &Model, run: &Run, rows: &[Row], end: f64) {
    let (mut present, mut steps, mut stays) =
        (HashMap::new(), Steps::default(), HashMap::<_, Vec<f64>>::new());
    for row in rows {
        match row.event {
            "arrived" => assert!(present.insert(row.entity, row.time).is_none()),
            "completed" | "lost" | "scrapped" | "consumed" => stays
                .entry(row.event)
                .or_default()
                .extend(present.remove(&row.entity).map(|arrived| row.time - arrived)),
            _ => continue,
        }
        steps.set(row.time, present.len());
    }
    let figure =
        |metric: &str| run.figures.get(&format!("system.{metric}")).copied().unwrap_or(0.0);
    for way in ["completed", "lost", "scrapped", "consumed"] {
        assert_eq!(figure(way), stays.get(way).map_or(0, Vec::len) as f64, "{way}");
    }
    run.expect(
        "system",
        "arrived",
        ["completed", "lost", "scrapped", "consumed", "inside"].map(figure).iter().sum(),
    );
    run.expect("system", "inside", present.len() as f64);
    assert_eq!(run.unfinished, present.keys().copied().collect(), "the engine has lost entities");
    run.expect("system", "time_mean", mean(stays.get("completed").map_or(&[], Vec::as_slice)));
    run.expect("system", "wip_max", steps.max());
    run.expect("system", "wip_mean", steps.area(0.0, end) / end);
    if model.run.until.is_none() {
        assert!(present.is_empty());
        // Little's law.
        run.expect("system", "wip_mean", stays.values().flatten().sum::<f64>() / end);
    }
}

fn audit_station(model: &Model, id: u32, run: &Run, ledger: &Ledger, end: f64) {
    let (name, station) = (&model.element(id).name, model.element(id).kind.station().unwrap());
    run.expect(name, "wait_mean", mean(&ledger.waits));
    let in_progress = ledger.waiting.values().map(|joined| end - joined);
    let waits = ledger.waits.iter().copied().chain(in_progress);
    run.expect(name, "wait_max", waits.fold(f64::NAN, f64::max));
    run.expect(name, "queue_mean", ledger.queue_steps.area(0.0, end) / end);
    run.expect(name, "queue_max", ledger.queue_steps.max());
    let servers = f64::from(station.staffing.size());
    if !station.is_task {
        run.expect(name, "share_busy", ledger.busy_steps.area(0.0, end) / (servers * end));
        assert!(ledger.busy_steps.max() <= servers);
    }
    if !station.is_task && station.batch.is_none() && station.staffing.preempt.is_none() {
        let most = f64::from(station.queue) + servers;
        assert!(ledger.inside_steps.max() <= most, "{name} is overfull");
        // One who came in for an empty server stays if the server then fails, closes or must wait.
        let keeps_servers = !station.competes
            && station.staffing.breakdowns.is_empty()
            && !station.staffing.has_shifts();
        assert!(
            !keeps_servers || ledger.waiting_steps.max() <= station.queue.into(),
            "the queue of {name} is overfull"
        );
    }

    // No server idles beside work that it could start, with the one resource that it needs idle too.
    let idle = |element| {
        run.spans
            .iter()
            .filter(move |(span, _)| span.element == element && span.state == State::Idle)
            .map(|(span, end)| (span.since, *end))
    };
    let visit = model.visit(id);
    let waited_in_vain: f64 = match &visit.needs[..] {
        _ if station.batch.is_some() || station.lanes.len() > 1 => 0.0,
        _ if visit.setup.is_some() && station.competes => 0.0,
        [] => idle(id).map(|(from, to)| ledger.queue_steps.area(from, to)).sum(),
        [need] if need.options.len() == 1 && !need.is_held => {
            let both = idle(id).flat_map(|(from, to)| {
                idle(need.options[0].resource)
                    .map(move |(start, end)| (from.max(start), to.min(end)))
            });
            both.filter(|(from, to)| from < to)
                .map(|(from, to)| ledger.queue_steps.area(from, to))
                .sum()
        }
        _ => 0.0,
    };
    assert_eq!(waited_in_vain, 0.0, "{name} idles beside work");
}
