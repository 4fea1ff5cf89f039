//! A part of a block in both versions: its text, and whether its value differs.

use hcl_deps_config::model::Kind;
use hcl_deps_eval::{Difference, NodeKey, Value};
use hcl_deps_semantics::evaluation::Instance;
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_semantics::sources::Part;
use rustc_hash::{FxHashMap, FxHashSet};

use super::written::{Written, narrowed};
use crate::simulation::{SimulatedState, Slot};

/// A node of the present version, and its counterpart in the applied one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Pair {
    pub now: NodeId,
    pub before: Option<NodeId>,
}

pub(super) fn differs(
    [old, new]: [&SimulatedState; 2],
    Pair { now, before }: Pair,
    part: &Part,
) -> bool {
    let Some(before) = before else { return true };
    let field = |value: &Value, name: &str| match value.shape.collection() {
        Some(_) => value.field(name).unwrap_or_else(|| value.attribute(name)),
        None => value.clone(),
    };
    match part {
        Part::Instances | Part::Element(_) => {
            old.outcome(before).instances != new.outcome(now).instances
                && keys_and_values(old, before) != keys_and_values(new, now)
        }
        Part::Value(path) => {
            let values = |state: &'_ SimulatedState, node| {
                let at_path = |one: &Value| {
                    path.iter()
                        .take_while(|it| !it.is_empty())
                        .fold(one.clone(), |it, name| field(&it, name))
                };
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
fn keys_and_values(state: &SimulatedState, block: NodeId) -> FxHashSet<(NodeKey, Option<u64>)> {
    let instances = &state.outcome(block).instances;
    let describe = |(slot, instance): (&Slot, &Instance)| {
        let own = (slot.address.instance_key(), instances.groups[instance.group].symbol);
        let value = instance.binding.as_ref().map(|(_, value)| value.identity());
        (NodeKey::default().child(own), value)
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

/// The text of a part, and the block that it stands in, which for a variable may be the call.
pub(super) fn text_of<'a>(
    state: &'a SimulatedState,
    node: NodeId,
    part: &Part,
) -> (NodeId, Vec<Written<'a>>) {
    let (graph, item) = (&state.graph, state.graph.item(node));
    let (writer, mut written) = part.written(graph, node);
    let Part::Value(path) = part else { return (writer, written) };
    // A value that is given hides the default.
    written.retain(|_| !graph.is_input(node) || state.deployment.given(&item.key.name).is_none());
    for one in &mut written {
        let field = narrowed(one.value, path);
        one.at = if field.at == one.value.at { one.at } else { field.at };
        one.value = field;
    }
    let constraints = ["type", "nullable"].into_iter().filter_map(|name| item.meta(name));
    written.extend(constraints.filter(|_| item.key.kind == Kind::Variable).map(Written::from));
    (writer, written)
}
