use anyhow::Result;

use crate::load;
use crate::output::file::Output;
use crate::output::table::write_json;

/// Print a JSON Schema of the model file, for editors
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  flowsim schema > flowsim.schema.json
Then begin a model with the line: #:schema ./flowsim.schema.json")]
pub struct Args {}

impl Args {
    pub fn execute(self) -> Result<()> {
        let mut out = Output::stdout();
        write_json(&load::schema(), &mut out)?;
        Ok(out.finish()?)
    }
}
