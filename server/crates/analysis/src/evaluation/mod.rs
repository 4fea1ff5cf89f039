//! Gives every node of a root its values, in dependency order, and keeps them for the next edit.
//!
//! ```hcl
//! locals { zones = ["a", "b"] }
//! resource "aws_subnet" "all" { for_each = toset(local.zones) } # two instances
//! output "first" { value = aws_subnet.all["a"].id }             # unknown until that one exists
//! ```
//!
//! A node is evaluated again only if it has changed itself, or if one that it depends on has come
//! out differently. Values compare by structure, so the wave of an edit ends at the first node whose
//! value is the same as before.

mod arguments;
mod binder;
mod harm;
mod instances;
mod node;
mod outcome;
mod scope;
mod upstream;

use std::fmt;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use hcl_deps_eval::{Evaluator, Value};

use crate::graph::{Delta, Graph, NodeId, ScopeId};
use crate::model::Kind;
use crate::project::{DataFiles, Environment};
use crate::waits::Waits;
pub(crate) use binder::{Binding, Constraint, binding, given};
use node::NodeEvaluation;
pub(crate) use outcome::{About, Keys, Outcome};
pub use outcome::{Harm, Presence};
use scope::ModuleInstance;
pub(crate) use upstream::Upstream;

/// What an evaluation takes from outside the configuration.
#[derive(Clone)]
pub(crate) struct Inputs {
    /// Without one, the root's variables are free, whatever their defaults.
    pub environment: Option<Environment>,
    pub data_files: Arc<dyn DataFiles>,
}

/// The one cache of the analysis. It is immutable, and shares with the one before what is the same.
pub struct EvalCache {
    pub(crate) inputs: Inputs,
    outcomes: Vec<Option<Arc<Outcome>>>,
    pub(crate) upstream: Vec<Upstream>,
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
        let count = graph.node_count();
        let mut cache = Self {
            inputs,
            outcomes: vec![None; count],
            upstream: vec![Upstream::default(); count],
            evaluated: Vec::new(),
            keeps_facts: earlier.is_some(),
        };
        // The nodes whose dependencies have come out differently, and the calls that have.
        let (mut stale, mut altered) = (FixedBitSet::with_capacity(count), FixedBitSet::new());
        for &node in graph.dependency_order() {
            let call = graph.enclosing_calls(node).next();
            let is_deferred = graph.kind(node) == Kind::Data
                && waits
                    .of(graph, node)
                    .any(|wait| Upstream::trigger(&cache.upstream, wait).is_some());
            let old = earlier
                .and_then(|(old, delta)| old.outcomes[delta.earlier(node)?.index()].as_ref());
            let kept = old.zip(earlier).filter(|(outcome, (old, delta))| {
                !stale[node.index()]
                    && !delta.is_changed(node)
                    && outcome.is_deferred == is_deferred
                    && cache.has_inputs_of(old, graph, node, outcome)
            });
            let outcome = kept.map(|(outcome, _)| outcome.clone()).unwrap_or_else(|| {
                let new = cache.evaluate(graph, waits, node, is_deferred);
                let is_same = old.is_some_and(|old| {
                    cache.keeps_facts &= old.facts == new.facts;
                    (&old.values, &old.instances) == (&new.values, &new.instances)
                });
                // Whoever reads one output also reads the keys of its call.
                if !is_same
                    || (graph.kind(node) == Kind::Output
                        && call.is_some_and(|c| altered.contains(c.index())))
                {
                    altered.grow_and_insert(node.index());
                    let readers = graph
                        .dependents(node)
                        .iter()
                        .filter(|e| !graph.only_completes(node, e.via));
                    stale.extend(readers.map(|edge| edge.node.index()));
                }
                Arc::new(new)
            });
            let is_live = outcome.facts.presence != Presence::Never
                && call.is_none_or(|call| cache.upstream[call.index()].is_live);
            cache.upstream[node.index()] = Upstream::of(graph, node, is_live, &cache.upstream);
            cache.outcomes[node.index()] = Some(outcome);
        }
        cache
    }

    /// Whether what a node took from outside is what it was in `old`.
    fn has_inputs_of(&self, old: &Self, graph: &Graph, node: NodeId, outcome: &Outcome) -> bool {
        let Inputs { environment, data_files } = &self.inputs;
        let is_input = graph.kind(node) == Kind::Variable && graph.scope_of(node) == ScopeId::ROOT;
        (!is_input || *environment == old.inputs.environment)
            && (Arc::ptr_eq(data_files, &old.inputs.data_files) || outcome.has_files(&**data_files))
    }

    /// Whether every file that was read is still the same.
    pub(crate) fn has_files(&self, data_files: &Arc<dyn DataFiles>) -> bool {
        Arc::ptr_eq(data_files, &self.inputs.data_files)
            || self.outcomes.iter().flatten().all(|outcome| outcome.has_files(&**data_files))
    }

    fn evaluate(
        &mut self,
        graph: &Graph,
        waits: &Waits,
        node: NodeId,
        is_deferred: bool,
    ) -> Outcome {
        self.evaluated.push(node);
        let names = ModuleInstance {
            graph,
            outcomes: &self.outcomes,
            data_files: &*self.inputs.data_files,
            scope: graph.scope_of(node),
            index: 0,
            files_read: Vec::new(),
        };
        let (environment, evaluator) = (self.inputs.environment.as_ref(), Evaluator::new(names));
        let outcome = Outcome { is_deferred, ..Outcome::default() };
        NodeEvaluation { graph, waits, environment, node, evaluator, outcome }.run()
    }

    pub(crate) fn outcome(&self, node: NodeId) -> &Outcome {
        self.outcomes[node.index()].as_ref().expect("every node is evaluated")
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

impl Outcome {
    fn has_files(&self, data_files: &dyn DataFiles) -> bool {
        self.files.iter().all(|(path, text)| data_files.read(path) == *text)
    }
}

/// Values may be secrets.
impl fmt::Debug for EvalCache {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("EvalCache")
    }
}
