//! What the rules know of a root's values: which blocks have instances, where unknown values go,
//! and which arguments list a whole collection. It holds no value itself.

mod effects;

use std::sync::Arc;

use hcl_deps_config::model::Kind;
use hcl_deps_eval::{Event, UnknownCause};
use hcl_deps_syntax::{Anchor, Name};
use rustc_hash::FxHashMap;

use crate::evaluation::{About, EvalCache, Upstream};
pub use crate::evaluation::{Harm, Presence};
use crate::graph::{Graph, NodeId, Via};
use crate::waits::Wait;
use effects::UnknownArgument;
pub use effects::{Effect, Effects};

pub type Origin = hcl_deps_eval::Origin<NodeId>;

/// An expression that a plan may not know, and why.
#[derive(Clone, Copy, Debug)]
pub struct UnknownInput {
    pub at: Anchor,
    /// One of the deferred reads behind it.
    pub read: Option<NodeId>,
    pub origin: Option<Origin>,
}

/// An argument that holds every instance of a resource, rather than pick one by its key.
#[derive(Clone, Debug)]
pub struct InstanceList {
    pub resource: NodeId,
    /// The resource itself, or the call above it, whose keys the list follows.
    pub repeated: NodeId,
    pub consumer: NodeId,
    /// A dotted path.
    pub argument: Name,
    pub at: Anchor,
}

#[derive(Debug, Default)]
pub struct Flow {
    presence: Vec<Presence>,
    upstream: Arc<Vec<Upstream>>,
    arguments: Vec<UnknownArgument>,
    /// The indexes of those that each event makes unknown.
    reached: FxHashMap<Event, Vec<usize>>,
    /// For each block that a deferred read reaches, the first read of one such chain.
    first_reads: FxHashMap<NodeId, NodeId>,
    /// The live blocks whose `count` or `for_each` may be unknown.
    pub unknown_instances: Vec<(NodeId, UnknownInput)>,
    unknown_arguments: FxHashMap<NodeId, UnknownInput>,
    /// For a provider in use, one argument that says where to connect and is unknown at first.
    unknown_connections: FxHashMap<NodeId, (Name, UnknownInput)>,
    pub instance_lists: Vec<InstanceList>,
}

impl Flow {
    pub(crate) fn new(graph: &Graph, evaluation: &EvalCache) -> Self {
        let presence = graph.nodes().map(|node| evaluation.stored(node).presence).collect();
        let mut flow = Self { presence, upstream: evaluation.upstream.clone(), ..Self::default() };
        for &node in graph.dependency_order() {
            let stored = evaluation.stored(node);
            if stored.is_deferred {
                flow.first_reads.insert(node, node);
            }
            if !stored.has_observations {
                continue;
            }
            let (outcome, block) = (&stored.outcome, graph.declared(node));
            // Only a provider that a live block uses can do harm.
            let mut users = graph.dependents(node).iter().filter(|edge| edge.via == Via::Provider);
            if graph.kind(node) == Kind::Provider && !users.any(|edge| flow.is_live(edge.node)) {
                continue;
            }
            for seen in &outcome.facts.observations {
                let (argument, at) = (seen.argument.clone(), seen.at);
                match seen.about {
                    About::Unknown(harm, basis) => {
                        let unknown = UnknownArgument { node: block, harm, basis, argument, at };
                        flow.add(graph, unknown, &seen.cause);
                    }
                    About::Lists(listed) => {
                        let nodes =
                            graph.node_with(listed.resource).zip(graph.node_with(listed.repeated));
                        let Some((resource, repeated)) = nodes else { continue };
                        let list =
                            InstanceList { resource, repeated, consumer: node, argument, at };
                        flow.instance_lists.push(list);
                    }
                }
            }
        }
        flow
    }

    fn add(&mut self, graph: &Graph, unknown: UnknownArgument, cause: &UnknownCause) {
        let source =
            |event: &Event| self.first_reads.get(&graph.node_with(event.subject())?).copied();
        let read = cause.events().iter().filter_map(source).min();
        let origin = cause.origin().and_then(|origin| match origin {
            hcl_deps_eval::Origin::Creation(key) => graph.node_with(key).map(Origin::Creation),
            hcl_deps_eval::Origin::Function(function) => Some(Origin::Function(function)),
        });
        let input = UnknownInput { at: unknown.at, read, origin };
        if let Some(read) = read {
            self.first_reads.entry(unknown.node).or_insert(read);
        }
        let likelihood = |one: &UnknownInput| {
            (matches!(one.origin, Some(Origin::Function(_))), one.read.is_some())
        };
        match unknown.harm {
            Harm::InstancesUnknown => self.unknown_instances.push((unknown.node, input)),
            Harm::ProviderUnknown => {
                self.unknown_connections
                    .entry(unknown.node)
                    .or_insert((unknown.argument.clone(), input));
            }
            // A reference that makes the read wait is told as a wait.
            Harm::ReadDeferred
                if graph.item(unknown.node).entries().all(|entry| entry.at != unknown.at) =>
            {
                let known = self.unknown_arguments.entry(unknown.node).or_insert(input);
                if likelihood(&input) > likelihood(known) {
                    *known = input;
                }
            }
            _ => {}
        }
        for &event in cause.events() {
            self.reached.entry(event).or_default().push(self.arguments.len());
        }
        self.arguments.push(unknown);
    }

    /// Ignores the calls above the block; `Maybe` below one that is provably empty.
    pub fn presence(&self, node: NodeId) -> Presence {
        self.presence[node.index()]
    }

    /// False when the block or a call above it provably has no instances.
    pub fn is_live(&self, node: NodeId) -> bool {
        self.upstream[node.index()].is_live
    }

    /// The nearest live resource, or module that was not analysed, whose change fires a wait.
    pub(crate) fn trigger(&self, wait: &Wait) -> Option<NodeId> {
        Upstream::trigger(&self.upstream, wait)
    }

    /// Whether a node is, or depends on, something managed, even with no instances.
    pub fn reaches_managed(&self, node: NodeId) -> bool {
        self.upstream[node.index()].managed
    }

    pub fn unknown_connection(&self, provider: NodeId) -> Option<&(Name, UnknownInput)> {
        self.unknown_connections.get(&provider)
    }

    /// The argument of a data source that is most likely to be unknown, which also defers it.
    pub fn unknown_argument(&self, data: NodeId) -> Option<&UnknownInput> {
        self.unknown_arguments.get(&data)
    }
}
