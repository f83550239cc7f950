//! Reading one place in a model, and checking its shape.

use super::grammar::{Section, Shape};
use super::node::{Node, Value};
use super::problem::{Problem, Span};
use super::{Checked, advice};
use crate::text;

/// A node with its path, which names it in messages and keys its random stream.
#[derive(Clone, Debug)]
pub struct Field<'a> {
    pub node: &'a Node,
    pub key: &'a str,
    pub key_span: Span,
    pub path: String,
}

impl<'a> Field<'a> {
    pub fn root(node: &'a Node) -> Self {
        Self { node, key: "", key_span: node.span, path: String::new() }
    }

    fn child(&self, node: &'a Node, key: &'a str, key_span: Span, segment: &str) -> Self {
        let path =
            if self.path.is_empty() { segment.to_owned() } else { [&self.path, segment].join(".") };
        Self { node, key, key_span, path }
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        let entry = self.node.entries().iter().find(|entry| entry.key == key)?;
        Some(self.child(&entry.node, &entry.key, entry.key_span, key))
    }

    pub fn has(&self, key: &str) -> bool {
        self.node.get(key).is_some()
    }

    /// Empty unless this is a table.
    pub fn entries(&self) -> impl Iterator<Item = Self> {
        self.node
            .entries()
            .iter()
            .map(|entry| self.child(&entry.node, &entry.key, entry.key_span, &entry.key))
    }

    /// The entries of a section such as `[station.X]`, whose paths begin with their own names.
    pub fn definitions(&self, section: &str) -> Vec<Self> {
        self.node.get(section).map_or(Vec::new(), |section| Self::root(section).entries().collect())
    }

    /// The items of a list, counted from 1; anything else is its own only item.
    pub fn items(&self) -> impl Iterator<Item = Self> {
        (1u32..).zip(self.node.items()).map(|(position, item)| match self.node.is_list() {
            true => self.child(item, self.key, item.span, itoa::Buffer::new().format(position)),
            false => self.clone(),
        })
    }

    /// A problem with the value. `complaint` goes on from the field's name.
    pub fn problem(&self, complaint: impl AsRef<str>, help: impl Into<String>) -> Problem {
        Problem::new(self.node.span, format!("`{}` {}", self.path, complaint.as_ref()), help)
    }

    /// A problem with the key's being there at all.
    pub fn key_problem(&self, complaint: impl AsRef<str>, help: impl Into<String>) -> Problem {
        Problem { span: self.key_span, ..self.problem(complaint, help) }
    }

    pub fn expected(&self, what: &str, example: &str) -> Problem {
        self.problem(
            format!("must be {what}, but is {}", self.node.kind_name()),
            format!("for example: {example}"),
        )
    }

    pub fn text(&self) -> Checked<&'a str> {
        self.node
            .text()
            .ok_or_else(|| self.expected("text in quotes", &format!("{} = \"name\"", self.key)))
    }

    pub fn flag(&self) -> Checked<bool> {
        let Value::Flag(flag) = self.node.value else {
            return Err(self.expected("true or false", &format!("{} = true", self.key)));
        };
        Ok(flag)
    }

    /// A list with something in it.
    pub fn list(&self, example: &str) -> Checked<Vec<Self>> {
        match &self.node.value {
            Value::List(items) if items.is_empty() => {
                Err(self.problem("is empty", format!("for example: {example}")))
            }
            Value::List(_) => Ok(self.items().collect()),
            _ => Err(self.expected("a list", example)),
        }
    }

    /// A table of the user's own names, with something in it.
    pub fn map(&self, example: &str) -> Checked<Vec<Self>> {
        match &self.node.value {
            Value::Table(entries) if entries.is_empty() => {
                Err(self.problem("is empty", format!("for example: {example}")))
            }
            Value::Table(_) => Ok(self.entries().collect()),
            _ => Err(self.expected("a table", example)),
        }
    }

    /// The only one of these keys that is there.
    pub fn one_of(&self, keys: &[&str]) -> Checked<Self> {
        let mut present = self.entries().filter(|field| keys.contains(&field.key));
        match (present.next(), present.next()) {
            (Some(only), None) => Ok(only),
            (Some(first), Some(second)) => {
                Err(second
                    .key_problem(format!("cannot go with `{}`", first.key), "keep one of them"))
            }
            (None, _) => Err(self.missing(keys, "add one")),
        }
    }

    /// The lack of all of these keys. A misspelling of one is blamed, and so reported only once.
    pub fn missing(&self, keys: &[&str], help: &str) -> Problem {
        let is_misspelt =
            |field: &Self| field.key.len() > 2 && text::did_you_mean(field.key, keys).is_some();
        match self.entries().find(is_misspelt) {
            Some(field) => field.unknown_key("", keys.iter().copied()),
            None => self.key_problem(format!("needs {}", text::list(keys, "or")), help),
        }
    }

    /// What is wrong with a table's keys, and with its words and flags.
    pub fn shape_problems(&self, section: &Section) -> Vec<Problem> {
        let names = || section.keys().map(|key| key.name);
        if !self.node.is_table() {
            let complaint = format!("must be a table, but is {}", self.node.kind_name());
            let example = names().next().unwrap_or_default();
            let (key, owner, keys) = (self.key, section.name, text::list(names(), "and"));
            let help = format!(
                "write `{key} = {{ {example} = … }}`, or a heading in single brackets; {owner} has the keys {keys}"
            );
            return vec![self.problem(complaint, help)];
        }
        let check = |field: Self| match section
            .keys()
            .find(|key| key.name == field.key)
            .map(|key| key.shape)
        {
            None => Some(field.unknown_key(section.name, names())),
            Some(Shape::Flag) => field.flag().err(),
            Some(Shape::Text) => field.text().err(),
            Some(Shape::Word(words)) => field.word_problem(words),
            Some(Shape::Map(_)) if !field.node.is_table() => {
                Some(field.expected("a table", &format!("{} = {{ name = … }}", field.key)))
            }
            Some(_) => None,
        };
        let missing = section.keys().filter(|key| key.is_required && !self.has(key.name));
        let missing = missing.map(|key| {
            self.missing(&[key.name], &format!("add `{}`: {}", key.name, key.about.to_lowercase()))
        });
        self.entries().filter_map(check).chain(missing).collect()
    }

    /// Fails with the first of its [`shape_problems`](Self::shape_problems).
    pub fn expect_shape(&self, section: &Section) -> Checked<()> {
        self.shape_problems(section).into_iter().next().map_or(Ok(()), Err)
    }

    /// A key of a visit, or else of its element, or else the element itself.
    pub fn key_of_visit(&self, element: &Self, key: &str) -> Self {
        self.get(key).or_else(|| element.get(key)).unwrap_or_else(|| element.clone())
    }

    fn word_problem(&self, words: &[&str]) -> Option<Problem> {
        let word = self.node.text().unwrap_or_default();
        (!words.contains(&word)).then(|| {
            self.problem(
                format!("must be {}", text::list(words, "or")),
                text::suggestion(word, words),
            )
        })
    }

    pub fn unknown_key<'k>(
        &self,
        owner: &str,
        known: impl Iterator<Item = &'k str> + Clone,
    ) -> Problem {
        let help = advice::on_key(self.key, known.clone())
            .or_else(|| text::did_you_mean(self.key, known.clone()))
            .unwrap_or_else(|| format!("{owner} has the keys {}", text::list(known, "and")));
        Problem::new(self.key_span, format!("unknown key `{}`", self.path), help)
    }

    /// The text of an optional key. Its shape is checked with its table.
    pub fn word(&self, key: &str) -> Option<&'a str> {
        self.node.get(key)?.text()
    }

    pub fn flag_or(&self, key: &str, default: bool) -> bool {
        self.get(key).and_then(|field| field.flag().ok()).unwrap_or(default)
    }
}
