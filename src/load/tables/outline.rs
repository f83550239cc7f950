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

/// Each column's [`attribute_name`], with its number after it if an earlier one has the same.
pub fn attribute_names(columns: &[Column]) -> Vec<String> {
    let mut seen = HashSet::new();
    let name = |column: &Column| match attribute_name(column.name()) {
        name if seen.insert(name.clone()) && name != "column_" => name,
        name => format!("{}_{}", name.trim_end_matches('_'), column.index + 1),
    };
    columns.iter().map(name).collect()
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
    /// The seconds in the unit that is a word of its name, and that its numbers therefore keep.
    pub unit_in_name: Option<f64>,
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
        unit_in_name: column
            .unit_in_name()
            .filter(|_| !column.states_unit(Role::Any) && column.is_numeric()),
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
