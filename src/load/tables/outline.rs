//! What a job table's columns are for, and the names that they bring to the model.

use std::collections::HashSet;
use std::sync::Arc;

use super::files::{Files, named_column, text_or_number, usual_column};
use crate::data::{Column, Role, Table, composed, without_unit, words};
use crate::load::field::Field;
use crate::load::names::BUILT_IN;
use crate::load::{Checked, grammar};

/// Words that end the header of a column of names.
const NAMING: [&str; 14] = [
    "name", "id", "no", "nr", "number", "job", "order", "case", "lot", "ticket", "patient",
    "serial", "call", "entity",
];

/// How a header is written in an expression: `Service time (min)` is `service_time`.
pub fn attribute_name(header: &str) -> String {
    let words = without_unit(header).split(|c: char| !c.is_alphanumeric());
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_").to_lowercase();
    let is_taken = BUILT_IN.contains(&name.as_str()) && name != "priority";
    if is_taken || !name.starts_with(char::is_alphabetic) { format!("column_{name}") } else { name }
}

/// Each column's [`attribute_name`], with its number after it if another has the same. Columns of
/// numbers choose first.
pub fn attribute_names(columns: &[Column]) -> Vec<String> {
    let mut names: Vec<_> = columns.iter().map(|column| attribute_name(column.name())).collect();
    let (mut order, mut seen): (Vec<_>, _) = ((0..columns.len()).collect(), HashSet::new());
    let is_shared = names.iter().collect::<HashSet<_>>().len() < names.len();
    order.sort_by_cached_key(|&it| is_shared && !columns[it].is_numeric());
    for it in order {
        if !seen.insert(names[it].clone()) || names[it] == "column_" {
            names[it] = format!("{}_{}", names[it].trim_end_matches('_'), columns[it].index + 1);
        }
    }
    names
}

/// A source's `table`, or its `times` from a file. Columns go by their [`Column::index`].
pub struct Outline {
    pub table: Table,
    pub time: usize,
    /// The setting that names the column of dates.
    pub date: Option<String>,
    /// The column of types, with each spelling in it once, in the order of the rows.
    pub types: Option<(usize, Vec<String>)>,
    pub attributes: Vec<OtherColumn>,
}

pub struct OtherColumn {
    pub index: usize,
    pub name: String,
    pub is_row_name: bool,
    pub unit: UnitOfColumn,
}

/// That of a column of plain numbers, in seconds. NaN if it differs from row to row.
#[derive(Clone, Copy, Debug, Default)]
pub enum UnitOfColumn {
    #[default]
    None,
    /// Its numbers are converted to the model's unit.
    Stated(f64),
    /// They may not be times, so they stay as they are.
    Possible(f64),
}

impl UnitOfColumn {
    pub fn of(column: Column) -> Self {
        let possible = || column.possible_unit().map(Self::Possible);
        let unit = column.stated_unit(Role::Any).map(Self::Stated).or_else(possible);
        unit.filter(|_| column.is_numeric()).unwrap_or_default()
    }
}

impl Outline {
    pub fn of(field: &Field, files: &Files) -> Checked<Arc<Self>> {
        files.memo.recall(field, (), || {
            let is_table = field.key == "table";
            let table =
                files.rows(field, if is_table { &grammar::JOBS } else { &grammar::TIMES })?;
            let date = field.get("date").as_ref().map(text_or_number).transpose()?;
            if !is_table {
                let time = named_column(&table, field, "column")?.index;
                return Ok(Self { table, time, date, types: None, attributes: Vec::new() }.into());
            }
            let find = |key| usual_column(&table, field, key);
            let time = find("time")?.map_or_else(|| named_column(&table, field, "time"), Ok)?;
            let types = find("type")?;
            let day = date.as_ref().and_then(|name| table.column(name).ok());
            let taken = [Some(time), types, day].map(|column| column.map(|column| column.index));
            let others: Vec<_> =
                table.columns().filter(|column| !taken.contains(&Some(column.index))).collect();
            let name = match field.word("name") {
                Some("none") => None,
                _ if field.has("name") => Some(named_column(&table, field, "name")?.index),
                _ => column_of_names(&others),
            };
            if name.is_some_and(|name| taken.contains(&Some(name))) {
                return Err(field.problem(
                    "has a column of times or types as its `name`",
                    "those have columns of their own in the results; remove `name`",
                ));
            }
            if table.is_garbled() && others.iter().any(|column| !column.is_numeric()) {
                table.note(format!("some text is unreadable, as {}", table.encoding_advice()));
            }
            let attributes = other_columns(&others, name);
            let types = types.map(|column| (column.index, spellings(column)));
            Ok(Self { time: time.index, table, date, types, attributes }.into())
        })
    }
}

fn other_columns(columns: &[Column], row_name: Option<usize>) -> Vec<OtherColumn> {
    let other = |(column, name): (&Column, String)| OtherColumn {
        index: column.index,
        name: match name.as_str() {
            // Words such as `high` say nothing of their order.
            "priority" if !column.is_numeric() => "column_priority".to_owned(),
            _ => name,
        },
        is_row_name: row_name == Some(column.index),
        unit: UnitOfColumn::of(*column),
    };
    columns.iter().zip(attribute_names(columns)).map(other).collect()
}

fn spellings(column: Column) -> Vec<String> {
    let mut seen = HashSet::new();
    column.cells().filter(|cell| !cell.is_empty() && seen.insert(*cell)).map(composed).collect()
}

/// The first whose header says so and whose values differ; or else the first of either kind.
fn column_of_names(columns: &[Column]) -> Option<usize> {
    let is_headed = |column: &Column| {
        words(column.name()).last().is_none_or(|word| NAMING.contains(&word.as_str()))
    };
    let differs = |column: &Column| {
        let mut seen = HashSet::new();
        !column.cell(0).is_empty() && column.sample().all(|cell| seen.insert(cell))
    };
    let is_text = |column: &Column| {
        !(column.is_numeric() || column.holds_durations() || column.holds_moments())
    };
    let tests: [&dyn Fn(&&Column) -> bool; 3] = [
        &|column| is_headed(column) && differs(column),
        &|column| is_text(column) && differs(column),
        &|column| is_headed(column),
    ];
    tests.into_iter().find_map(|test| columns.iter().find(test)).map(|column| column.index)
}
