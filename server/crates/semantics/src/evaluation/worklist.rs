//! The nodes that an edit reaches: those that it changed, and the readers of any that then came out
//! differently.

use fixedbitset::FixedBitSet;
use hcl_deps_config::model::Kind;

use crate::graph::{Delta, Graph, NodeId};

#[derive(Clone)]
pub struct Worklist<'a> {
    graph: &'a Graph,
    /// `None` in a first evaluation, which takes in every node.
    reached: Option<FixedBitSet>,
    altered: FixedBitSet,
}

impl<'a> Worklist<'a> {
    pub fn new(graph: &'a Graph, delta: Option<&Delta>) -> Self {
        let altered = FixedBitSet::with_capacity(graph.node_count());
        Self { graph, reached: delta.map(|delta| delta.changed.clone()), altered }
    }

    pub fn reaches(&self, node: NodeId) -> bool {
        self.reached.as_ref().is_none_or(|reached| reached[node.index()])
    }

    /// Goes on from a node that was evaluated again, unless it came out the same.
    pub fn pass(&mut self, node: NodeId, is_same: bool) {
        let (graph, Some(reached)) = (self.graph, &mut self.reached) else { return };
        // Whoever reads one output also reads the keys of its call.
        let call = graph.enclosing_calls(node).next().filter(|_| graph.kind(node) == Kind::Output);
        if !is_same || call.is_some_and(|call| self.altered[call.index()]) {
            self.altered.insert(node.index());
            let readers =
                graph.dependents(node).iter().filter(|e| !graph.only_completes(node, e.via));
            reached.extend(readers.map(|edge| edge.node.index()));
        }
    }
}
