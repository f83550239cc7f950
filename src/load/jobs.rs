//! Job tables, with an entity in each row, and routes, with a step in each.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt::Debug;
use std::sync::Arc;

use super::columns::{Content, named_column};
use super::compiler::Compiler;
use super::field::Field;
use super::files::{Files, blame};
use super::names::BUILT_IN;
use super::node::{Entry, Node, Value};
use super::problem::Span;
use super::value::Bounds;
use super::{Checked, grammar};
use crate::data::{Column, Table, TimeKind};
use crate::grid::Grid;
use crate::model::JobTable;
use crate::units::TimeUnit;

/// How a header is written in an expression: `Service time (min)` is `service_time`.
pub fn attribute_name(header: &str) -> String {
    let words =
        header.split(['(', '[']).next().unwrap_or(header).split(|c: char| !c.is_alphanumeric());
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_").to_lowercase();
    let is_taken = BUILT_IN.contains(&name.as_str()) && name != "priority";
    if is_taken || !name.starts_with(char::is_alphabetic) { format!("column_{name}") } else { name }
}

/// What the columns of a job table are for.
struct Roles<'t> {
    time: Column<'t>,
    types: Option<Column<'t>>,
    /// With the attribute's name, and whether its cells are durations.
    attributes: Vec<(String, Column<'t>, bool)>,
}

impl<'t> Roles<'t> {
    fn of(table: &'t Table, owner: &Field) -> Checked<Self> {
        let find = |key: &str| match owner.has(key) {
            true => named_column(table, owner, key).map(Some),
            false => table.find(key).map_err(blame(owner)),
        };
        let (time, types) =
            (find("time")?.map_or_else(|| named_column(table, owner, "time"), Ok)?, find("type")?);
        let others = table.columns().filter(|column| {
            [Some(time), types]
                .iter()
                .flatten()
                .all(|taken| !std::ptr::eq(taken.name(), column.name()))
        });
        let is_duration = |column: &Column| !column.is_numeric() && column.holds_durations();
        let attributes = others
            .filter(|column| column.is_numeric() || is_duration(column))
            .map(|column| (attribute_name(column.name()), column, is_duration(&column)));
        Ok(Self { time, types, attributes: attributes.collect() })
    }
}

/// The names that a job table brings to its model.
pub struct Outline {
    pub file: String,
    /// Each spelling once, in the order of the rows, if there is a column of types.
    pub types: Option<Vec<String>>,
    /// Each attribute's name, and its column's header.
    pub attributes: Vec<(String, String)>,
}

impl Outline {
    pub fn of(field: &Field, files: &Files) -> Checked<Arc<Self>> {
        files.memo.recall(field, (), || {
            let table = files.rows(field, &grammar::JOBS)?;
            let Roles { types, attributes, .. } = Roles::of(&table, field)?;
            let types = types.map(|column| {
                let (cells, mut seen) =
                    ((0..table.len()).map(|row| column.cell(row)), HashSet::new());
                cells
                    .filter(|cell| !cell.is_empty() && seen.insert(*cell))
                    .map(String::from)
                    .collect()
            });
            let attributes =
                attributes.into_iter().map(|(name, column, _)| (name, column.name().to_owned()));
            Ok(Arc::new(Self {
                file: table.file().to_owned(),
                types,
                attributes: attributes.collect(),
            }))
        })
    }
}

impl<'a> Compiler<'a> {
    pub fn job_table(&mut self, field: &Field<'a>) -> Checked<Arc<JobTable>> {
        let Outline { types, attributes, .. } = &*Outline::of(field, self.files)?;
        let types: Vec<_> =
            types.iter().flatten().map(|cell| self.names.type_in_file(cell)).collect();
        let targets: Vec<_> = attributes.iter().map(|(name, _)| self.names.target(name)).collect();
        self.shared_jobs(field, (types, targets), |this| this.read_jobs(field))
    }

    /// A source's `times`.
    pub fn listed_times(&mut self, field: &Field<'a>) -> Checked<Arc<JobTable>> {
        let in_order = |mut times: Vec<f64>| {
            times.sort_by(f64::total_cmp);
            JobTable { times, ..JobTable::default() }
        };
        if field.node.is_table() {
            return self.shared_jobs(field, (), |this| {
                this.read_column(field, Content::Moments, Bounds::Time).map(in_order)
            });
        }
        let times = self.numbers(field, Content::Moments, Bounds::Time, Self::fixed_moment)?;
        self.constants.extend(&times);
        Ok(Arc::new(in_order(times)))
    }

    /// One table for all the scenarios in which the field, the clock and the `names` are the same.
    fn shared_jobs(
        &mut self,
        field: &Field,
        names: impl Debug,
        read: impl FnOnce(&Self) -> Checked<JobTable>,
    ) -> Checked<Arc<JobTable>> {
        let (jobs, constants) = self.files.memo.recall(field, (self.clock(), names), || {
            let jobs = read(self)?;
            let values = jobs.columns.iter().flat_map(|column| &column.1).chain(&jobs.times);
            let constants = Grid::deciding(values.copied().filter(|value| !value.is_nan()));
            Ok((Arc::new(jobs), constants))
        })?;
        self.constants.extend(constants);
        Ok(jobs)
    }

    fn read_jobs(&self, field: &Field) -> Checked<JobTable> {
        let table = self.files.rows(field, &grammar::JOBS)?;
        let roles = Roles::of(&table, field)?;
        let times = self.column(field, roles.time, Content::Moments, Bounds::Time)?;
        let mut order: Vec<usize> = (0..times.len()).collect();
        order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        let in_order = |values: Vec<f64>| order.iter().map(|&row| values[row]).collect::<Vec<_>>();

        let mut jobs = JobTable { times: in_order(times.clone()), ..JobTable::default() };
        if let Some(column) = roles.types {
            let type_of = |&row: &usize| {
                self.names
                    .type_in_file(column.cell(row))
                    .ok_or_else(|| blame(field)(column.error(row, "the type is empty; fill it in")))
            };
            jobs.types = order.iter().map(type_of).collect::<Checked<_>>()?;
        }
        for (name, column, is_duration) in roles.attributes {
            let values = match is_duration {
                true => self.column(field, column, Content::Lengths, Bounds::Any)?,
                false => column
                    .optional_numbers()
                    .map_err(blame(field))?
                    .into_iter()
                    .map(|value| value.unwrap_or(f64::NAN))
                    .collect(),
            };
            jobs.columns.push((self.names.target(&name), in_order(values)));
        }
        Ok(jobs)
    }
}

/// Writes out the routes that come from files, so that they are read like any other.
pub fn write_out_routes(root: &mut Cow<Node>, files: &Files) -> Checked<()> {
    let types = Field::root(root).definitions("type");
    let from_files = types.iter().filter_map(|table| {
        Some((table.key, table.get("route").filter(|route| route.has("file"))?))
    });
    let routes = from_files
        .map(|(name, route)| {
            Ok((name.to_owned(), files.memo.recall(&route, name, || steps(name, &route, files))?))
        })
        .collect::<Checked<Vec<_>>>()?;
    for (name, steps) in routes {
        if let Some(route) =
            ["type", &name, "route"].iter().try_fold(root.to_mut(), |node, key| node.get_mut(key))
        {
            route.value = Value::List(steps);
        }
    }
    Ok(())
}

/// Other names that a route's first column goes by.
const PLACES: [&str; 5] = ["at", "station", "element", "machine", "tool"];

fn steps(type_name: &str, route: &Field, files: &Files) -> Checked<Vec<Node>> {
    let mut table = files.rows(route, &grammar::ROUTE_FILE)?;
    if let (false, Some(types)) = (route.has("where"), table.find("type").map_err(blame(route))?) {
        let condition = format!("{}={type_name}", types.name())
            .parse()
            .map_err(|_| route.problem("cannot pick its rows", "add `where`"))?;
        table = table.filtered(&[condition]).map_err(blame(route))?;
    }
    let mut columns = Vec::new();
    for key in grammar::STEP.keys().map(|key| key.name) {
        let names = match key {
            "at" => &PLACES[..],
            // Such a column often describes the operation, so it is read only when asked for.
            "name" => &[],
            _ => &[key],
        };
        let found = names
            .iter()
            .find_map(|name| table.find(name).transpose())
            .transpose()
            .map_err(blame(route))?;
        match found.filter(|_| !route.has(key)) {
            None if route.has(key) || key == "at" => {
                columns.push((key, named_column(&table, route, key)?))
            }
            found => columns.extend(found.map(|column| (key, column))),
        }
    }
    let mut rows: Vec<usize> = (0..table.len()).collect();
    if let Some(positions) = table.find("step").map_err(blame(route))?.filter(Column::is_numeric) {
        let positions = positions.numbers().map_err(blame(route))?;
        rows.sort_by(|&a, &b| positions[a].total_cmp(&positions[b]));
    }
    let is_read = |name: &&String| {
        columns.iter().any(|(_, column)| column.name() == *name)
            || ["type", "step"].contains(&attribute_name(name).trim_start_matches("column_"))
    };
    let unread: Vec<_> = table.names().iter().filter(|name| !is_read(name)).collect();
    if !unread.is_empty() && !route.has("where") {
        files.note(format!(
            "in `{}`, the routes make no use of {}",
            table.file(),
            crate::text::list(unread, "and")
        ));
    }

    let cells = columns
        .iter()
        .map(|&(key, column)| Ok((key, cell_values(key, column, route)?)))
        .collect::<Checked<Vec<_>>>()?;
    let step = |row: usize| {
        let span = Span { row: table.row_number(row), ..route.node.span };
        let entry = |(key, values): &(&str, Vec<Option<Value>>)| {
            Some(Entry {
                key: (*key).to_owned(),
                key_span: span,
                node: Node { value: values[row].clone()?, span }.placed_at(span),
            })
        };
        Node { value: Value::Table(cells.iter().filter_map(entry).collect()), span }
    };
    Ok(rows.into_iter().map(step).collect())
}

/// A column of a route as a model would spell it. An empty cell leaves the element's own key in force.
fn cell_values(key: &str, column: Column, route: &Field) -> Checked<Vec<Option<Value>>> {
    let texts = column.texts().map_err(blame(route))?;
    let is_time = matches!(key, "time" | "patience");
    let unit = route.word("unit").and_then(TimeUnit::named);
    let length = |length: f64, unit: Option<TimeUnit>| {
        unit.map_or(Value::Float(length), |unit| Value::Text(format!("{length:e}{}", unit.name())))
    };
    let is_literal = |text: &&str| {
        text.is_empty() || !text.contains(|c: char| c.is_alphabetic() || "+*/(".contains(c))
    };
    if is_time && texts.iter().all(|text| is_literal(text) && !text.contains(':')) {
        return Ok(column
            .optional_numbers()
            .map_err(blame(route))?
            .into_iter()
            .map(|number| Some(length(number?, unit)))
            .collect());
    }
    if let Some(times) = (is_time && column.holds_durations())
        .then(|| column.durations())
        .transpose()
        .map_err(blame(route))
        .or_else(|problem| if texts.iter().all(is_literal) { Err(problem) } else { Ok(None) })?
    {
        let unit = if times.kind == TimeKind::Number { unit } else { Some(TimeUnit::Second) };
        return Ok(times.values.into_iter().map(|value| Some(length(value, unit))).collect());
    }
    let value = |(row, text): (usize, &&str)| match (*text, text.parse()) {
        ("", _) => Ok(None),
        (_, Ok(number)) if is_time => Ok(Some(length(number, unit))),
        (text, _) if text.starts_with(['{', '[']) => Node::parse_value(text, Span::default())
            .map(|node| Some(node.value))
            .map_err(|problem| blame(route)(column.error(row, problem.message))),
        (text, _) => Ok(Some(Value::Text(text.to_owned()))),
    };
    texts.iter().enumerate().map(value).collect()
}
