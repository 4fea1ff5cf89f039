//! The values between which an argument is changed, and other spellings of one value.

use rmpv::Value::{Boolean, Integer, String as Text};
use serde_json::Value as Json;

use crate::placeholders::Placeholders;
use crate::schema::{Field, Type};
use crate::settings::PROJECT;
use crate::value::WireValue;

/// Of a longer list of choices, only these many are tried.
const MAX_CHOICES: usize = 24;
const JSON: &str = r#"{"a":"b","c":"d"}"#;

pub struct Samples {
    /// The first is the one that the configuration has.
    pub values: Vec<WireValue>,
    /// The argument takes no others.
    pub are_all: bool,
}

pub fn of(field: &Field, placeholders: &Placeholders, first: &WireValue) -> Samples {
    let offered = placeholders.offered(field);
    let choice = |text: &String| match (first.elements(&field.ty).first(), text.parse::<i64>()) {
        (Some(WireValue::Scalar(Integer(_))), Ok(number)) => WireValue::scalar(number),
        _ => WireValue::scalar(text.as_str()),
    };
    let choices = Vec::from_iter(offered.iter().take(MAX_CHOICES).map(choice));
    let other = |one: &WireValue| choices.get(1).cloned().unwrap_or_else(|| next(one));
    let more = match first {
        WireValue::Scalar(_) if choices.len() > 1 => {
            return Samples { values: choices, are_all: offered.len() <= MAX_CHOICES };
        }
        _ if matches!(field.ty, Type::Dynamic) => Vec::new(),
        WireValue::Scalar(Integer(_)) => vec![next(first), next(&next(first))],
        WireValue::Scalar(_) => vec![next(first)],
        _ if !field.ty.fields().is_empty() || field.traits.block => Vec::new(),
        WireValue::Items(items) => {
            let both = items.iter().cloned().chain(items.iter().map(other)).collect();
            vec![first.map_elements(other), WireValue::Items(both)]
        }
        WireValue::Members(members) => {
            let added = members.iter().map(|(key, one)| (format!("{key}2"), one.clone()));
            let both = members.clone().into_iter().chain(added).collect();
            vec![first.map_elements(other), WireValue::Members(both)]
        }
        WireValue::Null | WireValue::Unknown => Vec::new(),
    };
    let values = std::iter::once(first.clone()).chain(more).collect();
    Samples { values, are_all: matches!(field.ty, Type::Bool) }
}

/// A greater value of the same form, so that an ARN, a range of addresses or JSON stays one.
pub fn next(value: &WireValue) -> WireValue {
    match value {
        WireValue::Scalar(Boolean(flag)) => WireValue::scalar(!flag),
        WireValue::Scalar(Integer(number)) => WireValue::scalar(number.as_i64().unwrap_or(0) + 1),
        WireValue::Scalar(Text(text)) => WireValue::scalar(next_text(text.as_str().unwrap_or(""))),
        _ => value.map_elements(next),
    }
}

fn next_text(text: &str) -> String {
    if let Some(end) = text.rfind('"').filter(|_| is_json(text)) {
        return format!("{}x{}", &text[..end], &text[end..]);
    }
    let mut next = text.to_owned();
    let digit = text.find(|letter| ('1'..'9').contains(&letter));
    if let Some(at) = digit {
        next.replace_range(at..=at, &(text.as_bytes()[at] - b'0' + 1).to_string());
    }
    // Some providers compare only the last segment of a path. Base64 needs four letters.
    let ends_in_name = text.contains('/') && text.ends_with(|it: char| it.is_ascii_lowercase());
    if digit.is_none() || ends_in_name {
        next.push_str("next");
    }
    next
}

fn is_json(text: &str) -> bool {
    text.starts_with(['{', '[']) && serde_json::from_str::<Json>(text).is_ok()
}

/// Each by its name in a table: the text to apply, and another spelling of that.
pub fn spellings(type_name: &str, text: &str) -> Vec<(&'static str, String, String)> {
    let json = if is_json(text) { text } else { JSON };
    let laid_out = serde_json::from_str::<Json>(json).map(|it| format!("{it:#}"));
    let has_capitals = text.contains(|it: char| it.is_ascii_uppercase());
    let (start, end) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let others = [
        ("case", if has_capitals { text.to_lowercase() } else { text.to_uppercase() }),
        ("dot", format!("{text}.")),
        ("link", format!("https://www.googleapis.com/compute/v1/projects/{PROJECT}/a/b/{text}")),
        ("padding", format!("{text}\n")),
        ("spaces", format!("{start} {end}")),
    ];
    // Only Google has such links, and another provider might try to fetch one.
    let others = others.into_iter().filter(|it| it.0 != "link" || type_name.starts_with("google_"));
    // Where JSON is compared as such, those would pass or fail for that reason.
    let others = others.filter(|(_, other)| other != text && !is_json(text));
    let others = others.map(|(name, other)| (name, text.to_owned(), other));
    others.chain([("json", json.to_owned(), laid_out.unwrap_or_default())]).collect()
}

#[cfg(test)]
mod tests {
    use super::next_text;

    #[test]
    fn the_next_text_has_the_same_form() {
        for (text, next) in [
            ("10.0.0.0/16", "20.0.0.0/16"),
            ("arn:aws:iam::123:role/a", "arn:aws:iam::223:role/anext"),
            (r#"[{"name":"a"}]"#, r#"[{"name":"ax"}]"#),
            ("YWJj", "YWJjnext"),
        ] {
            assert_eq!(next_text(text), next);
        }
    }
}
