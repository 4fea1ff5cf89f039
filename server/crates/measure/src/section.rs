//! Writes a type's section of a table, in the format that `docs/dev/tables.md` describes.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use crate::creation::Knowledge;
use crate::known_values::{KnownValues, Verdict};
use crate::scenario::is_argument;
use crate::schema::{Field, Traits, Type};
use crate::survey::{Findings, is_huge};

/// From this depth on, an entry is kept only if it, or one below it, can force replacement.
const SPARSE_DEPTH: usize = 2;
/// What separates the parts of a line.
const SEPARATORS: &AsciiSet = &CONTROLS.add(b' ').add(b'%').add(b',').add(b'>').add(b'?');

pub fn resource(type_name: &str, schema: &Type, findings: &Findings) -> String {
    let mark = if is_measured(schema, findings) { " measured" } else { "" };
    let known = if is_huge(schema) { "" } else { " known" };
    format!("@resource {type_name}{known}{mark}\n{}", entries(schema, findings))
}

pub fn data_source(type_name: &str, schema: &Type) -> String {
    format!("@data {type_name}\n{}", entries(schema, &Findings::default()))
}

/// Most top-level arguments have an answer. A required one without any was at least updated in place.
fn is_measured(schema: &Type, findings: &Findings) -> bool {
    let verdict = |field: &Field| findings.replacement.get(&field.path);
    let tested = schema.fields().iter().filter(|field| verdict(field).is_some());
    let (answered, open): (Vec<_>, Vec<_>) =
        tested.partition(|it| matches!(verdict(it), Some(Ok(_))));
    let is_minor =
        |field: &Field| !field.traits.required || findings.updates.in_place.contains(&field.path);
    open.len() <= answered.len() && open.into_iter().all(is_minor)
}

fn entries(ty: &Type, findings: &Findings) -> String {
    ty.fields().iter().filter_map(|field| entry(field, findings)).collect()
}

fn entry(field: &Field, findings: &Findings) -> Option<String> {
    let Traits { configurable, computed, sensitive, block, write_only, .. } = field.traits;
    let verdict = findings.replacement.get(&field.path);
    let forces = verdict == Some(&Ok(true));
    let by_elements = findings.forced_by_elements.contains(&field.path);
    let below = entries(&field.ty, findings);
    let known = findings.known_values.get(&field.path);
    let verdicts = known.into_iter().flat_map(|it| [&it.change, &it.add, &it.drop]).flatten();
    let is_harmless = verdicts.clone().all(|it| matches!(it, Verdict::NoChange | Verdict::Update));
    let is_opaque = verdict.is_some()
        && field
            .ty
            .fields()
            .iter()
            .any(|it| is_argument(it) && !findings.replacement.contains_key(&it.path));
    let is_unanswered = verdict.is_some_and(Result::is_err);
    let is_notable = forces || by_elements || write_only || is_opaque || is_unanswered;
    if field.depth() >= SPARSE_DEPTH && !is_notable && is_harmless && below.is_empty() {
        return None;
    }
    let at_creation = match findings.creation.of(&field.path) {
        // Schemas cannot call a block computed, but plans show it.
        Some(seen) if computed || block => seen,
        None if computed => Knowledge::Unknown,
        _ => Knowledge::Known,
    };
    let volatility = findings.updates.volatile.get(&field.path);
    let flags = [
        (configurable, 'a'),
        (computed || at_creation != Knowledge::Known, 'c'),
        (forces, 'r'),
        (by_elements, 'e'),
        (at_creation >= Knowledge::NotNull, 'u'),
        (at_creation == Knowledge::NotNull, 'n'),
        (at_creation == Knowledge::Partly, 'p'),
        (volatility.is_some(), 'v'),
        (sensitive, 's'),
        (write_only, 'w'),
        (is_opaque, 'o'),
        (is_unanswered, '?'),
    ];
    let flags: String = flags.iter().filter(|(set, _)| *set).map(|(_, letter)| letter).collect();
    let words = [
        ("after", volatility.and_then(|it| Some(it.after.as_ref()?.join(",")))),
        ("if", volatility.and_then(|it| it.switch.clone())),
        ("when", findings.forced_with_switch.get(&field.path).cloned()),
    ];
    let expected = match verdict {
        Some(Ok(true)) => Verdict::Replace,
        Some(Err(_)) => Verdict::NoAnswer,
        _ => Verdict::Update,
    };
    let known = known.into_iter().flat_map(|it| known_words(it, &expected, flags.contains('c')));
    let words: String = words
        .into_iter()
        .chain(known)
        .filter_map(|(key, value)| Some(format!(" {key}={}", value?)))
        .collect();
    let indent = "\t".repeat(field.depth());
    Some(format!("{indent}{} {} {flags}{words}\n{below}", field.name(), kind(field)))
}

/// A verdict is left out where it follows from what stands before it.
fn known_words(
    known: &KnownValues,
    expected: &Verdict,
    is_computed: bool,
) -> [(&'static str, Option<String>); 5] {
    let change = known.change.as_ref().unwrap_or(expected);
    let on_drop = if is_computed { &Verdict::NoChange } else { change };
    let unless =
        |own: &Option<Verdict>, expected| own.as_ref().filter(|it| *it != expected).map(word);
    [
        ("change", unless(&known.change, expected)),
        ("add", unless(&known.add, change)),
        ("drop", unless(&known.drop, on_drop)),
        ("default", known.default.as_deref().map(escaped)),
        ("same", (!known.spellings.is_empty()).then(|| known.spellings.join(","))),
    ]
}

fn word(verdict: &Verdict) -> String {
    let pair = |(old, new, replaces): &(String, String, bool)| {
        [escaped(old), escaped(new)].join(if *replaces { ">" } else { "?" })
    };
    match verdict {
        Verdict::NoAnswer => "?".into(),
        Verdict::NoChange => "none".into(),
        Verdict::Update => "update".into(),
        Verdict::Replace => "replace".into(),
        Verdict::Lower => "lower".into(),
        Verdict::Higher => "higher".into(),
        Verdict::Pairs(pairs) => Vec::from_iter(pairs.iter().map(pair)).join(","),
        Verdict::Depends => "depends".into(),
    }
}

fn escaped(value: &str) -> String {
    utf8_percent_encode(value, SEPARATORS).to_string()
}

fn kind(field: &Field) -> &'static str {
    match field.ty {
        _ if field.traits.block => "block",
        Type::String => "string",
        Type::Number => "number",
        Type::Bool => "bool",
        Type::Dynamic => "dynamic",
        Type::List(_) => "list",
        Type::Set(_) => "set",
        Type::Map(_) => "map",
        Type::Object(_) => "object",
    }
}
