//! The rate in each block of the cycle.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::counts::Period;
use super::coverage::{self, whole_day};
use super::{Cycle, DAY, EmptyDays, Log, Options, WEEK};
use crate::data::{ClockChange, WEEKDAYS};
use crate::fit::paste::{self, duration};
use crate::stats::Moments;
use crate::units::TimeUnit;

const HOUR: f64 = TimeUnit::Hour.seconds();
const MOST_BLOCKS: f64 = 100_000.0;
const MOST_BLOCKS_IN_LOG: f64 = 50e6;

#[derive(Clone, Debug)]
pub struct Profile {
    /// In seconds.
    pub block: f64,
    pub repeats: bool,
    pub blocks: Vec<Block>,
    pub notes: Vec<String>,
    pub cautions: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub arrivals: f64,
    /// For how many seconds it was observed, over all cycles.
    pub observed: f64,
    /// Its count in each cycle in which it was observed throughout.
    pub(super) counts: Moments,
}

impl Block {
    /// Arrivals an hour; `None` where there are no data.
    pub fn rate(&self) -> Option<f64> {
        (self.observed > 0.0).then(|| self.arrivals * HOUR / self.observed)
    }

    /// The variance of its counts ÷ their mean, which is 1 for Poisson arrivals.
    pub fn dispersion(&self) -> Option<f64> {
        let (mean, sd) = (self.counts.mean().filter(|&mean| mean > 0.0)?, self.counts.sd()?);
        Some(sd * sd / mean)
    }
}

impl Profile {
    /// `whole` has the times of all the file's rows, if the log has only some.
    pub fn new(mut log: Log, whole: Option<&[f64]>, options: &Options) -> Result<Self> {
        let periods = log.periods(whole)?;
        let (log, period) = (&log, periods.as_ref().map(|periods| periods.0));
        let suits_hours = |period: f64| HOUR % period == 0.0 && log.cycle % HOUR == 0.0;
        let block = options.block.or(period.filter(|&period| !suits_hours(period))).unwrap_or(HOUR);
        let whole = whole.filter(|_| period.is_none()).unwrap_or(&log.times);
        let ends = periods.iter().flat_map(|it| &it.1).map(|period| period.stretch.end);
        let after_last = (whole[whole.len() - 1] / block).floor() + 1.0;
        let in_log = ends.reduce(f64::max).map_or(after_last, |end| (end / block).ceil());
        let length = match options.cycle.unwrap_or(Cycle::Every(log.cycle)) {
            Cycle::Once => in_log,
            Cycle::Every(cycle) => {
                let blocks = (cycle / block).round();
                ensure!(
                    blocks >= 1.0 && (blocks * block / cycle - 1.0).abs() < 1e-9,
                    "a cycle of {} is not a whole number of blocks of {}; \
                     change `--block` or `--cycle`",
                    duration(cycle),
                    duration(block)
                );
                blocks
            }
        };
        let in_rows = period.map_or(0.0, |period| log.times.len() as f64 * period / block);
        ensure!(
            length <= MOST_BLOCKS && (in_log + DAY / block).max(in_rows) <= MOST_BLOCKS_IN_LOG,
            "blocks of {} are too many: the limits are 100,000 in a schedule and 50 million in a \
             log; use a longer `--block`",
            duration(block)
        );
        let mut profile = Self {
            block,
            repeats: options.cycle != Some(Cycle::Once),
            blocks: vec![Block::default(); length as usize],
            notes: log.notes.clone(),
            cautions: Vec::new(),
        };
        match &periods {
            Some((length, periods)) => profile.add_counts(log, *length, periods),
            None => profile.add_timestamps(log, whole, options.empty_days)?,
        }
        profile.review(log, period);
        Ok(profile)
    }

    /// The value of a source's `schedule`.
    pub fn toml(&self) -> String {
        let rates = self.blocks.iter().map(|block| paste::number(block.rate().unwrap_or(0.0), 5));
        let repeat = if self.repeats { ", repeat = true" } else { "" };
        let (block, rates) = (duration(self.block), paste::list(rates));
        format!("{{ block = \"{block}\", rates = {rates}, per = \"1h\"{repeat} }}")
    }

    /// When a block starts on the model's clock: `08:30`, `Tue 08:30` or `day 9 08:30`.
    pub fn label(&self, index: usize) -> String {
        let (cycle, seconds) = (self.cycle(), (index as f64 * self.block).round() as usize);
        let day = seconds / DAY as usize;
        let (day, seconds) = match cycle {
            ..=DAY => (String::new(), seconds),
            WEEK if self.repeats => {
                (format!("{} ", &WEEKDAYS[day % 7][..3]), seconds % DAY as usize)
            }
            _ => (format!("day {} ", day + 1), seconds % DAY as usize),
        };
        let rest =
            if self.block % 60.0 == 0.0 { String::new() } else { format!(":{:02}", seconds % 60) };
        format!("{day}{:02}:{:02}{rest}", seconds / 3600, seconds / 60 % 60)
    }

    pub(super) fn cycle(&self) -> f64 {
        self.blocks.len() as f64 * self.block
    }

    /// Cuts a stretch of time into its part of each block, with the blocks counted from time 0.
    fn cutter(&self) -> impl Fn(Range<f64>) -> Pieces + use<> {
        let (block, most) = (self.block, if self.repeats { f64::INFINITY } else { self.cycle() });
        move |stretch| Pieces {
            next: (stretch.start / block) as usize,
            block,
            start: stretch.start,
            end: stretch.end.min(most),
        }
    }

    /// Takes (block from time 0, seconds observed, arrivals), in order of time.
    fn observe(&mut self, observations: impl Iterator<Item = (usize, f64, f64)>) {
        let (length, whole) = (self.blocks.len(), self.block * (1.0 - 1e-9));
        let mut current = (usize::MAX, 0.0, 0.0);
        for (index, seconds, arrivals) in observations {
            if index != current.0 {
                current = (index, 0.0, 0.0);
            }
            let block = &mut self.blocks[index % length];
            (block.observed, block.arrivals) =
                (block.observed + seconds, block.arrivals + arrivals);
            current = (index, current.1 + seconds, current.2 + arrivals);
            if current.1 >= whole {
                // An hour that comes twice is no sample of a block's count.
                if current.1 <= self.block * (1.0 + 1e-9) {
                    block.counts.add(current.2);
                }
                current.0 = usize::MAX;
            }
        }
    }

    fn add_counts(&mut self, log: &Log, period: f64, periods: &[Period]) {
        // Shorter periods have rows of their own for the hour that comes twice.
        let changes = if period > HOUR { &log.changes[..] } else { &[] };
        let cut = self.cutter();
        self.observe(periods.iter().flat_map(|Period { stretch, count }| {
            let whole = elapsed(stretch, changes);
            cut(stretch.clone()).map(move |(index, piece)| {
                let seconds = elapsed(&piece, changes);
                (index, seconds, count * (seconds / whole))
            })
        }));
        if self.block % period != 0.0 {
            self.notes.push(format!(
                "each count is spread evenly over its period of {}",
                duration(period)
            ));
        }
        let is_gap = |pair: &&[Period]| {
            let (before, next) = (&pair[0].stretch, pair[1].stretch.start);
            (before.start / DAY).floor() == (next / DAY).floor()
                && next - before.end > 0.5 * period
                && elapsed(&(before.end..next), &log.changes) > 0.5 * period
        };
        let gaps = periods.windows(2).filter(is_gap).count();
        if gaps > 0 {
            self.cautions.push(format!(
                "rows are missing within a day (gaps: {gaps}), and are taken as no data; \
                 if nobody came then, add rows with a count of 0"
            ));
        }
        let mut days = vec![false; (log.times[log.times.len() - 1] / DAY) as usize + 1];
        log.times.iter().for_each(|time| days[(time / DAY) as usize] = true);
        if period <= DAY {
            self.review_days(log, &days, "");
        }
    }

    fn add_timestamps(&mut self, log: &Log, whole: &[f64], empty_days: EmptyDays) -> Result<()> {
        let times = &log.times;
        ensure!(
            log.origin.is_none()
                || self.block % DAY == 0.0
                || whole.iter().any(|time| time % DAY != 0.0),
            "the dates have no time of day; use `--block 1d --cycle 7d`, or name the two columns \
             with `--date` and `--time`"
        );
        let (days, ends) = coverage::of(times, whole, self.block, empty_days);
        self.count(log, &days, ends.clone());

        self.review_days(log, &days, "; `--empty-days count` takes them as days with no arrivals");
        let busy_days =
            (0..days.len()).filter(|&day| coverage::count(times, whole_day(day)) > 0).count();
        let quiet_days = days.iter().filter(|&&observed| observed).count() - busy_days;
        if quiet_days > 0 && empty_days == EmptyDays::Auto {
            self.notes.push(format!(
                "days with no rows that chance can explain ({quiet_days}) are taken as days with \
                 no arrivals; `--empty-days skip` leaves them out"
            ));
        }
        if busy_days > 1 && (ends.start % DAY != 0.0 || ends.end % DAY != 0.0) {
            self.notes.push(
                "the log begins or ends within a day, and the rest of that day is taken as no data"
                    .into(),
            );
        }
        Ok(())
    }

    fn count(&mut self, log: &Log, days: &[bool], within: Range<f64>) {
        let (cut, mut times) = (self.cutter(), &log.times[..]);
        let stretches = (0..days.len())
            .filter(|&day| days[day])
            .map(whole_day)
            .map(|day| within.start.max(day.start)..within.end.min(day.end));
        self.observe(stretches.flat_map(cut).map(|(index, piece)| {
            let arrivals = times.iter().take_while(|&&time| time < piece.end).count();
            times = &times[arrivals..];
            (index, elapsed(&piece, &log.changes), arrivals as f64)
        }));
    }
}

/// The time that passes while the clock shows a stretch, of which it may skip or repeat an hour.
fn elapsed(stretch: &Range<f64>, changes: &[ClockChange]) -> f64 {
    let within = |time: f64| time.clamp(stretch.start, stretch.end);
    let skipped: f64 = changes.iter().map(|change| within(change.to) - within(change.from)).sum();
    stretch.end - stretch.start - skipped
}

struct Pieces {
    next: usize,
    block: f64,
    start: f64,
    end: f64,
}

impl Iterator for Pieces {
    type Item = (usize, Range<f64>);

    fn next(&mut self) -> Option<Self::Item> {
        self.next += 1;
        let piece = self.start..self.end.min(self.next as f64 * self.block);
        self.start = piece.end;
        (piece.start < self.end).then_some((self.next - 1, piece))
    }
}
