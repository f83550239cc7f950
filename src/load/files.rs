//! The data files that a model names: lists of numbers, job tables and routes.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Checked;
use super::field::Field;
use super::grammar::Section;
use super::memo::Memo;
use super::node::{Node, Value};
use super::problem::Problem;
use crate::data::{Condition, Settings, Spelling, Table};

/// Each file is read once, however many scenarios use it, so that all see the same data.
pub struct Files {
    folder: PathBuf,
    shelf: Mutex<Shelf>,
    pub memo: Memo,
}

#[derive(Default)]
struct Shelf {
    /// By path, and by the settings that it was read with.
    tables: BTreeMap<(PathBuf, Vec<String>), Table>,
    notes: Vec<String>,
}

impl Files {
    pub fn beside(model: &Path) -> Self {
        Self {
            folder: model.parent().unwrap_or(Path::new("")).to_owned(),
            shelf: Mutex::default(),
            memo: Memo::default(),
        }
    }

    fn shelf(&self) -> MutexGuard<'_, Shelf> {
        self.shelf.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn path_of(&self, name: &str) -> PathBuf {
        // Joined to `.` at least, so that a file called `-` is not standard input.
        let is_bare_dash = self.folder.as_os_str().is_empty() && name == "-";
        if is_bare_dash { Path::new(".") } else { &self.folder }.join(name)
    }

    /// The rows that a table such as `{ file = "calls.csv", where = "day=Mon" }` picks out.
    pub fn rows(&self, field: &Field, section: &Section) -> Checked<Table> {
        field.expect_shape(section)?;
        let (mut settings, mut spelt) =
            (Settings { spelling: Spelling::Keys, ..Settings::default() }, Vec::new());
        for setting in field.entries().filter(|entry| Settings::KEYS.contains(&entry.key)) {
            let value = text_or_number(&setting)?;
            settings.set(setting.key, &value).map_err(blame(&setting))?;
            spelt.push(format!("{}={value}", setting.key));
        }
        let name = field.one_of(&["file"])?;
        let key = (self.path_of(name.text()?), spelt);
        let known = self.shelf().tables.get(&key).cloned();
        let table = known.map_or_else(|| Table::read(&key.0, &settings), Ok).map_err(|error| {
            let problem = blame(&name)(error);
            if key.0.exists() {
                problem
            } else {
                Problem {
                    help: "the path counts from the model's own folder".to_owned(),
                    ..problem
                }
            }
        })?;
        table.notes().for_each(|note| self.note(note));
        self.shelf().tables.entry(key).or_insert_with(|| table.clone());

        let Some(conditions) = field.get("where") else { return Ok(table) };
        let parse = |item: Field| {
            item.text()?
                .parse::<Condition>()
                .map_err(|error| item.problem("is not a condition", error.to_string()))
        };
        table
            .filtered(&conditions.items().map(parse).collect::<Checked<Vec<_>>>()?)
            .map_err(blame(&conditions))
    }

    pub fn note(&self, note: String) {
        let notes = &mut self.shelf().notes;
        notes.extend((!notes.contains(&note)).then_some(note));
    }

    /// What the user should be told of how the files were read.
    pub fn notes(&self) -> Vec<String> {
        self.shelf().notes.clone()
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.shelf().tables.keys().map(|key| key.0.clone()).collect()
    }

    /// Gives every cell that was read.
    pub fn each_cell(&self, mut take: impl FnMut(&str)) {
        for column in self.shelf().tables.values().flat_map(Table::columns) {
            take(column.name());
            (0..column.table().len()).for_each(|row| take(column.cell(row)));
        }
    }
}

/// What parts of a model say about data files.
#[derive(Default)]
pub struct Mentions {
    pub names: BTreeSet<String>,
    /// Some key says how a file is read, such as which of its sheets.
    pub has_settings: bool,
}

impl Mentions {
    pub fn add(&mut self, node: &Node) {
        self.names.extend(node.get("file").and_then(Node::text).map(String::from));
        for entry in node.entries() {
            self.has_settings |= Settings::KEYS.contains(&entry.key.as_str());
            self.add(&entry.node);
        }
        if let Value::List(items) = &node.value {
            items.iter().for_each(|item| self.add(item));
        }
    }
}

/// A column may be named or numbered, and so may a sheet or a header's row.
pub fn text_or_number(field: &Field) -> Checked<String> {
    match field.node.value {
        Value::Integer(number) => Ok(number.to_string()),
        _ => field.text().map(String::from),
    }
}

/// Makes the reader's message a problem at a field.
pub fn blame(field: &Field) -> impl Fn(anyhow::Error) -> Problem + use<> {
    let span = field.node.span;
    move |error| {
        let text = format!("{error:#}");
        let (message, help) = text.rsplit_once("; ").unwrap_or((&text, ""));
        Problem::new(span, message, help)
    }
}
