use std::path::PathBuf;

use anyhow::Result;

use super::flags::parse_setting;
use super::terminal::{FormatFlag, remark_cautions, remark_notes};
use crate::load::{Changes, ModelFile, Override};
use crate::output::check::Check;
use crate::output::file::Output;
use crate::output::table::Format;

/// Validate a model, say what it does, and estimate its loads without running it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flowsim check model.toml
  flowsim check model.toml --set drill.servers=2 --format json
  flowsim check model.toml --dot | dot -Tsvg > flow.svg")]
pub struct Args {
    /// The model file, or - for standard input
    model: PathBuf,
    /// Apply one of the model's scenarios
    #[arg(long, value_name = "NAME")]
    scenario: Option<String>,
    /// Change a param, or a path such as drill.servers; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_setting)]
    set: Vec<Override>,
    /// Print the flow graph for Graphviz instead
    #[arg(long, conflicts_with = "format")]
    dot: bool,
    #[command(flatten)]
    format: FormatFlag,
}

impl Args {
    pub fn execute(self) -> Result<()> {
        let file = ModelFile::read(&self.model)?;
        let scenario = self.scenario.and_then(|name| file.scenario(name));
        let model = file.load(&Changes { scenario, overrides: self.set })?;
        remark_notes(file.notes())?;
        let (check, mut out) = (Check::of(&model), Output::stdout());
        match self.format.get() {
            _ if self.dot => check.write_dot(&mut out)?,
            Format::Table => check.write_words(&mut out)?,
            Format::Json => check.write_json(&mut out)?,
            Format::Csv | Format::Workbook => {
                if !self.format.is_chosen() {
                    // Only the loads go down a pipe, but the words are what most people came for.
                    let mut aside = Output::stderr();
                    check.write_words(&mut aside)?;
                    aside.finish()?;
                }
                check.loads().write(Format::Csv, &mut out)?;
            }
        }
        out.finish()?;
        Ok(remark_cautions(&check.cautions())?)
    }
}
