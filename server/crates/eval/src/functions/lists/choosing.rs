//! The functions that give the first of their arguments that is present.

use crate::convert::{common_type, may_have_no_common_type};
use crate::{Form, Shape, UnknownCause, Value};

/// The first of `values` that is present. Those after an unknown one do not make it known.
fn first_present(values: &[Value], is_present: impl Fn(&Shape) -> Option<bool>) -> Value {
    let (mut outcomes, mut cause) = (Vec::new(), UnknownCause::default());
    for value in values {
        let presence = value.agreed(&is_present);
        let present = value.mapped(|shape| match is_present(shape) {
            Some(false) => Value::error(),
            _ => Value { type_is_unsure: value.type_is_unsure, ..shape.clone().into() },
        });
        if presence != Some(false) {
            let present = present.settled();
            outcomes.push(if cause.is_not_known_to_us() { present.unclaimed() } else { present });
        }
        if presence == Some(true) {
            return Value::either(outcomes).unknown_for(&cause);
        }
        cause.add(&value.cause);
    }
    Value::either(outcomes).unknown_for(&cause).failing_if(true)
}

pub fn coalesce(values: &[Value]) -> Value {
    let Some(common) = common_type(values) else { return Value::error() };
    let values: Vec<Value> = values.iter().map(|value| value.converted(&common)).collect();
    let first = first_present(&values, |shape| match shape {
        Shape::Any | Shape::AnyOf(_) => None,
        Shape::Text(text) => Some(!text.is_empty()),
        shape => Some(!matches!(shape, Shape::Null)),
    });
    // A later collection with an unknown part of no type may not fit the one that is chosen.
    let has_unknown = |value: &Value| value.cause_within().is_unknown();
    let may_clash = common.form().is_some() && common.is_open() && values.iter().any(has_unknown);
    let may_clash = may_clash || may_have_no_common_type(&values, &common);
    if may_clash && !has_unknown(&first) { first.in_doubt() } else { first }
}

pub fn coalescelist(lists: &[Value]) -> Value {
    let may_be_list = |shape: &Shape| match shape {
        Shape::Collection(all) => matches!(all.form, Form::Tuple | Form::List),
        shape => matches!(shape, Shape::Any | Shape::Null),
    };
    let is_refused =
        |list: &Value| list.is_bare_null() || !list.shape.alternatives().iter().any(may_be_list);
    if lists.iter().any(is_refused) {
        return Value::error().unknown_for(&lists.iter().map(|list| list.cause.clone()).collect());
    }
    let first = first_present(lists, |shape| match shape {
        Shape::Null => Some(false),
        shape => Some(!shape.collection()?.is_empty()?),
    });
    // A null is passed over only if it has the type of a list, which we do not keep.
    first.failing_if(lists.iter().any(|list| list.is_null() == Some(true)))
}
