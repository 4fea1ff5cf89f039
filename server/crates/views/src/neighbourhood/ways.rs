//! The ways from a block to its direct neighbours, through the nodes that only pass values on.
//! The drawn graph and the call hierarchy are both made of these, and so agree.

use std::collections::VecDeque;

use hcl_deps_check::Root;
use hcl_deps_config::model::Kind;
use hcl_deps_semantics::graph::{Hop, NodeId, ScopeId, Via};
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Dependencies,
    Dependents,
}

#[derive(Clone, Copy)]
pub(super) struct Way {
    /// The block itself, or a call above it that is ordered as a whole.
    pub near: NodeId,
    pub far: NodeId,
    /// The first node that was seen through.
    pub through: Option<NodeId>,
    /// Where the dependent states it.
    pub written: Hop,
}

#[derive(Clone, Copy)]
pub(super) struct Walker<'a> {
    pub root: &'a Root,
    /// Is a block whatever its kind.
    pub focus: NodeId,
}

impl Walker<'_> {
    /// The blocks directly inside a call.
    pub(super) fn members(self, call: NodeId) -> impl Iterator<Item = NodeId> {
        let graph = &self.root.graph;
        let members = graph.callee(call).into_iter().flat_map(|scope| graph.members(scope));
        members.filter(|&node| graph.kind(node).has_type() || graph.kind(node) == Kind::Call)
    }

    /// The shortest come first. Several may lead to one neighbour.
    pub(super) fn ways(self, block: NodeId, side: Side) -> Vec<Way> {
        let mut pending: VecDeque<Way> = self.first_steps(block, side).into();
        let (mut passed, mut ways) = (FxHashSet::default(), Vec::new());
        while let Some(way) = pending.pop_front() {
            if let Some(far) = self.block_at(way, block, side) {
                let near = self.ordered_call(way, block, side).unwrap_or(way.near);
                ways.extend((far != block).then_some(Way { near, far, ..way }));
                continue;
            }
            // Each of the block's own references is followed, since each is a place to show.
            let reference = (side == Side::Dependencies)
                .then(|| self.root.graph.edge_anchor(way.written.from, way.written.edge));
            if passed.insert((way.far, reference)) {
                let through = way.through.or(Some(way.far));
                pending.extend(self.hops(way.far, block, side).map(|(far, hop)| {
                    let written = if side == Side::Dependents { hop } else { way.written };
                    Way { far, through, written, ..way }
                }));
            }
        }
        ways
    }

    /// A call also takes through its inputs, and gives through its outputs and its end. A block
    /// also waits for the `depends_on`, `count` and `for_each` of the calls above it.
    fn first_steps(self, block: NodeId, side: Side) -> Vec<Way> {
        let graph = &self.root.graph;
        let inside =
            graph.below(block).take_while(|&n| Some(graph.scope_of(n)) == graph.callee(block));
        let ports = inside.filter(|&node| match side {
            Side::Dependencies => matches!(graph.kind(node), Kind::Variable | Kind::CallEnd),
            Side::Dependents => {
                matches!(graph.kind(node), Kind::Output | Kind::Unseen | Kind::CallEnd)
            }
        });
        let own = std::iter::once(block).chain(ports).map(|start| (block, start));
        let above = graph.enclosing_calls(block).filter(|_| side == Side::Dependencies);
        let steps = own.chain(above.map(|call| (call, call))).flat_map(|(near, start)| {
            let through = (near != block).then_some(near);
            let step = move |(far, written)| Way { near, far, through, written };
            self.hops(start, block, side).map(step)
        });
        steps.filter(|step| !graph.is_below(step.far, block)).collect()
    }

    /// Each edge with the node that it leads to.
    fn hops(self, node: NodeId, block: NodeId, side: Side) -> impl Iterator<Item = (NodeId, Hop)> {
        let graph = &self.root.graph;
        let (up, down) = (side == Side::Dependencies, side == Side::Dependents);
        let up = up.then(|| graph.hops_from(node).map(|hop| (hop.edge.node, hop)));
        let down = down.then(|| graph.hops_to(node).map(|hop| (hop.from, hop)));
        let hops = up.into_iter().flatten().chain(down.into_iter().flatten());
        // What uses a module as a whole, as `module.a[each.key].id` does, depends on its end.
        // Everything in the module leads there, but a value that is only passed in is not used by that.
        let is_part_of_whole =
            node == block || matches!(graph.kind(node), Kind::Output | Kind::CallEnd);
        hops.filter(move |(_, Hop { edge, .. })| match edge.via {
            Via::Enclosing => false,
            Via::Member => side == Side::Dependents && is_part_of_whole,
            // Nearly every block has a provider, which matters only if it depends on a resource.
            Via::Provider => edge.node == self.focus || self.root.flow.reaches_managed(edge.node),
            _ => true,
        })
    }

    /// The block at which a way ends; `None` where it goes on. A call is linked to other calls,
    /// not to their contents.
    fn block_at(self, way: Way, block: NodeId, side: Side) -> Option<NodeId> {
        let (graph, node) = (&self.root.graph, way.far);
        match (graph.kind(node), side) {
            _ if node == self.focus => Some(node),
            _ if self.is_root_value(node) => (block == self.focus).then_some(node),
            (Kind::CallEnd, Side::Dependents) if way.written.edge.via == Via::Member => None,
            (Kind::Output, Side::Dependencies) | (Kind::Variable, Side::Dependents)
                if graph.kind(way.near) == Kind::Call =>
            {
                graph.enclosing_calls(node).next()
            }
            (Kind::Local | Kind::Variable | Kind::Output, _) => None,
            _ => Some(graph.declared(node)),
        }
    }

    /// The call above `block` that a dependent names in its `depends_on`.
    fn ordered_call(self, way: Way, block: NodeId, side: Side) -> Option<NodeId> {
        let graph = &self.root.graph;
        let named = graph.declared(way.written.edge.node);
        (side == Side::Dependents
            && graph.is_depends_on(way.written)
            && graph.is_below(block, named))
        .then_some(named)
    }

    /// A variable or an output of the root. Only the focus has those as neighbours.
    pub(super) fn is_root_value(self, node: NodeId) -> bool {
        let graph = &self.root.graph;
        matches!(graph.kind(node), Kind::Variable | Kind::Output)
            && graph.scope_of(node) == ScopeId::ROOT
    }
}
