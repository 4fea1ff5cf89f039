//! Plans the objects whose block is gone.

use hcl_deps_config::model::Kind;
use hcl_deps_config::{Address, Engine};
use hcl_deps_eval::NodeKey;
use hcl_deps_semantics::graph::{Graph, ScopeId};

use super::change::{Action, Change, Reason, Turn};
use super::instance::Slot;
use super::planner::Planner;

/// How many of the calls above an address a graph still has, and the module of the innermost.
pub(super) fn remaining_calls(graph: &Graph, address: &Address) -> (usize, Option<ScopeId>) {
    let calls = Vec::from_iter(address.node_keys().map_while(|key| graph.node_with(key)));
    (calls.len(), calls.last().and_then(|&call| graph.callee(call)))
}

/// Comes before the nodes, since a read may wait for the module that held such an object.
pub(super) fn plan_orphans(
    planner: &mut Planner,
    applied: &Graph,
    is_wanted: impl Fn(NodeKey) -> bool,
) {
    let graph = planner.graph;
    for object in
        planner.objects.of_blocks(|block| graph.node_with(block).is_none() && is_wanted(block))
    {
        let (calls, callee) = remaining_calls(graph, &object.address);
        // The engines tie an object only to the end of its own module, and a deleted call has none.
        let is_awaited =
            applied.kind(object.node) == Kind::Resource && calls == object.address.module().len();
        let is_out_of_sight = callee.is_some_and(|scope| graph.scope(scope).directory.is_err());
        if is_out_of_sight || matches!(applied.kind(object.node), Kind::Data | Kind::Ephemeral) {
            continue;
        }
        let turn = Turn { is_declared: false, position: object.node.index() };
        let is_kept = planner.moves.forgets(&object.address)
            // OpenTofu has noted that in the state.
            || (graph.engine == Engine::Tofu && applied.item(object.node).outlives_its_instance());
        let id = planner.so_far.changes.add(Change {
            action: if is_kept { Action::Forget } else { Action::Destroy },
            node: None,
            applied: Some(object.node),
            is_certain: object.slot.condition.is_none(),
            slot: Slot { address: object.address, ..object.slot.clone() },
            reason: Reason::Instances,
            after: None,
        });
        if let Some(end) = callee.filter(|_| is_awaited).and_then(|scope| graph.end(scope)) {
            planner.so_far.pending.add(end, turn, id);
        }
    }
}
