//! Reading the files that a model names, each once.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::memo::Memo;
use crate::data::{Column, Condition, Role, Settings, Spelling, Table};
use crate::load::Checked;
use crate::load::field::Field;
use crate::load::grammar::Section;
use crate::load::node::{Node, Value};
use crate::load::problem::Problem;
use crate::text;
use crate::units::TimeUnit;

/// Each file is read once, however many scenarios use it, so that all see the same data.
pub struct Files {
    folder: PathBuf,
    shelf: Mutex<Shelf>,
    pub memo: Memo,
}

/// By path, and by the settings that it was read with.
type Shelf = BTreeMap<(PathBuf, Vec<String>), Table>;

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
            for value in values_of(&setting)? {
                settings.set(setting.key, &value).map_err(blame(&setting))?;
                spelt.push(format!("{}={value}", setting.key));
            }
        }
        let name = field.one_of(&["file"])?;
        let key = (self.path_of(name.text()?), spelt);
        let known = self.shelf().get(&key).cloned();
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
        self.shelf().entry(key).or_insert_with(|| table.clone());

        let place = field.get("where");
        table.filtered(&conditions(field)?).map_err(blame(place.as_ref().unwrap_or(field)))
    }

    /// What the user should be told of how the files were read.
    pub fn notes(&self) -> Vec<String> {
        let mut notes: Vec<_> = self.shelf().values().flat_map(Table::notes).collect();
        let mut seen = BTreeSet::new();
        notes.retain(|note| seen.insert(note.clone()));
        notes
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.shelf().keys().map(|key| key.0.clone()).collect()
    }

    /// Gives every cell that was read, and what a header says that changes their meaning in a model
    /// whose unit is `ours`.
    pub fn each_cell(&self, ours: Option<TimeUnit>, mut take: impl FnMut(&str)) {
        for column in self.shelf().values().flat_map(Table::columns) {
            take(column.name());
            let unit = column
                .stated_unit(Role::Length)
                .filter(|&it| ours.is_some_and(|ours| ours.seconds() != it));
            unit.inspect(|&seconds| take(&text::exact(seconds)));
            let colons = column.colons().filter(|_| column.table().settings().colons.is_none());
            colons.inspect(|colons| take(&format!("{colons:?}")));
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

/// Those of a table that names a file.
pub fn conditions(field: &Field) -> Checked<Vec<Condition>> {
    let parse = |item: Field| {
        item.text()?.parse().map_err(|error: String| item.problem("is not a condition", error))
    };
    field.get("where").iter().flat_map(Field::items).map(parse).collect()
}

/// Each as its flag would have it.
fn values_of(setting: &Field) -> Checked<Vec<String>> {
    let renaming = |entry: Field| Ok(format!("{}={}", entry.key, entry.text()?));
    match setting.key {
        "rename" => setting.entries().map(renaming).collect(),
        "fill" | "ignore" => setting.items().map(|item| text_or_number(&item)).collect(),
        _ => Ok(vec![text_or_number(setting)?]),
    }
}

/// The column that `key` names, or else the only one.
pub fn named_column<'t>(table: &'t Table, owner: &Field, key: &str) -> Checked<Column<'t>> {
    let field = owner.get(key);
    let name = field.as_ref().map(text_or_number).transpose()?;
    table.column_or_only(name.as_deref(), key).map_err(blame(field.as_ref().unwrap_or(owner)))
}

/// The column that `key` names, or else any that is called so.
pub fn usual_column<'t>(table: &'t Table, owner: &Field, key: &str) -> Checked<Option<Column<'t>>> {
    match owner.has(key) {
        true => named_column(table, owner, key).map(Some),
        false => table.find(key).map_err(blame(owner)),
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
    move |error| Problem::of_text(span, &format!("{error:#}"))
}
