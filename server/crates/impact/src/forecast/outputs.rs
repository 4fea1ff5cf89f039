//! What a plan does to the outputs of its root, which other deployments may read.

use hcl_deps_config::Address;
use hcl_deps_config::model::{Item, Kind};
use hcl_deps_semantics::graph::{Graph, NodeId, ScopeId};
use hcl_deps_semantics::sources::Part;

use super::parts::{Pair, differs};
use crate::report::Spot;
use crate::simulation::{Plan, SimulatedState};

/// Those that it adds, deletes or may give another value.
pub(super) fn changed_outputs(plan: &Plan) -> Vec<(Address, Spot)> {
    let outputs = |graph| {
        Graph::members(graph, ScopeId::ROOT).filter(move |&it| graph.kind(it) == Kind::Output)
    };
    let (new, value) = (&plan.now.graph, Part::Value(Vec::new()));
    let is_changed = |&now: &NodeId| {
        let earlier = plan.applied.and_then(|old| Some((old, old.graph.node_with(new.key(now))?)));
        earlier.is_none_or(|(old, was)| {
            let mark = |item: &Item| {
                item.meta("sensitive").is_some_and(|it| it.value.to_string() != "false")
            };
            mark(old.graph.item(was)) != mark(new.item(now))
                || (!std::ptr::eq(old.outcome(was), plan.now.outcome(now))
                    && differs([old, &plan.now], Pair { now, before: Some(was) }, &value))
        })
    };
    let told = |graph: &Graph, node, spot: fn(_) -> Spot| {
        (graph.address_of(node), spot(graph.item(node).header()))
    };
    let mut found =
        Vec::from_iter(outputs(new).filter(is_changed).map(|it| told(new, it, Spot::Now)));
    if let Some(SimulatedState { graph: old, .. }) = plan.applied {
        let gone = outputs(old).filter(|&it| new.node_with(old.key(it)).is_none());
        found.extend(gone.map(|it| told(old, it, Spot::Before)));
    }
    found
}
