//! Choosing a warm-up from pilot runs.

use std::ops::ControlFlow;

use super::ordered;
use super::replication::{Method, replicate};
use crate::engine::Fault;
use crate::grid::tidy;
use crate::model::Model;
use crate::stats::mser5;

pub const PILOTS: u32 = 10;
const PERIODS: usize = 500;

/// When the work in progress, averaged over the pilots, has settled; `None` if it does not in the first half of the run.
///
/// The pilots are the last replications there can be, so that the choice is independent of the study's own.
pub fn choose(
    model: &Model,
    until: f64,
    max_entities: u32,
    jobs: usize,
) -> Result<Option<f64>, Box<Fault>> {
    let every = Some(until / PERIODS as f64);
    let method = Method { max_entities, every, is_pilot: true, ..Method::default() };
    let mut wip = [0.0; PERIODS];
    let pilot = |(): &mut (), index: u64, _: &_| {
        replicate(model, u32::MAX - index as u32, method, &mut |_| true)
    };
    let fault = ordered::run(0..PILOTS.into(), jobs, pilot, |records| {
        records.into_iter().try_for_each(|record| match record {
            Ok(record) => {
                wip.iter_mut().zip(record.series).for_each(|(sum, value)| *sum += value);
                ControlFlow::Continue(())
            }
            Err(fault) => ControlFlow::Break(fault),
        })
    });
    let settled = || mser5(&wip).map(|dropped| tidy(until * dropped as f64 / PERIODS as f64));
    fault.map_or_else(|| Ok(settled()), Err)
}
