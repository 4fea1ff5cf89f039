//! All that is measured of one resource type, in the order in which the answers build on each other.

use std::collections::{BTreeMap, BTreeSet};

use crate::creation::Creation;
use crate::known_values::{self, KnownValues};
use crate::lab::Lab;
use crate::plugin::Plugin;
use crate::replacement::{Answer, sift};
use crate::scenario::{Blank, Verdicts, is_argument};
use crate::schema::{Field, Type};
use crate::switches;
use crate::updates::{self, Updates};

/// Levels of nesting are surveyed while the type stays within this many arguments.
const MAX_ARGUMENTS: usize = 600;
/// A schema with more fields takes seconds for each plan, so only its top level is surveyed, and
/// only with unknown values.
const MAX_FIELDS: usize = 5000;

/// Everything is keyed by a field's path.
#[derive(Default)]
pub struct Findings {
    pub replacement: Verdicts,
    pub creation: Creation,
    /// Collections that force replacement only when it is their elements that are unknown.
    pub forced_by_elements: BTreeSet<String>,
    /// Arguments that force replacement only when a switch is on, with that switch.
    pub forced_with_switch: BTreeMap<String, String>,
    pub updates: Updates,
    pub known_values: BTreeMap<String, KnownValues>,
}

pub fn survey<'a>(plugin: &'a mut Plugin, type_name: &'a str, schema: &'a Type) -> Findings {
    let mut lab = Lab::new(plugin, type_name, schema);
    let levels = levels(schema);
    lab.learn_by_validating(&levels.concat());
    match lab.persist(&[], Blank::Whole) {
        Ok((setting, _)) => lab.baseline = setting,
        Err(reason) => {
            let unanswered = |field: &&Field| (field.path.clone(), Err(reason.clone()));
            let replacement = levels.iter().flatten().map(unanswered).collect();
            return Findings { replacement, creation: lab.creation, ..Findings::default() };
        }
    }
    let answers = sift_levels(&mut lab, &levels);
    // The create plans of later experiments have switches on, and so are not typical.
    let creation = std::mem::take(&mut lab.creation);

    let top_level = |wanted: fn(&Answer) -> bool| -> Vec<_> {
        let answers = answers.iter().filter(|answer| answer.field.depth() == 0 && wanted(answer));
        answers.map(|answer| answer.field).collect()
    };
    let harmless = top_level(|answer| answer.in_baseline && answer.verdict == Ok(false));
    // One that may not be unknown can often be updated all the same.
    let updatable = top_level(|answer| answer.verdict != Ok(true));
    let forced_by_elements = forced_by_elements(&mut lab, &answers);
    let switches = switches::usable(&mut lab, &top_level(|answer| answer.in_baseline), &creation);
    let forced_with_switch = switches::forcing(&mut lab, &harmless, &switches);
    // An update shows more when no switch turns it into a replacement.
    let mut gentle = switches;
    gentle.retain(|switch| !forced_with_switch.values().any(|name| *name == switch.path));
    let updates = updates::observe(&mut lab, &updatable, &gentle);
    let known_values = match is_huge(schema) {
        true => BTreeMap::new(),
        false => with_known_values(&mut lab, &answers, &forced_with_switch),
    };
    Findings {
        known_values,
        replacement: lab.verdicts,
        creation,
        forced_by_elements,
        forced_with_switch,
        updates,
    }
}

fn with_known_values<'a>(
    lab: &mut Lab<'a, '_>,
    answers: &[Answer<'a>],
    forced_with_switch: &BTreeMap<String, String>,
) -> BTreeMap<String, KnownValues> {
    lab.forget_crashes();
    let crowd = lab.compatible();
    let cleared = known_values::harmless_nested(lab, answers);
    let observe = |answer: &Answer<'a>| {
        // The table says already which other argument decides.
        let crowd =
            if forced_with_switch.contains_key(&answer.field.path) { &[][..] } else { &crowd };
        (answer.field.path.clone(), known_values::observe(lab, answer, crowd))
    };
    answers.iter().rev().filter(|it| !cleared.contains(&it.field.path)).map(observe).collect()
}

fn sift_levels<'a>(lab: &mut Lab<'a, '_>, levels: &[Vec<&'a Field>]) -> Vec<Answer<'a>> {
    let mut answers = Vec::new();
    // Inner arguments go first, so that blocks can be filled with harmless ones.
    for level in levels.iter().rev() {
        // Apart, so that a create plan shows what is derived from the other arguments.
        let (computed, plain): (Vec<_>, Vec<_>) =
            level.iter().partition(|field| field.traits.computed);
        for group in [plain, computed] {
            for answer in sift(lab, &group, Blank::Whole) {
                lab.verdicts.insert(answer.field.path.clone(), answer.verdict.clone());
                answers.push(answer);
            }
        }
    }
    answers
}

fn forced_by_elements<'a>(lab: &mut Lab<'a, '_>, answers: &[Answer<'a>]) -> BTreeSet<String> {
    let harmless = answers.iter().filter(|answer| answer.verdict == Ok(false));
    let mut collections: Vec<_> = harmless.map(|answer| answer.field).collect();
    // The fields of objects have answers of their own.
    collections.retain(|field| field.ty.is_collection() && field.ty.fields().is_empty());
    collections.retain(|field| !field.traits.block);
    let answers = sift(lab, &collections, Blank::Elements).into_iter();
    answers.filter(|it| it.verdict == Ok(true)).map(|it| it.field.path.clone()).collect()
}

pub fn is_huge(schema: &Type) -> bool {
    schema.descendants().len() > MAX_FIELDS
}

/// The arguments by depth. None in a level holds another, so all can be unknown at once.
pub fn levels(schema: &Type) -> Vec<Vec<&Field>> {
    let mut levels: Vec<Vec<&Field>> = Vec::new();
    let mut next: Vec<_> = schema.fields().iter().collect();
    let limit = if is_huge(schema) { 0 } else { MAX_ARGUMENTS };
    let mut total = 0;
    loop {
        next.retain(|field| is_argument(field));
        total += next.len();
        if next.is_empty() || total > limit && !levels.is_empty() {
            return levels;
        }
        let below = next.iter().flat_map(|field| field.ty.fields()).collect();
        levels.push(std::mem::replace(&mut next, below));
    }
}
