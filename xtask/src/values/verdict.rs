//! Holds our value against a plan's, part by part.

use std::fmt;

use hcl_deps_eval::{Collection, Form, Primitive, Shape, Value};
use serde_json::Value as Json;

use super::Case;
use super::planner::Planned;

/// A value gets the last verdict that any of its parts has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Agrees,
    NotKnownToUs,
    Disagrees,
    /// The engine has no value for the case.
    Refused,
}

pub struct Judged {
    pub case: Case,
    pub verdict: Verdict,
    ours: Value,
    theirs: Option<Planned>,
}

impl Judged {
    pub fn new(case: Case, ours: Value, theirs: Option<Planned>) -> Self {
        let judge = |theirs: &Planned| of_value(&ours, &theirs.known, &theirs.unknown);
        Self { case, verdict: theirs.as_ref().map_or(Verdict::Refused, judge), ours, theirs }
    }
}

impl fmt::Display for Judged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}\n  ours: {}", self.verdict, self.case, self.ours.sketch())?;
        self.theirs.iter().try_for_each(|Planned { known, unknown }| {
            write!(f, "\n  plan: {known}")?;
            if has_unknown(unknown) { write!(f, ", unknown: {unknown}") } else { Ok(()) }
        })
    }
}

pub fn shares(verdicts: &[Verdict]) -> String {
    let count = |wanted| verdicts.iter().filter(|&&one| one == wanted).count();
    let judged = verdicts.len() - count(Verdict::Refused);
    let share = |one| format!("{} ({:.1}%)", count(one), 100.0 * count(one) as f64 / judged as f64);
    format!(
        "of {judged} expressions {} agree, {} are not known to us, {} disagree; {} more were refused",
        share(Verdict::Agrees),
        share(Verdict::NotKnownToUs),
        count(Verdict::Disagrees),
        count(Verdict::Refused),
    )
}

fn has_unknown(unknown: &Json) -> bool {
    match unknown {
        Json::Array(all) => all.iter().any(has_unknown),
        Json::Object(all) => all.values().any(has_unknown),
        single => single == true,
    }
}

fn of_value(ours: &Value, known: &Json, unknown: &Json) -> Verdict {
    let is_whole = |shape: &Shape| match shape {
        Shape::Null | Shape::Bool(_) | Shape::Number(_) | Shape::Text(_) | Shape::Error => true,
        shape => shape.collection().is_some_and(|all| all.len().is_some()),
    };
    match (ours.cause.is_unknown(), unknown == true) {
        (true, true) => Verdict::Agrees,
        (true, false) => Verdict::Disagrees,
        (false, true) if is_whole(&ours.shape) && !ours.cause.is_not_known_to_us() => {
            Verdict::Disagrees
        }
        (false, true) => Verdict::NotKnownToUs,
        (false, false) => {
            let shapes = ours.shape.alternatives();
            let best = shapes.iter().map(|shape| of_shape(ours, shape, known, unknown)).min();
            let is_claimed = shapes.len() == 1 && !ours.cause.is_not_known_to_us();
            let at_best = if is_claimed { Verdict::Agrees } else { Verdict::NotKnownToUs };
            best.unwrap_or(Verdict::Disagrees).max(at_best)
        }
    }
}

/// Even a shape that is not literal must admit the plan's value.
fn of_shape(ours: &Value, shape: &Shape, known: &Json, unknown: &Json) -> Verdict {
    let admitted = |holds| if holds { Verdict::NotKnownToUs } else { Verdict::Disagrees };
    let is_unsure = ours.type_is_unsure();
    match (shape, known) {
        (Shape::Any | Shape::Instance(_), _) | (Shape::AnyOf(_), Json::Null) => admitted(true),
        (Shape::Null, Json::Null) => Verdict::Agrees,
        (Shape::Text(a), Json::String(b)) if a == b => Verdict::Agrees,
        (Shape::Bool(a), Json::Bool(b)) if a == b && !is_unsure => Verdict::Agrees,
        (&Shape::Number(a), Json::Number(b)) if b.as_f64() == Some(a) && !is_unsure => {
            Verdict::Agrees
        }
        (Shape::Bool(a) | Shape::Presumed(a), Json::Bool(b)) => admitted(a == b),
        (&Shape::Number(a), Json::Number(b)) => admitted(b.as_f64() == Some(a)),
        (Shape::Word(start), Json::String(text)) => {
            admitted(!text.is_empty() && text.starts_with(start.as_deref().unwrap_or("")))
        }
        (Shape::AnyOf(Primitive::Text), Json::String(_))
        | (Shape::AnyOf(Primitive::Number), Json::Number(_))
        | (Shape::AnyOf(Primitive::Bool), Json::Bool(_)) => admitted(true),
        (Shape::Collection(all), _) => of_collection(ours, all, known, unknown),
        (_, Json::String(text)) if is_unsure => {
            admitted(shape.text().is_none_or(|own| own == text))
        }
        _ => Verdict::Disagrees,
    }
}

fn of_collection(ours: &Value, all: &Collection, known: &Json, unknown: &Json) -> Verdict {
    let part = |part: &Value, known: &Json, unknown: &Json| {
        of_value(&ours.owning(part.clone()), known, unknown)
    };
    let (count, verdicts): (usize, Vec<Verdict>) = match known {
        Json::Object(fields) if all.form.has_keys() => {
            // An unknown field is left out of the known value.
            let is_there = |key: &str| fields.contains_key(key) || unknown[key] == true;
            let field = |(key, value): (&str, &Value)| match is_there(key) {
                true => part(value, &known[key], &unknown[key]),
                false if all.rest.is_some() => Verdict::NotKnownToUs,
                false => Verdict::Disagrees,
            };
            let unknown_keys = unknown.as_object().into_iter().flat_map(|all| all.keys());
            let count =
                fields.len() + unknown_keys.filter(|&key| !fields.contains_key(key)).count();
            (count, all.fields().map(|(key, value)| field((key, value))).collect())
        }
        Json::Array(elements) if !all.form.has_keys() => {
            let at = |index: usize, value: &Value| match elements.get(index) {
                Some(element) => part(value, element, &unknown[index]),
                None => Verdict::Disagrees,
            };
            // An open set has no order.
            let element = |(index, value)| match all.form == Form::Set && all.rest.is_some() {
                true => (0..elements.len()).map(|any| at(any, value)).min(),
                false => Some(at(index, value)),
            };
            let verdicts = all.values.iter().enumerate().map(element);
            (elements.len(), verdicts.map(|one| one.unwrap_or(Verdict::Disagrees)).collect())
        }
        _ => return Verdict::Disagrees,
    };
    let may_have_more = all.rest.as_ref().is_some_and(|rest| !rest.is_error());
    let of_length = match all.len() {
        _ if count > all.values.len() && !may_have_more => Verdict::Disagrees,
        None if all.form != Form::Set || may_have_more => Verdict::NotKnownToUs,
        _ => Verdict::Agrees,
    };
    verdicts.into_iter().fold(of_length, Verdict::max)
}
