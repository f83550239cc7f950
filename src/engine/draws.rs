//! A replication's random streams.

use super::NONE;
use super::evaluate::LONGEST;
use crate::expr::Expr;
use crate::model::Model;
use crate::random::{Distribution, Sampler, Stream};

/// So that the blocks of a large model stay in the processor's cache.
const MOST_VALUES_AHEAD: usize = 1 << 14;

pub struct Draws<'m> {
    model: &'m Model,
    /// One for each of the model's draws. It stays empty if its stream is shared, or if it is an [`Upcoming`].
    samplers: Vec<Sampler>,
    streams: Vec<Stream>,
    largest_block: usize,
}

impl<'m> Draws<'m> {
    pub fn new(model: &'m Model) -> Self {
        let largest_block = (MOST_VALUES_AHEAD / model.draws.len().max(1)).clamp(32, 512);
        let samplers = vec![Sampler::default(); model.draws.len()];
        Self { model, samplers, streams: Vec::new(), largest_block }
    }

    pub fn begin(&mut self, replication: u32) {
        let streams = self.model.streams.iter();
        self.streams.clear();
        self.streams.extend(streams.map(|stream| Stream::new(stream.id, replication)));
        self.samplers.iter_mut().for_each(Sampler::begin);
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
            self.samplers[index as usize].refill(&draw.distribution, stream, self.largest_block)
        }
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
    pub fn new(time: Option<&Expr>, model: &Model) -> Self {
        let mut upcoming = Self { value: 0.0, later: Sampler::default(), draw: NONE };
        if let Some(&Expr::Draw(draw)) = time
            && model.is_plain
            && let distribution = &model.draws[draw as usize].distribution
            && (model.grid.is_whole() || distribution.is_continuous())
            && let (least, most) = distribution.practical_bounds()
            && least >= 0.0
            && most <= LONGEST
        {
            upcoming.draw = draw;
        }
        upcoming
    }

    pub fn begin(&mut self, draws: &mut Draws) {
        self.later.begin();
        self.take(draws);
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
        let stream = &mut draws.streams[draw.stream as usize];
        self.later.refill(&draw.distribution, stream, draws.largest_block)
    }
}
