//! The values to fit, from a table.

use anyhow::{Result, bail};

use super::Spans;
use super::closed_hours::{self, OpenTime};
use crate::data::{Column, OpenHours, Times};
use crate::units::TimeUnit;

/// Squares of anything smaller stay finite.
const LARGEST: f64 = 1e100;

#[derive(Clone, Debug, Default)]
pub struct Measurements {
    /// In the order in which they were observed.
    pub values: Vec<f64>,
    /// The unit that was chosen for the values, which pasted times must therefore state.
    pub suffix: Option<TimeUnit>,
    pub notes: Vec<String>,
    pub cautions: Vec<String>,
}

impl Measurements {
    /// Plain numbers as they are, and any whose unit is known in `unit`.
    pub fn from_column(column: Column, unit: Option<TimeUnit>) -> Result<Self> {
        let times = of_usual_size(column, column.measurements()?)?;
        Ok(Self::new(times, unit))
    }

    /// The length of each span, counting only the `open` hours if there are any.
    pub fn of_spans(
        spans: Spans,
        open: Option<&OpenHours>,
        unit: Option<TimeUnit>,
    ) -> Result<Self> {
        let (lengths, caution) = match open {
            Some(hours) => OpenTime::new(hours).lengths(&spans)?,
            None => (spans.lengths(|piece| spans.elapsed(piece)), closed_hours::caution(&spans)),
        };
        let mut cautions = spans.cautions;
        cautions.extend(caution);
        let lengths = Times { unit: spans.unit, ..Times::new(spans.kind, lengths) };
        Ok(Self { notes: spans.notes, cautions, ..Self::new(lengths, unit) })
    }

    fn new(times: Times, unit: Option<TimeUnit>) -> Self {
        let (known, stated, mut values) = (times.known_unit(), times.unit, times.values);
        let Some(known) = known else { return Self { values, ..Self::default() } };
        let chosen = unit.or(stated).unwrap_or(TimeUnit::Minute);
        if known != chosen {
            values
                .iter_mut()
                .for_each(|value| *value = *value * known.seconds() / chosen.seconds());
        }
        Self { values, suffix: unit.is_none().then_some(chosen), ..Self::default() }
    }
}

pub fn of_usual_size(column: Column, times: Times) -> Result<Times> {
    if let Some(index) = times.values.iter().position(|x| x.abs() > LARGEST) {
        bail!(column.error(index, format!("{} is past the limit of 1e100", column.quoted(index))));
    }
    Ok(times)
}
