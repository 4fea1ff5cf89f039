//! One version of a root, evaluated instance by instance.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use hcl_deps_config::project::{DataFiles, Environment, joined};
use hcl_deps_eval::{Evaluator, Value};
use hcl_deps_semantics::evaluation::{ModuleInstance, NodeEvaluation, Outcome, Outcomes};
use hcl_deps_semantics::graph::{Graph, NodeId, ScopeId};
use hcl_deps_semantics::waits::Waits;

use super::instance::{Instantiated, Slot};
use super::lookups::Lookups;
use super::node::SimulatedNode;
use super::planner::Planner;
use super::values::{block_type, settled_instance};

pub struct SimulatedState {
    pub graph: Graph,
    pub environment: Environment,
    pub data_files: Arc<dyn DataFiles>,
    pub(super) outcomes: Outcomes,
    /// By node.
    pub(super) blocks: Vec<Arc<Instantiated>>,
    /// Empty but in an applied version.
    pub(super) lookups: Lookups,
}

impl SimulatedState {
    /// A version that is taken to be applied.
    pub fn applied(graph: Graph, environment: Environment, data_files: Arc<dyn DataFiles>) -> Self {
        let (waits, count) = (Waits::default(), graph.node_count());
        let (outcomes, blocks) = (Outcomes::new(count), vec![Arc::default(); count]);
        let lookups = Lookups::default();
        let mut state =
            Self { graph: graph.clone(), environment, data_files, outcomes, blocks, lookups };
        for &node in graph.dependency_order() {
            let (outcome, block) = state.evaluate(&waits, node, None);
            state.store(node, outcome, block);
        }
        state
    }

    pub(super) fn evaluate(
        &mut self,
        waits: &Waits,
        node: NodeId,
        planner: Option<&mut Planner>,
    ) -> (Outcome, Instantiated) {
        // A block that names itself must not see its applied value.
        self.outcomes.forget(node);
        let (mut lookups, graph) = (std::mem::take(&mut self.lookups), &self.graph);
        let names = ModuleInstance::of(graph, node, &self.outcomes, &*self.data_files);
        let (environment, evaluator) = (Some(&self.environment), Evaluator::with_symbols(names));
        let outcome = Outcome::default();
        let evaluation = NodeEvaluation { graph, waits, environment, node, evaluator, outcome };
        let modules = self.modules(graph.scope_of(node));
        let result = SimulatedNode { evaluation, modules, planner, lookups: &mut lookups }.run();
        self.lookups = lookups;
        result
    }

    pub(super) fn store(&mut self, node: NodeId, outcome: Outcome, block: Instantiated) {
        self.outcomes.set(node, outcome);
        if block != *self.blocks[node.index()] {
            self.blocks[node.index()] = Arc::new(block);
        }
    }

    pub(super) fn block(&self, node: NodeId) -> &Instantiated {
        &self.blocks[node.index()]
    }

    pub fn outcome(&self, node: NodeId) -> &Outcome {
        &self.outcomes.get(node).expect("every node is evaluated").outcome
    }

    /// Whether an expression was given the text of this file.
    pub fn has_read(&self, file: &Path) -> bool {
        let mut files = self.graph.nodes().flat_map(|node| &self.outcome(node).files);
        files.any(|(path, text)| text.is_some() && joined(Path::new(""), path) == file)
    }

    /// The instances of a resource or call.
    pub fn slots(&self, node: NodeId) -> &[Slot] {
        &self.block(node).slots
    }

    /// The instances of a module, in the order of its nodes' values.
    pub fn modules(&self, scope: ScopeId) -> &[Slot] {
        static ROOT: LazyLock<[Slot; 1]> = LazyLock::new(Default::default);
        self.graph.scope(scope).call.map_or(&*ROOT, |call| self.slots(call))
    }

    /// What each instance of a resource sets, or is given if it is the end of an unseen module.
    pub fn arguments(&self, node: NodeId) -> &[Value] {
        &self.block(node).arguments
    }

    /// The same, for the instance at the address of `slot`.
    pub fn arguments_at(&self, node: NodeId, slot: &Slot) -> Option<&Value> {
        let index = self.slots(node).iter().position(|own| own.address == slot.address)?;
        self.arguments(node).get(index)
    }

    /// What other blocks see of that instance, in an applied version.
    pub fn object_at(&self, node: NodeId, slot: &Slot) -> Option<Value> {
        let arguments = self.arguments_at(node, slot)?.clone();
        Some(settled_instance(&block_type(&self.graph, node), slot, arguments))
    }
}
