//! Applies `ignore_changes`: what it names keeps the value that was applied.

use hcl_deps_config::model::{IgnoredPath, Item};
use hcl_deps_eval::{Form, Instance, Shape, Value};
use hcl_deps_knowledge::{Kind, TypeFacts, top_level};
use hcl_deps_syntax::Name;

/// Both values are objects of a resource's arguments.
pub fn without_ignored_changes(
    item: &Item,
    of_type: &TypeFacts,
    applied: &Value,
    given: &Value,
) -> Value {
    let paths = item.ignored_paths().into_iter().map(|path| ignored_part(of_type, given, path));
    paths.flatten().fold(given.clone(), |value, path| restored(applied, &value, &path))
}

/// The same for one argument of which the applied value is not known. It has a `name`, and lies in
/// nested `blocks`, each with its index. `None` if all of it is ignored.
pub fn heeded_part(
    item: &Item,
    of_type: &TypeFacts,
    blocks: &[(&str, usize)],
    (name, value): (&str, Value),
) -> Option<Value> {
    if item.lifecycle("ignore_changes").is_none() {
        return Some(value);
    }
    let whole = |value| {
        let object = |name: &str, value| Value::object(vec![(name.into(), value)]);
        blocks.iter().rfold(object(name, value), |inner, &(block, index)| {
            object(block, Value::tuple([vec![Value::null(); index], vec![inner]].concat()))
        })
    };
    let heeded = without_ignored_changes(item, of_type, &whole(Value::null()), &whole(value));
    let block = blocks.iter().fold(heeded, |outer, &(block, index)| {
        outer.attribute(block).index(&Value::number(index as f64))
    });
    Some(block.attribute(name)).filter(|part| part.is_null() != Some(true))
}

/// The engines take the last step literally, and say nothing if it does not fit the type:
///
/// ```hcl
/// ignore_changes = [triggers.a] # ignores nothing, since `triggers` is a map
/// ignore_changes = [input["a"]] # ignores all of `input`, unless that is a map
/// ```
fn ignored_part(of_type: &TypeFacts, given: &Value, path: IgnoredPath) -> Option<Vec<Name>> {
    let IgnoredPath { mut steps, ends_in_brackets } = path;
    let is_index = |step: &Name| step.parse::<usize>().is_ok();
    let Some((last, outer)) = steps.split_last() else { return Some(steps) };
    let names = IgnoredPath::dotted(outer);
    let kind_at = |path: &str| Some(of_type.attribute(path)?.kind);
    let is_map = match kind_at(top_level(&names)) {
        Some(Kind::Dynamic) => {
            let value =
                outer.iter().fold(given.clone(), |it, step| it.index(&Value::text(step.clone())));
            let is_map = |shape: &Shape| match shape.collection() {
                Some(all) => (!value.type_is_unsure()).then_some(all.form == Form::Map),
                None => shape.text().map(|_| false),
            };
            value.agreed(is_map)
        }
        _ => (kind_at(&names) == Some(Kind::Map)).then_some(true),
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
