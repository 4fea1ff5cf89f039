//! `provider-config-deferred`: a provider in use takes a connection argument from a deferred read,
//! or from a resource that may be replaced.

use hcl_deps_config::model::Kind;
use hcl_deps_config::{Code, Severity};
use hcl_deps_semantics::Semantics;
use hcl_deps_semantics::flow::{Harm, Origin};
use hcl_deps_semantics::graph::{NodeId, Via};

use super::deferred_read::retold;
use crate::Finding;

pub(super) fn check(semantics: &Semantics) -> Vec<Finding> {
    let mut findings =
        retold(semantics, Harm::ProviderUnknown, Code::ProviderConfigDeferred, |effect| {
            let provider = semantics.graph.address(effect.node);
            format!("which leaves {provider} without its {} during the plan", effect.argument)
        });
    findings.extend(
        semantics.graph.nodes_of(Kind::Provider).filter_map(|it| by_replacement(semantics, it)),
    );
    findings
}

/// The first plan works, as there is nothing to refresh yet.
fn by_replacement(semantics: &Semantics, provider: NodeId) -> Option<Finding> {
    let graph = &semantics.graph;
    let (argument, input) =
        semantics.flow.unknown_connection(provider).filter(|(_, it)| it.read.is_none())?;
    let Origin::Creation(resource) = input.origin? else { return None };
    let mut users = graph.dependents(provider).iter().filter(|edge| edge.via == Via::Provider);
    let user = users
        .find(|it| graph.kind(it.node) == Kind::Resource && semantics.flow.is_live(it.node))?;
    let (name, source) = (graph.address(provider), graph.address(resource));
    let message = format!(
        "a plan that replaces {source} leaves {name} without its {argument}, which it needs to refresh {}",
        graph.address(user.node)
    );
    let note = format!("the computed attributes of {source} are unknown then");
    let help = format!("manage {source} in a root of its own, or replace it first with -target");
    let finding =
        Finding::new(graph, provider, Code::ProviderConfigDeferred, Severity::Info, message)
            .pointing_at(input.at, "unknown while that is replaced");
    Some(finding.with_note(graph.item(resource).header(), note).with_help(help))
}
