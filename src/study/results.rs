//! What a scenario's replications add up to.

use std::collections::BTreeMap;

use super::replication::Record;
use crate::stats::{Columns, Percentile};

#[derive(Clone, Debug, Default)]
pub struct Results {
    pub replications: u32,
    pub figures: Columns,
    /// By the figure's place. It stays empty for replications that kept no entities' times.
    pub percentiles: BTreeMap<usize, Percentile>,
    /// For the same figures, the mean and the greatest age of the unfinished, if there are any.
    pub ages: BTreeMap<usize, [f64; 2]>,
    /// With batches, by how much each figure's interval must grow for their depending on one another.
    pub widening: Vec<f64>,
    /// Why no interval can be given, if none can.
    pub doubt: Option<String>,
    pub signs: Columns,
    /// Each line's value, for each period in turn.
    pub series: Columns,
    /// How many replications had a series.
    pub series_replications: u64,
    /// How many entities of those replications had each time in system, by the time's bits.
    pub times: BTreeMap<u64, f64>,
    /// The compared figure in each replication or batch, NaN where it is missing. For a percentile
    /// these are independent estimates of the pooled value.
    pub compared: Vec<f64>,
    /// Cautions that arose while it ran.
    pub remarks: Vec<String>,
    /// Why it could not be finished. Its figures are then void.
    pub failure: Option<String>,
}

impl Results {
    pub fn has_batches(&self) -> bool {
        !self.widening.is_empty()
    }

    /// `width` is the number of figures in a batch.
    pub fn add(&mut self, record: &Record, width: usize, compared: Option<usize>) {
        self.replications += 1;
        for batch in record.figures.chunks(width) {
            self.figures.add(batch);
            self.compared.extend(compared.and_then(|index| batch.get(index)));
        }
        self.signs.add(&record.signs);
        self.series.add(&record.series);
        for [time, count] in record.times.as_chunks().0 {
            *self.times.entry(time.abs().to_bits()).or_default() += count;
        }
        self.series_replications += u64::from(!record.series.is_empty());
    }
}
