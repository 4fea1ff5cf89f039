//! The functions on strings and paths.

use std::collections::HashSet;

use unicode_segmentation::UnicodeSegmentation;

use super::{Computed, Failure, elements_of, list, text_of, whole_number_of, within_reach};
use crate::value::MAX_TEXT;
use crate::{Primitive, Shape, Value};

pub(super) fn mapped(arguments: &[Value], part: fn(&str) -> &str) -> Computed {
    Ok(Value::text(part(text_of(&arguments[0])?)))
}

pub(super) fn paired(arguments: &[Value], combine: impl Fn(&str, &str) -> Value) -> Computed {
    Ok(combine(text_of(&arguments[0])?, text_of(&arguments[1])?))
}

/// `recase` gets each character after the one before it. The engines turn one character into one,
/// so `ß` does not become `SS`.
pub(super) fn recased<Cased: ExactSizeIterator<Item = char>>(
    arguments: &[Value],
    recase: fn(char, char) -> Cased,
) -> Computed {
    let text = text_of(&arguments[0])?;
    let single = |(before, one)| Some(recase(before, one)).filter(|all| all.len() == 1)?.next();
    let cased: Option<String> =
        " ".chars().chain(text.chars()).zip(text.chars()).map(single).collect();
    cased.map(Value::text).ok_or(Failure::BeyondUs)
}

pub(super) fn title(arguments: &[Value]) -> Computed {
    // Further on, title case is not always upper case.
    within_reach(text_of(&arguments[0])?.chars().all(|one| one < '\u{180}'))?;
    recased(arguments, |before, one| {
        let is_joined = before.is_alphanumeric() || before == '_' || !before.is_ascii();
        let starts_word = before.is_whitespace() || !is_joined;
        (if starts_word { one.to_uppercase().collect() } else { vec![one] }).into_iter()
    })
}

pub(super) fn trim(arguments: &[Value]) -> Computed {
    paired(arguments, |text, cut| {
        let cut: HashSet<char> = cut.chars().collect();
        Value::text(text.trim_matches(|one| cut.contains(&one)))
    })
}

pub(super) fn strrev(arguments: &[Value]) -> Computed {
    Ok(Value::text(text_of(&arguments[0])?.graphemes(true).rev().collect::<String>()))
}

pub(super) fn substr(arguments: &[Value]) -> Computed {
    let characters = text_of(&arguments[0])?.graphemes(true);
    let (offset, length) = (whole_number_of(&arguments[1])?, whole_number_of(&arguments[2])?);
    let start = if offset < 0 { offset + characters.clone().count() as i64 } else { offset };
    // After an offset from the end, a length of 0 takes all the rest, as a negative one does.
    let length = if length < 0 || (length == 0 && offset < 0) { i64::MAX } else { length };
    Ok(Value::text(
        characters.skip(start.max(0) as usize).take(length as usize).collect::<String>(),
    ))
}

pub(super) fn split(arguments: &[Value]) -> Computed {
    let (separator, text) = (text_of(&arguments[0])?, text_of(&arguments[1])?);
    within_reach(text.len() <= MAX_TEXT)?;
    let parts = text.split(separator).filter(|part| !separator.is_empty() || !part.is_empty());
    Ok(list(parts.map(Value::text)))
}

pub(super) fn join(arguments: &[Value]) -> Computed {
    let (separator, mut parts) = (text_of(&arguments[0])?, Vec::new());
    for list in &arguments[1..] {
        for element in elements_of(list)? {
            parts.push(text_of(element)?);
        }
    }
    within_reach(separator.len().saturating_mul(parts.len()) <= MAX_TEXT)?;
    Ok(Value::text(parts.join(separator)))
}

pub(super) fn indent(arguments: &[Value]) -> Computed {
    let (width, text) = (whole_number_of(&arguments[0])?, text_of(&arguments[1])?);
    let width = usize::try_from(width).map_err(|_| Failure::BeyondUs)?;
    within_reach(width.saturating_mul(text.split('\n').count()) <= MAX_TEXT)?;
    Ok(Value::text(text.replace('\n', &format!("\n{}", " ".repeat(width)))))
}

/// With a backslash or a drive, the answer depends on the system that plans.
fn portable_path(path: &Value) -> Result<&str, Failure> {
    let path = text_of(path)?;
    within_reach(!path.contains('\\') && path.as_bytes().get(1) != Some(&b':')).map(|()| path)
}

pub(super) fn basename(arguments: &[Value]) -> Computed {
    let path = portable_path(&arguments[0])?;
    let last = path.rsplit('/').find(|part| !part.is_empty());
    Ok(Value::text(last.unwrap_or(if path.is_empty() { "." } else { "/" })))
}

pub(super) fn dirname(arguments: &[Value]) -> Computed {
    let path = portable_path(&arguments[0])?;
    let (is_absolute, mut kept) = (path.starts_with('/'), Vec::new());
    for part in path.rsplit_once('/').map_or("", |(folder, _)| folder).split('/') {
        match part {
            "" | "." => {}
            ".." if is_absolute || kept.last().is_some_and(|&last| last != "..") => _ = kept.pop(),
            part => kept.push(part),
        }
    }
    let folder = format!("{}{}", if is_absolute { "/" } else { "" }, kept.join("/"));
    Ok(Value::text(if folder.is_empty() { "." } else { &folder }))
}

/// A plan may answer `startswith("a-${unknown}", "a")` from the start that it knows.
pub(super) fn startswith_unknown(text: &Value, wanted: &Value) -> Option<Value> {
    let has_start = |one: &Shape| matches!(one, Shape::Word(Some(_)) | Shape::Text(_));
    let may_be_known = match (&text.shape, &wanted.shape) {
        _ if wanted.cause.is_unknown() => false,
        (Shape::Word(Some(start)), Shape::Text(wanted)) => start.len() >= wanted.len(),
        (_, Shape::Text(wanted)) => {
            wanted.is_empty() || text.shape.alternatives().iter().all(has_start)
        }
        _ => wanted.cause.is_beyond_us,
    };
    may_be_known.then(|| Value::from(Shape::AnyOf(Primitive::Bool)).without_claim())
}
