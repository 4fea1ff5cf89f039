//! What a call costs, in the evaluator's units of work. One unit is about one expression.

use super::strict;
use crate::{Shape, Value};

/// Whether it reads one element of a collection, however long that is.
pub(super) fn is_pick(name: &str) -> bool {
    matches!(name, "element" | "length" | "lookup" | "nonsensitive" | "sensitive")
}

pub(super) fn elements(values: &[Value]) -> u32 {
    values.iter().map(|value| value.shape.breadth()).fold(0, u32::saturating_add)
}

pub(crate) fn cost(name: &str, arguments: &[Value], result: &Value) -> u32 {
    let text_size =
        |value: &Value| if let Shape::Text(_) = value.shape { value.shape.size() } else { 0 };
    let texts = || arguments.iter().map(text_size);
    let work = match name {
        _ if is_pick(name) => 0,
        "regex" | "regexall" | "replace" => {
            let length = |value: &Value| value.shape.text().map_or(0, |text| text.len() as u32);
            arguments.iter().take(2).map(length).fold(1, u32::saturating_mul).min(1 << 22) / 16
                + result.shape.size() / 2
        }
        _ if matches!(name, "distinct" | "formatlist" | "toset") || strict::has(name) => {
            let literals = arguments.iter().chain([result]).filter(|one| one.is_literal());
            let size = |one: &Value| one.shape.size().min(strict::MAX_ARGUMENT_SIZE) / 2;
            literals.map(size).fold(0, u32::saturating_add)
        }
        _ => elements(arguments).saturating_add(result.shape.breadth()) / 8,
    };
    texts().fold(work, u32::saturating_add)
}
