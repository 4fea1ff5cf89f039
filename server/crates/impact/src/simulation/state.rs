//! One version of a root, evaluated instance by instance.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use hcl_deps_config::model::Kind;
use hcl_deps_config::project::{DataFiles, Deployment, joined};
use hcl_deps_eval::{Evaluator, Value};
use hcl_deps_semantics::evaluation::{ModuleInstance, NodeEvaluation, Outcome, Outcomes, Worklist};
use hcl_deps_semantics::graph::{Delta, Graph, NodeId, ScopeId, Via};
use hcl_deps_semantics::sources::definition;
use hcl_deps_semantics::waits::Waits;
use rustc_hash::FxHashMap;

use super::imports::Imports;
use super::instance::{Instantiated, Slot};
use super::lookups::{Lookups, is_searched};
use super::node::SimulatedNode;
use super::planner::Planner;
use super::values::{block_type, settled_instance};

/// The blocks that name a changed file: the first of those, and whether its provider is given the path.
pub type Touched = FxHashMap<NodeId, (Arc<Path>, bool)>;

#[derive(Clone)]
pub struct SimulatedState {
    pub graph: Graph,
    pub deployment: Deployment,
    pub data_files: Arc<dyn DataFiles>,
    /// Empty in an applied version.
    pub touched: Arc<Touched>,
    pub(super) outcomes: Outcomes,
    /// By node.
    pub(super) blocks: Vec<Arc<Instantiated>>,
    /// Empty but in an applied version.
    pub(super) lookups: Lookups,
    is_being_applied: bool,
}

impl SimulatedState {
    /// A version that is taken to be applied. It shares with `sibling`, which is another deployment
    /// of the same graph, every value that their different inputs do not reach.
    pub fn applied(
        graph: &Graph,
        deployment: Deployment,
        data_files: Arc<dyn DataFiles>,
        sibling: Option<&Self>,
    ) -> Self {
        let (waits, same) = (Waits::default(), Delta::new(graph, graph));
        // Within a cycle, a value depends on where the evaluation enters.
        let earlier = sibling.filter(|_| !graph.has_cycle()).map(|it| (it, &same));
        let mut state = Self::carried_over(earlier, graph, deployment, data_files);
        let mut worklist = Worklist::new(graph, earlier.map(|(_, same)| same));
        for &node in graph.dependency_order() {
            let old = earlier.map(|(old, _)| (old, node));
            // A read may find any object so far, without an edge to it.
            let is_searched = is_searched(graph, node);
            if (is_searched && graph.kind(node) == Kind::Data) || !state.keeps(old, node, &worklist)
            {
                let (outcome, block) = state.evaluate(&waits, node, None);
                state.store(node, (outcome, block), old, &mut worklist);
            } else if is_searched {
                state.lookups.apply(graph, node, &state.blocks[node.index()]);
            }
        }
        state
    }

    /// For a planned version: the values behind these nodes as they are once the plan is applied.
    pub fn once_applied(&self, nodes: impl IntoIterator<Item = NodeId>) -> Self {
        let (mut state, waits) =
            (Self { is_being_applied: true, ..self.clone() }, Waits::default());
        let needed = self.graph.with_ancestors(nodes);
        for &node in self.graph.dependency_order().iter().filter(|it| needed[it.index()]) {
            let Outcome { values, instances, .. } = self.outcome(node);
            let bound = instances.all.iter().filter_map(|it| Some(&it.binding.as_ref()?.1));
            if values.iter().chain(bound).any(|it| !it.cause_within().events().is_empty()) {
                let (outcome, block) = state.evaluate(&waits, node, None);
                state.outcomes.set(node, outcome);
                state.blocks[node.index()] = block.into();
            }
        }
        state
    }

    /// Starts with the values of an earlier state, as far as that has the same nodes.
    pub(super) fn carried_over(
        earlier: Option<(&Self, &Delta)>,
        graph: &Graph,
        deployment: Deployment,
        data_files: Arc<dyn DataFiles>,
    ) -> Self {
        let empty = Arc::<Instantiated>::default();
        let block =
            |node| earlier.and_then(|(old, delta)| Some(&old.blocks[delta.earlier(node)?.index()]));
        let blocks = graph.nodes().map(|node| block(node).unwrap_or(&empty).clone()).collect();
        let outcomes = earlier.map_or_else(
            || Outcomes::new(graph.node_count()),
            |(old, delta)| old.outcomes.carried_over(delta),
        );
        Self {
            graph: graph.clone(),
            deployment,
            data_files,
            touched: Arc::default(),
            outcomes,
            blocks,
            lookups: Lookups::default(),
            is_being_applied: false,
        }
    }

    /// Whether a node still has the value that it has in an earlier state.
    pub(super) fn keeps(
        &self,
        earlier: Option<(&Self, NodeId)>,
        node: NodeId,
        worklist: &Worklist,
    ) -> bool {
        earlier.is_some_and(|(old, was)| {
            !worklist.reaches(node)
                && self.touch(node).is_none()
                && (!self.graph.reads_deployment(node)
                    || old.deployment.has_inputs_of(&self.deployment))
                && (Arc::ptr_eq(&old.data_files, &self.data_files)
                    || old.outcome(was).has_files(&*self.data_files))
        })
    }

    fn touch(&self, node: NodeId) -> Option<bool> {
        (!self.touched.is_empty()).then_some(())?;
        let writer = definition(&self.graph, node).map_or(self.graph.declared(node), |it| it.0);
        self.touched.get(&writer).map(|it| it.1)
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
        let mut names =
            ModuleInstance::of(graph, node, &self.outcomes, &self.deployment, &*self.data_files);
        let touch = self.touch(node);
        names.has_other_files = touch.is_some();
        let (deployment, evaluator) = (&self.deployment, Evaluator::with_symbols(names));
        let outcome = Outcome::default();
        let evaluation = NodeEvaluation { graph, waits, deployment, node, evaluator, outcome };
        let modules = self.modules(graph.scope_of(node));
        let applying = self.is_being_applied.then(|| self.block(node));
        let importing = graph.dependencies(node).iter().filter(|edge| edge.via == Via::Import);
        let result = SimulatedNode {
            imports: Imports::new(importing.flat_map(|edge| self.slots(edge.node))),
            evaluation,
            modules,
            planner,
            applying,
            is_given_other_file: touch == Some(true),
            lookups: &mut lookups,
        }
        .run();
        self.lookups = lookups;
        result
    }

    pub(super) fn store(
        &mut self,
        node: NodeId,
        (outcome, block): (Outcome, Instantiated),
        earlier: Option<(&Self, NodeId)>,
        worklist: &mut Worklist,
    ) {
        let is_same = |(old, was): (&Self, _)| {
            old.outcome(was).gives_the_same_as(&outcome) && old.slots(was) == block.slots
        };
        worklist.pass(node, earlier.is_some_and(is_same));
        self.outcomes.set(node, outcome);
        if block != *self.blocks[node.index()] {
            self.blocks[node.index()] = Arc::new(block);
        }
    }

    /// Gives a node what one of another state has.
    pub(super) fn copy(&mut self, node: NodeId, other: &Self, same: NodeId) {
        self.outcomes.share(
            node,
            other.outcomes.get(same).expect("every node is evaluated").outcome.clone(),
        );
        self.blocks[node.index()] = other.blocks[same.index()].clone();
    }

    /// Whether another deployment of the same graph has the same for a node.
    pub(super) fn agrees_with(&self, other: &Self, node: NodeId) -> bool {
        let (own, theirs) = (self.outcome(node), other.outcome(node));
        std::ptr::eq(own, theirs)
            || (own.gives_the_same_as(theirs)
                && (own.error, self.block(node)) == (theirs.error, other.block(node)))
    }

    pub(super) fn block(&self, node: NodeId) -> &Instantiated {
        &self.blocks[node.index()]
    }

    pub fn outcome(&self, node: NodeId) -> &Outcome {
        &self.outcomes.get(node).expect("every node is evaluated").outcome
    }

    /// The paths that a node has asked for, each with whether it was given a text.
    pub fn files_of(&self, node: NodeId) -> impl Iterator<Item = (PathBuf, bool)> {
        self.outcome(node)
            .files
            .iter()
            .map(|(path, text)| (joined(Path::new(""), path), text.is_some()))
    }

    /// The instances of a resource, call or provider, or those that an `import` block adopts.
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
