//! A semantics is a root module with one set of inputs, and all that follows from them. A root has one
//! with its variables free, and one for each environment.

use std::sync::Arc;

use crate::deferral::Deferral;
use crate::evaluation::{EvalCache, Inputs};
use crate::flow::Flow;
use crate::graph::{Delta, Graph, NodeId};
use crate::ordering::{CreateFirstFlags, PlanGraph};
use crate::waits::{Waits, wait_sources_of};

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
    /// Gives the same whatever `earlier` is, but takes over from it all that `delta` leaves alone.
    pub fn new(graph: Graph, inputs: Inputs, earlier: Option<(&Self, &Delta)>) -> Self {
        let alike =
            earlier.filter(|(_, delta)| delta.keeps_structure()).map(|(semantics, _)| semantics);
        let (waits, create_first) = match alike {
            Some(old) => (old.waits.clone(), old.create_first.clone()),
            None => (Waits::new(&graph), Arc::new(CreateFirstFlags::new(&graph))),
        };
        let cache = earlier.map(|(semantics, delta)| (&*semantics.evaluation, delta));
        let evaluation = Arc::new(EvalCache::new(&graph, &waits, inputs, cache));
        let (flow, deferrals) = match alike.filter(|_| evaluation.keeps_facts) {
            Some(old) => (old.flow.clone(), old.deferrals.clone()),
            None => {
                let flow = Flow::new(&graph, &evaluation);
                let deferrals = Deferral::all(&graph, &waits, &flow).into();
                (Arc::new(flow), deferrals)
            }
        };
        Self { graph, waits, create_first, evaluation, flow, deferrals }
    }

    /// The same root with other inputs.
    pub fn with_inputs(&self, inputs: Inputs) -> Self {
        Self::new(self.graph.clone(), inputs, Some((self, &Delta::new(&self.graph, &self.graph))))
    }

    /// Whether the two have the same structure and flow, and so differ at most in their values.
    pub fn has_flow_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.flow, &other.flow)
    }

    pub fn plan_graph(&self) -> PlanGraph<'_> {
        PlanGraph { graph: &self.graph, waits: &self.waits, flow: &self.flow }
    }

    /// What a call or data source defers by its own `depends_on`, references or conditions.
    pub fn deferral(&self, wait_source: NodeId) -> Option<&Deferral> {
        let index = self
            .deferrals
            .binary_search_by_key(&wait_source, |deferral| deferral.wait_source)
            .ok()?;
        Some(&self.deferrals[index])
    }

    /// Every cause for which a live data source waits, its own first.
    pub fn deferrals_of(&self, data: NodeId) -> impl Iterator<Item = &Deferral> {
        let wait_sources =
            wait_sources_of(&self.graph, data).filter(move |_| self.flow.is_live(data));
        wait_sources.filter_map(|wait_source| self.deferral(wait_source))
    }
}
