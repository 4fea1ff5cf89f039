//! Summarises each node's ancestors, so that no rule has to walk them.

use hcl_deps_config::Engine;
use hcl_deps_config::model::Kind;

use super::outcome::Presence;
use crate::graph::{Graph, NodeId};
use crate::waits::Wait;

/// Covers the node itself too.
#[derive(Clone, Copy, Debug, Default)]
pub struct Upstream {
    /// Neither the node nor a call above it is provably empty.
    pub is_live: bool,
    /// The nearest live thing that can have a pending change.
    pub nearest: Option<NodeId>,
    distance: u32,
    /// In OpenTofu only, a live ephemeral resource.
    pub ephemeral: Option<NodeId>,
    pub managed: bool,
}

impl Upstream {
    /// What fires a wait. In OpenTofu an ephemeral resource comes first, as it fires on every plan.
    pub(crate) fn trigger(all: &[Self], wait: &Wait) -> Option<NodeId> {
        let (target, upstream) = (wait.edge.node, &all[wait.edge.node.index()]);
        let mut triggers = [upstream.ephemeral, upstream.nearest].into_iter().flatten();
        triggers.find(|&trigger| wait.transitive || trigger == target)
    }

    pub(super) fn of(graph: &Graph, node: NodeId, presence: Presence, known: &[Self]) -> Self {
        let call = graph.enclosing_calls(node).next();
        let live =
            presence != Presence::Never && call.is_none_or(|call| known[call.index()].is_live);
        let kind = graph.kind(node);
        let managed = matches!(kind, Kind::Resource | Kind::Unseen);
        let always_pending = kind == Kind::Ephemeral && graph.engine == Engine::Tofu;
        let mut own = Self {
            nearest: (live && managed).then_some(node),
            is_live: live,
            distance: 0,
            ephemeral: (live && always_pending).then_some(node),
            managed,
        };
        for edge in graph.dependencies(node) {
            let above = known[edge.node.index()];
            if above.nearest.is_some()
                && (own.nearest.is_none() || above.distance + 1 < own.distance)
            {
                (own.nearest, own.distance) = (above.nearest, above.distance + 1);
            }
            own.ephemeral = own.ephemeral.or(above.ephemeral);
            own.managed |= above.managed;
        }
        own
    }
}
