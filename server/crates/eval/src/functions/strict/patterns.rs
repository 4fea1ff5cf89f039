//! The functions that take a regular expression. As in the engines, `\d` and `\w` are ASCII only.

use regex_lite::{Captures, Regex, RegexBuilder};

use super::{Computed, Failure, list, require, text_of, within_reach};
use crate::value::MAX_TEXT;
use crate::{Primitive, Shape, Value};

const MAX_PATTERN: usize = 1024;
const MAX_COMPILED_BYTES: usize = 1 << 16;
/// A search may cost the length of the pattern times that of the text, and so may each further one.
const MAX_SEARCH_WORK: usize = 1 << 22;

/// What we cannot compile may be valid to the engines, as `\pL` is, so nothing is an error.
fn compiled(pattern: &str, text: &str) -> Result<Regex, Failure> {
    let read_otherwise = ["\\<", "\\>", "\\u", "\\U", "\\b{", "**", "++", "*+", "?+", "}+", "}{"];
    within_reach(pattern.len() <= MAX_PATTERN)?;
    within_reach(!read_otherwise.iter().any(|part| pattern.contains(part)))?;
    for after in pattern.split("(?").skip(1) {
        let flags = after.split([':', ')', '<', 'P']).next().unwrap_or_default();
        let is_ascii = text.is_ascii() && pattern.is_ascii();
        within_reach(flags.chars().all(|one| "ms".contains(one) || (one == 'i' && is_ascii)))?;
    }
    RegexBuilder::new(pattern).size_limit(MAX_COMPILED_BYTES).build().map_err(|_| Failure::BeyondUs)
}

fn first_matches<'t>(
    regex: &Regex,
    text: &'t str,
    count: usize,
) -> Result<Vec<Captures<'t>>, Failure> {
    let affordable = MAX_SEARCH_WORK / (regex.as_str().len() + 1).saturating_mul(text.len() + 1);
    let found = Vec::from_iter(regex.captures_iter(text).take(count.min(affordable)));
    within_reach(found.len() < affordable).map(|()| found)
}

/// The whole match, a tuple of its groups, or an object of its named groups.
fn arranged(regex: &Regex, group: impl Fn(usize) -> Value) -> Computed {
    let names = Vec::from_iter(regex.capture_names().skip(1).flatten());
    let groups = (1..regex.captures_len()).map(&group);
    require(names.is_empty() || names.len() == groups.len())?;
    Ok(match (groups.len(), names.len()) {
        (0, _) => group(0),
        (_, 0) => Value::tuple(groups.collect()),
        _ => Value::object(names.into_iter().map(Into::into).zip(groups).collect()),
    })
}

fn captured(regex: &Regex, found: &Captures) -> Computed {
    let missing = || Value { type_is_unsure: true, ..Value::null() };
    arranged(regex, |index| found.get(index).map_or_else(missing, |one| Value::text(one.as_str())))
}

/// The pattern alone tells the type of a match.
pub(super) fn outline(pattern: &Value) -> Option<Value> {
    let (pattern, some) = (text_of(pattern).ok()?, || Shape::AnyOf(Primitive::Text).into());
    match pattern.contains('(') {
        true => arranged(&compiled(pattern, "").ok()?, |_| some()).ok(),
        false => Some(some()),
    }
}

/// The engines compile a pattern even while the text is unknown.
pub(super) fn may_be_faulty(pattern: &Value) -> bool {
    text_of(pattern).is_ok_and(|pattern| compiled(pattern, "").is_err())
}

pub(super) fn regex(arguments: &[Value]) -> Computed {
    let (pattern, text) = (text_of(&arguments[0])?, text_of(&arguments[1])?);
    let regex = compiled(pattern, text)?;
    captured(&regex, first_matches(&regex, text, 1)?.first().ok_or(Failure::Error)?)
}

pub(super) fn regexall(arguments: &[Value]) -> Computed {
    let (pattern, text) = (text_of(&arguments[0])?, text_of(&arguments[1])?);
    let regex = compiled(pattern, text)?;
    arranged(&regex, |_| Value::null())?;
    let found = first_matches(&regex, text, usize::MAX)?;
    Ok(list(found.iter().map(|one| captured(&regex, one)).collect::<Result<Vec<_>, _>>()?))
}

/// What it looks for is a pattern if it stands between slashes.
pub(super) fn replace(arguments: &[Value]) -> Computed {
    let (text, old) = (text_of(&arguments[0])?, text_of(&arguments[1])?);
    let new = text_of(&arguments[2])?;
    let Some(pattern) = old.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
        within_reach(text.matches(old).count().saturating_mul(new.len()) <= MAX_TEXT)?;
        return Ok(Value::text(text.replace(old, new)));
    };
    let (mut replaced, mut end) = (String::new(), 0);
    for found in first_matches(&compiled(pattern, text)?, text, usize::MAX)? {
        let whole = found.get(0).ok_or(Failure::BeyondUs)?;
        let longest = new.len() + new.matches('$').count().saturating_mul(whole.len());
        within_reach(replaced.len().saturating_add(longest) <= MAX_TEXT)?;
        replaced += &text[end..whole.start()];
        found.expand(new, &mut replaced);
        end = whole.end();
    }
    Ok(Value::text(replaced + &text[end..]))
}
