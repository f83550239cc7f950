//! The scenarios of a study: named ones, rows of settings and a grid, all crossed.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::setting_rows::SettingRows;
use crate::grid::Grid;
use crate::load::{Changes, ModelFile, Override, split_outside_quotes};
use crate::model::Model;
use crate::text;

pub const MOST_SCENARIOS: usize = 100_000;
const MOST_VALUES: f64 = 1e6;

/// A setting and the values to try, from `--vary`.
#[derive(Clone, Debug)]
pub struct Axis {
    pub name: String,
    pub values: Vec<String>,
}

impl Axis {
    /// `NAME=a,b,c`, where each item may be a range `a..b` or `a..b:step`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let Override { name, value, .. } = Override::parse("--vary", text)
            .map_err(|_| "write NAME=VALUES, such as buffer=0..10 or drill.servers=1,2")?;
        let mut values = Vec::new();
        for item in split_outside_quotes(&value, ',').into_iter().map(str::trim) {
            match item.split_once("..").filter(|_| !item.contains(['"', '\'', '{'])) {
                _ if item.is_empty() => return Err("one of the values is empty".to_owned()),
                Some((from, rest)) => values.extend(range(from, rest)?),
                None if is_dashed_range(item) => {
                    return Err(format!(
                        "write a range with dots, as `{}`",
                        item.replacen('-', "..", 1)
                    ));
                }
                None => values.push(item.to_owned()),
            }
        }
        Ok(Self { name, values })
    }
}

/// A setting's value as a number and the letters after it, such as 30 and `min`.
pub fn number_and_unit(value: &str) -> Option<(f64, &str)> {
    let value = value.trim();
    let digits = value.trim_end_matches(char::is_alphabetic);
    let number = digits.trim().parse::<f64>().ok().filter(|number| number.is_finite())?;
    Some((number, &value[digits.len()..]))
}

/// Such as `1-3`, which would otherwise be a subtraction.
fn is_dashed_range(item: &str) -> bool {
    let is_number = |text| number_and_unit(text).is_some();
    !is_number(item)
        && item.split_once('-').is_some_and(|(from, to)| is_number(from) && is_number(to))
}

fn range(from: &str, rest: &str) -> Result<impl Iterator<Item = String>, String> {
    let read = |text: &str| {
        number_and_unit(text)
            .map(|(number, unit)| (number, unit.to_owned()))
            .ok_or(format!("`{text}` is not a number; a range is a..b or a..b:step"))
    };
    let (to, step) = rest.split_once(':').map_or((rest, None), |(to, step)| (to, Some(step)));
    let ((from, from_unit), (to, unit)) = (read(from)?, read(to)?);
    let (step, step_unit) = step.map_or(Ok((1.0, unit.clone())), read)?;
    if step_unit != unit || from_unit != unit && from != 0.0 {
        return Err(
            "give a range's ends and its step the same unit, as in 10min..60min:10min".to_owned()
        );
    }
    let grid = Grid::of([from, to, step]);
    let steps = (grid.sub(to, from) / step * (1.0 + 1e-12)).floor();
    match steps {
        _ if step <= 0.0 => Err("a range's step must be above 0".to_owned()),
        ..0.0 => Err("a range goes from the smaller number to the larger".to_owned()),
        MOST_VALUES.. => Err("the range has over a million values; use a larger step".to_owned()),
        _ => Ok((0..=steps as u32)
            .map(move |index| text::exact(grid.add(from, f64::from(index) * step)) + &unit)),
    }
}

#[derive(Clone, Debug)]
pub struct Design {
    pub is_sweep: bool,
    /// `None` is the base model.
    pub scenarios: Vec<Option<String>>,
    pub rows: SettingRows,
    pub axes: Vec<Axis>,
    /// Applied to every scenario.
    pub overrides: Vec<Override>,
}

/// One scenario of a design.
pub struct Variant {
    pub name: String,
    pub values: Vec<String>,
    pub changes: Changes,
}

impl Design {
    pub fn single(scenario: Option<String>) -> Self {
        Self {
            is_sweep: false,
            scenarios: vec![scenario],
            rows: SettingRows::default(),
            axes: Vec::new(),
            overrides: Vec::new(),
        }
    }

    pub fn varied(&self) -> Vec<String> {
        self.rows.names.iter().chain(self.axes.iter().map(|axis| &axis.name)).cloned().collect()
    }

    pub fn settings(&self) -> Vec<String> {
        self.overrides.iter().map(|setting| format!("{}={}", setting.name, setting.value)).collect()
    }

    /// How many scenarios there are, as a float since a grid can be vast.
    pub fn size(&self) -> f64 {
        self.axes.iter().map(|axis| axis.values.len() as f64).product::<f64>()
            * (self.scenarios.len() * self.rows.rows.len().max(1)) as f64
    }

    pub fn check_names(&self) -> Result<()> {
        let varied = self.varied();
        for (index, name) in varied.iter().enumerate() {
            ensure!(
                !varied[..index].contains(name),
                "`{name}` is varied twice; list all its values once, with commas between"
            );
            ensure!(
                self.overrides.iter().all(|setting| setting.name != *name),
                "`{name}` is both set and varied; drop one of them"
            );
        }
        Ok(())
    }

    pub fn variants(&self) -> impl Iterator<Item = Variant> {
        (0..self.size() as usize).map(|index| {
            let ((point, rest), rows) = (self.point(index), self.rows.rows.len().max(1));
            self.variant(rest / rows, rest % rows, &point)
        })
    }

    /// The `index`-th position on the axes, the last changing fastest, and how many whole grids come before it.
    pub fn point(&self, mut index: usize) -> (Vec<usize>, usize) {
        let mut point = vec![0; self.axes.len()];
        for (position, axis) in point.iter_mut().zip(&self.axes).rev() {
            (*position, index) = (index % axis.values.len(), index / axis.values.len());
        }
        (point, index)
    }

    /// With one value on each axis: that at the point's position.
    pub fn narrowed_to(&self, point: &[usize]) -> Self {
        let narrow = |(axis, &position): (&Axis, &usize)| Axis {
            name: axis.name.clone(),
            values: vec![axis.values[position].clone()],
        };
        Self { axes: self.axes.iter().zip(point).map(narrow).collect(), ..self.clone() }
    }

    /// `point` is a position on each axis.
    pub fn variant(&self, scenario: usize, row: usize, point: &[usize]) -> Variant {
        let (scenario, (row_name, row)) =
            (&self.scenarios[scenario], self.rows.rows.get(row).cloned().unwrap_or_default());
        let from_row = self
            .rows
            .names
            .iter()
            .zip(row)
            .map(|(name, value)| Override::new("--design", name, value));
        let from_grid = self
            .axes
            .iter()
            .zip(point)
            .map(|(axis, &index)| Override::new("--vary", &axis.name, &axis.values[index]));
        let own: Vec<_> = from_row.chain(from_grid).collect();

        let given = own.iter().filter(|setting| !setting.value.is_empty());
        let unnamed = given
            .clone()
            .filter(|setting| row_name.is_none() || setting.flag == "--vary")
            .map(|setting| format!("{}={}", setting.name, setting.value));
        let words: Vec<_> = scenario.iter().chain(&row_name).cloned().chain(unnamed).collect();
        Variant {
            name: if words.is_empty() { "base".to_owned() } else { words.join(" ") },
            values: own.iter().map(|setting| setting.value.clone()).collect(),
            changes: Changes {
                scenario: scenario.clone(),
                overrides: self.overrides.iter().chain(given).cloned().collect(),
            },
        }
    }

    /// The data that some point of the grid could read, beyond what has been read already.
    pub fn unread_files(&self, file: &ModelFile) -> BTreeMap<String, PathBuf> {
        let varied = self.axes.iter().flat_map(|axis| {
            // One number stands for all of a long range, since none of them names a file.
            let is_telling =
                |&(index, value): &(usize, &String)| index == 0 || number_and_unit(value).is_none();
            let values = axis.values.iter().enumerate().filter(is_telling);
            values.map(|(_, value)| Override::new("--vary", &axis.name, value))
        });
        let shared =
            Changes { scenario: self.scenarios[0].clone(), overrides: self.overrides.clone() };
        file.unread_files(&shared, varied)
    }

    pub fn load(&self, file: &ModelFile, variant: &Variant) -> Result<Model> {
        file.load(&variant.changes).map_err(|mistakes| self.blame(mistakes.into(), variant))
    }

    pub fn blame(&self, error: anyhow::Error, variant: &Variant) -> anyhow::Error {
        if self.is_sweep { error.context(format!("in scenario `{}`", variant.name)) } else { error }
    }
}
