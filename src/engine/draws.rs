//! A replication's random streams.

use super::NONE;
use super::evaluate::LONGEST;
use crate::expr::Expr;
use crate::model::Model;
use crate::random::{Distribution, Sampler, Stream};

pub struct Draws<'m> {
    model: &'m Model,
    /// One for each of the model's draws. That of a shared stream stays empty.
    samplers: Vec<Sampler<'m>>,
    streams: Vec<Stream>,
}

impl<'m> Draws<'m> {
    pub fn new(model: &'m Model, replication: u32) -> Self {
        let streams: Vec<_> =
            model.streams.iter().map(|stream| Stream::new(stream.id, replication)).collect();
        let samplers = model
            .draws
            .iter()
            .map(|draw| Sampler::new(&draw.distribution, streams[draw.stream as usize]))
            .collect();
        Self { model, samplers, streams }
    }

    #[inline(always)]
    pub fn next(&mut self, draw: u32) -> f64 {
        self.samplers[draw as usize].ready().unwrap_or_else(|| self.draw_now(draw))
    }

    #[cold]
    #[inline(never)]
    fn draw_now(&mut self, index: u32) -> f64 {
        let draw = &self.model.draws[index as usize];
        if self.model.streams[draw.stream as usize].is_shared {
            self.next_from(&draw.distribution, draw.stream)
        } else {
            self.samplers[index as usize].refill()
        }
    }

    pub fn is_continuous(&self, draw: u32) -> bool {
        self.model.draws[draw as usize].distribution.is_continuous()
    }

    pub fn next_from(&mut self, distribution: &Distribution, stream: u32) -> f64 {
        distribution.draw(&mut self.streams[stream as usize])
    }
}

/// A time that is drawn one use early, so that scheduling an event never waits for a lookup.
pub struct Upcoming {
    /// `NONE` if the time must be worked out in the general way.
    draw: u32,
    value: f64,
}

impl Upcoming {
    /// Only a plain model's draws qualify, and only if adding them to a time never needs the grid.
    pub fn new(time: Option<&Expr>, draws: &mut Draws) -> Self {
        let model = draws.model;
        match time {
            Some(&Expr::Draw(draw))
                if model.is_plain && (model.grid.is_whole() || draws.is_continuous(draw)) =>
            {
                let (least, most) = model.draws[draw as usize].distribution.practical_bounds();
                if least >= 0.0 && most <= LONGEST {
                    Self { draw, value: draws.next(draw) }
                } else {
                    Self::NEVER
                }
            }
            _ => Self::NEVER,
        }
    }

    const NEVER: Self = Self { draw: NONE, value: 0.0 };

    #[inline(always)]
    pub fn take(&mut self, draws: &mut Draws) -> Option<f64> {
        let sampler = draws.samplers.get_mut(self.draw as usize)?;
        let value = self.value;
        self.value = sampler.ready().unwrap_or_else(|| sampler.refill());
        Some(value)
    }
}
