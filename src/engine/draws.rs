//! A replication's random streams.

use super::evaluate::LONGEST;
use super::table::Table;
use crate::expr::Expr;
use crate::model::Model;
use crate::random::{Distribution, Sampler, Stream};

/// So that the blocks of a large model stay in the processor's cache.
const MOST_VALUES_AHEAD: usize = 1 << 14;

pub struct Draws<'m> {
    model: &'m Model,
    /// One for each of the model's draws. It stays empty if its stream is shared, or if it is an [`Upcoming`].
    samplers: Table<Sampler>,
    streams: Vec<Stream>,
    largest_block: usize,
    /// The draws made so far for one batch's time, each with whether the member in hand has used it.
    shared: Vec<(Shared, bool)>,
}

#[derive(Clone, Copy)]
enum Shared {
    Value {
        draw: u32,
        value: f64,
    },
    /// Where parameters vary, members share the random numbers that the stream was about to give.
    Numbers {
        stream: u32,
        state: Stream,
    },
}

impl<'m> Draws<'m> {
    pub fn new(model: &'m Model) -> Self {
        let largest_block = (MOST_VALUES_AHEAD / model.draws.len().max(1)).clamp(32, 512);
        let samplers = vec![Sampler::default(); model.draws.len()].into();
        Self { model, samplers, streams: Vec::new(), largest_block, shared: Vec::new() }
    }

    pub fn begin(&mut self, replication: u32) {
        let streams = self.model.streams.iter();
        self.streams.clear();
        self.streams.extend(streams.map(|stream| Stream::new(stream.id, replication)));
        self.samplers.iter_mut().for_each(Sampler::begin);
    }

    #[inline(always)]
    pub fn next(&mut self, draw: u32) -> f64 {
        self.samplers[draw].ready().unwrap_or_else(|| self.draw_now(draw))
    }

    #[cold]
    #[inline(never)]
    fn draw_now(&mut self, index: u32) -> f64 {
        let draw = &self.model.draws[index as usize];
        let stream = &mut self.streams[draw.stream as usize];
        if self.model.streams[draw.stream as usize].is_shared {
            draw.distribution.draw(stream)
        } else {
            self.samplers[index].refill(&draw.distribution, stream, self.largest_block)
        }
    }

    pub fn next_from(&mut self, distribution: &Distribution, stream: u32) -> f64 {
        distribution.draw(&mut self.streams[stream as usize])
    }

    pub fn begin_batch(&mut self) {
        self.shared.clear();
    }

    pub fn next_member(&mut self) {
        self.shared.iter_mut().for_each(|(_, is_used)| *is_used = false);
    }

    /// What an earlier member of the batch drew, if `read` takes it.
    fn reuse(&mut self, read: impl Fn(Shared) -> Option<f64>) -> Option<f64> {
        let mut unused = self.shared.iter_mut().filter(|(_, is_used)| !is_used);
        unused.find_map(|(shared, is_used)| read(*shared).inspect(|_| *is_used = true))
    }

    /// As [`next`](Self::next), but once for a whole batch.
    pub fn next_in_batch(&mut self, wanted: u32) -> f64 {
        let earlier = self.reuse(|shared| match shared {
            Shared::Value { draw, value } if draw == wanted => Some(value),
            _ => None,
        });
        earlier.unwrap_or_else(|| {
            let value = self.next(wanted);
            self.shared.push((Shared::Value { draw: wanted, value }, true));
            value
        })
    }

    /// As [`next_from`](Self::next_from), but on the same random numbers for a whole batch.
    pub fn next_in_batch_from(&mut self, distribution: &Distribution, wanted: u32) -> f64 {
        let earlier = self.reuse(|shared| match shared {
            Shared::Numbers { stream, mut state } if stream == wanted => {
                Some(distribution.draw(&mut state))
            }
            _ => None,
        });
        earlier.unwrap_or_else(|| {
            let state = self.streams[wanted as usize];
            self.shared.push((Shared::Numbers { stream: wanted, state }, true));
            self.next_from(distribution, wanted)
        })
    }
}

/// A time that is drawn one use early, so that scheduling an event never waits for a lookup.
pub struct Upcoming {
    value: f64,
    later: Sampler,
    origin: Origin,
}

#[derive(Clone, Copy)]
enum Origin {
    Draw(u32),
    /// The value never changes.
    Constant,
    /// The time must be worked out in the general way.
    Other,
}

impl Upcoming {
    /// Only a plain model's times qualify, and only if adding them to a time never needs the grid.
    pub fn new(time: Option<&Expr>, model: &Model) -> Self {
        let is_sound = |(least, most)| least >= 0.0 && most <= LONGEST;
        let (origin, value) = match time.filter(|_| model.is_plain) {
            Some(&Expr::Draw(draw))
                if let distribution = &model.draws[draw as usize].distribution
                    && (model.grid.is_whole() || distribution.is_continuous())
                    && is_sound(distribution.practical_bounds()) =>
            {
                (Origin::Draw(draw), 0.0)
            }
            Some(&Expr::Const(time)) if model.grid.is_whole() && is_sound((time, time)) => {
                (Origin::Constant, time)
            }
            _ => (Origin::Other, 0.0),
        };
        Self { value, later: Sampler::default(), origin }
    }

    pub fn begin(&mut self, draws: &mut Draws) {
        self.later.begin();
        self.take(draws);
    }

    #[inline(always)]
    pub fn take(&mut self, draws: &mut Draws) -> Option<f64> {
        let next = match self.later.ready() {
            Some(next) => next,
            None => {
                std::hint::cold_path();
                match self.origin {
                    Origin::Draw(draw) => self.refill(draw, draws),
                    Origin::Constant => self.value,
                    Origin::Other => return None,
                }
            }
        };
        Some(std::mem::replace(&mut self.value, next))
    }

    #[cold]
    #[inline(never)]
    fn refill(&mut self, draw: u32, draws: &mut Draws) -> f64 {
        let draw = &draws.model.draws[draw as usize];
        let stream = &mut draws.streams[draw.stream as usize];
        self.later.refill(&draw.distribution, stream, draws.largest_block)
    }
}
