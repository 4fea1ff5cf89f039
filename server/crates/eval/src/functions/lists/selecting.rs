//! The functions that keep or order elements by their value.

use super::{any_of, as_list, of_list};
use crate::functions::{MAX_ELEMENTS, lacking};
use crate::operators::are_equal;
use crate::{Form, Primitive, Shape, Type, Value};

/// `compact`, `distinct` or `sort`, which give some of the elements in some order.
pub fn selection(name: &str, list: &Value) -> Value {
    let list = as_list(list, if name == "distinct" { Type::Any } else { Type::TEXT });
    let selected = of_list(&list, |all| {
        let mut values = all.values.to_vec();
        if all.len().is_none() || !values.iter().all(Value::is_literal) {
            let any = any_of(all);
            // A list keeps its length when it is sorted, even while its elements are unknown.
            let unsorted = Value::from(Shape::AnyOf(Primitive::Text)).unknown_for(&any.cause);
            return match (name, all.len()) {
                ("sort", Some(len)) => {
                    Value::sequence(Form::List, vec![unsorted.computed_from(&[any]); len], None)
                }
                _ => Value::many(Form::List, any),
            };
        }
        match name {
            "compact" => values.retain(|one| one.shape.text().is_some_and(|text| !text.is_empty())),
            "sort" if values.iter().any(|one| one.is_null() == Some(true)) => {
                return Value::error();
            }
            "sort" => values.sort_by_key(|one| one.shape.text()),
            _ if values.len() > MAX_ELEMENTS => return lacking(),
            _ => {
                for value in std::mem::take(&mut values) {
                    let answers = Vec::from_iter(values.iter().map(|old| are_equal(old, &value)));
                    if answers.contains(&None) {
                        return Value::many(Form::List, any_of(all)).without_claim();
                    }
                    values.extend((!answers.contains(&Some(true))).then_some(value));
                }
            }
        }
        Value::sequence(Form::List, values, None)
    });
    if name == "sort" { selected } else { selected.unknown_for(&list.cause_within()) }
}
