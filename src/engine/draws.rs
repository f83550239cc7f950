//! A replication's random streams.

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

    pub fn next_from(&mut self, distribution: &Distribution, stream: u32) -> f64 {
        distribution.draw(&mut self.streams[stream as usize])
    }
}
