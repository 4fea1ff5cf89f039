//! The functions that look for an element.

use super::{as_list, of_list, verdict};
use crate::operators::equal;
use crate::{Form, Primitive, Shape, Type, UnknownCause, Value};

/// Whether some element passes `test`. One that is known to pass settles it.
fn search(list: &Value, test: impl Fn(&Value) -> Value) -> Value {
    verdict(of_list(list, |all| {
        let answers: Vec<Value> = all.parts().map(|one| test(&list.owning(one.clone()))).collect();
        let certain = answers[..all.values.len()].iter().filter(|one| one.truth() == Some(true));
        if let Some(hit) = certain.min_by_key(|one| one.cause.is_unknown()) {
            return Value::bool(true).unknown_for(&hit.cause);
        }
        let is_decided = answers.iter().all(|one| one.truth() == Some(false));
        let shape = if is_decided { Shape::Bool(false) } else { Shape::AnyOf(Primitive::Bool) };
        let result =
            Value::from(shape).unknown_for(&answers.iter().map(|a| a.cause.clone()).collect());
        let is_hidden = |one: &Value| one.truth().is_none() && one.cause.is_not_known_to_us();
        if answers.iter().any(is_hidden) || list.hides_elements() {
            result.without_claim()
        } else {
            result
        }
    }))
}

pub fn contains(list: &Value, wanted: &Value) -> Value {
    let found = search(list, |element| equal(element, wanted)).unknown_for(&wanted.cause);
    // Some versions of the engines refuse to look for null.
    found.in_doubt_if(wanted.is_null() == Some(true))
}

/// `anytrue` looks for a true element, and `alltrue` fails at a false or null one.
pub fn any_is(wanted: bool, list: &Value) -> Value {
    let says = |truth: Option<bool>| {
        truth.map_or(Shape::AnyOf(Primitive::Bool).into(), |truth| Value::bool(truth == wanted))
    };
    let found = search(&as_list(list, Type::BOOL), |element| {
        let truth =
            element.agreed(|one| matches!(one, Shape::Null).then_some(false).or(one.truth()));
        says(truth).unknown_for(&element.cause)
    });
    let result = found.mapped(|shape| says(shape.truth()));
    // `alltrue` stops at the first unknown element, even if a false one follows.
    let mut elements =
        list.shape.collection().filter(|_| !wanted).map_or(&[][..], |all| &all.values).iter();
    let stop = elements.find(|one| one.cause.is_unknown() || one.truth() != Some(true));
    match stop {
        Some(one) if one.cause.is_unknown() => result.unknown_for(&one.cause),
        Some(one) if one.truth().is_none() && list.cause_within().is_unknown() => {
            result.unknown_for(&UnknownCause::BEYOND_US)
        }
        _ => result,
    }
}

/// The position of the first equal element. An unknown comparison before it hides it.
pub fn index(list: &Value, wanted: &Value) -> Value {
    let position = verdict(of_list(list, |all| {
        let some = Value::from(Shape::AnyOf(Primitive::Number)).failing_if(true);
        let mut cause = UnknownCause::default();
        for (at, element) in all.values.iter().enumerate().filter(|_| all.form != Form::Set) {
            let answer = equal(&list.owning(element.clone()), wanted);
            cause.add(&answer.cause);
            match answer.truth() {
                Some(true) => return Value::number(at as f64).unknown_for(&cause),
                Some(false) => {}
                None => return some.unknown_for(&cause),
            }
        }
        let has_more = all.rest.is_some() && all.form != Form::Set;
        (if has_more { some } else { Value::error() }).unknown_for(&cause)
    }));
    position.unknown_for(&wanted.cause)
}
