//! The functions that count or take elements by their position.

use unicode_segmentation::UnicodeSegmentation;

use super::{any_of, as_list, of_list, verdict};
use crate::{Form, Primitive, Shape, Type, Value};

/// `None` unless it is one known whole number.
fn whole_number(value: &Value) -> Option<i64> {
    value.shape.number().filter(|number| number.fract() == 0.0).map(|number| number as i64)
}

pub fn length(value: &Value) -> Value {
    let some = || Value::from(Shape::AnyOf(Primitive::Number));
    let length = value.mapped(|shape| match shape {
        Shape::Text(text) => Value::number(text.graphemes(true).count() as f64),
        Shape::Collection(all) => all.len().map_or_else(some, |len| Value::number(len as f64)),
        Shape::Word(_) | Shape::Instance(_) => some(),
        Shape::Any | Shape::AnyOf(Primitive::Text) => some().failing_if(true),
        _ => Value::error(),
    });
    let length = verdict(length);
    match length.shape {
        // The type of an unknown tuple or object tells its length, and so may what made a list.
        Shape::Number(_) if value.cause.is_unknown() => length.without_claim(),
        Shape::Number(_) => length,
        _ => length.unknown_for(&value.cause_of_keys()),
    }
}

pub fn element(list: &Value, index: &Value) -> Value {
    let index = index.converted(&Type::NUMBER);
    let element = list.part(|shape| match (shape, whole_number(&index)) {
        _ if index.is_error() => Value::error(),
        (Shape::Collection(all), _) if !matches!(all.form, Form::Tuple | Form::List) => {
            Value::error()
        }
        (Shape::Collection(all), Some(at)) if let Some(len) = all.len() => {
            let at = at.checked_rem_euclid(len as i64);
            at.map_or_else(Value::error, |at| all.values[at as usize].clone())
        }
        (Shape::Collection(all), _) => {
            Value::chosen(all.parts().cloned(), &index.cause).failing_if(true)
        }
        (Shape::Any, _) => Value::free().failing_if(true),
        _ => Value::error(),
    });
    element.unknown_for(&list.cause.and(&index.cause))
}

pub fn one(list: &Value) -> Value {
    let only = list.part(|shape| match shape {
        Shape::Collection(all) if !all.form.has_keys() => match (all.len(), &*all.values) {
            (Some(_), []) => Value { type_is_unsure: all.form != Form::Tuple, ..Value::null() },
            (Some(_), [only]) => only.clone(),
            (Some(_), _) => Value::error(),
            (None, _) => Value::either([any_of(all), Value::null()]).failing_if(true),
        },
        Shape::Any => Value::free().failing_if(true),
        _ => Value::error(),
    });
    only.unknown_for(&list.cause_of_keys())
}

pub fn reverse(list: &Value) -> Value {
    of_list(list, |all| {
        let form = if all.form == Form::Tuple { Form::Tuple } else { Form::List };
        match all.len() {
            Some(_) => Value::sequence(form, all.values.iter().rev().cloned().collect(), None),
            None => Value::many(form, any_of(all)),
        }
    })
}

pub fn slice(list: &Value, start: &Value, end: &Value) -> Value {
    let part = of_list(list, |all| match (all.len(), whole_number(start).zip(whole_number(end))) {
        _ if all.form == Form::Set => Value::error(),
        (Some(_), Some((start, end))) => (all.values.get(start as usize..end as usize))
            .map_or_else(Value::error, |part| Value::sequence(all.form, part.to_vec(), None)),
        _ => Value::many(all.form, any_of(all)).failing_if(true),
    });
    part.unknown_for(&start.cause.and(&end.cause))
}

pub fn chunklist(list: &Value, size: &Value) -> Value {
    let list_of = |values: Vec<Value>| Value::sequence(Form::List, values, None);
    let chunks = of_list(&as_list(list, Type::Any), |all| match (all.len(), whole_number(size)) {
        (_, Some(..0)) => Value::error(),
        (Some(len), Some(size)) => {
            let size = if size == 0 { len.max(1) } else { size as usize };
            list_of(all.values.chunks(size).map(|chunk| list_of(chunk.to_vec())).collect())
        }
        _ => Value::many(Form::List, Value::many(Form::List, any_of(all))).failing_if(true),
    });
    chunks.unknown_for(&size.cause)
}
