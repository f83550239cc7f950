//! The names of what a scenario's replications give.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::series;
use crate::model::{Model, is_path_of};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// Element, type and metric. Each name is kept once, however many figures have it.
    pub figures: Vec<[Arc<str>; 3]>,
    /// Element and metric, if there is a series.
    pub lines: Vec<[String; 2]>,
}

impl Layout {
    pub fn of(model: &Model, has_series: bool) -> Self {
        let name = |index: usize| {
            model.elements.get(index).map_or("system", |element| &element.name).to_owned()
        };
        let lines = if has_series { series::lines(model) } else { Vec::new() };
        let mut names = HashMap::new();
        let mut share = |name| Arc::clone(names.entry(name).or_insert_with(|| Arc::from(name)));
        Self {
            figures: model
                .figures
                .iter()
                .map(|&figure| model.figure_names(figure).map(&mut share))
                .collect(),
            lines: lines
                .into_iter()
                .map(|(index, trend)| [name(index), trend.name().to_owned()])
                .collect(),
        }
    }

    pub(super) fn describes(&self, model: &Model, has_series: bool) -> bool {
        let is_same = |(names, &figure)| names == model.figure_names(figure);
        self.figures.len() == model.figures.len()
            && self.names().zip(&model.figures).all(is_same)
            && (!has_series || *self == Self::of(model, true))
    }

    /// Of each figure.
    pub fn names(&self) -> impl Iterator<Item = [&str; 3]> + Clone {
        self.figures.iter().map(|names| names.each_ref().map(|name| &**name))
    }

    /// The model's elements in order, but for an `exit` that nothing reaches, and then its measures.
    pub fn elements(&self) -> Vec<&str> {
        let mut names: Vec<_> = self.names().map(|[element, ..]| element).collect();
        names.dedup();
        names.split_off(1)
    }

    /// The place of `ELEMENT.METRIC` or `ELEMENT.TYPE.METRIC`.
    pub fn find(&self, path: &str) -> Option<usize> {
        self.names().position(|names| is_path_of(path, names))
    }
}
