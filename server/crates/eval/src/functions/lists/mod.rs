//! The functions that build, search or take apart lists, and what they share.

mod choosing;
mod joining;
mod parts;
mod searching;
mod selecting;

use crate::{Collection, Form, Shape, Type, Value};
pub(super) use choosing::{coalesce, coalescelist};
pub(super) use joining::{concat, flatten, formatlist, setproduct, setunion};
pub(super) use parts::{chunklist, element, length, one, reverse, slice};
pub(super) use searching::{any_is, contains, index};
pub(super) use selecting::selection;

/// Applies `derive` to each alternative of a tuple, list or set.
fn of_list(list: &Value, mut derive: impl FnMut(&Collection) -> Value) -> Value {
    let mut result = list.mapped(|shape| match shape {
        Shape::Collection(all) if !all.form.has_keys() => derive(all),
        Shape::Any => {
            let open = Value::many(Form::Tuple, Value::free());
            open.shape.collection().map_or_else(Value::free, &mut derive).failing_if(true)
        }
        _ => Value::error(),
    });
    result.type_is_unsure |= list.type_is_unsure;
    result
}

fn any_of(all: &Collection) -> Value {
    Value::either(all.parts().cloned())
}

fn as_list(list: &Value, element: Type) -> Value {
    list.converted(&Type::collection(Form::List, element))
}

/// For a result that is about a list and holds none of its elements.
fn verdict(result: Value) -> Value {
    Value { provenance: Default::default(), type_is_unsure: false, ..result }
}
