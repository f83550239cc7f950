//! From what was written to a model. Each problem is noted and a stand-in used, so that all the
//! mistakes come together.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};

use super::field::Field;
use super::grammar::{self, Section};
use super::names::{Meaning, Names, Register};
use super::node::{Node, Value};
use super::problem::{Problem, Span};
use super::tables::{Files, RouteRow, Routes, Uses};
use super::unused::Unused;
use super::value::{Place, Scope};
use super::{Checked, calendar, flow, link, verify};
use crate::expr::{Expr, Variable};
use crate::grid::Grid;
use crate::model::{Draw, Model, StreamKey, Timetable, Visit};
use crate::random::distinct_ids;
use crate::units::TimeUnit;

pub struct Compiled {
    pub model: Option<Model>,
    pub problems: Vec<Problem>,
    pub unused: Unused,
}

impl Compiled {
    pub fn failed(problems: Vec<Problem>) -> Self {
        Self { model: None, problems, unused: Unused::new() }
    }
}

/// Past this many, finding a suggestion for each would make a huge broken model slow to refuse.
const MOST_PROBLEMS: usize = 100;

pub struct Compiler<'a> {
    pub names: Names<'a>,
    pub files: &'a Files,
    pub routes: &'a Routes,
    /// That of the step which is being read, if its route is from a file.
    pub row: Option<RouteRow<'a>>,
    /// The file and the index of each column of a route that an expression has read.
    pub route_columns: BTreeSet<(&'a str, usize)>,
    pub uses: Uses,
    /// If set, names and paths are only listed here, for the caller to give them values.
    pub open_names: Option<Register>,
    /// The days in the week or day that the model's clock is tied to, if it is to any.
    pub cycle: Option<u32>,
    pub problems: Vec<Problem>,
    /// No problem so far could hide a way for entities to go.
    pub routing_is_sound: bool,
    pub time_unit: Option<TimeUnit>,
    /// Minutes from Monday 00:00 to time 0.
    pub start: u32,
    pub calendars: HashMap<&'a str, Option<Timetable>>,
    pub params: HashMap<&'a str, f64>,
    /// The params and named distributions whose definitions are being read, innermost last.
    pub expanding: Vec<&'a str>,
    pub depth: usize,
    pub nested_mentions: usize,
    pub used: HashSet<(&'static str, &'a str)>,
    pub streams: Register,
    pub stream_uses: Vec<u32>,
    pub draws: Vec<Draw>,
    /// Constants that may become times, for the grid.
    pub constants: Vec<f64>,
    pub turns: u32,
    pub servers: u64,
    pub state_readers: link::StateReaders,
}

impl<'a> Compiler<'a> {
    pub fn compile(root: &Node, files: &Files, routes: &Routes) -> Compiled {
        let exit = Node { value: Value::Table(Vec::new()), span: Span::default() };
        let root = Field::root(root);
        let mut problems = root.shape_problems(&grammar::MODEL);
        if root.entries().any(|field| {
            field.node.is_table() && grammar::MODEL.keys().all(|key| key.name != field.key)
        }) {
            // All that a misspelt section defines would be reported as missing.
            return Compiled::failed(problems);
        }
        let names = Names::gather(&root, &exit, files, &mut problems);
        Compiler::new(&root, files, routes, names, problems).model(&root)
    }

    pub fn open_expression(
        root: &'a Node,
        files: &'a Files,
        routes: &'a Routes,
        text: &'a Node,
    ) -> Checked<(Expr, Vec<String>)> {
        let mut compiler =
            Self::new(&Field::root(root), files, routes, Names::default(), Vec::new());
        compiler.open_names = Some(Register::default());
        let expr = compiler.value_at(&Field::root(text), Place::new(Scope::Fixed))?;
        Ok((expr, compiler.open_names.unwrap_or_default().names))
    }

    fn new(
        root: &Field<'a>,
        files: &'a Files,
        routes: &'a Routes,
        names: Names<'a>,
        problems: Vec<Problem>,
    ) -> Self {
        let start = root.node.get("run").and_then(|run| run.get("start")?.text());
        let knows_days =
            root.has("calendar") || start.is_some_and(|start| start.contains(char::is_alphabetic));
        Self {
            names,
            files,
            routes,
            row: None,
            route_columns: BTreeSet::new(),
            uses: Uses::default(),
            open_names: None,
            cycle: if knows_days { Some(7) } else { start.map(|_| 1) },
            routing_is_sound: problems.is_empty(),
            problems,
            time_unit: root
                .word("time_unit")
                .map(|name| TimeUnit::named(name).unwrap_or(TimeUnit::Minute)),
            start: 0,
            calendars: HashMap::new(),
            params: HashMap::new(),
            expanding: Vec::new(),
            depth: 0,
            nested_mentions: 0,
            used: HashSet::new(),
            streams: Register::default(),
            stream_uses: Vec::new(),
            draws: Vec::new(),
            constants: Vec::new(),
            turns: 0,
            servers: 0,
            state_readers: link::StateReaders::default(),
        }
    }

    fn model(mut self, root: &Field<'a>) -> Compiled {
        let params = root
            .definitions("params")
            .iter()
            .map(|field| (field.key.to_owned(), self.param(field)))
            .collect();
        let run = self.run(root);
        for field in root.definitions("calendar") {
            let is_sound = self.check(&field, &grammar::CALENDAR);
            let timetable = is_sound
                .then(|| calendar::timetable(&field, self.start, self.time_unit))
                .and_then(|read| self.note(read));
            self.constants.extend(timetable.iter().flat_map(Timetable::times));
            self.calendars.insert(field.key, timetable);
        }
        let drawn = (0..)
            .zip(root.definitions("draw"))
            .map(|(index, field)| (field.key.to_owned(), self.drawn(index, field)))
            .collect();

        let mut origins: Vec<Field> =
            self.names.elements.iter().map(|(_, field)| field.clone()).collect();
        let mut visits: Vec<Visit> =
            (0..).zip(&origins).map(|(id, field)| self.plain_visit(id, field)).collect();
        let types = self.types(root, &mut visits, &mut origins);
        let mut elements: Vec<_> =
            (0..self.names.elements.len() as u32).map(|id| self.element(id)).collect();
        let measures = root
            .definitions("measure")
            .iter()
            .enumerate()
            .map(|(id, field)| self.measure(id as u32, field, &mut elements))
            .collect();
        self.list_arrivals(&mut elements);
        self.routes.note_unused(&self.route_columns);

        let mut model = Model {
            name: root.word("name").map(String::from),
            time_unit: self.time_unit,
            streams: self.stream_keys(&run.seed),
            run,
            params,
            elements,
            visits,
            types,
            symbols: self.names.symbols.names().to_vec(),
            attributes: std::mem::take(&mut self.names.attributes),
            drawn,
            measures,
            draws: std::mem::take(&mut self.draws),
            turns: self.turns as usize,
            flows: Vec::new(),
            contests: Vec::new(),
            figures: Vec::new(),
            sections: Vec::new(),
            grid: Grid::of(self.constants.iter().copied()),
            allows_short_cuts: false,
            is_plain: false,
            may_deadlock: false,
            holds_can_stop: false,
        };
        if model.sources().next().is_none() && self.routing_is_sound {
            let help = "add a `[source.NAME]` with `every` and `to`; `flowsim new` prints a model to start from";
            self.problems.push(Problem::new(
                root.node.span,
                "the model has no source, so nothing would arrive",
                help,
            ));
            self.routing_is_sound = false;
        }
        if !self.routing_is_sound || self.has_given_up() {
            return Compiled::failed(self.problems);
        }
        self.problems.extend(flow::trace(&mut model, &origins));
        link::wait_for_belts(&mut model, &origins);
        link::link(&mut model, self.state_readers);
        model.list_figures();
        self.final_measures(root, &mut model);
        if self.problems.is_empty() {
            self.problems = verify::problems(&model, &origins);
        }
        let unused = self.unused(root, &model);
        Compiled {
            model: self.problems.is_empty().then_some(model),
            problems: self.problems,
            unused,
        }
    }

    pub fn has_given_up(&self) -> bool {
        self.problems.len() > MOST_PROBLEMS
    }

    pub fn note<T>(&mut self, checked: Checked<T>) -> Option<T> {
        checked.map_err(|problem| self.problems.push(problem)).ok()
    }

    /// Notes what is wrong with a table's shape, and says whether all was well.
    pub fn check(&mut self, field: &Field, section: &Section) -> bool {
        let problems = field.shape_problems(section);
        let is_sound = problems.is_empty();
        self.problems.extend(problems);
        is_sound
    }

    /// Refuses `key`, if it is there, as having no effect.
    pub fn refuse(&mut self, table: &Field, key: &str, reason: &str, help: &str) {
        self.problems.extend(
            table.get(key).map(|field| field.key_problem(format!("has no effect {reason}"), help)),
        );
    }

    /// Reads an optional key, noting any problem with it.
    pub fn optional<T>(
        &mut self,
        table: &Field<'a>,
        key: &str,
        read: impl FnOnce(&mut Self, &Field<'a>) -> Checked<T>,
    ) -> Option<T> {
        let field = table.get(key).filter(|_| !self.has_given_up())?;
        let checked = read(self, &field);
        self.note(checked)
    }

    fn drawn(&mut self, index: u32, mut field: Field<'a>) -> Expr {
        field.path = format!("draw.{}", field.key);
        let is_later = |variable| matches!(variable, Variable::Drawn(other) if other >= index);
        let expr = self.quantity(&field, Scope::Replication).and_then(|expr| {
            if expr.reads(is_later) {
                let help = "values are drawn in the order written; move this one down";
                return Err(field.problem("uses a value that is not drawn yet", help));
            }
            Ok(expr)
        });
        self.note(expr).unwrap_or(Expr::Const(1.0))
    }

    fn stream_keys(&mut self, seed: &str) -> Vec<StreamKey> {
        let keys = std::mem::take(&mut self.streams.names);
        let ids = distinct_ids(seed, &keys);
        keys.into_iter()
            .zip(ids)
            .zip(&self.stream_uses)
            .map(|((key, id), &uses)| StreamKey { key, id, is_shared: uses > 1 })
            .collect()
    }

    pub fn meaning(&mut self, name: &str) -> Option<Meaning<'a>> {
        let (name, meaning) = self.names.meanings.get_key_value(name)?;
        let noun = match meaning {
            Meaning::Param(_) => "param",
            Meaning::Distribution(_) => "distribution",
            Meaning::Drawn(_) => "draw",
            Meaning::Attribute(_) => "attribute",
        };
        if let Cow::Borrowed(name) = name {
            self.used.insert((noun, name));
        }
        Some(meaning.clone())
    }
}
