//! `for` expressions and `dynamic` blocks. The body is evaluated for each element where we see them
//! all, and otherwise once, for an element that stands for any of them.

use hcl_deps_syntax::{Anchor, ExprKind, For, Name};

use super::{Evaluator, Loop, Names, naming};
use crate::{Collection, Expr, Form, NodeKey, Shape, Type, UnknownCause, Value};

/// How often one body may be evaluated, counting the repeats of the loops around it.
const MAX_REPEATS: usize = 8192;

/// What the body yields for one element.
struct Yield {
    key: Option<Value>,
    value: Value,
    /// The element exists and passes the filter.
    is_certain: bool,
}

impl<N: Names> Evaluator<N> {
    /// Runs `body` with each key and element, and whether that is a real one. Gives the repeated
    /// blocks whose keys the loop follows.
    fn repeat(
        &mut self,
        collection: &Value,
        mut body: impl FnMut(&mut Self, Value, Value, bool),
    ) -> Vec<NodeKey> {
        let follows = collection.followed().collect();
        self.loops.push(Loop { first_name: self.bound.len(), follows });
        let outer = self.repeats;
        self.spend(collection.shape.breadth() / 8);
        match collection.entries().filter(|all| all.len() * outer <= MAX_REPEATS) {
            Some(entries) => {
                self.repeats *= entries.len();
                entries.for_each(|(key, element)| body(self, key, element, true));
            }
            None if collection.is_empty() == Some(true) => {}
            // The elements of such a set are all in sight, but not their order.
            None if let Some(set) = collection.shape.collection().filter(|all| {
                all.form == Form::Set
                    && all.parts().count() == all.values.len()
                    && all.values.len() * outer <= MAX_REPEATS
            }) =>
            {
                self.repeats *= set.values.len();
                for element in set.values.iter().map(|one| collection.owning(one.clone())) {
                    body(self, element.clone(), element, false);
                }
            }
            // Two nested loops over one collection are at different elements.
            None if self.operands.is_some() => {
                let depth = self.loops.len();
                let [key, element] = [collection.key(), collection.element()];
                body(self, key.with_symbol(depth), element.with_symbol(depth), false);
            }
            None => body(self, collection.key(), collection.element(), false),
        }
        self.repeats = outer;
        self.loops.pop().map(|closed| closed.follows).unwrap_or_default()
    }

    /// The blocks that a `dynamic` block makes, as a list of what `content` gives for each.
    pub fn dynamic_block(
        &mut self,
        iterator: &Name,
        collection: &Value,
        mut content: impl FnMut(&mut Self) -> Value,
    ) -> Value {
        let (mut blocks, mut further) = (Vec::new(), Vec::new());
        self.repeat(collection, |this, key, value, is_real| {
            let each = Value::object(vec![("key".into(), key), ("value".into(), value)]);
            let each = each.unknown_for(&collection.cause);
            let block = this.with(iterator.clone(), each, &mut content);
            if is_real { blocks.push(block) } else { further.push(block) }
        });
        let rest = (!further.is_empty()).then(|| Value::either(further));
        let is_open = rest.is_some();
        let mut list = Value::sequence(Form::List, blocks, rest).unknown_for(&collection.cause);
        if self.operands.is_some() && (is_open || collection.has_events()) {
            list.symbol.mix(collection.outline());
            list.symbol.set_surely_unknown(collection.has_surely_unknown_keys());
        }
        list
    }

    /// The nested blocks of one type, from the lists that its static and dynamic blocks give.
    pub fn joined_blocks(&self, lists: &[Value]) -> Value {
        match (lists, &self.operands) {
            ([only], Some(_)) => only.clone(),
            (_, Some(_)) => naming::of_call("concat", crate::call("concat", lists), lists),
            (_, None) => crate::call("concat", lists),
        }
    }

    /// `[for key in keys : resource[key]]` lists the resource as surely as a loop over it does.
    pub(super) fn note_pick(&mut self, collection: &Value, key: &Expr) {
        if collection.followed().next().is_none() {
            return;
        }
        let mut end = self.bound.len();
        for open in self.loops.iter_mut().rev() {
            let names = &self.bound[open.first_name.min(end)..end];
            let is_bound = |root: &Name| names.iter().any(|(name, _)| name == root);
            if key.any(&|it| matches!(&it.kind, ExprKind::Traversal(root, _) if is_bound(root))) {
                let new = collection.followed().filter(|block| !open.follows.contains(block));
                return open.follows.extend(Vec::from_iter(new));
            }
            end = open.first_name.min(end);
        }
    }

    pub(super) fn for_expression(&mut self, each: &For<Anchor>) -> Value {
        let collection = self.evaluate(&each.collection);
        let is_iterable =
            |one: &Shape| matches!(one, Shape::Any | Shape::Collection(_) | Shape::Instance(_));
        if !collection.shape.alternatives().iter().any(is_iterable) {
            return Value::error().unknown_for(&collection.cause);
        }
        if collection.is_null().is_none() {
            self.risks.add(&collection);
        }
        if self.catches_errors && collection.is_empty() == Some(true) && self.filter_is_faulty(each)
        {
            return Value::error().unknown_for(&collection.cause);
        }
        let (mut yields, mut fails, mut may_fail) = (Vec::new(), false, false);
        let mut cause = collection.cause.clone();
        // With too many elements the result is open, although no input could change it.
        cause.is_beyond_us |=
            collection.entries().is_some_and(|all| all.len() * self.repeats > MAX_REPEATS);
        let mut sets = collection.shape.alternatives().iter().filter_map(Shape::collection);
        cause.is_beyond_us |= sets.any(Collection::has_passing_order);
        let follows = self.repeat(&collection, |this, key, element, is_real| {
            let outer = this.bound.len();
            this.bound.extend(each.key_name.clone().map(|name| (name, key)));
            this.bound.push((each.value_name.clone(), element));
            match this.body(each, &mut cause) {
                Some(one) if one.value.is_error() => {
                    may_fail = true;
                    fails |= is_real && one.is_certain;
                    yields.push(Yield { is_certain: false, ..one });
                }
                Some(one) => yields.push(Yield { is_certain: is_real && one.is_certain, ..one }),
                None => {}
            }
            this.bound.truncate(outer);
        });
        let result = match each.key {
            _ if fails => return Value::error().unknown_for(&collection.cause),
            Some(_) => gathered_by_key(yields, each.groups),
            None => gathered(yields),
        };
        let result = result.failing_if(may_fail);
        // An error in what we cannot compute counts even where the keys are unknown.
        self.risks.beyond_us |=
            result.may_fail && cause.is_beyond_us && !collection.cause.is_unknown();
        result.untyped_for(&cause).following(follows)
    }

    /// The engines try the filter once before any element, so it fails even if there is none.
    fn filter_is_faulty(&mut self, each: &For<Anchor>) -> bool {
        let Some(filter) = &each.condition else { return false };
        let (outer, names) = (self.bound.len(), each.key_name.iter().chain([&each.value_name]));
        self.bound.extend(names.map(|name| (name.clone(), Value::free())));
        let (answer, risks) = self.attempt(filter);
        self.bound.truncate(outer);
        self.risks.beyond_us |= risks.beyond_us;
        answer.converted(&Type::BOOL).is_error() || answer.is_null() == Some(true)
    }

    /// `None` for an element that the filter drops. Adds to `cause` why the keys may be unknown.
    fn body(&mut self, each: &For<Anchor>, cause: &mut UnknownCause) -> Option<Yield> {
        let mut part = |expr: &Expr, to: &Type| {
            let value = self.evaluate(expr).converted(to);
            if value.is_null() == Some(true) { Value::error() } else { self.absorb(value) }
        };
        let filter = each.condition.as_ref().map_or(Value::bool(true), |c| part(c, &Type::BOOL));
        cause.add(&filter.cause);
        if filter.is_error() {
            return Some(Yield { key: None, value: filter, is_certain: true });
        }
        let is_certain = filter.truth().is_some();
        (filter.truth() != Some(false)).then_some(())?;
        let is_hidden = filter.cause.is_not_known_to_us()
            && !is_certain
            && !matches!(filter.shape, Shape::Presumed(true));
        let claimed = |value: Value| if is_hidden { value.unclaimed() } else { value };
        let key = each.key.as_ref().map(|key| claimed(part(key, &Type::TEXT)));
        key.iter().for_each(|key| cause.add(&key.cause));
        let fails = key.as_ref().is_some_and(Value::is_error);
        let value = if fails { Value::error() } else { claimed(self.evaluate(&each.value)) };
        Some(Yield { key, value, is_certain })
    }
}

fn gathered(mut yields: Vec<Yield>) -> Value {
    let certain = yields.iter().take_while(|one| one.is_certain).count();
    let is_open = certain < yields.len();
    let rest = is_open.then(|| Value::either(yields.drain(certain..).map(|one| one.value)));
    Value::sequence(Form::Tuple, yields.into_iter().map(|one| one.value).collect(), rest)
}

fn gathered_by_key(yields: Vec<Yield>, groups: bool) -> Value {
    let (mut named, mut further) = (Vec::new(), Vec::new());
    for one in yields {
        match one.key.as_ref().and_then(|key| key.shape.text()) {
            Some(name) if !one.value.is_error() => named.push((name, one)),
            _ => further.push(one.value),
        }
    }
    let further = (!further.is_empty()).then(|| Value::either(further));
    named.sort_by(|a, b| a.0.cmp(&b.0));
    let (mut fields, mut may_fail) = (Vec::new(), further.is_some() && !groups);
    let mut named = named.into_iter().peekable();
    while let Some((name, first)) = named.next() {
        let mut same = vec![first];
        same.extend(std::iter::from_fn(|| Some(named.next_if(|next| next.0 == name)?.1)));
        let certain = same.iter().filter(|one| one.is_certain).count();
        may_fail |= same.len() > 1 && !groups;
        let value = match groups {
            false if certain > 1 => return Value::error(),
            false => Value::either(same.into_iter().map(|one| one.value)),
            true => {
                let unseen = |value| Yield { key: None, value, is_certain: false };
                same.extend(further.clone().map(unseen));
                gathered(same)
            }
        };
        fields.push((name, value.failing_if(certain == 0)));
    }
    let rest = further.map(|any| if groups { Value::many(Form::Tuple, any) } else { any });
    Value::keyed(Form::Object, fields, rest).failing_if(may_fail)
}
