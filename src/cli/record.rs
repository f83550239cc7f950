//! The outputs that follow a run event by event.

use std::io::{self, Write};

use anyhow::Result;

use super::flags::EventFlags;
use super::publish::Publisher;
use super::terminal::Progress;
use crate::engine::{Event, Fault, Observer};
use crate::metrics::Occupancy;
use crate::model::Model;
use crate::output::cell::Cell;
use crate::output::file::Output;
use crate::output::log::Log;
use crate::output::rows::Dialect;
use crate::output::statistics::{columns, leading_cells};
use crate::output::table::write_csv;
use crate::output::trace::{self, EntityList, Form, Trace};
use crate::study::plan::{Models, Protocol};
use crate::study::replication::{self, Method, Record};
use crate::study::results::Results;
use crate::study::{Listener, Replica};

const PREVIEW_LINES: u64 = 200;

/// Shows the start of the log from a short run of its own, so that the real one pays nothing for it.
pub fn preview_log(model: &Model, protocol: &Protocol) -> io::Result<()> {
    let mut out = Output::stderr();
    let mut audience =
        Audience { logs: vec![Log::new(&mut out, PREVIEW_LINES)], ..Audience::default() };
    let method = Method { max_entities: protocol.method.max_entities, ..Method::default() };
    // The real run meets the same fault, and reports it.
    let _ = replication::record(model, protocol.first_replication, method, &mut audience);
    if audience.finish()? {
        writeln!(out, "… the log goes on: `--log FILE` gives the rest")?;
    }
    out.finish()
}

pub struct Recorder<'a> {
    publisher: Publisher<'a>,
    progress: &'a Progress,
    logs: Vec<Output>,
    trace: Option<Output>,
    entities: Option<Output>,
    /// The attributes of all the scenarios.
    attributes: Vec<String>,
    /// Those of them that name the rows of job tables.
    row_names: Vec<String>,
    levels: Option<Output>,
    /// One for each scenario so far.
    occupancies: Vec<Occupancy>,
}

impl<'a> Recorder<'a> {
    pub fn new(
        mut publisher: Publisher<'a>,
        models: &Models,
        flags: &EventFlags,
        progress: &'a Progress,
    ) -> Result<Self> {
        let plan = publisher.plan;
        let (mut attributes, mut row_names) = (Vec::new(), Vec::new());
        for scenario in
            (0..plan.scenarios.len()).filter(|_| flags.entities.is_some() || flags.trace.is_some())
        {
            let model = models.get(scenario);
            add_new(&mut attributes, trace::attribute_names(&model));
            add_new(&mut row_names, trace::row_names(&model));
        }

        let trace = publisher.open(flags.trace.as_ref(), None)?.pop();
        let entities = publisher.open(flags.entities.as_ref(), None)?.pop();
        let levels = publisher.open(flags.levels.as_ref(), None)?.pop();
        let logs =
            publisher.open(flags.log.as_ref(), plan.is_single_run().then_some("progress.log"))?;
        // Only now, since what is sent to a stream cannot be taken back if another output is refused.
        let with_header = |out: Option<Output>, own: &[&str], attributes: &[String]| {
            let mut columns = columns(plan, own);
            for name in attributes {
                let is_taken = columns.contains(name);
                columns.push(if is_taken { format!("set.{name}") } else { name.clone() });
            }
            out.map(|out| out.with_header(columns)).transpose()
        };
        let trace = with_header(trace, &trace::TRACE_COLUMNS, &row_names)?;
        let entities = with_header(entities, &trace::ENTITY_COLUMNS, &attributes)?;
        let log = |out: Output| match out.dialect() {
            Dialect::Workbook => out.with_header(vec!["line".to_owned()]),
            Dialect::Csv => Ok(out),
        };
        let logs = logs.into_iter().map(log).collect::<io::Result<_>>()?;
        Ok(Self {
            publisher,
            progress,
            logs,
            trace,
            entities,
            attributes,
            row_names,
            levels,
            occupancies: Vec::new(),
        })
    }

    pub fn finish(mut self, results: &[Results]) -> Result<()> {
        if let Some(out) = &mut self.levels {
            let plan = self.publisher.plan;
            let whole = self
                .occupancies
                .iter()
                .enumerate()
                .filter(|&(scenario, _)| results[scenario].failure.is_none());
            let rows = whole.flat_map(|(scenario, occupancy)| {
                let leading = leading_cells(plan, scenario);
                occupancy.shares().map(move |(element, level, share)| {
                    [&leading[..], &[Cell::from(element), (level as f64).into(), share.into()]]
                        .concat()
                })
            });
            write_csv(out.dialect(), &columns(plan, &["element", "level", "share"]), rows, out)?;
        }
        self.publisher.finish(
            results,
            self.logs
                .into_iter()
                .chain(self.trace)
                .chain(self.entities)
                .chain(self.levels)
                .collect(),
        )
    }
}

fn add_new<'n>(known: &mut Vec<String>, names: impl Iterator<Item = &'n str>) {
    for name in names {
        known.extend((!known.iter().any(|known| known == name)).then(|| name.to_owned()));
    }
}

/// Every observer of one replication.
#[derive(Default)]
struct Audience<'a> {
    logs: Vec<Log<&'a mut Output>>,
    trace: Option<Trace<'a, &'a mut Output>>,
    entities: Option<EntityList<'a, &'a mut Output>>,
    occupancy: Option<&'a mut Occupancy>,
    show_time: Option<&'a dyn Fn(f64)>,
}

impl Audience<'_> {
    /// Says whether a log was cut short.
    fn finish(self) -> io::Result<bool> {
        self.trace.map(Trace::finish).transpose()?;
        self.entities.map(EntityList::finish).transpose()?;
        self.logs.into_iter().try_fold(false, |is_cut_short, log| Ok(log.finish()? || is_cut_short))
    }
}

impl Observer for Audience<'_> {
    #[inline]
    fn observe(&mut self, now: f64, event: Event) {
        self.logs.iter_mut().for_each(|log| log.observe(now, event));
        self.trace.iter_mut().for_each(|trace| trace.observe(now, event));
        self.entities.iter_mut().for_each(|entities| entities.observe(now, event));
        self.occupancy.iter_mut().for_each(|occupancy| occupancy.observe(now, event));
    }

    fn wants_unfinished(&self) -> bool {
        self.entities.is_some()
    }

    fn goes_on(&mut self, now: f64) -> bool {
        self.show_time.inspect(|show_time| show_time(now));
        self.logs.iter_mut().all(|log| log.goes_on(now))
            && self.trace.iter_mut().all(|trace| trace.goes_on(now))
            && self.entities.iter_mut().all(|entities| entities.goes_on(now))
    }
}

impl Listener for Recorder<'_> {
    fn observes(&self, replica: Replica) -> bool {
        replica == Replica::default() && !self.logs.is_empty()
            || self.trace.is_some()
            || self.entities.is_some()
            || self.levels.is_some()
    }

    fn observe(
        &mut self,
        replica: Replica,
        model: &Model,
        replication: u32,
        method: Method,
    ) -> io::Result<Result<Record, Box<Fault>>> {
        let (plan, scenario) = (self.publisher.plan, replica.scenario as usize);
        let show_time = |now: f64| {
            let replications =
                f64::from(replica.index) + now / model.run.until.unwrap_or(f64::INFINITY);
            let share = replications / f64::from(plan.scenarios[scenario].replications);
            self.progress.set((scenario as f64 + share) / plan.scenarios.len() as f64);
        };
        if self.levels.is_some() && replica.index == 0 {
            self.occupancies.push(Occupancy::new(model));
        }
        let start =
            [leading_cells(plan, scenario), vec![Cell::Number(replication.into())]].concat();
        let form = |out: &Output, attributes| Form {
            dialect: out.dialect(),
            start: out.dialect().row_start(&start),
            attributes,
        };
        let mut audience = Audience {
            logs: self
                .logs
                .iter_mut()
                .filter(|_| replica == Replica::default())
                .map(|out| Log::new(out, u64::MAX))
                .collect(),
            trace: self
                .trace
                .as_mut()
                .map(|out| Trace::new(model, form(out, &self.row_names), out)),
            entities: self
                .entities
                .as_mut()
                .map(|out| EntityList::new(model, form(out, &self.attributes), out)),
            occupancy: self.occupancies.last_mut(),
            show_time: Some(&show_time),
        };
        let record = replication::record(model, replication, method, &mut audience);
        audience.finish().map(|_| record)
    }

    fn take(&mut self, replica: Replica, record: &Record) -> io::Result<()> {
        self.publisher.take(replica, record)
    }
}
