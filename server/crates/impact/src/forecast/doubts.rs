//! Names the variables without a value on which it depends whether something is lost.

use std::collections::BTreeSet;
use std::rc::Rc;

use hcl_deps_config::project::given;
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_semantics::sources::{Part, Trace};
use hcl_deps_semantics::wording::listed;

use crate::report::{BlindSpot, Prediction, Spot};
use crate::simulation::{Action, Change, Plan, Reason};

pub(super) fn values_not_given(plan: &Plan, predictions: &[Rc<Prediction>]) -> Option<BlindSpot> {
    let graph = &plan.now.graph;
    predictions.iter().find(|one| !one.is_certain && one.action <= Action::Destroy)?;
    // The doubt begins at the first change of a chain that is not certain.
    let mut leads_to_loss = vec![false; plan.changes.len()];
    let mut starts = Vec::new();
    for (id, change) in plan.changes.iter().enumerate().rev().filter(|it| !it.1.is_certain) {
        if leads_to_loss[id] || change.action <= Action::Destroy {
            change.after.into_iter().for_each(|cause| leads_to_loss[cause] = true);
            starts.extend(deciding_parts(plan, change));
        }
    }
    let mut trace = Trace::new(graph, starts);
    while let Some(index) = trace.advance() {
        trace.follow(index);
    }
    let is_free = |&node: &_| {
        graph.is_input(node)
            && graph.item(node).input().is_none()
            && given(graph.item(node), &plan.now.deployment).is_none()
    };
    let free = BTreeSet::from_iter(trace.sources.iter().map(|it| it.node).filter(is_free));
    let names = listed(free.iter().map(|&node| graph.address(node)), "and");
    Some(BlindSpot {
        at: Spot::Now(graph.item(*free.first()?).header()),
        message: format!("no value is given for {names}"),
        advice: Some("--var-file or --var may settle what is in doubt"),
    })
}

/// The argument that may change, and what decides whether the instance is there.
fn deciding_parts(plan: &Plan, change: &Change) -> Vec<(NodeId, Part)> {
    let graph = &plan.now.graph;
    let argument = match &change.reason {
        Reason::Argument(path) if change.after.is_none() => Some(Part::Argument(path.clone())),
        _ => None,
    };
    let is_open = change.slot.condition.is_some() || matches!(change.reason, Reason::Instances);
    let blocks = change.slot.address.node_keys().map_while(|key| graph.node_with(key));
    let switches = blocks.filter(|_| is_open).map(|block| (block, Part::Instances));
    switches.chain(change.node.zip(argument)).collect()
}
