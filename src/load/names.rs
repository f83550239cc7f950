//! The names that a model defines, gathered before anything refers to them.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use super::Checked;
use super::field::Field;
use super::grammar::ELEMENT_KINDS;
use super::node::Node;
use super::problem::Problem;
use super::symbols::Symbols;
use super::tables::{Files, Outline, UnitOfColumn};
use crate::data::{bare, without_unit};
use crate::model::{Attribute, ElementId, Target, TypeId, VisitId};

/// Words that mean something in every expression.
pub const BUILT_IN: [&str; 16] = [
    "now",
    "age",
    "wait",
    "total_wait",
    "type",
    "priority",
    "step",
    "step_time",
    "setup_time",
    "inf",
    "true",
    "false",
    "and",
    "or",
    "not",
    "if",
];

/// The type of the entities from a source that gives none.
pub const UNTYPED: &str = "untyped";

/// Names in the order of their first mention.
#[derive(Clone, Default)]
pub struct Register {
    pub names: Vec<String>,
    ids: HashMap<String, u32>,
}

impl Register {
    pub fn add(&mut self, name: &str) -> u32 {
        self.find(name).unwrap_or_else(|| {
            self.ids.insert(name.to_owned(), self.names.len() as u32);
            self.names.push(name.to_owned());
            self.names.len() as u32 - 1
        })
    }

    pub fn find(&self, name: &str) -> Option<u32> {
        self.ids.get(name).copied()
    }
}

/// What a bare name in an expression stands for.
#[derive(Clone)]
pub enum Meaning<'a> {
    Param(Field<'a>),
    Distribution(Field<'a>),
    Drawn(u32),
    Attribute(u32),
}

impl Meaning<'_> {
    fn noun(&self) -> &'static str {
        match self {
            Self::Param(_) => "a param",
            Self::Distribution(_) => "a distribution",
            Self::Drawn(_) => "a `[draw]`",
            Self::Attribute(_) => "an attribute",
        }
    }
}

#[derive(Default)]
pub struct Names<'a> {
    /// Each element's kind and table. The last is `exit`.
    pub elements: Vec<(&'static str, Field<'a>)>,
    pub element_ids: HashMap<&'a str, ElementId>,
    /// For each name of a step, the types that have it, in order, each with its visit.
    pub steps: HashMap<&'a str, Vec<(TypeId, VisitId)>>,
    pub meanings: HashMap<Cow<'a, str>, Meaning<'a>>,
    pub attributes: Vec<Attribute>,
    /// The types, then any other quoted names.
    pub symbols: Symbols,
    /// The attributes that job tables give.
    pub columns: HashMap<u32, UnitOfColumn>,
    /// The first attributes are those that some `set` gives.
    set_count: u32,
    pub type_count: usize,
}

impl<'a> Names<'a> {
    pub fn gather(
        root: &Field<'a>,
        exit: &'a Node,
        files: &Files,
        problems: &mut Vec<Problem>,
    ) -> Self {
        let mut names = Self::default();
        names.gather_elements(root, exit, problems);
        names.gather_types(root, problems);
        names.gather_steps(root, problems);
        for field in root.definitions("params") {
            problems.extend(names.define(&field, Meaning::Param(field.clone())));
        }
        for field in root.definitions("distribution") {
            problems.extend(names.define(&field, Meaning::Distribution(field.clone())));
        }
        for (index, field) in (0..).zip(root.definitions("draw")) {
            problems.extend(names.define(&field, Meaning::Drawn(index)));
        }
        names.gather_attributes(root, problems);
        names.set_count = names.attributes.len() as u32;
        for source in root.definitions("source") {
            // Any problem with the file is met again, and reported, when the source is read.
            source.get("table").and_then(|table| names.gather_columns(&source, &table, files).ok());
        }
        names.type_count = names.symbols.names().len();
        names
    }

    fn gather_elements(&mut self, root: &Field<'a>, exit: &'a Node, problems: &mut Vec<Problem>) {
        let mut exit = Field { key: "exit", path: "exit".to_owned(), ..Field::root(exit) };
        for kind in ELEMENT_KINDS {
            for field in root.definitions(kind) {
                if (kind, field.key) == ("sink", "exit") {
                    exit = field;
                } else if let Some(problem) = self.clash(&field) {
                    problems.push(problem);
                } else {
                    self.add_element(kind, field);
                }
            }
        }
        problems.extend(root.definitions("measure").iter().filter_map(|field| self.clash(field)));
        self.add_element("sink", exit);
    }

    fn add_element(&mut self, kind: &'static str, field: Field<'a>) {
        self.element_ids.insert(field.key, self.elements.len() as ElementId);
        self.elements.push((kind, field));
    }

    fn clash(&self, field: &Field) -> Option<Problem> {
        let complaint = match self.element_ids.get(field.key) {
            Some(&id) => format!("is already the name of a {}", self.kind(id)),
            None if matches!(field.key, "system" | "exit") => "is a reserved name".to_owned(),
            None => return None,
        };
        Some(field.key_problem(complaint, "choose another name"))
    }

    pub fn kind(&self, id: ElementId) -> &'static str {
        self.elements[id as usize].0
    }

    fn gather_types(&mut self, root: &Field<'a>, problems: &mut Vec<Problem>) {
        let mut mentions: Vec<(&str, Field)> =
            root.definitions("type").into_iter().map(|field| (field.key, field)).collect();
        let as_text = |field: Field<'a>| Some((field.node.text()?, field));
        for (kind, element) in &self.elements {
            match (*kind, element.get("type")) {
                ("source", Some(choice)) => {
                    let shares = choice.get("chance").or(choice.get("weights"));
                    mentions.extend(shares.iter().flat_map(Field::entries).map(|it| (it.key, it)));
                    mentions.extend(
                        choice.get("in_turn").iter().flat_map(Field::items).filter_map(as_text),
                    );
                    mentions.extend(as_text(choice));
                }
                ("source", None) if element.has("table") => {}
                ("source", None) => mentions.push((UNTYPED, element.clone())),
                _ => {
                    mentions.extend(element.get("makes").and_then(as_text));
                    mentions.extend(
                        element
                            .get("into")
                            .iter()
                            .flat_map(Field::items)
                            .filter_map(|part| as_text(part.get("type")?)),
                    );
                }
            }
        }
        for (name, field) in mentions {
            if matches!(name, "all" | "else") {
                problems.push(Problem::new(
                    field.key_span,
                    format!("`{name}` cannot be the name of a type"),
                    "choose another name",
                ));
            }
            self.symbols.add(name);
        }
    }

    /// The steps' visits follow the elements', route by route.
    fn gather_steps(&mut self, root: &Field<'a>, problems: &mut Vec<Problem>) {
        let mut visits = self.elements.len() as VisitId..;
        for (entity_type, table) in (0..).zip(root.definitions("type")) {
            for (step, visit) in table.get("route").iter().flat_map(Field::items).zip(&mut visits) {
                let Some((field, Some(name))) =
                    step.get("name").map(|it| (it.clone(), it.node.text()))
                else {
                    continue;
                };
                let steps = self.steps.entry(name).or_default();
                let complaint = match self.element_ids.get(name) {
                    Some(&id) => {
                        format!("is already the name of a {}", self.elements[id as usize].0)
                    }
                    None if name == "next" => "is a reserved name".to_owned(),
                    None if steps.last().is_some_and(|last| last.0 == entity_type) => {
                        "is already the name of a step on this route".to_owned()
                    }
                    None => {
                        steps.push((entity_type, visit));
                        continue;
                    }
                };
                let message = format!("`{name}` {complaint}");
                problems.push(Problem::new(field.node.span, message, "choose another name"));
            }
        }
    }

    fn gather_attributes(&mut self, root: &Field<'a>, problems: &mut Vec<Problem>) {
        let types = root.definitions("type");
        let routes: Vec<Field> =
            types.iter().filter_map(|entity_type| entity_type.get("route")).collect();
        let steps: Vec<Field> = routes.iter().flat_map(Field::items).collect();
        let owners = types.iter().chain(self.elements.iter().map(|(_, field)| field)).chain(&steps);
        let sets: Vec<Field> = owners.filter_map(|owner| owner.get("set")).collect();
        for field in sets.iter().flat_map(Field::entries) {
            problems.extend(self.add_attribute(&field));
        }
    }

    /// A job table's types, and its attributes under both their plain names and their headers.
    fn gather_columns(&mut self, source: &Field, field: &Field, files: &Files) -> Checked<()> {
        let Outline { table, types, attributes, .. } = &*Outline::of(field, files)?;
        match types {
            Some((_, cells)) => cells.iter().for_each(|cell| _ = self.symbols.add_cell(cell)),
            None if !source.has("type") => _ = self.symbols.add(UNTYPED),
            None => {}
        }
        for column in attributes.iter().filter(|column| column.name != "priority") {
            let header = table.column_at(column.index).name();
            let name = match self.meanings.get(column.name.as_str()) {
                None | Some(Meaning::Attribute(_)) => column.name.clone(),
                Some(_) => format!("column_{}", column.name),
            };
            if bare(&name) != bare(without_unit(header)) {
                table.note(format!("the column `{header}` is the attribute `{name}`"));
            }
            let meaning = self.meanings.entry(name.clone().into()).or_insert_with(|| {
                self.attributes.push(Attribute { name, using: None });
                Meaning::Attribute(self.attributes.len() as u32 - 1)
            });
            let meaning = meaning.clone();
            if let Meaning::Attribute(index) = meaning {
                self.columns.insert(
                    index,
                    if self.is_set(index) { UnitOfColumn::None } else { column.unit },
                );
            }
            if header.contains(char::is_alphabetic) && !BUILT_IN.contains(&header) {
                self.meanings.entry(header.to_owned().into()).or_insert(meaning);
            }
        }
        Ok(())
    }

    pub fn is_set(&self, attribute: u32) -> bool {
        attribute < self.set_count
    }

    /// What `set` or a column of this name gives a value to.
    pub fn target(&self, name: &str) -> Target {
        match (self.meanings.get(name), self.meanings.get(format!("column_{name}").as_str())) {
            (Some(&Meaning::Attribute(index)), _) | (Some(_), Some(&Meaning::Attribute(index))) => {
                Target::Attribute(index)
            }
            _ => Target::Priority,
        }
    }

    fn add_attribute(&mut self, field: &Field<'a>) -> Option<Problem> {
        if field.key == "priority"
            || matches!(self.meanings.get(field.key), Some(Meaning::Attribute(_)))
        {
            return None;
        }
        self.attributes.push(Attribute { name: field.key.to_owned(), using: None });
        self.define(field, Meaning::Attribute(self.attributes.len() as u32 - 1))
    }

    fn define(&mut self, field: &Field<'a>, meaning: Meaning<'a>) -> Option<Problem> {
        let complaint = match self.meanings.get(field.key) {
            Some(other) => format!("is already the name of {}", other.noun()),
            None if BUILT_IN.contains(&field.key) => {
                "has a meaning of its own in expressions".to_owned()
            }
            None => return self.meanings.insert(field.key.into(), meaning).and(None),
        };
        Some(Problem::new(
            field.key_span,
            format!("`{}` {complaint}", field.key),
            "choose another name",
        ))
    }

    pub fn step_names(&self) -> BTreeSet<&'a str> {
        self.steps.keys().copied().collect()
    }

    pub fn types(&self) -> &[String] {
        &self.symbols.names()[..self.type_count]
    }
}
