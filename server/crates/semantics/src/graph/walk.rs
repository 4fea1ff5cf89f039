//! Walks over the graph. None recurses, and all end on a graph with cycles.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use fixedbitset::FixedBitSet;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Edge, Graph, NodeId};

/// One edge of a path: `from` depends on `edge.node`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hop {
    pub from: NodeId,
    pub edge: Edge,
}

impl Graph {
    /// The given nodes and all that they depend on.
    pub fn with_ancestors(&self, nodes: impl IntoIterator<Item = NodeId>) -> FixedBitSet {
        self.reach(nodes, Self::dependencies, |_, _| true)
    }

    /// The given nodes and all that depend on them.
    pub fn with_descendants(&self, nodes: impl IntoIterator<Item = NodeId>) -> FixedBitSet {
        self.reach(nodes, Self::dependents, |_, _| true)
    }

    /// The same, without those that only follow the end of a call which holds one of them.
    pub fn with_readers(&self, nodes: impl IntoIterator<Item = NodeId>) -> FixedBitSet {
        self.reach(nodes, Self::dependents, |node, edge| !self.only_completes(node, edge.via))
    }

    /// The given nodes and all that `next` leads to, over the edges that `allows` lets a node take.
    pub fn reach(
        &self,
        nodes: impl IntoIterator<Item = NodeId>,
        next: fn(&Self, NodeId) -> &[Edge],
        allows: impl Fn(NodeId, Edge) -> bool,
    ) -> FixedBitSet {
        let mut reached = FixedBitSet::with_capacity(self.node_count());
        let mut pending: Vec<_> = nodes.into_iter().filter(|n| !reached.put(n.index())).collect();
        while let Some(node) = pending.pop() {
            for &edge in next(self, node) {
                if !reached[edge.node.index()] && allows(node, edge) {
                    reached.insert(edge.node.index());
                    pending.push(edge.node);
                }
            }
        }
        reached
    }

    /// The shortest path to each goal that `from` reaches without passing another, over the hops
    /// allowed. The nearest come first, and each has at least one hop.
    pub fn shortest_paths(
        &self,
        from: NodeId,
        allows: impl Fn(Hop) -> bool,
        is_goal: impl Fn(NodeId) -> bool,
    ) -> impl Iterator<Item = Vec<Hop>> {
        let mut arrivals = FxHashMap::<NodeId, Hop>::default();
        let (mut hops, mut pending) = (self.hops_from(from), VecDeque::new());
        std::iter::from_fn(move || {
            loop {
                for hop in hops.by_ref().filter(|&hop| allows(hop)) {
                    let Entry::Vacant(unvisited) = arrivals.entry(hop.edge.node) else { continue };
                    unvisited.insert(hop);
                    if is_goal(hop.edge.node) {
                        return Some(path_ending_in(hop, from, &arrivals));
                    }
                    pending.push_back(hop.edge.node);
                }
                hops = self.hops_from(pending.pop_front()?);
            }
        })
    }

    /// For each node, the bits of the `sources` that it is or follows. A bit is below 128.
    pub fn followed(&self, sources: impl Iterator<Item = (usize, NodeId)>) -> Vec<u128> {
        let mut bits = vec![0; self.node_count()];
        sources.for_each(|(bit, source)| bits[source.index()] |= 1 << bit);
        for &node in self.dependency_order() {
            for edge in self.dependencies(node) {
                bits[node.index()] |= bits[edge.node.index()];
            }
        }
        bits
    }

    /// Those of these pairs in which the first node follows one of the nodes that the second stands
    /// for. It takes one pass over the graph for every 128 second nodes, where a walk for each pair
    /// could cost the square of the graph.
    pub fn ordered_pairs(
        &self,
        pairs: impl Iterator<Item = (NodeId, NodeId)>,
        stands_for: impl Fn(NodeId) -> Vec<NodeId>,
    ) -> FxHashSet<(NodeId, NodeId)> {
        let mut pairs = Vec::from_iter(pairs);
        pairs.sort_unstable_by_key(|&(_, earlier)| earlier);
        let by_earlier = Vec::from_iter(pairs.chunk_by(|a, b| a.1 == b.1));
        let mut ordered = FxHashSet::default();
        for batch in by_earlier.chunks(u128::BITS as usize) {
            let groups = batch.iter().map(|pairs| stands_for(pairs[0].1)).enumerate();
            let sources = groups.flat_map(|(bit, all)| all.into_iter().map(move |it| (bit, it)));
            let bits = self.followed(sources);
            for (bit, pairs) in batch.iter().enumerate() {
                let has_bit = |edge: &Edge| bits[edge.node.index()] >> bit & 1 == 1;
                ordered.extend(
                    pairs.iter().filter(|(later, _)| self.dependencies(*later).iter().any(has_bit)),
                );
            }
        }
        ordered
    }

    /// Every node, after its dependencies wherever no cycle prevents that.
    pub fn dependency_order(&self) -> &[NodeId] {
        &self.edges.order
    }

    pub fn has_cycle(&self) -> bool {
        self.edges.has_cycle
    }
}

fn path_ending_in(last: Hop, start: NodeId, arrivals: &FxHashMap<NodeId, Hop>) -> Vec<Hop> {
    let earlier = |hop: &Hop| (hop.from != start).then(|| arrivals[&hop.from]);
    let mut path: Vec<Hop> = std::iter::successors(Some(last), earlier).collect();
    path.reverse();
    path
}
