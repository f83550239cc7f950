//! Refusing a model that can never work.

mod sources;
mod traps;
mod work;

use super::field::Field;
use super::problem::Problem;
use crate::expr::Expr;
use crate::model::Model;

/// No run could get through more arrivals, blocks or shifts than this.
const MOST_EVENTS: f64 = 1e12;

struct Verifier<'v, 'a> {
    model: &'v Model,
    origins: &'v [Field<'a>],
    problems: Vec<Problem>,
}

pub fn problems(model: &Model, origins: &[Field]) -> Vec<Problem> {
    let mut verifier = Verifier { model, origins, problems: Vec::new() };
    for (id, source) in model.sources() {
        verifier.source(id, source);
    }
    let held = model.held_resources();
    for (id, visit) in (0..).zip(&model.visits) {
        verifier.visit(id, visit, &held);
    }
    for (id, _) in model.each_element() {
        verifier.staffing(id);
        verifier.gathering(id);
    }
    verifier.ways_out();
    verifier.problems
}

impl Verifier<'_, '_> {
    /// Blames a key of a visit, or of its element, or else the element itself.
    fn report(
        &mut self,
        visit: u32,
        key: &str,
        complaint: impl AsRef<str>,
        help: impl Into<String>,
    ) {
        let element = &self.origins[self.model.visit(visit).element as usize];
        let field = self.origins[visit as usize].key_of_visit(element, key);
        self.problems.push(field.key_problem(complaint, help));
    }

    fn mean(&self, value: &Expr) -> Option<f64> {
        if let Expr::Draw(draw) = value {
            Some(self.model.draws[*draw as usize].distribution.mean())
        } else {
            value.constant()
        }
    }

    fn is_too_often(&self, gap: f64) -> bool {
        self.model.run.until.is_some_and(|until| until / gap > MOST_EVENTS)
    }
}
