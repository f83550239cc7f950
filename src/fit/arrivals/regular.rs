//! Rows that are periods with counts, which would otherwise be counted as one arrival each.

use anyhow::{Error, anyhow};

use super::Log;
use super::counts::steps;
use crate::data::{Column, without_unit, words};
use crate::fit::paste::duration;
use crate::text;

const MOST_ROWS: usize = 2000;

#[rustfmt::skip]
const COUNTS: [&str; 14] = [
    "count", "counts", "n", "calls", "arrivals", "volume", "offered", "patients", "visits",
    "customers", "orders", "made", "rate", "anzahl",
];

/// Last words of the names of numbers that are no counts.
#[rustfmt::skip]
const NO_COUNTS: [&str; 24] = [
    "id", "no", "nr", "index", "code", "job", "case", "order", "patient", "age", "priority",
    "price", "cost", "weight", "size", "year", "month", "week", "day", "weekday", "hour", "time",
    "duration", "service",
];

impl Log {
    /// An error that points at the columns which may hold the counts, if its rows come at regular
    /// times. Less regularity will do beside a name such as `calls`, since periods with none are
    /// often left out.
    pub fn seems_counted(&self, time: Column) -> Option<Error> {
        let times = &self.times[..self.times.len().min(MOST_ROWS)];
        // A busy log whose times are rounded has steady steps too, but not as many rows at each.
        let rows_at_each = || times.chunk_by(|a, b| a == b).map(<[f64]>::len);
        let alike = rows_at_each().filter(|&rows| Some(rows) == rows_at_each().next()).count();
        (10 * alike >= 8 * rows_at_each().count()).then_some(())?;
        // A logger may be some seconds late.
        let on_time =
            |time: &f64| Some((time / 60.0).round() * 60.0).filter(|it| (it - time).abs() <= 5.0);
        let rounded: Option<Vec<f64>> = times.iter().map(on_time).collect();
        let steps = steps(rounded.as_deref().unwrap_or(times));
        let (&step, &usual) =
            steps.iter().rev().max_by_key(|step| step.1).filter(|it| *it.1 >= 2)?;
        let is_steady = 4 * usual >= 3 * steps.values().sum::<usize>();
        let is_on_grid = step >= 300_000 && steps.keys().all(|other| other % step == 0);

        let may_count = |column: &Column| {
            let words = words(column.name());
            let is_named = words.iter().any(|word| COUNTS.contains(&word.as_str()));
            let is_other = words.last().is_some_and(|word| NO_COUNTS.contains(&word.as_str()))
                || without_unit(column.name()) != column.name() && column.stated_per().is_none()
                || column.possible_unit().is_some();
            (is_named && is_on_grid || is_steady && (is_named || !is_other))
                && column.index != time.index
                && could_be_counts(*column, is_named)
        };
        let columns: Vec<_> = time.table().columns().filter(may_count).collect();
        let (table, last) = (time.table(), columns.last()?);
        Some(anyhow!(
            "the times in `{}` come every {}, like periods and not like arrivals, so {} may hold \
             the counts; add {}, or {} if each row is one arrival",
            table.file(),
            duration(step as f64 / 1000.0),
            text::list(columns.iter().map(Column::name), "or"),
            table.settings().spell("count", last.name()),
            table.settings().spell("count", "none")
        ))
    }
}

/// It has numbers, which neither number the rows nor are all 1. Only a name can show that fractions
/// are rates.
fn could_be_counts(column: Column, is_named: bool) -> bool {
    let read = || column.or_unreadable().numbers().ok();
    let numbers = column.is_numeric().then(read).flatten().unwrap_or_default();
    numbers.iter().any(|&it| it > 1.0 || (0.0..1.0).contains(&it))
        && !numbers.iter().any(|&it| it < 0.0 || it.fract() > 0.0 && !is_named)
        && !numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0)
}
