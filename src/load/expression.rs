//! Resolving an expression's names to indexes, and folding its constants.

use super::compiler::Compiler;
use super::field::Field;
use super::names::{BUILT_IN, Meaning};
use super::problem::Problem;
use super::surroundings::Surroundings;
use super::tables::Wanted;
use super::value::{Place, Scope};
use super::{Checked, advice};
use crate::expr::{self, Binary, Evaluated, Expr, Gauge, Syntax, Term, Unary, Variable};
use crate::grid::Grid;
use crate::model::Attribute;
use crate::text;

const FUNCTIONS: [&str; 13] = [
    "if", "min", "max", "abs", "floor", "ceil", "round", "sqrt", "queue", "busy", "free", "inside",
    "using",
];

const VARIABLES: [(&str, Variable, Scope); 9] = [
    ("now", Variable::Now, Scope::Clock),
    ("age", Variable::Age, Scope::Entity),
    ("wait", Variable::Wait, Scope::Entity),
    ("total_wait", Variable::TotalWait, Scope::Entity),
    ("type", Variable::Type, Scope::Entity),
    ("priority", Variable::Priority, Scope::Entity),
    ("step", Variable::Step, Scope::Entity),
    ("step_time", Variable::StepTime, Scope::Choice),
    ("setup_time", Variable::SetupTime, Scope::Choice),
];

pub struct Resolver<'r, 'a> {
    pub compiler: &'r mut Compiler<'a>,
    pub field: &'r Field<'a>,
    pub place: Place<'r>,
    /// It is in a branch that a constant condition rules out, so its values do not matter.
    pub is_unreached: bool,
    pub surroundings: Surroundings,
}

impl<'a> Compiler<'a> {
    pub fn expression(&mut self, field: &Field<'a>, text: &str, place: Place) -> Checked<Expr> {
        let surroundings = Surroundings::of_whole_value(place.is_time);
        let mut resolver =
            Resolver { compiler: self, field, place, is_unreached: false, surroundings };
        // A name that is not a plain word can still be the whole value.
        if resolver.compiler.names.meanings.contains_key(text) {
            return resolver
                .resolve(&Syntax { term: Term::Name(text), span: 0..text.len() }, place.wanted);
        }
        let syntax = expr::parse(text).map_err(|error| {
            let (message, help) = error
                .message
                .split_once("; ")
                .unwrap_or((&error.message, "an expression looks like `2 * size + 90s`"));
            let help = advice::on_text(text).unwrap_or(help.to_owned());
            Problem::new(field.node.span_of(error.span), message, help)
        })?;
        resolver.resolve(&syntax, place.wanted)
    }
}

impl Resolver<'_, '_> {
    pub fn problem(
        &self,
        syntax: &Syntax,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Problem {
        Problem::new(self.field.node.span_of(syntax.span.clone()), message, help)
    }

    fn require(&self, syntax: &Syntax, scope: Scope, name: &str) -> Checked<()> {
        self.place.require(
            scope,
            self.field.node.span_of(syntax.span.clone()),
            &format!("`{name}`"),
        )
    }

    fn resolve(&mut self, syntax: &Syntax, wanted: Wanted) -> Checked<Expr> {
        self.compiler.depth += 1;
        let expr = self.term(syntax, wanted);
        self.compiler.depth -= 1;
        expr
    }

    pub fn term(&mut self, syntax: &Syntax, wanted: Wanted) -> Checked<Expr> {
        match &syntax.term {
            Term::Number(x) => Ok(Expr::Const(*x)),
            Term::Duration(x, unit) => match self.compiler.time_unit {
                Some(ours) => Ok(Expr::Const(ours.count(*x, unit.seconds()))),
                None => Err(self.problem(
                    syntax,
                    "a duration needs the model's `time_unit`",
                    super::ADD_TIME_UNIT,
                )),
            },
            Term::Name(name) => self.name(syntax, name, wanted),
            // A name that is not a plain word goes in quotes, where a number must stand.
            Term::Quoted(name)
                if wanted == Wanted::Number
                    && name.contains(|c: char| !c.is_alphanumeric() && c != '_')
                    && self.compiler.names.meanings.contains_key(*name) =>
            {
                self.name(syntax, name, wanted)
            }
            Term::Quoted(name) => {
                Ok(Expr::Const(expr::symbol(self.compiler.names.symbols.add(name))))
            }
            Term::Path(names) => self.figure(syntax, &names.join(".")),
            Term::Call("if", parts) if parts.len() == 3 => self.choice(parts, wanted),
            Term::Call(name, arguments) => self.call(syntax, name, arguments),
            Term::Unary(operator, operand) => self.unary(syntax, *operator, operand),
            Term::Chain(first, rest) => self.chain(
                syntax,
                first,
                rest.iter().map(|(operator, operand)| (*operator, operand)),
            ),
        }
    }

    fn folded(&self, syntax: &Syntax, value: Evaluated) -> Checked<Expr> {
        value
            .or_else(|trouble| if self.is_unreached { Ok(1.0) } else { Err(trouble) })
            .map(Expr::Const)
            .map_err(|_| {
                self.problem(
                    syntax,
                    "this is not a number",
                    "look for 0 / 0 or the root of a negative number",
                )
            })
    }

    fn unary(&mut self, syntax: &Syntax, operator: Unary, operand: &Syntax) -> Checked<Expr> {
        match self.resolve(operand, Wanted::Number)? {
            Expr::Const(x) => self.folded(syntax, operator.apply(x)),
            operand => Ok(Expr::Unary(operator, operand.into())),
        }
    }

    fn chain<'s>(
        &mut self,
        syntax: &Syntax,
        first: &'s Syntax<'s>,
        operations: impl Iterator<Item = (Binary, &'s Syntax<'s>)>,
    ) -> Checked<Expr> {
        let operations: Vec<_> = operations.collect();
        let mut around = self.surroundings_in(first, &operations).into_iter();
        let mut operand = |this: &mut Self, operand, other| {
            let outer =
                std::mem::replace(&mut this.surroundings, around.next().unwrap_or_default());
            let expr = this.operand(operand, other);
            this.surroundings = outer;
            expr
        };
        let compared =
            operations.first().filter(|it| matches!(it.0, Binary::Equal | Binary::Unequal));
        let mut compared = compared.map(|it| it.1);
        let (mut left, mut rest) = (operand(self, first, compared)?, Vec::new());
        for &(operator, right) in &operations {
            match (&left, operand(self, right, compared.take().map(|_| first))?) {
                (&Expr::Const(a), Expr::Const(b)) if rest.is_empty() => {
                    let is_sum =
                        matches!(operator, Binary::Add | Binary::Subtract | Binary::Remainder);
                    left = self.folded(
                        syntax,
                        expr::apply(
                            operator,
                            a,
                            b,
                            if is_sum { Grid::of([a, b]) } else { Grid::WHOLE },
                        ),
                    )?;
                }
                (_, right) => rest.push((operator, right)),
            }
        }
        Ok(if rest.is_empty() { left } else { Expr::Chain(left.into(), rest.into()) })
    }

    /// `other` is what it is compared with for equality, if anything.
    fn operand(&mut self, syntax: &Syntax, other: Option<&Syntax>) -> Checked<Expr> {
        let Some(other) = other else { return self.resolve(syntax, Wanted::Number) };
        self.check_type_comparison(other, syntax)?;
        if let (Term::Quoted(text), Term::Name(name)) = (&syntax.term, &other.term)
            && let Some(value) = self.compared_with_column(name, text)
        {
            return Ok(Expr::Const(value));
        }
        let is_number = matches!(
            other.term,
            Term::Number(_) | Term::Duration(..) | Term::Name("true" | "false")
        );
        self.resolve(syntax, if is_number { Wanted::Number } else { Wanted::NumberOrName })
    }

    fn choice(&mut self, parts: &[Syntax], wanted: Wanted) -> Checked<Expr> {
        let outer = std::mem::take(&mut self.surroundings);
        let condition = self.resolve(&parts[0], Wanted::Number)?;
        self.surroundings = outer;
        let holds = condition.constant().map(|value| value != 0.0);
        let mut branch = |index, is_ruled_out| {
            let was_unreached = self.is_unreached;
            self.is_unreached |= is_ruled_out;
            let expr = self.resolve(&parts[index], wanted);
            self.is_unreached = was_unreached;
            expr
        };
        let (then, otherwise) = (branch(1, holds == Some(false))?, branch(2, holds == Some(true))?);
        Ok(match holds {
            Some(true) => then,
            Some(false) => otherwise,
            None => Expr::If([condition, then, otherwise].into()),
        })
    }

    /// A misspelt type would make a comparison that is silently never true.
    fn check_type_comparison(&self, left: &Syntax, right: &Syntax) -> Checked<()> {
        match (&left.term, &right.term) {
            (Term::Name("type"), Term::Quoted(name)) => {
                self.compiler.find_type(name, self.field.node.span_of(right.span.clone())).map(drop)
            }
            (Term::Name("type"), Term::Number(_)) => Err(self.problem(
                right,
                "a type is a name, not a number",
                "put the name in quotes: `type == 'a'`",
            )),
            _ => Ok(()),
        }
    }

    fn name(&mut self, syntax: &Syntax, name: &str, wanted: Wanted) -> Checked<Expr> {
        if let Some(&(_, variable, scope)) = VARIABLES.iter().find(|entry| entry.0 == name) {
            // Where the word has no meaning of its own, it can only be a column's name.
            let column = format!("column_{name}");
            if scope == Scope::Choice && self.place.scope < scope && self.is_column(&column) {
                return self.name(syntax, &column, wanted);
            }
            return self.require(syntax, scope, name).map(|()| Expr::Variable(variable));
        }
        if let Some(names) = self.compiler.open_names.as_mut().filter(|_| !BUILT_IN.contains(&name))
        {
            return Ok(Expr::Variable(Variable::Figure(names.add(name))));
        }
        match (name, self.compiler.meaning(name)) {
            ("inf", _) => Ok(Expr::Const(f64::INFINITY)),
            ("true" | "false", _) => Ok(Expr::Const(f64::from(name == "true"))),
            (_, Some(Meaning::Param(field))) => Ok(Expr::Const(self.compiler.param(&field))),
            (_, Some(Meaning::Attribute(index))) => {
                self.require(syntax, Scope::Entity, name)?;
                self.attribute(syntax, index, wanted)
            }
            (_, Some(Meaning::Drawn(index))) => {
                let scope =
                    if self.place.figures_of.is_some() { Scope::Fixed } else { Scope::Replication };
                self.require(syntax, scope, name).map(|()| Expr::Variable(Variable::Drawn(index)))
            }
            (_, Some(Meaning::Distribution(definition))) => {
                self.require(syntax, Scope::Replication, name)?;
                let mention = Field { path: format!("{}/{name}", self.field.path), ..definition };
                self.compiler.named_distribution(&mention, self.place)
            }
            (_, None) => self.cell_of_route(syntax, name, wanted)?.ok_or_else(|| {
                self.problem(syntax, format!("`{name}` is not defined"), self.advice_on(name))
            }),
        }
    }

    fn advice_on(&self, name: &str) -> String {
        let names = &self.compiler.names;
        let extra: &[&str] = if self.field.key == "order" { &["fifo", "lifo"] } else { &[] };
        let known =
            names.meanings.keys().map(AsRef::as_ref).chain(BUILT_IN).chain(extra.iter().copied());
        let known = known.chain(self.compiler.row.iter().flat_map(|row| row.names()));
        if let Some(file) = self.compiler.routes.file_with(name) {
            format!(
                "only a route's own keys read the columns of `{file}`; write this key beside `file`, \
                 or add `set = {{ {name} = \"{name}\" }}` there"
            )
        } else if names.types().iter().any(|other| other == name) {
            format!("a type goes in quotes: `type == '{name}'`")
        } else if let Some(suggestion) = text::did_you_mean(name, known) {
            suggestion
        } else if let Some(advice) = advice::on_name(name, self.field.key) {
            advice
        } else if self.field.key == "order" {
            "`order` is \"fifo\", \"lifo\" or an expression such as \"step_time\", smallest first"
                .to_owned()
        } else if names.element_ids.contains_key(name) {
            format!("ask something of the element, such as `queue({name})` or `busy({name})`")
        } else {
            format!(
                "define it under `[params]`, as `[distribution.{name}]` or with `set`; a name that is only a label goes in quotes: \"'{name}'\""
            )
        }
    }

    fn figure(&mut self, syntax: &Syntax, path: &str) -> Checked<Expr> {
        if let Some(names) = &mut self.compiler.open_names {
            return Ok(Expr::Variable(Variable::Figure(names.add(path))));
        }
        let model = self.place.figures_of.ok_or_else(|| {
            self.problem(
                syntax,
                format!("`{path}` cannot be used here"),
                "statistics can be named only in a measure's `final`; a param needs no prefix",
            )
        })?;
        let index = model.find_figure(path).map_err(|help| {
            self.problem(syntax, format!("there is no statistic `{path}`"), help)
        })?;
        Ok(Expr::Variable(Variable::Figure(index as u32)))
    }

    fn call(&mut self, syntax: &Syntax, name: &str, arguments: &[Syntax]) -> Checked<Expr> {
        match (name, arguments) {
            ("abs", [x]) => self.unary(syntax, Unary::Abs, x),
            ("floor", [x]) => self.unary(syntax, Unary::Floor, x),
            ("ceil", [x]) => self.unary(syntax, Unary::Ceil, x),
            ("round", [x]) => self.unary(syntax, Unary::Round, x),
            ("sqrt", [x]) => self.unary(syntax, Unary::Sqrt, x),
            ("min", [first, rest @ ..]) if !rest.is_empty() => {
                self.chain(syntax, first, rest.iter().map(|x| (Binary::Min, x)))
            }
            ("max", [first, rest @ ..]) if !rest.is_empty() => {
                self.chain(syntax, first, rest.iter().map(|x| (Binary::Max, x)))
            }
            ("queue", [x]) => self.gauge(syntax, name, Gauge::Queue, x),
            ("busy", [x]) => self.gauge(syntax, name, Gauge::Busy, x),
            ("free", [x]) => self.gauge(syntax, name, Gauge::Free, x),
            ("inside", [x]) => self.gauge(syntax, name, Gauge::Inside, x),
            ("using", [x]) => self.using(syntax, x),
            _ if FUNCTIONS.contains(&name) => {
                let usage = match name {
                    "if" => "condition, then, otherwise",
                    "min" | "max" => "a, b, …",
                    _ => "x",
                };
                Err(self.problem(
                    syntax,
                    format!("`{name}` has the wrong number of arguments"),
                    format!("write `{name}({usage})`"),
                ))
            }
            _ => {
                let help =
                    advice::on_call(name).unwrap_or_else(|| text::suggestion(name, FUNCTIONS));
                Err(self.problem(syntax, format!("there is no function `{name}`"), help))
            }
        }
    }

    fn element(&self, argument: &Syntax, fits: fn(&str) -> bool) -> Checked<u32> {
        let (Term::Name(name) | Term::Quoted(name)) = argument.term else {
            return Err(self.problem(
                argument,
                "expected the name of an element",
                "put an odd name in quotes, as in `queue('drill-2')`",
            ));
        };
        self.compiler.find_element(name, self.field.node.span_of(argument.span.clone()), fits)
    }

    fn gauge(
        &mut self,
        syntax: &Syntax,
        name: &str,
        gauge: Gauge,
        argument: &Syntax,
    ) -> Checked<Expr> {
        self.require(syntax, Scope::Clock, name)?;
        self.compiler.state_readers.in_all += 1;
        let fits: fn(&str) -> bool = match gauge {
            Gauge::Free => |kind| matches!(kind, "station" | "resource" | "conveyor"),
            _ => |kind| kind != "sink",
        };
        Ok(Expr::Variable(Variable::State(gauge, self.element(argument, fits)?)))
    }

    /// Whether an entity was given a resource is kept as a hidden attribute.
    fn using(&mut self, syntax: &Syntax, argument: &Syntax) -> Checked<Expr> {
        self.require(syntax, Scope::Entity, "using")?;
        let using = Some(self.element(argument, |kind| kind == "resource")?);
        let attributes = &mut self.compiler.names.attributes;
        let index =
            attributes.iter().position(|attribute| attribute.using == using).unwrap_or_else(|| {
                attributes.push(Attribute { name: "using".to_owned(), using });
                attributes.len() - 1
            });
        Ok(Expr::Variable(Variable::Attribute(index as u32)))
    }
}
