//! The functions that keep or order elements by their value.

use std::collections::HashSet;

use super::{any_of, as_list, of_list};
use crate::functions::{lacking, strict};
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
                _ if list.is_literal_but_for_types() => {
                    Value::many(Form::List, any).without_claim()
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
            _ if list.shape.size() > strict::MAX_ARGUMENT_SIZE => return lacking(),
            _ => {
                let mut seen = HashSet::new();
                values.retain(|one| seen.insert(strict::encoded(one)));
            }
        }
        Value::sequence(Form::List, values, None)
    });
    if name == "sort" { selected } else { selected.unknown_for(&list.cause_within()) }
}
