//! A count that changes at stated times: a roster, or a calendar's open and closed.

use crate::grid::Grid;

#[derive(Clone, Debug)]
pub struct Timetable {
    /// When each count begins. The first begins at 0.
    steps: Vec<(f64, u32)>,
    period: Option<f64>,
}

impl Timetable {
    pub fn constant(count: u32) -> Self {
        Self::new(vec![(0.0, count)], None)
    }

    pub fn new(mut steps: Vec<(f64, u32)>, period: Option<f64>) -> Self {
        steps.dedup_by_key(|step| step.1);
        Self { period: period.filter(|_| steps.len() > 1), steps }
    }

    pub fn most(&self) -> u32 {
        self.steps.iter().map(|step| step.1).max().unwrap_or(0)
    }

    pub fn least(&self) -> u32 {
        self.steps.iter().map(|step| step.1).min().unwrap_or(0)
    }

    pub fn varies(&self) -> bool {
        self.steps.len() > 1
    }

    /// When each count begins, and the period.
    pub fn times(&self) -> impl Iterator<Item = f64> {
        self.steps.iter().map(|step| step.0).chain(self.period)
    }

    pub fn period(&self) -> Option<f64> {
        self.period
    }

    /// The count in the long run: the mean over a period, or else the last.
    pub fn mean(&self) -> f64 {
        let Some(period) = self.period else {
            return f64::from(self.steps[self.steps.len() - 1].1);
        };
        let ends = self.steps.iter().skip(1).map(|step| step.0).chain([period]);
        self.steps
            .iter()
            .zip(ends)
            .map(|(&(start, count), end)| (end - start) * f64::from(count))
            .sum::<f64>()
            / period
    }

    pub fn cursor(&self, grid: Grid) -> Cursor<'_> {
        let mut cursor = Cursor { timetable: self, grid, cycle: 0.0, step: 0, next_change: 0.0 };
        cursor.next_change = cursor.end_of_step();
        cursor
    }
}

/// A place in a timetable, which moves only forward.
#[derive(Clone, Debug)]
pub struct Cursor<'a> {
    timetable: &'a Timetable,
    grid: Grid,
    cycle: f64,
    step: usize,
    next_change: f64,
}

impl Cursor<'_> {
    /// Moves on to `time`, and returns the count from then.
    pub fn seek(&mut self, time: f64) -> u32 {
        if let Some(period) = self.timetable.period {
            self.skip_cycles(((time - self.next_change) / period).floor() - 1.0);
        }
        while self.next_change <= time && time.is_finite() {
            self.step = (self.step + 1) % self.timetable.steps.len();
            self.cycle += f64::from(self.step == 0);
            // So far ahead that a step is lost in rounding, the clock must still move.
            self.next_change = self.end_of_step().max(self.next_change.next_up());
        }
        self.count()
    }

    #[inline]
    pub fn count(&self) -> u32 {
        self.timetable.steps[self.step].1
    }

    /// Infinite if the count never changes again.
    pub fn next_change(&self) -> f64 {
        self.next_change
    }

    /// The open moment at which a calendar has been open for `length` since `from`.
    pub fn after_open_time(&mut self, mut from: f64, mut length: f64) -> f64 {
        if let Some(period) = self.timetable.period.filter(|&period| length > 2.0 * period) {
            let open = self.grid.snap(self.timetable.mean() * period);
            let cycles = (length / open).floor() - 1.0;
            (from, length) = (
                self.grid.add(from, cycles * period),
                self.grid.sub(length, cycles * open).clamp(0.0, 2.0 * open),
            );
        }
        while from.is_finite() {
            if self.seek(from) > 0 {
                let end = self.grid.add(from, length);
                if end < self.next_change {
                    return end;
                }
                length = self.grid.sub(end, self.next_change);
            }
            from = self.next_change;
        }
        f64::INFINITY
    }

    fn skip_cycles(&mut self, cycles: f64) {
        if cycles >= 1.0 {
            self.cycle += cycles;
            self.next_change = self.end_of_step();
        }
    }

    fn end_of_step(&self) -> f64 {
        let Timetable { steps, period } = self.timetable;
        let offset = steps.get(self.step + 1).map(|step| step.0).or(*period);
        self.grid.add(self.cycle * period.unwrap_or(0.0), offset.unwrap_or(f64::INFINITY))
    }
}
