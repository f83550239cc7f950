//! Choosing the length of a series' periods.

use super::replication::{Method, replicate};
use super::series;
use crate::grid::tidy;
use crate::model::Model;
use crate::traffic::Estimate;

const MOST_PERIODS: f64 = 100.0;
/// In one replication of all the scenarios together.
const MOST_VALUES: f64 = 2e6;
/// A long run is not worth making twice: a pilot is stopped after the engine has asked this often
/// whether to go on, if the sources tell about when it would end.
const MOST_POLLS: u32 = 16;

pub fn choose(model: &Model, method: Method, scenarios: f64) -> f64 {
    let length = model.run.until.or_else(|| time_to_empty(model, method));
    let affordable = MOST_VALUES / scenarios / series::lines(model).len() as f64;
    let periods = affordable.floor().clamp(1.0, MOST_PERIODS);
    let Some(period) = length.map(|length| length / periods).filter(|&period| period > 0.0) else {
        return 1.0;
    };
    if model.run.until.is_some() {
        return tidy(period);
    }
    // Rounded up, so that no period ends a hair before the last event.
    let digit = libm::pow(10.0, libm::log10(period).floor() - 2.0);
    tidy((period / digit - 1e-9).ceil() * digit)
}

fn time_to_empty(model: &Model, method: Method) -> Option<f64> {
    let likely_end = Estimate::of(model).last_arrival();
    let (mut polls, mut reached) = (0, 0.0);
    let mut watch = |now| {
        (polls, reached) = (polls + 1, now);
        polls < MOST_POLLS || likely_end.is_none()
    };
    let record = replicate(model, 1, method, &mut watch).ok()?;
    let end = record.figures.get(model.find_figure("system.end_time").ok()?);
    end.copied().or(likely_end.map(|end| end.max(reached)))
}
