//! `needs`, `hold` and `release`.

use super::compiler::Compiler;
use super::field::Field;
use super::problem::{Problem, Span};
use super::value::Bounds;
use super::{Checked, advice};
use crate::model::{Claim, Need};

const EXAMPLE: &str =
    "\"op\", [\"op\", \"jig\"], { op = 2 } or { any = [\"expert\", \"trainee\"] }";
/// Meeting a request may try every combination of its options.
const MOST_COMBINATIONS: f64 = 4096.0;
const MOST_NEEDS: usize = 100;

impl<'a> Compiler<'a> {
    pub fn needs_key(&mut self, table: &Field<'a>, key: &str) -> Option<Vec<Need>> {
        self.optional(table, key, Self::needs)
    }

    fn needs(&mut self, field: &Field<'a>) -> Checked<Vec<Need>> {
        let mut needs = Vec::new();
        for item in field.items() {
            needs.extend(self.options(&item)?);
        }
        needs.retain(|options| options.iter().all(|claim| claim.units > 0));
        let combinations: f64 = needs.iter().map(|options| options.len() as f64).product();
        if needs.len() > MOST_NEEDS || combinations > MOST_COMBINATIONS {
            let help = format!(
                "a request may have {MOST_NEEDS} needs, with {MOST_COMBINATIONS} combinations of `any`"
            );
            return Err(field.problem("is too large", help));
        }
        if field.key == "release" {
            // Of an `any`, whichever the entity holds is given back.
            needs = needs.concat().into_iter().map(|claim| vec![claim]).collect();
        }
        Ok(needs
            .into_iter()
            .map(|options| Need { options, is_held: field.key == "hold" })
            .collect())
    }

    /// The options of each need that an item states.
    fn options(&mut self, item: &Field<'a>) -> Checked<Vec<Vec<Claim>>> {
        if let Some(name) = item.node.text() {
            return Ok(vec![vec![self.claim(name, item.node.span, 1)?]]);
        }
        let read = |entry: &Field<'a>| match entry.key {
            "any" if entry.node.is_list() => entry
                .list(EXAMPLE)?
                .iter()
                .map(|option| match self.options(option)?.as_slice() {
                    [only] if only.len() == 1 => Ok(only[0]),
                    _ => Err(option.problem(
                        "must name one resource",
                        "an option is \"expert\" or { trainee = 2 }",
                    )),
                })
                .collect(),
            name => {
                let units = self.fixed(entry, Bounds::Whole(0, 1_000_000))?;
                Ok(vec![self.claim(name, entry.key_span, units as u32)?])
            }
        };
        item.map(EXAMPLE)?.iter().map(read).collect()
    }

    fn claim(&mut self, name: &'a str, span: Span, units: u32) -> Checked<Claim> {
        self.used.insert(("resource", name));
        let resource =
            self.find_element(name, span, |kind| kind == "resource").map_err(|problem| {
                Problem { help: advice::on_resource(name).unwrap_or(problem.help), ..problem }
            })?;
        Ok(Claim { resource, units })
    }
}
