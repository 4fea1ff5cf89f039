//! Gives the result of each expression its symbol, from the values of the expression's parts.
//!
//! A result that keeps its operands' elements is named only by what arranges them, so that an edit
//! to one element leaves the identity of the others alone:
//!
//! ```hcl
//! (var.free ? local.a : local.b).id # depends on var.free and both ids, not on the other fields
//! upper(var.free)                   # keeps nothing, so it depends on all of its operand
//! ```

use hcl_deps_syntax::{Anchor, ExprKind, Name};

use super::{Evaluator, Names, is_file_function};
use crate::access::MAX_GUESSED_FIELDS;
use crate::sorted_set::fingerprint;
use crate::value::Symbol;
use crate::{Expr, Form, Shape, UnknownCause, Value};

impl<N: Names> Evaluator<N> {
    pub(super) fn named(&mut self, expr: &Expr, value: Value, first_operand: usize) -> Value {
        let stack = self.operands.as_mut().expect("only an evaluator with symbols names results");
        let (places, operands): (Vec<Anchor>, Vec<Value>) = stack.drain(first_operand..).unzip();
        let mut value = match &expr.kind {
            _ if value.is_error() => value,
            ExprKind::Template(parts) if parts.len() > 1 => {
                let symbol = Symbol::of_joined(&operands);
                strict(Value { symbol, ..value }, &operands)
            }
            ExprKind::Call(call) => {
                let name = call.name.strip_prefix("core::").unwrap_or(&call.name);
                self.of_any_call(name, call.expands_last, value, &operands)
            }
            ExprKind::Unary(operator, _) => computed(operator, value, &operands),
            ExprKind::Binary(operator, _) => computed(operator, value, &operands),
            ExprKind::Invalid(_) => computed((), value, &operands),
            ExprKind::Conditional(_) => of_conditional(value, &operands),
            ExprKind::Object(_) if !value.is_closed() || value.has_events() => {
                let keys = Vec::from_iter(operands.iter().step_by(2).cloned());
                with_lost(computed("object", value, &keys), &operands)
            }
            ExprKind::For(each) => {
                let is_decisive = |(at, _): &(&Anchor, &Value)| **at != each.value.at;
                let decisive = places.iter().zip(&operands).filter(is_decisive);
                let decisive = Vec::from_iter(decisive.map(|(_, operand)| operand));
                with_lost(of_loop(value, &decisive, &operands), &operands)
            }
            _ => value,
        };
        if self.work > super::MAX_WORK {
            value.symbol.mix(expr.to_string());
        }
        self.operands.get_or_insert_default().push((expr.at, value.clone()));
        value
    }

    fn of_any_call(
        &mut self,
        name: &str,
        expands: bool,
        value: Value,
        operands: &[Value],
    ) -> Value {
        match (name, operands) {
            // The last operand is the template that was rendered.
            ("templatefile", [_, _, _]) => value,
            (_, [path, ..]) if is_file_function(name) => {
                let text = path.shape.text().map(|path| self.names.file(&path));
                let text = text.unwrap_or_else(|| {
                    self.names.note_unknown_file();
                    None
                });
                // A file that is moved still gives the same.
                match text.filter(|_| name != "fileset") {
                    Some(text) => strict(computed((name, text), value, &operands[1..]), operands),
                    None => computed((name, self.names.has_other_files()), value, operands),
                }
            }
            (_, [first @ .., last]) if expands => match last.entries() {
                Some(entries) => {
                    let all = first.iter().cloned().chain(entries.map(|(_, element)| element));
                    of_call(name, value, &Vec::from_iter(all))
                }
                None if matches!(name, "merge" | "concat") => {
                    of_call(name, value, &[operands, &[last.element()]].concat())
                }
                None => computed((name, "..."), value, operands),
            },
            _ => of_call(name, value, operands),
        }
    }
}

pub(super) fn of_call(name: &str, mut value: Value, operands: &[Value]) -> Value {
    let mut decisive = operands;
    match (name, operands) {
        ("sensitive" | "nonsensitive" | "ephemeralasnull" | "deep_merge", _) => {}
        ("toset", _) if matches!(value.shape, Shape::Any) => value.symbol.mix(name),
        ("tobool" | "tonumber" | "tostring" | "tolist" | "tomap" | "toset", _) => {}
        // The decoders name each scalar that they cannot read, so the others stay as they are.
        ("jsondecode" | "yamldecode", [text]) if text.is_literal() && value.is_closed() => {}
        ("try", _) => {
            let first = operands.iter().find(|one| !one.is_error());
            value.symbol.set_surely_unknown(first.is_some_and(Value::has_surely_unknown_part));
            decisive = &[];
        }
        ("join", [separator, list])
            if !value.is_literal()
                && let Some(parts) = parts_of_join(separator, list) =>
        {
            return strict(Value { symbol: Symbol::of_joined(&parts), ..value }, operands);
        }
        ("abspath", [path]) if let Some(parts) = parts_of_absolute(path) => {
            return Value { symbol: Symbol::of_joined(&parts), ..value };
        }
        ("basename", [path]) if let Some(name) = path.symbol.last_segment() => return name.clone(),
        ("can", [attempt]) => value = computed(attempt.symbol.name(), value, operands),
        ("length" | "keys", [collection]) => {
            value.symbol = Symbol::default();
            value.symbol.mix((name, collection.outline()));
            value.symbol.set_surely_unknown(collection.has_surely_unknown_keys());
        }
        ("lookup" | "element", [collection, key, default @ ..]) => {
            value = picked(collection, key, |_| value.clone());
            if !collection.is_closed() || !key.is_closed() {
                value.symbol.mix((name, Vec::from_iter(default.iter().map(Value::outline))));
                value.symbol.mix(picks_by_alternative(collection, |one| one.index(key)));
            }
            decisive = &operands[..2];
        }
        ("coalesce" | "coalescelist", _) => {
            let is_skipped = |one: &Value| one.is_closed() && one.identity() != value.identity();
            let first = operands.iter().find(|one| !is_skipped(one));
            if first.is_none_or(|first| first.identity() != value.identity()) {
                value.symbol.mix((name, Vec::from_iter(operands.iter().map(Value::outline))));
            }
            decisive = first.map_or(&[], std::slice::from_ref);
        }
        // The shape of the result tells what the maps that we see whole have given to it.
        ("merge", _) => {
            let others = operands.iter().filter(|one| !is_plain(one) && !one.is_literal());
            others.for_each(|one| value.symbol.mix((one.outline(), one.symbol.name())));
        }
        ("chunklist" | "concat" | "flatten" | "one" | "reverse" | "setproduct", _)
        | ("setunion" | "slice" | "values" | "zipmap", _) => {
            let depth = if name == "flatten" { 8 } else { 0 };
            let mut lists = Vec::new();
            operands.iter().for_each(|one| nested_lists(one, depth, &mut lists));
            let is_arranged = value.is_closed() || (name == "one" && operands.iter().all(is_plain));
            if !is_arranged || operands.iter().any(|one| one.symbol.is_named()) {
                let elements = lists.iter().filter_map(|one| one.shape.collection());
                let equal = repetitions(elements.flat_map(|all| &all.values).map(Value::identity));
                let outlines = Vec::from_iter(lists.iter().map(|one| one.outline()));
                value.symbol.mix((name, outlines, equal));
            }
        }
        _ => return computed(name, value, operands),
    }
    if decisive.iter().any(Value::is_surely_unknown) {
        value.symbol.set_surely_unknown(true);
    }
    with_lost(value, operands)
}

/// The parts of the equal template: `join("-", [a, b])` is the same text as `"${a}-${b}"`. A set has
/// none, because its order and length depend on the values that we do not know.
fn parts_of_join(separator: &Value, list: &Value) -> Option<Vec<Value>> {
    let all = list.shape.collection().filter(|all| matches!(all.form, Form::List | Form::Tuple))?;
    let is_listed = is_plain(list) && all.values.iter().all(|element| !element.may_fail);
    let parts = all.values.iter().flat_map(|element| [separator.clone(), element.clone()]);
    (is_listed && separator.is_literal()).then(|| parts.skip(1).collect())
}

/// The folder that a relative path starts from, which we do not know, and the rest.
fn parts_of_absolute(path: &Value) -> Option<[Value; 2]> {
    let text = path.shape.text().filter(|it| !it.starts_with('/') && !it.contains(['\\', ':']))?;
    let (mut kept, mut up) = (Vec::new(), 0);
    for part in text.split('/').filter(|it| !matches!(*it, "" | ".")) {
        match part {
            ".." => up += usize::from(kept.pop().is_none()),
            _ => kept.push(format!("/{part}")),
        }
    }
    path.is_literal()
        .then(|| [Value::free().with_symbol(("folder", up)), Value::text(kept.concat())])
}

fn is_plain(value: &Value) -> bool {
    value.is_closed() && !value.symbol.is_named()
}

impl Value {
    /// What `.name` gives in an evaluator with symbols.
    pub fn named_attribute(&self, name: &Name) -> Self {
        picked(self, &Self::text(name.clone()), |one| one.attribute(name))
    }
}

/// One step into `whole`, which `pick` takes.
pub(super) fn picked(whole: &Value, key: &Value, pick: impl Fn(&Value) -> Value) -> Value {
    let mut part = pick(whole);
    let collections = || whole.shape.alternatives().iter().filter_map(Shape::collection);
    let is_listed = || {
        let field =
            whole.shape.collection().zip(key.shape.text()).and_then(|(all, key)| all.field(&key));
        field.is_some_and(|field| !field.may_fail && field.symbol.is_named())
    };
    if !key.is_closed() {
        // Equal elements count once among the alternatives, so their keys must be told here.
        let elements = collections().flat_map(|all| all.values.iter().map(Value::identity));
        let keys = Vec::from_iter(collections().map(|all| &all.keys));
        part.symbol.mix((keys, key.identity(), repetitions(elements)));
        if collections().any(|all| all.keys.len() > MAX_GUESSED_FIELDS) || key.cause.is_beyond_us {
            part.symbol.mix(whole.identity());
        }
    } else if whole.symbol.is_named()
        || (collections().any(|all| all.len().is_none()) && !is_listed())
    {
        part.symbol.mix((key.identity(), picks_by_alternative(whole, pick)));
    }
    if key.is_surely_unknown() {
        part.symbol.set_surely_unknown(true);
    }
    if key.cause.is_beyond_us { with_lost(part, std::slice::from_ref(whole)) } else { part }
}

fn picks_by_alternative(whole: &Value, pick: impl Fn(&Value) -> Value) -> u64 {
    match whole.shape.alternatives() {
        [_] => 0,
        shapes => repetitions(shapes.iter().map(|shape| pick(&shape.clone().into()).identity())),
    }
}

/// Which of these are equal, whatever they are. An open collection keeps each value only once.
fn repetitions(identities: impl Iterator<Item = u64>) -> u64 {
    let mut first_places = std::collections::BTreeMap::new();
    let first = |(place, identity)| *first_places.entry(identity).or_insert(place);
    fingerprint(Vec::from_iter(identities.enumerate().map(first)))
}

/// A value, and the lists within it down to a depth.
fn nested_lists<'a>(value: &'a Value, depth: u8, found: &mut Vec<&'a Value>) {
    const MAX_LISTS: usize = 10_000;
    found.push(value);
    let lists = value.shape.alternatives().iter().filter_map(Shape::collection);
    let lists = lists.filter(|all| depth > 0 && !all.form.has_keys());
    for part in lists.flat_map(|all| all.parts()) {
        let is_list = |shape: &Shape| match shape {
            Shape::Collection(all) => !all.form.has_keys(),
            shape => matches!(shape, Shape::Any),
        };
        if part.shape.alternatives().iter().any(is_list) && found.len() < MAX_LISTS {
            nested_lists(part, depth - 1, found);
        }
    }
}

fn of_conditional(mut value: Value, operands: &[Value]) -> Value {
    let [condition, arms @ ..] = operands else { return value };
    if condition.is_surely_unknown() {
        value.symbol.set_surely_unknown(true);
    }
    if condition.truth().is_some() {
        return with_lost(value, &arms[..1.min(arms.len())]);
    }
    if !matches!(arms, [then, otherwise] if then.identity() == otherwise.identity()) {
        let fails = Vec::from_iter(arms.iter().map(Value::is_error));
        value.symbol.mix((condition.identity(), fails));
    }
    with_lost(value, operands)
}

/// `decisive` holds the collection, and then each filter and key.
fn of_loop(mut value: Value, decisive: &[&Value], operands: &[Value]) -> Value {
    let [collection, others @ ..] = decisive else { return value };
    if !value.is_closed() {
        let others = Vec::from_iter(others.iter().map(|one| one.identity()));
        let equal = repetitions(operands.iter().map(Value::identity));
        value.symbol.mix((collection.outline(), others, equal));
    }
    let has_unknown_key = collection.is_closed() && others.iter().any(|it| it.is_surely_unknown());
    if collection.is_surely_unknown() || has_unknown_key {
        value.symbol.set_surely_unknown(true);
    }
    value
}

/// For a result that keeps nothing of its operands.
fn computed(operation: impl std::hash::Hash, mut value: Value, operands: &[Value]) -> Value {
    if !value.is_literal() {
        value.symbol = Symbol::default();
        value.symbol.mix((operation, Vec::from_iter(operands.iter().map(Value::identity))));
    }
    strict(value, operands)
}

/// For a result that is unknown if any part of an operand is.
fn strict(mut value: Value, operands: &[Value]) -> Value {
    let is_sure = value.has_events() && operands.iter().any(Value::has_surely_unknown_part);
    value.symbol.set_surely_unknown(is_sure);
    with_lost_cause(value, operands)
}

/// Where the evaluation gave up, any part of the operands may count.
fn with_lost(mut value: Value, operands: &[Value]) -> Value {
    let is_passed_on = |one: &Value| one.identity() == value.identity();
    if !value.cause.is_beyond_us || operands.iter().any(is_passed_on) {
        return value;
    }
    value.symbol.mix(Vec::from_iter(operands.iter().map(Value::identity)));
    with_lost_cause(value, operands)
}

/// A warning may not rest on what we cannot compute, but a change must not be missed for it.
fn with_lost_cause(value: Value, operands: &[Value]) -> Value {
    if !value.cause.is_beyond_us || !value.cause_within().events().is_empty() {
        return value;
    }
    let lost: UnknownCause = operands.iter().map(Value::cause_within).collect();
    let mut value = value.unknown_for(&lost);
    value.symbol.set_surely_unknown(false);
    value
}
