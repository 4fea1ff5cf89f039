//! Spots a block that is deleted and added again under another address, which a `moved` block would
//! keep from being destroyed.
//!
//! ```hcl
//! resource "aws_subnet" "private" { cidr_block = "10.0.1.0/24" } # was aws_subnet.a, all else equal
//! ```

use hcl_deps_config::model::{Item, Kind};
use hcl_deps_config::{Address, InstanceKey};
use hcl_deps_eval::{Difference, Value};
use hcl_deps_semantics::graph::{Graph, NodeId, ScopeId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::written;
use crate::rename::{Argument, Candidate, likely_renames, moved};
use crate::report::Remedy;
use crate::simulation::{Action, Plan, SimulatedState, changed_arguments};

#[derive(Default)]
pub(super) struct Renames {
    /// By the node in the applied graph.
    from: FxHashMap<NodeId, Remedy>,
    /// By the node in the present graph.
    to: FxHashMap<NodeId, Remedy>,
}

impl Renames {
    pub fn of(plan: &Plan) -> Self {
        let mut renames = Self::default();
        let Some(applied) = plan.applied else { return renames };
        let (old, new) = (&applied.graph, &plan.now.graph);
        let destroyed =
            plan.changes.iter().filter(|it| it.action == Action::Destroy && it.node.is_none());
        let created = plan.changes.iter().filter(|it| it.action == Action::Create);
        let gone = lacking(old, new, destroyed.filter_map(|change| change.applied));
        let come = lacking(new, old, created.filter_map(|change| change.node));
        // Calls first, since their rename covers all that they hold.
        for kind in [Kind::Call, Kind::Resource] {
            let is_open = |graph: &Graph, taken: &FxHashMap<_, _>, node| {
                graph.kind(node) == kind
                    && graph.with_calls(node).all(|it| !taken.contains_key(&it))
            };
            let mut by_type = FxHashMap::<_, [Vec<NodeId>; 2]>::default();
            for (side, graph, nodes, taken) in
                [(0, old, &gone, &renames.from), (1, new, &come, &renames.to)]
            {
                for &node in nodes.iter().filter(|&&node| is_open(graph, taken, node)) {
                    by_type.entry(type_of(graph, node)).or_default()[side].push(node);
                }
            }
            let pairs = by_type.values().flat_map(|[gone, come]| {
                let old = gone.iter().map(|&it| candidate(applied, it));
                let new = come.iter().map(|&it| candidate(&plan.now, it));
                let pairs = likely_renames(old, new, |a, b| {
                    keeps_identity(applied, gone[a], &plan.now, come[b])
                });
                pairs.into_iter().map(|(a, b)| (gone[a], come[b]))
            });
            for (from, to) in pairs {
                if let Some(remedy) = moved_block(old, from, new, to) {
                    renames.from.insert(from, remedy.clone());
                    renames.to.insert(to, remedy);
                }
            }
        }
        renames
    }

    pub fn of_deleted(&self, applied: &Graph, node: NodeId) -> Option<&Remedy> {
        applied.with_calls(node).find_map(|block| self.from.get(&block))
    }

    pub fn of_added(&self, now: &Graph, node: NodeId) -> Option<&Remedy> {
        now.with_calls(node).find_map(|block| self.to.get(&block))
    }
}

/// These nodes of `own` and the calls above them, as far as `other` lacks them. In node order.
fn lacking(own: &Graph, other: &Graph, nodes: impl Iterator<Item = NodeId>) -> Vec<NodeId> {
    let blocks = nodes.flat_map(|node| own.with_calls(own.declared(node)));
    let blocks = FxHashSet::from_iter(blocks.filter(|&it| other.node_with(own.key(it)).is_none()));
    let mut blocks = Vec::from_iter(blocks);
    blocks.sort_unstable();
    blocks
}

/// A resource's type, or where a call's module is.
fn type_of(graph: &Graph, node: NodeId) -> String {
    let item = graph.item(node);
    let directory = graph.callee(node).and_then(|callee| graph.scope(callee).path());
    let local = directory.filter(|_| item.source().is_some_and(|source| source.starts_with('.')));
    let written = || item.source().unwrap_or(&item.key.type_name).to_string();
    local.map_or_else(written, |path| path.to_string_lossy().into_owned())
}

fn candidate(state: &SimulatedState, block: NodeId) -> Candidate {
    let (item, first) = (state.graph.item(block), state.arguments(block).first());
    let describe = |one: written::Written| {
        let value = first.and_then(|all| all.shape.collection()?.field(&one.path));
        Argument::new(&one.path, Some(&one.value.to_string()), value.map(|it| it.identity()))
    };
    let arguments = written::argument(item, "").into_iter().map(describe).collect();
    Candidate { name: item.key.name.clone(), arguments }
}

/// A resource that would be replaced anyway, as one of another name is, gains nothing by a move.
fn keeps_identity(old: &SimulatedState, from: NodeId, new: &SimulatedState, to: NodeId) -> bool {
    let both = old.arguments(from).first().zip(new.arguments(to).first());
    both.is_none_or(|(applied, given)| is_not_replaced(&new.graph, to, applied, given))
}

pub(super) fn is_not_replaced(graph: &Graph, node: NodeId, applied: &Value, given: &Value) -> bool {
    let changed = changed_arguments(&graph.type_facts(node), applied, given);
    !changed.iter().any(|it| it.cause.events().is_empty() && it.replacement == Difference::Certain)
}

/// Written in the innermost module that holds both. `None` if an address would need a key.
fn moved_block(old: &Graph, from: NodeId, new: &Graph, to: NodeId) -> Option<Remedy> {
    let holds_both =
        |&call: &NodeId| old.enclosing_calls(from).any(|it| old.key(it) == new.key(call));
    let call = new.enclosing_calls(to).find(holds_both);
    let scope = call.map_or(Some(ScopeId::ROOT), |call| new.callee(call))?;
    let old_scope =
        call.map_or(Some(ScopeId::ROOT), |call| old.callee(old.node_with(new.key(call))?))?;
    let relative = |graph: &Graph, node, scope| {
        let depth = graph.with_calls(node).position(|block| graph.scope_of(block) == scope)?;
        let mut calls = graph.enclosing_calls(node).take(depth);
        let whole = graph.address_of(node).0;
        calls
            .all(|call| !graph.item(call).repeats())
            .then(|| Address(whole[whole.len() - 1 - depth..].into()))
    };
    // The block may have been renamed twice, with a move for the first time.
    let moves = new.scope(scope).module.blocks_of("moved");
    let moves = Vec::from_iter(moves.filter_map(Address::ends_of));
    let next = |at: &Address| Some(moves.iter().find(|it| it[0] == *at)?[1].clone());
    let latest =
        std::iter::successors(relative(old, from, old_scope), next).take(moves.len() + 1).last();
    let ends = [latest?, relative(new, to, scope)?];
    let outermost = new.with_calls(to).find(|&block| new.scope_of(block) == scope)?;
    moved(ends, [old.item(from), new.item(to)].map(repetition), new.item(outermost).at())
}

fn repetition(item: &Item) -> Option<&str> {
    item.repetition().map(|attribute| attribute.name.as_str())
}

/// For a block that keeps its name, and gains or loses `count`. `old` is the repetition that it had.
pub(super) fn first_index(graph: &Graph, block: NodeId, old: Option<&str>) -> Option<Remedy> {
    let item = graph.item(block);
    let [whole, first] = [InstanceKey::None, InstanceKey::Index(0)]
        .map(|key| Address::default().child(&item.key, key));
    // The engines refuse two moves from one address, or to one.
    let moves = graph.scope(graph.scope_of(block)).module.blocks_of("moved");
    let is_taken = moves
        .flat_map(written::all_of)
        .any(|end| Address::written(end.value).as_ref() == Some(&first));
    moved([whole.clone(), whole], [old, repetition(item)], item.at()).filter(|_| !is_taken)
}
