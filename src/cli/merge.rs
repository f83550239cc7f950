use std::path::PathBuf;

use anyhow::{Result, anyhow, bail, ensure};

use super::flags::{ResultFlags, parse_confidence};
use super::publish::Publisher;
use crate::output::file::Outputs;
use crate::study::folder::Folder;
use crate::study::merge::Parts;
use crate::text;

/// Join the shards of a study, and print its statistics
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  flowsim sweep model.toml -n 100 --shard 1/2 --out study
  flowsim sweep model.toml -n 100 --shard 2/2 --out study
  flowsim merge study")]
pub struct Args {
    /// The folders that the shards were given as --out
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Print each scenario's paired difference from the first, in this figure
    #[arg(long, value_name = "ELEMENT.METRIC")]
    compare: Option<String>,
    /// The level of the intervals [default: the study's]
    #[arg(long, value_name = "LEVEL", value_parser = parse_confidence)]
    confidence: Option<f64>,
    #[command(flatten)]
    results: ResultFlags,
}

impl Args {
    pub fn execute(self) -> Result<()> {
        let (mut plan, mut parts) = Parts::gather(&self.folders)?;
        let protocol = &mut plan.protocol;
        ensure!(
            protocol.search.is_none(),
            "this folder holds a search, which has no shards; run its `flowsim optimize` command again"
        );
        ensure!(
            self.confidence.is_none() || protocol.precision.is_none(),
            "a study that was run to a `--precision` keeps its own `--confidence`"
        );
        if let (None, Some([one, other])) = (self.confidence, &parts.differ_in_confidence) {
            bail!(
                "`{}` and `{}` differ in the level of the intervals; choose it with `--confidence`",
                one.display(),
                other.display()
            );
        }
        protocol.confidence = self.confidence.unwrap_or(protocol.confidence);
        if let Some(path) = self.compare {
            for layout in &plan.layouts {
                let paths =
                    layout.names().map(|[element, _, metric]| format!("{element}.{metric}"));
                layout.find(&path).ok_or_else(|| {
                    anyhow!("there is no statistic `{path}`; {}", text::suggestion(&path, paths))
                })?;
            }
            protocol.compare = Some(path);
        }
        let prepare = |out| Folder::prepare(out, &plan, parts.count(), self.results.force);
        let folder = self.results.out.as_deref().map(prepare).transpose()?;
        let outputs = Outputs::protecting(parts.journals.iter().map(|journal| &journal.path));
        let mut publisher = Publisher::new(&plan, &self.results, folder, outputs)?;
        let results = parts.merge(&plan, &mut publisher)?;
        publisher.finish(&results, Vec::new())
    }
}
