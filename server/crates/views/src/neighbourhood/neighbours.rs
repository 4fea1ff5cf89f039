//! A block's direct neighbours as a list, for the call hierarchy.

use hcl_deps_check::Root;
use hcl_deps_semantics::graph::{Graph, Hop, NodeId};
use hcl_deps_syntax::Anchor;
use rustc_hash::FxHashMap;

use super::ways::{Side, Walker, Way};

#[derive(Clone, Debug)]
pub struct Neighbour {
    pub node: NodeId,
    /// The first node that was seen through, unless there is also a direct way.
    pub through: Option<NodeId>,
    /// Where the dependent states the dependency; always in its own block.
    pub anchors: Vec<Anchor>,
}

/// Its own come first, then those of the calls above it. The dependencies of a call end with the blocks inside it.
pub fn neighbours(root: &Root, block: NodeId, side: Side) -> Vec<Neighbour> {
    let (graph, walker) = (&root.graph, Walker { root, focus: block });
    let (mut neighbours, mut places) = (Vec::new(), FxHashMap::default());
    let mut add = |node: NodeId, through: Option<NodeId>, at: Anchor| {
        let place = *places.entry(node).or_insert(neighbours.len());
        if place == neighbours.len() {
            neighbours.push(Neighbour { node, through, anchors: Vec::new() });
        }
        let neighbour = &mut neighbours[place];
        neighbour.through = through.and(neighbour.through);
        if !neighbour.anchors.contains(&at) {
            neighbour.anchors.push(at);
        }
    };
    let mut ways = walker.ways(block, side);
    ways.sort_by_key(|way| way.near != block);
    for Way { far, through, written, .. } in ways {
        let dependent = if side == Side::Dependencies { block } else { far };
        add(far, through, place_in(graph, dependent, written));
    }
    for member in walker.members(block).filter(|_| side == Side::Dependencies) {
        add(member, None, graph.item(block).header());
    }
    neighbours
}

/// The text of a hop, or the dependent's header if that text is somewhere else.
fn place_in(graph: &Graph, dependent: NodeId, hop: Hop) -> Anchor {
    let (block, written) = (graph.item(dependent), graph.edge_anchor(hop.from, hop.edge));
    let is_own = graph.item(graph.writer(hop)).at() == block.at();
    if is_own && written.file == block.at().file { written } else { block.header() }
}
