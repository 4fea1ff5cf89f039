//! The parts of a plan that no resource's arguments decide: errors, providers and modules from elsewhere.

use hcl_deps_config::model::Kind;
use hcl_deps_eval::Difference;
use hcl_deps_semantics::evaluation::Outcome;
use hcl_deps_semantics::graph::{Graph, NodeId};
use hcl_deps_semantics::sources::definition;
use hcl_deps_semantics::states::output_reads;

use super::causes::Cause;
use super::change::{Action, Reason};
use super::instance::{Instantiated, Slot};
use super::planner::Planner;
use super::state::SimulatedState;
use super::{providers, releases};

/// For a node that was just evaluated, with its applied counterpart.
pub(super) fn review(
    planner: &mut Planner,
    now: &SimulatedState,
    earlier: Option<(&SimulatedState, NodeId)>,
    node: NodeId,
    outcome: &Outcome,
    block: &mut Instantiated,
) {
    let graph = planner.graph;
    let modules = now.modules(graph.scope_of(node));
    let Some(module) = modules.first() else { return };
    let whole = match graph.kind(node) {
        Kind::CallEnd | Kind::Unseen => module.clone(),
        _ => module.of_block(&graph.item(node).key),
    };
    let possible = |reason| Cause { difference: Difference::Possible, reason, after: None };
    let had_error = earlier.is_some_and(|(old, was)| old.outcome(was).error.is_some());
    // An instance that stands for several is evaluated with values that none of them may have.
    let is_sure = modules.iter().chain(&block.slots).all(|slot| slot.condition.is_none());
    if let Some(at) = outcome.error.filter(|_| is_sure && !had_error) {
        let writer = definition(graph, node).map_or(node, |(writer, _)| writer);
        let reads =
            if now.deployment.upstream.0.is_empty() { Vec::new() } else { output_reads(graph) };
        let mut own = reads.into_iter().filter(|it| it.node == writer && it.is_strict);
        let missing =
            own.find(|it| it.is_missing_from(now.outcomes.get(it.reader).map(|it| &*it.outcome)));
        let cause = match missing.and_then(|it| Some(Reason::MissingOutput(it.at, it.output?))) {
            Some(reason) => Cause { difference: Difference::Certain, reason, after: None },
            None => possible(Reason::Error(at)),
        };
        planner.add(Action::Reject, node, &whole, None, cause);
    }
    if let Some(reason) = undeclared(graph, node, earlier) {
        let cause = Cause { difference: Difference::Certain, reason, after: None };
        planner.add(Action::Reject, node, &Slot { condition: None, ..whole.clone() }, None, cause);
    }
    match (graph.kind(node), earlier) {
        (Kind::Provider, _) => providers::review(planner, earlier, node, outcome, &whole),
        (Kind::Call, Some(earlier)) => releases::review_call(planner, earlier, node, block),
        _ => {}
    }
}

/// A module that we cannot see may hold lookups, which the `depends_on` of its call would defer.
pub(super) fn plan_unseen_reads(planner: &mut Planner, now: &SimulatedState, node: NodeId) {
    let graph = planner.graph;
    let is_applied = || !planner.objects.of(graph.key(graph.declared(node))).is_empty();
    if graph.kind(node) == Kind::Unseen && is_applied() {
        let awaited = planner.so_far.pending.awaited_by(graph, planner.waits, node);
        for slot in now.modules(graph.scope_of(node)).iter().take(1) {
            if let Some(cause) = planner.by_wait(&awaited, &slot.of_block(&graph.item(node).key)) {
                planner.add(Action::Defer, node, slot, None, cause);
            }
        }
    }
}

fn undeclared(
    graph: &Graph,
    node: NodeId,
    earlier: Option<(&SimulatedState, NodeId)>,
) -> Option<Reason> {
    fn dangling(
        graph: &Graph,
        node: NodeId,
    ) -> impl Iterator<Item = &hcl_deps_config::model::Reference> {
        let unresolved = graph.references(node).filter(|(_, target)| target.is_none());
        unresolved.map(|(reference, _)| reference).filter(|it| it.target.kind != Kind::Provider)
    }
    let was_dangling = |key: &_| {
        earlier.is_some_and(|(old, was)| dangling(&old.graph, was).any(|it| it.target == *key))
    };
    let mut new = dangling(graph, node).filter(|reference| !was_dangling(&reference.target));
    let is_partial = graph.scope(graph.scope_of(node)).module.is_partial();
    let reference = new.next().filter(|_| graph.declared(node) == node && !is_partial)?;
    Some(Reason::Undeclared(reference.at, reference.target.to_string()))
}
