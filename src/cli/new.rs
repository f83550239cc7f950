use std::io::Write;

use anyhow::{Result, anyhow};

use crate::text;

macro_rules! examples {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("../../models/", $name, ".toml")))),*]
    };
}

#[rustfmt::skip]
const EXAMPLES: &[(&str, &str)] = &examples![
    "starter", "two-clerks", "half-hour-schedule", "drilling-cell", "six-machine-line", "packing-line", "machining-cell",
    "job-shop", "stool-line", "two-machines", "machine-shop", "tie-dye", "ring-makers", "penny-fab",
    "dispatching", "setup-sequencing", "wafer-fab", "trauma-centre", "urgent-care", "erlang-c",
];

const WAFER_ROUTES: &str = include_str!("../../models/data/wafer_routes.csv");

/// Print a model to start from
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  flowsim new > model.toml
  flowsim new job-shop > shop.toml")]
pub struct Args {
    /// One of the examples that --list names
    #[arg(default_value = "starter")]
    example: String,
    /// Name the examples
    #[arg(long, conflicts_with = "example")]
    list: bool,
}

impl Args {
    pub fn execute(self) -> Result<()> {
        let mut out = std::io::stdout();
        if self.list {
            let title = |model: &'static str| {
                model
                    .lines()
                    .find_map(|line| line.strip_prefix("name = "))
                    .unwrap_or_default()
                    .trim_matches('"')
            };
            return Ok(EXAMPLES
                .iter()
                .try_for_each(|(name, model)| writeln!(out, "{name:20}{}", title(model)))?);
        }
        let wanted = self.example.trim_end_matches(".toml");
        let (_, model) = EXAMPLES.iter().find(|(name, _)| *name == wanted).ok_or_else(|| {
            anyhow!(
                "there is no example `{wanted}`; {}",
                text::suggestion(wanted, EXAMPLES.iter().map(|example| example.0))
            )
        })?;
        Ok(model.lines().try_for_each(|line| writeln!(out, "{}", self_contained(line)))?)
    }
}

/// A printed model has no files beside it, so the wafer fab's routes are written out.
fn self_contained(line: &str) -> String {
    let Some((entity_type, _)) = line.split_once(".route = { file") else { return line.to_owned() };
    let step = |row: &str| match row.split(',').collect::<Vec<_>>()[..] {
        [of, at, time, ""] if of == entity_type => {
            Some(format!("  {{ at = \"{at}\", time = {time} }},\n"))
        }
        [of, at, time, family] if of == entity_type => {
            Some(format!("  {{ at = \"{at}\", time = {time}, family = \"{family}\" }},\n"))
        }
        _ => None,
    };
    format!(
        "{entity_type}.route = [\n{}]",
        WAFER_ROUTES.lines().filter_map(step).collect::<String>()
    )
}
