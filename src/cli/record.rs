//! The outputs that follow a run event by event.

use std::io::{self, Write};

use anyhow::Result;

use super::flags::StudyFlags;
use super::publish::Publisher;
use super::terminal::Progress;
use crate::engine::{Event, Fault, Observer};
use crate::model::Model;
use crate::output::file::Output;
use crate::output::log::Log;
use crate::study::plan::Protocol;
use crate::study::replication::{self, Method, Record};
use crate::study::results::Results;
use crate::study::{Listener, Unit};

const PREVIEW_LINES: u64 = 200;

/// Shows the start of the log from a short run of its own, so that the real one pays nothing for it.
pub fn preview_log(model: &Model, protocol: &Protocol) -> io::Result<()> {
    let mut out = Output::stderr();
    let mut log = Log::new(model, &mut out, PREVIEW_LINES);
    let method = Method { max_entities: protocol.method.max_entities, ..Method::default() };
    // The real run meets the same fault, and reports it.
    let _ = replication::record(model, protocol.first_replication, method, &mut log);
    if log.finish()? {
        writeln!(out, "… the log goes on: `--log FILE` gives the rest")?;
    }
    out.finish()
}

pub struct Recorder<'a> {
    publisher: Publisher<'a>,
    progress: &'a Progress,
    logs: Vec<Output>,
}

impl<'a> Recorder<'a> {
    pub fn new(
        publisher: Publisher<'a>,
        flags: &StudyFlags,
        progress: &'a Progress,
    ) -> Result<Self> {
        let mut recorder = Self { publisher, progress, logs: Vec::new() };
        let in_folder = recorder.is_single_run().then_some("progress.log");
        recorder.logs = recorder.publisher.open(flags.events.log.as_ref(), in_folder)?;
        Ok(recorder)
    }

    pub fn is_single_run(&self) -> bool {
        !self.publisher.plan.is_sweep && self.publisher.plan.scenarios[0].replications == 1
    }

    pub fn finish(self, results: &[Results]) -> Result<()> {
        self.publisher.finish(results, self.logs)
    }
}

/// Every observer of one replication.
struct Audience<'a, 'm> {
    logs: Vec<Log<'m, &'a mut Output>>,
    show_time: &'a dyn Fn(f64),
}

impl Observer for Audience<'_, '_> {
    #[inline(always)]
    fn observe(&mut self, now: f64, event: Event) {
        self.logs.iter_mut().for_each(|log| log.observe(now, event));
    }

    fn goes_on(&mut self, now: f64) -> bool {
        (self.show_time)(now);
        self.logs.iter_mut().all(|log| log.goes_on(now))
    }
}

impl Listener for Recorder<'_> {
    fn observes(&self, unit: Unit) -> bool {
        unit == Unit::default() && !self.logs.is_empty()
    }

    fn observe(
        &mut self,
        unit: Unit,
        model: &Model,
        replication: u32,
        method: Method,
    ) -> io::Result<Result<Record, Box<Fault>>> {
        let scenarios = &self.publisher.plan.scenarios;
        let show_time = |now: f64| {
            let replications =
                f64::from(unit.index) + now / model.run.until.unwrap_or(f64::INFINITY);
            let share = replications / f64::from(scenarios[unit.scenario as usize].replications);
            self.progress.set((f64::from(unit.scenario) + share) / scenarios.len() as f64);
        };
        let logs = self
            .logs
            .iter_mut()
            .filter(|_| unit == Unit::default())
            .map(|out| Log::new(model, out, u64::MAX))
            .collect();
        let mut audience = Audience { logs, show_time: &show_time };
        let record = replication::record(model, replication, method, &mut audience);
        audience.logs.into_iter().try_for_each(|log| log.finish().map(drop))?;
        Ok(record)
    }

    fn take(&mut self, unit: Unit, record: &Record) -> io::Result<()> {
        self.publisher.take(unit, record)
    }
}
