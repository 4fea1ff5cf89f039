//! Gathers the instances of a plan by block, and finds each block in the configuration.

use hcl_deps_config::Address;
use hcl_deps_config::model::Kind;
use hcl_deps_config::project::Project;
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::graph::{Graph, NodeId};
use rustc_hash::FxHashMap;

use super::file::{ResourceChange, SavedPlan};
use crate::forecast::{Action, Spot};

/// The instances of one block to which the same happens, for the same reason.
pub(super) struct Planned<'a> {
    pub action: Action,
    /// The configuration address.
    pub address: Address,
    pub home: Home,
    /// Never empty.
    pub instances: Vec<&'a ResourceChange>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Home {
    Block(NodeId),
    /// The stand-in for a module that is not on disk.
    Unseen(NodeId),
    /// The configuration has no such block. This is the innermost call on its path that it has.
    Missing(Option<NodeId>),
}

/// An index into `Changes::all`.
pub(super) type ChangeId = usize;

pub(super) struct Changes<'a> {
    pub root: &'a Semantics,
    pub plan: &'a SavedPlan,
    pub all: Vec<Planned<'a>>,
    /// What is missing from a module counts for the end of its call, as it does in the engines.
    by_node: FxHashMap<NodeId, Vec<ChangeId>>,
    drift: FxHashMap<&'a Address, &'a ResourceChange>,
    /// For what has no line of its own.
    pub top_of_root: Spot,
}

impl<'a> Changes<'a> {
    pub fn new(project: &Project, root: &'a Semantics, plan: &'a SavedPlan) -> Self {
        let graph = &root.graph;
        let (mut all, mut id_of) = (Vec::<Planned>::new(), FxHashMap::default());
        let mut by_node = FxHashMap::<NodeId, Vec<ChangeId>>::default();
        for change in &plan.resource_changes {
            let Some(action) = change.action() else { continue };
            let address = change.address.without_keys();
            let forcing = Vec::from_iter(change.forcing_arguments());
            let key = (address.clone(), action, change.reason(), change.deposed.is_some(), forcing);
            let id = *id_of.entry(key).or_insert(all.len());
            if id == all.len() {
                let home = Home::of(graph, &address);
                home.node(graph).into_iter().for_each(|n| by_node.entry(n).or_default().push(id));
                all.push(Planned { action, address, home, instances: Vec::new() });
            }
            all[id].instances.push(change);
        }
        let drift = plan.resource_drift.iter().map(|change| (&change.address, change)).collect();
        let files = &project.directory(&graph.root.path).expect("a root is of its project").files;
        let main = files.iter().find(|file| file.path.ends_with("main.tf")).unwrap_or(&files[0]);
        Self { root, plan, all, by_node, drift, top_of_root: Spot::Line(main.path.clone(), 1) }
    }

    pub fn at(&self, node: NodeId) -> impl Iterator<Item = ChangeId> {
        self.by_node.get(&node).into_iter().flatten().copied()
    }

    pub fn is_read(&self, id: ChangeId) -> bool {
        self.all[id].action == Action::Defer
    }

    /// The block's header, or else the nearest thing to it.
    pub fn header(&self, planned: &Planned) -> Spot {
        let graph = &self.root.graph;
        let node = planned.home.node(graph);
        node.map_or_else(|| self.top_of_root.clone(), |node| Spot::Now(graph.item(node).header()))
    }

    /// What has happened to its instances outside the engine.
    pub fn drift(&self, planned: &Planned) -> impl Iterator<Item = &ResourceChange> {
        planned.instances.iter().filter_map(|instance| self.drift.get(&instance.address).copied())
    }
}

impl Home {
    fn of(graph: &Graph, address: &Address) -> Self {
        let is_block = |&node: &NodeId| graph.kind(node).has_type();
        if let Some(node) = graph.node_at(address).filter(is_block) {
            return Self::Block(node);
        }
        let calls = address.node_keys().take(address.module().len());
        let call = calls.map_while(|key| graph.node_with(key)).last();
        let first = call.and_then(|call| graph.below(call).next());
        first
            .filter(|&node| graph.kind(node) == Kind::Unseen)
            .map_or(Self::Missing(call), Self::Unseen)
    }

    /// `None` where the configuration lacks it.
    pub fn declared(self) -> Option<NodeId> {
        match self {
            Self::Block(node) | Self::Unseen(node) => Some(node),
            Self::Missing(_) => None,
        }
    }

    pub fn node(self, graph: &Graph) -> Option<NodeId> {
        match self {
            Self::Block(node) | Self::Unseen(node) => Some(node),
            Self::Missing(call) => graph.end(graph.callee(call?)?),
        }
    }
}

impl Planned<'_> {
    pub fn reason(&self) -> &str {
        self.instances[0].reason()
    }

    /// The configuration address that the state has it under, if that is another.
    pub fn moved_from(&self) -> Option<Address> {
        let previous = self.instances[0].previous_address.without_keys();
        (previous.block().is_some() && previous != self.address).then_some(previous)
    }

    pub fn statement(&self) -> String {
        format!("{} is {}", self.address, self.action.participle())
    }
}
