//! What a study is: its scenarios, and how each is run. A plan can be stored, and read without the model.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::design::{Design, Variant};
use super::facts::Facts;
use super::layout::Layout;
use super::origin::Origin;
use super::precision::Precision;
use super::replication::Method;
use super::series;
use super::sketch::Sketch;
use crate::load::{Changes, ModelFile};
use crate::model::{Arrivals, Model};
use crate::random::Law;
use crate::traffic::Estimate;

/// The figure that precision and comparisons go by, unless another is named.
pub const MAIN_FIGURE: &str = "system.time_mean";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    pub name: Option<String>,
    pub time_unit: Option<String>,
    pub model_hash: String,
    pub seed: String,
    /// The overrides that all scenarios share, as `NAME=VALUE`.
    pub settings: Vec<String>,
    /// Its results have a `scenario` column, and one for each varied name.
    pub is_sweep: bool,
    pub varied: Vec<String>,
    pub scenarios: Vec<Scenario>,
    pub layouts: Vec<Layout>,
    pub protocol: Protocol,
    /// These two are filled in only for a report.
    pub origin: Origin,
    pub sketch: Option<Sketch>,
}

/// How the scenarios are run and judged.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Protocol {
    pub method: Method,
    pub first_replication: u32,
    /// Only so many of the first replications have a series.
    pub series_replications: u32,
    pub precision: Option<Precision>,
    pub confidence: f64,
    /// The figure by which scenarios are compared.
    pub compare: Option<String>,
    /// What was learnt in planning, such as that no warm-up is long enough.
    pub cautions: Vec<String>,
    /// What is searched for, if the study is a search. Its scenario is then only a sample, and its
    /// journal has the search's runs in the order made.
    pub search: Option<serde_json::Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scenario {
    pub name: String,
    /// One for each varied name. Empty where the scenario leaves it alone.
    pub values: Vec<String>,
    /// The most that it runs.
    pub replications: u32,
    pub layout: usize,
    pub facts: Facts,
}

/// The compiled scenarios. Those of a wide sweep are compiled again when their turn comes, to save memory.
pub struct Models<'a> {
    file: &'a ModelFile,
    changes: Vec<Changes>,
    kept: Vec<Arc<Model>>,
}

impl Models<'_> {
    /// For the models after the first, by [`size_of_model`].
    const MOST_KEPT_BYTES: usize = 32 << 20;

    pub fn get(&self, scenario: usize) -> Arc<Model> {
        let compile = || {
            Arc::new(
                self.file
                    .load(&self.changes[scenario])
                    .expect("it compiled when the study was planned"),
            )
        };
        self.kept.get(scenario).cloned().unwrap_or_else(compile)
    }
}

/// Roughly, in bytes, less the lists that it shares with an earlier model. `lists` has their addresses.
fn size_of_model(model: &Model, lists: &mut HashSet<usize>) -> usize {
    let mut once =
        |list: &[f64]| if lists.insert(list.as_ptr().addr()) { size_of_val(list) } else { 0 };
    let mut size = 160 * (model.figures.len() + 50) + 2 * size_of_val(&model.visits[..]);
    size += model.symbols.iter().map(|name| size_of::<String>() + name.len()).sum::<usize>();
    for (_, source) in model.sources() {
        size += match &source.arrivals {
            Arrivals::Listed(jobs) => once(&jobs.times) * (2 + jobs.columns.len()),
            other => other.schedule().map_or(0, |schedule| size_of_val(&schedule.amounts[..])),
        };
    }
    for law in model.draws.iter().map(|draw| &draw.distribution.law) {
        let has_own_weights = matches!(law, Law::Discrete { .. });
        size += once(law.listed_values());
        size += if has_own_weights { size_of_val(law.listed_values()) } else { 0 };
    }
    size
}

impl Plan {
    /// Checks every scenario. `first` is the first one's model, if that is compiled already.
    pub fn new<'a>(
        file: &'a ModelFile,
        design: &Design,
        protocol: Protocol,
        mut first: Option<Model>,
    ) -> Result<(Self, Models<'a>)> {
        let mut models = Models { file, changes: Vec::new(), kept: Vec::new() };
        let (mut scenarios, mut layouts, mut bytes) = (Vec::new(), Vec::<Layout>::new(), 0);
        let mut kept_lists = HashSet::new();
        for variant in design.variants() {
            let model = first.take().map_or_else(|| design.load(file, &variant), Ok)?;
            protocol.check(&model).map_err(|error| design.blame(error, &variant))?;
            let has_series = protocol.method.every.is_some();
            let layout = layouts
                .iter()
                .rposition(|layout| layout.describes(&model, has_series))
                .unwrap_or_else(|| {
                    layouts.push(Layout::of(&model, has_series));
                    layouts.len() - 1
                });
            let Variant { name, values, changes } = variant;
            let replications = protocol
                .precision
                .as_ref()
                .map_or(model.run.replications, |precision| precision.most);
            scenarios.push(Scenario {
                name,
                values,
                replications,
                layout,
                facts: Facts::of(&model),
            });
            models.changes.push(changes);
            let size = size_of_model(&model, &mut kept_lists);
            bytes += if models.kept.is_empty() { 0 } else { size };
            if bytes < Models::MOST_KEPT_BYTES {
                models.kept.push(Arc::new(model));
            }
        }
        let model = models.kept.first().context("the study has no scenarios")?;
        let plan = Self {
            name: model.name.clone(),
            time_unit: model.time_unit.map(|unit| unit.name().to_owned()),
            model_hash: hash(|take| file.each_piece(take)),
            seed: model.run.seed.clone(),
            settings: design.settings(),
            is_sweep: design.is_sweep,
            varied: design.varied(),
            scenarios,
            layouts,
            protocol,
            origin: Origin::default(),
            sketch: None,
        };
        Ok((plan, models))
    }

    /// Adds what it takes to work out each scenario's bottleneck from its figures.
    pub fn describe_plants(&mut self, models: &Models) {
        for (index, scenario) in self.scenarios.iter_mut().enumerate() {
            scenario.facts.plant = Some(Estimate::of(&models.get(index)).plant);
        }
    }

    pub fn is_single_run(&self) -> bool {
        !self.is_sweep && self.scenarios[0].replications == 1
    }

    /// The figure that is kept for each replication, to pair the scenarios of a sweep.
    pub fn compared(&self) -> Option<&str> {
        self.protocol.compare.as_deref().or(self.is_sweep.then_some(MAIN_FIGURE))
    }

    pub fn layout(&self, scenario: usize) -> &Layout {
        &self.layouts[self.scenarios[scenario].layout]
    }

    /// The same for two plans only if their replications are the same. How they are shown plays no part.
    pub fn identity(&self) -> String {
        let Protocol {
            method, first_replication, series_replications, precision, confidence, ..
        } = &self.protocol;
        let scenarios: Vec<_> = self
            .scenarios
            .iter()
            .map(|scenario| (&scenario.name, &scenario.values, scenario.replications))
            .collect();
        let stopping = precision.as_ref().map(|precision| (precision, confidence));
        let parts = (
            &self.model_hash,
            &self.settings,
            &self.varied,
            scenarios,
            method,
            first_replication,
            series_replications,
            stopping,
            &self.protocol.search,
        );
        hash(|take| take(&serde_json::json!(parts).to_string()))
    }
}

impl Protocol {
    fn check(&self, model: &Model) -> Result<()> {
        for path in self.precision.iter().flat_map(|precision| &precision.on).chain(&self.compare) {
            model
                .find_figure(path)
                .map_err(|help| anyhow!("there is no statistic `{path}`; {help}"))?;
        }
        let until = model.run.until;
        ensure!(
            self.method.batches == 1 || until.is_some_and(|until| until > 0.0),
            "`--batches` cuts up a run of known length; set `--until`"
        );
        ensure!(
            f64::from(self.method.batches) * model.figures.len() as f64 <= 1e8,
            "that is too many batches; 20 to 50 is usual"
        );
        if let (Some(every), Some(until)) = (self.method.every, until) {
            let values = until / every * series::lines(model).len() as f64;
            ensure!(
                values <= series::MOST_VALUES,
                "the series would have over ten million values; make `--every` longer"
            );
        }
        Ok(())
    }
}

pub(super) fn hash(give_pieces: impl FnOnce(&mut dyn FnMut(&str))) -> String {
    let (mut hasher, mut separator) = (Sha256::new(), "");
    give_pieces(&mut |piece| {
        hasher.update(std::mem::replace(&mut separator, "\0"));
        hasher.update(piece);
    });
    hexadecimal(hasher)
}

/// `None` if it cannot be read, or is a pipe, which can be read only once.
pub fn hash_of_file(path: &Path) -> Option<String> {
    let mut file = BufReader::new(path.is_file().then(|| File::open(path).ok())??);
    let mut hasher = Sha256::new();
    while let piece @ [_, ..] = file.fill_buf().ok()? {
        hasher.update(piece);
        let length = piece.len();
        file.consume(length);
    }
    Some(hexadecimal(hasher))
}

fn hexadecimal(hasher: Sha256) -> String {
    hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
