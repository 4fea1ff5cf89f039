//! A part of a block in both versions: its text, what that text reads, and whether its value differs.

use hcl_deps_config::model::{Expr, Key, Kind, Step};
use hcl_deps_eval::{Difference, Value};
use hcl_deps_semantics::graph::{Graph, NodeId, ScopeId};
use hcl_deps_syntax::{Anchor, ExprKind, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::written::{self, Written, narrowed};
use crate::simulation::{SimulatedState, Slot};

/// A node of the present version, and its counterpart in the applied one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Pair {
    pub now: NodeId,
    pub before: Option<NodeId>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Part {
    /// Of a local, variable or output: the field that these names lead to.
    Value(Vec<Name>),
    /// By its dotted path, which is empty for all arguments.
    Argument(String),
    /// `count`, `for_each` or `enabled`.
    Switch,
}

/// What the text of a part refers to.
pub(super) fn read_by(
    [applied, now]: [&SimulatedState; 2],
    pair: Pair,
    part: &Part,
) -> Vec<(Pair, Part)> {
    let (old, new) = (&applied.graph, &now.graph);
    let (owner, text) = text_of(new, now, pair.now, part);
    let before = pair.before.map(|node| text_of(old, applied, node, part).0);
    let owner = Pair { now: owner, before };
    let rest = match part {
        Part::Value(path) => {
            written_value(new, now, pair.now).map_or(&[][..], |it| narrowed(it, path).1)
        }
        _ => &[],
    };
    let mut found = Vec::new();
    let mut exprs = Vec::from_iter(text.iter().rev().map(|one| (one.value, rest)));
    while let Some((expr, rest)) = exprs.pop() {
        match (&expr.kind, new.named(new.scope_of(owner.now), expr)) {
            (_, Some((target, steps))) => {
                let scope = owner.before.map(|node| old.scope_of(node));
                let before = scope.and_then(|scope| old.find(scope, &new.item(target).key));
                parts_of([old, new], Pair { now: target, before }, steps, rest, &mut found);
            }
            (ExprKind::Traversal(root, _), _) if root == "each" => {
                found.push((owner, Part::Switch))
            }
            _ => {}
        }
        expr.for_each_child(&mut |child| exprs.push((child, &[])));
    }
    found
}

/// The parts of a block that a reference reads with these steps, and then these fields.
fn parts_of(
    [old, new]: [&Graph; 2],
    target: Pair,
    steps: &[Step],
    rest: &[Name],
    found: &mut Vec<(Pair, Part)>,
) {
    let item = new.item(target.now);
    let steps = &steps[usize::from(item.repeats() && !steps.is_empty())..];
    let name = |step: &Step| step.attribute().or_else(|| step.key()?.as_text()).cloned();
    let mut path = Vec::from_iter(steps.iter().map_while(name));
    if path.len() == steps.len() && !(item.repeats() && steps.is_empty()) {
        path.extend_from_slice(rest);
    }
    match new.callee(target.now) {
        Some(callee) => {
            let is_read = |key: &Key| path.first().is_none_or(|name| *name == key.name);
            let outputs = new.members(callee).filter(|&node| new.kind(node) == Kind::Output);
            for now in outputs.filter(|&node| is_read(&new.item(node).key)) {
                let scope = target.before.and_then(|call| old.callee(call));
                let before = scope.and_then(|scope| old.find(scope, &new.item(now).key));
                found
                    .push((Pair { now, before }, Part::Value(path.get(1..).unwrap_or(&[]).into())));
            }
        }
        None if item.key.kind.has_type() => {
            let argument = match path.first().map_or("", Name::as_str) {
                "output" if item.key.type_name == "terraform_data" => "input",
                // What a lookup finds may depend on any of its arguments.
                name if item.key.kind != Kind::Resource
                    && item.body().attribute(name).is_none() =>
                {
                    ""
                }
                name => name,
            };
            found.push((target, Part::Argument(argument.to_owned())));
        }
        None => return found.push((target, Part::Value(path))),
    }
    found.push((target, Part::Switch));
}

pub(super) fn differs(
    [old, new]: [&SimulatedState; 2],
    Pair { now, before }: Pair,
    part: &Part,
) -> bool {
    let Some(before) = before else { return true };
    let field = |value: &Value, name: &str| match value.shape.collection() {
        Some(all) => {
            all.field(name).map_or_else(|| value.attribute(name), |it| value.owning(it.clone()))
        }
        None => value.clone(),
    };
    match part {
        Part::Switch => {
            old.outcome(before).instances != new.outcome(now).instances
                && keys_and_values(old, before) != keys_and_values(new, now)
        }
        Part::Value(path) => {
            let values = |state: &'_ SimulatedState, node| {
                let at_path =
                    |one: &Value| path.iter().fold(one.clone(), |it, name| field(&it, name));
                Vec::from_iter(state.outcome(node).values.iter().map(at_path))
            };
            let modules =
                |state: &SimulatedState, node| state.modules(state.graph.scope_of(node)).to_vec();
            any_differs(
                (&modules(old, before), values(old, before)),
                (&modules(new, now), values(new, now)),
            )
        }
        Part::Argument(path) => {
            let first = path.split('.').next().filter(|name| !name.is_empty());
            let values = |state: &SimulatedState, node| {
                let part = |one: &Value| first.map_or_else(|| one.clone(), |name| field(one, name));
                Vec::from_iter(state.arguments(node).iter().map(part))
            };
            any_differs(
                (old.slots(before), values(old, before)),
                (new.slots(now), values(new, now)),
            )
        }
    }
}

/// The distinct keys of a block's instances, with what `each` or `count` holds in them.
fn keys_and_values(
    state: &SimulatedState,
    block: NodeId,
) -> FxHashSet<(hcl_deps_eval::NodeKey, Option<u64>)> {
    let instances = &state.outcome(block).instances;
    let describe = |(slot, instance): (&Slot, &hcl_deps_semantics::evaluation::Instance)| {
        let own = (slot.address.subscript(), instances.groups[instance.group].symbol);
        let value = instance.binding.as_ref().map(|(_, value)| value.identity());
        (hcl_deps_eval::NodeKey::default().child(own), value)
    };
    state.slots(block).iter().zip(&instances.all).map(describe).collect()
}

/// Compares the instances that both versions have, and the first of the others, which may have moved.
fn any_differs(old: (&[Slot], Vec<Value>), new: (&[Slot], Vec<Value>)) -> bool {
    let applied: FxHashMap<_, _> = old.0.iter().map(|slot| &slot.address).zip(&old.1).collect();
    let pairs =
        new.0.iter().zip(&new.1).filter_map(|(slot, it)| Some((*applied.get(&slot.address)?, it)));
    let mut pairs = Vec::from_iter(pairs);
    let present = FxHashSet::from_iter(new.0.iter().map(|slot| &slot.address));
    let gone = old.0.iter().position(|slot| !present.contains(&slot.address));
    let come = new.0.iter().position(|slot| !applied.contains_key(&slot.address));
    let (gone, come) = gone.zip(come).unwrap_or_default();
    let has_moved = pairs.is_empty() || pairs.len() < old.1.len().min(new.1.len());
    pairs.extend(old.1.get(gone).zip(new.1.get(come)).filter(|_| has_moved));
    let is_newly_there = old.1.is_empty() != new.1.is_empty();
    is_newly_there
        || pairs.iter().any(|(old, new)| new.difference_with_type_from(old) != Difference::None)
}

pub(super) fn is_input(graph: &Graph, node: NodeId) -> bool {
    graph.kind(node) == Kind::Variable && graph.scope_of(node) == ScopeId::ROOT
}

fn written_value<'a>(graph: &'a Graph, state: &SimulatedState, node: NodeId) -> Option<&'a Expr> {
    text_of(graph, state, node, &Part::Value(Vec::new())).1.first().map(|first| first.value)
}

/// The text of a part, and the block that it stands in, which for a variable may be the call.
pub(super) fn text_of<'a>(
    graph: &'a Graph,
    state: &SimulatedState,
    node: NodeId,
    part: &Part,
) -> (NodeId, Vec<Written<'a>>) {
    let item = graph.item(node);
    let whole = |attribute: &'a hcl_deps_config::model::Attribute| Written {
        path: attribute.name.to_string(),
        at: attribute.at,
        value: &attribute.value,
    };
    let path = match part {
        Part::Argument(path) => return (graph.declared(node), written::argument(item, path)),
        Part::Switch => return (node, item.switch().map(whole).into_iter().collect()),
        Part::Value(path) => path,
    };
    let call = graph.enclosing_calls(node).next().filter(|_| item.key.kind == Kind::Variable);
    let passed = call.and_then(|call| graph.item(call).body().attribute(&item.key.name));
    let is_given = is_input(graph, node) && state.environment.given(&item.key.name).is_some();
    let own = |name| item.meta(name).filter(|_| name != "default" || !is_given);
    let value = passed.or(item.definition()).or_else(|| own("value")).or_else(|| own("default"));
    let value = value.map(whole).map(|one| {
        let field = narrowed(one.value, path).0;
        let at: Anchor = if field.at == one.value.at { one.at } else { field.at };
        Written { at, value: field, ..one }
    });
    let constraints = ["type", "nullable"].into_iter().filter_map(own).map(whole);
    (
        call.filter(|_| passed.is_some()).unwrap_or(node),
        value.into_iter().chain(constraints).collect(),
    )
}
