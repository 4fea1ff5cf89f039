//! The one table of functions.
//!
//! Most are strict: any unknown part of an argument makes the whole result unknown. The others
//! rearrange collections, and so keep what is known of them:
//!
//! ```hcl
//! join(",", ["a", unknown]) # unknown
//! length(["a", unknown])    # 2
//! ```

mod cost;
mod lists;
mod maps;
mod strict;

use crate::{Form, Impure, Origin, Shape, Type, UnknownCause, Value};
pub(crate) use cost::cost;

/// A longer result is open, since a chain of `concat` would otherwise cost its square.
const MAX_ELEMENTS: usize = 1024;
/// The arguments of one call may repeat a long list many times.
const MAX_ELEMENTS_READ: u32 = 1 << 17;

/// The result of a function that needs only the values of its arguments. For one that we lack, such
/// as a provider's, it is not known to us.
pub fn call(name: &str, arguments: &[Value]) -> Value {
    let to = |form| Type::collection(form, Type::Any);
    match (name, arguments) {
        _ if !cost::is_pick(name) && cost::elements(arguments) > MAX_ELEMENTS_READ => lacking(),
        ("sensitive" | "nonsensitive", [value]) => value.clone(),
        ("tobool", [value]) => value.converted(&Type::BOOL),
        ("tonumber", [value]) => value.converted(&Type::NUMBER),
        ("tostring", [value]) => value.converted(&Type::TEXT),
        ("tolist", [value]) => value.converted(&to(Form::List)),
        ("toset", [value]) => value.converted(&to(Form::Set)),
        ("tomap", [value]) => value.converted(&to(Form::Map)),

        ("alltrue", [list]) => lists::any_is(false, list),
        ("anytrue", [list]) => lists::any_is(true, list),
        ("chunklist", [list, size]) => lists::chunklist(list, size),
        ("coalesce", values) => lists::coalesce(values),
        ("coalescelist", values) => lists::coalescelist(values),
        ("compact" | "distinct" | "sort", [list]) => lists::selection(name, list),
        ("concat", values) => lists::concat(values),
        ("contains", [list, wanted]) => lists::contains(list, wanted),
        ("element", [list, index]) => lists::element(list, index),
        ("flatten", [list]) => lists::flatten(list),
        ("formatlist", [_, ..]) => lists::formatlist(arguments),
        ("index", [list, wanted]) => lists::index(list, wanted),
        ("length", [value]) => lists::length(value),
        ("one", [list]) => lists::one(list),
        ("reverse", [list]) => lists::reverse(list),
        ("setproduct", [_, _, further @ ..]) if further.len() < 16 => lists::setproduct(arguments),
        ("setunion", sets) => lists::setunion(sets),
        ("slice", [list, start, end]) => lists::slice(list, start, end),

        ("deep_merge", [weak, strong]) => maps::deep_merge(weak, strong),
        ("keys", [map]) => maps::keys(map),
        ("lookup", [map, key, default @ ..]) => maps::lookup(map, key, default.first()),
        ("merge", values) => maps::merge(values),
        ("values", [map]) => maps::values(map),
        ("zipmap", [keys, values]) => maps::zipmap(keys, values),

        ("bcrypt", _) => impure(Impure::Bcrypt),
        ("timestamp", _) => impure(Impure::Timestamp),
        ("uuid", _) => impure(Impure::Uuid),
        _ => strict::call(name, arguments).unwrap_or_else(lacking),
    }
}

/// Whether we know that a function's result, and whether that is sensitive, depend on nothing but
/// its arguments and the text of files. A template may call any function, and so is not.
pub fn is_pure(name: &str) -> bool {
    const OF_COLLECTIONS: &str = "alltrue anytrue can chunklist coalesce coalescelist compact concat \
        contains distinct element flatten formatlist index keys length lookup merge nonsensitive one \
        reverse setproduct setunion slice sort tobool tolist tomap tonumber toset tostring try values \
        zipmap";
    name.starts_with("file") || strict::has(name) || OF_COLLECTIONS.split(' ').any(|it| it == name)
}

/// `name(first..., list...)`, where we know of the list only what any element may be.
pub(crate) fn call_with_any_number(name: &str, mut arguments: Vec<Value>, any: Value) -> Value {
    let open = |form| Value::many(form, any.element()).following(any.followed());
    match name {
        "merge" => arguments.push(maps::perhaps(&any)),
        "concat" | "setunion" => arguments.push(open(Form::Tuple).unknown_for(&any.cause)),
        _ => arguments.extend([any.clone(), Value::free()]),
    }
    match call(name, &arguments) {
        result if result.is_error() => lacking(),
        result => result.failing_if(true),
    }
}

fn lacking() -> Value {
    Value::not_known_to_us().failing_if(true)
}

fn impure(function: Impure) -> Value {
    let cause = UnknownCause::new(None, Some(Origin::Function(function)));
    Value::from(Shape::Word(None)).unknown_for(&cause)
}
