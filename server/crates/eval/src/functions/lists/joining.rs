//! The functions that make one list out of several.

use super::{as_list, of_list};
use crate::convert::common_type;
use crate::functions::{MAX_ELEMENTS, lacking, strict};
use crate::{Form, Primitive, Shape, Type, UnknownCause, Value};

/// The elements that are certain, then what any further one may be.
#[derive(Default)]
struct Growing {
    certain: Vec<Value>,
    further: Vec<Value>,
    is_open: bool,
}

impl Growing {
    fn push(&mut self, element: Value) {
        self.is_open |= self.certain.len() == MAX_ELEMENTS;
        if self.is_open { self.further.push(element) } else { self.certain.push(element) }
    }

    fn into_value(self, form: Form) -> Value {
        let rest = self.is_open.then(|| Value::either(self.further));
        match self.certain.len() {
            MAX_ELEMENTS if self.is_open => {
                Value::many(form, Value::either(self.certain.into_iter().chain(rest)))
                    .without_claim()
            }
            _ => Value::sequence(form, self.certain, rest),
        }
    }
}

pub fn concat(lists: &[Value]) -> Value {
    let (mut all, mut may_fail) = (Growing::default(), false);
    for list in lists {
        let is_list = |shape: &Shape| match shape {
            Shape::Any => None,
            shape => {
                Some(shape.collection().is_some_and(|c| matches!(c.form, Form::Tuple | Form::List)))
            }
        };
        match (list.agreed(is_list), list.shape.collection()) {
            (Some(false), _) => return Value::error().unknown_for(&list.cause),
            (_, Some(own)) => {
                own.values.iter().for_each(|one| all.push(list.owning(one.clone())));
                all.is_open |= own.rest.is_some();
                all.further.extend(own.rest.clone().map(|rest| list.owning(rest)));
            }
            _ if list.is_empty() == Some(true) => {}
            (is_list, None) => {
                may_fail |= is_list.is_none();
                all.is_open = true;
                all.further.push(list.element());
            }
        }
    }
    let mut joined = all.into_value(Form::Tuple);
    // Lists give a list of their common type; one tuple among them gives a tuple.
    let form = |list: &Value| list.agreed(|shape| Some(shape.collection()?.form));
    if lists.iter().all(|list| form(list) == Some(Form::List)) {
        joined = match common_type(lists) {
            Some(Type::Unsure) => as_list(&joined, Type::Unsure),
            Some(common) => joined.converted(&common),
            None => joined,
        };
    }
    joined.type_is_unsure |= lists.iter().any(|list| list.type_is_unsure || form(list).is_none());
    let cause = lists.iter().map(|list| list.cause.clone()).collect();
    let joined = if lists.is_empty() { Value::error() } else { joined.unknown_for(&cause) };
    joined.following(lists.iter().flat_map(Value::followed)).failing_if(may_fail)
}

pub fn flatten(list: &Value) -> Value {
    let checked = of_list(list, |_| Value::null());
    if checked.is_error() {
        return checked;
    }
    let (mut all, mut pending) = (Growing::default(), vec![list.clone()]);
    let (mut cause, mut followed) = (UnknownCause::default(), Vec::new());
    const MAX_VISITS: usize = MAX_ELEMENTS * 8;
    for _ in 0..MAX_VISITS {
        let Some(value) = pending.pop() else {
            let flat = all.into_value(Form::Tuple).unknown_for(&cause);
            return flat.following(followed).failing_if(checked.may_fail);
        };
        let shapes = value.shape.alternatives();
        let inner = |shape: &Shape| shape.collection().is_some_and(|one| !one.form.has_keys());
        if !shapes.iter().any(|shape| inner(shape) || matches!(shape, Shape::Any)) {
            // Without its type, a plan cannot tell that it is no list.
            cause.is_beyond_us |= value.cause.is_unknown() && value.type_is_unsure;
            all.push(value);
            continue;
        }
        if value.shape.breadth() as usize > MAX_VISITS {
            break;
        }
        all.is_open |= value.entries().is_none();
        for shape in shapes {
            match shape.collection().filter(|_| inner(shape)) {
                Some(own) => {
                    let parts = Vec::from_iter(own.parts().map(|part| value.owning(part.clone())));
                    pending.extend(parts.into_iter().rev());
                    cause.add(&value.cause_of_length());
                    followed.extend(value.followed());
                }
                None => all.push(Value { shape: shape.clone(), ..value.clone() }),
            }
        }
        // What is unknown may be a list of any length, or one element.
        cause.is_beyond_us |= value.cause.is_unknown() || value.cause.is_beyond_us;
    }
    lacking()
}

pub fn setproduct(lists: &[Value]) -> Value {
    let is_set = |list: &Value| list.shape.collection().is_some_and(|all| all.form == Form::Set);
    let form = if lists.iter().any(is_set) { Form::Set } else { Form::List };
    let lists: Vec<Value> = lists.iter().map(|list| as_list(list, Type::Any)).collect();
    if lists.iter().any(|list| list.is_error() || list.is_null() == Some(true)) {
        return Value::error();
    }
    let mut rows = Some(vec![Vec::new()]);
    for list in &lists {
        rows = rows.zip(list.entries()).and_then(|(rows, entries)| {
            let column: Vec<Value> = entries.map(|(_, element)| element).collect();
            let longer = |row: &Vec<Value>| {
                Vec::from_iter(column.iter().map(|one| [row, std::slice::from_ref(one)].concat()))
            };
            (rows.len() * column.len() <= MAX_ELEMENTS * 8)
                .then(|| rows.iter().flat_map(longer).collect())
        });
    }
    let product = match rows {
        Some(rows) => Value::sequence(form, rows.into_iter().map(Value::tuple).collect(), None),
        None if lists.iter().any(|one| one.is_empty() == Some(true)) => {
            Value::sequence(form, Vec::new(), None)
        }
        None => {
            let mut open =
                Value::many(form, Value::tuple(lists.iter().map(Value::element).collect()));
            open.cause.is_beyond_us = lists.iter().all(|list| list.entries().is_some());
            open
        }
    };
    let cause = lists.iter().map(|list| list.cause.clone()).collect();
    let product = product.unknown_for(&cause).following(lists.iter().flat_map(Value::followed));
    product.failing_if(lists.iter().any(|list| list.may_fail))
}

/// `format` for each element of the lists among the arguments.
pub fn formatlist(arguments: &[Value]) -> Value {
    let is_list = |one: &Value| {
        one.agreed(|shape| match shape {
            Shape::Any => None,
            shape => Some(shape.collection().is_some_and(|all| !all.form.has_keys())),
        })
    };
    let lists = || arguments.iter().filter(|one| is_list(one) != Some(false));
    let row = |cells: Vec<Value>| strict::call("format", &cells).unwrap_or_else(lacking);
    let lengths: Option<Vec<usize>> = lists().map(|one| one.shape.collection()?.len()).collect();
    let cells = |pick: &dyn Fn(&Value) -> Value| {
        let cell = |one| if is_list(one) == Some(false) { Value::clone(one) } else { pick(one) };
        arguments.iter().map(cell).collect()
    };
    let list = match lengths {
        Some(lengths) if lengths.iter().any(|&len| len != lengths[0]) => Value::error(),
        Some(lengths) if lengths.iter().all(|&len| len <= MAX_ELEMENTS) => {
            let at = |index: usize, list: &Value| {
                let element = list.shape.collection().map(|all| all.values[index].clone());
                list.owning(element.unwrap_or_default())
            };
            let count = lengths.first().copied().unwrap_or(1);
            let (mut rows, mut size) = (Vec::with_capacity(count), 0);
            // At an unknown cell the engines leave the row without moving on in the later lists,
            // so from there on they pair elements that do not belong together.
            let mut is_out_of_step = false;
            for index in 0..count {
                let text = row(cells(&|one| at(index, one)));
                let is_unknown = text.cause.is_unknown();
                rows.push(match is_out_of_step {
                    true => Value::from(Shape::AnyOf(Primitive::Text)).in_doubt(),
                    false => text,
                });
                is_out_of_step |= is_unknown && lengths.len() > 1;
                size += rows[index].shape.size() + arguments.len() as u32;
                if size > strict::MAX_ARGUMENT_SIZE {
                    return lacking();
                }
            }
            match rows.iter().any(Value::is_error) {
                true => Value::error(),
                false => Value::sequence(Form::List, rows, None),
            }
        }
        _ => Value::many(Form::List, row(cells(&Value::element))).failing_if(true),
    };
    let cause = lists().map(Value::cause_of_length).chain([arguments[0].cause.clone()]).collect();
    list.unknown_for(&cause).following(lists().flat_map(Value::followed))
}

/// Unlike the other functions on sets, it keeps unknown elements apart.
pub fn setunion(sets: &[Value]) -> Value {
    let to_set = Type::collection(Form::Set, Type::Any);
    let as_tuple = |set: &Value| {
        of_list(&set.converted(&to_set), |all| {
            Value::sequence(Form::Tuple, all.values.to_vec(), all.rest.clone())
        })
    };
    let tuples = Vec::from_iter(sets.iter().map(as_tuple));
    concat(&tuples).converted(&to_set).failing_if(tuples.iter().any(|one| one.may_fail))
}
