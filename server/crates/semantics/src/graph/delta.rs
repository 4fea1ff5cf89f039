//! How one version of a root's graph differs from another. Nodes are paired by their keys, and
//! items are compared by content, so it makes no difference how either version was come by.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use hcl_deps_config::model::{Kind, block_type};

use super::local_edit::LocalEdit;
use super::{Edge, Graph, NodeId, Scope, ScopeId};

pub struct Delta<'a> {
    pub old: &'a Graph,
    pub new: &'a Graph,
    /// The nodes that are new, or differ in what they say, in what that names or in what is read of
    /// them.
    pub changed: FixedBitSet,
    /// Empty where the structure is kept.
    earlier: Vec<Option<NodeId>>,
}

impl<'a> Delta<'a> {
    pub fn new(old: &'a Graph, new: &'a Graph) -> Self {
        let changed = FixedBitSet::with_capacity(new.node_count());
        let mut delta = Self { old, new, changed, earlier: Vec::new() };
        let mut local = None;
        if !delta.keeps_structure() {
            (delta.earlier, local) = (new.counterparts_in(old), LocalEdit::between(old, new));
        }
        // A call comes before the nodes below it.
        for (scope, _) in new.scopes() {
            let keeps_edges =
                delta.keeps_structure() || local.as_ref().is_some_and(|it| !it.reaches(scope));
            delta.compare(scope, keeps_edges);
        }
        delta
    }

    /// Whether both have the same nodes and edges, and differ only in the values of arguments.
    pub(crate) fn keeps_structure(&self) -> bool {
        Arc::ptr_eq(&self.old.edges, &self.new.edges)
    }

    /// Whether both have nodes of a kind at the same addresses.
    pub(crate) fn keeps_all(&self, kind: Kind) -> bool {
        let keys = |graph: &'a Graph| graph.nodes_of(kind).map(|node| graph.key(node));
        self.keeps_structure() || keys(self.old).eq(keys(self.new))
    }

    /// The old node of the same address.
    pub fn earlier(&self, node: NodeId) -> Option<NodeId> {
        if self.keeps_structure() { Some(node) } else { self.earlier[node.index()] }
    }

    pub fn later(&self, old: NodeId) -> Option<NodeId> {
        if self.keeps_structure() { Some(old) } else { self.new.node_with(self.old.key(old)) }
    }

    pub fn is_changed(&self, node: NodeId) -> bool {
        self.changed[node.index()]
    }

    fn compare(&mut self, scope: ScopeId, keeps_edges: bool) {
        let (old, new) = (self.old, self.new);
        let is = new.scope(scope);
        let before = match is.call {
            Some(call) => self.earlier(call).and_then(|call| old.callee(call)),
            None => Some(ScopeId::ROOT),
        };
        // `path.module`, and which calls repeat a resource, go into values at any depth.
        let repeating = |graph: &'a Graph, scope: &Scope| {
            let calls = scope.call.into_iter().flat_map(|call| graph.repeating(call));
            calls.map(|call| graph.key(call))
        };
        let was = before.map(|scope| old.scope(scope)).filter(|was| {
            was.path() == is.path()
                && (self.keeps_structure() || repeating(old, was).eq(repeating(new, is)))
        });
        let is_same_module = was.is_some_and(|was| Arc::ptr_eq(&was.module, &is.module));
        let has_other_inputs = is.call.is_some_and(|call| self.is_changed(call));
        if is_same_module && !has_other_inputs && keeps_edges {
            return;
        }
        for node in new.own_nodes(scope) {
            let differs = self.earlier(node).filter(|_| was.is_some()).is_none_or(|earlier| {
                (has_other_inputs && matches!(new.kind(node), Kind::Variable | Kind::CallEnd))
                    || (!is_same_module && self.item_differs(earlier, node))
                    || (!keeps_edges && self.edges_differ(earlier, node))
            });
            self.changed.set(node.index(), differs);
        }
    }

    fn edges_differ(&self, was: NodeId, is: NodeId) -> bool {
        let of_values = |graph: &'a Graph, node| {
            graph.dependencies(node).iter().filter(|it| !graph.only_completes(it.node, it.via))
        };
        let renumbered = |edge: &Edge| Some(Edge { node: self.earlier(edge.node)?, ..*edge });
        let (before, now) = (self.old.dependencies(was), self.new.dependencies(is));
        let is_same = |(old, new): (&Edge, &Edge)| Some(*old) == renumbered(new);
        if before.len() == now.len() && before.iter().zip(now).all(is_same) {
            return false;
        }
        !of_values(self.old, was).copied().map(Some).eq(of_values(self.new, is).map(renumbered))
    }

    fn item_differs(&self, was: NodeId, is: NodeId) -> bool {
        let (old, new) = (self.old, self.new);
        let named = |graph: &'a Graph, node| graph.targets(node).iter().map(Option::is_some);
        let is_same = std::ptr::eq(old.item(was), new.item(is)) || old.item(was) == new.item(is);
        !is_same
            || !(self.keeps_structure()
                || (named(old, was).eq(named(new, is))
                    && (!new.kind(is).has_type() || old.provider_of(was) == new.provider_of(is))
                    && (new.kind(is) != Kind::Resource || reads(old, was).eq(reads(new, is)))))
    }
}

/// For each top-level member of a resource, whether anything reads it.
fn reads(graph: &Graph, resource: NodeId) -> impl Iterator<Item = bool> {
    let body = graph.item(resource).body();
    let attributes = body.attributes.iter().map(|attribute| &attribute.name);
    let members = attributes.chain(body.blocks.iter().map(block_type));
    members.map(move |member| graph.reads_argument(resource, member))
}
