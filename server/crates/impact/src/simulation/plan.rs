//! Takes the present version through the planner, node by node.

use std::sync::Arc;

use hcl_deps_config::model::Kind;
use hcl_deps_config::project::{DataFiles, Environment};
use hcl_deps_eval::Value;
use hcl_deps_semantics::evaluation::{Outcome, Outcomes, Worklist};
use hcl_deps_semantics::graph::{Delta, Graph, NodeId, ScopeId};
use hcl_deps_semantics::waits::Waits;

use super::change::{Change, Changes};
use super::instance::Instantiated;
use super::lookups::Lookups;
use super::moves::Moves;
use super::objects::Objects;
use super::outside_resources;
use super::pending::Pending;
use super::planner::Planner;
use super::state::SimulatedState;

pub struct Plan<'a> {
    /// `None` for a new root.
    pub applied: Option<&'a SimulatedState>,
    pub now: SimulatedState,
    pub waits: &'a Waits,
    pub changes: Vec<Change>,
    /// Some object gets another address.
    pub has_moves: bool,
}

impl<'a> Plan<'a> {
    /// `delta` leads from the applied graph to `graph`. A `supposed` node is taken to have another
    /// value, or to be replaced if it is a resource.
    pub fn new(
        applied: Option<(&'a SimulatedState, &Delta)>,
        (graph, waits): (&Graph, &'a Waits),
        environment: Environment,
        data_files: Arc<dyn DataFiles>,
        supposed: Option<NodeId>,
    ) -> Self {
        let moves = Moves::of(graph);
        let objects = applied.map_or_else(Objects::default, |(old, _)| {
            Objects::new(&old.graph, &old.blocks, &moves)
        });
        let none = Lookups::default();
        let mut planner = Planner {
            graph,
            waits,
            moves: &moves,
            objects: &objects,
            lookups: applied.map_or(&none, |(old, _)| &old.lookups),
            changes: Changes::default(),
            pending: Pending::new(graph),
            retagging: Vec::new(),
            versions: Default::default(),
            supposed,
        };
        let mut now = carried_over(applied, graph, environment, data_files);
        let mut worklist = Worklist::new(graph, applied.map(|(_, delta)| delta));
        applied
            .iter()
            .for_each(|(old, _)| outside_resources::plan_orphans(&mut planner, &old.graph));
        for &node in graph.dependency_order() {
            planner.pending.visit(graph, node);
            let earlier = applied.and_then(|(old, delta)| Some((old, delta.earlier(node)?)));
            let is_kept = earlier.is_some_and(|(old, earlier)| {
                !worklist.reaches(node)
                    && !is_affected_by_plan(&planner, node)
                    && has_same_inputs(old, earlier, &now, node)
            });
            if !is_kept {
                let (mut outcome, mut block) = now.evaluate(waits, node, Some(&mut planner));
                if supposed == Some(node) && graph.kind(node) != Kind::Resource {
                    outcome
                        .values
                        .iter_mut()
                        .for_each(|one| *one = Value::free().with_symbol("supposed"));
                }
                outside_resources::review(&mut planner, &now, earlier, node, &outcome, &mut block);
                worklist.pass(
                    node,
                    earlier.is_some_and(|(old, was)| is_same(old, was, &outcome, &block)),
                );
                now.store(node, outcome, block);
            }
            outside_resources::plan_unseen_reads(&mut planner, &now, node);
        }
        let (applied, has_moves) = (applied.map(|(old, _)| old), !objects.moved.is_empty());
        Self { applied, now, waits, changes: planner.changes.all, has_moves }
    }
}

fn carried_over(
    applied: Option<(&SimulatedState, &Delta)>,
    graph: &Graph,
    environment: Environment,
    data_files: Arc<dyn DataFiles>,
) -> SimulatedState {
    let empty = Arc::<Instantiated>::default();
    let block =
        |node| applied.and_then(|(old, delta)| Some(&old.blocks[delta.earlier(node)?.index()]));
    let blocks = graph.nodes().map(|node| block(node).unwrap_or(&empty).clone()).collect();
    let outcomes = match applied {
        Some((old, delta)) => old.outcomes.carried_over(delta),
        None => Outcomes::new(graph.node_count()),
    };
    SimulatedState {
        graph: graph.clone(),
        environment,
        data_files,
        outcomes,
        blocks,
        lookups: Lookups::default(),
    }
}

/// Whether the plan concerns a node in some way that no value carries.
fn is_affected_by_plan(planner: &Planner, node: NodeId) -> bool {
    let (graph, kind) = (planner.graph, planner.graph.kind(node));
    let is_pending = |node| !planner.pending.of(node).is_empty();
    planner.supposed == Some(node)
        || planner.objects.moved.contains(&graph.key(graph.declared(node)))
        || match kind {
            Kind::Data => planner.waits.of(graph, node).any(|wait| planner.pending.may_fire(wait)),
            Kind::Resource => graph.dependencies(node).iter().any(|edge| is_pending(edge.node)),
            _ => false,
        }
}

fn has_same_inputs(
    applied: &SimulatedState,
    earlier: NodeId,
    now: &SimulatedState,
    node: NodeId,
) -> bool {
    let is_input =
        now.graph.kind(node) == Kind::Variable && now.graph.scope_of(node) == ScopeId::ROOT;
    (!is_input || applied.environment == now.environment)
        && applied.outcome(earlier).has_files(&*now.data_files)
}

fn is_same(
    applied: &SimulatedState,
    earlier: NodeId,
    outcome: &Outcome,
    block: &Instantiated,
) -> bool {
    applied.outcome(earlier).gives_the_same_as(outcome)
        && applied.block(earlier).slots == block.slots
}
