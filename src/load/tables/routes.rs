//! Routes from files, and the rows that their steps can read.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use super::files::Files;
use super::outline::{UnitOfColumn, attribute_names};
use super::steps::{Elements, Reader, Steps};
use crate::data::{self, Column, Role, Table};
use crate::load::Checked;
use crate::load::field::Field;
use crate::load::node::{Node, Value};
use crate::text;
use crate::units::TimeUnit;

/// The files of the types whose routes come from one.
#[derive(Default)]
pub struct Routes(BTreeMap<String, Arc<RouteFile>>);

/// One type's rows.
pub struct RouteFile {
    /// In the order of the steps.
    table: Table,
    columns: Vec<RouteColumn>,
    /// The columns that made the steps.
    used: BTreeSet<usize>,
    steps: Vec<Node>,
}

struct RouteColumn {
    /// In expressions.
    name: String,
    index: usize,
    /// Read when first asked for, since a column that no step reads may hold anything.
    entries: OnceLock<Result<(Vec<data::Entry>, UnitOfColumn), String>>,
}

impl RouteFile {
    fn new(Steps { table, used, nodes }: Steps) -> Self {
        let all: Vec<_> = table.columns().collect();
        let column = |(name, column): (String, &Column)| RouteColumn {
            name,
            index: column.index,
            entries: OnceLock::new(),
        };
        let columns = attribute_names(&all).into_iter().zip(&all).map(column).collect();
        Self { table, columns, used, steps: nodes }
    }
}

/// The row whose cells a step's expressions can read.
#[derive(Clone, Copy)]
pub struct RouteRow<'r> {
    file: &'r RouteFile,
    pub index: usize,
}

impl Routes {
    /// Writes the routes out in the model, so that they are read like any other.
    pub fn write_out(root: &mut Cow<Node>, files: &Files) -> Checked<Self> {
        let (model, mut routes) = (Field::root(root), Self::default());
        let time_unit = model.word("time_unit").and_then(TimeUnit::named);
        let mut elements = None;
        for table in model.definitions("type") {
            let Some(route) = table.get("route").filter(|route| route.has("file")) else {
                continue;
            };
            let elements = &*elements.get_or_insert_with(|| Elements::of(&model));
            let reader = Reader { route: &route, files, time_unit, elements };
            let read = || Ok(Arc::new(RouteFile::new(reader.read(table.key)?)));
            let file = files.memo.recall(&route, (table.key, time_unit, elements.hash), read)?;
            routes.0.insert(table.key.to_owned(), file);
        }
        for (name, file) in &routes.0 {
            let path = ["type", name, "route"];
            if let Some(route) = path.iter().try_fold(root.to_mut(), |node, key| node.get_mut(key))
            {
                route.value = Value::List(file.steps.clone());
            }
        }
        Ok(routes)
    }

    pub fn row(&self, entity_type: &str, index: usize) -> Option<RouteRow<'_>> {
        self.0.get(entity_type).map(|file| RouteRow { file, index })
    }

    /// The file in which a column goes by this name.
    pub fn file_with(&self, name: &str) -> Option<&str> {
        let has_it = |file: &&Arc<RouteFile>| RouteRow { file, index: 0 }.column(name).is_some();
        self.0.values().find(has_it).map(|file| file.table.file())
    }

    /// `read` has the file and the index of each column that an expression has read.
    pub fn note_unused(&self, read: &BTreeSet<(&str, usize)>) {
        let files = || self.0.values().map(|file| (file.table.file(), file));
        let used = files().flat_map(|(name, file)| file.used.iter().map(move |&it| (name, it)));
        let used: BTreeSet<_> = used.chain(read.iter().copied()).collect();
        for (name, file) in files() {
            let unused = file
                .table
                .columns()
                .filter(|it| !used.contains(&(name, it.index)) && !it.holds_units(Role::Length));
            let unused = text::list(unused.map(|column| column.name()), "and");
            if !unused.is_empty() {
                file.table.note(format!("the routes make no use of {unused}"));
            }
        }
    }
}

impl<'r> RouteRow<'r> {
    pub fn names(self) -> impl Iterator<Item = &'r str> {
        self.file.columns.iter().map(|column| column.name.as_str())
    }

    /// With `column_` before it, a name is a column's even if the model has another use for it.
    pub fn column(self, name: &str) -> Option<Column<'r>> {
        let find = |name: &str| self.file.columns.iter().find(|column| column.name == name);
        let found = find(name).or_else(|| find(name.strip_prefix("column_")?))?;
        Some(self.file.table.column_at(found.index))
    }

    pub fn entry(self, column: Column) -> Result<(data::Entry, UnitOfColumn), String> {
        let own = self.file.columns.iter().find(|own| own.index == column.index);
        let entries = &own.expect("the column is the file's").entries;
        let read = || {
            let entries = column.entries(Role::Any).map_err(|error| error.to_string())?;
            Ok((entries, UnitOfColumn::of(column)))
        };
        entries
            .get_or_init(read)
            .as_ref()
            .map(|(all, unit)| (all[self.index], *unit))
            .map_err(String::clone)
    }
}
