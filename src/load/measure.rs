//! Measures: those that observe entities, and those that are worked out as a replication ends.

use super::Checked;
use super::compiler::Compiler;
use super::field::Field;
use super::grammar;
use super::value::{Bounds, Place, Scope};
use crate::expr::{Expr, Variable};
use crate::model::{Element, Measure, Model, Subject};

impl<'a> Compiler<'a> {
    pub fn measure(&mut self, id: u32, table: &Field<'a>, elements: &mut [Element]) -> Measure {
        self.check(table, &grammar::MEASURE);
        let is_final =
            self.note(table.one_of(&["value", "final"])).is_some_and(|field| field.key == "final");
        if is_final {
            self.refuse(table, "at", "with `final`", "remove it");
            self.refuse(table, "loads", "with `final`", "remove it");
        } else if !table.has("at") {
            self.problems.push(table.missing(
                &["at"],
                "name the element where entities are observed, such as `at = \"exit\"`",
            ));
        }
        for place in table.get("at").iter().flat_map(Field::items) {
            let element = place.text().and_then(|name| {
                self.find_element(name, place.node.span, |kind| kind != "resource")
            });
            if let Some(element) = self.note(element).map(|element| &mut elements[element as usize])
            {
                element.measures.push(id);
                element.measures.dedup();
            }
        }
        let value =
            self.value_key(table, "value", Scope::Entity, Bounds::Any).unwrap_or(Expr::Const(0.0));
        let sees_loads = table.flag_or("loads", false);
        Measure { name: table.key.to_owned(), value, is_final, sees_loads, types: Vec::new() }
    }

    /// These come last, since they name the model's figures.
    pub fn final_measures(&mut self, root: &Field<'a>, model: &mut Model) {
        for (id, table) in root.definitions("measure").iter().enumerate() {
            if let Some(value) = self
                .optional(table, "final", |this, field| this.final_value(field, model, id as u32))
            {
                model.measures[id].value = value;
            }
        }
    }

    fn final_value(&mut self, field: &Field<'a>, model: &Model, measure: u32) -> Checked<Expr> {
        let expr =
            self.value_at(field, Place { figures_of: Some(model), ..Place::new(Scope::Fixed) })?;
        let is_later = |variable| {
            let Variable::Figure(index) = variable else { return false };
            let Subject::Measure(other) = model.figures[index as usize].subject else {
                return false;
            };
            other >= measure && model.measures[other as usize].is_final
        };
        if expr.reads(is_later) {
            return Err(field.problem(
                "uses a measure that is not worked out yet",
                "`final` measures go in the order written; move this one down",
            ));
        }
        Ok(expr)
    }
}
