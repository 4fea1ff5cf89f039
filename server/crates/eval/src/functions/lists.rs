//! The functions that build, search or take apart lists.

use unicode_segmentation::UnicodeSegmentation;

use super::{MAX_ELEMENTS, lacking, strict};
use crate::convert::common_type;
use crate::operators::{are_equal, equal};
use crate::{Collection, Form, Primitive, Shape, Type, UnknownCause, Value};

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

/// `None` unless it is one known whole number.
fn whole_number(value: &Value) -> Option<i64> {
    value.shape.number().filter(|number| number.fract() == 0.0).map(|number| number as i64)
}

pub(super) fn length(value: &Value) -> Value {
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

pub(super) fn element(list: &Value, index: &Value) -> Value {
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

pub(super) fn one(list: &Value) -> Value {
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

pub(super) fn reverse(list: &Value) -> Value {
    of_list(list, |all| {
        let form = if all.form == Form::Tuple { Form::Tuple } else { Form::List };
        match all.len() {
            Some(_) => Value::sequence(form, all.values.iter().rev().cloned().collect(), None),
            None => Value::many(form, any_of(all)),
        }
    })
}

pub(super) fn slice(list: &Value, start: &Value, end: &Value) -> Value {
    let part = of_list(list, |all| match (all.len(), whole_number(start).zip(whole_number(end))) {
        _ if all.form == Form::Set => Value::error(),
        (Some(_), Some((start, end))) => (all.values.get(start as usize..end as usize))
            .map_or_else(Value::error, |part| Value::sequence(all.form, part.to_vec(), None)),
        _ => Value::many(all.form, any_of(all)).failing_if(true),
    });
    part.unknown_for(&start.cause.and(&end.cause))
}

pub(super) fn chunklist(list: &Value, size: &Value) -> Value {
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

/// `compact`, `distinct` or `sort`, which give some of the elements in some order.
pub(super) fn selection(name: &str, list: &Value) -> Value {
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
            }
            _ => Value::sequence(form, self.certain, rest),
        }
    }
}

pub(super) fn concat(lists: &[Value]) -> Value {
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

pub(super) fn flatten(list: &Value) -> Value {
    let checked = of_list(list, |_| Value::null());
    if checked.is_error() {
        return checked;
    }
    let (mut all, mut pending) = (Growing::default(), vec![list.clone()]);
    let (mut cause, mut followed) = (UnknownCause::default(), Vec::new());
    for _ in 0..MAX_ELEMENTS * 8 {
        let Some(value) = pending.pop() else {
            let flat = all.into_value(Form::Tuple).unknown_for(&cause);
            return flat.following(followed).failing_if(checked.may_fail);
        };
        let shapes = value.shape.alternatives();
        let inner = |shape: &Shape| shape.collection().is_some_and(|one| !one.form.has_keys());
        if !shapes.iter().any(|shape| inner(shape) || matches!(shape, Shape::Any)) {
            all.push(value);
            continue;
        }
        all.is_open |= value.entries().is_none();
        for shape in shapes {
            match shape.collection().filter(|_| inner(shape)) {
                Some(own) => {
                    let parts = Vec::from_iter(own.parts().map(|part| value.owning(part.clone())));
                    pending.extend(parts.into_iter().rev());
                    cause.add(&value.cause_of_keys());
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

pub(super) fn setproduct(lists: &[Value]) -> Value {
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
            (rows.len() * column.len() <= MAX_ELEMENTS)
                .then(|| rows.iter().flat_map(longer).collect())
        });
    }
    let product = match rows {
        Some(rows) => Value::sequence(form, rows.into_iter().map(Value::tuple).collect(), None),
        None if lists.iter().any(|one| one.is_empty() == Some(true)) => {
            Value::sequence(form, Vec::new(), None)
        }
        None => Value::many(form, Value::tuple(lists.iter().map(Value::element).collect())),
    };
    let cause = lists.iter().map(|list| list.cause.clone()).collect();
    let product = product.unknown_for(&cause).following(lists.iter().flat_map(Value::followed));
    product.failing_if(lists.iter().any(|list| list.may_fail))
}

/// `format` for each element of the lists among the arguments.
pub(super) fn formatlist(arguments: &[Value]) -> Value {
    let is_list = |one: &Value| {
        one.agreed(|shape| match shape {
            Shape::Any => None,
            shape => Some(shape.collection().is_some_and(|all| !all.form.has_keys())),
        })
    };
    let lists = || arguments.iter().filter(|one| is_list(one) != Some(false));
    let row = |pick: &dyn Fn(&Value) -> Value| {
        let cell = |one| if is_list(one) == Some(false) { Value::clone(one) } else { pick(one) };
        strict::call("format", &Vec::from_iter(arguments.iter().map(cell))).unwrap_or_else(lacking)
    };
    let lengths: Option<Vec<usize>> = lists().map(|one| Some(one.entries()?.len())).collect();
    let list = match lengths {
        Some(lengths) if lengths.iter().any(|&len| len != lengths[0]) => Value::error(),
        Some(lengths) => {
            let at = |index| {
                row(&|one| {
                    one.entries().and_then(|mut all| all.nth(index)).unzip().1.unwrap_or_default()
                })
            };
            let rows: Vec<Value> = (0..lengths.first().copied().unwrap_or(1)).map(at).collect();
            match rows.iter().any(Value::is_error) {
                true => Value::error(),
                false => Value::sequence(Form::List, rows, None),
            }
        }
        None => Value::many(Form::List, row(&Value::element)).failing_if(true),
    };
    let cause = lists().map(Value::cause_of_keys).chain([arguments[0].cause.clone()]).collect();
    list.unknown_for(&cause).following(lists().flat_map(Value::followed))
}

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

pub(super) fn coalesce(values: &[Value]) -> Value {
    let Some(common) = common_type(values) else { return Value::error() };
    let values: Vec<Value> = values.iter().map(|value| value.converted(&common)).collect();
    first_present(&values, |shape| match shape {
        Shape::Any | Shape::AnyOf(_) => None,
        Shape::Text(text) => Some(!text.is_empty()),
        shape => Some(!matches!(shape, Shape::Null)),
    })
}

pub(super) fn coalescelist(lists: &[Value]) -> Value {
    first_present(lists, |shape| match shape {
        Shape::Null => Some(false),
        shape => Some(!shape.collection()?.is_empty()?),
    })
}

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
        if answers.iter().any(is_hidden) { result.without_claim() } else { result }
    }))
}

pub(super) fn contains(list: &Value, wanted: &Value) -> Value {
    search(list, |element| equal(element, wanted)).unknown_for(&wanted.cause)
}

/// `anytrue` looks for a true element, and `alltrue` fails at a false or null one.
pub(super) fn any_is(wanted: bool, list: &Value) -> Value {
    let says = |truth: Option<bool>| {
        truth.map_or(Shape::AnyOf(Primitive::Bool).into(), |truth| Value::bool(truth == wanted))
    };
    let found = search(&as_list(list, Type::BOOL), |element| {
        let truth =
            element.agreed(|one| matches!(one, Shape::Null).then_some(false).or(one.truth()));
        says(truth).unknown_for(&element.cause)
    });
    found.mapped(|shape| says(shape.truth()))
}
