//! Changing what was written, for a scenario or from the command line.

use std::borrow::Cow;

use super::grammar::{ARRIVAL_KEYS, MODEL, RUN, Shape};
use super::node::{Entry, Node, Value};
use super::problem::{Problem, Span, Text};
use super::{Changes, Checked};
use crate::data::composed;
use crate::text;

/// One `NAME=VALUE` from the command line.
#[derive(Clone, Debug)]
pub struct Override {
    /// The flag that it came from, for messages.
    pub flag: &'static str,
    pub name: String,
    pub value: String,
}

impl Override {
    pub fn new(flag: &'static str, name: &str, value: impl Into<String>) -> Self {
        Self { flag, name: composed(name.trim()), value: value.into() }
    }

    /// Splits `NAME=VALUE` at the first `=` outside quotes.
    pub fn parse(flag: &'static str, text: &str) -> Result<Self, String> {
        let name = split_outside_quotes(text, '=')[0];
        let value =
            text.get(name.len() + 1..).ok_or("write NAME=VALUE, such as drill.servers=2")?;
        Ok(Self::new(flag, name, value.trim()))
    }

    pub(super) fn text(&self) -> Text {
        Text { name: self.flag.to_owned(), content: format!("{}={}", self.name, self.value).into() }
    }

    /// As nested tables. A value that is not TOML is text, so that a shell needs no inner quotes.
    pub(super) fn to_node(&self, text: u32) -> Checked<Node> {
        let whole = Span { text, ..Span::default() };
        let span = whole.part(self.name.len() + 1..self.name.len() + 1 + self.value.len());
        let text =
            if last_key(&self.name) == "file" { self.value.clone() } else { composed(&self.value) };
        let bare = Node { value: Value::Text(text), span };
        let mut node = match Node::parse_value(&self.value, span) {
            _ if self.flag == "--seed" => bare,
            Ok(node)
                if self.flag == "--design" && takes_text(&self.name) && node.text().is_none() =>
            {
                bare
            }
            Err(problem) if self.value.starts_with(['{', '[']) => return Err(problem),
            parsed => parsed.unwrap_or(bare),
        };
        let mut end = self.name.len();
        for segment in
            split_outside_quotes(&self.name, '.').into_iter().rev().take(crate::expr::MAX_DEPTH)
        {
            let key_span = whole.part(end - segment.len()..end);
            let quoted = Node::parse_value(segment.trim(), key_span)
                .ok()
                .filter(|_| segment.trim().starts_with(['"', '\'']));
            let key = quoted.as_ref().and_then(Node::text).unwrap_or(segment.trim()).to_owned();
            node =
                Node { value: Value::Table(vec![Entry { key, key_span, node }]), span: key_span };
            end = end.saturating_sub(segment.len() + 1);
        }
        Ok(node)
    }
}

/// Of a setting's path.
pub fn last_key(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(_, key)| key)
}

/// Whether a setting is text even where it looks like a number.
pub fn takes_text(path: &str) -> bool {
    matches!(last_key(path), "seed" | "key")
}

/// Splits at each separator that is outside quotes and brackets.
pub fn split_outside_quotes(text: &str, separator: char) -> Vec<&str> {
    let (mut open, mut depth) = (None, 0);
    let is_separator = |c: char| {
        match open {
            None if c == '"' || c == '\'' => open = Some(c),
            Some(quote) if c == quote => open = None,
            None if "([{".contains(c) => depth += 1,
            None if ")]}".contains(c) => depth -= 1,
            _ => {}
        }
        open.is_none() && depth == 0 && c == separator
    };
    text.split(is_separator).collect()
}

pub(super) fn apply<'a>(root: &'a Node, changes: &Changes) -> Checked<Cow<'a, Node>> {
    let mut changed = Cow::Borrowed(root);
    if let Some(name) = &changes.scenario {
        let scenarios = root.get("scenario");
        let scenario = scenarios.and_then(|scenarios| scenarios.get(name)).ok_or_else(|| {
            let names = scenarios.into_iter().flat_map(Node::entries).map(|entry| &entry.key);
            Problem::new(
                scenarios.unwrap_or(root).span,
                format!("there is no scenario `{name}`"),
                text::suggestion(name, names),
            )
        })?;
        apply_table(changed.to_mut(), scenario)?;
    }
    // Together, so that several may spell out one table as they would in a scenario.
    let mut together = Node { value: Value::Table(Vec::new()), span: Span::default() };
    for (text, setting) in (1..).zip(&changes.overrides) {
        let mut node = setting.to_node(text)?;
        if !matches!(setting.flag, "--set" | "--vary" | "--design") {
            // A flag such as `--until` means `[run]`, even if an element is called `run`.
            merge(changed.to_mut(), &node, false)?;
            node.value = Value::Table(Vec::new());
        }
        merge(&mut together, &node, false)?;
    }
    if !together.entries().is_empty() {
        apply_table(changed.to_mut(), &together)?;
    }
    Ok(changed)
}

fn apply_table(root: &mut Node, overrides: &Node) -> Checked<()> {
    for entry in overrides.entries() {
        let mut change = Node { value: Value::Table(vec![entry.clone()]), span: entry.key_span };
        if let Some(section) = section_of(root, entry)? {
            let entry = Entry { key: section.to_owned(), key_span: entry.key_span, node: change };
            change = Node { span: entry.key_span, value: Value::Table(vec![entry]) };
        }
        merge(root, &change, true)?;
    }
    Ok(())
}

/// The section that defines the name which an override starts with, unless it starts with a section.
fn section_of(root: &Node, entry: &Entry) -> Checked<Option<&'static str>> {
    let name = entry.key.as_str();
    let sections =
        || MODEL.keys().filter(|key| matches!(key.shape, Shape::Map(_)) && key.name != "scenario");
    let defining: Vec<_> = sections()
        .filter(|key| root.get(key.name).is_some_and(|section| section.get(name).is_some()))
        .collect();
    // A param and an element may share a name: only the element has keys.
    let fits = |shape: &Shape| matches!(shape, Shape::Map(Shape::Fixed)) != entry.node.is_table();
    let mut fitting = defining.iter().filter(|key| fits(&key.shape));
    match (fitting.next().or(defining.first()), fitting.next()) {
        (Some(first), Some(second)) => {
            let (first, second) = (first.name, second.name);
            let message = format!("`{name}` is both a {first} and a {second}");
            Err(Problem::new(
                entry.key_span,
                message,
                format!("write `{first}.{name}` or `{second}.{name}`"),
            ))
        }
        (Some(key), None) => Ok(Some(key.name)),
        (None, _) if MODEL.keys().any(|key| key.name == name) => Ok(None),
        (None, _) => {
            let names = sections()
                .filter_map(|key| root.get(key.name))
                .flat_map(Node::entries)
                .map(|entry| &entry.key);
            let help = match RUN.keys().any(|key| key.name == name) {
                true => format!("did you mean `run.{name}`?"),
                false => text::suggestion(name, names),
            };
            Err(Problem::new(
                entry.key_span,
                format!("the model has no param or element `{name}`"),
                help,
            ))
        }
    }
}

/// With `in_model`, a change must fit what is there; otherwise overrides are only being collected.
fn merge(old: &mut Node, new: &Node, in_model: bool) -> Checked<()> {
    let is_positions =
        new.is_table() && new.entries().iter().all(|entry| entry.key.parse::<usize>().is_ok());
    match &mut old.value {
        Value::List(items) if is_positions => new.entries().iter().try_for_each(|entry| {
            let length = items.len();
            let item = entry
                .key
                .parse::<usize>()
                .ok()
                .and_then(|position| items.get_mut(position.wrapping_sub(1)))
                .ok_or_else(|| {
                    Problem::new(
                        entry.key_span,
                        format!("this list has no item {}", entry.key),
                        format!("its items are numbered from 1 to {length}"),
                    )
                })?;
            if item.text().is_some() && entry.node.is_table() && entry.node.get("kind").is_none() {
                // A route's step that was only a name gains keys.
                let at = Entry { key: "at".to_owned(), key_span: item.span, node: item.clone() };
                item.value = Value::Table(vec![at]);
            }
            merge(item, &entry.node, in_model)
        }),
        Value::Table(entries) if new.is_table() && !(in_model && new.get("kind").is_some()) => {
            new.entries().iter().try_for_each(|entry| merge_entry(entries, entry, in_model))
        }
        _ => {
            *old = new.clone();
            Ok(())
        }
    }
}

fn merge_entry(entries: &mut Vec<Entry>, new: &Entry, in_model: bool) -> Checked<()> {
    let is_arrivals = |entry: &Entry| ARRIVAL_KEYS.contains(&entry.key.as_str());
    if in_model
        && is_arrivals(new)
        && entries.iter().any(|entry| entry.key == "to" || entry.key == "type")
    {
        // A source has one way of arriving, so a new one replaces the old.
        entries.retain(|old| old.key == new.key || !is_arrivals(old));
    }
    let is_whole =
        in_model && matches!(new.key.as_str(), "to" | "needs" | "hold" | "overflow" | "renege_to");
    match entries.iter_mut().find(|old| old.key == new.key) {
        Some(old) if is_whole && !old.node.is_list() => old.node = new.node.clone(),
        Some(old) => merge(&mut old.node, &new.node, in_model)?,
        None => entries.push(new.clone()),
    }
    Ok(())
}
