//! Finds the pending changes that a wait source waits for.

use hcl_deps_config::Engine;
use hcl_deps_config::model::Kind;
use hcl_deps_semantics::graph::{Hop, NodeId};
use hcl_deps_semantics::waits::{Wait, Waits};

use super::planned::{ChangeId, Changes};
use crate::forecast::Action;

/// Every wait may have every change behind it, and to list them all would cost the square of the plan.
const MAX_TRIGGERS: usize = 50;

/// A `depends_on`, reference or condition that makes reads wait in this plan.
#[derive(Clone)]
pub(super) struct Fired {
    pub wait: Wait,
    /// From the wait source to the nearest trigger.
    pub way: Vec<Hop>,
    /// With the one at the end of the way first.
    pub triggers: Vec<ChangeId>,
}

impl Fired {
    /// Where there is no trigger, the way ends at an ephemeral resource.
    pub fn of(changes: &Changes, wait_source: NodeId) -> Option<Self> {
        let (graph, waits) = (&changes.root.graph, &changes.root.waits);
        let is_pending =
            |&id: &ChangeId| !matches!(changes.all[id].action, Action::Defer | Action::Import);
        let pending = |node| changes.at(node).filter(is_pending);
        let nearest = |is_trigger: &dyn Fn(NodeId) -> bool| {
            let way = |wait: &Wait| Some((*wait, Waits::chain(graph, wait, is_trigger)?));
            waits.held_by(wait_source).iter().find_map(way)
        };
        let is_reopened =
            |node| graph.engine == Engine::Tofu && graph.kind(node) == Kind::Ephemeral;
        let (wait, way) =
            nearest(&|node| pending(node).next().is_some()).or_else(|| nearest(&is_reopened))?;

        let first = way.last()?.edge.node;
        let awaited = NodeId::all_in(waits.awaited_through(graph, wait_source)?);
        let nodes = std::iter::once(first).chain(awaited.filter(|&node| node != first));
        Some(Self { wait, way, triggers: nodes.flat_map(pending).take(MAX_TRIGGERS).collect() })
    }
}
