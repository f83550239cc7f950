//! A JSON Schema for editors, made from the grammar that models are checked against.

use serde_json::{Map, Value, json};

use super::grammar::{BY_TYPE, COLUMN, MODEL, ROUTING, RULE, Section, Shape};
use crate::random::Family;

pub fn schema() -> Value {
    let mut schema =
        json!({ "$schema": "http://json-schema.org/draft-07/schema#", "title": "flowsim model" });
    let rules = json!({ "type": "array", "items": table(&RULE) });
    let one_need = json!({ "anyOf": [{ "type": "string" }, { "type": "object" }] });
    schema["definitions"] = json!({
        "fixed": { "type": ["number", "string", "boolean"] },
        "value": { "anyOf": [reference("fixed"), reference("distribution"), table(&BY_TYPE)] },
        "distribution": { "anyOf": Family::all().map(distribution).collect::<Vec<_>>() },
        "column": table(&COLUMN),
        "routing": { "anyOf": [{ "type": "string" }, table(&ROUTING), rules] },
        "needs": { "anyOf": [one_need, { "type": "array", "items": one_need }] },
    });
    for (key, value) in table(&MODEL).as_object().into_iter().flatten() {
        schema[key] = value.clone();
    }
    schema
}

fn reference(name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

fn object(properties: Map<String, Value>, required: Vec<&str>) -> Value {
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

fn table(section: &Section) -> Value {
    // Draft 7 ignores whatever stands beside a reference, so the description goes round it.
    let properties = section.keys().map(|key| {
        (key.name.to_owned(), json!({ "description": key.about, "allOf": [shape(&key.shape)] }))
    });
    object(
        properties.collect(),
        section.keys().filter(|key| key.is_required).map(|key| key.name).collect(),
    )
}

fn shape(of: &Shape) -> Value {
    match of {
        Shape::Text => json!({ "type": "string" }),
        Shape::Flag => json!({ "type": "boolean" }),
        Shape::Word(words) => json!({ "enum": words }),
        Shape::Fixed => reference("fixed"),
        Shape::Value => reference("value"),
        Shape::Distribution => reference("distribution"),
        Shape::Routing => reference("routing"),
        Shape::Needs => reference("needs"),
        Shape::Table(section) if section.name == COLUMN.name => reference("column"),
        Shape::Table(section) => table(section),
        Shape::List(item) => json!({ "type": "array", "items": shape(item) }),
        Shape::Map(entry) => json!({ "type": "object", "additionalProperties": shape(entry) }),
        Shape::Either(shapes) => json!({ "anyOf": shapes.iter().map(shape).collect::<Vec<_>>() }),
        Shape::Any => json!({}),
    }
}

fn distribution(family: Family) -> Value {
    let numbers = family
        .parameters()
        .iter()
        .flat_map(|parameter| [parameter.name].into_iter().chain(parameter.alias))
        .chain(["shift"]);
    let list = shape(&Shape::Either(&[Shape::List(&Shape::Fixed), Shape::Table(&COLUMN)]));
    let mut properties: Map<_, _> = [
        ("kind".to_owned(), json!({ "enum": family.spellings() })),
        ("key".to_owned(), shape(&Shape::Text)),
    ]
    .into_iter()
    .collect();
    properties.extend(family.keys().map(|key| {
        (key.to_owned(), if key == "negative" { shape(&Shape::Flag) } else { list.clone() })
    }));
    properties.extend(numbers.map(|key| (key.to_owned(), reference("value"))));
    let required = family
        .parameters()
        .iter()
        .filter(|parameter| parameter.default.is_none() && parameter.alias.is_none());
    object(properties, required.map(|parameter| parameter.name).chain(["kind"]).collect())
}
