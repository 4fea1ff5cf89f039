//! Finds out, in few plans, which arguments force replacement when they are unknown.

use crate::experiment::names;
use crate::lab::Lab;
use crate::scenario::{Blank, Setting};
use crate::schema::{Field, Type};

pub struct Answer<'a> {
    pub field: &'a Field,
    /// Whether it forces replacement, or else why that is not known.
    pub verdict: Result<bool, String>,
    /// The provider answered without more being set around the argument.
    pub in_baseline: bool,
    /// The one in which it answered, or else the baseline.
    pub setting: Setting<'a>,
}

/// Clears a group with one experiment if it can. An argument is blamed only when tested alone.
pub fn sift<'a>(lab: &mut Lab<'a, '_>, group: &[&'a Field], blank: Blank) -> Vec<Answer<'a>> {
    match group {
        [] => return Vec::new(),
        [field] => return vec![test_alone(lab, field, blank)],
        _ => {}
    }
    match lab.attempt(&lab.baseline.clone(), group, |it| it.forced_by(blank)) {
        Ok(forced) if forced.is_empty() => {
            let cleared = |&field| Answer {
                field,
                verdict: Ok(false),
                in_baseline: true,
                setting: lab.baseline.clone(),
            };
            group.iter().map(cleared).collect()
        }
        outcome => {
            let forced = outcome.unwrap_or_default();
            let (suspects, rest): (Vec<_>, Vec<_>) =
                group.iter().partition(|field| names(&forced, &field.path));
            let size = if suspects.is_empty() { group.len().div_ceil(2) } else { group.len() };
            let parts = suspects.chunks(1).chain(rest.chunks(size));
            parts.flat_map(|part| sift(lab, part, blank)).collect()
        }
    }
}

fn test_alone<'a>(lab: &mut Lab<'a, '_>, field: &'a Field, blank: Blank) -> Answer<'a> {
    let outcome = lab.persist(&[field], blank);
    let in_baseline = outcome.as_ref().is_ok_and(|(setting, _)| {
        setting.style == lab.baseline.style
            && setting.companions.len() == lab.baseline.companions.len()
    });
    let setting = outcome.as_ref().map_or(&lab.baseline, |(setting, _)| setting).clone();
    let verdict = outcome.map(|(_, forced)| is_to_blame(lab.schema, field, &forced));
    Answer { field, verdict, in_baseline, setting }
}

/// The provider may name an attribute that it derives from `field`. If it names only another
/// argument, the cause is that the experiment left that one out.
fn is_to_blame(schema: &Type, field: &Field, forced: &[String]) -> bool {
    let is_derived = |other: &&Field| !other.traits.configurable && forced.contains(&other.path);
    names(forced, &field.path) || schema.descendants().iter().any(is_derived)
}
