//! From a model's text to a checked [`Model`]: parse, apply overrides, compile, verify.

mod advice;
mod calendar;
mod cells;
mod compiler;
mod contests;
mod distribution;
mod element;
mod expression;
mod field;
mod flow;
pub mod grammar;
mod link;
mod measure;
mod names;
mod needs;
mod node;
mod overrides;
mod problem;
mod routing;
mod run;
mod schema;
mod source;
mod staffing;
mod surroundings;
mod symbols;
mod tables;
mod unused;
mod value;
mod verify;
mod visit;

pub use names::BUILT_IN;
pub use overrides::{Override, last_key, split_outside_quotes, takes_text};
pub use problem::Mistakes;
pub use schema::schema;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};

use crate::data::{composed, day_and_minute, decode};
use crate::expr::Expr;
use crate::model::Model;
use crate::units::TimeUnit;
use compiler::{Compiled, Compiler};
use node::Node;
use problem::{Problem, Text};
use tables::{Files, Mentions, Routes};

const ADD_TIME_UNIT: &str = "add `time_unit = \"min\"` (or s, h, d) at the top of the model";
const MAX_BYTES: u64 = 64 << 20;

/// A model as it was written, from which each scenario is compiled.
pub struct ModelFile {
    pub path: PathBuf,
    text: Text,
    root: Node,
    files: Files,
}

/// What is changed in a model before it is compiled.
#[derive(Clone, Debug, Default)]
pub struct Changes {
    pub scenario: Option<String>,
    /// Applied after the scenario.
    pub overrides: Vec<Override>,
}

impl ModelFile {
    /// `-` is standard input.
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display();
        let is_data = |extension| ["csv", "tsv", "xlsx"].into_iter().any(|data| extension == data);
        ensure!(
            !path.extension().is_some_and(is_data),
            "`{name}` is data, not a model; `flowsim fit` and `flowsim arrivals` read data, and `flowsim new` prints a model"
        );
        let unreadable = |error| match path.with_extension("toml") {
            model if model != path && model.is_file() => {
                anyhow!("cannot read `{name}`; did you mean `{}`?", model.display())
            }
            _ => anyhow!("cannot read `{name}`: {error}"),
        };
        let input: Box<dyn Read> = match path.to_str() {
            Some("-") => Box::new(std::io::stdin()),
            _ => Box::new(File::open(path).map_err(unreadable)?),
        };
        let mut bytes = Vec::new();
        input.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        ensure!(
            bytes.len() as u64 <= MAX_BYTES,
            "`{name}` is over the limit of 64 MiB for a model; move long lists to files of their own"
        );
        let (text, is_garbled) = decode(bytes, encoding_rs::UTF_8)?;
        if is_garbled {
            let line =
                text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or("").split('\n').count();
            bail!("line {line} of `{name}` is not UTF-8 text; save the model as UTF-8");
        }
        Ok(Self::parse(path, &text)?)
    }

    pub fn parse(path: &Path, text: &str) -> Result<Self, Mistakes> {
        let name = if path == Path::new("-") {
            "standard input".into()
        } else {
            path.display().to_string()
        };
        let text = Text { name, content: text.trim_start_matches('\u{feff}').into() };
        match Node::parse_document(&text.content) {
            Ok(root) => Ok(Self { path: path.to_owned(), text, root, files: Files::beside(path) }),
            Err(problem) => Err(Mistakes::new(vec![problem], vec![text])),
        }
    }

    pub fn text(&self) -> &str {
        &self.text.content
    }

    /// Gives all the text that the results rest on: the model's, and that of the files read so far.
    pub fn each_piece(&self, mut take: impl FnMut(&str)) {
        take(self.text());
        self.files.each_cell(self.time_unit(), take);
    }

    /// The files that must not be written over.
    pub fn inputs(&self) -> Vec<PathBuf> {
        [self.path.clone()].into_iter().chain(self.files.paths()).collect()
    }

    /// The data files that could be read with any of the `varied` settings, but have not been, or
    /// not in every way. Each is under its name as written.
    pub fn unread_files(
        &self,
        shared: &Changes,
        varied: impl Iterator<Item = Override>,
    ) -> BTreeMap<String, PathBuf> {
        let mut mentions = Mentions::default();
        let varied = varied.filter_map(|setting| setting.to_node(1).ok());
        varied.for_each(|node| mentions.add(&node));
        let is_read_otherwise = mentions.has_settings;
        // Settings may need the varied ones to make sense, so they are not applied.
        let settings = shared.overrides.iter().filter_map(|setting| setting.to_node(1).ok());
        settings.for_each(|node| mentions.add(&node));
        for section in self.root.entries() {
            match section.key.as_str() {
                "scenario" => shared
                    .scenario
                    .iter()
                    .filter_map(|name| section.node.get(name))
                    .for_each(|node| mentions.add(node)),
                _ => mentions.add(&section.node),
            }
        }
        let read = self.files.paths();
        let paths =
            mentions.names.into_iter().map(|name| (name.clone(), self.files.path_of(&name)));
        paths.filter(|(_, path)| is_read_otherwise || !read.contains(path)).collect()
    }

    pub fn has_param(&self, name: &str) -> bool {
        self.root.get("params").is_some_and(|params| params.get(name).is_some())
    }

    pub fn time_unit(&self) -> Option<TimeUnit> {
        TimeUnit::named(self.root.get("time_unit")?.text()?)
    }

    /// What the clock shows at time 0, in minutes from midnight.
    pub fn minute_of_start(&self) -> u32 {
        let start = self.root.get("run").and_then(|run| day_and_minute(run.get("start")?.text()?));
        start.map_or(0, |(_, minute)| minute)
    }

    /// What the user should be told of how the model's data files were read.
    pub fn notes(&self) -> Vec<String> {
        self.files.notes()
    }

    /// A setting's name as the model spells it, from a header that may differ in case and spaces.
    pub fn spelling_of(&self, header: &str) -> String {
        let defined: Vec<_> = self
            .root
            .entries()
            .iter()
            .flat_map(|section| section.node.entries())
            .map(|entry| &entry.key)
            .collect();
        let plain = |name: &str| name.trim().to_lowercase().replace([' ', '-'], "_");
        let spell = |segment: &str| {
            let alike = defined
                .iter()
                .find(|name| **name == segment)
                .or_else(|| defined.iter().find(|name| plain(name) == plain(segment)));
            let is_key = || grammar::is_key(&plain(segment));
            alike.map_or_else(
                || if is_key() { plain(segment) } else { segment.trim().to_owned() },
                |name| (*name).clone(),
            )
        };
        split_outside_quotes(header, '.').into_iter().map(spell).collect::<Vec<_>>().join(".")
    }

    /// Refuses a model with a scenario that could not be run, with these overrides or without.
    pub fn check_scenarios(&self, overrides: &[Override]) -> Result<(), Mistakes> {
        self.scenarios().try_for_each(|name| {
            let load = |overrides: &[Override]| {
                self.load(&Changes {
                    scenario: Some(name.to_owned()),
                    overrides: overrides.to_vec(),
                })
                .map(drop)
            };
            load(&[]).or_else(|mistakes| load(overrides).map_err(|_| mistakes))
        })
    }

    /// An expression from the command line, and the params and paths that it names. Each of those
    /// is the [`Variable::Figure`](crate::expr::Variable) of its place in the list.
    pub fn open_expression(
        &self,
        flag: &'static str,
        text: &str,
    ) -> Result<(Expr, Vec<String>), Mistakes> {
        let node = Node {
            value: node::Value::Text(composed(text)),
            span: problem::Span::default().part(0..text.len()),
        };
        let shown = Text { name: flag.to_owned(), content: text.into() };
        Compiler::open_expression(&self.root, &self.files, &Routes::default(), &node)
            .map_err(|problem| Mistakes::new(vec![problem], vec![shown]))
    }

    pub fn scenarios(&self) -> impl Iterator<Item = &str> {
        self.root
            .get("scenario")
            .into_iter()
            .flat_map(Node::entries)
            .map(|entry| entry.key.as_str())
    }

    /// The scenario that a flag names. `base` is the model itself, unless it has a scenario of that name.
    pub fn scenario(&self, name: String) -> Option<String> {
        let name = composed(name);
        (name != "base" || self.scenarios().any(|other| other == name)).then_some(name)
    }

    pub fn load(&self, changes: &Changes) -> Result<Model, Mistakes> {
        let Compiled { model, mut problems, mut unused } = self.compile(changes);
        // What is idle here may serve the base model or another scenario.
        let is_changed = changes.scenario.is_some() || !changes.overrides.is_empty();
        let base = is_changed.then_some(None);
        for scenario in base.into_iter().chain(self.scenarios().map(Some)) {
            if unused.is_empty() {
                break;
            }
            let other = self
                .compile(&Changes { scenario: scenario.map(String::from), overrides: Vec::new() });
            if other.model.is_some() {
                unused.retain(|name, problem| {
                    other.unused.contains_key(name) || problem.span.text > 0
                });
            } else {
                unused.clear();
                problems.extend(other.problems.into_iter().filter(|_| !is_changed));
            }
        }
        problems.extend(unused.into_values());
        for Problem { span, help, .. } in &mut problems {
            let setting =
                (span.text as usize).checked_sub(1).map(|index| &changes.overrides[index]);
            if let Some(setting) = setting
                .filter(|it| it.flag == "--design" && span.start == 0 && !it.name.contains('.'))
            {
                *help +=
                    &format!("; if the column is no setting, add `--ignore '{}'`", setting.name);
            }
        }
        model.filter(|_| problems.is_empty()).ok_or_else(|| {
            let texts =
                [self.text.clone()].into_iter().chain(changes.overrides.iter().map(Override::text));
            Mistakes::new(problems, texts.collect())
        })
    }

    fn compile(&self, changes: &Changes) -> Compiled {
        let compile = || {
            let mut root = overrides::apply(&self.root, changes)?;
            let routes = Routes::write_out(&mut root, &self.files)?;
            Ok(Compiler::compile(&root, &self.files, &routes))
        };
        compile().unwrap_or_else(|problem| Compiled::failed(vec![problem]))
    }
}

type Checked<T> = Result<T, Problem>;
