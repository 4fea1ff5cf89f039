//! Says where the forecast shows an update only because no table has the answer.

use std::collections::BTreeMap;

use hcl_deps_knowledge::Basis;
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_semantics::wording::listed;

use super::written;
use crate::report::{BlindSpot, Spot};
use crate::simulation::Plan;

const MEASURE: &str = "`hcl-deps providers measure` may settle that";

/// One for each block, or for all blocks whose table is of another version.
pub(super) fn unanswered(plan: &Plan) -> Vec<BlindSpot> {
    let graph = &plan.now.graph;
    let resources = plan.unanswered.iter().filter(|it| graph.kind(it.0).has_type());
    let by_block = BTreeMap::from_iter(resources.rev().map(|(node, path)| (*node, path)));
    let at = |node: NodeId| {
        let (item, path) = (graph.item(node), by_block[&node]);
        Spot::Now(written::argument(item, path).first().map_or(item.header(), |it| it.at))
    };
    let (mut spots, mut by_table) = (Vec::new(), BTreeMap::<_, Vec<NodeId>>::new());
    for (&node, path) in &by_block {
        let facts = graph.type_facts(node);
        let (reason, advice) = match facts.table {
            Some(table) if facts.basis() == Basis::OtherVersion => {
                by_table.entry((table.provider(), table.version())).or_default().push(node);
                continue;
            }
            None => ("its type is not measured", Some(MEASURE)),
            Some(_) if facts.attribute(path).is_none() => ("its table lacks it", Some(MEASURE)),
            Some(_) => ("the provider gave no answer when it was measured", None),
        };
        let message =
            format!("whether {path} replaces {} is not known: {reason}", graph.address(node));
        spots.push(BlindSpot { at: at(node), message, advice });
    }
    spots.extend(by_table.into_iter().map(|((provider, version), nodes)| {
        let names = listed(nodes.iter().map(|&it| graph.address(it)), "or");
        let message = format!(
            "whether the change replaces {names} is not known: the table is of {provider} \
             {version}, and this root uses another major version"
        );
        BlindSpot { at: at(nodes[0]), message, advice: Some(MEASURE) }
    }));
    spots
}
