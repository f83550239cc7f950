//! A model's streams of random numbers, and what each is for.

use std::collections::BTreeMap;

use super::values;
use crate::model::{Kind, Model, Routing, Selector};
use crate::output::cell::Cell;
use crate::output::table::Table;

pub fn table(model: &Model) -> Table {
    let mut table = Table::new(["stream key", "draws", "mean", "sd"]);
    let mut is_listed = vec![false; model.streams.len()];
    let purposes = inner_draws(model);
    for (index, draw) in (0..).zip(&model.draws) {
        let (key, distribution) = (&model.streams[draw.stream as usize].key, &draw.distribution);
        is_listed[draw.stream as usize] = true;
        let own = match purposes.get(&index) {
            Some(&purpose) => [purpose.into(), Cell::Empty, Cell::Empty],
            None => [
                Cell::Text(values::shape(distribution)),
                distribution.mean().into(),
                distribution.sd().into(),
            ],
        };
        table.push([key.as_str().into()].into_iter().chain(own));
    }
    for (stream, _) in model.streams.iter().zip(is_listed).filter(|(_, is_listed)| !is_listed) {
        table.push([
            stream.key.as_str().into(),
            "with parameters that vary".into(),
            Cell::Empty,
            Cell::Empty,
        ]);
    }
    table
}

/// The draws that the model's author did not write, each with what it is for.
fn inner_draws(model: &Model) -> BTreeMap<u32, &'static str> {
    let mut draws = BTreeMap::new();
    let by_chance = |selector: &Selector| match selector {
        Selector::Chance(chance) => Some((chance.draw, "a choice by chance")),
        _ => None,
    };
    let mut routings: Vec<&Routing> = Vec::new();
    for visit in &model.visits {
        routings.extend([&visit.to].into_iter().chain(&visit.overflow).chain(&visit.renege_to));
    }
    for element in &model.elements {
        match &element.kind {
            Kind::Split(split) => routings.extend(split.into.iter().map(|branch| &branch.to)),
            Kind::Source(source) => {
                draws.extend(by_chance(&source.types.selector));
                if let Some(schedule) = source.arrivals.schedule() {
                    draws.insert(schedule.draw, "the times of a schedule's arrivals");
                }
            }
            _ => {}
        }
    }
    while let Some(routing) = routings.pop() {
        match routing {
            Routing::Choice(choice) => {
                draws.extend(by_chance(&choice.selector));
                routings.extend(&choice.options);
            }
            Routing::ByType(by_type) => routings.extend(by_type.all()),
            Routing::Rules(rules) => routings.extend(rules.iter().map(|rule| &rule.1)),
            _ => {}
        }
    }
    draws
}
