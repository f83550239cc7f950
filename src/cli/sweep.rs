use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::flags::StudyFlags;
use super::input::{ReadingFlags, noting};
use super::terminal::remark;
use crate::load::ModelFile;
use crate::study::design::{Axis, Design, MOST_SCENARIOS};
use crate::study::setting_rows::SettingRows;
use crate::text;

const WHAT_TO_ADD: &str = "add `--vary`, `--design`, or `[scenario.NAME]` tables to the model";

/// Run scenarios or a grid of settings, and compare them
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flowsim sweep model.toml -n 50 --compare system.time_mean
  flowsim sweep model.toml --vary buffer=0..10 --vary drill.servers=1,2 -n 20 --out study")]
pub struct Args {
    /// A setting and its values: a,b,c or a..b or a..b:step; repeat it for a grid
    #[arg(long, value_name = "NAME=VALUES", value_parser = Axis::parse)]
    vary: Vec<Axis>,
    /// A table with a column for each setting and a row for each scenario
    #[arg(long, value_name = "FILE")]
    design: Option<PathBuf>,
    /// Run only these of the model's scenarios, of which `base` is the model itself; repeatable
    #[arg(long, value_name = "NAME")]
    scenario: Vec<String>,
    /// Print each scenario's paired difference from the first, in this figure
    #[arg(long, value_name = "ELEMENT.METRIC")]
    compare: Option<String>,
    #[command(flatten)]
    flags: StudyFlags,
    #[command(flatten)]
    reading: ReadingFlags,
}

impl Args {
    pub fn execute(self) -> Result<()> {
        let file = ModelFile::read(&self.flags.model.model)?;
        let rows = self.design.as_ref().map_or(Ok(SettingRows::default()), |path| {
            let table = self.reading.read(path, true)?;
            noting(&table, SettingRows::of(&table, &file))
        })?;
        let is_varied = !self.vary.is_empty() || self.design.is_some();
        let is_bare = !is_varied && self.scenario.is_empty() && file.scenarios().next().is_none();
        let mut scenarios: Vec<_> =
            self.scenario.into_iter().map(|name| file.scenario(name)).collect();
        if scenarios.is_empty() {
            scenarios =
                file.scenarios().filter(|_| !is_varied).map(|name| Some(name.to_owned())).collect();
            if !scenarios.contains(&Some("base".to_owned())) {
                scenarios.insert(0, None);
            }
        }
        let design =
            Design { is_sweep: true, scenarios, rows, axes: self.vary, overrides: Vec::new() };
        let size = design.size();
        ensure!(
            size <= MOST_SCENARIOS as f64,
            "that is {} scenarios, and a sweep may have {MOST_SCENARIOS}; use larger steps, or `flowsim optimize`",
            text::exact(size)
        );
        ensure!(size > 1.0 || self.compare.is_none(), "there is nothing to compare; {WHAT_TO_ADD}");
        if is_bare {
            remark(
                "note",
                &format!("nothing is varied, so only the base model runs; {WHAT_TO_ADD}"),
            )?;
        }
        super::study::conduct(&file, design, self.compare, self.design.as_slice(), &self.flags)
    }
}
