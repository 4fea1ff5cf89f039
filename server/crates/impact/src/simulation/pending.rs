//! The pending changes of managed resources so far, and the reads that they defer.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use hcl_deps_config::Address;
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_semantics::waits::{Wait, Waits};
use rustc_hash::FxHashMap;

use super::change::{ChangeId, Changes, Turn};

/// A wait source, and a changed node that it waits for.
pub(super) type Awaited = (NodeId, (Turn, NodeId));

#[derive(Clone)]
pub(super) struct Pending {
    /// A change whose block is gone, or lies in a module that was not analysed, counts for the end
    /// of its module's call.
    by_node: FxHashMap<NodeId, Vec<ChangeId>>,
    /// The same, in the order of the plan.
    by_turn: BTreeMap<(Turn, NodeId), Vec<ChangeId>>,
    /// The nodes visited so far that are, or depend on, one of those.
    downstream: FixedBitSet,
}

impl Pending {
    pub fn new(graph: &Graph) -> Self {
        let downstream = FixedBitSet::with_capacity(graph.node_count());
        Self { by_node: FxHashMap::default(), by_turn: BTreeMap::new(), downstream }
    }

    pub fn add(&mut self, node: NodeId, turn: Turn, change: ChangeId) {
        self.by_node.entry(node).or_default().push(change);
        self.by_turn.entry((turn, node)).or_default().push(change);
        self.downstream.insert(node.index());
    }

    pub fn of(&self, node: NodeId) -> &[ChangeId] {
        self.by_node.get(&node).map_or(&[], Vec::as_slice)
    }

    /// To be called for every node, in dependency order.
    pub fn visit(&mut self, graph: &Graph, node: NodeId) {
        let mut dependencies = graph.dependencies(node).iter();
        if !self.by_node.is_empty() && dependencies.any(|edge| self.downstream[edge.node.index()]) {
            self.downstream.insert(node.index());
        }
    }

    pub fn may_fire(&self, wait: &Wait) -> bool {
        match wait.transitive {
            true => self.downstream[wait.edge.node.index()],
            false => self.by_node.contains_key(&wait.edge.node),
        }
    }

    /// For a data source or call.
    pub fn awaited_by(&self, graph: &Graph, waits: &Waits, node: NodeId) -> Vec<Awaited> {
        let fired = waits.of(graph, node).filter(|wait| self.may_fire(wait));
        let mut wait_sources = Vec::from_iter(fired.map(|wait| wait.wait_source));
        wait_sources.dedup();
        let reached = |wait_source| {
            let awaited = waits.awaited_through(graph, wait_source);
            let is_awaited =
                move |one: &&(_, NodeId)| awaited.is_some_and(|all| all[one.1.index()]);
            self.by_turn.keys().filter(is_awaited).map(move |&changed| (wait_source, changed))
        };
        wait_sources.into_iter().flat_map(reached).collect()
    }

    /// Of the pairs from `awaited_by`, the change that defers one instance of a read: a certain one
    /// if there is any.
    pub fn deferring(
        &self,
        changes: &Changes,
        awaited: &[Awaited],
        read: &Address,
    ) -> Option<(NodeId, NodeId, ChangeId)> {
        // Another instance of the read's own module does not count.
        let counts = |&(.., id): &(NodeId, NodeId, ChangeId)| {
            let (own, other) = (read.module(), changes.all[id].slot.address.module());
            let is_same_module =
                own.iter().map(|step| &step.0).eq(other.iter().map(|step| &step.0));
            !is_same_module || own.iter().zip(other).all(|(a, b)| a.1.may_be(&b.1))
        };
        let all = || {
            let each = awaited.iter().flat_map(|&(wait_source, changed)| {
                self.by_turn[&changed].iter().map(move |&id| (wait_source, changed.1, id))
            });
            each.filter(counts)
        };
        all().find(|&(.., id)| changes.all[id].is_certain).or_else(|| all().next())
    }
}
