//! What was written: a tree of TOML values that remembers where each stands.

use std::borrow::Cow;
use std::iter::repeat_n;
use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_parser::Source;

use super::Checked;
use super::problem::{Problem, Span};
use crate::data::composed;

const MOST_PIECES: usize = 6_000_000;

#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Value {
    Integer(i64),
    Float(f64),
    Text(String),
    Flag(bool),
    List(Vec<Node>),
    Table(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub key_span: Span,
    pub node: Node,
}

impl Node {
    pub fn parse_document(text: &str) -> Checked<Self> {
        // Each value takes a few hundred bytes while it is parsed.
        if text.bytes().filter(|byte| b",=.[".contains(byte)).count() > MOST_PIECES {
            let help =
                "move long lists to files of their own, as in `times = { file = \"times.csv\" }`";
            return Err(Problem::new(
                Span::default(),
                "the model has too many values: the limit is about three million",
                help,
            ));
        }
        let text = &*with_plain_spaces(text);
        let table =
            DeTable::parse(text).map_err(|error| syntax_problem(&error, text, Span::default()))?;
        Self::convert(Spanned::new(0..0, DeValue::Table(table.into_inner())), Span::default())
    }

    /// A value that starts at `origin`.
    pub fn parse_value(text: &str, origin: Span) -> Checked<Self> {
        let text = &*with_plain_spaces(text);
        Self::convert(
            DeValue::parse(text).map_err(|error| syntax_problem(&error, text, origin))?,
            origin,
        )
    }

    fn convert(value: Spanned<DeValue>, origin: Span) -> Checked<Self> {
        let span = origin.part(value.span());
        let too_large = || {
            Problem::new(
                span,
                "this number is too large",
                "write it as a decimal such as `1e30`, or as text if it is a seed",
            )
        };
        let value = match value.into_inner() {
            DeValue::Integer(x) => {
                Value::Integer(i64::from_str_radix(x.as_str(), x.radix()).map_err(|_| too_large())?)
            }
            DeValue::Float(x) => Value::Float(x.as_str().parse().map_err(|_| too_large())?),
            DeValue::String(text) => Value::Text(composed(text)),
            DeValue::Datetime(moment) => Value::Text(moment.to_string()),
            DeValue::Boolean(flag) => Value::Flag(flag),
            DeValue::Array(items) => Value::List(collect_exactly(
                items.len(),
                items.into_iter().map(|item| Self::convert(item, origin)),
            )?),
            DeValue::Table(table) => {
                let count = table.len();
                let entries = table.into_iter().map(|(key, value)| {
                    let node = match (key.get_ref().as_ref(), value.get_ref()) {
                        // A file system may tell one spelling of an accent from the other.
                        ("file", DeValue::String(path)) => Self {
                            value: Value::Text(path.to_string()),
                            span: origin.part(value.span()),
                        },
                        _ => Self::convert(value, origin)?,
                    };
                    Ok(Entry {
                        key_span: origin.part(key.span()),
                        key: composed(key.into_inner()),
                        node,
                    })
                });
                Value::Table(collect_exactly(count, entries)?)
            }
        };
        Ok(Self { value, span })
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    pub fn is_table(&self) -> bool {
        matches!(self.value, Value::Table(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    /// Empty unless this is a table.
    pub fn entries(&self) -> &[Entry] {
        if let Value::Table(entries) = &self.value { entries } else { &[] }
    }

    /// The items of a list; anything else is its own only item.
    pub fn items(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { std::slice::from_ref(self) }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|entry| entry.key == key).map(|entry| &entry.node)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        let Value::Table(entries) = &mut self.value else { return None };
        entries.iter_mut().find(|entry| entry.key == key).map(|entry| &mut entry.node)
    }

    /// The node, with all that is in it blamed on one place.
    pub fn placed_at(self, span: Span) -> Self {
        let value = match self.value {
            Value::List(items) => {
                Value::List(items.into_iter().map(|item| item.placed_at(span)).collect())
            }
            Value::Table(entries) => Value::Table(
                entries
                    .into_iter()
                    .map(|entry| Entry {
                        key_span: span,
                        node: entry.node.placed_at(span),
                        ..entry
                    })
                    .collect(),
            ),
            value => value,
        };
        Self { value, span }
    }

    /// Where a part of this node's text stands. Escapes hide that, and then it is the whole node.
    pub fn span_of(&self, range: Range<usize>) -> Span {
        let written = (self.span.end - self.span.start) as usize;
        match self.text().and_then(|text| written.checked_sub(text.len())) {
            _ if self.span.row > 0 => self.span,
            Some(0) => self.span.part(range),
            Some(2) => self.span.part(range.start + 1..range.end + 1),
            _ => self.span,
        }
    }

    pub fn kind_name(&self) -> &'static str {
        match self.value {
            Value::Float(x) if x.is_nan() => "`nan`",
            Value::Integer(_) | Value::Float(_) => "a number",
            Value::Text(_) => "text",
            Value::Flag(_) => "true or false",
            Value::List(_) => "a list",
            Value::Table(_) => "a table",
        }
    }
}

/// Text that was copied from a page or a letter has spaces that TOML does not know, such as the
/// no-break one. Outside quotes they become plain ones, with every byte in its place.
fn with_plain_spaces(text: &str) -> Cow<'_, str> {
    let is_odd =
        |c: char| !c.is_ascii() && (c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}'));
    if text.is_ascii() || !text.contains(is_odd) {
        return text.into();
    }
    let mut spaced = String::with_capacity(text.len());
    for c in text.chars() {
        spaced.extend(if is_odd(c) { repeat_n(' ', c.len_utf8()) } else { repeat_n(c, 1) });
    }
    let piece = |token: toml_parser::lexer::Token| {
        let is_quoted = token.kind().encoding().is_some();
        &(if is_quoted { text } else { &spaced })[token.span().start()..token.span().end()]
    };
    Source::new(&spaced).lex().map(piece).collect::<String>().into()
}

/// With no room to spare, since a large model has very many small tables.
fn collect_exactly<T>(count: usize, items: impl Iterator<Item = Checked<T>>) -> Checked<Vec<T>> {
    let mut all = Vec::with_capacity(count);
    for item in items {
        all.push(item?);
    }
    Ok(all)
}

fn syntax_problem(error: &toml::de::Error, text: &str, origin: Span) -> Problem {
    let message = error.message();
    let rest = error.span().and_then(|span| text.get(span.start..)?.lines().next());
    let help = if rest.is_some_and(|rest| rest.contains(['“', '”', '‘', '’'])) {
        "these quotes are curly, as a word processor makes them; use straight ones: \""
    } else if message.contains("recurs") {
        "tables and lists may be nested 80 deep at most"
    } else if message.contains("duplicate") {
        "each key and each element may be written only once"
    } else {
        "a model is TOML: names, durations and expressions go in quotes, as in `until = \"8h\"`, and decimals take a point"
    };
    Problem::new(origin.part(error.span().unwrap_or(0..0)), message, help)
}
