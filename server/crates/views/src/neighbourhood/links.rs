//! The arrows from a block to its direct neighbours.

use hcl_deps_semantics::graph::{NodeId, Via};
use rustc_hash::FxHashSet;

use super::ways::{Side, Walker, Way};
use super::{Link, LinkKind};

impl Side {
    pub(super) fn far_end(self, link: &Link) -> NodeId {
        match self {
            Self::Dependencies => link.to,
            Self::Dependents => link.from,
        }
    }
}

impl Walker<'_> {
    /// One link for each neighbour: those made by `depends_on` first, then the nearest. The focus
    /// also has those that order a call above it.
    pub(super) fn links(self, block: NodeId, side: Side) -> Vec<Link> {
        let mut ways = self.ways(block, side);
        ways.sort_by_key(|way| !self.root.graph.is_depends_on(way.written));
        let mut linked = FxHashSet::default();
        ways.retain(|way| {
            (way.near == block || block == self.focus) && linked.insert((way.near, way.far))
        });
        ways.into_iter().map(|way| self.link(way, side)).collect()
    }

    fn link(self, Way { near, far, written, .. }: Way, side: Side) -> Link {
        let (from, to) = if side == Side::Dependencies { (near, far) } else { (far, near) };
        let kind = match written.edge.via {
            _ if self.root.graph.is_depends_on(written) => LinkKind::DependsOn,
            Via::Provider => LinkKind::Provider,
            _ => LinkKind::Reference,
        };
        let at = self.root.graph.edge_anchor(written.from, written.edge);
        Link { from, to, kind, at, label: None, in_chain: false }
    }
}
