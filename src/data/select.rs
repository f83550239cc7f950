//! Choosing a table's rows: by conditions, and in groups.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

use super::cell::key::{append_key, key};
use super::cell::number;
use super::{Column, DecimalMark, Table};
use crate::text;

const MOST_GROUPS: usize = 10_000;

/// `COLUMN=VALUE` or `COLUMN!=VALUE`.
#[derive(Clone, Debug)]
pub struct Condition {
    pub column: String,
    pub value: String,
    pub equal: bool,
}

impl FromStr for Condition {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (column, value) = text.split_once('=').ok_or("write COLUMN=VALUE or COLUMN!=VALUE")?;
        let unequal = column.strip_suffix('!');
        let column = unequal.unwrap_or(column).trim().to_owned();
        Ok(Self { column, value: value.trim().to_owned(), equal: unequal.is_none() })
    }
}

impl Table {
    /// The rows that meet every condition. Of several `=` on one column, any will do.
    pub fn filtered(self, conditions: &[Condition]) -> Result<Self> {
        if conditions.is_empty() {
            return Ok(self);
        }
        // For each column and kind of condition, the rows that have one of its values.
        let mut tests: HashMap<(usize, bool), Vec<bool>> = HashMap::new();
        for Condition { column, value, equal } in conditions {
            let column = self.column(column)?;
            let (matches, is_empty) = column.matches(value)?;
            if *equal && !matches.contains(&true) {
                let labels = labels(&[column])?;
                let advice =
                    text::suggestion(value, labels.iter().map(|rows| column.cell(rows[0])));
                bail!(
                    "no row of `{}` has `{value}` in column `{}`; {advice}",
                    self.file(),
                    column.name()
                );
            }
            // A condition on the empty cells says what is to become of them.
            let is_on_empty = |it: &Condition| {
                it.value.is_empty()
                    && self.column(&it.column).is_ok_and(|it| it.index == column.index)
            };
            if !conditions.iter().any(is_on_empty) {
                column.check_empty_labels(
                    (1..self.len()).find(|&row| is_empty[row] && matches[row - 1]),
                    if *equal { 1 } else { 2 },
                )?;
            }
            let has =
                tests.entry((column.index, *equal)).or_insert_with(|| vec![false; self.len()]);
            has.iter_mut().zip(matches).for_each(|(has, matches)| *has |= matches);
        }
        let tests: Vec<_> = tests.into_iter().collect();
        let meets_all = |&index: &usize| tests.iter().all(|((_, equal), has)| has[index] == *equal);
        let kept = self.picked((0..self.len()).filter(meets_all));
        ensure!(!kept.rows.is_empty(), "no row of `{}` meets all the conditions", self.file());
        Ok(kept)
    }

    /// Its rows that are not among some of them, if any are left.
    pub fn without(&self, some: &Self) -> Option<Self> {
        let mut taken = some.rows.iter().peekable();
        let is_left = |&index: &usize| taken.next_if_eq(&&self.rows[index]).is_none();
        Some(self.picked((0..self.len()).filter(is_left))).filter(|rest| !rest.rows.is_empty())
    }

    /// The columns that `names` gives, each of which may be several with commas between.
    pub fn listed_columns(&self, names: &[String]) -> Result<Vec<Column<'_>>> {
        let mut columns = Vec::new();
        for name in names {
            match self.columns().find(|column| key(column.name()) == key(name)) {
                Some(_) => columns.push(self.column(name)?),
                None => {
                    for name in name.split(',') {
                        columns.push(self.column(name.trim())?);
                    }
                }
            }
        }
        Ok(columns)
    }

    /// A table for each combination of values in the columns, in the order of the values.
    pub fn groups(&self, columns: &[Column]) -> Result<Vec<(Vec<String>, Self)>> {
        let labels = labels(columns)?;
        for column in columns {
            let empty = labels.iter().filter(|rows| column.cell(rows[0]).is_empty()).flatten();
            let below_label = empty.filter(|&&row| row > 0 && !column.cell(row - 1).is_empty());
            column.check_empty_labels(below_label.min().copied(), 1)?;
        }
        ensure!(
            labels.len() <= MOST_GROUPS,
            "the values of {} in `{}` are past the limit of 10,000 groups; group by another column",
            text::list(columns.iter().map(Column::name), "and"),
            self.file()
        );
        let group = |indexes: Vec<usize>| {
            let values = columns.iter().map(|column| column.cell(indexes[0]).to_owned());
            (values.collect(), self.picked(indexes))
        };
        Ok(labels.into_iter().map(group).collect())
    }
}

impl Column<'_> {
    /// Whether each cell is this value, in whatever case, and whether it is empty.
    fn matches(&self, value: &str) -> Result<(Vec<bool>, Vec<bool>)> {
        if self.table.is_garbled() {
            self.texts()?;
        }
        let wanted = key(value);
        let matches = |key: &mut String, index| {
            key.clear();
            append_key(self.cell(index), key);
            (*key == wanted, key.is_empty())
        };
        Ok((0..self.table.len()).into_par_iter().map_init(String::new, matches).unzip())
    }
}

/// Stands between the columns' values in a row's key. Cells do not have it.
const BETWEEN: char = '\u{1f}';

/// Gives what rows with the same values in these columns have in common.
pub fn write_row_key(columns: &[Column], index: usize, key: &mut String) -> Result<()> {
    key.clear();
    for column in columns {
        append_key(column.text(index)?, key);
        key.push(BETWEEN);
    }
    Ok(())
}

/// The rows that have each label: numbers by size, then words. Stops once there are too many.
fn labels(columns: &[Column]) -> Result<Vec<Vec<usize>>> {
    let (mut labels, mut key) = (HashMap::<String, Vec<usize>>::new(), String::new());
    for index in 0..columns[0].table.len() {
        write_row_key(columns, index, &mut key)?;
        if let Some(rows) = labels.get_mut(&key) {
            rows.push(index);
        } else if labels.len() <= MOST_GROUPS {
            labels.insert(key.clone(), vec![index]);
        } else {
            break;
        }
    }
    let mut labels: Vec<_> = labels.into_iter().collect();
    let size = |key: &str| number::parse(key, DecimalMark::Point).unwrap_or(f64::INFINITY);
    labels.sort_by(|(a, _), (b, _)| {
        let parts = a.split(BETWEEN).zip(b.split(BETWEEN));
        parts.fold(Ordering::Equal, |order, (a, b)| {
            order.then_with(|| size(a).total_cmp(&size(b)).then(a.cmp(b)))
        })
    });
    Ok(labels.into_iter().map(|(_, rows)| rows).collect())
}
