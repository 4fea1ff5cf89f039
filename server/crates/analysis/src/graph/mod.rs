//! The dependency graph of one root: a node per item and call path, and edges that know their source.

mod address;
mod diff;
mod edges;
mod expand;
mod providers;
mod walk;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use hcl_deps_syntax::{Expr, ExprKind, Name, Span, Step};

use crate::model::{Item, ItemId, Key, Kind, Module, Reference, Spans};
use crate::{Directory, Engine, Project};
pub use address::without_keys;
pub(crate) use diff::Diff;
use edges::Adjacency;
pub use expand::{MAX_CALL_DEPTH, MAX_NODES};
pub use walk::Hop;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ScopeId(pub u32);

impl ScopeId {
    pub const ROOT: Self = Self(0);
}

/// One module at one call path. Its nodes are its items in order, then its end.
#[derive(Clone, Debug)]
pub struct Scope {
    /// The call's start node, in the parent scope; `None` for the root.
    pub call: Option<NodeId>,
    pub directory: Result<Arc<Directory>, NotAnalysed>,
    /// Empty where the module was not analysed.
    pub module: Arc<Module>,
    /// Its own nodes, followed by those of every module below it.
    nodes: Range<u32>,
}

/// Why a call's module is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotAnalysed {
    NotDownloaded,
    /// The download on disk is of another source.
    StaleDownload,
    MissingDirectory,
    NoConstantSource,
    CallsItself,
    TooDeep,
    TooLarge,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    kind: Kind,
    scope: ScopeId,
    /// For a call, the scope that it opens.
    callee: Option<ScopeId>,
}

/// From a node to one that it depends on; in `Graph::dependents`, the other way round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    pub node: NodeId,
    pub via: Via,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Via {
    /// This reference of the dependent's item.
    Reference(u32),
    /// This reference of the enclosing call, which gives a variable its value.
    Input(u32),
    Provider,
    /// From anything in a module to the start of its call.
    Enclosing,
    /// From the end of a call to something in its module.
    Member,
    /// From a resource to a block that imports it.
    Import,
}

#[derive(Clone, Debug)]
pub struct Graph {
    pub engine: Engine,
    pub root: Arc<Directory>,
    scopes: Vec<Scope>,
    nodes: Vec<Node>,
    dependencies: Arc<Adjacency>,
    dependents: Arc<Adjacency>,
    /// Every path that a call named, with what was there.
    looked_up: Vec<(Arc<Path>, Option<Arc<Directory>>)>,
}

impl Graph {
    pub fn new(project: &Project, root: &Arc<Directory>) -> Self {
        let mut graph = expand::expand(project, root);
        let (dependencies, dependents) = edges::connect(&graph);
        (graph.dependencies, graph.dependents) = (Arc::new(dependencies), Arc::new(dependents));
        graph
    }

    /// Whether building it again from `project` would give the same graph.
    pub fn is_current(&self, project: &Project) -> bool {
        self.outdated(project).next().is_none()
    }

    /// The paths that it read and that `project` has another directory at, or none.
    pub(crate) fn outdated(&self, project: &Project) -> impl Iterator<Item = &Path> {
        let called = self.looked_up.iter().map(|(path, seen)| (&**path, seen.as_ref()));
        let read = std::iter::once((&*self.root.path, Some(&self.root))).chain(called);
        read.filter(|(path, seen)| {
            project.directory(path).map(Arc::as_ptr) != seen.map(Arc::as_ptr)
        })
        .map(|(path, _)| path)
    }

    /// The same nodes and edges over new versions of some directories, which declare the same items.
    pub(crate) fn rebound(
        &self,
        newer: impl Fn(&Arc<Directory>) -> Option<Arc<Directory>>,
    ) -> Self {
        let mut graph = self.clone();
        let seen = graph.looked_up.iter_mut().filter_map(|(_, seen)| seen.as_mut());
        for directory in seen.chain([&mut graph.root]) {
            if let Some(newer) = newer(directory) {
                *directory = newer;
            }
        }
        for scope in &mut graph.scopes {
            if let Some(newer) = scope.directory.as_ref().ok().and_then(&newer) {
                (scope.module, scope.directory) = (newer.module(graph.engine).clone(), Ok(newer));
            }
        }
        graph
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn nodes(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }

    pub fn nodes_of(&self, kind: Kind) -> impl Iterator<Item = NodeId> {
        self.nodes().filter(move |&node| self.kind(node) == kind)
    }

    pub fn kind(&self, node: NodeId) -> Kind {
        self.nodes[node.index()].kind
    }

    pub fn scopes(&self) -> impl Iterator<Item = (ScopeId, &Scope)> {
        (0..).map(ScopeId).zip(&self.scopes)
    }

    pub fn scope(&self, scope: ScopeId) -> &Scope {
        &self.scopes[scope.0 as usize]
    }

    /// A call's start lies in the calling scope, and its end in the called one.
    pub fn scope_of(&self, node: NodeId) -> ScopeId {
        self.nodes[node.index()].scope
    }

    /// The scope that a call opens.
    pub fn callee(&self, call: NodeId) -> Option<ScopeId> {
        self.nodes[call.index()].callee
    }

    /// The calls above a node, innermost first.
    pub fn enclosing_calls(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let above = |&node: &NodeId| self.scope(self.scope_of(node)).call;
        std::iter::successors(above(&node), above)
    }

    /// The nodes at any depth below a call.
    pub fn below(&self, call: NodeId) -> impl Iterator<Item = NodeId> + use<> {
        self.callee(call).map_or(0..0, |scope| self.scope(scope).nodes.clone()).map(NodeId)
    }

    pub fn is_below(&self, node: NodeId, call: NodeId) -> bool {
        self.callee(call).is_some_and(|scope| self.scope(scope).nodes.contains(&node.0))
    }

    /// The node that follows everything in a called module; `None` for the root.
    pub fn end(&self, scope: ScopeId) -> Option<NodeId> {
        let scope = self.scope(scope);
        let unseen = usize::from(scope.directory.is_err());
        scope.call.map(|_| NodeId(scope.nodes.start + (scope.module.items.len() + unseen) as u32))
    }

    pub fn node(&self, scope: ScopeId, item: ItemId) -> NodeId {
        NodeId(self.scope(scope).nodes.start + item)
    }

    /// The nodes of a scope's own items.
    pub fn members(&self, scope: ScopeId) -> impl Iterator<Item = NodeId> + use<> {
        let Scope { nodes, module, .. } = self.scope(scope);
        (nodes.start..nodes.start + module.items.len() as u32).map(NodeId)
    }

    pub fn find(&self, scope: ScopeId, key: &Key) -> Option<NodeId> {
        self.scope(scope).module.find(key).map(|item| self.node(scope, item))
    }

    /// The node that a traversal in a scope's module names, and the steps that remain after it.
    pub(crate) fn named<'a>(&self, scope: ScopeId, expr: &'a Expr) -> Option<(NodeId, &'a [Step])> {
        let ExprKind::Traversal(root, steps) = &expr.kind else { return None };
        let item = self.scope(scope).module.target_at(expr.at)?;
        let has_type = matches!(root.as_str(), "data" | "ephemeral" | "resource");
        Some((self.node(scope, item), steps.get(1 + usize::from(has_type)..)?))
    }

    /// The call for its end or its unseen contents, and any other node itself.
    pub fn declared(&self, node: NodeId) -> NodeId {
        match self.kind(node) {
            Kind::CallEnd | Kind::Unseen => self.enclosing_calls(node).next().unwrap_or(node),
            _ => node,
        }
    }

    pub(crate) fn item_id(&self, node: NodeId) -> ItemId {
        node.0 - self.scope(self.scope_of(node)).nodes.start
    }

    pub fn item(&self, node: NodeId) -> &Item {
        let node = self.declared(node);
        &self.scope(self.scope_of(node)).module.items[self.item_id(node) as usize]
    }

    /// The references of a node's item, each with the node of the item that it names.
    /// For a module that is the call's start; the edges say which part of it is awaited.
    pub fn references(&self, node: NodeId) -> impl Iterator<Item = (&Reference, Option<NodeId>)> {
        let node = self.declared(node);
        let scope = self.scope_of(node);
        let targets = self.scope(scope).module.targets(self.item_id(node)).iter();
        let nodes = targets.map(move |target| target.map(|item| self.node(scope, item)));
        self.item(node).references.iter().zip(nodes)
    }

    pub fn dependencies(&self, node: NodeId) -> &[Edge] {
        self.dependencies.of(node)
    }

    pub fn dependents(&self, node: NodeId) -> &[Edge] {
        self.dependents.of(node)
    }

    /// The reference that makes an edge out of `dependent`.
    pub fn reference(&self, dependent: NodeId, via: Via) -> Option<&Reference> {
        let (holder, index) = match via {
            Via::Reference(index) => (dependent, index),
            Via::Input(index) => (self.enclosing_calls(dependent).next()?, index),
            _ => return None,
        };
        Some(&self.item(holder).references[index as usize])
    }

    /// Where an item refers to a wanted node.
    pub(crate) fn uses(&self, node: NodeId, mut is_wanted: impl FnMut(NodeId) -> bool) -> Spans {
        let edges = self.dependencies(node).iter();
        let wanted =
            edges.filter(|edge| matches!(edge.via, Via::Reference(_)) && is_wanted(edge.node));
        wanted.filter_map(|edge| Some(self.reference(node, edge.via)?.span)).collect()
    }

    /// Whether any expression may read this argument of a managed resource.
    pub(crate) fn reads_argument(&self, resource: NodeId, argument: &Name) -> bool {
        self.scope(self.scope_of(resource)).module.reads_argument(self.item_id(resource), argument)
    }

    /// Whether an edge to `member` only makes the end of a call wait, and hands it no value.
    pub(crate) fn only_completes(&self, member: NodeId, via: Via) -> bool {
        via == Via::Member && self.kind(member) != Kind::Output
    }

    /// The text that makes an edge out of `dependent`.
    pub fn edge_span(&self, dependent: NodeId, edge: Edge) -> Span {
        let item = self.item(dependent);
        match (self.reference(dependent, edge.via), edge.via) {
            (Some(reference), _) => reference.span,
            (_, Via::Provider) => item.meta("provider").map_or(item.header(), |a| a.value.at),
            _ => self.item(edge.node).header(),
        }
    }
}
