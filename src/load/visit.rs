//! What happens to an entity at an element, and the routes whose steps change that.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Checked;
use super::compiler::Compiler;
use super::field::Field;
use super::grammar;
use super::tables::Wanted;
use super::value::{Bounds, Scope};
use crate::expr::{Expr, Variable, symbol};
use crate::model::{ElementId, EntityType, Setup, SetupTime, Target, Visit, VisitId};

impl<'a> Compiler<'a> {
    pub fn plain_visit(&mut self, element: ElementId, table: &Field<'a>) -> Visit {
        let kind = self.names.kind(element);
        self.routing_is_sound &= self.check(table, grammar::element(kind)) || table.has("to");
        let time = (kind == "task").then_some(Expr::Const(0.0));
        self.visit(table, Visit { element, time, ..Visit::default() })
    }

    /// `visit` with the keys of `table` over it.
    fn visit(&mut self, table: &Field<'a>, mut visit: Visit) -> Visit {
        let mut value = |key, bounds| {
            table.has(key).then(|| {
                self.value_key(table, key, Scope::Entity, bounds).unwrap_or(Expr::Const(1.0))
            })
        };
        visit.time = value("time", Bounds::Time).or(visit.time);
        visit.patience = value("patience", Bounds::TimeOrNever).or(visit.patience);
        visit.to = self.routing_key(table, "to").unwrap_or(visit.to);
        visit.renege_to = self.routing_key(table, "renege_to").or(visit.renege_to);
        visit.overflow = self.routing_key(table, "overflow").or(visit.overflow);
        visit.setup = self.optional(table, "setup", Self::setup).or(visit.setup);
        let set = self.assignments(table);
        visit.set.retain(|old| set.iter().all(|new| new.0 != old.0));
        visit.set.extend(set);
        for (key, is_held) in [("hold", true), ("needs", false)] {
            if let Some(needs) = self.needs_key(table, key) {
                visit.needs.retain(|need| need.is_held != is_held);
                visit.needs.extend(needs);
            }
        }
        visit.needs.sort_by_key(|need| !need.is_held);
        if let Some(release) = self.needs_key(table, "release") {
            visit.release = release.iter().map(|need| need.options[0]).collect();
        }
        if !self.names.elements[visit.element as usize].1.has("queue") {
            self.refuse(
                table,
                "overflow",
                "where the queue is unlimited",
                "limit the `queue`, or remove it",
            );
        }
        visit
    }

    fn assignments(&mut self, table: &Field<'a>) -> Vec<(Target, Expr)> {
        let assignment = |field: Field<'a>| {
            let target = self.names.target(field.key);
            let wanted =
                if target == Target::Priority { Wanted::Number } else { Wanted::NumberOrName };
            let value = self.quantity_or(&field, Scope::Entity, wanted);
            Some((target, self.note(value)?))
        };
        table.get("set").iter().flat_map(Field::entries).filter_map(assignment).collect()
    }

    fn setup(&mut self, table: &Field<'a>) -> Checked<Arc<Setup>> {
        self.check(table, &grammar::SETUP);
        let when = self
            .optional(table, "when", Self::family_value)
            .unwrap_or(Expr::Variable(Variable::Type));
        let needs = self.needs_key(table, "needs").unwrap_or_default();
        let time = match table.one_of(&["time", "matrix"])? {
            time if time.key == "time" => {
                SetupTime::Any(self.value(&time, Scope::Entity, Bounds::Time)?)
            }
            matrix => {
                let mut times = BTreeMap::new();
                for row in matrix.map("matrix = { start = { a = 1 }, a = { b = 4 } }")? {
                    let from = (row.key != "start").then(|| self.family(row.key).to_bits());
                    for cell in row.map("a = { b = 4 }")? {
                        times.insert(
                            (from, self.family(cell.key).to_bits()),
                            self.value(&cell, Scope::Entity, Bounds::Time)?,
                        );
                    }
                }
                SetupTime::Matrix(times)
            }
        };
        Ok(Arc::new(Setup { when, time, needs }))
    }

    /// A family is looked at whenever a server considers the job, so it must not be drawn anew each time.
    fn family_value(&mut self, field: &Field<'a>) -> Checked<Expr> {
        let family = self.value(field, Scope::Entity, Bounds::Any)?;
        if family.is_drawn() {
            return Err(
                field.problem("cannot be random", "draw an attribute with `set`, and name it here")
            );
        }
        Ok(family)
    }

    /// A type, a number, or any other name.
    fn family(&mut self, name: &str) -> f64 {
        let number = name
            .parse::<f64>()
            .ok()
            .filter(|x| x.is_finite() && !self.names.types().iter().any(|other| other == name));
        number.unwrap_or_else(|| symbol(self.names.symbols.add(name)))
    }

    /// The steps of the routes are added to `visits`, and where they were written to `origins`.
    pub fn types(
        &mut self,
        root: &Field<'a>,
        visits: &mut Vec<Visit>,
        origins: &mut Vec<Field<'a>>,
    ) -> Vec<EntityType> {
        let mut types = Vec::new();
        for table in root.definitions("type") {
            self.routing_is_sound &= self.check(&table, &grammar::TYPE);
            let priority = self
                .optional(&table, "priority", |this, field| this.quantity(field, Scope::Entity));
            let steps = self.optional(&table, "route", |_, route| {
                route.list("route = [\"saw\", { at = \"lathe\", time = 12 }]")
            });
            self.routing_is_sound &= steps.is_some() == table.has("route");
            let mut route = Vec::new();
            for (position, field) in (1..).zip(steps.unwrap_or_default()) {
                self.row = self.routes.row(table.key, position as usize - 1);
                let step = self.step(&field, position, visits);
                self.row = None;
                self.routing_is_sound &= step.is_ok();
                if let Some(step) = self.note(step) {
                    route.push(visits.len() as VisitId);
                    visits.push(step);
                    origins.push(field);
                }
                if self.has_given_up() {
                    break;
                }
            }
            route.extend((!route.is_empty()).then_some(self.names.elements.len() as VisitId - 1));
            types.push(EntityType { priority, set: self.assignments(&table), route });
        }
        types.resize_with(self.names.type_count, EntityType::default);
        types
    }

    fn step(&mut self, field: &Field<'a>, position: u32, visits: &[Visit]) -> Checked<Visit> {
        let at = if field.node.is_table() { field.one_of(&["at"])? } else { field.clone() };
        let element = self.destination(at.text()?, at.node.span)?;
        let plain = Visit { step: Some(position), ..visits[element as usize].clone() };
        if !field.node.is_table() {
            return Ok(plain);
        }
        self.check(field, &grammar::STEP);
        let section = grammar::element(self.names.kind(element));
        let is_elements = |key: &&str| !matches!(*key, "at" | "name" | "family");
        for key in grammar::STEP.keys().map(|key| key.name).filter(is_elements) {
            if section.keys().all(|own| own.name != key) {
                self.refuse(field, key, &format!("at {}", section.name), "remove it");
            }
        }
        let mut visit = self.visit(field, plain);
        if visit.setup.is_none() {
            self.refuse(
                field,
                "family",
                "where there is no `setup`",
                "give the station a `setup`, or remove it",
            );
        }
        visit.family = self.optional(field, "family", |this, family| match family.node.text() {
            Some(name) => Ok(Expr::Const(this.family(name))),
            None => this.family_value(family),
        });
        Ok(visit)
    }
}
