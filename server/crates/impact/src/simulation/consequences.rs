//! What a provider makes of a changed argument: whether it replaces the resource, and which
//! attributes an update leaves unknown.

use hcl_deps_eval::{Difference, Event, LostAttribute, UnknownCause, Value};
use hcl_deps_knowledge::{Kind, TypeFacts, top_level};
use hcl_deps_semantics::evaluation::is_switched_on;

use super::values::fields_of;

/// Some lists of objects may be written as blocks, and the tables do not look inside those.
pub(super) fn forces_replacement(of_type: &TypeFacts, path: &str) -> bool {
    let is_whole = |outer: &&str| of_type.attribute(outer).is_some_and(|it| it.kind != Kind::Block);
    let outer = path.match_indices('.').map(|(end, _)| &path[..end]).find(is_whole);
    of_type.forces_replacement(path)
        || (of_type.attribute(path).is_none()
            && outer.is_some_and(|outer| of_type.forces_replacement(outer)))
}

/// How sure a replacement is, provided that the argument at `path` does change from `old` to `new`.
/// `given` is the object of all arguments.
pub(super) fn replacement_by(
    of_type: &TypeFacts,
    given: &Value,
    path: &str,
    values: [&Value; 2],
) -> Difference {
    // Documentation, or another major version of the provider, proves nothing about this one.
    let limit = Difference::certain_if(of_type.basis_of(path).is_measured());
    replacement_in_table(of_type, given, path, values).min(limit)
}

fn replacement_in_table(
    of_type: &TypeFacts,
    given: &Value,
    path: &str,
    [old, new]: [&Value; 2],
) -> Difference {
    if forces_replacement(of_type, path) {
        let is_trigger = is_map_of_triggers(of_type.type_name, path);
        return if is_trigger { fires(old, new) } else { Difference::Certain };
    }
    if of_type.is_guessed_to_replace(path) {
        return new.unknown_part().min(Difference::Possible);
    }
    let Some(entry) = of_type.attribute(path) else { return Difference::None };
    let by_switch = entry.replacement_switch().map(|switch| switch_in(given, switch));
    let by_elements = entry.elements_force_replacement.then(|| by_elements(new));
    by_switch.max(by_elements).unwrap_or(Difference::None)
}

/// Only an unknown element is measured, but a provider that replaces for one compares the known
/// ones too.
fn by_elements(new: &Value) -> Difference {
    match new.cause.events() {
        [] => new.unknown_part().max(Difference::Possible),
        _ if new.is_surely_unknown() => Difference::None,
        _ => Difference::Possible,
    }
}

/// The attributes that an in-place update makes unknown. Each of `changed` is the path of an
/// argument, with how sure it is that the plan updates that.
pub(super) fn lost_in_update<'c>(
    of_type: &TypeFacts,
    given: &Value,
    changed: impl Iterator<Item = (&'c str, Difference)> + Clone,
    update: Event,
) -> Vec<LostAttribute> {
    let lost = of_type.lost_in_updates().filter_map(|(name, entry)| {
        let causes = changed.clone().filter(|(path, _)| entry.is_unknown_after(top_level(path)));
        let switch = entry.update_switch().map_or(Difference::Certain, |it| switch_in(given, it));
        let likelihood = causes.map(|(_, difference)| difference).max()?.min(switch);
        (likelihood != Difference::None).then(|| LostAttribute {
            name: name.into(),
            cause: UnknownCause::new(Some(update), None),
            is_certain: likelihood == Difference::Certain,
        })
    });
    lost.collect()
}

fn switch_in(given: &Value, switch: &str) -> Difference {
    is_switched_on(given.shape.collection().and_then(|all| all.field(switch)))
}

fn is_map_of_triggers(type_name: &str, path: &str) -> bool {
    (type_name, path) == ("null_resource", "triggers")
        || (type_name.starts_with("random_") && path == "keepers")
}

/// The most that a changed map of triggers does. Its provider looks only at the keys that it had,
/// and at new ones that it can see and that are not null:
///
/// ```hcl
/// keepers = {} # is merely updated when it becomes null, { a = null } or wholly unknown
/// ```
fn fires(old: &Value, new: &Value) -> Difference {
    let is_blank = |one: &Value| one.is_null().filter(|&is_null| is_null).or(one.is_empty());
    if !new.cause.events().is_empty() {
        return match is_blank(old) {
            Some(true) if new.is_surely_unknown() => Difference::None,
            known => Difference::certain_if(known == Some(false)),
        };
    }
    let is_in_sight = |one: &Value| {
        one.is_null() == Some(true) || one.shape.collection().is_some_and(|all| all.len().is_some())
    };
    if !is_in_sight(old) || !is_in_sight(new) {
        return Difference::Certain;
    }
    let (old, mut new) = (fields_of(old), fields_of(new));
    let is_null = |one: &Value| one.is_null() == Some(true) && one.cause.events().is_empty();
    new.retain(|(key, one)| !is_null(one) || old.iter().any(|(other, _)| other == key));
    Value::object(new).difference_from(&Value::object(old))
}
