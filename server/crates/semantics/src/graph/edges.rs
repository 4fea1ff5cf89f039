//! Holds the edges of a graph in both directions, and the order that they give.

use rayon::prelude::*;

use super::local_edit::LocalEdit;
use super::wiring::written_in;
use super::{Edge, Graph, NodeId, Via};

/// How many nodes are worth a task of their own.
const BATCH: usize = 1024;

/// The edges of every node, in one allocation.
#[derive(Debug, Default)]
pub(super) struct Adjacency {
    starts: Vec<u32>,
    edges: Vec<Edge>,
}

impl Adjacency {
    fn new(nodes: usize, pairs: impl Iterator<Item = (NodeId, Edge)> + Clone) -> Self {
        // Each entry is first a count, then where the next edge of the node before it goes.
        let mut starts = vec![0_u32; nodes + 2];
        pairs.clone().for_each(|(from, _)| starts[from.index() + 2] += 1);
        for node in 1..starts.len() {
            starts[node] += starts[node - 1];
        }
        let mut edges =
            vec![Edge { node: NodeId(0), via: Via::Member }; starts[nodes + 1] as usize];
        pairs.for_each(|(from, edge)| {
            edges[starts[from.index() + 1] as usize] = edge;
            starts[from.index() + 1] += 1;
        });
        Self { starts, edges }
    }

    pub(super) fn of(&self, node: NodeId) -> &[Edge] {
        &self.edges[self.starts[node.index()] as usize..self.starts[node.index() + 1] as usize]
    }
}

#[derive(Debug, Default)]
pub(super) struct Edges {
    pub dependencies: Adjacency,
    pub dependents: Adjacency,
    /// Every node, after its dependencies wherever no cycle prevents that.
    pub order: Vec<NodeId>,
    pub has_cycle: bool,
}

impl Edges {
    pub(super) fn of(graph: &Graph) -> Self {
        let nodes = Vec::from_iter(graph.nodes());
        let batches: Vec<_> = nodes.par_chunks(BATCH).map(|it| written_in(graph, it)).collect();
        Self::new(graph, Adjacency::new(nodes.len(), batches.iter().flatten().copied()))
    }

    /// The same as `of`, at the cost of wiring only the edited modules.
    pub(super) fn after(edit: &LocalEdit) -> Self {
        let LocalEdit { old, new, .. } = *edit;
        let edited = new.scopes().filter(|&(scope, _)| edit.is_edited(scope));
        let nodes = Vec::from_iter(edited.flat_map(|(scope, _)| new.own_nodes(scope)));
        let written = Adjacency::new(new.node_count(), written_in(new, &nodes).into_iter());
        let (earlier, mut later) = (new.counterparts_in(old), Vec::from_iter(old.nodes()));
        for (node, was) in new.nodes().zip(&earlier) {
            was.iter().for_each(|was| later[was.index()] = node);
        }
        let renumbered = |edge: &Edge| Edge { node: later[edge.node.index()], ..*edge };
        let mut starts = Vec::with_capacity(new.node_count() + 1);
        let mut edges =
            Vec::with_capacity(old.edges.dependencies.edges.len() + written.edges.len());
        for (node, was) in new.nodes().zip(earlier) {
            starts.push(edges.len() as u32);
            let (scope, kept) =
                (new.scope_of(node), was.map_or(&[][..], |it| old.dependencies(it)));
            if !edit.reaches(scope) {
                edges.extend(kept.iter().map(renumbered));
                continue;
            }
            // A node's inputs come first, and are written in its call.
            for (is_input, writer) in [(true, new.caller(scope)), (false, Some(scope))] {
                let is_part = |edge: &&Edge| matches!(edge.via, Via::Input(_)) == is_input;
                match writer.is_some_and(|it| edit.is_edited(it)) {
                    true => edges.extend(written.of(node).iter().filter(is_part)),
                    false => edges.extend(kept.iter().filter(is_part).map(renumbered)),
                }
            }
        }
        starts.push(edges.len() as u32);
        Self::new(new, Adjacency { starts, edges })
    }

    fn new(graph: &Graph, dependencies: Adjacency) -> Self {
        let (count, nodes) = (graph.node_count(), (0..graph.node_count() as u32).map(NodeId));
        let reversed = nodes.flat_map(|node| {
            dependencies.of(node).iter().map(move |&edge| (edge.node, Edge { node, ..edge }))
        });
        let ((order, has_cycle), dependents) =
            rayon::join(|| sorted(count, &dependencies), || Adjacency::new(count, reversed));
        Self { dependencies, dependents, order, has_cycle }
    }
}

/// Depth first, without recursion. True if there is a cycle.
fn sorted(count: usize, dependencies: &Adjacency) -> (Vec<NodeId>, bool) {
    let (mut entered, mut left) = (vec![false; count], vec![false; count]);
    let (mut stack, mut order, mut has_cycle) = (Vec::new(), Vec::with_capacity(count), false);
    for start in (0..count as u32).map(NodeId) {
        if !std::mem::replace(&mut entered[start.index()], true) {
            stack.push((start, dependencies.of(start).iter()));
        }
        while let Some((node, edges)) = stack.last_mut() {
            match edges.find(|edge| !left[edge.node.index()]).map(|edge| edge.node) {
                Some(next) if std::mem::replace(&mut entered[next.index()], true) => {
                    has_cycle = true
                }
                Some(next) => stack.push((next, dependencies.of(next).iter())),
                None => {
                    left[node.index()] = true;
                    order.push(*node);
                    stack.pop();
                }
            }
        }
    }
    (order, has_cycle)
}
