//! The direct links between blocks, seen through the nodes that only pass values on.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::{Link, LinkKind};
use crate::Root;
use crate::graph::{Edge, Hop, NodeId, Via};
use crate::model::{Kind, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Side {
    Dependencies,
    Dependents,
}

impl Side {
    pub(super) fn far_end(self, link: &Link) -> NodeId {
        match self {
            Self::Dependencies => link.to,
            Self::Dependents => link.from,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Linker<'a> {
    pub root: &'a Root,
    /// Is drawn whatever its kind.
    pub focus: NodeId,
}

impl Linker<'_> {
    /// The blocks directly inside a call.
    pub(super) fn members(self, call: NodeId) -> impl Iterator<Item = NodeId> {
        let graph = &self.root.graph;
        let members = graph.callee(call).into_iter().flat_map(|scope| graph.members(scope));
        members.filter(|&node| graph.kind(node).has_type() || graph.kind(node) == Kind::Call)
    }

    /// One link for each neighbour: those made by `depends_on` first, then the nearest.
    pub(super) fn links(self, block: NodeId, side: Side) -> Vec<Link> {
        let mut first = self.first_hops(block, side);
        first.sort_by_key(|&(_, hop)| self.kind_of(hop) != LinkKind::DependsOn);
        let mut pending: VecDeque<(NodeId, Hop)> = first.into();
        let (mut passed, mut linked) = (FxHashSet::default(), FxHashSet::from_iter([block]));
        let mut links = Vec::new();
        while let Some((node, written)) = pending.pop_front() {
            match self.block_at(node, block, side) {
                Some(far) if linked.insert(far) => links.push(self.link(block, far, side, written)),
                None if passed.insert(node) => {
                    // A link is placed where the dependent states it.
                    let onward = self.hops(node, side).map(|(next, hop)| match side {
                        Side::Dependencies => (next, written),
                        Side::Dependents => (next, hop),
                    });
                    pending.extend(onward);
                }
                _ => {}
            }
        }
        links.sort_by_key(|link| link.kind != LinkKind::DependsOn);
        links
    }

    /// A call also takes through its inputs, and gives through its outputs and its end.
    fn first_hops(self, block: NodeId, side: Side) -> Vec<(NodeId, Hop)> {
        let graph = &self.root.graph;
        let inside =
            graph.below(block).take_while(|&n| Some(graph.scope_of(n)) == graph.callee(block));
        let ports = inside.filter(|&node| match side {
            Side::Dependencies => matches!(graph.kind(node), Kind::Variable | Kind::CallEnd),
            Side::Dependents => {
                matches!(graph.kind(node), Kind::Output | Kind::Unseen | Kind::CallEnd)
            }
        });
        let hops = std::iter::once(block).chain(ports).flat_map(|node| self.hops(node, side));
        hops.filter(|&(far, _)| !graph.is_below(far, block)).collect()
    }

    /// Each edge with the node that it leads to. Frames show what lies in a module, and a provider
    /// matters only if it depends on a resource.
    fn hops(self, node: NodeId, side: Side) -> impl Iterator<Item = (NodeId, Hop)> {
        let graph = &self.root.graph;
        let edges = match side {
            Side::Dependencies => graph.dependencies(node),
            Side::Dependents => graph.dependents(node),
        };
        let hop = move |&edge: &Edge| match side {
            Side::Dependencies => (edge.node, Hop { from: node, edge }),
            Side::Dependents => (edge.node, Hop { from: edge.node, edge: Edge { node, ..edge } }),
        };
        edges.iter().map(hop).filter(move |(_, Hop { edge, .. })| match edge.via {
            Via::Enclosing | Via::Member => false,
            Via::Provider => edge.node == self.focus || self.root.flow.reaches_managed(edge.node),
            _ => true,
        })
    }

    /// The block at which a walk from `origin` ends; `None` where it passes through. A call is
    /// linked to other calls, not to their contents.
    fn block_at(self, node: NodeId, origin: NodeId, side: Side) -> Option<NodeId> {
        let graph = &self.root.graph;
        match (graph.kind(node), side) {
            _ if node == self.focus => Some(node),
            (Kind::Output, Side::Dependencies) | (Kind::Variable, Side::Dependents)
                if graph.kind(origin) == Kind::Call =>
            {
                graph.enclosing_calls(node).next()
            }
            (Kind::Local | Kind::Variable | Kind::Output, _) => None,
            _ => Some(graph.declared(node)),
        }
    }

    fn link(self, block: NodeId, far: NodeId, side: Side, written: Hop) -> Link {
        let (from, to) = if side == Side::Dependencies { (block, far) } else { (far, block) };
        let at = self.root.graph.edge_anchor(written.from, written.edge);
        Link { from, to, kind: self.kind_of(written), at, label: None, in_chain: false }
    }

    fn kind_of(self, Hop { from, edge }: Hop) -> LinkKind {
        match self.root.graph.reference(from, edge.via) {
            Some(reference) if reference.role == Role::DependsOn => LinkKind::DependsOn,
            None if edge.via == Via::Provider => LinkKind::Provider,
            _ => LinkKind::Reference,
        }
    }
}
