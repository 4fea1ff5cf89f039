//! What a provider makes of the applied value of an argument and the one that it is given.
//!
//! ```hcl
//! path = "/"        # was left out: no change, since that is the default
//! size = 200        # was 100: an update, although 50 would replace the disk
//! ```

use hcl_deps_eval::{Difference, Value};
use hcl_deps_knowledge::type_names::provider;
use hcl_deps_knowledge::{Attribute, Kind, Transition, TypeFacts, Verdict, lists};

use super::{OtherArgument, fires, is_map_of_triggers, replacement, spelling, switch};

#[derive(Clone, Copy)]
pub struct ArgumentChange {
    pub difference: Difference,
    /// Never more than the difference.
    pub replacement: Difference,
    /// A table of the version in use, or a setting, says whether it replaces.
    pub is_answered: bool,
}

impl ArgumentChange {
    pub const NONE: Self =
        Self { difference: Difference::None, replacement: Difference::None, is_answered: true };

    /// What a verdict of the table comes to, for an argument that differs this surely.
    pub fn of(facts: &TypeFacts, path: &str, verdict: Verdict, difference: Difference) -> Self {
        let basis = facts.basis_of(path);
        let replacement = match verdict {
            // Documentation or another major version of the provider proves nothing about this one.
            Verdict::Replace => Difference::certain_if(basis.is_measured()),
            Verdict::Depends => Difference::Possible,
            Verdict::NoAnswer | Verdict::NoChange | Verdict::Update => Difference::None,
        };
        let is_sure = verdict != Verdict::NoChange;
        Self {
            difference: difference.min(Difference::certain_if(is_sure)),
            replacement: replacement.min(difference),
            is_answered: verdict != Verdict::NoAnswer && basis.answers_for_this_version(),
        }
    }
}

/// `path` is dotted, and names no block.
pub fn change(
    facts: &TypeFacts,
    path: &str,
    [old, new]: [&Value; 2],
    other: OtherArgument,
) -> ArgumentChange {
    let entry = facts.attribute(path);
    let default = entry.and_then(Attribute::default).map(Value::text);
    let [old, new] =
        [old, new].map(|it| default.as_ref().filter(|_| it.is_null() == Some(true)).unwrap_or(it));
    let difference = match entry.map(|it| it.kind) {
        _ if entry.is_some_and(|it| it.write_only) => Difference::None,
        Some(Kind::Dynamic) => new.difference_with_type_from(old),
        Some(Kind::Set) => new.difference_as_set_from(old),
        _ => new.difference_from(old),
    };
    if difference == Difference::None {
        return ArgumentChange::NONE;
    }
    if new.unknown_part() != Difference::None {
        let replacement = difference.min(replacement(facts, path, [old, new], other).likelihood);
        let is_answered = facts.basis_of(path).answers_for_this_version()
            && !entry.is_some_and(|it| it.is_unanswered);
        return ArgumentChange { difference, replacement, is_answered };
    }
    let verdict = verdict(facts, path, [old, new]);
    let limit = match (old.is_null(), new.is_null()) {
        (Some(true), _) => limit_for_absence(facts, path, new, verdict),
        (_, Some(true)) => limit_for_absence(facts, path, old, verdict),
        _ => spelling::limit(facts, path, [old, new]),
    };
    let mut change = ArgumentChange::of(facts, path, verdict, difference.min(limit));
    if is_map_of_triggers(facts.type_name, path) {
        change.replacement = change.replacement.min(fires(old, new));
    } else if let Some(is_on) = switch(entry.and_then(Attribute::replacement_switch), other) {
        change.replacement =
            ArgumentChange::of(facts, path, Verdict::Replace, change.difference.min(is_on))
                .replacement;
    }
    change
}

fn verdict(facts: &TypeFacts, path: &str, [old, new]: [&Value; 2]) -> Verdict {
    let texts = old.shape.text().zip(new.shape.text());
    let between = Transition::Change(texts.as_ref().map(|(old, new)| [&**old, &**new]));
    let as_if = |transition| {
        // Most providers take an empty value for none, but not all do.
        let [a, b] = [between, transition].map(|it| facts.verdict(path, it));
        let may_replace = |it| matches!(it, Verdict::Depends | Verdict::Replace);
        if a != b && (may_replace(a) || may_replace(b)) { Verdict::Depends } else { a }
    };
    let is_empty =
        |it: &Value| is_zero(it) && it.truth().is_none() && !is_open_about_defaults(facts);
    match (old.is_null(), new.is_null()) {
        (Some(true), _) => facts.verdict(path, Transition::Add),
        (_, Some(true)) => facts.verdict(path, Transition::Drop),
        _ if is_empty(old) => as_if(Transition::Add),
        _ if is_empty(new) => as_if(Transition::Drop),
        _ => facts.verdict(path, between),
    }
}

/// How sure it is that `value` differs from what the state holds, or will, for no value at all.
fn limit_for_absence(facts: &TypeFacts, path: &str, value: &Value, verdict: Verdict) -> Difference {
    // The defaults of harmless nested arguments are not measured.
    let is_measured = facts.knows_values() && (!path.contains('.') || verdict != Verdict::Update);
    match facts.attribute(path) {
        Some(entry) if entry.computed => match verdict {
            Verdict::NoChange if !path.contains('.') => Difference::None,
            _ => Difference::Possible,
        },
        _ if is_open_about_defaults(facts) => Difference::Certain,
        Some(_) if value.shape.collection().is_some() && is_zero(value) => Difference::None,
        Some(_) if is_measured => Difference::certain_if(!may_be_zero(value)),
        _ => Difference::certain_if(value.shape.collection().is_some() && !may_be_zero(value)),
    }
}

fn is_open_about_defaults(facts: &TypeFacts) -> bool {
    lists::OPEN_ABOUT_DEFAULTS.contains(&provider(facts.type_name))
}

/// Whether a state holds such a value or none is decided when the object is read.
fn is_zero(value: &Value) -> bool {
    value.is_empty() == Some(true)
        || value.shape.text().is_some_and(|it| matches!(&*it, "" | "0" | "false"))
}

fn may_be_zero(value: &Value) -> bool {
    let differs = |text: &str| value.difference_from(&Value::text(text)) == Difference::Certain;
    match value.shape.collection() {
        Some(_) => value.is_empty() != Some(false),
        None => !["", "0", "false"].into_iter().all(differs),
    }
}
