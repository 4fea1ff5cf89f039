//! Which edges of the plan's graph are left when an engine applies with some blocks empty.
//!
//! Before an apply the engines drop the nodes that nothing seems to need, and the order that ran
//! through them goes too. What is dropped depends on the release.

use std::collections::VecDeque;
use std::rc::Rc;

use hcl_deps_config::Engine;
use hcl_deps_config::model::{Kind, Role};
use hcl_deps_knowledge::Version;
use rustc_hash::{FxHashMap, FxHashSet};

use super::count_inputs::Input;
use super::{CountInputs, Releases};
use crate::Semantics;
use crate::flow::Presence;
use crate::graph::{Graph, Hop, NodeId, Via};

const KEEPS_EMPTY_RESOURCES: Version = Version(1, 6, 0);
const KEEPS_MODULE_STARTS: Version = Version(1, 8, 1);
const KEEPS_MODULE_CONTENTS: Version = Version(1, 10, 0);

/// The Terraform releases that each began to keep more of the order, oldest first.
pub(super) const REPAIRS: [Version; 3] =
    [KEEPS_EMPTY_RESOURCES, KEEPS_MODULE_STARTS, KEEPS_MODULE_CONTENTS];

/// What every release in a range drops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pruning {
    /// The dependencies of a resource without instances, apart from those of its `count`.
    pub resources: bool,
    /// The start of a call, unless something inside is kept.
    starts: bool,
    /// Whatever only the end of its call depends on.
    pub contents: bool,
}

impl Pruning {
    pub(crate) fn of(releases: Releases) -> Self {
        let is_tofu = releases.engine == Engine::Tofu;
        Self {
            resources: !is_tofu && releases.all_before(KEEPS_EMPTY_RESOURCES),
            starts: is_tofu || releases.all_before(KEEPS_MODULE_STARTS),
            contents: is_tofu || releases.all_before(KEEPS_MODULE_CONTENTS),
        }
    }
}

/// A walk over what some nodes still wait for, which goes only as far as it is asked to.
#[derive(Default)]
pub(super) struct Awaited {
    reached: FxHashSet<NodeId>,
    pending: VecDeque<NodeId>,
}

impl Awaited {
    pub(super) fn start_at(&mut self, node: NodeId) {
        self.pending.extend(self.reached.insert(node).then_some(node));
    }
}

/// An apply in which `dependent` has instances, and as many other blocks as possible have none.
pub(super) struct Scenario<'a, 'b> {
    semantics: &'a Semantics,
    pub counts: &'b mut CountInputs<'a>,
    pub pruning: Pruning,
    dependent: NodeId,
    emptiness: FxHashMap<NodeId, bool>,
    /// The blocks that are taken as empty, by what their inputs come from.
    switched_off: FxHashMap<Option<NodeId>, Vec<NodeId>>,
    conditions: FxHashSet<(Option<String>, Rc<[Input]>)>,
}

impl<'a, 'b> Scenario<'a, 'b> {
    pub fn new(counts: &'b mut CountInputs<'a>, pruning: Pruning, dependent: NodeId) -> Self {
        let (semantics, (emptiness, switched_off, conditions)) =
            (counts.semantics, Default::default());
        Self { semantics, counts, pruning, dependent, emptiness, switched_off, conditions }
    }

    /// Takes a block as empty even if the dependent would then be empty too.
    pub(super) fn suppose_empty(&mut self, block: NodeId) {
        self.emptiness.insert(block, true);
        let inputs = self.counts.inputs(block);
        // Blocks with one condition on the same inputs are on and off together, so one stands for all.
        if self.conditions.insert((condition(&self.semantics.graph, block), inputs)) {
            for source in self.counts.sources(block) {
                self.switched_off.entry(source).or_default().push(block);
            }
        }
    }

    /// The outermost of a block and the calls above it that has no instances.
    pub(super) fn empty_block(&mut self, node: NodeId) -> Option<NodeId> {
        let above = self
            .semantics
            .graph
            .enclosing_calls(node)
            .next()
            .and_then(|call| self.empty_block(call));
        above.or_else(|| self.is_switched_off(node).then_some(node))
    }

    fn is_switched_off(&mut self, block: NodeId) -> bool {
        if self.semantics.flow.presence(block) != Presence::Maybe {
            return self.semantics.flow.presence(block) == Presence::Never;
        }
        if let Some(&known) = self.emptiness.get(&block) {
            return known;
        }
        let is_off = self.fits_those_switched_off(block)
            && self.counts.can_be_empty_beside(block, &[self.dependent]);
        self.emptiness.insert(block, false);
        if is_off {
            self.suppose_empty(block);
        }
        is_off
    }

    /// Different conditions on one input may be opposites, of which one always holds.
    fn fits_those_switched_off(&mut self, block: NodeId) -> bool {
        let own = condition(&self.semantics.graph, block);
        let sources = self.counts.sources(block);
        let related = sources.iter().filter_map(|source| self.switched_off.get(source));
        related.flatten().all(|&other| {
            !self.counts.share_an_input(block, other)
                || own == condition(&self.semantics.graph, other)
        })
    }

    /// Goes on with a walk until it meets `goal` or ends, passing only through nodes `within`.
    pub(super) fn reaches(
        &mut self,
        walk: &mut Awaited,
        goal: NodeId,
        within: impl Fn(NodeId) -> bool,
    ) -> bool {
        let graph = &self.semantics.graph;
        while !walk.reached.contains(&goal) {
            let Some(from) = walk.pending.pop_front() else { return false };
            for hop @ Hop { edge, .. } in graph.hops_from(from) {
                if !walk.reached.contains(&edge.node) && self.keeps(hop) {
                    walk.reached.insert(edge.node);
                    walk.pending.extend(within(edge.node).then_some(edge.node));
                }
            }
        }
        true
    }

    fn keeps(&mut self, hop @ Hop { from, edge }: Hop) -> bool {
        let graph = &self.semantics.graph;
        match (graph.kind(from), edge.via) {
            (Kind::Resource, Via::Reference(_)) if self.pruning.resources => {
                graph.role(hop) == Some(Role::Instances) || self.empty_block(from).is_none()
            }
            (Kind::CallEnd, Via::Enclosing) => !self.pruning.starts,
            (Kind::CallEnd, Via::Member) if self.pruning.contents => match graph.kind(edge.node) {
                Kind::Output => is_named(graph, from) || is_named(graph, edge.node),
                Kind::Variable => {
                    let mut validations = graph.item(edge.node).body().blocks_of("validation");
                    graph.engine == Engine::Tofu && validations.next().is_some()
                }
                Kind::Local => false,
                kind => !kind.has_type() || self.empty_block(edge.node).is_none(),
            },
            _ => true,
        }
    }
}

/// As text, so that two blocks can be seen to have the same.
fn condition(graph: &Graph, block: NodeId) -> Option<String> {
    graph.item(block).switch().map(|switch| switch.value.to_string())
}

fn is_named(graph: &Graph, node: NodeId) -> bool {
    graph.dependents(node).iter().any(|edge| edge.via != Via::Member)
}
