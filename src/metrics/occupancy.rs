//! How long the system and each element spend at each number of entities, or of units in use.

use crate::engine::{Event, Happening, Observer};
use crate::model::{ElementId, Kind, Model};

#[derive(Clone, Default)]
struct Track {
    level: usize,
    since: f64,
    /// By level, over all the replications so far.
    times: Vec<f64>,
}

/// Pools the replications of one scenario, each after its warm-up.
pub struct Occupancy {
    /// Each element's, and last the system's. A sink's stays `None`.
    tracks: Vec<Option<(String, Track)>>,
    warmup: f64,
}

impl Occupancy {
    pub fn new(model: &Model) -> Self {
        let holds_any = |kind: &Kind| {
            !matches!(kind, Kind::Sink) && kind.source().is_none_or(|source| source.waits_when_full)
        };
        let names = model
            .elements
            .iter()
            .map(|element| holds_any(&element.kind).then_some(element.name.as_str()))
            .chain([Some("system")]);
        Self {
            tracks: names.map(|name| Some((name?.to_owned(), Track::default()))).collect(),
            warmup: model.run.warmup,
        }
    }

    /// The system, then each element, with each level's share of the time.
    pub fn shares(&self) -> impl Iterator<Item = (&str, usize, f64)> {
        let (elements, system) = self.tracks.split_at(self.tracks.len() - 1);
        system.iter().chain(elements).flatten().flat_map(|(name, track)| {
            let total: f64 = track.times.iter().sum();
            track
                .times
                .iter()
                .enumerate()
                .map(move |(level, time)| (name.as_str(), level, time / total))
        })
    }

    fn change(&mut self, place: usize, now: f64, change: isize) {
        let Some((_, track)) = &mut self.tracks[place] else { return };
        let time = now - track.since.max(self.warmup);
        if time > 0.0 {
            track.times.resize(track.times.len().max(track.level + 1), 0.0);
            track.times[track.level] += time;
        }
        (track.level, track.since) = (track.level.saturating_add_signed(change), now);
    }
}

impl Observer for Occupancy {
    #[inline(always)]
    fn observe(&mut self, now: f64, event: Event) {
        let system = self.tracks.len() as ElementId - 1;
        let (place, change) = match event {
            Event::Arrived { .. } => (system, 1),
            Event::Terminated { is_from_source: true, .. } => (system, -1),
            Event::Entered { element, .. }
            | Event::Emerged { element, .. }
            | Event::Happened { happening: Happening::Taken, element, .. } => (element, 1),
            Event::Left { element, .. }
            | Event::Happened { happening: Happening::GivenBack, element, .. } => (element, -1),
            Event::Ended => {
                (0..self.tracks.len()).for_each(|place| self.change(place, now, 0));
                return self
                    .tracks
                    .iter_mut()
                    .flatten()
                    .for_each(|(_, track)| (track.level, track.since) = (0, 0.0));
            }
            _ => return,
        };
        self.change(place as usize, now, change);
    }
}
