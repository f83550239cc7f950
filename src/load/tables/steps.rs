//! A route's file as the steps that a model would write.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::columns::target_unit;
use super::files::{Files, blame, conditions, named_column, usual_column};
use crate::data::{self, Column, Condition, Role, Table, composed};
use crate::load::Checked;
use crate::load::field::Field;
use crate::load::grammar::{self, ELEMENT_KINDS};
use crate::load::node::{Entry, Node, Value};
use crate::load::problem::{Problem, Span};
use crate::units::TimeUnit;

/// Other names that a route's column of elements goes by.
const PLACES: [&str; 5] = ["at", "station", "element", "machine", "tool"];

/// A model's elements, which a file may spell in another letter case.
pub struct Elements {
    by_key: BTreeMap<String, Vec<String>>,
    /// Stands for them all in what is remembered of each route.
    pub hash: u64,
}

impl Elements {
    pub fn of(model: &Field) -> Self {
        let mut by_key = BTreeMap::<_, Vec<_>>::new();
        for field in ELEMENT_KINDS.into_iter().flat_map(|kind| model.definitions(kind)) {
            by_key.entry(data::key(field.key)).or_default().push(field.key.to_owned());
        }
        Self { hash: BuildHasherDefault::<DefaultHasher>::new().hash_one(&by_key), by_key }
    }

    fn alike<'n>(&'n self, cell: &'n str) -> Option<&'n str> {
        match &self.by_key.get(&data::key(cell))?[..] {
            [only] => Some(only),
            _ => Some(cell),
        }
    }
}

/// Those of one type.
pub struct Steps {
    /// Their rows, in order.
    pub table: Table,
    /// The columns that pick the rows, order them or give their keys.
    pub used: BTreeSet<usize>,
    pub nodes: Vec<Node>,
}

pub struct Reader<'r, 'a> {
    pub route: &'r Field<'a>,
    pub files: &'r Files,
    pub time_unit: Option<TimeUnit>,
    pub elements: &'r Elements,
}

/// Where the steps get a key from.
enum Source<'t> {
    /// With what each cell spells. An empty one leaves the element's own key in force.
    Column(Column<'t>, Vec<Option<Value>>),
    /// It is written once, beside `file`, for all the steps.
    Shared(Node),
}

impl Reader<'_, '_> {
    pub fn read(&self, entity_type: &str) -> Checked<Steps> {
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
        let nodes = (0..table.len()).map(step).collect();
        for (_, source) in sources {
            if let Source::Column(column, _) = source {
                used.insert(column.index);
            }
        }
        Ok(Steps { table, used, nodes })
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
            if let (false, Some(row)) =
                (table.settings().keeps_empty, types.cells().position(str::is_empty))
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
            "needs" | "hold" | "release" => self.elements.alike(cell).is_some(),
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
            true => {
                column.entries_for_model(Role::Length, self.time_unit).map_err(blame(self.route))?
            }
            false => vec![data::Entry::Text; texts.len()],
        };
        let stated = column.stated_unit(Role::Length);
        let value = |(row, (text, entry)): (usize, (&str, data::Entry))| match entry {
            _ if text.is_empty() => Ok(None),
            data::Entry::Number(length) => self.length(column, length, None, stated).map(Some),
            data::Entry::Length(length, unit) => {
                self.length(column, length, Some(unit), stated).map(Some)
            }
            _ if text.starts_with(['{', '[']) => Node::parse_value(text, Span::default())
                .map(|node| Some(node.value))
                .map_err(|problem| blame(self.route)(column.error(row, problem.message))),
            _ => {
                let names_element = matches!(key, "at" | "needs" | "hold" | "release");
                let alike = names_element.then(|| self.elements.alike(text)).flatten();
                Ok(Some(Value::Text(composed(alike.unwrap_or(text)))))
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
