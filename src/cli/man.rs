use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;
use clap_mangen::Man;

/// Print the manual page, with every command in it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  flowsim man | man -l -")]
pub struct Args {}

impl Args {
    pub fn execute(self) -> Result<()> {
        let mut command = super::Cli::command().disable_help_subcommand(true);
        command.build();
        let (mut page, man) = (Vec::new(), Man::new(command.clone()));
        man.render_title(&mut page)?;
        man.render_name_section(&mut page)?;
        man.render_synopsis_section(&mut page)?;
        man.render_options_section(&mut page)?;
        for subcommand in command.get_subcommands() {
            let (mut part, man) = (Vec::new(), Man::new(subcommand.clone()));
            man.render_description_section(&mut part)?;
            man.render_synopsis_section(&mut part)?;
            man.render_options_section(&mut part)?;
            man.render_extra_section(&mut part)?;
            // Each command's sections become subsections under its name.
            let part = String::from_utf8_lossy(&part)
                .replace("\n.SH ", "\n.SS ")
                .replace(".SS EXTRA", ".SS EXAMPLES");
            write!(page, ".SH \"FLOWSIM {}\"\n{part}", subcommand.get_name().to_uppercase())?;
        }
        Ok(std::io::stdout().write_all(&page)?)
    }
}
