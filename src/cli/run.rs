use anyhow::Result;

use super::flags::StudyFlags;
use crate::load::{Changes, ModelFile};
use crate::study::design::Design;

/// Simulate a model, and print its statistics
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flowsim run model.toml --seed 42
  flowsim run model.toml -n 100 --set drill.servers=2 > stats.csv
  flowsim run model.toml --warmup auto --precision 2%")]
pub struct Args {
    /// Apply one of the model's scenarios
    #[arg(long, value_name = "NAME")]
    scenario: Option<String>,
    #[command(flatten)]
    flags: StudyFlags,
}

impl Args {
    pub fn execute(self) -> Result<()> {
        let file = ModelFile::read(&self.flags.model.model)?;
        file.check_scenarios(&self.flags.model.overrides()).or_else(|mistakes| {
            if file.load(&Changes::default()).is_ok() { Err(mistakes) } else { Ok(()) }
        })?;
        let scenario = self.scenario.and_then(|name| file.scenario(name));
        super::study::conduct(&file, Design::single(scenario), None, &[], &self.flags)
    }
}
