//! The dependency graph of one root: a node per item and call path, and edges that know their source.

mod address;
mod computed_source;
mod coverage;
mod delta;
mod edges;
mod expand;
mod layout;
mod local_edit;
mod paths;
mod providers;
mod revision;
mod types;
mod walk;
mod wiring;

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;
use hcl_deps_config::Engine;
use hcl_deps_config::model::{
    Expr, Head, Item, ItemId, Key, KeyHash, Kind, Module, Reference, Role, Step,
};
use hcl_deps_config::project::{Access, Deployment, LocatedModule, Unit};
use hcl_deps_eval::NodeKey;
use hcl_deps_knowledge::ProviderTables;
use hcl_deps_syntax::{Anchor, ExprKind, FileId, Name};
use rustc_hash::{FxHashMap, FxHashSet};

pub use coverage::{CallCounts, Calls};
pub use delta::Delta;
use edges::Edges;
pub use expand::{MAX_CALL_DEPTH, MAX_NODES};
pub use types::TypeInUse;
pub use walk::Hop;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn all_in(set: &FixedBitSet) -> impl Iterator<Item = Self> {
        set.ones().map(|index| Self(index as u32))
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
    pub directory: Result<LocatedModule, NotAnalysed>,
    /// Empty where the module was not analysed.
    pub module: Arc<Module>,
    /// Its own nodes, followed by those of every module below it.
    nodes: Range<u32>,
}

impl Scope {
    pub fn path(&self) -> Option<&std::ffi::OsStr> {
        self.directory.as_ref().ok().map(|located| located.path.as_os_str())
    }
}

/// Why a call's module is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NotAnalysed {
    NotDownloaded,
    /// The download on disk is of another source.
    OtherSource,
    /// The download on disk is of a release that `version` does not allow.
    OtherVersion,
    MissingDirectory,
    NoConstantSource,
    CallsItself,
    TooDeep,
    TooLarge,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    key: NodeKey,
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
    pub root: LocatedModule,
    /// Those that share it.
    pub deployments: Arc<[Deployment]>,
    scopes: Arc<Vec<Scope>>,
    nodes: Arc<Vec<Node>>,
    by_key: Arc<FxHashMap<NodeKey, NodeId>>,
    edges: Arc<Edges>,
    tables: Arc<ProviderTables>,
    /// By scope, and written out when first asked for. Shared for as long as no call changes.
    call_addresses: Arc<[OnceLock<Box<str>>]>,
    /// Every directory that it read or looked for, with what was there.
    looked_up: Arc<FxHashMap<Arc<Path>, Option<LocatedModule>>>,
    /// Then the value of a variable or local can change its nodes.
    has_computed_source: bool,
}

impl Graph {
    pub fn key(&self, node: NodeId) -> NodeKey {
        self.nodes[node.index()].key
    }

    pub fn node_with(&self, key: NodeKey) -> Option<NodeId> {
        self.by_key.get(&key).copied()
    }

    /// For each node, the one of the same address in another version.
    fn counterparts_in(&self, other: &Self) -> Vec<Option<NodeId>> {
        // Most nodes follow the same one as before, which spares looking up their keys.
        let mut next = NodeId(0);
        let counterpart = |node| {
            let is_next = next.index() < other.node_count() && other.key(next) == self.key(node);
            let found = if is_next { next } else { other.node_with(self.key(node))? };
            next = NodeId(found.0 + 1);
            Some(found)
        };
        self.nodes().map(counterpart).collect()
    }

    /// The nodes declared in a file of a directory, once for each call path.
    pub fn nodes_in(&self, directory: &Path, file: FileId) -> Vec<NodeId> {
        let module = self.looked_up.get(directory).and_then(|it| Some(&it.as_ref()?.module));
        // A unit's module has files of several directories.
        let scopes = self.scopes().filter(|&(id, scope)| {
            (id == ScopeId::ROOT && self.unit().is_some())
                || module.is_some_and(|it| Arc::ptr_eq(it, &scope.module))
        });
        let members = scopes.flat_map(|(scope, _)| self.members(scope));
        members.filter(|&node| self.item(node).at().file == file).collect()
    }

    pub fn unit(&self) -> Option<&Unit> {
        self.root.setup.unit.as_deref()
    }

    /// Whether a fix may edit the module that declares a node.
    pub fn access(&self, node: NodeId) -> Access {
        let scope = self.scope(self.scope_of(self.declared(node)));
        scope.directory.as_ref().map_or(Access::Downloaded, |located| located.setup.access)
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

    /// Whether it is a variable of the root, which a deployment may set.
    pub fn is_input(&self, node: NodeId) -> bool {
        self.kind(node) == Kind::Variable && self.scope_of(node) == ScopeId::ROOT
    }

    /// Whether a deployment may give it another value, apart from what it depends on.
    pub fn reads_deployment(&self, node: NodeId) -> bool {
        // A variable evaluates the argument of its call.
        let call = self.enclosing_calls(node).next().filter(|_| self.kind(node) == Kind::Variable);
        let item = self.item(call.unwrap_or(node));
        self.is_input(node) || item.reads_workspace || item.reads_state()
    }

    pub fn inputs(&self) -> impl Iterator<Item = NodeId> {
        self.members(ScopeId::ROOT).filter(|&node| self.is_input(node))
    }

    pub fn scopes(&self) -> impl Iterator<Item = (ScopeId, &Scope)> {
        (0..).map(ScopeId).zip(self.scopes.iter())
    }

    /// The first scope of each module.
    pub fn distinct_modules(&self) -> impl Iterator<Item = (ScopeId, &Scope)> {
        let mut seen = FxHashSet::default();
        self.scopes().filter(move |(_, scope)| seen.insert(Arc::as_ptr(&scope.module)))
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

    /// The scope that holds a scope's call.
    fn caller(&self, scope: ScopeId) -> Option<ScopeId> {
        self.scope(scope).call.map(|call| self.scope_of(call))
    }

    /// The calls above a node, innermost first.
    pub fn enclosing_calls(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let above = |&node: &NodeId| self.scope(self.scope_of(node)).call;
        std::iter::successors(above(&node), above)
    }

    /// A block and the calls above it, innermost first.
    pub fn with_calls(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::once(node).chain(self.enclosing_calls(node))
    }

    /// The same, as far as they have `count` or `for_each`.
    pub fn repeating(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.with_calls(node).filter(|&block| self.head(block).repeats)
    }

    /// The nodes at any depth below a call.
    pub fn below(&self, call: NodeId) -> impl Iterator<Item = NodeId> + use<> {
        self.callee(call).map_or(0..0, |scope| self.scope(scope).nodes.clone()).map(NodeId)
    }

    pub fn is_below(&self, node: NodeId, call: NodeId) -> bool {
        self.callee(call).is_some_and(|scope| self.scope(scope).nodes.contains(&node.0))
    }

    /// The nodes below a block, and then the block.
    pub fn with_contents(&self, block: NodeId) -> impl Iterator<Item = NodeId> + use<> {
        self.below(block).chain([block])
    }

    pub fn is_within(&self, node: NodeId, block: NodeId) -> bool {
        node == block || self.is_below(node, block)
    }

    /// The node that follows everything in a called module; `None` for the root.
    pub fn end(&self, scope: ScopeId) -> Option<NodeId> {
        let scope = self.scope(scope);
        let unseen = usize::from(scope.directory.is_err());
        scope.call.map(|_| NodeId(scope.nodes.start + (scope.module.items.len() + unseen) as u32))
    }

    pub(crate) fn node(&self, scope: ScopeId, item: ItemId) -> NodeId {
        NodeId(self.scope(scope).nodes.start + item)
    }

    /// The nodes of a scope's own items.
    pub fn members(&self, scope: ScopeId) -> impl Iterator<Item = NodeId> + use<> {
        let Scope { nodes, module, .. } = self.scope(scope);
        (nodes.start..nodes.start + module.items.len() as u32).map(NodeId)
    }

    /// Its members, and its end and unseen contents if it has those.
    fn own_nodes(&self, scope: ScopeId) -> impl Iterator<Item = NodeId> + use<> {
        let Scope { nodes, module, .. } = self.scope(scope);
        let end = self.end(scope).map_or(nodes.start + module.items.len() as u32, |end| end.0 + 1);
        (nodes.start..end).map(NodeId)
    }

    pub fn find(&self, scope: ScopeId, key: &Key) -> Option<NodeId> {
        self.find_hashed(scope, KeyHash::of(key))
    }

    fn find_hashed(&self, scope: ScopeId, key: KeyHash) -> Option<NodeId> {
        self.scope(scope).module.find_hashed(key).map(|item| self.node(scope, item))
    }

    /// The node that a traversal in a scope's module names, and the steps that remain after it.
    pub fn named<'a>(&self, scope: ScopeId, expr: &'a Expr) -> Option<(NodeId, &'a [Step])> {
        let ExprKind::Traversal(root, steps) = &expr.kind else { return None };
        let item = self.scope(scope).module.target_at(expr.at)?;
        let has_type = matches!(root.as_str(), "action" | "data" | "ephemeral" | "resource");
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

    /// Empty for a block that has no type.
    pub fn type_name(&self, node: NodeId) -> &Name {
        &self.item(node).key.type_name
    }

    /// Quicker to reach than the item, for passes over all nodes.
    pub fn head(&self, node: NodeId) -> &Head {
        let node = self.declared(node);
        self.scope(self.scope_of(node)).module.head(self.item_id(node))
    }

    /// The references of a node's item, each with the node of the item that it names.
    /// For a module that is the call's start; the edges say which part of it is awaited.
    pub fn references(&self, node: NodeId) -> impl Iterator<Item = (&Reference, Option<NodeId>)> {
        let (scope, targets) = (self.scope_of(self.declared(node)), self.targets(node).iter());
        let nodes = targets.map(move |target| target.map(|item| self.node(scope, item)));
        self.item(node).references.iter().zip(nodes)
    }

    /// The blocks of these kinds that have `depends_on`.
    pub fn with_depends_on(&self, kinds: &[Kind]) -> impl Iterator<Item = NodeId> {
        self.nodes().filter(|&it| kinds.contains(&self.kind(it)) && self.head(it).has_depends_on)
    }

    fn targets(&self, node: NodeId) -> &[Option<ItemId>] {
        let node = self.declared(node);
        self.scope(self.scope_of(node)).module.targets(self.item_id(node))
    }

    pub fn dependencies(&self, node: NodeId) -> &[Edge] {
        self.edges.dependencies.of(node)
    }

    pub fn dependents(&self, node: NodeId) -> &[Edge] {
        self.edges.dependents.of(node)
    }

    pub fn hops_from(&self, from: NodeId) -> impl Iterator<Item = Hop> {
        self.dependencies(from).iter().map(move |&edge| Hop { from, edge })
    }

    pub fn hops_to(&self, node: NodeId) -> impl Iterator<Item = Hop> {
        self.dependents(node)
            .iter()
            .map(move |it| Hop { from: it.node, edge: Edge { node, ..*it } })
    }

    /// That of the reference which makes a hop.
    pub fn role(&self, hop: Hop) -> Option<Role> {
        Some(self.reference(hop.from, hop.edge.via)?.role)
    }

    pub fn is_depends_on(&self, hop: Hop) -> bool {
        self.role(hop) == Some(Role::DependsOn)
    }

    /// The edges that the `depends_on` of a block makes, each with its entry.
    pub fn entries(&self, block: NodeId) -> impl Iterator<Item = (Edge, &Reference)> {
        let written = move |&edge: &Edge| Some((edge, self.reference(block, edge.via)?));
        self.dependencies(block)
            .iter()
            .filter_map(written)
            .filter(|it| it.1.role == Role::DependsOn)
    }

    /// The reference that makes an edge out of `dependent`.
    pub fn reference(&self, dependent: NodeId, via: Via) -> Option<&Reference> {
        let (referrer, index) = match via {
            Via::Reference(index) => (dependent, index),
            Via::Input(index) => (self.enclosing_calls(dependent).next()?, index),
            _ => return None,
        };
        Some(&self.item(referrer).references[index as usize])
    }

    /// Whether any expression may read this argument of a managed resource.
    pub(crate) fn reads_argument(&self, resource: NodeId, argument: &Name) -> bool {
        self.scope(self.scope_of(resource)).module.reads_argument(self.item_id(resource), argument)
    }

    /// Whether an edge to `member` only makes the end of a call wait, and hands it no value.
    pub(crate) fn only_completes(&self, member: NodeId, via: Via) -> bool {
        via == Via::Member && self.kind(member) != Kind::Output
    }

    /// The node in whose block an edge is written.
    pub fn writer(&self, Hop { from, edge }: Hop) -> NodeId {
        match edge.via {
            Via::Input(_) => self.enclosing_calls(from).next().unwrap_or(from),
            Via::Reference(_) | Via::Provider => from,
            _ => edge.node,
        }
    }

    /// The text that makes an edge out of `dependent`.
    pub fn edge_anchor(&self, dependent: NodeId, edge: Edge) -> Anchor {
        let item = self.item(dependent);
        match (self.reference(dependent, edge.via), edge.via) {
            (Some(reference), _) => reference.at,
            (_, Via::Provider) => item.meta("provider").map_or(item.header(), |a| a.value.at),
            _ => self.item(edge.node).header(),
        }
    }
}
