//! Writes a type's section of a table, in the format that `docs/providers.md` describes.

use crate::creation::Knowledge;
use crate::schema::{Field, Traits, Type};
use crate::survey::Findings;

/// From this depth on, an entry is kept only if it, or one below it, can force replacement.
const SPARSE_DEPTH: usize = 2;

pub fn resource(type_name: &str, schema: &Type, findings: &Findings) -> String {
    let mark = if is_measured(schema, findings) { " measured" } else { "" };
    format!("@resource {type_name}{mark}\n{}", entries(schema, findings))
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
    let Traits { configurable, computed, sensitive, block, .. } = field.traits;
    let verdict = findings.replacement.get(&field.path);
    let forces = verdict == Some(&Ok(true));
    let by_elements = findings.forced_by_elements.contains(&field.path);
    let below = entries(&field.ty, findings);
    if field.depth() >= SPARSE_DEPTH && !forces && !by_elements && below.is_empty() {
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
        (verdict.is_some_and(Result::is_err), '?'),
    ];
    let flags: String = flags.iter().filter(|(set, _)| *set).map(|(_, letter)| letter).collect();
    let words = [
        ("after", volatility.and_then(|it| Some(it.after.as_ref()?.join(",")))),
        ("if", volatility.and_then(|it| it.switch.clone())),
        ("when", findings.forced_with_switch.get(&field.path).cloned()),
    ];
    let words: String =
        words.into_iter().filter_map(|(key, value)| Some(format!(" {key}={}", value?))).collect();
    let indent = "\t".repeat(field.depth());
    Some(format!("{indent}{} {} {flags}{words}\n{below}", field.name(), kind(field)))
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
