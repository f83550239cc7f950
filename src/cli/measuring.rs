//! The flags that say which of a file's times `fit` is to fit.

use anyhow::{Result, anyhow, bail, ensure};

use crate::data::{OpenHours, Table};
use crate::fit::{Lifecycle, Measurements, Spans};
use crate::units::TimeUnit;

#[derive(clap::Args)]
pub struct MeasuringFlags {
    /// The column of values, by name or number; needless if there is only one
    #[arg(long, conflicts_with_all = ["start", "end", "time"])]
    column: Option<String>,
    /// Fit the time from this column to --end
    #[arg(long, requires = "end", conflicts_with = "time", value_name = "COLUMN")]
    start: Option<String>,
    /// Fit the time from --start to this column
    #[arg(long, requires = "start", value_name = "COLUMN")]
    end: Option<String>,
    /// The column that says when each row happened, for --lifecycle or --gaps
    #[arg(long, value_name = "COLUMN")]
    time: Option<String>,
    /// The column that a start and its end have in common, or several with commas between
    #[arg(long, requires = "lifecycle", value_name = "COLUMNS")]
    case: Vec<String>,
    /// Fit the time from a row that says `start` in this column to the case's that says `end`
    #[arg(long, requires_all = ["time", "case"], value_name = "COLUMN")]
    lifecycle: Option<String>,
    /// The words for a start and for an end in --lifecycle, if they are not the usual ones
    #[arg(long, requires = "lifecycle", value_name = "START,END")]
    states: Option<String>,
    /// Fit the time from each row to the next, or from each end to the next start
    #[arg(long)]
    gaps: bool,
    /// Count only these hours, such as 'Mon-Fri 08:00-16:00'; repeatable
    #[arg(long, value_name = "HOURS")]
    open: Vec<String>,
    /// Leave out these hours too, such as a break at 12:00-12:30; repeatable
    #[arg(long, value_name = "HOURS")]
    closed: Vec<String>,
}

impl MeasuringFlags {
    /// The model's key that such times are most often for.
    pub fn key(&self) -> &'static str {
        match self.gaps {
            true if self.start.is_some() || self.lifecycle.is_some() => "uptime",
            true => "every",
            false => "time",
        }
    }

    pub fn hours(&self) -> Result<Option<OpenHours>> {
        if self.open.is_empty() && self.closed.is_empty() {
            return Ok(None);
        }
        let always = self.open.is_empty().then_some("Mon-Sun");
        let open = self.open.iter().map(String::as_str).chain(always).map(|range| (range, true));
        let mut hours = OpenHours::never();
        for (range, is_open) in open.chain(self.closed.iter().map(|range| (&**range, false))) {
            let wrong = || anyhow!("`{range}` is not a range of hours; {}", OpenHours::ADVICE);
            hours.set(range, is_open).ok_or_else(wrong)?;
        }
        ensure!(hours.by_minute().contains(&true), "`--closed` leaves no open hours");
        Ok(Some(hours))
    }

    /// There may be none. `date` names the column of dates.
    pub fn measure(
        &self,
        table: &Table,
        date: Option<&str>,
        hours: Option<&OpenHours>,
        unit: Option<TimeUnit>,
    ) -> Result<Measurements> {
        let only = |key| table.column_or_only(self.column.as_deref().or(self.time.as_deref()), key);
        let spans = match (&self.start, &self.end, &self.lifecycle) {
            (Some(start), Some(end), _) => {
                let (start, end) = (table.column(start)?, table.column(end)?);
                if self.gaps && date.is_none() && start.own_dates().is_none() {
                    // Gaps reach from one row to another, so their days matter.
                    start.moments(None, None)?;
                }
                Spans::between(start, end, date)?
            }
            (.., Some(state)) => Lifecycle {
                time: only("time")?,
                date,
                case: table.listed_columns(&self.case)?,
                state: table.column(state)?,
                words: self.states.as_deref().map(two_words).transpose()?,
            }
            .spans()?,
            _ if self.gaps => Spans::of_events(only("time")?, date)?,
            _ if self.time.is_some() => bail!(
                "`--time` needs `--gaps`, or `--case` and `--lifecycle`; for a column of durations, \
                 use `--column`"
            ),
            _ if hours.is_some() || date.is_some() => bail!(
                "`--open`, `--closed` and `--date` need to know when each time began; use `--start` \
                 and `--end`, `--lifecycle` or `--gaps`"
            ),
            _ => return Measurements::from_column(only("column")?, unit),
        };
        Measurements::of_spans(if self.gaps { spans.gaps() } else { spans }, hours, unit)
    }
}

fn two_words(text: &str) -> Result<[&str; 2]> {
    let (start, end) = text.split_once(',').ok_or(anyhow!("write `--states START,END`"))?;
    Ok([start, end])
}
