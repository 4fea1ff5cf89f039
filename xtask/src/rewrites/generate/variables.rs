//! The `variable` blocks of all modules, and the values that the root's are given.

use serde_json::{Value, json};

use super::hcl::{Block, Module};
use super::shape::{Change, Creator, Passing, Secret, Shape};
use crate::differential::Dice;
use crate::rewrites::case::Variables;

pub struct Values {
    pub initial: Variables,
    pub changed: Variables,
    pub renamed: Option<Variables>,
}

pub fn values(dice: &Dice, shape: &Shape, root: &Module) -> Values {
    let [new_first, first, second, extra] = shape.names.pool();
    let rest = Vec::from_iter(dice.chance(40).then_some(second));
    let is_inline = shape.creator == Creator::ResourceOrScript && dice.chance(50);
    let used = root.variables();
    let with = |first: &str, more: &[&str], revision: &str| {
        let all = [
            (shape.names.variable(), shape.names.value(&[&[first], &rest[..], more].concat())),
            ("watched", json!([first])),
            ("revision", json!(revision)),
            ("secret", json!("hidden")),
            ("enabled", json!(true)),
            ("create", json!(false)),
            ("inline", json!(is_inline)),
        ];
        let all = all.into_iter().map(|(name, value)| (name.to_owned(), value));
        all.filter(|(name, _)| used.contains(name)).collect()
    };
    Values {
        initial: with(first, &[], "1"),
        changed: match shape.change {
            Change::SiblingInput => with(first, &[], "2"),
            Change::OneMoreName => with(first, &[extra], "1"),
        },
        renamed: (shape.passing != Passing::Literal).then(|| with(new_first, &[], "1")),
    }
}

/// A name means the same in every module, so it alone decides the type.
pub fn declare(shape: &Shape, name: &str) -> Block {
    let constraint = match name {
        "names" => shape.names.constraint(),
        "watched" => "set(string)",
        "enabled" | "create" | "inline" => "bool",
        "network" | "subject" | "wait_for" => "any",
        _ => "string",
    };
    let is_clue = matches!(name, "network_name" | "record_path");
    let is_sensitive = name == "secret" || (is_clue && shape.secret == Secret::LookupInput);
    Block::new("variable", &[name]).set("type", constraint).set_if(
        is_sensitive,
        "sensitive",
        "true",
    )
}

/// Sometimes adds a default. That of a switch may be the opposite of the value in use.
pub fn with_default(dice: &Dice, variable: Block, value: &Value) -> Block {
    let value = if value.is_boolean() && dice.chance(30) { &json!(*value == false) } else { value };
    variable.set_if(dice.chance(40), "default", literal(value))
}

fn literal(value: &Value) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::Array(items) => format!("[{}]", joined(items.iter().map(literal).collect())),
        Value::Object(entries) => {
            let entries = entries.iter().map(|(key, value)| format!("{key} = {}", literal(value)));
            format!("{{ {} }}", joined(entries.collect()))
        }
        plain => plain.to_string(),
    }
}
