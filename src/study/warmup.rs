//! Choosing a warm-up from pilot runs.

use std::ops::ControlFlow;

use super::ordered;
use super::replication::{Method, replicate};
use super::series::{SYSTEM_LINES, Trend};
use crate::engine::Fault;
use crate::grid::tidy;
use crate::model::Model;
use crate::stats::{Moments, autocorrelation, mser5};

pub const PILOTS: u32 = 10;
const PERIODS: usize = 500;
const HALF: usize = PERIODS / 2;
/// Pilots that differ by no more than this share of a figure are the same.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Copy, Default)]
pub struct Choice {
    pub warmup: f64,
    /// If not, the warm-up is half the run, which is the most that it can be.
    pub settles: bool,
}

/// For both the work in progress and the throughput to have settled.
///
/// The pilots are the last replications there can be, so that the choice is independent of the study's own.
pub fn choose(
    model: &Model,
    until: f64,
    max_entities: u32,
    jobs: usize,
) -> Result<Choice, Box<Fault>> {
    let every = Some(until / PERIODS as f64);
    let method = Method { max_entities, every, is_pilot: true, ..Method::default() };
    let pilot = |(): &mut (), index: u64, _: &_| {
        replicate(model, u32::MAX - index as u32, method, &mut |_| true)
    };
    let mut pilots = Vec::new();
    let fault = ordered::run(0..PILOTS.into(), jobs, pilot, |records| {
        records.into_iter().try_for_each(|record| match record {
            Ok(record) => {
                pilots.push(record.series);
                ControlFlow::Continue(())
            }
            Err(fault) => ControlFlow::Break(fault),
        })
    });
    fault.map_or(Ok(()), Err)?;
    let lines = SYSTEM_LINES.iter().enumerate().filter(|(_, trend)| **trend != Trend::Wait);
    let mut each = lines.map(|(line, _)| {
        let of_pilot = |series: &Vec<f64>| {
            let values = series.iter().skip(line).step_by(SYSTEM_LINES.len()).copied();
            values.chain(std::iter::repeat(0.0)).take(PERIODS).collect()
        };
        periods_to_drop(&pilots.iter().map(of_pilot).collect::<Vec<_>>())
    });
    let dropped = each.try_fold(0, |most, periods| Some(periods?.max(most)));
    let warmup = tidy(until * dropped.unwrap_or(HALF).min(HALF) as f64 / PERIODS as f64);
    Ok(Choice { warmup, settles: dropped.is_some() })
}

/// `None` if the pilots are still changing in the second half.
///
/// MSER-5 stops where what is left of the start is lost in the pilots' noise, but a study of many
/// replications would still show it. So the warm-up is twice that, and twice the model's memory.
fn periods_to_drop(pilots: &[Vec<f64>]) -> Option<usize> {
    let mean = |period| pilots.iter().map(|pilot| pilot[period]).sum::<f64>() / pilots.len() as f64;
    let means: Vec<f64> = (0..PERIODS).map(mean).collect();
    // A slow swing late in the run can draw the rule there by chance.
    let early = || (!has_trend(pilots)).then(|| mser5(&means[..HALF]).unwrap_or(HALF));
    Some(2 * mser5(&means).or_else(early)?.max(memory(pilots, &means)))
}

/// Whether the last quarter surely differs from the second.
fn has_trend(pilots: &[Vec<f64>]) -> bool {
    let quarter =
        |pilot: &[f64], nth: usize| pilot[nth * HALF / 2..][..HALF / 2].iter().sum::<f64>();
    let changes: Moments =
        pilots.iter().map(|pilot| quarter(pilot, 3) - quarter(pilot, 1)).collect();
    changes.interval(0.99).is_some_and(|change| change.low > 0.0 || change.high < 0.0)
}

/// For how many periods chance keeps a pilot away from the others: its integrated autocorrelation.
fn memory(pilots: &[Vec<f64>], means: &[f64]) -> usize {
    // A correlation has no scale, so it would find a pattern even in the rounding of the means.
    let gap =
        |(own, all): (&f64, &f64)| if (own - all).abs() > ROUNDING * all { own - all } else { 0.0 };
    let apart = |pilot: &Vec<f64>| pilot.iter().zip(means).map(gap).collect();
    let apart: Vec<Vec<f64>> = pilots.iter().map(apart).collect();
    let likeness = |lag| {
        apart.iter().map(|pilot| autocorrelation(pilot, lag)).sum::<f64>() / apart.len() as f64
    };
    (2.0 * (1..HALF).map(likeness).take_while(|&likeness| likeness > 0.05).sum::<f64>()).ceil()
        as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pilots_that_differ_only_by_rounding_have_no_memory() {
        let pilots = vec![vec![0.7; PERIODS]; PILOTS as usize];
        let mut means = vec![0.7; PERIODS];
        means[HALF..].fill(0.7_f64.next_up());
        assert_eq!(memory(&pilots, &means), 0);
    }
}
