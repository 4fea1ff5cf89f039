//! C depends on B, B depends on A, and B has no instances: does C still wait for A?

use std::collections::VecDeque;

use hcl_deps_config::Engine;
use hcl_deps_config::model::{Kind, Role};
use hcl_deps_knowledge::Version;
use hcl_deps_syntax::Anchor;
use rustc_hash::FxHashSet;

use super::pruning::{Awaited, Pruning, REPAIRS, Scenario};
use super::{CountInputs, Releases, is_plumbing, outward};
use crate::Semantics;
use crate::flow::{Origin, Presence};
use crate::graph::{Edge, Graph, Hop, NodeId, Via};

/// One way from a block, through an empty one, to a resource.
#[derive(Clone, Copy, Debug)]
pub struct Chain {
    /// From the dependent to the block in the middle.
    pub first: Hop,
    /// The last hop within the dependent's module; naming its target repairs the order.
    pub onward: Hop,
    /// The block that has no instances: the middle one, or one inside it.
    pub empty: NodeId,
    /// The nearest resource behind `onward`, or a module that was not analysed.
    pub resource: NodeId,
    /// The dependent is a data source that nothing defers, so no release orders it.
    pub is_read_at_plan: bool,
}

impl Chain {
    /// The block that `onward` names in the dependent's module.
    pub fn target(&self, graph: &Graph) -> NodeId {
        named(graph, self.onward)
    }

    pub(crate) fn switch(&self, graph: &Graph) -> Anchor {
        let item = graph.item(self.empty);
        item.switch().map_or(item.header(), |switch| switch.at)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Question {
    /// The chains that are lost in some apply in which both their ends have instances.
    Lost,
    /// The chains that are lost if the middle block is empty, whether or not it can be.
    LostIfEmpty,
    All,
}

pub struct Chains<'a> {
    semantics: &'a Semantics,
    counts: CountInputs<'a>,
    pub releases: Releases,
}

impl<'a> Chains<'a> {
    pub fn new(semantics: &'a Semantics) -> Self {
        Self {
            semantics,
            counts: CountInputs::new(semantics),
            releases: Releases::of(&semantics.graph),
        }
    }

    /// What a resource, data source or call fails to wait for on every release that may run it.
    pub fn lost(&mut self, dependent: NodeId) -> Vec<Chain> {
        let graph = &self.semantics.graph;
        let pruning = Pruning::of(self.releases);
        let may_lose = |edge: &&Edge| match graph.kind(edge.node) {
            Kind::Resource => pruning.contents || graph.kind(dependent) == Kind::Data,
            Kind::CallEnd => pruning.contents,
            _ => false,
        };
        let mut chains: Vec<Chain> = Vec::new();
        for &edge in graph.dependencies(dependent).iter().filter(may_lose) {
            for chain in self.find(Hop { from: dependent, edge }, pruning, Question::Lost) {
                if chains.iter().all(|known| known.onward.edge.node != chain.onward.edge.node) {
                    chains.push(chain);
                }
            }
        }
        chains
    }

    /// Every chain behind one entry, lost or not.
    pub(crate) fn behind(&mut self, entry: Hop) -> Vec<Chain> {
        self.find(entry, Pruning::of(self.releases), Question::All)
    }

    pub(crate) fn lost_if_empty(&mut self, entry: Hop, releases: Releases) -> Vec<Chain> {
        self.find(entry, Pruning::of(releases), Question::LostIfEmpty)
    }

    /// The first Terraform release that keeps all the order behind an entry.
    /// `None` where the release makes no difference.
    pub fn kept_from(&mut self, entry: Hop) -> Option<Version> {
        let engine = Some(self.releases.engine).filter(|&engine| engine == Engine::Terraform)?;
        let mut keeps =
            |version| self.lost_if_empty(entry, Releases::exactly(engine, version)).is_empty();
        (!keeps(Version(1, 0, 0))).then(|| REPAIRS.into_iter().find(|&version| keeps(version)))?
    }

    fn find(&mut self, first: Hop, pruning: Pruning, question: Question) -> Vec<Chain> {
        let (semantics, graph) = (self.semantics, &self.semantics.graph);
        let middle = graph.declared(first.edge.node);
        let is_block = matches!(graph.kind(first.edge.node), Kind::Resource | Kind::CallEnd);
        if !is_block || !matches!(first.edge.via, Via::Reference(_)) {
            return Vec::new();
        }
        let mut scenario = Scenario::new(&mut self.counts, pruning, first.from);
        if question != Question::Lost && semantics.flow.presence(middle) == Presence::Maybe {
            scenario.suppose_empty(middle);
        }
        if scenario.empty_block(middle).is_none() && graph.kind(middle) == Kind::Resource {
            return Vec::new();
        }
        let mut search =
            Search { semantics, scenario, first, question, awaited: Awaited::default() };
        search.run(middle)
    }
}

struct Search<'a, 'b> {
    semantics: &'a Semantics,
    scenario: Scenario<'a, 'b>,
    first: Hop,
    question: Question,
    /// What the dependent waits for in the scenario.
    awaited: Awaited,
}

impl Search<'_, '_> {
    fn run(&mut self, middle: NodeId) -> Vec<Chain> {
        let graph = &self.semantics.graph;
        let is_read_at_plan = self.is_read_at_plan();
        self.scenario.pruning.resources |= is_read_at_plan;
        let mut pending: VecDeque<_> = self.hops_out_of(middle).into();
        // A mere reference to an empty block asks for no order, unless that block spells one out.
        if !graph.is_depends_on(self.first) {
            pending.retain(|&(hop, _)| graph.is_depends_on(hop));
        }
        if self.question != Question::All {
            self.drop_kept_by(middle, &mut pending);
            self.awaited.start_at(self.first.from);
        }

        let (mut chains, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some((onward, empty)) = pending.pop_front() {
            let (target, block) = (onward.edge.node, named(graph, onward));
            if is_handover(graph, onward) || !seen.insert(target) {
                continue;
            }
            if graph.kind(block) == Kind::Local {
                pending.extend(references_out_of(graph, block).map(|hop| (hop, empty)));
                continue;
            }
            if let Some(resource) = self.resource_behind(onward, empty) {
                chains.push(Chain { first: self.first, onward, empty, resource, is_read_at_plan });
                if self.question == Question::All {
                    continue;
                }
                self.awaited.start_at(target);
            }
            if matches!(graph.kind(block), Kind::Resource | Kind::Call) {
                pending.extend(self.hops_out_of(block));
            }
        }
        chains
    }

    /// Spares most entries the walk over all that the dependent depends on.
    fn drop_kept_by(&mut self, middle: NodeId, hops: &mut VecDeque<(Hop, NodeId)>) {
        let graph = &self.semantics.graph;
        let mut kept = Awaited::default();
        kept.start_at(self.first.edge.node);
        let is_inside = |node| graph.is_within(node, middle);
        let drops_resources = self.scenario.pruning.resources;
        hops.retain(|(hop, _)| match graph.kind(hop.from) {
            // An empty module behind the resource may still end the order.
            Kind::Resource => drops_resources || graph.kind(hop.edge.node) == Kind::CallEnd,
            _ => !self.scenario.reaches(&mut kept, hop.from, is_inside),
        });
    }

    /// On a first apply, when every resource with instances has a change.
    fn is_read_at_plan(&mut self) -> bool {
        let Semantics { graph, waits, flow, .. } = self.semantics;
        let data = self.first.from;
        if graph.kind(data) != Kind::Data || graph.kind(self.first.edge.node) != Kind::Resource {
            return false;
        }
        let is_unknown = flow.unknown_argument(data).is_some_and(|input| match input.origin {
            Some(Origin::Creation(resource)) => self.scenario.empty_block(resource).is_none(),
            _ => true,
        });
        let mut triggers =
            waits.of(graph, data).filter_map(|wait| Some((wait, flow.trigger(wait)?)));
        !is_unknown
            && triggers.all(|(wait, trigger)| {
                !wait.transitive && self.scenario.empty_block(trigger).is_some()
            })
    }

    /// The references of a resource or call that may lead to a resource, each with the empty block
    /// that it runs through.
    fn hops_out_of(&mut self, block: NodeId) -> Vec<(Hop, NodeId)> {
        let graph = &self.semantics.graph;
        let members = graph.callee(block).into_iter().flat_map(|scope| graph.members(scope));
        let variables = members.filter(|&member| graph.kind(member) == Kind::Variable);
        let inputs = variables.flat_map(|variable| graph.hops_from(variable));
        let inputs = inputs.filter(|hop| matches!(hop.edge.via, Via::Input(_)));
        let mut hops: Vec<_> = references_out_of(graph, block).chain(inputs).collect();
        hops.retain(|&hop| {
            self.semantics.flow.reaches_managed(hop.edge.node) && !is_handover(graph, hop)
        });
        hops.sort_by_key(|&hop| !graph.is_depends_on(hop));
        hops.into_iter().filter_map(|hop| Some((hop, self.empty_block_on(block, hop)?))).collect()
    }

    /// The block itself if it is empty, else the nearest empty resource in it that follows the hop.
    fn empty_block_on(&mut self, block: NodeId, hop: Hop) -> Option<NodeId> {
        let graph = &self.semantics.graph;
        if let empty @ Some(_) = self.scenario.empty_block(block) {
            return empty;
        }
        graph.callee(block)?;
        let is_inside = move |node| graph.is_below(node, block);
        outward(graph, [hop.from], Graph::dependents, is_inside)
            .filter(|&node| is_inside(node) && graph.kind(node) == Kind::Resource)
            .find_map(|resource| self.scenario.empty_block(resource))
    }

    /// The nearest resource that a hop leads to which is not awaited and can exist beside `empty`.
    fn resource_behind(&mut self, onward: Hop, empty: NodeId) -> Option<NodeId> {
        let (semantics, graph) = (self.semantics, &self.semantics.graph);
        let target = onward.edge.node;
        let enters_modules = graph.is_depends_on(onward) || graph.kind(target) == Kind::CallEnd;
        let passes = |node| {
            is_plumbing(graph.kind(node)) && (enters_modules || graph.kind(node) != Kind::CallEnd)
        };
        let behind = outward(graph, passes(target).then_some(target), Graph::dependencies, passes);
        let mut resources =
            std::iter::once(target).chain(behind).filter(|&it| semantics.can_change(it)).peekable();
        resources.peek()?;
        if self.is_awaited(target) {
            return None;
        }
        resources.find(|&resource| {
            let ends = [resource, self.first.from];
            let present = if self.question == Question::Lost { &ends[..] } else { &ends[..1] };
            self.scenario.counts.can_be_empty_beside(empty, present) && !self.is_awaited(resource)
        })
    }

    fn is_awaited(&mut self, node: NodeId) -> bool {
        self.scenario.reaches(&mut self.awaited, node, |_| true)
    }
}

fn references_out_of(graph: &Graph, from: NodeId) -> impl Iterator<Item = Hop> {
    graph.hops_from(from).filter(|hop| matches!(hop.edge.via, Via::Reference(_)))
}

/// A whole module passed as a value is a table to look things up in, and asks for no order.
fn is_handover(graph: &Graph, hop: Hop) -> bool {
    let reference = graph.reference(hop.from, hop.edge.via);
    reference.is_some_and(|r| {
        r.target.kind == Kind::Call && r.role == Role::Argument && r.attribute.is_none()
    })
}

/// The item that a reference names: for a module's output or end, the call.
fn named(graph: &Graph, hop: Hop) -> NodeId {
    let target = hop.edge.node;
    let is_of_call = matches!(graph.kind(target), Kind::Output | Kind::CallEnd | Kind::Unseen);
    graph.enclosing_calls(target).next().filter(|_| is_of_call).unwrap_or(target)
}
