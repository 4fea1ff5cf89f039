//! What a changed or unknown argument does to its resource. `check`, `impact` and `explain --plan` all
//! ask here, so they cannot disagree.
//!
//! ```hcl
//! ami                         = data.aws_ami.a.id              # forces replacement
//! user_data                   = data.aws_ssm_parameter.a.value # is updated in place,
//! user_data_replace_on_change = true                           # unless this switch is on
//! ```

mod harm;
mod ignore_changes;
mod known_change;
mod spelling;

use hcl_deps_eval::{Difference, Event, LostAttribute, Shape, UnknownCause, Value};
use hcl_deps_knowledge::{Transition, TypeFacts, Verdict, top_level};

pub use harm::{harm_of_losing, harm_of_type};
pub use ignore_changes::{heeded_part, without_ignored_changes};
pub use known_change::{ArgumentChange, change};

/// Gives another argument of the same instance; `None` if it is not set.
pub type OtherArgument<'a> = &'a mut dyn FnMut(&str) -> Option<Value>;

pub(crate) struct Replacement {
    /// How sure it is, provided that the argument does change.
    pub likelihood: Difference,
    /// It takes a change to an element. A collection that is wholly unknown is only updated.
    pub(crate) needs_element: bool,
}

/// For a value that is unknown, at least in part. `path` is dotted. An `old` that is free stands for whatever was applied.
pub(crate) fn replacement(
    facts: &TypeFacts,
    path: &str,
    [old, new]: [&Value; 2],
    other: OtherArgument,
) -> Replacement {
    let entry = facts.attribute(path);
    let by_whole = if facts.forces_replacement(path) {
        if is_map_of_triggers(facts.type_name, path) {
            fires(old, new)
        } else {
            Difference::Certain
        }
    } else if facts.is_guessed_to_replace(path) {
        new.unknown_part()
    } else if entry.is_some_and(|it| it.is_unanswered)
        && matches!(
            facts.verdict(path, Transition::Change(None)),
            Verdict::Depends | Verdict::Replace
        )
    {
        Difference::Possible
    } else {
        switch(entry.and_then(|it| it.replacement_switch()), other).unwrap_or(Difference::None)
    };
    let needs_element =
        !facts.forces_replacement(path) && entry.is_some_and(|it| it.elements_force_replacement);
    // Documentation, a guess or another major version of the provider proves nothing about this one.
    let limit = Difference::certain_if(facts.basis_of(path).is_measured());
    Replacement {
        likelihood: if needs_element { by_elements(new).max(by_whole) } else { by_whole }
            .min(limit),
        needs_element: needs_element && by_whole == Difference::None,
    }
}

fn by_elements(new: &Value) -> Difference {
    match new.cause.events() {
        [] => new.unknown_part().max(Difference::Possible),
        _ if new.is_surely_unknown() => Difference::None,
        _ => Difference::Possible,
    }
}

/// The attributes that an in-place update makes unknown. Each of `updates` is the path of an
/// argument, how sure it is that the plan updates that, and the event that stands for doing so.
pub fn lost_in_update(
    facts: &TypeFacts,
    updates: &[(&str, Difference, Event)],
    other: OtherArgument,
) -> Vec<LostAttribute> {
    if updates.is_empty() {
        return Vec::new();
    }
    let lost = facts.lost_in_updates().filter_map(|(name, entry)| {
        let causes = updates.iter().filter(|(path, ..)| entry.is_unknown_after(top_level(path)));
        let likelihood = causes.clone().map(|&(_, difference, _)| difference).max()?;
        let likelihood = likelihood.min(switch(entry.update_switch(), other).unwrap_or(likelihood));
        (likelihood != Difference::None).then(|| LostAttribute {
            name: name.into(),
            cause: causes.map(|&(.., event)| UnknownCause::new(Some(event), None)).collect(),
            is_certain: likelihood == Difference::Certain,
        })
    });
    lost.collect()
}

/// How sure it is that a boolean argument such as `publish` is true.
fn switch(name: Option<&str>, other: OtherArgument) -> Option<Difference> {
    let truth = |shape: &Shape| if let Shape::Null = shape { Some(false) } else { shape.truth() };
    Some(match other(name?).map_or(Some(false), |value| value.agreed(truth)) {
        Some(false) => Difference::None,
        known => Difference::certain_if(known.is_some()),
    })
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
    let (old, mut new) = (old.fields(), new.fields());
    let is_null = |one: &Value| one.is_null() == Some(true) && one.cause.events().is_empty();
    new.retain(|(key, one)| !is_null(one) || old.iter().any(|(other, _)| other == key));
    Value::object(new).difference_from(&Value::object(old))
}
