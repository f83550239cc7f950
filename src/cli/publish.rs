//! Writing a study's results: to standard output, to the files that flags name, and to its folder.

use std::io;
use std::path::PathBuf;

use anyhow::Result;

use super::failure::RunFailed;
use super::flags::ResultFlags;
use super::terminal::remark_cautions;
use crate::output::file::{Output, Outputs};
use crate::output::rows::Dialect;
use crate::output::statistics::{Replications, Study};
use crate::output::summary;
use crate::output::table::{Format, write_json};
use crate::report;
use crate::study::folder::Folder;
use crate::study::plan::Plan;
use crate::study::replication::Record;
use crate::study::results::Results;
use crate::study::{Listener, Replica};

type Render = fn(Study, &mut Output) -> io::Result<()>;

/// Every file is opened before the long work, and none takes its name until all are whole.
pub struct Publisher<'a> {
    pub plan: &'a Plan,
    flags: &'a ResultFlags,
    folder: Option<Folder>,
    outputs: Outputs,
    replications: Vec<Replications<'a>>,
    /// The files that are written at the end.
    summaries: Vec<(Output, Render)>,
}

impl<'a> Publisher<'a> {
    pub fn new(
        plan: &'a Plan,
        flags: &'a ResultFlags,
        folder: Option<Folder>,
        outputs: Outputs,
    ) -> Result<Self> {
        let mut publisher =
            Self { plan, flags, folder, outputs, replications: Vec::new(), summaries: Vec::new() };
        for out in publisher.open(flags.per_replication.as_ref(), Some("replications.csv"))? {
            publisher.replications.push(Replications::new(plan, out)?);
        }
        let summaries: [(_, _, Render); 4] = [
            (None, "stats.csv", |study, out| study.write_statistics(out)),
            (flags.series.as_ref(), "series.csv", |study, out| study.write_series(out)),
            (flags.report.as_ref(), "report.html", |study, out| match out.dialect() {
                Dialect::Workbook => study.write(Format::Workbook, out),
                Dialect::Csv => report::write_study(study, out),
            }),
            (None, "run.json", |study, out| write_json(&study.description(), out)),
        ];
        for (path, name, render) in summaries {
            let opened = publisher.open(path, Some(name))?;
            publisher.summaries.extend(opened.into_iter().map(|out| (out, render)));
        }
        Ok(publisher)
    }

    /// The file that a flag names, and the one called `name` in the study folder.
    pub fn open(&mut self, named: Option<&PathBuf>, name: Option<&str>) -> Result<Vec<Output>> {
        let in_folder = self.flags.out.as_ref().zip(name).map(|(folder, name)| folder.join(name));
        let named = named.map(|path| self.outputs.open(path)).transpose()?;
        let in_folder = in_folder.map(|path| self.outputs.open_alone(&path)).transpose()?;
        Ok(named.into_iter().chain(in_folder).collect())
    }

    /// `written` are further outputs that are complete. A sweep keeps the scenarios that did not fail.
    pub fn finish(self, results: &[Results], mut written: Vec<Output>) -> Result<()> {
        let study = Study { plan: self.plan, results };
        if results.iter().all(|results| results.failure.is_some()) {
            self.folder.map(Folder::abandon).transpose()?;
            return RunFailed::if_any(study.failures());
        }
        written.extend(self.replications.into_iter().map(Replications::into_inner));
        for (mut out, render) in self.summaries {
            render(study, &mut out)?;
            written.push(out);
        }
        Output::finish_all(written)?;
        if let Some(folder) = self.folder {
            folder.finish(|path| self.outputs.has_opened(path))?;
        }
        if let Some(mut out) = self.outputs.stdout() {
            match self.flags.is_brief() {
                true if self.plan.protocol.compare.is_some() => {
                    study.write(Format::Table, &mut out)?
                }
                true => summary::write(study, &mut out)?,
                false => study.write(self.flags.format.get(), &mut out)?,
            }
            out.finish()?;
        }
        remark_cautions(&study.cautions())?;
        RunFailed::if_any(study.failures())
    }
}

impl Listener for Publisher<'_> {
    fn take(&mut self, replica: Replica, record: &Record) -> io::Result<()> {
        self.replications
            .iter_mut()
            .try_for_each(|replications| replications.write(replica, record))
    }
}
