//! `jsonencode` and `jsondecode`.

use serde_json::Value as Json;

use super::{Computed, Failure, text_of};
use crate::value::composed;
use crate::{Primitive, Shape, Value};

pub(super) fn encode(arguments: &[Value]) -> Computed {
    Ok(Value::text(encoded(&arguments[0])))
}

/// A plan knows the bracket that the text starts with.
pub(super) fn outline(value: &Value) -> Option<Value> {
    let start = value.agreed(|shape| match shape {
        Shape::Collection(all) => Some(if all.form.has_keys() { "{" } else { "[" }),
        shape => (shape.primitive()? == Primitive::Text).then_some("\""),
    });
    let null = value.is_null().is_none().then(|| Value::text("null"));
    Some(Value::either(null.into_iter().chain([Shape::starting_with(start?).into()])))
}

/// Literals of one type are equal if this text is.
pub fn encoded(literal: &Value) -> String {
    match &literal.shape {
        Shape::Text(text) => quoted(text),
        Shape::Collection(all) if all.form.has_keys() => {
            let fields = all.fields().map(|(key, value)| quoted(key) + ":" + &encoded(value));
            format!("{{{}}}", Vec::from_iter(fields).join(","))
        }
        Shape::Collection(all) => {
            format!("[{}]", Vec::from_iter(all.values.iter().map(encoded)).join(","))
        }
        other => other.text().map_or("null".to_owned(), String::from),
    }
}

/// The engines also escape what is special in HTML and JavaScript.
pub(super) fn quoted(text: &str) -> String {
    let mut quoted = String::new();
    for one in Json::from(text).to_string().chars() {
        match one {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                quoted += &format!("\\u{:04x}", one as u32)
            }
            _ => quoted.push(one),
        }
    }
    quoted
}

pub(super) fn decode(arguments: &[Value]) -> Computed {
    let text = text_of(&arguments[0])?;
    match serde_json::from_str(text) {
        Ok(json) => {
            let mut numerals = text.split(|one: char| !one.is_ascii_digit() && one != '.');
            Ok(decoded(json, numerals.any(|one| one.len() > 16 && one.contains('.'))))
        }
        Err(error) => {
            // The engines take deeper nesting, larger numbers and half a surrogate pair.
            let (message, ours) = (error.to_string(), ["recursion", "range", "surrogate", "hex"]);
            let is_ours = ours.iter().any(|word| message.contains(word));
            Err(if is_ours { Failure::BeyondUs } else { Failure::Error })
        }
    }
}

fn decoded(json: Json, may_be_rounded: bool) -> Value {
    let part = |json| decoded(json, may_be_rounded);
    match json {
        Json::Null => Value::null(),
        Json::Bool(truth) => Value::bool(truth),
        Json::Number(number) => {
            let exact = number.as_f64().filter(|_| !(may_be_rounded && number.is_f64()));
            Value::number(exact.unwrap_or(f64::NAN))
        }
        Json::String(text) => Value::text(text),
        Json::Array(all) => Value::tuple(all.into_iter().map(part).collect()),
        Json::Object(all) => {
            Value::object(all.into_iter().map(|(key, one)| (composed(key), part(one))).collect())
        }
    }
}
