//! Choosing a table's rows: by conditions, and in groups.

use std::collections::HashMap;
use std::str::FromStr;

use anyhow::{Result, bail, ensure};

use super::key::{key, write_key};
use super::{Column, DecimalMark, Table, number};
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
    pub fn filtered(mut self, conditions: &[Condition]) -> Result<Self> {
        // For each column and kind of condition, the rows that have one of its values.
        let mut tests: HashMap<(usize, bool), Vec<bool>> = HashMap::new();
        for Condition { column, value, equal } in conditions {
            let (column, wanted) = (self.column(column)?, key(value));
            let has =
                tests.entry((column.index, *equal)).or_insert_with(|| vec![false; self.len()]);
            let (mut found, mut cell_key) = (false, String::new());
            for (has, cell) in has.iter_mut().zip(column.texts()?) {
                write_key(cell, &mut cell_key);
                found |= cell_key == wanted;
                *has |= cell_key == wanted;
            }
            if *equal && !found {
                let labels = labels(column)?;
                let advice =
                    text::suggestion(value, labels.iter().map(|rows| column.cell(rows[0])));
                bail!(
                    "no row of `{}` has `{value}` in column `{}`; {advice}",
                    self.file(),
                    column.name()
                );
            }
        }
        let meets_all = |&index: &usize| tests.iter().all(|((_, equal), has)| has[index] == *equal);
        self.rows = (0..self.len()).filter(meets_all).map(|index| self.rows[index]).collect();
        ensure!(!self.rows.is_empty(), "no row of `{}` meets all the conditions", self.file());
        Ok(self)
    }

    /// A table for each value in a column, in the order of the values.
    pub fn groups(&self, column: &str) -> Result<Vec<(String, Self)>> {
        let column = self.column(column)?;
        let labels = labels(column)?;
        ensure!(
            labels.len() <= MOST_GROUPS,
            "column `{}` of `{}` is past the limit of 10,000 different values; group by another",
            column.name(),
            self.file()
        );
        let group = |indexes: Vec<usize>| {
            let rows = indexes.iter().map(|&index| self.rows[index]).collect();
            (column.cell(indexes[0]).to_owned(), Self { contents: self.contents.clone(), rows })
        };
        Ok(labels.into_iter().map(group).collect())
    }
}

/// The rows that have each label: numbers by size, then words. Stops once there are too many.
fn labels(column: Column) -> Result<Vec<Vec<usize>>> {
    let (mut labels, mut key) = (HashMap::<String, Vec<usize>>::new(), String::new());
    for (index, cell) in column.texts()?.into_iter().enumerate() {
        write_key(cell, &mut key);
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
    labels.sort_by(|(a, _), (b, _)| size(a).total_cmp(&size(b)).then(a.cmp(b)));
    Ok(labels.into_iter().map(|(_, rows)| rows).collect())
}
