use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;

/// Print a script that completes flowsim's commands in a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(flowsim completions bash)")]
pub struct Args {
    shell: clap_complete::Shell,
}

impl Args {
    pub fn execute(self) -> Result<()> {
        // `generate` panics if its output closes, so it writes to memory.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::Cli::command(), "flowsim", &mut script);
        Ok(std::io::stdout().write_all(&script)?)
    }
}
