//! Where `create_before_destroy` is in effect: where it is declared, and everywhere upstream.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use hcl_deps_config::model::{Attribute, Item, Kind};
use hcl_deps_syntax::ExprKind;
use rustc_hash::FxHashMap;

use crate::graph::{Graph, Hop, NodeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CreateFirst {
    Declared,
    /// From the nearest resource downstream that declares it.
    Inherited(NodeId),
}

impl CreateFirst {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Declared => "declared",
            Self::Inherited(_) => "inherited",
        }
    }
}

#[derive(Clone, Copy, Debug)]
struct Arrival {
    declarer: NodeId,
    /// The hop by which the flag arrives; `None` at the declarer.
    hop: Option<Hop>,
}

#[derive(Clone, Debug, Default)]
pub struct CreateFirstFlags {
    /// Holds the nodes that only pass the flag on too.
    reached: FxHashMap<NodeId, Arrival>,
    resources: Vec<NodeId>,
}

impl CreateFirstFlags {
    pub fn new(graph: &Graph) -> Self {
        let declares = |&node: &NodeId| {
            graph.head(node).has_lifecycle
                && matches!(written_flag(graph.item(node)), Some((_, true)))
        };
        let mut pending: VecDeque<_> = graph.nodes_of(Kind::Resource).filter(declares).collect();
        let mut reached: FxHashMap<_, _> =
            pending.iter().map(|&node| (node, Arrival { declarer: node, hop: None })).collect();
        while let Some(from) = pending.pop_front() {
            let declarer = reached[&from].declarer;
            for &edge in graph.dependencies(from) {
                if let Entry::Vacant(new) = reached.entry(edge.node) {
                    new.insert(Arrival { declarer, hop: Some(Hop { from, edge }) });
                    pending.push_back(edge.node);
                }
            }
        }
        let mut resources: Vec<_> =
            reached.keys().copied().filter(|&node| graph.kind(node) == Kind::Resource).collect();
        resources.sort_unstable();
        Self { reached, resources }
    }

    /// `None` for a resource that is destroyed first, and for every other kind of node.
    pub fn of(&self, node: NodeId) -> Option<CreateFirst> {
        self.resources.binary_search(&node).ok()?;
        let Arrival { declarer, hop } = self.reached[&node];
        Some(hop.map_or(CreateFirst::Declared, |_| CreateFirst::Inherited(declarer)))
    }

    /// In node order.
    pub fn resources(&self) -> impl Iterator<Item = (NodeId, CreateFirst)> {
        self.resources.iter().filter_map(|&node| Some((node, self.of(node)?)))
    }

    /// The hops by which a resource inherits the flag, from the resource back to the declarer.
    pub(crate) fn hops_back(&self, node: NodeId) -> impl Iterator<Item = Hop> {
        let arrival = |node: NodeId| self.reached.get(&node)?.hop;
        std::iter::successors(arrival(node), move |hop| arrival(hop.from))
    }

    /// The resources that would start to inherit the flag if `node` declared it, nearest first.
    pub fn heirs_of(&self, graph: &Graph, node: NodeId) -> Vec<NodeId> {
        let is_new = |node| !self.reached.contains_key(&node);
        super::outward(graph, [node], Graph::dependencies, is_new)
            .filter(|&heir| graph.kind(heir) == Kind::Resource && is_new(heir))
            .collect()
    }
}

/// A resource's own `create_before_destroy` and its value. The engines take only a constant.
pub fn written_flag(item: &Item) -> Option<(&Attribute, bool)> {
    let attribute = item.lifecycle("create_before_destroy")?;
    let value = match &attribute.value.kind {
        ExprKind::Bool(value) => *value,
        ExprKind::Text(text) => text.parse().ok()?,
        _ => return None,
    };
    Some((attribute, value))
}
