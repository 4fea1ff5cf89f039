//! What a configuration means to the engines: its graph, its values, and what waits for what.
//! It reports nothing and does no I/O.

pub mod deferral;
pub mod evaluation;
pub mod evidence;
pub mod explanation;
pub mod flow;
pub mod graph;
pub mod links;
pub mod naming;
pub mod ordering;
pub mod policy;
pub mod sources;
pub mod states;
pub mod waits;
pub mod wording;

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use hcl_deps_config::model::Kind;
use hcl_deps_config::project::Deployment;

use crate::deferral::Deferral;
use crate::evaluation::{EvalCache, Inputs};
use crate::flow::Flow;
use crate::graph::{Delta, Graph, NodeId};
use crate::ordering::CreateFirstFlags;
use crate::waits::{Waits, wait_sources_of};

/// All that follows from a graph and the inputs of one deployment.
#[derive(Clone, Debug)]
pub struct Semantics {
    pub graph: Graph,
    pub waits: Waits,
    pub create_first: Arc<CreateFirstFlags>,
    pub evaluation: Arc<EvalCache>,
    pub flow: Arc<Flow>,
    /// Sorted by the block that is their source.
    pub deferrals: Arc<[Deferral]>,
}

impl Semantics {
    /// Gives the same whatever `earlier` and `sibling` are. It takes over from an earlier version all
    /// that `delta` leaves alone, and from another deployment of the same graph all that is alike.
    pub fn new(
        graph: Graph,
        inputs: Inputs,
        earlier: Option<(&Self, &Delta)>,
        sibling: Option<&Self>,
    ) -> Self {
        let alike = earlier.filter(|(_, delta)| delta.keeps_structure()).map(|(old, _)| old);
        let (waits, create_first) = match sibling.or(alike) {
            Some(old) => (old.waits.clone(), old.create_first.clone()),
            None => (Waits::new(&graph), Arc::new(CreateFirstFlags::new(&graph))),
        };
        let same = sibling.filter(|_| earlier.is_none()).map(|it| (it, Delta::new(&graph, &graph)));
        let base = earlier.or(same.as_ref().map(|(sibling, delta)| (*sibling, delta)));
        let cache = base.map(|(old, delta)| (&*old.evaluation, delta));
        let evaluation = Arc::new(EvalCache::new(&graph, &waits, inputs, cache));
        // What a gate holds is in the text of its arguments, and so in no fact.
        let keeps_gates = |old: &&Self| {
            old.deferrals.iter().all(|it| it.is_gated(&old.graph) == it.is_gated(&graph))
        };
        let kept = alike.filter(|_| evaluation.keeps_facts).filter(keeps_gates);
        let shared = || sibling.filter(|it| evaluation.has_facts_of(&it.evaluation, &graph));
        let (flow, deferrals) = match kept.or_else(shared) {
            Some(old) => (old.flow.clone(), old.deferrals.clone()),
            None => {
                let flow = Flow::new(&graph, &evaluation);
                let deferrals = Deferral::all(&graph, &waits, &flow).into();
                (Arc::new(flow), deferrals)
            }
        };
        Self { graph, waits, create_first, evaluation, flow, deferrals }
    }

    pub fn deployment(&self) -> &Deployment {
        &self.evaluation.inputs.deployment
    }

    /// Whether the two have the same structure and flow, and so differ at most in their values.
    pub fn has_flow_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.flow, &other.flow)
    }

    /// The blocks of a kind that may have instances.
    pub fn live(&self, kind: Kind) -> impl Iterator<Item = NodeId> {
        self.graph.nodes_of(kind).filter(|&node| self.flow.is_live(node))
    }

    /// Whether a plan can hold a change to a node: a live resource, or a module that was not analysed.
    pub fn can_change(&self, node: NodeId) -> bool {
        matches!(self.graph.kind(node), Kind::Resource | Kind::Unseen) && self.flow.is_live(node)
    }

    /// All that follows a change to a resource, or to any resource of a call.
    pub fn downstream_of(&self, block: NodeId) -> FixedBitSet {
        let changing = self.graph.with_contents(block).filter(|&it| self.can_change(it));
        self.graph.with_descendants(changing)
    }

    /// What can defer a data source by a change: the nearest such node behind each of its waits.
    pub(crate) fn triggers(&self, data: NodeId) -> impl Iterator<Item = NodeId> {
        self.waits.of(&self.graph, data).filter_map(|wait| self.flow.trigger(wait))
    }

    /// What a call or data source defers by its own `depends_on`, references or conditions.
    pub fn deferral(&self, wait_source: NodeId) -> Option<&Deferral> {
        let found = self.deferrals.binary_search_by_key(&wait_source, |it| it.wait_source);
        Some(&self.deferrals[found.ok()?])
    }

    /// Every cause for which a live data source waits, its own first.
    pub fn deferrals_of(&self, data: NodeId) -> impl Iterator<Item = &Deferral> {
        let wait_sources =
            wait_sources_of(&self.graph, data).filter(move |_| self.flow.is_live(data));
        wait_sources.filter_map(|wait_source| self.deferral(wait_source))
    }
}
