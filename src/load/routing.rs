//! Destinations, and choices among them or among types.

use super::Checked;
use super::compiler::Compiler;
use super::field::Field;
use super::grammar;
use super::problem::{Problem, Span};
use super::value::{Bounds, Place, Scope};
use crate::expr::{ByType, Expr};
use crate::model::{Chance, Choice, ElementId, Proportions, Routing, Selector, Shares};
use crate::random::{Distribution, Weights};
use crate::text;

impl<'a> Compiler<'a> {
    pub fn find_element(
        &self,
        name: &str,
        span: Span,
        fits: impl Fn(&str) -> bool,
    ) -> Checked<ElementId> {
        let fitting = || {
            self.names.elements.iter().filter(|(kind, _)| fits(kind)).map(|(_, field)| field.key)
        };
        let noun = if fits("station") { "element" } else { "resource" };
        match self.names.element_ids.get(name) {
            Some(&id) if fits(self.names.kind(id)) => Ok(id),
            Some(&id) => Err(Problem::new(
                span,
                format!("`{name}` is a {}, which cannot stand here", self.names.kind(id)),
                match fitting().next() {
                    Some(_) => text::suggestion("", fitting()),
                    None => "name a `[resource]`".to_owned(),
                },
            )),
            None if fitting().next().is_none() => Err(Problem::new(
                span,
                format!("there is no {noun} `{name}`"),
                format!("add `[resource.{name}]`"),
            )),
            None => Err(Problem::new(
                span,
                format!("there is no {noun} `{name}`"),
                text::suggestion(name, fitting()),
            )),
        }
    }

    pub fn destination(&self, name: &str, span: Span) -> Checked<ElementId> {
        let found = self.find_element(name, span, |kind| kind != "source" && kind != "resource");
        found.map_err(|problem| match self.names.steps.contains_key(name) {
            true => Problem::new(
                span,
                format!("`{name}` is a step, which cannot stand here"),
                "name an element; a step can be the whole of a `to`, or an option of `chance`, `in_turn`, `by_type` or a rule",
            ),
            false => problem,
        })
    }

    /// An element, a named step of the entity's route, or else `next`: the next step there.
    fn named_routing(&self, name: &str, span: Span) -> Checked<Routing> {
        match (self.destination(name, span), self.names.steps.get(name)) {
            (Ok(element), _) => Ok(Routing::To(element)),
            _ if name == "next" => Ok(Routing::Route),
            (_, Some(steps)) => {
                let branches = steps.iter().map(|&(id, visit)| (id, Routing::To(visit))).collect();
                Ok(Routing::ByType(ByType { branches, otherwise: None }.into()))
            }
            (Err(problem), None) => Err(Problem {
                help: text::did_you_mean(name, self.names.step_names()).unwrap_or(problem.help),
                ..problem
            }),
        }
    }

    pub fn routing_key(&mut self, table: &Field<'a>, key: &str) -> Option<Routing> {
        let readers = self.state_readers.in_all;
        let routing = self.optional(table, key, Self::routing);
        self.state_readers.in_routing += self.state_readers.in_all - readers;
        self.routing_is_sound &= routing.is_some() == table.has(key);
        routing
    }

    fn routing(&mut self, field: &Field<'a>) -> Checked<Routing> {
        if let Some(name) = field.node.text() {
            return self.named_routing(name, field.node.span);
        }
        if field.node.is_list() {
            return self.rules(field);
        }
        if let Err(problem) = field.expect_shape(&grammar::ROUTING) {
            return Err(
                match field.entries().any(|entry| self.names.element_ids.contains_key(entry.key)) {
                    true => Problem {
                        help: "shares go under `chance`: { chance = { a = 0.3, b = 0.7 } }"
                            .to_owned(),
                        ..problem
                    },
                    false => problem,
                },
            );
        }
        let rule =
            field.one_of(&["chance", "weights", "first_free", "shortest", "in_turn", "by_type"])?;
        let destinations = |this: &Self| -> Checked<Vec<ElementId>> {
            rule.list("[\"a\", \"b\"]")?
                .iter()
                .map(|item| this.destination(item.text()?, item.node.span))
                .collect()
        };
        Ok(match rule.key {
            "first_free" => Routing::FirstFree(destinations(self)?),
            "shortest" => Routing::Shortest(destinations(self)?),
            "by_type" => Routing::ByType(self.by_type(field, Self::routing)?.into()),
            "in_turn" => Routing::Choice(self.in_turn(&rule, Self::routing)?.into()),
            _ => Routing::Choice(
                self.chance(field, &rule, Scope::Entity, Self::named_routing)?.into(),
            ),
        })
    }

    fn rules(&mut self, list: &Field<'a>) -> Checked<Routing> {
        let mut rules = Vec::new();
        let mut always_applies = false;
        for rule in list.list("[{ if = \"size > 3\", to = \"big\" }, { to = \"small\" }]")? {
            if !rule.node.is_table() {
                let help = "write { first_free = […] }, { shortest = […] }, { in_turn = […] } or { chance = {…} }";
                return Err(list.problem("does not say how to choose", help));
            }
            if always_applies {
                return Err(rule.problem(
                    "can never apply: the rule before it has no `if`",
                    "put the rule with no `if` last",
                ));
            }
            rule.expect_shape(&grammar::RULE)?;
            always_applies = !rule.has("if");
            let condition = rule
                .get("if")
                .map_or(Ok(Expr::Const(1.0)), |field| self.quantity(&field, Scope::Entity))?;
            rules.push((condition, self.routing(&rule.one_of(&["to"])?)?));
        }
        Ok(Routing::Rules(rules))
    }

    pub fn in_turn<T>(
        &mut self,
        list: &Field<'a>,
        read: impl Fn(&mut Self, &Field<'a>) -> Checked<T>,
    ) -> Checked<Choice<T>> {
        let options = list
            .list("[\"a\", \"b\"]")?
            .iter()
            .map(|item| read(self, item))
            .collect::<Checked<_>>()?;
        self.turns += 1;
        Ok(Choice { selector: Selector::InTurn(self.turns - 1), options })
    }

    /// The stream's key is the path of `owner`, and the options are in byte order of their names.
    pub fn chance<T>(
        &mut self,
        owner: &Field<'a>,
        table: &Field<'a>,
        scope: Scope,
        find: impl Fn(&Self, &str, Span) -> Checked<T>,
    ) -> Checked<Choice<T>> {
        let (kind, example) = match table.key {
            "weights" => (Proportions::Weights, "weights = { a = 30, b = 70 }"),
            _ => (Proportions::Shares, "chance = { a = 0.3, b = 0.7 }"),
        };
        let mut entries = table.map(example)?;
        if let [only] = &entries[..]
            && only.key == "weights"
            && only.node.is_table()
        {
            let help = "it takes the place of `chance`: { weights = { a = 30, b = 70 } }";
            return Err(only.key_problem("is one level too deep", help));
        }
        entries.sort_by_key(|entry| entry.key);
        let options = entries
            .iter()
            .map(|entry| find(self, entry.key, entry.key_span))
            .collect::<Checked<_>>()?;
        let shares: Vec<Expr> = entries
            .iter()
            .map(|entry| self.value_at(entry, Place::new(scope)))
            .collect::<Checked<_>>()?;
        let shares = match shares.iter().map(Expr::constant).collect::<Option<Vec<f64>>>() {
            None => Shares::Varying(shares, kind),
            Some(numbers) => {
                for (entry, &number) in entries.iter().zip(&numbers) {
                    let help = format!("for example: {example}");
                    Bounds::Time
                        .check(number)
                        .map_err(|complaint| entry.problem(complaint, help))?;
                }
                let shares = kind.shares(&numbers);
                if shares.is_none() {
                    self.problems.push(wrong_sum(table, kind, &numbers));
                }
                Shares::Fixed(Weights::new(&shares.unwrap_or(numbers)))
            }
        };
        let draw = self.draw(Distribution::UNIT_UNIFORM, &owner.path);
        Ok(Choice { selector: Selector::Chance(Chance { draw, shares }), options })
    }
}

fn wrong_sum(table: &Field, kind: Proportions, numbers: &[f64]) -> Problem {
    if kind == Proportions::Weights {
        return table.problem("are all 0", "give some option a weight above 0");
    }
    let sum = text::exact(crate::grid::tidy(numbers.iter().sum()));
    let help = if numbers.iter().any(|&share| share > 1.0) {
        "a share is from 0 to 1: write 10 % as 0.1, or write `weights` for `chance` to give counts"
    } else {
        "give every option its share; a third is \"1/3\""
    };
    table.problem(format!("has shares that sum to {sum}, not 1"), help)
}
