//! `order-lost-through-empty-block`: the engine in use drops an order that runs through an empty block.

use hcl_deps_config::model::Kind;
use hcl_deps_config::{Code, Severity};
use hcl_deps_knowledge::type_names;
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::flow::Presence;
use hcl_deps_semantics::graph::NodeId;
use hcl_deps_semantics::ordering::describe::{chain_steps, lost_order};
use hcl_deps_semantics::ordering::{Chain, Chains};
use hcl_deps_semantics::wording::listed;

use crate::Finding;

pub(super) fn check(semantics: &Semantics) -> Vec<Finding> {
    let graph = &semantics.graph;
    let mut chains = Chains::new(semantics);
    let can_wait = |&node: &NodeId| {
        matches!(graph.kind(node), Kind::Resource | Kind::Data | Kind::Call)
            && semantics.flow.is_live(node)
    };
    let lost = |dependent| {
        let lost = chains.lost(dependent);
        (!lost.is_empty()).then(|| finding(semantics, &mut chains, &lost))
    };
    graph.nodes().filter(can_wait).filter_map(lost).collect()
}

fn finding(semantics: &Semantics, chains: &mut Chains, lost: &[Chain]) -> Finding {
    let graph = &semantics.graph;
    let Chain { first, empty, .. } = lost[0];
    let entries =
        listed(lost.iter().map(|chain| graph.item(chain.target(graph)).key.to_string()), "and");
    let mut help = format!("add {entries} to depends_on");
    if let Some(version) = chains.kept_from(first) {
        help = format!("use Terraform {version} or later, or {help}");
    }
    let label = match semantics.flow.presence(empty) {
        Presence::Never => "the order ends here",
        _ => "the order can end here",
    };
    let message = lost_order(semantics, chains.releases, lost);
    // Without the block, such a lookup has nothing to find however long it waits.
    let reads_part = graph.kind(first.from) == Kind::Data
        && type_names::is_part_of(graph.type_name(first.from), graph.type_name(empty));
    let severity = if reads_part { Severity::Info } else { Severity::Warning };
    Finding::new(graph, first.from, Code::OrderLostThroughEmptyBlock, severity, message)
        .with_notes(chain_steps(semantics, lost))
        .pointing_at(graph.edge_anchor(first.from, first.edge), label)
        .with_help(help)
}
