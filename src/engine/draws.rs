//! A replication's random streams.

use super::NONE;
use super::evaluate::LONGEST;
use crate::expr::Expr;
use crate::model::Model;
use crate::random::{Distribution, Sampler, Stream};

pub struct Draws<'m> {
    model: &'m Model,
    /// One for each of the model's draws. It stays empty if its stream is shared, or if it is an [`Upcoming`].
    samplers: Vec<Sampler>,
    streams: Vec<Stream>,
}

impl<'m> Draws<'m> {
    pub fn new(model: &'m Model, replication: u32) -> Self {
        let streams = model.streams.iter().map(|stream| Stream::new(stream.id, replication));
        Self {
            model,
            samplers: vec![Sampler::default(); model.draws.len()],
            streams: streams.collect(),
        }
    }

    #[inline(always)]
    pub fn next(&mut self, draw: u32) -> f64 {
        self.samplers[draw as usize].ready().unwrap_or_else(|| self.draw_now(draw))
    }

    #[cold]
    #[inline(never)]
    fn draw_now(&mut self, index: u32) -> f64 {
        let draw = &self.model.draws[index as usize];
        let stream = &mut self.streams[draw.stream as usize];
        if self.model.streams[draw.stream as usize].is_shared {
            draw.distribution.draw(stream)
        } else {
            self.samplers[index as usize].refill(&draw.distribution, stream)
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
    value: f64,
    later: Sampler,
    /// `NONE` if the time must be worked out in the general way.
    draw: u32,
}

impl Upcoming {
    /// Only a plain model's draws qualify, and only if adding them to a time never needs the grid.
    pub fn new(time: Option<&Expr>, draws: &mut Draws) -> Self {
        let model = draws.model;
        let mut upcoming = Self { value: 0.0, later: Sampler::default(), draw: NONE };
        if let Some(&Expr::Draw(draw)) = time
            && model.is_plain
            && (model.grid.is_whole() || draws.is_continuous(draw))
            && let (least, most) = model.draws[draw as usize].distribution.practical_bounds()
            && least >= 0.0
            && most <= LONGEST
        {
            upcoming.draw = draw;
            upcoming.take(draws);
        }
        upcoming
    }

    #[inline(always)]
    pub fn take(&mut self, draws: &mut Draws) -> Option<f64> {
        let next = match self.later.ready() {
            Some(next) => next,
            None if self.draw == NONE => return None,
            None => self.refill(draws),
        };
        Some(std::mem::replace(&mut self.value, next))
    }

    #[cold]
    #[inline(never)]
    fn refill(&mut self, draws: &mut Draws) -> f64 {
        let draw = &draws.model.draws[self.draw as usize];
        self.later.refill(&draw.distribution, &mut draws.streams[draw.stream as usize])
    }
}
