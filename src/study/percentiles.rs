//! Putting the entities of a scenario's replications together, for its percentiles.

use super::layout::Layout;
use super::replication::Record;
use crate::model::Metric;
use crate::stats::{Durations, Percentile, Summary, pool};

/// Replications are dealt into so many groups, which bounds the memory. An interval gains little from more.
pub const GROUPS: usize = 20;

struct Tracked {
    figure: usize,
    percent: u64,
    /// Its place among a record's durations.
    place: usize,
    /// Its value in the first few replications.
    own: Vec<f64>,
}

pub struct Percentiles {
    tracked: Vec<Tracked>,
    /// For each of a record's durations, the groups, if any figure is wanted of them.
    groups: Vec<Option<Vec<Durations>>>,
    most_groups: usize,
    width: usize,
    added: usize,
    has_batches: bool,
    /// Some replication kept no durations.
    pub is_incomplete: bool,
}

impl Percentiles {
    pub fn new(layout: &Layout, most_groups: usize, is_wanted: impl Fn(usize) -> bool) -> Self {
        let (mut tracked, mut groups, mut last) = (Vec::new(), Vec::new(), None);
        for (figure, [element, entity_type, metric]) in layout.names().enumerate() {
            let Some(percent) = Metric::percent_of(metric) else { continue };
            if last.replace((element, entity_type)) != last {
                groups.push(None);
            }
            if is_wanted(figure) {
                let place = groups.len() - 1;
                groups[place] = Some(Vec::new());
                tracked.push(Tracked { figure, percent, place, own: Vec::new() });
            }
        }
        let width = layout.figures.len();
        Self {
            tracked,
            groups,
            most_groups,
            width,
            added: 0,
            has_batches: false,
            is_incomplete: false,
        }
    }

    pub fn add(&mut self, record: &Record) {
        let (mut bytes, batches) = (&record.durations[..], record.figures.len() / self.width);
        self.has_batches = batches > 1;
        if self.tracked.is_empty() {
            return;
        }
        for figures in record.figures.chunks(self.width) {
            // Batches go with their neighbours, which they may depend on.
            let group = match self.has_batches {
                true => self.added * batches.min(self.most_groups) / batches,
                false => self.added % self.most_groups,
            };
            self.added += 1;
            for groups in &mut self.groups {
                let absorbed = match groups {
                    Some(groups) => {
                        groups.resize_with(groups.len().max(group + 1), Durations::default);
                        groups[group].absorb(&mut bytes)
                    }
                    None => Durations::default().absorb(&mut bytes),
                };
                self.is_incomplete |= absorbed.is_none();
            }
            for tracked in self.tracked.iter_mut().filter(|_| self.added <= GROUPS) {
                tracked.own.push(figures[tracked.figure]);
            }
        }
    }

    /// The places of the figures that it pools, in order.
    pub fn figures(&self) -> impl Iterator<Item = usize> {
        self.tracked.iter().map(|tracked| tracked.figure).filter(|_| !self.is_incomplete)
    }

    fn find(&self, figure: usize) -> Option<(&Tracked, &[Durations])> {
        let found = self.tracked.binary_search_by_key(&figure, |tracked| tracked.figure);
        let tracked = &self.tracked[found.ok().filter(|_| !self.is_incomplete)?];
        Some((tracked, self.groups[tracked.place].as_deref()?))
    }

    /// `None` if the figure is not one that it pools.
    pub fn estimate(&self, figure: usize, confidence: f64) -> Option<Percentile> {
        let (tracked, groups) = self.find(figure)?;
        Some(pool(groups, &tracked.own, tracked.percent, confidence))
    }

    /// The mean and the greatest age of those whose time was not over when their runs ended.
    pub fn ages(&self, figure: usize) -> Option<[f64; 2]> {
        let (_, groups) = self.find(figure)?;
        let at_end = &groups[if self.has_batches { groups.len() - 1 } else { 0 }..];
        let unfinished = at_end.iter().filter_map(Durations::unfinished);
        let (count, sum, oldest) =
            unfinished.fold((0.0, 0.0, 0.0), |(count, sum, oldest), group: Summary| {
                let more = group.count as f64;
                (count + more, sum + more * group.mean, group.max.max(oldest))
            });
        (count > 0.0).then(|| [sum / count, oldest])
    }
}
