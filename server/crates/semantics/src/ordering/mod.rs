//! The order in which an apply creates and destroys, which a plan does not show.

mod count_inputs;
mod create_first;
mod cycles;
pub mod describe;
mod empty_blocks;
mod pruning;
mod versions;

use std::collections::VecDeque;

use hcl_deps_config::model::Kind;
use rustc_hash::FxHashSet;

use crate::graph::{Edge, Graph, NodeId};
pub use count_inputs::CountInputs;
pub use create_first::{CreateFirst, CreateFirstFlags, written_flag};
pub use cycles::shortest_cycles;
pub use empty_blocks::{Chain, Chains};
pub use pruning::Pruning;
pub use versions::Releases;

/// The nodes that `next` leads to from `starts`, nearest first and without `starts`.
/// The walk goes on past a node only where `passes` allows.
pub fn outward<'a>(
    graph: &'a Graph,
    starts: impl IntoIterator<Item = NodeId>,
    next: fn(&Graph, NodeId) -> &[Edge],
    mut passes: impl FnMut(NodeId) -> bool + 'a,
) -> impl Iterator<Item = NodeId> {
    let starts: Vec<_> = starts.into_iter().collect();
    let mut seen: FxHashSet<_> = starts.iter().copied().collect();
    let mut step = move |node, pending: &mut VecDeque<NodeId>| {
        pending.extend(next(graph, node).iter().map(|edge| edge.node).filter(|&n| seen.insert(n)));
    };
    let mut pending = VecDeque::new();
    starts.into_iter().for_each(|start| step(start, &mut pending));
    std::iter::from_fn(move || {
        let node = pending.pop_front()?;
        if passes(node) {
            step(node, &mut pending);
        }
        Some(node)
    })
}

/// Whether a node only hands values on.
pub fn is_plumbing(kind: Kind) -> bool {
    matches!(kind, Kind::Local | Kind::Variable | Kind::Output | Kind::CallEnd)
}
