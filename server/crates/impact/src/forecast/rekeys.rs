//! Spots the instances that only have another key, which `moved` blocks would keep from being destroyed.
//!
//! ```hcl
//! for_each = { private = "10.0.1.0/24" } # was { a = "10.0.1.0/24" }
//! ```

use hcl_deps_config::model::Kind;
use hcl_deps_config::{Address, InstanceKey};
use hcl_deps_eval::Value;
use hcl_deps_semantics::graph::NodeId;
use rustc_hash::FxHashSet;

use super::renames::is_not_replaced;
use crate::rename::{Argument, Candidate, likely_renames};
use crate::report::{Remedy, Spot};
use crate::simulation::{Change, Plan, SimulatedState};

/// For the destroyed instances of one block. The moves go into the module that holds `edit`, so that
/// they stand beside the keys, and reach no other caller of a shared module.
pub(super) fn moves(plan: &Plan, destroyed: &[&Change], edit: &Spot) -> Option<Remedy> {
    let (graph, applied) = (&plan.now.graph, plan.applied?);
    let mut blocks = Vec::from_iter(graph.with_calls(graph.declared(destroyed[0].node?)));
    blocks.reverse();
    // The outermost block that has lost the instance, and what it has in its place.
    let (depth, (block, was)) = blocks.iter().enumerate().find_map(|(depth, &block)| {
        let own = &destroyed[0].slot.address.0.get(..=depth)?;
        let is_lost = plan.now.slots(block).iter().all(|it| *it.address.0 != **own);
        Some((depth, (block, applied.graph.node_with(graph.key(block)).filter(|_| is_lost)?)))
    })?;
    let lost =
        FxHashSet::from_iter(destroyed.iter().filter_map(|it| it.slot.address.0.get(..=depth)));
    let had = FxHashSet::from_iter(applied.slots(was).iter().map(|it| &*it.address.0));
    let has = FxHashSet::from_iter(plan.now.slots(block).iter().map(|it| &*it.address.0));
    let gone = instances(applied, was, |it| lost.contains(&*it.0) && !has.contains(&*it.0));
    let come = instances(&plan.now, block, |it| {
        !had.contains(&*it.0) && matches!(it.instance_key(), InstanceKey::Key(_))
    });

    let holds_edit = |&node: &NodeId| {
        let files = &graph.scope(graph.scope_of(node)).module.files;
        matches!(edit, Spot::Now(at) if files.iter().any(|it| it.id == at.file))
    };
    let first = blocks[..=depth].iter().rposition(holds_edit).unwrap_or(0);
    let mut moves = Vec::new();
    for gone in gone.chunk_by(|a, b| a.0.module() == b.0.module()) {
        let come = Vec::from_iter(come.iter().filter(|it| it.0.module() == gone[0].0.module()));
        let stays = |a: usize, b: usize| {
            graph.kind(block) == Kind::Call || is_not_replaced(graph, block, &gone[a].1, &come[b].1)
        };
        let pairs = match (gone.len(), come.len()) {
            (1, 1) => Vec::from_iter(stays(0, 0).then_some((0, 0))),
            _ => likely_renames(
                gone.iter().map(candidate),
                come.iter().map(|it| candidate(it)),
                stays,
            ),
        };
        let ends = pairs
            .into_iter()
            .map(|(a, b)| [gone[a].0, come[b].0].map(|it| Address(it.0[first..].into())));
        moves.extend(ends);
    }
    let mut seen = FxHashSet::default();
    moves.retain(|it| !it[0].stands_for_several() && seen.insert(it.clone()));
    let ([from, to], more) =
        moves.split_first().map(|(first, more)| (first.clone(), more.to_vec()))?;
    Some(Remedy::Moved { from, to, more, after: graph.item(blocks[first]).at() })
}

/// Each with its arguments, or for a call its inputs.
fn instances(
    state: &SimulatedState,
    block: NodeId,
    is_wanted: impl Fn(&Address) -> bool,
) -> Vec<(&Address, Value)> {
    let graph = &state.graph;
    let arguments = |index: usize| {
        let Some(callee) = graph.callee(block) else {
            return state.arguments(block).get(index).cloned();
        };
        let is_set = |&it: &NodeId| {
            graph.kind(it) == Kind::Variable
                && graph.item(block).meta(&graph.item(it).key.name).is_some()
        };
        let input = |it| {
            Some((graph.item(it).key.name.clone(), state.outcome(it).values.get(index)?.clone()))
        };
        Some(Value::object(graph.members(callee).filter(is_set).filter_map(input).collect()))
    };
    let slots = state.slots(block).iter().enumerate().filter(|it| is_wanted(&it.1.address));
    slots.filter_map(|(index, slot)| Some((&slot.address, arguments(index)?))).collect()
}

/// An argument that only repeats the key says nothing of the object.
fn candidate((address, arguments): &(&Address, Value)) -> Candidate {
    let key = match address.instance_key() {
        InstanceKey::Key(key) => Some(key),
        _ => None,
    };
    let fields = arguments
        .fields()
        .into_iter()
        .filter(|it| key.is_none() || it.1.shape.text().as_ref() != key);
    let arguments = fields.map(|(name, value)| Argument::new(&name, None, Some(value.identity())));
    Candidate { name: address.instance_key().to_string().into(), arguments: arguments.collect() }
}
