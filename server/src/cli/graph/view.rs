//! The part of a graph that is printed, with the names that all formats share.

use hcl_deps_config::model::Kind;
use hcl_deps_semantics::graph::{Edge, Graph, Hop, NodeId, Via};
use hcl_deps_semantics::ordering::CreateFirst;
use rustc_hash::FxHashMap;

use crate::cli::shared::Analysed;

pub(super) struct View<'a> {
    pub loaded: &'a Analysed,
    pub graph: &'a Graph,
    pub focus: Option<NodeId>,
    /// For each node that is shown, its address, made unique.
    ids: Vec<Option<String>>,
}

impl<'a> View<'a> {
    pub fn new(loaded: &'a Analysed, focus: Option<NodeId>) -> Self {
        let graph = &loaded.root().graph;
        let shown = focus.map(|node| {
            let whole = || std::iter::once(node).chain(graph.below(node));
            &graph.with_ancestors(whole()) | &graph.with_descendants(whole())
        });
        let mut uses: FxHashMap<String, usize> = FxHashMap::default();
        let id = |node: NodeId| {
            let name = format!("{}{}", graph.address(node), suffix(graph.kind(node)));
            let count = match graph.kind(node) {
                kind if kind.shares_its_address() => {
                    *uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1)
                }
                _ => 1,
            };
            let is_shown = shown.as_ref().is_none_or(|shown| shown[node.index()]);
            is_shown.then(|| if count == 1 { name } else { format!("{name} ({count})") })
        };
        let ids = graph.nodes().map(id).collect();
        Self { loaded, graph, focus, ids }
    }

    pub fn shows(&self, node: NodeId) -> bool {
        self.ids[node.index()].is_some()
    }

    pub fn id(&self, node: NodeId) -> &str {
        self.ids[node.index()].as_deref().unwrap_or("")
    }

    /// A node's name within its module.
    pub fn label(&self, node: NodeId) -> String {
        format!("{}{}", self.graph.item(node).key, suffix(self.graph.kind(node)))
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.graph.nodes().filter(|&node| self.shows(node))
    }

    pub fn edges(&self, from: NodeId) -> impl Iterator<Item = Edge> {
        self.graph.dependencies(from).iter().copied().filter(|edge| self.shows(edge.node))
    }

    /// One edge of a kind between two nodes, and no tie to a call's start or end that another
    /// node of the module makes already.
    pub fn telling_edges(&self, from: NodeId) -> Vec<Edge> {
        let graph = self.graph;
        let is_implied = |edge: &Edge| match edge.via {
            Via::Enclosing => self.edges(from).any(|it| graph.dependencies(it.node).contains(edge)),
            Via::Member => graph.dependents(edge.node).iter().any(|it| {
                self.shows(it.node)
                    && graph.dependents(it.node).contains(&Edge { node: from, ..*edge })
            }),
            _ => false,
        };
        let mut edges: Vec<Edge> = self.edges(from).filter(|edge| !is_implied(edge)).collect();
        edges.sort_by_key(|&edge| (edge.node, self.kind(from, edge)));
        edges.dedup_by_key(|edge| (edge.node, self.kind(from, *edge)));
        edges
    }

    pub fn drawn_edges(&self) -> impl Iterator<Item = (NodeId, Edge)> {
        self.nodes()
            .flat_map(|from| self.telling_edges(from).into_iter().map(move |edge| (from, edge)))
    }

    pub fn kind(&self, from: NodeId, edge: Edge) -> &'static str {
        match edge.via {
            _ if self.is_depends_on(from, edge) => "depends_on",
            Via::Reference(_) => "reference",
            Via::Input(_) => "input",
            Via::Provider => "provider",
            Via::Enclosing => "enclosing",
            Via::Member => "member",
            Via::Import => "import",
        }
    }

    pub fn is_depends_on(&self, from: NodeId, edge: Edge) -> bool {
        self.graph.is_depends_on(Hop { from, edge })
    }

    /// Sorted addresses, for a data source only.
    pub fn waits_for(&self, node: NodeId) -> Option<Vec<String>> {
        (self.graph.kind(node) == Kind::Data).then(|| {
            let awaited = self.loaded.root().waits.waits_for(self.graph, node).into_iter();
            let mut addresses: Vec<String> = awaited.map(|node| self.graph.address(node)).collect();
            addresses.sort();
            addresses
        })
    }

    pub fn create_before_destroy(&self, node: NodeId) -> Option<&'static str> {
        self.loaded.root().create_first.of(node).map(CreateFirst::as_str)
    }

    /// OpenTofu defers a read in every plan when it waits for an ephemeral resource.
    pub fn is_always_deferred(&self, node: NodeId) -> bool {
        let waits = &self.loaded.root().waits;
        self.graph.kind(node) == Kind::Data && !waits.ephemerals(self.graph, node).is_empty()
    }
}

fn suffix(kind: Kind) -> &'static str {
    match kind {
        Kind::CallEnd => " (end)",
        Kind::Unseen => " (contents)",
        _ => "",
    }
}
