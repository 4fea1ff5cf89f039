//! Gives every node of a root its values, in dependency order, and keeps them for the next edit.
//!
//! ```hcl
//! locals { zones = ["a", "b"] }
//! resource "aws_subnet" "all" { for_each = toset(local.zones) } # two instances
//! output "first" { value = aws_subnet.all["a"].id }             # unknown until that one exists
//! ```
//!
//! A node is evaluated again only if it has changed itself, or if one that it depends on has come
//! out differently. Values compare by structure, so the worklist of an edit ends at the first node whose
//! value is the same as before.

mod arguments;
mod binder;
mod body;
mod fileset;
mod instances;
mod node;
mod outcome;
mod scope;
mod store;
mod upstream;
mod worklist;

use std::fmt;
use std::sync::Arc;

use hcl_deps_config::model::Kind;
use hcl_deps_config::project::{DataFiles, Deployment};
use hcl_deps_eval::{Evaluator, Value};

use crate::graph::{Delta, Graph, NodeId};
use crate::waits::Waits;
pub use binder::Constraint;
pub use body::{Eval, Nesting, Observer, evaluate_body};
pub use instances::{counted, each};
pub use node::NodeEvaluation;
pub use outcome::{About, Harm, Instance, Instances, Keys, Outcome, Presence};
pub use scope::ModuleInstance;
pub use store::Outcomes;
use store::Stored;
pub use upstream::Upstream;
pub use worklist::Worklist;

/// What an evaluation takes from outside the configuration.
#[derive(Clone)]
pub struct Inputs {
    pub deployment: Deployment,
    pub data_files: Arc<dyn DataFiles>,
}

/// The one cache of the analysis. It is immutable, and shares with the one before what is the same.
pub struct EvalCache {
    pub inputs: Inputs,
    outcomes: Outcomes,
    pub upstream: Arc<Vec<Upstream>>,
    evaluated: Vec<NodeId>,
    /// No node's facts differ from those in the cache that this one was made from.
    pub(crate) keeps_facts: bool,
}

impl EvalCache {
    pub(crate) fn new(
        graph: &Graph,
        waits: &Waits,
        inputs: Inputs,
        earlier: Option<(&Self, &Delta)>,
    ) -> Self {
        // Within a cycle, a value depends on where the evaluation enters.
        let earlier = earlier.filter(|(_, delta)| !delta.old.has_cycle() && !graph.has_cycle());
        let alike = earlier.filter(|(_, delta)| delta.keeps_structure()).map(|(old, _)| old);
        let count = graph.node_count();
        let keeps_deployment =
            earlier.is_some_and(|(old, _)| inputs.deployment.has_inputs_of(&old.inputs.deployment));
        let keeps_files =
            earlier.is_some_and(|(old, _)| Arc::ptr_eq(&inputs.data_files, &old.inputs.data_files));
        // Otherwise only the nodes that an edit reaches are visited, until a block gains or loses
        // its instances, which can concern anything after it.
        let mut visits_all = alike.is_none() || !keeps_deployment || !keeps_files;
        let outcomes = earlier
            .map_or_else(|| Outcomes::new(count), |(old, delta)| old.outcomes.carried_over(delta));
        let upstream = alike
            .map_or_else(|| Arc::new(vec![Upstream::default(); count]), |old| old.upstream.clone());
        let (evaluated, keeps_facts) = (Vec::new(), earlier.is_some());
        let mut cache = Self { inputs, outcomes, upstream, evaluated, keeps_facts };
        let mut worklist = Worklist::new(graph, earlier.map(|(_, delta)| delta));
        for &node in graph.dependency_order() {
            if !visits_all && !worklist.reaches(node) {
                continue;
            }
            let old = earlier.and_then(|(old, delta)| old.outcomes.get(delta.earlier(node)?));
            let is_deferred = cache.is_deferred(graph, waits, node);
            let is_kept = old.is_some_and(|stored| {
                !worklist.reaches(node)
                    && stored.is_deferred == is_deferred
                    && (keeps_deployment || !graph.reads_deployment(node))
                    && (keeps_files || stored.outcome.has_files(&*cache.inputs.data_files))
            });
            if !is_kept {
                cache.evaluated.push(node);
                // A block that names itself must not see the value that it had before the edit.
                cache.outcomes.forget(node);
                let Inputs { deployment, data_files } = &cache.inputs;
                let names =
                    ModuleInstance::of(graph, node, &cache.outcomes, deployment, &**data_files);
                let evaluator = Evaluator::new(names);
                let outcome = Outcome { is_deferred, ..Outcome::default() };
                let new =
                    NodeEvaluation { graph, waits, deployment, node, evaluator, outcome }.run();
                cache.keeps_facts &= old.is_some_and(|old| old.outcome.facts == new.facts);
                visits_all |= old.is_none_or(|old| old.presence != new.facts.presence);
                worklist.pass(node, old.is_some_and(|old| old.outcome.gives_the_same_as(&new)));
                cache.outcomes.set(node, new);
            }
            if visits_all {
                let upstream =
                    Upstream::of(graph, node, cache.stored(node).presence, &cache.upstream);
                Arc::make_mut(&mut cache.upstream)[node.index()] = upstream;
            }
        }
        cache
    }

    fn is_deferred(&self, graph: &Graph, waits: &Waits, node: NodeId) -> bool {
        graph.kind(node) == Kind::Data
            && waits.of(graph, node).any(|wait| Upstream::trigger(&self.upstream, wait).is_some())
    }

    /// Whether the rules learn the same of both, which are of one graph.
    pub(crate) fn has_facts_of(&self, other: &Self, graph: &Graph) -> bool {
        graph.nodes().all(|node| self.outcome(node).facts == other.outcome(node).facts)
    }

    /// Whether every file that was read is still the same.
    pub fn has_files(&self, data_files: &Arc<dyn DataFiles>) -> bool {
        Arc::ptr_eq(data_files, &self.inputs.data_files)
            || self.outcomes.iter().all(|outcome| outcome.has_files(&**data_files))
    }

    pub fn outcome(&self, node: NodeId) -> &Outcome {
        &self.stored(node).outcome
    }

    pub(crate) fn stored(&self, node: NodeId) -> &Stored {
        self.outcomes.get(node).expect("every node is evaluated")
    }

    /// The value of a node in each instance of its module.
    pub fn values(&self, node: NodeId) -> &[Value] {
        &self.outcome(node).values
    }

    /// The nodes that had to be evaluated for this version, in that order.
    pub fn evaluated(&self) -> &[NodeId] {
        &self.evaluated
    }
}

/// Values may be secrets.
impl fmt::Debug for EvalCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("EvalCache")
    }
}
