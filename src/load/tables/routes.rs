//! Routes from files, with a step in each row.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::{Arc, OnceLock};

use super::columns::target_unit;
use super::files::{Files, blame, conditions, named_column, usual_column};
use super::outline::{UnitOfColumn, attribute_names};
use crate::data::{self, Column, Condition, Role, Table, composed, key};
use crate::load::Checked;
use crate::load::field::Field;
use crate::load::grammar::{self, ELEMENT_KINDS};
use crate::load::node::{Entry, Node, Value};
use crate::load::problem::{Problem, Span};
use crate::text;
use crate::units::TimeUnit;

/// Other names that a route's column of elements goes by.
const PLACES: [&str; 5] = ["at", "station", "element", "machine", "tool"];

/// The files of the types whose routes come from one.
#[derive(Default)]
pub struct Routes(BTreeMap<String, Arc<RouteFile>>);

/// One type's rows.
pub struct RouteFile {
    /// In the order of the steps.
    table: Table,
    columns: Vec<RouteColumn>,
    /// The columns that pick the rows, order them or give their keys.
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
        let (mut elements, mut hash) = (None, None);
        for table in model.definitions("type") {
            let Some(route) = table.get("route").filter(|route| route.has("file")) else {
                continue;
            };
            let reader = Reader {
                route: &route,
                files,
                time_unit: model.word("time_unit").and_then(TimeUnit::named),
                elements: elements.get_or_insert_with(|| element_names(&model)),
            };
            let hash = *hash.get_or_insert_with(|| {
                BuildHasherDefault::<DefaultHasher>::new().hash_one(reader.elements)
            });
            let context = (table.key, reader.time_unit, hash);
            let file =
                files.memo.recall(&route, context, || reader.read(table.key).map(Arc::new))?;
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

/// By [`key`], unless two have the same.
fn element_names(model: &Field) -> BTreeMap<String, Option<String>> {
    let mut names = BTreeMap::new();
    let elements = ELEMENT_KINDS.into_iter().flat_map(|kind| model.definitions(kind));
    for name in elements.map(|field| field.key).chain(["exit", "next"]) {
        let entry = names.entry(key(name)).or_insert(Some(name.to_owned()));
        entry.take_if(|known| known != name);
    }
    names
}

struct Reader<'r, 'a> {
    route: &'r Field<'a>,
    files: &'r Files,
    time_unit: Option<TimeUnit>,
    elements: &'r BTreeMap<String, Option<String>>,
}

/// Where the steps get a key from.
enum Source<'t> {
    /// With what each cell spells. An empty one leaves the element's own key in force.
    Column(Column<'t>, Vec<Option<Value>>),
    /// It is written once, beside `file`, for all the steps.
    Shared(Node),
}

impl Reader<'_, '_> {
    fn read(&self, entity_type: &str) -> Checked<RouteFile> {
        let (table, mut used) = self.rows(entity_type)?;
        let mut sources = Vec::new();
        for key in grammar::STEP.keys().map(|key| key.name) {
            sources.extend(self.source(&table, key)?.map(|source| (key, source)));
        }
        let has_times =
            |(key, source): &(&str, Source)| is_time(key) && matches!(source, Source::Column(..));
        if let Some(unit) = self.route.get("unit").filter(|_| self.route.has("time"))
            && !sources.iter().any(has_times)
        {
            let help = "give a column its unit with `rename = { took = \"took (s)\" }`";
            return Err(unit.key_problem("has no effect on an expression", help));
        }
        let step = |row: usize| {
            let span = Span { row: table.row_number(row), ..self.route.node.span };
            let entry = |(key, source): &(&str, Source)| {
                let node = match source {
                    Source::Column(_, values) => {
                        Node { value: values[row].clone()?, span }.placed_at(span)
                    }
                    Source::Shared(node) => node.clone(),
                };
                Some(Entry { key: (*key).to_owned(), key_span: span, node })
            };
            Node { value: Value::Table(sources.iter().filter_map(entry).collect()), span }
        };
        let steps = (0..table.len()).map(step).collect();
        for (_, source) in sources {
            if let Source::Column(column, _) = source {
                used.insert(column.index);
            }
        }
        let all: Vec<_> = table.columns().collect();
        let named = attribute_names(&all).into_iter().zip(&all);
        let columns = named
            .map(|(name, column)| RouteColumn {
                name,
                index: column.index,
                entries: OnceLock::new(),
            })
            .collect();
        Ok(RouteFile { table, columns, used, steps })
    }

    /// A type's rows in order, and the columns that decide those.
    fn rows(&self, entity_type: &str) -> Checked<(Table, BTreeSet<usize>)> {
        let (route, blame) = (self.route, blame(self.route));
        let mut table = self.files.rows(route, &grammar::ROUTE_FILE)?;
        let picking = conditions(route)?;
        let picking = picking.iter().filter_map(|condition| table.column(&condition.column).ok());
        let mut used: BTreeSet<_> = picking.map(|column| column.index).collect();
        let goes_by_type = route.has("type") || !route.has("where");
        if let Some(types) = usual_column(&table, route, "type")?.filter(|_| goes_by_type) {
            if let (None, Some(row)) =
                (&table.settings().fill, types.cells().position(str::is_empty))
            {
                return Err(blame(types.empty_below_label(row)));
            }
            used.insert(types.index);
            let (column, value) = (types.name().to_owned(), entity_type.to_owned());
            table = table.filtered(&[Condition { column, value, equal: true }]).map_err(&blame)?;
        }
        let mut rows: Vec<usize> = (0..table.len()).collect();
        if let Some(steps) =
            usual_column(&table, route, "step")?.filter(|it| route.has("step") || it.is_numeric())
        {
            let positions = steps.numbers().map_err(&blame)?;
            rows.sort_by(|&a, &b| positions[a].total_cmp(&positions[b]));
            used.insert(steps.index);
        }
        Ok((table.picked(rows), used))
    }

    fn source<'t>(&self, table: &'t Table, key: &str) -> Checked<Option<Source<'t>>> {
        let find = |name: &str| table.find(name).map_err(blame(self.route));
        let column = match self.route.get(key) {
            Some(given) => {
                let names_column = match &given.node.value {
                    _ if matches!(key, "at" | "name" | "family") => true,
                    Value::Text(text) => find(text)?.is_some() || text.parse::<usize>().is_ok(),
                    value => matches!(value, Value::Integer(_)),
                };
                if !names_column {
                    return Ok(Some(Source::Shared(for_each_step(&given))));
                }
                named_column(table, self.route, key)?
            }
            None => {
                let names = match key {
                    "at" => &PLACES[..],
                    // Such a column often describes the operation, so it is read only when asked for.
                    "name" => &[],
                    _ => &[key],
                };
                match names.iter().find_map(|name| find(name).transpose()).transpose()? {
                    Some(column) => self.check_meaning(key, column)?,
                    None if key == "at" => named_column(table, self.route, key)?,
                    None => return Ok(None),
                }
            }
        };
        Ok(Some(Source::Column(column, self.values(key, column)?)))
    }

    /// Refuses a column that only happens to have the name of a key.
    fn check_meaning<'t>(&self, key: &str, column: Column<'t>) -> Checked<Column<'t>> {
        let fits = |cell: &str| match key {
            _ if cell.starts_with(['{', '[']) => true,
            "setup" | "set" => false,
            "needs" | "hold" | "release" => self.elements.contains_key(&data::key(cell)),
            _ => true,
        };
        if column.sample().next().is_none() || column.sample().any(fits) {
            return Ok(column);
        }
        let (name, row) =
            (column.name(), column.cells().position(|it| !it.is_empty()).unwrap_or(0));
        let problem = format!("{} cannot be a step's `{key}`", column.quoted(row));
        let help = format!(
            "if the column means something else, leave it out with `ignore = \"{name}\"`, or rename \
             it, as in `rename = {{ \"{name}\" = \"family\" }}`"
        );
        Err(Problem::new(self.route.node.span, column.error(row, problem).to_string(), help))
    }

    /// A column as a model would spell it.
    fn values(&self, key: &str, column: Column) -> Checked<Vec<Option<Value>>> {
        let texts = column.texts().map_err(blame(self.route))?;
        let entries = match is_time(key) {
            true => column.entries(Role::Length).map_err(blame(self.route))?,
            false => vec![data::Entry::Text; texts.len()],
        };
        let stated = column.stated_unit(Role::Length);
        for row in (0..texts.len()).filter(|&row| is_time(key) && entries[row] == data::Entry::Text)
        {
            column
                .check_text_has_units(row, Role::Length, self.time_unit)
                .map_err(blame(self.route))?;
        }
        let value = |(row, (text, entry)): (usize, (&str, data::Entry))| match entry {
            _ if text.is_empty() => Ok(None),
            data::Entry::Number(length) => self.length(column, length, None, stated).map(Some),
            data::Entry::Length(length, unit) => {
                self.length(column, length, Some(unit), stated).map(Some)
            }
            _ if text.starts_with(['{', '[']) => Node::parse_value(text, Span::default())
                .map(|node| Some(node.value))
                .map_err(|problem| blame(self.route)(column.error(row, problem.message))),
            _ if is_time(key) || matches!(key, "name" | "family") => {
                Ok(Some(Value::Text(composed(text))))
            }
            _ => {
                let alike = self.elements.get(&data::key(text)).cloned().flatten();
                Ok(Some(Value::Text(alike.unwrap_or_else(|| composed(text)))))
            }
        };
        texts.into_iter().zip(entries).enumerate().map(value).collect()
    }

    /// `seconds` are those in its unit, if the file gives one, and `stated` those of all the column's.
    fn length(
        &self,
        column: Column,
        length: f64,
        seconds: Option<f64>,
        stated: Option<f64>,
    ) -> Checked<Value> {
        let stated = stated.filter(|&unit| Some(unit) == seconds);
        let given = self.route.word("unit").and_then(TimeUnit::named);
        column
            .agreed_unit(stated.and_then(TimeUnit::of_seconds), given)
            .map_err(blame(self.route))?;
        let Some(seconds) = seconds.or(given.map(TimeUnit::seconds)) else {
            return Ok(Value::Float(length));
        };
        let is_stated = stated.is_some() && given.is_none();
        let ours = target_unit(self.time_unit, self.route, column, seconds, is_stated)?;
        Ok(Value::Float(ours.map_or(length, |ours| ours.count(length, seconds))))
    }
}

fn is_time(key: &str) -> bool {
    matches!(key, "time" | "patience")
}

/// In `set = { basis = "basis" }`, the attribute would hide the column that is meant.
fn for_each_step(given: &Field) -> Node {
    let mut node = given.node.clone();
    if let ("set", Value::Table(entries)) = (given.key, &mut node.value) {
        for entry in entries.iter_mut().filter(|entry| entry.node.text() == Some(&entry.key)) {
            entry.node.value = Value::Text(format!("column_{}", entry.key));
        }
    }
    node
}
