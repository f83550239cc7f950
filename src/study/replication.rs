//! Running one replication, and reading its figures.

use serde::{Deserialize, Serialize};

use super::{batches, series, signs};
use crate::engine::{Engine, Fault, Observer};
use crate::metrics::{Metrics, work_out_finals};
use crate::model::{Model, Pooling};

pub const MAX_ENTITIES: u32 = 20_000_000;

/// How a replication is run and read, beyond what its model says.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Method {
    pub max_entities: u32,
    /// How many stretches of the run give a set of figures each.
    pub batches: u32,
    /// The length of the periods of a series, if one is wanted.
    pub every: Option<f64>,
    /// The series has only the system's lines.
    pub is_pilot: bool,
    /// A replication that has a series also gives its times in system.
    pub keeps_times: bool,
}

impl Default for Method {
    fn default() -> Self {
        Self {
            max_entities: MAX_ENTITIES,
            batches: 1,
            every: None,
            is_pilot: false,
            keeps_times: false,
        }
    }
}

/// What a replication gave. NaN is a figure with no observations.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// The model's figures, for each batch in turn.
    pub figures: Vec<f64>,
    /// The [`signs`] by which the run is judged.
    pub signs: Vec<f64>,
    /// The lines of a [`series`], for each period in turn.
    pub series: Vec<f64>,
    /// Times in system, each followed by how many entities it stands for.
    pub times: Vec<f64>,
    /// The [`Durations`](crate::stats::Durations) behind the percentiles, for each batch in turn.
    pub durations: Vec<u8>,
}

/// Runs a replication, counted from 1. `watch` is told the time now and then; if it stops the run, the record is void.
pub fn replicate(
    model: &Model,
    replication: u32,
    method: Method,
    watch: &mut dyn FnMut(f64) -> bool,
) -> Result<Record, Box<Fault>> {
    Replicator::new(model, ()).run(replication, method, watch)
}

/// As [`replicate`], with a further observer of every event.
pub fn record(
    model: &Model,
    replication: u32,
    method: Method,
    observer: &mut dyn Observer,
) -> Result<Record, Box<Fault>> {
    Replicator::new(model, observer).run(replication, method, &mut |_| true)
}

type Measured<'m, O, const PLAIN: bool> = Engine<'m, (Metrics<'m, PLAIN>, O), PLAIN>;

/// Runs one model's replications in turn, each in the memory of the last.
pub enum Replicator<'m, O = ()> {
    Plain(Measured<'m, O, true>),
    General(Measured<'m, O, false>),
}

impl<'m, O: Observer> Replicator<'m, O> {
    pub fn new(model: &'m Model, observer: O) -> Self {
        if model.is_plain {
            Self::Plain(Engine::new(model, (Metrics::new(model), observer)))
        } else {
            Self::General(Engine::new(model, (Metrics::new(model), observer)))
        }
    }

    /// As [`replicate`].
    pub fn run(
        &mut self,
        replication: u32,
        method: Method,
        watch: &mut dyn FnMut(f64) -> bool,
    ) -> Result<Record, Box<Fault>> {
        match self {
            Self::Plain(engine) => run(engine, replication, method, watch),
            Self::General(engine) => run(engine, replication, method, watch),
        }
    }
}

fn run<O: Observer, const PLAIN: bool>(
    engine: &mut Measured<O, PLAIN>,
    replication: u32,
    method: Method,
    watch: &mut dyn FnMut(f64) -> bool,
) -> Result<Record, Box<Fault>> {
    let model = engine.model();
    engine.observer.0.clear();
    engine.begin(replication, method.max_entities)?;
    let (warmup, end) = (model.run.warmup, model.run.until.unwrap_or(f64::INFINITY));
    // The times that cut the measured part of the run into equal stretches, its start included.
    let cuts = |count: u32| {
        (0..count)
            .map(move |cut| warmup + (end - warmup) * f64::from(cut) / f64::from(count))
            .map(|cut| model.grid.snap(cut))
    };
    let mut restarts =
        (warmup > 0.0).then_some(warmup).into_iter().chain(cuts(method.batches).skip(1)).peekable();
    let mut quarters = cuts(4).filter(|_| end.is_finite()).peekable();
    let mut swings = cuts(if method.batches > 1 { batches::PERIODS } else { 0 }).peekable();
    let mut areas = Vec::new();
    let mut periods = method.every.map(|every| series::Periods::new(model, every, method.is_pilot));
    let mut record = Record::default();
    let mut flows = signs::FlowWatch::default();
    let read = |engine: &mut Measured<O, PLAIN>, now: f64, record: &mut Record| {
        engine.report_in_progress();
        let metrics = &mut engine.observer.0;
        metrics.add_figures(now, &mut record.figures);
        metrics.write_times(&mut record.durations);
        if method.keeps_times && method.every.is_some() {
            record.times.extend(metrics.times());
        }
    };

    loop {
        let next_period = periods.as_ref().map(series::Periods::next_end);
        let stop = [
            restarts.peek().copied(),
            quarters.peek().copied(),
            swings.peek().copied(),
            next_period,
        ]
        .into_iter()
        .flatten()
        .fold(end, f64::min);
        let is_over = !engine.advance(stop, watch)? || stop == end;
        let now = engine.now();
        if engine.was_stopped() {
            return Ok(record);
        }
        while quarters.next_if(|&quarter| quarter <= now).is_some() {
            signs::note_areas(model, &engine.observer.0, now, &mut record.signs);
            flows.note(model, &engine.observer.0, |id| engine.inside(id));
        }
        while swings.next_if(|&edge| edge <= now).is_some() {
            areas.push(engine.observer.0.inside_area(model.elements.len(), now));
        }
        if let Some(periods) = periods.as_mut().filter(|_| is_over || next_period == Some(stop)) {
            periods.close(
                now,
                engine.observer.0.totals(now, engine.open_spans()),
                &mut record.series,
            );
            if periods.is_too_long() {
                let advice = "the series has passed ten million values; use a longer `--every`";
                return Err(engine.fault(advice.to_owned()));
            }
        }
        while let Some(restart) = restarts.next_if(|&restart| restart <= now || is_over) {
            engine.account_for_units();
            if restart > warmup {
                read(engine, now, &mut record);
            } else {
                engine.report_in_progress();
            }
            engine.observer.0.restart(now);
        }
        if is_over {
            break;
        }
    }

    engine.check_end()?;
    let now = engine.now();
    if !areas.is_empty() {
        areas.push(engine.observer.0.inside_area(model.elements.len(), now));
    }
    let is_too_short = !areas.is_empty() && batches::is_too_short(&areas);
    signs::note_end(model, &engine.observer.0, now, is_too_short, &mut record.signs);
    let (inside, spans) = (|id| engine.inside(id), engine.open_spans());
    flows.finish(model, &engine.observer.0, inside, spans, now, &mut record.signs);
    // This closes the units' spans, which until now tell how long each has worked.
    engine.report_end();
    read(engine, now, &mut record);
    pool_batches(model, engine.drawn(), &mut record.figures);
    Ok(record)
}

/// Makes each batch's figures an estimate for the whole run. A maximum or an end state has only one.
fn pool_batches(model: &Model, drawn: &[f64], figures: &mut [f64]) {
    let (width, batches) = (model.figures.len(), figures.len() / model.figures.len());
    let poolings = || {
        model
            .figures
            .iter()
            .map(|figure| figure.metric.pooling())
            .enumerate()
            .filter(|_| batches > 1)
    };
    for (index, pooling) in poolings() {
        let column = figures[index..].iter().step_by(width).copied();
        let whole = if pooling == Pooling::Max {
            column.fold(f64::NAN, f64::max)
        } else {
            figures[figures.len() - width + index]
        };
        for value in figures[index..].iter_mut().step_by(width) {
            match pooling {
                Pooling::Mean => {}
                Pooling::Sum => *value *= batches as f64,
                Pooling::Max | Pooling::Last => *value = whole,
            }
        }
    }
    figures.chunks_mut(width).for_each(|batch| work_out_finals(model, drawn, batch));
    for (index, _) in
        poolings().filter(|(_, pooling)| matches!(pooling, Pooling::Max | Pooling::Last))
    {
        figures[index..]
            .iter_mut()
            .step_by(width)
            .take(batches - 1)
            .for_each(|value| *value = f64::NAN);
    }
}
