//! `provider-config-deferred`: a provider in use takes a connection argument from a deferred read,
//! or from a resource that may be replaced.

use hcl_deps_config::model::Kind;
use hcl_deps_config::{Code, Severity};
use hcl_deps_semantics::flow::{Harm, Origin};
use hcl_deps_semantics::graph::{NodeId, Via};
use hcl_deps_semantics::unit::Unit;

use super::deferred_read::retold;
use crate::Finding;

pub(super) fn check(unit: &Unit) -> Vec<Finding> {
    let mut findings =
        retold(unit, Harm::ProviderUnknown, Code::ProviderConfigDeferred, |effect| {
            let provider = unit.graph.address(effect.node);
            format!("which leaves {provider} without its {} during the plan", effect.argument)
        });
    findings.extend(unit.graph.nodes_of(Kind::Provider).filter_map(|it| by_replacement(unit, it)));
    findings
}

/// The first plan works, as there is nothing to refresh yet.
fn by_replacement(unit: &Unit, provider: NodeId) -> Option<Finding> {
    let graph = &unit.graph;
    let (argument, input) =
        unit.flow.unknown_connection(provider).filter(|(_, it)| it.read.is_none())?;
    let Origin::Creation(resource) = input.origin? else { return None };
    let mut users = graph.dependents(provider).iter().filter(|edge| edge.via == Via::Provider);
    let user =
        users.find(|it| graph.kind(it.node) == Kind::Resource && unit.flow.is_live(it.node))?;
    let (name, source) = (graph.address(provider), graph.address(resource));
    let message = format!(
        "a plan that replaces {source} leaves {name} without its {argument}, which it needs to refresh {}",
        graph.address(user.node)
    );
    Some(
        Finding::new(graph, provider, Code::ProviderConfigDeferred, Severity::Info, message)
            .pointing_at(input.at, "unknown while that is replaced")
            .with_note(
                graph.item(resource).header(),
                format!("the computed attributes of {source} are unknown then"),
            )
            .with_help(format!(
                "manage {source} in a root of its own, or replace it first with -target"
            )),
    )
}
