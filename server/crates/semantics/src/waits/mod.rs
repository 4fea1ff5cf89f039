//! Which managed resources each data source waits for, by the engines' own rules.
//!
//! A pending change to any of them moves the read from plan to apply.

pub mod gates;

use std::sync::{Arc, OnceLock};

use fixedbitset::FixedBitSet;
use hcl_deps_config::Engine;
use hcl_deps_config::model::{Index, Kind, Reference, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Edge, Graph, Hop, NodeId, Via};

/// One edge out of a data source or call that makes reads wait.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wait {
    pub wait_source: NodeId,
    pub edge: Edge,
    pub reason: WaitKind,
    /// Whether the target's ancestors count too.
    pub transitive: bool,
}

/// In the order in which they are blamed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WaitKind {
    DependsOn,
    /// The data source names a managed resource.
    Reference,
    /// The data source has a precondition or postcondition.
    Condition,
}

impl Wait {
    pub fn hop(&self) -> Hop {
        Hop { from: self.wait_source, edge: self.edge }
    }
}

#[derive(Debug)]
struct WaitSource {
    waits: Vec<Wait>,
    /// Shared by every data source below a call, and built only when asked for.
    awaited: OnceLock<FixedBitSet>,
}

#[derive(Clone, Debug, Default)]
pub struct Waits {
    wait_sources: Arc<FxHashMap<NodeId, WaitSource>>,
}

impl Waits {
    pub fn new(graph: &Graph) -> Self {
        let blocks = graph.nodes_of(Kind::Data).chain(graph.with_depends_on(&[Kind::Call]));
        let all = blocks.map(|node| (node, waits_of(graph, node))).filter(|it| !it.1.is_empty());
        let all = all.map(|(node, waits)| (node, WaitSource { waits, awaited: OnceLock::new() }));
        Self { wait_sources: Arc::new(all.collect()) }
    }

    /// The waits written on one data source or call.
    pub fn held_by(&self, wait_source: NodeId) -> &[Wait] {
        self.wait_sources.get(&wait_source).map_or(&[], |wait_source| &wait_source.waits)
    }

    /// A data source's own waits, then those of its other wait sources.
    pub fn of<'a>(&'a self, graph: &'a Graph, data: NodeId) -> impl Iterator<Item = &'a Wait> {
        wait_sources_of(graph, data).flat_map(|wait_source| self.held_by(wait_source))
    }

    /// Every node that the wait source's waits reach, managed or not.
    pub fn awaited_through(&self, graph: &Graph, wait_source: NodeId) -> Option<&FixedBitSet> {
        let WaitSource { waits, awaited } = self.wait_sources.get(&wait_source)?;
        Some(awaited.get_or_init(|| {
            let transitive = waits.iter().filter(|wait| wait.transitive);
            let mut awaited = graph.with_ancestors(transitive.map(|wait| wait.edge.node));
            awaited.extend(waits.iter().map(|wait| wait.edge.node.index()));
            awaited
        }))
    }

    /// The managed resources that a data source waits for, in node order.
    pub fn waits_for(&self, graph: &Graph, data: NodeId) -> Vec<NodeId> {
        self.awaited_of_kind(graph, data, Kind::Resource)
    }

    /// The ephemeral resources for which OpenTofu defers a read on every plan.
    pub fn ephemerals(&self, graph: &Graph, data: NodeId) -> Vec<NodeId> {
        match graph.engine {
            Engine::Terraform => Vec::new(),
            Engine::Tofu => self.awaited_of_kind(graph, data, Kind::Ephemeral),
        }
    }

    fn awaited_of_kind(&self, graph: &Graph, data: NodeId, kind: Kind) -> Vec<NodeId> {
        let mut awaited = FixedBitSet::new();
        let sets = wait_sources_of(graph, data).filter_map(|it| self.awaited_through(graph, it));
        sets.for_each(|set| awaited.union_with(set));
        NodeId::all_in(&awaited).filter(|&node| graph.kind(node) == kind).collect()
    }

    /// The shortest chain by which `wait` reaches a node that is wanted.
    pub fn chain(graph: &Graph, wait: &Wait, wanted: impl Fn(NodeId) -> bool) -> Option<Vec<Hop>> {
        let rest = match wanted(wait.edge.node) {
            true => Vec::new(),
            false => graph.shortest_paths(wait.edge.node, |_| wait.transitive, wanted).next()?,
        };
        Some(std::iter::once(wait.hop()).chain(rest).collect())
    }
}

/// All that can make a data source wait: itself, the calls above it, then the calls whose
/// `depends_on` those inherit.
pub fn wait_sources_of(graph: &Graph, data: NodeId) -> impl Iterator<Item = NodeId> {
    graph.with_calls(data).chain(closure(graph.with_calls(data), |heir| {
        let hops = graph.hops_from(heir).filter(|&hop| inherits_waits(graph, hop));
        hops.map(|hop| graph.declared(hop.edge.node))
    }))
}

/// The data sources that a wait source makes wait, in node order: the inverse of `wait_sources_of`.
pub(crate) fn reads_of(graph: &Graph, wait_source: NodeId) -> Vec<NodeId> {
    let heirs = closure([wait_source], |call| {
        let end = graph.callee(call).and_then(|callee| graph.end(callee));
        let hops = end.into_iter().flat_map(|end| graph.hops_to(end));
        hops.filter(|&hop| inherits_waits(graph, hop)).map(|hop| hop.from)
    });
    let nodes = heirs.into_iter().chain([wait_source]).flat_map(|it| graph.with_contents(it));
    let mut reads: Vec<_> = nodes.filter(|&node| graph.kind(node) == Kind::Data).collect();
    reads.sort_unstable();
    reads.dedup();
    reads
}

/// The references by which a data source comes to wait with a call that is not above it.
pub(crate) fn inheritance_path(graph: &Graph, data: NodeId, wait_source: NodeId) -> Vec<Hop> {
    if graph.is_within(data, wait_source) {
        return Vec::new();
    }
    let allows = |hop: Hop| hop.edge.via == Via::Enclosing || inherits_waits(graph, hop);
    let path = graph.shortest_paths(data, allows, |node| node == wait_source).next();
    path.into_iter().flatten().filter(|hop| hop.edge.via != Via::Enclosing).collect()
}

/// In Terraform, a data source or a call's `count` or `for_each` that refers to a whole module
/// also takes on that module's `depends_on`. An entry that names the module covers that already.
fn inherits_waits(graph: &Graph, hop: Hop) -> bool {
    graph.engine == Engine::Terraform
        && graph.kind(hop.edge.node) == Kind::CallEnd
        && matches!(graph.kind(hop.from), Kind::Data | Kind::Call)
        && graph.role(hop).is_some_and(|role| role != Role::DependsOn)
}

/// Each node that `next` leads to from `starts`, once. Allocates only if there is one.
fn closure<Next: Iterator<Item = NodeId>>(
    starts: impl IntoIterator<Item = NodeId>,
    next: impl Fn(NodeId) -> Next,
) -> Vec<NodeId> {
    let mut seen = FxHashSet::default();
    let mut found: Vec<_> =
        starts.into_iter().flat_map(&next).filter(|&n| seen.insert(n)).collect();
    let mut done = 0;
    while let Some(&node) = found.get(done) {
        found.extend(next(node).filter(|&n| seen.insert(n)));
        done += 1;
    }
    found
}

/// OpenTofu orders by an entry with an instance key but defers no read for it, unless a data
/// source names a managed resource itself.
pub fn is_dropped_for_its_key(graph: &Graph, wait_source: NodeId, entry: &Reference) -> bool {
    graph.engine == Engine::Tofu
        && entry.index == Index::Literal
        && match entry.target.kind {
            Kind::Call | Kind::Ephemeral => true,
            kind => kind.has_type() && graph.kind(wait_source) == Kind::Call,
        }
}

fn waits_of(graph: &Graph, wait_source: NodeId) -> Vec<Wait> {
    let is_data = graph.kind(wait_source) == Kind::Data;
    let has_condition = is_data && graph.item(wait_source).condition().is_some();
    let mut waits = Vec::new();
    for &edge in graph.dependencies(wait_source) {
        let mut add =
            |reason, transitive| waits.push(Wait { wait_source, edge, reason, transitive });
        let target = graph.kind(edge.node);
        match graph.reference(wait_source, edge.via).map(|it| (it.role, it)) {
            Some(_) if is_data && target == Kind::Data => {}
            Some((Role::DependsOn, it)) if is_dropped_for_its_key(graph, wait_source, it) => {}
            Some((Role::DependsOn, _)) => add(WaitKind::DependsOn, !is_data || !target.has_type()),
            Some(_) if is_data && target == Kind::Resource => add(WaitKind::Reference, false),
            _ => {}
        }
        if has_condition {
            add(WaitKind::Condition, true);
        }
    }
    waits.sort_by_key(|wait| wait.reason);
    waits
}
