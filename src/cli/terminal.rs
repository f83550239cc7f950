//! What is meant for a person: the format of results, remarks, and progress bars.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::output::file::Output;
use crate::output::table::Format;

/// On standard error; JSON and the study folder have them all.
const MOST_REMARKS: usize = 20;

#[derive(clap::Args)]
pub struct FormatFlag {
    /// How to print results [default: table on a terminal, else csv]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
}

impl FormatFlag {
    pub fn is_chosen(&self) -> bool {
        self.format.is_some()
    }

    pub fn get(&self) -> Format {
        self.format.unwrap_or(if io::stdout().is_terminal() { Format::Table } else { Format::Csv })
    }
}

/// A remark for the user on standard error, such as `caution: …`.
pub fn remark(label: &str, message: &str) -> io::Result<()> {
    let mut out = Output::stderr();
    writeln!(out, "{label}: {}", crate::text::printable(message))?;
    out.finish()
}

pub fn abridged(remarks: &[String]) -> Vec<String> {
    let more = (remarks.len() > MOST_REMARKS)
        .then(|| format!("and {} more, which `--format json` lists", remarks.len() - MOST_REMARKS));
    remarks.iter().take(MOST_REMARKS).cloned().chain(more).collect()
}

pub fn remark_cautions(cautions: &[String]) -> io::Result<()> {
    abridged(cautions).iter().try_for_each(|caution| remark("caution", caution))
}

pub fn remark_notes(notes: impl IntoIterator<Item = impl AsRef<str>>) -> io::Result<()> {
    notes.into_iter().try_for_each(|note| remark("note", note.as_ref()))
}

/// A bar on standard error that appears only on a terminal, and only once the work proves long.
pub struct Progress {
    bar: ProgressBar,
    shows_from: Option<Instant>,
}

impl Progress {
    const STEPS: u64 = 10_000;

    pub fn new(wanted: bool) -> Self {
        let shows = wanted && io::stderr().is_terminal();
        let shows_from = shows.then(|| Instant::now() + Duration::from_millis(500));
        Self { bar: ProgressBar::hidden(), shows_from }
    }

    /// Reports the share of the work that is done.
    pub fn set(&self, share: f64) {
        if self.shows_from.is_none_or(|from| Instant::now() < from) {
            return;
        }
        if self.bar.length().is_none() {
            let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left");
            self.bar.set_style(style.expect("the template is valid"));
            self.bar.set_length(Self::STEPS);
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.bar.set_position((share * Self::STEPS as f64) as u64);
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}
