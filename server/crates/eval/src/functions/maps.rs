//! The functions that build or take apart objects and maps.

use std::collections::BTreeMap;

use hcl_deps_syntax::Name;

use crate::{Collection, Form, Primitive, Shape, Type, UnknownCause, Value};

/// A chain of locals that each add a key to the one before would cost its square. So a map with more
/// keys than this is cut short once it has gone through `MAX_MERGES` calls of `merge`.
const MAX_CHAINED_FIELDS: usize = 64;
const MAX_MERGES: u8 = 32;

/// Applies `derive` to each alternative of an object or map.
fn of_map(map: &Value, derive: impl Fn(&Collection) -> Value) -> Value {
    let of_open = |open: Value| open.shape.collection().map_or_else(Value::free, &derive);
    let mut result = map.mapped(|shape| match shape {
        Shape::Collection(all) if all.form.has_keys() => derive(all),
        Shape::Instance(instance) => of_open(instance.as_object()),
        Shape::Any => of_open(Value::many(Form::Object, Value::free())).failing_if(true),
        _ => Value::error(),
    });
    result.type_is_unsure |= map.type_is_unsure;
    result
}

fn list_form(all: &Collection) -> Form {
    if all.form == Form::Map { Form::List } else { Form::Tuple }
}

/// As Terragrunt merges an include deeply: maps key by key, and lists one after the other.
pub(super) fn deep_merge(weak: &Value, strong: &Value) -> Value {
    let has_keys =
        |it: &Value| Some(it.shape.collection().filter(|all| all.len().is_some())?.form.has_keys());
    let is_plain = |it: &Value| it.is_null() == Some(true) || it.agreed(Shape::primitive).is_some();
    match (has_keys(weak), has_keys(strong)) {
        (Some(true), Some(true)) => {
            let merged = |(name, own): (Name, Value)| {
                let both = weak.field(&name).map(|other| deep_merge(&other, &own));
                (name, both.unwrap_or(own))
            };
            Value::object(
                weak.fields().into_iter().chain(strong.fields().into_iter().map(merged)).collect(),
            )
        }
        (Some(false), Some(false)) => Value::tuple(
            [weak, strong].into_iter().flat_map(Value::entries).flatten().map(|it| it.1).collect(),
        ),
        (Some(_), Some(_)) => strong.clone(),
        _ if is_plain(weak) || is_plain(strong) => strong.clone(),
        _ => Value::not_known_to_us().with_symbol((weak.identity(), strong.identity())),
    }
}

pub(super) fn keys(map: &Value) -> Value {
    let keys = of_map(map, |all| {
        let keys = all.keys.iter().cloned().map(Value::text);
        match all.rest {
            None => Value::sequence(list_form(all), keys.collect(), None),
            Some(_) => Value::many(list_form(all), Shape::AnyOf(Primitive::Text).into()),
        }
    });
    // The type of an unknown object tells its keys, as in `keys(unknown ? { a = 1 } : null)`.
    // A null always leaves us unsure of the type, which a plan takes from the other arm.
    let is_typed = !map.type_is_unsure || map.has_null_alternative();
    let are_fixed = |all: &Collection| all.form == Form::Tuple && all.len().is_some();
    let are_in_type = is_typed && keys.shape.collection().is_some_and(are_fixed);
    let keys = if are_in_type && map.cause.is_unknown() { keys.without_claim() } else { keys };
    Value { provenance: Default::default(), ..keys }
}

pub(super) fn values(map: &Value) -> Value {
    of_map(map, |all| match all.rest {
        None => Value::sequence(list_form(all), all.values.to_vec(), None),
        Some(_) => Value::many(list_form(all), Value::either(all.parts().cloned())),
    })
}

pub(super) fn lookup(map: &Value, key: &Value, default: Option<&Value>) -> Value {
    let is_map = |shape: &Shape| match shape {
        Shape::Collection(all) => Some(all.form.has_keys()),
        Shape::Any => None,
        shape => Some(matches!(shape, Shape::Instance(_))),
    };
    let key = key.converted(&Type::TEXT);
    if map.agreed(is_map) == Some(false) || key.is_error() || key.is_null() == Some(true) {
        return Value::error();
    }
    let cause = map.cause.and(&key.cause);
    let plain = |value: &Value| Value { cause: UnknownCause::default(), ..value.clone() };
    let found = plain(map).index(&if key.cause.is_unknown() { plain(&key) } else { key.clone() });
    let form = map.agreed(|shape| Some(shape.collection()?.form));
    let default = default.filter(|_| found.is_error() || found.may_fail || form == Some(Form::Map));
    let default = default.map(|default| match form {
        Some(Form::Object) if !map.type_is_unsure => default.clone(),
        Some(Form::Map) => fitted(default, map),
        _ => default.converted(&Type::Unsure),
    });
    let result = match default {
        Some(default) if default.is_error() => default,
        Some(default) if found.is_error() => default,
        Some(default) if found.may_fail => Value::chosen([found.settled(), default], &cause),
        _ => found,
    };
    result.untyped_for(&cause).failing_if(map.agreed(is_map).is_none() || key.may_fail)
}

/// The default of a lookup in a map is converted to the type of its elements.
fn fitted(default: &Value, map: &Value) -> Value {
    let any = map.shape.collection().and_then(|all| all.values.first());
    let element = any.map_or(Type::Unsure, |any| Type::of(&map.owning(any.clone())));
    // We do not keep the element type of an empty map, which a collection may not fit.
    let may_clash = element.is_open() && default.shape.collection().is_some();
    let default = default.converted(&element);
    match map.is_empty() {
        Some(true) if may_clash => default.unclaimed().failing_if(true),
        _ => default.failing_if(may_clash),
    }
}

pub(super) fn zipmap(keys: &Value, values: &Value) -> Value {
    let keys = keys.converted(&Type::collection(Form::List, Type::TEXT));
    let form = match values.shape.collection().map(|all| all.form) {
        _ if keys.is_error() || keys.is_null() == Some(true) => return Value::error(),
        Some(Form::Set | Form::Object | Form::Map) => return Value::error(),
        Some(Form::List) => Form::Map,
        _ => Form::Object,
    };
    let fields = keys.entries().zip(values.entries()).map(|(keys, values)| {
        let are_paired = keys.len() == values.len();
        let field = |((_, key), (_, value)): ((_, Value), (_, _))| Some((key.shape.text()?, value));
        are_paired.then(|| keys.zip(values).map(field).collect::<Option<Vec<_>>>())
    });
    let map = match fields {
        Some(None) => Value::error(),
        Some(Some(Some(fields))) => Value::keyed(form, fields, None),
        _ => Value::many(form, values.element()).failing_if(true),
    };
    map.unknown_for(&keys.cause_within().and(&values.cause)).following(values.followed())
}

/// An argument of `merge` that may be there or not.
pub(super) fn perhaps(map: &Value) -> Value {
    Value::either([map.clone(), Value::object(Vec::new())])
}

/// The keys of an object or of its alternatives. A key that some lack may fail.
#[derive(Default)]
struct Fields {
    named: BTreeMap<Name, Value>,
    rest: Option<Value>,
}

impl Fields {
    /// `None` for what is no map.
    fn of(map: &Value) -> Option<Self> {
        let objects = map.shape.alternatives().iter().filter_map(|shape| match shape {
            Shape::Collection(all) if all.form.has_keys() => Some(shape.clone().into()),
            Shape::Instance(instance) => Some(instance.as_object()),
            Shape::Any => Some(Value::many(Form::Object, Value::free())),
            Shape::Null => Some(Value::object(Vec::new())),
            _ => None,
        });
        let objects: Vec<Value> = objects.collect();
        let all: Vec<&Collection> = objects.iter().filter_map(|o| o.shape.collection()).collect();
        let further = |one: &Collection| one.rest.clone().filter(|rest| !rest.is_error());
        let mut named = BTreeMap::new();
        for key in all.iter().flat_map(|one| &one.keys) {
            named.entry(key.clone()).or_insert_with(|| {
                let at_key = |one: &&Collection| match one.field(key) {
                    Some(value) => value.clone(),
                    None => further(one).unwrap_or_else(Value::error).failing_if(true),
                };
                map.owning(Value::either(all.iter().map(at_key)))
            });
        }
        let rest = Value::either(all.iter().filter_map(|one| further(one)));
        let rest = (!rest.is_error()).then(|| map.owning(rest));
        (!all.is_empty()).then_some(Self { named, rest })
    }

    fn override_with(&mut self, later: Self) {
        let or_earlier = |later: Value, earlier: Value| {
            let may_fail = earlier.may_fail;
            let earlier =
                if later.cause.is_not_known_to_us() { earlier.unclaimed() } else { earlier };
            Value { may_fail, ..Value::either([earlier, later]) }
        };
        if let Some(any) = &later.rest {
            for (_, earlier) in self.named.iter_mut().filter(|f| !later.named.contains_key(f.0)) {
                *earlier = or_earlier(any.clone(), std::mem::take(earlier));
            }
        }
        for (key, mut value) in later.named {
            let further = || Some(self.rest.clone()?.failing_if(true));
            if let Some(earlier) =
                self.named.remove(&key).or_else(further).filter(|_| value.may_fail)
            {
                value = or_earlier(value, earlier);
            }
            self.named.insert(key, value);
        }
        let rests = [self.rest.take(), later.rest];
        self.rest = rests.into_iter().flatten().reduce(|a, b| Value::either([a, b]));
    }
}

pub(super) fn merge(maps: &[Value]) -> Value {
    let mut merged = Fields::default();
    for map in maps {
        let Some(fields) = Fields::of(map) else { return Value::error().unknown_for(&map.cause) };
        merged.override_with(fields);
    }
    let Fields { named, rest } = merged;
    let is_map = |map: &Value| map.shape.collection().is_some_and(|all| all.form == Form::Map);
    let are_maps = !maps.is_empty() && maps.iter().all(is_map);
    let form = match are_maps && maps.iter().all(|map| Type::of(map) == Type::of(&maps[0])) {
        true => Form::Map,
        false => Form::Object,
    };
    let shapes = maps.iter().flat_map(|map| map.shape.alternatives());
    let merges = shapes.filter_map(Shape::collection).map(|all| all.merges).max().unwrap_or(0);
    let mut result = match named.len() > MAX_CHAINED_FIELDS {
        true if merges == MAX_MERGES => cut_short(form, named),
        true => Value::keyed(form, named.into_iter().collect(), rest).after_merges(merges + 1),
        false => Value::keyed(form, named.into_iter().collect(), rest),
    };
    result.type_is_unsure = maps.iter().any(is_map) && maps.iter().any(|m| Type::of(m).is_open());
    let may_fail = maps.iter().any(|map| map.is_null().is_none());
    let cause = maps.iter().map(|map| map.cause.clone()).collect();
    result.unknown_for(&cause).following(maps.iter().flat_map(Value::followed)).failing_if(may_fail)
}

/// Keeps some fields that a plan may not know, since warnings rest on those.
fn cut_short(form: Form, named: BTreeMap<Name, Value>) -> Value {
    let unknown = named.into_iter().filter(|(_, value)| value.cause_within().is_unknown());
    let kept = unknown.take(MAX_CHAINED_FIELDS / 2).collect();
    Value::keyed(form, kept, Some(Value::not_known_to_us())).without_claim()
}
