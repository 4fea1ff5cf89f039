//! The chains from the user's own edits to what they will do, where those involve a block.

use hcl_deps_config::Address;
use hcl_deps_config::model::Kind;
use hcl_deps_impact::forecast::{Action, Prediction, Spot};
use hcl_deps_semantics::graph::{Graph, NodeId};
use rustc_hash::FxHashMap;

use super::chains::Chains;
use super::{Link, LinkKind, Role};

/// Adds whole chains, worst first, while they fit in `budget` blocks.
pub(super) fn involving(
    graph: &Graph,
    focus: NodeId,
    predictions: &[Prediction],
    budget: usize,
) -> Chains {
    let mut worst = FxHashMap::default();
    for prediction in predictions.iter().rev() {
        worst.insert(&prediction.address, prediction);
    }
    let is_harm = |prediction: &&Prediction| prediction.action <= Action::Defer;
    let mut chains = Chains::default();
    for prediction in predictions.iter().filter(is_harm) {
        let mut nodes = prediction.chain.iter().filter_map(|stage| graph.node_at(&stage.address));
        if nodes.any(|node| graph.is_within(node, focus))
            && !chains.add_within(chain(graph, focus, prediction, &worst), budget)
        {
            break;
        }
    }
    chains
}

/// Values that are only passed on are seen through, as in the rest of the graph.
fn chain(
    graph: &Graph,
    focus: NodeId,
    prediction: &Prediction,
    worst: &FxHashMap<&Address, &Prediction>,
) -> Chains {
    let (mut chain, mut previous) = (Chains::default(), None);
    for (index, stage) in prediction.chain.iter().enumerate() {
        let Some(node) = graph.node_at(&stage.address) else { continue };
        let fate = worst.get(&stage.address).copied();
        let (role, kind, detail) = match fate {
            Some(fate) => depiction(fate),
            None if graph.kind(node) == Kind::Call => {
                (Role::Cause, LinkKind::DependsOn, "makes its reads wait".into())
            }
            None if index == 0 || node == focus => {
                (Role::Trigger, LinkKind::Reference, "changes".into())
            }
            None => continue,
        };
        match (index, fate) {
            (0, Some(_)) => chain.set_role(node, Role::Edited, format!("your edit: {detail}")),
            (0, None) => chain.set_role(node, Role::Edited, "your edit".into()),
            _ => chain.set_role(node, role, detail),
        }
        if let Some(to) = previous.replace(node).filter(|&to| to != node) {
            let at = match stage.at {
                Spot::Now(anchor) => anchor,
                Spot::Before(_) | Spot::Line(..) => graph.item(node).header(),
            };
            let label = (kind == LinkKind::DependsOn).then(|| "depends_on".to_owned());
            chain.links.push(Link { from: node, to, kind, at, label, in_chain: true });
        }
    }
    chain
}

fn depiction(prediction: &Prediction) -> (Role, LinkKind, String) {
    let predicate = prediction.action.predicate(prediction.is_certain);
    match prediction.action {
        Action::Reject | Action::Fail => (Role::Fails, LinkKind::Fails, predicate + " the plan"),
        Action::Replace | Action::Destroy => (Role::Replaced, LinkKind::Replaces, predicate),
        Action::Defer => (Role::Deferred, LinkKind::Defers, predicate),
        _ => (Role::Trigger, LinkKind::Reference, predicate),
    }
}
