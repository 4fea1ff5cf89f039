//! Applies `ignore_changes`: what it names keeps the value that was applied.

use hcl_deps_config::model::{Expr, Item};
use hcl_deps_eval::{Form, Instance, Shape, Value};
use hcl_deps_knowledge::{Kind, TypeFacts};
use hcl_deps_syntax::{ExprKind, Name, StepKind};

/// Both values are objects of a resource's arguments.
pub(super) fn without_ignored_changes(
    item: &Item,
    of_type: &TypeFacts,
    applied: &Value,
    given: &Value,
) -> Value {
    let Some(ignored) = item.lifecycle("ignore_changes") else { return given.clone() };
    let ExprKind::Tuple(entries) = &ignored.value.kind else { return applied.clone() };
    let paths = entries.iter().filter_map(path_of);
    let paths = paths.filter_map(|path| ignored_part(of_type, given, path));
    paths.fold(given.clone(), |value, path| match path.as_slice() {
        [all] if all == "*" => applied.clone(),
        path => restored(applied, &value, path),
    })
}

struct Path {
    steps: Vec<Name>,
    ends_in_brackets: bool,
}

/// `tags["Name"]` or `disk[0].size`. Older code and JSON quote it.
fn path_of(entry: &Expr) -> Option<Path> {
    match &entry.kind {
        ExprKind::Text(all) if all == "*" => {
            Some(Path { steps: vec![all.clone()], ends_in_brackets: false })
        }
        ExprKind::Text(text) => {
            let parsed = hcl_deps_syntax::parse_expression(entry.at.file, text, 0)?.anchored();
            parsed.as_text().is_none().then(|| path_of(&parsed))?
        }
        ExprKind::Traversal(root, steps) => {
            let ends_in_brackets = steps.last().is_some_and(|step| step.key().is_some());
            let steps = steps.iter().map(|step| match &step.kind {
                StepKind::Attribute(name) => Some(name.clone()),
                StepKind::Index(key) => hcl_deps_eval::constant(key).shape.text(),
                _ => None,
            });
            let steps = std::iter::once(Some(root.clone())).chain(steps).collect::<Option<_>>()?;
            Some(Path { steps, ends_in_brackets })
        }
        _ => None,
    }
}

/// The engines take the last step literally, and say nothing if it does not fit the type:
///
/// ```hcl
/// ignore_changes = [triggers.a] # ignores nothing, since `triggers` is a map
/// ignore_changes = [input["a"]] # ignores all of `input`, unless that is a map
/// ```
fn ignored_part(of_type: &TypeFacts, given: &Value, path: Path) -> Option<Vec<Name>> {
    let Path { mut steps, ends_in_brackets } = path;
    let is_index = |step: &Name| step.parse::<usize>().is_ok();
    let (last, outer) = steps.split_last()?;
    let names = Vec::from_iter(outer.iter().filter(|step| !is_index(step)).map(Name::as_str));
    let kind_at = |path: &str| Some(of_type.attribute(path)?.kind);
    let is_map = match names.first().and_then(|first| kind_at(first)) {
        Some(Kind::Dynamic) => {
            let value =
                outer.iter().fold(given.clone(), |it, step| it.index(&Value::text(step.clone())));
            let is_map = |shape: &Shape| match shape.collection() {
                Some(all) => (!value.type_is_unsure()).then_some(all.form == Form::Map),
                None => shape.text().map(|_| false),
            };
            value.agreed(is_map)
        }
        _ => (kind_at(&names.join(".")) == Some(Kind::Map)).then_some(true),
    };
    match (is_map, ends_in_brackets) {
        (Some(true), false) => return None,
        (Some(false), true) if !is_index(last) => drop(steps.pop()),
        _ => {}
    }
    Some(steps)
}

fn restored(applied: &Value, given: &Value, path: &[Name]) -> Value {
    let Some((step, rest)) = path.split_first() else { return applied.clone() };
    let part_of = |whole: &Value| {
        let all = whole.shape.collection()?;
        let index = || all.values.get(step.parse::<usize>().ok()?);
        Some(whole.owning(if all.form.has_keys() { all.field(step) } else { index() }?.clone()))
    };
    match (&applied.shape, &given.shape) {
        _ if !given.cause.events().is_empty() => given.clone(),
        (Shape::Instance(old), Shape::Instance(new)) => {
            Instance::nested(restored(old.arguments(), new.arguments(), path))
        }
        (_, Shape::Collection(all)) if all.form.has_keys() => {
            let part = match (part_of(applied), part_of(given)) {
                (old, _) if rest.is_empty() => old,
                (None, None) => None,
                (old, new) => {
                    let [old, new] = [old, new].map(|one| one.unwrap_or_else(Value::null));
                    Some(restored(&old, &new, rest))
                }
            };
            let others = all.fields().filter(|(key, _)| *key != step);
            let others = others.map(|(key, one)| (key.clone(), one.clone()));
            let fields = others.chain(part.map(|part| (step.clone(), part))).collect();
            given.owning(Value::keyed(all.form, fields, all.rest.clone()))
        }
        (_, Shape::Collection(all)) => {
            let mut values = all.values.to_vec();
            if let Some(((old, new), index)) =
                part_of(applied).zip(part_of(given)).zip(step.parse::<usize>().ok())
            {
                values[index] = restored(&old, &new, rest);
            }
            given.owning(Value::sequence(all.form, values, all.rest.clone()))
        }
        // A key of a map stays even if the whole map is dropped.
        (Shape::Collection(all), Shape::Null)
            if all.form.has_keys() && part_of(applied).is_some() =>
        {
            restored(applied, &Value::keyed(Form::Map, Vec::new(), None), path)
        }
        _ => given.clone(),
    }
}
