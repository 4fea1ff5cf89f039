//! Finds the graph's cycles: the shortest one in each strongly connected component.

use crate::graph::{Graph, Hop, NodeId};

/// Searching from every member would be quadratic. A component with more places than this at which
/// its cycles close gets the shortest cycle through these.
const MAX_SEARCHES: usize = 64;

pub fn shortest_cycles(graph: &Graph) -> Vec<Vec<Hop>> {
    if !graph.has_cycle() {
        return Vec::new();
    }
    let (mut closers, component) = (closers(graph), components(graph));
    closers.sort_by_key(|node| (component[node.index()], *node));
    closers.dedup();

    let together = |a: NodeId, b: NodeId| component[a.index()] == component[b.index()];
    let through = |&start: &NodeId| {
        graph.shortest_paths(start, |hop| together(start, hop.edge.node), |it| it == start).next()
    };
    let shortest = |starts: &[NodeId]| {
        starts.iter().take(MAX_SEARCHES).filter_map(through).min_by_key(Vec::len)
    };
    closers.chunk_by(|&a, &b| together(a, b)).filter_map(shortest).collect()
}

/// The targets of the edges that go against the dependency order. Every cycle holds one.
fn closers(graph: &Graph) -> Vec<NodeId> {
    let mut done = vec![false; graph.node_count()];
    let mut closers = Vec::new();
    for &node in graph.dependency_order() {
        let targets = graph.dependencies(node).iter().map(|edge| edge.node);
        closers.extend(targets.filter(|target| !done[target.index()]));
        done[node.index()] = true;
    }
    closers
}

/// For each node, one member that stands for its component: the second pass of Kosaraju's
/// algorithm, of which the depth-first dependency order is the first.
fn components(graph: &Graph) -> Vec<Option<NodeId>> {
    let mut component = vec![None; graph.node_count()];
    let mut pending = Vec::new();
    for &leader in graph.dependency_order().iter().rev() {
        pending.push(leader);
        while let Some(node) = pending.pop() {
            if component[node.index()].is_none() {
                component[node.index()] = Some(leader);
                pending.extend(graph.dependents(node).iter().map(|edge| edge.node));
            }
        }
    }
    component
}
